"""Listening on a socket, with limits on each connection, and running the application on it."""

import asyncio
import logging
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from types import FrameType

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from scholarcat.base.errors import InputError

MAX_URL_BYTES = 2**16 - 1  # The most that httptools can parse.
MAX_HEAD_BYTES = 2 * 2**16
SEND_REQUEST_SECONDS = 30.0
READ_ON_SECONDS = 120.0


class GuardedConnection(HttpToolsProtocol):
    """Drops a client that takes too long to send a request, or that stops reading its answer."""

    _head_bytes = 0
    _fault = HTTPStatus.BAD_REQUEST, "This is not a valid HTTP request."
    _read_deadline: asyncio.TimerHandle | None = None
    _write_deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._read_deadline = self._deadline(SEND_REQUEST_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._read_deadline = _cancel(self._read_deadline)
        self._write_deadline = _cancel(self._write_deadline)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._read_deadline = self._read_deadline or self._deadline(SEND_REQUEST_SECONDS)
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self._fault = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "The headers are too large."
            self.send_400_response("")

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        if len(self.url) > MAX_URL_BYTES:
            self._fault = HTTPStatus.REQUEST_URI_TOO_LONG, "The address is too long; use POST."
            raise ValueError(self._fault)

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        self._read_deadline = _cancel(self._read_deadline)
        super().on_message_complete()

    def pause_writing(self) -> None:
        self._write_deadline = self._deadline(READ_ON_SECONDS)
        super().pause_writing()

    def resume_writing(self) -> None:
        self._write_deadline = _cancel(self._write_deadline)
        super().resume_writing()

    def send_400_response(self, msg: str) -> None:
        """uvicorn calls this for whatever its parser rejects."""
        status, message = self._fault
        self.transport.write(
            f"HTTP/1.1 {status.value} {status.phrase}\r\n"
            "content-type: text/plain; charset=utf-8\r\n"
            f"content-length: {len(message) + 1}\r\n"
            f"connection: close\r\n\r\n{message}\n".encode()
        )
        self.transport.close()

    def _deadline(self, seconds: float) -> asyncio.TimerHandle:
        return self.loop.call_later(seconds, self.transport.abort)


def _cancel(timer: asyncio.TimerHandle | None) -> asyncio.TimerHandle | None:
    if timer:
        timer.cancel()
    return None


_LOG_LEVELS = {
    "scholarcat.web": logging.INFO,
    "scholarcat.sparql": logging.INFO,
    "scholarcat.stores": logging.INFO,
    "uvicorn": logging.WARNING,
}
_SHUTDOWN_SECONDS = 5
_WANTED_OPEN_FILES = 65_536


def bind(host: str, port: int) -> socket.socket:
    """Take the port now. A client that connects early waits until the server runs."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"cannot listen on {host!r}: it is no address or known name") from None
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(
            f"cannot listen on {host} port {port}: {cause}; choose another --host or --port"
        ) from None
    # Connections inherit this. Without it a body waits 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, host: str) -> str:
    bound, port = listener.getsockname()[:2]
    if bound in ("0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(listener: socket.socket, app: FastAPI) -> None:
    """Serve until SIGINT or SIGTERM, and return once the workers have ended."""
    _log_to_standard_error()
    _raise_open_file_limit()
    config = uvicorn.Config(
        app,
        http=GuardedConnection,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    with _stopping_on_signals(server):
        server.run([listener])


@contextmanager
def _stopping_on_signals(server: uvicorn.Server) -> Iterator[None]:
    """uvicorn passes a signal on to the earlier handler, which would make stopping a failure."""

    def stop(_number: int, _frame: FrameType | None) -> None:
        server.should_exit = True

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _log_to_standard_error() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    for name, level in _LOG_LEVELS.items():
        logger = logging.getLogger(name)
        logger.addHandler(handler)
        logger.setLevel(level)
        logger.propagate = False


def _raise_open_file_limit() -> None:
    """Every connection takes a descriptor, and the usual soft limit is only 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
