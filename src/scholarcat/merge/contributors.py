"""Laying the people and organisations of one work's records side by side."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from scholarcat.merge.grouping import disagreement
from scholarcat.merge.settling import AGENT_SCHEMES, best_first
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Agent, Contribution, Funding, Resource
from scholarcat.values.identifiers import ORCID
from scholarcat.values.references import digest, fold, slug

MINTED_PERSON = "/person/"


def people_of(work: str) -> str:
    """What the references of a work's people start with."""
    return f"{MINTED_PERSON}{digest(work.removeprefix('/'))}/"


def minted_people(resource: Resource) -> list[str | None]:
    """For each contribution the reference of its person, or None if an identifier names them.

    It is minted from the name, so that it stays with the person when the list is reordered.
    """
    start = people_of(resource.ids[0])
    namesakes: Counter[str] = Counter()
    references: list[str | None] = []
    for contribution in resource.contributions:
        agent = contribution.agent
        if agent.ids and not agent.ids[0].startswith(MINTED_PERSON):
            references.append(None)
            continue
        name = slug(agent.name) or digest(agent.name)
        namesakes[name] += 1
        suffix = f".{namesakes[name]}" if namesakes[name] > 1 else ""
        references.append(f"{start}{name}{suffix}")
    return references


def is_identified(agent: Agent) -> bool:
    """Whether it has an identifier that we did not mint."""
    return bool(agent.ids) and agent.ids[0][0] != "/"


def _contradict(one: Agent, other: Agent) -> bool:
    """Whether they have different identifiers of one scheme."""
    return one.ids[0] != other.ids[0] and any(
        one.ids[0].startswith(scheme) and other.ids[0].startswith(scheme)
        for scheme in AGENT_SCHEMES
    )


def _joined(lead: Agent, other: Agent) -> Agent:
    # Many organisations share a name, so a reference minted from one must not become an alias.
    ids = best_first(reference for reference in lead.ids + other.ids if reference[0] != "/")
    return replace(
        lead,
        ids=ids or lead.ids,
        name=lead.name or other.name,
        country=lead.country or other.country,
    )


def _joined_by_id_or_name(agents: Iterable[Agent]) -> dict[Agent, Agent]:
    """What each agent is, once those with an id or a name in common are one."""
    joined: list[Agent] = []
    places: dict[Agent, int] = {}
    by_key: dict[str, int] = {}
    for agent in dict.fromkeys(agents):
        keys = [*agent.ids, fold(agent.name)] if agent.name else agent.ids
        known = (by_key[key] for key in keys if key in by_key)
        place = next((at for at in known if not _contradict(joined[at], agent)), len(joined))
        if place < len(joined):
            joined[place] = _joined(joined[place], agent)
        else:
            joined.append(agent)
        places[agent] = place
        by_key.update(dict.fromkeys(keys, place))
    return {agent: joined[place] for agent, place in places.items()}


def merge_organisations(agents: Iterable[Agent]) -> tuple[Agent, ...]:
    return tuple(dict.fromkeys(_joined_by_id_or_name(agents).values()))


def merge_funding(entries: Iterable[Funding]) -> tuple[Funding, ...]:
    listed = list(entries)
    funders = _joined_by_id_or_name(entry.funder for entry in listed)
    merged: dict[tuple[Agent, str], Funding] = {}
    for entry in listed:
        funder = funders[entry.funder]
        key = funder, fold(entry.award or entry.title or "")
        known = merged.get(key, entry)
        merged[key] = Funding(funder, known.award, known.title or entry.title)
    return tuple(merged.values())


def merge_publishers(records: list[Resource], findings: list[Finding]) -> Agent | None:
    stated = [(record.publisher, record) for record in records if record.publisher]
    if not stated:
        return None
    publisher, winner = stated[0]
    for other, record in stated[1:]:
        if fold(other.name) != fold(publisher.name):
            findings.append(disagreement(record, winner, "publisher", other.name, publisher.name))
        elif is_identified(other) and not is_identified(publisher):
            # For a source that has only the name, the alias gives its other works this id.
            publisher = replace(publisher, ids=other.ids + publisher.ids)
    return publisher


def merge_contributions(
    records: list[Resource], findings: list[Finding]
) -> tuple[Contribution, ...]:
    """The leading list keeps its order; the others add identifiers, affiliations and new roles."""
    # Within one source the fuller list leads, since a source may cut long ones.
    lead, *others = sorted(
        records, key=lambda r: (not r.contributions, r.origins[0].rank, -len(r.contributions))
    )
    merged = list(lead.contributions)
    for record in others:
        pairs = _align(merged, record.contributions)
        roles = {contribution.role for contribution in merged}
        contested = _contested_ids(merged, record.contributions, pairs)
        findings += (record.finding(_contest(reference)) for reference in sorted(contested))
        for index, other in enumerate(record.contributions):
            if index in pairs:
                known = merged[pairs[index]]
                is_usable = contested.isdisjoint(other.agent.ids)
                merged[pairs[index]] = _enriched(known, other, with_ids=is_usable)
                if _have_different_orcids(known.agent, other.agent):
                    lost, won = other.agent.ids[0], known.agent.ids[0]
                    findings.append(disagreement(record, lead, "contributions", lost, won, "ORCID"))
            elif other.role not in roles:
                merged.append(other)
            else:
                findings.append(_not_listed(other, record, lead))
    return tuple(merged)


def _not_listed(lost: Contribution, loser: Resource, winner: Resource) -> Finding:
    label = winner.origins[0].label
    message = f"The name is not in {label}'s list, which is published."
    remark = Remark("warning", Code.DISAGREEMENT, lost.role, message, lost.agent.name)
    return loser.finding(remark, attribute="contributions", winner=label)


def _contested_ids(
    leading: list[Contribution], others: tuple[Contribution, ...], pairs: dict[int, int]
) -> set[str]:
    """The ids that would end up on two differently named people of the list."""
    holders = [(one.agent, one.agent.ids) for one in leading]
    holders += ((leading[place].agent, others[index].agent.ids) for index, place in pairs.items())
    names = defaultdict(set)
    for agent, ids in holders:
        for reference in ids:
            names[reference].add(fold(agent.name))
    return {reference for reference, held_by in names.items() if len(held_by) > 1}


def _contest(reference: str) -> Remark:
    message = "The id would go to two people of the merged list, so it is added to neither."
    return Remark("warning", Code.CONTESTED_ID, "author", message, reference)


def _align(leading: list[Contribution], others: tuple[Contribution, ...]) -> dict[int, int]:
    """For each of the others that is in the leading list, its place there."""
    # Some sources list the editors of an edited book as its authors.
    has_authors = any(one.role == "author" for one in leading)
    roles = [one.role if has_authors or one.role != "editor" else "author" for one in leading]
    pairs: dict[int, int] = {}
    for role in dict.fromkeys(one.role for one in others):
        left = [(i, one.agent) for i, one in enumerate(leading) if role in (roles[i], one.role)]
        right = [(i, one.agent) for i, one in enumerate(others) if one.role == role]
        _pair_by(_orcid, left, right, pairs)
        # Before positions, which a group author in only one of the lists shifts.
        _pair_by(_whole_name, left, right, pairs)
        _pair_by_position(left, right, pairs)
        _pair_by(_name_words, left, right, pairs)
    return pairs


def _pair_by(
    key: Callable[[Agent], str],
    left: Iterable[tuple[int, Agent]],
    right: Iterable[tuple[int, Agent]],
    pairs: dict[int, int],
) -> None:
    """Pair those who are still alone, where just one on each side has the key."""
    sides: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (agents, paired) in enumerate(((left, set(pairs.values())), (right, set(pairs)))):
        for index, agent in agents:
            if index not in paired and (value := key(agent)):
                sides[value][side].append(index)
    for places, indexes in sides.values():
        if len(places) == len(indexes) == 1:
            pairs[indexes[0]] = places[0]


def _pair_by_position(
    left: list[tuple[int, Agent]], right: list[tuple[int, Agent]], pairs: dict[int, int]
) -> None:
    """Where one list is shifted, the neighbour of the same family name may stand in the place."""
    taken = set(pairs.values())
    families = Counter(fold(one.family) for place, one in left if one.family and place not in taken)
    for (place, known), (index, agent) in zip(left, right, strict=False):
        if index not in pairs and place not in taken and _family_names_agree(known, agent):
            family = fold(known.family or "")
            ours, theirs = _initials(known, family), _initials(agent, family)
            if not (families[family] > 1 and ours and theirs and ours.isdisjoint(theirs)):
                pairs[index] = place


def _initials(agent: Agent, family: str) -> set[str]:
    """Only Latin ones: other scripts may not part the given name from the family name."""
    return {
        word[0] for word in set(fold(agent.name).split()) - set(family.split()) if word.isascii()
    }


def _orcid(agent: Agent) -> str:
    return agent.ids[0] if agent.ids and agent.ids[0].startswith(ORCID) else ""


def _have_different_orcids(one: Agent, other: Agent) -> bool:
    return len({_orcid(one), _orcid(other)} - {""}) > 1


def _whole_name(agent: Agent) -> str:
    return fold(agent.name)


def _name_words(agent: Agent) -> str:
    return " ".join(sorted(fold(agent.name).split()))


def _family_names_agree(one: Agent, other: Agent) -> bool:
    return _family_name_is_in(one, other) or _family_name_is_in(other, one)


def _family_name_is_in(agent: Agent, other: Agent) -> bool:
    if agent.family:
        family, name = fold(agent.family), fold(other.family or other.name)
        # Scripts without spaces have no word boundary to look for.
        is_unspaced = unicodedata.east_asian_width(family[0]) == "W"
        return f" {family} " in f" {name} " or (is_unspaced and family in name)
    return not other.family and fold(agent.name).split()[-1:] == fold(other.name).split()[-1:]


def _enriched(lead: Contribution, other: Contribution, *, with_ids: bool) -> Contribution:
    agent = lead.agent
    are_people = agent.is_person and other.agent.is_person
    if with_ids and are_people and not _have_different_orcids(agent, other.agent):
        agent = replace(agent, ids=best_first(agent.ids + other.agent.ids))
    wordings = [one for one in lead.affiliations if _is_wording_of(one, other)]
    organisations = [one for one in lead.affiliations if one not in wordings]
    printed = (*(one.name for one in wordings), *lead.printed_affiliations)
    return replace(
        lead,
        agent=agent,
        affiliations=merge_organisations((*organisations, *other.affiliations)),
        printed_affiliations=_distinct((*printed, *other.printed_affiliations)),
        corresponding=lead.corresponding or other.corresponding,
    )


def _is_wording_of(affiliation: Agent, other: Contribution) -> bool:
    """Whether an affiliation that is only a name is one that the other record has identified."""
    if is_identified(affiliation):
        return False
    wording = fold(affiliation.name)
    identified = [fold(one.name) for one in other.affiliations if is_identified(one) and one.name]
    return bool(identified) and (
        wording in map(fold, other.printed_affiliations)
        or any(f" {name} " in f" {wording} " for name in identified)
    )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    by_spelling: dict[str, str] = {}
    for text in texts:
        by_spelling.setdefault(fold(text), text)
    return tuple(by_spelling.values())
