"""Listing a selection of any size without a key.

There is no cursor then, and numbered pages reach only 10,000 works. So a larger selection is cut
in two, again and again, until each slice is within reach.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scholarcat.model.resource import Record
from scholarcat.net.client import BadRequestError, TooLargeError
from scholarcat.sources.fields import Fields
from scholarcat.sources.harvester import Page, fewer_rows
from scholarcat.sources.openalex.ids import own_doi, short_id
from scholarcat.sources.works_harvester import (
    TRY_LATER,
    IncompleteListingError,
    Sheet,
    insisting,
    is_clearly_short,
    unseen,
)
from scholarcat.values.text.plain import verbatim

KEY_VARIABLE = "OPENALEX_API_KEY"
SET_A_KEY = f"get a free key from openalex.org and set {KEY_VARIABLE}"
PER_PAGE = 100

_REACH = 10_000
_DOI_PREFIX = "doi_starts_with"
_FILTER_SYNTAX = frozenset(',|"+! ')


class _Slice(Struct, frozen=True, omit_defaults=True):
    """A part of a selection. With nothing set it is the whole."""

    days: tuple[date, date] | None = None
    clauses: tuple[str, ...] = ()
    doi_prefix: str = ""

    def filters(self) -> list[str]:
        first, last = self.days or (date.min, date.max)
        bounds = (
            f"from_publication_date:{first}" if first > date.min else "",
            f"to_publication_date:{last}" if last < date.max else "",
            f"{_DOI_PREFIX}:{self.doi_prefix}" if self.doi_prefix else "",
        )
        return [*filter(None, bounds), *self.clauses]

    def parts(self, sample: Sequence[Record]) -> list[Self]:
        """Slices that share out its works; none if nothing tells the works of the sample apart."""
        if not self.filters():
            undated = replace(self, clauses=("publication_date:null",))
            return [*self._halves(date.min, date.max), undated]
        if self.days and self.days[0] < self.days[1]:
            return self._halves(*self.days)
        return next((parts for work in sample for parts in self._with_and_without(work)), [])

    def _halves(self, first: date, last: date) -> list[Self]:
        middle = (first.toordinal() + last.toordinal()) // 2
        spans = (first, date.fromordinal(middle)), (date.fromordinal(middle + 1), last)
        return [replace(self, days=span) for span in spans]

    def _with_and_without(self, record: Record) -> Iterator[list[Self]]:
        """Each way to part the works that are like this one from the rest, the coarsest first."""
        work = Fields(record.data, [])
        yield from self._by("type", work.one("type", verbatim))
        doi = own_doi(record) or ""
        prefix = doi[: max(len(self.doi_prefix), len("10.")) + 1]
        is_longer = prefix != self.doi_prefix and prefix.startswith(self.doi_prefix)
        # This filter takes a `!` only at the start of a list of values.
        others = f"{_DOI_PREFIX}:!{prefix}|{prefix}"
        if is_longer and _FILTER_SYNTAX.isdisjoint(prefix) and others not in self.clauses:
            unrelated = tuple(each for each in self.clauses if _DOI_PREFIX not in each)
            yield [replace(self, clauses=unrelated, doi_prefix=prefix), self._and(others)]
        venue = work.child("primary_location").child("source")
        yield from self._by("primary_location.source.id", venue.one("id", short_id))
        for authorship in work.each("authorships"):
            author = authorship.child("author").one("id", short_id)
            yield from self._by("authorships.author.id", author)

    def _by(self, name: str, value: str | None) -> Iterator[list[Self]]:
        clauses = f"{name}:{value}", f"{name}:!{value}"
        if value and _FILTER_SYNTAX.isdisjoint(value) and set(clauses).isdisjoint(self.clauses):
            yield [self._and(clause) for clause in clauses]

    def _and(self, clause: str) -> Self:
        return replace(self, clauses=(*self.clauses, clause))


class _Reading(Struct, omit_defaults=True):
    """How far one slice has been read."""

    counted: int = 0
    rows: int = PER_PAGE
    offset: int = 0
    is_second: bool = False
    received: int = 0
    seen: set[str] = msgspec.field(default_factory=set)
    """Pages are in the order of citations, which changes, above all before a resumed harvest.
    Only the ids can tell that works were repeated, and others therefore skipped."""


class _Position(Struct):
    slices: list[_Slice] = msgspec.field(default_factory=lambda: [_Slice()])
    """What is left. The first is being read."""
    reading: _Reading = msgspec.field(default_factory=_Reading)
    reach: int = _REACH
    total: int = 0
    listed: int = 0
    advice: str = ""
    """What to do about a slice that is known to be incomplete."""


class SlicedListing:
    """`ask` takes further filters, the number of a page, and its size."""

    def __init__(
        self, ask: Callable[[Sequence[str], int, int], Sheet], position: Mapping[str, Any]
    ) -> None:
        self._ask = ask
        self._at = msgspec.convert(position.get("sliced", {}), _Position)

    def pages(self) -> Iterator[Page]:
        at = self._at
        while at.slices:
            works = self._step()
            yield Page(works, {"sliced": msgspec.to_builtins(at)}, at.total or None)
        if is_clearly_short(at.listed, at.total) or (at.advice and at.listed < at.total):
            raise IncompleteListingError("OpenAlex", at.listed, at.total, at.advice or TRY_LATER)

    def _step(self) -> Sequence[Record]:
        at, reading = self._at, self._at.reading
        number = reading.offset // reading.rows + 1
        filters = at.slices[0].filters()
        try:
            sheet = insisting(lambda: self._ask(filters, number, reading.rows), self._is_cut)
        except TooLargeError as error:
            reading.rows = fewer_rows(reading.rows, error)
            return []
        except BadRequestError:
            if number > 1:
                # Pages end sooner than they used to.
                at.reach, at.reading = (number - 1) * reading.rows, _Reading()
            elif filters:
                self._leave_slice(advice=SET_A_KEY)
            else:
                raise
            return []
        if not filters:
            at.total = max(at.total, sheet.total)
        if sheet.total > at.reach and (parts := at.slices[0].parts(sheet.records)):
            at.slices[:1], at.reading = parts, _Reading()
            return []
        return self._take(sheet, number)

    def _is_cut(self, sheet: Sheet) -> bool:
        reading = self._at.reading
        left = (reading.counted or sheet.total) - reading.offset
        return len(sheet.records) < min(left, sheet.rows or reading.rows)

    def _take(self, sheet: Sheet, number: int) -> Sequence[Record]:
        reading, reach = self._at.reading, self._at.reach
        works = unseen(sheet.records, reading.seen)
        reading.received += len(works)
        reading.counted = reading.counted or sheet.total
        reading.rows = sheet.rows or reading.rows
        reading.offset = number * reading.rows
        most = max(reading.counted, sheet.total)
        is_whole = reading.received >= most
        if sheet.records and reading.offset < min(most, reach):
            if reading.is_second and is_whole:
                self._leave_slice()
        elif not (is_whole or reading.is_second or most > reach):
            reading.offset, reading.is_second = 0, True
        elif most > reach:
            self._leave_slice(advice=SET_A_KEY)
        elif is_clearly_short(reading.received, reading.counted):
            self._leave_slice(advice=TRY_LATER)
        else:
            self._leave_slice()
        return works

    def _leave_slice(self, advice: str = "") -> None:
        at = self._at
        at.listed += at.reading.received
        at.advice = at.advice or advice
        at.reading = _Reading()
        del at.slices[0]
