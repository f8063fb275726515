"""Keeping published IRIs answering: the ledger remembers them, a release says where they went.

A name is no alias, since many people and organisations share one. But where a resource links to
a namesake in place of such a node, that is the same one with a better identifier.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad

from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.published import Published
from scholarcat.pipeline.directory import DiskDirectory
from scholarcat.rdf.minting import absolute, owner_key, relative, resource_key
from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Contents
from scholarcat.release.reader import concealed, is_concealed
from scholarcat.sources.parts import without_email
from scholarcat.values.references import fold

_SAME_AS = term("owl:sameAs")
_NAMING = {
    term(name)
    for name in "foaf:name dct:title skos:prefLabel skos:altLabel frapo:hasGrantNumber".split()
}


def write_moves(contents: Contents, directory: DiskDirectory, base_iri: str) -> None:
    """What identifying has joined away redirects, whether or not this catalogue published it."""
    query = """INSERT OR IGNORE INTO retired SELECT ?1, ?2
        WHERE NOT EXISTS (SELECT 1 FROM block WHERE iri = ?1)
        AND EXISTS (SELECT 1 FROM units WHERE iri = ?2)"""
    moves = ((absolute(old, base_iri), absolute(new, base_iri)) for old, new in directory.moves())
    contents.db.executemany(query, moves)


def aliases_of(contents: Contents, iri: str) -> list[str]:
    return [
        quad.object.value
        for quad in contents.unit(iri)
        if quad.predicate == _SAME_AS and isinstance(quad.object, NamedNode)
    ]


def namesakes(
    old: Contents, resource: str, new: Contents, heir: str, base_iri: str
) -> Iterator[tuple[str, str]]:
    """(old IRI, new IRI) for the minted nodes that `resource` had, and that are gone."""
    before, after = _Links(old, resource), _Links(new, heir)
    unlinked = {iri for iri in before.iris() - after.iris() if iri.startswith(base_iri)}
    people = {iri for iri in unlinked if iri.startswith(f"{base_iri}person/")}
    shared = {iri for iri in unlinked if not owner_key(iri, base_iri)}
    lost = {iri for iri in people | shared if not new.has_unit(iri)}
    for predicate, iris in before.targets.items():
        if lost.isdisjoint(iris):
            continue
        were, are = before.by_name(predicate), after.by_name(predicate)
        for (is_abridged, name), bearers in were.items():
            successors = are.get((is_abridged, name), ())
            if len(bearers) == len(successors) == 1:
                eligible = lost & people if is_abridged else lost
                (successor,) = successors
                # A person without an identifier follows the resource's key, like its other parts.
                if new.has_unit(successor):
                    yield from ((iri, successor) for iri in bearers & eligible)


class _Links:
    """What a resource and its parts link to."""

    def __init__(self, contents: Contents, resource: str) -> None:
        self._contents = contents
        self.targets: dict[NamedNode, set[str]] = defaultdict(set)
        self._own: dict[str, set[Quad]] = defaultdict(set)
        for quad in contents.unit(resource):
            if isinstance(quad.subject, NamedNode):
                self._own[quad.subject.value].add(quad)
            if isinstance(quad.object, NamedNode):
                self.targets[quad.predicate].add(quad.object.value)

    def iris(self) -> set[str]:
        return set(self._own).union(*self.targets.values())

    def by_name(self, predicate: NamedNode) -> dict[tuple[bool, str], set[str]]:
        """The targets under each of their names, in full and abridged as a person's can be."""
        found = defaultdict(set)
        for iri in self.targets.get(predicate, ()):
            for quad in self._own.get(iri) or self._contents.unit(iri):
                if quad.predicate in _NAMING and isinstance(quad.object, Literal):
                    # A former release may have published an e-mail address within a name.
                    name = fold(without_email(quad.object.value) or "")
                    found[False, name].add(iri)
                    found[True, f"{name[:1]} {name.rpartition(' ')[2]}"].add(iri)
        return found


class _Gone(NamedTuple):
    iri: str
    is_resource: bool
    successor: str | None


class Retirement:
    """Works out what a new release no longer describes. Each step can safely be repeated."""

    def __init__(
        self, ledger: Ledger, new: Contents, directory: DiskDirectory, base_iri: str
    ) -> None:
        self._ledger = ledger
        self._published = Published(ledger)
        self._new = new
        self._directory = directory
        self._base_iri = base_iri

    def record(self, earlier: list[Contents], *, purging: bool) -> None:
        """Bring the ledger up to date, and write the release's list."""
        with self._ledger.transaction():
            self._published.remember(self._new.described())
            for old in earlier:
                self._remember_successors(old)
            absent = self._published.absent_from(self._new.unit_iris())
            gone = [_Gone(iri, is_resource, self._heir(iri)) for iri, is_resource in absent]
            # What led to a successor, such as an alias in a record, may be absent next time.
            self._published.redirect((one.iri, one.successor) for one in gone if one.successor)
            if purging:
                gone = self._conceal(gone)
        self._write_list(gone)

    def _remember_successors(self, old: Contents) -> None:
        found: dict[str, set[str]] = defaultdict(set)
        for iri, successor in self._successors(old):
            found[iri].add(successor)
        self._published.redirect((iri, one.pop()) for iri, one in found.items() if len(one) == 1)

    def _successors(self, old: Contents) -> Iterator[tuple[str, str]]:
        for iri, kind, how in self._new.changes_since(old):
            if how == "removed":
                # The server has answered for these too, for as long as the graph mentioned them.
                aliases = aliases_of(old, iri)
                yield from ((alias, iri) for alias in aliases if not self._new.has_unit(alias))
            if kind == "resource" and how != "added" and (heir := self._heir(iri)):
                yield from namesakes(old, iri, self._new, heir, self._base_iri)

    def _heir(self, iri: str | None) -> str | None:
        """Follow an IRI to what the release describes, through as many moves as it takes."""
        seen = set()
        while iri and iri not in seen:
            seen.add(iri)
            if self._new.has_unit(iri):
                return iri
            if (main := self._main(iri)) != iri and self._new.has_unit(main):
                return main
            record = self._published.leading_record(iri)
            iri = (record and self._new.resource_from(*record)) or self._published.successor(iri)
        return None

    def _main(self, iri: str) -> str:
        return absolute(self._directory.successor(relative(iri, self._base_iri)), self._base_iri)

    def _conceal(self, gone: list[_Gone]) -> list[_Gone]:
        """The IRI of a person is personal data too. Its digest is enough to answer for it."""
        withdrawn = {self._key(one.iri) for one in gone if one.is_resource and not one.successor}
        kept = []
        for iri, is_resource, successor in gone:
            name = iri if is_resource or is_concealed(iri) else concealed(iri)
            is_orphan = owner_key(iri, self._base_iri) in withdrawn
            kept.append(_Gone(name, is_resource, None if is_orphan else successor))
            self._published.rename(iri, name, kept[-1].successor)
        return kept

    def _key(self, iri: str) -> str:
        return resource_key(iri, self._base_iri)

    def _write_list(self, gone: list[_Gone]) -> None:
        listed = ((one.iri, one.successor) for one in gone)
        moved = ((self._key(one.iri), one.successor) for one in gone if one.is_resource)
        held = ((self._key(iri), None) for iri in self._new.resource_iris())
        self._new.db.executemany("REPLACE INTO retired VALUES (?, ?)", listed)
        self._new.db.executemany("REPLACE INTO owners VALUES (?, ?)", chain(moved, held))
