"""Listing files on storage other than a disk."""

import json

import fsspec
import pytest

from scholarcat.base.errors import InputError
from scholarcat.pipeline.cluster.inputs import list_inputs
from scholarcat.pipeline.cluster.storage import Location

OUTPUT = Location.parse("/nowhere")


@pytest.fixture
def memory():
    system = fsspec.filesystem("memory")
    yield system
    system.rm("/in", recursive=True)


def test_a_snapshot_is_recognised_under_names_that_are_spelt_as_in_a_url(memory):
    files = [{"url": "s3://openalex/data/works/updated_date=2026-01-01/part_0000.gz"}]
    memory.pipe("/in/works/manifest.json", json.dumps({"files": files}).encode())
    for name in ("updated_date%3D2026-01-01/part_0000.gz", "deleted_ids.csv", ".hidden"):
        memory.pipe(f"/in/works/{name}", b"")
    found, findings = list_inputs(["memory://in"], OUTPUT)
    assert ([one.file.has_ids for one in found], findings) == ([True, False], [])


def test_a_file_without_a_time_or_a_checksum_never_counts_as_unchanged(memory):
    memory.pipe("/in/records.json", b"{}")
    assert list_inputs(["memory://in"], OUTPUT) != list_inputs(["memory://in"], OUTPUT)


def test_passwords_and_tokens_are_not_shown():
    with pytest.raises(InputError) as refusal:
        list_inputs(["memory://ann:hunter2@host/records.json?token=hunter3"], OUTPUT)
    assert "records.json" in str(refusal.value)
    assert "hunter" not in str(refusal.value)


def test_files_keep_the_names_they_were_given_and_the_output_is_not_read(tmp_path):
    (tmp_path / "real/parts").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "real")
    for name in ("records.json", "parts/manifest.json"):
        (tmp_path / "real" / name).write_text("{}")
    found, _ = list_inputs([f"{tmp_path}/link"], Location.parse(f"{tmp_path}/real/parts"))
    assert [one.file.name for one in found] == [f"{tmp_path}/link/records.json"]


def test_records_in_a_folder_below_the_output_are_read(tmp_path):
    (tmp_path / "records").mkdir()
    (tmp_path / "records/one.json").write_text("{}")
    assert len(list_inputs([f"{tmp_path}/records"], Location.parse(str(tmp_path)))[0]) == 1
