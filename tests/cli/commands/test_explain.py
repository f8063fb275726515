import pytest

from scholarcat.base.errors import InputError
from scholarcat.orkg.record import FoundPaper, match_record
from tests.curation import workspaces
from tests.curation.workspaces import (
    GAUGES,
    GAUGES_ID,
    TIDES,
    VELTEN,
    WAVES,
    add,
    as_json,
    ckan,
    crossref,
    output,
    tide_records,
    workspace,
)

tides = workspaces.tides


def explained(folder, identifier):
    return as_json("explain", "-w", folder, identifier)


def origins(explanation, what):
    values = (one for one in explanation["values"] if one["what"] == what)
    return [(one["value"], one["source"], *one["fields"]) for one in values]


@pytest.mark.parametrize(
    ("identifier", "iri"),
    [
        (" doi:10.5555/TIDES ", TIDES),
        ("http://dx.doi.org/10.5555%2Ftides", TIDES),
        (f"<{TIDES}>", TIDES),
        ("w1", TIDES),
        ("https://openalex.org/W1", TIDES),
        (GAUGES_ID, GAUGES),
        (GAUGES, GAUGES),
        ("gauges", GAUGES),
        ("https://portal.example/dataset/gauges", GAUGES),
    ],
)
def test_any_spelling_of_an_id(tides, identifier, iri):
    assert explained(tides, identifier)["iri"] == iri


@pytest.mark.parametrize("identifier", ["10.5555/moon", VELTEN, "", "x y", "\udcff", "a:\\"])
def test_an_unknown_id(tides, identifier):
    with pytest.raises(InputError, match="has no paper or dataset"):
        explained(tides, identifier)


def test_a_merged_work_has_each_value_from_its_own_source(tides):
    found = explained(tides, TIDES)
    assert (found["status"], found["is_up_to_date"]) == ("published", True)
    assert origins(found, "title") == [("Tide tables", "crossref", "title[0]")]
    assert origins(found, "language") == [("eng", "openalex", "language")]
    assert origins(found, "author 1 id") == [(VELTEN, "openalex", "authorships[0].author.orcid")]
    assert origins(found, "author 1 family name") == [("Velten", "crossref", "author[0].family")]
    assert origins(found, "retraction") == [("true", "openalex", "is_retracted")]


def test_a_name_that_other_records_outvote(tides):
    found = explained(tides, WAVES)
    [(name, source)] = origins(found, "author 1")
    assert source == "other records"
    assert name != "M. Velten"
    assert "M. Velten" in [one["value"] for one in found["lost"]]


def test_what_orkg_holds(tmp_path):
    match = match_record("10.5555/tides", [FoundPaper("R7", "Tide tables", [], [])])
    folder = workspace(tmp_path, [*tide_records(), match])
    paper = "http://orkg.org/orkg/resource/R7"
    assert origins(explained(folder, TIDES), "ORKG paper") == [(paper, "orkg", "papers[0].id")]
    assert origins(explained(folder, GAUGES), "ORKG paper") == [(paper, "other records")]


def test_the_text_form(tides):
    lines = [" ".join(line.split()) for line in output("explain", "-w", tides, TIDES).splitlines()]
    assert lines[:2] == [TIDES, "Published"]
    assert "title Tide tables crossref: title[0]" in lines
    assert 'openalex W1 title = "Tidal tables"' in lines


@pytest.mark.parametrize(
    "correction",
    [
        '[[set]]\nid = "10.5555/rain"\nversion = "2"',
        '[[drop]]\nid = "10.5555/rain"\nfield = "version"',
        '[[same]]\nids = ["10.5555/rain", "10.5555/snow"]',
    ],
    ids=["set", "drop", "same"],
)
def test_a_correction_is_not_the_source_of_the_doi_that_it_names(tmp_path, correction):
    records = [ckan(1, doi="10.5555/rain", version="1"), ckan(2, doi="10.5555/snow")]
    found = explained(workspace(tmp_path, records, corrections=correction), "10.5555/rain")
    assert len(found["corrections"]) == 1
    assert origins(found, "IRI")[0] == ("https://doi.org/10.5555/rain", "ckan", "doi")


def test_corrections(tmp_path):
    corrections = f"""
        [[set]]
        id = "10.5555/tides"
        title = "North Sea tides"
        reason = "A working title."
        [[set]]
        id = "{VELTEN}"
        name = "Mira A. Velten"
        [[drop]]
        id = "10.5555/tides"
        field = "keyword"
        [[same]]
        ids = ["10.5555/waves", "10.5555/erratum"]
        [[hide]]
        id = "{GAUGES_ID}"
    """
    folder = workspace(tmp_path, tide_records(), corrections=corrections)
    found = explained(folder, TIDES)
    assert origins(found, "title") == [("North Sea tides", "corrections", "title")]
    assert origins(found, "author 1") == [("Mira A. Velten", "corrections", "name")]
    assert "Velten" not in [one["value"] for one in found["values"]]
    applied = {one["field"]: one for one in found["corrections"]}
    assert applied["title"]["value"] == "Tide tables"
    assert applied["title"]["message"].endswith("A working title.")
    assert applied["keyword"]["code"] == "unmatched-correction"
    assert applied["name"]["record"] == "[[set]] number 2"
    assert not any(
        "that is published" in o["message"] for o in found["lost"] if o["field"] == "title"
    )
    joined = explained(folder, "10.5555/erratum")
    assert (joined["iri"], len(joined["records"])) == (WAVES, 2)
    assert output("explain", "-w", folder, GAUGES_ID).splitlines() == [
        GAUGES,
        "Set aside: it is hidden by [[hide]] number 1",
    ]


def test_people_who_are_declared_the_same(tmp_path, tmp_path_factory):
    settings = "identity.infer = false"
    apart = workspace(tmp_path_factory.mktemp("apart"), tide_records(), settings=settings)
    [group] = as_json("report", "-w", apart)["namesakes"]
    same = f"[[same]]\nids = {[one['iri'] for one in group['people']]}"
    folder = workspace(tmp_path, tide_records(), settings=settings, corrections=same)
    assert as_json("report", "-w", folder)["namesakes"] == []
    for work in (TIDES, WAVES):
        found = explained(folder, work)
        assert [one["record"] for one in found["corrections"]] == ["[[same]] number 1"]
        assert origins(found, "author 2")[0][0] == "Kofi Oduya"


def test_records_that_are_not_published(tmp_path):
    records = [crossref("a", title=[]), crossref("b"), ckan(1, private=True, title="Secret")]
    folder = workspace(tmp_path, records)
    untitled = explained(folder, "10.5555/a")
    assert (untitled["status"], untitled["reason"]) == (
        "set aside",
        "it has no usable title",
    )
    private = output("explain", "-w", folder, GAUGES_ID)
    assert "Set aside: the package is private" in private
    assert "Secret" not in private
    output("remove", "-w", folder, "10.5555/b")
    add(folder, [crossref("c")])
    assert explained(folder, "10.5555/b")["status"] == "withdrawn"
    new = explained(folder, "10.5555/c")
    assert (new["status"], new["is_up_to_date"]) == ("not built", False)


def test_packages_that_share_a_doi(tmp_path):
    records = [ckan(1, doi="10.5555/all"), ckan(2, identifier="10.5555/all")]
    folder = workspace(tmp_path, records)
    found = explained(folder, GAUGES_ID)
    assert found["iri"] == GAUGES
    assert origins(found, "link part-of") == [("https://doi.org/10.5555/all", "ckan", "doi")]
    with pytest.raises(InputError, match="2 works go by"):
        explained(folder, "10.5555/all")


def test_history_in_words_whatever_the_order_of_arrival(tmp_path):
    steps = [
        {"private": True, "title": "Secret"},
        {"title": "Rain", "tags": ["a"]},
        {"title": "Rainfall", "tags": ["b", "c"], "license_id": "cc0", "maintainer": "Ada Lund"},
        {"title": "Rainfall", "tags": ["b", "c"], "license_id": "cc0", "ratings_count": 1},
        {"title": "Rainfall", "tags": ["b", "c"], "license_id": "cc0", "ratings_count": 2},
    ]
    versions = [
        ckan(1, metadata_created="2023-01-01", metadata_modified=f"2024-0{month}-01", **step)
        for month, step in enumerate(steps, 1)
    ]
    folder = workspace(tmp_path, versions[::-1], built=False)
    assert ["; ".join(one["what"]) for one in explained(folder, GAUGES_ID)["history"]] == [
        "the earliest stored version",
        "the record became public",
        'the title changed from "Rain" to "Rainfall"; one contact was added; 2 keywords were '
        'added; one keyword was removed; the licence was set to "CC0 1.0"',
        "one contact was removed",
        "nothing changed but dates and what is not published (metadata_modified, ratings_count)",
    ]
