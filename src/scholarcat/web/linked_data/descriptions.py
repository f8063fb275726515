"""The description of one node: its statements with their details, and a page of its links."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus
from itertools import islice
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad

from scholarcat.base.errors import RefusalError, not_found
from scholarcat.release.nodes import Member
from scholarcat.web.linked_data.nodes import Nodes, linked_iris, subject_iris
from scholarcat.web.linked_data.terms import about, term

LINKS_PER_PAGE = 1000
_MAX_TITLES = 2 * LINKS_PER_PAGE


class Description(NamedTuple):
    iri: str
    quads: list[Quad]
    page: int
    has_next_page: bool


class MovedError(Exception):
    """The node now has a better identifier."""

    def __init__(self, successor: str) -> None:
        super().__init__(successor)
        self.successor = successor


def find_node(reader: Nodes, candidates: Sequence[str]) -> str:
    """The first of these IRIs that the graph describes, or else mentions."""
    for iri in candidates:
        if reader.describes(iri):
            return iri
    for retired in filter(None, map(reader.retired, candidates)):
        if retired.successor:
            raise MovedError(retired.successor)
        raise RefusalError(HTTPStatus.GONE, "This was withdrawn from the catalogue.")
    for iri in candidates:
        if reader.links_to(iri, 0, 1) or reader.is_property(iri):
            return iri
    raise not_found("The graph holds nothing at this address.")


def describe(reader: Nodes, iri: str, page: int) -> Description:
    offset = (page - 1) * LINKS_PER_PAGE
    incoming = reader.links_to(iri, offset, LINKS_PER_PAGE + 1)
    is_catalogue = iri == reader.catalogue
    members = reader.members(offset, LINKS_PER_PAGE + 1) if is_catalogue else []
    if page > 1 and not (incoming or members):
        raise not_found(f"This description has no page {page}.")
    has_next_page = max(len(incoming), len(members)) > LINKS_PER_PAGE
    del incoming[LINKS_PER_PAGE:], members[LINKS_PER_PAGE:]

    quads = _own_statements(reader, iri, incoming)
    quads += member_links(iri, members)
    mentioned = dict.fromkeys([*subject_iris(incoming), *linked_iris(quads)])
    quads += reader.titles(list(islice(mentioned, _MAX_TITLES)))
    return Description(iri, quads + incoming, page, has_next_page)


def member_links(catalogue: str, members: Sequence[Member]) -> Iterator[Quad]:
    yield from about(catalogue, *(("dcat:dataset", NamedNode(one.iri)) for one in members))
    records = filter(None, (one.record for one in members))
    yield from about(catalogue, *(("dcat:record", NamedNode(record)) for record in records))


def _own_statements(reader: Nodes, iri: str, incoming: list[Quad]) -> list[Quad]:
    if reader.describes(iri):
        return reader.with_details([iri])
    if reader.is_property(iri):
        return list(about(iri, ("rdf:type", term("rdf:Property"))))
    # Whoever looks up an alias wants the thing that it stands for.
    same_as = term("owl:sameAs")
    return reader.with_details(subject_iris(quad for quad in incoming if quad.predicate == same_as))
