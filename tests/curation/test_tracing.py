from itertools import islice, product
from typing import get_args, get_type_hints

import pytest
from pyoxigraph import Literal, NamedNode, Store

from scholarcat import plugin
from scholarcat.curation.explain.explanation import explain
from scholarcat.curation.explain.leaves import plain
from scholarcat.curation.explain.tracing import trace
from scholarcat.model import resource
from scholarcat.model.attributes import MEANINGS
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.sources.declarations import read_declarations
from scholarcat.sources.own_mapping import FieldRule, OwnMapping
from scholarcat.sources.reading import read_records
from scholarcat.sources.source import installed_sources
from scholarcat.values.formats import clean_count
from scholarcat.values.text.plain import plain_text
from scholarcat.workspace.folder import Workspace
from tests.curation.workspaces import ckan, crossref, openalex, workspace
from tests.support import shared


def origins(record, label, own=None):
    traced = trace(record, own or OwnMapping())
    found = [leaf for leaf in traced.leaves.values() if leaf.label == label]
    return [(plain(leaf.value), *traced.fields_of(leaf)) for leaf in found]


def topic(number):
    field = {"id": "https://openalex.org/fields/17", "display_name": "Computer Science"}
    return {"id": f"https://openalex.org/T{number}", "display_name": "Topic", "field": field}


YEAR = {"date-parts": [[2020]]}
FILES = [{"id": name, "url": f"https://data.example/{name}", "format": "csv"} for name in "ab"]
LAB = [{"name": "Lab", "place": ["Kiel"]}]
AUTHORS = [{"family": name, "affiliation": LAB} for name in ("Lund", "Berg")]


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
        # A value that merely equals another field's is not credited to it.
        (crossref("a", page="3-9", volume="3", issue="9"), "first page", [("3", "page")]),
        (openalex(1, biblio={"volume": "3", "issue": "3"}), "issue", [("3", "biblio.issue")]),
        (
            openalex(1, open_access={"is_oa": True}, is_retracted=True),
            "retraction",
            [("true", "is_retracted")],
        ),
        (
            ckan(1, language="de, en", resources=[FILES[0] | {"language": "de"}]),
            "language",
            [("deu", "language"), ("eng", "language")],
        ),
        (
            ckan(1, resources=[FILES[0] | {"mimetype": "text/csv"}, FILES[1]]),
            "file 2 media type",
            [("text/csv", "resources[1].format")],
        ),
        # A file with nothing to tell which it is.
        (
            ckan(1, url="https://data.example/", resources=[{"id": n, "size": 5} for n in "ab"]),
            "file 2 size",
            [("5", "resources[].size")],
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


def test_a_merged_value_is_credited_to_the_record_and_item_that_gave_it(tmp_path):
    names = ("Ada Lund", "Eva Berg")
    authors = [dict(zip(("given", "family"), name.split(), strict=True)) for name in names]
    authorships = [
        {
            "author": {"id": f"https://openalex.org/A{number}", "display_name": name},
            "is_corresponding": True,
            "institutions": [
                {"id": "https://openalex.org/I1", "display_name": "Lab", "country_code": "DE"}
            ],
        }
        for number, name in enumerate(reversed(names), 1)
    ]
    twin = openalex(1, doi="10.5555/rain", title="Rain", authorships=authorships)
    folder = workspace(tmp_path, [crossref("rain", author=authors), twin])
    values = explain(Workspace(folder), "10.5555/rain").values
    credited = {one.what: (one.source, *one.fields) for one in values}
    assert credited["title"] == ("crossref", "title[0]")
    assert credited["author 1 family name"] == ("crossref", "author[0].family")
    assert credited["author 1 corresponding"] == ("openalex", "authorships[1].is_corresponding")
    assert credited["author 1 affiliation country"] == (
        "openalex",
        "authorships[1].institutions[0].country_code",
    )


def map_card(card, record):
    year = card.one("year", clean_count)
    files = (
        resource.File(url, url, titles=(resource.Text("Scan"),), size=one.one("bytes", clean_count))
        for one in card.each("scans")
        if (url := one.one("at", plain_text))
    )
    return plugin.Resource(
        ids=(f"/card/{record.data['card']}",),
        titles=(resource.Text(card.one("heading", plain_text)),),
        issued=str(1900 + year),
        volume=card.one("drawer", plain_text),
        files=tuple(files),
    )


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("title", ("Rain", "heading")),
        ("date issued", ("1987", "year")),
        ("volume", ("4", "drawer")),
        ("file 2 size", ("87", "scans[1].bytes")),
    ],
)
def test_a_plug_in_needs_no_credits(monkeypatch, tmp_path, label, expected):
    table = tmp_path / "fields.toml"
    table.write_text('[mapped]\nyear = "`dct:issued`"\n"scans.bytes" = "`dcat:byteSize`"')
    cards = plugin.Source(
        name="cards",
        label="Card index",
        rank=5,
        recognise=lambda data: "card" in data,
        identify=lambda record: plugin.Identity(record.data["card"], None),
        map=map_card,
        declarations=table,
        address=lambda record: None,
    )
    monkeypatch.setitem(installed_sources(), "cards", cards)
    scans = [{"at": f"https://cards.example/{side}", "bytes": 87} for side in ("front", "back")]
    data = {"card": "1", "heading": "Rain", "year": 87, "drawer": "4", "scans": scans}
    assert origins(resource.Record("cards", data), label) == [expected]


def types_in(hint):
    return [hint] if hint in MEANINGS else [one for arg in get_args(hint) for one in types_in(arg)]


@pytest.mark.parametrize("name", ["ckan", "crossref", "openalex"])
def test_credits_name_attributes_of_the_model_and_mapped_fields(name):
    table = read_declarations(installed_sources()[name].declarations)

    def paths(pattern):
        return set(product(*(level.split("|") for level in pattern.split("."))))

    mapped = {path for pattern in table["mapped"] for path in paths(pattern)}
    for attributes, row in table["credits"].items():
        owners = [resource.Resource]
        for attribute in attributes.split("."):
            [owner] = owners
            assert attribute in MEANINGS[owner]
            owners = types_in(get_type_hints(owner)[attribute])
        for path in (one for pattern in row.replace(",", " ").split() for one in paths(pattern)):
            assert any(path[:end] in mapped for end in range(1, len(path) + 1)), path
