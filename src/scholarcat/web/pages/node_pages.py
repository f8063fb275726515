"""The page of a node: a work's, that of something which has works, or a table of statements."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from scholarcat.base.errors import not_found
from scholarcat.curation.explain.inferred import inferred_to
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.release.views import Node
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE, Description
from scholarcat.web.pages.links import Pager, last_page, page_file
from scholarcat.web.pages.search_page import listing, read_selection
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.work_page import work_page

Parameters: TypeAlias = Sequence[tuple[str, str]]

_HUBS = {
    "foaf:Person": "Person",
    "foaf:Organization": "Organisation",
    "skos:Concept": "Topic",
    "bibo:Conference": "Conference",
    "frapo:Grant": "Grant",
    "dct:LicenseDocument": "Licence",
}


class Role(NamedTuple):
    label: str
    works: int
    address: str
    is_current: bool


_ROLES = {
    "person": "Own works",
    "unit": "Works of the unit",
    "organisation": "Made here",
    "funder": "Funded",
    "publisher": "Published",
}


def node_selection(release: Release, iri: str, parameters: Parameters) -> Selection | None:
    """What a node's page lists, with the role and the filters of its address."""
    if not (roles := release.selections_of(iri)):
        return None
    role, asked = _asked(roles, parameters)
    return asked.within(roles[role])


def _asked(roles: dict[str, Selection], parameters: Parameters) -> tuple[str, Selection]:
    role = dict(parameters).get("role") or next(iter(roles))
    if role not in roles:
        raise not_found(f"No work is listed here in that role; there are {', '.join(roles)}.")
    return role, read_selection(parameters, ("page", "format", "role", "iri"))


def node_page(visit: Visit, iri: str, page: int = 1, parameters: Parameters = ()) -> bytes:
    node = visit.views.node(iri)
    if node.is_work:
        if page > 1:
            raise not_found(f"This work has no page {page}.")
        return work_page(visit, node)
    if roles := node and visit.release.selections_of(iri):
        return _hub_page(visit, node, roles, page, parameters)
    return _statements_page(visit, node, page)


def outline(visit: Visit, iri: str) -> Description:
    """As much of a node's description as its signposts need."""
    files = visit.views.node(iri).values("dcat:distribution")
    return Description(iri, visit.release.statements([iri, *files]), 1, has_next_page=False)


def static_pages(visit: Visit, node: Node) -> Iterator[tuple[str, bytes]]:
    """By file name. A node that lists no works has its links only as far as one page holds them."""
    roles = {} if node.is_work else visit.release.selections_of(node.iri)
    if not roles:
        yield page_file(1), node_page(visit, node.iri)
    for place, (role, selection) in enumerate(roles.items()):
        if not place or role in _ROLES:
            for page in range(1, last_page(visit.release.select(selection).count) + 1):
                name = f"{role}-{page_file(page)}" if place else page_file(page)
                yield name, node_page(visit, node.iri, page, [("role", role)])


def _hub_page(
    visit: Visit, node: Node, roles: dict[str, Selection], page: int, parameters: Parameters
) -> bytes:
    role, asked = _asked(roles, parameters)

    def here(facet: str) -> str:
        is_first = facet == next(iter(roles))
        return visit.links.node(node.iri) if is_first else visit.links.role(node.iri, facet)

    listed = listing(visit, asked, page, here(role), roles[role])
    selected = listed["selected"]
    tabs = []
    for facet in filter(_ROLES.__contains__, roles):
        address = with_parameters(here(facet), *asked.parameters())
        works = selected.refiltered(asked.within(roles[facet])).count
        tabs.append(Role(_ROLES[facet], works, address, facet == role))
    alone = selected.refiltered(selected.selection.changed(suborganisations=False))
    kinds = (label for name, label in _HUBS.items() if name in node.classes)
    return visit.render(
        "hub.html",
        node=node,
        inferred=inferred_to(visit.release, node.iri),
        kind=next(kinds, "Venue" if node.kind.startswith("Expression") else node.type),
        roles=[] if list(roles) == ["person"] else tabs,
        has_narrower=alone.count < selected.count,
        **listed,
    )


def _statements_page(visit: Visit, node: Node, page: int) -> bytes:
    views = visit.views
    incoming = visit.release.links_to(node.iri, (page - 1) * LINKS_PER_PAGE, LINKS_PER_PAGE + 1)
    if page > 1 and not incoming:
        raise not_found(f"This description has no page {page}.")
    is_cut = len(incoming) > LINKS_PER_PAGE

    def shown(term: object) -> Node | Literal:
        assert isinstance(term, NamedNode | Literal)
        return views.node(term.value) if isinstance(term, NamedNode) else term

    own = visit.release.statements([node.iri])
    last = page + (is_cut and not visit.links.is_static)
    return visit.render(
        "node.html",
        node=node,
        statements=[(quad.predicate.value, shown(quad.object)) for quad in own],
        incoming=[(one.predicate.value, shown(one.subject)) for one in incoming[:LINKS_PER_PAGE]],
        is_cut=is_cut,
        pager=Pager(page, last, partial(visit.links.node, node.iri)),
    )
