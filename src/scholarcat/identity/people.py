"""Which authorships are one person's."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from math import log10
from typing import NamedTuple

from scholarcat.identity.inferences import Evidence, EvidenceKind
from scholarcat.identity.joining import (
    Cluster,
    Decisions,
    Doubt,
    Joiner,
    Match,
    Pairs,
    neighbours,
)
from scholarcat.identity.personal_names import Agreement, Name, agreement
from scholarcat.identity.rows import Authorship, Work, content_words, fingerprint
from scholarcat.values.identifiers import ORCID

# Scores are points: those for the name, and those for each kind of evidence.
_LIKELY = 4.0
_SURE = 5.0
_STRONG = 6.0
_MARGIN = 2.0
_NAME_POINTS = {Agreement.INITIALS: 1.5, Agreement.SEVERAL_INITIALS: 2.5, Agreement.FULL: 3.5}
_COMMON_NAME_COST = 1.5
# For each shared value, and at most.
_POINTS: dict[EvidenceKind, tuple[float, float]] = {
    "e-mail": (6.0, 6.0),
    "version": (5.0, 5.0),
    "self-citation": (4.0, 4.0),
    "co-author": (3.5, 8.0),
    "organisation": (2.5, 2.5),
    "portal": (1.5, 1.5),
    "references": (0.5, 1.5),
    "venue": (0.75, 0.75),
    "topic": (0.25, 0.75),
}
_ONLY_SUPPORTING = frozenset({"references", "venue", "topic"})
# A namesake of a co-author called Li J. is on many a stranger's paper.
_COMMON_CO_AUTHOR_SHARE = 0.3
# A family name and initial that go with so many given names are common, whatever the country.
_MANY_GIVEN_NAMES = 5
_REACH = 3


class _Mention(NamedTuple):
    """An authorship with all that can tie it to another."""

    row: Authorship
    own: frozenset[int]
    cited: frozenset[int]
    traits: dict[EvidenceKind, frozenset[str]]


def find_people(
    authorships: Iterable[Authorship],
    works: Mapping[str, Work],
    same: Pairs = (),
    different: Pairs = (),
) -> Decisions:
    """Group the people of one or more whole blocks; `works` has at least their works.

    The curator's pairs name `Authorship.person`, or an ORCID iD that none of these has.
    """
    rows = sorted(
        authorships, key=lambda row: (row.name, works[row.work].date, row.work, row.person)
    )
    clusters: dict[str, Cluster[Name]] = {}
    precedence: dict[str, tuple[object, ...]] = {}
    namesakes: dict[str, list[Authorship]] = defaultdict(list)
    for row in rows:
        is_orcid = row.person.startswith(ORCID)
        cluster = clusters.setdefault(
            row.person,
            Cluster([row.person], set(), {ORCID} if is_orcid else set(), row.is_identified),
        )
        cluster.variants.add(row.name)
        cluster.exclusive.add((row.work, row.role))
        date = "" if row.is_identified else works[row.work].date or "undated"
        precedence[row.person] = (not is_orcid, date, row.person)
        for key in row.name.keys:
            namesakes[key].append(row)
    same = list(same)
    for pair in same:
        for orcid in (one for one in pair if one.startswith(ORCID) and one not in clusters):
            clusters[orcid] = Cluster([orcid], set(), {ORCID}, is_identified=True)
            precedence[orcid] = (False, "", orcid)
    joiner = Joiner(clusters, agreement, same, different)
    matches = {
        match
        for candidates in namesakes.values()
        if len({row.person for row in candidates}) > 1
        for match in _matches([_mention(row, works[row.work]) for row in candidates])
    }
    joiner.infer(matches, _MARGIN, _STRONG)
    return joiner.decisions(precedence.__getitem__)


def _mention(row: Authorship, work: Work) -> _Mention:
    topics = (word for title in work.titles[:1] for word in content_words(title) if len(word) > 4)
    traits: dict[EvidenceKind, frozenset[str]] = {
        "e-mail": frozenset(row.emails),
        "version": frozenset((*work.ids, *(target for _relation, target in work.versions))),
        "co-author": frozenset(work.authors) - row.name.keys,
        "organisation": frozenset(row.organisations),
        "portal": frozenset({work.portal} - {""}),
        "venue": frozenset({work.venue} - {""}),
        "topic": frozenset(topics),
    }
    return _Mention(row, frozenset(map(fingerprint, work.ids)), frozenset(work.cited), traits)


def _matches(mentions: list[_Mention]) -> Iterator[Match]:
    """Only those who share a trait are compared, and each with a few of them, so cost is linear."""
    sharing: dict[Hashable, list[int]] = defaultdict(list)
    published = {key for mention in mentions for key in mention.own}
    for place, mention in enumerate(mentions):
        for kind, values in mention.traits.items():
            if kind != "topic":
                for value in values:
                    sharing[kind, value].append(place)
        for key in mention.own | (mention.cited & published):
            sharing[key].append(place)
        sharing[mention.row.name].append(place)
    # The members of a large team are all shared by the same few authorships.
    groups = set(map(tuple, sharing.values()))
    pairs = {pair for places in groups for pair in neighbours(places, _REACH)}
    costs = _costs_of_common_names([mention.row.name for mention in mentions])
    for first, second in pairs:
        one, other = mentions[first], mentions[second]
        cost = max(costs[one.row.name.key], costs[other.row.name.key])
        if one.row.person != other.row.person and (match := _match(one, other, cost)):
            yield match


def _costs_of_common_names(names: list[Name]) -> dict[str, float]:
    """The more who bear a common name, the more of them share something by chance."""
    bearers: dict[str, list[Name]] = defaultdict(list)
    for name in names:
        bearers[name.key].append(name)
    return {
        key: _COMMON_NAME_COST + max(0.0, log10(len(crowd)) - 1)
        if crowd[0].is_common or len({name.given[0] for name in crowd}) > _MANY_GIVEN_NAMES
        else 0.0
        for key, crowd in bearers.items()
    }


def _match(one: _Mention, other: _Mention, cost: float) -> Match | None:
    agreed = agreement(one.row.name, other.row.name)
    if not agreed:
        return None
    score = _NAME_POINTS[agreed] - cost
    shared = {
        kind: common
        for kind, values in one.traits.items()
        if (common := values & other.traits[kind])
    }
    if one.own & other.cited or other.own & one.cited:
        cited = one if one.own & other.cited else other
        shared["self-citation"] = frozenset({cited.row.work})
    amounts: dict[EvidenceKind, float] = {kind: len(values) for kind, values in shared.items()}
    if co_authors := shared.get("co-author"):
        common_ones = sum(map(_is_common, co_authors))
        amounts["co-author"] -= common_ones * (1 - _COMMON_CO_AUTHOR_SHARE)
    if references := len(one.cited & other.cited):
        amounts["references"] = references
        shared["references"] = frozenset({str(references)})
    score += sum(min(_POINTS[kind][0] * n, _POINTS[kind][1]) for kind, n in amounts.items())
    score = round(score, 2)
    if score < _LIKELY:
        return None
    # Neither an address nor a version, which may have been removed, is to be shown.
    shared |= {kind: frozenset() for kind in shared if kind in ("e-mail", "version")}
    evidence = (
        Evidence("name", (agreed.name.lower().replace("_", " "),)),
        *(Evidence(kind, tuple(sorted(values))) for kind, values in shared.items()),
    )
    is_sure = score >= _SURE and not shared.keys() <= _ONLY_SUPPORTING
    first, second = sorted((one.row.person, other.row.person))
    doubt: Doubt | None = None if is_sure else "weak-evidence"
    return Match(first, second, "name-and-evidence", score, evidence, doubt)


@lru_cache(maxsize=2**16)
def _is_common(key: str) -> bool:
    family, _, initial = key.partition(" ")
    return Name(family, tuple(initial)).is_common
