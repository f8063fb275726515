"""The validated graph, kept on disk as Turtle, and the shapes that need all of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from msgspec import msgpack

from scholarcat.base.databases import create_database
from scholarcat.model.findings import Finding
from scholarcat.pipeline.checking import CheckedBatch
from scholarcat.pipeline.local.own_triples import OwnTriples, Unit
from scholarcat.pipeline.shapes import Results, is_violation, judge_unowned
from scholarcat.rdf.describe.catalog import with_members
from scholarcat.rdf.minting import owner_key
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.rdf.nodes import Node, reachable, united
from scholarcat.validation.results import Result
from scholarcat.validation.validator import Validator

_GRAPH_SCHEMA = """
    CREATE TABLE resources (iri TEXT, is_listed INTEGER, record TEXT, missed TEXT, blocks BLOB);
    CREATE TABLE inputs (source TEXT, id TEXT, iri TEXT);
    CREATE TABLE inferences (iri TEXT, packed BLOB);
    CREATE TABLE shared (iri TEXT, node BLOB, PRIMARY KEY (iri, node)) WITHOUT ROWID;
"""
_BLOCKS = msgpack.Decoder(list[tuple[str, str]])


class Graph:
    def __init__(self, path: Path, base_iri: str) -> None:
        path.unlink(missing_ok=True)
        self._db = create_database(path, _GRAPH_SCHEMA)
        self._base_iri = base_iri
        self._catalog: list[Node] = []
        self.own_triples = OwnTriples()
        self.resources = 0
        self.records: Counter[str] = Counter()
        """How many records of each source it was made from."""

    def close(self) -> None:
        self._db.close()

    def add(self, batch: CheckedBatch) -> None:
        rows = (
            (r.iri, r.is_listed, r.record, r.missed, msgpack.encode(r.blocks))
            for r in batch.published
        )
        self._db.executemany("INSERT INTO resources VALUES (?, ?, ?, ?, ?)", rows)
        inputs = ((*record, one.iri) for one in batch.published for record in one.inputs)
        self._db.executemany("INSERT INTO inputs VALUES (?, ?, ?)", inputs)
        inferences = ((one.iri, one.inferences) for one in batch.published if one.inferences)
        self._db.executemany("INSERT INTO inferences VALUES (?, ?)", inferences)
        self._add_shared(batch.shared)
        self.resources += len(batch.published)
        self.records.update(source for one in batch.published for source, _ in one.inputs)

    def add_catalog(self, catalog: Node) -> None:
        nodes = reachable(catalog)
        self._catalog = [node for node in nodes if not node.is_shared]
        self._add_shared((node.iri, node.packed()) for node in nodes if node.is_shared)

    def _add_shared(self, nodes: Iterable[tuple[str, bytes]]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO shared VALUES (?, ?)", sorted(nodes))

    def _column(self, query: str, *parameters: str) -> Iterator[str]:
        return map(itemgetter(0), self._db.execute(query, parameters))

    def units(self) -> Iterator[Unit]:
        return self.own_triples.added_to(self.units_of_records())

    def units_of_records(self) -> Iterator[Unit]:
        catalog, *parts = self._catalog
        whole = with_members(
            catalog,
            self._column("SELECT iri FROM resources WHERE is_listed"),
            self._column("SELECT record FROM resources WHERE record NOT NULL"),
        )
        yield "catalog", [(catalog.iri, whole), *((part.iri, part.turtle) for part in parts)]
        for (packed,) in self._db.execute("SELECT blocks FROM resources"):
            yield "resource", _BLOCKS.decode(packed)
        for iri, nodes in groupby(self.shared(), itemgetter(0)):
            yield "shared", [(iri, united(iri, map(itemgetter(1), nodes)))]

    def turtle(self) -> Iterator[str]:
        """All blocks, a unit at a time, without the prefixes."""
        return ("".join([turtle for _, turtle in blocks]) for _, blocks in self.units())

    def shared(self) -> Iterator[tuple[str, bytes]]:
        """The IRI and the packed form of each shared node."""
        return self._db.execute("SELECT iri, node FROM shared ORDER BY iri")

    def members(self) -> Iterator[tuple[str, str | None]]:
        """The resources that the catalogue lists, each with its record."""
        return self._db.execute("SELECT iri, record FROM resources WHERE is_listed")

    def inputs(self) -> Iterator[tuple[str, str, str]]:
        """The source and id of each published record, with its resource; the leading one first."""
        return self._db.execute("SELECT source, id, iri FROM inputs")

    def missed_indicators(self) -> Iterator[tuple[str, str]]:
        """The code of each quality indicator that a work does not meet, with the work's IRI."""
        rows = self._db.execute("SELECT missed, iri FROM resources WHERE is_listed")
        return ((code, iri) for missed, iri in rows for code in missed.split())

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
        results = self._validator.check("".join([TURTLE_HEADER, *graph.turtle()]))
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
