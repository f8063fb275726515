import pytest

from scholarcat.orkg import vocabulary
from tests.orkg.records import RESOURCE, dataset, iri, paper
from tests.standins.orkg import PASSWORD, TOKEN_PATH, OrkgStandIn
from tests.standins.records import crossref_work, doi
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

DOIS = [doi(1), doi(2), doi(3)]


@pytest.fixture
def desk(desk):
    desk.publish(paper(1), paper(2), paper(3), dataset(1, of=1))
    return desk


def assert_each_once_and_linked(desk):
    assert desk.orkg.dois() == DOIS
    held = {paper["identifiers"]["doi"][0]: [id] for id, paper in desk.orkg.papers.items()}
    assert desk.links() == held


def test_without_yes_there_is_only_a_plan_and_it_needs_no_login(desk, monkeypatch):
    monkeypatch.delenv("ORKG_PASSWORD")
    desk.orkg.hold("Another title", doi(2))
    holder = desk.orkg.hold("PAPER 3")
    desk.publish(paper(4, title="paper 1"), crossref_work(5), paper(6, doi=None))
    before = desk.site.fingerprint()
    result = desk.run("orkg", "push", "--host", desk.orkg.url)
    assert result.out.splitlines() == [
        f"to create: {doi(1)} (field R132, 1 author, 1 dataset) Paper 1",
        f"already there: {doi(2)} (R1001) Paper 2",
    ]
    assert f"{doi(3)}: ORKG refuses the title, which its paper {holder} has" in result.err
    assert f"{doi(4)}: ORKG would refuse the title, which {doi(1)} has too" in result.err
    assert f"{doi(5)} is left out: it has no OpenAlex field" in result.err
    assert "W9006 is left out: without a DOI" in result.err
    assert {request.method for request in desk.orkg.requests} == {"GET", "HEAD"}
    assert desk.site.fingerprint() == before
    assert "set ORKG_PASSWORD" in desk.push("--yes", status=2).err
    assert "--host" in desk.run("orkg", "push", "--yes", status=2).err


def test_pushing_twice_creates_each_paper_once_and_links_it(desk):
    desk.orkg.hold("Paper 2", doi(2))
    assert "2 created, 1 already there" in desk.push("--yes").err
    assert len(desk.orkg.posts()) == 2
    desk.push("--yes")
    assert desk.orkg.requests == []
    assert "1 already there" in desk.push("--yes", "--doi", iri(1)).err
    assert_each_once_and_linked(desk)
    desk.build()
    (first,) = desk.links()[doi(1)]
    linking = desk.select(f"SELECT ?p {{ ?s ?p <{RESOURCE}{first}> }}")
    assert [predicate[-6:] for (predicate,) in linking] == ["ibedBy", "sameAs"]


@pytest.mark.parametrize(
    "loss", [Response(201, delivery="stall"), Response(201, delivery="hang up"), web_page(504)]
)
def test_an_answer_lost_after_the_paper_was_created_repeats_nothing(desk, loss):
    desk.configure(timeout=0.5 if loss.delivery == "stall" else 30, retries=5)
    desk.orkg.on_creation(lambda request: desk.orkg.answer(request) and loss, times=3)
    assert "3 created" in desk.push("--yes").err
    assert len(desk.orkg.posts()) == 3
    assert_each_once_and_linked(desk)


def test_a_paper_that_orkg_is_slow_to_finish_is_not_sent_again(desk):
    def start(request):
        desk.orkg.intercept(lambda _: desk.orkg.answer(request) and None, "w1", skip=4)
        return web_page(504)

    desk.orkg.on_creation(start)
    desk.push("--yes")
    assert len(desk.orkg.posts()) == 3
    assert_each_once_and_linked(desk)


def test_a_request_that_created_nothing_is_sent_again_after_the_wait_asked_for(desk):
    desk.orkg.on_creation(Response(429, headers={"Retry-After": "77"}))
    desk.push("--yes")
    assert 77 in desk.site.clock.waits
    assert_each_once_and_linked(desk)


def test_a_push_resumes_when_orkg_went_down_just_after_creating(desk):
    def go_down(request):
        desk.orkg.answer(request)
        desk.orkg.intercept(web_page(502), times=1000)
        return web_page(502)

    desk.orkg.on_creation(go_down, skip=1)
    assert "1 created, 2 failed" in desk.push("--yes", status=1).err
    assert (desk.orkg.dois(), list(desk.links())) == (DOIS[:2], DOIS[:1])
    desk.orkg.recover()
    assert "1 created, 1 already there" in desk.push("--yes").err
    assert_each_once_and_linked(desk)


def test_the_new_id_is_kept_even_if_it_cannot_be_read_back(desk):
    desk.orkg.on_creation(lambda _: desk.orkg.intercept(web_page(500), "w1", times=100))
    desk.push("--yes")
    assert_each_once_and_linked(desk)


@pytest.mark.parametrize("title", ["Paper 1", "Under another title"])
def test_either_refusal_links_a_paper_that_someone_was_quicker_to_enter(desk, title):
    desk.orkg.on_creation(lambda _: desk.orkg.hold(title, doi(1)) and None)
    assert "2 created, 1 already there" in desk.push("--yes").err
    assert_each_once_and_linked(desk)


def test_a_paper_with_our_title_or_openalex_id_but_not_our_doi_is_not_linked(desk):
    namesake = desk.orkg.hold("PAPER 1", "10.5555/other")
    desk.orkg.hold("Preprint", open_alex=["W9002"])
    result = desk.push("--yes")
    assert f"its paper {namesake} has without this DOI" in result.err
    assert f"{doi(2)}: another of ORKG's papers has W9002" in result.err
    assert list(desk.links()) == [doi(3)]


def test_a_refused_paper_holds_up_no_other(desk):
    desk.publish(paper(1, field=27, day="2025-01-01"))
    problem = {"type": "orkg:problem:ambiguous_author", "detail": "Ambiguous \x1b[2J author"}
    desk.orkg.on_creation(Response(400, problem), skip=1)
    result = desk.push("--yes", status=1)
    assert "ORKG has no research field R136133" in result.err
    assert r"400 Bad Request: Ambiguous \x1b[2J author" in result.err
    assert desk.orkg.dois() == [doi(3)]


@pytest.mark.parametrize(
    ("idle", "grants"),
    [(290, ["password", "refresh_token"]), (2000, ["password"] * 2), (None, ["password"] * 2)],
)
def test_a_token_that_ran_out_or_was_revoked_is_replaced(desk, idle, grants):
    def lapse(_request):
        if idle:
            desk.site.clock.now += idle
        else:
            desk.orkg.tokens.clear()
            desk.orkg.refresh_tokens.clear()

    desk.orkg.intercept(lapse, "w2")
    desk.push("--yes")
    assert (desk.orkg.grants, len(desk.orkg.posts())) == (grants, 3 if idle else 4)
    assert_each_once_and_linked(desk)


def test_a_bad_login_stops_at_once_and_no_secret_is_shown_or_stored(desk, monkeypatch):
    monkeypatch.setenv("ORKG_PASSWORD", "secret-typo")
    results = [desk.push("--yes", status=1)]
    assert "check ORKG_EMAIL and ORKG_PASSWORD" in results[0].err
    assert len(desk.orkg.asked(TOKEN_PATH)) == 1
    monkeypatch.setenv("ORKG_PASSWORD", f"{PASSWORD}\r")
    desk.orkg.intercept(web_page(503), TOKEN_PATH)
    desk.orkg.on_creation(lambda r: Response(403, {"detail": r.headers["authorization"]}), skip=1)
    results.append(desk.push("--yes", status=1))
    assert "403 Forbidden: Bearer REDACTED" in results[1].err
    assert len(desk.orkg.posts()) == 2
    desk.build()
    stored = [path.read_bytes() for path in desk.path.rglob("*") if path.is_file()]
    for content in [str(results).encode(), str(desk.site.record("orkg", doi(1))).encode(), *stored]:
        assert b"secret-" not in content and PASSWORD.encode() not in content


def test_a_redirect_gets_neither_the_paper_nor_the_token(desk):
    other = desk.site.start(OrkgStandIn)
    desk.orkg.on_creation(Response(307, headers={"Location": f"{other.url}/api/papers"}))
    desk.push("--yes", status=1)
    assert other.requests == []


def test_the_ids_of_a_playground_or_a_second_host_make_no_links(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(vocabulary, "_TRIAL_SITES", {"127.0.0.1"})
        assert "none will be kept" in desk.push("--yes").err
    assert (desk.orkg.dois(), desk.links()) == (DOIS, {})
    desk.push("--yes")
    other = desk.site.start(OrkgStandIn)
    other.hold("Shifts the ids")
    desk.push("--yes", to=other)
    assert other.dois() == DOIS
    assert_each_once_and_linked(desk)


def test_what_was_removed_since_the_release_is_not_pushed(desk):
    desk.run("remove", doi(2))
    assert "run `scholarcat build` first" in desk.push("--yes", status=1).err
    assert desk.orkg.requests == []
