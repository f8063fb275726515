"""The first stage: one record becomes one resource, with all that there is to say about it."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Origin, Record, Resource
from scholarcat.sources.declarations import known_fields, unknown_fields
from scholarcat.sources.fields import Fields
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.source import Source, installed_sources


class Mapped(Struct, array_like=True, gc=False):
    resource: Resource
    remarks: list[Remark]
    unknown_fields: tuple[str, ...]
    rules: tuple[str, ...] = ()
    """Those of the user's own mapping that the record meets."""


def map_record(
    record: Record,
    own: OwnMapping | None = None,
    reader: Callable[[dict[str, Any], list[Remark]], Fields] = Fields,
) -> Mapped | Remark:
    """Map a record, or say why it has to be set aside."""
    source = installed_sources()[record.source]
    identity = source.identify(record)
    if identity is None:
        return Remark("error", Code.NO_IDENTIFIER, "", "the record has no valid identifier")
    fields = reader(prepared(record, own), list(record.remarks))
    resource = map_fields(fields, record, own)
    url, earlier = source.address(record), _earlier_versions(source, record)
    resource.origins = (Origin(source.name, source.label, source.rank, *identity, url, earlier),)
    if resource.withheld:
        return Mapped(resource, [], ())
    unknown = unknown_fields(fields.data, known_fields(source.declarations))
    if own and source.own_rules:
        unknown = tuple(name for name in unknown if name not in own.fields)
        possible = source.own_rules.possible(source.prepare(record.data))
        return Mapped(resource, fields.remarks, unknown, own.rules_among(possible))
    return Mapped(resource, fields.remarks, unknown)


def prepared(record: Record, own: OwnMapping | None) -> dict[str, Any]:
    """A record's data as its mapper reads it."""
    source = installed_sources()[record.source]
    data = source.prepare(record.data)
    return source.own_rules.prepare(data, own) if own and source.own_rules else data


def map_fields(fields: Fields, record: Record, own: OwnMapping | None) -> Resource:
    source = installed_sources()[record.source]
    resource = source.map(fields, record)
    if own and source.own_rules:
        return source.own_rules.complete(resource, fields, own)
    return resource


def _earlier_versions(source: Source, record: Record) -> tuple[str, ...]:
    if record.previous is None:
        return ()
    previous = source.identify(Record(record.source, record.previous, record.portal))
    return ((previous and previous.modified) or "",)
