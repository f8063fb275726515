"""`scholarcat.open`, on the catalogue that the pages are tested with."""

import re

import pandas
import pytest
import rdflib

import scholarcat
from tests.support import ROOT
from tests.web.pages.records import BASE, DATASET, GAUGES, ORCID, PAPER

IRI = f"https://doi.org/{PAPER}"


@pytest.fixture(scope="module")
def opened(catalogue):
    return scholarcat.open(catalogue)


def test_the_example_in_the_manual_runs(catalogue, monkeypatch, capsys):
    manual = (ROOT / "docs/reference/python.md").read_text()
    (code,) = re.findall(r"```python\n(import pandas.*?)```", manual, re.S)
    monkeypatch.chdir(catalogue)
    exec(code, {})
    printed = capsys.readouterr().out
    assert "Tide tables of the North Sea 2020-03-04 Sea & Shore" in printed
    assert f"Josiah Carberry https://orcid.org/{ORCID}" in printed


def test_rows_have_python_values_and_make_a_data_frame(opened):
    rows = opened.query(f"""
        SELECT ?work ?year ?issued (?year > 0 AS ?late) (?year / 8 AS ?part) ?none
        {{ VALUES ?work {{ <{IRI}> }} ?work scholarcat:year ?year ; dct:issued ?issued }}""")
    assert rows == [
        {
            "work": IRI,
            "year": 2020,
            "issued": "2020-03-04",
            "late": True,
            "part": 252.5,
            "none": None,
        }
    ]
    assert pandas.DataFrame(rows).year.dtype.kind == "i"


def test_ask_and_construct(opened):
    assert opened.query(f"ASK {{ <{IRI}> a dcat:Dataset }}") is True
    graph = opened.query(f"CONSTRUCT {{ [] dct:title ?title }} {{ <{IRI}> dct:title ?title }}")
    assert list(map(str, graph.objects())) == ["Tide tables of the North Sea"]


def test_a_saved_question_takes_parameters(opened):
    assert len(opened.ask("works-by-person", person=ORCID)) == GAUGES + 2


def test_a_selection_is_counted_and_listed_whole(opened):
    years = {one.value: one.works for one in opened.counts("year", "gauge report")}
    assert len(list(opened.works("gauge report"))) == sum(years.values()) > 20
    assert opened.count("gauge report", year=[2001, "2003"]) == years["2001"] + years["2003"]
    with pytest.raises(scholarcat.InputError, match="no funder 'Nobody'"):
        opened.count(funder="Nobody")


def test_search_takes_facets(opened):
    assert len(opened.search("gauge report")) == 20
    found = opened.search("gauge report", year=2001, limit=100)
    assert [work.date for work in found] == ["2001-03-04"] * (GAUGES // 9)
    with pytest.raises(scholarcat.InputError, match="no type 'JournalArtcle'"):
        opened.search("gauge report", type="JournalArtcle")


@pytest.mark.parametrize("name", [PAPER, f"doi:{PAPER.upper()}", IRI, "W100"])
def test_a_work_is_found_by_any_identifier(opened, name):
    work = opened.work(name)
    assert (work.iri, work.container.issns, work.access) == (IRI, ["0378-5955"], "open")
    assert [one.is_person for one in work.authors] == [True, True, False, True]


def test_a_dataset_is_found_by_its_id(opened):
    assert opened.work(DATASET.removeprefix("dataset/")).iri == BASE + DATASET


def test_a_node_is_part_of_the_whole_graph(opened):
    node, whole = opened.node(PAPER), opened.graph()
    person = rdflib.URIRef(f"https://orcid.org/{ORCID}")
    assert str(node.value(person, rdflib.FOAF.name)) == "Josiah Carberry"
    assert set(node) < set(whole)
    assert len(whole) == opened.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")[0]["n"]


@pytest.mark.parametrize(
    ("method", "argument", "keywords", "cause"),
    [
        ("query", "SELECT {", {}, "line 1"),
        ("query", "DELETE WHERE { ?s ?p ?o }", {}, "read-only"),
        ("query", "ASK { SERVICE <urn:x> { ?s ?p ?o } }", {}, "SERVICE is not allowed"),
        ("ask", "works-by-persno", {}, "did you mean works-by-person"),
        ("ask", "works-by-person", {}, "needs the parameter person"),
        ("search", "tide", {"yaer": 2020}, "no filter 'yaer'; did you mean year"),
        ("work", ORCID, {}, "not a work"),
        ("work", "10.5555/zzhidden", {}, "does not describe"),
        ("node", "nonsense", {}, "identifies nothing"),
    ],
)
def test_a_fault_is_named(opened, method, argument, keywords, cause):
    with pytest.raises(scholarcat.InputError, match=cause):
        getattr(opened, method)(argument, **keywords)


def test_only_a_workspace_can_be_opened(tmp_path):
    with pytest.raises(scholarcat.InputError, match="not a workspace"):
        scholarcat.open(tmp_path)
