"""What a look-up needs to know of a graph, wherever that is kept."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator

from pyoxigraph import NamedNode, Quad

from scholarcat.release.nodes import Member
from scholarcat.release.reader import Manifest, Retired


class Nodes(ABC):
    @property
    @abstractmethod
    def manifest(self) -> Manifest: ...

    @property
    def base_iri(self) -> str:
        return self.manifest.base_iri

    @property
    def address(self) -> str:
        """Where the graph is served."""
        return self.base_iri

    @property
    @abstractmethod
    def catalogue(self) -> str: ...

    @abstractmethod
    def describes(self, iri: str) -> bool: ...

    @abstractmethod
    def is_property(self, iri: str) -> bool: ...

    @abstractmethod
    def retired(self, iri: str) -> Retired | None: ...

    @abstractmethod
    def identified(self, identifier: str) -> NamedNode:
        """The node that a DOI, ORCID iD or the like names, or an `InputError`."""

    @abstractmethod
    def statements(self, iris: Collection[str]) -> list[Quad]:
        """All about these subjects, but for the catalogue's links to its members."""

    @abstractmethod
    def members(self, offset: int, limit: int) -> list[Member]: ...

    @abstractmethod
    def members_among(self, iris: Collection[str]) -> list[Member]: ...

    @abstractmethod
    def links_to(self, iri: str, offset: int, limit: int) -> list[Quad]: ...

    @abstractmethod
    def titles(self, iris: Collection[str]) -> list[Quad]:
        """The titles of those that are resources."""

    def with_details(self, iris: Collection[str]) -> list[Quad]:
        """Describe these nodes and all that they lead to, stopping at other resources.

        For a paper that is its record, authorships, people, organisations, files and concepts.
        """
        records = (member.record for member in self.members_among(iris))
        pending = {*iris, *filter(None, records)}
        seen = pending | {self.catalogue}
        quads: list[Quad] = []
        while pending:
            found = self.statements(pending)
            quads += found
            pending = set(linked_iris(found)) - seen
            seen |= pending
            pending -= {member.iri for member in self.members_among(pending)}
        return quads


def linked_iris(quads: Iterable[Quad]) -> Iterator[str]:
    values = (quad.object for quad in quads)
    return (value.value for value in values if isinstance(value, NamedNode))


def subject_iris(quads: Iterable[Quad]) -> list[str]:
    subjects = (quad.subject for quad in quads)
    return [subject.value for subject in subjects if isinstance(subject, NamedNode)]
