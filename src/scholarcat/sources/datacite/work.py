"""A DataCite record as a resource, with the journal or book that it appeared in."""

import re
from collections.abc import Iterator

from scholarcat.inputs.parsing import parse_json
from scholarcat.model.resource import CitationCount, Identifier, Record, Resource, Text, Venue
from scholarcat.sources import parts
from scholarcat.sources.datacite.agents import map_contributors, map_funding, map_publisher
from scholarcat.sources.datacite.coverage import add_dates, map_places, map_subjects, tagged
from scholarcat.sources.datacite.links import (
    SERIAL_NUMBERS,
    map_access,
    map_files,
    map_links,
    map_terms,
    related,
    shared_work,
)
from scholarcat.sources.datacite.record import clean_value, is_copy, is_no_value
from scholarcat.sources.fields import Fields, present
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.dates import clean_timestamp
from scholarcat.values.formats import clean_count
from scholarcat.values.identifiers import (
    ARXIV_PREFIX,
    clean_doi,
    clean_isbn,
    clean_issn,
    clean_pubmed_number,
    doi_iri,
)
from scholarcat.values.languages import clean_language
from scholarcat.values.tables import dcmi_type, find_work_type
from scholarcat.values.text.plain import (
    clean_abstract,
    clean_paragraphs,
    plain_text,
    title_and_subtitle,
)
from scholarcat.values.urls import clean_url

# The general types that the table of work types does not know by these names.
_KINDS = {
    "Audiovisual": "Movie",
    "Award": "Grant",
    "ComputationalNotebook": "ComputerProgram",
    "ConferenceProceeding": "ConferenceProceedings",
    "Image": "Figure",
    "Poster": "ConferencePoster",
    "Presentation": "Presentation",
    "Sound": "AudioDocument",
    "Workflow": "ComputerProgram",
}
_WITHOUT_A_CLASS = {
    "Collection": "Collection",
    "Event": "Event",
    "Instrument": "PhysicalObject",
    "InteractiveResource": "InteractiveResource",
    "Model": "Dataset",
    "PhysicalObject": "PhysicalObject",
    "Project": "Event",
    "Service": "Service",
}
_VAGUE_TYPES = (None, "Text", "Other")
_SCHEMES = frozenset("ark arxiv bibcode handle lsid purl url urn w3id".split())
_CHECKED_SCHEMES = {
    "isbn": clean_isbn,
    "issn": clean_issn,
    "pmid": clean_pubmed_number,
}
_WRAPPED = re.compile(r"(?<=[^\n.:;])\n(?=[a-z]+[ ,.])")
_REFERENCE_LIST = '{"references":'


def map_work(work: Fields, record: Record) -> Resource:
    doi = work.one("doi", clean_doi) or ""
    copied = is_copy(record)
    kind, general_type = _types(work.child("types"), doi)
    titles, subtitle, other_titles = _titles(work)
    as_of = work.one("updated", clean_timestamp)
    contributions, organisations = map_contributors(work)
    publisher = map_publisher(work)
    container = _container(work)
    keywords, subjects = map_subjects(work)
    # A copy does not say which version a licence is for, or from when.
    licence, rights = (None, ()) if copied else map_terms(work)
    links = present(map_links(work, is_copy=copied))
    citations = None if copied else work.one("citationCount", clean_count)
    resource = Resource(
        ids=(doi_iri(doi),),
        doi=doi,
        kind=kind,
        general_type=general_type,
        titles=titles,
        subtitle=subtitle,
        other_titles=other_titles,
        version=work.one("version", clean_value),
        realizes=shared_work(doi, links),
        identifiers=present((Identifier("doi", doi), *_identifiers(work, kind))),
        languages=work.many("language", clean_language),
        contributions=contributions,
        publisher=publisher,
        organisations=organisations,
        funding=present(map_funding(work)),
        venue=_venue(work, container, kind, publisher.name if publisher else None),
        volume=container.one("volume", clean_value),
        issue=container.one("issue", clean_value),
        first_page=container.one("firstPage", clean_value),
        last_page=container.one("lastPage", clean_value),
        edition=container.one("edition", clean_value),
        keywords=keywords,
        subjects=subjects,
        places=map_places(work),
        licence=licence,
        rights=rights,
        access=map_access(work),
        landing_pages=work.many("url", clean_url),
        links=links,
        citation_counts=(CitationCount("datacite", citations, as_of),) if citations else (),
    )
    _add_texts(resource, work)
    add_dates(resource, work, as_of)
    resource.files = map_files(work, doi, resource.access == "RESTRICTED", resource.may_be_closed)
    return resource


def _types(types: Fields, doi: str) -> tuple[str | None, str | None]:
    """The FaBiO class or else the DCMI type. Free text may say what kind of text it is."""
    general = types.one("resourceTypeGeneral", clean_value)
    if general in _WITHOUT_A_CLASS:
        return None, _WITHOUT_A_CLASS[general]
    if general not in _VAGUE_TYPES:
        return types.one("resourceTypeGeneral", _clean_kind), None
    if doi.startswith(ARXIV_PREFIX):
        return "Preprint", None
    kind = types.one("resourceType", _clean_kind)
    return (None if general == "Text" and dcmi_type(kind) != "Text" else kind), None


def _clean_kind(raw: object) -> str | None:
    name = clean_value(raw) or ""
    return _KINDS.get(name) or find_work_type(name)


def _titles(work: Fields) -> tuple[tuple[Text, ...], str | None, tuple[str, ...]]:
    """The title in each of its languages, the subtitle, and all others."""
    main: dict[str, Text] = {}
    subtitles, others = [], []
    for entry in work.each("titles"):
        if not (text := entry.one("title", plain_text)) or is_no_value(text):
            continue
        title, kind = tagged(entry, text), entry.data.get("titleType")
        is_translation = kind == "TranslatedTitle" and main and title.language
        if kind == "Subtitle":
            subtitles.append(text)
        elif (not kind or is_translation) and title.language not in main:
            main[title.language] = title
        else:
            others.append(text)
    if not main and not (others or subtitles):
        return (), None, ()
    first, *translations = main.values() or [Text((others or subtitles).pop(0))]
    text, subtitle = title_and_subtitle(first.value, next(iter(subtitles), None))
    further = present(one for one in (*others, *subtitles[1:]) if one not in (text, subtitle))
    return (Text(text or first.value, first.language), *translations), subtitle, further


def _add_texts(resource: Resource, work: Fields) -> None:
    descriptions, methods = [], []
    for entry in work.each("descriptions"):
        kind = entry.data.get("descriptionType")
        if kind == "SeriesInformation":
            continue
        if str(entry.data.get("description")).startswith(_REFERENCE_LIST):
            resource.text_references += entry.one("description", _clean_references) or ()
            continue
        text = entry.one(
            "description", clean_abstract if kind == "Abstract" else _clean_description
        )
        if not text or is_no_value(text) or text == resource.abstract:
            continue
        if kind == "Abstract" and not resource.abstract:
            resource.abstract = text
        elif kind == "Methods":
            methods.append(text)
        else:
            descriptions.append(tagged(entry, text))
    resource.descriptions = present(descriptions)
    resource.provenance = "\n\n".join(methods) or None


def _clean_description(raw: object) -> str | None:
    """Some repositories wrap the lines of their XML, and the API undoes that only for some."""
    text = clean_paragraphs(raw)
    return text and _WRAPPED.sub(" ", text)


def _clean_references(raw: object) -> tuple[str, ...]:
    """Zenodo sends a work's references as JSON inside a description."""
    listed = parse_json(str(raw).encode())["references"]
    if not isinstance(listed, list):
        raise BadValueError("is not a list of references")
    return present(map(plain_text, listed))


def _identifiers(work: Fields, kind: str | None) -> Iterator[Identifier]:
    for key in ("identifier", "alternateIdentifier"):
        for entry in work.each(f"{key}s"):
            scheme = str(entry.data.get(f"{key}Type")).lower()
            # The DOI is repeated here, and a chapter gives the ISBN of its book.
            if scheme == "doi" or (scheme == "isbn" and kind in parts.BOOK_OF):
                continue
            if value := entry.one(key, _CHECKED_SCHEMES.get(scheme, clean_value)):
                is_known = scheme in _SCHEMES or scheme in _CHECKED_SCHEMES
                yield Identifier(scheme if is_known else "local", value)


def _container(work: Fields) -> Fields:
    """What the work was published in. The API's own `container` is a guess, except in a copy."""
    for item in work.each("relatedItems"):
        if item.data.get("relationType") == "IsPublishedIn":
            return item
    container = work.child("container")
    return container if container.data.get("type") in ("Journal", "Book") else Fields({}, [])


def _venue(
    work: Fields, container: Fields, kind: str | None, publisher: str | None
) -> Venue | None:
    titles = (entry.one("title", clean_value) for entry in (container, *container.each("titles")))
    title = next(filter(None, titles), None)
    stated = container.first_of(("relatedItemType", "type"), _clean_kind)
    venue_kind = stated if stated in ("Journal", "Book", "ConferenceProceedings") else None
    numbers = [(entry, key) for relation, entry, key in related(work) if relation == "part-of"]
    numbers += [(entry, "identifier") for entry in (container, *container.each("identifiers"))]
    issns = present(e.one(key, clean_issn) for e, key in numbers if _is(e, key, *SERIAL_NUMBERS))
    isbns = present(e.one(key, clean_isbn) for e, key in numbers if title and _is(e, key, "isbn"))
    if isbns and venue_kind != "Journal":
        return parts.venue(title, venue_kind or "Book", publisher, isbns=isbns)
    if issns:
        is_journal = venue_kind == "Journal" or kind == "JournalArticle"
        return parts.venue(title, "Journal" if is_journal else None, publisher, issns=issns)
    if kind == "Preprint" and not title:
        return parts.venue(publisher, "Repository", None)
    return parts.venue(title, venue_kind, publisher)


def _is(entry: Fields, key: str, *schemes: str) -> bool:
    return str(entry.data.get(f"{key}Type")).lower() in schemes
