"""The output meets DCAT-AP, as pySHACL judges it with the official shapes."""

import subprocess
import sys

import pytest
import rdflib

import scholarcat
from tests.identity.test_affiliations import DUMP
from tests.identity.test_in_the_graph import BODIES, TEAM, preprint, work
from tests.support import EXAMPLES, run, shared

OFFICIAL = ("shapes.ttl", "range.ttl", "deprecateduris.ttl")


@pytest.fixture(scope="module")
def official_shapes(tmp_path_factory):
    shapes = rdflib.Graph()
    for name in OFFICIAL:
        shapes.parse(shared(f"reference/dcat-ap/3.0.1/{name}"))
    path = tmp_path_factory.mktemp("dcat-ap") / "shapes.ttl"
    shapes.serialize(path)
    return path


def verdict(graph, shapes):
    """pySHACL's own command, which infers and imports nothing and counts warnings as failures."""
    # Searching a million triples for garbage, again and again, would only cost time.
    script = "import gc; gc.disable(); from pyshacl.cli import main; main()"
    command = [sys.executable, "-c", script, "--shacl", shapes, graph]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    return result.returncode, (result.stdout + result.stderr)[:5000]


@pytest.mark.oracle
def test_the_whole_corpus_has_no_result(corpus_run, official_shapes):
    status, report = verdict(corpus_run.turtle, official_shapes)
    assert (status, report.split()) == (0, ["Validation", "Report", "Conforms:", "True"]), report


def test_what_identifying_adds_has_no_result(official_shapes, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "ror.json").write_bytes(DUMP)
    records = [*BODIES, preprint(7), preprint(8), work(9, *TEAM)]
    graph = scholarcat.convert(records, registry=tmp_path / "ror.json").graph
    turtle = graph.serialize()
    assert all(term in turtle for term in ("countedAs", "ChangeEvent", "Influence"))
    (tmp_path / "graph.ttl").write_text(turtle, "utf-8")
    status, report = verdict(tmp_path / "graph.ttl", official_shapes)
    assert status == 0, report


def test_the_examples_have_no_result_until_they_are_damaged(official_shapes, tmp_path):
    path = tmp_path / "examples.ttl"
    run("convert", EXAMPLES, "-o", path)
    assert verdict(path, official_shapes)[0] == 0

    turtle = path.read_text("utf-8").replace("foaf:Agent, ", "").replace("dct:title", "dct:name")
    path.write_text(turtle, "utf-8")
    status, report = verdict(path, official_shapes)
    assert status == 1
    assert "Conforms: False" in report
