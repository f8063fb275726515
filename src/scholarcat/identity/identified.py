"""One resource, with all that the identity stage has decided about it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.identity.inferences import Inference, Placed
from scholarcat.identity.ours import Ours, Share
from scholarcat.merge.contributors import minted_people
from scholarcat.model.resource import Resource


class Version(Struct, frozen=True, array_like=True, gc=False):
    reference: str
    title: str
    is_open: bool


class Joins(Struct, array_like=True, gc=False):
    """What comparing it with other resources has given."""

    people: list[int] = []
    """The places of the contributors who have other works too."""
    inferences: list[Placed] = []
    versions: list[Version] = []
    """The leading one first. It is among them."""


class Identified(NamedTuple):
    resource: Resource
    inferences: dict[int | None, list[Inference]]
    shares: dict[int | None, Share]
    """Like `inferences`, by the place of a contributor, and under None for the resource."""
    versions: list[Version]


def identified(
    resource: Resource,
    matches: Sequence[Placed],
    joins: Joins,
    ours: Ours,
    main: Callable[[str], str],
) -> Identified:
    """`matches` are those of its organisations."""
    if joins.people:
        contributions, minted = list(resource.contributions), minted_people(resource)
        for place in joins.people:
            one, reference = contributions[place], minted[place]
            if reference and not one.agent.ids:
                contributions[place] = replace(one, agent=replace(one.agent, ids=(reference,)))
        resource = replace(resource, contributions=tuple(contributions))
    shares, of_staff = ours.shares(resource, main)
    inferences: dict[int | None, list[Inference]] = {}
    for place_or_none, inference in (*joins.inferences, *matches, *of_staff):
        inferences.setdefault(place_or_none, []).append(inference)
    return Identified(resource, inferences, shares, joins.versions)
