"""The `serve` command, in both of its forms."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support import EXAMPLES, run
from tests.web.graphs import triples_of, values
from tests.web.servers import is_running, serving, wait_for
from tests.web.workspaces import add_and_build, crossref_work, new_workspace, run_here

COUNT = "SELECT (COUNT(*) AS ?n) { ?work a dcat:Dataset }"


def test_paths_are_served_on_loopback_under_the_real_address(examples):
    assert examples.url.startswith("http://127.0.0.1:")
    assert examples.rows("SELECT * { ?it a dcat:Catalog }") == [{"it": f"{examples.url}catalog"}]
    assert f"{examples.url}sparql" in examples.log()


def test_the_download_is_the_graph_that_convert_writes(examples):
    converted = run("convert", EXAMPLES, "--base-iri", examples.url).stdout
    resources = converted[converted.index("\n<https://doi.org/") :].split("\n\n")
    served = examples.get("dump.ttl").text
    assert len(resources) > 50
    assert [block for block in resources if block not in served] == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda one: one.name)
def test_stopping_is_a_success_and_leaves_nothing_behind(tmp_path, number):
    with serving(
        EXAMPLES,
        *("--workers", 1, "--base-iri", "https://library.example/graph"),
        env=os.environ | {"TMPDIR": str(tmp_path)},
        # A shell ignores Ctrl-C for the commands that it runs in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        catalogue = triples_of(server.get("graph/catalog"))
        assert values(catalogue, "https://library.example/graph/catalog", "dcat:dataset")
        assert list(tmp_path.iterdir())
        (worker,) = server.workers()
        server.process.send_signal(number)
        assert server.process.wait(60) == 0
    assert not is_running(worker)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "nothing to serve"),
        (("--workspace", "elsewhere"), "not a workspace"),
        (("--portal", "https://data.example"), "need a PATH"),
        ((EXAMPLES, "--workspace", "elsewhere"), "not both"),
        ((EXAMPLES, "--workers", 0), "--workers must be >= 1"),
        ((EXAMPLES, "--query-timeout", "nan"), "--query-timeout must be"),
        ((EXAMPLES, "--federation", "file:///data"), "--federation must be an http(s) address"),
        (("absent.json",), "absent.json"),
    ],
)
def test_a_wrong_call_is_explained(tmp_path, arguments, message):
    result = run_here("serve", "--port", 0, *arguments, cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_here("serve", EXAMPLES, "--port", taken.getsockname()[1])
    assert (result.returncode, "choose another" in result.stderr) == (2, True)


def test_a_workspace_without_a_release_says_what_to_do(tmp_path):
    result = run_here("serve", "--port", 0, cwd=new_workspace(tmp_path))
    assert result.returncode != 0
    assert "scholarcat build" in result.stderr


def test_a_workspace_is_followed_with_no_failed_request(tmp_path):
    settings = "[build]\nkeep_releases = 1\n[server]\nworkers = 3\nmax_query_kb = 1\n"
    workspace = new_workspace(tmp_path, settings)
    alias = {"id": "https://openalex.org/W7", "title": "Tides", "type": "article"}
    alias |= {"authorships": [], "updated_date": "2024-01-01"}
    add_and_build(workspace, crossref_work("10.5555/stays"), crossref_work("10.5555/goes"), alias)
    done = Event()
    with serving("--workers", 2, cwd=workspace) as server, ThreadPoolExecutor() as pool:
        wait_for(lambda: server.health()["workers"] == 2)
        assert server.query("ASK {}" + " " * 1024).status_code == 413

        def keep_asking():
            counts = set()
            while not done.wait(0.02):
                counts.add(server.rows(f"{COUNT} VALUES ?uncached {{ 'now()' }}")[0]["n"])
                assert server.get("doi/10.5555/stays").status_code == 200
            return counts

        asking = pool.submit(keep_asking)
        try:
            assert run_here("remove", "10.5555/goes", cwd=workspace).returncode == 0
            identified = {"doi": "https://doi.org/10.5555/tides", "updated_date": "2024-02-01"}
            add_and_build(workspace, alias | identified)
            assert server.rows(COUNT) == [{"n": "2"}]
        finally:
            done.set()
        assert asking.result() <= {"2", "3"}
        assert server.get("doi/10.5555/goes").status_code == 410
        moved = server.get("openalex/W7", format="jsonld")
        assert moved.status_code == 301
        assert moved.next_request.url == f"{server.url}doi/10.5555/tides?format=jsonld"
        assert len(server.workers()) <= 2
