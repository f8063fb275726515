"""The questions that a release leaves to the curator."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import permutations

from msgspec import Struct

from scholarcat.curation.explain.inferred import label_of
from scholarcat.identity.inferences import Candidate, CandidateKind, Side
from scholarcat.identity.reasons import DOUBTS, in_words
from scholarcat.identity.words import spelling_key
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.rdf.minting import relative
from scholarcat.release.reader import Release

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


def open_cases(release: Release, corrections: Corrections) -> list[Case]:
    """Those without an answer, also one that is not yet built; the largest effect first."""
    groups: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for one in release.candidates():
        groups[Case(kind=one.kind, subject=one.one, suggestions=(one.other,)).key].append(one)
    keys, label = decided(corrections), cache(partial(label_of, release))
    cases = (_case(group, label) for group in groups.values())
    waiting = (case for case in cases if not is_decided(case, keys, release.manifest.base_iri))
    return sorted(waiting, key=lambda case: (-case.works, case.kind, case.subject))


def _case(candidates: list[Candidate], label: Callable[[str], str]) -> Case:
    first = candidates[0]
    by_suggestion: dict[str, list[Candidate]] = defaultdict(list)
    for one in candidates:
        by_suggestion[one.other.id].append(one)
    best = [spellings[0] for spellings in by_suggestion.values()]
    return Case(
        kind=first.kind,
        works=max(sum(one.effect for one in spellings) for spellings in by_suggestion.values()),
        subject=first.one,
        suggestions=tuple(one.other for one in best),
        matched=first.matched,
        evidence="\n".join(dict.fromkeys(in_words(one.evidence, label) for one in best)),
        doubt="\n".join(dict.fromkeys(DOUBTS[one.doubt] for one in best)),
    )
