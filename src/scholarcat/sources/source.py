"""What a source must provide, and the registry of installed sources."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from scholarcat.model.resource import Record, Resource
from scholarcat.sources.fields import Fields


class Identity(NamedTuple):
    """Which record this is at its source, and which version of it."""

    id: str
    modified: str | None
    """A UTC timestamp or a date; compare with `values.dates.chronological`."""


@dataclass(frozen=True)
class Source:
    name: str
    label: str
    rank: int
    """The source with the lowest rank leads when records are merged."""
    recognise: Callable[[Mapping[str, Any]], bool]
    identify: Callable[[Record], Identity | None]
    map: Callable[[Fields, Record], Resource]
    declarations: Path
    """A TOML file that says what becomes of each field."""
    address: Callable[[Record], str | None]
    """Where the source shows the record."""
    prepare: Callable[[dict[str, Any]], dict[str, Any]] = lambda data: data
    """Reshapes a record's data before it is mapped and its fields are accounted for."""


@cache
def installed_sources() -> dict[str, Source]:
    sources: list[Source] = [entry.load() for entry in entry_points(group="scholarcat.sources")]
    return {source.name: source for source in sorted(sources, key=lambda source: source.name)}
