from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Store

from scholarcat.base.errors import RefusalError
from scholarcat.sparql.federation import check_federation
from tests.web.servers import serving_release

BASE = "https://catalogue.example/"
FAR = "https://far.example/"
# Each names the endpoint URL + "sparql".
SPELLINGS = [
    "SELECT * { SERVICE <URLsparql> { ?s ?p ?o } }",
    "SELECT*{sErViCe<URLsparql>{?s ?p ?o}}",
    "SELECT * { SERVICE SILENT <URLsparql> { ?s ?p ?o } }",
    "SELECT * { SERVICESILENT<URLsparql>{ ?s ?p ?o } }",
    "SELECT * { SERVICE # <urn:other> {\n <URLsparql> # }\r { ?s ?p ?o } }",
    r"SELECT * { SERVICE <URL\u0073parql> { ?s ?p ?o } }",
    "PREFIX far: <URL> SELECT * { SERVICE far:sparql { ?s ?p ?o } }",
    "PREFIX far: <urn:x> PREFIX far: <URLsparql> SELECT * { SERVICEfar:{ ?s ?p ?o } }",
    "PREFIX : <URLsparql> SELECT * { SERVICE:{ ?s ?p ?o } }",
    "BASE <URL> SELECT * { SERVICE <sparql> { ?s ?p ?o } }",
    "SELECT * { OPTIONAL { ?a ?b 1SERVICE <URLsparql> { ?s ?p ?o } } }",
    "SELECT * { OPTIONAL { ?a ?b trueSERVICE <URLsparql> { ?s ?p ?o } } }",
    "SELECT * { OPTIONAL { ?a ?b dct:a.b.SERVICE <URLsparql> { ?s ?p ?o } } }",
    "SELECT * { FILTER(1<2)SERVICE#>\n<URLsparql> { ?s ?p ?o } }",
    "SELECT * { BIND('#' AS ?service) SERVICE <URLsparql> { ?s ?p ?o } }",
    "ASK { FILTER EXISTS { SELECT * { SERVICE <URLsparql> { ?s ?p ?o } } } }",
]
INNOCENT = [
    'ASK { ?service dct:title "Bus service" }',
    "PREFIX ex: <urn:> ASK { ?s ex:service ex:SERVICE ; dcat:service $Service }",
    "PREFIX service: <urn:service:> ASK { GRAPH service:a { ?s a dcat:DataService } }",
    "ASK { # SERVICE <urn:a> { ?s ?p ?o }\n }",
    "ASK { ?s ?p '''\n SERVICE <urn:a> { ?s ?p ?o } ''', 'a'@x-service, _:service }",
    "SELECT ?service (COUNT(*) AS ?services) { ?service ?p <service:a> } GROUP BY ?service",
]


def is_refused(query, allowed=()):
    try:
        check_federation(query, BASE, allowed)
    except RefusalError:
        return True
    return False


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_service_is_refused_before_anything_is_sent(numbers, remote, spelling):
    response = numbers.query(spelling.replace("URL", remote.url))
    assert (response.status_code, "federation" in response.text) == (403, True)
    assert remote.requests == []


@pytest.mark.parametrize("keyword", [r"\u0053ERVICE", r"SER\U00000056ICE", "ſERVICE"])
def test_an_escaped_keyword_is_no_keyword(numbers, remote, keyword):
    assert numbers.query(f"ASK {{ {keyword} <{remote.url}> {{}} }}").status_code == 400
    assert remote.requests == []


@pytest.mark.parametrize("query", INNOCENT)
def test_the_word_is_harmless_elsewhere(numbers, query):
    assert numbers.query(query).status_code == 200
    assert not is_refused(query, [FAR])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_may_name_an_allowed_endpoint_and_no_other(spelling):
    query = spelling.replace("URL", FAR)
    assert not is_refused(query, [f"{FAR}sparql"])
    assert is_refused(query, [FAR, f"{FAR}sparql/", "urn:other", "urn:x"])


@pytest.mark.parametrize(
    "pattern",
    [
        "VALUES ?far { <URL> } SERVICE ?far {}",
        "SERVICE <URL> {} SERVICE <URLother> {}",
        "SERVICE <URL> { SERVICE <URLother> {} }",
        "BIND('SERVICE #' AS ?a) SERVICE <URLother> {} BIND('''\n<URL> {''' AS ?b)",
    ],
)
def test_an_allowed_endpoint_covers_for_no_other(pattern):
    assert is_refused(f"ASK {{ {pattern} }}".replace("URL", FAR), [FAR])


def test_a_query_that_passes_the_check_never_calls_out(remote):
    call = f"SERVICE <{remote.url}> {{}}"
    pieces = st.sampled_from(
        [
            call,
            call,
            "#",
            "\n",
            "\r",
            " ",
            ".",
            "'",
            "'''",
            "\\",
            "<",
            ">",
            "?s ?p ",
            "?o",
            "1",
            ":",
        ]
    )

    @given(st.lists(pieces, max_size=7))
    def check(parts):
        query = f"PREFIX : <urn:> ASK {{ {''.join(parts)} \n}}"
        with suppress(SyntaxError, RefusalError):
            check_federation(query, BASE, ())
            Store().query(query)
        assert remote.requests == []

    check()


def test_from_is_never_fetched(numbers, remote, tmp_path):
    file = tmp_path / "graph.nt"
    file.write_text("<urn:a> <urn:b> <urn:c> .\n")
    for graph in (remote.url, file.as_uri()):
        assert numbers.rows(f"SELECT * FROM <{graph}> {{ ?s ?p ?o }}") == []
        assert not numbers.query("ASK { ?s ?p ?o }", **{"default-graph-uri": graph}).json()[
            "boolean"
        ]
    assert remote.requests == []


def test_an_allowed_endpoint_is_asked_each_time(numbers_release, remote):
    allowed, broken = f"{remote.url}sparql", f"{remote.url}broken"
    with serving_release(numbers_release, workers=1, federation=[allowed, broken]) as server:
        query = "SELECT ?o { SERVICE <URL> { ?s ?p ?o } }"
        for _ in range(2):
            assert server.rows(query.replace("URL", allowed)) == [{"o": "far"}]
        assert server.query(query.replace("URL", f"{allowed}2")).status_code == 403
        assert server.query(query.replace("URL", broken)).status_code == 502
    assert remote.requests == ["/sparql", "/sparql", "/broken"]
