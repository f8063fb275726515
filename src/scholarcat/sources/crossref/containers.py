"""The journal, series or book that a Crossref work appeared in."""

import re

from msgspec.structs import replace

from scholarcat.model.resource import Identifier, Venue
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import venue_by_name, venue_ids
from scholarcat.values.identifiers import clean_isbn, clean_issn
from scholarcat.values.text.plain import clean_name

_SERIALS = frozenset({"Journal", "BookSeries", "Series"})
_IN_JOURNAL = frozenset({"JournalArticle", "JournalIssue", "JournalVolume"})
_VOLUMES = frozenset(
    {"Book", "BookSet", "ReferenceBook", "ConferenceProceedings", "ReportDocument", "Thesis"}
    | {"SpecificationDocument"}
)
_BOOK_OF = {
    "BookChapter": "Book",
    "ExpressionCollection": "Book",
    "ReferenceEntry": "ReferenceBook",
    "ConferencePaper": "ConferenceProceedings",
}
_SERIES_WORDS = re.compile(
    r"\b(?:series|lecture notes|studies in|reihe|monographs|review of)\b"
    r"|^\w+ (?:conference )?proceedings$",
    re.IGNORECASE,
)
_SERVER_WORDS = re.compile(r"r[xχ]iv\b|\bSSRN\b|\bpreprints\b", re.IGNORECASE)


def own_identifiers(work: Fields, kind: str | None) -> list[Identifier]:
    """The ISBNs and ISSNs that name the work itself, not its container."""
    if kind in _SERIALS:
        return [Identifier("issn", issn) for issn in work.many("ISSN", clean_issn)]
    if kind in _VOLUMES:
        return [Identifier("isbn", isbn) for isbn in work.many("ISBN", clean_isbn)]
    return []


def map_containers(work: Fields, kind: str | None) -> tuple[Venue | None, Venue | None]:
    """The venue and, where that is a series, the book within it."""
    if kind in _SERIALS:
        return None, None
    titles = work.many("container-title", clean_name)
    issns = work.many("ISSN", clean_issn)
    isbns = () if kind in _VOLUMES else work.many("ISBN", clean_isbn)
    if kind in _IN_JOURNAL:
        # Old records give the abbreviation too, in either order.
        return _serial(work, max(titles, key=len, default=""), "Journal", issns), None
    if len(titles) > 1 and kind not in _VOLUMES:
        series, title, *further = _series_first(work, titles)
        book = _book(work, title, kind, isbns)
        book = book and replace(book, subtitle=": ".join(further) or None)
        return _serial(work, series, _series_kind(kind), issns), book
    title = next(iter(titles), "")
    if not title and work.data.get("type") == "posted-content":
        return _server(work), None
    if issns or kind in _VOLUMES:
        book_in_series = _book(work, title, kind, isbns) if isbns else None
        return _serial(work, title, _series_kind(kind), issns), book_in_series
    return _book(work, title, kind, isbns), None


def _series_kind(kind: str | None) -> str | None:
    if kind in ("Book", "BookChapter"):
        return "BookSeries"
    return "Series" if kind in _VOLUMES or kind in _BOOK_OF else None


def _series_first(work: Fields, titles: tuple[str, ...]) -> tuple[str, ...]:
    """The series, the book, then any subtitle.

    Crossref does not say which is which. It lists them in that order, or the other way round.
    """
    first, last = titles[0], titles[-1]
    if last in first or (_SERIES_WORDS.search(last) and not _SERIES_WORDS.search(first)):
        titles = titles[::-1]
    elif not _SERIES_WORDS.search(first):
        titles = tuple(sorted(titles, key=lambda title: not _SERIES_WORDS.search(title)))
    message = f"Of the container titles, this one is taken for the series of “{titles[1]}”."
    work.remark("info", "series-title", "container-title", message, titles[0])
    return titles


def _server(work: Fields) -> Venue | None:
    """Where a preprint was posted. Its group is mostly a subject, and sometimes the server."""
    names = [one.one("name", clean_name) for one in work.each("institution")]
    names += (one for one in work.many("group-title", clean_name) if _SERVER_WORDS.search(one))
    name = next(filter(None, names), None)
    return venue_by_name(name, None, "Repository") if name else None


def _serial(work: Fields, title: str, kind: str | None, issns: tuple[str, ...]) -> Venue | None:
    if not issns:
        return venue_by_name(title, work.one("publisher", clean_name), kind) if title else None
    by_medium = {
        str(entry.data.get("type")): entry.one("value", clean_issn)
        for entry in work.each("issn-type")
        if entry.data.get("value") in issns
    }
    short_names = work.many("short-container-title", clean_name)
    short_names += work.many("container-title-short", clean_name)
    return Venue(
        venue_ids(issns),
        title,
        kind,
        issns,
        print_issn=by_medium.get("print"),
        electronic_issn=by_medium.get("electronic"),
        short_name=next(iter(present(name for name in short_names if name != title)), None),
    )


def _book(work: Fields, title: str, kind: str | None, isbns: tuple[str, ...]) -> Venue | None:
    book_kind = _BOOK_OF.get(kind or "")
    if isbns:
        return Venue(venue_ids((), isbns), title, book_kind or "Book", isbns=isbns)
    return venue_by_name(title, work.one("publisher", clean_name), book_kind) if title else None
