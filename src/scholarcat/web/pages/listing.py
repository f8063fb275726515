"""A selection as the search page and the page of a node show it: works, filters and counts."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl

from scholarcat.base.errors import InputError, bad_request
from scholarcat.exports.statistics import Statistics
from scholarcat.release.selection import FACETS, Count, Selection
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.pages.links import PER_PAGE, page_file, pager
from scholarcat.web.pages.visit import Visit

if TYPE_CHECKING:
    from scholarcat.release.search import Selected

SHOWN_FACETS = "ours unit year type access organisation funder venue topic licence source".split()
MOST_VALUES = 20
"""Of one facet."""
_EVERYTHING = Selection()


class Choices(NamedTuple):
    facet: str
    heading: str
    counts: list[Count]


def read_selection(
    parameters: Iterable[tuple[str, str]], besides: Collection[str] = ("page", "format")
) -> Selection:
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

    def widened(facet: str) -> "Selected":
        return selected.refiltered(asked.without(facet).within(base))

    def page_address(number: int) -> str:
        if visit.links.is_static:
            return here.removesuffix(page_file(1)) + page_file(number)
        return address(("page", number)) if number > 1 else address()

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


def _choices(asked: Selection, widened: Callable[[str], "Selected"]) -> list[Choices]:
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
