"""An entry in CSL JSON as a resource."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from scholarcat.model.citation import CITED, FORMERLY, cited_reference, particulars, places
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import (
    Agent,
    Contribution,
    Event,
    Identifier,
    Licence,
    Record,
    Resource,
    Venue,
)
from scholarcat.sources import parts
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.record_ids import RecordId, parse_record_id
from scholarcat.sources.source import Identity
from scholarcat.values.cleaning import BadValueError, Cleaner, lenient, stated
from scholarcat.values.dates import clean_date, clean_date_parts
from scholarcat.values.identifiers import (
    ARXIV_PREFIX,
    OPENALEX,
    clean_doi,
    clean_isbn,
    clean_issn,
    clean_openalex_id,
    clean_orcid,
    clean_pubmed_number,
    doi_iri,
)
from scholarcat.values.languages import clean_language
from scholarcat.values.licences import find_licence
from scholarcat.values.names import looks_personal
from scholarcat.values.pasted_dois import pasted_doi, pasted_dois
from scholarcat.values.references import digest
from scholarcat.values.text.plain import clean_abstract, clean_affiliation, clean_name, plain_text
from scholarcat.values.urls import clean_url

INSTITUTION = "scholarcat-institution"
"""Where a work was written, for which CSL has no field."""
UNKNOWN_TYPE = "scholarcat-type"
"""What a table calls the type, if no CSL type is known by that name."""

KINDS = {
    "article": "Preprint",
    "article-journal": "JournalArticle",
    "article-magazine": "MagazineArticle",
    "article-newspaper": "NewspaperArticle",
    "book": "Book",
    "chapter": "BookChapter",
    "dataset": "DataFile",
    "paper-conference": "ConferencePaper",
    "patent": "PatentDocument",
    "report": "ReportDocument",
    "software": "ComputerProgram",
    "speech": "Presentation",
    "standard": "SpecificationDocument",
    "thesis": "Thesis",
    **dict.fromkeys(("entry", "entry-dictionary", "entry-encyclopedia"), "ReferenceEntry"),
    **dict.fromkeys(("post", "post-weblog", "webpage"), "WebContent"),
    **dict.fromkeys(("review", "review-book"), "Article"),
    **dict.fromkeys(
        """bill broadcast classic collection document event figure graphic hearing interview
        legal_case legislation manuscript map motion_picture musical_score pamphlet performance
        periodical personal_communication regulation song treaty""".split(),
        "Expression",
    ),
}
"""The FaBiO class of each CSL type."""

_ROLES = ("author", "editor", "translator", "contributor")
_VOLUMES = ("Book", "ReportDocument", "Thesis", "SpecificationDocument")
_POSTED = (None, "article", "article-journal", "document", "manuscript", "webpage")
_NOBODY = re.compile(r"et\.? al\.?|others|\[?anon(?:ymous|\.)?\]?|\[no author.*", re.IGNORECASE)
_NO_DATE = re.compile(r"n\.? ?d\.?|in press|forthcoming|to appear|submitted", re.IGNORECASE)
_MADE_A_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[-. ]+[A-Z][a-zä]{2}|[A-Z][a-zä]{2}[-. ]+\d\d")
_FORMER = re.compile(rf"{CITED}[0-9a-f]{{20}}(?:-[0-9a-f]{{8}})?")
# Of Zotero, the Web of Science, Scopus, Dimensions and Embase. A list's own numbers may shift.
_LASTING_KEY = re.compile(
    r"zotero\.org/(?:[\w/]{1,60}/)?items/\w{8}$|WOS:\w{15}|2-s2\.0-[0-9]+|^pub\.[0-9]{10}$|^L[0-9]{8,10}$"
)
_NOTED_DOI = re.compile(r"^DOI: *(10\.\S+) *$", re.MULTILINE)
_ARXIV = re.compile(r"arxiv(?:\.org/(?:abs|pdf)/|:)([0-9]{4}\.[0-9]{4,5}|[a-z-]+/[0-9]{7})")
_UNTITLED = Remark("error", Code.NO_TITLE, "title", "the entry has no title and no DOI")
_BARE_TITLE = Remark(
    "error",
    Code.NO_IDENTIFIER,
    "DOI",
    "the entry has no DOI, and no author, date or address to know it by",
)


def map_entry(entry: Fields) -> Resource:
    doi = _doi(entry)
    kind = _kind(entry)
    publisher = parts.organisation(entry.first_of(("publisher", "authority"), clean_name))
    venue, book = _containers(entry, kind, publisher.name if publisher else None)
    pages = entry.one("page", _clean_numbering)
    first_page, last_page = parts.first_and_last_page(pages or "")
    terms, rights = _licence_or_rights(entry)
    resource = Resource(
        doi=doi,
        kind=kind,
        titles=parts.untagged(entry.first("title", plain_text)),
        abstract=entry.one("abstract", clean_abstract),
        issued=_date(entry, "issued"),
        version=entry.one("version", clean_name),
        identifiers=_identifiers(entry, doi, kind),
        languages=entry.many("language", clean_language),
        contributions=_contributions(entry),
        publisher=publisher,
        institution=parts.organisation(entry.one(INSTITUTION, clean_name))
        or (publisher if kind in ("Thesis", "ReportDocument") else None),
        degree=entry.one("genre", clean_name) if kind == "Thesis" else None,
        venue=venue,
        book=book,
        # EndNote keeps a thesis's degree there.
        volume=None if kind == "Thesis" else entry.one("volume", _clean_numbering),
        issue=entry.one("issue", _clean_numbering),
        first_page=first_page,
        last_page=last_page,
        page_range=pages,
        article_number=entry.one("number", clean_name) if kind == "JournalArticle" else None,
        edition=entry.one("edition", clean_name),
        event=_event(entry),
        keywords=parts.untagged(*_keywords(entry)),
        licence=terms,
        rights=rights,
        landing_pages=present([entry.one("URL", _clean_landing_page)]),
    )
    work_id = _work_id(entry.data.get("URL"))
    own = doi_iri(doi) if doi else cited_reference(resource)
    resource.ids = present([own, work_id, *entry.many(FORMERLY, _clean_former)])
    if not (doi or work_id or resource.titles):
        resource.withheld = _UNTITLED
    elif not (
        doi or work_id or resource.contributions or resource.issued or resource.landing_pages
    ):
        resource.withheld = _BARE_TITLE
    return resource


def identify(record: Record) -> Identity:
    """Entries with one citation are versions of one record only if their particulars agree too."""
    resource = map_entry(Fields(record.data, []))
    if resource.doi:
        return Identity(resource.doi, None)
    details = digest(*particulars(resource), *places(resource))[:8]
    return Identity(f"{resource.ids[0].removeprefix(CITED)}-{details}", None)


def own_ids(record: Record) -> list[RecordId]:
    """From the entry's field for a DOI, or else its address. Never one that it mentions."""
    written = record.data.get("DOI") or noted_doi(record.data.get("note"))
    dois = pasted_dois(written, is_one_value=True) if isinstance(written, str) else []
    if dois:
        return list(map(RecordId.of_doi, dois))
    address = record.data.get("URL")
    if spellings := _doi_in_address(address):
        return [RecordId.of_doi(spellings)]
    return list(filter(None, [parse_record_id(_work_id(address) or _arxiv_doi(record.data))]))


def noted_doi(note: object) -> str:
    """Zotero has no field for the DOI of a chapter or thesis, and gives it a line of the notes."""
    found = _NOTED_DOI.search(note) if isinstance(note, str) else None
    return found[1] if found else ""


def _arxiv_doi(data: dict[str, Any]) -> str:
    """Only of a preprint: a journal's article or a thesis may link to its copy there."""
    venue = str(data.get("container-title", "arxiv")).lower()
    is_preprint = (venue.startswith("arxiv") or venue == "corr") and data.get("type") in _POSTED
    found = _ARXIV.search(f"{venue} {data.get('URL')}".lower())
    return f"{ARXIV_PREFIX}arxiv.{found[1]}" if is_preprint and found else ""


def lasting_key(record: Record) -> str | None:
    for key in ("id", "URL"):
        if found := _LASTING_KEY.search(str(record.data.get(key))):
            return found[0].rpartition("/")[2]
    return lenient(clean_pubmed_number, record.data.get("PMID"))


def _clean_former(raw: object) -> str | None:
    return raw if isinstance(raw, str) and _FORMER.fullmatch(raw) else None


def address_with_id(addresses: Sequence[str]) -> str:
    """Of an entry's addresses, the one that identifies it, or else the first."""
    telling = (one for one in addresses if _work_id(one) or _doi_in_address(one))
    return next(telling, next(iter(addresses), ""))


def _kind(entry: Fields) -> str:
    name = entry.one("type", stated) or ""
    kind = KINDS.get(name, "Expression")
    if unknown := entry.one(UNKNOWN_TYPE, stated) or (name not in KINDS and name):
        message = f"The value is no known type of work, so the type is {kind}."
        entry.remark("warning", Code.BAD_VALUE, "type", message, unknown)
    return kind


def _doi(entry: Fields) -> str | None:
    stated_doi = entry.one("DOI", _clean_pasted_doi) or entry.one(
        "note", lambda note: _clean_pasted_doi(noted_doi(note))
    )
    # A final full stop is a slip, unless the entry's address has it too.
    if stated_doi and lenient(clean_doi, entry.data.get("URL")) == f"{stated_doi}.":
        return f"{stated_doi}."
    return stated_doi or next(iter(_doi_in_address(entry.data.get("URL"))), None)


def _clean_pasted_doi(raw: object) -> str | None:
    if not (text := stated(raw)):
        return None
    if not (spellings := pasted_doi(text)):
        raise BadValueError("is not one DOI")
    return spellings[0]


def _doi_in_address(address: object) -> tuple[str, ...]:
    """In a publisher's address, further steps after the DOI hide where it ends."""
    if not isinstance(address, str) or not (spellings := pasted_doi(address)):
        return ()
    is_delimited = re.search(r"(?i)(?:^|doi\.org/|doi(?:[:=/]|%3a))10\.", address)
    return (
        spellings
        if spellings[0].count("/") == 1 or (is_delimited and "/doi/" not in address)
        else ()
    )


def _work_id(address: object) -> str | None:
    iri = lenient(clean_openalex_id, address)
    return iri if iri and iri.startswith(f"{OPENALEX}W") else None


def _clean_landing_page(raw: object) -> str | None:
    """An identifier is no page, and nor is a library's link resolver."""
    if _work_id(raw) or stated(raw).startswith("10."):
        return None
    url = clean_url(raw)
    with suppress(ValueError):
        _scheme, host, _path, query, _fragment = urlsplit(url or "")
        if host.endswith("doi.org") or re.search(r"(?:^|&)(?:sid|url_ver)=", query):
            return None
    return url


def _clean_numbering(raw: object) -> str | None:
    text = clean_name(raw)
    if text and _MADE_A_DATE.fullmatch(text):
        raise BadValueError("is a date, which a spreadsheet makes of a range such as 1-9")
    return text


def _date(entry: Fields, key: str) -> str | None:
    if not isinstance(entry.data.get(key), dict):
        return entry.one(key, _clean_written_date)
    date = entry.child(key)
    in_parts = date.one("date-parts", clean_date_parts)
    written = date.first_of(("raw", "literal"), _clean_written_date) if not in_parts else None
    # In 04/03/2021, which is reported as unclear, at least the year is plain.
    year = re.search(r"[/-]([0-9]{4})\b", str(date.data.get("raw")))
    return in_parts or written or (year[1] if year else None)


def _clean_written_date(raw: object) -> str | None:
    text = stated(raw)
    return None if _NO_DATE.fullmatch(text) else clean_date(text)


def _numbers(entry: Fields, key: str, cleaner: Cleaner[str]) -> tuple[str, ...]:
    """CSL has one text for all of an entry's ISSNs or ISBNs."""
    numbers = []
    for number in re.findall(r"[^\s,;]+", " ".join(entry.many(key, stated))):
        try:
            numbers.append(cleaner(number))
        except BadValueError as error:
            entry.refuse(key, str(error), number)
    return present(numbers)


def _identifiers(entry: Fields, doi: str | None, kind: str) -> tuple[Identifier, ...]:
    isbns = _numbers(entry, "ISBN", clean_isbn) if kind in _VOLUMES else ()
    pmid = entry.one("PMID", clean_pubmed_number)
    found = [("doi", doi), ("pmid", pmid), *(("isbn", isbn) for isbn in isbns)]
    return tuple(Identifier(scheme, value) for scheme, value in found if value)


def _contributions(entry: Fields) -> tuple[Contribution, ...]:
    agents = ((_agent(name), role, name) for role in _ROLES for name in entry.each(role))
    listed = (Contribution(one, role, _affiliations(name)) for one, role, name in agents if one)
    return parts.without_contested_ids(listed, entry, "author")


def _affiliations(name: Fields) -> tuple[Agent, ...]:
    stated_names = (one.one("name", clean_affiliation) for one in name.each("affiliation"))
    return present(map(parts.organisation, stated_names))


def _agent(name: Fields) -> Agent | None:
    given, family = name.one("given", plain_text), name.one("family", plain_text)
    orcid = name.one("ORCID", clean_orcid)
    whole = name.first_of(("literal", "name"), clean_name)
    if _NOBODY.fullmatch(whole or " ".join(filter(None, (given, family)))):
        return None
    if given or family:
        given = parts.with_particle(given, name.one("dropping-particle", clean_name))
        family = parts.with_particle(name.one("non-dropping-particle", clean_name), family)
        return parts.person(given, family, orcid, suffix=name.one("suffix", clean_name))
    is_institution = name.data.get("isInstitution", not (orcid or looks_personal(whole or "")))
    return parts.organisation(whole) if is_institution else parts.named_person(whole, orcid)


def _containers(
    entry: Fields, kind: str, publisher: str | None
) -> tuple[Venue | None, Venue | None]:
    """The venue and, where that is a series, the book within it."""
    title = entry.first("container-title", clean_name)
    series = entry.one("collection-title", clean_name)
    issns = _numbers(entry, "ISSN", clean_issn)

    def serial(name: str | None, serial_kind: str | None) -> Venue | None:
        return parts.venue(name, serial_kind, publisher, issns=issns) if name else None

    series_kind = "BookSeries" if kind in ("Book", "BookChapter") else "Series"
    if kind in _VOLUMES:
        return serial(series or title, series_kind), None
    if kind not in parts.BOOK_OF:
        own_kind = {"JournalArticle": "Journal", "Preprint": "Repository"}.get(kind)
        return serial(title or series, own_kind), None
    isbns = _numbers(entry, "ISBN", clean_isbn)
    book = parts.venue(title, parts.BOOK_OF[kind], publisher, isbns=isbns) if title else None
    return (serial(series, series_kind), book) if series else (book, None)


def _event(entry: Fields) -> Event | None:
    name = entry.first_of(("event-title", "event"), clean_name)
    place = entry.one("event-place", clean_name)
    return Event(name, place=place, start=_date(entry, "event-date")) if name else None


def _keywords(entry: Fields) -> tuple[str, ...]:
    """One text is a list, by semicolons if it has any, or else by commas."""
    words = list(entry.many("keyword", clean_name))
    if isinstance(entry.data.get("keyword"), str) and words:
        words = re.split("[;|]" if re.search("[;|]", words[0]) else ",", words[0])
    return present([*map(str.strip, words), *entry.many("categories", clean_name)])


def _licence_or_rights(entry: Fields) -> tuple[Licence | None, tuple[str, ...]]:
    text = entry.first_of(("license", "copyright"), clean_name)
    known = find_licence(text) if text else None
    return (parts.licence(known.iri), ()) if known else (None, present([text]))
