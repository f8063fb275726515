"""Rewrite the manual's tables that come from the table of attributes."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from scholarcat.model.attributes import ATTRIBUTES, CORRECTABLE, FILE_KEYS

DOCS = Path(__file__).parents[1] / "docs/reference"
MARK = "<!-- This table is written by scripts/attribute_tables.py. -->\n"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _attributes() -> Iterator[str]:
    yield "| Attribute | Properties | Of several records |\n|---|---|---|"
    for row in ATTRIBUTES.values():
        if row.label:
            properties = _listed(row.properties) or "Its own"
            yield f"| {row.label} | {properties} | {row.merge.value} |"


def _corrections() -> Iterator[str]:
    settable = [row for row in CORRECTABLE.values() if row.set_with]
    groups = {
        "One value": [row for row in settable if not row.is_list],
        "One value or a list, in place of all that were there": [r for r in settable if r.is_list],
        "None; it can only be dropped": [row for row in CORRECTABLE.values() if not row.set_with],
    }
    yield "| Takes | Fields |\n|---|---|"
    for takes, rows in groups.items():
        yield f"| {takes} | {_listed(row.key for row in rows)} |"
    yield f"| One value, for the file that `file` names | {_listed(FILE_KEYS)} |"


def current_pages() -> Iterator[tuple[Path, str]]:
    for name, lines in (("graph.md", _attributes()), ("corrections.md", _corrections())):
        before, rest = (DOCS / name).read_text(encoding="utf-8").split(MARK)
        after = re.sub(r"\A\n(\|.*\n)*", "", rest)
        yield DOCS / name, "\n".join([before + MARK, *lines, after])


if __name__ == "__main__":
    for page, text in current_pages():
        page.write_text(text, encoding="utf-8")
