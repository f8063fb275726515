"""Nothing is published under the preview's address unless the user chose it."""

import pytest

from tests.standins.orkg import OrkgStandIn
from tests.standins.records import crossref_work, doi, package, uuid
from tests.stores.samples import numbered, write_parts
from tests.web.servers import serving

pytest_plugins = ["tests.standins.fixtures"]

PREVIEW = "http://localhost:8000/"
EARLIER_INIT = f"""[catalog]\r
# Where the catalogue will be served. Set it before others link to you: IRIs are made from it.\r
base_iri = "{PREVIEW}"\r
"""


def start(site, *options, settings=None):
    (site.path / "scholarcat.toml").unlink()
    site.run("init", *options)
    if settings:
        (site.path / "scholarcat.toml").write_text(settings)
    site.run("add", site.write("records.jsonl", [crossref_work(1), package(1, doi=doi(1))]))
    site.run("build", "--jobs", 1)


@pytest.mark.parametrize("settings", [None, EARLIER_INIT], ids=["new", "earlier"])
def test_exports_stop_until_an_address_is_set_and_built(site, tmp_path, settings):
    start(site, settings=settings)
    orkg, public = site.start(OrkgStandIn), tmp_path / "public"
    for command in (
        ("export-site", public),
        ("load", orkg.url),
        ("orkg", "push", "--host", orkg.url, "--auth-host", orkg.url, "--yes"),
        ("orkg", "export", "-f", "turtle", "--default-field", "R132"),
    ):
        refusal = site.run(*command, status=2)
        assert "set `base_iri` under [catalog]" in refusal.err
        assert not (refusal.out or orkg.requests or public.exists())
    assert PREVIEW not in site.run("orkg", "export", "-f", "json", "--default-field", "R132").out

    (site.path / "scholarcat.toml").write_text('[catalog]\nbase_iri = "https://a.example/"')
    assert "scholarcat build" in site.run("export-site", public, status=1).err
    site.run("build", "--jobs", 1)
    site.run("export-site", public)
    assert PREVIEW not in (public / "dump.nt").read_text()


@pytest.mark.parametrize("address", ["https://a.example/catalogue", PREVIEW])
def test_init_takes_the_address(site, tmp_path, address):
    start(site, "--base-iri", address)
    site.run("export-site", tmp_path / "public")
    assert f"<{address.rstrip('/')}/dataset/" in (tmp_path / "public/dump.nt").read_text()


def test_a_folder_of_parts_is_not_loaded_under_the_default_address(site, tmp_path):
    folder = write_parts(tmp_path / "parts", numbered(4), base_iri=PREVIEW)
    site.monkeypatch.chdir(site.path)
    site.path = "."
    assert "--base-iri" in site.run("load", site.trap.url, folder, status=2).err


def test_the_links_of_a_preview_follow_its_port(site):
    start(site)
    with serving("--workspace", site.path, "--workers", 1) as server:
        for accept in "text/html", "text/turtle":
            links = server.get(f"dataset/{uuid(1)}", accept).headers["Link"]
            assert server.url in links
            assert PREVIEW not in links
        for path in "sitemap.xml", "sitemap-1.xml", "robots.txt", "openapi.json":
            assert PREVIEW[:-1] not in server.get(path).text
        assert f"curl {server.url}sparql" in server.get("", "text/html").text
        assert f"{server.url}catalog.ttl?page=1" in server.get("catalog.ttl").text
        assert f"{server.url}dump.ttl" in server.get(".well-known/void", "text/turtle").text
