"""`convert --scheduler`, on a real scheduler with two worker processes."""

import gzip
import json
import os
import signal
import subprocess
import sys
import zipfile
from hashlib import sha256

import pytest
from distributed import Client, LocalCluster
from msgspec.structs import replace
from pyoxigraph import RdfFormat, parse, serialize

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.cli.commands.convert import convert_and_report, convert_with_scheduler
from scholarcat.identity.settings import Identity
from scholarcat.pipeline.cluster import run as cluster_run
from scholarcat.pipeline.cluster.storage import Location
from scholarcat.pipeline.options import Options
from scholarcat.rdf.formats import TURTLE
from tests.identity.test_in_the_graph import BODIES, identity_in
from tests.pipeline.cluster.tangles import write_tangle
from tests.pipeline.conversions import write_lines, write_shapes
from tests.standins.records import crossref_work
from tests.support import COMMAND, EXAMPLES, shared
from tests.web.servers import wait_for

# Sets aside datasets that others link to, and leaves out people.
PICKY = """
[] a sh:NodeShape ; sh:targetClass dcat:Dataset ;
    sh:property [ sh:path dct:title ; sh:not [ sh:pattern "^Dataset .*[37]$" ] ] .
[] a sh:NodeShape ; sh:targetClass foaf:Person ;
    sh:property [ sh:path foaf:name ; sh:not [ sh:pattern "7$" ] ] .
"""


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def convert(client, *inputs, folder, report=None, strict=False, **options):
    """In this process, which has loaded Dask already."""
    address, inputs = client.scheduler.address, list(map(str, inputs))
    options = Options(**options)
    convert_with_scheduler(inputs, options, address, str(folder), None, report, strict=strict)


def convert_locally(records, folder, **options):
    """The triples and the report of one machine that, like a cluster, infers no people."""
    turtle, report = folder / "local.ttl", folder / "local.json"
    options = Options(**{"identity": Identity(infer=False), "jobs": 1, **options})
    convert_and_report([records], options, turtle, TURTLE, report, strict=False)
    return local_triples(turtle), comparable(json.loads(report.read_bytes()))


@pytest.fixture(scope="module")
def local_corpus(tmp_path_factory):
    return convert_locally(shared("corpus/records"), tmp_path_factory.mktemp("local"))


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def triples_of(folder):
    """Sorted lines, once the folder is seen to be just what its manifest says."""
    manifest = manifest_of(folder)
    listed = [part["name"] for part in manifest["parts"] + manifest["findings"]]
    assert sorted(one.name for one in folder.iterdir()) == sorted([*listed, "manifest.json"])
    lines = []
    for part in manifest["parts"]:
        content = (folder / part["name"]).read_bytes()
        assert sha256(content).hexdigest() == part["sha256"]
        lines += gzip.decompress(content).splitlines()
    assert len(lines) == manifest["triples"]
    return sorted(lines)


def local_triples(turtle):
    return sorted(set(serialize(parse(path=turtle), format=RdfFormat.N_TRIPLES).splitlines()))


def comparable(report):
    return {**report, "findings": sorted(map(json.dumps, report["findings"]))}


def receipts(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob(".scholarcat-work/**/*.done")}


@pytest.mark.oracle
@pytest.mark.parametrize(
    "kills", [(), ("mapping", "*/merging", "*/checking0")], ids=["undisturbed", "workers killed"]
)
def test_the_corpus_gives_the_local_triples_and_report(client, local_corpus, tmp_path, kills):
    folder, report = tmp_path / "parts", tmp_path / "report.json"
    arguments = shared("corpus/records"), "-o", folder, "--report", report
    command = [*COMMAND, "convert", *arguments, "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for stage in kills:
                pids = wait_for(lambda: list(client.run(os.getpid).values()))
                wait_for(
                    lambda stage=stage: list(folder.glob(f".scholarcat-work/{stage}/*.done")), 900
                )
                os.kill(max(pids), signal.SIGKILL)
                wait_for(lambda pids=pids: is_replaced(client, max(pids)))
            _, said = process.communicate(timeout=900)
        finally:
            process.kill()
    assert process.returncode == 0, said
    assert len(manifest_of(folder)["parts"]) > 2
    assert (triples_of(folder), comparable(json.loads(report.read_bytes()))) == local_corpus


def is_replaced(client, pid):
    pids = list(client.run(os.getpid, on_error="ignore").values())
    return len(pids) == 2 and pid not in pids


@pytest.mark.parametrize(("seed", "shapes"), [(1, ""), (2, PICKY)], ids=["our shapes", "picky"])
def test_tangled_identifiers_are_resolved_as_on_one_machine(
    client, tmp_path, monkeypatch, seed, shapes
):
    monkeypatch.setattr(cluster_run, "_partitions", lambda _size: 3)
    records, folder = write_tangle(tmp_path / "records", seed), tmp_path / "parts"
    files = (write_shapes(tmp_path, shapes),) if shapes else ()
    report = tmp_path / "report.json"
    convert(client, records, folder=folder, report=report, shapes=files)
    found = json.loads(report.read_bytes())
    triples, expected = convert_locally(records, tmp_path, shapes=files)
    assert triples_of(folder) == triples
    assert comparable(found) == expected
    codes = {"contested-id", "dangling-link", "retired", "skipped-file", "unreadable"}
    codes |= {"violation", "node-left-out"} if shapes else set()
    assert codes <= {one["code"] for one in found["findings"]}


def test_organisations_are_matched_as_on_one_machine(client, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_run, "_partitions", lambda _size: 3)
    records, identity = write_lines(tmp_path / "a.jsonl", BODIES), identity_in(tmp_path)
    convert(client, records, folder=tmp_path / "parts", identity=identity)
    triples, _ = convert_locally(records, tmp_path, identity=replace(identity, infer=False))
    assert triples_of(tmp_path / "parts") == triples
    assert any(b"subOrganizationOf" in line for line in triples)


def test_a_rerun_skips_finished_work_and_a_failed_run_keeps_the_graph(client, tmp_path, capsys):
    records, folder = tmp_path / "records", tmp_path / "records/parts"
    records.mkdir()
    write_lines(records / "first.jsonl", [crossref_work(1)])
    convert(client, records, folder=folder)
    first = manifest_of(folder)
    convert(client, records, folder=folder)
    assert "No change" in capsys.readouterr().err.splitlines()[-1]

    write_lines(records / "second.jsonl", [crossref_work(2), crossref_work(3, title=[])])
    with pytest.raises(ScholarcatError, match="1 record set aside"):
        convert(client, records, folder=folder, strict=True)
    assert manifest_of(folder) == first
    assert all((folder / part["name"]).exists() for part in first["parts"])

    # As after a crash in the middle of a stage.
    [lost] = folder.glob(".scholarcat-work/*/checking0.done")
    lost.unlink()
    finished = receipts(folder)
    with pytest.raises(ScholarcatError):
        convert(client, records, folder=folder, strict=True)
    assert receipts(folder) == {**finished, lost: lost.stat().st_mtime_ns}

    convert(client, records, folder=folder)
    assert sum(b"dcat#dataset>" in line for line in triples_of(folder)) == 2


def test_records_are_read_from_other_kinds_of_storage(client, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in EXAMPLES.iterdir():
            archive.write(path, f"records/{path.name}")
    convert(client, f"zip://records::{tmp_path}/all.zip", folder=f"file://{tmp_path}/parts")
    assert triples_of(tmp_path / "parts") == convert_locally(EXAMPLES, tmp_path)[0]


def test_storage_that_workers_do_not_share_is_named(client):
    with pytest.raises(ScholarcatError, match="does not see memory:///parts"):
        convert(client, EXAMPLES, folder="memory://parts")


@pytest.mark.parametrize(
    ("name", "folder", "cause"),
    [
        ("absent.json", "parts", "no such file"),
        ("empty.json", "parts", "empty.json: the file is empty"),
        ("-", "parts", "standard input"),
        ("nosuch://records", "parts", "Protocol not known"),
        (EXAMPLES, "empty.json", "names a folder"),
        (EXAMPLES, "-", "give -o FOLDER"),
        (EXAMPLES, "foreign", "not a manifest that scholarcat wrote"),
        ("foreign/../inner", "inner", "is read"),
        ("zip://::empty.json", "parts", "not a zip file"),
        (EXAMPLES, "memory://parts[1]", "choose another folder"),
    ],
)
def test_unusable_paths_are_refused(client, tmp_path, monkeypatch, name, folder, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.json").touch()
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign/manifest.json").write_text("{}")
    with pytest.raises(InputError, match=cause):
        convert(client, name, folder=folder)


def test_a_file_that_a_worker_cannot_open_ends_the_run(client, tmp_path, monkeypatch):
    records = tmp_path / "records"
    records.mkdir()
    write_lines(records / "a.jsonl", [crossref_work(1)])
    unseen = write_lines(records / "b.jsonl", [crossref_work(2)])
    listed = cluster_run.list_inputs([str(records)], Location.parse(str(tmp_path / "parts")))
    monkeypatch.setattr(cluster_run, "list_inputs", lambda *_: listed)
    unseen.unlink()
    with pytest.raises(ScholarcatError, match=r"b\.jsonl: there is no such file"):
        convert(client, records, folder=tmp_path / "parts")


def test_an_address_that_is_no_schedulers_is_named(tmp_path):
    arguments = [str(EXAMPLES)], Options(), "http://127.0.0.1:1", str(tmp_path), None, None
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        convert_with_scheduler(*arguments, strict=False)
    assert list(tmp_path.iterdir()) == []


def test_shapes_that_need_the_whole_graph_are_refused(client, tmp_path):
    shapes = """[] a sh:NodeShape ; sh:targetClass dcat:Dataset ;
        sh:property [ sh:path [ sh:inversePath cito:cites ] ; sh:minCount 1 ] ."""
    with pytest.raises(InputError, match="whole graph"):
        convert(client, EXAMPLES, folder=tmp_path, shapes=(write_shapes(tmp_path, shapes),))


def test_without_the_extra_the_message_names_it(tmp_path):
    script = "import sys; sys.modules['dask'] = None; from scholarcat.cli import main; main()"
    arguments = "convert", EXAMPLES, "--scheduler", "tcp://127.0.0.1:1", "-o", tmp_path
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert (result.returncode, b'".[cluster]"' in result.stderr) == (2, True)
