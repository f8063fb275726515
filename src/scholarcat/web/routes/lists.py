"""The search, and taking a selection away from it or from the page of a node."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus

from anyio import to_thread
from starlette.responses import RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from scholarcat.base.errors import InputError, bad_request, busy
from scholarcat.base.wording import sentence
from scholarcat.exports.bibliography import DEFAULT_STYLE, StyleError, named_style
from scholarcat.exports.lists import BIBLIOGRAPHIES, FORMATS, ListFormat, Listing, check_length
from scholarcat.release.selection import Selection
from scholarcat.sparql.formats import GRAPH_OFFERS, Offer, best_offer
from scholarcat.values.references import slug
from scholarcat.web.answers import as_download, entity_tag, revalidated
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.descriptions import MovedError, main_iri
from scholarcat.web.pages import bibliographies
from scholarcat.web.pages.bibliographies import MOST_FORMATTED, NEWEST, Asked
from scholarcat.web.pages.node_pages import node_selection
from scholarcat.web.pages.search_page import identified, read_selection, search_json, search_page
from scholarcat.web.pages.visit import FaultyTemplateError, Visit
from scholarcat.web.routes.declaring import (
    SELECTION_PARAMETERS,
    Page,
    Router,
    format_parameter,
    media_types,
    parameter,
)
from scholarcat.web.site import HTML, POLICY_HEADER, SiteRequest

_GRAPHS = tuple(offer for offer in GRAPH_OFFERS if offer.names)
_ATOM = Offer("application/atom+xml", "application/atom+xml", ("atom",))
_BIBLIOGRAPHY, _EMBED = (HTML._replace(names=(name,)) for name in ("bibliography", "embed"))
# `html` is the page itself.
_FILES = tuple(
    Offer(one.media_type, one.media_type, (one.name, one.extension.replace("json", one.name)))
    for one in FORMATS.values()
    if one.name not in ("html", *(offer.names[0] for offer in _GRAPHS))
)
LIST_OFFERS = (*_FILES, *_GRAPHS, _ATOM, _BIBLIOGRAPHY, _EMBED)
_JSON = Offer("application/json", "application/json", ("json",))
_SEARCH_OFFERS = (HTML, _JSON, *LIST_OFFERS)
_NOT_OF_SELECTION = ("page", "format", "style", "limit", "iri")

_SLICE_SECONDS = 0.02
_STREAMS_OF_A_VISITOR = 8

router = Router()


def _parameters(request: SiteRequest) -> tuple[tuple[str, str], ...]:
    given = request.query_params.multi_items()
    return tuple(pair for pair in given if pair[0] not in _NOT_OF_SELECTION)


def _asked(request: SiteRequest, selection: Selection, node: str = "") -> Asked:
    limit = request.query_params.get("limit") or str(NEWEST)
    if not (limit.isdecimal() and len(limit) < 9 and 0 < int(limit) <= MOST_FORMATTED):
        raise bad_request(f"limit must be a number from 1 to {MOST_FORMATTED}.")
    style = request.query_params.get("style", "").strip().lower() or DEFAULT_STYLE
    return Asked(selection, node, _parameters(request), style, int(limit))


@router.readable(
    "/search",
    "Search the works, or take them away",
    media_types(_SEARCH_OFFERS),
    parameters=[
        *SELECTION_PARAMETERS,
        format_parameter(_SEARCH_OFFERS),
        parameter("style", "The CSL style of a bibliography."),
        parameter("limit", "How many works a feed or an embedded list has."),
    ],
)
async def search(request: SiteRequest, page: Page = 1) -> Response:
    selection = read_selection(request.query_params.multi_items(), _NOT_OF_SELECTION)
    offer = request.offer(_SEARCH_OFFERS)
    if offer in LIST_OFFERS:
        return await _take_away(request, _asked(request, selection), offer)

    def write(visit: Visit) -> bytes:
        if offer is _JSON:
            return search_json(visit, selection, page)
        if iri := identified(visit.release, selection.words):
            raise MovedError(iri)
        return search_page(visit, selection, page)

    try:
        return await request.page(("search", selection, page), write, offer.label)
    except MovedError as moved:
        filters = selection.changed(words="").parameters()
        address = with_parameters(request.visit.links.node(moved.successor), *filters)
        return RedirectResponse(address, HTTPStatus.SEE_OTHER)


async def list_of_node(request: SiteRequest, candidates: list[str]) -> Response | None:
    """None unless a list is asked for. Without a filter, RDF is the node's own description."""
    release, parameters = request.release, _parameters(request)
    offer = best_offer((HTML, *LIST_OFFERS), "", request.formats)
    if offer is None or offer is HTML or (offer in _GRAPHS and not parameters):
        return None

    def read() -> Asked | None:
        # A feed or an embedded list outlives a change of its node's IRI.
        iri = main_iri(release, candidates)
        if release.views.node(iri).is_work:
            return _asked(request, Selection(), iri) if offer is _BIBLIOGRAPHY else None
        selection = node_selection(release, iri, parameters)
        return None if selection is None else _asked(request, selection, iri)

    asked = await request.in_thread(read)
    return await _take_away(request, asked, offer) if asked else None


async def _take_away(request: SiteRequest, asked: Asked, offer: Offer) -> Response:
    if offer is _ATOM:
        return await request.page(
            asked, partial(bibliographies.atom_feed, asked=asked), offer.label
        )
    if offer in (_BIBLIOGRAPHY, _EMBED):
        return await _formatted(request, asked, offer)
    release, format = request.release, FORMATS[offer.names[0]]
    selected = await request.in_thread(partial(release.select, asked.selection))
    name = slug(await request.in_thread(lambda: selected.wording)) or "works"
    if format in BIBLIOGRAPHIES:
        response = await _formatted(request, asked, offer)
    else:
        tag = entity_tag(release, release.name, release.manifest.built, asked.selection, offer)
        stream = partial(_streamed, request, format, Listing(release, selected))
        response = revalidated(request, tag, stream)
        response.headers["Vary"] = "Accept"
    return as_download(response, f"{name}.{format.extension}")


async def _formatted(request: SiteRequest, asked: Asked, offer: Offer) -> Response:
    def write(visit: Visit) -> bytes:
        try:
            if offer is _BIBLIOGRAPHY:
                return bibliographies.bibliography_page(visit, asked)
            style = named_style(asked.style)
            if offer is _EMBED:
                return bibliographies.embedded_list(visit, asked, style)
            check_length(selected := visit.release.select(asked.selection), MOST_FORMATTED)
            return b"".join(FORMATS[offer.names[0]].chunks(Listing(visit.release, selected, style)))
        except FaultyTemplateError:
            raise
        except (InputError, StyleError) as error:
            raise bad_request(f"{sentence(error)}.") from None

    response = await request.page((asked, offer), write, offer.label, request.site.bibliographies)
    if offer is _EMBED:
        response.headers[POLICY_HEADER] = bibliographies.EMBEDDED_POLICY
    return response


def _streamed(request: SiteRequest, format: ListFormat, listing: Listing) -> Response:
    own = (ticket for ticket in request.site.lists.running if ticket.visitor == request.visitor)
    if len(list(own)) >= _STREAMS_OF_A_VISITOR:
        raise busy("Too many of your lists are being sent")
    media_type = format.media_type + ("" if format.name == "xlsx" else "; charset=utf-8")
    return _Stream(format.chunks(listing) if request.method == "GET" else iter(()), media_type)


class _Stream(Response):
    """Made in short slices, one list at a time, and no faster than its client reads.

    The chunks hold their release, so a list is of one release even if another becomes current.
    """

    def __init__(self, chunks: Iterator[bytes], media_type: str) -> None:
        super().__init__(media_type=media_type)
        del self.headers["Content-Length"]
        self._chunks = chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = SiteRequest(scope, receive)
        site, chunks, self._chunks = request.site, self._chunks, iter(())
        async with site.lists.place(request.visitor):
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            more = True
            while more and not await request.is_disconnected():
                async with site.list_turn:
                    # Threads share one interpreter, so a list leaves half of the time to pages.
                    if site.documents.running:
                        await asyncio.sleep(_SLICE_SECONDS)
                    body, more = await to_thread.run_sync(_slice, chunks)
                await send({"type": "http.response.body", "body": body, "more_body": more})


def _slice(chunks: Iterator[bytes]) -> tuple[bytes, bool]:
    """What a moment's work gives, and whether more may follow."""
    end, pieces = time.monotonic() + _SLICE_SECONDS, []
    for piece in chunks:
        pieces.append(piece)
        if time.monotonic() > end:
            return b"".join(pieces), True
    return b"".join(pieces), False
