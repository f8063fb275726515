"""The page of a node: a work with its links, something that has works, or a table of statements."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from scholarcat.base.errors import not_found
from scholarcat.curation.explain.inferred import inferred_from, inferred_to
from scholarcat.model.attributes import RELATIONS
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.release.views import Node, Views, Work
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE, Description
from scholarcat.web.pages.explanation import explain
from scholarcat.web.pages.for_machines import citation_tags, schema_org
from scholarcat.web.pages.links import Pager, last_page, page_file
from scholarcat.web.pages.listing import listing, read_selection
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import in_words

Parameters: TypeAlias = Sequence[tuple[str, str]]

_ORKG = re.compile(r"https?://(?:[\w-]+\.)?orkg\.org/")
_SHOWN_ELSEWHERE = {"cito:cites", "cito:isDescribedBy", "cito:describes", "frapo:isFundedBy"}
_OTHERS = [
    name
    for name in dict.fromkeys(names[0] for names in RELATIONS.values())
    if name not in _SHOWN_ELSEWHERE
]
_HEADINGS = {
    "datacite:isDescribedBy": "Described by",
    "dcat:hasVersion": "Versions",
    "dct:hasPart": "Parts",
    "dct:references": "Refers to",
    "dct:relation": "Related",
    "prov:specializationOf": "Version of",
    "cito:hasReplyFrom": "Replies",
}
_INVERSES = [
    ("cito:retracts", "cito:isRetractedBy"),
    ("cito:corrects", "cito:isCorrectedBy"),
    ("cito:updates", "cito:isUpdatedBy"),
    ("cito:reviews", "cito:isReviewedBy"),
    ("cito:discusses", "cito:isDiscussedBy"),
    ("cito:documents", "cito:isDocumentedBy"),
    ("cito:describes", "cito:isDescribedBy"),
    ("cito:repliesTo", "cito:hasReplyFrom"),
    ("dct:hasPart", "dct:isPartOf"),
    ("dct:replaces", "dct:isReplacedBy"),
    ("dcat:hasVersion", "prov:specializationOf"),
    ("frbr:supplement", "frbr:supplementOf"),
    ("frbr:translation", "frbr:translationOf"),
    ("dct:relation", "dct:relation"),
    ("schema:sameAs", "schema:sameAs"),
]
_INVERSE = dict(_INVERSES) | {second: first for first, second in _INVERSES}


class OrkgEntry(NamedTuple):
    url: str
    fields: list[Node]
    problems: list[Node]


class Relations(NamedTuple):
    references: list[Node]
    citing: list[Node]
    papers: list[Node]
    """Those that describe it."""
    datasets: list[Node]
    """What it describes."""
    retractions: list[Node]
    others: dict[str, list[Node]]
    orkg: list[OrkgEntry]
    is_cut: bool
    """Whether more links lead to it than a page reads."""


def relations_of(work: Node, visit: Visit) -> Relations:
    views = visit.views
    incoming = visit.release.links_to(work.iri, 0, LINKS_PER_PAGE + 1)
    sources = defaultdict(list)
    for quad in incoming[:LINKS_PER_PAGE]:
        sources[abbreviate(quad.predicate.value)].append(str(quad.subject)[1:-1])

    def both_ways(name: str) -> list[Node]:
        iris = [*work.values(name), *sorted(sources[_INVERSE.get(name, "")])]
        return views.nodes(iris)

    papers, datasets = both_ways("cito:isDescribedBy"), both_ways("cito:describes")
    candidates = views.linked(work, "owl:sameAs", "datacite:isDescribedBy")
    in_orkg = [one for one in candidates if "orkgc:Paper" in one.classes or _ORKG.match(one.iri)]
    shown = {one.iri for one in (*papers, *in_orkg)}
    others = {
        _HEADINGS.get(name) or in_words(name): found
        for name in _OTHERS
        # A book that the work is in is described, and is shown as where it appeared.
        if (found := [o for o in both_ways(name) if o.iri not in shown and (o.is_work or not o)])
    }
    citing = sorted(
        views.nodes(sorted(sources["cito:cites"])), key=lambda one: one.date, reverse=True
    )
    return Relations(
        references=sorted(views.linked(work, "cito:cites"), key=lambda one: not one.is_work),
        citing=citing,
        papers=papers,
        datasets=datasets,
        retractions=both_ways("cito:isRetractedBy"),
        others=others,
        orkg=[_orkg_entry(paper, views) for paper in in_orkg],
        is_cut=len(incoming) > LINKS_PER_PAGE,
    )


def _orkg_entry(paper: Node, views: Views) -> OrkgEntry:
    contributions = views.linked(paper, "orkgp:P31")
    problems = (iri for one in contributions for iri in one.values("orkgp:P32"))
    # ORKG's RDF names a resource otherwise than its web pages do.
    url = paper.iri.replace("http://orkg.org/orkg/resource/", "https://orkg.org/resource/")
    return OrkgEntry(url, views.linked(paper, "orkgp:P30"), views.nodes(problems))


_HUBS = {
    "foaf:Person": "Person",
    "foaf:Organization": "Organisation",
    "skos:Concept": "Topic",
    "bibo:Conference": "Conference",
    "frapo:Grant": "Grant",
    "dct:LicenseDocument": "Licence",
}


class Statement(NamedTuple):
    property: str
    value: Node | Literal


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
_BESIDES = ("page", "format")


def node_selection(
    release: Release, iri: str, parameters: Parameters, besides: Collection[str] = _BESIDES
) -> Selection | None:
    """What a node's page lists, with the role and the filters of its address."""
    if not (roles := release.selections_of(iri)):
        return None
    role, asked = _asked(roles, parameters, besides)
    return asked.within(roles[role])


def _asked(
    roles: dict[str, Selection], parameters: Parameters, besides: Collection[str] = _BESIDES
) -> tuple[str, Selection]:
    role = dict(parameters).get("role") or next(iter(roles))
    if role not in roles:
        raise not_found(f"No work is listed here in that role; there are {', '.join(roles)}.")
    return role, read_selection(parameters, (*besides, "role", "iri"))


def node_page(visit: Visit, iri: str, page: int = 1, parameters: Parameters = ()) -> bytes:
    node = visit.views.node(iri)
    if node.is_work:
        if page > 1:
            raise not_found(f"This work has no page {page}.")
        return _work_page(visit, node)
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


def _work_page(visit: Visit, node: Node) -> bytes:
    work, related = visit.views.work(node.iri), relations_of(node, visit)
    records = visit.views.source_records(node)
    address = visit.release.address + visit.links.address(node.iri)
    return visit.render(
        "work.html",
        work=work,
        node=node,
        related=related,
        affiliation_numbers={iri: place for place, iri in enumerate(work.affiliations, 1)},
        spokes=_spokes(_link_groups(work, related)),
        records=records,
        inferred=inferred_from(visit.release, node.iri),
        explained=explain(visit, work, records),
        schema_org=schema_org(work, visit.views, address, visit.release.manifest.title),
        citation_tags=citation_tags(work),
    )


class Spoke(NamedTuple):
    nodes: int
    label: str
    anchor: str
    x: float
    y: float


def _spokes(groups: Sequence[tuple[int, str, str]]) -> list[Spoke]:
    """Set each (count, label, anchor) that is not empty on an ellipse around the origin."""
    present = [group for group in groups if group[0]]
    angles = (2 * math.pi * place / len(present) for place in range(len(present)))
    return [
        Spoke(*group, round(105 * math.sin(angle), 1), round(-88 * math.cos(angle), 1))
        for group, angle in zip(present, angles, strict=True)
    ]


def _link_groups(work: Work, related: Relations) -> list[tuple[int, str, str]]:
    references = len(related.references) + len(work.node.values("schema:citation"))
    return [
        (len(work.authors), "author", "people"),
        (len(work.affiliations), "affiliation", "people"),
        (len(work.files), "file", "files"),
        (len(related.datasets), "dataset", "datasets"),
        (len(related.papers), "paper", "papers"),
        (references, "reference", "references"),
        (len(related.citing), "citing work", "citing"),
        (sum(map(len, related.others.values())), "related work", "related"),
        (len(work.topics), "topic", "topics"),
    ]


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

    last = page + (is_cut and not visit.links.is_static)
    return visit.render(
        "node.html",
        node=node,
        statements=[
            Statement(quad.predicate.value, shown(quad.object))
            for quad in visit.release.statements([node.iri])
        ],
        incoming=[
            Statement(quad.predicate.value, shown(quad.subject))
            for quad in incoming[:LINKS_PER_PAGE]
        ],
        is_cut=is_cut,
        pager=Pager(page, last, partial(visit.links.node, node.iri)),
    )
