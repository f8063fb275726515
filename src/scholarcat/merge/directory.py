"""What all the records together say of a shared node, in whatever order they come."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from scholarcat.model.resource import Agent, Entity, OrkgPaper, Venue
from scholarcat.values.references import fold


class Settled(NamedTuple):
    entity: Entity
    """Its `ids` are its main reference, then its aliases."""
    other_names: tuple[str, ...]


class Directory(Protocol):
    def main(self, reference: str) -> str:
        """The reference that an alias leads to. Any other reference leads to itself."""

    def holds(self, reference: str) -> bool:
        """Whether a main reference is that of a resource or a shared node."""

    def orkg_papers(self, reference: str) -> tuple[OrkgPaper, ...]:
        """What ORKG has on the work with this main reference, which need not be held."""

    def entity(self, kind: type[Entity], reference: str) -> Settled:
        """The shared node with this main reference."""


# A venue's OpenAlex id is an alias already, so the reference minted from it says nothing more.
_REDUNDANT = "/venue/openalex/"
_SETS = ("issns", "isbns")


def settle(reference: str, votes: Mapping[Entity, int], main: Callable[[str], str]) -> Settled:
    """Choose among the descriptions of one node. `votes` counts the resources that give each."""
    claim = next(iter(votes))
    if len(votes) == 1 and claim.ids == (reference,) and not isinstance(claim, Venue):
        return Settled(claim, ())
    aliases = {alias for claim in votes for alias in claim.ids} - {reference}
    ids = (
        reference,
        *sorted(
            alias
            for alias in aliases
            if main(alias) == reference and not alias.startswith(_REDUNDANT)
        ),
    )
    values: dict[str, Any] = {
        name: tuple(sorted({value for one in votes for value in getattr(one, name)}))
        for name in _SETS
        if hasattr(claim, name)
    }
    if len(votes) == 1:
        return Settled(replace(claim, ids=ids, **values), ())
    for name in set(claim.__struct_fields__) - {"ids", *_SETS}:
        ranked = _by_votes((getattr(one, name), count) for one, count in votes.items())
        values[name] = ranked[0] if ranked else getattr(claim, name)
    if isinstance(claim, Agent):
        values["given"], values["family"] = _name_parts(values["name"], votes)
    names = _by_votes((one.name, count) for one, count in votes.items())
    spellings = {fold(name): name for name in reversed(names)}
    others = tuple(sorted(name for name in spellings.values() if name != names[0]))
    return Settled(replace(claim, ids=ids, **values), others)


def _by_votes(values: Iterable[tuple[Any, int]]) -> list[Any]:
    """The commonest value first; on a tie the longest, which is the least abbreviated."""
    counts: Counter[Any] = Counter()
    for value, count in values:
        if value:
            counts[value] += count
    return sorted(counts, key=lambda value: (-counts[value], -len(str(value)), str(value)))


def _name_parts(name: str, votes: Mapping[Entity, int]) -> tuple[str | None, str | None]:
    """A given and a family name that belong together, from the chosen spelling if it has them."""
    split = [(one, n) for one, n in votes.items() if isinstance(one, Agent) and one.family]
    fitting = [(one, count) for one, count in split if one.name == name] or split
    ranked = _by_votes(((one.given, one.family), count) for one, count in fitting)
    return (ranked[0][0], ranked[0][1]) if ranked else (None, None)


def resolve(alias: str, targets: Callable[[str], list[str]], via: tuple[str, ...] = ()) -> set[str]:
    """The main references that an alias leads to. If there are several, it is contested."""
    ends: set[str] = set()
    for target in targets(alias):
        further = set() if target in via else resolve(target, targets, (*via, alias))
        ends |= further if len(further) == 1 else {target}
    return ends
