"""Reading a record's fields through cleaners, with a remark for every value that is refused."""

import re
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from scholarcat.model.findings import Code, Remark, Severity, excerpt
from scholarcat.values.cleaning import BadValueError, Cleaner, T, stated

Steps: TypeAlias = tuple[str | int, ...]
"""The way to a value: keys or attributes, and positions in lists."""

EMPTY: tuple[object, ...] = (None, "", [], {})
_ITEM = re.compile(r"(.*)\[([0-9]+)\]", re.DOTALL)


def present(values: Iterable[T | None]) -> tuple[T, ...]:
    """The values that are there, each once, in their order."""
    found = tuple(filter(None, values))
    return tuple(dict.fromkeys(found)) if len(found) > 1 else found


def matching(pattern: str, noun: str) -> Cleaner[str]:
    """A cleaner that takes only text of the given form."""

    def clean(raw: object) -> str | None:
        if (text := stated(raw)) and not re.fullmatch(pattern, text):
            raise BadValueError(f"is not {noun}")
        return text or None

    return clean


class Fields:
    """A JSON object in a record. One that is missing or malformed reads as empty."""

    __slots__ = ("_path", "data", "remarks")

    def __init__(self, data: dict[str, Any], remarks: list[Remark], path: str = "") -> None:
        self.data = data
        self.remarks = remarks
        self._path = path

    def __bool__(self) -> bool:
        return bool(self.data)

    def has(self, key: str) -> bool:
        return self.data.get(key) not in EMPTY

    def first_stated(self, *keys: str) -> str:
        """The first key with a value. The later ones do not stand in for a bad value."""
        for key in keys:
            if key in self.data and self.has(key):
                return key
        return keys[0]

    def one(self, key: str, cleaner: Cleaner[T]) -> T | None:
        raw = self.data.get(key)
        if raw is None:
            return None
        try:
            return cleaner(raw)
        except BadValueError as error:
            if raw != [] and raw != {}:
                self.refuse(key, str(error), raw)
            return None

    def first_of(self, keys: Iterable[str], cleaner: Cleaner[T]) -> T | None:
        """The first usable value under any of the keys."""
        for key in keys:
            if key in self.data and (value := self.one(key, cleaner)) is not None:
                return value
        return None

    def many(self, key: str, cleaner: Cleaner[T]) -> tuple[T, ...]:
        """The distinct values of a list, or of a single value in its place."""
        raw = self.data.get(key)
        if not raw:
            return ()
        if not isinstance(raw, list):
            return (value,) if (value := self.one(key, cleaner)) else ()
        values = []
        for index, item in enumerate(raw):
            try:
                values.append(cleaner(item))
            except BadValueError as error:
                self.refuse(f"{key}[{index}]", str(error), item)
        return present(values)

    def first(self, key: str, cleaner: Cleaner[T]) -> T | None:
        return next(iter(self.many(key, cleaner)), None)

    def child(self, key: str) -> "Fields":
        return self.nested(key, self.data.get(key))

    def each(self, key: str) -> list["Fields"]:
        """The objects of a list, or a single object in its place."""
        raw = self.data.get(key)
        if not raw:
            return []
        if not isinstance(raw, list):
            return [child] if (child := self.child(key)) else []
        children = [self.nested(f"{key}[{index}]", item) for index, item in enumerate(raw)]
        return [child for child in children if child.data]

    def nested(self, key: str, raw: object) -> "Fields":
        if not isinstance(raw, dict):
            if raw:
                self.refuse(key, "is not a JSON object", raw)
            raw = {}
        return Fields(raw, self.remarks, f"{self._path}{key}.")

    def refuse(self, key: str, reason: str, raw: object) -> None:
        self.remark("warning", Code.BAD_VALUE, key, f"The value {reason}, so it is left out.", raw)

    def remark(
        self, severity: Severity, code: str, key: str, message: str, raw: object = ""
    ) -> None:
        field = f"{self._path}{key}".rstrip(".")
        self.remarks.append(Remark(severity, Code(code), field, message, excerpt(raw)))


class Reading(NamedTuple):
    path: Steps
    raw: object
    cleaned: object
    """None if the value is blank or was refused."""


class LoggedFields(Fields):
    """The same, with a log of what is read. It is for `explain`: a build pays nothing for it."""

    def __init__(
        self, data: dict[str, Any], remarks: list[Remark], log: list[Reading], path: str = ""
    ) -> None:
        super().__init__(data, remarks, path)
        self._log = log
        self._at: Steps = ()

    def one(self, key: str, cleaner: Cleaner[T]) -> T | None:
        return super().one(key, lambda raw: self._read(cleaner, raw, key))

    def many(self, key: str, cleaner: Cleaner[T]) -> tuple[T, ...]:
        if not isinstance(self.data.get(key), list):
            return super().many(key, cleaner)
        positions = count()
        return super().many(key, lambda raw: self._read(cleaner, raw, key, next(positions)))

    def nested(self, key: str, raw: object) -> Fields:
        item = None if key in self.data else _ITEM.fullmatch(key)
        plain = super().nested(key, raw)
        child = LoggedFields(plain.data, self.remarks, self._log, plain._path)
        child._at = (*self._at, item[1], int(item[2])) if item else (*self._at, key)
        return child

    def _read(self, cleaner: Cleaner[T], raw: object, *steps: str | int) -> T | None:
        cleaned = None
        try:
            return (cleaned := cleaner(raw))
        finally:
            self._log.append(Reading((*self._at, *steps), raw, cleaned))
