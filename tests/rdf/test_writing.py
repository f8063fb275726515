"""Every format reads back as the same graph, in rdflib and in Oxigraph."""

import gzip
import io
import json

import pyoxigraph
import pytest
import rdflib

from scholarcat.base.files import open_output
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options
from scholarcat.rdf import formats
from scholarcat.rdf.formats import FORMATS, TURTLE, output_format
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.rdf.nodes import Node, united
from scholarcat.sources.reading import Piece
from tests.pipeline.conversions import corpus_sample
from tests.standins.records import crossref_work, package

RDFLIB_NAMES = {"ttl": "turtle", "nt": "nt", "jsonld": "json-ld", "rdf": "xml"}
STRING = f"{PREFIXES['xsd']}string"
AWKWARD_TEXTS = [
    'say "rain" \\ \'snow\' """ \\n \\u0041',
    "a\r\nb\rc\n\nd\te\x0b\x00\x7f\x85\u2028\ufffe\uffff f",
    "T < 5 & x > 3 ]]> &amp;amp; </rdf:RDF> ]",
    "first ;\n    dct:title second ,\n        third .\n\nlast",
    "雨 \U0001f327 مطر",
]
AWKWARD_RECORDS = [
    *(package(number, notes=text, title=text) for number, text in enumerate(AWKWARD_TEXTS)),
    package(10, title_translated={"pt_BR": "Chuva", "sr_Latn": "Kiša"}),
    package(11, url="https://data.example/a/../rain 2021[1].csv?a=1&b=ü|#x#y"),
    package(12, url="https://data.example/?", spatial_resolution_in_meters="51.123456789"),
    package(13, resources=[{"id": "r", "url": "http://purl.org/dc/terms/a.", "size": "007"}]),
    crossref_work(1, DOI="10.5555/abc.", issued={"date-parts": [[987]]}),
    crossref_work(2, DOI='10.5555/(sici)4:2<7::aid-x>3.0.co;2-#%"\\{é}'),
]


def blocks_of(records):
    with run_pipeline([Piece("test", one, None) for one in records], Options(jobs=1)) as outcome:
        assert outcome.published > 0.9 * len(records)
        return list(outcome.graph.turtle())


@pytest.fixture(scope="module", params=["awkward", "corpus"])
def blocks(request):
    if request.param == "corpus":
        return blocks_of(corpus_sample(step=100)[::2])
    return blocks_of([json.dumps(one).encode() for one in AWKWARD_RECORDS])


def written(blocks, format):
    file = io.BytesIO()
    formats.write_graph(blocks, format, file)
    return file.getvalue()


def in_oxigraph(document, format):
    def plain(term):
        if isinstance(term, pyoxigraph.Literal):
            return term.value, term.language or term.datatype.value
        return term.value

    return {tuple(map(plain, quad.triple)) for quad in pyoxigraph.parse(document, format.syntax)}


def in_rdflib(document, format):
    def plain(term):
        if isinstance(term, rdflib.Literal):
            return str(term), term.language or str(term.datatype or STRING)
        return str(term)

    graph = rdflib.Graph().parse(data=document, format=RDFLIB_NAMES[format.extension])
    return {tuple(map(plain, triple)) for triple in graph}


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")
@pytest.mark.parametrize("format", FORMATS, ids=lambda one: one.name)
def test_a_format_reads_back_as_the_graph_that_was_validated(blocks, format, monkeypatch):
    expected = in_oxigraph(written(blocks, TURTLE), TURTLE)
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    monkeypatch.setattr(formats, "_PART_SIZE", 5000)
    assert len(list(formats.parts_of(blocks))) > 2
    document = written(blocks, format)
    assert in_oxigraph(document, format) == expected
    assert in_rdflib(document, format) == expected


@pytest.mark.parametrize("format", FORMATS, ids=lambda one: one.name)
def test_a_gzipped_file_holds_the_same_document_and_no_time(blocks, format, tmp_path):
    path = tmp_path / f"graph.{format.extension.upper()}.GZ"
    with open_output(path) as file:
        formats.write_graph(blocks, output_format(None, path), file)
    assert gzip.decompress(path.read_bytes()) == written(blocks, format)
    assert path.read_bytes()[3:8] == bytes(5)


def test_nodes_with_one_iri_become_one_block():
    def block(types, *labels):
        node = Node("urn:terms", types)
        node.texts("rdfs:label", labels)
        return node.turtle

    awkward = 'Use ,\n        "freely" ; é'
    blocks = [block("dct:LicenseDocument", awkward), block("foaf:Document", awkward, "Terms")]
    whole = block("dct:LicenseDocument, foaf:Document", awkward, "Terms")
    assert united("urn:terms", blocks) == whole


def test_a_private_file_is_private_while_it_is_replaced(tmp_path):
    (path := tmp_path / "graph.ttl").touch(mode=0o600)
    with open_output(path):
        assert [one.stat().st_mode & 0o777 for one in tmp_path.iterdir()] == [0o600, 0o600]


def test_turtle_uses_prefixes_and_states_each_triple_once(blocks):
    document = written(blocks, TURTLE)
    body = document.decode().partition("\n\n")[2]
    assert "\n    dct:title " in body
    assert f"<{PREFIXES['dcat']}" not in body
    assert len(list(pyoxigraph.parse(document, TURTLE.syntax))) == len(
        in_oxigraph(document, TURTLE)
    )
