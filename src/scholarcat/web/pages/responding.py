"""Answering a request with a page: in a thread, from the cache, and under a strict policy."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar, cast

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from scholarcat.base.errors import RefusalError
from scholarcat.sparql.admission import Admission
from scholarcat.sparql.formats import GRAPH_OFFERS, Offer, best_offer
from scholarcat.web.answers import Answer, entity_tag
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import POLICY, Look
from scholarcat.web.pages.visit import FaultyTemplateError, UnindexedError, Visit, render, visiting
from scholarcat.web.protocol import accept_header
from scholarcat.web.site import release_of, site_of, visitor_address

logger = logging.getLogger(__name__)

HTML = Offer("text/html", "text/html", ("html",))
POLICY_HEADER = "Content-Security-Policy"

_Result = TypeVar("_Result")


def look_of(request: Request) -> Look:
    return cast(Look, request.app.state.look)


def links_of(request: Request) -> Links:
    path = request.scope["raw_path"].decode().removeprefix("/")
    return Links(release_of(request).manifest.base_iri, path)


def wants_page(request: Request) -> bool:
    """Only a client that likes HTML better than any RDF gets it."""
    formats = request.query_params.getlist("format")
    return best_offer((*GRAPH_OFFERS, HTML), accept_header(request), formats) is HTML


async def in_thread(
    request: Request, work: Callable[[Visit], _Result], queue: Admission | None = None
) -> _Result:
    release, look, links = release_of(request), look_of(request), links_of(request)

    def run() -> _Result:
        try:
            with visiting(release, look, links) as visit:
                return work(visit)
        except UnindexedError as error:
            raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, f"The {error}.") from None
        except FaultyTemplateError as error:
            logger.error("error: %s", error)
            message = "This page's template has a fault; the server's log names it."
            raise RefusalError(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None

    async with (queue or site_of(request).documents).place(visitor_address(request)):
        return await to_thread.run_sync(run)


async def respond(request: Request, question: object, write: Callable[[Visit], Answer]) -> Response:
    """`question` must determine the answer, together with the release and the look."""
    release = release_of(request)
    # Findings and the date can change while the graph stays the same.
    edition = release.name, release.manifest.built, look_of(request).fingerprint
    tag = entity_tag(release, "page", edition, links_of(request).root, question)
    response = await site_of(request).answers.respond(
        request, tag, lambda: in_thread(request, write)
    )
    response.headers[POLICY_HEADER] = POLICY
    return response


async def respond_with_page(
    request: Request, question: object, write: Callable[[Visit], bytes]
) -> Response:
    return await respond(request, question, lambda visit: Answer(write(visit), HTML.label))


def refusal_page(request: Request, refusal: RefusalError) -> Response:
    heading = HTTPStatus(refusal.status).phrase.capitalize()
    context = release_of(request), look_of(request), links_of(request)
    page = render(*context, "refusal.html", heading=heading, message=refusal.message)
    return HTMLResponse(page, refusal.status, {POLICY_HEADER: POLICY, "Cache-Control": "no-store"})
