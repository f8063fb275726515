"""What changed from one version of a record to the next, in words."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from scholarcat.curation.explain.holdings import Holdings
from scholarcat.curation.explain.leaves import leaves, plain
from scholarcat.curation.explain.tracing import trace
from scholarcat.ledger.ledger import Key
from scholarcat.model.attributes import MEANINGS
from scholarcat.model.findings import excerpt
from scholarcat.model.resource import Resource

# These follow from the DOI, or change with every version.
_UNSAID = ("ids", "modified")
_KEYS: dict[str, Callable[[Any], Hashable]] = {
    "files": lambda file: file.key,
    "contributions": lambda one: (one.role, one.agent.name),
    "subjects": lambda concept: concept.ids[0],
}
_SINGLE = ("titles", "descriptions", "citation_counts")
_TOO_LONG_TO_QUOTE = ("abstract", "descriptions")
_MOST_FIELDS = 8


class _Mapped(NamedTuple):
    data: dict[str, Any]
    resource: Resource | None
    """None if it cannot be mapped."""


class Change(Struct, frozen=True, kw_only=True):
    source: str
    record: str
    date: str
    """When the source made this version or, if it does not say, when we stored it."""
    stored: str
    what: tuple[str, ...]


def history(holdings: Holdings, key: Key, *, is_discreet: bool) -> Iterator[Change]:
    """Of one record, the oldest change first. A discreet history quotes no value."""
    older = None
    for record, modified, stored in holdings.ledger.versions(*key):
        traced = trace(record, holdings.options.mapping)
        newer = _Mapped(record.data, traced.resource if traced else None)
        if older is None:
            what = ["the earliest stored version"]
        else:
            what = ["the record changed"] if is_discreet else _differences(older, newer)
        date = modified or stored
        yield Change(source=key[0], record=key[1], date=date, stored=stored, what=tuple(what))
        older = newer


def _differences(older: _Mapped, newer: _Mapped) -> list[str]:
    old, new = older.resource, newer.resource
    if not old or not new:
        return ["the record changed"]
    if new.withheld:
        return [f"the record was withheld: {new.withheld.message}"]
    if old.withheld:
        return ["the record became public"]
    said = [
        words
        for attribute, meaning in MEANINGS[Resource].items()
        if attribute not in _UNSAID and getattr(old, attribute) != getattr(new, attribute)
        for words in _in_words(attribute, meaning.label, old, new)
    ]
    return said or [_raw_difference(older.data, newer.data)]


def _in_words(attribute: str, word: str, old: Resource, new: Resource) -> Iterator[str]:
    before, after = getattr(old, attribute), getattr(new, attribute)
    if attribute == "doi" and not before:
        yield f"the DOI {after} was published"
    elif attribute == "retracted":
        yield "the work was retracted" if after else "the retraction was taken back"
    elif isinstance(before, tuple) and not (
        attribute in _SINGLE and len(before) == len(after) == 1
    ):
        yield from _list_in_words(attribute, word, before, after)
    elif not after:
        yield f"the {word} was removed"
    elif attribute in _TOO_LONG_TO_QUOTE:
        yield f"the {word} {'changed' if before else 'was added'}"
    elif not before:
        yield f"the {word} was set to {_quoted(after)}"
    elif _quoted(before) != _quoted(after):
        yield f"the {word} changed from {_quoted(before)} to {_quoted(after)}"
    elif attribute != "citation_counts":
        yield f"details of the {word} changed"


def _quoted(value: Any) -> str:
    part = value[0] if isinstance(value, tuple) else value
    return f'"{excerpt(getattr(part, "name", "") or plain(next(leaves(part)).value))}"'


def _list_in_words(
    attribute: str, word: str, before: tuple[Any, ...], after: tuple[Any, ...]
) -> Iterator[str]:
    key: Callable[[Any], Hashable] = _KEYS.get(attribute, lambda item: item)
    old, new = (
        {key(item): item for item in items if getattr(item, "scheme", "") != "doi"}
        for items in (before, after)
    )
    counts = {
        "added": len(new.keys() - old.keys()),
        "removed": len(old.keys() - new.keys()),
        "changed": sum(old[one] != new[one] for one in old.keys() & new.keys()),
    }
    for verb, number in counts.items():
        if number:
            yield f"one {word} was {verb}" if number == 1 else f"{number} {word}s were {verb}"
    if attribute == "contributions" and old == new and list(old) != list(new):
        yield "the contributors were reordered"


def _raw_difference(old: dict[str, Any], new: dict[str, Any]) -> str:
    fields = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    more = f" and {len(fields) - _MOST_FIELDS} more" if len(fields) > _MOST_FIELDS else ""
    changed = f" ({', '.join(fields[:_MOST_FIELDS])}{more})" if fields else ""
    return f"nothing changed but dates and what is not published{changed}"
