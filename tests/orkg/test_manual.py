import re
import shlex

from tests.orkg.records import RESOURCE
from tests.support import EXAMPLES, ROOT

pytest_plugins = ["tests.standins.fixtures"]

SANDBOX = "https://sandbox.orkg.org"


def commands(standin):
    """The manual's commands, with the stand-in for the sandbox. The workspace exists already."""
    page = (ROOT / "docs/guides/orkg.md").read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"```sh(.*?)```", page, re.DOTALL))
    for line in re.findall(r"^scholarcat (?!init)(.*)", blocks, re.MULTILINE):
        line = line.replace(SANDBOX, f"{standin.url} --auth-host {standin.url}")
        assert "orkg.org" not in line
        yield [word.replace("../examples", str(EXAMPLES)) for word in shlex.split(line)]


def test_the_manual_leads_from_the_examples_to_linked_records(desk, monkeypatch):
    monkeypatch.chdir(desk.path)
    preprint = desk.orkg.hold(
        "A cluster", "10.48550/arXiv.1802.02326", problems=[("R7", "Deep learning")]
    )
    shown = {" ".join(words[:3]): desk.run(*words).out for words in commands(desk.orkg)}
    assert "10.57702/dwleoyae" in shown["query --saved orkg-problem-datasets"]
    assert len((desk.path / "papers.csv").read_text(encoding="utf-8").splitlines()) == 3
    links = desk.run("query", "--saved", "orkg-links", "-f", "csv").out
    assert RESOURCE + preprint in links
    assert links.count(RESOURCE) == 3
