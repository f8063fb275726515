"""Giving the triples of an answer the literals of the download.

A store keeps numbers, times and durations by value: it forgets how they were spelt, and takes an
`xsd:nonNegativeInteger` for an `xsd:integer`, which the shapes refuse.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from pyoxigraph import Literal, NamedNode, Quad, Store, Triple

from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Contents

_TRIPLES_PER_LOOK_UP = 2000
_TEXTS = {term("xsd:string"), term("rdf:langString")}
_COUNTS = {term("dcat:byteSize"), term("c4o:hasGlobalCountValue")}


def as_published(triples: Iterable[Triple], index: Contents | None) -> Iterator[Triple]:
    """A triple that is not in the release, or has none behind it, goes by its property."""
    pending = iter(triples)
    while batch := list(islice(pending, _TRIPLES_PER_LOOK_UP)):
        typed = {triple for triple in batch if _is_typed(triple.object)}
        published = _by_stored_form(typed, index) if index else {}
        for triple in batch:
            if triple in typed:
                yield from published.get(triple) or [with_datatype(triple)]
            else:
                yield triple


def with_datatype(triple: Triple) -> Triple:
    """Restore the datatype that the graph always has under this property."""
    subject, property, value = triple
    is_integer = isinstance(value, Literal) and value.datatype == term("xsd:integer")
    if is_integer and property in _COUNTS and value.value.isdigit():
        count = Literal(value.value, datatype=term("xsd:nonNegativeInteger"))
        return Triple(subject, property, count)
    return triple


def _is_typed(value: object) -> bool:
    return isinstance(value, Literal) and value.datatype not in _TEXTS


def _by_stored_form(triples: set[Triple], index: Contents) -> dict[Triple, list[Triple]]:
    """One stored triple can stand for several, such as for `1.5` and `1.50`."""
    subjects = {one.subject.value for one in triples if isinstance(one.subject, NamedNode)}
    properties = {one.predicate for one in triples}
    found = defaultdict(list)
    for quad in index.statements(subjects):
        if quad.predicate in properties and _is_typed(quad.object):
            found[Triple(quad.subject, quad.predicate, _stored(quad.object))].append(quad.triple)
    return found


@lru_cache(maxsize=4096)
def _stored(value: Literal) -> Literal:
    """Only the store knows its own spellings, so it is asked."""
    store, node = Store(), term("rdf:value")
    store.add(Quad(node, node, value))
    stored = next(iter(store)).object
    assert isinstance(stored, Literal)
    return stored
