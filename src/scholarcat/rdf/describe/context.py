"""What describing needs to know beyond the resource itself."""

from collections.abc import Callable, Container, Hashable
from typing import TypeVar

from scholarcat.identity.identified import Identified
from scholarcat.identity.inferences import Inference
from scholarcat.merge.settling import Directory
from scholarcat.model.findings import Remark
from scholarcat.rdf.minting import absolute, resource_key
from scholarcat.rdf.nodes import Node

_Value = TypeVar("_Value", bound=Hashable)


class Context:
    """The surroundings of a batch of resources. Each shared node is described once."""

    def __init__(self, base_iri: str, directory: Directory, left_out: Container[str] = ()) -> None:
        self.base_iri = base_iri
        self.directory = directory
        self.left_out = left_out
        """The IRIs of the nodes that violate the shapes."""
        self._shared: dict[tuple[object, Hashable], Node] = {}

    def iri(self, reference: str) -> str:
        return absolute(reference, self.base_iri)

    def shared(
        self,
        describe: Callable[["Context", _Value], Node],
        value: _Value | None,
        complete: Callable[["Context", _Value, Node], None] | None = None,
    ) -> Node | None:
        """`complete` adds the links that may lead back to the node."""
        if value is None:
            return None
        key = describe, value
        if not (node := self._shared.get(key)):
            node = self._shared[key] = describe(self, value)
            node.is_shared = node.is_dispensable = True
            if complete:
                complete(self, value, node)
        return None if node.iri in self.left_out else node


class Subject:
    """The resource that is being described."""

    def __init__(self, identified: Identified, context: Context) -> None:
        self.identified = identified
        self.resource = identified.resource
        self.context = context
        self.iri = context.iri(self.resource.ids[0])
        self.remarks: list[Remark] = []
        self.inferences: list[Inference] = []
        self._key = resource_key(self.iri, context.base_iri)

    def part_iri(self, kind: str, name: str = "") -> str:
        return f"{self.context.base_iri}{kind}/{self._key}{name and '/'}{name}"

    def part(self, kind: str, types: str, name: str = "") -> Node:
        """A node that belongs to this resource alone."""
        return Node(self.part_iri(kind, name), types)
