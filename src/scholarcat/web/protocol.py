"""Reading a request of the SPARQL 1.1 query protocol."""

import re
from email.message import Message
from http import HTTPStatus
from urllib.parse import parse_qs

from pyoxigraph import NamedNode
from starlette.requests import ClientDisconnect, Request

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.evaluation import read_only
from scholarcat.sparql.federation import may_federate
from scholarcat.sparql.formats import GRAPH_OFFERS, RESULTS_OFFERS, best_offer, check_formats
from scholarcat.sparql.messages import Query

FORM = "application/x-www-form-urlencoded"
DIRECT = "application/sparql-query"
_UPDATE = "application/sparql-update"

_UTF_8 = ("utf-8", "utf8", "us-ascii")
_MAX_PARAMETERS = 200
# Also matches inside strings and names; such a query merely goes uncached.
_VOLATILE = re.compile(r"(?:now|rand|uuid|bnode)\s*+[(#]", re.IGNORECASE)

_Parameters = dict[str, list[str]]


async def read_query(request: Request, settings: ServerSettings) -> Query | None:
    """Give None for a GET without a query, which asks for the service description."""
    parameters = _parse_form(request.scope["query_string"])
    if request.method == "POST":
        for name, values in (await _read_body(request, settings)).items():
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
    accept, formats = accept_header(request), parameters.get("format", [])
    check_formats(RESULTS_OFFERS + GRAPH_OFFERS, formats)
    return Query(
        text=texts[0].removeprefix("\ufeff"),
        default_graphs=_graph_names(parameters, "default-graph-uri"),
        named_graphs=_graph_names(parameters, "named-graph-uri"),
        results_offer=best_offer(RESULTS_OFFERS, accept, formats),
        graph_offer=best_offer(GRAPH_OFFERS, accept, formats),
    )


def accept_header(request: Request) -> str:
    return ",".join(request.headers.getlist("accept"))


def is_repeatable(query: Query, settings: ServerSettings) -> bool:
    """Tell whether the answer depends on the release alone."""
    return not (_VOLATILE.search(query.text) or (settings.federation and may_federate(query.text)))


async def _read_body(request: Request, settings: ServerSettings) -> _Parameters:
    header = Message()
    header["Content-Type"] = request.headers.get("content-type", "")
    media_type = header.get_content_type()
    if media_type == _UPDATE:
        raise read_only()
    if media_type not in (FORM, DIRECT) or header.get_content_charset("utf-8") not in _UTF_8:
        raise RefusalError(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Post a query as {FORM} or {DIRECT}, in UTF-8."
        )
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            # Percent-encoding can triple a query, and other parameters come with it.
            if len(body) > 4 * settings.max_query_kb * 1024:
                raise _too_long(request, settings)
    except ClientDisconnect:
        raise bad_request("The client closed the connection.") from None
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


def _too_long(request: Request, settings: ServerSettings) -> RefusalError:
    is_post = request.method == "POST"
    return RefusalError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE if is_post else HTTPStatus.REQUEST_URI_TOO_LONG,
        f"The query is longer than {settings.max_query_kb} kB (setting: max_query_kb).",
    )
