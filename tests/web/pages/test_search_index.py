import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scholarcat.release.files import SEARCH_INDEX
from scholarcat.release.reader import Release
from scholarcat.release.selection import FACETS, Selection
from scholarcat.release.write import search_entries, search_index
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.web.pages.records import GAUGES, ORCID, add_and_build, work
from tests.web.workspaces import new_workspace, run_here


@pytest.fixture(scope="module")
def release(catalogue):
    return Release(catalogue / "current")


def test_a_stored_card_is_that_of_the_work(release):
    everything = release.select(Selection(all_versions=True))
    assert everything.cards(0, 1000) == [work.card for work in everything.works()]
    assert everything.count == release.count_members() > GAUGES


@given(st.text(st.sampled_from("\"'*^:(){}+-,. \0_ANDORTé海2019") | st.characters()))
def test_no_text_makes_a_search_fail(release, text):
    found = release.select(Selection.of(text))
    assert len(found.page(0, 1000)) == found.count
    assert not (found.suggestion() and found.count)
    assert not release.select(Selection.of(person=f"x{text}", topic=f"http://{text}")).count


def test_paging_reaches_each_match_once(release):
    found = release.select(Selection("gauge"))
    listed = [iri for offset in range(0, 70, 7) for iri in found.page(offset, 7)]
    assert listed == list(found.iris())
    assert len(set(listed)) == len(listed) == found.count == GAUGES + 1


def _answers(workspace):
    release = Release(workspace / "current")
    texts = ("", "gauge", "carberry", "renamed", "changed", "new", "report 1", "institute")
    found = {text: release.select(Selection(text)) for text in texts}
    with closing(sqlite3.connect(release.path / SEARCH_INDEX)) as db:
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, text, instance)")
        tables = (
            "iri, date, checksum, packed FROM work JOIN card USING (id)",
            "facet, key, label, length(works) FROM term",
            "* FROM word",
            "iri, term, col, offset FROM words LEFT JOIN work ON doc = id",
        )
        return (
            {text: one.page(0, 1000) for text, one in found.items()},
            [one.counts(facet) for one in found.values() for facet in FACETS],
            [sorted(db.execute(f"SELECT {table}")) for table in tables],
        )


@pytest.mark.parametrize("is_indexed_otherwise", [False, True])
def test_an_updated_index_equals_a_fresh_one(tmp_path, monkeypatch, is_indexed_otherwise):
    def author(number):
        places = [{"name": f"Institute {number}"}]
        return [{"family": "Carberry", "given": "J", "ORCID": ORCID, "affiliation": places}]

    works = (work(f"10.5555/{n}", f"Gauge report {n}", author=author(n)) for n in range(40))
    add_and_build(new_workspace(tmp_path), works)
    later = {"indexed": {"date-time": "2024-01-01T00:00:00Z"}}
    records = [work("10.5555/1", "Changed", 1999, **later), work("10.5555/new", "New gauge")]
    (tmp_path / "corrections.toml").write_text(
        f'[[hide]]\nid = "10.5555/2"\n[[set]]\nid = "{ORCID}"\nname = "J. Renamed"\n'
    )
    (tmp_path / "more.json").write_text(json.dumps(records))
    assert run_here("add", "more.json", cwd=tmp_path).returncode == 0
    if is_indexed_otherwise:
        monkeypatch.setattr(search_entries, "_NAMES", ())
    with monkeypatch.context() as patched:
        if not is_indexed_otherwise:
            patched.delattr(search_index, "write_index")
        patched.setattr("scholarcat.release.contents._FEW", 1)
        build(Workspace(tmp_path), jobs=1)
    updated = _answers(tmp_path)
    assert [len(updated[0][text]) for text in ("", "renamed", "changed")] == [40, 38, 1]
    build(Workspace(tmp_path), jobs=1, full=True)
    assert updated == _answers(tmp_path)
