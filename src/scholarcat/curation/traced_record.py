"""A mapped record that can tell which of its fields each value came from.

Nothing is declared, so it holds for any source and cannot drift from the mappers. The record is
mapped once more through a reader that marks what it hands out. A value that arrives with its mark
was copied from that field; any other was computed, and is probed for.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from scholarcat.curation.joined_texts import JoinedTexts
from scholarcat.curation.leaves import (
    Marked,
    Path,
    general,
    leaves,
    plain,
    value_at,
)
from scholarcat.curation.marking import MarkingFields, Reads
from scholarcat.curation.probing import Column, Probe, without
from scholarcat.model.resource import Agent, Record, Resource
from scholarcat.sources.fields import excerpt
from scholarcat.sources.mapping import Mapped, map_fields
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.source import installed_sources

_ANY = -1
"""The position of a value that may have come from any item of a list."""


class TracedRecord:
    def __init__(self, record: Record, mapped: Mapped, own: OwnMapping) -> None:
        self.record = record
        self.mapped = mapped
        self.resource = mapped.resource
        self.origin = mapped.resource.origins[0]
        self.source = installed_sources()[record.source]
        self._own = own
        self._data = self.source.prepare(record.data)
        self._reads = Reads()

    def fields_of(self, paths: Iterable[Path]) -> dict[Path, tuple[str, ...]]:
        """The source fields behind values of the resource; none for a value that we supplied."""
        wanted = list(paths)
        if kinds := {general(path) for path in wanted if path not in self._known}:
            # One probe serves a whole list, so asking item by item costs no more.
            every = (leaf.path for leaf in leaves(self.resource) if general(leaf.path) in kinds)
            self._probe({path for path in every if path not in self._known})
        return {path: tuple(map(self._spelt, self._known.get(path, ()))) for path in wanted}

    def paths_in(self, attribute: str) -> dict[str, Path]:
        """The values under one attribute of the resource, by their text as a finding quotes it."""
        return self._paths.get(attribute, {})

    @cached_property
    def _paths(self) -> dict[str | int, dict[str, Path]]:
        paths: dict[str | int, dict[str, Path]] = defaultdict(dict)
        for leaf in leaves(self.resource):
            paths[leaf.path[0]].setdefault(excerpt(plain(leaf.value)), leaf.path)
        return paths

    @cached_property
    def _known(self) -> dict[Path, tuple[Path, ...]]:
        return dict(self._copied)

    def _probe(self, paths: set[Path]) -> None:
        probe = Probe(self._data, self._map_without, self._reads.columns)
        columns = probe.columns_behind(self.resource, paths)
        self._known.update({one: self._exact_fields(one, columns.get(one, [])) for one in paths})

    def item_of(self, path: Path) -> str:
        """The object of the record that a part of the resource was made from, if there is one."""
        fields = self._copied_within.get(path, [()])
        steps = zip(*(field[:-1] for field in fields), strict=False)
        shared: list[str | int] = []
        for alternatives in map(set, steps):
            if len(alternatives) > 1:
                break
            shared += alternatives
        return self._spelt(tuple(shared)) if shared else ""

    def _reader(self, data: dict[str, Any], reads: Reads) -> MarkingFields:
        is_own = self._own and self.record.source == "ckan"
        return MarkingFields(self._own.prepare(data) if is_own else data, (), reads)

    def _map_without(self, columns: list[Column]) -> Resource | None:
        record = replace(self.record, data=without(self.record.data, columns))
        fields = self._reader(without(self._data, columns), self._reads.repeated())
        try:
            return map_fields(fields, record, self._own)
        except Exception:
            # A source may count on the fields that it recognised the record by.
            return None

    @cached_property
    def _copied(self) -> dict[Path, tuple[Path, ...]]:
        fields = self._reader(self._data, self._reads)
        copied = {}
        for leaf in leaves(map_fields(fields, self.record, self._own)):
            marks = _marks(leaf.value, leaf.steps[-1].owner)
            # The user's own mapping writes some fields before they are read.
            if marks and all(value_at(fields.data, at) == value_at(self._data, at) for at in marks):
                copied[leaf.path] = marks
        return copied

    @cached_property
    def _copied_within(self) -> dict[Path, list[Path]]:
        within: dict[Path, list[Path]] = defaultdict(list)
        for path, fields in self._copied.items():
            for length in range(1, len(path)):
                within[path[:length]] += fields
        return dict(within)

    @cached_property
    def _joined_texts(self) -> JoinedTexts:
        return JoinedTexts(self._reads.texts)

    def _exact_fields(self, path: Path, columns: list[Column]) -> tuple[Path, ...]:
        fields = tuple(self._positioned(column, path) for column in columns)
        value = plain(value_at(self.resource, path))
        for field in fields:
            within = field[: field.index(_ANY)] if _ANY in field else field[:-1]
            parts = self._joined_texts.parts_of(value, within)
            if general(field) in map(general, parts):
                return parts
        return fields

    def _positioned(self, column: Column, path: Path) -> Path:
        """Put the positions into a column, from the copied values in the same part."""
        field: Path = ()
        for key in column[:-1]:
            field += (key,)
            if isinstance(items := value_at(self._data, field), list):
                position = 0 if len(items) == 1 else self._position_in(field, path)
                field += (_ANY if position is None else position,)
        return (*field, column[-1])

    def _position_in(self, field: Path, path: Path) -> int | None:
        for length in range(len(path) - 1, 0, -1):
            # Values that merely share a list say nothing about each other.
            if isinstance(path[length], int):
                continue
            near = self._copied_within.get(path[:length], ())
            found = {one[len(field)] for one in near if one[: len(field)] == field != one}
            if found:
                return int(found.pop()) if len(found) == 1 else None
        return None

    def _spelt(self, field: Path) -> str:
        steps = (
            f".{step}" if isinstance(step, str) else "[]" if step == _ANY else f"[{step}]"
            for step in field
        )
        text = "".join(steps)[1:]
        # CKAN's extras are read as if they stood beside the other fields.
        raw = self.record.data
        is_extra = raw.get("extras") and raw.get(str(field[0])) in (None, "", [], {})
        return f"extras.{text}" if is_extra and not text.startswith("extras.") else text


def _marks(value: object, owner: object) -> tuple[Path, ...]:
    if isinstance(value, Marked):
        return (value.mark,)
    if isinstance(owner, Agent):
        parts = [one for one in (owner.given, owner.family) if isinstance(one, Marked)]
        if value == " ".join(parts):
            return tuple(one.mark for one in parts)
    return ()
