import csv
import io
import json

import pytest
import rdflib
from rdflib import RDF, RDFS, Literal, URIRef

from tests.orkg.records import RESOURCE, dataset, iri, paper, topic
from tests.standins.orkg_rules import check_request
from tests.standins.records import ORCID, authorship, crossref_work, doi, uuid
from tests.standins.server import Response
from tests.support import EXAMPLES

pytest_plugins = ["tests.standins.fixtures"]

P, C = (rdflib.Namespace(f"http://orkg.org/orkg/{kind}/") for kind in ("predicate", "class"))
XSD = rdflib.Namespace("http://www.w3.org/2001/XMLSchema#")
# More than nine, and not in the order of the alphabet.
NAMES = ["Zoë Young", *(f"{letter}. Smith" for letter in "KJIHGFEDCB"), "Survey; North"]
TITLE = 'Tides, "ebb" and flow'
RECORDS = [
    paper(
        1,
        title=TITLE,
        primary_topic=topic(19),
        topics=[topic(19), topic(11), topic(17)],
        authorships=[
            authorship(10 + number, name, ORCID if number == 1 else None)
            for number, name in enumerate(NAMES, 1)
        ],
    ),
    crossref_work(1, title=[TITLE], subtitle=["A survey"], **{"container-title": ["Coast"]}),
    dataset(1, of=1, doi="10.5555/data"),
    dataset(2, of=1),
    paper(2),
    crossref_work(3),
    crossref_work(4, type="journal-issue"),
]


def export(desk, *options, status=0):
    return desk.run("orkg", "export", *options, status=status)


def export_files(desk, format, *records, options=()):
    return export(desk, desk.site.write("export.jsonl", records), "-f", format, *options)


def exported_dois(desk, *options):
    requests = json.loads(export(desk, "-f", "json", *options).out)
    return [request["identifiers"]["doi"][0] for request in requests]


def test_json_is_what_orkg_takes(desk):
    result = export_files(desk, "json", *RECORDS)
    first, second = json.loads(result.out)
    check_request(first)
    check_request(second)
    assert first["title"] == f"{TITLE}: A survey"
    assert first["research_fields"] == ["R142"]
    assert first["identifiers"] == {"doi": [doi(1)], "open_alex": ["W9001"]}
    assert first["publication_info"] == {
        "published_month": 5,
        "published_year": 2020,
        "published_in": "Coast",
        "url": iri(1),
    }
    assert [author["name"] for author in first["authors"]] == NAMES
    assert first["authors"][0]["identifiers"] == {"orcid": [ORCID]}
    contents = first["contents"]
    (contribution,) = contents["contributions"]
    stated = {
        contents["resources"][each["id"]]["label"]: [
            contents["literals"][literal["id"]]["label"]
            for (literal,) in each.get("statements", {}).values()
        ]
        for each in contribution["statements"]["DATA"]
    }
    # An address on localhost is of no use in ORKG.
    assert stated == {
        "Dataset 1": ["10.5555/data", "https://doi.org/10.5555/data"],
        "Dataset 2": [],
    }
    assert second["contents"] is None
    assert f"warning: {doi(3)} is left out: it has no OpenAlex field" in result.err
    assert "Exported 2 papers, 1 left out." in result.err


def test_csv_states_no_address_on_this_computer(desk):
    entry = desk.path / "list.bib"
    entry.write_text("@article{a, title={Tides of the north}, author={Lund, Ada}, year=2020}")
    options = entry, "-f", "csv", "--default-field", "R132"
    preview = export(desk, *options)
    assert "localhost" not in preview.out
    assert "0 papers, 1 left out" in preview.err
    public = export(desk, *options, "--base-iri", "https://library.example/")
    assert ",https://library.example/work/" in public.out


def test_csv_has_one_row_a_paper_and_a_statement_in_each(desk):
    result = export_files(desk, "csv", *RECORDS, options=["--portal", "https://data.example"])
    header, first, second = csv.reader(io.StringIO(result.out))
    assert list(zip(header, first, strict=True)) == [
        ("paper:title", f"{TITLE}: A survey"),
        ("paper:doi", doi(1)),
        ("paper:authors", "; ".join([*NAMES[:-1], "Survey, North"])),
        ("paper:publication_month", "5"),
        ("paper:publication_year", "2020"),
        ("paper:research_field", "R142"),
        ("paper:url", iri(1)),
        ("paper:published_in", "Coast"),
        ("contribution:extraction_method", "AUTOMATIC"),
        ("orkg:url<url>", ""),
        ("orkg:DATA", f"https://data.example/dataset/{uuid(2)}"),
        ("orkg:DATA", "https://doi.org/10.5555/data"),
    ]
    assert second[-3:] == [iri(2), "", ""]


def test_text_stays_text_in_a_spreadsheet_and_in_orkgs_import(desk):
    titles = [
        "=1+1",
        "orkg:R1",
        "resource: a history",
        "Why 1 < 2 and 3 >",
        "Note: fine",
        "x" * 8165,
    ]
    result = export_files(desk, "csv", *(paper(n, title=title) for n, title in enumerate(titles)))
    assert [row[0] for row in csv.reader(io.StringIO(result.out))][1:] == ["'=1+1", "Note: fine"]
    assert result.err.count("would misread") == 3
    assert "over 8164 characters" in result.err


def test_turtle_is_in_orkgs_model(desk):
    result = export_files(desk, "turtle", *RECORDS, options=["--base-iri", "https://cat.example/"])
    graph = rdflib.Graph().parse(data=result.out, format="turtle")
    assert set(graph.subjects(RDF.type, C.Paper)) == {URIRef(iri(1)), URIRef(iri(2))}
    first = graph.resource(iri(1))
    assert first.value(P.P26) == Literal(doi(1), datatype=XSD.string)
    assert (first.value(P.P28).toPython(), first.value(P.P29).toPython()) == (5, 2020)
    assert first.value(P.url) == Literal(iri(1), datatype=XSD.anyURI)
    assert first.value(P.P30).identifier == URIRef(f"{RESOURCE}R142")
    assert str(first.value(P.HAS_VENUE).value(RDFS.label)) == "Coast"
    identified, *named = rdflib.graph.Seq(graph, first.value(P.hasAuthors).identifier)
    assert str(graph.value(identified, P.HAS_ORCID)) == ORCID
    assert named == [Literal(name, datatype=XSD.string) for name in NAMES[1:]]
    labels = graph.objects(first.identifier, P.P31 / P.DATA / RDFS.label)
    assert sorted(map(str, labels)) == ["Dataset 1", "Dataset 2"]
    assert all(term.datatype for term in graph.objects() if isinstance(term, Literal))


def test_the_field_is_that_of_the_newest_version_in_any_order(desk):
    versions = [paper(1, field=19, day="2025-01-01"), paper(1, field=17)]
    for records in (versions, versions[::-1]):
        (request,) = json.loads(export_files(desk, "json", *records).out)
        assert request["research_fields"] == ["R142"]


def test_names_and_venues_are_those_printed_on_each_paper(desk):
    printed = [("Ada Lund", "Coastal Notes"), ("Ada Berg", "Coast")]
    works = [
        crossref_work(n, author=[{"name": name, "ORCID": ORCID}], **{"container-title": [venue]})
        for n, (name, venue) in enumerate(printed)
    ]
    result = export_files(desk, "json", *works, options=["--default-field", "R132"])
    assert printed == [
        (request["authors"][0]["name"], request["publication_info"]["published_in"])
        for request in json.loads(result.out)
    ]


def test_a_hidden_person_keeps_their_printed_name_and_loses_their_id(desk):
    (desk.path / "corrections.toml").write_text(f'[[hide]]\nid = "https://orcid.org/{ORCID}"\n')
    desk.publish(paper(1, authorships=[authorship(1, "Ada Lund", ORCID)]))
    (request,) = json.loads(export(desk, "-f", "json").out)
    assert request["authors"] == [{"name": "Ada Lund"}]


def test_a_choice_whose_service_never_answers_times_out(desk):
    endpoint = f"{desk.orkg.url}/triplestore"
    desk.configure(more=f'[server]\nfederation = ["{endpoint}"]\nquery_timeout = 0.2')
    desk.publish(paper(1))
    desk.orkg.handle = lambda _request: Response(200, delivery="stall")
    query = f"SELECT ?paper {{ SERVICE <{endpoint}> {{ ?paper ?p ?o }} }}"
    assert "timed out" in desk.run("orkg", "export", "-f", "json", "--sparql", query, status=1).err


def test_authors_with_one_name_all_reach_orkg(desk):
    namesakes = paper(1, authorships=[authorship(number, "Y. Wang") for number in (1, 2, 3)])
    assert "0 papers, 1 left out" in export_files(desk, "csv", namesakes).err
    desk.publish(namesakes)
    desk.push("--yes")
    (created,) = desk.orkg.papers.values()
    assert [author["name"].strip() for author in created["authors"]] == ["Y. Wang"] * 3


def test_an_export_that_leaves_out_every_paper_succeeds(desk):
    result = export(desk, EXAMPLES / "crossref-work.json", "-f", "json")
    assert json.loads(result.out) == []
    assert "give --default-field" in result.err


def test_papers_are_chosen_by_doi_by_query_or_for_lack_of_a_link(desk):
    desk.publish(*RECORDS)
    assert export(desk, "-f", "json").out == export_files(desk, "json", *RECORDS).out
    desk.orkg.hold("Paper 2", doi(2))
    desk.run("orkg", "link")
    assert exported_dois(desk) == [doi(1)]
    assert exported_dois(desk, "--default-field", "R12") == [doi(1), doi(3)]
    assert exported_dois(desk, "--doi", iri(2).upper(), "--doi", doi(2)) == [doi(2)]
    query = "SELECT ?paper ?dataset { ?dataset cito:isDescribedBy ?paper }"
    assert exported_dois(desk, "--sparql", query) == [doi(1)]
    assert exported_dois(desk, "--sparql", desk.site.write("q.rq", "SELECT ?s { ?s a ?s }")) == []
    result = export(desk, "-f", "csv", "--sparql", "SELECT ?d { ?d cito:isDescribedBy ?p }")
    assert f"{uuid(2)} is left out: it is not one of our papers" in result.err
    desk.configure(default_field="R12", more='research_fields = { 19 = "R7" }')
    export(desk, "-o", desk.path / "papers.JSON")
    requests = json.loads((desk.path / "papers.JSON").read_bytes())
    assert [request["research_fields"] for request in requests] == [["R7"], ["R12"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give --format"),
        (["-f", "xlsx"], "not 'xlsx'"),
        (["-f", "csv", "--doi", "tides"], "is not a DOI"),
        (["-f", "csv", "--doi", doi(9)], "no paper with the DOI"),
        (["-f", "csv", "--doi", "10.5555/data"], "a dataset goes to ORKG with its paper"),
        (["-f", "csv", "--sparql", "ASK {}"], "takes a SELECT query"),
        (["-f", "csv", "--sparql", "SELECT ?s {"], "not a SPARQL query"),
        (["-f", "csv", "--sparql", "SELECT ?t { ?s dct:title ?t }"], "must hold papers"),
        (["-f", "csv", "--sparql", "SELECT ?s { SERVICE <urn:x> { ?s ?p ?o } }"], "federation"),
    ],
)
def test_a_bad_choice_is_explained_and_overwrites_nothing(desk, options, cause):
    records = desk.site.write("records.jsonl", [paper(1), dataset(1, of=1, doi="10.5555/data")])
    output = desk.site.write("out", "kept")
    assert cause in export(desk, records, "-o", output, *options, status=2).err
    assert output.read_text() == "kept"
