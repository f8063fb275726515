"""The addresses of the site. A page is made in a thread, cached, and sent under a strict policy."""

import logging
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import TypeVar, cast

from fastapi import APIRouter, Request, Response
from starlette.responses import HTMLResponse

from scholarcat.base.errors import RefusalError, bad_request, not_found
from scholarcat.exports.citations import CITATIONS, file_name
from scholarcat.exports.spreadsheets import XLSX_TYPE
from scholarcat.exports.statistics import ours_by_default
from scholarcat.release.selection import FACETS, SWITCHES
from scholarcat.sparql.admission import Admission
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer, best_offer
from scholarcat.web.answers import REVALIDATE, already_held, entity_tag
from scholarcat.web.linked_data.descriptions import MovedError, find_node, signposts
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.listing import read_selection
from scholarcat.web.pages.look import POLICY, Look
from scholarcat.web.pages.node_pages import node_page, outline
from scholarcat.web.pages.overview_pages import robots, sitemap_index, sitemap_part
from scholarcat.web.pages.quality_pages import finding_page, quality_page
from scholarcat.web.pages.query_page import Asked, query_of, query_page, read_asked, result_csv
from scholarcat.web.pages.search_page import (
    main_iri,
)
from scholarcat.web.pages.statistics_page import statistics_page, statistics_workbook
from scholarcat.web.pages.visit import FaultyTemplateError, Visit
from scholarcat.web.routes.declaring import Page, parameter, readable
from scholarcat.web.site import (
    accept_header,
    in_thread,
    offer_for,
    release_of,
    run_in_worker,
    site_of,
    with_graph,
)

logger = logging.getLogger(__name__)

HTML = Offer("text/html", "text/html", ("html",))
POLICY_HEADER = "Content-Security-Policy"

_Result = TypeVar("_Result")

router = APIRouter()
_page = partial(router.api_route, methods=["GET", "HEAD"], include_in_schema=False)

NODE_OFFERS = (HTML, *CITATIONS)

_XLSX = Offer(XLSX_TYPE, XLSX_TYPE, ("xlsx",))
_XML = "application/xml"
SELECTION_PARAMETERS = [
    parameter("q", "Words, all of which must occur, or a citation."),
    *(
        parameter(name, f"{one.help}.", **({"enum": list(one.labels)} if one.labels else {}))
        for name, one in (FACETS | SWITCHES).items()
    ),
]


def look_of(request: Request) -> Look:
    return cast(Look, request.app.state.look)


def links_of(request: Request) -> Links:
    path = request.scope["raw_path"].decode().removeprefix("/")
    return Links(release_of(request).manifest.base_iri, path)


def _visit(request: Request) -> Visit:
    return Visit(release_of(request), look_of(request), links_of(request))


def wants_page(request: Request) -> bool:
    """Only a client that likes HTML better than any RDF gets it."""
    formats = request.query_params.getlist("format")
    return best_offer((*GRAPH_OFFERS, HTML), accept_header(request), formats) is HTML


async def with_visit(
    request: Request, work: Callable[[Visit], _Result], queue: Admission | None = None
) -> _Result:
    visit = _visit(request)

    def run() -> _Result:
        try:
            return work(visit)
        except FaultyTemplateError as error:
            logger.error("error: %s", error)
            message = "This page's template has a fault; the server's log names it."
            raise RefusalError(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None

    return await in_thread(request, run, queue)


async def respond(
    request: Request,
    question: object,
    write: Callable[[Visit], Answer],
    queue: Admission | None = None,
) -> Response:
    """`question` must determine the answer, together with the release and the look."""
    release = release_of(request)
    # Findings and the date can change while the graph stays the same.
    state = release.name, release.manifest.built, look_of(request).fingerprint
    tag = entity_tag(release, "page", state, links_of(request).root, question)
    response = await site_of(request).answers.respond(
        request, tag, lambda: with_visit(request, write, queue)
    )
    response.headers[POLICY_HEADER] = POLICY
    return response


async def respond_with_page(
    request: Request, question: object, write: Callable[[Visit], bytes]
) -> Response:
    return await respond(request, question, lambda visit: Answer(write(visit), HTML.label))


def refusal_page(request: Request, refusal: RefusalError) -> Response:
    heading = HTTPStatus(refusal.status).phrase.capitalize()
    page = _visit(request).render("refusal.html", heading=heading, message=refusal.message)
    return HTMLResponse(page, refusal.status, {POLICY_HEADER: POLICY, "Cache-Control": "no-store"})


async def respond_with_node(
    request: Request, candidates: list[str], page: int, offer: Offer
) -> Response:
    """In one of `NODE_OFFERS`. An alias raises `MovedError`, so that a work has one page."""
    parameters = request.query_params.multi_items()

    def write(visit: Visit) -> Answer:
        found = find_node(visit.release, candidates)
        if (iri := main_iri(visit.release, found)) != found:
            raise MovedError(iri)
        if offer is HTML:
            links = signposts(outline(visit, iri), visit.links.base_iri, visit.release.address)
            return Answer(node_page(visit, iri, page, parameters), HTML.label, links)
        if not visit.views.node(iri).is_work:
            raise RefusalError(HTTPStatus.NOT_ACCEPTABLE, "Only a work can be cited.")
        citation = CITATIONS[offer](visit.views.work(iri))
        return Answer(citation.encode(), f"{offer.label}; charset=utf-8")

    response = await respond(request, (candidates, page, offer, parameters), write)
    if offer is not HTML:
        response.headers["Content-Disposition"] = f'attachment; filename="{file_name(offer)}"'
    return response


@readable(
    router,
    "/statistics",
    "The annual report of a selection",
    [HTML.label, _XLSX.label],
    parameters=[
        *SELECTION_PARAMETERS,
        parameter("format", "Overrides the Accept header.", enum=["html", "xlsx"]),
    ],
)
async def statistics(request: Request) -> Response:
    asked = read_selection(request.query_params.multi_items(), ("format",))
    offer = offer_for(request, (HTML, _XLSX))

    def write(visit: Visit) -> Answer:
        writer = statistics_page if offer is HTML else statistics_workbook
        return Answer(writer(visit, ours_by_default(visit.release, asked)), offer.label)

    response = await respond(request, ("statistics", asked, offer), write)
    if offer is _XLSX:
        name = "-".join(["report", *asked.values("year")[:1]])
        response.headers["Content-Disposition"] = f'attachment; filename="{name}.xlsx"'
    return response


@_page("/quality")
async def quality(request: Request, finding: str = "", page: Page = 1) -> Response:
    if not look_of(request).settings.quality:
        raise not_found("This catalogue has no quality page.")
    write = partial(finding_page, name=finding, page=page) if finding else quality_page
    return await respond_with_page(request, ("quality", finding, page), write)


@_page("/assets/{name}")
async def asset(request: Request, name: str) -> Response:
    look = look_of(request)
    if name not in look.assets:
        raise not_found("The site has no such file.")
    headers = {"ETag": f'"{look.fingerprint}"', **REVALIDATE}
    if already_held(request, headers["ETag"]):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    found = look.assets[name]
    return Response(found.body, headers=headers, media_type=found.media_type)


@_page("/sitemap.xml")
async def sitemap(request: Request) -> Response:
    return await respond(request, "sitemap", lambda visit: Answer(sitemap_index(visit), _XML))


@_page("/sitemap-{part}.xml")
async def part_of_sitemap(request: Request, part: int) -> Response:
    question = "sitemap", str(part)
    return await respond(request, question, lambda visit: Answer(sitemap_part(visit, part), _XML))


@_page("/robots.txt")
async def robots_txt(request: Request) -> Response:
    return Response(robots(release_of(request).address), media_type="text/plain")


@_page("/query")
async def query(request: Request) -> Response:
    site, look = site_of(request), look_of(request)
    asked = read_asked(request.query_params, look)
    if request.query_params.get("format") == "csv":
        return await respond_with_csv(request, asked)
    answer, refusal = None, bad_request(asked.fault) if asked.fault else None
    try:
        answer = await _run(request, asked) if asked.is_complete else None
    except RefusalError as error:
        refusal = error.with_traceback(None)

    def write(visit: Visit) -> Answer:
        page = query_page(visit, asked, answer, refusal.message if refusal else "")
        return Answer(page, HTML.label)

    queue = site.tables if answer else None
    response = await site.answers.respond(request, None, lambda: with_visit(request, write, queue))
    response.status_code = refusal.status if refusal else HTTPStatus.OK
    response.headers[POLICY_HEADER] = look.yasgui_policy if look.settings.yasgui else POLICY
    return response


async def _run(request: Request, asked: Asked) -> Answer:
    site = site_of(request)
    if len(asked.question.text.encode()) > site.settings.max_query_kb * 1024:
        message = f"The query is longer than {site.settings.max_query_kb} kB."
        raise RefusalError(HTTPStatus.REQUEST_URI_TOO_LONG, message)
    query = await with_graph(request, partial(query_of, asked))
    return await run_in_worker(request, query)


async def respond_with_csv(request: Request, asked: Asked) -> Response:
    if not asked.is_complete:
        raise bad_request(asked.fault or "Give a query, and the parameters that it needs.")
    site, answer = site_of(request), await _run(request, asked)
    work = partial(in_thread, request, partial(result_csv, answer, asked), site.spreadsheets)
    response = await site.answers.respond(request, None, work)
    response.headers["Content-Disposition"] = 'attachment; filename="results.csv"'
    return response
