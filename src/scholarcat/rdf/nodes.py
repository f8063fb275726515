"""Nodes that become Turtle while they are built, which is far faster than a graph object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO

# Every escape in a JSON string means the same in Turtle.
from json.encoder import encode_basestring as quoted
from typing import NamedTuple

from scholarcat.model.resource import Statement, Text
from scholarcat.rdf.formats import triples_in
from scholarcat.rdf.namespaces import abbreviate

_STATEMENT_BREAK = " ;\n    "
_OBJECT_BREAK = " ,\n        "
_DATE_TYPES = {4: "gYear", 7: "gYearMonth", 10: "date"}


def tagged(text: Text) -> str:
    return f"{quoted(text.value)}@{text.language.lower()}" if text.language else quoted(text.value)


def english(text: str) -> str:
    return f"{quoted(text)}@en"


class Node:
    """A subject and its statements. A value that is missing adds no statement."""

    __slots__ = (
        "_statements",
        "_turtle",
        "iri",
        "is_dispensable",
        "is_shared",
        "linked",
        "name",
        "term",
        "types",
    )

    def __init__(self, iri: str, types: str) -> None:
        self.iri = iri
        self.term = f"<{iri}>"
        self.name = ""
        """What an agent or a venue is called."""
        self.is_shared = False
        self.is_dispensable = False
        """Whether resources are published without it if it violates the shapes."""
        self.linked: list[Node] = []
        """The nodes that have to be published with this one."""
        self.types = types
        self._statements: list[str] = []
        self._turtle = b""

    def add(self, predicate: str, term: str | None) -> None:
        if term:
            self._statements.append(f"{predicate} {term}")

    def add_all(self, predicate: str, terms: Iterable[str]) -> None:
        if objects := _OBJECT_BREAK.join(dict.fromkeys(terms)):
            self._statements.append(f"{predicate} {objects}")

    def text(self, predicate: str, value: str | None) -> None:
        if value:
            self._statements.append(f"{predicate} {quoted(value)}")

    def texts(self, predicate: str, values: Iterable[str]) -> None:
        if values:
            self.add_all(predicate, map(quoted, values))

    def typed(self, predicate: str, value: object, datatype: str) -> None:
        if value is not None:
            self._statements.append(f"{predicate} {quoted(str(value))}^^xsd:{datatype}")

    def date(self, predicate: str, value: str | None) -> None:
        if value:
            self.typed(predicate, value, _DATE_TYPES.get(len(value), "dateTime"))

    def address(self, predicate: str, iri: str | None) -> None:
        if iri:
            self._statements.append(f"{predicate} <{iri}>")

    def literal(self, predicate: str, value: str, kind: str) -> None:
        """`kind` is `text`, `date` or an XSD datatype."""
        if kind == "text":
            self.text(predicate, value)
        elif kind == "date":
            self.date(predicate, value)
        else:
            self.typed(predicate, value, kind)

    def stated(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            predicate, kind = f"<{statement.predicate}>", statement.kind
            if kind == "iri":
                self.address(predicate, statement.value)
            else:
                self.literal(predicate, statement.value, "decimal" if kind == "number" else kind)

    def link(self, predicate: str, node: "Node | None") -> None:
        if node:
            self.linked.append(node)
            self._statements.append(f"{predicate} {node.term}")

    def link_all(self, predicate: str, nodes: Iterable["Node | None"]) -> None:
        if nodes and (present := list(filter(None, nodes))):
            self.linked += present
            self.add_all(predicate, [node.term for node in present])

    @property
    def turtle(self) -> bytes:
        """Ask only once the node is complete: its statements are freed while they are fresh."""
        if not self._turtle:
            self._turtle = self._block(self._statements)
            self._statements.clear()
        return self._turtle

    def turtle_with(self, further: Mapping[str, list[str]]) -> bytes:
        """With more terms under some predicates. The node itself stays incomplete."""
        more = [f"{one} {_OBJECT_BREAK.join(terms)}" for one, terms in further.items() if terms]
        return self._block(self._statements + more)

    def _block(self, statements: list[str]) -> bytes:
        # As text, one rare letter would widen all that the block is later joined with.
        body = _STATEMENT_BREAK.join([f"{self.term}\n    a {self.types}", *statements])
        return f"{body} .\n\n".encode()


def reachable(*roots: Node) -> list[Node]:
    """The roots and all that they link to, each once, the nearest first."""
    found = list(roots)
    seen = set(roots)
    for node in found:
        for other in node.linked:
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def united(iri: str, blocks: list[bytes]) -> bytes:
    """One block from the nodes with one IRI. An address can be a licence and a page at once."""
    if len(blocks) == 1:
        return blocks[0]
    objects = defaultdict(list)
    for quad in triples_in(b"".join(blocks)):
        objects[abbreviate(quad.predicate.value)].append(str(quad.object))
    types = (abbreviate(term[1:-1]) for term in dict.fromkeys(objects.pop("rdf:type")))
    node = Node(iri, ", ".join(types))
    for predicate, terms in objects.items():
        node.add_all(predicate, terms)
    return node.turtle


class Unit(NamedTuple):
    """The Turtle of nodes that are published together, the main one first."""

    kind: str
    """`catalog`, `resource` or `shared`."""
    turtle: bytes
    sizes: list[tuple[str, int]]
    """The IRI of each node, and the length of its block."""

    @classmethod
    def of(cls, kind: str, blocks: list[tuple[str, bytes]]) -> "Unit":
        turtle = b"".join([block for _, block in blocks])
        return cls(kind, turtle, [(iri, len(block)) for iri, block in blocks])

    @property
    def iri(self) -> str:
        return self.sizes[0][0]

    def blocks(self) -> Iterator[tuple[str, bytes]]:
        read = BytesIO(self.turtle).read
        return ((iri, read(size)) for iri, size in self.sizes)
