import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from pyoxigraph import Store

from scholarcat.release.files import INDEX
from scholarcat.release.reader import Release
from scholarcat.sparql import memory_copy
from scholarcat.sparql.memory_copy import MemoryCopy
from scholarcat.sparql.row_order import Layout
from tests.web.releases import BASE, block, numbered_works, write_release
from tests.web.servers import serving_release, status_from, wait_for

MEGABYTE = 2**20
WORKS = "SELECT ?work ?title { ?work a dcat:Dataset ; dct:title ?title }"
LITERALS = (
    '"07"^^xsd:nonNegativeInteger',
    '"1.50"^^xsd:decimal',
    '"1e0"^^xsd:double',
    '"2020"^^xsd:gYear',
    '"2020-02"^^xsd:gYearMonth',
    '"2020-02-03T04:05:06.700+00:00"^^xsd:dateTime',
    '"1"^^xsd:boolean',
    '"0aF1"^^xsd:hexBinary',
    '"not a date"^^xsd:date',
    '"colour"@en-GB',
    '"a long line\\r\\nand another, in 日本語"',
)


def copy_of(folder, layout, budget_mb=64):
    release = Release(folder)
    disk = Store.read_only(str(release.store_path))
    return MemoryCopy(release, disk, layout, budget_mb * MEGABYTE)


def loaded(folder, layout=Layout.BY_NODE):
    copy = copy_of(folder, layout)
    while copy.load_more():
        assert copy.store is None
    return copy


def from_disk(server):
    return server.rows(f"{WORKS} LIMIT 1000000")


def wait_for_copy(server):
    """The order of rows is all that tells the two stores apart."""
    wait_for(lambda: server.rows(WORKS) != from_disk(server))


def has_opened(worker, release):
    return any(Path(file.path).is_relative_to(release.resolve()) for file in worker.open_files())


@contextmanager
def suspended(worker):
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()


@pytest.fixture(scope="module")
def server(numbers_release):
    with serving_release(numbers_release, workers=1, cache_mb=0) as running:
        yield running


@pytest.fixture
def small(tmp_path):
    values = block(f"{BASE}values", *(f"rdf:value {literal}" for literal in LITERALS))
    return write_release(tmp_path, [*numbered_works(200), values])


@pytest.mark.parametrize("layout", Layout)
def test_the_copy_has_the_terms_of_the_store_on_disk(small, layout):
    assert set(loaded(small, layout).store) == set(Store.read_only(str(Release(small).store_path)))


@pytest.mark.parametrize("layout", Layout)
def test_a_graph_past_the_budget_is_not_loaded(numbers_release, layout):
    for budget_mb in (0, 1):
        copy = copy_of(numbers_release, layout, budget_mb)
        assert (copy.load_more(), copy.store) == (False, None)


@pytest.mark.parametrize("layout", Layout)
def test_a_copy_that_outgrows_its_estimate_is_given_up(small, layout):
    copy = copy_of(small, layout)
    assert copy.load_more()
    copy.size_bytes += 65 * MEGABYTE
    assert (copy.load_more(), copy.store) == (False, None)


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda dump: dump.write_bytes(dump.read_bytes()[:-200]),
        lambda dump: dump.write_bytes(bytes(dump.stat().st_size)),
    ],
    ids=["missing", "cut", "overwritten"],
)
def test_a_damaged_dump_gives_no_copy(small, damage, caplog):
    damage(small / "downloads/dump.ttl.gz")
    assert loaded(small).store is None
    assert [record.name for record in caplog.records] == [memory_copy.__name__]


@pytest.mark.parametrize("damage", ["DELETE FROM usage WHERE count = 200", "DROP TABLE usage"])
def test_a_damaged_index_gives_no_copy_by_property(small, damage, caplog):
    with closing(sqlite3.connect(small / INDEX)) as db:
        db.executescript(damage)
    assert loaded(small, Layout.BY_PROPERTY).store is None
    assert [record.name for record in caplog.records] == [memory_copy.__name__]


def test_each_kind_of_query_goes_to_the_worker_whose_copy_suits_it(tmp_path):
    release = write_release(tmp_path, numbered_works(200))
    page = f"{WORKS} LIMIT 150"
    with serving_release(release, workers=2, cache_mb=0) as server:
        wait_for(lambda: server.health()["workers"] == 2)
        first = server.rows(page)
        (by_property,) = (one for one in server.workers() if has_opened(one, release))
        (by_node,) = set(server.workers()) - {by_property}
        with suspended(by_property):
            wait_for(lambda: server.rows(WORKS)[:150] != first)
        with suspended(by_node):
            assert server.rows(page) == first
            # While the better worker is busy, the other takes any query. This one shows its store.
            with server.start_query("ASK {}"):
                wait_for(lambda: server.health()["running"])
                everything = "SELECT * { ?s ?p ?o }"
                wait_for(lambda: server.rows(everything) != server.rows(f"{everything} LIMIT 999"))
                assert server.rows(page) == first


def test_pages_fit_together_across_loading_and_a_replaced_worker(server):
    def page(number):
        return server.rows(f"{WORKS} ORDER BY STRLEN(?title) LIMIT 1000 OFFSET {number * 1000}")

    rows = page(0)
    wait_for_copy(server)
    rows += page(1)
    whole = server.rows(WORKS)
    (worker,) = server.workers()
    worker.kill()
    wait_for(lambda: set(server.workers()) - {worker})
    rows += page(2)
    assert len(rows) == 2500
    assert sorted(rows, key=str) == sorted(whole, key=str)


def test_a_query_that_is_slow_on_the_copy_is_answered_from_the_disk(server):
    # For each of 100,000 rows, the copy goes through all the links of the catalogue.
    slow = f"""SELECT (COUNT(?title) AS ?n) {{
        VALUES ?round {{ {" ".join(map(str, range(40)))} }} ?work a dcat:Dataset
        LATERAL {{ ?catalog dcat:dataset ?work LATERAL {{ ?catalog dct:title ?title }} }}
    }}"""
    wait_for_copy(server)
    (worker,) = server.workers()
    assert server.rows(slow) == [{"n": "100000"}]
    assert worker not in server.workers()


def test_the_copy_does_not_count_against_a_query(tmp_path):
    texts = (block(f"{BASE}text/{n}", f'rdf:value "{n}{"x" * 50_000}"') for n in range(4200))
    release = write_release(tmp_path, [*numbered_works(1000), *texts])
    with serving_release(release, workers=1, cache_mb=0, query_memory_mb=230) as server:
        assert server.query("ASK {}").status_code == 200
        (worker,) = server.workers()
        wait_for(lambda: worker.memory_info().rss > 240 * MEGABYTE)

        def status_of_a_watched_query():
            worker.suspend()
            with server.start_query("ASK {}") as connection:
                time.sleep(0.3)
                worker.resume()
                return status_from(connection)

        # The server looks at the worker's memory before it has heard how the copy grew, and after.
        assert status_of_a_watched_query() == 200
        wait_for_copy(server)
        assert status_of_a_watched_query() == 200
        assert server.workers() == [worker]
        greedy = server.query("SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?a")
        assert (greedy.status_code, "query_memory_mb" in greedy.text) == (422, True)
