"""A listing ends whole, or fails and says so."""

import hashlib
import signal

import msgspec
import pytest

from scholarcat.ledger.schema import timestamp
from scholarcat.net import client
from scholarcat.workspace.folder import Workspace
from tests.standins.crashing import Harvest
from tests.standins.openalex import KEY, PAID_KEY, error
from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    authorship,
    crossref_work,
    doi,
    openalex_work,
)

pytest_plugins = ["tests.standins.fixtures"]


@pytest.fixture
def keyless(site):
    """OpenAlex without a key, whose pages reach 12 works."""
    site.monkeypatch.delenv("OPENALEX_API_KEY")
    site.configure(OPENALEX)
    site.openalex.page_size, site.openalex.reach = 4, 12
    return site.openalex


def over_the_years(count):
    return [openalex_work(n, publication_date=f"{1990 + n % 30}-06-01") for n in range(count)]


def in_venue(number):
    return {"source": {"id": f"https://openalex.org/S{number}"}}


CROWDS = {
    "years": lambda n: {"publication_date": f"{1990 + n}-01-01"},
    "one year": lambda n: {"publication_date": f"2020-{1 + n % 12:02}-{1 + n % 28:02}"},
    "one day": lambda n: {},
    "no date": lambda n: {"publication_date": None},
    "types": lambda n: {"doi": None, "authorships": [authorship(1)], "type": f"type-{n % 3}"},
    "venues": lambda n: {"doi": None, "primary_location": in_venue(1 + n % 3)},
    "authors": lambda n: {"doi": None, "authorships": [authorship(9), authorship(1 + n % 3)]},
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_without_a_key_a_selection_of_any_size_is_listed(site, keyless, crowd):
    keyless.hold(*(openalex_work(n, **CROWDS[crowd](n)) for n in range(30)))
    for number, day in enumerate([None, "0900-01-01", "2999-12-31"], 100):
        keyless.hold(openalex_work(number, publication_date=day))
    assert "33 new" in site.run("harvest").err
    assert site.held() == set(keyless.works)


def test_works_that_nothing_tells_apart_need_a_key_and_hide_no_others(site, keyless):
    keyless.hold(*(openalex_work(n, doi=None, authorships=[authorship(1)]) for n in range(20)))
    keyless.hold(openalex_work(100, publication_date="2024-01-01"))
    message = site.run("harvest", status=1).err
    assert "only 13 of the 21 works" in message
    assert "set OPENALEX_API_KEY" in message
    assert "W100" in site.held()
    site.monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    site.run("harvest")
    assert site.held() == set(keyless.works)


def test_slices_go_on_from_day_to_day_while_citations_change_their_order(site, keyless):
    keyless.hold(*over_the_years(50))
    for day in range(20):
        for number, work in enumerate(keyless.works.values()):
            work["cited_by_count"] = number * day % 7
        keyless.credits = 7
        if (result := site.run("harvest", status=None)).status == 0:
            break
        assert "after 00:00 UTC" in result.err
    assert result.status == 0
    assert site.held() == set(keyless.works)


def test_a_work_that_moves_to_a_page_already_read_is_not_missed(site, keyless):
    keyless.hold(*over_the_years(10))
    keyless.intercept(lambda _: keyless.works["W9"].update(cited_by_count=5), when="page=2")
    site.run("harvest")
    assert site.held() == set(keyless.works)


def test_slices_go_on_after_a_kill(site, keyless):
    keyless.clock = None
    keyless.hold(*over_the_years(50))

    def kill_halfway(request):
        if "from_publication_date%3A20" in request.target and request.query["page"] == "2":
            harvest.process.kill()

    keyless.intercept(kill_halfway, times=1000)
    harvest = Harvest(site.path)
    assert harvest.wait() == -signal.SIGKILL
    keyless.recover()
    before = site.held()
    site.run("harvest")
    assert site.held() == set(keyless.works) > before
    assert "W0" in before - set(keyless.sent)


def test_a_first_count_that_was_too_low_does_not_hide_the_rest(site, keyless):
    def undercount(request):
        response = keyless.answer(request)
        response.body["meta"]["count"] = 6
        return response

    keyless.hold(*over_the_years(20))
    keyless.intercept(undercount, when="/works?")
    site.run("harvest")
    assert site.held() == set(keyless.works)


def test_a_slice_that_is_refused_fails_the_listing(site, keyless):
    keyless.hold(*over_the_years(20), openalex_work(100, publication_date=None))
    keyless.intercept(error(400, "Invalid query parameters error."), when="null")
    assert "only 20 of the 21 works" in site.run("harvest", status=1).err


@pytest.mark.parametrize(
    ("key", "left"),
    [
        ("", lambda now: {"unfinished": {"started": now, "position": {"page": 101, "filter": 0}}}),
        (PAID_KEY, lambda now: {"listed": now, "watermark": now}),
    ],
)
def test_a_listing_that_an_earlier_version_left_partial_is_made_whole(site, keyless, key, left):
    site.monkeypatch.setenv("OPENALEX_API_KEY", key)
    keyless.hold(*over_the_years(20))
    ((name, selection),) = Workspace(site.path).config.named_sources().items()
    site.run("add", site.write("first.jsonl", over_the_years(3)))
    digest = hashlib.sha256(msgspec.json.encode(selection)).hexdigest()
    with site.ledger() as ledger:
        ledger.set_note(f"source:{name}", {"selection": digest, **left(timestamp())})
    site.run("harvest")
    assert site.held() == set(keyless.works)


@pytest.fixture(params=["crossref", "openalex", "openalex without a key"])
def service(site, request):
    """Each way of listing in turn, with twelve works on three pages."""
    site.monkeypatch.setenv("OPENALEX_API_KEY", "" if "without" in request.param else PAID_KEY)
    is_crossref = request.param == "crossref"
    standin = site.crossref if is_crossref else site.openalex
    standin.hold(*map(crossref_work if is_crossref else openalex_work, range(12)))
    standin.page_size = 4
    site.configure(CROSSREF if is_crossref else OPENALEX)
    return standin


@pytest.mark.parametrize("page", [0, 1, 2])
def test_a_page_that_broke_off_is_asked_for_again(site, service, page):
    service.intercept(service.timed_out, when="/works?", skip=page)
    site.run("harvest")
    assert len(site.held()) == 12


def test_a_listing_that_stays_short_fails_and_is_made_whole_next_time(site, service):
    service.intercept(service.timed_out, when="/works?", skip=1, times=1000)
    assert "of the 12 works that it counted" in site.run("harvest", status=1).err
    assert 4 < len(site.held()) < 12
    service.recover()
    site.run("harvest")
    assert len(site.held()) == 12


def test_a_work_that_goes_during_a_listing_is_no_failure(site, service):
    def lose_the_last(_request):
        del service.works[max(service.works)]

    service.intercept(lose_the_last, when="/works?", skip=1)
    site.run("harvest")
    assert len(site.held()) == 11


def test_a_short_answer_does_not_confirm_that_works_have_left(site, service):
    site.run("harvest")
    works = dict(service.works)
    for id in list(works)[:2]:
        del service.works[id]

    def back_but_cut(request):
        service.works = works
        return service.timed_out(request)

    service.intercept(back_but_cut, when="doi%3A" if service is site.crossref else "ids.openalex")
    site.run("harvest", "--full", status=1)
    assert len(site.held()) == 12


def make_heavy(site, standin, ids):
    """Two of these works fit in an answer, and three do not."""
    site.monkeypatch.setattr(client, "MAX_RESPONSE_BYTES", 30_000)
    for id in ids:
        standin.works[id]["padding"] = "x" * 12_000


def test_a_page_that_is_too_large_is_asked_for_with_fewer_rows(site, service):
    make_heavy(site, service, sorted(service.works)[4:9])
    site.run("harvest")
    assert len(site.held()) == 12


def test_a_batch_of_look_ups_that_is_too_large_is_split(site, service):
    make_heavy(site, service, service.works)
    kind = "crossref" if service is site.crossref else "openalex"
    site.configure({"kind": kind, "dois": [doi(number) for number in range(12)]})
    site.run("harvest")
    assert len(site.held()) == 12


def test_one_work_that_is_too_large_fails_the_source(site, service):
    make_heavy(site, service, [])
    service.works[max(service.works)]["padding"] = "x" * 40_000
    assert "an answer of more than" in site.run("harvest", status=1).err
    assert len(site.held()) == 11
