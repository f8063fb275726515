import os
import re
import subprocess
import sys
from collections import Counter

import msgspec
from selectolax.lexbor import LexborHTMLParser

from scholarcat.config.tables import ServerSettings
from tests.support import ROOT
from tests.web.graphs import instances, triples_of, values


def page_of(server, path):
    response = server.get(path, "text/html")
    assert response.headers["Content-Type"].startswith("text/html")
    return LexborHTMLParser(response.text)


def test_the_front_page_has_working_links(examples):
    page = page_of(examples, "")
    targets = [link.attributes["href"] for link in page.css("a")]
    assert {examples.get(target).status_code for target in targets} == {200}


def test_the_catalogue_title_stays_text(numbers):
    assert page_of(numbers, "").css_first("h1").text() == "<b>Made</b> by hand"


def test_void_counts_what_the_dump_holds(examples):
    dump, void = triples_of(examples.get("dump.nt")), triples_of(examples.get(".well-known/void"))
    (dataset,) = instances(void, "void:Dataset")

    def counts(kind, measure):
        return {
            values(void, part, f"void:{kind}")[0]: int(values(void, part, measure)[0])
            for part in values(void, dataset, f"void:{kind}Partition")
        }

    assert values(void, dataset, "void:triples") == [str(len(dump))]
    assert values(void, dataset, "void:distinctSubjects") == [str(len({t.subject for t in dump}))]
    assert counts("property", "void:triples") == Counter(one.predicate.value for one in dump)
    assert counts("class", "void:entities") == Counter(values(dump, None, "rdf:type"))
    vocabularies = set(values(void, dataset, "void:vocabulary"))
    assert vocabularies >= {"http://www.w3.org/ns/dcat", "http://purl.org/dc/terms/"}


def test_health_tells_what_is_served(examples):
    health = examples.health()
    assert (health["status"], health["resources"]) == ("ok", 3)


def test_every_route_and_setting_is_documented(numbers):
    manual = (ROOT / "docs/reference/http.md").read_text()
    api_page = page_of(numbers, "docs").text()
    for path in numbers.get("openapi.json").json()["paths"]:
        assert f"GET {path}" in api_page
        assert "`" + re.sub(r"\{id\}|\.gz", "", path) in manual
    for field in msgspec.structs.fields(ServerSettings):
        default = f"{field.default:g}" if field.default else "none"
        assert f"| `{field.name}` | {default} |" in manual


def test_schemathesis_finds_no_server_error(examples, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{examples.url}openapi.json"]
    command += ["--url", examples.url, "--checks", "not_a_server_error,content_type_conformance"]
    command += ["--max-examples", "20", "--seed", "1", "--phases", "examples,coverage,fuzzing"]
    hooks = os.environ | {"SCHEMATHESIS_HOOKS": str(ROOT / "tests/web/schemathesis_hooks.py")}
    result = subprocess.run(
        command, cwd=tmp_path, env=hooks, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout[-5000:] + result.stderr
    assert int(re.search(r"(\d+) generated", result.stdout)[1]) > 500
