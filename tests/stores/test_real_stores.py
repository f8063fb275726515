"""Virtuoso and Oxigraph, loaded and served through us. One file, so that each starts only once."""

import os
import signal
import subprocess
import threading
from contextlib import ExitStack, closing
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import quote

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.pipeline.options import no_progress
from scholarcat.sparql.questions import SHIPPED
from scholarcat.stores import live_graph, loading
from scholarcat.stores.client import PASSWORD, StoreClient
from scholarcat.stores.dumps import folder_dump
from scholarcat.stores.live_graph import LiveFollower, Register, live_load
from scholarcat.stores.loading import Loader
from scholarcat.stores.results import StoreDownError, StoreTimeoutError
from scholarcat.workspace.switching import required_release
from tests.curation import workspaces as known
from tests.stores.programs import LOGIN, MOST_ROWS, oxigraph, relay_to, unspoilt, virtuoso
from tests.stores.samples import BASE, ODD_DOI, numbered, sample_records, write_parts
from tests.support import COMMAND, run
from tests.web.graphs import triples_of
from tests.web.servers import DEEPLY_NESTED, Server, serving, wait_for

TSV_OR_TRIPLES = "text/tab-separated-values, application/n-triples"
SECRET_GRAPH = "urn:test:private"
SECRET = "<urn:test:owner> <urn:test:says> <urn:test:hidden> .\n"


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    """By name, a function that gives the store's address. They start while the sample is built."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for name, value in LOGIN.items():
            patch.setenv(name, value)
        yield {
            start.__name__: stack.enter_context(start(tmp_path_factory.mktemp("store")))
            for start in (oxigraph, virtuoso)
        }


@pytest.fixture(scope="module")
def sample(addresses, tmp_path_factory):
    records = sample_records(tmp_path_factory.mktemp("records"))
    settings = f'[catalog]\nbase_iri = "{BASE}"\n[institution]\nror = ["{LUXEMBOURG}"]'
    return known.workspace(tmp_path_factory.mktemp("sample"), records, settings=settings)


@pytest.fixture(scope="module")
def embedded(sample):
    with serving("-w", sample, "--workers", 1, "--memory-copy-mb", 0) as server:
        yield server


class Running(NamedTuple):
    name: str
    url: str
    client: StoreClient


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def store(request, addresses, embedded):
    url = addresses[request.param]()
    with closing(StoreClient.at(url)) as client:
        client.find_endpoints()
        client.add(SECRET_GRAPH, SECRET.encode(), 60)
        yield Running(request.param, url, client)


class Served(NamedTuple):
    server: Server
    relay: object


@pytest.fixture(scope="module")
def served(store, sample):
    result = run("load", store.url, "-w", sample)
    assert f"{required_release(sample).manifest.triples:,} triples are now live" in result.stderr
    limits = "--workers", 1, "--cache-mb", 0, "--max-result-mb", 1
    with relay_to(store.url) as relay, serving("--endpoint", relay.url, *limits) as server:
        yield Served(server, relay)


@pytest.fixture
def ours(served):
    yield served.server
    served.relay.spoil = unspoilt


class Desk:
    """Loads into a catalogue of the test's own, in small chunks, through a relay."""

    def __init__(self, store, relay, folder):
        self.relay, self.folder, self.told = relay, folder, []
        self.catalogue = f"t{os.urandom(4).hex()}"
        self.register = Register(store.client, self.catalogue)

    def parts(self, lines, **stated):
        return write_parts(self.folder / os.urandom(4).hex(), lines, **stated)

    def load(self, lines, **stated):
        return self.load_folder(self.parts(lines, **stated))

    def load_folder(self, folder):
        with closing(StoreClient.at(self.relay.url)) as client:
            loader = Loader(Register(client, self.catalogue), no_progress, self.told.append)
            return loader.load(folder_dump(str(folder)))

    def titles_in(self, load):
        rows = self.register.client.rows("SELECT ?o { ?s ?p ?o }", self.register.graph_of(load), 60)
        return sorted(row["o"].value for row in rows)

    def live_titles(self):
        return self.titles_in(live_load(self.register.loads()))

    def sizes(self):
        return [len(self.titles_in(load)) for load in self.register.loads()]

    def at_chunk(self, text, action):
        """Let `action(body)` decide on the next request that holds this text."""

        def spoil(_method, _path, body):
            if text.encode() not in body:
                return body
            self.relay.spoil = unspoilt
            return action(body)

        self.relay.spoil = spoil


@pytest.fixture
def desk(store, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "CHUNK_BYTES", 500)
    monkeypatch.setattr(loading, "WAITS", (0, 0, 0))
    monkeypatch.setattr(live_graph, "GRACE", timedelta(0))
    with relay_to(store.url) as relay:
        yield Desk(store, relay, tmp_path)


def titles(count, word="Work"):
    return sorted(f"{word} {number}" for number in range(count))


# Loading


def test_chunks_are_sent_again_after_passing_faults(desk):
    faults = [503, None, 500]
    desk.relay.spoil = lambda _m, _p, body: faults.pop() if faults and b'k 12"' in body else body
    assert desk.load(numbered(30)).triples == 30
    assert desk.live_titles() == titles(30)
    assert len([line for line in desk.told if "trying again" in line]) == 3


def test_the_same_content_is_loaded_again_only_if_the_store_lost_some(desk, store):
    first = desk.load(numbered(4))
    assert not desk.load(numbered(4)).is_new
    store.client.delete(first.graph, 60)
    assert desk.load(numbered(4)).is_new
    assert desk.live_titles() == titles(4)


def test_a_failed_load_leaves_the_live_graph_and_no_triples(desk):
    desk.load(numbered(2, "Old"))
    desk.at_chunk('"Work 12"', lambda _body: 204)
    with pytest.raises(ScholarcatError, match="triples where 30 were expected"):
        desk.load(numbered(30))
    desk.relay.spoil = lambda _m, _p, body: 503 if b'"Work 12"' in body else body
    with pytest.raises(StoreDownError):
        desk.load(numbered(30))
    desk.relay.spoil = unspoilt
    folder, other = desk.parts(numbered(4)), desk.parts(numbered(4, "Other"))
    (other / "part-1.nt.gz").replace(folder / "part-1.nt.gz")
    with pytest.raises(ScholarcatError, match=r"part-1\.nt\.gz .* is damaged"):
        desk.load_folder(folder)
    assert desk.live_titles() == titles(2, "Old")
    assert desk.sizes() == [2, 0, 0, 0]


@pytest.mark.parametrize(("ending", "left"), [(signal.SIGKILL, 15), (signal.SIGTERM, 0)])
def test_an_interrupted_load_leaves_the_live_graph_as_it_was(desk, ending, left):
    desk.load(numbered(2, "Old"))
    folder, reached, ended = desk.parts(numbered(30)), threading.Event(), threading.Event()

    def hang(_body):
        reached.set()
        ended.wait(120)

    desk.at_chunk('"Work 29"', hang)
    command = [
        *COMMAND,
        "load",
        desk.relay.url,
        folder,
        "--base-iri",
        BASE,
        "--catalogue",
        desk.catalogue,
    ]
    with subprocess.Popen(command) as process:
        assert reached.wait(120)
        process.send_signal(ending)
    ended.set()
    assert process.returncode != 0
    assert desk.live_titles() == titles(2, "Old")
    assert desk.sizes() == [2, left]

    abandoned = desk.register.loads()[-1]
    desk.load_folder(folder)
    assert desk.live_titles() == titles(30)
    assert (desk.sizes(), desk.titles_in(abandoned)) == ([30], [])


def test_of_two_loads_at_once_the_later_one_stays_live(desk):
    def overtake(body):
        desk.load(numbered(3, "Later"))
        return body

    desk.at_chunk('"Work 12"', overtake)
    with pytest.raises(ScholarcatError, match="another load"):
        desk.load(numbered(30))
    assert desk.live_titles() == titles(3, "Later")
    rows = desk.register.client.rows("SELECT ?g { GRAPH ?g { ?s ?p 'Work 12' } }", None, 60)
    assert not [row for row in rows if desk.catalogue in row["g"].value]


def test_a_replaced_graph_stays_for_its_readers_and_goes_with_the_same_load(desk, monkeypatch):
    desk.load(numbered(1))
    being_read, meanwhile = LiveFollower(desk.register).current(), []
    monkeypatch.setattr(loading, "wait_for_readers", lambda: meanwhile.append(desk.sizes()))
    desk.load(numbered(3))
    assert meanwhile == [[1, 3]]
    assert (desk.sizes(), desk.titles_in(being_read.load)) == ([3], [])
    with pytest.raises(StoreDownError, match="removed"):
        being_read.confirm()


def test_equal_values_may_become_one_but_nothing_else_may_go_missing(desk, store):
    values = [("1.50", "decimal"), ("1.5", "decimal"), ("1", "integer"), ("1.0", "decimal")]
    xsd = "http://www.w3.org/2001/XMLSchema#"
    lines = [f'<urn:s> <urn:p> "{value}"^^<{xsd}{kind}> .\n' for value, kind in values]
    lines += ['<urn:s> <urn:p> "<html> is no page" .\n', *numbered(5)]
    assert desk.load(lines).triples == {"oxigraph": 9, "virtuoso": 8}[store.name]
    desk.at_chunk("no page", lambda body: body.replace(lines[4].encode(), b""))
    with pytest.raises(ScholarcatError, match="were expected"):
        desk.load(lines, base_iri="http://localhost:8001/")


def test_a_store_that_does_not_say_its_name_needs_its_endpoints(desk, store):
    query, graph_store = (
        one.replace(store.url, desk.relay.url) for one in store.client.endpoints[:2]
    )
    desk.relay.spoil = lambda method, _path, body: 200 if method == "HEAD" else body
    with pytest.raises(InputError, match="--graph-store"):
        desk.load(numbered(3))
    arguments = desk.parts(numbered(3)), "--catalogue", desk.catalogue
    known.output("load", query, *arguments, "--base-iri", BASE, "--graph-store", graph_store)
    assert desk.live_titles() == titles(3)


def test_a_wrong_password_is_named_but_not_shown(addresses, tmp_path):
    folder, login = write_parts(tmp_path, numbered(2)), os.environ | {PASSWORD: "hunter2"}
    result = run(
        "load",
        addresses["virtuoso"](),
        folder,
        "--base-iri",
        BASE,
        "--catalogue",
        "other",
        env=login,
    )
    assert (result.returncode, PASSWORD in result.stderr) == (1, True)
    assert "hunter2" not in result.stderr


# Serving

LUXEMBOURG = "https://ror.org/036x5ad56"
ARGUMENTS = {
    "authors": [{"work": known.SCHEDULING_PAPER}],
    "cited-by": [{"work": known.GAUGES}, {"work": known.TIDES}],
    "dataset-papers": [{}, {"paper": known.TIDES}, {"dataset": "10.57702/dwleoyae"}],
    "files": [{"dataset": known.GAUGES_ID}],
    "funded-works": [{}, {"funder": known.FUNDER}, {"grant": "G-1"}],
    "funders-by-organisation": [{"organisation": LUXEMBOURG}],
    "open-access-by-organisation": [{"organisation": LUXEMBOURG, "since": "2023"}],
    "venues-by-organisation": [{"organisation": LUXEMBOURG, "until": "2030"}],
    "licensed-datasets": [{}, {"topic": "TIDE"}],
    "on-topic": [{"topic": "Data"}, {"topic": 'ÉBB "'}],
    "orkg-problem-datasets": [{"problem": "tide"}, {"problem": "r3"}],
    "output-by-organisation": [{"organisation": LUXEMBOURG, "since": "2023"}],
    "people-named": [{"name": "Mar"}],
    "references": [{"work": "W1"}],
    "works-by-organisation": [{"organisation": LUXEMBOURG}, {"organisation": known.FUNDER}],
    "works-by-person": [{"person": known.VELTEN}],
}
FEDERATED = "orkg-contributions"


@pytest.mark.parametrize("name", sorted({one.stem for one in SHIPPED.iterdir()} - {FEDERATED}))
def test_a_saved_question_gives_the_rows_of_the_embedded_store(ours, embedded, name):
    for arguments in ARGUMENTS.get(name, [{}]):
        asked = {f"p.{key}": value for key, value in arguments.items()}
        expected, found = (
            server.get("query", question=name, format="csv", **asked).text.splitlines()
            for server in (embedded, ours)
        )
        assert len(expected) > 1
        assert found == expected


def outcome(response):
    return (
        response.status_code,
        response.headers["content-type"],
        sorted(response.text.splitlines()),
    )


QUERIES = rf"""
SELECT (COUNT(*) AS ?n) {{ ?s ?p ?o }}
SELECT * {{ <{known.TIDES}> (dct:creator|dct:contributor)/foaf:name ?näme }}
SELECT ?n {{ [ dct:title '''Waves''' ; dct:creator _:a ] . _:a foaf:name $n }} # SERVICE
SELECT DISTINCT (?p-1 AS ?q) {{ ?r schema:position ?p FILTER(?p<4&&?p>1) }}
SELECT ?w {{ ?w dct:title 'Ébb "and" flow \\u0041 \U0001F600' }}
BASE <{known.TIDES}> PREFIX d: <//doi.org/> ASK {{ <waves> cito:cites d:10.5555\/tides }}
ASK {{ ?s a dcat:Nothing }}
SELECT ?n {{ ?p foaf:familyName ?n FILTER (?n < "M") }}
SELECT ?n {{ ?p foaf:name ?n FILTER ("M" <= ?n && ?n < "P") }}
SELECT ?y {{ ?w scholarcat:year ?y }} GROUP BY ?y HAVING (?y > 2019)
SELECT * {{ ?w scholarcat:year ?y FILTER (?y > 2019) }}
SELECT ?w {{ ?w scholarcat:sortDate ?d FILTER (?d <= "2020-12-31"^^xsd:date) }}
SELECT ?w {{ ?w dct:title "Waves"^^xsd:string, ?t FILTER (DATATYPE(?t) = xsd:string) }}
DESCRIBE <{known.TIDES}>
DESCRIBE ?file {{ <{known.GAUGES}> dcat:distribution ?file }}
CONSTRUCT WHERE {{ ?w dcat:temporalResolution "P1M2DT10S"^^xsd:duration, ?step }}
SELECT DISTINCT (DATATYPE(?step) AS ?type) {{ ?w dcat:temporalResolution ?step }}
DESCRIBE * {{ ?w cito:corrects ?x }}
CONSTRUCT WHERE {{ ?w dct:title "Waves" ; dct:creator ?c }}
CONSTRUCT {{ ?w <urn:x> ?t, ?none . ?t <urn:y> 5 }} {{ ?w dct:type ?t }} ORDER BY ?w LIMIT 3
SELECT * {{ ?s ?p }}
INSERT DATA {{ <urn:a> <urn:b> <urn:c> }}
DEFINE input:default-graph-uri <{SECRET_GRAPH}> SELECT * {{ ?s ?p ?o }}
"""
PEEKS = f"""
SELECT * {{ GRAPH ?g {{ ?s ?p ?o }} }}
ASK {{ GRAPH <{SECRET_GRAPH}> {{ ?s ?p ?o }} }}
SELECT * FROM <{SECRET_GRAPH}> {{ ?s ?p ?o }}
SELECT * FROM NAMED <{SECRET_GRAPH}> {{ GRAPH ?g {{ ?s ?p ?o }} }}
SELECT * {{ {{ ?s a dcat:Catalog }} UNION {{ GRAPH ?g {{ ?s ?p ?o }} }} }}
SELECT * {{ <urn:test:owner> <urn:test:says>+ ?o }}
SELECT * {{ {{ SELECT * {{ <urn:test:owner> ?p ?o }} LIMIT 1 }} }}
SELECT * {{ ?s a dcat:Catalog FILTER EXISTS {{ <urn:test:owner> ?p ?o }} }}
DESCRIBE <urn:test:owner> <urn:scholarcat:main>
"""


def test_queries_give_what_the_embedded_store_gives(ours, embedded):
    for text in QUERIES.strip().splitlines():
        expected, found = (outcome(one.query(text, TSV_OR_TRIPLES)) for one in (embedded, ours))
        assert found == expected, text
    text = (
        "SELECT ?title ?unbound { ?w cito:cites [ dct:title ?title ; prism:doi '10.5555/tides' ] }"
    )
    for format in ("json", "xml", "csv", "turtle"):
        assert outcome(ours.query(text, format=format)) == outcome(
            embedded.query(text, format=format)
        )
    assert ours.query(DEEPLY_NESTED).status_code == 400
    assert ours.query("ASK {}").json()["boolean"]


def test_visitors_see_no_other_graph(ours, embedded, store):
    assert store.client.rows("ASK { <urn:test:owner> ?p ?o }", SECRET_GRAPH, 60)
    for text in PEEKS.strip().splitlines():
        expected, found = (outcome(one.query(text, TSV_OR_TRIPLES)) for one in (embedded, ours))
        assert (found[0], found) == (200, expected), text
    for name in ("default-graph-uri", "named-graph-uri"):
        text = "ASK { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
        assert ours.query(text, **{name: SECRET_GRAPH}).json()["boolean"] is False
    for iri in ("urn:test:owner", "urn:test:says", "urn:test:hidden", "bif:contains"):
        assert ours.get("describe", iri=iri).status_code == 404


def test_extensions_never_reach_the_store(ours, served):
    sent = []
    served.relay.spoil = lambda _method, _path, body: sent.append(body) or body
    for text in (
        f"SELECT * {{ SERVICE <{served.relay.url}marker> {{ ?s ?p 'marker' }} }}",
        "SELECT (<bif:length>('marker') AS ?n) {}",
        "PREFIX x: <sql:> ASK { FILTER (false && x:marker()) }",
        "SELECT * { ?s dct:title ?t . ?t <bif:contains> 'marker' }",
        "SELECT ('marker'^^rdf:XMLLiteral AS ?x) {}",
    ):
        assert ours.query(text).status_code in (400, 403), text
    assert ours.get("query", question=FEDERATED, format="csv").status_code == 403
    assert not [body for body in sent if b"marker" in body or b"SERVICE" in body]
    assert ours.query("ASK { ?s ?p 'marker' }").status_code == 200
    assert [body for body in sent if b"marker" in body]


def test_a_result_is_whole_or_refused(ours, store):
    for form in ("SELECT ?p", "CONSTRUCT { ?s ?p ?o }"):
        text = f"{form} {{ ?s ?p ?o }} LIMIT {MOST_ROWS + 1}"
        response = ours.query(text, TSV_OR_TRIPLES)
        if store.name == "virtuoso":
            assert (response.status_code, "ResultSetMaxRows" in response.text) == (422, True)
        else:
            assert len(response.text.splitlines()) > MOST_ROWS
    assert len(ours.rows(f"SELECT ?p {{ ?s ?p ?o }} LIMIT {MOST_ROWS}")) == MOST_ROWS
    for length in (2_000, 6_000):
        large = ours.query(f"SELECT ('{'x' * length}' AS ?text) ?s {{ ?s ?p ?o }} LIMIT 1000")
        assert (large.status_code, "max_result_mb" in large.text) == (422, True)


@pytest.mark.parametrize(
    ("window", "complaint"),
    [
        ("OFFSET 1", "a LIMIT beside each OFFSET"),
        (f"LIMIT {2**32 + 1}", "their sum"),
        ("LIMIT 20000", "MaxSortedTopRows"),
    ],
)
def test_a_sorted_slice_is_whole_or_refused(ours, embedded, store, window, complaint):
    rows = f"SELECT ?n {{ VALUES ?n {{ 1 2 3 }} ?s a dcat:Catalog }} ORDER BY ?n {window}"
    for text in (rows, f"SELECT (COUNT(*) AS ?count) {{ {rows} }}"):
        if store.name == "virtuoso":
            response = ours.query(text)
            assert (response.status_code, complaint in response.text) == (422, True)
        else:
            assert ours.rows(text) == embedded.rows(text)


def test_virtuosos_partial_result_is_no_answer(addresses, monkeypatch):
    monkeypatch.setattr("scholarcat.stores.client._SLACK_SECONDS", 120)
    endless = (
        "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i FILTER (STR(?a) = CONCAT(STR(?d), STR(?g))) }"
    )
    with closing(StoreClient.at(addresses["virtuoso"]())) as client:
        client.find_endpoints()
        with pytest.raises(StoreTimeoutError, match="stopped the query"):
            client.rows(endless, None, 1)


def test_look_ups_give_what_the_embedded_store_gives(ours, embedded):
    paths = (
        "",
        "sparql",
        f"doi/{quote(ODD_DOI)}",
        known.SCHEDULING_PAPER.replace("https://doi.org/", "doi/"),
        known.GAUGES.removeprefix(BASE),
        known.VELTEN.replace("https://orcid.org/", "orcid/"),
        "openalex/W1",
        "doi/10.5555/moon",
        "describe?iri=http://purl.org/dc/terms/title",
    )
    for path in paths:
        expected, found = (one.get(path, "application/n-triples") for one in (embedded, ours))
        assert (expected.status_code, found.status_code) == (200, 200), path
        assert triples_of(found) == triples_of(expected), path
    assert 'rel="describes"' in found.headers["link"]
    assert ours.get("doi/10.5555/nothing", "text/html").status_code == 404
    assert ours.get("catalog", page=2).status_code == 404


def test_what_needs_a_release_is_explained(ours):
    for path in ("search?q=tide", "dump.ttl", "query", "quality", "doi/10.5555/tides?format=html"):
        response = ours.get(path)
        assert (response.status_code, "external store" in response.text) == (501, True), path
    assert "/sparql" in ours.get("", "text/html").text
    assert '"Tide tables"' in ours.get("doi/10.5555/tides", "text/html,*/*;q=0.8").text


def test_a_store_that_is_down_is_reported_until_it_is_back(ours, served):
    for fault, status in ((None, 503), (500, 502), (200, 502)):
        served.relay.spoil = lambda *_request, fault=fault: fault
        for response in (ours.query("ASK {}"), ours.get("doi/10.5555/tides")):
            assert (response.status_code, response.text[:9]) == (status, "The store")
    wait_for(lambda: ours.get("health").status_code == 503)
    served.relay.spoil = unspoilt
    wait_for(lambda: ours.health()["status"] == "ok")
    assert ours.query("ASK {}").json()["boolean"]


def test_the_server_follows_a_new_load(ours, store, tmp_path, monkeypatch):
    """This one comes last, as it replaces the sample."""
    monkeypatch.setattr(live_graph, "GRACE", timedelta(0))
    text = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
    before = ours.query(text).headers["etag"]
    known.output("load", store.url, write_parts(tmp_path, numbered(6)), "--base-iri", BASE)
    wait_for(lambda: ours.health()["triples"] == 6)
    assert ours.rows(text) == [{"n": "6"}]
    assert ours.query(text).headers["etag"] != before
    assert '"Work 5"' in ours.get("work/5").text
