"""A plain attribute gets all that it does from its row in the table."""

import json

from tests.merge.corrections.catalogue import build, paper

pytest_plugins = ["tests.standins.fixtures"]

DEGREE = "[] schema:inSupportOf ?degree"
SAME = '[[same]]\nids = ["10.5555/a", "10.5555/b"]'


def thesis(suffix, *degrees):
    return paper(suffix, type="dissertation", degree=list(degrees))


def test_it_is_published():
    assert build([thesis("a", "PhD")]).values(DEGREE) == ["PhD"]


def test_it_fills_a_gap_and_a_disagreement_is_reported():
    assert build([thesis("a"), thesis("b", "MSc")], SAME).values(DEGREE) == ["MSc"]
    built = build([thesis("a", "PhD"), thesis("b", "MSc")], SAME)
    assert built.values(DEGREE) == ["PhD"]
    assert [(one.field, one.value) for one in built.coded("disagreement")] == [("degree", "MSc")]


def test_it_can_be_set_and_dropped():
    records = [thesis("a", "PhD")]
    assert build(records, '[[set]]\nid = "10.5555/a"\ndegree = "MSc"').values(DEGREE) == ["MSc"]
    assert build(records, '[[drop]]\nid = "10.5555/a"\nfield = "degree"').values(DEGREE) == []


def test_it_is_explained(site):
    site.run("add", site.write("records.jsonl", [thesis("a", "PhD")]))
    site.run("build", "--jobs", 1)
    values = json.loads(site.run("explain", "10.5555/a", "--format", "json").out)["values"]
    (told,) = (one for one in values if one["what"] == "degree")
    assert (told["property"], told["value"]) == ("schema:inSupportOf", "PhD")
    assert told["source"] == "crossref"
    assert "degree[0]" in json.dumps(told)
