"""Harvesting from DataCite, and finding the agency of a DOI."""

import signal
import threading

import pytest

from tests.standins.crashing import Harvest
from tests.standins.datacite import doi, failure, resource
from tests.standins.records import crossref_work
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

ZENODO = {"kind": "datacite", "repository": "cern.zenodo"}
ROR = "https://ror.org/04aj4c181"
ORCID = "0000-0002-1825-0097"


def title(site, number):
    return site.record("datacite", doi(number)).data["attributes"]["titles"][0]["title"]


def garble_cursor(standin):
    """For `intercept`: a page whose link leads to a cursor that cannot be read."""

    def action(request):
        response = standin.answer(request)
        response.body["links"]["next"] = f"{standin.url}/dois?page[cursor]=x"
        return response

    return action


@pytest.fixture
def zenodo(site):
    site.datacite.hold(*map(resource, range(12)))
    site.datacite.page_size = 2
    site.configure(ZENODO)
    return site.datacite


def test_a_large_harvest_survives_a_kill_a_429_and_a_bad_cursor_and_stays_current(site):
    service, dois = site.datacite, set(map(doi, range(12_000)))
    service.hold(*map(resource, range(12_000)), resource("10.5061/other", client="dryad.dryad"))
    site.configure(ZENODO)
    started = threading.Event()

    def kill(_request):
        started.wait(120)
        harvest.process.kill()

    service.intercept(garble_cursor(service), skip=1)
    service.intercept(kill, skip=6)
    service.clock = None
    harvest = Harvest(site.path)
    started.set()
    assert harvest.wait() == -signal.SIGKILL
    before = len(site.held())
    assert 2000 < before < 12_000

    service.clock = site.clock
    service.intercept(Response(429, b"<h1>Slow down</h1>"), skip=2)
    service.hold(resource(7, updated="2025-01-01T00:00:00Z", titles=[{"title": "Revised"}]))
    site.run("harvest")
    assert site.held() == dois
    assert len(service.sent) < 2 * 12_000 - before + 10
    assert 300 in site.clock.waits
    assert title(site, 7) == "Revised"


def test_only_changes_are_fetched(site, zenodo):
    zenodo.hold(resource(0, updated="2024-06-01T00:00:00Z"))
    site.run("harvest")
    zenodo.hold(resource(7, updated="2025-01-01T00:00:00Z", titles=[{"title": "Revised"}]))
    site.run("harvest")
    assert set(zenodo.sent) == {doi(0), doi(7)}
    assert title(site, 7) == "Revised"


def test_a_full_listing_withdraws_what_is_hidden_or_has_left_the_selection(site, zenodo):
    site.run("harvest")
    zenodo.hide(doi(3))
    zenodo.hold(resource(4, client="dryad.dryad"))
    site.run("harvest", "--full")
    assert site.held() == set(map(doi, range(12))) - {doi(3), doi(4)}


def test_a_listed_doi_is_withdrawn_only_on_the_word_of_the_service(site, zenodo):
    site.configure({"kind": "datacite", "dois": [doi(1), doi(2).upper()]})
    site.run("harvest")
    zenodo.unindexed.add(doi(1))
    zenodo.hide(doi(2))
    zenodo.intercept(web_page(404), when="/dois/")
    site.run("harvest", "--full", status=1)
    assert site.held() == {doi(1), doi(2)}
    site.run("harvest", "--full")
    assert site.held() == {doi(1)}


def test_a_cursor_that_always_leads_back_fails_the_source(site, zenodo):
    zenodo.intercept(garble_cursor(zenodo), times=99)
    assert "going back to its first page" in site.run("harvest", status=1).err
    zenodo.recover()
    site.run("harvest")
    assert len(site.held()) == 12


def test_the_words_of_an_error_are_passed_on(site, zenodo):
    zenodo.intercept(failure(400, "failed to parse query"))
    assert "failed to parse query" in site.run("harvest", status=1).err


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ({"ror": ROR}, [1, 2]),
        ({"ror": [f"0{n}aj4c181" for n in range(10)], "orcid": ORCID}, [1]),
        ({"orcid": ORCID}, [1, "10.5061/a"]),
        ({"prefix": ["10.5061", "10.9999"]}, ["10.5061/a"]),
        ({"ror": ROR, "query": "publicationYear:2020 OR publicationYear:2021"}, [2]),
    ],
)
def test_selecting(site, criteria, expected):
    def creator(id, *affiliations):
        places = [{"name": "TIB", "affiliationIdentifier": one} for one in affiliations]
        return [{"name": "A", "nameIdentifiers": [{"nameIdentifier": id}], "affiliation": places}]

    site.datacite.hold(
        resource(1, creators=creator(f"https://orcid.org/{ORCID}", ROR)),
        resource(2, contributors=creator(ROR), publicationYear=2020),
        resource(3, publicationYear=2021),
        resource("10.5061/a", creators=creator(ORCID)),
    )
    site.configure({"kind": "datacite", **criteria})
    site.run("harvest")
    assert site.held() == {doi(one) if isinstance(one, int) else one for one in expected}
    assert all(one.query["affiliation"] == "true" for one in site.datacite.requests)


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ({}, "select works with `dois`, `ror`, `orcid`, `repository`, `prefix` or `query`"),
        ({"repository": "Zenodo"}, "such as cern.zenodo"),
        ({"prefix": "10.5281/zenodo"}, "such as 10.5281"),
        ({"dois": doi(1), "ror": ROR}, "table of its own"),
    ],
)
def test_a_bad_selection_is_explained(site, criteria, message):
    site.configure({"kind": "datacite", **criteria})
    result = site.run("harvest", status=None)
    assert result.status
    assert message in " ".join(result.err.split())


def test_add_finds_the_agency_of_each_doi(site):
    paper, odd = crossref_work(1), "10.5281/a,b"
    site.crossref.hold(paper)
    site.datacite.hold(resource(1), resource(odd), resource(paper["DOI"], agency="crossref"))
    site.run("add", paper["DOI"], doi(1), odd)
    assert (site.held("crossref"), site.held("datacite")) == ({paper["DOI"]}, {doi(1), odd})


def test_links_lead_from_a_portal_to_datacite_and_from_data_to_their_paper(site):
    paper = crossref_work(1)
    site.crossref.hold(paper)
    link = {"relationType": "IsSupplementTo", "relatedIdentifier": paper["DOI"]}
    site.datacite.hold(resource(1, relatedIdentifiers=[link]), resource(2, client="tib.ldm"))
    site.configure(ZENODO, follow_links=True)
    site.run("add", site.write("package.json", [{"id": "a", "notes": "", "doi": doi(2)}]))
    site.run("harvest")
    assert (site.held("crossref"), site.held("datacite")) == ({paper["DOI"]}, {doi(1), doi(2)})
    assert not site.crossref.asked("zenodo.1")
    assert paper["DOI"] not in str([one.query for one in site.datacite.requests])


def test_a_copy_does_not_stand_in_for_the_record_of_its_agency(site):
    paper = crossref_work(1)
    site.crossref.hold(paper)
    site.configure(follow_links=True)
    site.run("add", site.write("copy.json", [resource(paper["DOI"], agency="crossref")]))
    site.run("harvest")
    assert site.held("crossref") == {paper["DOI"]}
