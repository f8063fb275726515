"""Data portals: many sites run one program, and each gives out ids of its own.

So one dataset can be held several times: from its portal, from a mirror, and from a file that names
no portal. A DOI on a portal is only what somebody typed, and a dataset can be renamed or hidden.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.values.references import digest
from scholarcat.values.settings import clean_address

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Marks(NamedTuple):
    """What a dataset is recognised by, under whichever portal it is filed. None: not known."""

    key: str | None = None
    """Its id at the portal."""
    site: str | None = None
    created: str | None = None
    name: str | None = None
    """A digest, since marks outlast a purge."""

    def match(self, other: "Marks") -> bool:
        """Whether two records with one key, or with one name for lack of a key, are one dataset."""
        if (self.key == other.key and is_uuid(self.key or "")) or (
            self.site and self.site == other.site
        ):
            return True
        if self.created and other.created:
            return self.created == other.created
        if self.site and other.site and self.name and other.name:
            return self.name == other.name
        return True


class Portals(NamedTuple):
    """What a source says of its datasets, if many sites run it."""

    marks: Callable[[Record], Marks]
    names: Callable[[Record], tuple[str, str]]
    """The name in a dataset's address, and its id at the portal."""
    title: Callable[[Record], str]
    parse_page: Callable[[str, Iterable[str]], tuple[str, str] | None]
    """Given the portals in use, splits a dataset's address into its name and its portal."""


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def portal_root(text: str) -> str:
    """People also paste the address of a portal's API, or of its list of datasets."""
    return re.sub(r"(?<!/)/(api(/3)?(/action(/\w+)?)?|dataset)$", "", clean_address(text))


def without_scheme(portal: str) -> str:
    return portal.partition("://")[2].lower()


def site_of(portal: str) -> str:
    """One spelling for all the usual ways to write a portal's address."""
    return re.sub(r"^www\.|:(?:80|443)(?=/|$)", "", without_scheme(portal))


def path_segment(text: str) -> str:
    """An id as one segment of an IRI's path. Dots alone would be read as "this" or "parent"."""
    return quote(text, safe="") if text.strip(".") else digest(text)


def dataset_reference(key: str, portal: str | None = None) -> str:
    """Only a UUID is unique beyond its portal."""
    if is_uuid(key) or not portal:
        return f"/dataset/{path_segment(key)}"
    site = quote(without_scheme(portal).replace("/", "~"), safe="")
    return f"/dataset/{site}/{path_segment(key)}"
