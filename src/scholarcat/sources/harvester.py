"""What a source offers to a harvest: its `[[sources]]` table, and the harvester that reads it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from scholarcat.base.errors import ScholarcatError
from scholarcat.model.resource import Record
from scholarcat.net.client import HttpClient, Manners, Reply, ServiceError, TooLargeError
from scholarcat.sources.source import installed_sources
from scholarcat.values.settings import clean_address, clean_setting

_IDLE_PAGES = 3


class Selection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """A `[[sources]]` table. A subclass adds its keys, and has its source's name as its `tag`."""

    url: str | None = None

    def __post_init__(self) -> None:
        clean_setting(self, "url", clean_address)

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def name(self) -> str:
        """What messages call the table, and what the ledger files its records under."""
        keys = (key for key in self.__struct_fields__ if key != "url")
        return " ".join([self.kind, *self.criteria(*keys)])

    @property
    def credentials(self) -> tuple[str, ...]:
        """The further arguments with which its harvester is opened."""
        return ()

    def criteria(self, *keys: str) -> list[str]:
        """Spell those of the keys that are set, with ROR and ORCID ids in their short form."""
        spelt = [f"{key}={_abridged(value)}" for key in keys if (value := getattr(self, key))]
        return [re.sub(r"https://(ror|orcid)\.org/", "", criterion) for criterion in spelt]


def _abridged(setting: object) -> str:
    values = sorted(map(str, setting if isinstance(setting, tuple | list) else [setting]))
    return "|".join(values) if len(values) <= 3 else f"{values[0]}|..."


S = TypeVar("S", bound=Selection)
T = TypeVar("T")


class Starter(NamedTuple):
    """The table that `init` writes for each value of an option, or else as a comment."""

    option: str
    key: str
    clean: Callable[[str], str | None]
    example: str
    comment: str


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


class Harvester(ABC, Generic[S]):
    """Asks one service for records, and raises `ServiceError` if it cannot have them.

    Storing, resuming, withdrawing and following links are the harvest's job.
    """

    name: ClassVar[str]
    """That of its source."""
    selection: ClassVar[type[Selection]]
    public_url: ClassVar[str] = ""
    """The service's address, unless `url` or `[harvest] NAME_url` gives another."""
    key_variable: ClassVar[str] = ""
    """The environment variable that holds its key, for messages."""
    finds_dois: ClassVar[bool] = False
    """Whether `add` and links ask `look_up` for a DOI."""
    starter: ClassVar[Starter | None] = None

    def __init__(self, url: str, manners: Manners) -> None:
        self.client = HttpClient(installed_sources()[self.name].label, url, manners)

    @abstractmethod
    def pages(self, selection: S, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        """Walk a selection to its end, or raise. `since` limits it to changes from that time."""

    @abstractmethod
    def fetch(self, ids: Sequence[str]) -> Iterator[Answer]:
        """Give one answer for each id."""

    def look_up(self, dois: Sequence[str]) -> Iterator[Answer]:
        """Give one answer for each DOI."""
        return self.fetch(dois)

    def refetch(self, records: Sequence[Record]) -> Iterator[Answer]:
        """Ask for the present state of each record."""
        return self.fetch([record_id(record) for record in records])

    def departures(self, selection: S, unlisted: Sequence[Record]) -> Iterator[Answer]:
        """Answer for those records that are confirmed to be gone, or to have left the selection."""
        return (one for one in self.refetch(unlisted) if one.merged_into or not one.records)

    def author_successor(self, id: str) -> str | None:
        """The author that one of `Source.author_names` was merged into, if it was."""
        return None

    def census(self, selection: S) -> Iterable[Record] | None:
        """A stub with the id of every selected record, if that is cheap enough for each harvest."""
        return None

    def record_in(self, reply: Reply, *path: str) -> Record:
        data = reply.field(*path)
        record = Record(self.name, data if isinstance(data, dict) else {})
        if reply.status != 200 or not record_id(record):
            raise self.client.unexpected(reply)
        return record

    def records_in(self, reply: Reply, *path: str, portal: str | None = None) -> list[Record]:
        items = reply.field(*path)
        if reply.status != 200 or not isinstance(items, list):
            raise self.client.unexpected(reply)
        # An item that is no object goes on as an empty record, to be counted as one without an id.
        return [Record(self.name, item if isinstance(item, dict) else {}, portal) for item in items]


class Absence(Enum):
    """Why a portal does not give a dataset as a public one."""

    HIDDEN = auto()
    """It gives the dataset to our token, marked as private, deleted or a draft."""
    REFUSED = auto()
    """The same without such a token, unless the portal refuses everything."""
    UNKNOWN = auto()
    """Purged, or never there, or lost."""


class PortalHarvester(Harvester[S]):
    """The harvester of a source with `portals`. A harvest asks it what is still public."""

    @abstractmethod
    def show(self, id_or_name: str) -> Record | Absence: ...

    @abstractmethod
    def show_again(self, held: Record) -> Record | Absence: ...

    @abstractmethod
    def listed_among(self, ids: Sequence[str]) -> set[str]:
        """Those of the portal's own ids that its search finds."""

    @abstractmethod
    def is_open(self) -> bool:
        """Whether a refusal is about the dataset, and not a lapsed key or a firewall."""

    def fetch(self, ids: Sequence[str]) -> Iterator[Answer]:
        return (_answer(id, self.show(id)) for id in ids)

    def refetch(self, records: Sequence[Record]) -> Iterator[Answer]:
        return (_answer(record_id(record), self.show_again(record)) for record in records)


def _answer(asked: str, found: Record | Absence) -> Answer:
    return Answer(asked, [found] if isinstance(found, Record) else [])


def record_id(record: Record) -> str:
    """The record's id in the ledger; empty if it has none."""
    identity = installed_sources()[record.source].identify(record)
    return identity.id if identity else ""


def count_in(reply: Reply, *path: str) -> int | None:
    count = reply.field(*path)
    return count if isinstance(count, int) else None


def fewer_rows(rows: int, error: TooLargeError) -> int:
    """The size to try after a page was too large. Each try is costly, so the step is big."""
    if rows == 1:
        raise error
    return max(rows // 4, 1)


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
