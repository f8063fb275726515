"""Which package this is, which portal it lives on, and what a harvest must know of it."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.sources.portals import (
    Marks,
    Portals,
    is_uuid,
    path_segment,
    site_of,
    without_scheme,
)
from scholarcat.sources.source import Identity
from scholarcat.values.cleaning import clean_flag
from scholarcat.values.dates import clean_timestamp
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.references import digest
from scholarcat.values.settings import clean_address
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import clean_portal

_DATASET_PAGE = re.compile(r"(?i)(https?://[^?#]+)/(?:v?dataset|service)/([^/?#\s]+)(?:[/?#].*)?")
_LANGUAGE = r"(/[a-z]{2}([_-][A-Za-z]+)?)?"


def portal_of(record: Record) -> str | None:
    """The portal that the user named, or else the one that the package names."""
    if record.portal:
        return record.portal
    package = Fields(record.data, [])
    if page := package.one("ckan_url", clean_portal):
        return page.rpartition("/dataset/")[0] or None
    # Elsewhere than in the Leibniz Data Manager, `domain` can be a subject area.
    return package.one("domain", clean_portal) if "doi_publisher" in record.data else None


def package_id(record: Record) -> str | None:
    found = Fields(record.data, []).first_of(("id", "name"), verbatim)
    return found.lower() if found and is_uuid(found) else found


def package_page(record: Record) -> str | None:
    portal, key = portal_of(record), package_id(record)
    return f"{portal}/dataset/{path_segment(key)}" if portal and key else None


def identify(record: Record) -> Identity | None:
    key = package_id(record)
    if not key:
        return None
    modified = Fields(record.data, []).first_of(
        ("metadata_modified", "metadata_created"), clean_timestamp
    )
    portal = None if is_uuid(key) else portal_of(record)
    return Identity(f"{without_scheme(portal)}/dataset/{key}" if portal else key, modified)


def lineage(record: Record) -> str:
    """What tells two portals' packages apart when both have the same plain id."""
    if is_uuid(package_id(record) or "") or portal_of(record):
        return ""
    return digest(str(record.data.get("name")), str(record.data.get("metadata_created")))


def marks_of(record: Record) -> Marks:
    package, portal = Fields(record.data, []), portal_of(record)
    created, name = package.one("metadata_created", clean_timestamp), package.one("name", verbatim)
    return Marks(
        package_id(record) if package.one("id", verbatim) else None,
        site_of(portal) if portal else None,
        # Search indexes and exports round the fractions of a second.
        created[: len("2026-01-31T12:00:00")] if created else None,
        digest(name) if name else None,
    )


def _names(record: Record) -> tuple[str, str]:
    name = str(record.data.get("name") or "")
    return name, str(record.data.get("id") or name)


def _parse_page(text: str, portals: Iterable[str]) -> tuple[str, str] | None:
    """Under the address of a known portal, a dataset's page may lie in any language."""
    if not (page := _DATASET_PAGE.fullmatch(text)):
        return None
    try:
        site = clean_address(page[1])
    except ValueError:
        return None
    known = (each for each in portals if re.fullmatch(re.escape(each) + _LANGUAGE, site))
    name = unquote(page[2])
    return (name, max(known, key=len, default=site)) if name.isprintable() else None


PORTALS = Portals(marks_of, _names, lambda record: str(record.data.get("title")), _parse_page)


def reason_to_withhold(package: Fields) -> Remark | None:
    """Where a flag cannot be read, the package counts as not public."""
    if package.has("private") and package.one("private", clean_flag) is not False:
        return Remark("error", Code.NOT_PUBLIC, "private", "the package is private")
    # The search index has its own word for it, which `fl=` can bring out.
    if package.data.get("capacity") == "private":
        return Remark("error", Code.NOT_PUBLIC, "capacity", "the package is private")
    state = package.one("state", verbatim)
    if package.has("state") and (state or "").lower() != "active":
        return Remark("error", Code.NOT_PUBLIC, "state", "the package is not active", state or "")
    return None


def is_public(record: Record) -> bool:
    return reason_to_withhold(Fields(record.data, [])) is None


def stated_doi(package: Fields) -> str | None:
    return package.one("doi", clean_doi) or Fields(package.data, []).one("identifier", clean_doi)
