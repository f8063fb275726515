"""Which package this is, and which portal it lives on."""

import re
from typing import NamedTuple
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Identity
from scholarcat.values.dates import clean_timestamp
from scholarcat.values.references import digest
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import clean_portal

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def path_segment(text: str) -> str:
    """An id as one segment of an IRI's path. Dots alone would be read as "this" or "parent"."""
    return quote(text, safe="") if text.strip(".") else digest(text)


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
    return Identity(f"{_site(portal)}/dataset/{key}" if portal else key, modified)


def dataset_reference(key: str, portal: str | None) -> str:
    """Only a UUID is unique beyond its portal."""
    if is_uuid(key) or not portal:
        return f"/dataset/{path_segment(key)}"
    return f"/dataset/{quote(_site(portal).replace('/', '~'), safe='')}/{path_segment(key)}"


def lineage(record: Record) -> str:
    """What tells two portals' packages apart when both have the same plain id."""
    if is_uuid(package_id(record) or "") or portal_of(record):
        return ""
    return digest(str(record.data.get("name")), str(record.data.get("metadata_created")))


def site_of(portal: str) -> str:
    """One spelling for all the usual ways to write a portal's address."""
    return re.sub(r"^www\.|:(?:80|443)(?=/|$)", "", _site(portal))


class Marks(NamedTuple):
    """What a package is recognised by, under whichever portal it is filed. None: not known."""

    key: str | None
    """Its id at the portal."""
    site: str | None
    created: str | None
    name: str | None
    """A digest, since marks outlast a purge."""

    def match(self, other: "Marks") -> bool:
        """Whether two records with one key, or with one name for lack of a key, are one package."""
        if (self.key == other.key and is_uuid(self.key or "")) or (
            self.site and self.site == other.site
        ):
            return True
        if self.created and other.created:
            return self.created == other.created
        if self.site and other.site and self.name and other.name:
            return self.name == other.name
        return True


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


def marks_in(id: str) -> Marks:
    """As much as a record's id tells."""
    site, _, key = id.rpartition("/dataset/")
    return Marks(key, site_of(f"https://{site}") if site else None, None, None)


def _site(portal: str) -> str:
    return portal.partition("://")[2].lower()
