"""What all requests to one server share, and what a route asks of it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from http import HTTPStatus
from typing import TypeVar, cast

from anyio import to_thread
from pyoxigraph import Quad
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.config.tables import ServerSettings
from scholarcat.release.files import UnindexedError
from scholarcat.release.reader import Release
from scholarcat.sparql.admission import Admission, visitor_at
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer, negotiate
from scholarcat.sparql.messages import Query
from scholarcat.sparql.pool import Served, Visitor, WorkerPool
from scholarcat.web.answers import Answers, entity_tag
from scholarcat.web.linked_data.graphs import Graph, reading_store
from scholarcat.web.linked_data.terms import graph_answer

RELEASE_KEY = "scholarcat.release"
TIME_KEY = "scholarcat.time"

# Threads share one interpreter with the event loop: more would only slow it.
_DOCUMENT_THREADS = 3
_DOCUMENT_QUEUE = 256
_LISTS = 32

_Result = TypeVar("_Result")


ON_OFFER = (
    "This server answers from an external store. It offers SPARQL at /sparql, nodes as RDF at "
    "their addresses and at /describe?iri=, and saved questions at /query?format=csv&question=. "
    "It has no pages, citations, search, feed, OAI-PMH or downloads."
)


def not_on_offer() -> RefusalError:
    return RefusalError(HTTPStatus.NOT_IMPLEMENTED, ON_OFFER)


class Site:
    def __init__(self, settings: ServerSettings, *, is_external: bool = False) -> None:
        self.settings = settings
        self.is_external = is_external
        """Whether the graph is in an external store, and not in a release."""
        self.answers = Answers(settings)
        self.workers = WorkerPool(settings, is_external=is_external)
        # Documents have a queue of their own, so that busy query workers do not hold them up.
        self.documents = Admission(_DOCUMENT_THREADS, _DOCUMENT_QUEUE)
        # The editor's results can be large, so they wait in short queues and take no page's place.
        self.tables = Admission(1, settings.workers)
        self.spreadsheets = Admission(1, settings.workers)
        self.bibliographies = Admission(2, _LISTS)
        self.lists = Admission(_LISTS, _LISTS)
        self.list_turn = asyncio.Lock()
        """The lists that are being sent take turns at one thread."""


def site_of(request: Request) -> Site:
    return cast(Site, request.app.state.site)


def served_to(request: Request) -> Served:
    """The one state of the graph that this request reads, held until its answer is sent."""
    return cast(Served, request.scope[RELEASE_KEY])


def release_of(request: Request) -> Release:
    """The same, for a route that exists only where a release is served."""
    return cast(Release, served_to(request))


def asked_at(request: Request) -> datetime:
    """A time before the request got its release, so that any later release has later times."""
    return cast(datetime, request.scope[TIME_KEY])


def visitor_address(request: Request) -> str:
    return visitor_at(request.client.host if request.client else "")


def accept_header(request: Request) -> str:
    return ",".join(request.headers.getlist("accept"))


def offer_for(request: Request, offers: Sequence[Offer] = GRAPH_OFFERS) -> Offer:
    return negotiate(offers, accept_header(request), request.query_params.getlist("format"))


async def read_body(request: Request, most_bytes: int) -> bytearray | None:
    """None as soon as it is longer."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                return None
    except ClientDisconnect:
        raise bad_request("The client closed the connection.") from None
    return body


async def in_thread(
    request: Request, work: Callable[[], _Result], queue: Admission | None = None
) -> _Result:
    async with (queue or site_of(request).documents).place(visitor_address(request)):
        try:
            return await to_thread.run_sync(work)
        except UnindexedError as error:
            raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, f"The {error}.") from None


async def run_in_worker(request: Request, query: Query) -> Answer:
    visitor = Visitor(visitor_address(request), request.is_disconnected)
    return await site_of(request).workers.run(served_to(request), query, visitor)


async def with_graph(request: Request, work: Callable[[Graph], _Result]) -> _Result:
    """Read the graph in a thread, wherever it is kept."""
    site, served = site_of(request), served_to(request)

    def read() -> _Result:
        if isinstance(served, Release):
            return work(served)
        with reading_store(served, site.settings.query_timeout) as graph:
            return work(graph)

    return await in_thread(request, read)


async def respond_with_document(
    request: Request, question: object, write: Callable[[Graph], Answer]
) -> Response:
    """`question` and the state of the graph must determine the document."""
    tag = entity_tag(served_to(request), question)
    return await site_of(request).answers.respond(request, tag, lambda: with_graph(request, write))


async def respond_with_triples(
    request: Request, question: object, offer: Offer, state: Callable[[Graph], Iterable[Quad]]
) -> Response:
    return await respond_with_document(
        request, (question, offer), lambda graph: graph_answer(state(graph), offer)
    )
