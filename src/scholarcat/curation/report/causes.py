"""The advice and the cause of a finding."""

from scholarcat.model.findings import Code, Finding


def advice_for(code: str) -> str:
    return Code(code).advice


cause_of = Finding.cause
