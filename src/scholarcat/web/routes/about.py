"""The server about itself: the front page, VoID, the health check and the API reference."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from scholarcat.sparql.formats import GRAPH_OFFERS, negotiate
from scholarcat.web.answers import Answer
from scholarcat.web.linked_data.descriptions import describe
from scholarcat.web.linked_data.reader import Reader
from scholarcat.web.linked_data.self_description import void_description
from scholarcat.web.linked_data.signposting import signposts
from scholarcat.web.linked_data.writing import graph_answer
from scholarcat.web.pages.responding import HTML, respond_with_page
from scholarcat.web.pages.routes import respond_with_home
from scholarcat.web.protocol import accept_header
from scholarcat.web.routes.declaring import GRAPH_FORMAT, GRAPH_TYPES, readable
from scholarcat.web.site import (
    edition_of,
    graph_offer,
    release_of,
    respond_with_document,
    respond_with_graph,
    site_of,
)

router = APIRouter()


@readable(router, "/", "The front page, or the catalogue as RDF", ["text/html", *GRAPH_TYPES])
async def home(request: Request) -> Response:
    formats = request.query_params.getlist("format")
    offer = negotiate((HTML, *GRAPH_OFFERS), accept_header(request), formats)
    if offer is HTML:
        return await respond_with_home(request)

    def write(reader: Reader) -> Answer:
        catalogue = describe(reader, reader.index.catalogue, 1)
        quads = [*catalogue.quads, *reader.with_details([reader.base_iri])]
        return graph_answer(quads, offer, signposts(catalogue, reader.base_iri, reader.address))

    return await respond_with_document(request, ("home", offer), write)


@readable(
    router, "/.well-known/void", "Counts and vocabularies", GRAPH_TYPES, parameters=[GRAPH_FORMAT]
)
async def void(request: Request) -> Response:
    return await respond_with_graph(request, "void", graph_offer(request), void_description)


@readable(router, "/health", "Whether the server is up, and what it serves", ["application/json"])
async def health(request: Request) -> Response:
    return JSONResponse(health_of(request), headers={"Cache-Control": "no-store"})


def health_of(request: Request) -> dict[str, object]:
    release, workers = edition_of(request), site_of(request).workers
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
