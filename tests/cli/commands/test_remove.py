import gzip

import pytest

from scholarcat.base.errors import ScholarcatError
from scholarcat.workspace import build as purging
from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    authorship,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)

pytest_plugins = ["tests.standins.fixtures"]

ALL = {doi(1), doi(2), "W1", "W2", uuid(1), uuid(2)}
NAME = "Zebulon Quarrington"


@pytest.fixture(autouse=True)
def harvested(site):
    site.crossref.hold(crossref_work(1), crossref_work(2))
    site.openalex.hold(openalex_work(1, authorships=[authorship(1, NAME)]), openalex_work(2))
    site.portal.hold(package(1, doi="10.7777/data"), package(2, doi=doi(2)))
    site.configure(CROSSREF, OPENALEX, site.ckan, follow_links=True)
    site.run("harvest")


@pytest.mark.parametrize(
    ("identifier", "gone"),
    [
        (f"https://doi.org/{doi(1).upper()}", {doi(1), "W1"}),
        ("w1", {doi(1), "W1"}),
        (uuid(1), {uuid(1)}),
        ("dataset-1", {uuid(1)}),
        (f"http://localhost:8000/dataset/{uuid(1)}", {uuid(1)}),
        ("10.7777/data", {uuid(1)}),
        (doi(2), {doi(2), "W2"}),
    ],
)
def test_a_removed_record_stays_away(site, identifier, gone):
    site.run("remove", identifier)
    assert site.held() == ALL - gone
    site.run("harvest", "--full")
    site.run("remove", identifier)
    assert site.held() == ALL - gone


def test_a_removed_work_does_not_return_under_a_new_id(site):
    site.run("remove", "W1")
    site.openalex.hold(openalex_work(10, doi=site.openalex.works.pop("W1")["doi"]))
    site.run("harvest", "--full")
    assert site.held("openalex") == {"W2"}


def test_a_doi_that_several_datasets_share_removes_none(site):
    site.run("add", site.write("more.jsonl", [package(3, doi="10.7777/data")]))
    assert uuid(3) in site.run("remove", "10.7777/data", status=2).err
    assert site.held() == ALL | {uuid(3)}


@pytest.mark.parametrize("unknown", ["10.5555/typo", "W99", "no-such-name", "", "\udcff"])
def test_an_unknown_id_removes_nothing(site, unknown):
    assert "Nothing was removed" in site.run("remove", doi(1), unknown, status=2).err
    assert site.held() == ALL


def test_a_file_brings_a_removed_record_back_only_on_request(site):
    file = site.write("work.jsonl", [crossref_work(1)])
    site.run("remove", doi(1))
    assert "--restore" in site.run("add", file).err
    assert doi(1) not in site.held()
    site.run("add", file, "--restore")
    site.run("harvest", "--full")
    assert site.held() == ALL


def test_naming_a_removed_record_brings_it_back(site):
    site.run("remove", doi(1))
    site.run("add", doi(1))
    assert site.held() == ALL


def traces(site, needles):
    files = [path for path in site.path.rglob("*") if path.is_file()]
    contents = {
        p: gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    }
    return [path for path, content in contents.items() if any(each in content for each in needles)]


def test_a_purge_leaves_no_trace_but_the_bar(site):
    site.run("build", "--jobs", 1)
    site.openalex.hold(openalex_work(1, day="2025-01-01", authorships=[authorship(1, NAME)]))
    site.run("update", "--jobs", 1)
    with site.ledger() as ledger:
        query = "SELECT body FROM versions JOIN records ON records.key = record WHERE doi = ?"
        bodies = ledger.column(query, doi(1))
    needles = [NAME.encode(), NAME.lower().encode(), *(body[-40:] for body in bodies)]
    assert len(bodies) == 3 and len(traces(site, needles)) > 2
    site.run("remove", doi(1), "--purge")
    assert traces(site, needles) == []
    site.run("update", "--full", "--jobs", 1)
    assert traces(site, needles) == []
    assert site.held() == ALL - {doi(1), "W1"}


def test_an_interrupted_purge_is_finished_by_the_next_update(site):
    def fail(_workspace):
        raise ScholarcatError("the disk is full")

    site.run("build", "--jobs", 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(purging, "purge_derived", fail)
        site.run("remove", doi(1), "--purge", status=1)
    assert "purge is unfinished" in site.run("status").out
    site.run("update", "--jobs", 1)
    assert traces(site, [NAME.encode()]) == []
    assert "purge" not in site.run("status").out
