"""The public part of the curator's report, which a release holds for its quality page.

A finding's record, field, value and message can each give away a record that is private or hidden.
So only findings about published records are counted, and only the works' IRIs are kept.
"""

from typing import Any

import msgspec

from scholarcat.curation.report.causes import cause_of
from scholarcat.model.findings import Severity
from scholarcat.pipeline.local.run import Outcome
from scholarcat.quality import fill_rates
from scholarcat.release.contents import Contents

_EXAMPLES = 3


class PublicCause(msgspec.Struct):
    severity: Severity
    code: str
    source: str
    about: str
    count: int = 0
    examples: list[str] = []


class Dashboard(msgspec.Struct):
    quality: dict[str, Any] | None
    causes: list[PublicCause]
    """The largest first."""
    fill_rates: dict[str, dict[str, float]]
    """By source and field, the share of records that have it."""


def write_dashboard(contents: Contents, outcome: Outcome) -> None:
    filled = outcome.filled
    rates = {
        source: {name: filled[source, name] / records for name in fill_rates.MEASURES}
        for (source, field), records in sorted(filled.items())
        if field == fill_rates.ALL
    }
    dashboard = Dashboard(outcome.quality.summary(), _causes(contents, outcome), rates)
    contents.set_note("dashboard", msgspec.json.encode(dashboard).decode())


def _causes(contents: Contents, outcome: Outcome) -> list[PublicCause]:
    causes: dict[tuple[str, ...], PublicCause] = {}
    for one in outcome.findings:
        # An error is about a copy that was set aside, even if its id is published.
        if one.severity != "error" and (iri := contents.resource_from(one.source, one.record)):
            key = cause_of(one)
            cause = causes.setdefault(key, PublicCause(*key))
            cause.count += 1
            if len(cause.examples) < _EXAMPLES and iri not in cause.examples:
                cause.examples.append(iri)
    return sorted(causes.values(), key=lambda cause: -cause.count)


def read_dashboard(contents: Contents) -> Dashboard:
    return msgspec.json.decode(contents.note("dashboard"), type=Dashboard)
