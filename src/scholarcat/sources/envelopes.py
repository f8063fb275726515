"""Finding the records in what the services send, and saying what it is when there are none."""

from collections.abc import Iterator
from typing import Any

from scholarcat.inputs.other_formats import other_json_format
from scholarcat.model.findings import excerpt
from scholarcat.model.resource import Record
from scholarcat.sources.source import Source, Unusable, installed_sources, one_of, service_error


def envelope_keys() -> tuple[str, ...]:
    return tuple(key for source in installed_sources().values() for key in source.envelope.keys)


def unwrap(value: Any, portal: str | None) -> Iterator[Record | Unusable]:
    """The records in a parsed value. A list of no results gives nothing."""
    if isinstance(value, list):
        for item in value:
            yield from unwrap(item, portal)
    elif not isinstance(value, dict):
        yield _not_a_record(f": {excerpt(value)[:80]}")
    elif source := _recognise(value):
        yield Record(source.name, value, portal if source.has_portals else None)
    elif problem := _problem(value):
        yield problem
    elif (contents := _inside(value)) is not None:
        yield from unwrap(contents, portal)
    elif named := other_json_format(value):
        yield Unusable(named)
    else:
        yield _not_a_record(f" (its fields: {excerpt(', '.join(list(value)[:6]))})")


def _recognise(value: dict[str, Any]) -> Source | None:
    return next((one for one in installed_sources().values() if one.recognise(value)), None)


def _problem(answer: dict[str, Any]) -> Unusable | None:
    for source in installed_sources().values():
        if problem := source.envelope.problem(answer):
            return problem
    return service_error(answer["error"], answer.get("message")) if answer.get("error") else None


def _inside(answer: dict[str, Any]) -> Any:
    for source in installed_sources().values():
        if (contents := source.envelope.contents(answer)) is not None:
            return contents
    members = map(answer.get, envelope_keys())
    return next((member for member in members if isinstance(member, list | dict)), None)


def _not_a_record(detail: str) -> Unusable:
    nouns = [source.noun for source in installed_sources().values() if source.noun]
    return Unusable(f"is not {one_of(nouns)}{detail}")
