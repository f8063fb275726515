"""The SPARQL endpoint, after the SPARQL 1.1 query protocol."""

import re
from email.message import Message
from functools import partial
from http import HTTPStatus
from urllib.parse import parse_qs

from fastapi import Response
from pyoxigraph import NamedNode
from starlette.responses import RedirectResponse

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.evaluation import read_only
from scholarcat.sparql.federation import may_federate
from scholarcat.sparql.formats import GRAPH_OFFERS, RESULTS_OFFERS, best_offer, check_formats
from scholarcat.sparql.messages import Query
from scholarcat.web.answers import entity_tag
from scholarcat.web.linked_data.self_description import service_description
from scholarcat.web.routes.declaring import (
    Router,
    documented,
    format_parameter,
    media_types,
    parameter,
)
from scholarcat.web.site import SiteRequest

FORM = "application/x-www-form-urlencoded"
DIRECT = "application/sparql-query"
_UPDATE = "application/sparql-update"

_OFFERS = RESULTS_OFFERS + GRAPH_OFFERS
_UTF_8 = ("utf-8", "utf8", "us-ascii")
_MAX_PARAMETERS = 200
# Also matches inside strings and names; such a query merely goes uncached.
_VOLATILE = re.compile(r"(?:now|rand|uuid|bnode)\s*+[(#]", re.IGNORECASE)

_Parameters = dict[str, list[str]]


async def read_query(request: SiteRequest, settings: ServerSettings) -> Query | None:
    """Give None for a GET without a query, which asks for the service description."""
    parameters = _parse_form(request.scope["query_string"])
    if request.method == "POST":
        for name, values in (await _posted(request, settings)).items():
            parameters.setdefault(name, []).extend(values)
    if "update" in parameters:
        raise read_only()
    texts = parameters.get("query", [])
    if not texts and request.method != "POST":
        return None
    if len(texts) != 1:
        raise bad_request(f"Send exactly one query; the request has {len(texts)}.")
    if len(texts[0].encode()) > settings.max_query_kb * 1024:
        raise _too_long(request, settings)
    accept, formats = request.accept, parameters.get("format", [])
    check_formats(_OFFERS, formats)
    return Query(
        text=texts[0].removeprefix("\ufeff"),
        default_graphs=_graph_names(parameters, "default-graph-uri"),
        named_graphs=_graph_names(parameters, "named-graph-uri"),
        results_offer=best_offer(RESULTS_OFFERS, accept, formats),
        graph_offer=best_offer(GRAPH_OFFERS, accept, formats),
    )


def is_repeatable(query: Query, settings: ServerSettings) -> bool:
    """Tell whether the answer depends on the release alone."""
    return not (_VOLATILE.search(query.text) or (settings.federation and may_federate(query.text)))


async def _posted(request: SiteRequest, settings: ServerSettings) -> _Parameters:
    header = Message()
    header["Content-Type"] = request.headers.get("content-type", "")
    media_type = header.get_content_type()
    if media_type == _UPDATE:
        raise read_only()
    if media_type not in (FORM, DIRECT) or header.get_content_charset("utf-8") not in _UTF_8:
        raise RefusalError(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Post a query as {FORM} or {DIRECT}, in UTF-8."
        )
    # Percent-encoding can triple a query, and other parameters come with it.
    if (body := await request.body_within(4 * settings.max_query_kb * 1024)) is None:
        raise _too_long(request, settings)
    return _parse_form(body) if media_type == FORM else {"query": [_decode(body)]}


def _decode(content: bytes | bytearray) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise bad_request("The request is not in UTF-8.") from None


def _parse_form(content: bytes | bytearray) -> _Parameters:
    try:
        return parse_qs(
            _decode(content),
            keep_blank_values=True,
            errors="strict",
            max_num_fields=_MAX_PARAMETERS,
        )
    except UnicodeDecodeError:
        raise bad_request("A parameter is not in UTF-8.") from None
    except ValueError:
        raise bad_request(f"The request has more than {_MAX_PARAMETERS} parameters.") from None


def _graph_names(parameters: _Parameters, name: str) -> tuple[str, ...]:
    """Forms send an empty field for "none". A graph named twice would give each row twice."""
    try:
        return tuple({NamedNode(iri).value: None for iri in parameters.get(name, ()) if iri})
    except ValueError as error:
        raise bad_request(f"{name} is not an absolute IRI: {error}") from None


def _too_long(request: SiteRequest, settings: ServerSettings) -> RefusalError:
    is_post = request.method == "POST"
    return RefusalError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE if is_post else HTTPStatus.REQUEST_URI_TOO_LONG,
        f"The query is longer than {settings.max_query_kb} kB (setting: max_query_kb).",
    )


router = Router()

_MEDIA_TYPES = media_types(_OFFERS)
_TEXT = {"type": "string", "examples": ["SELECT ?title { ?work dct:title ?title } LIMIT 10"]}
_IRIS = {"type": "array", "items": {"type": "string", "format": "iri"}}
_QUERY = parameter("query", "The query. Without it, the service is described.", **_TEXT)
_OPTIONS = [
    parameter("default-graph-uri", "Replaces the query's FROM.", **_IRIS),
    parameter("named-graph-uri", "Replaces the query's FROM NAMED.", **_IRIS),
    format_parameter(_OFFERS),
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
@router.readable("/sparql", "Run a query", _MEDIA_TYPES, parameters=[_QUERY, *_OPTIONS])
async def sparql(request: SiteRequest) -> Response:
    site, served = request.site, request.served
    query = await read_query(request, site.settings)
    if query is None and request.gets_pages:
        editor = f"{request.visit.links.root}query"
        return RedirectResponse(editor, HTTPStatus.SEE_OTHER, {"Vary": "Accept"})
    if query is None:
        federates = bool(site.settings.federation)
        state = partial(service_description, federates=federates)
        return await request.triples(("service", federates), request.offer(), state)
    tag = entity_tag(served, query) if is_repeatable(query, site.settings) else None
    return await site.answers.respond(request, tag, lambda: request.in_worker(query))
