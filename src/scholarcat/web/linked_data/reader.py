"""Reading statements from a release: exact ones from its dump, links from its store."""

import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from pyoxigraph import NamedNode, Quad, QuerySolutions, Store

from scholarcat.release.lookup import find_node
from scholarcat.release.nodes import Member, NodeIndex
from scholarcat.release.reader import RETIRED, Manifest, Release, Retired
from scholarcat.web.linked_data.nodes import Nodes
from scholarcat.web.linked_data.terms import term

_stores: WeakKeyDictionary[Release, Store] = WeakKeyDictionary()
_stores_lock = threading.Lock()


@dataclass(frozen=True)
class Reader(Nodes):
    release: Release
    index: NodeIndex

    @property
    def manifest(self) -> Manifest:
        return self.release.manifest

    @property
    def address(self) -> str:
        return self.release.address

    @property
    def catalogue(self) -> str:
        return self.index.catalogue

    def describes(self, iri: str) -> bool:
        return self.index.describes(iri)

    def is_property(self, iri: str) -> bool:
        return iri in self.index.triples_by_property()

    def retired(self, iri: str) -> Retired | None:
        return self.release.retired(iri)

    def moves_across(self, key: str) -> list[tuple[str, str]]:
        """Former IRIs that sort after the key, in order, with their successors that do not."""
        path = self.release.path / RETIRED
        if not path.exists():
            return []
        query = "SELECT iri, successor FROM retired WHERE iri > ?1 AND successor <= ?1 ORDER BY iri"
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as db:
            return db.execute(query, (key,)).fetchall()

    def identified(self, identifier: str) -> NamedNode:
        return find_node(self.store, identifier)

    def statements(self, iris: Collection[str]) -> list[Quad]:
        return self.index.statements(iris)

    def members(self, offset: int, limit: int) -> list[Member]:
        return self.index.members(offset, limit)

    def members_among(self, iris: Collection[str]) -> list[Member]:
        return self.index.members_among(iris)

    def links_to(self, iri: str, offset: int, limit: int) -> list[Quad]:
        node = NamedNode(iri)
        rows = self.store.query(f"SELECT ?s ?p {{ ?s ?p {node} }} OFFSET {offset} LIMIT {limit}")
        assert isinstance(rows, QuerySolutions)
        return [Quad(subject, predicate, node) for subject, predicate in rows]

    def titles(self, iris: Collection[str]) -> list[Quad]:
        """Text is the same in the store and the dump."""
        store, title = self.store, term("dct:title")
        members = (NamedNode(member.iri) for member in self.index.members_among(iris))
        return [quad for node in members for quad in store.quads_for_pattern(node, title, None)]

    @property
    def store(self) -> Store:
        with _stores_lock:
            if self.release not in _stores:
                _stores[self.release] = Store.read_only(str(self.release.store_path))
            return _stores[self.release]


@contextmanager
def reading(release: Release) -> Iterator[Reader]:
    with NodeIndex(release.path) as index:
        yield Reader(release, index)
