"""`query` with SERVICE, against an endpoint on loopback."""

import socket

import pytest

from tests.curation.workspaces import crossref, csv_rows, output, workspace
from tests.support import run
from tests.web import conftest

remote = conftest.remote


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return workspace(tmp_path_factory.mktemp("federating"), [crossref("tides")])


def allow(folder, endpoint, seconds=60):
    settings = f'[server]\nfederation = ["{endpoint}"]\nquery_timeout = {seconds}'
    (folder / "scholarcat.toml").write_text(settings)
    return f"{{ SERVICE <{endpoint}> {{ ?s ?p ?o }} }}"


@pytest.mark.parametrize("form", ["SELECT *", "ASK", "CONSTRUCT { ?s ?p ?o }"])
def test_an_endpoint_that_never_answers_ends_in_a_time_out(folder, form):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        pattern = allow(folder, f"http://127.0.0.1:{silent.getsockname()[1]}/", seconds=0.2)
        result = run("query", "-w", folder, f"{form} {pattern}")
    assert (result.returncode, result.stdout) == (1, "")
    assert "timed out" in result.stderr
    assert "query_timeout" in result.stderr


def test_an_endpoint_that_answers_gives_rows_truths_and_triples(folder, remote):
    pattern = allow(folder, remote.url)
    assert csv_rows("query", "-w", folder, f"SELECT ?o {pattern}") == [{"o": "far"}]
    assert output("query", "-w", folder, f"ASK {pattern}") == "true\n"
    assert '"far"' in output("query", "-w", folder, f"CONSTRUCT {{ <a> <b> ?o }} {pattern}")


def test_a_local_query_has_no_time_limit(folder, remote):
    allow(folder, remote.url, seconds=1e-9)
    assert output("query", "-w", folder, "ASK { ?catalogue dcat:service ?service }") == "true\n"
