"""The licence and terms of a package or a file."""

import re

from scholarcat.model.resource import Licence
from scholarcat.sources.ckan.extras import one_text
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import licence
from scholarcat.values.licences import find_licence
from scholarcat.values.tables import Entry
from scholarcat.values.text.plain import clean_name, clean_paragraphs
from scholarcat.values.urls import clean_url, is_url

LICENCE_FIELDS = ("license_url", "license_id", "license_title", "license", "license_link")
_TERMS_FIELDS = ("rights", "license_other", "terms_of_usage", "access_constraints", "licence")
_IN_BRACKETS = re.compile(r"\(([^()]+)\)$")
_SAYS_NOTHING = re.compile(r"not ?specified|^other$|^other licen[sc]e specified$", re.IGNORECASE)


def map_licence(fields: Fields) -> Licence | None:
    """A well-known licence, the most exact that any field names; else a linked document."""
    spellings = [one_text(fields, key, clean_name) for key in LICENCE_FIELDS if key in fields.data]
    if known := present(_well_known(spelling) for spelling in spellings if spelling):
        return licence(min(known, key=lambda entry: "version not stated" in entry.label).iri)
    linked = [key for key in LICENCE_FIELDS if key == "license_url" or is_url(fields.data.get(key))]
    url = fields.first_of(linked, clean_url)
    title = _title(fields)
    return licence(url, None if is_url(title) else title) if url else None


def _well_known(spelling: str) -> Entry | None:
    abbreviation = _IN_BRACKETS.search(spelling)
    return find_licence(spelling) or (find_licence(abbreviation[1]) if abbreviation else None)


def _title(fields: Fields) -> str | None:
    title = one_text(
        fields, fields.first_stated("license_title", "license", "license_id"), clean_name
    )
    return None if not title or _SAYS_NOTHING.search(title) else title


def map_rights(package: Fields, *, has_licence: bool) -> tuple[str, ...]:
    """Terms in words, among them a licence that has a name and no address."""
    terms = [
        one_text(package, key, clean_paragraphs) for key in _TERMS_FIELDS if key in package.data
    ]
    worded = one_text(package, "license", clean_paragraphs)
    if worded and not (is_url(worded) or _well_known(worded) or _SAYS_NOTHING.search(worded)):
        terms.append(worded)
    if has_licence:
        return present(terms)
    message = "The package names no licence that can be linked to."
    package.remark(
        "info", "no-licence", "license_id", message, package.data.get("license_id") or ""
    )
    return present((_title(package), *terms))
