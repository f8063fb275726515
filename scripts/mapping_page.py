"""Rewrite the tables of docs/reference/mapping.md from the `fields.toml` of each source."""

from collections.abc import Iterator
from pathlib import Path

from scholarcat.sources.declarations import read_declarations
from scholarcat.sources.source import installed_sources

PAGE = Path(__file__).parents[1] / "docs/reference/mapping.md"
MARK = "<!-- The rest is written by scripts/mapping_page.py from each source's fields.toml. -->\n"
SOURCES = [name for name, source in installed_sources().items() if source.noun]
HEADINGS = {"mapped": "Becomes", "ignored": "Is left out, because"}


def current_page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "".join(f"{line}\n" for line in _tables())


def _tables() -> Iterator[str]:
    for name in SOURCES:
        source = installed_sources()[name]
        tables = read_declarations(source.declarations)
        yield f"\n## {source.label}"
        for table, heading in HEADINGS.items():
            yield f"\n| Field | {heading} |\n|---|---|"
            yield from (f"| {_cell(path)} | {text} |" for path, text in tables[table].items())


def _cell(path: str) -> str:
    levels = (", ".join(f"`{key}`" for key in keys.split("|")) for keys in path.split("."))
    return " → ".join(levels)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
