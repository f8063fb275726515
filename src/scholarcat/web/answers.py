"""Finished answers: naming them with ETags, keeping them, and sending them in bounded memory."""

from collections.abc import Awaitable, Callable, Mapping
from hashlib import blake2b
from http import HTTPStatus
from importlib.metadata import version

import msgspec
from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from scholarcat.base.errors import busy
from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.formats import Answer
from scholarcat.sparql.messages import MEGABYTE
from scholarcat.sparql.pool import Served

VERSION = version("scholarcat")
# The next release can come at any time, so a client must ask before it reuses an answer.
REVALIDATE = {"Cache-Control": "no-cache"}

_CHUNK_BYTES = 256 * 1024
_ENTRY_BYTES = 512
_MIN_OUTBOX_BYTES = 256 * MEGABYTE


def entity_tag(served: Served, *question: object) -> str:
    """Name an answer by what determines it. The tag is weak, as the order of rows is not fixed."""
    key = msgspec.msgpack.encode((VERSION, served.manifest.digest, question))
    return f'W/"{blake2b(key, digest_size=16).hexdigest()}"'


def _already_held(request: Request, tag: str) -> bool:
    if request.method == "POST":
        return False
    held = ",".join(request.headers.getlist("if-none-match")).split(",")
    return tag.removeprefix("W/") in (one.strip().removeprefix("W/") for one in held)


def revalidated(request: Request, tag: str, respond: Callable[[], Response]) -> Response:
    """For an answer that is not kept here, but that the client may have."""
    is_held = _already_held(request, tag)
    response = Response(status_code=HTTPStatus.NOT_MODIFIED) if is_held else respond()
    response.headers.update({"ETag": tag, **REVALIDATE})
    return response


def as_download(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


class Answers:
    """Belongs to the event loop: not for use from other threads."""

    def __init__(self, settings: ServerSettings) -> None:
        self._cache: LRUCache[str, Answer] = LRUCache(settings.cache_mb * MEGABYTE, _weight)
        self._outbox = _Outbox(max(2 * settings.max_result_mb * MEGABYTE, _MIN_OUTBOX_BYTES))

    async def respond(
        self, request: Request, tag: str | None, work: Callable[[], Awaitable[Answer]]
    ) -> Response:
        """Do the work unless the client or the cache has its answer. Without a tag, always."""
        headers = {"Vary": "Accept"}
        if tag is None:
            return self._send(await work(), headers | {"Cache-Control": "no-store"})
        headers |= {"ETag": tag, **REVALIDATE}
        if _already_held(request, tag):
            return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
        answer = self._cache.get(tag)
        headers["Cache-Status"] = f"scholarcat; {'hit' if answer else 'fwd=miss'}"
        if answer is None:
            answer = await work()
            # One large answer must not push out all the others.
            if _weight(answer) <= self._cache.maxsize / 8:
                self._cache[tag] = answer
        return self._send(answer, headers)

    def _send(self, answer: Answer, headers: dict[str, str]) -> Response:
        if answer.links:
            headers["Link"] = answer.links
        if len(answer.body) <= _CHUNK_BYTES:
            return Response(answer.body, headers=headers, media_type=answer.media_type)
        return _LargeResponse(answer, headers, self._outbox)


def _weight(answer: Answer) -> int:
    return len(answer.body) + len(answer.links) + _ENTRY_BYTES


class _Outbox:
    """Counts the memory of large answers that clients are still reading."""

    def __init__(self, capacity: int) -> None:
        self._free = capacity

    def reserve(self, size: int) -> None:
        if size > self._free:
            raise busy("Too many large answers are being sent")
        self._free -= size

    def give_back(self, size: int) -> None:
        self._free += size


class _LargeResponse(Response):
    """Goes out in pieces, so that the connection never buffers a second copy."""

    def __init__(self, answer: Answer, headers: Mapping[str, str], outbox: _Outbox) -> None:
        super().__init__(answer.body, headers=headers, media_type=answer.media_type)
        self._outbox = outbox

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = len(self.body)
        self._outbox.reserve(size)
        try:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            for start in range(0, size, _CHUNK_BYTES):
                piece = self.body[start : start + _CHUNK_BYTES]
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            self._outbox.give_back(size)
