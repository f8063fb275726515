"""Single requests to a store, by the SPARQL protocol and the Graph Store Protocol."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Self

import httpx

from scholarcat.errors import InputError
from scholarcat.stores import durations
from scholarcat.stores.credentials import PASSWORD, USER, login_from_environment
from scholarcat.stores.endpoints import VIRTUOSO, Endpoints, checked_address, endpoints_of
from scholarcat.stores.faults import (
    ResultCutError,
    ResultTooLargeError,
    StoreDownError,
    StoreError,
    StoreFailedError,
    StoreLimitError,
    StoreTimeoutError,
)
from scholarcat.stores.results import Row, read_rows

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
        agent = {"User-Agent": f"scholarcat/{version('scholarcat')}"}
        try:
            self._http = httpx.Client(
                auth=login_from_environment(), headers=agent, verify=_tls_context()
            )
        except (ValueError, ImportError, OSError, httpx.InvalidURL):
            raise InputError(
                "the proxy or certificate settings in the environment cannot be used; "
                "check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and SSL_CERT_FILE"
            ) from None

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
            form["query"] = durations.disguise_in_query(query)
        accept = {"Accept": "application/sparql-results+json"}
        with self._request(
            "POST", self.endpoints.query, seconds, data=form, headers=accept
        ) as response:
            _check(response)
            _check_whole(response.headers, limit)
            rows = read_rows(_body(response, most_bytes))
        if self.endpoints.product == VIRTUOSO:
            durations.reveal(rows)
        return rows

    def add(self, graph: str, ntriples: bytes, seconds: float) -> None:
        """Adding the same triples again changes nothing, as we have no blank nodes."""
        if self.endpoints.product == VIRTUOSO:
            ntriples = durations.disguise_in_triples(ntriples)
        with self._graph_request(
            "POST",
            graph,
            seconds,
            content=_PLAINLY_TURTLE + ntriples,
            headers={"Content-Type": "text/turtle"},
        ) as response:
            _check(response)
            response.read()

    def delete(self, graph: str, seconds: float) -> None:
        with self._graph_request("DELETE", graph, seconds) as response:
            if response.status_code != HTTPStatus.NOT_FOUND:
                _check(response)
            response.read()

    @contextmanager
    def _graph_request(
        self, method: str, graph: str, seconds: float, **options: Any
    ) -> Iterator[httpx.Response]:
        assert self.endpoints.graph_store
        url, target = self.endpoints.graph_store, {"graph": graph}
        with self._request(method, url, seconds, params=target, **options) as response:
            yield response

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


@cache
def _tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, and httpx would do it for each client and each proxy."""
    return httpx.create_ssl_context()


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
