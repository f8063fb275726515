"""The server about itself: the front page, VoID, the health check and the API reference."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from scholarcat.sparql.formats import GRAPH_OFFERS, Answer
from scholarcat.web.linked_data.descriptions import describe, signposts
from scholarcat.web.linked_data.graphs import Graph, with_details
from scholarcat.web.linked_data.self_description import void_description
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages.overview_pages import home_page
from scholarcat.web.routes.declaring import GRAPH_FORMAT, GRAPH_TYPES, readable
from scholarcat.web.routes.pages import HTML, respond_with_page
from scholarcat.web.site import (
    offer_for,
    release_of,
    respond_with_document,
    respond_with_triples,
    served_to,
    site_of,
)

router = APIRouter()


@readable(router, "/", "The front page, or the catalogue as RDF", ["text/html", *GRAPH_TYPES])
async def home(request: Request) -> Response:
    offer = offer_for(request, (HTML, *GRAPH_OFFERS))
    if offer is HTML:
        return await respond_with_page(request, "home", home_page)

    def write(graph: Graph) -> Answer:
        catalogue = describe(graph, graph.catalogue, 1)
        quads = [*catalogue.quads, *with_details(graph, [graph.manifest.base_iri])]
        return graph_answer(
            quads, offer, signposts(catalogue, graph.manifest.base_iri, graph.address)
        )

    return await respond_with_document(request, ("home", offer), write)


@readable(
    router, "/.well-known/void", "Counts and vocabularies", GRAPH_TYPES, parameters=[GRAPH_FORMAT]
)
async def void(request: Request) -> Response:
    return await respond_with_triples(
        request, "void", offer_for(request), lambda _: void_description(release_of(request))
    )


@readable(router, "/health", "Whether the server is up, and what it serves", ["application/json"])
async def health(request: Request) -> Response:
    return JSONResponse(health_of(request), headers={"Cache-Control": "no-store"})


def health_of(request: Request) -> dict[str, object]:
    release, workers = served_to(request), site_of(request).workers
    return {
        "status": "ok",
        "release": release.name,
        "built": release.manifest.built,
        "resources": release.manifest.resources,
        "triples": release.manifest.triples,
        "workers": len(workers.alive),
        "running": len(workers.admission.running),
        "waiting": len(workers.admission.waiting),
    }


@readable(router, "/openapi.json", "This API as an OpenAPI document", ["application/json"])
async def openapi(request: Request) -> Response:
    return JSONResponse(_api(request))


@readable(router, "/docs", "This API as a page", ["text/html"])
async def docs(request: Request) -> Response:
    api = _api(request)
    return await respond_with_page(
        request, "docs", lambda visit: visit.render("docs.html", api=api)
    )


def _api(request: Request) -> dict[str, Any]:
    server = release_of(request).address.removesuffix("/")
    return {**request.app.openapi(), "servers": [{"url": server}]}
