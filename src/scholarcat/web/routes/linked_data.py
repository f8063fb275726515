"""Looking up the nodes of the graph, and the paged feed that portals harvest."""

from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from scholarcat.base.errors import bad_request
from scholarcat.rdf.formats import FORMATS
from scholarcat.release.timeline import Timeline
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer, best_offer, negotiate
from scholarcat.values.identifiers import REGISTRIES
from scholarcat.values.urls import is_iri
from scholarcat.web.answers import REVALIDATE
from scholarcat.web.linked_data.addresses import (
    address_of,
    iris_at,
    with_parameter,
)
from scholarcat.web.linked_data.descriptions import MovedError, describe, find_node, signposts
from scholarcat.web.linked_data.feed import FeedPage, feed_page, parse_since
from scholarcat.web.linked_data.graphs import Graph
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages.listing import read_selection
from scholarcat.web.routes.declaring import GRAPH_TYPES, Page, parameter, readable
from scholarcat.web.routes.lists import list_of_node
from scholarcat.web.routes.pages import NODE_OFFERS, SELECTION_PARAMETERS, respond_with_node
from scholarcat.web.site import (
    accept_header,
    asked_at,
    in_thread,
    not_on_offer,
    release_of,
    respond_with_document,
    respond_with_triples,
    served_to,
    site_of,
)

router = APIRouter()

_MEDIA_TYPES = (*GRAPH_TYPES, *(offer.label for offer in NODE_OFFERS))
_FORMAT = parameter(
    "format",
    "Overrides the Accept header. A list of works has the formats of /search too.",
    enum=[*(format.name for format in FORMATS), *(offer.names[0] for offer in NODE_OFFERS)],
)
_Iri = Annotated[
    str, Query(description="The IRI of the node.", examples=["https://ror.org/04aj4c181"])
]


@readable(router, "/describe", "Describe any node", _MEDIA_TYPES, parameters=[_FORMAT])
async def describe_iri(request: Request, iri: _Iri, page: Page = 1) -> Response:
    if not is_iri(iri):
        raise bad_request("iri must be an absolute IRI, percent-encoded as a parameter.")
    return await look_up(request, [iri], page)


async def describe_path(request: Request, page: Page = 1) -> Response:
    # The decoded path cannot tell an IRI's own percent-encoding from the request's.
    path = request.scope["raw_path"].decode().removeprefix("/")
    return await look_up(request, iris_at(path, served_to(request).manifest.base_iri), page)


def _declare_paths() -> None:
    rest = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    folders = {f"/{name}/": namespace for name, namespace in REGISTRIES.items()}
    for folder, namespace in (folders | {"/": "the base IRI"}).items():
        summary = f"Describe a node under {namespace}"
        declare = readable(
            router, f"{folder}{{id:path}}", summary, _MEDIA_TYPES, parameters=[rest, _FORMAT]
        )
        declare(describe_path)


_declare_paths()


async def look_up(request: Request, candidates: list[str], page: int = 1) -> Response:
    if not site_of(request).is_external and (works := await list_of_node(request, candidates)):
        return works
    offer = _offer(request)

    def write(graph: Graph) -> Answer:
        description = describe(graph, find_node(graph, candidates), page)
        return graph_answer(
            description.quads, offer, signposts(description, graph.manifest.base_iri, graph.address)
        )

    try:
        if offer in NODE_OFFERS:
            return await respond_with_node(request, candidates, page, offer)
        return await respond_with_document(request, ("node", candidates, page, offer), write)
    except MovedError as moved:
        return _redirect(request, moved.successor)


def _offer(request: Request) -> Offer:
    accept, formats = accept_header(request), request.query_params.getlist("format")
    offer = negotiate((*GRAPH_OFFERS, *NODE_OFFERS), accept, formats)
    if offer not in NODE_OFFERS or not site_of(request).is_external:
        return offer
    # A browser makes do with Turtle.
    if any(formats) or not (instead := best_offer(GRAPH_OFFERS, accept)):
        raise not_on_offer()
    return instead


def _redirect(request: Request, successor: str) -> Response:
    """The location is relative, so it holds under whatever name the server was reached."""
    address = address_of(successor, served_to(request).manifest.base_iri)
    for name, value in request.query_params.multi_items():
        if name not in ("iri", "page"):
            address = with_parameter(address, quote(name, safe=""), value)
    to_root = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    # A rollback can undo the move, so browsers must not remember it for ever.
    headers = {"Location": to_root + address, "Vary": "Accept", **REVALIDATE}
    return Response(status_code=HTTPStatus.MOVED_PERMANENTLY, headers=headers)


feed_router = APIRouter()

_Since = Annotated[
    str,
    Query(
        description="Only what the catalogue changed since this ISO 8601 date or time.",
        examples=["2024-05-31"],
    ),
]
_After = Annotated[str, Query(description="Where the page before ended; `hydra:next` sets it.")]
_Release = Annotated[str, Query(description="Where the harvest began; `hydra:next` sets it.")]
_OF_THE_FEED = ("page", "modified_since", "after", "release")


def _declare_feed(extension: str) -> None:
    offer = negotiate(GRAPH_OFFERS, "", [extension])
    name = f"catalog.{extension}"

    @readable(
        feed_router,
        f"/{name}",
        "A page of the DCAT-AP feed",
        [offer.label],
        parameters=SELECTION_PARAMETERS,
    )
    async def feed(
        request: Request,
        page: Page = 1,
        modified_since: _Since = "",
        after: _After = "",
        release: _Release = "",
    ) -> Response:
        since = parse_since(modified_since) if modified_since else None
        selection = read_selection(request.query_params.multi_items(), _OF_THE_FEED)
        served = release_of(request)
        wanted = FeedPage(
            served.address + name, since, selection if selection.parameters() else None
        )
        if "page" in request.query_params:
            wanted = replace(wanted, number=page)
        else:
            wanted = replace(wanted, after=after, release=release)
        timeline = (
            await in_thread(request, partial(Timeline, served, asked_at(request)))
            if since
            else None
        )
        question = wanted, timeline and timeline.mark
        return await respond_with_triples(
            request, question, offer, lambda _: feed_page(served, wanted, timeline)
        )


for _extension in ("ttl", "xml", "rdf", "jsonld"):
    _declare_feed(_extension)
