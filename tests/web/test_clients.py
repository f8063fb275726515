"""The clients that people really use, unchanged."""

import json
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from subprocess import PIPE

import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from scholarcat.values.licences import find_licence
from tests.support import ROOT, program, unavailable
from tests.web.releases import BASE, block, links, write_release
from tests.web.servers import serving_release

DATASET = rdflib.URIRef("https://doi.org/10.57702/dwleoyae")
PROLOGUE = f"PREFIX dcat: <{rdflib.DCAT}> PREFIX dct: <{rdflib.DCTERMS}>\n"
SIZE = (
    f"{PROLOGUE}SELECT ?size {{ <{DATASET}> dcat:distribution ?file . ?file dcat:byteSize ?size }}"
)
TITLES = f"{PROLOGUE}CONSTRUCT WHERE {{ ?work a dcat:Dataset ; dct:title ?title }}"
CKAN_IDS = ("cc-by", "cc-by-sa", "cc-nc", "cc-zero", "odc-by", "odc-odbl", "odc-pddl", "gfdl")
CKAN_LICENCES = {find_licence(id).iri: id for id in CKAN_IDS} | {
    "https://creativecommons.org/licenses/by/4.0/": "cc-by",
    "https://creativecommons.org/licenses/by-sa/3.0/de/": "cc-by-sa",
    "https://creativecommons.org/licenses/by-nc/4.0/": "cc-nc",
    "https://www.gnu.org/licenses/fdl-1.3": "gfdl",
    "https://creativecommons.org/licenses/by-nd/4.0/": "",
}


def peer(relative):
    path = ROOT / ".peers" / relative
    return path if path.exists() else unavailable(f"needs {relative}: run .ci/install-web-tools")


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(params=["GET", "form", "direct"])
def ask(examples, request):
    def converted(query, format):
        client = SPARQLWrapper.SPARQLWrapper(f"{examples.url}sparql", returnFormat=format)
        client.setMethod("GET" if request.param == "GET" else "POST")
        if request.param == "direct":
            client.setRequestMethod(SPARQLWrapper.POSTDIRECTLY)
        client.setQuery(query)
        return client.queryAndConvert()

    return converted


# SPARQLWrapper warns when it gets another format than it asked for.
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_sparqlwrapper(ask):
    assert ask(SIZE, SPARQLWrapper.JSON)["results"]["bindings"][0]["size"]["value"] == "752"
    assert ask(SIZE, SPARQLWrapper.XML).getElementsByTagName("literal")[0].firstChild.data == "752"
    assert ask(SIZE, SPARQLWrapper.CSV).split() == [b"size", b"752"]
    assert ask(SIZE, SPARQLWrapper.TSV).split() == [b"?size", b"752"]
    assert ask("ASK { ?s ?p ?o }", SPARQLWrapper.JSON)["boolean"] is True
    for format in (SPARQLWrapper.XML, SPARQLWrapper.RDFXML, SPARQLWrapper.JSONLD):
        assert len(ask(TITLES, format)) == 6
    for format in (SPARQLWrapper.TURTLE, SPARQLWrapper.N3):
        assert len(rdflib.Graph().parse(data=ask(TITLES, format), format="turtle")) == 6


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
@pytest.mark.parametrize("format", ["xml", "json"])
def test_rdflib_sparql_store(examples, method, format):
    store = SPARQLStore(f"{examples.url}sparql", method=method, returnFormat=format)
    graph = rdflib.Graph(store, identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert len(graph) == examples.health()["triples"]
    assert (DATASET, rdflib.RDF.type, rdflib.DCAT.Dataset) in graph
    assert [row.size.value for row in graph.query(SIZE)] == [752]


def test_rdflib_sparql_store_as_people_first_write_it(examples):
    graph = rdflib.Graph(SPARQLStore(f"{examples.url}sparql"))
    assert len(set(graph.subjects(rdflib.RDF.type, rdflib.DCAT.Dataset))) == 3
    assert len(graph.query(SIZE)) == len(rdflib.Dataset(graph.store).query(SIZE)) == 1


@pytest.mark.parametrize("format", [None, "turtle", "nt", "json-ld", "xml"])
def test_rdflib_parses_a_look_up(examples, format):
    graph = rdflib.Graph().parse(f"{examples.url}doi/10.57702/dwleoyae", format=format)
    assert len(set(graph.objects(DATASET, rdflib.DCTERMS.creator))) == 4


@pytest.mark.parametrize("path", ["dump.ttl", "dump.nt", "dump.jsonld", "dump.rdf", "catalog.xml"])
def test_rdflib_parses_a_download(examples, path):
    graph = rdflib.Graph().parse(examples.url + path)
    assert len(set(graph.subjects(rdflib.RDF.type, rdflib.DCAT.Dataset))) == 3


@pytest.mark.parametrize("path", ["sparql", "doi/10.57702/dwleoyae", "dump.ttl"])
def test_comunica_finds_out_what_a_source_is_and_queries_it(examples, path):
    comunica = peer("comunica/node_modules/@comunica/query-sparql/bin/query.js")
    output = output_of(program("node"), comunica, examples.url + path, SIZE, "-t", "text/csv")
    assert output.split() == ["size", "752"]


@pytest.mark.parametrize("extension", ["ttl", "xml", "jsonld"])
def test_ckan_harvests_titles_files_and_licences(corpus, extension):
    by_iri = harvest(f"{corpus.url}catalog.{extension}")

    titles, files = defaultdict(set), defaultdict(set)
    for row in corpus.rows("SELECT * { <catalog> dcat:dataset ?work . ?work dct:title ?title }"):
        titles[row["work"]].add(row["title"])
    for row in corpus.rows(
        """SELECT * { <catalog> dcat:dataset ?work . ?work dcat:distribution ?file .
            ?file dcat:accessURL ?access OPTIONAL { ?file dcat:downloadURL ?download }
            OPTIONAL { ?file dct:license ?licence OPTIONAL { ?licence rdfs:label ?label } } }"""
    ):
        # The parser names a licence by its label, where it has one.
        licence = row.get("label", row.get("licence"))
        files[row["work"]].add((row["file"], row.get("download", row["access"]), licence))

    assert by_iri.keys() == titles.keys()
    for iri, dataset in by_iri.items():
        assert dataset["title"] in titles[iri]
        assert dataset["refusals"] == {}
        own = [one for one in dataset["resources"] if "/catalog#access-" not in one["uri"]]
        found = {(one["uri"], one["url"], one.get("license")) for one in own}
        assert found == files[iri]
    assert sum(bool(licence) for group in files.values() for *_, licence in group) > 20
    assert {"cc-by", "cc-zero"} <= {dataset["license_id"] for dataset in by_iri.values()}


def test_ckan_recognises_each_licence_that_is_on_its_list(tmp_path):
    works = {f"urn:work:{number}": iri for number, iri in enumerate(CKAN_LICENCES)}
    blocks = [block(f"{BASE}catalog", links("dcat:dataset", works))]
    for work, licence in works.items():
        blocks += [
            block(work, "a dcat:Dataset", f"dcat:distribution <{work}:file>"),
            block(f"{work}:file", "a dcat:Distribution", f"dct:license <{licence}>"),
        ]
    with serving_release(write_release(tmp_path, blocks), workers=1) as server:
        harvested = harvest(f"{server.url}catalog.ttl")
    assert {works[iri]: found["license_id"] for iri, found in harvested.items()} == CKAN_LICENCES


def test_a_default_ckan_takes_what_its_schema_would_refuse(tmp_path):
    tags = {
        "Work (physics)": "Work physics",
        "Alzheimer’s, early–onset": "Alzheimers early-onset",
        "e\u0301te\u0301": "été",
        "气候 2.0": "气候 2.0",
        "long " * 30: " ".join(["long"] * 20),
        "x" * 101: "x" * 100,
        **dict.fromkeys(["R", "C++", "हिंदी"]),
    }
    keywords = "dcat:keyword " + ", ".join(f'"{keyword}"' for keyword in tags)
    licence = "dct:license <https://creativecommons.org/licenses/by/4.0/>"
    works = {
        "urn:tags": ('dct:title "Tags"', keywords),
        "urn:name": ('dct:title "Search!"',),
        "urn:version": ('dct:title "Long"', f'dcat:version "{"v" * 101}"'),
        "urn:size": ('dct:title "Huge"', "dcat:distribution <urn:file>"),
        "urn:no-file": ('dct:title "Open"', licence, "dcat:landingPage <urn:page>"),
    }
    blocks = [
        block(f"{BASE}catalog", links("dcat:dataset", works)),
        block("urn:file", f'dcat:byteSize "{2**63 - 1}"^^xsd:nonNegativeInteger'),
        *(block(iri, "a dcat:Dataset", *statements) for iri, statements in works.items()),
    ]
    with serving_release(write_release(tmp_path, blocks), workers=1) as server:
        harvested = harvest(f"{server.url}catalog.ttl")
        assert {row["k"] for row in server.rows("SELECT ?k { ?w dcat:keyword ?k }")} == set(tags)
    assert {iri: one["refusals"] for iri, one in harvested.items()} == {iri: {} for iri in works}
    assert {tag["name"] for tag in harvested["urn:tags"]["tags"]} == set(tags.values()) - {None}
    assert harvested["urn:no-file"]["license_id"] == "cc-by"
    assert [one["url"] for one in harvested["urn:no-file"]["resources"]] == ["urn:page"]


@contextmanager
def ckan_harvester():
    """It takes seconds to start, so one can read several feeds."""
    command = peer("ckanext-dcat/bin/python"), "-P", ROOT / "tests/web/harvest_with_ckan.py"
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:

        def read(feed):
            print(feed, file=process.stdin, flush=True)
            return {_extra(one, "uri"): one for one in json.loads(process.stdout.readline())}

        yield read


def harvest(feed):
    with ckan_harvester() as read:
        return read(feed)


def _extra(dataset, key):
    return next(extra["value"] for extra in dataset["extras"] if extra["key"] == key)
