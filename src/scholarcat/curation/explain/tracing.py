"""Which fields of a record each value of its resource came from.

The record is mapped once more, with a log of what is read. A text that the log holds was copied
from that field. Any other value was computed, and is credited through the source's table of fields.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile
from typing import Any, TypeAlias

from scholarcat.curation.explain.leaves import (
    Copies,
    Leaf,
    general,
    leaves,
    parts_around,
    plain,
    value_at,
)
from scholarcat.model.resource import Record
from scholarcat.sources.declarations import read_declarations
from scholarcat.sources.fields import LoggedFields, Reading, Steps
from scholarcat.sources.mapping import Mapped, map_fields, prepared
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.source import installed_sources

_Texts: TypeAlias = dict[Steps, str]
"""What fields say, by their path."""

_ANY = -1
"""The position of a value that may have come from any item of a list."""
_WORD = re.compile(r"\w+")
_SEPARATOR = re.compile(",? ")

_table = cache(read_declarations)


class TracedRecord:
    def __init__(self, record: Record, mapped: Mapped, own: OwnMapping) -> None:
        self.mapped = mapped
        self.resource = mapped.resource
        self.origin = mapped.resource.origins[0]
        self._record = record
        self._own = own
        self._source = installed_sources()[record.source]
        self._table = _table(self._source.declarations)

    def fields_of(self, leaf: Leaf) -> tuple[str, ...]:
        """The fields behind a value of the resource; none for a value that we supplied."""
        copied = self._log.copies.original(leaf.path)
        return tuple(map(self._spelt, [copied] if copied else self._computed_from(leaf)))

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
        readings: list[Reading] = []
        fields = LoggedFields(prepared(self._record, self._own), readings)
        resource = map_fields(fields, self._record, self._own)
        return _Log(self._source.prepare(self._record.data), readings, list(leaves(resource)))

    def _computed_from(self, leaf: Leaf) -> list[Steps]:
        near = next(self._log.copies.neighbours(leaf.path), ())
        value = plain(leaf.value)
        if joined := self._log.joined_into(value, near):
            return joined
        choices = [self._log.stated(pattern, near) for pattern in self._patterns(leaf, near)]
        stated = {path: text for choice in choices for path, text in choice.items()}
        return _quoted(value, stated) or _without_positions(next(filter(None, choices), {}))

    def _patterns(self, leaf: Leaf, near: Steps) -> list[str]:
        """Those under `[credits]` for the value or a part around it, else those of its property."""
        attributes, credits = general(leaf.path), self._table.get("credits", {})
        for end in range(len(attributes), 0, -1):
            if (row := credits.get(".".join(attributes[:end]))) is not None:
                return row.split()
        properties = leaf.properties
        inner = self._mapped_to(properties[-1])
        if len(properties) == 1:
            return inner
        # Parts share properties: the title of a file is not the title of the work.
        own = [one for one in inner if near and near[0] in one.partition(".")[0].split("|")]
        return own or self._mapped_to(properties[0])

    def _mapped_to(self, properties: Iterable[str]) -> list[str]:
        rows = self._table["mapped"].items()
        return [field for name in properties for field, target in rows if f"`{name}`" in target]

    def _spelt(self, field: Steps) -> str:
        steps = (
            f".{step}" if isinstance(step, str) else "[]" if step == _ANY else f"[{step}]"
            for step in field[1:]
        )
        return self._source.spell_field(self._record, str(field[0])) + "".join(steps)


class _Log:
    """What a mapper read of a record, and what it made of it."""

    def __init__(self, data: dict[str, Any], readings: list[Reading], made: list[Leaf]) -> None:
        self._data = data
        # The user's own mapping rewrites some fields before they are read.
        readings = [one for one in readings if one.raw == value_at(data, one.path)]
        read = [(one.path, leaf.value) for one in readings for leaf in _values_in(one.cleaned)]
        self._refused = {one.path for one in readings} - {path for path, _ in read}
        self._objects: dict[Steps, _Texts] = defaultdict(dict)
        self._holders: dict[str, list[Steps]] = defaultdict(list)
        for path, value in read:
            self._objects[_holder(path)].setdefault(path, plain(value))
            self._holders[plain(value)].append(_holder(path))
        # A mapper hands on the very text that a cleaner gave it, and that tells equal texts apart.
        # It says nothing of numbers, flags and single letters, of which Python keeps one each.
        texts = [one for one in made if isinstance(one.value, str) and len(one.value) > 1]
        self.copies = Copies(
            {leaf.path: id(leaf.value) for leaf in texts}, ((path, id(one)) for path, one in read)
        )

    def joined_into(self, value: str, near: Steps) -> list[Steps]:
        """The fields of one object that together spell a text, as a given and a family name do."""
        starts = (value[: end.start()] for end in _SEPARATOR.finditer(value))
        holders = [_holder(near)] if near else []
        holders += (one for start in starts for one in self._holders.get(start, ()))
        for holder in (one for one in holders if one[:2] == near[:2] or not near):
            fields = self._objects[holder]
            parts = {path: text for path, text in fields.items() if text in value != text}
            if parts and _words(" ".join(parts.values())) == _words(value):
                return sorted(parts, key=lambda path: value.index(parts[path]))
        return []

    def stated(self, pattern: str, near: Steps) -> _Texts:
        """The usable fields that a pattern names. In a list that `near` passes, only its item."""
        levels = [level.split("|") for level in pattern.split(".")]
        return {
            path: self._objects[_holder(path)].get(path) or plain(raw)
            for path, raw in _fields(self._data, (), levels, near)
            if path not in self._refused
        }


def _values_in(cleaned: object) -> Iterator[Leaf]:
    for one in cleaned if isinstance(cleaned, tuple) else (cleaned,):
        yield from leaves(one)


def _holder(field: Steps) -> Steps:
    return next(iter(parts_around(field)), ())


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


def _quoted(value: str, fields: _Texts) -> list[Steps]:
    """The field that says the value, else one that holds it or that it is built around."""
    value = value.casefold()
    texts = {path: text.casefold() for path, text in fields.items()}
    holding = [path for path, text in texts.items() if value in text]
    held = [path for path, text in texts.items() if len(text) > 3 and text in value]
    closest = sorted(holding or held, key=lambda path: abs(len(texts[path]) - len(value)))
    return closest[:1]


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
