"""The description of one node: its statements, a page of its links, and its signposts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from itertools import islice
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad

from scholarcat.base.errors import RefusalError, not_found
from scholarcat.rdf.formats import FORMATS
from scholarcat.rdf.namespaces import PREFIXES, term
from scholarcat.release.contents import Member
from scholarcat.release.lookup import main_node
from scholarcat.release.reader import Release
from scholarcat.values.identifiers import ORCID
from scholarcat.web.linked_data.addresses import address_of, as_uri, with_parameters
from scholarcat.web.linked_data.graphs import Graph, linked_iris, subject_iris, with_details
from scholarcat.web.linked_data.terms import about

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


def find_node(graph: Graph, candidates: Sequence[str]) -> str:
    """The first of these IRIs that the graph describes, or else mentions."""
    for iri in candidates:
        if graph.describes(iri):
            return iri
    for retired in filter(None, map(graph.retired, candidates)):
        if retired.successor:
            raise MovedError(retired.successor)
        raise RefusalError(HTTPStatus.GONE, "This was withdrawn from the catalogue.")
    for iri in candidates:
        if graph.links_to(iri, 0, 1) or graph.is_property(iri):
            return iri
    raise not_found("The graph holds nothing at this address.")


def main_iri(release: Release, candidates: Sequence[str]) -> str:
    """The same, but an alias or a former IRI gives the node that it stands for."""
    try:
        iri = find_node(release, candidates)
    except MovedError as moved:
        return moved.successor
    return iri if release.describes(iri) else main_node(release.store, NamedNode(iri)).value


def describe(graph: Graph, iri: str, page: int) -> Description:
    offset = (page - 1) * LINKS_PER_PAGE
    incoming = graph.links_to(iri, offset, LINKS_PER_PAGE + 1)
    is_catalogue = iri == graph.catalogue
    members = graph.members(offset, LINKS_PER_PAGE + 1) if is_catalogue else []
    if page > 1 and not (incoming or members):
        raise not_found(f"This description has no page {page}.")
    has_next_page = max(len(incoming), len(members)) > LINKS_PER_PAGE
    del incoming[LINKS_PER_PAGE:], members[LINKS_PER_PAGE:]

    quads = _own_statements(graph, iri, incoming)
    quads += member_links(iri, members)
    mentioned = dict.fromkeys([*subject_iris(incoming), *linked_iris(quads)])
    quads += graph.titles(list(islice(mentioned, _MAX_TITLES)))
    return Description(iri, quads + incoming, page, has_next_page)


def member_links(catalogue: str, members: Sequence[Member]) -> Iterator[Quad]:
    yield from about(catalogue, *(("dcat:dataset", NamedNode(one.iri)) for one in members))
    records = filter(None, (one.record for one in members))
    yield from about(catalogue, *(("dcat:record", NamedNode(record)) for record in records))


def _own_statements(graph: Graph, iri: str, incoming: list[Quad]) -> list[Quad]:
    if graph.describes(iri):
        return with_details(graph, [iri])
    if graph.is_property(iri):
        return list(about(iri, ("rdf:type", term("rdf:Property"))))
    # Whoever looks up an alias wants the thing that it stands for.
    same_as = term("owl:sameAs")
    return with_details(graph, subject_iris(quad for quad in incoming if quad.predicate == same_as))


# By default nginx fails an answer whose headers pass 4 kB. The body has every link anyway.
_MAX_HEADER_BYTES = 3000
_IANA_MEDIA_TYPE = re.compile(r"https?://www\.iana\.org/assignments/media-types/([\w.+/-]+)", re.A)
_GENERAL_CLASSES = {
    term(name).value for name in ("fabio:Expression", "foaf:Agent", "dcat:Resource")
}


def _link(target: str, relation: str, media_type: str | None = None) -> str:
    typed = f'; type="{media_type}"' if media_type else ""
    return f'<{as_uri(target)}>; rel="{relation}"{typed}'


def signposts(description: Description, base_iri: str, address: str | None = None) -> str:
    """As many links as fit, the most useful first. A preview's lead to its `address`."""
    kept, room = [], _MAX_HEADER_BYTES
    for one in (*_document_links(description, base_iri), *_content_links(description)):
        if len(one) + 2 <= room:
            kept.append(one)
            room -= len(one) + 2
    return ", ".join(kept).replace(f"<{base_iri}", f"<{address or base_iri}")


def _document_links(description: Description, base_iri: str) -> Iterator[str]:
    iri, page = description.iri, description.page
    address = base_iri + address_of(iri, base_iri)
    if description.has_next_page:
        yield _link(with_parameters(address, page=page + 1), "next")
    if page > 1:
        yield _link(with_parameters(address, page=page - 1), "prev")
    # cite-as promises that the identifier leads here, which a publisher's DOI does not.
    yield _link(iri, "cite-as" if iri.startswith(base_iri) else "related")
    yield _link(iri, "describes")
    for format in FORMATS:
        yield _link(with_parameters(address, format=format.name), "describedby", format.media_type)


def _content_links(description: Description) -> Iterator[str]:
    iri, stated = description.iri, defaultdict(list)
    for quad in description.quads:
        stated[quad.subject, quad.predicate].append(quad)

    def targets(subject: str, name: str) -> list[str]:
        return list(linked_iris(stated[NamedNode(subject), term(name)]))

    yield _link(term("schema:AboutPage").value, "type")
    classes = [one for one in targets(iri, "rdf:type") if one not in _GENERAL_CLASSES]
    classes.sort(key=lambda one: not one.startswith(PREFIXES["fabio"]))
    yield from (_link(one, "type") for one in classes[:1])
    yield from (_link(one, "license") for one in targets(iri, "dct:license")[:1])
    for file in targets(iri, "dcat:distribution"):
        named = _IANA_MEDIA_TYPE.fullmatch(next(iter(targets(file, "dcat:mediaType")), ""))
        for url in targets(file, "dcat:downloadURL"):
            yield _link(url, "item", named[1] if named else None)
    authors = sorted(targets(iri, "dct:creator"), key=lambda one: not one.startswith(ORCID))
    yield from (_link(author, "author") for author in authors)
