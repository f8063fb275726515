"""From a store's address to its two endpoints."""

from typing import NamedTuple

import httpx

from scholarcat.errors import InputError
from scholarcat.stores.credentials import PASSWORD, USER
from scholarcat.values.secrets import holds_secret

VIRTUOSO = "Virtuoso"

# By the name in the Server header: the paths for queries and for the Graph Store Protocol.
_PATHS = {VIRTUOSO: ("sparql", "sparql-graph-crud-auth"), "Oxigraph": ("query", "store")}
_QUERY_PATHS = ("query", "sparql", "sparql-auth")
_WRITING_PATHS = ("store", "update", "sparql-graph-crud", "sparql-graph-crud-auth")


class Endpoints(NamedTuple):
    query: str
    graph_store: str | None = None
    product: str = ""


def checked_address(text: str) -> str:
    """The messages do not repeat the address, which may hold a password."""
    try:
        url = httpx.URL(text)
        is_web_address = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        is_web_address = False
    if not is_web_address:
        raise InputError("a store's address looks like http://localhost:7878/")
    if holds_secret(text) or url.fragment:
        raise InputError(
            f"give the store's address without a password, `?` or `#`; {USER} and {PASSWORD} "
            "hold the login"
        )
    return str(url)


def endpoints_of(address: str, server: str, graph_store: str | None) -> Endpoints:
    """A known store is named by its root or any endpoint, another by that for queries."""
    product = server.partition("/")[0]
    if product not in _PATHS or (graph_store and httpx.URL(address).path != "/"):
        return Endpoints(address, graph_store, product)
    query_path, graph_store_path = _PATHS[product]
    root = address.rstrip("/")
    last = httpx.URL(root).path.rpartition("/")[2]
    if last in _QUERY_PATHS + _WRITING_PATHS:
        root = root.rpartition("/")[0]
    query = f"{root}/{last if last in _QUERY_PATHS else query_path}"
    return Endpoints(query, graph_store or f"{root}/{graph_store_path}", product)
