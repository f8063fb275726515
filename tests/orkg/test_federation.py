import csv
import io
import socket
import subprocess
from contextlib import contextmanager

from scholarcat.sparql.questions import SHIPPED
from tests.orkg.peers import peer
from tests.orkg.records import dataset, iri, paper
from tests.standins.records import doi, uuid
from tests.web.servers import wait_for

pytest_plugins = ["tests.standins.fixtures"]

PUBLIC_ENDPOINT = "<https://orkg.org/triplestore>"
PROBLEM = f"""
<{iri(1)}#contribution> orkgp:P32 <urn:problem> .
<urn:problem> rdfs:label "Tide prediction" .
"""


@contextmanager
def sparql_server(turtle):
    """Oxigraph's own server, with one file loaded."""
    store = turtle.with_name("orkg-store")
    program = peer("oxigraph")
    subprocess.run([program, "load", "-l", store, "-f", turtle], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "serve-read-only", "-l", store, "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "Listening" in wait_for(server.stderr.readline)
            yield f"http://127.0.0.1:{port}/query"
        finally:
            server.terminate()


def test_one_query_joins_our_datasets_with_the_contributions_on_another_server(desk):
    datasets = dataset(1, of=1), dataset(2, of=2), dataset(3, of=3)
    export = desk.path / "orkg.ttl"
    theirs = desk.site.write("theirs.jsonl", [paper(1), paper(2), paper(4), *datasets])
    desk.run("orkg", "export", theirs, "-o", export, "--base-iri", "https://other.example/")
    as_typed = export.read_text().replace(f'"{doi(1)}"', f'"{doi(1).upper()}"')
    export.write_text(as_typed + PROBLEM)
    # Here the second paper is not held, and ORKG lacks the third.
    desk.publish(paper(1), paper(3), *datasets)
    question = (SHIPPED / "orkg-contributions.rq").read_text(encoding="utf-8")
    assert question.count("SERVICE") == question.count(f"SERVICE {PUBLIC_ENDPOINT}") == 1

    with sparql_server(export) as endpoint:
        (desk.path / "questions").mkdir()
        (desk.path / "questions/local.rq").write_text(
            question.replace(PUBLIC_ENDPOINT, f"<{endpoint}>")
        )
        assert "federation" in desk.run("query", "--saved", "local", status=2).err
        desk.configure(more=f'[server]\nfederation = ["{endpoint}"]')
        answer = desk.run("query", "--saved", "local", "-f", "csv").out

    ours = "http://localhost:8000/dataset/"
    assert list(csv.reader(io.StringIO(answer)))[1:] == [
        [ours + uuid(1), iri(1), f"{iri(1)}#contribution", "Contribution 1", "Tide prediction"],
        [ours + uuid(2), iri(2), f"{iri(2)}#contribution", "Contribution 1", ""],
    ]
