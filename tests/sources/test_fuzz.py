"""Any field of a real record may hold any JSON value."""

import json
import random

import pyoxigraph

from scholarcat.model.resource import Record
from scholarcat.sources.mapping import map_record
from scholarcat.sources.reading import unwrap
from tests.sources.samples import PORTAL, spread
from tests.support import run

VALUES = [
    *(None, True, False, 0, -1, 1.5, 10**30, 1e308),
    *("", " ", "None", "\x00", '"', "\\", "<i>", "&#0;", "%", "/", "..", "é\u202e😀", "2019-13"),
    *("http://", "https://a.example/ b|{}", "10.5555/<", "a@b.example", '{"en": 1}', "[[", "٣"),
    *([], [None], [[]], [[None]], ["a", "b"], [1, {}], [{"name": [], "id": {}}], [["a"], True]),
    *({}, {"": ""}, {"en": ["a"]}, {"en": None, "x y": "a"}, {"type": "Point"}, {"id": [1]}),
]
ANY_KEY = ("abstract_inverted_index",)


def places(value, path=()):
    """Each field with what holds it, under a path that is the same for all items of a list."""
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        name = key if isinstance(key, str) else "[]"
        if isinstance(member, dict) and path[-1:] == ("extras",) and "key" in member:
            name = member["key"]
        yield (*path, name), value, key
        if isinstance(member, dict | list) and key not in ANY_KEY:
            yield from places(member, (*path, name))


def shortened(value):
    if isinstance(value, dict):
        return {
            key: member if key == "extras" else shortened(member)
            for key, member in value.items()
            if key not in ANY_KEY or len(str(member)) < 500
        }
    return [shortened(item) for item in value[:2]] if isinstance(value, list) else value


def mutants(records, choose):
    """For each path that the records have, copies in which other values stand there."""
    seen = set()
    for record in map(shortened, records):
        source = next(unwrap(record, None)).source
        for path, holder, key in list(places(record)):
            if (source, path) not in seen and not str(path).count("links:"):
                seen.add((source, path))
                original = holder[key]
                for holder[key] in choose():
                    yield json.dumps(record)
                holder[key] = original


def test_no_value_in_any_field_trips_a_mapper():
    chance = random.Random(1)
    count = 0
    for line in mutants(spread(60, 3), lambda: chance.sample(VALUES, 3)):
        for record in unwrap(json.loads(line), PORTAL):
            if isinstance(record, Record):
                map_record(record)
                count += 1
    assert count > 3000


def scrambled(record, chance):
    record = shortened(record)
    inside = [place for place in places(record) if place[0] not in (("id",), ("DOI",))]
    for _, holder, key in chance.sample(inside, len(inside) // 6):
        holder[key] = chance.choice(VALUES)
    return record


def test_scrambled_records_give_a_valid_graph(tmp_path):
    chance = random.Random(2)
    records = [scrambled(record, chance) for record in spread(150, 15)]
    source, output, report = (tmp_path / name for name in ("in.jsonl", "out.ttl", "report.json"))
    source.write_text("\n".join(map(json.dumps, records)))
    result = run("convert", source, "--jobs", 1, "-o", output, "--report", report)
    assert result.returncode == 0, result.stderr
    outcome = json.loads(report.read_bytes())
    assert outcome["published"] > 0.6 * len(records)
    assert [one for one in outcome["findings"] if is_our_fault(one)] == []
    assert sum(1 for _ in pyoxigraph.parse(path=output)) > 10 * outcome["published"]


def is_our_fault(finding):
    """No value that a mapper lets through may violate a shape."""
    return finding["code"] in ("internal-error", "violation", "node-left-out")
