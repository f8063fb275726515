"""Applying the curator's corrections to the records of one group, around their merge."""

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from scholarcat.merge.combine import combine
from scholarcat.merge.contributors import MINTED_PERSON, minted_people
from scholarcat.merge.corrections.edits import (
    Named,
    drop_values,
    set_in_file,
    set_values,
    with_name,
)
from scholarcat.merge.corrections.minted import (
    are_alike,
    find_namesake,
    find_person,
    is_from_a_name,
    without_name,
)
from scholarcat.merge.corrections.remedies import key_for
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.merge.corrections.withholding import (
    Phrases,
    addresses_of_people,
    authors_gone,
    discreet,
    spellings_of,
    with_files_restricted,
    with_name_replaced,
    without_contacts_of,
    without_identifiers,
    without_leftovers,
    without_statements,
)
from scholarcat.merge.grouping import group_key, without_doi
from scholarcat.model.findings import Code, Finding, Remark, excerpt
from scholarcat.model.resource import Agent, Contribution, Origin, Resource
from scholarcat.values.references import named_reference, slug


class UnresolvedDrop(NamedTuple):
    """A link to drop that the resource may have under an alias, which is not known yet."""

    correction: Correction
    targets: list[str]
    finding: Finding
    """What to report if it has."""


class Corrector:
    def __init__(
        self,
        corrections: Corrections,
        findings: list[Finding],
        matched: set[Correction],
        ror_ids: Callable[[Agent, bool], set[str]],
        *,
        is_survey: bool = False,
    ) -> None:
        """A survey leaves names and people as they are, to learn which ids belong together."""
        self._is_survey = is_survey
        self._ror_ids = ror_ids
        self._corrections = corrections
        self._findings = findings
        self._matched = matched
        """The corrections that have had an effect."""
        self.apart = corrections.taken_off_dois()
        self.unresolved: list[UnresolvedDrop] = []
        self._hidden: dict[Origin, Correction] = {}
        self.sightings: set[tuple[str, str]] = set()
        """A reference that a correction names, and another that a work has for the same node."""
        self.addresses: set[tuple[str, str]] = set()
        """A person's reference, and an e-mail address that one of their works gives for them."""
        self._hidden_contacts = [
            (one, Phrases(one.values)) for one in corrections.of("hide-contact")
        ]
        self._hidden_identifiers = Phrases(corrections.hidden_identifiers())
        self._quiet = Phrases(
            [*corrections.hidden_identifiers(), *(c.values[0] for c, _ in self._hidden_contacts)]
        )
        self._settled: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
        """For a record, each key that was set with its file, if any. A dropped file has no key."""
        self._old_names: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._named_nodes = {
            one.reference
            for one in corrections.node_targets("rename", "same", "hide")
            if is_from_a_name(one.reference)
        }
        self._renames = bool(corrections.of("rename"))
        self._hides_people = bool(corrections.node_targets("hide"))

    def _note(
        self, correction: Correction, resource: Resource, what: str, before: str = ""
    ) -> None:
        self._matched.add(correction)
        self._findings.append(correction.applied_to(resource, what, excerpt(before)))

    def before_merging(self, record: Resource) -> Resource:
        """Undo the ties that a source has wrongly made: to a DOI, or between two agents' ids."""
        for correction in self._corrections.concerning(record, "different"):
            if record.doi and _must_give_up_doi(record, correction):
                self._note(correction, record, "The record is taken off this DOI", record.doi)
                record = without_doi(record)
        # A package may yet lose its DOI to another, and must not come out of hiding for that.
        for correction in self._corrections.naming([group_key(record)], "hide"):
            self._hidden[record.origins[0]] = correction
        return _with_agents(record, lambda agent: self._without_better_ids(agent, record))

    def _without_better_ids(self, agent: Agent, record: Resource) -> Agent:
        for correction in self._corrections.naming(agent.ids, "different"):
            listed = [one for one in agent.ids if correction.position(one) is not None]
            if listed and (len(listed) > 1 or correction.position(listed[0])):
                kept = agent.ids[agent.ids.index(listed[-1]) :]
                if kept != agent.ids:
                    self._note(correction, record, f"{agent.name} loses an id", agent.ids[0])
                agent = replace(agent, ids=kept)
        return agent

    def _without_worse_ids(self, agent: Agent) -> Agent:
        for correction in self._corrections.naming(agent.ids, "different"):
            denied = [one for one in agent.ids if correction.position(one) is not None][1:]
            agent = replace(agent, ids=tuple(one for one in agent.ids if one not in denied))
        return agent

    def join(self, resources: list[Resource]) -> list[Resource]:
        """Make one resource of those that are declared the same. The first that is listed leads."""
        found = {one: None for r in resources for one in self._corrections.concerning(r, "same")}
        for correction in sorted(found, key=self._corrections.listed.index):
            same: list[Resource] = []
            missing = []
            for target in correction.targets:
                named = [one for one in resources if target.names(one)]
                same += (one for one in named if one not in same)
                missing += [] if named else [target.typed]
            if len(same) > 1:
                doi = next((one.doi for one in same if one.doi), None)
                joined = replace(combine(same, self._findings), doi=doi)
                self._note(correction, joined, "Works are declared the same")
                if missing:
                    self._findings.append(correction.failed("No work has this id.", missing))
                resources = [joined, *(one for one in resources if one not in same)]
        return resources

    def after_merging(self, resource: Resource, records: list[Resource]) -> Resource:
        hides = self._corrections.concerning(resource, "hide")
        hides += (self._hidden[origin] for origin in resource.origins if origin in self._hidden)
        if hides:
            self._matched.update(hides, self._corrections.concerning(resource, "set", "drop"))
            reason = Remark("error", Code.HIDDEN, "", f"it is hidden by {hides[0].place}")
            return replace(resource, withheld=reason)
        records = [one for one in records if one.origins[0] in resource.origins]
        for correction in self._corrections.concerning(resource, "disown"):
            resource = self._disowned(resource, correction)
        stated, edits = resource, self._corrections.concerning(resource, "set", "drop")
        for correction in edits:
            resource = self._edited(resource, correction, records)
        gone = authors_gone(stated, resource, records) if edits else []
        dropped = {one.field for one in edits if one.action == "drop"}
        if resource.access not in (None, "PUBLIC") and any(one.field == "access" for one in edits):
            # A download address that a correction has set goes too.
            stated = replace(stated, files=stated.files + resource.files)
            resource = with_files_restricted(resource)
            dropped.add("file")
        resource = _with_agents(resource, self._without_worse_ids)
        self._sight_namesakes(resource, records)
        if self._is_survey and self._hides_people:
            self.addresses.update(addresses_of_people(resource))
        resource = self._with_people_corrected(resource, records)
        if self._renames and not self._is_survey:
            resource = self._with_nodes_renamed(resource)
        resource = self._without_hidden_contacts(resource)
        if (edits or resource.contacts != stated.contacts) and not self._is_survey:
            resource, secrets = without_leftovers(resource, stated, gone, dropped)
            self._keep_quiet(resource, secrets)
        return resource

    def _edited(
        self, resource: Resource, correction: Correction, records: list[Resource]
    ) -> Resource:
        if (correction.action, correction.field) == ("set", "file"):
            return self._with_file_corrected(resource, correction)
        files = {one.key for one in resource.files}
        edit = set_values if correction.action == "set" else drop_values
        resource, before = edit(
            resource, correction.field, self._values(correction, resource, records)
        )
        if correction.field == "link" and correction.values:
            resource = self._without_link(resource, correction, is_found=bool(before))
        if before or correction.action == "set":
            what = "The value is set" if correction.action == "set" else "The value is dropped"
            self._note(correction, resource, what, "; ".join(before))
        if correction.action == "set":
            self._settle(resource, correction.field, [""])
        self._settle(resource, "", files - {one.key for one in resource.files})
        return resource

    def discreet(self, findings: list[Finding]) -> list[Finding]:
        """A finding may quote the very name or address that is withheld, or be outdated."""
        kept = []
        for one in discreet(findings, self._quiet) if self._quiet else findings:
            if one.code != Code.DISAGREEMENT and self.has_settled(one):
                continue
            names = self._old_names.get((one.source, one.record))
            kept += discreet([one], Phrases(names)) if names else [one]
        return kept

    def has_settled(self, finding: Finding) -> bool:
        """Whether a correction has given the value that a finding is about."""
        settled = self._settled.get((finding.source, finding.record))
        if not settled or finding.severity == "error":
            return False
        return not settled.isdisjoint([(key_for(finding), finding.file), ("", finding.file)])

    def _settle(self, resource: Resource, key: str, files: Collection[str]) -> None:
        for origin in resource.origins:
            self._settled[origin.source, origin.id].update((key, file) for file in files)

    def _with_file_corrected(self, resource: Resource, correction: Correction) -> Resource:
        name, key, value = correction.values
        resource, files = set_in_file(resource, name, key, value)
        if files:
            self._note(correction, resource, f"A file's {key} is set")
            self._settle(resource, key, [one.key for one in files])
        else:
            self._matched.add(correction)
            message = f"The work has no file of this name whose {key} can be set."
            self._findings.append(correction.failed(message, [correction.targets[0].typed]))
        return resource

    def _disowned(self, resource: Resource, correction: Correction) -> Resource:
        for place, one in enumerate(resource.contributions):
            if not set(correction.values).isdisjoint(one.agent.ids):
                self._note(correction, resource, "An author loses an id", correction.values[0])
                resource = _as_printed(resource, place)
        return resource

    def _values(
        self, correction: Correction, resource: Resource, records: list[Resource]
    ) -> tuple[str, ...]:
        """A value to drop may be named as the graph has it, whatever the records call it."""
        if correction.action != "drop" or not correction.values:
            return correction.values
        typed = correction.values[-1]
        if correction.field in ("funder", "publisher"):
            is_funder = correction.field == "funder"
            bodies = [one.funder for one in resource.funding] if is_funder else [resource.publisher]
            meant = (one for one in bodies if one and typed in self._ror_ids(one, is_funder))
            return (*correction.values, *(one.ids[0] for one in meant))
        if correction.field != "author":
            return correction.values
        place = find_person(typed, resource, records) if typed.startswith(MINTED_PERSON) else None
        if place is not None:
            return (*correction.values, resource.contributions[place].agent.name)
        if drop_values(resource, "author", correction.values)[1]:
            return correction.values
        dropped = (drop_values(one, "author", correction.values)[1] for one in records)
        names = [name for found in dropped for name in found]
        people = [one.agent.name for one in resource.contributions]
        alike = [one for one in people if any(are_alike(one, name) for name in names)]
        return (*correction.values, *alike) if len(alike) == 1 else correction.values

    def _without_link(
        self, resource: Resource, correction: Correction, *, is_found: bool
    ) -> Resource:
        if not is_found:
            targets = [link.target for link in resource.links]
            finding = correction.applied_to(resource, "The value is dropped", correction.values[-1])
            self.unresolved.append(UnresolvedDrop(correction, targets, finding))
        return replace(resource, dropped_links=(*resource.dropped_links, correction.values[-1]))

    def _without_hidden_contacts(self, resource: Resource) -> Resource:
        # One search of the texts for all of them spares most works a search for each.
        is_quoted = bool(self._quiet) and without_identifiers(resource, self._quiet) != resource
        for correction, phrases in self._hidden_contacts if is_quoted or resource.contacts else ():
            shown, _ = drop_values(resource, "contact", correction.values)
            if is_quoted:
                is_address = "@" in correction.values[0]
                shown = (without_identifiers if is_address else without_statements)(shown, phrases)
            if shown != resource:
                self._note(correction, resource, "A contact is hidden")
                resource = shown
        if is_quoted and not self._is_survey:
            return without_identifiers(resource, self._hidden_identifiers)
        return resource

    def _sight_namesakes(self, resource: Resource, records: list[Resource]) -> None:
        if not self._named_nodes:
            return
        had = {one.ids[0] for record in records for one in record.entities()}
        had |= set(map(without_name, had))
        for reference in self._named_nodes & had.union(self._corrections.minted_on(resource)):
            if namesake := find_namesake(reference, resource):
                self.sightings.add((reference, namesake))

    def _with_people_corrected(self, resource: Resource, records: list[Resource]) -> Resource:
        typed: dict[int | None, list[str]] = defaultdict(list)
        for reference in self._corrections.minted_on(resource):
            if reference.startswith(MINTED_PERSON):
                typed[find_person(reference, resource, records)].append(reference)
        if not (typed or self._renames or self._hides_people):
            return resource
        merged = resource
        for place, minted in enumerate(minted_people(merged)):
            person = merged.contributions[place].agent
            named = self._corrections.naming(
                (*person.ids, *typed[place]), "same", "different", "rename", "hide"
            )
            if not named or not (person.is_person or is_from_a_name(person.ids[0])):
                continue
            # A person whom a correction names becomes a shared node.
            person = replace(person, ids=(minted,)) if minted else person
            now = (minted, without_name(minted)) if minted else person.ids[:1]
            self.sightings.update(product(typed[place], now))
            resource = _with_contribution(resource, place, agent=person)
            if self._is_survey:
                continue
            spellings = spellings_of(merged.contributions[place], merged, records)
            if renames := [one for one in named if one.action == "rename"]:
                resource = self._with_person_renamed(resource, place, spellings, renames)
            for correction in (one for one in named if one.action == "hide"):
                resource = self._with_person_hidden(resource, place, spellings, correction)
        return resource

    def _with_person_renamed(
        self, resource: Resource, place: int, spellings: set[str], renames: list[Correction]
    ) -> Resource:
        self._matched.update(renames)
        old, name = resource.contributions[place].agent, renames[-1].values[0]
        person = with_name(old, name)
        if old.ids[0].startswith(MINTED_PERSON) and slug(name) != slug(old.name):
            person = replace(person, ids=(without_name(old.ids[0]),))
        self._keep_quiet(resource, spellings - {name})
        resource = with_name_replaced(resource, spellings, name)
        return _with_contribution(resource, place, agent=person, printed_name=None)

    def _with_person_hidden(
        self, resource: Resource, place: int, spellings: set[str], correction: Correction
    ) -> Resource:
        self._note(correction, resource, "A person is hidden")
        person = resource.contributions[place].agent
        self._keep_quiet(resource, {*spellings, *person.ids})
        resource = _as_printed(without_contacts_of(resource, spellings | {person.name}), place)
        return _with_contribution(resource, place, corresponding=False, is_listed=False)

    def _with_nodes_renamed(self, resource: Resource) -> Resource:
        """A work keeps the names that were printed on it, so the node's own is not enough."""
        new_names: dict[str, str] = {}

        def name_for(*references: str) -> str | None:
            renames = self._corrections.naming(references, "rename")
            return renames[-1].values[0] if renames else None

        def renamed(node: Named) -> Named:
            name = name_for(*node.ids)
            if name is None or node.renamed:
                return node
            if node.name != name:
                new_names[node.name] = name
            return with_name(node, name)

        def reworded(wording: str) -> str:
            if name := name_for(named_reference("organization", wording)):
                new_names[wording] = name
            for old, new in new_names.items():
                wording = Phrases([old, new]).replaced(wording, new)
            return wording

        resource = _with_agents(resource, renamed)
        resource = replace(
            resource,
            contributions=tuple(
                replace(one, printed_affiliations=tuple(map(reworded, one.printed_affiliations)))
                for one in resource.contributions
            ),
            venue=resource.venue and renamed(resource.venue),
            book=resource.book and renamed(resource.book),
        )
        if new_names:
            self._keep_quiet(resource, set(new_names))
        return resource

    def _keep_quiet(self, resource: Resource, names: set[str]) -> None:
        for origin in resource.origins:
            self._old_names[origin.source, origin.id] |= names


def _as_printed(resource: Resource, place: int) -> Resource:
    """Leave a contributor nothing of a source's profile, not even its spelling of the name."""
    one = resource.contributions[place]
    printed = Agent((), one.printed_name, is_person=True) if one.printed_name else one.agent
    return _with_contribution(resource, place, agent=replace(printed, ids=()), printed_name=None)


def _with_contribution(resource: Resource, place: int, **changes: object) -> Resource:
    contributions: list[Contribution] = list(resource.contributions)
    contributions[place] = replace(contributions[place], **changes)
    return replace(resource, contributions=tuple(contributions))


def _must_give_up_doi(record: Resource, correction: Correction) -> bool:
    """The DOI stays with itself if it is listed, and else with the first record that is."""
    doi = group_key(record)
    own = [one for one in correction.targets if doi not in one.references and one.names(record)]
    has_other_id = any(one != doi for one in record.ids) and record.origins[0].id != record.doi
    is_first = correction.targets[0] in own and correction.position(doi) is None
    return bool(own) and has_other_id and not is_first


def _with_agents(resource: Resource, change: Callable[[Agent], Agent]) -> Resource:
    return replace(
        resource,
        contributions=tuple(
            replace(one, agent=change(one.agent), affiliations=tuple(map(change, one.affiliations)))
            for one in resource.contributions
        ),
        publisher=resource.publisher and change(resource.publisher),
        institution=resource.institution and change(resource.institution),
        organisations=tuple(map(change, resource.organisations)),
        funding=tuple(replace(one, funder=change(one.funder)) for one in resource.funding),
    )
