"""The catalogue in pages, each a DCAT-AP document that stands on its own."""

import heapq
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from pyoxigraph import NamedNode, Quad

from scholarcat.base.errors import bad_request, not_found
from scholarcat.release.contents import Member
from scholarcat.release.reader import Release
from scholarcat.web.linked_data.addresses import with_parameter
from scholarcat.web.linked_data.descriptions import member_links
from scholarcat.web.linked_data.graphs import with_details
from scholarcat.web.linked_data.portal_limits import (
    ENOUGH_TRIPLES,
    licences_for_portals,
    within_portal_limits,
)
from scholarcat.web.linked_data.terms import about, term

RESOURCES_PER_PAGE = 100
_RESOURCES_PER_STEP = 5

# DCAT-AP wants the targets of these to be fully described datasets.
_DATASET_LINKS = {
    term(name) for name in ("dct:source", "dct:hasVersion", "dcat:inSeries", "dcat:servesDataset")
}
_YEAR_OR_MONTH = re.compile(r"[0-9]{4}(-[0-9]{2})?")
# An unencoded "+" in a query string arrives as a space.
_LOST_PLUS = re.compile(r"(?<=[0-9]:[0-9]{2}) (?=[0-9]{2}(:?[0-9]{2})?$)")


@dataclass(frozen=True)
class FeedPage:
    address: str
    """Of the whole feed, without parameters."""
    since: str | None
    number: int | None = None
    after: str = ""
    """The key at which the page before it ended. Unlike a number, it holds in any release."""
    release: str = ""
    """The release in which the harvester began."""

    @property
    def url(self) -> str:
        parameters = {
            "modified_since": self.since and f"{self.since}Z",
            "page": None if self.after else self.number or 1,
            "after": self.after,
            "release": self.release,
        }
        url = self.address
        for name, value in parameters.items():
            url = with_parameter(url, name, value) if value else url
        return url


def parse_since(text: str) -> str:
    """Read an ISO 8601 date or time as UTC, to the second."""
    if _YEAR_OR_MONTH.fullmatch(text):
        text = f"{text}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(_LOST_PLUS.sub("+", text))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise bad_request(
            "modified_since must be a date or time such as 2024-05-31 or 2024-05-31T12:00:00Z."
        ) from None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds")


def feed_page(release: Release, page: FeedPage) -> list[Quad]:
    catalogue = release.catalogue
    listed = list(islice(_listing(release, page), RESOURCES_PER_PAGE + 1))
    if not listed and (page.number or 1) > 1:
        last = _page_of(release.count_members(page.since))
        raise not_found(f"The feed has no page {page.number}; its last is {last}.")
    described, taken = with_details(release, [catalogue]), 0
    # Whoever counts pages relies on their size.
    enough = math.inf if page.number else ENOUGH_TRIPLES
    while taken < min(len(listed), RESOURCES_PER_PAGE) and len(described) < enough:
        step = listed[taken : taken + _RESOURCES_PER_STEP]
        described += _with_required_datasets(release, {member.iri for _, member in step})
        taken += len(step)
    return [
        *_paging(release, page, listed[taken - 1][0] if taken < len(listed) else None),
        *member_links(catalogue, [member for _, member in listed[:taken]]),
        *within_portal_limits(described),
        *licences_for_portals(described, catalogue),
    ]


def _listing(release: Release, page: FeedPage) -> Iterator[tuple[str, Member]]:
    """The resources from the start of the page on, each with its key."""
    offset = ((page.number or 1) - 1) * RESOURCES_PER_PAGE
    members = release.members(offset, RESOURCES_PER_PAGE + 1, page.since, page.after)
    listed = ((member.iri, member) for member in members)
    if page.release in ("", _mark(release)):
        return listed
    # A resource with a new IRI may have jumped behind the harvester, so it keeps its old place too.
    moved = (
        (old, member)
        for old, new in release.moves_across(page.after)
        for member in release.members_among([new], page.since)
    )
    return heapq.merge(listed, moved, key=lambda entry: entry[0])


def _mark(release: Release) -> str:
    return release.manifest.digest[:12]


def _page_of(position: int) -> int:
    return max(1, math.ceil(position / RESOURCES_PER_PAGE))


def _with_required_datasets(release: Release, iris: set[str]) -> list[Quad]:
    """A harvester would take a mere stub of a linked dataset for the dataset, so it comes whole."""
    quads: list[Quad] = []
    seen, pending = set(iris), iris
    while pending:
        found = with_details(release, pending)
        quads += found
        targets = (quad.object for quad in found if quad.predicate in _DATASET_LINKS)
        pending = {one.value for one in targets if isinstance(one, NamedNode)} - seen
        seen |= pending
    return quads


def _paging(release: Release, page: FeedPage, next_after: str | None) -> Iterator[Quad]:
    """Older harvesters know only Hydra's earlier terms, which take the addresses as text."""
    total = release.count_members(page.since)
    yield from about(
        page.url,
        ("rdf:type", term("hydra:PagedCollection")),
        ("rdf:type", term("hydra:PartialCollectionView")),
        ("hydra:totalItems", total),
        ("hydra:itemsPerPage", RESOURCES_PER_PAGE),
    )
    other = partial(FeedPage, page.address, page.since)
    links = {"first": other(1), "last": other(_page_of(total))}
    if page.after:
        links["previous"] = other(_page_of(release.count_members(page.since, page.after)))
    elif page.number and page.number > 1:
        links["previous"] = other(page.number - 1)
    if next_after:
        links["next"] = other(after=next_after, release=page.release or _mark(release))
    for name, linked in links.items():
        url = linked.url
        yield from about(page.url, (f"hydra:{name}", NamedNode(url)), (f"hydra:{name}Page", url))
