"""Searching: what was asked, the node that it names if any, and the answer as a page or JSON."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.release.search import Count, Found
from scholarcat.release.write.search_index import FACETS
from scholarcat.values.identifiers import find_doi_iris, identifier_iri
from scholarcat.web.linked_data.descriptions import MovedError, find_node
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.listing import PER_PAGE, cards, last_page, pager
from scholarcat.web.pages.visit import Visit


def identified(visit: Visit, text: str) -> str | None:
    """The node whose identifier was pasted, if the graph has it."""
    iris = [iri] if (iri := identifier_iri(text)) else []
    # A DOI is often copied with the full stop after it, or with the whole citation.
    if len(cited := set(find_doi_iris(text))) == 1:
        iris += cited
    with suppress(RefusalError):
        try:
            iri = find_node(visit.reader, iris)
        except MovedError as moved:
            return moved.successor
        return main_iri(visit, iri)
    return None


def main_iri(visit: Visit, iri: str) -> str:
    """What an alias stands for. Any other IRI stands for itself."""
    if visit.blocks.describes(iri):
        return iri
    links = visit.reader.links_to(iri, 0, 100)
    aliased = (one.subject for one in links if one.predicate.value.endswith("/owl#sameAs"))
    return next((str(subject)[1:-1] for subject in aliased), iri)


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
        cards=cards(found.iris, visit.blocks),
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
    is_work = iri and visit.blocks.node(iri).is_work
    found = Found(1, [iri][search.page - 1 :], {}) if iri and is_work else _found(visit, search)
    links = visit.links
    return msgspec.json.encode(
        {
            "total": found.total,
            "page": search.page,
            "pages": last_page(found.total),
            "results": [
                {"url": visit.release.address + links.address(card.iri), **card._asdict()}
                for card in cards(found.iris, visit.blocks)
            ],
            "facets": {
                facet: [one._asdict() for one in counts] for facet, counts in found.facets.items()
            },
            "facets_are_estimates": found.is_estimate,
        }
    )
