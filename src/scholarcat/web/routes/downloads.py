"""Whole files: the graph in every format, its checksums, the shapes and the profile."""

import re
import secrets
from collections.abc import Iterator
from datetime import datetime
from email.utils import formatdate
from http import HTTPStatus

from fastapi import Response
from fastapi.responses import PlainTextResponse, StreamingResponse

from scholarcat.base.errors import bad_request
from scholarcat.base.files import bundled
from scholarcat.rdf.formats import FORMATS, TURTLE
from scholarcat.release.files import CHECKSUMS, download_name
from scholarcat.release.reader import Release
from scholarcat.sparql.formats import Answer
from scholarcat.web.answers import revalidated
from scholarcat.web.routes.declaring import (
    Router,
)
from scholarcat.web.site import SiteRequest

router = Router()

_RANGE = re.compile(r"\s*([0-9]{0,30})\s*-\s*([0-9]{0,30})\s*")
_MOST_RANGES = 100
_BYTES_PER_READ = 2**18


def _declare_download(name: str, summary: str, media_type: str) -> None:
    @router.readable(f"/{name}", summary, [media_type])
    def download(request: SiteRequest) -> Response:
        release = request.release
        # A strong tag, so that a resumed download cannot mix two releases.
        found = release.downloads.get(name)
        tag = f'"{found.checksum if found else release.manifest.digest}"'
        return revalidated(request, tag, lambda: _file_response(request, name, media_type, tag))


def _file_response(request: SiteRequest, name: str, media_type: str, tag: str) -> Response:
    """Starlette serves ranges only of files on disk, and a plain download is none."""
    release = request.release
    size = (
        release.downloads[name].size if name in release.downloads else release.download_size(name)
    )
    built = formatdate(datetime.fromisoformat(release.manifest.built).timestamp(), usegmt=True)
    if media_type.startswith("text/"):
        media_type += "; charset=utf-8"
    headers = {"Content-Type": media_type, "Accept-Ranges": "bytes", "Last-Modified": built}
    is_unchanged = request.headers.get("If-Range", tag) in (tag, built)
    asked = request.headers.get("Range") if is_unchanged else None
    ranges = [] if asked is None else _ranges(asked, size)
    if any(one.start >= size for one in ranges):
        headers = {"Content-Range": f"bytes */{size}"}
        return PlainTextResponse("", HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers)
    parts: list[bytes | range] = [*ranges] or [range(size)]
    if len(ranges) == 1:
        headers["Content-Range"] = _content_range(ranges[0], size)
    elif ranges:
        boundary = secrets.token_hex(13)
        headers["Content-Type"] = f"multipart/byteranges; boundary={boundary}"
        parts = list(_multipart(ranges, size, media_type, boundary))
    headers["Content-Length"] = str(sum(map(len, parts)))
    status = HTTPStatus.PARTIAL_CONTENT if ranges else HTTPStatus.OK
    body = () if request.method == "HEAD" else _read(release, name, parts)
    return StreamingResponse(body, status, headers)


def _ranges(header: str, size: int) -> list[range]:
    """In order, with those that overlap joined. Too many give none, and so the whole file."""
    unit, _, listed = header.partition("=")
    if listed.count(",") >= _MOST_RANGES:
        return []
    ends = [m.groups() for m in map(_RANGE.fullmatch, listed.split(",")) if m and any(m.groups())]
    if unit.strip().lower() != "bytes" or not ends:
        raise bad_request("The Range header must name bytes, as in `bytes=100-`.")
    ranges: list[range] = []
    for start, stop in sorted(_bounds(first, last, size) for first, last in ends):
        if stop <= start < size:
            raise bad_request("A range must not end before it starts.")
        if ranges and start <= ranges[-1].stop and start < size:
            ranges[-1] = range(ranges[-1].start, max(stop, ranges[-1].stop))
        else:
            ranges.append(range(start, stop))
    return ranges


def _bounds(first: str, last: str, size: int) -> tuple[int, int]:
    if not first:
        return max(size - int(last), 0), size
    return int(first), min(int(last) + 1, size) if last else size


def _content_range(part: range, size: int) -> str:
    return f"bytes {part.start}-{part.stop - 1}/{size}"


def _multipart(
    ranges: list[range], size: int, media_type: str, boundary: str
) -> Iterator[bytes | range]:
    for part in ranges:
        headers = f"Content-Type: {media_type}\r\nContent-Range: {_content_range(part, size)}"
        yield from (f"--{boundary}\r\n{headers}\r\n\r\n".encode(), part, b"\r\n")
    yield f"--{boundary}--".encode()


def _read(release: Release, name: str, parts: list[bytes | range]) -> Iterator[bytes]:
    with release.open_download(name) as file:
        for part in parts:
            if isinstance(part, bytes):
                yield part
                continue
            file.seek(part.start)
            for start in part[::_BYTES_PER_READ]:
                yield file.read(min(_BYTES_PER_READ, part.stop - start))


for _format in FORMATS:
    _summary = f"The whole graph as {_format.label}"
    _declare_download(download_name(_format), _summary, _format.media_type)
    _declare_download(
        download_name(_format, packed=True), f"{_summary}, gzipped", "application/gzip"
    )
_declare_download(CHECKSUMS, "The checksums of the downloads", "text/plain")


@router.readable("/shapes.ttl", "The SHACL shapes that the graph meets", [TURTLE.media_type])
async def shapes(request: SiteRequest) -> Response:
    return await request.document("shapes", lambda _: _joined("shapes", "*.ttl"))


@router.readable("/profile.ttl", "The classes and properties in use", [TURTLE.media_type])
async def profile(request: SiteRequest) -> Response:
    return await request.document("profile", lambda _: _joined("ontologies", "profile.ttl"))


def _joined(folder: str, pattern: str) -> Answer:
    files = sorted(bundled(folder).glob(pattern))
    return Answer(b"\n".join(file.read_bytes() for file in files), TURTLE.media_type)
