"""The page of a node: a work, something that has works, or a plain table of statements."""

from functools import partial
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from scholarcat.base.errors import not_found
from scholarcat.release.blocks import Block, kind_label, kind_of, source_records
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE, Description
from scholarcat.web.pages.charts import spokes, years_chart
from scholarcat.web.pages.embedded import citation_tags, schema_org
from scholarcat.web.pages.explanation import explain
from scholarcat.web.pages.listing import PER_PAGE, Pager, cards, last_page, pager
from scholarcat.web.pages.relations import Relations, relations_of
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.work import Work, read_work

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
    value: Block | Literal


def node_page(visit: Visit, iri: str, page: int = 1) -> bytes:
    node = visit.blocks.node(iri)
    if node.is_work:
        if page > 1:
            raise not_found(f"This work has no page {page}.")
        return _work_page(visit, node)
    if years := visit.index.years_of(iri) if node else {}:
        return _hub_page(visit, node, years, page)
    return _statements_page(visit, node, page)


def outline(visit: Visit, iri: str) -> Description:
    """As much of a node's description as its signposts need."""
    files = visit.blocks.node(iri).values("dcat:distribution")
    return Description(iri, visit.blocks.statements([iri, *files]), 1, has_next_page=False)


def count_pages(visit: Visit, node: Block) -> int:
    """Of a static site, which gives the links to a node only as far as one page holds them."""
    return 1 if node.is_work else last_page(sum(visit.index.years_of(node.iri).values()))


def _work_page(visit: Visit, node: Block) -> bytes:
    work, related = read_work(node, visit.blocks), relations_of(node, visit)
    records = source_records(node, visit.blocks)
    address = visit.release.address + visit.links.address(node.iri)
    return visit.render(
        "work.html",
        work=work,
        node=node,
        related=related,
        affiliation_numbers={iri: place for place, iri in enumerate(work.affiliations, 1)},
        spokes=spokes(_link_groups(work, related)),
        records=records,
        explained=explain(visit, work, records),
        schema_org=schema_org(work, visit.blocks, address, visit.release.manifest.title),
        citation_tags=citation_tags(work),
    )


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


def _hub_page(visit: Visit, node: Block, years: dict[int, int], page: int) -> bytes:
    total = sum(years.values())
    paging = pager(page, total, partial(visit.links.node, node.iri))
    kinds = (label for name, label in _HUBS.items() if name in node.classes)
    kind = kind_of(node)
    return visit.render(
        "hub.html",
        node=node,
        kind=next(kinds, "Venue" if kind.startswith("Expression") else kind_label(kind)),
        total=total,
        years=years_chart(years),
        cards=cards(visit.index.works_of(node.iri, paging.offset, PER_PAGE), visit.blocks),
        pager=paging,
    )


def _statements_page(visit: Visit, node: Block, page: int) -> bytes:
    blocks = visit.blocks
    incoming = visit.reader.links_to(node.iri, (page - 1) * LINKS_PER_PAGE, LINKS_PER_PAGE + 1)
    if page > 1 and not incoming:
        raise not_found(f"This description has no page {page}.")
    is_cut = len(incoming) > LINKS_PER_PAGE

    def shown(term: object) -> Block | Literal:
        assert isinstance(term, NamedNode | Literal)
        return blocks.node(term.value) if isinstance(term, NamedNode) else term

    last = page + (is_cut and not visit.links.is_static)
    return visit.render(
        "node.html",
        node=node,
        statements=[
            Statement(quad.predicate.value, shown(quad.object))
            for quad in blocks.statements([node.iri])
        ],
        incoming=[
            Statement(quad.predicate.value, shown(quad.subject))
            for quad in incoming[:LINKS_PER_PAGE]
        ],
        is_cut=is_cut,
        pager=Pager(page, last, partial(visit.links.node, node.iri)),
    )
