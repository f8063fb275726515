import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scholarcat.release import search
from scholarcat.release.reader import Release
from scholarcat.release.search import SEARCH_INDEX, SearchIndex
from scholarcat.release.write import search_index
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.web.pages.records import GAUGES, ORCID, add_and_build, work
from tests.web.workspaces import new_workspace, run_here


def test_a_stored_card_is_that_of_the_work(catalogue):
    release = Release(catalogue / "current")
    iris = list(release.member_iris())
    with closing(SearchIndex(release)) as index:
        assert index.cards(iris) == [release.views.work(iri).card for iri in iris]
    assert len(iris) > GAUGES


@given(st.text(st.sampled_from("\"'*^:(){}+-,. \0_ANDORTé海") | st.characters()))
def test_no_text_makes_a_search_fail(catalogue, text):
    with closing(SearchIndex(Release(catalogue / "current"))) as index:
        found = index.search(text, [], 0, 1000)
    assert len(found.iris) == found.total


def test_beyond_the_ranked_matches_paging_still_reaches_each_once(catalogue, monkeypatch):
    monkeypatch.setattr(search, "MOST_RANKED", 12)
    with closing(SearchIndex(Release(catalogue / "current"))) as index:
        pages = [index.search("gauge", [], offset, 7) for offset in range(0, 70, 7)]
    listed = [iri for page in pages for iri in page.iris]
    assert len(set(listed)) == len(listed) == pages[0].total == GAUGES + 1
    assert pages[0].is_estimate
    assert pages[0].facets["type"][0].works == GAUGES + 1


def _answers(workspace):
    release = workspace / "current"
    with (
        closing(SearchIndex(Release(release))) as index,
        closing(sqlite3.connect(release / SEARCH_INDEX)) as db,
    ):
        texts = ("", "gauge", "carberry", "renamed", "changed", "new", "report 1", "institute")
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, text, instance)")
        tables = ("* FROM work", "* FROM card", "* FROM term", "* FROM words")
        return (
            {text: index.search(text, [], 0, 1000) for text in texts},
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
        monkeypatch.setattr(search_index, "_NAMES", ())
    with monkeypatch.context() as patched:
        if not is_indexed_otherwise:
            patched.delattr(search_index, "write_index")
        patched.setattr(search_index, "_MOST_CHANGED", 1)
        build(Workspace(tmp_path), jobs=1)
    updated = _answers(tmp_path)
    assert [updated[0][text].total for text in ("", "renamed", "changed")] == [40, 38, 1]
    build(Workspace(tmp_path), jobs=1, full=True)
    assert updated == _answers(tmp_path)
