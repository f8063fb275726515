"""Which loads a store holds, and which of them is live.

A load has three graphs: its triples, a note that it started, and a note that it finished. The
finished load with the highest rank is live. So going live is adding one triple, which no reader can
see half done. Replacing a pointer would not do: Virtuoso's PUT empties the graph and commits first.
"""

import re
import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec
from pyoxigraph import Literal

from scholarcat.base.errors import InputError
from scholarcat.release.reader import Manifest
from scholarcat.stores.client import StoreClient
from scholarcat.stores.results import Row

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
