"""The front page, the report, the editor and the other pages that have an address of their own."""

from functools import partial
from http import HTTPStatus

from fastapi import Response

from scholarcat.base.errors import RefusalError, bad_request, not_found
from scholarcat.exports.spreadsheets import XLSX_TYPE
from scholarcat.exports.statistics import ours_by_default
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, Offer
from scholarcat.web.answers import as_download, revalidated
from scholarcat.web.linked_data.descriptions import describe, signposts
from scholarcat.web.linked_data.graphs import Graph, with_details
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages import overview_pages
from scholarcat.web.pages.look import POLICY
from scholarcat.web.pages.quality_pages import finding_page, quality_page
from scholarcat.web.pages.query_page import Asked, query_of, query_page, read_asked, result_csv
from scholarcat.web.pages.search_page import read_selection
from scholarcat.web.routes.declaring import (
    SELECTION_PARAMETERS,
    Page,
    Router,
    format_parameter,
    media_types,
)
from scholarcat.web.site import HTML, POLICY_HEADER, SiteRequest

router = Router()

_HOME_OFFERS = (HTML, *GRAPH_OFFERS)
_REPORT_OFFERS = (HTML, Offer(XLSX_TYPE, XLSX_TYPE, ("xlsx",)))
_XML = "application/xml"


@router.readable("/", "The front page, or the catalogue as RDF", media_types(_HOME_OFFERS))
async def home(request: SiteRequest) -> Response:
    if (offer := request.offer(_HOME_OFFERS)) is HTML:
        return await request.page("home", overview_pages.home_page)

    def write(graph: Graph) -> Answer:
        base_iri, catalogue = graph.manifest.base_iri, describe(graph, graph.catalogue, 1)
        quads = [*catalogue.quads, *with_details(graph, [base_iri])]
        return graph_answer(quads, offer, signposts(catalogue, base_iri, graph.address))

    return await request.document(("home", offer), write)


@router.readable(
    "/statistics",
    "The annual report of a selection",
    media_types(_REPORT_OFFERS),
    parameters=[*SELECTION_PARAMETERS, format_parameter(_REPORT_OFFERS)],
)
async def statistics(request: SiteRequest) -> Response:
    asked = read_selection(request.query_params.multi_items(), ("format",))
    offer = request.offer(_REPORT_OFFERS)
    write = overview_pages.statistics_page if offer is HTML else overview_pages.statistics_workbook
    response = await request.page(
        ("statistics", asked),
        lambda visit: write(visit, ours_by_default(visit.release, asked)),
        offer.label,
    )
    name = "-".join(["report", *asked.values("year")[:1]])
    return response if offer is HTML else as_download(response, f"{name}.xlsx")


@router.readable("/quality")
async def quality(request: SiteRequest, finding: str = "", page: Page = 1) -> Response:
    if not request.site.look.settings.quality:
        raise not_found("This catalogue has no quality page.")
    write = partial(finding_page, name=finding, page=page) if finding else quality_page
    return await request.page(("quality", finding, page), write)


@router.readable("/assets/{name}")
async def asset(request: SiteRequest, name: str) -> Response:
    look = request.site.look
    if not (found := look.assets.get(name)):
        raise not_found("The site has no such file.")
    respond = partial(Response, found.body, media_type=found.media_type)
    return revalidated(request, f'"{look.fingerprint}"', respond)


@router.readable("/sitemap.xml")
async def sitemap(request: SiteRequest) -> Response:
    return await request.page("sitemap", overview_pages.sitemap_index, _XML)


@router.readable("/sitemap-{part}.xml")
async def part_of_sitemap(request: SiteRequest, part: int) -> Response:
    write = partial(overview_pages.sitemap_part, part=part)
    return await request.page(("sitemap", str(part)), write, _XML)


@router.readable("/robots.txt")
async def robots_txt(request: SiteRequest) -> Response:
    return Response(overview_pages.robots(request.release.address), media_type="text/plain")


@router.readable("/query")
async def query(request: SiteRequest) -> Response:
    look = request.site.look
    asked = read_asked(request.query_params, look)
    if request.query_params.get("format") == "csv":
        return await respond_with_csv(request, asked)
    answer, problem = None, asked.fault
    status: int = HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK
    try:
        answer = await _run(request, asked, is_whole=False) if asked.is_complete else None
    except RefusalError as refusal:
        status, problem = refusal.status, refusal.message
    response = await request.uncached(
        lambda: Answer(query_page(request.visit, asked, answer, problem), HTML.label),
        request.site.tables if answer else None,
    )
    response.status_code = status
    response.headers[POLICY_HEADER] = look.yasgui_policy if look.settings.yasgui else POLICY
    return response


async def _run(request: SiteRequest, asked: Asked, *, is_whole: bool) -> Answer:
    most = request.site.settings.max_query_kb
    if len(asked.question.text.encode()) > most * 1024:
        raise RefusalError(HTTPStatus.REQUEST_URI_TOO_LONG, f"The query is longer than {most} kB.")
    query = await request.with_graph(partial(query_of, asked, is_whole=is_whole))
    return await request.in_worker(query)


async def respond_with_csv(request: SiteRequest, asked: Asked) -> Response:
    if not asked.is_complete:
        raise bad_request(asked.fault or "Give a query, and the parameters that it needs.")
    write = partial(result_csv, await _run(request, asked, is_whole=True))
    return as_download(await request.uncached(write, request.site.spreadsheets), "results.csv")
