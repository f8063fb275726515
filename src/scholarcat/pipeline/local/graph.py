"""The validated graph, kept on disk as Turtle, and the shapes that need all of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from msgspec import msgpack

from scholarcat.base.databases import LARGE_ROWS, create_database
from scholarcat.model.findings import Finding
from scholarcat.pipeline.checking import CheckedBatch, Results, is_violation, judge_unowned
from scholarcat.pipeline.local.own_triples import OwnTriples
from scholarcat.quality.score import INDICATORS
from scholarcat.rdf.describe.catalog import with_members
from scholarcat.rdf.formats import turtle_document
from scholarcat.rdf.minting import owner_key
from scholarcat.rdf.nodes import Node, Unit, reachable, united
from scholarcat.validation.results import Result
from scholarcat.validation.validator import Validator

_SCHEMA = """
    CREATE TABLE resources (iri TEXT, is_listed INTEGER, record TEXT, missed BLOB, sizes BLOB,
        turtle BLOB);
    CREATE TABLE inputs (source TEXT, id TEXT, iri TEXT);
    CREATE TABLE inferences (iri TEXT, packed BLOB);
    CREATE TABLE shared (iri TEXT, turtle BLOB, PRIMARY KEY (iri, turtle)) WITHOUT ROWID;
"""
_SIZES = msgpack.Decoder(list[tuple[str, int]])


class Graph:
    def __init__(self, path: Path, base_iri: str) -> None:
        path.unlink(missing_ok=True)
        self._db = create_database(path, LARGE_ROWS + _SCHEMA)
        self._base_iri = base_iri
        self._catalog: list[Node] = []
        self.own_triples = OwnTriples()
        self.resources = 0
        self.records = 0
        """How many records it was made from."""

    def close(self) -> None:
        self._db.close()

    def add(self, batch: CheckedBatch) -> None:
        execute = self._db.execute
        for one in batch.published:
            iri, sizes = one.unit.iri, msgpack.encode(one.unit.sizes)
            row = iri, one.is_listed, one.record, one.missed, sizes, one.unit.turtle
            execute("INSERT INTO resources VALUES (?, ?, ?, ?, ?, ?)", row)
            for source, record in one.inputs:
                execute("INSERT INTO inputs VALUES (?, ?, ?)", (source, record, iri))
            self.records += len(one.inputs)
            if one.inferences:
                execute("INSERT INTO inferences VALUES (?, ?)", (iri, one.inferences))
        self._add_shared(batch.shared)
        self.resources += len(batch.published)

    def add_catalog(self, catalog: Node) -> None:
        nodes = reachable(catalog)
        self._catalog = [node for node in nodes if not node.is_shared]
        self._add_shared((node.iri, node.turtle) for node in nodes if node.is_shared)

    def _add_shared(self, nodes: Iterable[tuple[str, bytes]]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO shared VALUES (?, ?)", sorted(nodes))

    def _column(self, query: str, *parameters: str) -> Iterator[str]:
        return map(itemgetter(0), self._db.execute(query, parameters))

    def units(self) -> Iterator[Unit]:
        return self.own_triples.added_to(self.units_of_records())

    def units_of_records(self) -> Iterator[Unit]:
        catalog, *parts = self._catalog
        whole = with_members(catalog, self.members())
        yield Unit.of("catalog", [(catalog.iri, whole), *((one.iri, one.turtle) for one in parts)])
        for turtle, sizes in self._db.execute("SELECT turtle, sizes FROM resources"):
            yield Unit("resource", turtle, _SIZES.decode(sizes))
        for iri, rows in groupby(self.shared(), itemgetter(0)):
            turtle = united(iri, [block for _, block in rows])
            yield Unit("shared", turtle, [(iri, len(turtle))])

    def turtle(self) -> Iterator[bytes]:
        """All blocks, a unit at a time, without the prefixes."""
        return (unit.turtle for unit in self.units())

    def shared(self) -> Iterator[tuple[str, bytes]]:
        """The IRI and the Turtle of each shared node."""
        return self._db.execute("SELECT iri, turtle FROM shared ORDER BY iri, turtle")

    def members(self) -> Iterator[tuple[str, str | None]]:
        """The resources that the catalogue lists, each with its record."""
        return self._db.execute("SELECT iri, record FROM resources WHERE is_listed")

    def inputs(self) -> Iterator[tuple[str, str, str]]:
        """The source and id of each published record, with its resource; the leading one first."""
        return self._db.execute("SELECT source, id, iri FROM inputs")

    def missed_indicators(self) -> Iterator[tuple[str, str]]:
        """The code of each quality indicator that a work does not meet, with the work's IRI."""
        rows = self._db.execute("SELECT missed, iri FROM resources WHERE is_listed")
        return ((INDICATORS[place].code, iri) for missed, iri in rows for place in missed)

    def inferences(self) -> Iterator[tuple[str, bytes]]:
        return self._db.execute("SELECT iri, packed FROM inferences")

    def resource_iris(self) -> Iterator[str]:
        return self._column("SELECT iri FROM resources")

    def is_dispensable(self, iri: str) -> bool:
        """Whether it names a node that resources are published without if it violates a shape."""
        is_person = iri.startswith(f"{self._base_iri}person/") and owner_key(iri, self._base_iri)
        return bool(is_person) or any(self._column("SELECT iri FROM shared WHERE iri = ?", iri))


class Rounds:
    """Leaving a node out can make another violate the shapes, so it goes on until none does."""

    def __init__(self, validator: Validator, base_iri: str) -> None:
        self._validator = validator
        self._base_iri = base_iri
        self._acted_on: list[Result] = []
        self.known: Results = {}
        """The results that the next round has to act on or report."""

    def conclude(self, graph: Graph) -> list[Finding] | None:
        """Give the findings that belong to no record, or None if there must be another round."""
        results = self._validator.check(turtle_document(graph.turtle()))
        resources = set(graph.resource_iris())
        owned: list[Result] = []
        unowned: list[Result] = []
        for result in results:
            is_part = owner_key(result.focus, self._base_iri)
            is_owned = result.focus in resources or is_part or graph.is_dispensable(result.focus)
            (owned if is_owned else unowned).append(result)
        violations = list(filter(is_violation, owned))
        cheap = [
            result
            for result in violations
            if result.focus not in resources and graph.is_dispensable(result.focus)
        ]
        self._acted_on = sorted({*self._acted_on, *(cheap or violations)})
        following = defaultdict(list)
        for result in self._acted_on + [one for one in owned if not is_violation(one)]:
            following[result.focus].append(result)
        if following == self.known:
            return judge_unowned(unowned + violations)
        self.known = dict(following)
        return None
