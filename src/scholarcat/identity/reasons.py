"""The evidence for a link, and the doubt about one, in the user's words."""

from collections.abc import Iterable

from scholarcat.identity.inferences import Evidence

DOUBTS = {
    "namesakes": "Several organisations have this name",
    "other-country": "The text names a place in another country",
    "common-name": "Bodies that the registry lacks may have this name too",
    "part-of-a-longer-name": "The name may be part of another body's",
    "acronym-alone": "Only an acronym agrees",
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


def in_words(evidence: Iterable[Evidence], *, with_values: bool = True) -> str:
    """Values are for the curator: they may name other people, who can be hidden."""
    return "; ".join(
        _LABELS.get(one.kind, one.kind) + (_listed(one.values) if with_values else "")
        for one in evidence
    )


def _listed(values: tuple[str, ...]) -> str:
    distinct = list(dict.fromkeys(filter(None, values)))
    more = f" and {len(distinct) - _MOST_VALUES} more" if distinct[_MOST_VALUES:] else ""
    return f": {', '.join(distinct[:_MOST_VALUES])}{more}" if distinct else ""
