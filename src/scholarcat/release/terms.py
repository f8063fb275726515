"""Where the search index keeps each value of a facet: what its writer and its readers agree on.

A term's id starts with hashes of its facet and its key. So the table needs no index, which would
be as large as the table itself.
"""

import re
import zlib
from typing import NamedTuple

from scholarcat.release.selection import FACETS

OF_FACET = "id BETWEEN ?1 AND ?2 AND facet = ?3"
OF_KEY = f"{OF_FACET} AND key = ?4"
ADD_TERM = """
    INSERT INTO term
    SELECT coalesce(max(id) + 1, ?1), ?3, ?4, ?5, ?6, ?7 FROM term WHERE id BETWEEN ?1 AND ?2
"""
"""It takes the parameters of the key, and then the value, the label and the works."""

_SCHEME = re.compile(r"^https?://(www\.)?")


class Term(NamedTuple):
    facet: str
    key: str
    value: str
    label: str

    @classmethod
    def of(cls, facet: str, value: str, label: str = "") -> "Term":
        shown = label or FACETS[facet].labels.get(value) or _SCHEME.sub("", value)
        return cls(facet, key_of(facet, value, label), value, shown)


def key_of(facet: str, value: str, label: str) -> str:
    """Values with one key mean the same: topics of one name, and spellings of one address."""
    if facet == "topic":
        return " ".join(label.casefold().replace("-", " ").split()) or value
    return _SCHEME.sub("", value).rstrip("/").lower() if facet == "licence" else value


def of_facet(facet: str) -> tuple[int, int, str]:
    """The parameters of `OF_FACET`."""
    first = zlib.crc32(facet.encode()) % 2**15 << 48
    return first, first + 2**48 - 1, facet


def of_key(facet: str, key: str) -> tuple[int, int, str, str]:
    """The parameters of `OF_KEY`."""
    first = of_facet(facet)[0] + (zlib.crc32(key.encode()) << 16)
    return first, first + 2**16 - 1, facet, key
