"""The single values of a resource, each with the way to it, and strings that remember a fact."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import replace

from scholarcat.curation.properties import MEANINGS, meaning_of
from scholarcat.model.resource import Contribution

Path: TypeAlias = tuple[str | int, ...]
"""Attributes or keys, and positions in lists."""


class Marked(str):
    """Equal to the plain string, so it passes through mappers and merges as one."""

    mark: Any

    def __str__(self) -> str:
        return self


def marked(value: object, mark: object) -> Marked:
    text = Marked(plain(value))
    text.mark = mark
    return text


def plain(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str.__str__(str(value))


class Step(NamedTuple):
    owner: Any
    attribute: str
    word: str


class Leaf(NamedTuple):
    path: Path
    value: Any
    steps: tuple[Step, ...]

    @property
    def label(self) -> str:
        """Such as `author 2 affiliation id`."""
        return " ".join(step.word for step in self.steps if step.word)

    @property
    def properties(self) -> list[tuple[str, ...]]:
        """For each step from the resource to the value, the properties that it is published by."""
        found = (meaning_of(step.owner, step.attribute).properties for step in self.steps)
        return list(filter(None, found))


def _is_stated(value: object) -> bool:
    return value is not None and value is not False and value != ""


def leaves(part: Any, path: Path = (), steps: tuple[Step, ...] = ()) -> Iterator[Leaf]:
    if type(part) not in MEANINGS:
        if _is_stated(part):
            yield Leaf(path, part, steps)
        return
    for attribute in MEANINGS[type(part)]:
        value = getattr(part, attribute)
        if isinstance(value, tuple):
            for index, word in enumerate(_words(part, attribute)):
                step = Step(part, attribute, word)
                yield from leaves(value[index], (*path, attribute, index), (*steps, step))
        elif value is not None:
            step = Step(part, attribute, meaning_of(part, attribute).word)
            yield from leaves(value, (*path, attribute), (*steps, step))


def _words(owner: Any, attribute: str) -> Iterator[str]:
    """Number the items that have several values, so that one can tell which belong together."""
    items, word = getattr(owner, attribute), meaning_of(owner, attribute).word
    positions: Counter[str] = Counter()
    for item in items:
        if isinstance(item, Contribution):
            positions[item.role] += 1
            yield f"{item.role} {positions[item.role]}"
        else:
            positions[word] += 1
            is_numbered = len(items) > 1 and len(MEANINGS.get(type(item), ())) > 1
            yield f"{word} {positions[word]}" if is_numbered else word


def with_leaves(part: Any, change: Callable[[Path, Any], Any], path: Path = ()) -> Any:
    """A copy in which each value is what `change` makes of it."""
    if type(part) is tuple:
        return tuple(with_leaves(one, change, (*path, at)) for at, one in enumerate(part))
    if type(part) not in MEANINGS:
        return change(path, part) if _is_stated(part) else part
    attributes = MEANINGS[type(part)]
    return replace(
        part,
        **{name: with_leaves(getattr(part, name), change, (*path, name)) for name in attributes},
    )


def general(path: Path) -> tuple[str, ...]:
    """A path without its positions."""
    return tuple(step for step in path if isinstance(step, str))


def value_at(part: Any, path: Path) -> Any:
    """Follow a path through the model or through JSON. None if it leads nowhere."""
    for step in path:
        if isinstance(step, int):
            part = part[step] if isinstance(part, list | tuple) and step < len(part) else None
        else:
            part = part.get(step) if isinstance(part, dict) else getattr(part, step, None)
    return part
