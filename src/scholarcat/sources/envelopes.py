"""Finding the records in what the services send, and saying what it is when there are none."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from scholarcat.model.resource import Record
from scholarcat.sources.fields import excerpt
from scholarcat.sources.source import installed_sources

ENVELOPE_KEYS = ("message", "result", "results", "items", "activities")
NOT_A_RECORD = "is not a Crossref work, an OpenAlex work or a CKAN package"


class Unusable(NamedTuple):
    problem: str
    """Completes the sentence "The record …"."""


def unwrap(value: Any, portal: str | None) -> Iterator[Record | Unusable]:
    """The records in a parsed value. A list of no results gives nothing."""
    if isinstance(value, list):
        for item in value:
            yield from unwrap(item, portal)
    elif not isinstance(value, dict):
        yield Unusable(f"{NOT_A_RECORD}: {excerpt(value)[:80]}")
    elif source := _recognise(value):
        yield Record(source, value, portal if source == "ckan" else None)
    elif problem := _refusal(value):
        yield Unusable(problem)
    elif (payload := _payload(value)) is not None:
        yield from unwrap(payload, portal)
    else:
        yield Unusable(f"{NOT_A_RECORD} (its fields: {excerpt(', '.join(list(value)[:6]))})")


def _recognise(value: dict[str, Any]) -> str | None:
    sources = installed_sources().values()
    return next((source.name for source in sources if source.recognise(value)), None)


def _refusal(value: dict[str, Any]) -> str | None:
    if value.get("error") or value.get("success") is False or value.get("status") == "failed":
        details = " ".join(_messages([value.get("error"), value.get("message")]))
        return f"is an error message from the service: {excerpt(details)}"
    kind = value.get("message-type")
    if kind not in (None, "work", "work-list"):
        return f"is a Crossref answer of the type {excerpt(kind)}, which holds no works"
    if value.get("group_by") and not value.get("results"):
        return "is an OpenAlex group_by answer, which holds counts and no works"
    return None


def _messages(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, dict):
        yield from _messages([value.get("__type"), value.get("message")])


def _payload(value: dict[str, Any]) -> Any:
    if "activity_type" in value and isinstance(data := value.get("data"), dict):
        package = data.get("package")
        # The copy in a deletion's activity can predate the deletion.
        if value["activity_type"] == "deleted package" and isinstance(package, dict):
            return {**package, "state": "deleted"}
        return package
    return next(
        (value[key] for key in ENVELOPE_KEYS if isinstance(value.get(key), list | dict)), None
    )
