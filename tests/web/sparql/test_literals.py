"""CONSTRUCT and DESCRIBE give the literals of the download, whatever the store makes of them."""

import pytest
from pyoxigraph import RdfFormat, parse

from scholarcat.workspace.switching import required_release
from tests.curation.workspaces import GAUGES, ckan, crossref, output, workspace
from tests.web.graphs import triples_of
from tests.web.releases import BASE, block, write_release
from tests.web.servers import serving_release

EVERYTHING = "CONSTRUCT WHERE { ?s ?p ?o }"
SPELLINGS = {
    "nonNegativeInteger": ["2048", "007"],
    "positiveInteger": ["1"],
    "integer": ["+3", "7"],
    "decimal": ["1.50", "1.5", "30.0"],
    "double": ["1E3"],
    "boolean": ["1"],
    "duration": ["PT60M", "P12M"],
    "dateTime": ["2024-05-31T12:00:00.500+00:00", "2024-05-31T24:00:00Z"],
    "dateTimeStamp": ["2024-05-30T12:00:00Z"],
    "date": ["2024-05-31+00:00"],
    "hexBinary": ["0aFF"],
}


def test_over_http(tmp_path):
    stated = [f'rdf:value "{one}"^^xsd:{kind}' for kind in SPELLINGS for one in SPELLINGS[kind]]
    size = 'dcat:byteSize "5"^^xsd:nonNegativeInteger'
    blocks = [block(f"{BASE}catalog", "a dcat:Catalog"), block("urn:file", size, *stated)]
    with serving_release(write_release(tmp_path, blocks), workers=1) as server:
        dump = triples_of(server.get("dump.ttl"))
        for format in ("turtle", "ntriples", "jsonld", "rdfxml"):
            assert triples_of(server.query(EVERYTHING, format=format)) == dump
        assert triples_of(server.query("DESCRIBE <urn:file> <catalog>")) == dump
        moved = "CONSTRUCT { [] dcat:byteSize ?n ; rdf:value 6 } { ?file dcat:byteSize ?n }"
        objects = {triple.object for triple in triples_of(server.query(moved))}
    assert {(one.value, one.datatype.value.partition("#")[2]) for one in objects} == {
        ("5", "nonNegativeInteger"),
        ("6", "integer"),
    }


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    file = {"id": "a", "url": "https://data.example/a.csv", "size": 2048}
    gauges = ckan(1, resources=[file], temporal_resolution="PT60M")
    cited = crossref("cited", **{"is-referenced-by-count": 3})
    return workspace(tmp_path_factory.mktemp("sized"), [gauges, cited])


def test_the_answer_of_the_command_is_the_download_and_passes_validation(sized, tmp_path):
    answer = tmp_path / "answer.ttl"
    answer.write_text(output("query", "-w", sized, EVERYTHING))
    assert set(parse(path=answer)) == set(required_release(sized).triples())
    output("validate", answer)


def test_the_command_describes_a_node_as_the_download_does(sized):
    query = f"DESCRIBE ?file <{GAUGES}> {{ <{GAUGES}> dcat:distribution ?file }}"
    answer = parse(output("query", "-w", sized, query), RdfFormat.TURTLE)
    literals = {
        str(quad.object).replace("http://www.w3.org/2001/XMLSchema#", "") for quad in answer
    }
    assert {'"2048"^^<nonNegativeInteger>', '"PT60M"^^<duration>'} <= literals
