"""What harvesters read: OAI-PMH, by GET and by POST, and the paged DCAT-AP feed."""

from functools import partial
from http import HTTPStatus
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Query, Response

from scholarcat.base.errors import RefusalError
from scholarcat.exports.oai.formats import FORMATS
from scholarcat.exports.oai.protocol import VERBS, respond
from scholarcat.release.timeline import Timeline
from scholarcat.sparql.formats import GRAPH_OFFERS, Answer, negotiate
from scholarcat.web.linked_data.feed import FeedPage, feed_page, parse_since
from scholarcat.web.pages.search_page import read_selection
from scholarcat.web.routes.declaring import (
    SELECTION_PARAMETERS,
    Page,
    Router,
    documented,
    parameter,
)
from scholarcat.web.site import SiteRequest

router = Router()

_MAX_BODY_BYTES = 2**16
_OAI_PARAMETERS = [
    parameter("verb", "What is asked for.", enum=VERBS),
    parameter("metadataPrefix", "The format of the records.", enum=list(FORMATS)),
    parameter("identifier", "Of one record, as its header gives it."),
    parameter("set", "A `setSpec` of `ListSets`."),
    parameter("from", "The first day or second of change, in UTC."),
    parameter("until", "The last one."),
    parameter("resumptionToken", "Where the answer before ended."),
]


@router.post("/oai", **documented("OAI-PMH 2.0, with the arguments as a form", ["text/xml"]))
@router.readable("/oai", "OAI-PMH 2.0", ["text/xml"], parameters=_OAI_PARAMETERS)
async def oai(request: SiteRequest) -> Response:
    pairs = request.query_params.multi_items()
    if request.method == "POST":
        if (form := await request.body_within(_MAX_BODY_BYTES)) is None:
            raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The form is too long.")
        pairs += parse_qsl(form.decode(errors="replace"), keep_blank_values=True)
    # Every answer states its time, so none can be kept.
    return await request.uncached(
        lambda: Answer(respond(request.release, pairs, request.time), "text/xml; charset=utf-8")
    )


_Since = Annotated[
    str,
    Query(
        description="Only what the catalogue changed since this ISO 8601 date or time.",
        examples=["2024-05-31"],
    ),
]
_After = Annotated[str, Query(description="Where the page before ended; `hydra:next` sets it.")]
_Release = Annotated[str, Query(description="Where the harvest began; `hydra:next` sets it.")]
_OF_THE_FEED = ("page", "modified_since", "after", "release")


def _declare_feed(extension: str) -> None:
    name, offer = f"catalog.{extension}", negotiate(GRAPH_OFFERS, "", [extension])

    @router.readable(
        f"/{name}", "A page of the DCAT-AP feed", [offer.label], parameters=SELECTION_PARAMETERS
    )
    async def feed(
        request: SiteRequest,
        page: Page = 1,
        modified_since: _Since = "",
        after: _After = "",
        release: _Release = "",
    ) -> Response:
        served, timeline = request.release, None
        since = parse_since(modified_since) if modified_since else None
        asked = read_selection(request.query_params.multi_items(), _OF_THE_FEED)
        at = partial(FeedPage, served.address + name, since, asked if asked.parameters() else None)
        wanted = at(page) if "page" in request.query_params else at(after=after, release=release)
        if since:
            timeline = await request.in_thread(partial(Timeline, served, request.time))
        question = wanted, timeline and timeline.mark
        return await request.triples(question, offer, lambda _: feed_page(served, wanted, timeline))


for _extension in ("ttl", "xml", "rdf", "jsonld"):
    _declare_feed(_extension)
