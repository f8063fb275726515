"""What all requests to one server share, and what a route can ask of its request."""

import asyncio
import logging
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
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer, best_offer, negotiate
from scholarcat.sparql.messages import Query
from scholarcat.sparql.pool import Served, Visitor, WorkerPool
from scholarcat.web.answers import Answers, entity_tag
from scholarcat.web.linked_data.graphs import Graph, reading_store
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import POLICY, Look
from scholarcat.web.pages.visit import FaultyTemplateError, Visit

logger = logging.getLogger(__name__)

RELEASE_KEY = "scholarcat.release"
TIME_KEY = "scholarcat.time"
HTML = Offer("text/html", "text/html", ("html",))
POLICY_HEADER = "Content-Security-Policy"

# Threads share one interpreter with the event loop: more would only slow it.
_DOCUMENT_THREADS = 3
_DOCUMENT_QUEUE = 256
_LISTS = 32

_Result = TypeVar("_Result")


class Site:
    def __init__(self, settings: ServerSettings, look: Look, workers: WorkerPool) -> None:
        self.settings = settings
        self.look = look
        self.workers = workers
        self.answers = Answers(settings)
        # Documents have a queue of their own, so that busy query workers do not hold them up.
        self.documents = Admission(_DOCUMENT_THREADS, _DOCUMENT_QUEUE)
        # The editor's results can be large, so they wait in short queues and take no page's place.
        self.tables = Admission(1, settings.workers)
        self.spreadsheets = Admission(1, settings.workers)
        self.bibliographies = Admission(2, _LISTS)
        self.lists = Admission(_LISTS, _LISTS)
        self.list_turn = asyncio.Lock()
        """The lists that are being sent take turns at one thread."""


class SiteRequest(Request):
    """What every route is given. It keeps nothing but its scope, which lets go of the release."""

    @property
    def site(self) -> Site:
        return cast(Site, self.app.state.site)

    @property
    def served(self) -> Served:
        """The one state of the graph that this request reads, held until its answer is sent."""
        return cast(Served, self.scope[RELEASE_KEY])

    @property
    def release(self) -> Release:
        """The same, for a route that exists only where a release is served."""
        return cast(Release, self.served)

    @property
    def time(self) -> datetime:
        """One before the request got its release, so that any later release has later times."""
        return cast(datetime, self.scope[TIME_KEY])

    @property
    def visitor(self) -> str:
        return visitor_at(self.client.host if self.client else "")

    @property
    def path(self) -> str:
        """Still encoded, to tell an IRI's own percent-encoding from the client's."""
        return str(self.scope["raw_path"].decode().removeprefix("/"))

    @property
    def visit(self) -> Visit:
        return Visit(self.release, self.site.look, Links(self.release.manifest.base_iri, self.path))

    @property
    def accept(self) -> str:
        return ",".join(self.headers.getlist("accept"))

    @property
    def formats(self) -> list[str]:
        return self.query_params.getlist("format")

    def offer(self, offers: Sequence[Offer] = GRAPH_OFFERS) -> Offer:
        return negotiate(offers, self.accept, self.formats)

    @property
    def prefers_html(self) -> bool:
        """Only a client that likes HTML better than any RDF does."""
        return best_offer((*GRAPH_OFFERS, HTML), self.accept, self.formats) is HTML

    @property
    def gets_pages(self) -> bool:
        """An external store has none."""
        return isinstance(self.served, Release) and self.prefers_html

    async def body_within(self, most_bytes: int) -> bytearray | None:
        """None as soon as it is longer."""
        body = bytearray()
        try:
            async for chunk in self.stream():
                body += chunk
                if len(body) > most_bytes:
                    return None
        except ClientDisconnect:
            raise bad_request("The client closed the connection.") from None
        return body

    async def in_thread(
        self, work: Callable[[], _Result], queue: Admission | None = None
    ) -> _Result:
        try:
            async with (queue or self.site.documents).place(self.visitor):
                return await to_thread.run_sync(work)
        except UnindexedError as error:
            raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, f"The {error}.") from None
        except FaultyTemplateError as error:
            logger.error("error: %s", error)
            message = "This page's template has a fault; the server's log names it."
            raise RefusalError(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None

    async def in_worker(self, query: Query) -> Answer:
        visitor = Visitor(self.visitor, self.is_disconnected)
        return await self.site.workers.run(self.served, query, visitor)

    async def with_graph(self, work: Callable[[Graph], _Result]) -> _Result:
        """Read the graph in a thread, wherever it is kept."""

        def read() -> _Result:
            if isinstance(self.served, Release):
                return work(self.served)
            with reading_store(self.served, self.site.settings.query_timeout) as graph:
                return work(graph)

        return await self.in_thread(read)

    async def document(self, question: object, write: Callable[[Graph], Answer]) -> Response:
        """`question` and the state of the graph must determine it."""
        tag = entity_tag(self.served, question)
        return await self.site.answers.respond(self, tag, lambda: self.with_graph(write))

    async def triples(
        self, question: object, offer: Offer, state: Callable[[Graph], Iterable[Quad]]
    ) -> Response:
        return await self.document((question, offer), lambda one: graph_answer(state(one), offer))

    async def page(
        self,
        question: object,
        write: Callable[[Visit], bytes | Answer],
        media_type: str = HTML.label,
        queue: Admission | None = None,
    ) -> Response:
        """Whatever the site shows. `question`, the release and the look must determine it."""
        visit = self.visit
        # Findings and the date can change while the graph stays the same.
        state = visit.release.name, visit.release.manifest.built, visit.look.fingerprint
        tag = entity_tag(visit.release, "page", state, visit.links.root, question, media_type)

        def answer() -> Answer:
            written = write(visit)
            return written if isinstance(written, Answer) else Answer(written, media_type)

        response = await self.site.answers.respond(self, tag, lambda: self.in_thread(answer, queue))
        response.headers[POLICY_HEADER] = POLICY
        return response

    async def uncached(
        self, write: Callable[[], Answer], queue: Admission | None = None
    ) -> Response:
        return await self.site.answers.respond(self, None, lambda: self.in_thread(write, queue))
