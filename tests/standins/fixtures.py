"""The `site` fixture: a workspace whose every request goes to a stand-in.

Its configuration always names the stand-ins. Should a request be made for any other host, the
proxy settings send it to a trap on loopback, and the test fails.
"""

import json
import signal
import sys
from typing import NamedTuple

import pytest

from scholarcat.cli import main
from scholarcat.net import pacing
from scholarcat.sources.source import installed_sources
from scholarcat.workspace.folder import Workspace
from tests.standins.ckan import CkanStandIn
from tests.standins.crossref import CrossrefStandIn
from tests.standins.datacite import DataCiteStandIn
from tests.standins.openalex import KEY, OpenAlexStandIn
from tests.standins.server import Trap


class Clock:
    """Time that passes only in waits, so that tests of pacing take none."""

    def __init__(self):
        self.now = 0.0
        self.waits = []

    def sleep(self, seconds):
        self.now += seconds
        self.waits.append(seconds)


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Site:
    def __init__(self, path, monkeypatch, capsys):
        self.path = path
        self.monkeypatch = monkeypatch
        self._capsys = capsys
        self.clock = Clock()
        self.standins = []
        self.trap = self.start(Trap)
        self.crossref = self.start(CrossrefStandIn)
        self.datacite = self.start(DataCiteStandIn)
        self.openalex = self.start(OpenAlexStandIn)
        self.portal = self.start(CkanStandIn)
        self.ckan = {"kind": "ckan", "url": self.portal.url}
        path.mkdir()
        self.configure()

    def start(self, kind):
        self.standins.append(kind(self.clock))
        return self.standins[-1]

    def configure(self, *sources, contact="library@example.org", follow_links=False, **harvest):
        services = installed_sources().keys() & {"crossref", "datacite", "openalex"}
        harvest |= {f"{name}_url": getattr(self, name).url for name in sorted(services)}
        tables = [
            ("[catalog]", {"contact": contact}),
            ("[harvest]", {"follow_links": follow_links, **harvest}),
            ("[identity]", {"registry": "registry_url" in harvest}),
            *(("[[sources]]", source) for source in sources),
        ]
        lines = []
        for header, table in tables:
            lines += [header, *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
        (self.path / "scholarcat.toml").write_text("\n".join(lines), encoding="utf-8")

    def run(self, *arguments, status=0):
        """Run a command in this process. The stand-ins' logs then hold its requests only."""
        for standin in self.standins:
            standin.requests.clear()
            standin.forget_rates()
            getattr(standin, "sent", []).clear()
        words = ["scholarcat", *map(str, arguments), "--workspace", str(self.path)]
        self.monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as exit:
            main()
        result = Result(exit.value.code or 0, *self._capsys.readouterr())
        assert status in (None, result.status), result.err
        return result

    def ledger(self):
        return Workspace(self.path).ledger()

    def held(self, source=None):
        """The ids of the records to publish."""
        with self.ledger() as ledger:
            return {each.id for each in ledger.current() if source in (None, each.source)}

    def record(self, source, id):
        with self.ledger() as ledger:
            return ledger.read(source, id)

    def aliases(self):
        with self.ledger() as ledger:
            return dict(ledger.aliases())

    def fingerprint(self):
        with self.ledger() as ledger:
            return ledger.fingerprint()

    def write(self, name, content):
        """Save text, or records as JSON Lines, beside the workspace."""
        if not isinstance(content, str):
            content = "".join(f"{json.dumps(record)}\n" for record in content)
        path = self.path.parent / name
        path.write_text(content, encoding="utf-8")
        return path


@pytest.fixture
def site(tmp_path, monkeypatch, capsys):
    site = Site(tmp_path / "workspace", monkeypatch, capsys)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        value = "127.0.0.1" if name == "no_proxy" else site.trap.url
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    monkeypatch.delenv("CROSSREF_PLUS_TOKEN", raising=False)
    monkeypatch.setattr(pacing, "sleep", site.clock.sleep)
    monkeypatch.setattr(pacing, "monotonic", lambda: site.clock.now)
    on_termination = signal.getsignal(signal.SIGTERM)
    yield site
    signal.signal(signal.SIGTERM, on_termination)
    for standin in site.standins:
        standin.stop()
    assert [breach for standin in site.standins for breach in standin.breaches] == []
