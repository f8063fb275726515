"""Time the SPARQL endpoint, cache off, against rdflib-endpoint and Oxigraph's own server.

All three hold the same graph and run at once. Each query goes to them in turn, so that other
load on the machine falls on all alike, and their answers must agree. The peers are installed
under `.peers/` on the first run.
"""

import argparse
import http.client
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from shutil import copytree
from urllib.parse import urlencode

import psutil
from inflate import CORPUS
from measuring import SCHOLARCAT
from measuring import measure as run
from peers import installed
from pyoxigraph import RdfFormat, parse

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.workspace.switching import required_release

HOST = "127.0.0.1"
ADDRESS = "--host", HOST, "--port", "{port}"
PATIENCE_SECONDS = 1800
IDLE_SHARE = 0.05

# A worker loads its copy of the graph after its first query, and there are two kinds of copy.
FIRST_QUERIES = ("ASK {}", "SELECT * { ?it a ?class } LIMIT 1")
# The subjects of the queries about one thing: the first that the graph has of each kind.
SUBJECTS = {
    "$work": """SELECT ?it { ?it cito:cites ?cited ; dct:creator ?author }
        GROUP BY ?it HAVING (COUNT(DISTINCT ?author) = 5) ORDER BY ?it LIMIT 1""",
    "$person": """SELECT ?it { ?work dct:creator ?it FILTER STRSTARTS(STR(?it), "https://orcid") }
        GROUP BY ?it HAVING (COUNT(*) = 3) ORDER BY ?it LIMIT 1""",
}
QUERIES = {
    "one paper's statements": "CONSTRUCT WHERE { $work ?property ?value }",
    "one paper's authors in order": """SELECT ?position ?name {
        $work pro:isDocumentContextFor ?role .
        ?role schema:position ?position ; pro:isHeldBy ?author . ?author foaf:name ?name
    } ORDER BY ?position""",
    "one person's works": """SELECT ?work ?title ?issued {
        ?work dct:creator $person ; dct:title ?title OPTIONAL { ?work dct:issued ?issued }
    }""",
    "works by year and type": """SELECT ?year ?type (COUNT(*) AS ?works) {
        ?work dct:issued ?issued ; dct:type ?type BIND (SUBSTR(STR(?issued), 1, 4) AS ?year)
    } GROUP BY ?year ?type""",
    "a word in titles": """SELECT ?work ?title {
        ?work a dcat:Dataset ; dct:title ?title FILTER CONTAINS(LCASE(?title), "learning")
    }""",
    "the newest works": """SELECT ?work ?title ?issued {
        ?work a dcat:Dataset ; dct:issued ?issued ; dct:title ?title
    } ORDER BY DESC(STR(?issued)) ?work LANG(?title) LIMIT 50""",
    "commonest subjects": """SELECT ?subject (COUNT(*) AS ?works) {
        ?work dct:subject ?subject
    } GROUP BY ?subject ORDER BY DESC(?works) ?subject LIMIT 20""",
    "works by authors' country": """SELECT ?country (COUNT(DISTINCT ?work) AS ?works) {
        ?role pro:relatesToOrganization ?institution . ?institution dct:spatial ?country .
        ?work pro:isDocumentContextFor ?role
    } GROUP BY ?country""",
    "works by access rights": """SELECT ?rights (COUNT(*) AS ?works) {
        ?work a dcat:Dataset OPTIONAL { ?work dct:accessRights ?rights }
    } GROUP BY ?rights""",
    "CSV files with licences": """SELECT ?work ?url ?licence {
        ?file dct:format <http://publications.europa.eu/resource/authority/file-type/CSV> ;
            dcat:accessURL ?url ; dct:license ?licence .
        ?work dcat:distribution ?file
    }""",
    "citations within the catalogue": """SELECT ?citing ?cited {
        ?cited a dcat:Dataset . ?citing cito:cites ?cited
    }""",
    "works by funder": """SELECT ?funder ?name (COUNT(*) AS ?works) {
        ?work frapo:hasFundingAgency ?funder . ?funder foaf:name ?name
    } GROUP BY ?funder ?name""",
    "works on a subject": """SELECT DISTINCT ?work ?title {
        ?subject skos:prefLabel ?label FILTER (LCASE(STR(?label)) = "machine learning")
        ?work dct:subject ?subject ; dct:title ?title
    }""",
    "the most cited works": """SELECT ?work ?source ?date ?citations {
        ?work c4o:hasGlobalCitationFrequency ?count .
        ?count c4o:hasGlobalCountValue ?citations ; c4o:hasGlobalCountSource ?source .
        ?count c4o:hasGlobalCountDate ?day BIND (SUBSTR(STR(?day), 1, 10) AS ?date)
    } ORDER BY DESC(?citations) ?count LIMIT 20""",
    "works by venue": """SELECT ?venue ?title (COUNT(*) AS ?works) {
        ?work frbr:partOf ?venue . ?venue dct:title ?title
    } GROUP BY ?venue ?title""",
    "people without an ORCID": """SELECT (COUNT(*) AS ?people) {
        ?person a foaf:Person FILTER (!STRSTARTS(STR(?person), "https://orcid.org/"))
    }""",
    "datasets without a licence": """SELECT ?dataset ?title {
        ?dataset dct:type dctype:Dataset ; dct:title ?title
        FILTER NOT EXISTS { ?dataset dct:license ?licence }
    }""",
    "corrections of works not held": """SELECT ?correction ?work {
        ?correction cito:corrects ?work FILTER NOT EXISTS { ?work a dcat:Dataset }
    }""",
}


class Endpoint:
    def __init__(self, process: subprocess.Popen[bytes], port: int, path: str) -> None:
        self._process, self._port, self._path = process, port, path

    def get(self, path: str, accept: str = "*/*") -> tuple[float, bytes]:
        """Give the seconds from sending the request to its answer's last byte, and the answer."""
        with closing(self._connect()) as connection:
            start = time.perf_counter()
            connection.request("GET", path, headers={"Accept": accept})
            response = connection.getresponse()
            body = response.read()
            seconds = time.perf_counter() - start
        if response.status != http.HTTPStatus.OK:
            sys.exit(f"{self._process.args!r} answered {response.status}: {body[:500]!r}")
        return seconds, body

    def ask(self, query: str) -> tuple[float, bytes]:
        used = (f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items() if name in query)
        accept = "text/turtle" if is_graph(query) else "application/sparql-results+json"
        return self.get(f"{self._path}?{urlencode({'query': ''.join(used) + query})}", accept)

    def wait_until_idle(self) -> None:
        """What a server still loads in the background would slow the others too."""
        server = psutil.Process(self._process.pid)
        family = [server, *server.children(recursive=True)]
        before = -1.0
        while (used := sum(sum(one.cpu_times()[:2]) for one in family)) - before > IDLE_SHARE:
            before = used
            time.sleep(1)

    def _connect(self) -> http.client.HTTPConnection:
        """Wait for the server to listen."""
        connection = http.client.HTTPConnection(HOST, self._port, timeout=PATIENCE_SECONDS)
        while self._process.poll() is None:
            try:
                connection.connect()
                return connection
            except ConnectionRefusedError:
                time.sleep(0.2)
        sys.exit(f"{self._process.args!r} ended with status {self._process.returncode}")


def is_graph(query: str) -> bool:
    return query.startswith("CONSTRUCT")


@contextmanager
def serving(path: str, *command: object) -> Iterator[Endpoint]:
    """Run a server whose command has `{port}` for its port."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    words = [str(word).replace("{port}", str(port)) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield Endpoint(process, port, path)
        finally:
            process.terminate()


def peer(name: str) -> Path:
    return installed(name) / name


def start_ours(*what: object) -> AbstractContextManager[Endpoint]:
    return serving("/sparql", *SCHOLARCAT, "serve", *what, "--cache-mb", 0, *ADDRESS)


def start_oxigraph(store: Path) -> AbstractContextManager[Endpoint]:
    run(peer("oxigraph"), "optimize", "--location", store)
    address = "--bind", f"{HOST}:{{port}}"
    return serving("/query", peer("oxigraph"), "serve-read-only", "--location", store, *address)


def start_all(records: Path, stack: ExitStack) -> dict[str, Endpoint]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    graph, store = folder / "graph.nt", folder / "store"
    ours = stack.enter_context(start_ours(records))
    graph.write_bytes(ours.get("/dump.nt")[1])
    rdflib = stack.enter_context(serving("/", peer("rdflib-endpoint"), "serve", *ADDRESS, graph))
    run(peer("oxigraph"), "load", "--file", graph, "--location", store)
    oxigraph = stack.enter_context(start_oxigraph(store))
    return settled({"scholarcat": ours, "oxigraph": oxigraph, "rdflib-endpoint": rdflib})


def settled(endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
    for endpoint in endpoints.values():
        for query in FIRST_QUERIES:
            endpoint.ask(query)
    for endpoint in endpoints.values():
        endpoint.wait_until_idle()
    return endpoints


def beside_oxigraph(workspace: Path, rounds: int) -> list[float]:
    """The sum of the queries' medians for a workspace's server, and for Oxigraph's own."""
    with tempfile.TemporaryDirectory() as folder:
        store = copytree(required_release(workspace).store_path, Path(folder, "store"))
        with start_oxigraph(store) as oxigraph, start_ours("--workspace", workspace) as ours:
            endpoints = settled({"scholarcat": ours, "oxigraph": oxigraph})
            medians = [measure(endpoints, one, rounds)[1] for one in with_subjects(ours).values()]
    return [sum(column) for column in zip(*medians, strict=True)]


def with_subjects(endpoint: Endpoint) -> dict[str, str]:
    queries = QUERIES
    for placeholder, search in SUBJECTS.items():
        (row,) = json.loads(endpoint.ask(search)[1])["results"]["bindings"]
        iri = f"<{row['it']['value']}>"
        queries = {name: query.replace(placeholder, iri) for name, query in queries.items()}
    return queries


def rows_of(query: str, body: bytes) -> Counter[object]:
    """Without datatypes, which the stores rewrite in different ways."""
    if is_graph(query):
        return Counter((one.predicate, one.object.value) for one in parse(body, RdfFormat.TURTLE))
    rows = json.loads(body)["results"]["bindings"]
    return Counter(frozenset((name, term["value"]) for name, term in row.items()) for row in rows)


def measure(endpoints: dict[str, Endpoint], query: str, rounds: int) -> tuple[int, list[float]]:
    """Give the number of rows and each server's median time. A first round warms them up."""
    answers = {name: rows_of(query, one.ask(query)[1]) for name, one in endpoints.items()}
    expected = answers["scholarcat"]
    if not expected or any(answer != expected for answer in answers.values()):
        sizes = {name: answer.total() for name, answer in answers.items()}
        sys.exit(f"The answers are empty or differ, with {sizes} rows, for:\n{query}")
    times: dict[str, list[float]] = {name: [] for name in endpoints}
    order = list(endpoints)
    for _ in range(rounds):
        for name in order:
            times[name].append(endpoints[name].ask(query)[0])
        order.append(order.pop(0))
    return expected.total(), [statistics.median(seconds) for seconds in times.values()]


def report(endpoints: dict[str, Endpoint], rounds: int) -> None:
    health = json.loads(endpoints["scholarcat"].get("/health")[1])
    print(f"{health['triples']:,} triples; medians of {rounds} rounds, in ms\n")
    print(f"| Query | Rows | {' | '.join(endpoints)} |\n|---|--:|--:|--:|--:|")
    medians = []
    for name, query in with_subjects(endpoints["scholarcat"]).items():
        rows, times = measure(endpoints, query, rounds)
        medians.append(times)
        print(f"| {name} | {rows:,} | {milliseconds(times)} |", flush=True)
    totals = [sum(column) for column in zip(*medians, strict=True)]
    speed_up = statistics.geometric_mean(rdflib / ours for ours, _, rdflib in medians)
    ceiling = statistics.geometric_mean(rdflib / bare for _, bare, rdflib in medians)
    print(f"| total | | {milliseconds(totals)} |\n")
    print(
        f"{speed_up:.1f} times as fast as rdflib-endpoint (geometric mean; oxigraph: {ceiling:.1f})"
    )
    print(f"{totals[0] / totals[1]:.2f} times the total time of oxigraph serve-read-only")


def milliseconds(times: list[float]) -> str:
    return " | ".join(f"{seconds * 1000:,.1f}" for seconds in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="?", type=Path, default=CORPUS)
    parser.add_argument("--rounds", type=int, default=6)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        report(start_all(arguments.records, stack), arguments.rounds)


if __name__ == "__main__":
    main()
