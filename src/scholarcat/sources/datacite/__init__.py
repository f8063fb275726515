"""Research data, software and texts from DataCite's REST API, data files and XML."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scholarcat.sources.datacite import record
from scholarcat.sources.datacite.links import papers
from scholarcat.sources.datacite.work import map_work
from scholarcat.sources.datacite.xml import XML
from scholarcat.sources.source import Envelope, Snapshot, Source, Survey, Unusable, service_error
from scholarcat.values.identifiers import doi_iri

_STATE_LIST = re.compile(r"(?:^|/)(?:updated_[0-9-]{7}/)?[0-9]{4}-[0-9]{2}\.csv\.gz$")
_PART = re.compile(r"(?:^|/)part_[0-9]+\.jsonl\.gz$")


def _problem(answer: dict[str, Any]) -> Unusable | None:
    errors = answer.get("errors")
    listed = [one for one in errors if isinstance(one, dict)] if isinstance(errors, list) else []
    return service_error(*(one.get("title") for one in listed)) if listed else None


def _survey(names: list[str], _content: Callable[[str], bytes]) -> Survey:
    """Beside each month's records, the data file has a table that only repeats their states."""
    if any(map(_PART.search, names)):
        names = [name for name in names if not _STATE_LIST.search(name)]
    return Survey(names, [])


SOURCE = Source(
    name="datacite",
    label="DataCite",
    # Ahead of a portal too: its package is only believed to have the DOI.
    rank=-1,
    is_copy=record.is_copy,
    recognise=record.recognise,
    identify=record.identify,
    map=map_work,
    declarations=Path(__file__).with_name("fields.toml"),
    address=record.address,
    prepare=record.attributes,
    spell_field=record.spell_field,
    noun="a DataCite record",
    envelope=Envelope(("data",), _problem),
    documents=(XML,),
    snapshot=Snapshot(_survey, lambda _path: False, lambda _stream, _name: ()),
    reference=doi_iri,
    ids_are_dois=True,
    doi=record.own_doi,
    papers=papers,
    is_public=record.is_findable,
    harvester=f"{__name__}.harvest:DataCite",
)
