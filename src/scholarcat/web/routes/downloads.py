"""Whole files: the graph in every format, its checksums, the shapes and the profile."""

from collections.abc import Callable
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from scholarcat.base.files import bundled
from scholarcat.rdf.formats import FORMATS, TURTLE
from scholarcat.release.reader import CHECKSUMS, Release, download_name
from scholarcat.web.answers import REVALIDATE, Answer, already_held
from scholarcat.web.routes.declaring import readable
from scholarcat.web.site import release_of, respond_with_document

router = APIRouter()


def _declare_download(
    name: str, summary: str, media_type: str, find: Callable[[Release], Path]
) -> None:
    @readable(router, f"/{name}", summary, [media_type])
    async def download(request: Request) -> Response:
        release = release_of(request)
        # A strong tag, so that a resumed download cannot mix two releases.
        tag = f'"{_checksums(release).get(name, release.manifest.digest)}"'
        headers = {"ETag": tag, **REVALIDATE}
        if already_held(request, tag):
            return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
        return FileResponse(find(release), headers=headers, media_type=media_type)


def _checksums(release: Release) -> dict[str, str]:
    lines = map(str.split, release.checksums_path.read_text("ascii").splitlines())
    return {name.removeprefix("*"): checksum for checksum, name in lines}


def _declare_downloads() -> None:
    for format in FORMATS:
        for packed in (False, True):
            _declare_download(
                download_name(format, packed=packed),
                f"The whole graph as {format.label}{', gzipped' if packed else ''}",
                "application/gzip" if packed else format.media_type,
                partial(Release.download_path, format=format, packed=packed),
            )
    summary = "The checksums of the downloads"
    _declare_download(CHECKSUMS, summary, "text/plain", lambda release: release.checksums_path)


_declare_downloads()


@readable(router, "/shapes.ttl", "The SHACL shapes that the graph meets", [TURTLE.media_type])
async def shapes(request: Request) -> Response:
    return await respond_with_document(request, "shapes", lambda _: _joined("shapes", "*.ttl"))


@readable(router, "/profile.ttl", "The classes and properties in use", [TURTLE.media_type])
async def profile(request: Request) -> Response:
    return await respond_with_document(
        request, "profile", lambda _: _joined("ontologies", "profile.ttl")
    )


@cache
def _joined(folder: str, pattern: str) -> Answer:
    files = sorted(bundled(folder).glob(pattern))
    return Answer(b"\n".join(file.read_bytes() for file in files), TURTLE.media_type)
