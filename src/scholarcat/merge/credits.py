"""Which records gave each part of a merged resource, at a cost that every build can afford."""

from collections.abc import Iterator, Sequence

from scholarcat.model.resource import Resource

_GIVEN_BY_ALL = frozenset({"contributions", "files", "funding"})
"""The merge completes their items from every record."""


def credits(resource: Resource, records: Sequence[Resource]) -> Iterator[tuple[str, str, str]]:
    """(attribute, source, record id). Nothing for one record, which gave everything."""
    if len(resource.origins) < 2:
        return
    by_origin = {record.origins[0]: record for record in records}
    merged = [by_origin[origin] for origin in resource.origins]
    for attribute in Resource.__struct_fields__:
        if getattr(resource, attribute):
            for record in _givers(attribute, getattr(resource, attribute), merged):
                yield attribute, record.origins[0].source, record.origins[0].id


def _givers(attribute: str, value: object, records: list[Resource]) -> list[Resource]:
    offering = [record for record in records if getattr(record, attribute)]
    if attribute in _GIVEN_BY_ALL:
        return offering
    if isinstance(value, tuple):
        items = set(value)
        return [one for one in offering if items.intersection(getattr(one, attribute))] or offering
    return [one for one in offering if getattr(one, attribute) == value] or offering
