from itertools import islice

import msgspec
import pytest
from pyoxigraph import Literal, NamedNode, Store

from scholarcat.curation.explain.work import explain
from scholarcat.curation.leaves import leaves, plain
from scholarcat.curation.properties import MEANINGS
from scholarcat.curation.traced_record import TracedRecord
from scholarcat.model import resource
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.sources.mapping import map_record
from scholarcat.sources.own_mapping import FieldRule, OwnMapping
from scholarcat.sources.reading import read_records
from scholarcat.workspace.folder import Workspace
from tests.curation.workspaces import ckan, crossref, openalex, workspace
from tests.support import shared


def origins(record, label, own=None):
    own = own or OwnMapping()
    traced = TracedRecord(record, map_record(record, own), own)
    found = [leaf for leaf in leaves(traced.resource) if leaf.label == label]
    fields = traced.fields_of(leaf.path for leaf in leaves(traced.resource))
    return [(plain(leaf.value), *fields[leaf.path]) for leaf in found]


def topic(number):
    field = {"id": "https://openalex.org/fields/17", "display_name": "Computer Science"}
    return {"id": f"https://openalex.org/T{number}", "display_name": "Topic", "field": field}


YEAR = {"date-parts": [[2020]]}
FILES = [{"id": name, "url": f"https://data.example/{name}", "format": "csv"} for name in "ab"]
AUTHORS = [{"family": name, "affiliation": [{"name": "Lab", "place": ["Kiel"]}]} for name in "AB"]


@pytest.mark.parametrize(
    ("record", "label", "expected"),
    [
        # Of two fields with one value, it is the one that the mapper took.
        (openalex(1, title="Rain", display_name="Rain"), "title", [("Rain", "title")]),
        (openalex(1, title=None, display_name="Rain"), "title", [("Rain", "display_name")]),
        (crossref("a", published=YEAR), "date issued", [("2020", "issued.date-parts")]),
        (
            crossref("a", issued=None, published=YEAR),
            "date issued",
            [("2020", "published.date-parts")],
        ),
        (
            openalex(1, topics=[topic(1), topic(2)], primary_topic=topic(1)),
            "theme",
            [("TECH", "primary_topic.field.id")],
        ),
        (ckan(1, id="rain", name="rain"), "identifier", [("rain", "id")]),
        (ckan(1, id="rain", name="x", guid="rain"), "identifier", [("rain", "id")]),
        # Positions count the items that were left out.
        (crossref("a", title=["", "<i>Rain</i>"]), "title", [("Rain", "title[1]")]),
        (
            crossref("a", author=[{"sequence": "first"}, {"given": "Ada", "family": "Lund"}]),
            "author 1",
            [("Ada Lund", "author[1].given", "author[1].family")],
        ),
        # Computed values.
        (crossref("a", page="3-9"), "last page", [("9", "page")]),
        (ckan(1, resources=FILES), "file 2 format", [("CSV", "resources[1].format")]),
        (ckan(1, author="Ada Lund; Eva Berg"), "author 2", [("Eva Berg", "author")]),
        (
            crossref("a", author=AUTHORS),
            "author 2 affiliation",
            [("Lab, Kiel", "author[1].affiliation[0].name", "author[1].affiliation[0].place[0]")],
        ),
        (
            crossref("a", reference=[{"year": "1999"}, {"author": "Lund", "year": "1999"}]),
            "reference",
            [
                ("1999", "reference[0].year"),
                ("Lund, 1999", "reference[1].author", "reference[1].year"),
            ],
        ),
        (
            ckan(1, extras=[{"key": "issued", "value": "2021"}]),
            "date issued",
            [("2021", "extras.issued")],
        ),
        (ckan(1), "type", [("DataFile",)]),
    ],
)
def test_the_field_behind_a_value(record, label, expected):
    assert origins(record, label) == expected


def test_the_users_own_mapping_is_traced_to_the_portals_field():
    licence = "https://licence.example/1"
    own = OwnMapping(
        fields={"berth": FieldRule("http://schema.org/location")}, licences={"house": licence}
    )
    record = ckan(1, berth="North", license_id="House")
    assert origins(record, "statement", own) == [("North", "berth")]
    assert origins(record, "licence", own) == [(licence, "license_id")]


def test_each_attribute_of_a_resource_has_a_meaning_or_is_internal():
    internal = {"origins", "doi_is_claim", "lineage", "withheld", "dropped_links", "may_be_closed"}
    attributes = {field.name for field in msgspec.structs.fields(resource.Resource)}
    assert attributes - internal == set(MEANINGS[resource.Resource])


def test_every_statement_about_real_works_is_explained(tmp_path):
    files = sorted(one for one in shared("corpus/records").rglob("*") if one.is_file())
    sample = [one for file in files for one in islice(read_records([file]), 0, 40, 20)]
    folder = workspace(tmp_path, [one for one in sample if isinstance(one, resource.Record)])
    store = Store.read_only(str(folder / "current/store"))
    known = {p for one in MEANINGS[resource.Resource].values() for p in one.properties}
    works = [
        row[0] for row in store.query("SELECT ?w { ?w a <http://www.w3.org/ns/dcat#Dataset> }")
    ]
    assert len(works) > 20
    for work in works:
        values = explain(Workspace(folder), work.value).values
        explained = {one.value for one in values}
        for quad in store.quads_for_pattern(work, None, None):
            name, term = abbreviate(quad.predicate.value), quad.object
            if isinstance(term, Literal) and term.datatype.value.endswith(("string", "String")):
                assert term.value in explained, (work, name)
            elif isinstance(term, NamedNode) and name not in known:
                assert term.value in explained or name == "dqv:hasQualityMeasurement", (work, name)
        unsourced = {
            one.what
            for one in values
            if one.source in ("ckan", "crossref", "openalex") and not one.fields
        }
        assert all(what.endswith(("type", "format", "title")) for what in unsourced), work
