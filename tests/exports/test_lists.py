"""Every format of a list is read back by a program that did not write it."""

import csv
import io
import json
import subprocess

import feedparser
import jsonschema_rs
import openpyxl
import pytest
import rdflib
import rispy
from pybtex.database.input.bibtex import Parser
from selectolax.lexbor import LexborHTMLParser

import scholarcat
from scholarcat.exports import citations, lists
from tests.exports.shelf import CROWD, FORMULA, WORKS
from tests.standins.records import package
from tests.support import program, shared
from tests.web.pages.records import MARKUP, ORCID
from tests.web.servers import serving
from tests.web.workspaces import run_here
from tests.workspace.build.catalogues import Catalogue

PERSON = f"orcid/{ORCID}"
OF_PERSON = ["10.5555/tides", "10.5555/ebb", "10.5555/chapter"]


@pytest.fixture(scope="module")
def server(shelf):
    program("pandoc")
    with serving("--workspace", shelf, "--workers", 1, "--memory-copy-mb", 0) as running:
        yield running


def from_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def from_xlsx(content):
    header, *rows = openpyxl.load_workbook(io.BytesIO(content))["Works"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def from_graph(syntax):
    def dois(content):
        graph = rdflib.Graph().parse(data=content, format=syntax)
        doi = rdflib.URIRef("http://prismstandard.org/namespaces/basic/2.0/doi")
        return list(map(str, graph.objects(None, doi)))

    return dois


def from_prose(text):
    return [word.partition("doi.org/")[2] for word in text.split() if "doi.org/" in word]


def from_docx(content):
    command = [program("pandoc"), "--from=docx", "--to=plain", "--wrap=none"]
    return from_prose(subprocess.check_output(command, input=content).decode())


def from_html(content):
    return from_prose(LexborHTMLParser(content.decode()).text(separator=" "))


DOIS_IN = {
    "csv": lambda content: [row["DOI"] for row in from_csv(content)],
    "xlsx": lambda content: [row["DOI"] for row in from_xlsx(content)],
    "bibtex": lambda content: [
        one.fields["doi"] for one in Parser().parse_string(content.decode()).entries.values()
    ],
    "ris": lambda content: [one["doi"] for one in rispy.loads(content.decode())],
    "csl": lambda content: [one["DOI"] for one in json.loads(content)],
    "turtle": from_graph("turtle"),
    "ntriples": from_graph("nt"),
    "jsonld": from_graph("json-ld"),
    "rdfxml": from_graph("xml"),
    "text": lambda content: from_prose(content.decode()),
    "docx": from_docx,
    "embed": from_html,
    "bibliography": from_html,
    "atom": lambda content: from_prose(" ".join(o.id for o in feedparser.parse(content).entries)),
}


@pytest.mark.parametrize("format", DOIS_IN)
def test_a_list_has_each_selected_work_once(server, format):
    def dois(path, **filters):
        return DOIS_IN[format](
            server.get(path, format=format, **filters).raise_for_status().content
        )

    everything = dois("search")
    assert len(everything) == len(set(everything)) == WORKS
    assert sorted(dois(PERSON, year="2020-")) == sorted(OF_PERSON[:2])
    assert dois("search", year="1900") == []


def test_a_row_says_which_authors_are_ours(server):
    row = from_xlsx(server.get(PERSON, format="xlsx").content)[0]
    expected = {
        "Title": "Tides",
        "Authors": "Müller, Zoë-Marie; Carberry, Josiah; Wind and Water, Incorporated",
        "Year": 2021,
        "Pages": "3–12",
        "Ours": "yes",
        "Our authors": "Carberry, Josiah",
        "Our ORCID iDs": f"https://orcid.org/{ORCID}",
        "Units": "Hydrology",
    }
    assert {heading: row[heading] for heading in expected} == expected


def test_a_title_is_no_formula(server):
    [row] = from_csv(server.get("search", year=2017, format="csv").content)
    assert (row["Title"], row["Ours"]) == (f"'{FORMULA}", "no")
    book = openpyxl.load_workbook(
        io.BytesIO(server.get("search", year=2017, format="xlsx").content)
    )
    assert (book["Works"]["A2"].value, book["Works"]["A2"].data_type) == (FORMULA, "s")


def test_authors_beyond_a_cell_go_on_in_further_columns(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(lists, "CELL_LIMIT", 400)
    scholarcat.open(shelf).export(tmp_path / "crowd.csv", year=2019)
    [row] = from_csv((tmp_path / "crowd.csv").read_bytes())
    cells = [cell for heading, cell in row.items() if heading.startswith("Authors") and cell]
    assert max(map(len, cells)) <= 400
    assert "; ".join(cells) == "; ".join(f"{one['family']}, {one['given']}" for one in CROWD)


def test_keys_that_collide_are_kept_apart(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(citations, "digest", lambda iri: f"000000{iri.rpartition('/')[2]}")
    scholarcat.open(shelf).export(tmp_path / "a.bib", year=2018)
    assert len(Parser().parse_file(tmp_path / "a.bib").entries) == 6


def test_csl_follows_its_schema(server):
    schema = json.loads(shared("reference/exchange/csl-data.json").read_bytes())
    jsonschema_rs.validate(schema, server.get("search", format="csl").json())


def test_a_graph_has_what_its_works_lead_to_and_nothing_new(server):
    def graph(path, **parameters):
        return set(rdflib.Graph().parse(data=server.get(path, **parameters).text, format="nt"))

    part = graph("search", year=2021, format="nt")
    assert part < graph("dump.nt")
    assert {"Josiah Carberry", "Sea & Shore"} <= {str(value) for _, _, value in part}


def test_a_pasted_identifier_keeps_the_filters(server):
    def page(path):
        asked = server.client.get(path, headers={"Accept": "text/html"}, follow_redirects=True)
        return asked.url.path, LexborHTMLParser(asked.text).css(".summary h2")[-1].text()

    assert page(f"search?q={ORCID}&year=2021") == (f"/{PERSON}", "1 work")
    assert page(f"search?q={ORCID}") == (f"/{PERSON}", "3 works")


def test_the_command_mends_a_mistyped_word_and_searches_for_a_quoted_year(shelf):
    assert "Did you mean “carberry”?" in run_here("list", "carbery", cwd=shelf).stderr
    assert "Listed 1 work:" in run_here("list", '"2021"', cwd=shelf).stderr


def test_the_command_and_the_site_give_the_same_file(server, shelf, tmp_path):
    done = run_here("list", "--person", ORCID, "-o", tmp_path / "a.RIS", cwd=shelf)
    assert "Listed 3 works" in done.stderr
    answer = server.get(PERSON, format="ris")
    assert (tmp_path / "a.RIS").read_bytes() == answer.content
    assert answer.headers["Content-Disposition"].endswith('josiah-carberry.ris"')
    held = {"If-None-Match": answer.headers["ETag"]}
    assert server.client.get(f"{PERSON}?format=ris", headers=held).status_code == 304


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "a.pdf"], "a.pdf names no format"),
        (["-o", "a.csv", "--style", "apa"], "CSV has no citation style"),
        (["-o", "a.txt", "--style", "gone.csl"], "gone.csl cannot be read"),
        (["-o", "a.csv", "--unit", "Astrology"], "Astrology"),
        (["-o", "a.csv", "--ours", "yes"], "takes no value"),
        (["-o", "a.csv", "--year", "2019", "2020"], "--year 2019-2021"),
        (["-o", "a.csv", "--person", "carbery josiah"], "did you mean 'Josiah Carberry'?"),
        (["-o", "a.txt"], "at most 2 works"),
    ],
)
def test_the_command_refuses_before_it_writes(shelf, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(lists, "MOST_FORMATTED", 2 if "at most" in cause else WORKS)
    done = run_here("list", "-w", shelf, *arguments, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr


@pytest.mark.parametrize(
    "query", ["format=csv&yaer=2020", "format=atom&limit=0", "format=embed&style=../styles/apa"]
)
def test_the_site_refuses_what_it_cannot_follow(server, query):
    for path in "search", PERSON:
        assert server.get(f"{path}?{query}").status_code == 400


def test_a_page_leads_to_its_lists_and_its_feed(server):
    for path in "search?year=2020-", f"{PERSON}?year=2020-":
        answer = server.get(path, "text/html")
        page = LexborHTMLParser(answer.text)

        def follow(selector, page=page, url=answer.url):
            return server.client.get(url.join(page.css_first(selector).attributes["href"])).content

        assert DOIS_IN["xlsx"](follow(".take-away a")) == OF_PERSON[:2]
        feed = feedparser.parse(follow("link[type='application/atom+xml']"))
        assert (feed.bozo, feed.version) == (False, "atom10")
        assert [one.updated for one in feed.entries] == [
            f"{y}-03-04T00:00:00Z" for y in (2021, 2020)
        ]


def test_an_embedded_list_may_be_framed_and_fetched_and_its_text_stays_text(server):
    answer = server.get("search", year="-2016", format="embed", limit=2)
    assert answer.headers["Access-Control-Allow-Origin"] == "*"
    assert "frame" not in answer.headers["Content-Security-Policy"] + "".join(answer.headers)
    page = LexborHTMLParser(answer.text)
    assert MARKUP in page.text()
    assert "The newest 2 of 5 works" in page.text()
    assert not page.css("script, img, b")


def test_a_work_is_cited_on_its_page_and_in_another_style(server):
    page = LexborHTMLParser(server.get("doi/10.5555/ebb", "text/html").text)
    assert page.css_first(".reference").text().startswith("Carberry, J., & Müller, Z.-M. (2020).")
    other = server.get("doi/10.5555/ebb", format="bibliography", style="Vancouver")
    assert "Carberry J, Müller ZM." in LexborHTMLParser(other.text).css_first(".reference").text()
    mistyped = server.get("doi/10.5555/ebb", format="bibliography", style="Vancover")
    assert "try vancouver" in LexborHTMLParser(mistyped.text).css_first(".notice").text()


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl"])
def test_no_reference_leads_to_the_address_of_a_preview(tmp_path, format):
    catalogue = Catalogue(tmp_path)
    catalogue.publish(package(1))
    scholarcat.open(tmp_path).export(tmp_path / "list", format=format)
    written = (tmp_path / "list").read_text()
    assert "Dataset 1" in written and "localhost" not in written
