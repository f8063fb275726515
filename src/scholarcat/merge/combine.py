"""Making one resource of several records. The first record leads, and the others fill its gaps."""

from collections.abc import Callable, Hashable, Iterator
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from scholarcat.merge.contributors import (
    merge_contributions,
    merge_funding,
    merge_organisations,
    merge_publishers,
)
from scholarcat.merge.grouping import disagreement, specific_kind
from scholarcat.merge.settling import VENUE_SCHEMES, best_first
from scholarcat.model.attributes import ATTRIBUTES, Attribute, Merge
from scholarcat.model.findings import Finding
from scholarcat.model.resource import File, Resource, Venue
from scholarcat.values.references import fold


def combine(records: list[Resource], findings: list[Finding]) -> Resource:
    """Each attribute merges as its row in the table says."""
    if len(records) == 1:
        return records[0]
    choice = _Choice(records, findings)
    return Resource(**{name: choice.value(row) for name, row in ATTRIBUTES.items()})


class _Choice:
    """Settles attributes, and reports the records that say something else."""

    def __init__(self, records: list[Resource], findings: list[Finding]) -> None:
        self._records = records
        self._findings = findings
        self._paged = self._first(lambda one: one.page_range or one.first_page)
        self._report(self._paged, "first_page", _pages, field="pages")

    def value(self, row: Attribute) -> Any:
        name, records = row.name, self._records
        match row.merge:
            case Merge.LEADING:
                return getattr(records[0], name)
            case Merge.FIRST:
                stated = attrgetter(name)
                winner = self._first(stated)
                self._report(winner, name, lambda one: stated(one) and row.shown(stated(one)))
                return getattr(winner, name)
            case Merge.DATE:
                return self._date(name)
            case Merge.UNION:
                return self._union(row)
            case Merge.ANY:
                return any(getattr(record, name) for record in records)
            case Merge.PAGES:
                return getattr(self._paged, name)
            case Merge.KIND:
                winner = self._first(specific_kind)
                self._report(winner, name, specific_kind)
                return winner.kind
            case Merge.MATCHED:
                return _MATCHERS[name](records, self._findings)

    def _union(self, row: Attribute) -> tuple[Any, ...]:
        found: dict[Hashable, Any] = {}
        for item in _items(self._records, row.name):
            found.setdefault(row.same(item), item)
        return tuple(found.values())

    def _date(self, name: str) -> str | None:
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

    def _first(self, has_value: Callable[[Resource], object]) -> Resource:
        return next(filter(has_value, self._records), self._records[0])

    def _report(
        self, winner: Resource, name: str, show: Callable[[Resource], str | None], field: str = ""
    ) -> None:
        won = show(winner) or ""
        for record in self._records:
            lost = show(record)
            if lost and lost != won and fold(lost) != fold(won):
                self._findings.append(disagreement(record, winner, name, lost, won, field))


def _items(records: list[Resource], attribute: str) -> Iterator[Any]:
    return (item for record in records for item in getattr(record, attribute))


def _pages(record: Resource) -> str:
    pages = dict.fromkeys(filter(None, (record.first_page, record.last_page)))
    return "-".join(pages) or record.page_range or ""


# The attributes whose parts are matched across records


def _venue(records: list[Resource], findings: list[Finding]) -> Venue | None:
    stated = [(record.venue, record) for record in records if record.venue]
    if not stated:
        return None
    venue, winner = stated[0]
    for other, record in stated[1:]:
        same_name = fold(venue.name) in map(fold, _venue_names(other))
        # A book is not the series that happens to have its title.
        if set(venue.ids) & set(other.ids) or (same_name and not venue.isbns):
            venue = _joined_venue(venue, other)
        elif not same_name:
            findings.append(disagreement(record, winner, "venue", other.name, venue.name))
    return venue


def _venue_names(venue: Venue) -> tuple[str, str]:
    """A source may put a repository's host after its name: `arXiv (Cornell University)`."""
    return venue.name, venue.name.partition(" (")[0] if venue.kind == "Repository" else venue.name


def _joined_venue(lead: Venue, other: Venue) -> Venue:
    return replace(
        lead,
        ids=best_first(lead.ids + other.ids, VENUE_SCHEMES),
        name=lead.name or other.name,
        kind=lead.kind or other.kind,
        issns=tuple(dict.fromkeys(lead.issns + other.issns)),
        linking_issn=lead.linking_issn or other.linking_issn,
    )


def _files(records: list[Resource]) -> tuple[File, ...]:
    """Resource ids repeat across packages, so a key alone does not make two files one."""
    files: dict[str, File] = {}
    stated = list(_items(records, "files"))
    for file in [file for file in stated if not file.is_summary] or stated:
        known = files.setdefault(file.key, file)
        address = file.download_url or file.access_url
        if address not in (known.download_url, known.access_url) and file.key != address:
            key = f"{file.key} {address}"
            files.setdefault(key, replace(file, key=key))
    return tuple(files.values())


_MATCHERS: dict[str, Callable[[list[Resource], list[Finding]], object]] = {
    "contributions": merge_contributions,
    "publisher": merge_publishers,
    "organisations": lambda records, _: merge_organisations(_items(records, "organisations")),
    "funding": lambda records, _: merge_funding(_items(records, "funding")),
    "venue": _venue,
    "files": lambda records, _: _files(records),
}
