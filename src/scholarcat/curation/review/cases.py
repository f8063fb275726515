"""The questions that a release leaves to the curator."""

from collections import defaultdict
from functools import partial
from itertools import permutations

from msgspec import Struct
from msgspec.structs import replace
from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError
from scholarcat.config.corrections import load_corrections
from scholarcat.curation.explain.inferred import label_of
from scholarcat.identity.inferences import (
    DOUBTS,
    Candidate,
    CandidateKind,
    Evidence,
    Side,
    in_words,
)
from scholarcat.identity.registry import Registry, open_registry
from scholarcat.identity.words import spelling_key
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.rdf.minting import relative
from scholarcat.release.lookup import subjects
from scholarcat.release.reader import Release
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.kept import kept_identity

QUESTIONS = {
    "organisation": "Does this text mean the organisation?",
    "person": "Are they one person?",
    "version": "Are they versions of one work?",
}


class Case(Struct, frozen=True, kw_only=True):
    """One question. Its answer holds for every spelling of a text, and every work of a person."""

    kind: CandidateKind
    works: int = 0
    """How many a yes would move."""
    subject: Side
    suggestions: tuple[Side, ...]
    """Only a text can have several: organisations of one name, or several that it names."""
    matched: tuple[str, ...] = ()
    """The ROR ids that a text leads to already."""
    evidence: str = ""
    doubt: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        if self.kind == "organisation":
            return (spelling_key(self.subject.label),)
        return self.subject.id, self.suggestions[0].id


def decided(corrections: Corrections) -> set[tuple[str, ...]]:
    """The keys, with references for IRIs, of the cases that the corrections answer."""
    keys: set[tuple[str, ...]] = {
        (spelling_key(one.values[0]),) for one in corrections.of("affiliation")
    }
    for one in corrections.of("same", "different", "versions"):
        keys.update(permutations(one.references, 2))
    return keys


def is_decided(case: Case, keys: set[tuple[str, ...]], base_iri: str) -> bool:
    return tuple(relative(part, base_iri) for part in case.key) in keys


def open_cases(workspace: Workspace, release: Release) -> list[Case]:
    """Those without an answer, also one that is not yet built; the largest effect first."""
    if not release.note("identity"):
        raise InputError("an earlier version built this release; run `scholarcat build` first")
    groups: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for one in release.candidates():
        groups[Case(kind=one.kind, subject=one.one, suggestions=(one.other,)).key].append(one)
    base_iri = release.manifest.base_iri
    keys = decided(load_corrections(workspace.path, base_iri))
    registry = open_registry(kept_identity(release, workspace).registry)
    cases = (_case(group, release, registry) for group in groups.values())
    waiting = (case for case in cases if not is_decided(case, keys, base_iri))
    return sorted(waiting, key=lambda case: (-case.works, case.kind, case.subject))


def _case(candidates: list[Candidate], release: Release, registry: Registry | None) -> Case:
    first = candidates[0]
    by_suggestion: dict[str, list[Candidate]] = defaultdict(list)
    for one in candidates:
        by_suggestion[one.other.id].append(one)
    best = [spellings[0] for spellings in by_suggestion.values()]
    told_apart = partial(_told_apart, first.kind, release, registry)
    evidence = (
        in_words((e for e in one.evidence if not _repeats(e, one)), partial(label_of, release))
        for one in best
    )
    return Case(
        kind=first.kind,
        works=max(sum(one.effect for one in spellings) for spellings in by_suggestion.values()),
        subject=told_apart(first.one),
        suggestions=tuple(told_apart(one.other) for one in best),
        matched=first.matched,
        evidence=" | ".join(dict.fromkeys(evidence)),
        doubt=" | ".join(dict.fromkeys(DOUBTS[one.doubt] for one in best)),
    )


def _repeats(evidence: Evidence, candidate: Candidate) -> bool:
    """Whether the two labels show it already."""
    is_the_name = evidence == Evidence("registry-name", (candidate.other.label,))
    return is_the_name or evidence.kind == "title"


def _told_apart(
    kind: CandidateKind, release: Release, registry: Registry | None, side: Side
) -> Side:
    """The two sides of a case mostly have one name."""
    if kind == "organisation":
        record = registry and registry.get(side.id)
        details = [*record.cities[:1], *record.countries[:1]] if record else []
    elif kind == "version":
        work = release.views.node(side.id)
        details = [work.type, work.date[:10]]
    else:
        works = subjects(release.store, "dct:creator", NamedNode(side.id))
        details = [f"“{label_of(release, work.value)}”" for work in works[:1]]
        details += [f"{side.works - 1:,} more"] if details and side.works > 1 else []
    detail = ", ".join(filter(None, details))
    return replace(side, label=f"{side.label} ({detail})") if detail else side
