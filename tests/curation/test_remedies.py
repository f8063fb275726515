"""From a finding, by the lines that the report gives, to a build without it."""

import re
import tomllib

import pytest

from scholarcat.base.errors import InputError
from scholarcat.merge.corrections.remedies import drop_lines, set_lines
from scholarcat.quality.score import INDICATORS, MAXIMUM
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.curation.workspaces import as_json, ckan, crossref, openalex, output, workspace
from tests.merge.corrections import catalogue

MD5 = "9e107d9d372bb6826bd81d3542a419d6"
ANSWERS = {
    "access": "public",
    "checksum": MD5,
    "contact": "Data desk <desk@lake.example>",
    "download_url": "https://lake.example/rain.csv",
    "format": "CSV",
    "issued": "2020",
    "keyword": "rain",
    "licence": "https://creativecommons.org/licenses/by/4.0/",
    "media_type": "text/csv",
    "modified": "2021",
    "period": "2019/..",
    "place": "SWE",
    "publisher": "Lake Institute",
    "rights": "Cite the institute.",
    "size": "1.2 kB",
    "theme": "ENVI",
    "title": "Found again",
}


def filled_in(lines):
    return re.sub(r'(?m)^(\w+) = ""', lambda key: f'{key[1]} = "{ANSWERS[key[1]]}"', lines)


def corrected(folder, lines):
    (folder / "corrections.toml").write_text(lines)
    build(Workspace(folder), jobs=1)
    return as_json("report", "-w", folder)


def test_following_all_advice_gives_the_full_score(tmp_path):
    page = {"id": "a", "url": "https://lake.example/about"}
    folder = workspace(tmp_path, [ckan(1, resources=[page], metadata_modified=None), crossref("a")])
    codes = [fix["code"] for fix in as_json("report", "-w", folder)["quality"]["fixes"]]
    assert len(codes) == len(INDICATORS) - 1
    lines = "".join(output("report", "-w", folder, "--only", code) for code in codes)
    with pytest.raises(InputError, match="is empty; fill it in"):
        corrected(folder, lines)
    report = corrected(folder, filled_in(lines))
    assert (report["quality"]["score"], report["quality"]["fixes"]) == (MAXIMUM, [])
    assert {cause["code"] for cause in report["causes"]} == {"corrected"}


def test_a_corrected_value_leaves_its_finding_and_the_others_stay(tmp_path):
    files = [{"id": one, "url": f"https://lake.example/{one}", "hash": "x"} for one in "abc"]
    files[0]["state"] = "deleted"
    records = [
        ckan(1, resources=files, issued="once", temporal_start="long ago", maintainer_email="no"),
        ckan(2),
        crossref("untitled", title=[]),
        crossref("both"),
        openalex(1, doi="https://doi.org/10.5555/both", publication_date="1999-01-02"),
    ]
    folder = workspace(tmp_path, records)
    causes = as_json("report", "-w", folder)["causes"]
    lines = [one["correction"] for cause in causes for one in cause["findings"]]
    assert any('issued = "1999-01-02"' in one for one in lines)
    pasted = output("report", "-w", folder, "--only", "disagreement")
    assert re.search(r'# Crossref says "\d{4}.*\n\[\[set\]\]\n.*\nissued = "1999-01-02"', pasted)
    chosen = [one for one in lines if 'file = "c"' not in one and '0002"' not in one]
    report = corrected(folder, filled_in("\n".join(chosen)))
    left = [one for cause in report["causes"] for one in cause["findings"]]
    assert {(one["code"], one["field"], one["record"][-1]) for one in left} - {
        ("corrected", one["field"], one["record"][-1]) for one in left
    } == {
        ("bad-value", "resources[2].hash", "1"),
        ("no-licence", "license_id", "2"),
        ("not-public", "resources[0].state", "1"),
    }
    with pytest.raises(InputError, match=r"give one of .*no-licence.*missing-keyword"):
        output("report", "-w", folder, "--only", "licence")


@pytest.mark.parametrize("text", ['"', "\\", "\\u0022", "a\nb = 1", "\x00\x7f\u202e", "'''😀"])
def test_the_lines_are_toml_whatever_the_record_says(text):
    lines = f"{set_lines(text, 'checksum', text, text)}\n{drop_lines(text, 'link', text)}"
    assert tomllib.loads(lines) == {
        "set": [{"id": text, "file": text, "checksum": text}],
        "drop": [{"id": text, "field": "link", "value": text}],
    }


def test_periods_places_contacts_and_checksums_reach_the_graph():
    files = [{"id": "r", "url": "https://lake.example/r"}]
    built = catalogue.build(
        [catalogue.package("rain", resources=files)],
        f"""
        [[set]]
        id = "rain"
        period = ["2019-2021", "../2001-04"]
        place = ["Lund", "10,55,11,56"]
        contact = "Desk, Data <desk@lake.example>"
        [[set]]
        id = "rain"
        file = "https://lake.example/r"
        checksum = "MD5:{MD5}"
        """,
    )
    assert built.values("[] dcat:endDate ?end") == ["2001-04", "2021"]
    assert built.values("[] dct:spatial/skos:prefLabel ?name") == ["Lund"]
    assert built.values("[] dcat:bbox ?box")[0].startswith("POLYGON((10.0 55.0, 11.0 55.0")
    contact = "?a dcat:contactPoint [ vcard:fn ?b ; vcard:hasEmail ?c ] ; a dcat:Dataset"
    assert built.rows(contact)[0][1:] == ("Desk, Data", "mailto:desk@lake.example")
    assert [one.lower() for one in built.values("[] spdx:checksumValue ?value")] == [MD5]


@pytest.mark.parametrize("named", ['file = "r"', 'file = "https://lake.example/gone"'])
def test_a_file_that_is_restricted_or_gone_gets_no_address(named):
    files = [{"id": "r", "url": "https://lake.example/secret", "restricted": "restricted"}]
    lines = f'[[set]]\nid = "rain"\n{named}\ndownload_url = "https://lake.example/secret"'
    built = catalogue.build([catalogue.package("rain", resources=files)], lines)
    assert "secret" not in built.turtle
    assert len(built.coded("unmatched-correction")) == 1


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('period = "2021/2019"', "ends before it starts"),
        (f'checksum = "{MD5}"', "there must be `file`"),
        ('file = "r"\nchecksum = "abc"', "is not an MD5"),
        ('file = "r"\ntitle = "Rain"', "of its own"),
        ('contact = "a@lake.example, b@lake.example"', "several addresses"),
    ],
)
def test_mistakes_are_named(lines, message):
    with pytest.raises(InputError, match=message):
        catalogue.build([], f'[[set]]\nid = "rain"\n{lines}')
