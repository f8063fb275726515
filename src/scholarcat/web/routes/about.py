"""The server about itself: VoID, the health check and the API reference."""

from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse

from scholarcat.sparql.formats import GRAPH_OFFERS
from scholarcat.web.linked_data.self_description import void_description
from scholarcat.web.routes.declaring import Router, format_parameter, media_types
from scholarcat.web.site import SiteRequest

router = Router()


@router.readable(
    "/.well-known/void",
    "Counts and vocabularies",
    media_types(GRAPH_OFFERS),
    parameters=[format_parameter(GRAPH_OFFERS)],
)
async def void(request: SiteRequest) -> Response:
    release = request.release
    return await request.triples("void", request.offer(), lambda _: void_description(release))


@router.readable("/health", "Whether the server is up, and what it serves", ["application/json"])
async def health(request: SiteRequest) -> Response:
    return JSONResponse(health_of(request), headers={"Cache-Control": "no-store"})


def health_of(request: SiteRequest) -> dict[str, object]:
    served, workers = request.served, request.site.workers
    return {
        "status": "ok",
        "release": served.name,
        "built": served.manifest.built,
        "resources": served.manifest.resources,
        "triples": served.manifest.triples,
        "workers": len(workers.alive),
        "running": len(workers.admission.running),
        "waiting": len(workers.admission.waiting),
    }


@router.readable("/openapi.json", "This API as an OpenAPI document", ["application/json"])
async def openapi(request: SiteRequest) -> Response:
    return JSONResponse(_api(request))


@router.readable("/docs", "This API as a page", ["text/html"])
async def docs(request: SiteRequest) -> Response:
    api = _api(request)
    return await request.page("docs", lambda visit: visit.render("docs.html", api=api))


def _api(request: SiteRequest) -> dict[str, Any]:
    server = request.release.address.removesuffix("/")
    return {**request.app.openapi(), "servers": [{"url": server}]}
