"""What all requests to one server share, and what a route asks of it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TypeVar, cast

from anyio import to_thread
from pyoxigraph import Quad
from starlette.requests import Request
from starlette.responses import Response

from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.admission import Admission, visitor_at
from scholarcat.sparql.formats import GRAPH_OFFERS, Offer, negotiate
from scholarcat.sparql.pool import WorkerPool
from scholarcat.web.answers import Answer, Answers, entity_tag
from scholarcat.web.edition import Edition
from scholarcat.web.linked_data.nodes import Nodes
from scholarcat.web.linked_data.reader import Reader, reading
from scholarcat.web.linked_data.store_reader import reading_store
from scholarcat.web.linked_data.writing import graph_answer
from scholarcat.web.protocol import accept_header

RELEASE_KEY = "scholarcat.release"

# Threads share one interpreter with the event loop: more would only slow it.
_DOCUMENT_THREADS = 3
_DOCUMENT_QUEUE = 256

_Result = TypeVar("_Result")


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


def site_of(request: Request) -> Site:
    return cast(Site, request.app.state.site)


def edition_of(request: Request) -> Edition:
    """The one state of the graph that this request reads, held until its answer is sent."""
    return cast(Edition, request.scope[RELEASE_KEY])


def release_of(request: Request) -> Release:
    """The same, for a route that exists only where a release is served."""
    return cast(Release, edition_of(request))


def visitor_address(request: Request) -> str:
    return visitor_at(request.client.host if request.client else "")


def graph_offer(request: Request) -> Offer:
    return negotiate(GRAPH_OFFERS, accept_header(request), request.query_params.getlist("format"))


async def with_nodes(request: Request, work: Callable[[Nodes], _Result]) -> _Result:
    """Read the graph in a thread, wherever it is kept."""
    site, edition = site_of(request), edition_of(request)

    def read() -> _Result:
        with _reading(edition, site.settings) as nodes:
            return work(nodes)

    async with site.documents.place(visitor_address(request)):
        return await to_thread.run_sync(read)


def _reading(edition: Edition, settings: ServerSettings) -> AbstractContextManager[Nodes]:
    if isinstance(edition, Release):
        return reading(edition)
    return reading_store(edition, settings.query_timeout)


async def respond_from_nodes(
    request: Request, question: object, write: Callable[[Nodes], Answer]
) -> Response:
    """`question` and the edition must determine the document."""
    tag = entity_tag(edition_of(request), question)
    return await site_of(request).answers.respond(request, tag, lambda: with_nodes(request, write))


async def respond_with_document(
    request: Request, question: object, write: Callable[[Reader], Answer]
) -> Response:
    """The same, for a route that exists only where a release is served."""
    return await respond_from_nodes(request, question, lambda nodes: write(cast(Reader, nodes)))


async def respond_with_graph(
    request: Request, question: object, offer: Offer, state: Callable[[Reader], Iterable[Quad]]
) -> Response:
    return await respond_with_document(
        request, (question, offer), lambda reader: graph_answer(state(reader), offer)
    )
