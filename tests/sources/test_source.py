"""A plug-in can do all that a built-in source can."""

import ast
import json
import re
from dataclasses import replace
from importlib import import_module

import pytest

from scholarcat import plugin
from scholarcat.inputs.parsing import MAX_RECORD_BYTES
from scholarcat.model.findings import Finding
from scholarcat.plugin import source
from scholarcat.sources.mapping import map_record
from scholarcat.sources.own_mapping import FieldRule, OwnMapping
from scholarcat.sources.reading import read_pieces, read_records
from tests.merge.corrections.catalogue import build
from tests.support import ROOT


def read_cards(content, _portal):
    for line in content.decode().splitlines()[1:]:
        is_card = line.isdecimal()
        yield plugin.Record("cards", {"card": line}) if is_card else source.Unusable("is torn")


def read_lost_cards(stream, _name):
    for id in stream.read().decode().split():
        yield source.RetiredId(f"https://cards.example/{id}", None, "cards", id)


def with_statements(resource, card, own):
    resource.statements = tuple(
        statement for key, rule in own.fields.items() for statement in rule.statements(card, key)
    )
    return resource


@pytest.fixture(autouse=True)
def cards(monkeypatch, tmp_path):
    declarations = tmp_path / ".cards.toml"
    declarations.write_text('[mapped]\ncard = "The IRI"')
    cards = plugin.Source(
        name="cards",
        label="Card index",
        rank=5,
        recognise=lambda data: "card" in data,
        identify=lambda record: plugin.Identity(record.data["card"], None),
        map=lambda card, record: plugin.Resource(ids=(f"/card/{record.data['card']}",)),
        declarations=declarations,
        address=lambda record: None,
        noun="a card",
        envelope=source.Envelope(
            keys=("drawer",),
            problem=lambda answer: answer.get("jammed") and source.service_error(answer["jammed"]),
        ),
        documents=(source.Document("a card list", lambda head: head[:5] == b"CARDS", read_cards),),
        snapshot=source.Snapshot(
            survey=lambda names, _read: source.Survey([n for n in names if n != "LABEL"], []),
            is_id_list=lambda path: path.endswith("/lost.txt"),
            read_id_list=read_lost_cards,
        ),
    )
    monkeypatch.setitem(source.installed_sources(), "cards", cards)
    return cards


def written(folder, content, name="input"):
    (folder / name).write_text(content)
    return [folder / name]


@pytest.mark.parametrize("size", [1, MAX_RECORD_BYTES // 10])
def test_its_envelope_is_opened_also_beyond_the_limit_for_one_record(tmp_path, size):
    drawer = [{"card": str(number), "note": "x" * size} for number in range(11)]
    found = read_records(written(tmp_path, json.dumps({"drawer": drawer}, indent=1)))
    assert [record.data for record in found] == drawer


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"jammed": "Try later"}', "is an error message from the service: Try later"),
        ('{"shelf": 1}', "an OpenAlex work or a card"),
        ("Dear reader", "DataCite XML, .* or a card list"),
    ],
)
def test_messages_know_it(tmp_path, content, message):
    with pytest.raises(plugin.InputError, match=message):
        list(read_records(written(tmp_path, content)))


def test_a_bad_entry_of_its_document_costs_only_itself(tmp_path):
    first, torn, last = read_records(written(tmp_path, "CARDS\n1\n?\n3"))
    assert (first.data, last.data) == ({"card": "1"}, {"card": "3"})
    assert torn.message == "Set aside: the record is torn."
    assert torn.record.endswith("input, record 2")


def test_its_snapshot_has_side_files(tmp_path):
    for name, content in {"LABEL": "Cards A-Z", "a.json": '{"card": "1"}', "lost.txt": "2"}.items():
        written(tmp_path, content, name)
    piece, retired = read_pieces([tmp_path])
    assert not isinstance(piece, Finding)
    assert (retired.id, retired.reason().message) == ("2", "Card index has deleted it")


def test_the_users_rules_apply_only_if_it_says_how(cards, monkeypatch):
    record = plugin.Record("cards", {"card": "1", "shelf": "B"})
    own = OwnMapping(fields={"shelf": FieldRule("https://example.org/shelf")})
    assert map_record(record, own).unknown_fields == ("shelf",)
    rules = source.OwnRules(
        prepare=lambda data, _own: data,
        complete=with_statements,
        possible=lambda data: {("fields", key) for key in data},
    )
    monkeypatch.setitem(source.installed_sources(), "cards", replace(cards, own_rules=rules))
    mapped = map_record(record, own)
    assert [statement.value for statement in mapped.resource.statements] == ["B"]
    assert (mapped.unknown_fields, mapped.rules) == ((), ("[mapping.fields] shelf",))


def test_the_manuals_source_gives_all_parts_of_a_work(monkeypatch, tmp_path):
    manual = (ROOT / "docs/guides/extending.md").read_text()
    code, records = (re.findall(rf"```{one}\n(.*?)```", manual, re.S) for one in ("python", "json"))
    theses = {"__file__": str(tmp_path / "theses.py")}
    exec("".join(code[:2]), theses)
    written(tmp_path, "[mapped]", "theses.toml")
    monkeypatch.setitem(source.installed_sources(), "theses", theses["SOURCE"])
    built = build([json.loads(records[1])])
    thesis = "<http://localhost:8000/thesis/18>"
    stated = {
        "dct:license": "https://creativecommons.org/licenses/by/4.0/",
        "dcat:distribution/dcat:downloadURL": "https://theses.example/18.pdf",
        "dct:creator/foaf:name": "Ada Lund",
        "pro:isDocumentContextFor/pro:relatesToOrganization/foaf:name": "Lake Institute",
        "frapo:hasFundingAgency/foaf:name": "Rain Fund",
        "frbr:partOf/dct:title": "Lake Theses",
        "cito:usesDataFrom": "https://doi.org/10.5555/waves",
    }
    found = {path: built.values(f"{thesis} {path} ?a") for path in stated}
    assert found == {path: [value] for path, value in stated.items()}


def test_a_record_that_it_calls_private_is_withheld_whatever_its_mapper_does(cards, monkeypatch):
    private = replace(cards, is_public=lambda record: record.data["card"] != "2")
    monkeypatch.setitem(source.installed_sources(), "cards", private)
    first, second = (map_record(plugin.Record("cards", {"card": id})).resource for id in "12")
    assert (first.withheld, second.withheld.code) == (None, "not-public")


def imports_of_built_in_sources():
    """Each name that a source takes from scholarcat, outside its own folder."""
    sources = ROOT / "src" / "scholarcat" / "sources"
    for path in sources.glob("*/**/*.py"):
        own = f"scholarcat.sources.{path.relative_to(sources).parts[0]}"
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("scholarcat") for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("scholarcat"):
                yield from ((node.module, x.name) for x in node.names if own not in node.module)


def test_the_built_in_sources_use_only_what_a_plug_in_may_use():
    offered = {id(getattr(plugin, name)) for name in plugin.__all__}
    used = {(import_module(module), name) for module, name in imports_of_built_in_sources()}
    assert len(used) > 100
    assert not {
        f"{module.__name__}.{name}"
        for module, name in used
        if name.startswith("_") or offered.isdisjoint((id(module), id(getattr(module, name))))
    }
