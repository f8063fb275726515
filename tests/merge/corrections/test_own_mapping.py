import json
import os
import re

import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.settings import parse_config
from scholarcat.rdf.spelling import doubt_about
from tests.merge.corrections.catalogue import build, package, paper
from tests.support import ROOT, run, shared

pytest_plugins = ["tests.standins.fixtures"]

MANUAL = (ROOT / "docs/guides/extending.md").read_text()
FILE = {"id": "r1", "url": "https://data.example/rain", "format": "Rain Grid", "rows": "12"}


def example(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)
    return next(block for block in blocks if containing in block)


def test_the_manuals_mapping_publishes_a_portals_own_fields_and_spellings():
    extras = [{"key": "audience", "value": "Farmers"}, {"key": "reviewed", "value": "4 May 2020"}]
    records = [package("x", extras=extras, license_id="Lake-Open", resources=[FILE])]
    assert build(records).unknown_fields == {"audience", "reviewed", "resources.rows"}
    built = build(records, config=example("toml", "[mapping.fields]"))
    assert built.unknown_fields == set()
    assert built.rows("[] schema:audience ?a ; <https://example.org/terms/reviewed> ?b") == [
        ("Farmers", "2020-05-04")
    ]
    assert built.rows(
        "[] <https://example.org/terms/rows> ?a ; dct:format ?b ; dct:license ?c"
    ) == [("12", "https://example.org/formats/rain-grid", "https://example.org/licence")]
    assert not built.coded("unknown-format") + built.coded("no-licence")


def test_a_spelling_can_lead_to_a_well_known_format_or_licence():
    config = """
        [mapping]
        formats = { "rain grid" = "http://publications.europa.eu/resource/authority/file-type/CSV" }
        licences = { frei = "http://creativecommons.org/licenses/by/4.0" }
    """
    built = build([package("x", license_title="Frei", resources=[FILE])], config=config)
    assert built.rows("[] dcat:mediaType/rdfs:label ?a ; dct:license/rdfs:label ?b") == [
        ("text/csv", "CC BY 4.0")
    ]


def test_a_value_of_the_wrong_type_is_left_out_with_a_finding():
    config = '[mapping.fields]\ndepth = { property = "schema:depth", type = "number" }'
    built = build([package("x", depth="deep"), paper("a", depth="3")], config=config)
    assert built.values("[] schema:depth ?d") == []
    assert [(one.field, one.value) for one in built.coded("bad-value")] == [("depth", "deep")]


def test_mapped_values_are_validated():
    built = build([package("x", town="Lund")], config='[mapping.fields]\ntown = "dct:spatial"')
    assert [one.field for one in built.coded("violation")] == ["dct:spatial"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('fields = { a = "audience" }', "`a`: 'audience' is not a full IRI"),
        ('fields = { a = "nope:audience" }', "the prefix `nope` is not one of adms"),
        ('fields = { a = "rdf:li" }', "part of RDF's syntax"),
        ('fields = { resources.rows = "dct:extent" }', "quote a name with a dot"),
        ('fields = { a = "https://example.org/1" }', "must end in a name"),
        ('fields = { a = { property = "dct:date", type = "day" } }', "day"),
        ('licences = { open = "free" }', "`open`: 'free' is not a full IRI"),
        ("licenses = {}", "did you mean `licences`"),
    ],
)
def test_a_mistake_in_the_mapping_is_named(config, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_config(f"[mapping]\n{config}")


def test_the_manuals_source_works_through_the_entry_point(tmp_path):
    (tmp_path / "theses.py").write_text(example("python", "SOURCE ="))
    (tmp_path / "theses.toml").write_text(example("toml", "[mapped]"))
    metadata = tmp_path / "theses-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: theses\nVersion: 1.0\n")
    entry = example("toml", "entry-points").splitlines()[-1].replace('"', "")
    (metadata / "entry_points.txt").write_text(f"[scholarcat.sources]\n{entry}\n")
    (tmp_path / "thesis.json").write_text(example("json", "thesis_number"))
    result = run(
        *("convert", "thesis.json", "--report", "report.json"),
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
    assert "<http://localhost:8000/thesis/17>\n    a dcat:Dataset" in result.stdout
    assert 'dct:issued "2024-05"^^xsd:gYearMonth' in result.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["unknown_fields"] == [{"source": "theses", "field": "grade", "records": 1}]


def test_a_mapper_that_gives_no_iri_costs_only_its_own_record(monkeypatch):
    monkeypatch.setattr("scholarcat.sources.crossref.work.clean_url", lambda raw: raw)
    broken = paper("a", resource={"primary": {"URL": "https://a.example/a b>"}})
    built = build([broken, paper("b")])
    assert built.values("?w a dcat:Dataset") == ["https://doi.org/10.5555/b"]
    assert [one.record for one in built.coded("internal-error")] == ["10.5555/a"]


def test_a_mapped_licence_keeps_its_title():
    config = '[mapping.licences]\nlake-open = "https://example.org/licence"'
    built = build([package("x", license_id="lake-open", license_title="Lake Terms")], config=config)
    assert built.rows("[] dct:license ?a . ?a rdfs:label ?b") == [
        ("https://example.org/licence", "Lake Terms")
    ]


def test_a_build_names_the_rules_that_match_nothing_and_the_mistyped_properties(site):
    with (site.path / "scholarcat.toml").open("a") as settings:
        settings.write("""
            [mapping]
            fields = { sibling = "dct:relatoin", audeince = "dct:audience", town = "schema:name" }
            licences = { lake-open = "https://example.org/licence", sea = "https://a.example/s" }
            formats = { "Rain Grid" = "https://example.org/rain", Snow = "https://a.example/s" }
        """)
    extras = [{"key": "sibling", "value": "y"}]
    record = package("x", extras=extras, town="Lund", license_id="lake-open", resources=[FILE])
    for records in [record], [paper("a")]:
        site.run("add", site.write("records.jsonl", records))
        messages = site.run("build", "--jobs", 1).err
        rules = re.findall(r"warning: mapping \[mapping\.\w+\] (\w+):", messages)
        assert sorted(rules) == ["audeince", "sea", "sibling", "snow"]
        assert "did you mean dct:relation?" in messages


def test_no_real_property_is_taken_for_a_mistyped_one():
    lines = shared("reference/ontologies/terms.tsv").read_text().splitlines()
    terms = [line.split("\t") for line in lines]
    real = [
        iri for iri, kind, _, deprecated in terms if "property" in kind and deprecated != "true"
    ]
    assert len(real) > 500
    assert list(filter(None, map(doubt_about, real))) == []
    assert "fabio:hasSubtitle?" in doubt_about("http://purl.org/spar/fabio/hasSubtitel")
