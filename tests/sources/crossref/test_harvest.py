import pytest

from scholarcat.ledger.harvests import Harvests
from tests.standins.crossref import failure
from tests.standins.records import CROSSREF, ISSN, ORCID, ROR, crossref_work, doi
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

ALL = {doi(number) for number in range(1, 9)}


@pytest.fixture
def crossref(site):
    site.configure(CROSSREF)
    site.crossref.hold(*(crossref_work(n, day=f"2024-0{n}-10") for n in range(1, 9)))
    site.crossref.page_size = 3
    return site.crossref


def page(*numbers, cursor="c1"):
    message = {"items": [crossref_work(number) for number in numbers], "next-cursor": cursor}
    return Response(200, {"message": message})


def test_h5_the_cursor_is_encoded(site, crossref):
    site.run("harvest")
    assert site.held() == ALL
    assert "cursor=Qx%2B7%2Fk%3D%3D" in crossref.requests[1].target


def test_h6_paging_stops_at_the_empty_page_not_at_a_repeated_cursor(site, crossref):
    for response in page(1, 2), page(3), page():
        crossref.intercept(response)
    site.run("harvest")
    assert site.held() == {doi(1), doi(2), doi(3)}
    assert len(crossref.requests) == 3


def test_a_last_page_may_lack_a_cursor(site, crossref):
    crossref.intercept(page(1, cursor=None))
    site.run("harvest")
    assert (site.held(), len(crossref.requests)) == ({doi(1)}, 1)


def test_the_same_page_for_ever_ends_the_walk(site, crossref):
    crossref.intercept(page(1, 2), times=1000)
    assert "paging is broken" in site.run("harvest", status=1).err
    assert len(crossref.requests) < 10


def test_an_invalid_cursor_restarts_the_window_but_not_for_ever(site, crossref):
    invalid = failure(404, "resource-failure", "cursor-invalid", "Cursor is invalid")
    crossref.intercept(invalid, skip=1)
    site.run("harvest")
    assert site.held() == ALL
    crossref.intercept(invalid, when="cursor=Q", times=1000)
    assert "Cursor is invalid" in site.run("harvest", "--full", status=1).err
    assert site.held() == ALL


@pytest.mark.parametrize(
    "criteria",
    [
        {"ror": ROR},
        {"orcid": ORCID},
        {"issn": ["1476-4687", "2049-3630"]},
        {"filter": "type:dataset"},
        {"dois": ["https://doi.org/10.5555/W20"]},
        {"filter": "type:dataset", "ror": "04aj4c181"},
    ],
)
def test_each_way_of_selecting(site, crossref, criteria):
    author = {"ORCID": f"https://orcid.org/{ORCID}", "affiliation": [{"id": [{"id": ROR}]}]}
    crossref.hold(crossref_work(20, author=[author], ISSN=["2049-3630"], type="dataset"))
    site.configure({"kind": "crossref", **criteria})
    site.run("harvest")
    assert site.held() == {doi(20)}


def test_a_later_harvest_asks_only_for_changes(site, crossref):
    site.run("harvest")
    assert "until-created-date" in crossref.requests[0].query["filter"]
    crossref.hold(crossref_work(2, day="2024-09-01", title=["Revised"]))
    assert "1 changed" in site.run("harvest").err
    assert crossref.sent == [doi(2), doi(8)]
    assert site.record("crossref", doi(2)).data["title"] == ["Revised"]


def test_a_changing_search_score_is_no_change(site, crossref):
    site.run("harvest")
    before = site.fingerprint()
    crossref.intercept(web_page(503))
    assert "8 unchanged" in site.run("harvest", "--full").err
    assert site.fingerprint() == before


def test_an_interrupted_walk_goes_on_and_then_catches_up(site, crossref):
    crossref.intercept(web_page(503), skip=2, times=1000)
    site.run("harvest", status=1)
    assert len(site.held()) == 6
    crossref.recover()
    crossref.hold(crossref_work(1, day="2024-12-01", title=["Revised"]))
    site.run("harvest")
    assert site.held() == ALL
    assert doi(2) not in crossref.sent
    assert site.record("crossref", doi(1)).data["title"] == ["Revised"]


def test_a_walk_that_was_interrupted_long_ago_starts_again(site, crossref):
    crossref.intercept(web_page(503), skip=1, times=1000)
    site.run("harvest", status=1)
    crossref.recover()
    with site.ledger() as ledger:
        history = Harvests(ledger).history(f"crossref issn={ISSN}")
        history.unfinished.started = "2001-01-01"
        Harvests(ledger).save_history(f"crossref issn={ISSN}", history)
    site.run("harvest")
    assert crossref.sent == sorted(ALL)


@pytest.mark.parametrize(
    "changes", [None, {"ISSN": []}, {"container-title": ["CrossRef Listing Of Deleted DOIs"]}]
)
def test_a_work_that_is_gone_is_withdrawn_by_the_next_full_listing(site, crossref, changes):
    site.run("harvest")
    del crossref.works[doi(3)]
    if changes:
        crossref.hold(crossref_work(3, **changes))
    site.run("harvest")
    assert site.held() == ALL
    site.configure(CROSSREF, recheck_days=0)
    assert "1 withdrawn" in site.run("harvest").err
    assert site.held() == ALL - {doi(3)}


def test_a_work_that_slipped_past_the_listing_stays(site, crossref):
    crossref.hold(crossref_work(9, DOI="10.5555/jama.878,883"))
    site.run("harvest")
    crossref.page_size = 100
    crossref.intercept(page(1, 2, cursor=None))
    site.run("harvest", "--full")
    assert site.held() == ALL | {"10.5555/jama.878,883"}


def test_a_doi_that_became_an_alias_leads_to_its_prime(site, crossref):
    site.run("harvest")
    del crossref.works[doi(3)]
    crossref.aliases[doi(3)] = doi(4)
    assert "withdrawn" not in site.run("harvest", "--full").err
    assert site.held() == ALL - {doi(3)}
    assert site.aliases() == {f"https://doi.org/{doi(3)}": f"https://doi.org/{doi(4)}"}


def test_awkward_dois_arrive_whole(site, crossref):
    dois = ["10.5555/a#b", "10.5555/a?b=c&d", "10.5555/../x", "10.5555/7,8", "10.5555/a+b%2f<é>"]
    crossref.hold(*(crossref_work(0, DOI=each) for each in dois))
    crossref.page_size = 1
    site.configure({"kind": "crossref", "dois": [*dois, "10.5555/missing"]})
    assert "Crossref has no 10.5555/missing" in site.run("harvest").err
    assert site.held() == set(dois)


@pytest.mark.parametrize(("longest_line", "most_requests"), [(4096, 6), (1500, 40)])
def test_long_lists_go_in_batches_that_fit(site, crossref, longest_line, most_requests):
    dois = [f"10.5555/a-rather-long-suffix.({number})" for number in range(250)]
    crossref.hold(*(crossref_work(0, DOI=each) for each in dois))
    crossref.page_size, crossref.longest_line = 1000, longest_line
    site.configure({"kind": "crossref", "dois": dois})
    site.run("harvest")
    assert site.held() == set(dois)
    assert len(crossref.requests) <= most_requests


@pytest.mark.parametrize("reply", [web_page(404), failure(400, "validation-failure", "x", "No")])
def test_a_refusal_does_not_confirm_that_a_work_is_gone(site, crossref, reply):
    site.run("harvest")
    del crossref.works[doi(3)]
    crossref.intercept(reply, when="/works/10")
    site.run("harvest", "--full", status=1)
    assert site.held() == ALL


def test_the_contact_goes_in_both_places_and_the_pace_follows_the_pool(site, crossref):
    site.run("harvest")
    assert {each.query["mailto"] for each in crossref.requests} == {"library@example.org"}
    assert "mailto:library@example.org" in crossref.requests[0].headers["user-agent"]
    assert max(site.clock.waits) < 0.5
    site.clock.waits.clear()
    site.configure(CROSSREF, contact="")
    site.run("harvest", "--full")
    assert "mailto" not in crossref.requests[0].target + crossref.requests[0].headers["user-agent"]
    assert min(site.clock.waits) >= 1


def test_a_refused_filter_is_explained_and_not_retried(site, crossref):
    site.configure({"kind": "crossref", "filter": "colour:red"})
    assert "400 Bad Request: No colour" in site.run("harvest", status=1).err
    assert len(crossref.requests) == 1


@pytest.mark.parametrize(("status", "advice"), [(401, "CROSSREF_PLUS_TOKEN"), (403, "blocked")])
def test_a_refusal_stops_every_request_to_crossref(site, crossref, status, advice):
    site.configure(CROSSREF, {"kind": "crossref", "filter": "type:dataset"})
    crossref.intercept(Response(status, b"No"))
    assert advice in site.run("harvest", status=1).err
    assert len(crossref.requests) == 1


def test_it_stops_when_a_tenth_of_its_requests_fail(site, crossref):
    crossref.hold(*map(crossref_work, range(10, 200)))
    crossref.intercept(lambda _: web_page(500) if len(crossref.requests) % 2 else None, times=1000)
    assert "stop at a tenth" in site.run("harvest", status=1).err
    assert 0 < len(site.held()) < 100
