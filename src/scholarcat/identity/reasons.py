"""The evidence for a link, and the doubt about one, in the user's words."""

from collections.abc import Callable, Iterable

from scholarcat.identity.inferences import Evidence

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
}
_MOST_VALUES = 3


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
