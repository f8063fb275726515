"""Files of DataCite records: real answers, the official XML, and the public data file."""

import base64
import csv
import gzip
import json
import re
from itertools import permutations

import msgspec
import pyshacl
import pytest
import rdflib
from rdflib import RDF

import scholarcat
from scholarcat.base.errors import InputError
from scholarcat.model.resource import Record
from scholarcat.sources.mapping import map_record
from scholarcat.sources.reading import read_records
from tests.pipeline.conversions import iri
from tests.standins.datacite import doi, failure, resource
from tests.support import shared

pytest_plugins = ["tests.standins.fixtures"]

FILES = "xml", "records.jsonl.gz"
XML = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<resource xmlns="http://datacite.org/schema/kernel-3">
  <identifier identifierType="DOI">10.5281/ZENODO.1</identifier>
  <creators><creator><creatorName>Lünd, Ada</creatorName></creator></creators>
  <titles><title>{title}</title></titles>
  <geoLocations>
    <geoLocation><geoLocationPoint>52.5 9.5</geoLocationPoint></geoLocation>
  </geoLocations>
</resource>"""


def xml(encoding="utf-8", doctype="", title="Lakes"):
    return XML.format(encoding=encoding.removesuffix("-sig"), doctype=doctype, title=title).encode(
        encoding
    )


def convert(tmp_path, content):
    (tmp_path / "input").write_bytes(content)
    return scholarcat.convert(tmp_path / "input")


@pytest.fixture(scope="module")
def everything():
    return scholarcat.convert([shared(f"datacite/{one}") for one in FILES])


def test_every_real_record_is_published_with_no_unknown_field(everything):
    answers = scholarcat.convert(shared("datacite/responses"))
    assert (everything.read, answers.read) == (346, 102)
    assert everything.set_aside == answers.set_aside == 0
    records = read_records([shared(f"datacite/{one}") for one in (*FILES, "responses")])
    assert {name for record in records for name in map_record(record).unknown_fields} == set()


def test_every_term_is_defined(everything):
    with shared("reference/ontologies/terms.tsv").open(encoding="utf-8") as file:
        defined = {row["iri"] for row in csv.DictReader(file, delimiter="\t")}
    graph = everything.graph
    used = {*graph.predicates(), *graph.objects(None, RDF.type)}
    for name in "dct:type", "pro:withRole", "datacite:usesIdentifierScheme":
        used.update(graph.objects(None, iri(name)))
    own = "scholarcat:year", "scholarcat:sortDate", "datacite:isDescribedBy"
    own += "scholarcat:countedAs", "scholarcat:property"
    assert {str(one) for one in used - set(map(iri, own))} - defined == set()


@pytest.mark.oracle
def test_the_graph_conforms_to_dcat_ap():
    graph = scholarcat.convert([shared(f"datacite/{one}") for one in (*FILES, "responses")]).graph
    shapes = rdflib.Graph()
    for name in ("shapes", "range", "deprecateduris"):
        shapes.parse(shared(f"reference/dcat-ap/3.0.1/{name}.ttl"))
    conforms, _, report = pyshacl.validate(graph, shacl_graph=shapes)
    assert conforms, report[:3000]


@pytest.mark.parametrize(
    "id",
    ["10.5438/4k3m-nyvg", "10.4232/1.2745", "10.1594/pangaea.721193", "10.48550/arxiv.1902.02534"],
)
def test_the_xml_and_the_json_of_a_record_give_the_same_graph(id, tmp_path):
    lines = gzip.decompress(shared("datacite/records.jsonl.gz").read_bytes()).splitlines()
    (data,) = (one["attributes"] for one in map(json.loads, lines) if one["id"] == id)
    from_xml = convert(tmp_path, base64.b64decode(data["xml"])).graph
    # These three are the registry's own, and no part of the XML.
    deposited = data | dict.fromkeys(("url", "updated", "citationCount"))
    assert set(scholarcat.convert([deposited]).graph) == set(from_xml)
    assert len(from_xml) > 100


def statements(record):
    """Each of a record's texts and identifiers, with the attribute that has it."""

    def leaves(value):
        if isinstance(value, list | tuple):
            return {leaf for one in value for leaf in leaves(one)}
        return {value} if isinstance(value, str) else set()

    fields = msgspec.to_builtins(map_record(record).resource)
    return {(name, leaf) for name in fields.keys() - {"origins"} for leaf in leaves(fields[name])}


MEMBERS = {
    "identifiers": ("identifiers", "alternateIdentifiers"),
    "version": ("version",),
    "languages": ("language",),
    "links": ("relatedIdentifiers",),
    "contributions": ("creators", "contributors"),
}


def letters(text):
    return re.sub(r"[\W_]+", "", text).lower()


def test_where_the_xml_and_the_json_of_a_real_record_differ_the_api_made_them(tmp_path):
    """It drops values and markup, capitalises and splits names, and adds subjects and languages.

    Whatever one form gives and the other does not must be missing from the other's own text.
    """
    lines = gzip.decompress(shared("datacite/records.jsonl.gz").read_bytes()).splitlines()
    pairs, unexplained = 0, set()
    for data in (one["attributes"] for one in map(json.loads, lines)):
        deposit = base64.b64decode(data.pop("xml", None) or "")
        if b"datacite.org/schema/kernel" not in deposit:
            continue
        pairs += 1
        (tmp_path / "xml").write_bytes(deposit)
        [from_xml] = read_records([tmp_path / "xml"])
        from_json = Record("datacite", data | dict.fromkeys(("url", "updated", "citationCount")))
        for one, other in permutations((from_xml, from_json)):
            given = statements(other)
            for name, value in statements(one) - given:
                # The API cuts links, and whatever stands between < and >, out of a long text.
                start = letters(value.removeprefix("https://doi.org/"))[:100]
                said = [other.data.get(key) for key in MEMBERS.get(name, other.data)]
                is_respelled = any(start in letters(v) for n, v in given if n == name)
                is_ours = value.startswith(("/organization/", "/concept/", "supplemented-by"))
                if not (is_respelled or is_ours) and start in letters(str(said)):
                    unexplained.add((data["doi"], name, value))
    assert (pairs, unexplained) == (60, set())


@pytest.mark.parametrize(
    ("written", "given", "family"),
    [("Van der A, Ronald", "Ronald", "Van der A"), ("Lab for Lake Studies", None, None)],
)
def test_names_that_the_api_would_have_sorted_out(written, given, family, tmp_path):
    (tmp_path / "xml").write_bytes(xml().replace("Lünd, Ada".encode(), written.encode()))
    [record] = read_records([tmp_path / "xml"])
    agent = map_record(record).resource.contributions[0].agent
    assert (agent.given, agent.family, agent.is_person) == (given, family, bool(family))


def test_a_description_loses_only_the_line_breaks_that_wrap_it():
    text = {"description": "Counts of\n  carp.\nfiles:\n- a\n- b", "descriptionType": "Methods"}
    work = map_record(Record("datacite", resource(1, descriptions=[text]))).resource
    assert work.provenance == "Counts of carp.\nfiles:\n- a\n- b"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-8-sig", "iso-8859-1"])
def test_xml_of_an_older_schema_in_any_encoding(encoding, tmp_path):
    texts = set(map(str, convert(tmp_path, xml(encoding)).graph.objects()))
    assert {"Ada Lünd", "Lakes", '{"type":"Point","coordinates":[9.5,52.5]}'} <= texts


def test_the_records_inside_an_answer_of_oai_pmh(tmp_path):
    one = xml().partition(b"?>")[2]
    answer = b"<OAI-PMH><metadata>%s%s</metadata></OAI-PMH>" % (one, one.replace(b"O.1", b"O.2"))
    assert convert(tmp_path, answer).published == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xml(doctype='<!DOCTYPE resource [<!ENTITY a "Lakes">]>', title="&a;"), "entit"),
        (xml("utf-16", '<!DOCTYPE resource [<!ENTITY a "Lakes">]>', "&a;"), "entit"),
        (xml()[:-20], "not well-formed XML"),
        (xml().replace(b"<titles>", b"<a>" * 5000 + b"</a>" * 5000 + b"<titles>"), "too deeply"),
        (json.dumps(failure(404, "No such DOI").body).encode(), "No such DOI"),
    ],
    ids=["entity", "entity in UTF-16", "cut", "deep", "error body"],
)
def test_what_cannot_be_read_is_named(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        convert(tmp_path, content)


def test_the_public_data_file(tmp_path):
    month = tmp_path / "dois" / "updated_2024-03"
    month.mkdir(parents=True)
    lines = "\n".join(json.dumps(resource(number)) for number in range(3))
    (month / "part_0000.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (month / "2024-03.csv.gz").write_bytes(gzip.compress(b"doi,state\n10.5281/zenodo.0,findable\n"))
    conversion = scholarcat.convert(tmp_path)
    assert (conversion.published, conversion.findings) == (3, ())


def test_saved_questions_count_versions_once_and_find_the_paper(site):
    def linked(number, relation, target, **more):
        link = {"relationType": relation, "relatedIdentifier": target}
        return resource(number, relatedIdentifiers=[link], **more)

    records = [
        linked(1, "HasVersion", doi(3), publicationYear=2025),
        linked(2, "IsVersionOf", doi(1)),
        linked(3, "IsVersionOf", doi(1), publicationYear=2025),
        linked(4, "IsSupplementTo", "10.5555/a"),
    ]
    site.run("add", site.write("records.jsonl", records))
    site.run("build")

    def answer(question):
        out = site.run("query", "--saved", question, "--format", "csv").out
        return list(csv.DictReader(out.splitlines()))

    assert [(row["year"], row["works"]) for row in answer("output-by-year")] == [("2024", "2")]
    assert [row["paper"] for row in answer("dataset-papers")] == ["https://doi.org/10.5555/a"]
    assert "attributes.titles[0].title" in site.run("explain", doi(2)).out
