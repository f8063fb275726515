"""Making one resource of several records. The first record leads, and the others fill its gaps."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from msgspec.structs import replace

from scholarcat.merge.contributors import (
    merge_contributions,
    merge_funding,
    merge_organisations,
    merge_publishers,
)
from scholarcat.merge.precedence import disagreement
from scholarcat.merge.venues import merge_venues
from scholarcat.model.findings import Finding
from scholarcat.model.resource import File, Resource
from scholarcat.values.references import fold

_T = TypeVar("_T")

_SINGLE = (
    "subtitle",
    "abstract",
    "version",
    "version_notes",
    "volume",
    "issue",
    "cover_date",
    "article_number",
    "edition",
    "frequency",
    "spatial_resolution",
    "temporal_resolution",
    "provenance",
    "access",
    "open_access_route",
)
_DATES = ("issued", "modified", "created", "accepted")
_SETS = (
    "origins",
    "ids",
    "other_titles",
    "identifiers",
    "contacts",
    "themes",
    "places",
    "periods",
    "standards",
    "rights",
    "landing_pages",
    "links",
    "text_references",
    "statements",
)
_SETS_BY_KEY: dict[str, Callable[[Any], Hashable]] = {
    "keywords": lambda text: (text.value.casefold(), text.language),
    "subjects": lambda concept: concept.ids[0],
    "pages": lambda page: page.url,
    "citation_counts": lambda count: count.source,
}


def combine(records: list[Resource], findings: list[Finding]) -> Resource:
    if len(records) == 1:
        return records[0]
    choice = _Choice(records, findings)
    values: dict[str, Any] = {name: choice.first(name) for name in _SINGLE}
    values |= {name: choice.date(name) for name in _DATES}
    values |= {name: _united(records, name, lambda value: value) for name in _SETS}
    values |= {name: _united(records, name, key) for name, key in _SETS_BY_KEY.items()}
    paged = next((one for one in records if one.page_range or one.first_page), records[0])
    choice.report(paged, "pages", _pages)
    return replace(
        records[0],
        **values,
        kind=choice.kind(),
        titles=choice.first("titles", lambda titles: titles[0].value, "title"),
        descriptions=choice.first("descriptions", lambda texts: texts[0].value, "description"),
        languages=choice.first("languages", ", ".join, "language"),
        licence=choice.first("licence", lambda licence: licence.ids[0]),
        event=choice.first("event", lambda event: event.name),
        book=choice.first("book", lambda book: book.name),
        institution=choice.first("institution", lambda institution: institution.name),
        files=_files(records),
        venue=merge_venues(records, findings),
        first_page=paged.first_page,
        last_page=paged.last_page,
        page_range=paged.page_range,
        contributions=merge_contributions(records, findings),
        publisher=merge_publishers(records, findings),
        organisations=merge_organisations(one for r in records for one in r.organisations),
        funding=merge_funding(one for record in records for one in record.funding),
        may_be_closed=any(record.may_be_closed for record in records),
        retracted=any(record.retracted for record in records),
    )


def _united(
    records: Iterable[Resource], name: str, key: Callable[[_T], Hashable]
) -> tuple[_T, ...]:
    found: dict[Hashable, _T] = {}
    for record in records:
        for value in getattr(record, name):
            found.setdefault(key(value), value)
    return tuple(found.values())


def _files(records: list[Resource]) -> tuple[File, ...]:
    """Resource ids repeat across packages, so a key alone does not make two files one."""
    files: dict[str, File] = {}
    for file in (file for record in records for file in record.files):
        known = files.setdefault(file.key, file)
        address = file.download_url or file.access_url
        if address not in (known.download_url, known.access_url) and file.key != address:
            key = f"{file.key} {address}"
            files.setdefault(key, replace(file, key=key))
    return tuple(files.values())


def _pages(record: Resource) -> str:
    pages = dict.fromkeys(filter(None, (record.first_page, record.last_page)))
    return "-".join(pages) or record.page_range or ""


class _Choice:
    """Picks one record's value, and reports the others where they say something else."""

    def __init__(self, records: list[Resource], findings: list[Finding]) -> None:
        self._records = records
        self._findings = findings

    def first(self, name: str, show: Callable[[Any], str] = str, field: str = "") -> Any:
        winner = next((one for one in self._records if getattr(one, name)), self._records[0])
        self.report(winner, field or name, lambda one: (v := getattr(one, name)) and show(v))
        return getattr(winner, name)

    def kind(self) -> str | None:
        def specific(record: Resource) -> str | None:
            return None if record.kind == "Expression" else record.kind

        winner = next(filter(specific, self._records), self._records[0])
        self.report(winner, "type", specific)
        return winner.kind

    def date(self, name: str) -> str | None:
        dated = [(getattr(one, name), one) for one in self._records if getattr(one, name)]
        if not dated:
            return None
        date, winner = dated[0]
        for other, record in dated[1:]:
            if other.startswith(date) and other != date:
                date, winner = other, record
        for other, record in dated:
            if not date.startswith(other):
                self._findings.append(disagreement(record, winner, name, other, date))
        return str(date)

    def report(self, winner: Resource, field: str, show: Callable[[Resource], str | None]) -> None:
        won = show(winner) or ""
        for record in self._records:
            lost = show(record)
            if lost and lost != won and fold(lost) != fold(won):
                self._findings.append(disagreement(record, winner, field, lost, won))
