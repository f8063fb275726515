import sqlite3
from contextlib import closing
from itertools import permutations

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.ledger.harvests import Claim
from scholarcat.ledger.intake import Outcome, store, store_alias, store_retired
from scholarcat.ledger.ledger import open_ledger
from scholarcat.ledger.names import records_called
from scholarcat.ledger.packing import version_digest
from scholarcat.ledger.schema import LEDGER_FORMAT
from scholarcat.model.findings import Remark
from scholarcat.model.resource import Record
from scholarcat.sources.source import RetiredId
from tests.standins.records import authorship, crossref_work, doi, openalex_work, package, uuid

CUT = (Remark("warning", "cut", "name", "The start is lost.", "ain"),)


@pytest.fixture
def ledger(tmp_path):
    with open_ledger(tmp_path / "ledger.sqlite") as opened:
        yield opened


def only(ledger):
    (held,) = ledger.current()
    return ledger.record(held)


def versions(ledger):
    return ledger.column("SELECT count(*) FROM versions")[0]


def test_a_record_comes_back_as_it_went_in(tmp_path):
    data = package(1, day="2024-05-01", notes="Ü \u2028 \0", size=10**30, share=0.1)
    record = Record("ckan", data, "https://a.example", package(1), CUT)
    with open_ledger(tmp_path / "ledger.sqlite") as ledger:
        assert store(ledger, record) is Outcome.NEW
    with open_ledger(tmp_path / "ledger.sqlite") as ledger:
        assert only(ledger) == record


def test_versions_give_one_result_in_any_order(tmp_path):
    copies = [crossref_work(1, day=f"2024-0{month}-01") for month in (1, 2, 3)]
    fingerprints = set()
    for number, order in enumerate(permutations(copies)):
        with open_ledger(tmp_path / str(number)) as ledger:
            for copy in order:
                store(ledger, Record("crossref", copy))
            assert only(ledger) == Record("crossref", copies[2], previous=copies[1])
            assert versions(ledger) == 3
            fingerprints.add(ledger.fingerprint())
    assert len(fingerprints) == 1


def test_an_unchanged_copy_adds_nothing(ledger):
    store(ledger, Record("crossref", crossref_work(1, score=1.5)))
    before = ledger.fingerprint()
    shuffled = dict(reversed(crossref_work(1, score=9).items()))
    assert store(ledger, Record("crossref", shuffled)) is Outcome.UNCHANGED
    assert (ledger.fingerprint(), versions(ledger)) == (before, 1)


def test_the_digest_follows_all_that_a_record_gives(ledger):
    digests = []
    for record in (
        Record("ckan", package(1)),
        Record("ckan", package(1), "https://a.example"),
        Record("ckan", package(1, title="Same date, new title")),
        Record("ckan", package(1, day="2020-01-01")),
    ):
        store(ledger, record)
        digests += [held.digest for held in ledger.current()]
    assert len(set(digests)) == 4
    assert only(ledger).portal == "https://a.example"


def test_a_copy_without_a_date_does_not_replace_a_dated_one(ledger):
    store(ledger, Record("crossref", crossref_work(1)))
    assert store(ledger, Record("crossref", {"DOI": doi(1)})) is Outcome.OUTDATED
    assert only(ledger) == Record("crossref", crossref_work(1))


@pytest.mark.parametrize("order", [1, -1])
def test_a_whole_copy_beats_a_changes_page_but_keeps_its_history(ledger, order):
    earlier = package(1, day="2020-01-01")
    page = Record("ckan", package(1, name=None), previous=earlier, remarks=CUT)
    for record in [page, Record("ckan", package(1))][::order]:
        store(ledger, record)
    assert only(ledger) == Record("ckan", package(1), previous=earlier)


def test_a_file_with_a_cut_author_list_does_not_replace_the_full_one(ledger):
    authors = [authorship(number) for number in range(130)]
    store(ledger, Record("openalex", openalex_work(1, authorships=authors)))
    store(ledger, Record("openalex", openalex_work(1, "2025-01-01", authorships=authors[:100])))
    assert len(only(ledger).data["authorships"]) == 130


def test_two_portals_with_one_package_do_not_take_turns(ledger):
    portals = ["https://a.example", "https://mirror.example"]
    for portal in portals * 2:
        store(ledger, Record("ckan", package(1), portal), Claim(portal, "now"))
        assert only(ledger).portal == portals[0]


def test_aliases_lead_straight_to_the_last_id_and_never_in_a_circle(ledger):
    before = ledger.fingerprint()
    for old, new in ("A1", "A2"), ("A2", "A3"), ("A3", "A1"):
        store_alias(ledger, "openalex", old, new)
    store_alias(ledger, "crossref", "10.5555/<a>", "10.5555/b")
    assert dict(ledger.aliases()) == {
        "https://doi.org/10.5555/%3Ca%3E": "https://doi.org/10.5555/b",
        "https://openalex.org/A2": "https://openalex.org/A1",
        "https://openalex.org/A3": "https://openalex.org/A1",
    }
    assert ledger.fingerprint() != before


@pytest.mark.parametrize("lines", list(permutations([("W1", "W2"), ("W2", "W3"), ("W3", "W4")])))
def test_a_snapshots_merges_count_in_any_order(ledger, lines):
    base = "https://openalex.org/"
    for old, new in (*lines, lines[0]):
        store_retired(ledger, RetiredId(base + old, base + new, "openalex", old))
    assert dict(ledger.aliases()) == {f"{base}W{number}": f"{base}W4" for number in (1, 2, 3)}


def test_a_failed_transaction_leaves_nothing(ledger):
    with pytest.raises(KeyboardInterrupt), ledger.transaction():
        store(ledger, Record("ckan", package(1)))
        raise KeyboardInterrupt
    assert versions(ledger) == 0


def test_digests_are_part_of_the_format():
    record = Record("ckan", {"id": "é", "n": 1.0}, "https://a.example", remarks=CUT)
    assert (
        version_digest(record) == "daf6f64b6b4725266e5b1c2a66b66f0bbfd9813332bdc59312de6fb1df9464a4"
    )


def test_a_newer_format_is_refused_and_left_untouched(tmp_path):
    path = tmp_path / "ledger.sqlite"
    with open_ledger(path) as ledger:
        assert ledger.column("PRAGMA user_version") == [LEDGER_FORMAT]
        ledger.connection.execute(f"PRAGMA user_version = {LEDGER_FORMAT + 1}")
    before = path.read_bytes()
    with pytest.raises(InputError, match="upgrade scholarcat"), open_ledger(path):
        pass
    assert path.read_bytes() == before


def test_another_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE loans (book)")
    with (
        pytest.raises(InputError, match="not a scholarcat ledger"),
        open_ledger(tmp_path / "other"),
    ):
        pass


def test_a_damaged_file_is_explained(tmp_path):
    (tmp_path / "ledger").write_text("not a database " * 100)
    with pytest.raises(ScholarcatError, match="backup"), open_ledger(tmp_path / "ledger"):
        pass


def test_a_damaged_copy_is_explained_by_whatever_reads_it(ledger):
    store(ledger, Record("ckan", package(1)))
    ledger.rows("UPDATE versions SET body = x'00'")
    for read in (lambda: only(ledger), lambda: records_called(ledger, "dataset-1")):
        with pytest.raises(ScholarcatError, match=f"{uuid(1)} is damaged; restore it"):
            read()


def test_what_only_python_writes_as_json_is_read_back(ledger):
    data = package(1, size=float("inf"), notes="\ud800", count=2**70)
    store(ledger, Record("ckan", data))
    assert only(ledger).data == data


def test_a_full_disk_loses_nothing(tmp_path):
    path = tmp_path / "ledger.sqlite"
    with pytest.raises(ScholarcatError, match="free space"), open_ledger(path) as ledger:
        store(ledger, Record("ckan", package(0)))
        ledger.connection.execute("PRAGMA max_page_count = 1")
        with ledger.transaction():
            for number in range(1, 500):
                store(ledger, Record("ckan", package(number)))
    with open_ledger(path) as ledger:
        assert [held.id for held in ledger.current()] == [uuid(0)]


@pytest.mark.parametrize(
    ("source", "make"),
    [
        ("ckan", package),
        ("ckan", lambda number: package(number, id=str(number), doi=doi(number))),
        ("crossref", crossref_work),
        ("openalex", openalex_work),
    ],
)
def test_storing_a_record_takes_no_more_steps_in_a_fuller_ledger(ledger, source, make):
    def steps_to_store(numbers):
        steps = []
        ledger.connection.set_progress_handler(lambda: steps.append(1), 10)
        with ledger.transaction():
            for number in numbers:
                store(ledger, Record(source, make(number), "https://a.example"))
        return len(steps)

    first = steps_to_store(range(1, 21))
    steps_to_store(range(21, 281))
    assert steps_to_store(range(281, 301)) < 1.2 * first
