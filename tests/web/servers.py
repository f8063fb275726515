"""Servers for tests, each a process of its own on a free loopback port."""

import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil

from tests.support import COMMAND, ROOT

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
# 55 MB for 2,500 works, with little effort.
LARGE_ANSWER = f"SELECT ?text {{ ?s a dcat:Dataset BIND('{'x' * 22_000}' AS ?text) }}"
DEEPLY_NESTED = f"ASK {'{' * 20_000} ?s ?p ?o {'}' * 20_000}"


def wait_for(condition, seconds=60):
    """Give the first true value of `condition()`. The limit only keeps a fault from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    client: httpx.Client
    log_path: Path

    def get(self, path, accept="*/*", **parameters):
        return self.client.get(path, params=parameters or None, headers={"Accept": accept})

    def query(self, text, accept="*/*", visitor=None, **parameters):
        headers = {"Accept": accept} | ({"X-Forwarded-For": visitor} if visitor else {})
        return self.client.post("sparql", data={"query": text, **parameters}, headers=headers)

    def rows(self, text):
        response = self.query(text)
        assert response.status_code == 200, response.text
        bindings = response.json()["results"]["bindings"]
        return [{name: value["value"] for name, value in row.items()} for row in bindings]

    def health(self):
        return self.get("health").json()

    def log(self):
        return self.log_path.read_text()

    def workers(self):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "scholarcat.sparql.worker" in child.cmdline():
                    found.append(child)
        return found

    def connect(self):
        address = httpx.URL(self.url)
        return socket.create_connection((address.host, address.port), timeout=60)

    def start_query(self, text, visitor="127.0.0.1"):
        """Send a query without waiting for its answer. Closing the socket abandons it."""
        connection = self.connect()
        head = f"GET /sparql?{urlencode({'query': text})} HTTP/1.1\r\nHost: test\r\n"
        connection.sendall(f"{head}X-Forwarded-For: {visitor}\r\n\r\n".encode())
        return connection


def status_from(connection):
    return int(connection.recv(4096).split()[1])


@contextmanager
def started(command, **options):
    """Run a command that prints its address, and check afterwards that it logged no traceback."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([*map(str, command)], stderr=log, **{"cwd": ROOT, **options})
        log_path = Path(log.name)

        def address():
            assert process.poll() is None, log_path.read_text()
            return re.search(r"Serving .*?at (http://\S+/)\s", log_path.read_text())

        try:
            url = wait_for(address, 300)[1]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                server = Server(process, url, client, log_path)
                wait_for(lambda: server.health()["workers"])
                yield server
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
        assert "Traceback" not in log_path.read_text(), log_path.read_text()[-5000:]


def serving(*arguments, **options):
    """Run `scholarcat serve`."""
    return started([*COMMAND, "serve", "--port", 0, *arguments], **options)


def serving_release(folder, **settings):
    """Serve a release that was made by hand. `folder` may be a link, which is followed."""
    return started([sys.executable, "-m", "tests.web.serve_release", folder, json.dumps(settings)])
