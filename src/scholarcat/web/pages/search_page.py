"""Searching: what was asked, the node that it names if any, and the answer as a page or JSON."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from pyoxigraph import NamedNode

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.release.lookup import main_node
from scholarcat.release.reader import Release
from scholarcat.release.search import FACETS, Count, Found
from scholarcat.values.identifiers import doi_iri, identifier_iri
from scholarcat.values.pasted_dois import pasted_doi
from scholarcat.web.linked_data.descriptions import MovedError, find_node
from scholarcat.web.pages.figures import PER_PAGE, last_page, pager
from scholarcat.web.pages.links import Links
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


_LONGEST_TEXT = 1000
_MOST_FILTERS = 20


class Search(NamedTuple):
    text: str
    filters: tuple[tuple[str, str], ...]
    page: int

    def address(self, links: Links, *extra: tuple[str, str | int]) -> str:
        return links.search(*([("q", self.text)] if self.text else []), *self.filters, *extra)

    def toggled(self, facet: str, value: str) -> "Search":
        others = tuple(one for one in self.filters if one != (facet, value))
        filters = (*others, (facet, value)) if others == self.filters else others
        return Search(self.text, filters, 1)


def read_search(parameters: Iterable[tuple[str, str]], text: str, page: int) -> Search:
    filters = tuple(dict.fromkeys(one for one in parameters if one[0] in FACETS and one[1]))
    if len(filters) > _MOST_FILTERS:
        raise bad_request(f"A search takes at most {_MOST_FILTERS} filters.")
    return Search(" ".join(text[:_LONGEST_TEXT].split()), filters, page)


def _found(visit: Visit, search: Search) -> Found:
    return visit.index.search(search.text, search.filters, (search.page - 1) * PER_PAGE, PER_PAGE)


def search_page(visit: Visit, search: Search) -> bytes:
    found, links = _found(visit, search), visit.links

    def address(page: int) -> str:
        return search.address(links, ("page", page))

    return visit.render(
        "search.html",
        search=search,
        found=found,
        cards=visit.index.cards(found.iris),
        chosen=[(FACETS[f], f, value, visit.index.label(f, value)) for f, value in search.filters],
        facets=[
            (FACETS[f], f, _ordered(f, counts)) for f, counts in found.facets.items() if counts
        ],
        pager=pager(search.page, found.total, address),
    )


def _ordered(facet: str, counts: list[Count]) -> list[Count]:
    return sorted(counts, reverse=True) if facet == "year" else counts


def search_json(visit: Visit, search: Search) -> bytes:
    iri = None if search.filters else identified(visit, search.text)
    is_work = iri and visit.views.node(iri).is_work
    found = Found(1, [iri][search.page - 1 :], {}) if iri and is_work else _found(visit, search)
    links = visit.links
    return msgspec.json.encode(
        {
            "total": found.total,
            "page": search.page,
            "pages": last_page(found.total),
            "results": [
                {"url": visit.release.address + links.address(card.iri), **card._asdict()}
                for card in visit.index.cards(found.iris)
            ],
            "facets": {
                facet: [one._asdict() for one in counts] for facet, counts in found.facets.items()
            },
            "facets_are_estimates": found.is_estimate,
        }
    )
