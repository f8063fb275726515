"""The identifiers in an OpenAlex work, and what a harvest must know of its authors."""

import re

from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.values.cleaning import lenient, stated
from scholarcat.values.identifiers import DOI, OPENALEX, clean_doi, clean_openalex_id

LISTED_AUTHORS = 100
"""OpenAlex's lists give no more authorships than this."""

PLACEHOLDER_KEYS = frozenset(
    {"W4285719527", "A9999999999", "A5317838346", "S4317411217", "I4389424196"}
)
"""OpenAlex's stand-ins for what is deleted or unidentified. Merged into one, an id is gone."""
PLACEHOLDER_IDS = frozenset(OPENALEX + key for key in PLACEHOLDER_KEYS)


def clean_real_id(raw: object) -> str | None:
    """An OpenAlex id that identifies something."""
    iri = clean_openalex_id(raw)
    return None if iri in PLACEHOLDER_IDS else iri


def clean_unencoded_doi(raw: object) -> str | None:
    """OpenAlex puts the resolver in front of a DOI without encoding it, so `%` is a `%`."""
    return clean_doi(stated(raw).removeprefix(DOI))


def work_id(work: Fields) -> str | None:
    return work.one("id", clean_openalex_id) or work.child("ids").one("openalex", clean_openalex_id)


def work_doi(work: Fields) -> str | None:
    return work.one("doi", clean_unencoded_doi) or work.child("ids").one("doi", clean_unencoded_doi)


def short_id(raw: object) -> str | None:
    """Such as `W123`."""
    iri = lenient(clean_openalex_id, raw)
    return iri.removeprefix(OPENALEX) if iri else None


def own_doi(record: Record) -> str | None:
    return work_doi(Fields(record.data, []))


def _authorships(record: Record) -> list[Fields]:
    return Fields(record.data, []).each("authorships")


def may_lack_authors(record: Record) -> bool:
    """Whether this could be a copy from one of OpenAlex's lists, with its authors cut."""
    count = len(_authorships(record))
    flagged = record.data.get("is_authors_truncated") is True
    return count == LISTED_AUTHORS or (flagged and count < LISTED_AUTHORS)


def has_fewer_authors(copy: Record, held: Record, is_from_file: bool) -> bool:
    # A harvest fetches a doubtful list again, so what it brings is whole unless marked as cut.
    is_doubtful = is_from_file or bool(copy.data.get("is_authors_truncated"))
    is_shorter = len(_authorships(copy)) < len(_authorships(held))
    return is_doubtful and is_shorter and may_lack_authors(copy)


def author_names(record: Record) -> dict[str, str]:
    names = {}
    for author in (authorship.child("author").data for authorship in _authorships(record)):
        id = short_id(author.get("id"))
        if id and id not in PLACEHOLDER_KEYS:
            names[id] = " ".join(re.findall(r"\w+", str(author.get("display_name") or "").lower()))
    return names
