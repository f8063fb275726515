import json

import pytest
from pyoxigraph import Store

from scholarcat.orkg import client
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.workspace.switching import current_release
from tests.standins.orkg import EMAIL, PASSWORD, OrkgStandIn


class Desk:
    """A workspace whose ORKG is a stand-in."""

    def __init__(self, site):
        self.site = site
        self.path = site.path
        self.run = site.run
        self.orkg = site.start(OrkgStandIn)
        self.configure()

    def configure(self, retries=2, timeout=30, more="", **settings):
        self.site.configure(retries=retries, timeout=timeout)
        settings = {"host": self.orkg.url, **settings}
        table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        file = self.path / "scholarcat.toml"
        text = file.read_text(encoding="utf-8")
        text = text.replace("[catalog]", '[catalog]\nbase_iri = "http://localhost:8000/"')
        file.write_text(f"{text}\n[orkg]\n{table}{more}", encoding="utf-8")

    def add(self, *records):
        self.run("add", self.site.write("records.jsonl", records))

    def build(self):
        self.run("build", "--jobs", 1)

    def publish(self, *records):
        self.add(*records)
        self.build()

    def push(self, *options, status=0, to=None):
        hosts = "--host", (to or self.orkg).url, "--auth-host", (to or self.orkg).url
        return self.run("orkg", "push", *hosts, *options, status=status)

    def links(self):
        """The ids of the ORKG papers in the ledger, by DOI."""
        records = (self.site.record("orkg", doi).data for doi in self.site.held("orkg"))
        return {data["doi"]: [paper["id"] for paper in data["papers"]] for data in records}

    def select(self, query):
        store = Store.read_only(str(current_release(self.path).store_path))
        rows = store.query(query, prefixes=PREFIXES)
        return sorted(tuple(term.value for term in row) for row in rows)


@pytest.fixture
def desk(site, monkeypatch):
    monkeypatch.setenv("ORKG_EMAIL", EMAIL)
    monkeypatch.setenv("ORKG_PASSWORD", PASSWORD)
    monkeypatch.setattr(client, "monotonic", lambda: site.clock.now)
    return Desk(site)
