import fcntl
import signal
from contextlib import ExitStack

import pytest

from scholarcat.release.reader import MANIFEST
from tests.web.releases import numbered_works, write_release
from tests.web.servers import (
    DEEPLY_NESTED,
    ENDLESS,
    is_running,
    serving_release,
    status_from,
    wait_for,
)

COUNT = "SELECT (COUNT(*) AS ?n) { ?s a dcat:Dataset }"
DOUBLING = " ".join(f"BIND(CONCAT(?s{n}, ?s{n}) AS ?s{n + 1})" for n in range(26))


@pytest.fixture(scope="module")
def strict(numbers_release):
    limits = {"query_memory_mb": 128, "max_result_mb": 1, "cache_mb": 0}
    with serving_release(numbers_release, workers=1, queue=1, **limits) as server:
        yield server


def check_recovered(server, stopped_worker):
    wait_for(lambda: not is_running(stopped_worker))
    assert server.rows(COUNT) == [{"n": "2500"}]
    assert len(server.workers()) == 1


def the_worker(server):
    assert server.query("ASK {}").status_code == 200
    (worker,) = server.workers()
    return worker


def test_a_query_past_the_time_limit_is_stopped(numbers_release):
    with serving_release(numbers_release, workers=1, query_timeout=1) as server:
        worker = the_worker(server)
        response = server.query(ENDLESS)
        assert (response.status_code, "query_timeout" in response.text) == (422, True)
        check_recovered(server, worker)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?c ?f",
        f"SELECT (STRLEN(?s26) AS ?n) {{ BIND('12345678' AS ?s0) {DOUBLING} }}",
    ],
    ids=["sorting", "doubling"],
)
def test_a_query_past_the_memory_limit_is_stopped(strict, query):
    worker = the_worker(strict)
    response = strict.query(query)
    assert (response.status_code, "query_memory_mb" in response.text) == (422, True)
    check_recovered(strict, worker)


@pytest.mark.parametrize(
    "query", ["SELECT * { ?a ?b ?c . ?d ?e ?f }", "CONSTRUCT { ?a ?b ?d } { ?a ?b ?c . ?d ?e ?f }"]
)
def test_a_result_past_the_size_limit_is_an_error_and_not_cut(strict, query):
    response = strict.query(query)
    assert (response.status_code, "max_result_mb" in response.text) == (422, True)
    assert len(strict.rows("SELECT ?s { ?s a dcat:Dataset }")) == 2500


@pytest.mark.parametrize(
    "query",
    [
        DEEPLY_NESTED,
        f"ASK {'{' * 5000} ?s ?p ?o {'}' * 5000}",
        f"ASK {{ FILTER({'1+' * 60_000}1) }}",
    ],
    ids=["groups", "fewer groups", "sum"],
)
def test_a_query_that_crashes_the_engine_is_a_400(strict, query):
    worker = the_worker(strict)
    response = strict.query(query)
    assert (response.status_code, "too deeply" in response.text) == (400, True)
    check_recovered(strict, worker)


def test_a_dropped_connection_stops_its_query(strict):
    worker = the_worker(strict)
    with strict.start_query(ENDLESS):
        wait_for(lambda: strict.health()["running"])
    wait_for(lambda: not is_running(worker), 20)
    check_recovered(strict, worker)


def test_a_killed_worker_costs_its_query_a_503(strict):
    worker = the_worker(strict)
    with strict.start_query(ENDLESS) as connection:
        wait_for(lambda: strict.health()["running"])
        worker.kill()
        assert status_from(connection) == 503
    check_recovered(strict, worker)


def test_an_idle_worker_that_is_killed_is_replaced(strict):
    worker = the_worker(strict)
    worker.kill()
    wait_for(lambda: set(strict.workers()) - {worker})
    check_recovered(strict, worker)


def test_overload_is_a_503_and_all_but_queries_still_works(strict):
    with strict.start_query(ENDLESS), strict.start_query(ENDLESS):
        wait_for(lambda: strict.health()["waiting"])
        response = strict.query("ASK {}")
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
        for path in ("", "health", "dump.ttl", "dataset/1", "catalog.ttl", "sparql"):
            assert strict.get(path).status_code == 200
    wait_for(lambda: not strict.health()["running"])


def test_a_visitor_who_holds_every_worker_gives_way_to_another(numbers):
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(numbers.start_query(ENDLESS, visitor="192.0.2.1"))
        wait_for(lambda: numbers.health()["waiting"] == 2)
        assert numbers.query("ASK { ?fair ?p ?o }", visitor="192.0.2.2").status_code == 200
    wait_for(lambda: not numbers.health()["running"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda one: one.name)
def test_no_worker_outlives_the_server(numbers_release, number):
    with (
        serving_release(numbers_release, workers=2, query_timeout=600) as server,
        server.start_query(ENDLESS),
    ):
        wait_for(lambda: (state := server.health())["running"] and state["workers"] == 2)
        workers = server.workers()
        server.process.send_signal(number)
        server.process.wait(60)
        wait_for(lambda: not any(map(is_running, workers)))


def can_be_pruned(release):
    with (release / MANIFEST).open() as manifest:
        try:
            fcntl.flock(manifest, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_a_new_release_is_served_at_once_and_the_old_one_let_go(tmp_path):
    old, new = (write_release(tmp_path / name, numbered_works(3, name)) for name in ("old", "new"))
    current = tmp_path / "current"
    current.symlink_to(old)
    title = "SELECT ?title { <dataset/1> dct:title ?title }"
    with serving_release(current, workers=2) as server:
        assert server.rows(title) == [{"title": "old 1"}]
        before = server.get("dataset/1")
        assert server.get("dataset/9").status_code == 404
        assert not can_be_pruned(old)
        (tmp_path / "next").symlink_to(new)
        (tmp_path / "next").replace(current)
        after = server.client.get("dataset/1", headers={"If-None-Match": before.headers["ETag"]})
        assert "new 1" in after.text
        wait_for(lambda: can_be_pruned(old), 20)
        assert server.rows(title) == [{"title": "new 1"}]
