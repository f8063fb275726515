"""Building the small graphs that the server states itself, and writing them as an answer."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize

from scholarcat.rdf.namespaces import NAMESPACES, term
from scholarcat.sparql.formats import Answer, Offer


def about(subject: str, *pairs: tuple[str, NamedNode | Literal | str | int]) -> Iterator[Quad]:
    """State pairs of a prefixed property and a value. Text and numbers become literals."""
    node = NamedNode(subject)
    for name, value in pairs:
        yield Quad(
            node, term(name), value if isinstance(value, NamedNode | Literal) else Literal(value)
        )


_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-]*")
_ALL_NAMESPACES = tuple(NAMESPACES.values())


def graph_answer(quads: Iterable[Quad], offer: Offer, links: str = "") -> Answer:
    by_subject: dict[object, dict[Quad, None]] = {}
    for quad in quads:
        by_subject.setdefault(quad.subject, {})[quad] = None
    prefixes = _prefixes(quad for group in by_subject.values() for quad in group)
    # Unlike a list, a generator lets the event loop's thread run while Oxigraph writes.
    grouped = (quad for group in by_subject.values() for quad in group)
    body = serialize(grouped, format=RdfFormat.from_media_type(offer.syntax), prefixes=prefixes)
    assert body is not None
    return Answer(body, offer.label, links)


def _prefixes(quads: Iterable[Quad]) -> dict[str, str]:
    """Those in use, but none that needs an escape: rdflib cannot read `dct:name\\.` back."""
    terms: set[object] = set()
    for quad in quads:
        value = quad.object
        terms.update(
            (quad.subject, quad.predicate, value.datatype if isinstance(value, Literal) else value)
        )
    iris = [one.value for one in terms if isinstance(one, NamedNode)]
    iris = [iri for iri in iris if iri.startswith(_ALL_NAMESPACES)]
    prefixes = {}
    for prefix, namespace in NAMESPACES.items():
        names = [iri.removeprefix(namespace) for iri in iris if iri.startswith(namespace)]
        if names and all(map(_PLAIN_NAME.fullmatch, names)):
            prefixes[prefix] = namespace
    return prefixes
