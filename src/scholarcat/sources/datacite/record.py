"""A DataCite record in either of its forms: the API's resource, or its attributes alone."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Identity
from scholarcat.values.dates import clean_timestamp
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.text.plain import clean_name

API = "https://api.datacite.org"

_LISTS_OF_A_WORK = frozenset({"titles", "creators", "types"})
# The schema's codes for a value that is unavailable, not yet assigned, and so on.
_NO_VALUE = re.compile(r"\(?:(?:unac|unal|unap|unas|unav|unkn|none|null|tba|etal)\)?", re.I)


def recognise(data: Mapping[str, Any]) -> bool:
    return _is_resource(data) or ("doi" in data and not _LISTS_OF_A_WORK.isdisjoint(data))


def _is_resource(data: Mapping[str, Any]) -> bool:
    return data.get("type") == "dois" and isinstance(data.get("attributes"), dict)


def attributes(data: dict[str, Any]) -> dict[str, Any]:
    """A resource's `id` stands in for a DOI that was not asked for."""
    return {"doi": data.get("id"), **data["attributes"]} if _is_resource(data) else data


def spell_field(record: Record, key: str) -> str:
    return f"attributes.{key}" if _is_resource(record.data) else key


def identify(record: Record) -> Identity | None:
    work = Fields(attributes(record.data), [])
    doi = work.one("doi", clean_doi)
    return Identity(doi, work.one("updated", clean_timestamp)) if doi else None


def own_doi(record: Record) -> str | None:
    identity = identify(record)
    return identity.id if identity else None


def address(record: Record) -> str:
    return f"{API}/dois/{quote(own_doi(record) or '')}"


def is_findable(record: Record) -> bool:
    """A repository's own export also has its drafts, and the DOIs that it has hidden."""
    return str(attributes(record.data).get("state") or "findable").lower() == "findable"


def is_copy(record: Record) -> bool:
    """Whether the DOI is another agency's. DataCite imports those that its own records cite."""
    work = attributes(record.data)
    client = Fields(record.data, []).child("relationships").child("client").child("data")
    return (
        str(work.get("agency") or "datacite").lower() != "datacite"
        or work.get("source") == "levriero"
        or str(client.data.get("id")).endswith(".citations")
    )


def is_no_value(text: str) -> bool:
    return ":" in text[:2] and bool(_NO_VALUE.fullmatch(text))


def clean_value(raw: object) -> str | None:
    """A name or the like, but not `(:unav)`."""
    text = clean_name(raw)
    return None if not text or is_no_value(text) else text
