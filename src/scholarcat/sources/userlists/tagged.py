"""What RIS and the Web of Science's plain text have in common: a tag before each value."""

from collections.abc import Iterator
from typing import Any

from scholarcat.sources.source import Unusable

Tags = dict[str, list[str]]
"""The lines of each tag."""


def read_tagged(text: str, parser_class: Any, tags: list[str]) -> Iterator[Tags | Unusable]:
    """rispy gets one entry at a time: it joins or drops those without a first or last line."""
    start, end = parser_class.START_TAG, parser_class.END_TAG
    parser = parser_class(
        mapping={tag: tag for tag in (start, *tags)},
        list_tags=[start, *tags],
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    kind, lines, first = "", list[str](), 0
    for number, line in enumerate(text.split("\n"), 1):
        tag, value = parser.parse_line(line)
        if first and (tag == end or (tag == start and kind)):
            [entry] = parser.parse_lines(iter([f"{start}  - ", *lines, f"{end}  - "]))
            found = {key: list(filter(None, entry[key])) for key in tags if key in entry}
            yield found | {start: [kind]}
            kind, lines, first = "", [], 0
        if tag == start or (not first and tag in tags):
            first = first or number
        if tag == start:
            kind = value or "?"
        elif first and (lines or tag):
            lines.append(line)
    if first:
        yield Unusable(f"that starts on line {first} is cut short: it has no line {end}")
