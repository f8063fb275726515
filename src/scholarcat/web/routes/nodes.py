"""Looking up the nodes of the graph."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scholarcat.base.errors import bad_request
from scholarcat.rdf.formats import FORMATS
from scholarcat.sparql.formats import GRAPH_OFFERS, Offer, best_offer, negotiate
from scholarcat.sparql.store_evaluation import not_on_offer
from scholarcat.values.urls import is_iri
from scholarcat.web.answers import REVALIDATE, Answer
from scholarcat.web.linked_data.addresses import (
    REGISTRIES,
    address_of,
    iris_at,
    with_parameter,
)
from scholarcat.web.linked_data.descriptions import MovedError, describe, find_node
from scholarcat.web.linked_data.nodes import Nodes
from scholarcat.web.linked_data.signposting import signposts
from scholarcat.web.linked_data.writing import graph_answer
from scholarcat.web.pages.routes import NODE_OFFERS, respond_with_node
from scholarcat.web.protocol import accept_header
from scholarcat.web.routes.declaring import GRAPH_TYPES, Page, parameter, readable
from scholarcat.web.site import edition_of, respond_from_nodes, site_of

router = APIRouter()

_MEDIA_TYPES = (*GRAPH_TYPES, *(offer.label for offer in NODE_OFFERS))
_FORMAT = parameter(
    "format",
    "Overrides the Accept header. Only a work has the formats of citations.",
    enum=[*(format.name for format in FORMATS), *(offer.names[0] for offer in NODE_OFFERS)],
)
_Iri = Annotated[
    str, Query(description="The IRI of the node.", examples=["https://ror.org/04aj4c181"])
]


@readable(router, "/describe", "Describe any node", _MEDIA_TYPES, parameters=[_FORMAT])
async def describe_iri(request: Request, iri: _Iri, page: Page = 1) -> Response:
    if not is_iri(iri):
        raise bad_request("iri must be an absolute IRI, percent-encoded as a parameter.")
    return await look_up(request, [iri], page)


async def describe_path(request: Request, page: Page = 1) -> Response:
    # The decoded path cannot tell an IRI's own percent-encoding from the request's.
    path = request.scope["raw_path"].decode().removeprefix("/")
    return await look_up(request, iris_at(path, edition_of(request).manifest.base_iri), page)


def _declare_paths() -> None:
    rest = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    folders = {f"/{name}/": namespace for name, namespace in REGISTRIES.items()}
    for folder, namespace in (folders | {"/": "the base IRI"}).items():
        summary = f"Describe a node under {namespace}"
        declare = readable(
            router, f"{folder}{{id:path}}", summary, _MEDIA_TYPES, parameters=[rest, _FORMAT]
        )
        declare(describe_path)


_declare_paths()


async def look_up(request: Request, candidates: list[str], page: int = 1) -> Response:
    offer = _offer(request)

    def write(reader: Nodes) -> Answer:
        description = describe(reader, find_node(reader, candidates), page)
        return graph_answer(
            description.quads, offer, signposts(description, reader.base_iri, reader.address)
        )

    try:
        if offer in NODE_OFFERS:
            return await respond_with_node(request, candidates, page, offer)
        return await respond_from_nodes(request, ("node", candidates, page, offer), write)
    except MovedError as moved:
        return _redirect(request, moved.successor)


def _offer(request: Request) -> Offer:
    accept, formats = accept_header(request), request.query_params.getlist("format")
    offer = negotiate((*GRAPH_OFFERS, *NODE_OFFERS), accept, formats)
    if offer not in NODE_OFFERS or not site_of(request).is_external:
        return offer
    # A browser makes do with Turtle.
    if any(formats) or not (instead := best_offer(GRAPH_OFFERS, accept)):
        raise not_on_offer()
    return instead


def _redirect(request: Request, successor: str) -> Response:
    """The location is relative, so it holds under whatever name the server was reached."""
    address = address_of(successor, edition_of(request).manifest.base_iri)
    if format := request.query_params.get("format"):
        address = with_parameter(address, "format", format)
    to_root = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    # A rollback can undo the move, so browsers must not remember it for ever.
    headers = {"Location": to_root + address, "Vary": "Accept", **REVALIDATE}
    return Response(status_code=HTTPStatus.MOVED_PERMANENTLY, headers=headers)
