"""Searching: a selection with its works, filters and counts, as a page, in a node's, or as JSON."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import msgspec

from scholarcat.base.errors import InputError, RefusalError, bad_request
from scholarcat.exports.statistics import Statistics
from scholarcat.release.reader import Release
from scholarcat.release.search import Selected
from scholarcat.release.selection import FACETS, Count, Selection
from scholarcat.values.identifiers import doi_iri, identifier_iri
from scholarcat.values.pasted_dois import pasted_doi
from scholarcat.web.linked_data.addresses import with_page, with_parameters
from scholarcat.web.linked_data.descriptions import main_iri
from scholarcat.web.pages.links import PER_PAGE, last_page, page_file, pager
from scholarcat.web.pages.visit import Visit

SHOWN_FACETS = "ours unit year type access organisation funder venue topic licence source".split()
MOST_VALUES = 20
"""Of one facet."""
_EVERYTHING = Selection()


class Choices(NamedTuple):
    facet: str
    heading: str
    counts: list[Count]


def read_selection(parameters: Iterable[tuple[str, str]], besides: Collection[str]) -> Selection:
    try:
        return Selection.from_parameters(parameters, besides)
    except InputError as error:
        raise bad_request(f"The selection is not valid: {error}") from None


def listing(
    visit: Visit, asked: Selection, page: int, here: str, base: Selection = _EVERYTHING
) -> dict[str, Any]:
    """What list.html and filters.html need. The visitor has `asked` within the page's `base`."""
    selected = visit.release.select(asked.within(base))

    def address_of(other: Selection, *extra: tuple[str, str | int]) -> str:
        return with_parameters(here, *other.parameters(), *extra)

    def address(*extra: tuple[str, str | int]) -> str:
        return address_of(asked, *extra)

    def widened(facet: str) -> Selected:
        return selected.refiltered(asked.without(facet).within(base))

    def page_address(number: int) -> str:
        if visit.links.is_static:
            return here.removesuffix(page_file(1)) + page_file(number)
        return with_page(address(), number)

    paging = pager(page, selected.count, page_address)
    return {
        "asked": asked,
        "selection": selected.selection,
        "selected": selected,
        "report": Statistics(visit.release, selected.selection),
        "here": here,
        "fields": parse_qsl(here.partition("?")[2]),
        "address": address,
        "toggling": lambda facet, value: address_of(asked.toggled(facet, value)),
        "address_of": address_of,
        "cards": selected.cards(paging.offset, PER_PAGE),
        "pager": paging,
        "chosen": [(FACETS[one.facet].heading, one) for one in selected.refiltered(asked).chosen],
        "facets": [] if visit.links.is_static else _choices(asked, widened),
        "suggestion": (mended := selected.suggestion()) and asked.changed(words=mended),
    }


def _choices(asked: Selection, widened: Callable[[str], Selected]) -> list[Choices]:
    """A facet's own filter is left out of its counts, so that a further value can be allowed."""
    choices = []
    for facet in SHOWN_FACETS:
        if facet == "year":
            counts = sorted(widened(facet).counts(facet), reverse=True)
        else:
            counts = widened(facet).counts(facet, MOST_VALUES)
        if facet != "ours" or asked.values(facet) or any(one.value == "yes" for one in counts):
            choices.append(Choices(facet, FACETS[facet].heading, counts))
    return [one for one in choices if one.counts]


def identified(release: Release, text: str) -> str | None:
    """The node whose identifier was pasted, if the graph describes or mentions it."""
    iris = [*filter(None, [identifier_iri(text)]), *map(doi_iri, pasted_doi(text))]
    with suppress(RefusalError):
        return main_iri(release, iris)
    return None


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
