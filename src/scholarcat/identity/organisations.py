"""Giving a resource's organisations their ROR ids.

Each resource is treated on its own, so a cluster gives the same answers as one machine.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from msgspec.structs import replace

from scholarcat.identity.affiliations.matcher import Match, Matcher, Matches
from scholarcat.identity.affiliations.reading import Rule
from scholarcat.identity.inferences import Candidate, Evidence, Inference, Placed, Side
from scholarcat.identity.ours import open_ours
from scholarcat.identity.registry import open_registry
from scholarcat.identity.settings import Identity
from scholarcat.identity.words import name_key, spelling_key
from scholarcat.merge.corrections.minted import is_from_a_name
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.model.resource import Agent, Contribution, Funding, Resource
from scholarcat.values.identifiers import DOI, FUNDER_PREFIX, ROR
from scholarcat.values.languages import find_country
from scholarcat.values.references import named_reference
from scholarcat.values.tables import dcmi_type

_MINTED = "/organization/"
_AFFILIATION = "pro:relatesToOrganization"
_FUNDER = "frapo:hasFundingAgency"
_CONTRIBUTOR = "dct:contributor"
_REMEMBERED_TEXTS = 20_000


@dataclass
class Sightings:
    """What a batch of resources tells the directory about their organisations."""

    alike: set[tuple[str, str]] = field(default_factory=set)
    """A reference, and the ROR id that the registry gives it or else the key of its spelling."""
    moved: set[tuple[str, str]] = field(default_factory=set)
    """A reference that a match has replaced, and what replaced it."""
    doubts: Counter[Candidate] = field(default_factory=Counter)
    """How many resources have each."""
    listed: set[Agent] = field(default_factory=set)
    """What the registry says of them and of those above them, and the staff list of its units."""


class _Texts:
    """The matcher's answers, which a process remembers from batch to batch."""

    def __init__(self, identity: Identity) -> None:
        self.registry = open_registry(identity.registry)
        self._spellings = identity.institution.spellings
        by_id = defaultdict(list)
        for ror, spelling in self._spellings:
            by_id[ror].append(spelling)
        self._matcher = self.registry and Matcher(self.registry, identity.institution.ids, by_id)
        self.match = lru_cache(_REMEMBERED_TEXTS)(self._match)
        self.lineage = lru_cache(_REMEMBERED_TEXTS)(self._lineage)

    def _match(self, text: str, is_funder: bool) -> Matches:
        if self._matcher:
            return (self._matcher.match_funder if is_funder else self._matcher.match)(text)
        found = {
            ror: Match(ror, Rule.OWN_SPELLING, spelling, spelling)
            for ror, spelling in self._spellings
            if f" {name_key(spelling)} " in f" {name_key(text)} "
        }
        return Matches(tuple(found.values()))

    def agent(self, ror: str) -> Agent:
        record = self.registry and self.registry.get(ror)
        spellings = (spelling for owner, spelling in self._spellings if owner == ror)
        return Agent((ror,), record.name if record else next(spellings, ""))

    def _lineage(self, ror: str) -> list[Agent]:
        """The body and all that are above it or have succeeded it."""
        registry, agents = self.registry, []
        for one in (ror, *registry.above(ror)) if registry else ():
            if registry and (record := registry.get(one)) and self.valid(one) == one:
                country = find_country(record.countries[0]) if len(record.countries) == 1 else None
                parents, successors = (
                    tuple(self.valid(other) for other in others if registry.get(other))
                    for others in (record.parents, record.successors)
                )
                agent = Agent((one,), record.name, country=country)
                agents.append(replace(agent, parents=parents, successors=successors))
        return agents

    def valid(self, ror: str) -> str:
        """ROR withdraws a record that was made twice. A closed body stays what it was."""
        if self.registry and (record := self.registry.get(ror)) and record.status == "withdrawn":
            return self.registry.current(ror)
        return ror

    def is_just_the_name(self, text: str, ror: str) -> bool:
        """Whether a text names the body, and not a part or a project of it."""
        names = [spelling for owner, spelling in self._spellings if owner == ror]
        if record := self.registry and self.registry.get(ror):
            names += (label for label, _language in record.labels)
            names += (*record.aliases, *record.acronyms, *record.cities)
        return set(name_key(text).split()) <= {w for one in names for w in name_key(one).split()}


_open_texts = lru_cache(maxsize=2)(_Texts)


class _Body(NamedTuple):
    ror: str
    match: Match | None
    """None if the curator has stated it."""


class OrganisationFinder:
    """For one batch of resources."""

    def __init__(
        self,
        identity: Identity,
        corrections: Corrections,
        sightings: Sightings,
        matched: set[Correction],
    ) -> None:
        self._texts = _open_texts(identity)
        self._ours = open_ours(identity)
        self._corrections = corrections
        self._sightings = sightings
        self._matched = matched
        self._stated: dict[str, list[Correction]] = defaultdict(list)
        for correction in corrections.of("affiliation"):
            self._stated[spelling_key(correction.values[0])].append(correction)
        self._can_match = bool(identity.registry or identity.institution.spellings or self._stated)
        self._seen: set[Agent] = set()
        self._inferences: list[Placed] = []
        self._doubts: set[Candidate] = set()
        sightings.listed.update(self._ours.units.values())
        for ror in self._ours.ids:
            self._sight(Agent((ror,), ""))
            sightings.listed.add(Agent((ror,), ""))
        named = (one for c in corrections.listed for one in (*c.references, *c.values[-1:]))
        self._withdrawn = {
            one: valid
            for one in named
            if one.startswith(ROR) and (valid := self._texts.valid(one)) != one
        }
        """The ids that corrections name and ROR has replaced."""
        sightings.alike.update(self._withdrawn.items())
        for correction in corrections.of("same"):
            for ror in (one for one in correction.references if one.startswith(ROR)):
                sightings.listed.update(self._texts.lineage(ror))

    def identify(self, resource: Resource) -> tuple[Resource, list[Placed]]:
        self._inferences, self._doubts = [], set()
        institution = resource.institution
        if self._can_match:
            affiliated = starmap(self._affiliated, enumerate(resource.contributions))
            funding = (new for old in resource.funding for new in self._funded(old, resource))
            resource = replace(
                resource, contributions=tuple(affiliated), funding=tuple(dict.fromkeys(funding))
            )
            resource = self._with_responsible_bodies(resource)
        if institution and resource.institution and not resource.venue:
            # A thesis's university has been published as its venue.
            venue = named_reference("venue", institution.name, "")
            self._sightings.moved.add((venue, resource.institution.ids[0]))
        self._sightings.doubts.update(self._doubts)
        for agent in resource.entities():
            if isinstance(agent, Agent) and not agent.is_person and agent not in self._seen:
                self._seen.add(agent)
                self._sight(agent)
        return resource, self._inferences

    def ror_ids(self, agent: Agent, is_funder: bool) -> set[str]:
        """Those that the graph will give a funder or publisher, for a correction that names one."""
        registry, found = self._texts.registry, self._bodies(agent, is_funder=is_funder)
        dois = (one for one in agent.ids if one.startswith(DOI + FUNDER_PREFIX))
        of_dois = filter(None, map(registry.of_funder, dois)) if registry else ()
        ids = {*map(self._texts.valid, (*of_dois, *agent.ids)), *(body.ror for body in found)}
        return ids | {old for old, new in self._withdrawn.items() if new in ids}

    def _affiliated(self, place: int, contribution: Contribution) -> Contribution:
        if not (contribution.affiliations or contribution.printed_affiliations):
            return contribution
        printed = list(contribution.printed_affiliations)
        stated = {one for agent in contribution.affiliations for one in agent.ids}
        agents: list[Agent] = []

        def add(bodies: list[_Body], text: str) -> None:
            for body in bodies:
                if body.ror not in stated:
                    stated.add(body.ror)
                    agents.append(self._inferred(place, _AFFILIATION, body, text))

        for agent in contribution.affiliations:
            bodies = self._bodies(agent)
            if not (bodies and self._replaces(bodies[0], agent)):
                agents.append(agent)
            if bodies:
                add(bodies, agent.name)
                printed.append(agent.name)
        # The source has matched these, and knows our own names less well than we do.
        for text in contribution.printed_affiliations:
            if (meant := self._by_curator(text)) is None:
                matches = self._texts.match(text, False).sure if self._ours.ids else ()
                meant = [_Body(one.ror, one) for one in matches if self._ours.includes(one.ror)]
            add(meant, text)
        return replace(
            contribution,
            affiliations=tuple(agents),
            printed_affiliations=tuple(dict.fromkeys(printed)),
        )

    def _funded(self, funding: Funding, resource: Resource) -> Iterator[Funding]:
        """A grant has one funder, so a name that stands for several keeps the grant."""
        old = funding.funder
        bodies = self._bodies(old, is_funder=True)
        property = "frapo:isAwardedBy" if resource.is_grant else _FUNDER
        stated = {one.funder.ids[0] for one in resource.funding}
        funders = [
            self._texts.agent(body.ror)
            if body.ror in stated
            else self._inferred(None, property, body, old.name)
            for body in bodies
        ]
        if len(bodies) != 1 or not self._replaces(bodies[0], old):
            yield from (funding, *map(Funding, funders))
            return
        new = replace(funding, funder=funders[0])
        if funding.grant and new.grant:
            self._sightings.moved.add((funding.grant.ids[0], new.grant.ids[0]))
        yield new

    def _with_responsible_bodies(self, resource: Resource) -> Resource:
        """A portal's "Forest Dynamics, WSL" stays the publisher, and WSL has a part in the work."""
        further: list[Agent] = []
        stated = {one.ids[0] for one in resource.organisations}

        def identified(agent: Agent, property: str) -> Agent:
            bodies = self._bodies(agent)
            is_the_body = len(bodies) == 1 and (
                not bodies[0].match or self._texts.is_just_the_name(agent.name, bodies[0].ror)
            )
            if is_the_body and self._replaces(bodies[0], agent):
                return self._inferred(None, property, bodies[0], agent.name)
            for body in bodies:
                if body.ror not in stated:
                    stated.add(body.ror)
                    further.append(self._inferred(None, _CONTRIBUTOR, body, agent.name))
            return agent

        publisher, institution = resource.publisher, resource.institution
        # A paper's publisher is a press or an imprint, whose name citations must keep.
        is_press = publisher and is_from_a_name(publisher.ids[0]) and _is_text(resource)
        if publisher and not is_press:
            publisher = identified(publisher, "dct:publisher")
        institution = institution and identified(institution, "schema:sourceOrganization")
        organisations = [identified(one, _CONTRIBUTOR) for one in resource.organisations]
        return replace(
            resource,
            publisher=publisher,
            institution=institution,
            organisations=tuple(dict.fromkeys((*organisations, *further))),
        )

    def _bodies(self, agent: Agent, *, is_funder: bool = False) -> list[_Body]:
        """What the name of an organisation without an identifier means."""
        if agent.is_person or not agent.ids[0].startswith(_MINTED) or not agent.name:
            return []
        if (stated := self._by_curator(agent.name)) is not None:
            return stated
        if any(one[0] != "/" for one in self._tied(agent.ids[0], "same")):
            return []
        denied = self._tied(agent.ids[0], "different")
        matches = self._texts.match(agent.name, is_funder)
        sure = [one for one in matches.sure if one.ror not in denied]
        for one in matches.unsure:
            if one.ror not in denied:
                sides = Side("", agent.name), Side(one.ror, self._texts.agent(one.ror).name)
                matched = tuple(match.ror for match in sure)
                doubt = Candidate("organisation", *sides, 0, str(one.rule), str(one.doubt))
                self._doubts.add(replace(doubt, evidence=_evidence(one), matched=matched))
        return [_Body(one.ror, one) for one in sure]

    def _by_curator(self, text: str) -> list[_Body] | None:
        corrections = self._stated.get(spelling_key(text)) if self._stated else None
        if corrections is None:
            return None
        self._matched.update(corrections)
        ids = dict.fromkeys(ror for one in corrections for ror in one.references)
        return [_Body(ror, None) for ror in ids]

    def _tied(self, reference: str, action: str) -> set[str]:
        corrections = self._corrections.naming([reference], action) if self._corrections else ()
        tied = {one for correction in corrections for one in correction.references}
        return tied | {self._withdrawn.get(one, one) for one in tied - {reference}}

    def _replaces(self, body: _Body, agent: Agent) -> bool:
        """A node that a correction names stays, so that the correction goes on applying."""
        if self._corrections.naming(agent.ids, "rename", "same", "different"):
            return False
        self._sightings.moved.add((agent.ids[0], body.ror))
        return True

    def _inferred(self, place: int | None, property: str, body: _Body, text: str) -> Agent:
        if match := body.match:
            inference = Inference("", property, body.ror, str(match.rule), _evidence(match), text)
            self._inferences.append((place, inference))
        return self._texts.agent(body.ror)

    def _sight(self, agent: Agent) -> None:
        reference, registry = agent.ids[0], self._texts.registry
        denied = self._tied(reference, "different")
        ror = reference if reference.startswith(ROR) else None
        if is_from_a_name(reference) and not denied:
            # A corrected name must not draw the body to a stranger of that name.
            key = f"{'renamed' if agent.renamed else 'spelt'} {spelling_key(agent.name)}"
            self._sightings.alike.add((reference, key))
        elif registry and reference.startswith(DOI + FUNDER_PREFIX):
            ror = registry.of_funder(reference)
        if ror and (ror := self._texts.valid(ror)) not in denied - {reference}:
            self._sightings.listed.update(self._texts.lineage(ror))
            if ror != reference:
                self._sightings.alike.add((reference, ror))


def _is_text(resource: Resource) -> bool:
    return dcmi_type(resource.kind) == "Text"


def _evidence(match: Match) -> tuple[Evidence, ...]:
    found = (
        Evidence("words", (match.printed,)),
        Evidence("registry-name", (match.name,)),
        Evidence("city", (match.city or "",)),
        Evidence("country", (match.country or "",)),
        Evidence("relative", (match.relative or "",)),
        Evidence("predecessor", (match.predecessor or "",)),
    )
    return tuple(one for one in found if one.values[0])
