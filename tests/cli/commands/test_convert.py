import gzip
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from scholarcat.cli import main
from tests.pipeline.conversions import dataset, paper, write_lines, write_shapes
from tests.standins.records import crossref_work, package
from tests.support import COMMAND, EXAMPLES, unavailable
from tests.support import run as run_apart
from tests.web.servers import is_running, wait_for

EARLIER = "the graph of an earlier run"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with an earlier output. No run may leave a temporary file behind."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    Path("graph.ttl").write_text(EARLIER)
    write_lines(Path("good.jsonl"), [crossref_work(1), package(2)])
    write_lines(Path("mixed.jsonl"), [package(1), package(2, title="", name=None), package(3)])
    yield tmp_path
    assert [*tmp_path.glob("temporary/*"), *tmp_path.glob(".*.part")] == []


@pytest.fixture
def run(folder, monkeypatch, capsys):
    """Runs a command in this process, which is several times as fast."""
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "temporary"))
    handlers = {number: signal.getsignal(number) for number in (signal.SIGHUP, signal.SIGTERM)}

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["scholarcat", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return subprocess.CompletedProcess(arguments, exit.value.code or 0, *capsys.readouterr())

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


def assert_fails(result, status, cause):
    assert result.returncode == status, result.stderr
    last_line = result.stderr.splitlines()[-1]
    assert last_line.lower().startswith("error: ")
    assert cause in last_line
    assert Path("graph.ttl").read_text() == EARLIER


def test_turtle_goes_to_standard_output_and_the_summary_to_standard_error():
    result = run_apart("convert", "-", input=Path("good.jsonl").read_text())
    assert result.returncode == 0
    assert result.stdout.startswith("@prefix ")
    assert f"\n<{paper(1)}>\n    a dcat:Dataset" in result.stdout
    assert result.stderr.startswith("Read 2 records: 2 published as 2 resources, 0 set aside.\n")


def test_the_output_is_utf8_in_any_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert "Leprévost" in run_apart("convert", EXAMPLES, env=environment).stdout


@pytest.mark.parametrize(
    ("name", "arguments", "start"),
    [
        ("out.nt.gz", [], b"<https://data.example/catalog> "),
        ("out.jsonld", [], b"[{"),
        ("out.ttl", ["--format", "RDF/XML"], b"<?xml"),
    ],
)
def test_the_extension_or_the_flag_chooses_the_format(run, name, arguments, start):
    result = run(
        "convert", "good.jsonl", "-o", name, "--base-iri", "https://data.example", *arguments
    )
    assert (result.returncode, result.stdout) == (0, "")
    content = Path(name).read_bytes()
    assert (gzip.decompress(content) if name.endswith(".gz") else content).startswith(start)


def test_a_bad_record_is_set_aside_and_reported_and_the_rest_is_published(run):
    with Path("mixed.jsonl").open("a") as file:
        file.write('{"id": "broken\n')
    result = run("convert", "mixed.jsonl", "-o", "graph.ttl", "--report", "-")
    assert result.returncode == 0
    assert "Read 4 records: 2 published as 2 resources, 2 set aside." in result.stderr
    assert "mixed.jsonl, line 2" in result.stderr
    assert "mixed.jsonl, line 4" in result.stderr
    graph = Path("graph.ttl").read_text()
    assert [dataset(number) in graph for number in (1, 2, 3)] == [True, False, True]
    report = json.loads(result.stdout)
    assert (report["read"], report["published"], report["set_aside"]) == (4, 2, 2)
    assert [one["severity"] for one in report["findings"]].count("error") == 2
    for finding in report["findings"]:
        assert finding.keys() >= {"severity", "source", "record", "field", "message"}


def test_the_summary_stays_short_and_a_record_cannot_drive_the_terminal(run):
    hidden = [package(n, id=f"\x1b[2J\x9b{n}", private=True) for n in range(50)]
    result = run("convert", write_lines(Path("a\x1b[2J.jsonl"), [*hidden, package(99)]))
    assert len(result.stderr.splitlines()) < 10
    assert "45 more" in result.stderr
    assert not {"\x1b", "\x9b"} & set(result.stderr)


def test_strict_fails_on_a_record_that_is_set_aside_but_still_reports(run):
    result = run("convert", "mixed.jsonl", "-o", "graph.ttl", "--strict", "--report", "report.json")
    assert_fails(result, 1, "--strict")
    assert json.loads(Path("report.json").read_text())["set_aside"] == 1


def test_strict_lets_warnings_pass_and_both_validators_give_the_same(run):
    first = run("convert", EXAMPLES, "--strict")
    second = run("convert", EXAMPLES, "--strict", "--validator", "pyshacl")
    assert "warning" in first.stderr
    assert (first.returncode, second.returncode) == (0, 0)
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)


def test_a_run_that_publishes_nothing_fails(run):
    path = write_lines(Path("private.jsonl"), [package(1, private=True)])
    assert_fails(run("convert", path, "-o", "graph.ttl"), 1, "nothing to publish")


def test_several_files_of_shapes_add_up(run, folder):
    arguments = []
    for name, kind in (("a", "fabio:JournalArticle"), ("b", "fabio:DataFile")):
        (folder / name).mkdir()
        shapes = f"[] sh:targetClass {kind} ; sh:property [ sh:path dct:title ; sh:maxCount 0 ] ."
        arguments += ["--shapes", write_shapes(folder / name, shapes)]
    result = run("convert", "good.jsonl", "-o", "graph.ttl", *arguments)
    assert_fails(result, 1, "nothing to publish")
    assert result.stderr.count("it violates the shapes") == 2


def test_a_violating_catalogue_fails_the_run(run, folder):
    shapes = "[] sh:targetClass dcat:Catalog ; sh:property [ sh:path dct:rights ; sh:minCount 1 ] ."
    result = run(
        "convert", "good.jsonl", "-o", "graph.ttl", "--shapes", write_shapes(folder, shapes)
    )
    assert_fails(result, 1, "catalog")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.json"], "missing.json"),
        (["empty"], "empty"),
        (["--shapes", "empty"], "empty"),
        (["--format", "csv"], "turtle"),
        (["--base-iri", "my catalogue"], "base IRI"),
        (["--jobs", "0"], "--jobs"),
        (["--report", "graph.ttl"], "named twice"),
        (["--report", "good.jsonl"], "named twice"),
        (["--registry", "empty", "--report", "empty"], "empty is read"),
        (["--institution", "empty", "--report", "empty"], "empty is read"),
        (["--report", "missing/report.json"], "missing/report.json"),
        (["-o", "graph.txt"], "--format"),
        (["-o", "temporary"], "is a folder"),
        (["-o", "-", "--report", "-"], "standard output"),
    ],
)
def test_an_unusable_file_or_option_is_named_and_changes_nothing(run, arguments, cause):
    Path("empty").touch()
    records = Path("good.jsonl").read_text()
    assert_fails(run("convert", "good.jsonl", "-o", "graph.ttl", *arguments), 2, cause)
    assert Path("good.jsonl").read_text() == records


def test_a_file_in_a_folder_that_holds_no_records_is_skipped_with_a_warning(run):
    result = run("convert", ".", "-o", "out.nt")
    assert result.returncode == 0
    assert any(line.startswith("warning: graph.ttl") for line in result.stderr.splitlines())


def test_records_in_an_input_folder_are_not_overwritten_but_an_earlier_report_is(run):
    records = write_lines(Path("works.json"), [crossref_work(3)]).read_text()
    assert_fails(run("convert", ".", "-o", "works.json"), 2, "works.json")
    assert Path("works.json").read_text() == records
    for _ in range(2):
        assert run("convert", ".", "--report", "report.json").returncode == 0


def test_an_earlier_output_keeps_its_permissions_and_the_link_to_it(run):
    Path("graph.ttl").chmod(0o640)
    Path("link.ttl").symlink_to("graph.ttl")
    assert run("convert", "good.jsonl", "-o", "link.ttl").returncode == 0
    assert Path("link.ttl").is_symlink()
    assert paper(1) in Path("graph.ttl").read_text()
    assert Path("graph.ttl").stat().st_mode & 0o777 == 0o640


def test_a_named_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with started("good.jsonl", "-o", "pipe") as process, ThreadPoolExecutor() as pool:
        assert paper(1) in pool.submit(Path("pipe").read_text).result(120)
        assert process.wait(120) == 0
    assert Path("pipe").is_fifo()


@contextmanager
def started(*arguments, **options):
    """In a process group of its own, as a shell starts a job."""
    options = {"stderr": subprocess.PIPE, "text": True, "process_group": 0, **options}
    # A shell starts a background job, as the tests may be, with Ctrl-C ignored.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "convert", *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_closed_pipe_ends_the_run_quietly():
    with started("good.jsonl", stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
        assert process.wait() != 0


@pytest.mark.parametrize(("closed", "status"), [(0, 2), (1, 0), (2, 0)])
def test_a_closed_standard_stream_is_like_an_empty_one(closed, status):
    result = run_apart(
        "convert", "good.jsonl" if closed else "-", preexec_fn=lambda: os.close(closed)
    )
    assert result.returncode == status
    assert "Read 2 records" not in result.stdout


def test_a_full_disk_under_standard_output_is_an_error():
    if not Path("/dev/full").exists():
        unavailable("needs /dev/full")
    with Path("/dev/full").open("wb") as full:
        result = run_apart("convert", "good.jsonl", capture_output=False, stdout=full, stderr=-1)
    assert_fails(result, 1, "No space left")


def with_files_up_to(size):
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        # Under the limit, Python would leave cut files in its bytecode cache.
        "env": {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    }


def test_a_full_disk_under_the_temporary_files_is_an_error():
    result = run_apart("convert", "good.jsonl", "-o", "graph.ttl", **with_files_up_to(10_000))
    assert_fails(result, 1, "temporary files")


def test_a_full_disk_under_the_output_is_an_error_that_names_it():
    # N-Triples repeat every IRI, so the output alone passes the limit.
    write_lines(Path("papers.jsonl"), map(crossref_work, range(200)))
    arguments = "papers.jsonl", "-o", "graph.ttl", "--format", "ntriples"
    result = run_apart("convert", *arguments, **with_files_up_to(700_000))
    assert_fails(result, 1, "graph.ttl")


def workers_of(process):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if "--multiprocessing-fork" in child.cmdline():
                found.append(child)
    return found


@contextmanager
def midway():
    """A run that has started workers and waits for the rest of its input. None may outlive it."""
    # A second batch makes it worth starting workers, and the input stays open after that.
    write_lines(Path("many.jsonl"), (package(n, unread="x" * 100_000) for n in range(25)))
    arguments = "many.jsonl", "-", "-o", "graph.ttl", "--jobs", "2"
    with started(*arguments, stdin=subprocess.PIPE) as process:
        workers = wait_for(lambda: workers_of(process))
        yield process, workers
        wait_for(lambda: not any(map(is_running, workers)))
    assert Path("graph.ttl").read_text() == EARLIER


@pytest.mark.parametrize(
    ("send", "number"),
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGTERM),
        (os.killpg, signal.SIGTERM),
        (os.killpg, signal.SIGHUP),
    ],
    ids=["Ctrl-C", "kill", "service stopped", "terminal closed"],
)
def test_a_signal_ends_the_run_quietly_and_leaves_nothing(send, number):
    with midway() as (process, workers):
        # By now a worker is loading its libraries, the moment at which it is least prepared.
        wait_for(lambda: workers[0].cpu_times().user > 0.05)
        send(process.pid, number)
        assert process.wait(120) == 128 + number
        # A closed terminal shows nothing, so there Python's own complaints do no harm.
        assert number == signal.SIGHUP or process.stderr.read().strip() == ""


def test_workers_end_with_a_run_that_was_killed(folder, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(folder))
    with midway() as (process, _):
        process.kill()


def test_a_worker_that_was_killed_is_an_error():
    with midway() as (process, workers):
        workers[0].kill()
        wait_for(lambda: not is_running(workers[0]))
        _, said = process.communicate(json.dumps(package(99)), timeout=120)
        assert (process.returncode, said.count("\n")) == (1, 1), said
        assert "--jobs" in said


def test_a_terminal_shows_progress_and_the_graph_stays_clean(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with Path("out.ttl").open("w") as file, started("good.jsonl", stdout=file, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while piece := reader.read(4096):
                shown += piece
    assert 0 <= shown.find(b"Validating resources") < shown.find(b"Read 2 records")
    assert Path("out.ttl").read_text() == run_apart("convert", "good.jsonl").stdout
