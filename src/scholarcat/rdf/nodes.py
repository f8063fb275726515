"""Nodes that become Turtle while they are built, which is far faster than a graph object."""

from collections.abc import Iterable, Mapping

# Every escape in a JSON string means the same in Turtle.
from json.encoder import encode_basestring as quoted

from msgspec import msgpack

from scholarcat.model.resource import Statement, Text

STATEMENT_BREAK = " ;\n    "
OBJECT_BREAK = " ,\n        "
BLOCK_END = " .\n\n"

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
        self._turtle = ""

    def add(self, predicate: str, term: str | None) -> None:
        if term:
            self._statements.append(f"{predicate} {term}")

    def add_all(self, predicate: str, terms: Iterable[str]) -> None:
        if objects := OBJECT_BREAK.join(dict.fromkeys(terms)):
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
    def turtle(self) -> str:
        """Ask only once the node is complete."""
        self._turtle = self._turtle or _block(self.iri, self.types, self._statements)
        return self._turtle

    def finish(self) -> None:
        """Keep only the Turtle. Its pieces are written and freed soonest while they are fresh."""
        self._turtle = self.turtle
        self._statements.clear()

    def turtle_with(self, further: Mapping[str, list[str]]) -> str:
        return _block(self.iri, self.types, self._statements + _statements(further))

    def packed(self) -> bytes:
        """For `united`."""
        return msgpack.encode((self.types, self._statements))


def _statements(objects: Mapping[str, Iterable[str]]) -> list[str]:
    return [f"{one} {OBJECT_BREAK.join(terms)}" for one, terms in objects.items() if terms]


def _block(iri: str, types: str, statements: list[str]) -> str:
    return STATEMENT_BREAK.join([f"<{iri}>\n    a {types}", *statements]) + BLOCK_END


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


_PACKED = msgpack.Decoder(tuple[str, list[str]])


def united(iri: str, packed: Iterable[bytes]) -> str:
    """One block from the nodes with one IRI. An address can be a licence and a page at once."""
    nodes = list(map(_PACKED.decode, packed))
    if len(nodes) == 1:
        return _block(iri, *nodes[0])
    nodes.sort(key=lambda node: _block(iri, *node))
    types = dict.fromkeys(one for listed, _ in nodes for one in listed.split(", "))
    objects: dict[str, dict[str, None]] = {}
    for _, statements in nodes:
        # No term holds a line break, and no predicate a space.
        for predicate, terms in (one.split(" ", 1) for one in statements):
            objects.setdefault(predicate, {}).update(dict.fromkeys(terms.split(OBJECT_BREAK)))
    return _block(iri, ", ".join(types), _statements(objects))
