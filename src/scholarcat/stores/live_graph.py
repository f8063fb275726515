"""Which loads a store holds, which of them is live, and reading that one.

A load has three graphs: its triples, a note that it started, and a note that it finished. The
finished load with the highest rank is live. So going live is adding one triple, which no reader can
see half done. Replacing a pointer would not do: Virtuoso's PUT empties the graph and commits first.
"""

import logging
import re
import secrets
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

import msgspec
from pyoxigraph import Literal, NamedNode, Quad

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.reader import Manifest
from scholarcat.stores.client import Endpoints, StoreClient
from scholarcat.stores.results import Row, StoreDownError, StoreTimeoutError

# How long a graph that is no longer live stays: servers must notice, and finish what they are
# reading. It is short because the graph may hold what was purged since.
GRACE = timedelta(seconds=5)

_NOTE = "<urn:scholarcat:note>"
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_NOTE_SECONDS = 10.0


class Load(NamedTuple):
    number: int
    """One more than that of any load before it. Loads that start together can share it."""
    token: str
    manifest: Manifest | None = None
    """What it holds, once it is finished. `built` is when it went live."""

    @property
    def rank(self) -> tuple[int, str]:
        return self.number, self.token

    @property
    def name(self) -> str:
        return f"{self.number}-{self.token}"


class Register:
    """The loads of one catalogue. Every step can be repeated."""

    def __init__(self, client: StoreClient, catalogue: str) -> None:
        if not _NAME.fullmatch(catalogue):
            raise InputError("--catalogue takes a name of small letters, digits and hyphens")
        self.client = client
        self.catalogue = catalogue
        self._iri = f"urn:scholarcat:{catalogue}"
        self._note_graph = re.compile(
            rf"{self._iri}:([0-9]{{1,18}})-([0-9a-f]+):(started|finished)"
        )

    def graph_of(self, load: Load) -> str:
        return f"{self._iri}:{load.name}"

    def loads(self) -> list[Load]:
        """By rank."""
        query = f"SELECT ?graph ?note {{ GRAPH ?graph {{ <{self._iri}> {_NOTE} ?note }} }}"
        by_rank: dict[tuple[int, str], Load] = {}
        for load in filter(None, map(self._load_of, self.client.rows(query, None, _NOTE_SECONDS))):
            if load.manifest or load.rank not in by_rank:
                by_rank[load.rank] = load
        return [by_rank[rank] for rank in sorted(by_rank)]

    def _load_of(self, row: Row) -> Load | None:
        found = self._note_graph.fullmatch(row["graph"].value)
        if not found:
            return None
        if found[3] == "started":
            return Load(int(found[1]), found[2])
        try:
            manifest = msgspec.json.decode(row["note"].value, type=Manifest)
            datetime.fromisoformat(manifest.built)
        except ValueError:
            raise InputError(f"the note in the graph {found[0]} cannot be read") from None
        return Load(int(found[1]), found[2], manifest)

    def note_started(self, load: Load, when: str) -> None:
        self._note(load, "started", when)

    def note_finished(self, load: Load) -> None:
        self._note(load, "finished", msgspec.json.encode(load.manifest).decode())

    def _note(self, load: Load, kind: str, text: str) -> None:
        triple = f"<{self._iri}> {_NOTE} {Literal(text)} .\n"
        self.client.add(f"{self.graph_of(load)}:{kind}", triple.encode(), _NOTE_SECONDS)

    def remove(self, load: Load, seconds: float) -> None:
        """In this order, a half-removed load is never taken for whole, and never forgotten."""
        for suffix in (":finished", "", ":started"):
            self.client.delete(self.graph_of(load) + suffix, seconds)


def next_load(loads: Iterable[Load]) -> Load:
    return Load(max((load.number for load in loads), default=0) + 1, secrets.token_hex(6))


def live_load(loads: list[Load]) -> Load | None:
    return next((load for load in reversed(loads) if load.manifest), None)


def wait_for_readers() -> None:
    time.sleep(GRACE.total_seconds())


def needless_loads(loads: list[Load], now: datetime) -> list[Load]:
    """Those that can never go live, and those that were replaced long enough ago.

    An unfinished load that outranks the live one may still be running, so it is not among them.
    """
    finished = [
        (load.rank, datetime.fromisoformat(load.manifest.built).astimezone(UTC))
        for load in loads
        if load.manifest
    ]
    return [
        load
        for load in loads
        if any(
            rank > load.rank and (not load.manifest or now - since >= GRACE)
            for rank, since in finished
        )
    ]


logger = logging.getLogger(__name__)

_NODES_PER_QUERY = 100
_PROLOGUE = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("dcat", "dct", "foaf"))


@dataclass(frozen=True)
class LiveGraph:
    """A load that was live when it was looked up."""

    register: Register
    load: Load

    @property
    def name(self) -> str:
        return self.load.name

    @property
    def iri(self) -> str:
        return self.register.graph_of(self.load)

    @property
    def manifest(self) -> Manifest:
        assert self.load.manifest
        return self.load.manifest

    @property
    def address(self) -> bytes:
        """What another process needs to read it. The login is in the environment."""
        register = self.register
        return msgspec.msgpack.encode((register.client.endpoints, register.catalogue, self.load))

    @classmethod
    def at(cls, address: bytes) -> Self:
        endpoints, catalogue, load = msgspec.msgpack.decode(
            address, type=tuple[Endpoints, str, Load]
        )
        return cls(Register(StoreClient(endpoints), catalogue), load)

    def confirm(self) -> None:
        """Call after reading: a graph that is gone, or going, gives too little and no error."""
        if self.load not in self.register.loads():
            raise StoreDownError("the graph was removed from the store while it was read")


class Reading:
    """Queries on a live graph that share one time limit."""

    def __init__(self, live: LiveGraph, seconds: float) -> None:
        self.live = live
        self._deadline = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise StoreTimeoutError("the store did not answer in time")
        return seconds

    def rows(self, query: str, limit: int | None = None) -> list[Row]:
        client, text = self.live.register.client, _PROLOGUE + query
        return client.rows(text, self.live.iri, self.seconds_left, limit=limit)

    def rows_for(self, iris: Collection[str], variables: str, pattern: str) -> Iterator[Row]:
        """Match the pattern with each of these IRIs as `?s`."""
        nodes = [str(NamedNode(iri)) for iri in sorted(iris)]
        for start in range(0, len(nodes), _NODES_PER_QUERY):
            values = " ".join(nodes[start : start + _NODES_PER_QUERY])
            yield from self.rows(f"SELECT ?s {variables} {{ VALUES ?s {{ {values} }} {pattern} }}")

    def statements(self, iris: Collection[str], condition: str = "") -> Iterator[Quad]:
        for row in self.rows_for(iris, "?p ?o", f"?s ?p ?o {condition}"):
            yield Quad(row["s"].iri(), row["p"].iri(), row["o"].term())


class LiveFollower:
    """`current` never waits for the store: it gives what the last `refresh` found."""

    def __init__(self, register: Register) -> None:
        self._register = register
        self._live = self._look_up()
        self.fault = ""
        """Why the last refresh failed, if it did."""

    def current(self) -> LiveGraph:
        if self._live is None:
            raise ScholarcatError(
                f"the store holds no catalogue {self._register.catalogue!r}; run `scholarcat load`"
            )
        return self._live

    def refresh(self) -> None:
        try:
            self._live, self.fault = self._look_up(), ""
        except ScholarcatError as error:
            if not self.fault:
                logger.warning("warning: %s", error)
            self.fault = str(error)

    def _look_up(self) -> LiveGraph | None:
        load = live_load(self._register.loads())
        return LiveGraph(self._register, load) if load else None
