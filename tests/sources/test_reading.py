import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scholarcat.base.errors import InputError
from scholarcat.inputs.parsing import MAX_DEPTH, MAX_RECORD_BYTES
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Record
from scholarcat.sources.reading import read_pieces, read_records
from tests.merge.corrections.catalogue import build
from tests.sources.samples import ckan, crossref, openalex
from tests.support import run

WORKS = [crossref(DOI=f"10.5555/{n}", title=[f'Tide "{n}" ]}}, é\u2028\\']) for n in range(3)]
LINES = [json.dumps(work, ensure_ascii=False) for work in WORKS]
ENVELOPE = {"status": "ok", "message-type": "work-list", "message": {"items": WORKS, "rows": 3}}
LAYOUTS = {
    "lines": "\n".join(LINES) + "\n",
    "lines without a last line end": "\n".join(LINES),
    "lines with CRLF and blank ones": "\r\n\r\n".join(LINES),
    "lines with CR": "\r".join(LINES),
    "lines with commas": ",\n".join(LINES),
    "a JSON text sequence": "".join(f"\x1e{line}\n" for line in LINES),
    "documents in a row": "".join(LINES),
    "indented documents in a row": "\n".join(json.dumps(work, indent=2) for work in WORKS),
    "files with byte-order marks in a row": "".join(f"\ufeff{line}\n" for line in LINES),
    "an array": json.dumps(WORKS),
    "an indented array": json.dumps(WORKS, indent="\t"),
    "an array with unindented lines": json.dumps(WORKS, indent=0),
    "an array of arrays": json.dumps([WORKS[:1], WORKS[1:]]),
    "an envelope": json.dumps(ENVELOPE, indent=1),
    "envelopes as lines": "\n".join(json.dumps({"message": work}) for work in WORKS),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records([path]))

    return read


def outline(found):
    """The DOI of each record, and the place of each that is set aside."""
    return [
        one.data["DOI"] if isinstance(one, Record) else one.record.partition(", ")[2]
        for one in found
    ]


def nested(levels):
    return '{"DOI": "10.5555/deep", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_records(read, layout, pack):
    assert [record.data for record in read(pack(LAYOUTS[layout].encode()))] == WORKS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_every_encoding_of_json_is_read(read, encoding):
    assert [record.data for record in read(LAYOUTS["lines"].encode(encoding))] == WORKS


def test_a_legacy_encoding_is_named_as_the_cause(read):
    with pytest.raises(InputError, match="save the file as UTF-8"):
        read('{"DOI": "10.5555/a", "title": ["Café"]}'.encode("cp1252"))


def test_the_source_is_recognised_record_by_record(read):
    found = read(json.dumps([ckan(), crossref(), openalex()]))
    assert [record.source for record in found] == ["ckan", "crossref", "openalex"]


def test_what_python_writes_and_json_forbids_is_read(read):
    (record,) = read(json.dumps(crossref(score=float("nan"), title=["a\ud83db"])))
    assert (record.data["score"], record.data["title"]) == (None, ["ab"])


def test_folders_are_read_in_depth_but_for_hidden_files_and_links_to_folders(tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "a.json").write_text(json.dumps(WORKS[0]))
    (tmp_path / "deeper" / "part_000").write_bytes(gzip.compress(LINES[1].encode()))
    (tmp_path / ".hidden.json").write_text(json.dumps(WORKS[2]))
    (tmp_path / "empty.json").touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    loop, first, second, empty = read_records([tmp_path])
    assert [first.data, second.data] == WORKS[:2]
    assert (empty.severity, empty.message) == ("warning", "Skipped: the file is empty.")
    assert (loop.code, loop.record) == ("skipped-file", str(tmp_path / "loop"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        (gzip.compress(b"", mtime=0), "the file is empty"),
        (b"\x1f\x8b\x08 no gzip", "cannot be read"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08", "a ZIP archive; unpack it"),
        (b"\x00\x01\x02", "binary file or an archive"),
        (b"<html><h1>502 Bad Gateway</h1>", "502 Bad Gateway"),
        (b"day,rain\nMonday,3\n", "it starts: day,rain"),
        (b'{"error": "Rate limit exceeded"}', "error message from the service: Rate limit"),
        (b'{"name": "a-package", "dependencies": {}}', "its fields: name, dependencies"),
        (b"[1, 2]", "is not a CKAN package"),
        (b'{"DOI": "10.5555/a", "title": ["Ra', "is cut short"),
        (b"{'DOI': '10.5555/a'}", "is not valid JSON"),
    ],
)
def test_a_named_file_without_records_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"input: .*{cause}"):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.json: it cannot be read \(No such file"):
        list(read_records([tmp_path / "absent.json"]))


@pytest.mark.parametrize(
    "broken",
    [
        '{"DOI": "10.5555/x", "title": ["Ra',
        '{"DOI": "10.5555/x", "title": ["Rain"]',
        '{"DOI": "10.5555/x", "author": [{"family": "Oduya"}',
        '{"DOI": "10.5555/x", "author": [',
        '{"DOI": "10.5555/x", "author": [{"family": "Oduya"},',
        '{"DOI": "10.5555/x", "title":',
        '{"DOI": "10.5555/x" "title": 1}',
        '{"DOI": "10.5555/x", "n": ' + "9" * 5000 + "}",
        '{"error": "Gateway timeout"}',
        "curl: (28) timed out",
        "null",
        nested(MAX_DEPTH + 1),
        nested(200_000),
    ],
    ids=lambda line: f"{line[-24:]}-{len(line)}",
)
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_a_broken_line_is_set_aside_with_its_number_and_costs_no_other(read, broken, number):
    lines = [*LINES[: number - 1], broken, *LINES[number - 1 :]]
    expected = [work["DOI"] for work in WORKS]
    expected.insert(number - 1, f"line {number}")
    found = read("\n".join(lines) + "\n")
    assert outline(found) == expected
    assert found[number - 1].severity == "error"


def test_a_broken_item_of_an_array_costs_no_other(read):
    text = json.dumps(WORKS, indent=2).replace('"10.5555/1"', '"10.5555/1')
    assert outline(read(text)) == ["10.5555/0", "line 9, item 2", "10.5555/2"]


def test_an_item_of_an_envelope_that_is_no_record_has_its_number(read):
    found = read(json.dumps({"items": [WORKS[0], 7, WORKS[2]]}))
    assert outline(found) == ["10.5555/0", "line 1, record 2", "10.5555/2"]


@pytest.mark.parametrize("layout", ["an array", "an envelope", "lines"])
def test_a_download_that_broke_off_keeps_its_whole_records(read, layout):
    text = LAYOUTS[layout]
    *records, finding = read(text[: text.index("10.5555/2")])
    assert [record.data for record in records] == WORKS[:2]
    assert "cut short" in finding.message


def test_an_envelope_that_broke_off_costs_no_later_line(read):
    page = json.dumps(ENVELOPE)
    found = read("\n".join([page[: page.index("10.5555/1")], LINES[2], LINES[1]]))
    assert outline(found) == ["10.5555/0", "line 1, item 2", "10.5555/2", "10.5555/1"]


def test_a_slip_in_an_indented_document_is_located(read):
    with pytest.raises(InputError, match="at its line 3, column 1"):
        read('{\n  "DOI": "10.5555/a",\n}')


def test_a_damaged_gzip_file_keeps_what_comes_before_the_damage(read):
    lines = (json.dumps(crossref(DOI=f"10.5555/{n}")) for n in range(5000))
    packed = gzip.compress("\n".join(lines).encode())
    *records, finding = read(packed[: len(packed) // 2])
    assert outline(records) == [f"10.5555/{n}" for n in range(len(records))]
    assert len(records) > 2000
    assert "the file is damaged" in finding.message


def test_nesting_is_read_up_to_the_limit(read):
    assert outline(read(nested(MAX_DEPTH))) == ["10.5555/deep"]
    assert outline(read(json.dumps(crossref(title=["[{" * 500])))) == ["10.5555/a"]
    for text in (nested(MAX_DEPTH + 1), "[" * 1_000_000, '{"message":' * 10_000):
        with pytest.raises(InputError, match=r"limit of 100 levels|cut short"):
            read(text)


def test_size_is_read_up_to_the_limit(read):
    lines = [
        json.dumps(crossref(abstract="a" * size))
        for size in (MAX_RECORD_BYTES - 200, MAX_RECORD_BYTES)
    ]
    found = read("\n".join([*lines, LINES[0]]))
    assert outline(found) == ["10.5555/a", "line 2", "10.5555/0"]
    assert "limit of 32 MiB" in found[1].message


@pytest.mark.parametrize(
    ("start", "between", "end"),
    [
        ("", "\n", ""),
        ("[", ",", "]"),
        ('{"status": "ok", "message": {"facets": {}, "items": [', ",", '], "rows": 1}}'),
        ('{"meta": {"count": 1}, "results": [', ",", '], "group_by": []}'),
    ],
)
def test_a_large_file_is_streamed(tmp_path, start, between, end):
    record, count = json.dumps(crossref(abstract="a" * 100_000)), 500
    path = tmp_path / "large"
    path.write_text(start + between.join([record] * count) + end)
    tracemalloc.start()
    try:
        sizes = [len(piece.content) for piece in read_pieces([path])]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sizes == [len(record)] * count
    assert peak < path.stat().st_size * 2 / 3


@settings(max_examples=150)
@given(st.sampled_from(list(LAYOUTS.values())), st.data())
def test_damage_anywhere_gives_records_findings_or_a_refusal(tmp_path_factory, text, data):
    content = text.encode()
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    junk = data.draw(st.binary(max_size=3) | st.text('[]{}",:\\\n', max_size=4).map(str.encode))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:start] + junk + content[end:])
    try:
        found = list(read_records([path]))
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert found
        assert all(one.record.startswith(str(path)) for one in found if isinstance(one, Finding))


def test_a_paper_with_ten_thousand_authors_keeps_them_all():
    authors = [
        {"given": "Ada", "family": f"Lund{n}", "affiliation": [{"name": f"Institute {n % 300}"}]}
        for n in range(10_000)
    ]
    built = build([crossref(author=authors)])
    assert len(built.values("[] dct:creator ?person")) == 10_000
    positions = built.values("[] schema:position ?position")
    assert sorted(map(int, positions)) == list(range(1, 10_001))


def test_standard_input_may_be_gzipped_and_a_broken_line_fails_a_strict_run(tmp_path):
    content = gzip.compress("\n".join([LINES[0], '{"DOI": "10.', LINES[1]]).encode())
    report = tmp_path / "report.json"
    result = run("convert", "-", "--report", report, "--strict", input=content, encoding=None)
    counts = json.loads(report.read_bytes())
    assert result.returncode == 1
    assert (counts["read"], counts["published"], counts["set_aside"]) == (3, 2, 1)
    assert counts["findings"][0]["record"] == "standard input, line 2"


def test_an_error_body_exits_with_2_and_leaves_the_output_alone(tmp_path):
    body, output = tmp_path / "body.json", tmp_path / "graph.ttl"
    body.write_text('{"success": false, "error": {"message": "Access denied"}}')
    output.write_text("as it was")
    result = run("convert", body, "-o", output)
    assert (result.returncode, output.read_text()) == (2, "as it was")
    assert "body.json" in result.stderr
    assert "Access denied" in " ".join(result.stderr.split())
