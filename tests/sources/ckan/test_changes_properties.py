"""Nothing is misread silently, on generated packages and on real ones."""

import contextlib
import gzip
import json
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from scholarcat.base.errors import InputError
from scholarcat.sources.ckan.changes import is_changes_page, read_changes_page
from tests.sources.ckan.changes_pages import (
    html_page,
    pasted_lines,
    pasted_tabs,
    trimmed,
    unreported_differences,
)
from tests.support import shared

UNITS = st.sampled_from([*'ant1"\\\né😀<&{},: \xa0', '": ', "word ", "https://"])
TEXTS = st.lists(
    st.builds(str.__mul__, UNITS, st.sampled_from([1, 1, 2, 11, 34, 67, 68, 69, 70])), max_size=5
).map("".join)
# Where a piece of a key is all backslashes, its end cannot be found, and the page may be refused.
KEYS = st.sampled_from(["name", "notes", "url", "z"]) | TEXTS.filter(
    lambda key: key and "\\" * 33 not in key
)
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
    max_leaves=5,
)
PACKAGES = st.dictionaries(KEYS, VALUES, max_size=4).map(lambda fields: {**fields, "id": "a"})


def check_every_layout(older, newer):
    page = html_page(older, newer)
    record = read_changes_page(page)
    assert unreported_differences(newer, record.data, record.remarks) == []
    for text in (pasted_lines(page), pasted_tabs(page)):
        assert read_changes_page(text) == record
        assert read_changes_page(text.replace("\xa0", " ").replace("\n", "\r\n")) == record
    return record


@settings(max_examples=100)
@given(PACKAGES, PACKAGES)
def test_every_value_is_the_original_or_reported(older, changes):
    record = check_every_layout(older, {**older, **changes})
    assert (record.previous or record.data) == read_changes_page(html_page(None, older)).data


@settings(max_examples=50)
@given(PACKAGES, PACKAGES, st.sampled_from([pasted_lines, pasted_tabs]))
def test_trimming_changes_only_the_number_of_spaces_and_is_reported(older, newer, layout):
    page = html_page(older, newer)
    record, expected = read_changes_page(trimmed(layout(page))), read_changes_page(page)
    if record.data != expected.data:
        assert record.remarks[-1].code == "trimmed-paste"
        assert set(json.dumps(record.data).split()) <= set(json.dumps(expected.data).split())


@settings(max_examples=100)
@given(PACKAGES, st.sampled_from([str, pasted_lines, pasted_tabs]), st.data())
def test_damage_raises_nothing_but_input_errors(package, layout, data):
    text = layout(html_page({"id": "b"}, package))
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 80))
    text = text[:start] + data.draw(TEXTS | st.sampled_from("\t\0\ud800[")) + text[end:]
    is_changes_page(text)
    with contextlib.suppress(InputError):
        read_changes_page(text)


def test_real_packages_are_read_or_reported():
    for path in sorted(shared("corpus/records/ckan").glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            for line in islice((line for line in lines if len(line) < 20_000), 2):
                newer = json.loads(line)
                record = check_every_layout({**newer, "title": "Draft", "resources": []}, newer)
                assert record.previous["title"] == "Draft"
