"""Which authorships and works are the institution's, and by which of its units."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from scholarcat.identity.inferences import Evidence, Inference, Placed
from scholarcat.identity.personal_names import agreement, read_name
from scholarcat.identity.registry import open_registry
from scholarcat.identity.settings import Identity, StaffMember
from scholarcat.model.resource import Agent, Contribution, Resource
from scholarcat.values.identifiers import ORCID, ROR
from scholarcat.values.references import named_reference

UNIT = "/unit/"


class Share(NamedTuple):
    """The institution's part in one authorship, or in a work."""

    bodies: tuple[str, ...] = ()
    """The ROR ids of its sub-organisations."""
    units: tuple[str, ...] = ()
    """Those of the staff list."""
    employer: str | None = None
    """Its own ROR id, if only the staff list ties the author to it, and names no unit."""


class Ours:
    def __init__(self, identity: Identity) -> None:
        self.ids = identity.institution.ids
        self._registry = open_registry(identity.registry)
        self._by_orcid: dict[str, list[StaffMember]] = defaultdict(list)
        self._by_name: dict[str, list[StaffMember]] = defaultdict(list)
        self.units: dict[str, Agent] = {}
        for member in identity.institution.staff if self.ids else ():
            if member.orcid:
                self._by_orcid[member.orcid].append(member)
            for key in read_name(member.name).keys if member.name else ():
                self._by_name[key].append(member)
            if member.unit:
                unit = named_reference("unit", member.unit)
                self.units.setdefault(unit, Agent((unit,), member.unit, parents=self.ids[:1]))
        self.includes = lru_cache(maxsize=8192)(self._includes)

    def _includes(self, reference: str) -> bool:
        """Whether it is the institution, a body below it, or one that either has succeeded."""
        if not (self._registry and self.ids and reference.startswith(ROR)):
            return reference in self.ids
        own = {*self.ids, *map(self._registry.current, self.ids)}
        return not own.isdisjoint((reference, *self._registry.above(reference)))

    def shares(
        self, resource: Resource, main: Callable[[str], str]
    ) -> tuple[dict[int | None, Share], list[Placed]]:
        """By the place of each authorship that is ours, and under None for a work that is."""
        shares: dict[int | None, Share] = {}
        inferences: list[Placed] = []
        if not self.ids or resource.is_grant:
            return shares, inferences
        date = resource.issued or resource.created or ""
        # The author of a thesis or a report seldom prints an affiliation beside its institution.
        is_written_here = bool(self._among([resource.institution], main))
        for place, one in enumerate(resource.contributions):
            own = self._among((one.agent, *one.affiliations), main)
            is_affiliated = bool(own) or (is_written_here and not one.affiliations)
            staff, evidence = self._staff(one, main, date, is_affiliated=is_affiliated)
            if not (own or staff):
                continue
            units = tuple(sorted({named_reference("unit", row.unit) for row in staff if row.unit}))
            share = Share(self._below(own), units, None if own or units else self.ids[0])
            shares[place] = share
            for target in filter(None, (share.employer, *units)):
                link = Inference("", "pro:relatesToOrganization", target, "staff-list", evidence)
                inferences.append((place, link))
        own = self._among((resource.publisher, resource.institution, *resource.organisations), main)
        if own or shares:
            bodies = {*self._below(own), *(body for one in shares.values() for body in one.bodies)}
            of_staff = {unit for one in shares.values() for unit in one.units}
            shares[None] = Share(tuple(sorted(bodies)), tuple(sorted(of_staff)))
        return shares, inferences

    def _among(self, agents: Iterable[Agent | None], main: Callable[[str], str]) -> set[str]:
        mains = (main(one.ids[0]) for one in agents if one and one.ids and not one.is_person)
        return set(filter(self.includes, mains))

    def _below(self, own: set[str]) -> tuple[str, ...]:
        """The institution under an earlier name is no unit of itself."""
        current = self._registry.current if self._registry else str
        roots = set(map(current, self.ids))
        return tuple(sorted(ror for ror in own if current(ror) not in roots))

    def _staff(
        self,
        contribution: Contribution,
        main: Callable[[str], str],
        date: str,
        *,
        is_affiliated: bool,
    ) -> tuple[list[StaffMember], tuple[Evidence, ...]]:
        """A name counts only beside our affiliation, and only if it fits one member."""
        person = contribution.agent
        if not (person.is_person and contribution.is_listed):
            return [], ()
        holder = main(person.ids[0]) if person.ids else ""
        if holder in self._by_orcid:
            rows = [row for row in self._by_orcid[holder] if _is_employed(row, date)]
            return rows, (Evidence("orcid", (holder,)), Evidence("employment", (date,)))
        if not (is_affiliated and self._by_name):
            return [], ()
        name = read_name(person.name, person.given, person.family)
        rows = [
            row
            for row in {row for key in name.keys for row in self._by_name.get(key, ())}
            if agreement(read_name(row.name), name)
            and _is_employed(row, date)
            and not (row.orcid and holder.startswith(ORCID))
        ]
        people = {row.orcid or read_name(row.name) for row in rows}
        evidence = Evidence("name"), Evidence("organisation"), Evidence("employment", (date,))
        return (rows, evidence) if len(people) == 1 else ([], ())


open_ours = lru_cache(maxsize=2)(Ours)


def _is_employed(member: StaffMember, date: str) -> bool:
    """Dates are compared as far as both go: a work of 2024 is by whoever came in that June."""
    if not date:
        return not (member.start or member.end)
    start, end = member.start or date, member.end or date
    return start[: len(date)] <= date[: len(start)] and date[: len(end)] <= end[: len(date)]
