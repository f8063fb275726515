"""One resource, with all that the identity stage has decided about it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from scholarcat.identity.inferences import Inference, Placed
from scholarcat.identity.ours import Ours, Share
from scholarcat.merge.contributors import minted_people
from scholarcat.model.resource import Resource


class SharedWork(NamedTuple):
    """What the versions of a work have in common."""

    reference: str
    leading: str
    """The version that stands for all in a count."""
    title: str
    is_green: bool


class Joins(NamedTuple):
    """What comparing a resource with the others has given."""

    people: Sequence[int] = ()
    """The places of the contributors who have other works too."""
    inferences: Sequence[Placed] = ()
    work: SharedWork | None = None


class Identified(NamedTuple):
    resource: Resource
    inferences: dict[int | None, list[Inference]]
    shares: dict[int | None, Share]
    """Like `inferences`, by the place of a contributor, and under None for the resource."""
    work: SharedWork | None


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
    return Identified(resource, inferences, shares, joins.work)
