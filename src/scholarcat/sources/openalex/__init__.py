"""Works from OpenAlex's API and snapshots, of every vintage since 2021."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.sources.openalex.ids import (
    author_names,
    has_fewer_authors,
    own_doi,
    short_id,
    work_doi,
    work_id,
)
from scholarcat.sources.openalex.snapshots import SNAPSHOT
from scholarcat.sources.openalex.work import map_work, updated
from scholarcat.sources.source import Envelope, Identity, Source, Unusable
from scholarcat.values.identifiers import OPENALEX

_WORK_ID = re.compile(r"(?i:https?://openalex\.org/w)[0-9]+|W[0-9]+")
_WORK_FIELDS = frozenset(
    {"authorships", "open_access", "publication_year", "primary_location", "display_name", "title"}
)


def _recognise(data: Mapping[str, Any]) -> bool:
    ids = data.get("ids")
    stated = data.get("id") or (ids.get("openalex") if isinstance(ids, dict) else None)
    if stated:
        return isinstance(stated, str) and _WORK_ID.fullmatch(stated.strip()) is not None
    # `select=` can leave the id out.
    return str(data.get("doi")).startswith("https://doi.org/") and not _WORK_FIELDS.isdisjoint(data)


def _identify(record: Record) -> Identity | None:
    work = Fields(record.data, [])
    key = (work_id(work) or "").removeprefix(OPENALEX) or work_doi(work)
    return Identity(key, updated(work)) if key else None


def _address(record: Record) -> str | None:
    iri = work_id(Fields(record.data, []))
    return iri and f"https://api.openalex.org/works/{iri.removeprefix(OPENALEX)}"


def _parse_id(text: str) -> str | None:
    id = short_id(text)
    return id if id and id.startswith("W") else None


def _problem(answer: dict[str, Any]) -> Unusable | None:
    if answer.get("group_by") and not answer.get("results"):
        return Unusable("is an OpenAlex group_by answer, which holds counts and no works")
    return None


SOURCE = Source(
    name="openalex",
    label="OpenAlex",
    rank=2,
    recognise=_recognise,
    identify=_identify,
    map=lambda work, _record: map_work(work),
    declarations=Path(__file__).with_name("fields.toml"),
    address=_address,
    noun="an OpenAlex work",
    envelope=Envelope(("results",), _problem),
    snapshot=SNAPSHOT,
    parse_id=_parse_id,
    reference=lambda id: OPENALEX + id,
    doi=own_doi,
    is_abridged=has_fewer_authors,
    author_names=author_names,
    harvester=f"{__name__}.harvest:OpenAlex",
)
