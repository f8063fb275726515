"""What `load` and `serve --endpoint` refuse before they ask a store anything."""

import asyncio
from types import SimpleNamespace

import httpx
import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.tables import ServerSettings
from scholarcat.web.app import create_store_app
from scholarcat.web.pages.look import Look
from tests.curation.workspaces import output
from tests.stores.programs import free_ports
from tests.stores.samples import BASE, numbered, write_parts


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_parts(tmp_path / "parts", numbered(2))
    return f"http://127.0.0.1:{free_ports()[0]}/"


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("load URL", "scholarcat.toml"),
        ("load URL parts -w other", "not both"),
        ("load URL parts --catalogue a>b", "small letters"),
        ("serve --endpoint URL parts", "not both"),
        ("serve --catalogue a parts", "needs --endpoint"),
        ("serve --port 0 --endpoint URL --federation URL", "without federation"),
    ],
)
def test_options_that_do_not_fit(nowhere, command, complaint):
    with pytest.raises(InputError, match=complaint):
        output(*command.replace("URL", nowhere).split())


def test_a_wrong_address_fails_at_once(nowhere):
    load = "load", nowhere, "parts", "--base-iri", BASE
    for command in (load, ("serve", "--port", 0, "--endpoint", nowhere)):
        with pytest.raises(ScholarcatError, match=r"cannot be reached \(Connection refused\)"):
            output(*command)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *(
            (path, 501)
            for path in ("search", "statistics", "oai", "catalog.ttl", "dump.nt", "query")
        ),
        ("doi/10.5555/a?format=bibtex", 501),
        ("", 200),
    ],
)
def test_a_browser_is_told_what_a_store_does_not_offer(store_app, path, status):
    async def get():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(store_app)) as client:
            return await client.get(f"{BASE}{path}", headers={"Accept": "text/html"})

    response = asyncio.run(get())
    assert (response.status_code, "It has no pages" in response.text) == (status, True)


@pytest.fixture(scope="module")
def store_app():
    live = SimpleNamespace(manifest=SimpleNamespace(base_iri=BASE))
    follower = SimpleNamespace(current=lambda: live, refresh=None)
    return create_store_app(follower, ServerSettings(), Look())
