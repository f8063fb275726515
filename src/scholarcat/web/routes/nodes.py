"""Looking up a node: its statements, its page, its citation, or the list of its works."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated

from fastapi import Query, Response

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.exports.citations import CITATIONS
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer
from scholarcat.values.identifiers import REGISTRIES
from scholarcat.values.urls import is_iri
from scholarcat.web.answers import REVALIDATE, as_download
from scholarcat.web.linked_data.addresses import iris_at, with_parameters
from scholarcat.web.linked_data.descriptions import (
    MovedError,
    describe,
    find_node,
    main_iri,
    signposts,
)
from scholarcat.web.linked_data.graphs import Graph
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages.links import FILE_NAMES
from scholarcat.web.pages.node_pages import node_page, outline
from scholarcat.web.pages.visit import Visit
from scholarcat.web.routes.declaring import Page, Router, format_parameter, media_types
from scholarcat.web.routes.lists import LIST_OFFERS, list_of_node
from scholarcat.web.site import HTML, SiteRequest

NODE_OFFERS = (*GRAPH_OFFERS, HTML, *(one for one in LIST_OFFERS if one.names[0] in CITATIONS))

_FORMAT = format_parameter(NODE_OFFERS, "A list of works has the formats of /search too.")
_REST = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_Iri = Annotated[
    str, Query(description="The IRI of the node.", examples=["https://ror.org/04aj4c181"])
]


def routes(look_up: Callable[[SiteRequest, list[str], int], Awaitable[Response]]) -> Router:
    """They take every address that is left. `look_up` gets the IRIs that one may mean."""
    router, types = Router(), media_types(NODE_OFFERS)

    @router.readable("/describe", "Describe any node", types, parameters=[_FORMAT])
    async def describe_iri(request: SiteRequest, iri: _Iri, page: Page = 1) -> Response:
        if not is_iri(iri):
            raise bad_request("iri must be an absolute IRI, percent-encoded as a parameter.")
        return await look_up(request, [iri], page)

    async def describe_path(request: SiteRequest, page: Page = 1) -> Response:
        return await look_up(request, iris_at(request.path, request.served.manifest.base_iri), page)

    folders = {f"/{name}/": namespace for name, namespace in REGISTRIES.items()}
    for folder, namespace in (folders | {"/": "the base IRI"}).items():
        path, summary = f"{folder}{{id:path}}", f"Describe a node under {namespace}"
        router.readable(path, summary, types, parameters=[_REST, _FORMAT])(describe_path)
    return router


async def look_up(request: SiteRequest, candidates: list[str], page: int) -> Response:
    if works := await list_of_node(request, candidates):
        return works
    offer = request.offer(NODE_OFFERS)
    try:
        respond = respond_with_statements if offer in GRAPH_OFFERS else _page_or_citation
        return await respond(request, candidates, page, offer)
    except MovedError as moved:
        return _redirect(request, moved.successor)


async def respond_with_statements(
    request: SiteRequest, candidates: list[str], page: int, offer: Offer
) -> Response:
    def write(graph: Graph) -> Answer:
        description = describe(graph, find_node(graph, candidates), page)
        links = signposts(description, graph.manifest.base_iri, graph.address)
        return graph_answer(description.quads, offer, links)

    return await request.document(("node", candidates, page, offer), write)


async def _page_or_citation(
    request: SiteRequest, candidates: list[str], page: int, offer: Offer
) -> Response:
    """An alias is redirected, so that a work has one page."""
    parameters, format = request.query_params.multi_items(), offer.names[0]

    def write(visit: Visit) -> Answer:
        if (iri := main_iri(visit.release, candidates)) not in candidates:
            raise MovedError(iri)
        if offer is HTML:
            links = signposts(outline(visit, iri), visit.links.base_iri, visit.release.address)
            return Answer(node_page(visit, iri, page, parameters), HTML.label, links)
        if not visit.views.node(iri).is_work:
            raise RefusalError(HTTPStatus.NOT_ACCEPTABLE, "Only a work can be cited.")
        citation = CITATIONS[format](visit.views.work(iri))
        return Answer(citation.encode(), f"{offer.label}; charset=utf-8")

    response = await request.page((candidates, page, parameters), write, offer.label)
    return response if offer is HTML else as_download(response, FILE_NAMES[format])


def _redirect(request: SiteRequest, successor: str) -> Response:
    """The location is relative, so it holds under whatever name the server was reached."""
    kept = (pair for pair in request.query_params.multi_items() if pair[0] not in ("iri", "page"))
    location = with_parameters(request.visit.links.node(successor), *kept)
    # A rollback can undo the move, so browsers must not remember it for ever.
    headers = {"Location": location, "Vary": "Accept", **REVALIDATE}
    return Response(status_code=HTTPStatus.MOVED_PERMANENTLY, headers=headers)
