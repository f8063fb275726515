"""What a release tells the public of where its values came from, and of its quality.

Raw records stay in the ledger, and so does whatever a correction replaced or dropped. A finding's
record, field, value and message can each give away a record that is private or hidden. So only
findings about published records are counted, and only the works' IRIs are kept.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from scholarcat.merge.corrections.remedies import key_for
from scholarcat.model.findings import Code, Finding, Severity
from scholarcat.pipeline.local.run import Outcome
from scholarcat.quality import fill_rates
from scholarcat.quality.score import INDICATORS
from scholarcat.release.contents import Contents
from scholarcat.release.write.search_index import index_findings
from scholarcat.values.references import digest, slug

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
        if one.code == Code.CORRECTED:
            yield Attribution(attribute, CORRECTED, one.source, one.record, "")
        # A name that lost may be one that its bearer has asked to have corrected.
        elif one.code == Code.DISAGREEMENT and attribute != "contributions":
            yield Attribution(attribute, LOST, one.source, one.record, one.value)


def read_attributions(contents: Contents, iri: str) -> list[Attribution]:
    rows = contents.rows("SELECT * FROM attribution WHERE iri = ? ORDER BY rowid", iri)
    return [Attribution(*row[1:]) for row in rows]


# These would point at a work from which something was withheld, and nothing is wrong with it.
_UNLISTED = (Code.CORRECTED, Code.NOT_PUBLIC)


class PublicCause(msgspec.Struct):
    severity: Severity
    code: str
    source: str
    about: str
    count: int = 0
    """Of works. In a release of format 1, of findings."""
    key: str = ""
    """That of the correction which settles it."""
    examples: list[str] = []
    """All that a release of format 1 tells of the works."""

    @property
    def heading(self) -> str:
        return self.code.replace("-", " ").capitalize()

    @property
    def name(self) -> str:
        """The value of the facet `finding` that its works have."""
        return f"{slug(self.code)}-{digest(f'{self.severity} {self.source} {self.about}')[:8]}"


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
    causes: dict[tuple[str, ...], PublicCause] = {}
    fixes = {one.code: one.fix for one in INDICATORS}
    missed = ((code, fixes[code], iri) for code, iri in outcome.graph.missed_indicators())
    index_findings(contents, chain(missed, _found(contents, outcome.findings, causes)))
    largest = sorted(causes.values(), key=lambda cause: -cause.count)
    dashboard = Dashboard(outcome.quality.summary(), largest, rates)
    contents.set_note("dashboard", msgspec.json.encode(dashboard).decode())


def _found(
    contents: Contents, findings: Iterable[Finding], causes: dict[tuple[str, ...], PublicCause]
) -> Iterator[tuple[str, str, str]]:
    """Each work under each of its causes and codes, with a label. It counts them in `causes`."""
    seen: set[tuple[object, str]] = set()
    members = set(contents.member_iris())
    for one in findings:
        # An error is about a copy that was set aside, even if its id is published.
        is_public = one.severity != "error" and one.code not in _UNLISTED
        iri = contents.resource_from(one.source, one.record) if is_public else None
        if not iri or iri not in members or (one.cause(), iri) in seen:
            continue
        cause = causes.setdefault(one.cause(), PublicCause(*one.cause(), key=key_for(one)))
        cause.count += 1
        yield cause.name, f"{cause.heading}: {cause.source} {cause.about}", iri
        if (one.code, iri) not in seen:
            yield one.code, cause.heading, iri
        seen |= {(one.cause(), iri), (one.code, iri)}


def read_dashboard(contents: Contents) -> Dashboard:
    return msgspec.json.decode(contents.note("dashboard"), type=Dashboard)
