"""Reading pages without a browser."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


def page_of(server, path, status=200, **parameters):
    response = server.get(path, BROWSER, **parameters)
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "text/html; charset=utf-8"
    return LexborHTMLParser(response.text)


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def addresses_in(page):
    for name in ("href", "src", "action"):
        yield from (node.attributes[name] for node in page.css(f"[{name}]"))


def crawl(client, start, follows=lambda url: True):
    """The answer at every address that can be reached from `start` on the same server."""
    origin, answers, pending = urljoin(start, "/"), {}, [start]
    for url in pending:
        answers[url] = response = client.get(url, headers={"Accept": BROWSER})
        if response.headers["Content-Type"].startswith("text/html"):
            for address in addresses_in(LexborHTMLParser(response.text)):
                target = urldefrag(urljoin(url, address)).url
                if target.startswith(origin) and target not in pending and follows(target):
                    pending.append(target)
    return answers


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_arguments):
        pass


@contextmanager
def file_host(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
