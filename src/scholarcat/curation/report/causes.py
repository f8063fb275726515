"""Findings, grouped by their cause, with what to do about each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from scholarcat.curation.locating import Located
from scholarcat.model.findings import Finding, Severity

_ADD_BY_ADDRESS = "Add the dataset by its address, which fetches the whole record."

ADVICE = {
    "ambiguous-id": "Name the portal with --portal, or harvest the packages from it.",
    "authors-truncated": "Add the work by its OpenAlex id, which fetches all of its authors.",
    "bad-value": "Mend it at the source. For most fields of a work itself, [[set]] in "
    "corrections.toml can give the right value.",
    "contested-id": "Have the source correct the id. Until then, [[same]] in corrections.toml "
    "gives it to the right person or organisation.",
    "corrected": "Nothing. Delete the correction once the source has been mended.",
    "cut-text": _ADD_BY_ADDRESS,
    "cut-value": _ADD_BY_ADDRESS,
    "dangling-link": "Add the record that the link leads to, or remove the link with [[drop]].",
    "disagreement": "If the value that lost is the right one, publish it with [[set]] in "
    "corrections.toml, and tell the source that is wrong.",
    "doi-of-text": "Move the paper's DOI to the package's field for the paper that describes it. "
    "If package and DOI are one work, say so with [[same]].",
    "doubtful-orcid": "Have the publisher correct the iD. Until then, list it with the work that "
    "is not this person's under [[different]] in corrections.toml.",
    "doubtful-profile": "Check the author on the work, and ask OpenAlex to correct the profile.",
    "full-width-value": _ADD_BY_ADDRESS,
    "further-licence": "If this licence is the one that applies, publish it with [[set]].",
    "future-licence": "Nothing, until the embargo ends. Then harvest again, or use [[set]].",
    "hidden": "Nothing. To publish the record again, delete its [[hide]] from corrections.toml.",
    "incomplete-snapshot": "Download the missing files, unless you want only a part of it.",
    "internal-error": "Report it to scholarcat's maintainers, together with the record.",
    "kind-from-name": "Nothing, if that is right. An ORCID iD at the source marks a person.",
    "nameless": "Have the source add the name, or give the list of authors with [[set]].",
    "no-address": "Give the file a URL at the portal, or name the portal with --portal.",
    "no-identifier": "Export the record again with its DOI or id.",
    "no-licence": "State a licence at the source, map its spelling to an IRI under [mapping], "
    "or give one with [[set]].",
    "no-results": "Check the query that made the file.",
    "no-title": "Have the source add a title, or give one with [[set]] in corrections.toml.",
    "node-left-out": "Mend the value at the source or with a correction, or relax the shape.",
    "not-public": "Nothing, unless it is meant to be public: then publish it at the portal.",
    "open-by-licence": "Nothing. If the work is closed after all, set `access` with [[set]].",
    "original-title": "Nothing, unless you prefer a translated title: give that with [[set]].",
    "placeholder": "Nothing, unless there is a real value: then have the source state it.",
    "rebuilt-url": "Check that the address works. " + _ADD_BY_ADDRESS,
    "repeated": "Nothing, unless the files were meant to hold different records.",
    "restricted": "Nothing, unless the file is meant to be open: then say so at the portal.",
    "retired": "Nothing. For a merged work, check that its successor is among the records.",
    "self-link": "Nothing. The source may want to remove the link.",
    "series-title": "Nothing, if that is the series. Otherwise name the venue with [[set]].",
    "shape-advice": "Add or mend the value at the source, or with [[set]] in corrections.toml.",
    "shared-doi": "Nothing, if the DOI names a collection. Otherwise give each package its own.",
    "skipped-file": "Move the file away, or export the records again as JSON.",
    "trimmed-paste": _ADD_BY_ADDRESS,
    "undated": "Give the record a date at the source, or set `issued` with [[set]].",
    "unknown-format": "Use a usual name for the format at the portal, or map this spelling to an "
    "IRI under [mapping].",
    "unmatched-correction": "Check the ids and values in corrections.toml with `scholarcat "
    "explain`. If the source has been mended, delete the correction.",
    "unmatched-mapping": "Check the rule under [mapping] in scholarcat.toml against the fields "
    "and spellings that the report lists, or delete it.",
    "unreadable": "Export or download the record again.",
    "unregistered-doi": "Register the DOI at the portal, and harvest again.",
    "violation": "Mend the value at the source or with [[set]] or [[drop]] in corrections.toml, "
    "or relax the shape.",
}


def advice_for(code: str) -> str:
    """A third party's source may have codes of its own."""
    return ADVICE.get(code, ADVICE["bad-value"])


_POSITION = re.compile(r"\[[0-9]+\]")


class Cause(Struct, frozen=True, kw_only=True):
    severity: Severity
    code: str
    source: str
    about: str
    """The field without its positions, the property, or what the sources disagree on."""
    count: int
    advice: str
    findings: list[Located]


def cause_of(finding: Finding) -> tuple[Severity, str, str, str]:
    """One code in one field of one source, whatever the positions in the field's lists."""
    return finding.severity, finding.code, finding.source, _POSITION.sub("[]", finding.field)


def by_cause(
    findings: Iterable[Finding], locate: Callable[[Finding], Located], examples: int | None
) -> list[Cause]:
    """The largest first. `examples` limits the findings that each cause lists."""
    groups: dict[tuple[Severity, str, str, str], list[Finding]] = defaultdict(list)
    for one in findings:
        groups[cause_of(one)].append(one)
    listed = [one for group in groups.values() for one in group[:examples]]
    # Locating maps a record again, so the findings of one record are taken together.
    located = {one: locate(one) for one in sorted(listed, key=lambda f: (f.source, f.record))}
    causes = [
        Cause(
            severity=severity,
            code=code,
            source=source,
            about=about,
            count=len(group),
            advice=advice_for(code),
            findings=[located[one] for one in group[:examples]],
        )
        for (severity, code, source, about), group in groups.items()
    ]
    return sorted(causes, key=lambda one: (-one.count, one.code, one.source, one.about))
