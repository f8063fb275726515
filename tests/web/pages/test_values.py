"""No value is more exact than its source, and none is "not stated" when the record states it."""

import gzip

import pytest
import rdflib

from scholarcat.rdf.namespaces import PREFIXES
from tests.web.pages.browsing import page_of, texts
from tests.web.pages.records import package, work
from tests.web.servers import serving
from tests.web.workspaces import add_and_build, new_workspace

SETTINGS = """
[mapping.licences]
lake-open = "https://lakes.example/licence"
"""
CRYSTAL = "The [(CH<sub>3</sub>)<sub>4</sub>N]<sub>2</sub>CeCl<sub>6</sub><sup>1</sup> crystal"
TEX = r"Uptake of $^{15}$N at $\alpha \leq 0.5$"
PAPERS = {
    "year": ([2019], None, "2019"),
    "month": ([2019, 7], "2019-07-01", "July 2019"),
    "day": ([2019, 12, 31], None, "31 December 2019"),
    "season": ([2018, 21], None, "2018"),
    "quarter": ([2018, 33], None, "2018"),
    "padded-year": (None, "2011-01-01", "2011"),
    "padded-month": (None, "2011-05-01", "May 2011"),
    "unpadded": (None, "2011-01-10", "10 January 2011"),
    "confirmed": ([2020, 1, 1], "2020-01-01", "1 January 2020"),
    "refined": ([2020], "2020-05-01", "May 2020"),
}
IN_2019 = {
    "year": "?work scholarcat:year ?year FILTER (?year > 2018 && ?year < 2020)",
    "YEAR": "?work scholarcat:year ?year FILTER (YEAR(?date) = 2019)",
    "range": 'FILTER (?date >= "2019-01-01"^^xsd:date && ?date <= "2019-12-31"^^xsd:date)',
}


def openalex(number, name, **fields):
    ids = {"id": f"https://openalex.org/W5555{number}", "doi": f"https://doi.org/10.5555/{name}"}
    return ids | {"title": name, "type": "article", "authorships": []} | fields


def file(number, **fields):
    return {"id": f"file-{number}", "url": f"https://lakes.example/{number}.csv", **fields}


DATASETS = {
    "none": package(1, "Silent"),
    "words": package(2, "Worded", license_title="Ask the <lake> office first"),
    "files": package(
        3, "Filed", resources=[file(1, license="CC-BY-4.0"), file(2, rights="Cite us")]
    ),
    "mapped": package(4, "Mapped", license_id="lake-open", license_title="Lake Open Licence"),
}


def records():
    for number, (name, (parts, day, _)) in enumerate(PAPERS.items()):
        if parts:
            yield work(f"10.5555/{name}", name, issued={"date-parts": [parts]})
        if day:
            yield openalex(number, name, publication_date=day)
    yield work("10.5555/crystal", CRYSTAL, subtitle=["in superfluid<sup>3</sup>He"])
    yield work("10.5555/carbon", "Dissolved CO<sub>2</sub>")
    yield work("10.5555/tex", TEX, abstract="Algae take $^{15}$N.")
    yield work("10.5555/colon", "Under the ice:", subtitle=["winter in a lake"])
    yield work("10.5555/twice", "Thin ice: a risk model", subtitle=["A RISK MODEL"])
    words = {"Depths": [0], "&lt": [1], "2\\nmetres,": [2], "$\\nu$": [3]}
    yield openalex(99, "carp", title="Carp &amp tench", abstract_inverted_index=words)
    yield from DATASETS.values()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    workspace = new_workspace(tmp_path_factory.mktemp("values"), SETTINGS)
    add_and_build(workspace, *records())
    with serving("--workspace", workspace, "--workers", 1) as server:
        yield server


@pytest.fixture(scope="module")
def graph(server):
    return rdflib.Graph().parse(data=gzip.decompress(server.get("dump.nt.gz").content), format="nt")


def found(server, **parameters):
    return [
        one["title"] for one in server.get("search", format="json", **parameters).json()["results"]
    ]


@pytest.mark.parametrize("name", PAPERS)
def test_a_date_is_as_exact_as_its_sources(server, name):
    page = page_of(server, f"doi/10.5555/{name}")
    assert texts(page, "article > .meta > span")[-1] == PAPERS[name][2]


@pytest.mark.parametrize("pattern", IN_2019.values(), ids=IN_2019)
def test_a_query_by_date_finds_years_months_and_days(server, graph, pattern):
    query = f"SELECT ?work {{ ?work scholarcat:sortDate ?date . {pattern} }} ORDER BY ?date"
    expected = [f"https://doi.org/10.5555/{name}" for name in ("year", "month", "day")]
    assert server.get("sparql", "text/csv", query=query).text.split()[1:] == expected
    assert [str(row.work) for row in graph.query(query, initNs=PREFIXES)] == expected


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("crystal", "The [(CH₃)₄N]₂CeCl₆¹ crystal: in superfluid ³He"),
        ("tex", "Uptake of ¹⁵N at α ≤ 0.5"),
        ("colon", "Under the ice: winter in a lake"),
        ("twice", "Thin ice: a risk model"),
        ("carp", "Carp & tench"),
    ],
)
def test_a_title_reads_as_printed(server, name, title):
    page = page_of(server, f"doi/10.5555/{name}")
    assert texts(page, "h1") == [title]
    assert texts(page, "title")[0].startswith(f"{title} · ")
    assert found(server, q=title) == [title]


def test_an_abstract_reads_as_printed(server):
    assert texts(page_of(server, "doi/10.5555/tex"), ".prose") == ["Algae take ¹⁵N."]
    assert texts(page_of(server, "doi/10.5555/carp"), ".prose") == ["Depths < 2 metres, ν"]
    assert not page_of(server, "doi/10.5555/colon").css(".prose")


def test_the_graph_keeps_tex_as_deposited(graph):
    assert (
        str(graph.value(rdflib.URIRef("https://doi.org/10.5555/tex"), rdflib.DCTERMS.title)) == TEX
    )


@pytest.mark.parametrize("typed", ["CeCl6", "CeCl₆", "[(CH3)4N]2CeCl6", "3He", "15N", "CO2"])
def test_a_formula_is_found_with_plain_digits(server, typed):
    assert len(found(server, q=typed)) == 1


def test_the_question_on_a_topic_takes_plain_digits(server):
    answer = server.get("query", question="on-topic", format="csv", **{"p.topic": "CO2"})
    assert "Dissolved CO₂" in answer.text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("none", {"Licence": "Not stated"}),
        ("words", {"Terms of use": "Ask the <lake> office first"}),
        ("files", {"Licence of files": "CC BY 4.0 (1 of 2 files)", "Terms for files": "Cite us"}),
        ("mapped", {"Licence": "Lake Open Licence"}),
    ],
)
def test_a_page_shows_the_terms_of_use(server, name, expected):
    page = page_of(server, f"dataset/{DATASETS[name]['id']}")
    facts = zip(texts(page, ".facts dt"), texts(page, ".facts dd"), strict=True)
    assert {key: text for key, text in facts if key.startswith(("Licence", "Terms"))} == expected


def test_a_dataset_is_found_under_the_licence_of_its_files(server):
    assert found(server, licence="https://creativecommons.org/licenses/by/4.0/") == ["Filed"]
