import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import pytest
import rdflib

import scholarcat
from tests.pipeline.conversions import iri, paper, write_lines
from tests.standins.records import crossref_work, openalex_work, package
from tests.support import EXAMPLES, run
from tests.web.pages.records import package as work_package


def counts(conversion):
    return conversion.read, conversion.published, conversion.set_aside


def test_the_public_surface():
    names = "Catalogue Conversion Finding InputError ScholarcatError Work convert".split()
    assert scholarcat.__all__ == names
    assert all(getattr(scholarcat, name).__doc__ for name in names)
    assert issubclass(scholarcat.InputError, scholarcat.ScholarcatError)
    with pytest.raises(AttributeError, match="Options"):
        scholarcat.Options  # noqa: B018


def test_completion_offers_the_public_names():
    assert {*scholarcat.__all__, "open"} <= set(dir(scholarcat))


def test_the_package_and_the_help_load_no_heavy_library():
    code = "import sys, scholarcat.cli as c; c.create_app()(['-h'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"rdflib", "pyshacl", "pyoxigraph", "fastapi", "httpx"} & set(loaded) == set()


def test_it_gives_what_the_command_gives(tmp_path, monkeypatch):
    report = tmp_path / "report.json"
    written = run("convert", EXAMPLES, "--report", report).stdout
    conversion = scholarcat.convert(EXAMPLES)
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    assert isinstance(conversion.graph, rdflib.Graph)
    assert set(conversion.graph) == set(rdflib.Graph().parse(data=written, format="turtle"))
    assert counts(conversion) == (3, 3, 0)
    assert all(isinstance(one, scholarcat.Finding) for one in conversion.findings)
    assert [one.message for one in conversion.findings] == [
        one["message"] for one in json.loads(report.read_bytes())["findings"]
    ]


def test_paths_records_and_responses_mix(tmp_path):
    inputs = [
        write_lines(tmp_path / "a.jsonl", [crossref_work(1)]),
        str(write_lines(tmp_path / "b.jsonl", [crossref_work(2)])),
        MappingProxyType(openalex_work(3)),
        {"help": "", "success": True, "result": package(4)},
        [crossref_work(5), crossref_work(6)],
    ]
    assert counts(scholarcat.convert(iter(inputs))) == (6, 6, 0)


def test_one_record_needs_no_list_and_is_not_changed():
    record = package(1, extras=[{"key": "issued", "value": "2019"}])
    before = json.dumps(record)
    assert counts(scholarcat.convert(record)) == (1, 1, 0)
    assert json.dumps(record) == before


def test_no_input_gives_an_empty_catalogue():
    conversion = scholarcat.convert([])
    assert counts(conversion) == (0, 0, 0)
    assert (None, iri("rdf:type"), iri("dcat:Catalog")) in conversion.graph


def circular():
    record = crossref_work(2)
    record["self"] = record
    return record


@pytest.mark.parametrize(
    "bad", [None, 7, b"{}", {"weather": "rain"}, crossref_work(2, page={1, 2}), circular()]
)
def test_what_is_no_record_is_set_aside_with_its_position(bad):
    conversion = scholarcat.convert([crossref_work(1), bad])
    assert counts(conversion) == (2, 1, 1)
    assert (conversion.findings[0].severity, conversion.findings[0].record) == ("error", "input 2")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"inputs": None}, "NoneType"),
        ({"inputs": b"{}"}, "bytes"),
        ({"inputs": "missing.json"}, "missing.json"),
        ({"inputs": ""}, "empty"),
        ({"inputs": json.dumps(package(1, notes="x" * 5000))}, "long"),
        ({"base_iri": "not an address"}, "base IRI"),
        ({"portal": "not an address"}, "portal"),
        ({"shapes": "missing.ttl"}, "missing.ttl"),
        ({"validator": "guess"}, "pyshacl"),
        ({"jobs": 0}, "jobs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_argument_is_an_input_error(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(scholarcat.InputError, match=cause):
        scholarcat.convert(**{"inputs": package(1), **arguments})


def test_literals_stay_as_they_were_validated():
    graph = scholarcat.convert(crossref_work(1)).graph
    assert set(map(str, graph.objects(None, iri("dct:modified")))) == {"2024-03-01T12:00:00Z"}
    assert graph.value(iri(paper(1)), iri("dct:title")) == rdflib.Literal("Paper 1")


def test_the_graph_knows_the_prefixes():
    rows = scholarcat.convert(crossref_work(1)).graph.query("SELECT * { ?w a fabio:Expression }")
    assert [str(row.w) for row in rows] == [paper(1)]


def test_it_prints_nothing_and_leaves_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    scholarcat.convert([package(1), {}])
    with pytest.raises(scholarcat.InputError):
        scholarcat.convert([package(1), tmp_path / "missing.json"])
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")


def test_threads_may_convert_at_once():
    with ThreadPoolExecutor(3) as pool:
        conversions = list(pool.map(scholarcat.convert, map(crossref_work, range(6))))
    for number, conversion in enumerate(conversions):
        assert list(conversion.graph.objects(None, iri("dcat:dataset"))) == [iri(paper(number))]


def test_it_applies_corrections(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('[[set]]\nid = "10.5555/a"\ntitle = "Mended"\n', encoding="utf-8-sig")
    record = {"DOI": "10.5555/a", "type": "journal-article", "title": ["Broken"]}
    graph = scholarcat.convert(record, corrections=file).graph
    title = graph.value(rdflib.URIRef("https://doi.org/10.5555/a"), rdflib.DCTERMS.title)
    assert str(title) == "Mended"


def test_it_applies_mapping_rules_from_a_table_or_a_file(tmp_path):
    file = tmp_path / "scholarcat.toml"
    file.write_text('[mapping.fields]\naudience = "schema:audience"\n')
    record = work_package(1, "Levels", audience="Pilots")
    for mapping in ({"fields": {"audience": "schema:audience"}}, file):
        graph = scholarcat.convert(record, mapping=mapping).graph
        audience = graph.objects(None, rdflib.URIRef("http://schema.org/audience"))
        assert list(audience) == [rdflib.Literal("Pilots")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"corrections": "missing.toml"}, "no file missing.toml"),
        ({"mapping": "missing.toml"}, "no file missing.toml"),
        ({"mapping": {"feilds": {}}}, "feilds"),
        ({"mapping": {"fields": {"audience": "no property"}}}, "audience"),
    ],
)
def test_unusable_rules_are_refused(options, cause):
    with pytest.raises(scholarcat.InputError, match=cause):
        scholarcat.convert([], **options)
