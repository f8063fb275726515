import pytest

from tests.standins.ckan import CkanStandIn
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
from tests.standins.server import web_page

pytest_plugins = ["tests.standins.fixtures"]

ARXIV = "10.48550/arxiv.2101.00001"
MERGE = {"https://openalex.org/A1": "https://openalex.org/A2"}


@pytest.fixture
def twins(site):
    """Both services have works 0 to 7; Crossref is the source."""
    site.crossref.hold(*map(crossref_work, range(8)))
    site.openalex.hold(*map(openalex_work, range(8)))
    site.configure(CROSSREF, follow_links=True)


@pytest.mark.parametrize(("source", "other"), [(CROSSREF, "openalex"), (OPENALEX, "crossref")])
def test_the_other_record_of_each_doi_comes_in_one_batch(site, twins, source, other):
    site.configure(source, follow_links=True)
    site.run("harvest")
    assert len(site.held(other)) == 8
    assert len(getattr(site, other).requests) == 1
    site.run("harvest")
    assert getattr(site, other).requests == []


def test_following_is_on_by_default_and_uses_the_sources_addresses(site, twins):
    (site.path / "scholarcat.toml").write_text(
        f'[[sources]]\nkind = "crossref"\nurl = "{site.crossref.url}"\ndois = "{doi(1)}"\n'
        f'[[sources]]\nkind = "openalex"\nurl = "{site.openalex.url}"\ndois = "{doi(2)}"\n'
    )
    site.run("harvest")
    assert site.held() == {doi(1), doi(2), "W1", "W2"}


def test_following_can_be_turned_off(site, twins):
    site.configure(CROSSREF)
    site.run("harvest")
    assert site.openalex.requests == []


@pytest.mark.parametrize(
    "link",
    [
        {"defined_in": "https://doi.org/10.48550/arXiv.2101.00001"},
        {"extras": [{"key": "defined_in", "value": "https://arxiv.org/abs/2101.00001v2"}]},
    ],
)
def test_an_arxiv_paper_behind_a_dataset_comes_from_openalex_alone(site, link):
    site.portal.hold(package(1, **link))
    site.openalex.hold(openalex_work(9, doi=f"https://doi.org/{ARXIV}", is_xpac=True))
    site.configure(site.ckan, follow_links=True)
    site.run("harvest")
    assert site.held() == {uuid(1), "W9"}
    assert site.crossref.requests == []


def test_of_the_related_identifiers_only_the_describing_paper_is_fetched(site, twins):
    related = [
        {"identifier": doi(1), "relation_type": "IsDescribedBy"},
        {"identifier": doi(2), "relation_type": "References"},
    ]
    site.portal.hold(package(1, related_identifiers=related))
    site.configure(site.ckan, follow_links=True)
    site.run("harvest")
    assert site.held() == {uuid(1), doi(1), "W1"}


def test_addresses_in_records_are_never_fetched(site, twins):
    other = site.start(CkanStandIn)
    site.portal.hold(package(1, defined_in=f"{other.url}/paper", url=other.url, domain=other.url))
    site.portal.hold(package(2, defined_in=doi(2)))
    site.configure(site.ckan, follow_links=True)
    site.run("harvest")
    assert site.held() == {uuid(1), uuid(2), doi(2), "W2"}
    assert other.requests == []


def test_a_private_dataset_leads_nowhere(site, twins):
    site.configure(follow_links=True)
    site.run("add", site.write("dump.jsonl", [package(1, private=True, defined_in=doi(1))]))
    site.run("harvest")
    assert site.crossref.requests == site.openalex.requests == []


def test_a_miss_is_remembered_for_a_while(site, twins):
    late = site.openalex.works.pop("W3")
    assert "1 not found" in site.run("harvest").err
    assert len(site.openalex.requests) == 1
    site.openalex.hold(late)
    site.run("harvest")
    assert site.openalex.requests == []
    with site.ledger() as ledger:
        ledger.connection.execute("UPDATE misses SET asked = '2001-01-01'")
    site.run("harvest")
    assert "W3" in site.held()


@pytest.mark.parametrize(("source", "other"), [(CROSSREF, "openalex"), (OPENALEX, "crossref")])
def test_a_refused_batch_is_asked_for_singly(site, twins, source, other):
    site.configure(source, follow_links=True)
    getattr(site, other).intercept(web_page(400))
    site.run("harvest")
    assert len(site.held(other)) == 8


def test_a_failure_is_no_miss(site, twins):
    site.openalex.intercept(web_page(503), times=1000)
    site.run("harvest", status=1)
    site.openalex.recover()
    site.run("harvest")
    assert len(site.held("openalex")) == 8


@pytest.mark.parametrize("source", ["crossref", "openalex"])
@pytest.mark.parametrize(("answer", "exit_status"), [(400, 0), (500, 1)])
def test_a_doi_that_always_fails_does_not_hold_up_the_rest(site, source, answer, exit_status):
    numbers = range(110)
    site.crossref.hold(*map(crossref_work, numbers))
    site.openalex.hold(*map(openalex_work, numbers))
    packages = [package(200, doi="10.1000/junk,1"), *(package(n, doi=doi(n)) for n in numbers)]
    site.configure(follow_links=True)
    site.run("add", site.write("dump.jsonl", packages))
    getattr(site, source).intercept(web_page(answer), when="junk", times=1000)
    message = site.run("harvest", status=exit_status).err
    assert ("10.1000/junk" if exit_status else "1 not found") in message
    assert len(site.held(source)) == 110


def test_dois_of_another_agency_are_not_asked_for_one_by_one(site):
    site.portal.hold(*(package(number, doi=f"10.7777/d{number}") for number in range(20)))
    site.crossref.other_agencies.add("10.7777")
    site.configure(site.ckan, follow_links=True)
    site.run("harvest")
    assert len(site.crossref.requests) == 3


def test_a_linked_record_goes_with_the_record_that_led_to_it(site, twins):
    site.run("harvest")
    del site.crossref.works[doi(3)]
    site.run("harvest", "--full")
    assert site.held().isdisjoint({doi(3), "W3"})
    assert len(site.held()) == 14


def test_linked_records_are_kept_current(site, twins):
    site.run("harvest")
    site.openalex.hold(openalex_work(1, day="2025-01-01", title="Revised"))
    site.openalex.hold(openalex_work(20, doi=site.openalex.works.pop("W2")["doi"]))
    del site.openalex.works["W3"]
    site.run("harvest", "--full")
    assert site.record("openalex", "W1").data["title"] == "Revised"
    assert site.held("openalex") == {"W0", "W1", "W20", "W4", "W5", "W6", "W7"}
    assert site.aliases() == {"https://openalex.org/W2": "https://openalex.org/W20"}


def test_linked_records_are_guarded_too(site, twins):
    site.run("harvest")
    site.openalex.works.clear()
    assert "--allow-withdrawals" in site.run("harvest", "--full", status=1).err
    assert len(site.held("openalex")) == 8


def test_a_link_to_an_alias_brings_the_prime_record(site, twins):
    site.openalex.works = {"W9": openalex_work(9)}
    site.crossref.aliases[doi(9)] = doi(1)
    site.configure(OPENALEX, follow_links=True)
    site.run("harvest")
    assert site.held() == {"W9", doi(1)}
    assert site.aliases() == {f"https://doi.org/{doi(9)}": f"https://doi.org/{doi(1)}"}


@pytest.mark.parametrize("status", [200, 301])
@pytest.mark.parametrize(
    "later",
    [
        openalex_work(1, day="2025-01-01", authorships=[authorship(2, "M. Velten")]),
        openalex_work(2, authorships=[authorship(2, "Mira Velten")]),
    ],
    ids=["the id leaves a work", "a namesake appears"],
)
def test_i4_merged_authors_are_found(site, later, status):
    site.openalex.hold(openalex_work(1, authorships=[authorship(1, "Mira Velten")]))
    site.configure(OPENALEX)
    site.run("harvest")
    assert not site.openalex.asked("/authors/")
    site.openalex.hold(later)
    site.openalex.merged["A1"], site.openalex.merged_status = "A2", status
    site.openalex.intercept(web_page(400), when="/authors/")
    site.run("harvest", status=1)
    site.run("harvest")
    assert site.aliases() == MERGE
    site.run("harvest")
    assert not site.openalex.asked("/authors/")


@pytest.mark.parametrize("merged", [{}, {"A1": "A5317838346"}])
def test_namesakes_are_not_merged_without_openalexs_word(site, merged):
    site.openalex.hold(*(openalex_work(n, authorships=[authorship(n, "Li Wei")]) for n in (1, 2)))
    site.openalex.merged = merged
    site.configure(OPENALEX)
    site.run("harvest")
    assert (len(site.openalex.asked("/authors/")), site.aliases()) == (2, {})
