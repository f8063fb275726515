"""Recognising one venue in several records."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from scholarcat.merge.precedence import disagreement, scheme_rank
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Resource, Venue
from scholarcat.values.references import fold

_SCHEMES = ("/venue/issn/", "/venue/isbn/", "/venue/openalex/", "/")


def _rank(reference: str) -> tuple[int, str]:
    return scheme_rank(reference, _SCHEMES), reference


def merge_venues(records: list[Resource], findings: list[Finding]) -> Venue | None:
    stated = [(record.venue, record) for record in records if record.venue]
    if not stated:
        return None
    venue, winner = stated[0]
    for other, record in stated[1:]:
        same_name = fold(venue.name) in map(fold, _names(other))
        # A book is not the series that happens to have its title.
        if set(venue.ids) & set(other.ids) or (same_name and not venue.isbns):
            venue = _joined(venue, other)
        elif not same_name:
            findings.append(disagreement(record, winner, "venue", other.name, venue.name))
    return venue


def _names(venue: Venue) -> tuple[str, str]:
    """OpenAlex puts a repository's host after its name: `arXiv (Cornell University)`."""
    return venue.name, venue.name.partition(" (")[0] if venue.kind == "Repository" else venue.name


def _joined(lead: Venue, other: Venue) -> Venue:
    return replace(
        lead,
        ids=tuple(sorted({*lead.ids, *other.ids}, key=_rank)),
        name=lead.name or other.name,
        kind=lead.kind or other.kind,
        issns=tuple(dict.fromkeys(lead.issns + other.issns)),
        linking_issn=lead.linking_issn or other.linking_issn,
    )


def venue_aliases(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """(alias, main) for references that records tie together, however indirectly.

    One record gives a journal's print and electronic ISSN, another only one of them.
    """
    parents: dict[str, str] = {}

    def root(reference: str) -> str:
        while (parent := parents.get(reference, reference)) != reference:
            parents[reference] = parents.get(parent, parent)
            reference = parent
        return reference

    for pair in pairs:
        main, *others = sorted(set(map(root, pair)), key=_rank)
        parents.update(dict.fromkeys(others, main))
    return ((alias, root(alias)) for alias in list(parents))
