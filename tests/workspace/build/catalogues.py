"""Workspaces that are filled and built in this process, and what tests compare of releases."""

import hashlib
import shutil
from datetime import date, timedelta

from scholarcat.ledger.intake import identify, store, store_alias
from scholarcat.ledger.removal import lift_bars, remove_records
from scholarcat.model.resource import Record
from scholarcat.workspace.build import build, finish_purge
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import CURRENT, RELEASES, required_release

BASE = "http://localhost:8000/"


def day(number):
    return str(date(2025, 1, 1) + timedelta(number))


def author(given, family, orcid=None, affiliation=None):
    affiliations = [affiliation] if affiliation else []
    return {"given": given, "family": family, "ORCID": orcid, "affiliation": affiliations}


def source_of(data):
    return "crossref" if "DOI" in data else "ckan" if "resources" in data else "openalex"


class Catalogue:
    def __init__(self, path, settings=""):
        """With None for settings, the workspace keeps those that it has."""
        self.path = path
        path.mkdir(exist_ok=True)
        if settings is not None:
            self.configure(settings)

    def configure(self, settings):
        offline = "identity.registry = false\n[harvest]\nfollow_links = false"
        (self.path / "scholarcat.toml").write_text(f"{offline}\n{settings}")

    def ledger(self):
        return Workspace(self.path).ledger()

    def add(self, *records):
        with self.ledger() as ledger, ledger.transaction():
            for data in records:
                record = Record(source_of(data), data)
                lift_bars(ledger, record, identify(record).id)
                store(ledger, record)

    def remove(self, *ids, purge=False):
        with self.ledger() as ledger:
            remove_records(ledger, ids, purge=purge)

    def purge(self, *ids):
        self.remove(*ids, purge=True)
        finish_purge(Workspace(self.path))

    def merge_upstream(self, old, new):
        with self.ledger() as ledger:
            store_alias(ledger, "openalex", old, new)

    def build(self, **options):
        return build(Workspace(self.path), **{"jobs": 1, **options})

    def publish(self, *records):
        self.add(*records)
        return self.build()

    def discard_releases(self):
        (self.path / CURRENT).unlink()
        shutil.rmtree(self.path / RELEASES)

    @property
    def release(self):
        return required_release(self.path)


def download(release, name):
    with release.open_download(name) as file:
        return file.read()


def downloads_of(release):
    names = *release.downloads, "SHA256SUMS"
    return {name: hashlib.sha256(download(release, name)).hexdigest() for name in names}


def stored_triples(release):
    return set(release.store)
