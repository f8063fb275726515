import json
import sqlite3
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release import search
from scholarcat.release.blocks import Blocks
from scholarcat.release.search import SearchIndex
from scholarcat.release.write import search_index
from scholarcat.release.write.search_index import SEARCH_INDEX
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.support import run
from tests.web.pages.records import GAUGES, ORCID, add_and_build, work
from tests.web.workspaces import new_workspace


def test_blocks_read_what_a_parser_reads(catalogue):
    with Blocks(catalogue / "current") as blocks:
        iris = set(blocks.subject_iris())
        parsed = {}
        for quad in blocks.statements(iris):
            key = quad.subject.value, abbreviate(quad.predicate.value)
            parsed.setdefault(key, []).append(quad.object)
        assert len(parsed) > 1000
        for (iri, name), terms in parsed.items():
            node = blocks.node(iri)
            if name == "rdf:type":
                assert node.classes == [abbreviate(one.value) for one in terms]
            elif isinstance(terms[0], NamedNode) or terms[0].language is None:
                assert node.values(name) == [one.value for one in terms]
            else:
                assert node.texts(name) == [(one.value, one.language) for one in terms]


@given(st.text(st.sampled_from("\"'*^:(){}+-,. \0_ANDORTé海") | st.characters()))
def test_no_text_makes_a_search_fail(catalogue, text):
    with closing(SearchIndex(catalogue / "current")) as index:
        found = index.search(text, [], 0, 1000)
    assert len(found.iris) == found.total


def test_beyond_the_ranked_matches_paging_still_reaches_each_once(catalogue, monkeypatch):
    monkeypatch.setattr(search, "MOST_RANKED", 12)
    with closing(SearchIndex(catalogue / "current")) as index:
        pages = [index.search("gauge", [], offset, 7) for offset in range(0, 70, 7)]
    listed = [iri for page in pages for iri in page.iris]
    assert len(set(listed)) == len(listed) == pages[0].total == GAUGES + 1
    assert pages[0].is_estimate
    assert pages[0].facets["type"][0].works == GAUGES + 1


def _answers(workspace):
    release = workspace / "current"
    with (
        closing(SearchIndex(release)) as index,
        closing(sqlite3.connect(release / SEARCH_INDEX)) as db,
    ):
        texts = ("", "gauge", "carberry", "renamed", "changed", "new", "report 1", "institute")
        tables = ("* FROM work", "* FROM term", "rowid, * FROM text")
        return (
            {text: index.search(text, [], 0, 1000) for text in texts},
            [db.execute(f"SELECT {table} ORDER BY 1").fetchall() for table in tables],
        )


def test_an_updated_index_equals_a_fresh_one(tmp_path, monkeypatch):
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
    assert run("add", "more.json", cwd=tmp_path).returncode == 0
    with monkeypatch.context() as patched:
        patched.delattr(search_index, "write_index")
        patched.setattr(search_index, "_MOST_CHANGED", 1)
        build(Workspace(tmp_path), jobs=1)
    updated = _answers(tmp_path)
    assert [updated[0][text].total for text in ("", "renamed", "changed")] == [40, 38, 1]
    build(Workspace(tmp_path), jobs=1, full=True)
    assert updated == _answers(tmp_path)
