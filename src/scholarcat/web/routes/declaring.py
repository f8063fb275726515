"""Declaring routes, and what the OpenAPI document says about them."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute

from scholarcat.release.selection import FACETS, SWITCHES
from scholarcat.sparql.formats import Offer
from scholarcat.web.site import SiteRequest

Endpoint = TypeVar("Endpoint", bound=Callable[..., Response | Awaitable[Response]])

Page = Annotated[int, Query(ge=1, le=1_000_000, description="The page, counted from 1.")]

_REFUSAL = {
    "description": "Refused; the body says why.",
    "content": {"text/plain": {}, "text/html": {}},
}
_BUSY = {"description": "Busy; try again after `Retry-After`.", "content": {"text/plain": {}}}


def parameter(name: str, description: str, **schema: object) -> dict[str, Any]:
    """Document a query parameter that is not an argument of its route's function."""
    schema = {"type": "string", **schema}
    return {"name": name, "in": "query", "description": description, "schema": schema}


def format_parameter(offers: Iterable[Offer], remark: str = "") -> dict[str, Any]:
    names = [offer.names[0] for offer in offers if offer.names]
    return parameter("format", f"Overrides the Accept header. {remark}".strip(), enum=names)


def media_types(offers: Iterable[Offer]) -> list[str]:
    return [offer.label for offer in offers if offer.names]


SELECTION_PARAMETERS = [
    parameter("q", "Words, all of which must occur, or a citation."),
    *(
        parameter(name, f"{one.help}.", **({"enum": list(one.labels)} if one.labels else {}))
        for name, one in (FACETS | SWITCHES).items()
    ),
]


def documented(summary: str, types: Iterable[str], **extra: object) -> dict[str, Any]:
    answer = {"description": summary, "content": {media_type: {} for media_type in types}}
    return {
        "summary": summary,
        "response_class": Response,
        "responses": {200: answer, "4XX": _REFUSAL, 503: _BUSY},
        "openapi_extra": extra or None,
    }


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_ours(request: Request) -> Response:
            return await handle(SiteRequest(request.scope, request.receive))

        return handle_as_ours


class Router(APIRouter):
    """Its routes are given a `SiteRequest`."""

    def __init__(self) -> None:
        super().__init__(route_class=_Route)

    def readable(
        self, path: str, summary: str = "", types: Iterable[str] = (), **extra: object
    ) -> Callable[[Endpoint], Endpoint]:
        """Answer GET and HEAD. Without a summary, the address is no part of the API."""

        def declare(endpoint: Endpoint) -> Endpoint:
            documentation = documented(summary, types, **extra)
            self.get(path, include_in_schema=bool(summary), **documentation)(endpoint)
            self.head(path, include_in_schema=False)(endpoint)
            return endpoint

        return declare
