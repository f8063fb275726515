"""The catalogue in pages, each a DCAT-AP document that stands on its own."""

import heapq
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from pyoxigraph import Literal, NamedNode, Quad

from scholarcat.base.errors import bad_request, not_found
from scholarcat.ledger.published import Dated
from scholarcat.rdf.namespaces import term
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.release.timeline import Timeline, Window
from scholarcat.values.references import digest
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.descriptions import member_links
from scholarcat.web.linked_data.graphs import with_details
from scholarcat.web.linked_data.portal_limits import (
    ENOUGH_TRIPLES,
    licences_for_portals,
    within_portal_limits,
)
from scholarcat.web.linked_data.terms import about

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
    selection: Selection | None
    number: int | None = None
    after: str = ""
    """The key at which the page before it ended. Unlike a number, it holds in any release."""
    release: str = ""
    """The release in which the harvester began."""

    @property
    def origin(self) -> str:
        """The address of the feed with its filters."""
        return with_parameters(self.address, *self.selection.parameters() if self.selection else ())

    @property
    def url(self) -> str:
        parameters = {
            "modified_since": self.since and f"{self.since}Z",
            "page": None if self.after else self.number or 1,
            "after": self.after,
            "release": self.release,
        }
        return with_parameters(self.origin, *((k, v) for k, v in parameters.items() if v))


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


class _Listing(NamedTuple):
    """All the pages of one feed."""

    keys: list[str]
    """IRIs in their order, which edits do not disturb."""
    removed: dict[str, Dated]
    """Those of them that are no longer in the feed."""

    def has(self, iri: str) -> bool:
        return bool(self.keys) and self.keys[bisect_right(self.keys, iri) - 1] == iri


def _question(release: Release, page: FeedPage, timeline: Timeline | None) -> object:
    return release.manifest.digest, page.selection, page.since, timeline and timeline.mark


@cached(LRUCache(8), _question, Lock())
def _listing(release: Release, page: FeedPage, timeline: Timeline | None) -> _Listing:
    selected = page.selection and release.select(replace(page.selection, all_versions=True))
    listed = set(selected.iris() if selected else release.member_iris())
    if not (timeline and page.since):
        return _Listing(sorted(listed), {})
    changed = timeline.page(Window(page.since))
    left = (one for one in changed if one.is_revised and one.iri not in listed)
    removed = {one.iri: one for one in (timeline.ever_in(selected, left) if selected else left)}
    keys = (one.iri for one in changed if one.iri in listed or one.iri in removed)
    return _Listing(sorted(keys), removed)


def feed_page(release: Release, page: FeedPage, timeline: Timeline | None) -> list[Quad]:
    """`timeline` is needed for `page.since`."""
    catalogue, listing = release.catalogue, _listing(release, page, timeline)
    entries = list(islice(_entries(release, page, listing), RESOURCES_PER_PAGE + 1))
    if not entries and (page.number or 1) > 1:
        last = _page_of(len(listing.keys))
        raise not_found(f"The feed has no page {page.number}; its last is {last}.")
    described, taken, works = with_details(release, [catalogue]), 0, set()
    # Whoever counts pages relies on their size.
    enough = math.inf if page.number else ENOUGH_TRIPLES
    while taken < min(len(entries), RESOURCES_PER_PAGE) and len(described) < enough:
        step = entries[taken : taken + _RESOURCES_PER_STEP]
        iris = {iri for _, some in step for iri in some}
        for iri in sorted(iris & listing.removed.keys()):
            described += _removal(release, page, listing.removed[iri])
        iris = {iri for iri in iris if iri not in listing.removed}
        described += _with_required_datasets(release, iris)
        works |= iris
        taken += len(step)
    return [
        *_paging(release, page, listing, entries[taken - 1][0] if taken < len(entries) else None),
        *member_links(catalogue, release.members_among(works)),
        *within_portal_limits(described),
        *licences_for_portals(described, catalogue),
    ]


def _entries(
    release: Release, page: FeedPage, listing: _Listing
) -> Iterator[tuple[str, list[str]]]:
    """Each key from the start of the page on, with the IRIs that stand there."""
    start = ((page.number or 1) - 1) * RESOURCES_PER_PAGE + bisect_right(listing.keys, page.after)
    listed = ((iri, iri) for iri in listing.keys[start : start + RESOURCES_PER_PAGE + 1])
    # A resource with a new IRI may have jumped behind the harvester, so it keeps its old place too.
    moves = [] if page.release in ("", _mark(release)) else release.moves_across(page.after)
    moved = ((old, new) for old, new in moves if listing.has(new))
    for key, entries in groupby(heapq.merge(listed, moved), itemgetter(0)):
        yield key, [iri for _, iri in entries]


def _removal(release: Release, page: FeedPage, work: Dated) -> Iterator[Quad]:
    """In no term of DCAT, or a harvester would take it for a dataset."""
    removal = f"{page.address}#removal-{digest(work.iri)}"
    yield from about(
        removal,
        ("rdf:type", term("as:Remove")),
        ("as:object", NamedNode(work.iri)),
        ("as:published", Literal(f"{work.changed}Z", datatype=term("xsd:dateTime"))),
    )
    if not work.is_withdrawn:
        # Another feed may list it, and whoever harvests both must keep it.
        yield from about(removal, ("as:origin", NamedNode(page.origin)))
    elif (retired := release.retired(work.iri)) and retired.successor:
        yield from about(work.iri, ("dct:isReplacedBy", NamedNode(retired.successor)))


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


def _paging(
    release: Release, page: FeedPage, listing: _Listing, next_after: str | None
) -> Iterator[Quad]:
    """Older harvesters know only Hydra's earlier terms, which take the addresses as text."""
    total = len(listing.keys)
    yield from about(
        page.url,
        ("rdf:type", term("hydra:PagedCollection")),
        ("rdf:type", term("hydra:PartialCollectionView")),
        ("hydra:totalItems", total),
        ("hydra:itemsPerPage", RESOURCES_PER_PAGE),
    )
    other = partial(FeedPage, page.address, page.since, page.selection)
    links = {"first": other(1), "last": other(_page_of(total))}
    if page.after:
        links["previous"] = other(_page_of(bisect_right(listing.keys, page.after)))
    elif page.number and page.number > 1:
        links["previous"] = other(page.number - 1)
    if next_after:
        links["next"] = other(after=next_after, release=page.release or _mark(release))
    for name, linked in links.items():
        url = linked.url
        yield from about(page.url, (f"hydra:{name}", NamedNode(url)), (f"hydra:{name}Page", url))
