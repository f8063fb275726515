"""RDF terms as validation shows them and hands them to an engine, the same on every run."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import TypeAlias, TypeVar

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse, serialize

from scholarcat.rdf.namespaces import PREFIXES

Term: TypeAlias = NamedNode | BlankNode | Literal | Triple
_Term = TypeVar("_Term", bound=Term)

SH = "http://www.w3.org/ns/shacl#"
NAMESPACES = {
    **PREFIXES,
    "dcatap": "http://data.europa.eu/r5r/",
    "eli": "http://data.europa.eu/eli/ontology#",
    "odrl": "http://www.w3.org/ns/odrl/2/",
    "sh": SH,
    "time": "http://www.w3.org/2006/time#",
}


def named(prefixed: str) -> NamedNode:
    """The term that a name such as `sh:path` stands for."""
    prefix, _, name = prefixed.partition(":")
    return NamedNode(NAMESPACES[prefix] + name)


def plain(term: Term) -> str:
    """An IRI without brackets; any other term in N-Triples syntax."""
    return term.value if isinstance(term, NamedNode) else str(term)


@lru_cache(maxsize=1024)
def short(term: Term) -> str:
    """Like `plain`, with a prefix for a vocabulary's term or a literal's datatype."""
    if isinstance(term, Literal):
        return str(term).replace(f"^^{term.datatype}", f"^^{short(term.datatype)}")
    text = plain(term)
    for prefix, namespace in NAMESPACES.items():
        if text.startswith(namespace):
            return f"{prefix}:{text.removeprefix(namespace)}"
    return text


def lexical(term: Term) -> str:
    """What a literal says, without quotes, language or datatype; any other term in short."""
    return term.value if isinstance(term, Literal) else short(term)


def scoped(term: _Term, scope: str) -> _Term | BlankNode:
    """Blank nodes of different graphs are different nodes, whatever their labels."""
    return BlankNode(scope + term.value) if isinstance(term, BlankNode) else term


# The parser gives a node that the file leaves unlabelled a random 128-bit number.
_RANDOM_LABEL = re.compile(r"[0-9a-f]{24,32}")


def with_stable_labels(quads: Iterable[Quad]) -> Iterator[Triple]:
    """The statements of all graphs. Blank nodes keep their label, or become `anon1`, `anon2`…"""
    labels = _Labels()
    for quad in quads:
        subject, value = quad.subject, quad.object
        if isinstance(subject, BlankNode) or isinstance(value, BlankNode):
            yield Triple(
                labels[subject] if isinstance(subject, BlankNode) else subject,
                quad.predicate,
                labels[value] if isinstance(value, BlankNode) else value,
            )
        else:
            yield quad.triple


class _Labels(dict[BlankNode, BlankNode]):
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers = count(1)

    def __missing__(self, node: BlankNode) -> BlankNode:
        label = node.value
        while label in self._taken or _RANDOM_LABEL.fullmatch(label):
            label = f"anon{next(self._numbers)}"
        self._taken.add(label)
        self[node] = BlankNode(label)
        return self[node]


BASE_IRI = "file:///"


def triples_of(turtle: str) -> Iterator[Triple]:
    """Parse without a store, which would rewrite literals."""
    return with_stable_labels(parse(turtle, RdfFormat.TURTLE, base_iri=BASE_IRI))


def turtle_of(triples: Iterable[Triple]) -> str:
    return (serialize(triples, format=RdfFormat.TURTLE, prefixes=NAMESPACES) or b"").decode()
