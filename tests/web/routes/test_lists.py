"""A long list is made while it is sent."""

import asyncio
from itertools import count

import httpx

from scholarcat.config.tables import ServerSettings
from scholarcat.web.app import create_app
from scholarcat.web.routes import lists
from scholarcat.workspace.switching import required_release
from tests.web.workspaces import add_and_build, crossref_work, new_workspace


def download(app, on_piece):
    """Ask for everything as CSV, and hang up when `on_piece` gives true."""
    hung_up = asyncio.Event()
    scope = {"type": "http", "method": "GET", "path": "/search", "raw_path": b"/search"}
    scope |= {"query_string": b"format=csv", "headers": []}

    async def receive():
        await hung_up.wait()
        return {"type": "http.disconnect"}

    async def send(message):
        if "body" in message and await on_piece(message["body"]):
            hung_up.set()

    asyncio.run(app(scope, receive, send))


async def total(app):
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
        return (await client.get("/search?format=json")).json()["total"]


def test_a_list_is_of_one_release_serves_others_meanwhile_and_ends_with_its_client(
    tmp_path, monkeypatch
):
    workspace = new_workspace(tmp_path)
    add_and_build(workspace, *(crossref_work(f"10.5555/old-{n}") for n in range(5)))
    releases = [required_release(workspace)]
    add_and_build(workspace, crossref_work("10.5555/new"))
    app = create_app(lambda: releases[0], ServerSettings())
    monkeypatch.setattr(lists, "_SLICE_SECONDS", -1)
    pieces = []

    async def switch(piece):
        pieces.append(piece)
        releases[0] = required_release(workspace)
        assert await total(app) == 6

    download(app, switch)
    text = b"".join(pieces).decode()
    assert len(pieces) > 5
    assert (text.count("On 10.5555/old"), text.count("10.5555/new")) == (5, 0)

    sent = count(1)

    async def hang_up(_piece):
        return next(sent) == 2

    download(app, hang_up)
    assert next(sent) == 3
    assert app.state.site.lists.running == []
