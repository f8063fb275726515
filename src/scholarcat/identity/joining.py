"""From weighed pairs to groups, with the reason for every join. People and versions share it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.identity.inferences import Candidate, CandidateKind, Evidence, Inference, Side

Pairs: TypeAlias = Iterable[tuple[str, str]]
Rule: TypeAlias = Literal[
    "curator", "name-and-evidence", "concept-doi", "stated-relation", "title-and-authors"
]
Doubt: TypeAlias = Literal["weak-evidence", "too-weak-for-identifier", "rival"]
Variant = TypeVar("Variant", bound=Hashable)
Item = TypeVar("Item")

_MOST_RIVALS = 12


class Match(Struct, frozen=True, order=True, array_like=True, gc=False):
    """Why two references may mean one person or work."""

    one: str
    other: str
    rule: Rule
    score: float = 0.0
    """Comparable only among the matches of one rule."""
    evidence: tuple[Evidence, ...] = ()
    doubt: Doubt | None = None
    """Why the two were not joined."""


class Group(Struct, frozen=True, array_like=True, gc=False):
    members: tuple[str, ...]
    """The one that names the group comes first."""
    joins: tuple[Match, ...]
    """A tree that connects the members."""


class Decisions(Struct, frozen=True):
    groups: tuple[Group, ...]
    """Those with more than one member."""
    unsure: tuple[Match, ...]
    """The best match between each two groups that a curator might join."""


@dataclass(slots=True, eq=False)
class Cluster(Generic[Variant]):
    """A group in the making."""

    members: list[str]
    variants: set[Variant]
    """Names or titles, each of which must agree with all those of a cluster that it joins."""
    exclusive: set[Hashable]
    """What two clusters cannot both have and be one, such as a place on the same work."""
    is_identified: bool = False
    joins: list[Match] = field(default_factory=list)
    suitors: dict[Hashable, tuple[float, str]] = field(default_factory=dict)
    """The best match with each kind of stranger, which a long chain must not forget."""


class Joiner(Generic[Variant]):
    """Joins the best matches first, and never so that a group contradicts itself."""

    def __init__(
        self,
        clusters: dict[str, Cluster[Variant]],
        agree: Callable[[Variant, Variant], object],
        same: Pairs,
        different: Pairs,
    ) -> None:
        self._clusters = clusters
        self._agree = agree
        self._doubted: list[Match] = []
        self._partners: dict[str, list[tuple[float, str]]] = defaultdict(list)
        kept_apart = self._known(different)
        for pair in kept_apart:
            for reference in pair:
                clusters[reference].exclusive.add(pair)
        # The curator's word on one authorship holds for all that it would be joined with anyway.
        self._vouched = {
            one for pair in self._known(same) for one in pair if not clusters[one].is_identified
        }
        for one, other in self._known(same):
            if not clusters[one].exclusive & clusters[other].exclusive & kept_apart.keys():
                self._unite(Match(one, other, "curator"))
        self._kept_apart = set(kept_apart)
        self._never_joined: set[Hashable] = set()
        """Those of `_kept_apart` that only answer a doubt. They make no rivals."""

    def _known(self, pairs: Pairs) -> dict[tuple[str, str], None]:
        known = (pair for pair in pairs if all(one in self._clusters for one in pair))
        return dict.fromkeys(sorted((min(pair), max(pair)) for pair in known))

    def accept(self, matches: Iterable[Match]) -> None:
        """Join what the sources state, unless the curator says otherwise."""
        for match in sorted(matches):
            one, other = self._clusters[match.one], self._clusters[match.other]
            if not one.exclusive & other.exclusive & self._kept_apart:
                self._unite(match)

    def infer(self, matches: Iterable[Match], margin: float, strong: float = 0.0) -> None:
        """Join matches that lead every rival by `margin`; an identifier takes a `strong` score."""
        ranked = sorted(matches, key=_best_first)
        if self._kept_apart:
            self._never_joined = self._apart_anyway(ranked, margin, strong)
        for match in ranked:
            if not match.doubt:
                self._note_suitor(match.one, match.other, match.score)
                self._note_suitor(match.other, match.one, match.score)
        for match in ranked:
            one, other = self._clusters[match.one], self._clusters[match.other]
            if not self._may_join(one, other):
                continue
            least = match.score - margin
            if match.doubt:
                self._doubted.append(match)
            elif match.score < strong and self._spreads_identifier(match):
                self._doubted.append(replace(match, doubt="too-weak-for-identifier"))
            elif self._is_torn(match.one, other, least) or self._is_torn(match.other, one, least):
                self._doubted.append(replace(match, doubt="rival"))
            else:
                if not self._vouched.isdisjoint((match.one, match.other)):
                    self._vouch_for(one, other)
                self._unite(match)

    def _apart_anyway(self, matches: list[Match], margin: float, strong: float) -> set[Hashable]:
        trial = deepcopy(self)
        trial._kept_apart = set()
        for cluster in trial._clusters.values():
            cluster.exclusive -= self._kept_apart
        trial.infer(matches, margin, strong)
        ends = trial._clusters
        return {pair for pair in self._kept_apart if ends[pair[0]] is not ends[pair[1]]}

    def _spreads_identifier(self, match: Match) -> bool:
        return any(
            self._clusters[end].is_identified and end not in self._vouched
            for end in (match.one, match.other)
        )

    def _vouch_for(self, *clusters: Cluster[Variant]) -> None:
        for cluster in clusters:
            if not cluster.is_identified and cluster.members[0] not in self._vouched:
                self._vouched.update(cluster.members)

    def decisions(self, precedence: Callable[[str], tuple[object, ...]]) -> Decisions:
        groups = (
            Group(tuple(sorted(cluster.members, key=precedence)), tuple(sorted(cluster.joins)))
            for cluster in set(self._clusters.values())
            if cluster.joins
        )
        unsure: dict[frozenset[Cluster[Variant]], Match] = {}
        for match in self._doubted:
            one, other = self._clusters[match.one], self._clusters[match.other]
            if self._may_join(one, other):
                unsure.setdefault(frozenset((one, other)), match)
        return Decisions(
            tuple(sorted(groups, key=lambda group: group.members)), tuple(sorted(unsure.values()))
        )

    def _note_suitor(self, reference: str, suitor: str, score: float) -> None:
        if len(partners := self._partners[reference]) < _MOST_RIVALS:
            partners.append((score, suitor))
        if len(suitors := self._clusters[reference].suitors) < _MOST_RIVALS:
            stranger = self._clusters[suitor]
            kind = suitor if stranger.is_identified else frozenset(stranger.variants)
            suitors.setdefault(kind, (score, suitor))

    def _may_join(
        self, one: Cluster[Variant], other: Cluster[Variant], but_for: Set[Hashable] = frozenset()
    ) -> bool:
        return (
            one is not other
            and one.exclusive & other.exclusive <= but_for
            and all(
                self._agree(ours, theirs)
                for ours in one.variants - other.variants
                for theirs in other.variants - one.variants
            )
        )

    def _is_torn(self, reference: str, chosen: Cluster[Variant], least: float) -> bool:
        """Whether it matches another nearly as well, and cannot be both: J. with John and Jane."""
        own = self._clusters[reference]
        rivals = {
            self._clusters[suitor]
            for score, suitor in (*self._partners[reference], *own.suitors.values())
            if score > least
        }
        return any(
            self._may_join(own, rival) and not self._may_join(chosen, rival, self._never_joined)
            for rival in rivals - {own, chosen}
        )

    def _unite(self, match: Match) -> None:
        small, large = self._clusters[match.one], self._clusters[match.other]
        if small is large:
            return
        if len(small.members) > len(large.members):
            small, large = large, small
        large.members += small.members
        large.variants |= small.variants
        large.exclusive |= small.exclusive
        large.is_identified |= small.is_identified
        large.joins += [*small.joins, match]
        for kind, suitor in small.suitors.items():
            if kind in large.suitors or len(large.suitors) < _MOST_RIVALS:
                large.suitors[kind] = max(suitor, large.suitors.get(kind, suitor))
        self._clusters.update(dict.fromkeys(small.members, large))


def _best_first(match: Match) -> tuple[object, ...]:
    return -match.score, match.one, match.other, match.evidence


def neighbours(items: Sequence[Item], reach: int) -> Iterator[tuple[Item, Item]]:
    """Each item with the next few: every pair of a short list, and a chain through a long one."""
    for place, item in enumerate(items):
        for later in items[place + 1 : place + 1 + reach]:
            yield item, later


def reasons(group: Group, root: str, property: str, target: str) -> dict[str, Inference | None]:
    """Why each member is tied to the root, which comes first. None if that needs no inference."""
    matches = defaultdict(list)
    for match in group.joins:
        matches[match.one].append((match.other, match))
        matches[match.other].append((match.one, match))
    found: dict[str, Inference | None] = {root: None}
    reached = [root]
    for nearer in reached:
        for member, match in matches[nearer]:
            if member not in found:
                reached.append(member)
                link = property, target, match.rule, match.evidence
                inferred = Inference("", *link, own=member, compared_with=nearer)
                found[member] = found[nearer] if match.rule == "curator" else inferred
    return found


def candidates(
    kind: CandidateKind, decisions: Decisions, side: Callable[[tuple[str, ...]], Side]
) -> Iterator[Candidate]:
    """`side` is given the members of a group."""
    groups = {member: group.members for group in decisions.groups for member in group.members}
    sides: dict[str, Side] = {}
    for match in decisions.unsure:
        ends = [groups.get(end, (end,)) for end in (match.one, match.other)]
        sides.update({members[0]: side(members) for members in ends if members[0] not in sides})
        one, other = sorted((sides[end[0]] for end in ends), key=lambda s: (s.works, s.id))
        yield Candidate(kind, one, other, one.works, match.rule, str(match.doubt), match.evidence)
