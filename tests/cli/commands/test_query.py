import gzip

import pytest
import rdflib

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.sparql.questions import SHIPPED
from tests.curation import workspaces
from tests.curation.workspaces import TIDES, as_json, crossref, csv_rows, output, workspace
from tests.support import ROOT, run

tides = workspaces.tides

TITLE = f"SELECT ?title ?none WHERE {{ <{TIDES}> dct:title ?title }}"


def test_select_in_each_format(tides):
    assert (
        output("query", "-w", tides, TITLE) == "title        none\n-----------  ----\nTide tables\n"
    )
    assert csv_rows("query", "-w", tides, TITLE) == [{"title": "Tide tables", "none": ""}]
    [row] = as_json("query", "-w", tides, TITLE)["results"]["bindings"]
    assert row == {"title": {"type": "literal", "value": "Tide tables"}}


def test_ask(tides):
    assert output("query", "-w", tides, "ASK{?s ?p ?o}") == "true\n"
    assert as_json("query", "-w", tides, "ASK { ?s ?p 'none' }")["boolean"] is False


@pytest.mark.parametrize(
    ("format", "parser"),
    [("turtle", "turtle"), ("ntriples", "nt"), ("jsonld", "json-ld"), ("rdfxml", "xml")],
)
def test_a_graph_in_each_format(tides, format, parser):
    text = output("query", "-w", tides, "-f", format, f"DESCRIBE <{TIDES}>")
    graph = rdflib.Graph().parse(data=text, format=parser)
    assert str(graph.value(rdflib.URIRef(TIDES), rdflib.DCTERMS.title)) == "Tide tables"


def test_a_query_from_anywhere(tides, tmp_path):
    file = tmp_path / "select title.rq"
    file.write_text(f"# Käse\n{TITLE}\n", encoding="utf-8-sig", newline="\r\n")
    expected = output("query", "-w", tides, TITLE)
    assert output("query", "-w", tides, file) == expected
    assert output("query", "-w", tides, "--file", file) == expected
    assert run("query", "-w", tides, "-", input=TITLE).stdout == expected
    assert "skos:Concept" in output("query", "-w", tides, "describe dctype:Text")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give one of"),
        ((TITLE, "--saved", "venues"), "give one of"),
        ((TITLE, "-p", "a=b"), "belongs to --saved"),
        (("",), "is empty"),
        (("missing.rq",), "neither a query nor a readable file"),
        ((".",), "neither a query nor a readable file"),
        (("SELECT ?s WHERE { ?s",), "line 1, column"),
        (("ASK { ?s nope:x ?o }",), "a prefix is not declared"),
        (("SELECT ?s",), "line 1, column"),
        (("DELETE WHERE { ?s ?p ?o }",), "a release is read-only"),
        (("ASK {}" + " " * 2**17,), "longer than 128 kB"),
        (("ASK { ?s ?p '\udcff' }",), "not UTF-8"),
        ((TITLE, "-f", "turtle"), "table, csv or json"),
        ((f"DESCRIBE <{TIDES}>", "-f", "csv"), "CONSTRUCT and DESCRIBE give"),
        (("ASK { SERVICE <urn:elsewhere> {} }",), "SERVICE is not allowed"),
        (("--saved", "author"), "did you mean authors"),
        (("--saved", "../scholarcat"), "there is no question"),
        (("--saved", "authors"), "needs the parameter work"),
        (("--saved", "authors", "-p", "paper=W1"), "no parameter 'paper'"),
        (("--saved", "authors", "-p", "W1"), "NAME=VALUE"),
        (("--saved", "authors", "-p", "work=W1", "-p", "work=W2"), "twice"),
        (("--saved", "authors", "-p", "work=urn:a> . ?s ?p ?o"), "identifies nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes(tides, arguments, message):
    with pytest.raises(InputError, match=message):
        output("query", "-w", tides, *arguments)


def test_a_damaged_file(tides, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TITLE.encode())[:20])
    with pytest.raises(InputError, match="is damaged"):
        output("query", "-w", tides, tmp_path / "cut.gz")


def test_deep_nesting_does_not_end_the_process(tides):
    result = run("query", "-w", tides, "ASK " + "{" * 6000 + "?s ?p ?o" + "}" * 6000)
    assert (result.returncode, result.stdout) == (0, "true\n")


def test_a_workspace_without_a_release(tmp_path):
    with pytest.raises(ScholarcatError, match="no release yet"):
        output("query", "-w", workspace(tmp_path, [], built=False), TITLE)


def test_a_parameter_is_a_term_and_never_syntax(tmp_path):
    awkward = '")) } UNION { ?work ?p ?o } # \\ SERVICE'
    folder = workspace(tmp_path, [crossref("a", title=[f"On {awkward}"]), crossref("b")])
    rows = csv_rows("query", "-w", folder, "--saved", "on-topic", "-p", f"topic={awkward}")
    assert [row["work"] for row in rows] == ["https://doi.org/10.5555/a"]


def test_a_workspaces_own_questions(tmp_path):
    folder = workspace(tmp_path, [crossref("a")])
    (own := folder / "questions").mkdir()
    (own / "since.rq").write_text(
        "# What is new?\n# @param year number: the first year\nSELECT ?year ?title\n"
        "{ ?w dct:issued ?date ; dct:title ?title FILTER (YEAR(?date) >= ?year) }",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    (own / "venues.rq").write_text("ASK {}")
    (own / "odd.rq").write_text("# @param year date\nASK {}")
    (own / "bound.rq").write_text("# @param [a] text\nSELECT ?a { FILTER(!BOUND(?a)) }")
    (own / "unselected.rq").write_text("# @param a text\nSELECT ?s { ?s ?p ?a }")

    def ask(*arguments):
        return output("query", "-w", folder, "--saved", *arguments)

    assert ask("since", "-p", "year=2020").split() == ["title", "-----", "A"]
    assert ask("since", "-p", "year=2021").split() == ["title", "-----"]
    assert ask("venues") == "true\n"
    listing = output("query", "-w", folder, "--list")
    assert "since -p year=NUMBER\n    What is new?\n    year: the first year\n" in listing
    for arguments, message in [
        (("since", "-p", "year=soon"), "not a number"),
        (("odd",), r"odd\.rq: cannot read"),
        (("bound",), "BOUND cannot see"),
        (("unselected", "-p", "a=b"), r"\?a in its SELECT"),
    ]:
        with pytest.raises(ScholarcatError, match=message):
            ask(*arguments)


def test_the_manual_lists_each_shipped_question():
    manual = (ROOT / "docs/guides/queries.md").read_text(encoding="utf-8")
    assert [path.stem for path in SHIPPED.iterdir() if f"`{path.stem}`" not in manual] == []
