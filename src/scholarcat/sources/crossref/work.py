"""A Crossref work as a resource, with the journal, series or book that it appeared in."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import CitationCount, Event, Identifier, Resource, Venue
from scholarcat.sources import parts
from scholarcat.sources.crossref import agents, links
from scholarcat.sources.fields import Fields, present
from scholarcat.values.dates import clean_date_parts, clean_timestamp
from scholarcat.values.formats import clean_count
from scholarcat.values.identifiers import clean_doi, clean_doi_iri, clean_isbn, clean_issn, doi_iri
from scholarcat.values.languages import clean_language
from scholarcat.values.tables import clean_work_type, find_work_type
from scholarcat.values.text.plain import clean_abstract, clean_name, plain_text, title_and_subtitle
from scholarcat.values.urls import clean_url

_PUBLICATION_DATES = ("issued", "published", "published-print", "published-online", "posted")
_NO_DATE = {"date-parts": [[None]]}
_DELETED = Remark(
    "error", Code.PLACEHOLDER, "container-title", "the record only stands in for a deleted DOI"
)

_SERIALS = frozenset({"Journal", "BookSeries", "Series"})
_IN_JOURNAL = frozenset({"JournalArticle", "JournalIssue", "JournalVolume"})
_VOLUMES = frozenset(
    {"Book", "BookSet", "ReferenceBook", "ConferenceProceedings", "ReportDocument", "Thesis"}
    | {"SpecificationDocument"}
)
_BOOK_OF = parts.BOOK_OF | {"ExpressionCollection": "Book"}
_SERIES_WORDS = re.compile(
    r"\b(?:series|lecture notes|studies in|reihe|monographs|review of)\b"
    r"|^\w+ (?:conference )?proceedings$",
    re.IGNORECASE,
)
_SERVER_WORDS = re.compile(r"r[xχ]iv\b|\bSSRN\b|\bpreprints\b", re.IGNORECASE)


def map_work(work: Fields) -> Resource:
    doi = work.one("DOI", clean_doi) or ""
    if is_stub(work.data):
        return Resource(ids=(doi_iri(doi),), doi=doi, withheld=_DELETED)
    kind = _kind(work)
    titles = _titles(work)
    subtitles = work.many("subtitle", plain_text)
    title, subtitle = title_and_subtitle(next(iter(titles), None), next(iter(subtitles), None))
    venue, book = map_containers(work, kind)
    pages = work.one("page", clean_name)
    first_page, last_page = parts.first_and_last_page(pages or "")
    cited, text_references = links.map_references(work)
    as_of = indexed(work)
    issued = _issued(work)
    resource = work.child("resource")
    return Resource(
        ids=present([doi_iri(doi), *work.many("aliases", clean_doi_iri)]),
        doi=doi,
        kind=kind,
        titles=parts.untagged(title),
        subtitle=subtitle,
        other_titles=titles[1:] + subtitles[1:],
        abstract=work.one("abstract", clean_abstract),
        descriptions=parts.untagged(
            *work.many("description", clean_abstract), *_grant_summaries(work)
        ),
        issued=issued,
        created=_date(work, "content-created"),
        modified=_date(work, "content-updated"),
        accepted=_date(work, "accepted") or _date(work, "approved"),
        version=work.child("version").one("version", clean_name),
        identifiers=(Identifier("doi", doi), *own_identifiers(work, kind)),
        languages=work.many("language", clean_language),
        contributions=agents.map_contributions(work),
        publisher=parts.organisation(work.one("publisher", clean_name)),
        institution=agents.map_home_institution(work, kind),
        organisations=agents.map_institutions(work),
        funding=agents.map_funding(work),
        venue=venue,
        book=book,
        volume=work.one("volume", clean_name),
        issue=work.one("issue", clean_name) or work.child("journal-issue").one("issue", clean_name),
        cover_date=_cover_date(work, issued) if venue else None,
        first_page=first_page,
        last_page=last_page,
        page_range=pages,
        article_number=work.one("article-number", clean_name),
        edition=work.one("edition-number", _clean_edition),
        degree=work.first("degree", clean_name),
        event=_event(work.child("event")),
        subjects=tuple(map(parts.local_concept, work.many("subject", clean_name))),
        licence=links.map_licence(work, as_of),
        may_be_closed=links.may_be_embargoed(work, as_of),
        landing_pages=present(
            page.one("URL", clean_url)
            for page in resource.each("primary") + resource.each("secondary")
        ),
        files=links.map_files(work, as_of),
        links=links.map_links(work, cited),
        text_references=text_references,
        citation_counts=_citation_counts(work, as_of),
        retracted=links.is_retracted(work, doi),
    )


def is_stub(work: Mapping[str, object]) -> bool:
    """Whether this is what Crossref leaves in the place of a withdrawn DOI."""
    return "crossref listing of deleted dois" in str(work.get("container-title")).lower()


def indexed(work: Fields) -> str | None:
    """When Crossref last changed the record."""
    stamp = work.child(work.first_stated("indexed", "deposited", "created"))
    return stamp.one("date-time", clean_timestamp) or stamp.one("date-parts", clean_date_parts)


def _date(fields: Fields, key: str) -> str | None:
    return fields.child(key).one("date-parts", clean_date_parts) if key in fields.data else None


def _issued(work: Fields) -> str | None:
    """Crossref writes `[[null]]` for no date. A thesis or standard may have only its approval."""
    keys = (*_PUBLICATION_DATES, "approved")
    stated = (key for key in keys if work.has(key) and work.data[key] != _NO_DATE)
    return _date(work, next(stated, "issued"))


def _cover_date(work: Fields, issued: str | None) -> str | None:
    """The date of the issue or book, if the work came out in another year."""
    issue = work.child("journal-issue")
    cover = _date(work, "published-print") or _date(issue, "published-print")
    if not cover and issued and (online := _date(issue, "published-online")):
        # A much later date tells when a back volume was scanned.
        cover = online if int(online[:4]) == int(issued[:4]) + 1 else None
    return cover if cover and cover[:4] != (issued or "")[:4] else None


def _clean_edition(raw: object) -> str | None:
    """Crossref writes 0 where the publisher named no edition."""
    edition = clean_name(raw)
    return None if edition == "0" else edition


def _kind(work: Fields) -> str | None:
    if work.data.get("type") == "posted-content":
        return find_work_type(work.one("subtype", plain_text) or "other")
    return work.one("type", clean_work_type)


def _titles(work: Fields) -> tuple[str, ...]:
    """The title, then its translations and short forms."""
    titles = work.many("title", plain_text) or present(
        title.one("title", plain_text)
        for project in work.each("project")
        for title in project.each("project-title")
    )
    originals = work.many("original-title", plain_text)
    if originals and not titles:
        message = "The title is blank, so the title in the original language is published."
        work.remark("info", Code.ORIGINAL_TITLE, "title", message, originals[0])
    return present((*titles, *originals, *(titles and work.many("short-title", plain_text))))


def _grant_summaries(work: Fields) -> list[str | None]:
    return [
        summary.one("description", clean_abstract)
        for project in work.each("project")
        for summary in project.each("project-description")
    ]


def _event(event: Fields) -> Event | None:
    acronym = event.one("acronym", clean_name)
    name = event.one("name", clean_name) or acronym
    if not name:
        return None
    place = event.one("location", clean_name)
    return Event(name, acronym, place, _date(event, "start"), _date(event, "end"))


def _citation_counts(work: Fields, as_of: str | None) -> tuple[CitationCount, ...]:
    count = work.one("is-referenced-by-count", clean_count)
    return () if count is None else (CitationCount("crossref", count, as_of),)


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
    work.remark("info", Code.SERIES_TITLE, "container-title", message, titles[0])
    return titles


def _server(work: Fields) -> Venue | None:
    """Where a preprint was posted. Its group is mostly a subject, and sometimes the server."""
    names = [one.one("name", clean_name) for one in work.each("institution")]
    names += (one for one in work.many("group-title", clean_name) if _SERVER_WORDS.search(one))
    return parts.venue(next(filter(None, names), None), "Repository", None)


def _serial(work: Fields, title: str, kind: str | None, issns: tuple[str, ...]) -> Venue | None:
    if not issns:
        return parts.venue(title, kind, work.one("publisher", clean_name))
    by_medium = {
        str(entry.data.get("type")): entry.one("value", clean_issn)
        for entry in work.each("issn-type")
        if entry.data.get("value") in issns
    }
    short_names = work.many("short-container-title", clean_name)
    short_names += work.many("container-title-short", clean_name)
    return Venue(
        parts.venue_ids(issns),
        title,
        kind,
        issns,
        print_issn=by_medium.get("print"),
        electronic_issn=by_medium.get("electronic"),
        short_name=next((name for name in short_names if name != title), None),
    )


def _book(work: Fields, title: str, kind: str | None, isbns: tuple[str, ...]) -> Venue | None:
    book_kind = _BOOK_OF.get(kind or "", "Book" if isbns else None)
    return parts.venue(title, book_kind, work.one("publisher", clean_name), isbns=isbns)
