"""A plain download is inflated as it is served, and answers as a file on disk would."""

import asyncio
import gzip
import random

import httpx
import pytest
from fastapi import FastAPI
from fastapi.responses import FileResponse, PlainTextResponse

from scholarcat.base.errors import RefusalError
from scholarcat.rdf.formats import FORMATS, TURTLE
from scholarcat.release.files import download_name
from scholarcat.release.reader import Release
from scholarcat.web.routes import downloads
from scholarcat.web.site import SiteRequest
from tests.web.releases import numbered_works, write_release


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release(write_release(tmp_path_factory.mktemp("release"), numbered_works(400, "Kiša")))


def gunzipped(release, name):
    return gzip.decompress((release.path / "downloads" / f"{name}.gz").read_bytes())


@pytest.mark.parametrize("name", [download_name(format) for format in FORMATS])
def test_any_stretch_of_a_plain_download_can_be_read(release, name):
    whole, chance = gunzipped(release, name), random.Random(0)
    assert not (release.path / "downloads" / name).exists()
    assert release.downloads[name].size == len(whole)
    starts = [chunk.start for chunk in release.chunks_of(name)]
    assert len(starts) > 5
    with release.open_download(name) as file:
        for start in *starts, *chance.sample(range(len(whole)), 50), len(whole) + 1:
            size = chance.choice([1, 100, 30_000])
            file.seek(start)
            assert file.read(size) == whole[start : start + size]


@pytest.mark.parametrize("method", ["GET", "HEAD"])
@pytest.mark.parametrize(
    "ranges",
    [
        None,
        *("bytes=0-0", "bytes=100-", "bytes=-7", "bytes=5-9999999", "bytes=-9999999", "Bytes= 1-2"),
        *("bytes=9000-20000,0-9", "bytes=0-9,5-20", "bytes=0-9,x", "bytes=" + "0-1," * 101),
        *("bytes=9999999-", "bytes=0-,9999999-", "bytes=-0"),
        *("bytes=9-1", "bytes=", "bytes=-", "lines=1-2", "1-2", ""),
    ],
    ids=lambda ranges: str(ranges)[:24],
)
def test_ranges_are_answered_as_starlette_does_for_a_file(app, method, ranges):
    headers = {} if ranges is None else {"Range": ranges}
    ours, theirs = (asyncio.run(ask(app, method, url, headers)) for url in ("dump.ttl", "file"))
    assert ours.status_code == theirs.status_code
    if ours.status_code != 400:
        assert comparable(ours) == comparable(theirs)


@pytest.fixture(scope="module")
def app(release, tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "dump.ttl"
    path.write_bytes(gunzipped(release, path.name))
    app = FastAPI()
    app.include_router(downloads.router)
    app.add_route("/file", lambda _: FileResponse(path, media_type=TURTLE.media_type))
    app.add_exception_handler(
        RefusalError, lambda _, error: PlainTextResponse(error.message, error.status)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SiteRequest, "served", release)
        yield app


async def ask(app, method, url, headers):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
        return await client.request(method, f"http://localhost/{url}", headers=headers)


def comparable(response):
    media_type, _, boundary = response.headers["Content-Type"].partition("; boundary=")
    names = "Content-Length", "Content-Range", "Accept-Ranges"
    return (
        media_type,
        *map(response.headers.get, names),
        response.content.replace(boundary.encode(), b""),
    )
