"""Declaring routes, and what the OpenAPI document says about them."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query
from starlette.responses import Response

from scholarcat.rdf.formats import FORMATS

Endpoint = TypeVar("Endpoint", bound=Callable[..., Response | Awaitable[Response]])

GRAPH_TYPES = tuple(format.media_type for format in FORMATS)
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


GRAPH_FORMAT = parameter(
    "format", "Overrides the Accept header.", enum=[format.name for format in FORMATS]
)


def documented(summary: str, media_types: Iterable[str], **extra: object) -> dict[str, Any]:
    answer = {"description": summary, "content": {media_type: {} for media_type in media_types}}
    return {
        "summary": summary,
        "response_class": Response,
        "responses": {200: answer, "4XX": _REFUSAL, 503: _BUSY},
        "openapi_extra": extra or None,
    }


def readable(
    router: APIRouter, path: str, summary: str, media_types: Iterable[str], **extra: object
) -> Callable[[Endpoint], Endpoint]:
    """Answer GET and HEAD at `path`."""

    def declare(endpoint: Endpoint) -> Endpoint:
        router.get(path, **documented(summary, media_types, **extra))(endpoint)
        router.head(path, include_in_schema=False)(endpoint)
        return endpoint

    return declare
