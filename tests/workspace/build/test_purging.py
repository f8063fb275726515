"""A purge leaves nothing of a record but its identifier."""

import gzip
import re
import signal
import zlib
from contextlib import suppress

import pytest

from scholarcat.workspace import switching
from scholarcat.workspace.switching import release_names
from tests.standins.records import ORCID, authorship, crossref_work, doi, openalex_work
from tests.web.servers import serving
from tests.workspace.build.catalogues import author, day, stored_triples
from tests.workspace.build.doomed import doomed_builds

# In the record's title, its people, their institute and their ids; as such and as part of IRIs.
SECRETS = re.compile(rf"(?i)zanzibar|quixley|wobbleton|xanthe|{ORCID}|A7654321".encode())


@pytest.fixture
def catalogue(catalogue):
    """The record has had three versions, and the store has been patched with each."""
    people = [("Xanthe", "Quixley", None, {"name": "Wobbleton Clinic"}), ("Ana", "Marsh")]
    catalogue.add(*map(crossref_work, range(2, 80)))
    catalogue.add(openalex_work(1, authorships=[authorship(7654321, "Xanthe Quixley")]))
    for number, listed in enumerate([people, [("Xanthe", "Quixley", ORCID)], people[1:]]):
        fields = {"title": ["Zanzibar"], "author": [author(*one) for one in listed]}
        catalogue.publish(crossref_work(1, day(number), **fields))
    return catalogue


def unpacked(path):
    """A file's bytes, and all that is compressed in them, also in a database's free pages."""
    content = path.read_bytes()
    yield content
    if path.suffix == ".gz":
        yield gzip.decompress(content)
    if path.name.startswith(("ledger", "index")):
        for start in re.finditer(b"\x78\x9c", content):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(content[start.start() :])


def traces(catalogue):
    files = (path for path in catalogue.path.rglob("*") if path.is_file())
    return {path.name for path in files if any(map(SECRETS.search, unpacked(path)))}


def check_purged(catalogue):
    assert traces(catalogue) == set()
    assert len(release_names(catalogue.path)) == 1
    assert not SECRETS.search(str(stored_triples(catalogue.release)).encode())
    assert catalogue.release.manifest.resources == 78


def test_no_byte_stays_even_while_the_catalogue_is_served(catalogue, command):
    assert traces(catalogue) > {"ledger.sqlite", "dump.nt.gz", "index.sqlite", "search.sqlite"}
    # The store's files are compressed, so the proof for them is that none is taken over.
    tables = list(catalogue.path.glob("releases/*/store/*.sst"))
    kept = [catalogue.path.parent / f"{number}.sst" for number, _ in enumerate(tables)]
    for link, table in zip(kept, tables, strict=True):
        link.hardlink_to(table)
    with serving("--workspace", catalogue.path, "--workers", 1) as server:
        assert server.rows("SELECT * { ?work dct:title 'Zanzibar' }")
        command("remove", "--purge", doi(1))
        for path in f"doi/{doi(1)}", f"orcid/{ORCID}", "openalex/A7654321":
            assert server.get(path).status_code == 410
        assert not server.rows("SELECT * { ?work dct:title 'Zanzibar' }")
    check_purged(catalogue)
    new_tables = catalogue.release.store_path.glob("*.sst")
    assert {table.stat().st_nlink for table in new_tables} == {1}


def test_a_workspace_without_its_releases_is_purged_too(catalogue, command):
    catalogue.discard_releases()
    command("remove", "--purge", doi(1))
    check_purged(catalogue)


def test_a_reader_delays_the_end_of_a_purge(catalogue, command, monkeypatch):
    monkeypatch.setattr(switching, "_PATIENCE_SECONDS", 0)
    held = catalogue.release
    assert "release 3 still holds" in command("remove", "--purge", doi(1), status=1).err
    assert "a purge is unfinished" in command("rollback", status=1).err
    del held
    command("build")
    check_purged(catalogue)


def test_the_next_build_finishes_a_purge_that_was_killed(catalogue):
    catalogue.remove(doi(2), purge=True)
    with doomed_builds(catalogue.path) as doomed:
        places = doomed()["places"]
        catalogue.add(crossref_work(2))
        catalogue.remove(doi(1), purge=True)
        for function in "_conceal", "finish_purge":
            place = [one for one in places if f" {function} " in one][-2]
            assert doomed("kill", place)["status"] == -signal.SIGKILL, place
        assert doomed()["status"] == 0
    check_purged(catalogue)
