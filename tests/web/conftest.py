import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from scholarcat.release.reader import Release
from scholarcat.release.write.search_index import write_index
from tests.support import EXAMPLES, shared
from tests.web.releases import numbered_works, write_release
from tests.web.servers import serving, serving_release


@pytest.fixture(scope="session")
def numbers_release(tmp_path_factory):
    release = write_release(tmp_path_factory.mktemp("numbers"), numbered_works(2500))
    write_index(Release(release))
    return release


@pytest.fixture(scope="session")
def numbers(numbers_release):
    """A server with 2,500 plain works."""
    with serving_release(numbers_release, workers=2) as server:
        yield server


@pytest.fixture(scope="session")
def examples():
    with serving(EXAMPLES, "--workers", 2) as server:
        yield server


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A server with a fixed sample of the corpus, and more of the works that have odd DOIs."""
    folder = tmp_path_factory.mktemp("sample")
    for path in sorted(shared("corpus/records").rglob("*.jsonl.gz")):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        lines = [line for line in lines if len(line) < 100_000]
        sample = {*lines[::50], *islice(filter(_has_odd_doi, lines), 25)}
        (folder / path.stem).write_bytes(b"".join(sorted(sample)))
    with serving(folder, "--workers", 2, "--jobs", 1) as server:
        yield server


def _has_odd_doi(line):
    record = json.loads(line)
    doi = record.get("DOI") or record.get("doi")
    return isinstance(doi, str) and re.search(r"[^\w./:()-]|//.*//|\.$", doi, re.ASCII)


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        row = {"o": {"type": "literal", "value": "far"}}
        body = json.dumps({"head": {"vars": ["o"]}, "results": {"bindings": [row]}}).encode()
        self.send_response(500 if self.path == "/broken" else 200)
        self.send_header("Content-Type", "application/sparql-results+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def remote():
    """Another SPARQL endpoint, at `remote.url`, that notes the paths of its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
