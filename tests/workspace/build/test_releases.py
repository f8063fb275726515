"""Listing, comparing, rolling back, pruning, repairing and copying releases."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from pyoxigraph import RdfFormat, parse

from scholarcat.cli.commands.status import pending_changes
from scholarcat.release.reader import MANIFEST, RELEASE_FORMAT
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import ReleaseFollower, open_release, prune, release_names
from tests.standins.records import crossref_work, doi
from tests.support import program
from tests.web.servers import serving
from tests.workspace.build.catalogues import Catalogue, day, downloads_of, stored_triples


@pytest.fixture
def twice(catalogue):
    """From release 1 to 2, work 1 is edited, 2 is withdrawn and 4 is added."""
    catalogue.publish(*map(crossref_work, (1, 2, 3)))
    catalogue.remove(doi(2))
    catalogue.publish(crossref_work(1, day(1), title=["Tides"]), crossref_work(4))
    return catalogue


@pytest.fixture
def restored(twice):
    """Work 2 is back in the ledger, so nothing forbids release 1."""
    twice.add(crossref_work(2))
    return twice


def test_an_empty_workspace_says_what_to_do(command):
    assert "no release yet" in command("releases").err
    for name in "diff", "rollback":
        assert "run `scholarcat build`" in command(name, status=1).err
    assert "nothing to publish" in command("build", status=1).err


def test_the_last_record_can_be_withdrawn(catalogue):
    catalogue.publish(crossref_work(1))
    catalogue.remove(doi(1))
    catalogue.build()
    assert catalogue.release.manifest.resources == 0


def test_diff_lists_resources_or_triples(twice, command):
    assert command("diff").out.splitlines() == [
        "changed  https://doi.org/10.5555/w1  Tides",
        "removed  https://doi.org/10.5555/w2  Paper 2",
        "added    https://doi.org/10.5555/w4  Paper 4",
    ]
    assert "added    https://doi.org/10.5555/w2" in command("diff", 2, 1).out
    assert command("diff", 2, 2).out == ""
    assert "those kept are 1, 2" in command("diff", "../1", status=2).err

    lines = command("diff", "--triples").out.splitlines()
    old, new = (set(open_release(twice.path, name).triples()) for name in "12")
    for sign, expected in ("-", old - new), ("+", new - old):
        listed = "\n".join(line[2:] for line in lines if line[0] == sign)
        assert set(parse(listed, RdfFormat.N_TRIPLES)) == expected


def test_a_rollback_lasts_until_the_next_build(catalogue, command):
    catalogue.publish(crossref_work(1))
    catalogue.publish(crossref_work(1, day(1), title=["Tides"]), crossref_work(2))
    command("rollback")
    listed = command("releases").out.splitlines()
    assert [line.endswith("(current)") for line in listed] == [True, False]
    assert pending_changes(Workspace(catalogue.path)) == "records (1 new, 1 changed)"
    assert "no release from before 1" in command("rollback", status=1).err
    assert command("build").err == "Release 2 is up to date, and is now current.\n"
    assert pending_changes(Workspace(catalogue.path)) is None
    catalogue.remove(doi(2))
    assert pending_changes(Workspace(catalogue.path)) == "records (1 withdrawn)"


def test_the_server_follows_builds_and_rollbacks_with_no_failed_request(twice, command):
    twice.configure("[build]\nkeep_releases = 2")
    query = "SELECT (COUNT(*) AS ?n) { ?work prism:doi ?doi } # now()"
    done = Event()
    with serving("--workspace", twice.path, "--workers", 1) as server, ThreadPoolExecutor() as pool:

        def keep_asking(path):
            statuses = set()
            while not done.wait(0.03):
                statuses.add((server.get(path) if path else server.query(query)).status_code)
            return statuses

        asking = [pool.submit(keep_asking, path) for path in ("", f"doi/{doi(3)}", "dump.ttl")]
        try:
            for works in 4, 5:
                twice.publish(crossref_work(10 + works))
                for words, count in (["rollback"], works - 1), (["build"], works):
                    command(*words)
                    assert server.rows(query) == [{"n": str(count)}]
        finally:
            done.set()
        assert [one.result() for one in asking] == [{200}] * 3


def test_a_release_is_not_pruned_from_under_a_reader(catalogue):
    catalogue.configure("[build]\nkeep_releases = 1")
    catalogue.publish(*map(crossref_work, range(30)))
    reader = catalogue.release
    before = downloads_of(reader), stored_triples(reader)
    for number in 31, 32:
        catalogue.publish(crossref_work(number))
    assert release_names(catalogue.path) == ["1", "3"]
    assert (downloads_of(reader), stored_triples(reader)) == before
    del reader
    catalogue.build()
    assert {path.name for path in (catalogue.path / "releases").iterdir()} == {"3", "3.times"}


def test_a_follower_lets_go_of_a_release_that_only_garbage_holds(twice):
    follower = ReleaseFollower(twice.path)
    cycle = [follower.current()]
    cycle.append(cycle)
    twice.publish(crossref_work(5))
    del cycle
    assert follower.current().name == "3"
    assert prune(twice.path, keep=1) == []


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("downloads/dump.nt.gz", flip_a_bit),
        ("downloads/dump.rdf.gz", lambda path: path.unlink()),
        ("store/*.sst", flip_a_bit),
        ("index.sqlite", lambda path: path.write_bytes(b"\0" * 5000)),
        ("release.json", lambda path: path.write_bytes(b"\xff")),
        ("SHA256SUMS", lambda path: path.write_bytes(b"")),
    ],
)
def test_a_damaged_release_is_replaced_and_never_copied_from(catalogue, command, pattern, harm):
    catalogue.publish(crossref_work(1))
    expected = downloads_of(catalogue.release), stored_triples(catalogue.release)
    harm(max(catalogue.path.glob(f"current/{pattern}")))
    assert "release 1 is damaged" in command("build", "--jobs", 1).err
    assert catalogue.release.name == "2"
    assert (downloads_of(catalogue.release), stored_triples(catalogue.release)) == expected
    assert "damaged" in command("rollback", status=1).err
    assert "(current)" in command("releases").out


@pytest.mark.usefixtures("restored")
def test_a_damaged_release_can_be_rolled_back(twice, command):
    (twice.path / "current/index.sqlite").write_bytes(b"\1" * 5000)
    twice.add(crossref_work(5))
    for name in "diff", "status":
        assert "damaged" in command(name, status=1).err
    (twice.path / "current" / MANIFEST).write_text("{")
    assert "Release 1 is now current" in command("rollback").err


def test_sha256sum_can_check_a_release(twice):
    check = [program("sha256sum"), "--check", "SHA256SUMS"]
    result = subprocess.run(check, cwd=twice.path / "current", capture_output=True, check=True)
    assert b"downloads/dump.ttl.gz: OK" in result.stdout


@pytest.mark.usefixtures("restored")
def test_a_newer_format_is_refused_and_left_alone(twice, command, caplog):
    command("rollback")
    follower = ReleaseFollower(twice.path)
    follower.current()
    command("rollback", 2)
    newer = json.dumps({"format": RELEASE_FORMAT + 1, "digest": {"of": "another shape"}})
    (twice.path / "current" / MANIFEST).write_text(newer)
    message = f"release 2 has format {RELEASE_FORMAT + 1}, and this scholarcat reads up to format"
    for words in "build", "build --full", "diff", "status", "rollback 2", "serve --port 0":
        assert message in command(*words.split(), status=2).err
    assert message in command("releases").err
    assert release_names(twice.path) == ["1", "2"]
    assert [follower.current().name for _ in range(2)] == ["1", "1"]
    assert caplog.text.count(message) == 1


@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_copied_workspace_goes_on_where_it_was(twice, tmp_path, keeps_links):
    copy = Catalogue(shutil.copytree(twice.path, tmp_path / "für 100% #1?", symlinks=keeps_links))
    expected = stored_triples(twice.release)
    shutil.rmtree(twice.path)
    assert (copy.release.name, stored_triples(copy.release)) == ("2", expected)
    assert not copy.build().is_switched
    assert copy.publish(crossref_work(5)).mapped == 1
    assert (copy.path / "current").is_symlink()
    assert {path.stem for path in (copy.path / "releases").iterdir()} == {"1", "2", "3"}


def test_a_folder_of_the_users_own_called_current_is_left_alone(catalogue, command):
    catalogue.add(crossref_work(1))
    (catalogue.path / "current").mkdir()
    assert "move it away" in command("build", status=1).err


def test_the_ledger_and_the_settings_restore_the_same_release(twice, tmp_path):
    restored = Catalogue(tmp_path / "restored")
    with twice.ledger() as ledger:
        ledger.connection.execute("VACUUM INTO ?", (str(restored.path / "ledger.sqlite"),))
    restored.build()
    assert downloads_of(restored.release) == downloads_of(twice.release)
    assert restored.release.retired(f"https://doi.org/{doi(2)}").successor is None
