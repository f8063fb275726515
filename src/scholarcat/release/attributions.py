"""Where the values of published works came from, as far as a release may tell the public.

Raw records stay in the ledger, and so does whatever a correction replaced or dropped.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scholarcat.model.findings import Finding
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
