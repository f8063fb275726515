"""Which reference names a shared node, and what all the records together say of it.

Neither depends on the order in which the records come.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from scholarcat.model.resource import Agent, Entity, OrkgPaper, Venue
from scholarcat.values.identifiers import DOI, OPENALEX, ORCID, ROR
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


# The main reference

AGENT_SCHEMES = (ORCID, ROR, DOI, OPENALEX)
VENUE_SCHEMES = ("/venue/issn/", "/venue/isbn/", "/venue/openalex/", "/")


def _rank(reference: str, schemes: tuple[str, ...]) -> int:
    ranks = (rank for rank, scheme in enumerate(schemes) if reference.startswith(scheme))
    return next(ranks, len(schemes))


def best_first(
    references: Iterable[str], schemes: tuple[str, ...] = AGENT_SCHEMES
) -> tuple[str, ...]:
    """One order for all records, so that aliases never lead in a circle."""
    return tuple(sorted(set(references), key=lambda one: (_rank(one, schemes), one)))


def implied_ties(alias: str, targets: list[str]) -> list[tuple[str, str]]:
    """A funder's id that comes with a ROR id here and a DOI there ties those two together."""
    ranks = {_rank(target, AGENT_SCHEMES) for target in targets}
    if alias[0] == "/" or len(ranks) < len(targets) or len(AGENT_SCHEMES) in ranks:
        return []
    best, *others = best_first(targets)
    return [(other, best) for other in others]


def venue_aliases(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """(alias, main) for references that records tie together, however indirectly.

    One record gives a journal's print and electronic ISSN, another only one of them.
    """
    parents: dict[str, str] = {}

    def root(reference: str) -> str:
        while (parent := parents.get(reference, reference)) != reference:
            parents[reference] = parents.get(parent, parent)
            reference = parent
        return reference

    for pair in pairs:
        main, *others = best_first(map(root, pair), VENUE_SCHEMES)
        parents.update(dict.fromkeys(others, main))
    return ((alias, root(alias)) for alias in list(parents))


def resolve(alias: str, targets: Callable[[str], list[str]], via: tuple[str, ...] = ()) -> set[str]:
    """The main references that an alias leads to. If there are several, it is contested."""
    ends: set[str] = set()
    for target in targets(alias):
        further = set() if target in via else resolve(target, targets, (*via, alias))
        ends |= further if len(further) == 1 else {target}
    return ends


# The description

# A venue's OpenAlex id is an alias already, so the reference minted from it says nothing more.
_REDUNDANT = "/venue/openalex/"
_SETS = ("issns", "isbns")


def settle(reference: str, votes: Mapping[Entity, int], main: Callable[[str], str]) -> Settled:
    """Choose among the descriptions of one node. `votes` counts the resources that give each."""
    first = next(iter(votes))
    if len(votes) == 1 and first.ids == (reference,) and not isinstance(first, Venue):
        return Settled(first, ())
    aliases = {alias for one in votes for alias in one.ids} - {reference}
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
        if hasattr(first, name)
    }
    if len(votes) == 1:
        return Settled(replace(first, ids=ids, **values), ())
    for name in set(first.__struct_fields__) - {"ids", *_SETS}:
        stated = list(map(attrgetter(name), votes))
        if len(set(stated)) > 1 and (ranked := _by_votes(zip(stated, votes.values(), strict=True))):
            values[name] = ranked[0]
    if isinstance(first, Agent):
        values["given"], values["family"] = _name_parts(values.get("name", first.name), votes)
    names = _by_votes((one.name, count) for one, count in votes.items())
    spellings = {fold(name): name for name in reversed(names)}
    others = tuple(sorted(name for name in spellings.values() if name != names[0]))
    return Settled(replace(first, ids=ids, **values), others)


def _by_votes(values: Iterable[tuple[Any, int]]) -> list[Any]:
    """The commonest value first; on a tie the longest, which is the least abbreviated."""
    counts: dict[Any, int] = {}
    for value, count in values:
        if value:
            counts[value] = counts.get(value, 0) + count
    if len(counts) < 2:
        return list(counts)
    return sorted(counts, key=lambda value: (-counts[value], -len(str(value)), str(value)))


def _name_parts(name: str, votes: Mapping[Entity, int]) -> tuple[str | None, str | None]:
    """A given and a family name that belong together, from the chosen spelling if it has them."""
    split = [(one, n) for one, n in votes.items() if isinstance(one, Agent) and one.family]
    fitting = [(one, count) for one, count in split if one.name == name] or split
    ranked = _by_votes(((one.given, one.family), count) for one, count in fitting)
    return (ranked[0][0], ranked[0][1]) if ranked else (None, None)
