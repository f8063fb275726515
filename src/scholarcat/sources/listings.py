"""Reading a list of works to its end, and telling whether that end was the real one.

A search that times out still answers 200, with a short page and no cursor. So the only sign of a
listing that broke off is that it has fewer works than the service counted.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scholarcat.model import Record
from scholarcat.sources.harvesting import LoopGuard, Page, record_id
from scholarcat.sources.http_client import ServiceError, TooLargeError
from scholarcat.sources.http_pacing import pause

TRY_LATER = "try again later"

_WAITS_FOR_A_WHOLE_PAGE = (1, 4)
_RESTARTS = 2
# Works leave a selection while it is read, so a listing may lack one and this share.
_DRIFT = 0.005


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


def fewer_rows(rows: int, error: TooLargeError) -> int:
    """The size to try after a page was too large. Each try is costly, so the step is big."""
    if rows == 1:
        raise error
    return max(rows // 4, 1)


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
