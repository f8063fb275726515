import gzip
import json

import pytest

from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.standins.server import web_page
from tests.support import shared

pytest_plugins = ["tests.standins.fixtures"]


@pytest.fixture
def twelve(site):
    """A harvested portal of twelve datasets."""
    site.portal.hold(*map(package, range(12)))
    site.configure(site.ckan)
    site.run("harvest")
    return site.portal.packages


def test_a_failing_source_does_not_stop_the_others(site):
    site.crossref.intercept(web_page(500), times=1000)
    site.openalex.hold(openalex_work(1))
    site.portal.hold(package(1))
    site.configure(CROSSREF, OPENALEX, site.ckan)
    assert "error: crossref issn=" in site.run("harvest", status=1).err
    assert site.held() == {"W1", uuid(1)}


def test_a_quarter_may_go(site, twelve):
    for number in range(3):
        del twelve[uuid(number)]
    assert "3 withdrawn" in site.run("harvest").err


def test_more_than_a_quarter_needs_the_flag(site, twelve):
    for number in range(4):
        del twelve[uuid(number)]
    for _ in range(2):
        assert "--allow-withdrawals" in site.run("harvest", status=1).err
        assert len(site.held()) == 12
    site.run("harvest", "--allow-withdrawals")
    assert len(site.held()) == 8


def test_the_guard_is_not_forgotten_by_an_incremental_harvest(site):
    site.crossref.hold(*map(crossref_work, range(4)))
    site.configure(CROSSREF)
    site.run("harvest")
    del site.crossref.works[doi(0)], site.crossref.works[doi(1)]
    site.run("harvest", "--full", status=1)
    site.run("harvest", status=1)
    assert "2 withdrawn" in site.run("harvest", "--allow-withdrawals").err


def test_a_record_stays_while_another_source_has_it(site, twelve):
    site.configure(site.ckan | {"query": "Dataset 1"}, site.ckan)
    site.run("harvest")
    site.portal.hold(package(1, day="2025-01-01", title="Renamed"))
    site.run("harvest")
    assert uuid(1) in site.held()


def test_an_edited_source_takes_over_its_records(site, twelve):
    site.configure(site.ckan | {"organization": "lake-survey"})
    site.portal.intercept(web_page(404))
    site.run("harvest", "--allow-withdrawals", status=1)
    assert len(site.held()) == 12
    assert "withdrawn" not in site.run("harvest").err
    assert len(site.held()) == 12


def test_a_dropped_source_needs_the_flag_too(site, twelve):
    site.configure()
    assert "no longer configured" in site.run("harvest", status=1).err
    assert len(site.held()) == 12
    site.run("harvest", "--allow-withdrawals")
    assert site.held() == set()


def test_a_doi_taken_off_the_list_is_withdrawn(site):
    site.crossref.hold(*map(crossref_work, range(3)))
    for numbers in (0, 1), (1, 2):
        site.configure({"kind": "crossref", "dois": [doi(number) for number in numbers]})
        site.run("harvest")
        assert site.held() == set(map(doi, numbers))


def test_a_stale_answer_does_not_replace_a_newer_copy(site, twelve):
    site.portal.stale[uuid(1)] = package(1, day="2020-01-01", title="From a stale index")
    assert "12 unchanged" in site.run("harvest", "--full").err
    assert site.record("ckan", uuid(1)).data["title"] == "Dataset 1"


def corpus(name):
    with gzip.open(shared(f"corpus/records/{name}")) as file:
        return [json.loads(line) for line in file]


def test_the_whole_corpus_arrives_as_it_is(site):
    portals = sorted(path.name for path in shared("corpus/records/ckan").iterdir())
    packages = [each for name in portals for each in corpus(f"ckan/{name}") if not each["private"]]
    site.portal.hold(*packages)
    site.crossref.hold(*corpus("crossref.jsonl.gz"))
    site.openalex.hold(*corpus("openalex.jsonl.gz"))
    types = "|".join({work["type"] for work in site.openalex.works.values()})
    site.configure(
        {"kind": "crossref", "dois": list(site.crossref.works)},
        {"kind": "openalex", "filter": f"type:{types}"},
        site.ckan | {"types": sorted({each["type"] for each in packages})},
    )
    site.run("harvest")
    with site.ledger() as ledger:
        records = {(held.source, held.id): ledger.record(held).data for held in ledger.current()}
    assert {
        id: data for (source, id), data in records.items() if source == "openalex"
    } == site.openalex.works
    assert {
        data["id"]: data for (source, _), data in records.items() if source == "ckan"
    } == site.portal.packages
    stubs = {
        d for d, w in site.crossref.works.items() if "Deleted DOIs" in str(w.get("container-title"))
    }
    assert site.held("crossref") == site.crossref.works.keys() - stubs
