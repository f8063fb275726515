"""Which correction settles a finding, and the lines of `corrections.toml` that make it."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from scholarcat.model.attributes import CORRECTABLE, FILE_KEYS, MEANINGS
from scholarcat.model.findings import Code, Finding
from scholarcat.model.resource import File
from scholarcat.sources.declarations import read_declarations
from scholarcat.sources.source import installed_sources

_BY_CODE = {
    Code.FURTHER_LICENCE: "licence",
    Code.FUTURE_LICENCE: "licence",
    Code.NAMELESS: "author",
    Code.NO_LICENCE: "licence",
    Code.NO_TITLE: "title",
    Code.OPEN_BY_LICENCE: "access",
    Code.ORIGINAL_TITLE: "title",
    Code.SERIES_TITLE: "venue",
    Code.UNDATED: "issued",
    Code.UNKNOWN_FORMAT: "format",
}
_OF_A_VALUE = (
    *(Code.BAD_VALUE, Code.DISAGREEMENT, Code.PLACEHOLDER, Code.SHAPE_ADVICE, Code.VIOLATION),
    *(Code.CUT_TEXT, Code.CUT_VALUE, Code.FULL_WIDTH_VALUE, Code.TRIMMED_PASTE),
)
_SETTABLE = [row for row in CORRECTABLE.values() if row.set_with]
_OF_WORK = {name: row.key for row in _SETTABLE for name in row.properties} | {
    row.properties[0]: row.key for row in _SETTABLE
}
_OF_FILE = {MEANINGS[File][key].properties[0]: key for key in FILE_KEYS}

_HINTS = {
    "access": "open, restricted or closed",
    "author": 'all, in their order: ["Name", "Name"]',
    "checksum": "such as sha256:9f86d0…",
    "contact": "such as Data desk <data@example.org>",
    "download_url": "the file's own address",
    "format": "such as CSV",
    "frequency": "such as monthly",
    "issued": "such as 2024 or 2024-03-31",
    "keyword": 'one, or a list: ["tides", "North Sea"]',
    "licence": "its address, such as https://creativecommons.org/licenses/by/4.0/",
    "media_type": "such as text/csv",
    "modified": "such as 2024-03-31",
    "period": "such as 2019/2021 or 2019-04-01/..",
    "place": "a name, a country's code, an IRI or west,south,east,north",
    "size": "such as 1200 or 1.2 MB",
    "theme": "an EU data theme, such as ENVI",
}
_UNQUOTABLE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]')


def key_for(finding: Finding) -> str:
    """The key of `[[set]]` that gives the value which a finding is about, if there is one."""
    if finding.code not in _OF_A_VALUE:
        key = _BY_CODE.get(finding.code, "")
        return key if bool(finding.file) == (key in FILE_KEYS) else ""
    if finding.attribute:
        return next((row.key for row in _SETTABLE if row.name == finding.attribute), "")
    if finding.path:
        return "" if finding.node else _OF_WORK.get(finding.field, "")
    keys = _OF_FILE if finding.file else _OF_WORK
    found = (keys.get(one) for one in _properties(finding.source, finding.cause()[-1]))
    key = next(filter(None, found), "")
    # Typing out the names mends no author's iD, and no venue's ISSN.
    return "" if key in ("author", "venue") and "." in finding.field else key


@lru_cache(1024)
def _properties(source: str, field: str) -> list[str]:
    """What a field is mapped to, by the most exact row of its source's table that covers it."""
    if source not in installed_sources():
        return []
    rows = read_declarations(installed_sources()[source].declarations).get("mapped", {})
    steps = field.replace("[]", "").split(".")
    for pattern in sorted(rows, key=lambda one: -one.count(".")):
        levels = [level.split("|") for level in pattern.split(".")]
        if len(levels) <= len(steps) and all(map(list.__contains__, levels, steps)):
            return re.findall(r"`(\w+:\w+)`", rows[pattern])
    return []


def set_lines(id: str, key: str, file: str = "", value: str = "") -> str:
    """A value that is left empty stops the build, so nothing is published by pasting alone."""
    if key not in FILE_KEYS:
        return _table("set", {"id": id, key: value})
    named = {"file": file} if file else {"download_url": ""}
    return _table("set", {"id": id, **named, key: value})


def lines_for_work(work: str, key: str, values: Callable[[str, str], list[str]]) -> str:
    """From the published graph alone, in which `values` looks up a node's property."""
    if key not in FILE_KEYS:
        return set_lines(work, key)
    files = {one: values(one, "dcat:accessURL")[0] for one in values(work, "dcat:distribution")}
    uses, property = Counter(files.values()), MEANINGS[File][key].properties[0]
    lacking = [
        address if uses[address] == 1 else iri
        for iri, address in files.items()
        if not values(iri, property)
        and not (key == "download_url" and values(iri, "dct:accessRights"))
    ]
    return "\n\n".join(set_lines(work, key, file) for file in lacking or [""])


def drop_lines(id: str, field: str, value: str) -> str:
    return _table("drop", {"id": id, "field": field, "value": value})


def _table(action: str, values: dict[str, str]) -> str:
    lines = (
        f"{key} = {_quoted(value)}" + (f"  # {_HINTS[key]}" if key in _HINTS and not value else "")
        for key, value in values.items()
    )
    return "\n".join([f"[[{action}]]", *lines])


def _quoted(text: str) -> str:
    escaped = _UNQUOTABLE.sub(lambda found: f"\\u{ord(found[0]):04X}", text)
    return '"' + escaped.replace("\\u0022", '\\"').encode(errors="replace").decode() + '"'
