"""An OpenAlex snapshot, converted on one machine."""

import json

import pytest

import scholarcat
from tests.pipeline.conversions import OPENALEX, ORCIDS, Result, paper
from tests.pipeline.snapshots import source, write_gzipped, write_snapshot
from tests.standins.records import authorship, crossref_work, openalex_work


def convert(*inputs):
    conversion = scholarcat.convert(inputs)
    assert conversion.read == conversion.published + conversion.set_aside
    return Result(conversion.graph, conversion.findings)


def test_a_whole_snapshot_gives_no_warning_and_the_newest_version_of_a_work(tmp_path):
    partitions = [[openalex_work(1)], [openalex_work(1, "2026-01-02", title="Newer")]]
    result = convert(write_snapshot(tmp_path, partitions))
    assert result.value(paper(1), "dct:title") == "Newer"
    assert [one for one in result.findings if one.severity != "info"] == []


def test_a_deleted_work_is_set_aside_but_crossrefs_record_of_it_is_not(tmp_path):
    works = [openalex_work(number) for number in (1, 2, 2, 3)]
    result = convert(write_snapshot(tmp_path, [works], deleted=["W2", "W3"]), crossref_work(3))
    assert result.listed == [paper(1), paper(3)]
    assert result.sources(paper(3)) == ["Crossref"]
    assert [one.record for one in result.found("retired")] == ["W2", "W2", "W3"]


def test_links_to_a_merged_work_lead_to_its_successor(tmp_path):
    citing = openalex_work(1, referenced_works=[f"{OPENALEX}W2"])
    works = [citing, openalex_work(2), openalex_work(4)]
    result = convert(write_snapshot(tmp_path, [works], merged=[("W2", "W3"), ("W3", "W4")]))
    assert result.values(paper(1), "cito:cites") == [paper(4)]
    [finding] = result.found("retired")
    assert f"merged it into {OPENALEX}W3" in finding.message


def test_merged_authors_and_sources_are_one(tmp_path):
    works = [
        openalex_work(n, authorships=[authorship(n, "Mira Velten", orcid)], primary_location=place)
        for n, orcid, place in ((1, ORCIDS[0], source(1, "1234-5679")), (2, None, source(2)))
    ]
    result = convert(write_snapshot(tmp_path, [works], merged=[("A1", "A2"), ("S1", "S2")]))
    assert result.having("dct:creator", ORCIDS[0]) == [paper(1), paper(2)]
    assert result.value(paper(1), "frbr:partOf") == result.value(paper(2), "frbr:partOf")


def test_a_merge_into_a_placeholder_joins_nobody(tmp_path):
    merged = [("A1", "A5317838346"), ("A2", "A5317838346")]
    result = convert(write_snapshot(tmp_path, [map(openalex_work, (1, 2))], merged=merged))
    assert [result.holders(paper(n)) for n in (1, 2)] == [[f"{OPENALEX}A1"], [f"{OPENALEX}A2"]]


@pytest.mark.parametrize(
    "text",
    [
        "merge_date,id,merge_into_id\n2022-08-03,W2,W1\n",
        '\ufeff"ID";"Merge_Into_ID"\r\n\r\n"w2";"w1"\r\n',
        f"work_id\tdeleted_date\n{OPENALEX}W2\t2026-02-01",
    ],
)
def test_a_list_of_ids_is_read_however_it_was_saved(tmp_path, text):
    path = tmp_path / "merged_ids/works/2022-08-03.csv"
    path.parent.mkdir(parents=True)
    path.write_text(text, "utf-8")
    assert convert(path, openalex_work(1), openalex_work(2)).listed == [paper(1)]


def test_a_bad_id_is_reported_with_its_line(tmp_path):
    result = convert(write_snapshot(tmp_path, [[openalex_work(1)]], deleted=["W2", "nonsense"]))
    [finding] = result.found("bad-value")
    assert finding.record.endswith("deleted_ids.csv.gz, line 3")


def test_a_damaged_list_of_deleted_ids_ends_the_run(tmp_path):
    path = write_snapshot(tmp_path, [[openalex_work(1)]], ["W1"]) / "works/deleted_ids.csv.gz"
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(scholarcat.InputError, match="deleted_ids"):
        convert(tmp_path)


def test_files_that_the_manifest_lists_are_missed(tmp_path):
    write_snapshot(tmp_path, [[openalex_work(1)], [openalex_work(2)]])
    (tmp_path / "works/updated_date=2026-01-02/part_0000.gz").unlink()
    [finding] = convert(tmp_path / "works").found("incomplete-snapshot")
    assert "1 of the 2 files" in finding.message


def test_other_entities_are_skipped_with_one_warning(tmp_path):
    write_snapshot(tmp_path, [[openalex_work(1)]])
    for number in range(3):
        author = json.dumps({"id": f"{OPENALEX}A{number}"})
        write_gzipped(tmp_path / f"authors/updated_date=2026-01-01/part_{number}.gz", [author])
    [finding] = convert(tmp_path).found("skipped-file")
    assert finding.record == str(tmp_path / "authors")
