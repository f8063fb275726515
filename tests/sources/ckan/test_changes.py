"""The layouts of the Changes page, and damaged pages."""

import difflib
import json
import time

import pytest

from scholarcat.base.errors import InputError
from scholarcat.sources.ckan.changes import is_changes_page, read_changes_page
from tests.sources.ckan.changes_pages import (
    ROW_GAP,
    html_page,
    pasted_lines,
    pasted_tabs,
    trimmed,
)
from tests.support import EXAMPLES, shared

EXAMPLE = (EXAMPLES / "ckan-changes.txt").read_text(encoding="utf-8")
LAYOUTS = pytest.mark.parametrize("layout", [str, pasted_lines, pasted_tabs])
OLDER = {"id": "a", "groups": ["x", "y", "z"], "notes": "A <b> & c " * 12, "tags": []}
NEWER = {"id": "a", "groups": [], "notes": "A <b> & d " * 12, "tags": [{"name": "t"}, 1, None]}


def test_the_example_publishes_a_doi_and_adds_a_file():
    record = read_changes_page(EXAMPLE)
    assert (record.source, record.portal) == ("ckan", None)
    assert (record.previous["doi_status"], record.data["doi_status"]) == (False, True)
    assert record.previous["resources"] == []
    assert [file["url"] for file in record.data["resources"]] == [
        "https://service.tib.eu/ldmservice/dataset/4138375d-3742-481a-bd66-eb96ed5db09d"
        "/resource/faecea79-6228-4b83-9a66-872c54b4ceec/download/metadata.json"
    ]
    assert record.data["title"].endswith("Heterogeneous Cluster for Deep Learning Training")
    assert "name" not in record.data
    assert "name" not in record.previous
    assert [(remark.severity, remark.code, remark.field) for remark in record.remarks] == [
        ("warning", "cut-value", "name"),
        ("warning", "rebuilt-url", "resources[0].url"),
    ]
    assert record.remarks[0].value.startswith("o-design-peta-scale")


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE + "\n",
        EXAMPLE.replace("\xa0", " "),
        f"Home\n1\nDatasets\n{EXAMPLE}\n\n146\nFollowers\nAbout\n",
        f"{EXAMPLE}\nPowered by CKAN",
        "\ufeff" + EXAMPLE[EXAMPLE.index("1\n{") :],
        "\n".join(line.rstrip(" ") for line in EXAMPLE.split("\n")),
        "\n".join(f"{line} " for line in EXAMPLE.split("\n")),
    ],
    ids=["crlf", "newline", "spaces", "page", "footer", "no marker", "ascii trimmed", "padded"],
)
def test_the_way_of_saving_makes_no_difference(text):
    assert is_changes_page(text)
    assert read_changes_page(text) == read_changes_page(EXAMPLE)


def test_a_trimmed_paste_gives_the_same_packages_and_says_what_was_assumed():
    record, expected = read_changes_page(trimmed(EXAMPLE)), read_changes_page(EXAMPLE)
    assert (record.data, record.previous) == (expected.data, expected.previous)
    assert record.remarks[:-1] == expected.remarks
    assert record.remarks[-1].code == "trimmed-paste"


@LAYOUTS
@pytest.mark.parametrize(("older", "newer"), [(OLDER, NEWER), (NEWER, OLDER)])
def test_both_sides_are_recovered(layout, older, newer):
    text = layout(html_page(older, newer))
    assert is_changes_page(text)
    record = read_changes_page(text, "https://example.org")
    assert (record.previous, record.data, record.remarks) == (older, newer, ())
    assert record.portal == "https://example.org"


@LAYOUTS
@pytest.mark.parametrize("older", [NEWER, {}, None])
def test_an_identical_or_empty_older_side_is_no_revision(layout, older):
    record = read_changes_page(layout(html_page(older, NEWER)))
    assert (record.previous, record.data) == (None, NEWER)


@pytest.mark.parametrize("word", ["n", "12", "}"])
@pytest.mark.parametrize("layout", [pasted_lines, pasted_tabs])
def test_a_trimmed_piece_may_look_like_a_marker_a_number_or_the_end(layout, word):
    newer = {"notes": f"{'a' * 58} {word} {'b' * 69} c", "z": [[[[["d" * 60]]]]]}
    assert read_changes_page(trimmed(layout(html_page(OLDER, newer)))).data == newer


def test_other_text_is_not_a_changes_page():
    listing = '1\n{\n2\n  "a": 1,\n3\n  "b": 2\n4\n}'
    other_diff = difflib.HtmlDiff().make_file(["one"], ["two"])
    for text in ("", "Changes", listing, other_diff, json.dumps(NEWER, indent=2)):
        assert not is_changes_page(text)


def test_an_error_page_is_not_a_changes_page():
    page = shared("corpus/containers/openalex/error-404.html")
    assert not is_changes_page(page.read_text(encoding="utf-8"))


@LAYOUTS
def test_a_page_that_stops_anywhere_is_refused(layout):
    text = layout(html_page(OLDER, NEWER))
    for end in [*range(0, text.rindex("}"), 7), text.rindex("}")]:
        with pytest.raises(InputError, match=r"stops at row|start of the Changes table"):
            read_changes_page(text[:end])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EXAMPLE[2000:], "start of the Changes table is missing"),
        (EXAMPLE[:5000], "stops at row"),
        (EXAMPLE.replace("\n76\n", "\n77\n", 1), "missing or repeated near row 77"),
        (EXAMPLE.replace('"JSON",', '"JSON,'), "row 98 .* is damaged"),
        (EXAMPLE.replace("\xa0", ""), "lost its indentation"),
        (EXAMPLE + "\n" + EXAMPLE, "more than one"),
        (html_page(OLDER, NEWER) * 2, "more than one"),
        (html_page(OLDER, NEWER).replace(">3<", ">x<"), "row 3 .* six cells"),
        (html_page(OLDER, {}), "newer side .* is empty"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_damage_is_named(text, cause):
    assert is_changes_page(text)
    with pytest.raises(InputError, match=cause):
        read_changes_page(text)


def test_a_row_that_fits_both_sides_is_refused():
    rows = ["f\n1\n{\nf\n1\n{", '2\n  "a": 1', '2\n  "b": 2', "3\n}\n3\n}"]
    with pytest.raises(InputError, match=r"row 2 .* either version"):
        read_changes_page(f"\n{ROW_GAP}\n".join(rows))


def test_markers_place_the_rows_of_a_mixed_block():
    rows = ["f\n1\n{\nf\n1\n{", 't\nt\n2\n  "a": 1', '2\n  "b": 2', "3\n}\n3\n}"]
    record = read_changes_page(f"\n{ROW_GAP}\n".join(rows))
    assert (record.previous, record.data) == ({"b": 2}, {"a": 1})


def test_nesting_is_limited_to_100_levels():
    package = {"a": 1}
    for _ in range(99):
        package = {"a": package}
    assert read_changes_page(html_page(None, package)).data == package
    with pytest.raises(InputError, match="deeper than 100 levels"):
        read_changes_page(html_page(None, {"a": package}))


@pytest.mark.parametrize("filler", ["<div>", "<table ", " ", "1\n", '1\n  "a": ', ">1</td><td"])
@pytest.mark.parametrize("start", ["", "f\n1\n{\n", '<table class="diff"><tr><td>1</td><td>{'])
def test_repetitive_input_is_refused_quickly(start, filler):
    began = time.process_time()
    text = f"{start}{filler * 100_000}</tr>"
    is_changes_page(text)
    with pytest.raises(InputError):
        read_changes_page(text)
    assert time.process_time() - began < 3
