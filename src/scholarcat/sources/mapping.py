"""The first stage: one record becomes one resource, with all that there is to say about it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from scholarcat.base.secrets import without_keys
from scholarcat.model.citation import LISTED_IN
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Origin, Record, Resource
from scholarcat.sources.declarations import known_fields, unknown_fields
from scholarcat.sources.fields import Fields
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.source import Source, installed_sources
from scholarcat.values.text.plain import clean_name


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
    record = _without_keys(record)
    data, rules = source.prepare(record.data), source.own_rules
    fields = reader(rules.prepare(data, own) if own and rules else data, list(record.remarks))
    resource = source.map(fields, record)
    if own and rules:
        resource = rules.complete(resource, fields, own)
    if not (resource.withheld or source.is_public(record)):
        resource.withheld = Remark("error", Code.NOT_PUBLIC, "", "the record is not public")
    url, earlier = source.address(record), _earlier_versions(source, record)
    rank = source.rank_of(record)
    file = fields.one(LISTED_IN, clean_name) if source.stands_for else None
    resource.origins = (Origin(source.name, source.label, rank, *identity, url, earlier, file),)
    if resource.withheld:
        return Mapped(resource, [], ())
    unknown = unknown_fields(fields.data, known_fields(source.declarations))
    if own and rules:
        unknown = tuple(name for name in unknown if name not in own.fields)
        return Mapped(resource, fields.remarks, unknown, own.rules_among(rules.possible(data)))
    return Mapped(resource, fields.remarks, unknown)


def _without_keys(record: Record) -> Record:
    """Before anything is mapped, so that no text, finding or rule of the user's repeats one."""
    # One search of the whole spares most records the walk.
    with suppress(ValueError, TypeError):
        if all(without_keys(one) == one for one in _may_hold_keys(json.encode(record.data))):
            return record
    remarks = list(record.remarks)

    def cleaned(value: Any, path: str) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(one, f"{path}.{key}") for key, one in value.items()}
        if isinstance(value, list):
            return [cleaned(one, f"{path}[{at}]") for at, one in enumerate(value)]
        if not isinstance(value, str) or (text := without_keys(value)) == value:
            return value
        message = "An address holds a password or key, and is published without it."
        remarks.append(Remark("warning", Code.SECRET_IN_ADDRESS, path[1:], message))
        return text

    data = cleaned(record.data, "")
    return replace(record, data=data, remarks=tuple(remarks))


def _may_hold_keys(written: bytes) -> Iterator[str]:
    """Each run of text between quotation marks with the sign of a login or a parameter."""
    for sign in b"@=":
        end = 0
        while (found := written.find(sign, end)) >= 0:
            start, end = written.rfind(b'"', 0, found) + 1, written.index(b'"', found)
            yield written[start:end].decode()


def _earlier_versions(source: Source, record: Record) -> tuple[str, ...]:
    if record.previous is None:
        return ()
    previous = source.identify(Record(record.source, record.previous, record.portal))
    return ((previous and previous.modified) or "",)
