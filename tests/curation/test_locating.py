"""Findings from the merge and from SHACL name the record and the field that they go back to."""

import json

import pytest

from scholarcat.model.findings import REPORTED
from tests.curation.workspaces import (
    GAUGES_ID,
    TIDES,
    VELTEN,
    as_json,
    ckan,
    crossref,
    findings_of,
    tide_records,
    workspace,
)

SPDX, BERTH = "http://spdx.org/rdf/terms#checksumValue", "https://example.org/berth"


def places(report, code, property=None):
    found = (one for one in findings_of(report, code) if property in (None, one["property"]))
    return sorted((one["record"], one["field"]) for one in found)


def test_disagreements(tides):
    assert places(as_json("report", "-w", tides), "disagreement") == [
        ("W1", "biblio.first_page, biblio.last_page"),
        ("W1", "publication_date"),
        ("W1", "title"),
    ]


def shape(name, target, path, rule, severity="Warning"):
    return (
        f"<urn:{name}> a sh:NodeShape ; sh:targetClass {target} ;"
        f" sh:property [ sh:path {path} ; {rule} ; sh:severity sh:{severity} ] .\n"
    )


@pytest.fixture(scope="module")
def advised(tmp_path_factory):
    shapes = (
        shape("a", "dcat:Distribution", "dcat:byteSize", "sh:minCount 1")
        + shape("b", "dcat:Distribution", "dcat:downloadURL", 'sh:pattern "a.csv"')
        + shape("c", "dcat:Dataset", "dct:language", "sh:in (<urn:de>)")
        + shape("d", "dcat:Dataset", "dct:license", "sh:minCount 1")
        + shape("e", "dcat:Dataset", "(dct:creator foaf:name)", 'sh:pattern "^(M|V|Ko)"')
        + shape("f", "foaf:Person", "foaf:givenName", "sh:minLength 3")
        + shape("g", "dcat:Dataset", "dct:issued", 'sh:pattern "^2020"')
    )
    folder, settings = tmp_path_factory.mktemp("advised"), "identity.infer = false"
    workspace(folder, tide_records(), shapes=shapes, settings=settings)
    return as_json("report", "-w", folder)


@pytest.mark.parametrize(
    ("property", "expected"),
    [
        ("dcat:byteSize", [(GAUGES_ID, "resources[1].size|byte_size|resource_size")]),
        ("dcat:downloadURL", [(GAUGES_ID, "resources[1].url")]),
        # Crossref leads this work, but the language is from OpenAlex.
        ("dct:language", [("W1", "language")]),
        ("dct:creator/foaf:name", [("10.5555/waves", "author[1].given, author[1].family")]),
        ("foaf:givenName", [("10.5555/waves", "author[1].given")]),
        ("dct:issued", [(GAUGES_ID, "extras.issued")]),
    ],
)
def test_results_of_the_users_shapes(advised, property, expected):
    assert places(advised, "shape-advice", property) == expected


def test_a_missing_value_names_the_field_that_would_give_it(advised):
    found = places(advised, "shape-advice", "dct:license")
    assert len(found) == 3
    assert all(field.startswith("license") for _, field in found)


def test_each_record_of_a_violating_work_names_the_field_at_fault(tmp_path):
    shapes = shape("a", "dcat:Dataset", "dct:language", "sh:maxCount 0", "Violation")
    folder = workspace(tmp_path, tide_records(), shapes=shapes)
    assert places(as_json("report", "-w", folder), "violation") == [
        ("10.5555/tides", "language of openalex W1"),
        ("W1", "language"),
    ]
    explained = as_json("explain", "-w", folder, TIDES)
    assert explained["status"] == "set aside"
    assert explained["reason"].startswith("it violates the shapes: dct:language")


def test_a_node_that_is_left_out_is_traced_and_not_explained_as_published(tmp_path):
    shapes = shape("a", "foaf:Person", "foaf:name", "sh:minLength 4", "Violation")
    records = [crossref("a", author=[{"family": "Lund"}, {"family": "Ek"}])]
    folder = workspace(tmp_path, records, shapes=shapes)
    report = as_json("report", "-w", folder)
    assert places(report, "node-left-out") == [("10.5555/a", "author[1].family")]
    values = {one["value"] for one in as_json("explain", "-w", folder, "10.5555/a")["values"]}
    assert "Lund" in values
    assert "Ek" not in values


def test_a_checksum_an_own_property_and_one_long_text_of_several_are_traced(tmp_path):
    shapes = (
        shape("a", "<http://spdx.org/rdf/terms#Checksum>", f"<{SPDX}>", "sh:maxLength 2")
        + shape("b", "dcat:Dataset", f"<{BERTH}>", "sh:maxCount 0")
        + shape("c", "dcat:Dataset", "(dcat:distribution dct:description)", "sh:maxLength 9")
    )
    files = [
        {"id": "a", "url": "https://data.example/a", "description": "Short", "hash": "ab" * 16},
        {"id": "b", "url": "https://data.example/b", "description": 'A "long" text. ' * 30},
    ]
    settings = f'[mapping.fields]\nberth = "{BERTH}"'
    workspace(tmp_path, [ckan(1, berth="Seven", resources=files)], shapes=shapes, settings=settings)
    found = places(as_json("report", "-w", tmp_path), "shape-advice")
    assert {"resources[0].hash", "berth", "resources[1].description"} <= {one for _, one in found}


def test_a_dead_link(tmp_path):
    related = [{"type": "child_of", "object_package_id": "gone"}]
    folder = workspace(tmp_path, [ckan(1, relationships_as_subject=related)])
    assert places(as_json("report", "-w", folder), "dangling-link") == [
        (GAUGES_ID, "relationships_as_subject[0].object_package_id")
    ]


def test_findings_with_only_the_fields_of_release_format_1(tmp_path):
    renamed = f'[[set]]\nid = "{VELTEN}"\nname = "Mira Berg"'
    gone = ckan(2, relationships_as_subject=[{"type": "child_of", "object_package_id": "gone"}])
    folder = workspace(tmp_path, [*tide_records(), gone], corrections=renamed)
    before = as_json("report", "-w", folder), as_json("explain", "-w", folder, TIDES)
    for cause in before[0]["causes"]:
        cause["findings"] = [one | {"work": "", "correction": ""} for one in cause["findings"]]
    path = folder / "current/report.json"
    stored = json.loads(path.read_bytes())
    findings = ({key: one[key] for key in REPORTED} for one in stored.pop("findings"))
    lines = ",\n".join(json.dumps(one, separators=(",", ":")) for one in findings)
    path.write_text(f'{json.dumps(stored)[:-1]}, "findings": [\n{lines}\n]}}')
    assert (as_json("report", "-w", folder), as_json("explain", "-w", folder, TIDES)) == before
