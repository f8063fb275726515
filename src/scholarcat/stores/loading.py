"""Putting a dump into a fresh graph of a store, and making it live once it is whole.

Stores keep typed literals by value, each in its own way: "1.50" and "1.5" become one, in Virtuoso
also 1 and 1.0. That can only shrink a property that has several typed values on one subject. So
those few are counted in the store, and every other triple must be there.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import tenacity
from pyoxigraph import Literal, Quad, RdfFormat, Store, parse

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.pipeline.options import Progress
from scholarcat.rdf.namespaces import term
from scholarcat.release.reader import Manifest
from scholarcat.stores.dumps import Dump
from scholarcat.stores.live_graph import (
    Load,
    Register,
    live_load,
    needless_loads,
    next_load,
    wait_for_readers,
)
from scholarcat.stores.results import (
    Row,
    StoreDownError,
    StoreError,
    StoreFailedError,
    StoreTimeoutError,
)

_PAIRS_PER_QUERY = 100
_COUNT_VALUES = """SELECT ?s ?p (COUNT(*) AS ?n) {{
    VALUES (?s ?p) {{ {pairs} }} ?s ?p ?o
    FILTER (isLiteral(?o) && LANG(?o) = "" && DATATYPE(?o) != {string})
}} GROUP BY ?s ?p"""
_STRING = term("xsd:string")
_TEXTS = {_STRING, term("rdf:langString")}


def conflated(lines: list[bytes], dump: Dump, ask: Callable[[str], list[Row]]) -> int:
    """By how much the store counts these lines, which it has just taken, lower than the dump."""
    groups = _typed_siblings(lines)
    pairs, lost = list(groups), 0
    for start in range(0, len(pairs), _PAIRS_PER_QUERY):
        batch = pairs[start : start + _PAIRS_PER_QUERY]
        siblings = list(chain.from_iterable(groups[pair] for pair in batch))
        counted = _count_by_value(siblings) if dump.counts_by_value else len(siblings)
        rows = ask(_COUNT_VALUES.format(pairs=" ".join(batch), string=_STRING))
        if len(rows) != len(batch):
            raise ScholarcatError("the store has dropped values that it was sent")
        lost += counted - sum(int(row["n"].value) for row in rows)
    return lost


def _typed_siblings(lines: list[bytes]) -> dict[str, list[Quad]]:
    """By subject and property, as a row of VALUES, the typed literals, where there are several."""
    groups = defaultdict(list)
    # Most lines have no datatype, and need no parsing.
    typed = b"".join(line for line in lines if b"^^" in line)
    for quad in parse(typed, RdfFormat.N_TRIPLES, lenient=True):
        if isinstance(quad.object, Literal) and quad.object.datatype not in _TEXTS:
            groups[f"({quad.subject} {quad.predicate})"].append(quad)
    return {pair: group for pair, group in groups.items() if len(group) > 1}


def _count_by_value(quads: list[Quad]) -> int:
    store = Store()
    store.extend(quads)
    return len(store)


# Each chunk is one transaction, and Virtuoso limits the size of those.
CHUNK_BYTES = 4 * 2**20
# The waits between the attempts at one request. In these five minutes a store can restart.
WAITS = (0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 60.0, 60.0, 60.0)

_CHUNK_SECONDS = 600.0
_WHOLE_GRAPH_SECONDS = 86_400.0
_PARTING_SECONDS = 10.0
_RIVAL_CHECK_SECONDS = 5.0
_PASSING = (StoreDownError, StoreFailedError, StoreTimeoutError)

_Result = TypeVar("_Result")


class Outcome(NamedTuple):
    graph: str
    triples: int
    is_new: bool
    conflated: int = 0


class Loader:
    def __init__(self, register: Register, progress: Progress, tell: Callable[[str], None]) -> None:
        self._register, self._client = register, register.client
        self._progress, self._tell = progress, tell

    def load(self, dump: Dump) -> Outcome:
        self._connect()
        self._clean_up()
        loads = self._loads()
        if (live := live_load(loads)) and (outcome := self._as_it_is(live, dump)):
            return outcome
        load = next_load(loads)
        graph = self._register.graph_of(load)
        self._patiently(partial(self._register.note_started, load, _now()))
        try:
            lost = self._send(load, dump)
            manifest = self._checked(load, dump, dump.triples - lost)
        except BaseException:
            # The note stays: a chunk may still arrive, and a later load must find it.
            with suppress(StoreError):
                self._client.delete(graph, _PARTING_SECONDS)
            raise
        self._go_live(load._replace(manifest=manifest))
        if any(one.manifest and one.rank < load.rank for one in self._loads()):
            wait_for_readers()
        self._clean_up()
        return Outcome(graph, manifest.triples, is_new=True, conflated=lost)

    def _connect(self) -> None:
        """A store that is down from the start is more likely a wrong address: no waiting."""
        self._client.find_endpoints()
        if not self._client.endpoints.graph_store:
            raise InputError(
                "the store does not say that it is Virtuoso or Oxigraph; give its query endpoint "
                "as URL, and its Graph Store endpoint with --graph-store"
            )

    def _as_it_is(self, live: Load, dump: Dump) -> Outcome | None:
        assert live.manifest
        graph, triples = self._register.graph_of(live), live.manifest.triples
        if live.manifest.digest == dump.digest and self._count(graph) == triples:
            return Outcome(graph, triples, is_new=False)
        return None

    def _send(self, load: Load, dump: Dump) -> int:
        """Give the number of triples that the store took for others."""
        graph, sent, lost = self._register.graph_of(load), 0, 0
        next_check = time.monotonic() + _RIVAL_CHECK_SECONDS
        for lines in dump.chunks(CHUNK_BYTES):
            self._patiently(partial(self._client.add, graph, b"".join(lines), _CHUNK_SECONDS))
            lost += conflated(lines, dump, partial(self._ask, graph))
            sent += len(lines)
            self._progress("Loading triples", sent, dump.triples)
            if time.monotonic() > next_check:
                self._check_not_overtaken(load)
                next_check = time.monotonic() + _RIVAL_CHECK_SECONDS
        return lost

    def _checked(self, load: Load, dump: Dump, expected: int) -> Manifest:
        self._progress("Counting", 0, None)
        graph = self._register.graph_of(load)
        triples = self._count(graph)
        self._check_not_overtaken(load)
        if triples != expected:
            raise ScholarcatError(
                f"the store holds {triples:,} triples where {expected:,} were expected; "
                "the live graph is as it was"
            )
        return Manifest(
            digest=dump.digest,
            built=_now(),
            base_iri=dump.base_iri,
            title="",
            resources=dump.resources,
            triples=triples,
        )

    def _go_live(self, load: Load) -> None:
        """From here on the graph may be live whatever we hear, so no failure may delete it."""
        try:
            self._patiently(partial(self._register.note_finished, load))
        except StoreError as error:
            raise ScholarcatError(
                f"{error}; the new graph is whole, but may not be live: run `load` again"
            ) from None
        self._check_not_overtaken(load)

    def _check_not_overtaken(self, load: Load) -> None:
        if (live := live_load(self._loads())) and live.rank > load.rank:
            raise ScholarcatError("another load, which started no earlier, has gone live instead")

    def _clean_up(self) -> None:
        for load in needless_loads(self._loads(), datetime.now(UTC)):
            graph = self._register.graph_of(load)
            self._progress("Removing an old graph", 0, None)
            try:
                self._register.remove(load, _WHOLE_GRAPH_SECONDS)
                self._tell(f"Removed the old graph {graph}")
            except StoreError as error:
                self._tell(f"warning: the old graph {graph} stays until the next load: {error}")

    def _loads(self) -> list[Load]:
        return self._patiently(self._register.loads)

    def _count(self, graph: str) -> int:
        rows = self._ask(graph, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
        return int(rows[0]["n"].value) if rows else 0

    def _ask(self, graph: str, query: str) -> list[Row]:
        return self._patiently(partial(self._client.rows, query, graph, _WHOLE_GRAPH_SECONDS))

    def _patiently(self, request: Callable[[], _Result]) -> _Result:
        def warn(state: tenacity.RetryCallState) -> None:
            error = state.outcome and state.outcome.exception()
            self._tell(f"warning: {error}; trying again in {state.upcoming_sleep:g} s")

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PASSING),
            wait=tenacity.wait_chain(*map(tenacity.wait_fixed, WAITS)),
            stop=tenacity.stop_after_attempt(len(WAITS) + 1),
            before_sleep=warn,
            reraise=True,
        )(request)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
