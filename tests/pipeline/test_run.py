"""A sample of the corpus that is large enough for several batches in every pass."""

import json
import random

import pytest

from scholarcat.pipeline import workers
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options
from scholarcat.sources.reading import read_pieces
from tests.pipeline.conversions import corpus_sample
from tests.support import run


@pytest.fixture(scope="module")
def lines():
    return corpus_sample(step=12)


def convert(folder, name, *arguments, **options):
    graph, report = folder / f"{name}.ttl.gz", folder / f"{name}.json"
    result = run("convert", *arguments, "-o", graph, "--report", report, **options)
    assert result.returncode == 0, result.stderr
    return graph.read_bytes(), json.loads(report.read_bytes())


def without_positions(report):
    findings = [
        {**one, "message": one["message"].rpartition(" (")[0]}
        if one["severity"] == "error"
        else one
        for one in report["findings"]
    ]
    return {**report, "findings": findings}


def test_the_output_is_the_same_for_any_order_and_any_number_of_jobs(lines, tmp_path):
    whole = tmp_path / "whole.jsonl"
    whole.write_bytes(b"".join(lines))
    assert whole.stat().st_size > 4 * workers._BATCH_BYTES
    graph, report = convert(tmp_path, "plain", whole, "--jobs", 1)
    assert report["read"] == len(lines) > report["published"] > report["resources"]

    shuffled = random.Random(0).sample(lines, len(lines))
    parts = [tmp_path / f"part-{number}.jsonl" for number in range(3)]
    for number, path in enumerate(parts):
        path.write_bytes(b"".join(shuffled[number::3]))
    other_graph, other_report = convert(tmp_path, "shuffled", *parts[::-1], "--jobs", 3)
    assert other_graph == graph
    assert without_positions(other_report) == without_positions(report)


def test_the_output_does_not_depend_on_where_batches_end(lines, tmp_path, monkeypatch):
    path = tmp_path / "records.jsonl"
    path.write_bytes(b"".join(lines[::3]))

    def outcome():
        with run_pipeline(read_pieces([path], None), Options(jobs=1)) as found:
            return b"".join(found.graph.turtle()).splitlines(), list(found.findings)

    in_large_batches = outcome()
    monkeypatch.setattr(workers, "_BATCH_ITEMS", 7)
    assert outcome() == in_large_batches
