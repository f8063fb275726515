"""The look-up tables, against the official lists."""

import csv

import pytest
from rdflib import SKOS, Graph

from scholarcat.base.files import bundled
from scholarcat.values.formats import clean_media_type, find_format
from scholarcat.values.tables import IANA, clean_work_type, table
from tests.support import shared

LISTS = {
    "formats": "file-type",
    "frequencies": "frequency",
    "themes": "data-theme",
    "access-rights": "access-right",
}


def official(name):
    with shared(f"reference/vocabularies/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", [*LISTS, "licences", "work-types"])
def test_every_spelling_leads_to_its_own_concept(name):
    graph = Graph().parse(bundled("ontologies") / f"{name}.ttl")
    spellings = list(graph.subject_objects(SKOS.prefLabel | SKOS.altLabel | SKOS.exactMatch))
    assert spellings
    assert [text for iri, text in spellings if table(name).find(str(text)).iri != str(iri)] == []


@pytest.mark.parametrize("name", LISTS)
def test_every_concept_is_in_its_eu_list(name):
    assert set(table(name).entries) <= {row["iri"] for row in official(LISTS[name])}


def test_every_media_type_is_registered_and_finds_its_file_type():
    entries = [entry for entry in table("formats").entries.values() if entry.match]
    assert {entry.match for entry in entries} <= {r["iri"] for r in official("iana-media-types")}
    for entry in entries:
        media_type = entry.match.removeprefix(IANA)
        assert (find_format(media_type), clean_media_type(media_type)) == (entry, media_type)


def test_every_type_of_work_has_the_class_of_the_reference_table():
    # These two depend on the venue and on the subtype.
    rows = [r for r in official("work-types") if r["type"] not in ("article", "posted-content")]
    found = {row["type"]: clean_work_type(row["type"]) for row in rows}
    assert found == {row["type"]: row["class"].rpartition("/")[2] for row in rows}
