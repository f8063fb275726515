import json
import re

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.exports.spreadsheets import inert
from tests.curation import workspaces
from tests.curation.workspaces import (
    GAUGES_ID,
    add,
    as_json,
    ckan,
    crossref,
    csv_rows,
    findings_of,
    output,
    tide_records,
    workspace,
)
from tests.support import run

tides = workspaces.tides

ESCAPES = "\x1b]0;x\x07\x1b[2J\x9b\u202e"
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_causes_come_largest_first_with_all_that_it_takes_to_act(tmp_path):
    files = [{"id": name, "url": "https://data.example/a", "size": "big"} for name in "abcd"]
    folder = workspace(tmp_path, [ckan(1, resources=files), crossref("a", title=[])])
    first, *others = as_json("report", "-w", folder)["causes"]
    assert (first["code"], first["about"], first["count"]) == ("bad-value", "resources[].size", 4)
    last = first["findings"][-1]
    assert (last["record"], last["field"], last["value"]) == (GAUGES_ID, "resources[3].size", "big")
    assert [one["code"] for one in others] == ["no-licence", "no-title"]
    text = output("report", "-w", folder)
    assert "Records set aside: 1" in text
    assert f'ckan {GAUGES_ID} resources[0].size = "big"' in text
    assert f"To do: {first['advice']}" in text


def test_fill_rates_count_each_sources_own_records(tides):
    rates = as_json("report", "-w", tides)["fill_rates"]
    language = {
        one["source"]: (one["records"], one["of"]) for one in rates if one["field"] == "language"
    }
    assert language == {"ckan": (0, 1), "crossref": (0, 3), "openalex": (1, 1)}


def test_csv_has_every_list(tmp_path):
    folder = workspace(tmp_path, tide_records(), settings="[identity]\ninfer = false")
    rows = {row["code"]: row for row in csv_rows("report", "-w", folder)}
    assert {"disagreement", "namesake", "fill-rate", "quality-fix"} <= set(rows)
    assert (rows["unknown-field"]["field"], rows["unknown-field"]["total"]) == ("berth", "1")


def test_files_give_the_same_report_as_a_workspace(tides):
    lines = "\n".join(json.dumps(record.data) for record in tide_records())
    result = run("report", "-", "--format", "json", input=lines)
    assert json.loads(result.stdout) == as_json("report", "-w", tides) | {"release": None}


def test_files_with_nothing_to_publish_are_reported_on(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"DOI": "10.5555/a"}\n{"DOI": \n')
    report = as_json("report", tmp_path / "a.jsonl")
    assert (report["read"], report["set_aside"], report["quality"]) == (2, 2, None)
    assert findings_of(report, "no-title")[0]["record"] == "10.5555/a"


def test_a_release_that_is_behind_says_so(tmp_path):
    folder = workspace(tmp_path, [crossref("a")])
    assert "scholarcat build" not in output("report", "-w", folder)
    add(folder, [crossref("b")])
    assert "run `scholarcat build`" in output("report", "-w", folder)


def test_mistakes(tmp_path, tides):
    with pytest.raises(InputError, match="one of text, json, csv"):
        output("report", "-w", tides, "-f", "xml")
    with pytest.raises(InputError, match="not both"):
        output("report", "-w", tides, "records.json")
    with pytest.raises(InputError, match="need a PATH"):
        output("report", "-w", tides, "--shapes", "shapes.ttl")
    with pytest.raises(ScholarcatError, match="no release yet"):
        output("report", "-w", workspace(tmp_path, [], built=False))


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    fields = {"url": f"=1+1{ESCAPES}\nforged line", f"@key{ESCAPES}": "x"}
    record = ckan(1, title=f"=SUM(A1) [red]x[/red]{ESCAPES}", **fields)
    return workspace(tmp_path_factory.mktemp("unruly"), [record])


TITLES = ("query", "SELECT ?title { ?work dct:type ?type ; dct:title ?title }")


@pytest.mark.parametrize("command", [("report",), TITLES])
def test_no_cell_is_a_formula(unruly, command):
    cells = [cell for row in csv_rows(*command, "-w", unruly) for cell in row.values()]
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith(tuple("=+-@")) or UNPRINTABLE.search(cell) for cell in cells)


@pytest.mark.parametrize("command", [("report",), ("explain", GAUGES_ID), TITLES])
@pytest.mark.parametrize("format", [(), ("--format", "json")])
def test_no_text_drives_the_terminal(unruly, command, format):
    text = output(*command, "-w", unruly, *format)
    assert ("=1+1" if command == ("report",) else "[red]x[/red]") in text
    # SPARQL's JSON gives a literal as the graph has it, marks of direction included.
    is_data = command == TITLES and format
    assert not UNPRINTABLE.search(text.replace("\u202e", "") if is_data else text)
    assert not re.search("(?m)^forged", text)


def test_numbers_stay_numbers_in_a_spreadsheet():
    cells = ["-1.5", "-1+2", " =A1", "＝A1", "\t=A1", "a=b"]
    assert list(map(inert, cells)) == ["-1.5", "'-1+2", "' =A1", "'＝A1", "'\t =A1", "a=b"]


def test_each_work_that_an_aggregator_would_reject_is_named(tmp_path):
    whole = {"author": "Lund, Ada", "license_id": "cc-by", "url": "https://data.example/1"}
    whole |= {"metadata_created": "2020-01-01T00:00:00", "organization": {"title": "Lakes"}}
    whole |= {"extras": [{"key": "theme", "value": "ENVI"}]}
    folder = workspace(tmp_path, [ckan(1, **whole), ckan(2), crossref("a")])
    found = as_json("report", "-w", folder)["rejections"]
    named = {one["code"]: [finding["work"][-1] for finding in one["findings"]] for one in found}
    lacks = "openaire-date openaire-creator openaire-publisher base-address ckan-licence ckan-theme"
    assert named == {code: ["2"] for code in lacks.split()} | {"openaire-access": ["a"]}
    assert "What aggregators would reject: 7" in output("report", "-w", folder)
    assert "access = " in output("report", "-w", folder, "--only", "openaire-access")
