import pytest
from stdnum.iso7064 import mod_11_2

from tests.standins.openalex import PAID_KEY, error
from tests.standins.records import (
    INSTITUTION,
    ISSN,
    OPENALEX,
    ORCID,
    authorship,
    doi,
    openalex_work,
)
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

ALL = {f"W{number}" for number in range(1, 9)}


@pytest.fixture
def openalex(site):
    site.configure(OPENALEX)
    site.openalex.hold(*(openalex_work(n, day=f"2024-0{n}-10") for n in range(1, 9)))
    site.openalex.page_size = 3
    return site.openalex


def test_the_short_last_page_and_the_hidden_corpus_are_harvested(site, openalex):
    openalex.works["W2"]["is_xpac"] = True
    site.run("harvest")
    assert site.held() == ALL
    assert len(openalex.asked("/works")) == 3


@pytest.mark.parametrize(
    "criteria", [{"orcid": ORCID}, {"issn": ISSN}, {"filter": "type:dataset"}, {"dois": doi(20)}]
)
def test_each_way_of_selecting(site, openalex, criteria):
    authors = [authorship(20, orcid=f"https://orcid.org/{ORCID}")]
    location = {"source": {"issn": [ISSN]}}
    openalex.hold(openalex_work(20, authorships=authors, primary_location=location, type="dataset"))
    site.configure({"kind": "openalex", **criteria})
    site.run("harvest")
    assert site.held() == {"W20"}


def test_more_orcids_than_one_filter_takes(site, openalex):
    stems = (f"0000000218{number:05}" for number in range(150))
    orcids = [stem + mod_11_2.calc_check_digit(stem) for stem in stems]
    openalex.hold(openalex_work(20, authorships=[authorship(20, orcid=ORCID)]))
    site.configure({"kind": "openalex", "orcid": [*orcids, ORCID]})
    site.run("harvest")
    assert site.held() == {"W20"}


def test_h7_a_cut_list_of_authors_is_fetched_whole(site, openalex):
    openalex.hold(openalex_work(1, authorships=[authorship(n) for n in range(100, 230)]))
    site.run("harvest")
    assert len(site.record("openalex", "W1").data["authorships"]) == 130


@pytest.mark.parametrize(("status", "exit_status"), [(404, 0), (503, 1)])
def test_h7_the_short_list_never_replaces_the_full_one(site, openalex, status, exit_status):
    authors = [authorship(n) for n in range(100, 230)]
    openalex.hold(openalex_work(1, authorships=authors))
    site.run("harvest")
    openalex.hold(openalex_work(1, day="2025-01-01", authorships=authors))
    openalex.intercept(web_page(status), when="/works/W1", times=1000)
    site.run("harvest", status=exit_status)
    assert len(site.record("openalex", "W1").data["authorships"]) == 130


def test_without_a_key_it_pages_by_number(site, openalex):
    site.monkeypatch.delenv("OPENALEX_API_KEY")
    site.run("harvest")
    assert site.held() == ALL
    assert [each.query["page"] for each in openalex.asked("/works")] == ["1", "2", "3"]


def test_a_spent_budget_keeps_what_was_fetched_and_goes_on_next_day(site, openalex):
    openalex.credits = 2
    assert "after 00:00 UTC" in site.run("harvest", status=1).err
    assert (len(site.held()), len(openalex.asked("/works"))) == (6, 3)
    openalex.credits = 1
    site.run("harvest")
    assert site.held() == ALL


def test_a_stale_cursor_starts_the_walk_again(site, openalex):
    openalex.credits = 1
    site.run("harvest", status=1)
    openalex.credits = 100
    openalex.intercept(error(400, "Pagination error."), when="cursor")
    site.run("harvest")
    assert site.held() == ALL


def test_a_wrong_key_is_named_but_not_shown(site, openalex):
    site.monkeypatch.setenv("OPENALEX_API_KEY", "a-mistyped-key")
    message = site.run("harvest", status=1).err
    assert "check that OPENALEX_API_KEY" in message
    assert "a-mistyped-key" not in message
    assert len(openalex.requests) == 1


def test_a_paid_plan_is_asked_only_for_changes(site, openalex):
    site.monkeypatch.setenv("OPENALEX_API_KEY", PAID_KEY)
    site.run("harvest")
    openalex.hold(openalex_work(2, day="2024-09-01"))
    assert "1 changed" in site.run("harvest").err
    assert openalex.sent == ["W2", "W8"]


@pytest.mark.parametrize("status", [403, 429])
def test_a_free_plan_is_listed_in_full(site, openalex, status):
    site.run("harvest")
    openalex.hold(openalex_work(2, day="2024-09-01"))
    openalex.intercept(error(status, "Plan upgrade required"), when="from_updated_date", times=9)
    assert "1 changed, 7 unchanged" in site.run("harvest").err
    assert len(openalex.asked("from_updated_date")) == 1


def test_a_rate_limit_is_waited_out(site, openalex):
    limited = error(429, "Too fast", reason="first_dollar", retryAfter=41.5, perSecondLimit=2)
    openalex.intercept(limited)
    site.run("harvest")
    assert site.held() == ALL
    assert site.clock.waits[0] == 41.5
    assert min(site.clock.waits) >= 0.5


def test_a_query_that_the_gateway_gave_up_on_is_repeated(site, openalex):
    openalex.intercept(error(504, "Gateway timeout"), when="/works", skip=1, times=2)
    site.run("harvest")
    assert site.held() == ALL


def test_an_institution_includes_its_parts(site, openalex):
    hospital = {"id": "https://openalex.org/I2", "ror": "https://ror.org/01cwqze88"}
    hospital["lineage"] = [hospital["id"], INSTITUTION]
    openalex.hold(openalex_work(20, authorships=[authorship(20) | {"institutions": [hospital]}]))
    site.run("harvest")
    assert site.held() == ALL | {"W20"}
    site.configure({"kind": "openalex", "ror": hospital["ror"]})
    site.run("harvest", "--allow-withdrawals")
    assert site.held() == {"W20"}


def test_an_unknown_institution_is_named_and_costs_no_work(site, openalex):
    site.run("harvest")
    site.configure({"kind": "openalex", "ror": "01cwqze88"})
    message = site.run("harvest", "--allow-withdrawals", status=1).err
    assert "no institution with the id https://ror.org/01cwqze88" in message
    assert site.held() == ALL


def test_one_absence_from_a_list_is_no_deletion(site, openalex):
    site.run("harvest")
    openalex.page_size = 100
    shifted = {"meta": {"count": 1, "next_cursor": None}, "results": [openalex.works["W1"]]}
    openalex.intercept(Response(200, shifted), when="cursor")
    site.run("harvest", "--full")
    assert site.held() == ALL


def test_deleted_and_departed_works_are_withdrawn(site, openalex):
    site.run("harvest")
    del openalex.works["W3"]
    openalex.hold(openalex_work(4, authorships=[]))
    assert "2 withdrawn" in site.run("harvest").err
    assert (site.held(), site.aliases()) == (ALL - {"W3", "W4"}, {})


@pytest.mark.parametrize("status", [200, 301, 404])
def test_a_merged_work_leads_to_its_successor(site, openalex, status):
    site.run("harvest")
    openalex.hold(openalex_work(30, doi=openalex.works.pop("W3")["doi"]))
    openalex.merged["W3"], openalex.merged_status = "W30", status
    site.run("harvest")
    assert site.held() == ALL - {"W3"} | {"W30"}
    assert site.aliases() == {"https://openalex.org/W3": "https://openalex.org/W30"}


def test_dois_that_no_filter_can_name_and_dois_with_several_works(site, openalex):
    awkward = ["10.5555/7,8", "10.5555/a|b", '10.5555/"c"', "10.5555/a+b#c", "10.5555/a%41"]
    openalex.hold(
        *(openalex_work(20 + n, doi=f"https://doi.org/{d}") for n, d in enumerate(awkward))
    )
    openalex.hold(openalex_work(30, doi=f"https://doi.org/{doi(1)}"))
    site.configure({"kind": "openalex", "dois": [doi(1), doi(2), doi(3), *awkward]})
    site.run("harvest")
    assert site.held() == {"W1", "W30", "W2", "W3", "W20", "W21", "W22", "W23", "W24"}
