"""The manual's plug-in, installed through its entry point, is a source like the built-in ones."""

import re
import sys

import pytest

from scholarcat.sources.source import installed_sources
from scholarcat.workspace.switching import current_release
from tests.standins.records import crossref_work, doi, package
from tests.standins.server import Response, StandIn
from tests.support import ROOT

pytest_plugins = ["tests.standins.fixtures"]

MANUAL = (ROOT / "docs/guides/extending.md").read_text()
BLOCKS = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
WITH_A_DOI = """
def map_with_doi(thesis, record):
    work = map_thesis(thesis, record)
    if doi := thesis.one("registered_as", plugin.clean_doi):
        work.doi, work.ids = doi, (plugin.doi_iri(doi), *work.ids)
    return work

SOURCE = replace(SOURCE, map=map_with_doi)
"""


def thesis(number, **more):
    return {"thesis_number": number, "title": f"Tidal study {number}", "faculty": "sea", **more}


class Register(StandIn):
    theses = ()

    def answer(self, request):
        if number := request.path.removeprefix("/theses").strip("/"):
            found = [one for one in self.theses if str(one["thesis_number"]) == number]
            return Response(200 if found else 404, {"theses": found})
        found = [one for one in self.theses if one["faculty"] == request.query["faculty"]]
        page = int(request.query["page"])
        return Response(200, {"theses": found[2 * page - 2 : 2 * page]})


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(*code):
        folder = tmp_path / "installed"
        (metadata := folder / "theses-1.0.dist-info").mkdir(parents=True)
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: theses\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text("[scholarcat.sources]\ntheses = theses:SOURCE")
        (folder / "theses.py").write_text("\n".join(code))
        (folder / "theses.toml").write_text('[mapped]\ntitle = "`dct:title`"')
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder))
        installed_sources.cache_clear()

    yield install
    sys.modules.pop("theses", None)
    installed_sources.cache_clear()


@pytest.fixture
def register(site, install):
    install(*BLOCKS, WITH_A_DOI)
    register = site.start(Register)
    register.theses = [*map(thesis, range(1, 6)), thesis(9, faculty="law")]
    site.configure({"kind": "theses", "faculty": "sea"}, theses_url=register.url, follow_links=True)
    return register


def published(site):
    with current_release(site.path).open_download("dump.nt") as dump:
        return set(map(int, re.findall(rb"Tidal study (\d+)", dump.read())))


def files_with(site, text):
    return [one.name for one in site.path.rglob("*") if one.is_file() and text in one.read_bytes()]


def test_its_records_are_added_harvested_explained_removed_and_purged(site, register):
    site.run("add", "theses:9", site.write("old.jsonl", [thesis(20)]))
    assert "theses faculty=sea: 5 new" in site.run("update").err
    assert published(site) == {1, 2, 3, 4, 5, 9, 20}
    for name in "2", "theses:2", "http://localhost:8000/thesis/2":
        assert "Tidal study 2" in site.run("explain", name).out

    del register.theses[0]
    site.run("remove", "2")
    assert "1 left out as removed, 1 withdrawn" in site.run("harvest").err
    assert site.held() == {"3", "4", "5", "9", "20"}

    assert files_with(site, b"Tidal study 3")
    site.run("remove", "--purge", "theses:3")
    site.run("harvest")
    assert (published(site), files_with(site, b"Tidal study 3")) == ({4, 5, 9, 20}, [])
    with site.ledger() as ledger:
        assert not ledger.holds("theses", "3")
    site.run("add", "theses:2")
    assert "2" in site.held()


def test_a_harvest_resumes_at_the_page_that_failed(site, register):
    register.intercept(Response(403), when="page=3")
    site.run("harvest", status=1)
    site.run("harvest")
    assert [request.query["page"] for request in register.requests] == ["3", "4"]
    assert site.held() == set("12345")


def test_a_record_that_turns_private_stays_out_and_takes_its_links_along(site, register):
    site.crossref.hold(crossref_work(1))
    public = register.theses[0] = thesis(1, registered_as=doi(1))
    site.run("harvest")
    assert site.held("crossref") == {doi(1)}
    register.theses[0] = {**public, "confidential": True}
    site.run("harvest")
    site.run("add", site.write("old.jsonl", [{**public, "title": "An earlier copy"}]))
    with site.ledger() as ledger:
        assert ledger.is_suppressed("theses", "1")
        assert ledger.is_suppressed("crossref", doi(1))
    register.theses[0] = public
    site.run("harvest")
    with site.ledger() as ledger:
        assert not ledger.is_suppressed("theses", "1")


def test_its_doi_removes_it_and_spares_a_dataset_that_carries_that_doi(site, register):
    records = [thesis(1, registered_as=doi(1)), package(1, id="rain", doi=doi(1))]
    site.run("add", site.write("both.jsonl", records))
    assert "the dataset rain also carries that DOI" in site.run("remove", doi(1)).err
    assert site.held() == {"rain"}


def test_corrections_name_its_records(site, register):
    hidden = '[[hide]]\nid = "theses:1"\n[[hide]]\nid = "2"\n'
    (site.path / "corrections.toml").write_text(hidden)
    site.run("update")
    assert published(site) == {3, 4, 5}


def test_a_source_that_only_maps_can_be_removed_and_purged(site, install):
    install(BLOCKS[0])
    site.run("add", site.write("all.jsonl", [thesis(17), thesis(18), package(1, id="17")]))
    site.run("build")
    assert "NAME:ID for a source that can be" in site.run("add", "theses:19", status=2).err
    assert "give one of ckan:17, theses:17" in site.run("remove", "17", status=2).err
    site.run("remove", "--purge", "theses:17")
    assert (site.held("ckan"), published(site)) == ({"17"}, {18})
    assert files_with(site, b"Tidal study 17") == []
