"""What differs when the graph is in an external store, which has no index, files or pages."""

from http import HTTPStatus
from typing import cast

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.routing import APIRoute

from scholarcat.base.errors import bad_request
from scholarcat.sparql.pool import Visitor
from scholarcat.sparql.store_evaluation import ON_OFFER, not_on_offer
from scholarcat.stores.live_graph import LiveFollower
from scholarcat.web.answers import Answer
from scholarcat.web.pages import routes as pages
from scholarcat.web.pages.query_page import query_of, read_asked, result_csv
from scholarcat.web.pages.responding import look_of, wants_page
from scholarcat.web.routes import about, downloads, feed, nodes
from scholarcat.web.site import edition_of, site_of, visitor_address, with_nodes

router = APIRouter()
_READING = ["GET", "HEAD"]


@router.api_route("/", methods=_READING)
async def home(request: Request) -> Response:
    if wants_page(request):
        return PlainTextResponse(f"{ON_OFFER}\n", headers={"Vary": "Accept"})
    return await nodes.look_up(request, [f"{edition_of(request).manifest.base_iri}catalog"])


@router.api_route("/health", methods=_READING)
async def health(request: Request) -> Response:
    fault = cast(LiveFollower, request.app.state.follower).fault
    state = about.health_of(request) | ({"status": "unavailable", "cause": fault} if fault else {})
    status = HTTPStatus.SERVICE_UNAVAILABLE if fault else HTTPStatus.OK
    return JSONResponse(state, status, {"Cache-Control": "no-store"})


@router.api_route("/query", methods=_READING)
async def saved_question(request: Request) -> Response:
    parameters = request.query_params
    if parameters.get("format") != "csv" or parameters.get("query"):
        raise not_on_offer()
    site, asked = site_of(request), read_asked(parameters, look_of(request))
    if not asked.is_complete:
        raise bad_request("Give a question, and the parameters that it needs.")
    query = await with_nodes(request, lambda reader: query_of(asked, reader))
    visitor = Visitor(visitor_address(request), request.is_disconnected)
    answer = await site.workers.run(edition_of(request), query, visitor)

    async def as_csv() -> Answer:
        async with site.spreadsheets.place(visitor.address):
            return await to_thread.run_sync(result_csv, answer, asked)

    return await site.answers.respond(request, None, as_csv)


async def _refuse() -> Response:
    raise not_on_offer()


def _declare_what_is_not_on_offer() -> None:
    """A crawler takes a failing robots.txt for a ban, so that one is simply not found."""
    routes = (route for module in (downloads, feed, about, pages) for route in module.router.routes)
    for path in dict.fromkeys(route.path for route in routes if isinstance(route, APIRoute)):
        if path != "/robots.txt":
            router.add_api_route(path, _refuse, methods=_READING)


_declare_what_is_not_on_offer()
