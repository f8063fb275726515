"""Real stores on loopback ports, and a relay before one that can spoil requests."""

import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from scholarcat.stores.client import PASSWORD, USER
from tests.orkg.peers import peer
from tests.support import program
from tests.web.servers import wait_for

# That of every new Virtuoso database.
LOGIN = {USER: "dba", PASSWORD: "dba"}
MOST_ROWS = 2000

_VIRTUOSO_INI = """
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 20
[SPARQL]
ResultSetMaxRows = {most_rows}
"""


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@contextmanager
def _running(command, folder, port, is_ready):
    """Give a function that waits for the store and gives its address."""
    log = folder / "output.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):

        def address():
            wait_for(lambda: process.poll() is not None or is_ready in log.read_text(), 300)
            assert process.poll() is None, log.read_text()
            return f"http://127.0.0.1:{port}/"

        try:
            yield address
        finally:
            process.kill()


def virtuoso(folder):
    port, sql_port = free_ports()
    settings = _VIRTUOSO_INI.format(port=port, sql_port=sql_port, most_rows=MOST_ROWS)
    (folder / "virtuoso.ini").write_text(settings)
    command = [program("virtuoso-t"), "+foreground", "+configfile", "virtuoso.ini"]
    return _running(command, folder, port, "Server online")


def oxigraph(folder):
    port, _ = free_ports()
    command = [peer("oxigraph"), "serve", "--location", "data", "--bind", f"127.0.0.1:{port}"]
    return _running([*command, "--timeout-s", "10"], folder, port, "Listening")


class _Relaying(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = self.server.spoil(self.command, self.path, body)
        if isinstance(body, bytes):
            passed = ("Accept", "Authorization", "Content-Type")
            headers = {name: self.headers[name] for name in passed if name in self.headers}
            answer = self.server.client.request(
                self.command, self.path, content=body, headers=headers
            )
            self.answer(answer.status_code, answer.headers, answer.content)
        elif body:
            self.answer(body, {}, b"")

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers.items():
            if name not in ("connection", "content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)

    do_HEAD = do_POST = do_DELETE = relay  # noqa: N815


def unspoilt(_method, _path, body):
    return body


@contextmanager
def relay_to(url):
    """`relay.spoil(method, path, body)` gives the body to pass on, a status, or None to hang up."""
    plain = {"Accept-Encoding": "identity"}
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _Relaying) as relay,
        httpx.Client(base_url=url, headers=plain, timeout=120, verify=False) as relay.client,
    ):
        relay.spoil, relay.url = unspoilt, f"http://127.0.0.1:{relay.server_port}/"
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
