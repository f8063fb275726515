"""The address of the query editor. It runs what was asked, and answers with a page or CSV."""

from functools import partial
from http import HTTPStatus

from fastapi import APIRouter, Request, Response

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.sparql.pool import Visitor
from scholarcat.web.answers import Answer
from scholarcat.web.pages.look import POLICY
from scholarcat.web.pages.query_page import Asked, query_of, query_page, read_asked, result_csv
from scholarcat.web.pages.responding import (
    HTML,
    POLICY_HEADER,
    in_thread,
    look_of,
)
from scholarcat.web.pages.visit import Visit
from scholarcat.web.site import release_of, site_of, visitor_address

router = APIRouter()


@router.api_route("/query", methods=["GET", "HEAD"], include_in_schema=False)
async def query(request: Request) -> Response:
    site, look = site_of(request), look_of(request)
    asked = read_asked(request.query_params, look)
    if request.query_params.get("format") == "csv":
        return await _respond_with_csv(request, asked)
    answer, refusal = None, bad_request(asked.fault) if asked.fault else None
    try:
        answer = await _run(request, asked) if asked.is_complete else None
    except RefusalError as error:
        refusal = error.with_traceback(None)

    def write(visit: Visit) -> Answer:
        page = query_page(visit, asked, answer, refusal.message if refusal else "")
        return Answer(page, HTML.label)

    queue = site.tables if answer else None
    response = await site.answers.respond(request, None, lambda: in_thread(request, write, queue))
    response.status_code = refusal.status if refusal else HTTPStatus.OK
    response.headers[POLICY_HEADER] = look.yasgui_policy if look.settings.yasgui else POLICY
    return response


async def _run(request: Request, asked: Asked) -> Answer:
    site = site_of(request)
    if len(asked.question.text.encode()) > site.settings.max_query_kb * 1024:
        message = f"The query is longer than {site.settings.max_query_kb} kB."
        raise RefusalError(HTTPStatus.REQUEST_URI_TOO_LONG, message)
    bound = await in_thread(request, lambda visit: query_of(asked, visit.reader))
    visitor = Visitor(visitor_address(request), request.is_disconnected)
    return await site.workers.run(release_of(request), bound, visitor)


async def _respond_with_csv(request: Request, asked: Asked) -> Response:
    if not asked.is_complete:
        raise bad_request(asked.fault or "Give a query, and the parameters that it needs.")
    site, answer = site_of(request), await _run(request, asked)
    work = partial(in_thread, request, lambda _: result_csv(answer, asked), site.spreadsheets)
    response = await site.answers.respond(request, None, work)
    response.headers["Content-Disposition"] = 'attachment; filename="results.csv"'
    return response
