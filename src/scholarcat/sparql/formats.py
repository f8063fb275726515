"""The formats of an answer, and choosing one by the `format` parameter or the `Accept` header."""

import re
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import NamedTuple

from scholarcat.base.errors import RefusalError, bad_request
from scholarcat.rdf.formats import JSON_LD, N_TRIPLES, RDF_XML, TURTLE, Format

_QUOTED = re.compile(r'"[^"]*"')
_QUALITY = re.compile(r";\s*q\s*=\s*([0-9]*\.?[0-9]+)")
_MAX_ACCEPT_LENGTH = 2048


class Offer(NamedTuple):
    """A format that we can write, and the ways to ask for it."""

    syntax: str
    """The media type of what is written."""
    label: str
    """The media type that the answer is labelled with."""
    names: tuple[str, ...]
    """Values of the `format` parameter; the first is the documented one."""
    aliases: tuple[str, ...] = ()
    """Other media types that clients use for it. No wildcard selects these."""


class Answer(NamedTuple):
    body: bytes
    media_type: str
    links: str = ""
    """The value of the `Link` header."""


def _graph_offer(format: Format, aliases: tuple[str, ...], *names: str) -> Offer:
    names = (format.name, format.extension, *format.other_names, *names)
    return Offer(format.media_type, format.media_type, names, aliases)


def _results_offer(media_type: str, name: str, *aliases: str) -> Offer:
    return Offer(media_type, media_type, (name,), aliases)


GRAPH_OFFERS = (
    _graph_offer(TURTLE, ("application/turtle", "application/x-turtle", "text/n3"), "n3"),
    _graph_offer(N_TRIPLES, ()),
    _graph_offer(JSON_LD, ("application/json",)),
    _graph_offer(RDF_XML, ("application/xml", "text/xml")),
    # rdflib asks for N-Triples by its earlier media type.
    Offer(N_TRIPLES.media_type, "text/plain", ()),
    # A browser would save text/turtle to a file instead of showing it.
    Offer(TURTLE.media_type, "text/plain", (), ("text/html",)),
)
RESULTS_OFFERS = (
    _results_offer("application/sparql-results+json", "json", "application/json", "text/html"),
    _results_offer("application/sparql-results+xml", "xml", "application/xml", "text/xml"),
    _results_offer("text/csv", "csv"),
    _results_offer("text/tab-separated-values", "tsv"),
)
ROWS = Offer("application/jsonl", "application/jsonl", ())
"""Any result as a table, for the editor. A line is a list of `Term`s; the first has the headings.

Oxigraph's parsers recurse, and a deeply nested triple term would end the server's own process.
"""


class Term(NamedTuple):
    text: str
    is_iri: bool = False


def negotiate(offers: Sequence[Offer], accept: str, formats: Sequence[str]) -> Offer:
    check_formats(offers, formats)
    offer = best_offer(offers, accept, formats)
    if offer is None:
        raise not_acceptable(offers)
    return offer


def best_offer(offers: Sequence[Offer], accept: str, formats: Sequence[str] = ()) -> Offer | None:
    """The offer that `formats` names, else the one that `accept` likes best, else None."""
    if named := _named(offers, formats):
        return named
    qualities = dict(_media_ranges(accept)) or {"*/*": 1.0}
    best = max(offers, key=lambda offer: _liking(offer, qualities))
    return best if _liking(best, qualities)[0] > 0 else None


def check_formats(offers: Sequence[Offer], formats: Sequence[str]) -> None:
    """Some clients name a format in several ways at once, so one known name is enough."""
    if any(formats) and not _named(offers, formats):
        choices = ", ".join(dict.fromkeys(offer.names[0] for offer in offers if offer.names))
        raise bad_request(f"Unknown format {formats[0][:40]!r}; choose one of {choices}.")


def not_acceptable(offers: Sequence[Offer]) -> RefusalError:
    choices = ", ".join(offer.label for offer in offers if offer.names)
    return RefusalError(HTTPStatus.NOT_ACCEPTABLE, f"This answer is available as {choices}.")


def _named(offers: Sequence[Offer], formats: Sequence[str]) -> Offer | None:
    for name in map(_letters, formats):
        for offer in offers:
            if name in offer.names or name == _letters(offer.label):
                return offer
    return None


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _media_ranges(accept: str) -> Iterator[tuple[str, float]]:
    """Parameters such as `charset` and `profile` are ignored, and so is what is malformed."""
    for item in _QUOTED.sub("", accept[:_MAX_ACCEPT_LENGTH].lower()).split(","):
        media_range = item.partition(";")[0].strip()
        if "/" in media_range:
            quality = _QUALITY.search(item)
            yield media_range, min(float(quality[1]), 1.0) if quality else 1.0


def _liking(offer: Offer, qualities: dict[str, float]) -> tuple[float, int]:
    """The quality given by the most specific range that matches, and how specific that is."""
    if offer.label in qualities:
        return qualities[offer.label], 3
    if aliased := [qualities[alias] for alias in offer.aliases if qualities.get(alias)]:
        return max(aliased), 2
    if not offer.names:
        return 0.0, 0
    family = f"{offer.label.partition('/')[0]}/*"
    return (qualities[family], 1) if family in qualities else (qualities.get("*/*", 0.0), 0)
