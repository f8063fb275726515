"""What a release tells the public of where its values came from, and of its quality.

Raw records stay in the ledger, and so does whatever a correction replaced or dropped. A finding's
record, field, value and message can each give away a record that is private or hidden. So only
findings about published records are counted, and only the works' IRIs are kept.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from scholarcat.model.findings import Finding, Severity
from scholarcat.pipeline.local.run import Outcome
from scholarcat.quality import fill_rates
from scholarcat.release.contents import Contents

GAVE, LOST, CORRECTED = "gave", "lost", "corrected"


class Attribution(NamedTuple):
    attribute: str
    role: str
    source: str
    record: str
    value: str
    """The one that lost."""


def write_attributions(
    contents: Contents, credits: Iterable[tuple[str, str, str]], findings: Iterable[Finding]
) -> None:
    given = (Attribution(attribute, GAVE, source, id, "") for attribute, source, id in credits)
    for attributions in given, _from_findings(findings):
        rows = ((contents.resource_from(one.source, one.record), *one) for one in attributions)
        contents.db.executemany(
            "INSERT INTO attribution VALUES (?, ?, ?, ?, ?, ?)", (row for row in rows if row[0])
        )
    contents.db.execute("CREATE INDEX attribution_by_iri ON attribution (iri)")
    # What lost in a corrected work may be the very value that the curator took out.
    contents.db.execute(
        "DELETE FROM attribution WHERE role = ? AND iri IN "
        "(SELECT iri FROM attribution WHERE role = ?)",
        (LOST, CORRECTED),
    )


def _from_findings(findings: Iterable[Finding]) -> Iterator[Attribution]:
    for one in findings:
        attribute = one.attribute or one.field
        if one.code == "corrected":
            yield Attribution(attribute, CORRECTED, one.source, one.record, "")
        # A name that lost may be one that its bearer has asked to have corrected.
        elif one.code == "disagreement" and attribute != "contributions":
            yield Attribution(attribute, LOST, one.source, one.record, one.value)


def read_attributions(contents: Contents, iri: str) -> list[Attribution]:
    rows = contents.rows("SELECT * FROM attribution WHERE iri = ? ORDER BY rowid", iri)
    return [Attribution(*row[1:]) for row in rows]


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
            key = one.cause()
            cause = causes.setdefault(key, PublicCause(*key))
            cause.count += 1
            if len(cause.examples) < _EXAMPLES and iri not in cause.examples:
                cause.examples.append(iri)
    return sorted(causes.values(), key=lambda cause: -cause.count)


def read_dashboard(contents: Contents) -> Dashboard:
    return msgspec.json.decode(contents.note("dashboard"), type=Dashboard)
