"""The few things that harvesting reads from a raw record: what it is, and what it leads to."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from scholarcat.model.resource import Record
from scholarcat.sources.parts import relation_named
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import DOI, clean_doi, clean_openalex_id

LISTED_AUTHORS = 100
"""OpenAlex's lists give no more authorships than this."""

PLACEHOLDER_KEYS = frozenset(
    {"W4285719527", "A9999999999", "A5317838346", "S4317411217", "I4389424196"}
)
"""OpenAlex's stand-ins for what is deleted or unidentified. Merged into one, an id is gone."""


_ARXIV_PAGE = re.compile(
    r"(?i)https?://(?:www\.)?arxiv\.org/(?:abs|pdf)/(\d{4}\.\d{4,5}|[a-z-]+/\d{7})"
)


def lenient(clean: Callable[[str], str | None], raw: object) -> str | None:
    """Clean a value, or pass over it: reporting bad values is the mappers' job."""
    try:
        return clean(raw) if isinstance(raw, str) else None
    except BadValueError:
        return None


def openalex_id(raw: object) -> str | None:
    """The short form, such as `W123`."""
    iri = lenient(clean_openalex_id, raw)
    return iri.rpartition("/")[2] if iri else None


def own_doi(record: Record) -> str | None:
    if record.source == "ckan":
        return lenient(clean_doi, _package_field(record.data, "doi"))
    doi = record.data.get("DOI" if record.source == "crossref" else "doi")
    # OpenAlex puts the resolver in front of a DOI without encoding it, so `%` and `#` belong.
    return lenient(clean_doi, doi.removeprefix(DOI) if isinstance(doi, str) else doi)


def linked_dois(record: Record) -> set[str]:
    """The DOIs worth looking up: the record's own, and those of the papers behind a dataset."""
    if record.source == "ckan" and not is_public(record.data):
        return set()
    return {doi for doi in (own_doi(record), *paper_dois(record)) if doi}


def paper_dois(record: Record) -> set[str]:
    """The papers that describe a public CKAN package."""
    if record.source != "ckan" or not is_public(record.data):
        return set()
    stated = _package_field(record.data, "defined_in")
    links = list(stated) if isinstance(stated, list) else [stated]
    links += (
        entry.get("identifier")
        for entry in _objects(_package_field(record.data, "related_identifiers"))
        if relation_named(str(entry.get("relation_type"))) == "described-by"
    )
    return {doi for doi in map(paper_doi, links) if doi}


def paper_doi(link: object) -> str | None:
    if isinstance(link, str) and (page := _ARXIV_PAGE.match(link.strip())):
        return f"10.48550/arxiv.{page[1].lower()}"
    return lenient(clean_doi, link)


def _package_field(package: Mapping[str, Any], key: str) -> object:
    extras = package.get("extras")
    if isinstance(extras, dict):
        return package.get(key) or extras.get(key)
    values = (extra.get("value") for extra in _objects(extras) if extra.get("key") == key)
    return package.get(key) or next(values, None)


def is_public(package: Mapping[str, Any]) -> bool:
    active = str(package.get("state") or "active").lower() == "active"
    return active and str(package.get("private")).lower() not in ("true", "1")


def authorships(record: Record) -> list[dict[str, Any]]:
    return _objects(record.data.get("authorships")) if record.source == "openalex" else []


def may_lack_authors(record: Record) -> bool:
    """Whether this could be a copy from one of OpenAlex's lists, with its authors cut."""
    count = len(authorships(record))
    flagged = record.data.get("is_authors_truncated") is True
    return count == LISTED_AUTHORS or (flagged and count < LISTED_AUTHORS)


def author_names(record: Record) -> dict[str, str]:
    """The names of a work's OpenAlex authors in lower case, by id."""
    names = {}
    for author in _objects([authorship.get("author") for authorship in authorships(record)]):
        id = openalex_id(author.get("id"))
        if id and id not in PLACEHOLDER_KEYS:
            names[id] = " ".join(re.findall(r"\w+", str(author.get("display_name") or "").lower()))
    return names


def _objects(values: object) -> list[dict[str, Any]]:
    return [each for each in values if isinstance(each, dict)] if isinstance(values, list) else []
