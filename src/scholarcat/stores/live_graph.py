"""Reading the live graph of a store, and noticing when another one goes live."""

import logging
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import msgspec
from pyoxigraph import NamedNode, Quad

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.reader import Manifest
from scholarcat.stores.client import Endpoints, StoreClient
from scholarcat.stores.register import Load, Register, live_load
from scholarcat.stores.results import Row, StoreDownError, StoreTimeoutError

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
