"""Every version must open, serve and rebuild the workspaces that earlier ones have made."""

import json
import tarfile
from datetime import UTC, datetime

import pytest
from pyoxigraph import RdfFormat, parse

from scholarcat.release.files import is_intact
from scholarcat.release.timeline import Timeline
from tests.fixtures.make_workspace import ARCHIVE
from tests.standins.records import ORCID, crossref_work, doi, openalex_work, uuid
from tests.web.harvesting import checked, texts
from tests.web.servers import serving
from tests.workspace.build.catalogues import Catalogue, download

TITLES = "SELECT ?title { [] dcat:dataset/dct:title ?title }"
PUBLISHED = {"Tide tables", "Paper 2", "Paper 5", "Dataset 6"}
STATUSES = {
    200: ["", "catalog", "catalog.ttl", f"doi/{doi(1)}", f"dataset/{uuid(6)}", f"orcid/{ORCID}"],
    301: ["openalex/W2", "openalex/A5"],
    410: [f"doi/{doi(3)}", f"doi/{doi(4)}", "openalex/A4"],
}


@pytest.fixture(params=sorted(ARCHIVE.parent.glob("workspace-*.tar.xz")), ids=lambda one: one.name)
def catalogue(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return Catalogue(tmp_path / "workspace", settings=None)


def test_the_present_formats_have_a_kept_workspace():
    assert ARCHIVE.exists()


def check_served(server, catalogue, titles):
    assert {row["title"] for row in server.rows(TITLES)} == titles
    for status, paths in STATUSES.items():
        assert {path: server.get(path).status_code for path in paths} == dict.fromkeys(
            paths, status
        )
    for path in "", "quality", f"doi/{doi(1)}", "search?q=tide":
        page = server.get(path, "text/html")
        assert (page.status_code, "Tide tables" in page.text or path in ("", "quality")) == (
            200,
            True,
        )
    for path in "statistics", "statistics?year=2020", "statistics?format=xlsx":
        assert server.get(path, "text/html").status_code == 200
    records = server.get("oai", verb="ListRecords", metadataPrefix="oai_dc", set="openaire")
    assert "Tide tables" in texts(checked(records.content), "title")
    assert "Tide tables" in server.get("catalog.ttl", modified_since=2001, genre="Text").text
    dump = parse(server.get("dump.ttl").content, RdfFormat.TURTLE)
    assert len(list(dump)) == catalogue.release.manifest.triples


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_kept_workspace_is_opened_served_and_rebuilt(catalogue, command, tmp_path):
    kept = catalogue.release
    assert is_intact(kept.path)
    untouched = files_in(catalogue.path)
    with serving("--workspace", catalogue.path, "--workers", 1) as server:
        check_served(server, catalogue, PUBLISHED)
        # So it can be served from a folder that is read-only.
        assert files_in(catalogue.path) == untouched
        assert "4 resources" in command("releases").out
        assert "1 new" in command("status").out
        # The removed and the purged work stay out, whichever source offers them again.
        offered = [crossref_work(8), crossref_work(3), openalex_work(3), crossref_work(4)]
        (tmp_path / "offered.json").write_text(json.dumps(offered))
        command("add", tmp_path / "offered.json")
        assert "warning: release" not in command("build", "--jobs", 1).err
        check_served(server, catalogue, PUBLISHED | {"Paper 7", "Paper 8"})
        unchanged = Timeline(kept, datetime.now(UTC)).find(f"https://doi.org/{doi(1)}")
        assert unchanged.changed == kept.manifest.built[:19] or kept.manifest.format > 1
        assert f"added    https://doi.org/{doi(7)}" in command("diff", kept.name).out
        command("rollback")
        check_served(server, catalogue, PUBLISHED)
    assert "Withdrew 0 records" in command("remove", doi(3), doi(4)).err


def test_a_kept_release_is_exported_as_it_stands(catalogue, command, tmp_path):
    command("export-site", tmp_path / "public")
    assert (tmp_path / "public" / "doi" / doi(1) / "index.html").exists()
    assert "Output by year" in command("statistics").out


def test_a_typo_in_its_corrections_delays_no_removal(catalogue, command):
    with (catalogue.path / "corrections.toml").open("a") as corrections:
        corrections.write("\n[[hide]\n")
    command("remove", uuid(6))
    assert "Meanwhile release" in command("build", "--jobs", 1, status=2).err
    dump = download(catalogue.release, "dump.nt").decode()
    assert {one for one in PUBLISHED if f'"{one}"' in dump} == PUBLISHED - {"Dataset 6"}
