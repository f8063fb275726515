import pytest

from scholarcat.base.errors import InputError
from scholarcat.stores.client import checked_address, endpoints_of

ROOT = "http://localhost:1"


@pytest.mark.parametrize(
    ("path", "server", "query", "graph_store"),
    [
        ("", "Oxigraph/0.5", "/query", "/store"),
        ("/kg/query", "Oxigraph/0.5", "/kg/query", "/kg/store"),
        ("/kg/", "Virtuoso/07 (Linux)", "/kg/sparql", "/kg/sparql-graph-crud-auth"),
        ("/sparql-auth", "Virtuoso/07", "/sparql-auth", "/sparql-graph-crud-auth"),
        ("/store", "Oxigraph/0.5", "/query", "/store"),
        ("/kg/update/", "Oxigraph/0.5", "/kg/query", "/kg/store"),
        ("/sparql-graph-crud-auth", "Virtuoso/07", "/sparql", "/sparql-graph-crud-auth"),
        ("/ds/query", "nginx", "/ds/query", None),
    ],
)
def test_a_known_store_needs_only_its_address(path, server, query, graph_store):
    found = endpoints_of(ROOT + path, server, None)
    assert found[:2] == (ROOT + query, graph_store and ROOT + graph_store)


def test_named_endpoints_are_taken_as_they_are():
    assert endpoints_of(f"{ROOT}/q", "Virtuoso/07", f"{ROOT}/g")[:2] == (f"{ROOT}/q", f"{ROOT}/g")


def test_the_root_of_a_known_store_is_never_its_query_endpoint():
    assert endpoints_of(ROOT, "Virtuoso/07", f"{ROOT}/g")[:2] == (f"{ROOT}/sparql", f"{ROOT}/g")


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:7878",
        "ftp://localhost/hunter2",
        "http://localhost:99999/",
        "http://dba:hunter2@localhost/",
        "http://dba:hunter2/@localhost/",
        "http://localhost/?key=hunter2",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(InputError) as refusal:
        checked_address(address)
    assert "hunter2" not in str(refusal.value)
