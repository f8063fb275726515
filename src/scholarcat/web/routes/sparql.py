"""The SPARQL endpoint."""

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from scholarcat.sparql.formats import RESULTS_OFFERS
from scholarcat.sparql.pool import Visitor
from scholarcat.web.answers import entity_tag
from scholarcat.web.linked_data.self_description import service_description
from scholarcat.web.linked_data.writing import graph_answer
from scholarcat.web.pages.responding import links_of, wants_page
from scholarcat.web.protocol import DIRECT, FORM, is_repeatable, read_query
from scholarcat.web.routes.declaring import GRAPH_TYPES, documented, parameter, readable
from scholarcat.web.site import (
    edition_of,
    graph_offer,
    respond_from_nodes,
    site_of,
    visitor_address,
)

router = APIRouter()

_MEDIA_TYPES = (*(offer.label for offer in RESULTS_OFFERS), *GRAPH_TYPES)
_TEXT = {"type": "string", "examples": ["SELECT ?title { ?work dct:title ?title } LIMIT 10"]}
_IRIS = {"type": "array", "items": {"type": "string", "format": "iri"}}
_QUERY = parameter("query", "The query. Without it, the service is described.", **_TEXT)
_OPTIONS = [
    parameter("default-graph-uri", "Replaces the query's FROM.", **_IRIS),
    parameter("named-graph-uri", "Replaces the query's FROM NAMED.", **_IRIS),
    parameter(
        "format",
        "Overrides the Accept header.",
        enum=["json", "xml", "csv", "tsv", "turtle", "ntriples", "jsonld", "rdfxml"],
    ),
]
_BODY = {
    "required": True,
    "content": {
        FORM: {"schema": {"type": "object", "properties": {"query": _TEXT}, "required": ["query"]}},
        DIRECT: {"schema": _TEXT},
    },
}


@router.api_route("/sparql/", methods=["GET", "HEAD", "POST"], include_in_schema=False)
@router.post(
    "/sparql",
    **documented("Run a posted query", _MEDIA_TYPES, parameters=_OPTIONS, requestBody=_BODY),
)
@readable(router, "/sparql", "Run a query", _MEDIA_TYPES, parameters=[_QUERY, *_OPTIONS])
async def sparql(request: Request) -> Response:
    site, edition = site_of(request), edition_of(request)
    query = await read_query(request, site.settings)
    if query is None and not site.is_external and wants_page(request):
        editor = f"{links_of(request).root}query"
        return RedirectResponse(editor, HTTPStatus.SEE_OTHER, {"Vary": "Accept"})
    if query is None:
        federates = bool(site.settings.federation)
        offer = graph_offer(request)
        return await respond_from_nodes(
            request,
            ("service", federates, offer),
            lambda nodes: graph_answer(service_description(nodes, federates=federates), offer),
        )
    tag = entity_tag(edition, query) if is_repeatable(query, site.settings) else None
    visitor = Visitor(visitor_address(request), request.is_disconnected)
    return await site.answers.respond(
        request, tag, lambda: site.workers.run(edition, query, visitor)
    )
