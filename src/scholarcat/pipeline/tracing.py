"""Noting all that a description learns about others, so that a later build can tell if it holds.

Describing has no other way to the directory, so it cannot depend on anything unnoticed.
"""

from collections.abc import Callable, Container, Hashable, Iterable
from functools import cache
from hashlib import blake2b
from typing import NamedTuple, TypeVar
from zlib import crc32

from scholarcat.merge.settling import Directory, Settled
from scholarcat.model.resource import Entity, OrkgPaper
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.nodes import Node

_Value = TypeVar("_Value", bound=Hashable)

NODE_ID_BYTES = 8


class Trace(NamedTuple):
    asked: list[int]
    """The fingerprint of each reference that the directory was asked about."""
    promised: list[str]
    """The references that it said it holds."""
    nodes: bytes
    """The ids of the shared nodes, one after another."""


def fingerprint(reference: str) -> int:
    """Where two references have the same, a resource is merely described once too often."""
    return crc32(reference.encode())


def node_id(turtle: bytes) -> bytes:
    return blake2b(turtle, digest_size=NODE_ID_BYTES).digest()


class _Questions:
    """Those of a resource or of a shared node, and the shared nodes that it has consulted."""

    __slots__ = ("consulted", "promised", "references")

    def __init__(self) -> None:
        self.references: set[str] = set()
        self.promised: set[str] = set()
        self.consulted: set[_Questions] = set()


class _Noting(Directory):
    """Whatever it can be asked must be among `DiskDirectory.answers`."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self.questions = _Questions()

    def main(self, reference: str) -> str:
        self.questions.references.add(reference)
        return self._directory.main(reference)

    def holds(self, reference: str) -> bool:
        self.questions.references.add(reference)
        if is_held := self._directory.holds(reference):
            self.questions.promised.add(reference)
        return is_held

    def orkg_papers(self, reference: str) -> tuple[OrkgPaper, ...]:
        self.questions.references.add(reference)
        return self._directory.orkg_papers(reference)

    def entity(self, kind: type[Entity], reference: str) -> Settled:
        self.questions.references.add(reference)
        return self._directory.entity(kind, reference)


class TracingContext(Context):
    def __init__(self, base_iri: str, directory: Directory, left_out: Container[str]) -> None:
        self._noting = _Noting(directory)
        super().__init__(base_iri, self._noting, left_out)
        self._of_shared: dict[tuple[object, Hashable], _Questions] = {}
        self._id = cache(node_id)

    def shared(
        self,
        describe: Callable[[Context, _Value], Node],
        value: _Value | None,
        complete: Callable[[Context, _Value, Node], None] | None = None,
    ) -> Node | None:
        """A shared node is described once, so each resource inherits its questions."""
        if value is None:
            return None
        noting, key = self._noting, (describe, value)
        outer = noting.questions
        noting.questions = self._of_shared.get(key) or self._of_shared.setdefault(key, _Questions())
        outer.consulted.add(noting.questions)
        try:
            return Context.shared(self, describe, value, complete)
        finally:
            noting.questions = outer

    def trace(self, shared: Iterable[Node]) -> Trace:
        """Of all since the last call, for a resource that mentions these nodes."""
        found, self._noting.questions = [self._noting.questions], _Questions()
        seen, asked, promised = set(found), set[str](), set[str]()
        for one in found:
            asked |= one.references
            promised |= one.promised
            found += one.consulted - seen
            seen |= one.consulted
        ids = b"".join([self._id(node.turtle) for node in shared])
        return Trace(sorted(map(fingerprint, asked)), sorted(promised), ids)
