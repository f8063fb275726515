"""OAI-PMH, by GET and by POST."""

from http import HTTPStatus
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response

from scholarcat.base.errors import RefusalError
from scholarcat.exports.oai.formats import FORMATS
from scholarcat.exports.oai.protocol import VERBS, respond
from scholarcat.sparql.formats import Answer
from scholarcat.web.routes.declaring import documented, parameter, readable
from scholarcat.web.site import asked_at, in_thread, read_body, release_of, site_of

router = APIRouter()

_MAX_BODY_BYTES = 2**16
_PARAMETERS = [
    parameter("verb", "What is asked for.", enum=VERBS),
    parameter("metadataPrefix", "The format of the records.", enum=list(FORMATS)),
    parameter("identifier", "Of one record, as its header gives it."),
    parameter("set", "A `setSpec` of `ListSets`."),
    parameter("from", "The first day or second of change, in UTC."),
    parameter("until", "The last one."),
    parameter("resumptionToken", "Where the answer before ended."),
]


@router.post("/oai", **documented("OAI-PMH 2.0, with the arguments as a form", ["text/xml"]))
@readable(router, "/oai", "OAI-PMH 2.0", ["text/xml"], parameters=_PARAMETERS)
async def oai(request: Request) -> Response:
    pairs = request.query_params.multi_items()
    if request.method == "POST":
        if (form := await read_body(request, _MAX_BODY_BYTES)) is None:
            raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The form is too long.")
        pairs += parse_qsl(form.decode(errors="replace"), keep_blank_values=True)

    def write() -> Answer:
        body = respond(release_of(request), pairs, asked_at(request))
        return Answer(body, "text/xml; charset=utf-8")

    # Every answer states its time, so none can be kept.
    return await site_of(request).answers.respond(request, None, lambda: in_thread(request, write))
