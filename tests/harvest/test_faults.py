"""Whatever ends a harvest, nothing is lost, and the next one ends where it would have."""

import gzip
import itertools
import shutil
import signal
import threading

import pytest

from scholarcat.workspace.folder import LEDGER_FILE, Workspace
from tests.standins.crashing import Harvest
from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    authorship,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.support import run
from tests.web.servers import serving

pytest_plugins = ["tests.standins.fixtures"]


def versions(site):
    with site.ledger() as ledger:
        assert ledger.column("PRAGMA integrity_check") == ["ok"]
        return set(ledger.column("SELECT digest FROM versions"))


def dump(site):
    return gzip.decompress((site.path / "current/downloads/dump.ttl.gz").read_bytes())


class Scene:
    """A published workspace whose sources have since gained, changed, merged and lost records."""

    def __init__(self, site):
        self.site = site
        for standin in site.standins:
            standin.clock = None
        site.crossref.page_size = site.openalex.page_size = site.portal.rows_max = 4
        site.configure(CROSSREF, OPENALEX, site.ckan, follow_links=True, recheck_days=0)
        self._add(range(8))
        site.run("update", "--jobs", 1)
        self._add(range(8, 14))
        self._change()
        self._saved = shutil.copytree(site.path, site.path.with_name("saved"), symlinks=True)
        self._versions, self._dump, self._held = versions(site), dump(site), site.held()

        undisturbed = Harvest(site.path)
        assert undisturbed.wait() == 0
        self.statements = undisturbed.statements
        self.requests = sum(len(standin.requests) for standin in site.standins)
        self._final_fingerprint, self._final_held = site.fingerprint(), site.held()
        self._final_dump = self._built()
        assert self._final_dump != self._dump
        shutil.rmtree(site.path)
        shutil.copytree(self._saved, site.path, symlinks=True)

    def _add(self, numbers):
        site = self.site
        site.crossref.hold(*map(crossref_work, numbers))
        site.openalex.hold(*(openalex_work(n) for n in numbers if n % 3))
        site.crossref.hold(*(crossref_work(100 + n, ISSN=[]) for n in numbers[::4]))
        site.portal.hold(*(package(n, defined_in=doi(100 + n - n % 4)) for n in numbers))

    def _change(self):
        site = self.site
        site.crossref.hold(crossref_work(1, day="2025-01-01", title=["Revised"]))
        site.openalex.hold(openalex_work(1, day="2025-01-01", authorships=[authorship(2)]))
        site.openalex.hold(openalex_work(40, doi=site.openalex.works.pop("W4")["doi"]))
        site.openalex.merged = {"A1": "A2", "W4": "W40"}
        site.portal.hold(package(1, day="2025-01-01", title="Revised"))
        del site.crossref.works[doi(3)], site.portal.packages[uuid(2)]
        for standin in site.standins:
            standin.requests.clear()

    def _built(self):
        self.site.run("build", "--jobs", 1)
        return dump(self.site)

    def check_recovery(self):
        """Look at what a fault has left, run again, and go back to the ledger before the fault."""
        site = self.site
        assert dump(site) == self._dump
        assert self.server.rows(f'SELECT ?d {{ ?d dct:identifier "{uuid(2)}" }}')
        assert versions(site) >= self._versions
        assert site.held() >= self._held & self._final_held
        site.run("harvest")
        assert site.fingerprint() == self._final_fingerprint
        (site.path / LEDGER_FILE).replace(self._saved / "recovered")
        shutil.copy(self._saved / LEDGER_FILE, site.path)

    def check_bytes(self):
        """Equal fingerprints stand for equal releases; this builds the last one to see it."""
        (self._saved / "recovered").replace(self.site.path / LEDGER_FILE)
        assert self._built() == self._final_dump


@pytest.fixture
def scene(site):
    scene = Scene(site)
    with serving("--workspace", site.path, "--workers", 1, "--cache-mb", 0) as scene.server:
        yield scene


def test_a_harvest_recovers_from_each_fault(site, scene):
    """One scene serves all three kinds, because setting it up costs more than most faults."""
    kill_in_the_middle_of_writing(site, scene)
    kill_while_waiting_for_a_service(site, scene)
    fail_writes_as_on_a_full_disk(site, scene)
    scene.check_bytes()


def kill_in_the_middle_of_writing(site, scene):
    for fatal in range(3, scene.statements, scene.statements // 24):
        assert Harvest(site.path, fatal_statement=fatal).wait() == -signal.SIGKILL
        scene.check_recovery()


def kill_while_waiting_for_a_service(site, scene):
    for fatal in range(1, scene.requests, scene.requests // 10):
        assert killed_at_request(site, fatal) == -signal.SIGKILL
        scene.check_recovery()


def killed_at_request(site, fatal):
    count, started = itertools.count(1), threading.Event()

    def kill(_request):
        if next(count) == fatal and started.wait(120):
            harvest.process.kill()

    for standin in site.standins:
        standin.intercept(kill, times=1000)
    harvest = Harvest(site.path)
    started.set()
    status = harvest.wait()
    for standin in site.standins:
        standin.recover()
    return status


def fail_writes_as_on_a_full_disk(site, scene):
    for kilobytes in 0, 20, 40, 80, 160, 240, 320, 400:
        harvest = Harvest(site.path, size_limit=kilobytes * 1024)
        assert harvest.wait() == 1
        assert "free space" in harvest.messages
        scene.check_recovery()


@pytest.mark.parametrize("fatal", [2, 9, 18])
def test_sigkill_while_the_ledger_is_created(site, fatal):
    site.portal.hold(package(1))
    site.configure(site.ckan)
    assert Harvest(site.path, fatal_statement=fatal).wait() == -signal.SIGKILL
    site.run("harvest")
    assert site.held() == {uuid(1)}


def test_a_second_writer_is_refused_while_readers_go_on(site):
    arrived, released = threading.Event(), threading.Event()

    def hold_up(_request):
        arrived.set()
        released.wait(120)

    site.portal.hold(package(1))
    site.portal.intercept(hold_up, skip=1)
    site.configure(site.ckan)
    first = Harvest(site.path)
    try:
        assert arrived.wait(120)
        file = site.write("more.jsonl", [package(2)])
        for command in ["harvest"], ["update"], ["build"], ["add", file], ["remove", uuid(1)]:
            assert "another scholarcat command is writing" in site.run(*command, status=1).err
        assert "1 record" in site.run("status").out
    finally:
        released.set()
        status = first.wait()
    assert status == 0


def test_the_lock_is_reentrant_and_held_until_the_outermost_exit(site):
    workspace = Workspace(site.path)
    with workspace.writing():
        with workspace.writing():
            pass
        assert run("harvest", "--workspace", site.path).returncode == 1
    site.run("harvest")
