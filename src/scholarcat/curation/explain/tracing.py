"""Which fields of a record each value of its resource came from.

The record is mapped once more, with a log of what is read. A text that the log holds was copied
from that field. Any other value was computed, and is credited through the source's table of fields.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial, reduce
from itertools import chain, takewhile
from operator import getitem
from typing import Any, TypeAlias

from scholarcat.curation.explain.leaves import (
    Copies,
    Leaf,
    general,
    leaves,
    parts_around,
    plain,
)
from scholarcat.model.findings import excerpt
from scholarcat.model.resource import Record
from scholarcat.sources.declarations import read_declarations
from scholarcat.sources.fields import LoggedFields, Reading, Steps
from scholarcat.sources.mapping import Mapped, map_record
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.source import installed_sources

_Texts: TypeAlias = dict[Steps, str]
"""What fields say, by their path."""

_ANY = -1
"""The position of a value that may have come from any item of a list."""
_WORD = re.compile(r"\w+")
_SEPARATOR = re.compile(",? ")

_table = cache(read_declarations)


def trace(record: Record, own: OwnMapping) -> "TracedRecord | None":
    """None for a record that cannot be mapped. The build has set it aside, and said why."""
    readings: list[Reading] = []
    try:
        mapped = map_record(record, own, partial(LoggedFields, log=readings))
    except Exception:
        return None
    return TracedRecord(record, mapped, readings) if isinstance(mapped, Mapped) else None


class TracedRecord:
    def __init__(self, record: Record, mapped: Mapped, readings: list[Reading]) -> None:
        self.resource = mapped.resource
        self.remarks = mapped.remarks
        self.origin = mapped.resource.origins[0]
        self._record = record
        self._readings = readings
        self._source = installed_sources()[record.source]
        table = _table(self._source.declarations)
        self._mapped, self._credits = table["mapped"], table.get("credits", {})

    @cached_property
    def leaves(self) -> dict[Steps, Leaf]:
        return {leaf.path: leaf for leaf in leaves(self.resource)}

    @cached_property
    def quoted(self) -> dict[str | int, dict[str, Leaf]]:
        """The values under each attribute, by their text as a finding quotes it."""
        quoted: dict[str | int, dict[str, Leaf]] = defaultdict(dict)
        for leaf in self.leaves.values():
            quoted[leaf.path[0]].setdefault(excerpt(plain(leaf.value)), leaf)
        return quoted

    def fields_of(self, leaf: Leaf) -> tuple[str, ...]:
        """The fields behind a value of the resource; none for a value that we supplied."""
        is_declared = ".".join(general(leaf.path)) in self._credits
        copied = None if is_declared else self._log.copies.original(leaf.path)
        fields = [copied] if copied else _without_positions(self._computed_from(leaf))
        return tuple(map(self._spelt, fields))

    def field_for(self, property: str, part: Steps) -> str:
        """The field that would give a part the property that it lacks, as `size|byte_size`."""
        item = _shared_start([one[:-1] for one in self._log.copies.within.get(part, ())])
        keys, within = general(item), [self._spelt(item)] if item else []
        for pattern in self._mapped_to([property]):
            levels = pattern.split(".")
            if all(key in level.split("|") for key, level in zip(keys, levels, strict=False)):
                return ".".join(within + levels[len(keys) :])
        return "".join(within)

    @cached_property
    def _log(self) -> "_Log":
        return _Log(self._source.prepare(self._record.data), self._readings, self.leaves.values())

    def _computed_from(self, leaf: Leaf) -> Iterable[Steps]:
        # A top-level field, as the address that a file borrows from its dataset, marks no item.
        near = next((one for one in self._log.copies.neighbours(leaf.path) if len(one) > 1), ())
        value = plain(leaf.value)
        if joined := list(self._log.joined_into(value, near)):
            return joined
        choices = [self._log.stated(patterns, near) for patterns in self._choices(leaf, near)]
        if not choices and leaf.value is not True:
            return self._log.equal_to(value, near)
        saying = (_saying(value, fields) for fields in choices)
        return next(filter(None, chain(saying, choices)), [])

    def _choices(self, leaf: Leaf, near: Steps) -> list[list[str]]:
        """The patterns of the fields that may give a value, in groups, the likeliest first."""
        attributes = general(leaf.path)
        for end in range(len(attributes), 0, -1):
            if (row := self._credits.get(".".join(attributes[:end]))) is not None:
                return [choice.split() for choice in row.split(",")]
        if not (properties := leaf.properties):
            return []
        # A work and its parts share properties: the title of a file is not that of the work.
        outer = self._mapped_to(properties[0])
        if len(properties) == 1:
            return [[one] for one in [one for one in outer if "." not in one] or outer]
        inner = [one for one in self._mapped_to(properties[-1]) if "." in one]
        own = [one for one in inner if near and near[0] in one.partition(".")[0].split("|")]
        return [[one] for one in own or outer or inner]

    def _mapped_to(self, properties: Iterable[str]) -> list[str]:
        rows = self._mapped.items()
        return [field for name in properties for field, target in rows if f"`{name}`" in target]

    def _spelt(self, field: Steps) -> str:
        steps = (
            f".{step}" if isinstance(step, str) else "[]" if step == _ANY else f"[{step}]"
            for step in field[1:]
        )
        return self._source.spell_field(self._record, str(field[0])) + "".join(steps)


class _Log:
    """What a mapper read of a record, and what it made of it."""

    def __init__(self, data: dict[str, Any], readings: list[Reading], made: Iterable[Leaf]) -> None:
        self._data = data
        # The user's own mapping rewrites some fields before they are read.
        readings = [one for one in readings if one.raw == _raw_at(data, one.path)]
        read = [(one.path, leaf.value) for one in readings for leaf in _values_in(one.cleaned)]
        self._refused = {one.path for one in readings if one.cleaned is None}
        self._objects: dict[Steps, _Texts] = defaultdict(dict)
        self._under: dict[Steps, _Texts] = defaultdict(dict)
        self._by_text: dict[tuple[Steps, str], list[Steps]] = defaultdict(list)
        for path, value in read:
            self._objects[_holder(path)].setdefault(path, plain(value))
            for part in path, *parts_around(path):
                self._under[part].setdefault(path, plain(value))
            for item in {(), _item(path)}:
                self._by_text[item, plain(value)].append(path)
        # A mapper hands on the very text that a cleaner gave it, and that tells equal texts apart.
        texts = {leaf.path: id(leaf.value) for leaf in made if leaf.is_distinct}
        self.copies = Copies(texts, ((path, id(value)) for path, value in read))

    def equal_to(self, value: str, near: Steps) -> list[Steps]:
        return self._by_text.get((_item(near), value), [])

    def joined_into(self, value: str, near: Steps) -> Iterator[Steps]:
        """The fields of an object that together spell a text, as a given and a family name do."""
        starts = (value[: end.start()] for end in _SEPARATOR.finditer(value))
        holders = (_holder(field) for start in starts for field in self.equal_to(start, near))
        for holder in dict.fromkeys(holders):
            parts = {path: text for path, text in self._objects[holder].items() if text in value}
            if value not in parts.values() and _words(" ".join(parts.values())) == _words(value):
                yield from parts

    def stated(self, patterns: list[str], near: Steps) -> _Texts:
        """The fields that the patterns name. Of a list that `near` lies in, only its item."""
        stated: _Texts = {}
        for pattern in patterns:
            levels = [level.split("|") for level in pattern.split(".")]
            for path, raw in _fields(self._data, (), levels, near):
                stated |= self._under.get(path) or {
                    path: "" if isinstance(raw, dict) else plain(raw)
                }
        return {path: text for path, text in stated.items() if path not in self._refused} or stated


def _raw_at(data: Any, path: Steps) -> Any:
    try:
        return reduce(getitem, path, data)
    except (LookupError, TypeError):
        return None


def _values_in(cleaned: object) -> Iterator[Leaf]:
    for one in cleaned if isinstance(cleaned, tuple) else (cleaned,):
        yield from leaves(one)


def _holder(field: Steps) -> Steps:
    return next(iter(parts_around(field)), ())


def _item(field: Steps) -> Steps:
    """The outermost object around a field, such as one author."""
    return _holder(field)[:2]


def _words(text: str) -> list[str]:
    return sorted(_WORD.findall(text))


def _fields(
    data: Any, at: Steps, levels: list[list[str]], near: Steps
) -> Iterator[tuple[Steps, Any]]:
    step = near[len(at)] if near[: len(at)] == at and len(near) > len(at) else None
    if isinstance(data, list):
        for index in [step] if isinstance(step, int) else range(len(data)):
            yield from _fields(data[index], (*at, index), levels, near)
    elif not levels:
        yield from [(at, data)] if data not in (None, "", {}) else []
    elif isinstance(data, dict):
        # Of the alternatives on the way to a field, such as `author|editor`, `near` took one.
        for key in [step] if step in levels[0] and levels[1:] else levels[0]:
            yield from _fields(data.get(key), (*at, key), levels[1:], near)


def _saying(value: str, fields: _Texts) -> list[Steps]:
    """The field that says the value, else one that holds it or that it is built around."""
    value = value.casefold()
    texts = {path: text.casefold() for path, text in fields.items()}
    holding = [path for path, text in texts.items() if value in text]
    held = [path for path, text in texts.items() if len(text) > 3 and text in value]
    found = sorted(holding or held, key=lambda path: abs(len(texts[path]) - len(value)))
    # If several items of a list say the same, it may be any of them.
    alike = (one for one in found if general(one) == general(found[0]))
    return [one for one in alike if texts[one] == texts[found[0]]]


def _without_positions(fields: Iterable[Steps]) -> list[Steps]:
    """One path for a field that several items of a list have."""
    kinds: dict[tuple[str, ...], list[Steps]] = defaultdict(list)
    for field in fields:
        kinds[general(field)].append(field)
    return [
        tuple(steps[0] if len(set(steps)) == 1 else _ANY for steps in zip(*kind, strict=False))
        for kind in kinds.values()
    ]


def _shared_start(paths: list[Steps]) -> Steps:
    steps = takewhile(lambda alike: len(set(alike)) == 1, zip(*paths, strict=False))
    return tuple(alike[0] for alike in steps)
