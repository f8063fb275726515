import sys
from dataclasses import replace

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.pipeline.manifest import Part
from scholarcat.stores.dumps import folder_dump, release_dump
from scholarcat.stores.loading import conflated
from scholarcat.stores.results import Value
from scholarcat.workspace.switching import required_release
from tests.curation.workspaces import crossref, workspace
from tests.stores.samples import numbered, write_parts

DECIMAL = "<http://www.w3.org/2001/XMLSchema#decimal>"


def lines_of(dump):
    return [line.decode() for chunk in dump.chunks(200) for line in chunk]


def test_a_folder_is_read_alike_from_disk_and_through_fsspec(tmp_path):
    write_parts(tmp_path, numbered(25))
    for location in (str(tmp_path), tmp_path.as_uri()):
        assert lines_of(folder_dump(location)) == numbered(25)


def test_only_a_remote_folder_needs_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert lines_of(folder_dump(str(write_parts(tmp_path, numbered(3))))) == numbered(3)
    with pytest.raises(InputError, match=r"scholarcat\[cluster\]"):
        folder_dump(tmp_path.as_uri())


def test_a_chunk_keeps_a_subject_together_but_stays_bounded(tmp_path):
    lines = [f'<urn:{name}> <urn:p> "{number:03}" .\n' for name in "ab" for number in range(100)]
    dump = folder_dump(str(write_parts(tmp_path, [*lines[:12], *lines[100:]] * 2)))
    sizes = [len(chunk) for chunk in dump.chunks(200)]
    assert (sizes[0], max(sizes) <= 20, sum(sizes)) == (12, True, 224)


@pytest.mark.parametrize("spoil", [lambda old: old[:-9], lambda old: b"x" + old, lambda _: b""])
def test_a_damaged_part_is_named(tmp_path, spoil):
    part = write_parts(tmp_path, numbered(25)) / "part-1.nt.gz"
    part.write_bytes(spoil(part.read_bytes()))
    with pytest.raises(ScholarcatError, match=r"part-1\.nt\.gz of .* is damaged"):
        lines_of(folder_dump(str(tmp_path)))


@pytest.mark.parametrize(
    ("stated", "complaint"),
    [
        ({"parts": [Part("../part-0.nt.gz", 1, 1, "")]}, "outside its folder"),
        ({"parts": [Part("part-7.nt.gz", 1, 1, "")]}, "lacks part-7"),
        ({"base_iri": "a> b"}, "is no IRI"),
        ({"triples": "many"}, "not a manifest"),
    ],
)
def test_a_bad_manifest_is_refused_before_anything_is_read(tmp_path, stated, complaint):
    write_parts(tmp_path, numbered(2), **stated)
    for location in (str(tmp_path), tmp_path.as_uri()):
        with pytest.raises(InputError, match=complaint):
            folder_dump(location)


def test_an_unfinished_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no manifest\.json"):
        folder_dump(str(tmp_path))


def test_a_release_is_checked_against_its_checksums(tmp_path):
    release = required_release(workspace(tmp_path, [crossref("tides")]))
    assert len(lines_of(release_dump(release))) == release.manifest.triples
    checksums = release.path / "downloads/SHA256SUMS"
    checksums.write_text(checksums.read_text().replace("a", "b"))
    with pytest.raises(ScholarcatError, match="checksum"):
        lines_of(release_dump(required_release(tmp_path)))


def test_a_release_has_already_counted_equal_values_once(tmp_path):
    lines = [f'<urn:s> <urn:p> "{one}"^^{DECIMAL} .\n'.encode() for one in ("1.5", "1.50", "2")]
    parts = folder_dump(str(write_parts(tmp_path, [])))
    two_held = [{"n": Value("literal", "2")}]
    assert conflated(lines, parts, lambda _query: two_held) == 1
    assert conflated(lines, replace(parts, counts_by_value=True), lambda _query: two_held) == 0
    with pytest.raises(ScholarcatError, match="dropped"):
        conflated(lines, parts, lambda _query: [])
