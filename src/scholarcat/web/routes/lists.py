"""The search, and taking a selection away from it or from the page of a node."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus

from anyio import to_thread
from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from scholarcat.base.errors import (
    InputError,
    bad_request,
    busy,
)
from scholarcat.base.wording import sentence
from scholarcat.exports.bibliography import DEFAULT_STYLE, StyleError, named_style
from scholarcat.exports.lists import (
    BIBLIOGRAPHIES,
    FORMATS,
    ListFormat,
    Listing,
    check_length,
)
from scholarcat.release.selection import Selection
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer, best_offer
from scholarcat.values.references import slug
from scholarcat.web.answers import REVALIDATE, already_held, entity_tag
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.descriptions import MovedError, find_node
from scholarcat.web.pages import bibliographies
from scholarcat.web.pages.bibliographies import MOST_FORMATTED, NEWEST, Asked
from scholarcat.web.pages.listing import read_selection
from scholarcat.web.pages.node_pages import node_selection
from scholarcat.web.pages.search_page import identified, main_iri, search_json, search_page
from scholarcat.web.pages.visit import Visit
from scholarcat.web.routes.declaring import Page, parameter, readable
from scholarcat.web.routes.pages import (
    HTML,
    POLICY_HEADER,
    SELECTION_PARAMETERS,
    links_of,
    respond,
    respond_with_page,
    with_visit,
)
from scholarcat.web.site import offer_for, release_of, site_of, visitor_address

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

router = APIRouter()


def _parameters(request: Request) -> tuple[tuple[str, str], ...]:
    given = request.query_params.multi_items()
    return tuple(pair for pair in given if pair[0] not in _NOT_OF_SELECTION)


def _asked(request: Request, selection: Selection, node: str = "") -> Asked:
    limit = request.query_params.get("limit") or str(NEWEST)
    if not (limit.isdecimal() and len(limit) < 9 and 0 < int(limit) <= MOST_FORMATTED):
        raise bad_request(f"limit must be a number from 1 to {MOST_FORMATTED}.")
    style = request.query_params.get("style", "").strip().lower() or DEFAULT_STYLE
    return Asked(selection, node, _parameters(request), style, int(limit))


@readable(
    router,
    "/search",
    "Search the works, or take them away",
    [offer.label for offer in _SEARCH_OFFERS],
    parameters=[
        *SELECTION_PARAMETERS,
        parameter(
            "format", "Overrides the Accept header.", enum=[o.names[0] for o in _SEARCH_OFFERS]
        ),
        parameter("style", "The CSL style of a bibliography."),
        parameter("limit", "How many works a feed or an embedded list has."),
    ],
)
async def search(request: Request, page: Page = 1) -> Response:
    asked = read_selection(request.query_params.multi_items(), _NOT_OF_SELECTION), page
    offer = offer_for(request, _SEARCH_OFFERS)
    if offer in LIST_OFFERS:
        return await _take_away(request, _asked(request, asked[0]), offer)
    if offer is _JSON:
        return await respond(
            request, ("json", asked), lambda visit: Answer(search_json(visit, *asked), _JSON.label)
        )

    def write(visit: Visit) -> bytes:
        if iri := identified(visit, asked[0].words):
            raise MovedError(iri)
        return search_page(visit, *asked)

    try:
        return await respond_with_page(request, ("search", asked), write)
    except MovedError as moved:
        filters = asked[0].changed(words="").parameters()
        address = with_parameters(links_of(request).node(moved.successor), *filters)
        return RedirectResponse(address, HTTPStatus.SEE_OTHER)


async def list_of_node(request: Request, candidates: list[str]) -> Response | None:
    """None unless a list is asked for. Without a filter, RDF is the node's own description."""
    formats, parameters = request.query_params.getlist("format"), _parameters(request)
    offer = best_offer((HTML, *LIST_OFFERS), "", formats)
    if offer is None or offer is HTML or (offer in _GRAPHS and not parameters):
        return None

    def read(visit: Visit) -> Asked | None:
        # A feed or an embedded list outlives a change of its node's IRI.
        try:
            iri = main_iri(visit.release, find_node(visit.release, candidates))
        except MovedError as moved:
            iri = moved.successor
        if visit.views.node(iri).is_work:
            return _asked(request, Selection(), iri) if offer is _BIBLIOGRAPHY else None
        selection = node_selection(visit.release, iri, parameters)
        return None if selection is None else _asked(request, selection, iri)

    asked = await with_visit(request, read)
    return await _take_away(request, asked, offer) if asked else None


async def _take_away(request: Request, asked: Asked, offer: Offer) -> Response:
    if offer is _ATOM:
        feed = partial(bibliographies.atom_feed, asked=asked)
        return await respond(
            request, (asked, offer), lambda visit: Answer(feed(visit), offer.label)
        )
    if offer in (_BIBLIOGRAPHY, _EMBED):
        return await _formatted(request, asked, offer)
    format = FORMATS[offer.names[0]]
    selected = await with_visit(request, lambda visit: visit.release.select(asked.selection))
    if format in BIBLIOGRAPHIES:
        response = await _formatted(request, asked, offer)
    else:
        response = _streamed(request, asked, format, Listing(release_of(request), selected))
    name = slug(await with_visit(request, lambda _: selected.wording)) or "works"
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.{format.extension}"'
    return response


async def _formatted(request: Request, asked: Asked, offer: Offer) -> Response:
    def write(visit: Visit) -> bytes:
        if offer is _BIBLIOGRAPHY:
            return bibliographies.bibliography_page(visit, asked)
        style = named_style(asked.style)
        if offer is _EMBED:
            return bibliographies.embedded_list(visit, asked, style)
        check_length(selected := visit.release.select(asked.selection), MOST_FORMATTED)
        return b"".join(FORMATS[offer.names[0]].chunks(Listing(visit.release, selected, style)))

    def answer(visit: Visit) -> Answer:
        try:
            return Answer(write(visit), offer.label)
        except (InputError, StyleError) as error:
            raise bad_request(f"{sentence(error)}.") from None

    response = await respond(request, (asked, offer), answer, site_of(request).bibliographies)
    if offer is _EMBED:
        response.headers[POLICY_HEADER] = bibliographies.EMBEDDED_POLICY
    return response


def _streamed(request: Request, asked: Asked, format: ListFormat, listing: Listing) -> Response:
    release = listing.release
    tag = entity_tag(release, release.name, release.manifest.built, asked.selection, format.name)
    headers = {"ETag": tag, "Vary": "Accept", **REVALIDATE}
    if already_held(request, tag):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    running, visitor = site_of(request).lists.running, visitor_address(request)
    if sum(ticket.visitor == visitor for ticket in running) >= _STREAMS_OF_A_VISITOR:
        raise busy("Too many of your lists are being sent")
    is_text = format.name != "xlsx"
    headers["Content-Type"] = f"{format.media_type}{'; charset=utf-8' * is_text}"
    return _Stream(format.chunks(listing) if request.method == "GET" else iter(()), headers)


class _Stream(Response):
    """Made in short slices, one list at a time, and no faster than its client reads.

    The chunks hold their release, so a list is of one release even if another becomes current.
    """

    def __init__(self, chunks: Iterator[bytes], headers: dict[str, str]) -> None:
        super().__init__(headers=headers)
        del self.headers["Content-Length"]
        self._chunks = chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        site, chunks, self._chunks = site_of(request), self._chunks, iter(())
        async with site.lists.place(visitor_address(request)):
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
