"""What is withheld in one field of a work is published in no other."""

import pytest

from tests.merge.corrections.catalogue import build, package, work
from tests.standins.datacite import resource

FILE = "https://files.example/wells.csv"
DOI = "10.5555/rain"
RAIN = package(
    "rain",
    doi=DOI,
    author="Ida Moe; Ada Lund",
    maintainer="Ida Moe",
    maintainer_email="desk7@example.org",
    notes=f"By Ida Moe (desk7@example.org). Get http://files.example/wells.csv, or {FILE}.md5.",
    tags=[{"name": "ida-moe"}, {"name": "Moe, Ida"}, {"name": "rain"}],
    url=FILE,
    resources=[{"id": "a", "url": FILE, "name": FILE}, {"id": "b", "url": f"{FILE}.md5"}],
)


def corrected(table, lines, records=(RAIN,)):
    built = build(records, f'[[{table}]]\nid = "rain"\n{lines}' if lines else table)
    assert not built.coded("unmatched-correction")
    return built, f"{built.turtle} {built.findings}"


@pytest.mark.parametrize(
    ("table", "lines"),
    [("drop", 'field = "author"\nvalue = "Ida Moe"'), ("set", 'author = "Ada Lund"')],
)
def test_an_author_who_is_taken_off_is_no_contact_or_keyword(table, lines):
    built, text = corrected(table, lines)
    assert "moe" not in text.lower() and "desk7" not in text
    assert built.values("[] dcat:keyword ?word") == ["rain"]
    assert "Ada Lund" in text


def test_an_author_who_is_only_respelt_stays_the_contact():
    built, _ = corrected("set", 'author = ["Ida B. Moe", "Ada Lund"]')
    assert built.values("[] vcard:fn ?name") == ["Ida Moe"]


def test_a_withheld_name_is_no_keyword():
    (person,) = build([RAIN]).values('?person foaf:name "Ida Moe"')
    built, _ = corrected(f'[[set]]\nid = "{person}"\nname = "Withheld"', "")
    assert "moe" not in built.turtle.lower()


@pytest.mark.parametrize(
    ("table", "lines"), [('[[hide]]\ncontact = "Ida Moe"', ""), ("drop", 'field = "contact"')]
)
def test_the_address_of_a_contact_leaves_the_description(table, lines):
    built, text = corrected(table, lines)
    assert "desk7" not in text and "By Ida Moe ([withheld])" in built.turtle


def test_a_dropped_file_is_no_landing_page():
    built, _ = corrected("drop", f'field = "file"\nvalue = "{FILE}"')
    assert "wells.csv" not in built.turtle.replace("wells.csv.md5", "")
    assert f"Get [withheld], or {FILE}.md5." in built.turtle
    assert built.values("[] dcat:accessURL ?url") == [f"{FILE}.md5"]


def test_restricting_a_dataset_takes_away_the_addresses_of_its_files():
    built, text = corrected("set", 'access = "restricted"')
    assert "files.example" not in text
    assert len(built.values("[] dcat:distribution ?file . ?file dct:accessRights []")) == 2


@pytest.mark.parametrize("field", ["description", "abstract"])
def test_a_dropped_text_is_not_published_from_another_source(field):
    words = {"Secret": [0], "wells": [1]}
    twin = work(1, "Rain", doi=DOI, type="dataset", abstract_inverted_index=words)
    built, _ = corrected("drop", f'field = "{field}"', [RAIN | {"notes": "Secret wells."}, twin])
    assert "Secret" not in built.turtle


def test_a_file_that_its_portal_restricts_is_offered_by_no_other_source():
    restricted = RAIN | {"resources": [{"id": "a", "url": FILE, "restricted": "registered"}]}
    built = build([restricted, resource(DOI, contentUrl=[FILE])])
    assert "wells.csv" not in built.turtle.replace("wells.csv.md5", "")
