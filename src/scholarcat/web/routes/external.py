"""All that differs when the graph is in an external store, which has no index, files or pages."""

from collections.abc import Iterable
from http import HTTPStatus

from fastapi import Response
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.routing import APIRoute

from scholarcat.base.errors import RefusalError
from scholarcat.sparql.formats import GRAPH_OFFERS, best_offer
from scholarcat.web.pages.query_page import read_asked
from scholarcat.web.routes import about, nodes, pages
from scholarcat.web.routes.declaring import Router
from scholarcat.web.site import SiteRequest

_ON_OFFER = (
    "This server answers from an external store. It offers SPARQL at /sparql, nodes as RDF at "
    "their addresses and at /describe?iri=, and saved questions at /query?format=csv&question=. "
    "It has no pages, citations, search, feed, OAI-PMH or downloads."
)

router = Router()


def _not_on_offer() -> RefusalError:
    return RefusalError(HTTPStatus.NOT_IMPLEMENTED, _ON_OFFER)


@router.readable("/")
async def home(request: SiteRequest) -> Response:
    if request.prefers_html:
        return PlainTextResponse(f"{_ON_OFFER}\n", headers={"Vary": "Accept"})
    return await look_up(request, [f"{request.served.manifest.base_iri}catalog"], 1)


@router.readable("/health")
async def health(request: SiteRequest) -> Response:
    fault = request.app.state.follower.fault
    state = about.health_of(request) | ({"status": "unavailable", "cause": fault} if fault else {})
    status = HTTPStatus.SERVICE_UNAVAILABLE if fault else HTTPStatus.OK
    return JSONResponse(state, status, {"Cache-Control": "no-store"})


@router.readable("/query")
async def saved_question(request: SiteRequest) -> Response:
    parameters = request.query_params
    if parameters.get("format") != "csv" or parameters.get("query"):
        raise _not_on_offer()
    return await pages.respond_with_csv(request, read_asked(parameters, request.site.look))


async def look_up(request: SiteRequest, candidates: list[str], page: int) -> Response:
    if (offer := request.offer(nodes.NODE_OFFERS)) not in GRAPH_OFFERS:
        # A browser makes do with Turtle.
        if any(request.formats) or not (instead := best_offer(GRAPH_OFFERS, request.accept)):
            raise _not_on_offer()
        offer = instead
    return await nodes.respond_with_statements(request, candidates, page, offer)


def refusing(others: Iterable[Router]) -> Router:
    """A crawler takes a failing robots.txt for a ban, so that one is simply not found."""

    async def refuse() -> Response:
        raise _not_on_offer()

    refusals = Router()
    paths = {route.path for one in others for route in one.routes if isinstance(route, APIRoute)}
    for path in sorted(paths - {"/robots.txt"}):
        refusals.readable(path)(refuse)
    return refusals
