"""A polite, bounded client for the JSON API of one service."""

import json
import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode

import httpx
import tenacity

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.secrets import holds_secret
from scholarcat.inputs.parsing import parse_json
from scholarcat.net.pacing import Pacer, pause, retry_after
from scholarcat.values.cleaning import BadValueError

MAX_RESPONSE_BYTES = 128 * 2**20
MAX_WAIT_SECONDS = 600
"""A service that asks for a longer wait is left alone until the next run."""

_PER_SECOND = 5
_MAX_REDIRECTS = 5
_TIMEOUTS_PER_RESPONSE = 5
_SHORTEST_SECRET = 8
_TARGET_SHOWN = 80
_BACK_OFF = tenacity.wait_exponential(max=60) + tenacity.wait_random(0, 0.5)


class ServiceError(ScholarcatError):
    """A service did not give what was asked of it."""


class ServiceClosedError(ServiceError):
    """A service must not be asked again in this run."""


class BadRequestError(ServiceError):
    """A service finds one request malformed, or too long."""


class TooLargeError(ServiceError):
    """An answer is too large to take, or to arrive in time. One with fewer records may do."""


class TransientError(ServiceError):
    """A failure that may pass."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class _TooSlowError(TransientError):
    pass


@dataclass(frozen=True)
class Manners:
    contact: str
    timeout: float
    retries: int


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    content: bytes
    json: Any
    """None if the content is not JSON."""

    def field(self, *path: str) -> Any:
        """The value at a path of keys, or None."""
        value = self.json
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @property
    def is_web_page(self) -> bool:
        return self.content.lstrip().startswith(b"<")


class _Request(NamedTuple):
    method: str
    headers: Mapping[str, str] | None = None
    content: bytes | None = None


_DOWNLOAD = _Request("GET", {"Accept": "*/*"})


def secret_from(variable: str) -> str:
    secret = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", secret):
        raise ServiceClosedError(f"{variable} holds spaces or other characters that no key has")
    return secret


def request_target(path: str, parameters: Mapping[str, object]) -> str:
    return f"{path}?{urlencode(parameters, safe='*', quote_via=quote)}" if parameters else path


class HttpClient:
    """Sends one request at a time, and only to its own service.

    A subclass adds what is particular to a service in `explain` and `inspect`.
    """

    def __init__(
        self,
        label: str,
        url: str,
        manners: Manners,
        headers: Mapping[str, str] = {},
        secret: str = "",
    ) -> None:
        if holds_secret(url):
            # It would be repeated in messages, and stored with each record.
            raise ServiceClosedError(f"give the address of {label} without a password or `?`")
        self.label = label
        self.url = url
        self._manners = manners
        self._secrets: list[str] = []
        self.conceal(secret)
        self._closed: ServiceClosedError | None = None
        self.pacer = Pacer(_PER_SECOND)
        """For the requests that name none."""
        self.requests = 0
        self.failures = 0
        self._http = open_http(ServiceClosedError, manners.contact, timeout=manners.timeout)
        self._http.headers.update({"Accept": "application/json", **headers})

    def close(self) -> None:
        self._http.close()

    def explain(self, reply: Reply) -> str:
        """The service's own words for an error."""
        return ""

    def inspect(self, reply: Reply, pacer: Pacer) -> None:
        """Learn from a reply, or raise, before the general rules apply."""

    def before_retry(self) -> None:
        """Raise to give up early."""

    def get(self, path: str, parameters: Mapping[str, object], pacer: Pacer | None = None) -> Reply:
        """Give JSON, or a reply with a status of 4xx for the caller to interpret."""
        return self._repeat(_Request("GET"), request_target(path, parameters), pacer or self.pacer)

    def download(self, path: str) -> Reply:
        """As `get`, for a file that need not be JSON."""
        return self._repeat(_DOWNLOAD, path, self.pacer)

    def head(self, path: str, parameters: Mapping[str, object]) -> Reply:
        return self._repeat(_Request("HEAD"), request_target(path, parameters), self.pacer)

    def post(self, path: str, content: bytes, headers: Mapping[str, str]) -> Reply:
        """Send once, and follow no redirect. After a `TransientError` it may have taken effect."""
        return self._attempt(_Request("POST", headers, content), self.url + path, self.pacer)

    def conceal(self, secret: str) -> None:
        """Keep a secret out of replies and messages, also as JSON or an address would spell it."""
        in_json = json.dumps(secret)[1:-1]
        spellings = {secret, in_json, in_json.replace("/", r"\/"), quote(secret, safe="")}
        self._secrets = sorted({*self._secrets, *spellings} - {""}, key=len, reverse=True)

    def _repeat(self, request: _Request, target: str, pacer: Pacer) -> Reply:
        if self._closed:
            raise self._closed
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(self._manners.retries + 1),
            wait=_delay,
            sleep=pause,
            before_sleep=lambda _state: self.before_retry(),
            reraise=True,
        )
        try:
            return retrying(self._attempt, request, self.url + target, pacer)
        except TransientError as error:
            tries = f"{self._manners.retries + 1} tries of " if self._manners.retries else ""
            failure = f"{error} ({tries}{_abridged(unquote(target))}); try again later"
            if isinstance(error, _TooSlowError):
                raise TooLargeError(failure) from None
            if error.wait is None:
                raise ServiceError(failure) from None
            # The next request would come sooner than the service asked for.
            self._closed = ServiceClosedError(failure)
        except ServiceClosedError as error:
            self._closed = error
        raise self._closed

    def describe(self, reply: Reply) -> str:
        if reply.json is not None:
            detail = " ".join(self._redacted(self.explain(reply)).split())[:300]
            detail = detail or ("not the expected answer" if reply.status < 300 else "")
        else:
            detail = "a web page, not JSON" if reply.is_web_page else "not readable as JSON"
        status = f"{reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
        return f"{self.label} answered {status}{f': {detail}' if detail else ''}"

    def unexpected(self, reply: Reply) -> ServiceError:
        is_foreign = reply.json is None or reply.status == 200
        advice = f"; check that {self.url} is the right address" if is_foreign else ""
        kind = BadRequestError if reply.status in (400, 414) else ServiceError
        return kind(self.describe(reply) + advice)

    def _attempt(self, request: _Request, url: str, pacer: Pacer) -> Reply:
        self.requests += 1
        try:
            reply = self._follow(request, url, pacer)
            self.inspect(reply, pacer)
            unreadable = request == _Request("GET") and reply.status < 300 and reply.json is None
            if unreadable or reply.status in (408, 429) or reply.status >= 500:
                raise self.transient(reply)
        except TransientError:
            self.failures += 1
            raise
        return reply

    def transient(self, reply: Reply, otherwise: float | None = None) -> ServiceError:
        """The error for a reply that calls for a wait: as long as its header says, if it does."""
        wait = retry_after(reply.headers.get("Retry-After")) or otherwise
        if wait and wait > MAX_WAIT_SECONDS:
            return ServiceClosedError(
                f"{self.describe(reply)}; try again in {wait / 60:.0f} minutes, as it asks"
            )
        return TransientError(self.describe(reply), wait)

    def _follow(self, request: _Request, url: str, pacer: Pacer) -> Reply:
        try:
            target = httpx.URL(url)
            for _ in range(_MAX_REDIRECTS + 1):
                pacer.wait()
                reply = self._receive(request, target)
                is_moved = httpx.codes.is_redirect(reply.status) and "Location" in reply.headers
                if not is_moved or request.method == "POST":
                    return reply
                target = self._redirected(target, reply.headers["Location"])
        except httpx.TimeoutException:
            seconds = f"{self._manners.timeout:g}"
            raise TransientError(f"{self.label} did not answer within {seconds} s") from None
        except httpx.RequestError as error:
            cause = self._redacted(str(error)) or type(error).__name__
            raise TransientError(f"the connection to {self.label} failed: {cause}") from None
        except (httpx.InvalidURL, UnicodeError):
            raise ServiceError(f"a request to {self.label} has no usable address") from None
        raise ServiceError(f"{self.label} redirects in a circle")

    def _redirected(self, origin: httpx.URL, location: str) -> httpx.URL:
        """Allow a redirect within the service, or up to HTTPS: the key goes with it."""
        target = origin.join(location)
        same = (target.scheme, target.port) == (origin.scheme, origin.port)
        if target.host == origin.host and (same or (target.scheme, target.port) == ("https", None)):
            return target
        site = self._redacted(f"{target.scheme}://{target.netloc.decode()}")
        raise ServiceError(
            f"{self.label} redirects to another site, {site}; if it has moved, give its new address"
        )

    def _receive(self, request: _Request, url: httpx.URL) -> Reply:
        # httpx times each read, so a trickle of bytes needs a deadline of its own.
        deadline = monotonic() + self._manners.timeout * _TIMEOUTS_PER_RESPONSE
        received = bytearray()
        method, headers, body = request
        with self._http.stream(method, url, headers=headers, content=body) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    limit = f"{MAX_RESPONSE_BYTES / 2**20:g} MB"
                    raise TooLargeError(f"{self.label} sent an answer of more than {limit}")
                if monotonic() > deadline:
                    raise _TooSlowError(f"{self.label} sent its answer too slowly")
        content = bytes(received)
        for secret in self._secrets:
            # A service may echo the key in a record's links. A short one could be any word there.
            if len(secret) >= _SHORTEST_SECRET:
                content = content.replace(secret.encode(), b"REDACTED")
        return Reply(response.status_code, response.headers, content, _json_or_none(content))

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "REDACTED")
        return text


def open_http(error: type[ScholarcatError], contact: str = "", **options: Any) -> httpx.Client:
    """A client that says who it is. Unusable settings in the environment raise `error`."""
    agent = f"scholarcat/{version('scholarcat')}" + (f" (mailto:{contact})" if contact else "")
    try:
        return httpx.Client(headers={"User-Agent": agent}, verify=_tls_context(), **options)
    except (ValueError, ImportError, OSError, httpx.InvalidURL):
        raise error(
            "the proxy or certificate settings in the environment cannot be used; "
            "check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and SSL_CERT_FILE"
        ) from None


@cache
def _tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, and httpx would do it for each client and each proxy."""
    return httpx.create_ssl_context()


def _abridged(target: str) -> str:
    return target if len(target) <= _TARGET_SHOWN else f"{target[:_TARGET_SHOWN]}..."


def _json_or_none(content: bytes) -> Any:
    try:
        return parse_json(content)
    except BadValueError:
        return None


def _delay(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, TransientError) else None
    return max(asked or 0, _BACK_OFF(state))
