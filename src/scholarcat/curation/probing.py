"""Finding the fields that a computed value depends on, by mapping the record without them.

Fields are taken out as columns, such as the `format` of every file at once, so the number of
trials does not grow with the length of a record's lists.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from scholarcat.curation.leaves import Path, general, value_at
from scholarcat.model.resource import Resource

Column: TypeAlias = tuple[str, ...]
Mapper: TypeAlias = Callable[[list[Column]], Resource | None]
"""Maps the record without some columns. None if it cannot do without them."""

# Beyond this many keys an object is a table of data, not a set of fields.
_MOST_KEYS = 300


def without(data: Any, columns: list[Column]) -> Any:
    if isinstance(data, list) and columns:
        return [without(item, columns) for item in data]
    if not isinstance(data, dict) or not columns:
        return data
    inner: dict[str, list[Column]] = {}
    for column in columns:
        inner.setdefault(column[0], []).append(column[1:])
    return {
        key: without(value, inner.get(key, []))
        for key, value in data.items()
        if () not in inner.get(key, ())
    }


def _values_in(part: Any, column: Column) -> Iterator[Any]:
    if isinstance(part, list | tuple):
        for item in part:
            yield from _values_in(item, column)
    elif not column:
        yield part
    elif part is not None:
        yield from _values_in(value_at(part, column[:1]), column[1:])


def _outline(resource: Resource, path: Path) -> list[int]:
    """Which parts on the way to a value are there, and how long the lists are."""
    parts = (value_at(resource, path[:length]) for length in range(1, len(path)))
    return [len(one) if isinstance(one, tuple) else one is not None for one in parts]


class Probe:
    def __init__(self, data: dict[str, Any], map: Mapper, read: Iterable[Column]) -> None:
        """`read` has the columns that the mapper read, in that order."""
        self._data = data
        self._map = map
        self._read = set(read := list(read))
        prefixes = dict.fromkeys(one[: at + 1] for one in read for at in range(len(one)))
        self._order = {column: number for number, column in enumerate(prefixes)}

    def columns_behind(self, resource: Resource, paths: set[Path]) -> dict[Path, list[Column]]:
        """A value that no field accounts for, such as a default, is not in the result."""
        found: dict[Path, list[Column]] = {}
        # A field that one value needs can stand in for another value's; so try that one again.
        while pending := paths - found.keys():
            trials = _Trials(self._map, resource, pending)
            self._try_inside((), trials)
            if not (explained := trials.only_lost | trials.changed):
                break
            found |= explained
        return found

    def _try_inside(self, parent: Column, trials: "_Trials") -> set[Path]:
        """Take out what was read last first, so that a fallback goes before the field it backs."""
        objects = (one for one in _values_in(self._data, parent) if isinstance(one, dict))
        columns = [(*parent, key) for key in dict.fromkeys(key for one in objects for key in one)]
        unread = [one for one in columns if one not in self._order]
        columns = sorted(set(columns) - set(unread), key=self._order.__getitem__, reverse=True)
        if unread and any(trials.take_out(unread)) and len(unread) <= _MOST_KEYS:
            columns += sorted(unread, reverse=True)
        explained: set[Path] = set()
        for column in columns:
            changed, lost = trials.take_out([column])
            if changed or lost:
                deeper = set() if column in self._read else self._try_inside(column, trials)
                trials.blame(column, changed - deeper, lost - deeper)
                explained |= changed | lost
        return explained


class _Trials:
    def __init__(self, map: Mapper, resource: Resource, paths: set[Path]) -> None:
        self._map = map
        self._expected = {
            path: (value_at(resource, path), _outline(resource, path)) for path in paths
        }
        self._gone: list[Column] = []
        self.changed: dict[Path, list[Column]] = {}
        self.only_lost: dict[Path, list[Column]] = {}
        """Where the whole item goes with the column, which may only be what identifies it."""

    def take_out(self, columns: list[Column]) -> tuple[set[Path], set[Path]]:
        """Give the values that change and those that go. Columns that do no harm stay out."""
        resource = self._map(self._gone + columns)
        if resource is None:
            return set(), set()
        changed, shifted = set(), set()
        for path, (value, outline) in self._expected.items():
            if _outline(resource, path) != outline:
                shifted.add(path)
            elif value_at(resource, path) != value:
                changed.add(path)
        left = {one: set(_values_in(resource, one)) for one in set(map(general, shifted))}
        lost = {path for path in shifted if self._expected[path][0] not in left[general(path)]}
        if not changed and not shifted:
            self._gone += columns
        return changed, lost

    def blame(self, column: Column, changed: set[Path], lost: set[Path]) -> None:
        for paths, causes in ((changed, self.changed), (lost, self.only_lost)):
            for path in paths:
                causes.setdefault(path, []).insert(0, column)
