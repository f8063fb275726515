"""Whatever ends a build, a whole release is served, and the next build ends in the same bytes."""

import hashlib
import signal
from itertools import count

import pytest

from scholarcat.release.files import is_intact
from scholarcat.workspace.switching import RELEASES, release_names
from tests.standins.records import crossref_work, package
from tests.support import run
from tests.web.servers import serving
from tests.workspace.build.catalogues import Catalogue, downloads_of, stored_triples
from tests.workspace.build.doomed import doomed_builds

SETTINGS = "[build]\nkeep_releases = 2\n"
SWAPPED = crossref_work(100), crossref_work(101)
PUBLISHING = ("install", "switch_to", "_discard", "clear_leftovers")


class Scene:
    """A served catalogue that holds one of two works in turn, so that each build has work to do."""

    def __init__(self, catalogue, server, doomed):
        self.catalogue, self._server, self._doomed = catalogue, server, doomed
        self._side, self._questions = 0, count()
        self._expected = {}
        for _ in SWAPPED:
            self._swap()
            catalogue.build(full=True)
            release = catalogue.release
            self._expected[self._side] = downloads_of(release), stored_triples(release)
            del release
            self._served_side()
        self._swap()
        self.places = doomed()["places"]
        assert self._served_side() == self._side
        assert any(" _patch " in place for place in self.places)

    def _swap(self):
        self.catalogue.remove(SWAPPED[self._side]["DOI"])
        self._side = 1 - self._side
        self.catalogue.add(SWAPPED[self._side])

    def _served_side(self):
        """The store, the look-ups and the download must all be of one release."""
        query = f"SELECT ?doi {{ ?work prism:doi ?doi }} # {next(self._questions)} now()"
        dois = {row["doi"] for row in self._server.rows(query)}
        (side,) = (side for side, work in enumerate(SWAPPED) if work["DOI"] in dois)
        assert self._server.get(f"doi/{SWAPPED[side]['DOI']}").status_code == 200
        assert self._server.get(f"doi/{SWAPPED[1 - side]['DOI']}").status_code == 410
        download = hashlib.sha256(self._server.get("dump.nt").content).hexdigest()
        assert download == self._expected[side][0]["dump.nt"]
        return side

    def _ledger_state(self):
        with self.catalogue.ledger() as ledger:
            assert ledger.column("PRAGMA integrity_check") == ["ok"]
            return ledger.fingerprint(), ledger.column("SELECT body FROM versions")

    def suffer(self, fault, place):
        """Give how the build ended, and whether it had switched by then."""
        folder = self.catalogue.path
        self._swap()
        before = self._ledger_state()
        ending = self._doomed(fault, place)
        has_switched = self._served_side() == self._side
        assert all(is_intact(folder / RELEASES / name) for name in release_names(folder)), place
        assert self._ledger_state() == before, place

        self.catalogue.build()
        release = self.catalogue.release
        assert (downloads_of(release), stored_triples(release)) == self._expected[self._side], place
        assert self._served_side() == self._side
        assert {path.stem for path in (folder / RELEASES).iterdir()} == {*release_names(folder)}
        return ending, has_switched


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    catalogue = Catalogue(tmp_path_factory.mktemp("faults"), SETTINGS)
    catalogue.publish(*map(crossref_work, range(30)), package(1), *SWAPPED)
    catalogue.remove(SWAPPED[1]["DOI"])
    with (
        serving("--workspace", catalogue.path, "--workers", 1) as server,
        doomed_builds(catalogue.path) as doomed,
    ):
        yield Scene(catalogue, server, doomed)


def spread(places, number):
    return places[:: len(places) // number]


def test_sigkill_at_many_points(scene):
    publishing = [place for place in scene.places if place.split()[1] in PUBLISHING][::2]
    switched = set()
    for place in dict.fromkeys(spread(scene.places, 10) + publishing):
        ending, has_switched = scene.suffer("kill", place)
        assert ending["status"] == -signal.SIGKILL, place
        switched.add(has_switched)
    assert switched == {False, True}


def test_a_disk_that_fills_up_at_many_points(scene):
    storing = [place for place in scene.places if place.startswith("store _")]
    failures = 0
    for place in dict.fromkeys(spread(scene.places, 7) + spread(storing, 4)):
        ending, has_switched = scene.suffer("full", place)
        assert "Traceback" not in ending["messages"], (place, ending["messages"])
        # After the switch, the ledger may still fail to take the times of the changes.
        assert ending["status"] in ((0, 1) if has_switched else (1,)), (place, ending["messages"])
        assert not ending["status"] or "free space" in ending["messages"], place
        failures += not has_switched
    assert failures > 7


def test_sigkill_during_the_first_build(catalogue):
    catalogue.add(crossref_work(1))
    with doomed_builds(catalogue.path) as doomed:
        places = doomed()["places"]
        expected = downloads_of(catalogue.release)
        for place in spread(places, 2)[1:2] + [one for one in places if "switch_to" in one][-2:-1]:
            catalogue.discard_releases()
            assert doomed("kill", place)["status"] == -signal.SIGKILL
            catalogue.build()
            assert downloads_of(catalogue.release) == expected
            assert release_names(catalogue.path) == ["1"]


def test_a_second_writer_is_refused_while_a_build_runs(catalogue):
    catalogue.publish(crossref_work(1))
    catalogue.publish(crossref_work(2))
    catalogue.add(crossref_work(3))
    results = {}

    def meanwhile(_outcome):
        for words in ["build"], ["rollback"], ["releases"]:
            results[words[0]] = run(*words, "--workspace", catalogue.path)

    catalogue.build(on_outcome=meanwhile)
    assert results.pop("releases").returncode == 0
    for result in results.values():
        assert (result.returncode, "another scholarcat command" in result.stderr) == (1, True)
    assert catalogue.release.manifest.resources == 3
