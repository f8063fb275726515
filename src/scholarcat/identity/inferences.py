"""What a release keeps of the identity stage: why each link was inferred, and what is in doubt.

A run names things by references. What a release gives out has absolute IRIs.
"""

from collections.abc import Callable, Iterable
from typing import Literal, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

EvidenceKind: TypeAlias = Literal[
    "name",
    "co-author",
    "organisation",
    "portal",
    "e-mail",
    "version",
    "self-citation",
    "references",
    "venue",
    "topic",
    "relation",
    "title",
    "authors",
    "dates",
    "words",
    "registry-name",
    "city",
    "country",
    "relative",
    "predecessor",
    "orcid",
    "employment",
]

CandidateKind: TypeAlias = Literal["organisation", "person", "version"]

RULES = {
    "name": "The text has a name that the registry lists",
    "name-in-another-order": "The text has the words of a name that the registry lists",
    "name-with-place": "A name and a place in the text make a name that the registry lists",
    "name-misspelt": "The text has a name that the registry lists, but for one letter",
    "name-shortened": "The text has a university's name without its city",
    "name-of-a-school": "The text has a school that bears a university's name, in its city",
    "acronym": "The text has an acronym that the registry lists",
    "own-spelling": "The text has one of the institution's own spellings",
    "name-and-evidence": "The names agree, and the works have more in common",
    "concept-doi": "The records have one concept DOI",
    "stated-relation": "A record states that the works are versions",
    "title-and-authors": "The titles, authors and dates agree",
    "staff-list": "The staff list has this person at that time",
}
"""Each rule by which a link is inferred, with what it means."""

STATED_RULES = ("concept-doi", "stated-relation")
"""They only follow the records, so the graph does not mark their links."""
DOUBTS = {
    "namesakes": "Several organisations have this name",
    "other-country": "The text names a place in another country",
    "common-name": "Bodies that the registry lacks may have this name too",
    "part-of-a-longer-name": "The name may be part of another body's",
    "acronym-alone": "Only an acronym agrees",
    "other-wording": "It is not the official name, and no place bears it out",
    "campus-not-named": "The text names no campus of this university",
    "patron": "It may only sponsor another body that the text names",
    "unit-of-a-matched-body": "It may be only a unit of another body that the text names",
    "weak-evidence": "The evidence is too weak",
    "too-weak-for-identifier": "The evidence is too weak to pass on an identifier",
    "rival": "Another fits about as well",
}
_LABELS = {
    "words": "printed",
    "registry-name": "registered as",
    "relative": "named beside",
    "predecessor": "successor of",
    "orcid": "ORCID iD",
    "employment": "employed in",
    "references": "references in common",
    "version": "versions of one work",
}
_MOST_VALUES = 3


class Evidence(Struct, frozen=True, order=True, array_like=True, gc=False):
    kind: EvidenceKind
    values: tuple[str, ...] = ()

    def with_iris(self, iri: Callable[[str], str]) -> Self:
        if self.kind not in ("organisation", "self-citation", "relation"):
            return self
        return replace(self, values=tuple(map(iri, self.values)))


class Inference(Struct, frozen=True, order=True, array_like=True, gc=False):
    """One triple that no record states."""

    subject: str
    """An authorship or a work."""
    property: str
    """With its prefix, such as `pro:isHeldBy`."""
    target: str
    rule: str
    """A key of `RULES`."""
    evidence: tuple[Evidence, ...] = ()
    printed: str = ""
    """The text that was matched to an organisation."""
    own: str = ""
    """What the person, organisation or version is called without this link."""
    compared_with: str = ""
    """The person or version that the evidence is shared with, called likewise."""

    def with_iris(self, iri: Callable[[str], str]) -> Self:
        return replace(
            self,
            evidence=tuple(one.with_iris(iri) for one in self.evidence),
            own=self.own and iri(self.own),
            compared_with=self.compared_with and iri(self.compared_with),
        )


Placed: TypeAlias = tuple[int | None, Inference]
"""One without its subject yet, and the place of its contributor, or None for the work itself."""


class Side(Struct, frozen=True, order=True, array_like=True, gc=False):
    """One of the two things that a candidate would join."""

    id: str
    """What a correction calls it. Empty for a printed text."""
    label: str
    works: int = 0


class Candidate(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A link that is likely, but too unsure to be made."""

    kind: CandidateKind
    one: Side
    other: Side
    """For an organisation, `one` is the printed text and this is the registry's record."""
    effect: int
    """How many works the link would move."""
    rule: str
    doubt: str
    """A `joining.Doubt` or a `doubts.Doubt`."""
    evidence: tuple[Evidence, ...] = ()
    matched: tuple[str, ...] = ()
    """The ROR ids that the printed text leads to already."""

    def with_iris(self, iri: Callable[[str], str]) -> Self:
        one, other = (replace(end, id=end.id and iri(end.id)) for end in (self.one, self.other))
        evidence = tuple(part.with_iris(iri) for part in self.evidence)
        return replace(self, one=one, other=other, evidence=evidence)


def in_words(evidence: Iterable[Evidence], label_of: Callable[[str], str] | None) -> str:
    """`label_of` gives a node's name, if it has one. Without it, only the kinds are told."""
    parts = []
    for one in evidence:
        # An organisation is shared both as a node and as the words of its name.
        nodes = [value for value in one.values if value.startswith("http")]
        values = (_shown(one.kind, v, label_of) for v in nodes or one.values) if label_of else ()
        distinct = list(dict.fromkeys(filter(None, values)))
        listed = ", ".join(distinct[:_MOST_VALUES])
        listed += f" and {len(distinct) - _MOST_VALUES} more" if distinct[_MOST_VALUES:] else ""
        parts.append(_LABELS.get(one.kind, one.kind) + (listed and f": {listed}"))
    return "; ".join(parts)


def _shown(kind: str, value: str, label_of: Callable[[str], str]) -> str:
    if kind in ("co-author", "authors"):
        return value.title()
    return (value.startswith("http") and label_of(value)) or value
