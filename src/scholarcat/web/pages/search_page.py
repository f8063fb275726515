"""Searching: the node that the words name, if any, and the answer as a page or JSON."""

from contextlib import suppress

import msgspec
from pyoxigraph import NamedNode

from scholarcat.base.errors import RefusalError
from scholarcat.release.lookup import main_node
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.values.identifiers import doi_iri, identifier_iri
from scholarcat.values.pasted_dois import pasted_doi
from scholarcat.web.linked_data.descriptions import MovedError, find_node
from scholarcat.web.pages.links import PER_PAGE, last_page
from scholarcat.web.pages.listing import MOST_VALUES, SHOWN_FACETS, listing
from scholarcat.web.pages.visit import Visit


def identified(visit: Visit, text: str) -> str | None:
    """The node whose identifier was pasted, if the graph has it."""
    iris = [iri] if (iri := identifier_iri(text)) else []
    iris += map(doi_iri, pasted_doi(text))
    with suppress(RefusalError):
        try:
            iri = find_node(visit.release, iris)
        except MovedError as moved:
            return moved.successor
        return main_iri(visit.release, iri)
    return None


def main_iri(release: Release, iri: str) -> str:
    """What an alias stands for. Any other IRI stands for itself."""
    return iri if release.describes(iri) else main_node(release.store, NamedNode(iri)).value


def search_page(visit: Visit, selection: Selection, page: int) -> bytes:
    return visit.render("search.html", **listing(visit, selection, page, visit.links.search()))


def search_json(visit: Visit, selection: Selection, page: int) -> bytes:
    selected, links = visit.release.select(selection), visit.links
    cards = selected.cards((page - 1) * PER_PAGE, PER_PAGE)
    nodes = visit.views.nodes(card.iri for card in cards)
    facets = {facet: selected.counts(facet, MOST_VALUES) for facet in SHOWN_FACETS}
    return msgspec.json.encode(
        {
            "total": selected.count,
            "page": page,
            "pages": last_page(selected.count),
            "results": [
                {"url": visit.release.address + links.address(card.iri), **card._asdict()}
                | {"summary": card.summary and node.value("dct:description")}
                for card, node in zip(cards, nodes, strict=True)
            ],
            "facets": {facet: [one._asdict() for one in each] for facet, each in facets.items()},
            "facets_are_estimates": False,
            "suggestion": selected.suggestion() or None,
        }
    )
