import pytest
from pyoxigraph import RdfFormat, parse

from scholarcat.merge.combine import combine
from scholarcat.model.attributes import ATTRIBUTES, CORRECTABLE, MEANINGS, Merge
from scholarcat.model.resource import Origin, Resource
from scholarcat.rdf.namespaces import abbreviate
from scripts.attribute_tables import current_pages
from tests.merge.corrections.catalogue import build, paper
from tests.support import ROOT

LITERALS = [row for row in ATTRIBUTES.values() if row.literal == "text"]


def test_every_attribute_of_a_resource_has_a_row_and_nothing_else_has():
    assert sorted(ATTRIBUTES) == sorted(Resource.__struct_fields__)


def test_rows_name_attributes_that_exist():
    assert {row.outdates for row in ATTRIBUTES.values()} - {""} <= set(ATTRIBUTES)
    for part, meanings in MEANINGS.items():
        assert set(meanings) <= set(part.__struct_fields__)
    assert all(row.label for row in CORRECTABLE.values())


def test_the_profile_explains_the_properties_of_the_table():
    profile = parse(path=ROOT / "ontologies" / "profile.ttl", format=RdfFormat.TURTLE)
    explained = {abbreviate(quad.subject.value) for quad in profile} | {"rdf:type"}
    assert {name for row in ATTRIBUTES.values() for name in row.properties} - explained == set()


@pytest.mark.parametrize("row", LITERALS, ids=lambda row: row.name)
def test_a_plain_value_that_the_leading_record_lacks_outlasts_the_merge(row):
    value = ("7",) if row.is_list else "7"
    stated = {"first_page": "1"} if row.merge is Merge.PAGES else {}
    records = [
        Resource(origins=(Origin(name, name, rank, name),), ids=("/a",), **fields)
        for rank, (name, fields) in enumerate([("one", {}), ("two", stated | {row.name: value})])
    ]
    assert getattr(combine(records, []), row.name) == value


def test_a_plain_value_that_a_correction_sets_gets_its_triple():
    settable = [row for row in LITERALS if row.set_with]
    lines = "".join(f'{row.key} = "a {row.label}"\n' for row in settable)
    built = build([paper("a")], f'[[set]]\nid = "10.5555/a"\n{lines}')
    assert settable
    for row in settable:
        assert built.values(f"[] {row.properties[0]} ?value") == [f"a {row.label}"]


def test_the_tables_of_the_manual_are_current():
    for page, text in current_pages():
        assert page.read_text("utf-8") == text, "run: python scripts/attribute_tables.py"
