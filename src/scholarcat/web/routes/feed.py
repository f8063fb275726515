"""The paged DCAT-AP feed, at the addresses where CKAN's harvester expects it."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scholarcat.sparql.formats import GRAPH_OFFERS, negotiate
from scholarcat.web.linked_data.feed import FeedPage, feed_page, parse_since
from scholarcat.web.routes.declaring import Page, readable
from scholarcat.web.site import release_of, respond_with_graph

router = APIRouter()

_Since = Annotated[
    str,
    Query(
        description="Only what changed at or after this ISO 8601 date or time.",
        examples=["2024-05-31"],
    ),
]
_After = Annotated[str, Query(description="Where the page before ended; `hydra:next` sets it.")]
_Release = Annotated[str, Query(description="Where the harvest began; `hydra:next` sets it.")]


def _declare_feed(extension: str) -> None:
    offer = negotiate(GRAPH_OFFERS, "", [extension])
    name = f"catalog.{extension}"

    @readable(router, f"/{name}", "A page of the DCAT-AP feed", [offer.label])
    async def feed(
        request: Request,
        page: Page = 1,
        modified_since: _Since = "",
        after: _After = "",
        release: _Release = "",
    ) -> Response:
        since = parse_since(modified_since) if modified_since else None
        address = release_of(request).address + name
        if "page" in request.query_params:
            wanted = FeedPage(address, since, page)
        else:
            wanted = FeedPage(address, since, after=after, release=release)
        return await respond_with_graph(request, wanted, offer, partial(feed_page, page=wanted))


for _extension in ("ttl", "xml", "rdf", "jsonld"):
    _declare_feed(_extension)
