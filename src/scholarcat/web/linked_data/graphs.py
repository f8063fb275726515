"""What a look-up needs to know of a graph, from a release or from an external store."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias, cast

from pyoxigraph import Literal, NamedNode, Quad, Store

from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Member
from scholarcat.release.lookup import find_node
from scholarcat.release.reader import Release, Retired
from scholarcat.sparql.literals import with_datatype
from scholarcat.sparql.store_evaluation import as_refusals
from scholarcat.stores.live_graph import LiveGraph, Reading
from scholarcat.stores.query_tokens import names_procedure

Graph: TypeAlias = "Release | StoreGraph"


def with_details(graph: Graph, iris: Collection[str]) -> list[Quad]:
    """Describe these nodes and all that they lead to, stopping at other resources.

    For a paper that is its record, authorships, people, organisations, files and concepts.
    """
    records = (member.record for member in graph.members_among(iris))
    pending = {*iris, *filter(None, records)}
    seen = pending | {graph.catalogue}
    quads: list[Quad] = []
    while pending:
        found = graph.statements(pending)
        quads += found
        pending = set(linked_iris(found)) - seen
        seen |= pending
        pending -= {member.iri for member in graph.members_among(pending)}
    return quads


def linked_iris(quads: Iterable[Quad]) -> Iterator[str]:
    values = (quad.object for quad in quads)
    return (value.value for value in values if isinstance(value, NamedNode))


def subject_iris(quads: Iterable[Quad]) -> list[str]:
    subjects = (quad.subject for quad in quads)
    return [subject.value for subject in subjects if isinstance(subject, NamedNode)]


_NO_MEMBER_LINKS = "FILTER (?p != dcat:dataset && ?p != dcat:record)"
_RECORD = "OPTIONAL { ?record foaf:primaryTopic ?s ; a dcat:CatalogRecord }"


class StoreGraph:
    """Answers as a `Release` does, which says what each of these means.

    Pages follow the order of the store's index: sorting would read every link for each page.
    """

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.manifest = reading.live.manifest
        self.address = self.manifest.base_iri
        self.catalogue = f"{self.address}catalog"

    def describes(self, iri: str) -> bool:
        return bool(self.reading.rows(f"ASK {{ {NamedNode(iri)} ?p ?o }}"))

    def is_property(self, iri: str) -> bool:
        node = str(NamedNode(iri))
        return not names_procedure(node) and bool(self.reading.rows(f"ASK {{ ?s {node} ?o }}"))

    def retired(self, iri: str) -> Retired | None:
        """Only a release knows what earlier ones published."""
        return None

    def identified(self, identifier: str) -> NamedNode:
        return find_node(cast(Store, self), identifier)

    def quads_for_pattern(
        self, subject: NamedNode | None, property: NamedNode, value: NamedNode | Literal | None
    ) -> Iterator[Quad]:
        """All that `find_node` asks of a store."""
        pattern = f"{subject or '?s'} {property} {value or '?o'}"
        for row in self.reading.rows(f"SELECT ?s ?o {{ {pattern} }}"):
            yield Quad(subject or row["s"].iri(), property, value or row["o"].term())

    def statements(self, iris: Collection[str]) -> list[Quad]:
        own = self.reading.statements({self.catalogue}.intersection(iris), _NO_MEMBER_LINKS)
        quads = [*own, *self.reading.statements(set(iris) - {self.catalogue})]
        return [Quad(*with_datatype(quad.triple)) for quad in quads]

    def members(self, offset: int, limit: int) -> list[Member]:
        query = f"SELECT ?s {{ <{self.catalogue}> dcat:dataset ?s }} OFFSET {offset} LIMIT {limit}"
        iris = [row["s"].value for row in self.reading.rows(query, limit)]
        by_iri = {member.iri: member for member in self.members_among(iris)}
        return [by_iri[iri] for iri in iris if iri in by_iri]

    def members_among(self, iris: Collection[str]) -> list[Member]:
        rows = self.reading.rows_for(iris, "?record", f"?s a dcat:Dataset {_RECORD}")
        records = {row["s"].value: row["record"].value if "record" in row else None for row in rows}
        return [Member(*pair) for pair in sorted(records.items())]

    def links_to(self, iri: str, offset: int, limit: int) -> list[Quad]:
        node = NamedNode(iri)
        query = f"SELECT ?s ?p {{ ?s ?p {node} }} OFFSET {offset} LIMIT {limit}"
        return [
            Quad(row["s"].iri(), row["p"].iri(), node) for row in self.reading.rows(query, limit)
        ]

    def titles(self, iris: Collection[str]) -> list[Quad]:
        rows = self.reading.rows_for(iris, "?title", "?s a dcat:Dataset ; dct:title ?title")
        return [Quad(row["s"].iri(), term("dct:title"), row["title"].term()) for row in rows]


@contextmanager
def reading_store(live: LiveGraph, seconds: float) -> Iterator[StoreGraph]:
    with as_refusals():
        yield StoreGraph(Reading(live, seconds))
        live.confirm()
