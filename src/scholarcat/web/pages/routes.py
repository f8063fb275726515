"""The addresses of the site, and what it answers at the addresses of nodes."""

from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.responses import RedirectResponse

from scholarcat.base.errors import RefusalError, not_found
from scholarcat.exports.citations import CITATIONS, file_name
from scholarcat.release.write.search_index import FACETS
from scholarcat.sparql.formats import Offer, negotiate
from scholarcat.web.answers import REVALIDATE, Answer, already_held
from scholarcat.web.linked_data.descriptions import MovedError, find_node
from scholarcat.web.linked_data.signposting import signposts
from scholarcat.web.pages import overview_pages, query_route
from scholarcat.web.pages.node_pages import node_page, outline
from scholarcat.web.pages.overview_pages import home_page, quality_page
from scholarcat.web.pages.responding import (
    HTML,
    links_of,
    look_of,
    respond,
    respond_with_page,
)
from scholarcat.web.pages.search_page import (
    identified,
    main_iri,
    read_search,
    search_json,
    search_page,
)
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.work import read_work
from scholarcat.web.protocol import accept_header
from scholarcat.web.routes.declaring import Page, parameter, readable
from scholarcat.web.site import release_of

router = APIRouter()
router.include_router(query_route.router)
_page = partial(router.api_route, methods=["GET", "HEAD"], include_in_schema=False)

NODE_OFFERS = (HTML, *CITATIONS)

_JSON = Offer("application/json", "application/json", ("json",))
_XML = "application/xml"
_SEARCH_PARAMETERS = [
    *(
        parameter(facet, "Only works with this value of the facet. May be repeated.")
        for facet in FACETS
    ),
    parameter("format", "Overrides the Accept header.", enum=["html", "json"]),
]


async def respond_with_home(request: Request) -> Response:
    return await respond_with_page(request, "home", home_page)


async def respond_with_node(
    request: Request, candidates: list[str], page: int, offer: Offer
) -> Response:
    """In one of `NODE_OFFERS`. An alias raises `MovedError`, so that a work has one page."""

    def write(visit: Visit) -> Answer:
        found = find_node(visit.reader, candidates)
        if (iri := main_iri(visit, found)) != found:
            raise MovedError(iri)
        if offer is HTML:
            links = signposts(outline(visit, iri), visit.links.base_iri, visit.release.address)
            return Answer(node_page(visit, iri, page), HTML.label, links)
        if not (node := visit.blocks.node(iri)).is_work:
            raise RefusalError(HTTPStatus.NOT_ACCEPTABLE, "Only a work can be cited.")
        citation = CITATIONS[offer](read_work(node, visit.blocks))
        return Answer(citation.encode(), f"{offer.label}; charset=utf-8")

    response = await respond(request, (candidates, page, offer), write)
    if offer is not HTML:
        response.headers["Content-Disposition"] = f'attachment; filename="{file_name(offer)}"'
    return response


@readable(
    router, "/search", "Search the works", [HTML.label, _JSON.label], parameters=_SEARCH_PARAMETERS
)
async def search(
    request: Request,
    q: Annotated[str, Query(description="Words, all of which must occur.")] = "",
    page: Page = 1,
) -> Response:
    asked = read_search(request.query_params.multi_items(), q, page)
    formats = request.query_params.getlist("format")
    if negotiate((HTML, _JSON), accept_header(request), formats) is _JSON:
        return await respond(
            request, ("json", asked), lambda visit: Answer(search_json(visit, asked), _JSON.label)
        )

    def write(visit: Visit) -> bytes:
        if iri := identified(visit, asked.text):
            raise MovedError(iri)
        return search_page(visit, asked)

    try:
        return await respond_with_page(request, ("search", asked), write)
    except MovedError as moved:
        return RedirectResponse(links_of(request).node(moved.successor), HTTPStatus.SEE_OTHER)


@_page("/quality")
async def quality(request: Request) -> Response:
    if not look_of(request).settings.quality:
        raise not_found("This catalogue has no quality page.")
    return await respond_with_page(request, "quality", quality_page)


@_page("/assets/{name}")
async def asset(request: Request, name: str) -> Response:
    look = look_of(request)
    if name not in look.assets:
        raise not_found("The site has no such file.")
    headers = {"ETag": f'"{look.fingerprint}"', **REVALIDATE}
    if already_held(request, headers["ETag"]):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    return Response(
        look.assets[name].body, headers=headers, media_type=look.assets[name].media_type
    )


@_page("/sitemap.xml")
async def sitemap_index(request: Request) -> Response:
    return await respond(
        request, "sitemap", lambda visit: Answer(overview_pages.sitemap_index(visit), _XML)
    )


@_page("/sitemap-{part}.xml")
async def sitemap_part(request: Request, part: int) -> Response:
    return await respond(
        request,
        ("sitemap", str(part)),
        lambda v: Answer(overview_pages.sitemap_part(v, part), _XML),
    )


@_page("/robots.txt")
async def robots(request: Request) -> Response:
    return Response(overview_pages.robots(release_of(request).address), media_type="text/plain")
