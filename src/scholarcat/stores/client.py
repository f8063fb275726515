"""Requests to a store: its two endpoints, its login, and the protocols that it speaks."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple, Self

import httpx
from msgspec.structs import replace

from scholarcat.base.errors import InputError
from scholarcat.base.secrets import holds_secret
from scholarcat.net.client import open_http
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.stores.results import (
    ResultCutError,
    ResultTooLargeError,
    Row,
    StoreDownError,
    StoreError,
    StoreFailedError,
    StoreLimitError,
    StoreTimeoutError,
    read_rows,
)

USER = "SCHOLARCAT_STORE_USER"
PASSWORD = "SCHOLARCAT_STORE_PASSWORD"

_SCHEMES = {"digest": httpx.DigestAuth, "basic": httpx.BasicAuth}


def login_from_environment() -> httpx.Auth | None:
    user, password = (os.environ.get(name, "").rstrip("\r\n") for name in (USER, PASSWORD))
    if not (user or password):
        return None
    if not (user and password):
        raise InputError(f"set both {USER} and {PASSWORD}, or neither")
    if not (user.isascii() and user.isprintable() and password.isprintable()):
        raise InputError(f"{USER} or {PASSWORD} holds characters that HTTP cannot carry")
    return _WhenAsked(user, password)


class _WhenAsked(httpx.Auth):
    """Sends nothing to an address until it asks, and the password only if it cannot do digest."""

    def __init__(self, user: str, password: str) -> None:
        self._user, self._password = user, password
        self._by_address: dict[tuple[bytes, str], httpx.Auth] = {}

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        address = request.url.netloc, request.url.path
        if address not in self._by_address:
            scheme = _scheme_asked_for((yield request))
            if scheme is None:
                return
            self._by_address[address] = _SCHEMES[scheme](self._user, self._password)
        yield from self._by_address[address].auth_flow(request)


def _scheme_asked_for(response: httpx.Response) -> str | None:
    if response.status_code != HTTPStatus.UNAUTHORIZED:
        return None
    offered = {
        one.partition(" ")[0].lower() for one in response.headers.get_list("www-authenticate")
    }
    return next((scheme for scheme in _SCHEMES if scheme in offered), None)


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


_CONNECT_SECONDS = 5.0
# Lets a store that keeps to our time limit say so itself.
_SLACK_SECONDS = 1.0
_LARGEST_RESULT = 2**28
_LONGEST_REASON = 300
_BUSY = (408, 429, 502, 503, 504)
# Virtuoso ignores Content-Type and guesses from the first 64 kB, where a title can say "<html>".
_PLAINLY_TURTLE = b"#" + b" " * 2**16 + b"\n"
# In Virtuoso's page for an error, the reason is in this element.
_REASON_IN_PAGE = re.compile(r"<xmp>(.*?)(?:</xmp>|\Z)", re.DOTALL)
_SORTS_TOO_MANY = re.compile(r"Error SR353: .* Only (\d+) are allowed")


class StoreClient:
    """Threads may share it."""

    def __init__(self, endpoints: Endpoints) -> None:
        self.endpoints = endpoints
        self._http = open_http(InputError, auth=login_from_environment())

    @classmethod
    def at(cls, address: str, graph_store: str | None = None) -> Self:
        """Give a client whose `find_endpoints` is still to be called."""
        return cls(
            Endpoints(checked_address(address), graph_store and checked_address(graph_store))
        )

    def find_endpoints(self) -> None:
        address, graph_store, _ = self.endpoints
        with self._request("HEAD", address, _CONNECT_SECONDS) as response:
            if response.status_code in _BUSY:
                _check(response)
            self.endpoints = endpoints_of(address, response.headers.get("server", ""), graph_store)

    def close(self) -> None:
        self._http.close()

    def rows(
        self,
        query: str,
        graph: str | None,
        seconds: float,
        *,
        limit: int | None = None,
        most_bytes: int = _LARGEST_RESULT,
    ) -> list[Row]:
        """The whole result of a SELECT or ASK on `graph`. `limit` is the query's own LIMIT."""
        form = {"query": query} | ({"default-graph-uri": graph} if graph else {})
        if self.endpoints.product == VIRTUOSO:
            # It would work on after we have left. It ignores less than a second.
            form["timeout"] = str(max(round(seconds * 1000), 1000))
            form["query"] = _disguise_in_query(query)
        accept = {"Accept": "application/sparql-results+json"}
        with self._request(
            "POST", self.endpoints.query, seconds, data=form, headers=accept
        ) as response:
            _check(response)
            _check_whole(response.headers, limit)
            rows = read_rows(_body(response, most_bytes))
        if self.endpoints.product == VIRTUOSO:
            _reveal(rows)
        return rows

    def add(self, graph: str, ntriples: bytes, seconds: float) -> None:
        """Adding the same triples again changes nothing, as we have no blank nodes."""
        if self.endpoints.product == VIRTUOSO:
            ntriples = _disguise_in_triples(ntriples)
        turtle = {"Content-Type": "text/turtle"}
        self._change("POST", graph, seconds, content=_PLAINLY_TURTLE + ntriples, headers=turtle)

    def delete(self, graph: str, seconds: float) -> None:
        self._change("DELETE", graph, seconds)

    def _change(self, method: str, graph: str, seconds: float, **options: Any) -> None:
        url = self.endpoints.graph_store
        assert url
        with self._request(method, url, seconds, params={"graph": graph}, **options) as response:
            if (method, response.status_code) != ("DELETE", HTTPStatus.NOT_FOUND):
                _check(response)
            response.read()

    @contextmanager
    def _request(
        self, method: str, url: str, seconds: float, **options: Any
    ) -> Iterator[httpx.Response]:
        timeout = httpx.Timeout(seconds + _SLACK_SECONDS, connect=_CONNECT_SECONDS)
        try:
            with self._http.stream(method, url, timeout=timeout, **options) as response:
                yield response
        except httpx.ReadTimeout:
            raise StoreTimeoutError("the store did not answer in time") from None
        except (httpx.RequestError, UnicodeError) as error:
            cause = re.sub(r"^\[Errno -?\d+\] ", "", str(error)).rstrip(".") or "no answer"
            raise StoreDownError(f"the store cannot be reached ({cause})") from None


def _check(response: httpx.Response) -> None:
    status = response.status_code
    if response.is_success:
        return
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise StoreError(f"the store refused access ({status}); check {USER} and {PASSWORD}")
    if status in _BUSY:
        raise StoreDownError(f"the store is not available ({status})")
    reason = _reason(response)
    if found := _SORTS_TOO_MANY.search(reason):
        rule = f"with ORDER BY, the store lets LIMIT and OFFSET reach only row {int(found[1]):,}"
        raise StoreLimitError(rule, "MaxSortedTopRows")
    kind = StoreFailedError if response.is_server_error else StoreError
    advice = "; check its address" if status == HTTPStatus.NOT_FOUND else ""
    raise kind(f"the store answered {status} ({reason}){advice}")


def _reason(response: httpx.Response) -> str:
    """Only the first line: the rest repeats the request."""
    text = next(response.iter_bytes(2**14), b"").decode(errors="replace").strip()
    if text.startswith("<"):
        text = found[1].strip() if (found := _REASON_IN_PAGE.search(text)) else ""
    return text.partition("\n")[0][:_LONGEST_REASON] or response.reason_phrase


def _check_whole(headers: httpx.Headers, limit: int | None) -> None:
    """Virtuoso calls a part of a result a success, and says what it is only in these headers."""
    if headers.get("x-sql-state") == "S1TAT" or "x-sparql-anytime" in headers:
        raise StoreTimeoutError("the store stopped the query at its time limit")
    most = headers.get("x-sparql-maxrows", "")
    if most.isdecimal() and (limit is None or limit > int(most)):
        raise ResultCutError(int(most))


def _body(response: httpx.Response, most_bytes: int) -> bytearray:
    content = bytearray()
    for piece in response.iter_bytes():
        content += piece
        if len(content) > most_bytes:
            raise ResultTooLargeError("the store's result is too large")
    return content


# Virtuoso rewrites durations, but keeps the text of a datatype that it does not know.
_DURATION = f"{PREFIXES['xsd']}duration"
_DISGUISE = "urn:scholarcat:duration"
_IN_QUERY = re.compile(rf"<{re.escape(_DURATION)}>(?!\s*\()")


def _disguise_in_triples(ntriples: bytes) -> bytes:
    return ntriples.replace(f'"^^<{_DURATION}> .\n'.encode(), f'"^^<{_DISGUISE}> .\n'.encode())


def _disguise_in_query(query: str) -> str:
    return _IN_QUERY.sub(f"<{_DISGUISE}>", query)


def _reveal(rows: list[Row]) -> None:
    for row in rows:
        for name, value in row.items():
            if value.datatype == _DISGUISE:
                row[name] = replace(value, datatype=_DURATION)
            elif value.value == _DISGUISE and value.type == "uri":
                row[name] = replace(value, value=_DURATION)
