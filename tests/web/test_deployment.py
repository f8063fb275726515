"""The systemd unit and the nginx configuration, read from the deployment page."""

import gzip
import re
import shlex
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support import ROOT, program
from tests.web.graphs import triples_of, values
from tests.web.servers import started, wait_for
from tests.web.workspaces import add_and_build, crossref_work, new_workspace

PUBLIC = "https://library.example.org/catalogue/"
ODD_DOI = "10.5555/a<b#c?d%41"
NGINX_FRAME = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    {site}
}}
"""


def documented(language, replacements=()):
    page = (ROOT / "docs/guides/deployment.md").read_text()
    (text,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    for old, new in dict(replacements).items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def unit(workspace):
    programs = Path(sys.executable).parent
    places = {"/opt/scholarcat/bin": programs, "/srv/catalogue": workspace, "8000": 0}
    return documented("ini", places)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    workspace = new_workspace(tmp_path_factory.mktemp("catalogue"), documented("toml"))
    add_and_build(workspace, crossref_work(ODD_DOI))
    with started(shlex.split(re.search("ExecStart=(.*)", unit(workspace))[1])) as server:
        yield server


@contextmanager
def nginx(folder, site):
    (folder / "nginx.conf").write_text(NGINX_FRAME.format(site=site))
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            # It writes this file once it listens.
            wait_for(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield
        finally:
            process.terminate()


def certify(certificate, key):
    command = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    command += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)


@pytest.fixture(scope="module")
def proxy(service, tmp_path_factory):
    """A client of nginx, at the sub-path."""
    folder = tmp_path_factory.mktemp("nginx")
    certificate, key = folder / "site.pem", folder / "site.key"
    certify(certificate, key)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    replacements = {
        "127.0.0.1:8000": httpx.URL(service.url).netloc.decode(),
        "listen 443": f"listen {address}",
        "/etc/ssl/certs/library.pem": certificate,
        "/etc/ssl/private/library.key": key,
    }
    trust = ssl.create_default_context(cafile=certificate)
    url = f"https://{address}/catalogue/"
    with (
        nginx(folder, documented("nginx", replacements)),
        httpx.Client(base_url=url, verify=trust, timeout=120, trust_env=False) as client,
    ):
        yield client


def test_systemd_accepts_the_unit(tmp_path):
    path = tmp_path / "scholarcat.service"
    path.write_text(unit(tmp_path))
    command = [program("systemd-analyze"), "verify", path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    # It only warns about a key or value that it does not know.
    assert (result.returncode, path.name in result.stderr) == (0, False), result.stderr


def test_an_odd_doi_and_its_links_survive_the_proxy(proxy):
    response = proxy.get("doi/10.5555/a%3Cb%23c%3Fd%2541")
    assert f"On {ODD_DOI}" in values(triples_of(response), None, "dct:title")
    described_by = response.links["describedby"]["url"]
    assert described_by.startswith(PUBLIC)
    assert triples_of(proxy.get(described_by.removeprefix(PUBLIC))) == triples_of(response)


def test_the_server_names_its_public_address(proxy):
    assert values(triples_of(proxy.get("sparql")), None, "sd:endpoint") == [f"{PUBLIC}sparql"]
    page = triples_of(proxy.get("catalog.ttl"))
    assert values(page, None, "hydra:first") == [f"{PUBLIC}catalog.ttl?page=1"]
    assert proxy.get("openapi.json").json()["servers"] == [{"url": PUBLIC.removesuffix("/")}]


def test_a_long_query_passes_and_its_answer_is_compressed(proxy):
    query = f"SELECT ('{'x' * 30_000}' AS ?text) {{}}"
    for response in (
        proxy.get("sparql", params={"query": query}),
        proxy.post("sparql", data={"query": query}),
    ):
        assert len(response.json()["results"]["bindings"][0]["text"]["value"]) == 30_000
        assert response.headers["Content-Encoding"] == "gzip"


def test_a_download_resumes_through_the_proxy(proxy):
    whole = proxy.get("dump.ttl")
    rest = proxy.get("dump.ttl", headers={"Range": "bytes=99-", "If-Range": whole.headers["ETag"]})
    assert (rest.status_code, rest.content) == (206, whole.content[99:])
    assert gzip.decompress(proxy.get("dump.ttl.gz").content) == whole.content


def test_a_visitor_cannot_choose_the_address_that_is_logged(service, proxy):
    proxy.get("health?logged", headers={"X-Forwarded-For": "192.0.2.9"})
    wait_for(lambda: "health?logged" in service.log())
    assert ' 127.0.0.1 "GET /catalogue/health?logged" 200 ' in service.log()


def test_a_proxy_may_also_take_the_sub_path_off(service):
    assert triples_of(service.get("catalog")) == triples_of(service.get("catalogue/catalog"))
