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
    data, rules = source.prepare(record.data), source.own_rules
    fields = reader(rules.prepare(data, own) if own and rules else data, list(record.remarks))
    resource = source.map(fields, record)
    if own and rules:
        resource = rules.complete(resource, fields, own)
    if not (resource.withheld or source.is_public(record)):
        resource.withheld = Remark("error", Code.NOT_PUBLIC, "", "the record is not public")
    url, earlier = source.address(record), _earlier_versions(source, record)
    rank = source.rank_of(record)
    resource.origins = (Origin(source.name, source.label, rank, *identity, url, earlier),)
    if resource.withheld:
        return Mapped(resource, [], ())
    unknown = unknown_fields(fields.data, known_fields(source.declarations))
    if own and rules:
        unknown = tuple(name for name in unknown if name not in own.fields)
        return Mapped(resource, fields.remarks, unknown, own.rules_among(rules.possible(data)))
    return Mapped(resource, fields.remarks, unknown)


def _earlier_versions(source: Source, record: Record) -> tuple[str, ...]:
    if record.previous is None:
        return ()
    previous = source.identify(Record(record.source, record.previous, record.portal))
    return ((previous and previous.modified) or "",)
