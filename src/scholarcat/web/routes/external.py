"""What differs when the graph is in an external store, which has no index, files or pages."""

from http import HTTPStatus
from typing import cast

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.routing import APIRoute

from scholarcat.stores.live_graph import LiveFollower
from scholarcat.web.pages.query_page import read_asked
from scholarcat.web.routes import about, downloads, linked_data, lists, oai, pages
from scholarcat.web.routes.pages import look_of, wants_page
from scholarcat.web.site import (
    ON_OFFER,
    not_on_offer,
    served_to,
)

router = APIRouter()
_READING = ["GET", "HEAD"]


@router.api_route("/", methods=_READING)
async def home(request: Request) -> Response:
    if wants_page(request):
        return PlainTextResponse(f"{ON_OFFER}\n", headers={"Vary": "Accept"})
    return await linked_data.look_up(request, [f"{served_to(request).manifest.base_iri}catalog"])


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
    return await pages.respond_with_csv(request, read_asked(parameters, look_of(request)))


async def _refuse() -> Response:
    raise not_on_offer()


def _declare_what_is_not_on_offer() -> None:
    """A crawler takes a failing robots.txt for a ban, so that one is simply not found."""
    routers = [one.router for one in (downloads, oai, about, lists, pages)]
    routers.append(linked_data.feed_router)
    routes = (route for one in routers for route in one.routes)
    for path in dict.fromkeys(route.path for route in routes if isinstance(route, APIRoute)):
        if path != "/robots.txt":
            router.add_api_route(path, _refuse, methods=_READING)


_declare_what_is_not_on_offer()
