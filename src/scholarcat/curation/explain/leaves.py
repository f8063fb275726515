"""The single values of a resource, and finding each again in what the resource was made from."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from scholarcat.model.attributes import MEANINGS, RELATIONS, Meaning
from scholarcat.model.resource import Contribution, Link, Statement
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.sources.fields import Steps


class Step(NamedTuple):
    owner: Any
    attribute: str
    word: str


class Leaf(NamedTuple):
    path: Steps
    value: Any
    steps: tuple[Step, ...]

    @property
    def label(self) -> str:
        """Such as `author 2 affiliation id`."""
        return " ".join(step.word for step in self.steps if step.word)

    @property
    def is_distinct(self) -> bool:
        """Whether `id` tells it from an equal value. Python shares numbers, flags and letters."""
        return isinstance(self.value, str) and len(self.value) > 1

    @property
    def properties(self) -> list[tuple[str, ...]]:
        """For each step from the resource to the value, the properties that it is published by."""
        found = (_meaning(step.owner, step.attribute).properties for step in self.steps)
        return list(filter(None, found))


def _meaning(owner: Any, attribute: str) -> Meaning:
    """Links and the user's own statements carry their property with them."""
    if isinstance(owner, Link):
        return Meaning(owner.relation, RELATIONS[owner.relation])
    if isinstance(owner, Statement):
        return Meaning("", (abbreviate(owner.predicate),))
    return MEANINGS[type(owner)][attribute]


def leaves(part: Any, path: Steps = (), steps: tuple[Step, ...] = ()) -> Iterator[Leaf]:
    if type(part) not in MEANINGS:
        if part is not None and part is not False and part != "":
            yield Leaf(path, part, steps)
        return
    for attribute in MEANINGS[type(part)]:
        value = getattr(part, attribute)
        if isinstance(value, tuple):
            for index, word in enumerate(_words(part, attribute)):
                step = Step(part, attribute, word)
                yield from leaves(value[index], (*path, attribute, index), (*steps, step))
        elif value is not None:
            step = Step(part, attribute, _meaning(part, attribute).label)
            yield from leaves(value, (*path, attribute), (*steps, step))


def _words(owner: Any, attribute: str) -> Iterator[str]:
    """Number the items that have several values, so that one can tell which belong together."""
    items, word = getattr(owner, attribute), _meaning(owner, attribute).label
    positions: Counter[str] = Counter()
    for item in items:
        if isinstance(item, Contribution):
            positions[item.role] += 1
            yield f"{item.role} {positions[item.role]}"
        else:
            positions[word] += 1
            is_numbered = len(items) > 1 and len(MEANINGS.get(type(item), ())) > 1
            yield f"{word} {positions[word]}" if is_numbered else word


def general(path: Steps) -> tuple[str, ...]:
    """A path without its positions."""
    return tuple(step for step in path if isinstance(step, str))


def plain(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def parts_around(path: Steps) -> list[Steps]:
    """The parts that hold a value, the innermost first: an affiliation, then its authorship."""
    return [path[:end] for end in range(len(path) - 1, 0, -1) if isinstance(path[end], str)]


class Copies:
    """Pairs values with the originals that they are copies of. Both are known by a key.

    Of several originals with one key, it takes the one nearest to those of the value's
    neighbours: an author's country is from the same entry as their name.
    """

    def __init__(
        self, copies: Mapping[Steps, Hashable], originals: Iterable[tuple[Steps, Hashable]]
    ) -> None:
        self._keys = copies
        self._first: dict[tuple[Hashable, Steps], Steps] = {}
        self._counts: Counter[Hashable] = Counter()
        for path, key in dict.fromkeys(originals):
            self._counts[key] += 1
            for end in range(len(path) + 1):
                self._first.setdefault((key, path[:end]), path)
        self.within: dict[Steps, list[Steps]] = defaultdict(list)
        """For each part, the originals of its values that are beyond doubt."""
        for path, key in copies.items():
            for part in parts_around(path) if self._counts[key] == 1 else ():
                self.within[part].append(self._first[key, ()])

    def neighbours(self, path: Steps) -> Iterator[Steps]:
        return (one for part in parts_around(path) for one in self.within.get(part, ()))

    def original(self, path: Steps) -> Steps | None:
        key = self._keys.get(path)
        near = self.neighbours(path) if self._counts[key] > 1 else ()
        shared = (part for one in near for part in parts_around(one))
        nearest = max((one for one in shared if (key, one) in self._first), key=len, default=())
        return self._first.get((key, nearest))
