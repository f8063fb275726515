"""What a service offers to a harvest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from scholarcat.base.errors import ScholarcatError
from scholarcat.model.resource import Record
from scholarcat.net.client import HttpClient, Reply, ServiceError
from scholarcat.sources.source import installed_sources

S = TypeVar("S")
T = TypeVar("T")

_IDLE_PAGES = 3


class Answer(NamedTuple):
    """What a service holds under one identifier. No records: it has confirmed that it has none."""

    asked: str
    records: Sequence[Record] = ()
    merged_into: str | None = None
    """The id that has taken the place of the one that was asked for."""


class Page(NamedTuple):
    records: Sequence[Record]
    position: Mapping[str, Any]
    """Where to go on after this page, as JSON."""
    total: int | None = None
    answers: Sequence[Answer] = ()
    """For a list of identifiers, what became of each."""


class ChangesUnavailableError(ServiceError):
    """The service will not list only what has changed."""


class Service(ABC, Generic[S]):
    name: ClassVar[str]
    client: HttpClient

    @abstractmethod
    def pages(self, selection: S, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        """Walk a selection to its end, or raise. `since` limits it to changes from that time."""

    @abstractmethod
    def refetch(self, records: Sequence[Record]) -> Iterator[Answer]:
        """Ask for the present state of each record, by its id."""

    @abstractmethod
    def departures(self, selection: S, unlisted: Sequence[Record]) -> Iterator[Answer]:
        """Answer for those records that are confirmed to be gone, or to have left the selection."""

    def census(self, selection: S) -> Iterable[Record] | None:
        """A stub with the id of every selected record, if that is cheap enough for each harvest."""
        return None

    def records_in(self, reply: Reply, *path: str, portal: str | None = None) -> list[Record]:
        items = reply.field(*path)
        if reply.status != 200 or not isinstance(items, list):
            raise self.client.unexpected(reply)
        # An item that is no object goes on as an empty record, to be counted as one without an id.
        return [Record(self.name, item if isinstance(item, dict) else {}, portal) for item in items]


def record_id(record: Record) -> str:
    """The record's id in the ledger; empty if it has none."""
    identity = installed_sources()[record.source].identify(record)
    return identity.id if identity else ""


def count_in(reply: Reply, *path: str) -> int | None:
    count = reply.field(*path)
    return count if isinstance(count, int) else None


class LoopGuard:
    """Ends a walk whose pages keep coming without bringing anything new."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._seen: set[str] = set()
        self._idle = 0

    def check(self, records: Iterable[Record]) -> None:
        known = len(self._seen)
        self._seen.update(map(record_id, records))
        self._idle = 0 if len(self._seen) > known else self._idle + 1
        if self._idle >= _IDLE_PAGES:
            raise ServiceError(
                f"{self._label} keeps sending the same records; its paging is broken"
            )


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Group items. If their source fails, what came before is still given, ahead of the error."""
    batch: list[T] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except ScholarcatError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
