"""What registries of works have in common: filters, lists read to their real end, and look-ups.

A search that times out still answers 200, with a short page and no cursor. So the only sign of a
listing that broke off is that it has fewer works than the service counted.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import product
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.net.client import BadRequestError, ServiceError, TooLargeError
from scholarcat.net.pacing import pause
from scholarcat.sources.harvester import (
    Answer,
    ChangesUnavailableError,
    Harvester,
    LoopGuard,
    Page,
    Selection,
    batches,
    fewer_rows,
    record_id,
)
from scholarcat.sources.source import one_of
from scholarcat.values.identifiers import ORCID, clean_doi, clean_issn, clean_orcid, clean_ror
from scholarcat.values.settings import Values, clean_setting, listed

TRY_LATER = "try again later"

_WAITS_FOR_A_WHOLE_PAGE = (1, 4)
_RESTARTS = 2
# Works leave a selection while it is read, so a listing may lack one and this share.
_DRIFT = 0.005
_BATCH = 100
# Three such groups and a batch of ids still fit in a request line.
_VALUES_PER_FILTER = 25


class RegistrySelection(Selection, frozen=True, kw_only=True):
    """Works that meet all of the criteria, and any one value of each. Or else a list of DOIs."""

    cleaners: ClassVar[Mapping[str, Callable[[str], str | None]]]
    """For each criterion that a subclass adds."""
    dois: Values = None
    ror: Values = None
    orcid: Values = None

    def __post_init__(self) -> None:
        super().__post_init__()
        cleaners = {"dois": clean_doi, "ror": clean_ror, "orcid": clean_orcid, **self.cleaners}
        for key, clean in cleaners.items():
            clean_setting(self, key, clean)
        if not (stated := self.criteria(*cleaners)):
            raise ValueError(f"select works with {one_of([f'`{key}`' for key in cleaners])}")
        if self.dois and len(stated) > 1:
            raise ValueError("`dois` needs a [[sources]] table of its own")

    @property
    def name(self) -> str:
        return f"{self.kind} dois" if self.dois else super().name


def _clean_filter(text: str) -> str:
    if re.search(r"(?i)api[_-]?key\s*(=|:|%3D)", text):
        raise ValueError("give only the filter itself; keys come from the environment")
    if not re.match(r"\s*[\w.-]+:(?!//)", text):
        raise ValueError("give only the filter itself, in the form name:value,name:value")
    return text.strip().rstrip(",")


class WorksSelection(RegistrySelection, frozen=True, kw_only=True):
    cleaners: ClassVar = {"issn": clean_issn, "filter": _clean_filter}
    issn: Values = None
    filter: str | None = None


class IncompleteListingError(ServiceError):
    """A listing has ended, but without all of its works."""

    def __init__(self, label: str, received: int, counted: int, advice: str = TRY_LATER) -> None:
        super().__init__(
            f"{label} listed only {received:,} of the {counted:,} works that it counted; {advice}"
        )


class CursorRefusedError(ServiceError):
    pass


class Sheet(NamedTuple):
    """One answer to a request for a list."""

    records: Sequence[Record]
    total: int
    """How many works the whole list has; 0 if the service does not say."""
    cursor: str | None = None
    rows: int | None = None
    """The size of a full page, if the service says."""

    def whole(self, label: str) -> Sequence[Record]:
        """For a check of what is still selected: a work that is missing would be withdrawn."""
        if len(self.records) < self.total:
            raise IncompleteListingError(label, len(self.records), self.total)
        return self.records


def is_clearly_short(received: int, counted: int) -> bool:
    return counted - received > (1 + counted * _DRIFT if received else 0)


def insisting(ask: Callable[[], Sheet], is_cut: Callable[[Sheet], bool]) -> Sheet:
    """Ask again for a page that seems cut short, and give the last answer."""
    sheet = ask()
    for seconds in _WAITS_FOR_A_WHOLE_PAGE:
        if not is_cut(sheet):
            break
        pause(seconds)
        sheet = ask()
    return sheet


def unseen(records: Iterable[Record], seen: set[str]) -> list[Record]:
    """The records whose ids are not in `seen`, which then has them. One without an id is new."""
    new = []
    for record in records:
        id = record_id(record)
        if not id or id not in seen:
            seen.add(id)
            new.append(record)
    return new


class CursorListing:
    """`ask` gives the page at a cursor, with at most so many rows."""

    def __init__(
        self, label: str, ask: Callable[[str, int], Sheet], rows: int, position: Mapping[str, Any]
    ) -> None:
        self._label = label
        self._ask = ask
        self._rows: int = position.get("rows", rows)
        self._start_at(position)

    def pages(self) -> Iterator[Page]:
        restarts = 0
        while self._cursor:
            try:
                sheet = insisting(lambda: self._ask(self._cursor, self._rows), self._ends_early)
            except TooLargeError as error:
                # The cursor may be good only for the earlier size.
                self._rows, restarts = fewer_rows(self._rows, error), 0
            except CursorRefusedError:
                if (restarts := restarts + 1) > _RESTARTS:
                    raise
                self._start_at({})
            else:
                yield self._take(sheet)
        if is_clearly_short(self._received, self._counted):
            raise IncompleteListingError(self._label, self._received, self._counted)

    def _start_at(self, position: Mapping[str, Any]) -> None:
        self._cursor: str = position.get("cursor", "*")
        self._counted: int = position.get("counted", 0)
        self._received: int = position.get("received", 0)
        self._seen: set[str] = set()
        self._guard = LoopGuard(self._label)

    def _ends_early(self, sheet: Sheet) -> bool:
        is_last = not (sheet.records and sheet.cursor)
        return is_last and self._received + len(sheet.records) < (self._counted or sheet.total)

    def _take(self, sheet: Sheet) -> Page:
        if sheet.records:
            self._guard.check(sheet.records)
        self._counted = self._counted or sheet.total
        self._received += len(unseen(sheet.records, self._seen))
        self._cursor = (sheet.cursor or "") if sheet.records else ""
        counts = {"rows": self._rows, "counted": self._counted, "received": self._received}
        return Page(sheet.records, {"cursor": self._cursor, **counts}, self._counted or None)


class WorksHarvester(Harvester[WorksSelection]):
    finds_dois = True
    filter_names: ClassVar[Mapping[str, str]]
    """The service's filter for each of `ror`, `orcid` and `issn`."""

    @abstractmethod
    def _any_of(self, name: str, values: Sequence[str]) -> str:
        """Spell a filter that matches any of the values."""

    def _filter_value(self, key: str, value: str) -> str:
        """Spell a value of `ror`, `orcid` or `issn` as the service's filter takes it."""
        return value.removeprefix(ORCID)

    @abstractmethod
    def _walk(self, filter: str, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        """Page through one filter, and raise `IncompleteListingError` if it falls short."""

    @abstractmethod
    def _matching(self, filter: str, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the filter still selects."""

    def pages(
        self, selection: WorksSelection, since: str | None, position: Mapping[str, Any]
    ) -> Iterator[Page]:
        if selection.dois:
            if since:
                raise ChangesUnavailableError
            yield from self._listed_pages(listed(selection.dois), position.get("done", 0))
            return
        filters = self._filters(selection)
        failure: str | None = position.get("failure")
        for number in range(position.get("filter", 0), len(filters)):
            place = {"filter": number, "failure": failure}
            try:
                for page in self._walk(filters[number], since, position):
                    yield page._replace(position={**page.position, **place})
            except IncompleteListingError as error:
                failure = str(error)
            position = {}
        if failure:
            # Nobody knows where the missing works are, so the next harvest starts again.
            yield Page([], {})
            raise ServiceError(failure)

    def departures(self, selection: WorksSelection, unlisted: Sequence[Record]) -> Iterator[Answer]:
        # A list can shift while it is read, so absence from it proves nothing.
        absent = {record_id(record): record for record in unlisted}
        for filter in () if selection.dois else self._filters(selection):
            for id in self._matching(filter, list(absent)):
                absent.pop(id, None)
        return self.refetch(list(absent.values()))

    def _listed_pages(self, dois: Sequence[str], done: int) -> Iterator[Page]:
        for start in range(done, len(dois), _BATCH):
            chunk = dois[start : start + _BATCH]
            for answers in batches(self.look_up(chunk), _BATCH):
                records = [record for answer in answers for record in answer.records]
                reached = start + len(chunk) if len(answers) == len(chunk) else start
                yield Page(records, {"done": reached}, len(dois), answers)

    def _filters(self, selection: WorksSelection) -> list[str]:
        """Filters that together make the selection: several, if it has too many values for one."""
        clauses = [[selection.filter]] if selection.filter else []
        for key, name in self.filter_names.items():
            if values := [self._filter_value(key, one) for one in listed(getattr(selection, key))]:
                clauses.append(
                    [self._any_of(name, few) for few in batches(values, _VALUES_PER_FILTER)]
                )
        return [",".join(combination) for combination in product(*clauses)]


def listed_or_asked(
    ids: Sequence[str], found: Iterable[Record], singly: Callable[[str], Answer]
) -> Iterator[Answer]:
    """A list leaves out aliases and can lag, so each id that it lacks is asked for once more."""
    missing = dict.fromkeys(ids)
    for record in found:
        if (id := record_id(record)) in missing:
            del missing[id]
            yield Answer(id, [record])
    yield from map(singly, missing)


def answer_with(id: str, works: Sequence[Record]) -> Answer:
    """A work that is served under another id than its own has taken that one's place."""
    successor = record_id(works[0]) if works else id
    return Answer(id, works, successor if successor != id else None)


def in_halves(ask: Callable[[Sequence[str]], Sequence[Record]], ids: Sequence[str]) -> list[Record]:
    """Ask for the records of the ids: at once or, if that is too much, for ever fewer."""
    try:
        return list(ask(ids))
    except TooLargeError:
        if not (half := len(ids) // 2):
            raise
        return in_halves(ask, ids[:half]) + in_halves(ask, ids[half:])


def day_before(since: str) -> date:
    """Where a list of changes starts. Filters take whole days, and an overlap does no harm."""
    return date.fromisoformat(since[:10]) - timedelta(days=1)


def missing_if_malformed(ask: Callable[[str], Answer], doi: str) -> Answer:
    """Anything gets typed into a DOI field, and one such DOI must not hold up the others.

    This is for finding records only: a refusal does not confirm that a record is gone.
    """
    try:
        return ask(doi)
    except BadRequestError:
        return Answer(doi)


def fitting(values: Sequence[str], room: int, overhead: int) -> Iterator[list[str]]:
    """Group values so that each group, encoded, fits in `room` bytes of a request line."""
    batch: list[str] = []
    used = 0
    for value in values:
        size = len(quote(value, safe="")) + overhead
        if batch and (used + size > room or len(batch) == _BATCH):
            yield batch
            batch, used = [], 0
        batch.append(value)
        used += size
    if batch:
        yield batch
