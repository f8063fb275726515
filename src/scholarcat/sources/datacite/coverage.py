"""When a DataCite record was made, and which subjects, places and periods it covers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from scholarcat.model.resource import Concept, Period, Place, Resource, Text
from scholarcat.sources.datacite.record import clean_value, is_no_value
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import local_concept, period
from scholarcat.values.cleaning import BadValueError, stated
from scholarcat.values.dates import clean_date
from scholarcat.values.geometry import bounding_box, clean_geometry, clean_latitude, clean_longitude
from scholarcat.values.languages import clean_language_tag
from scholarcat.values.urls import clean_url

_DATE_TYPES = frozenset(
    {"Issued", "Available", "Created", "Updated", "Accepted", "Withdrawn", "Collected", "Coverage"}
)


def add_dates(resource: Resource, work: Fields, as_of: str | None) -> None:
    periods: dict[str, list[Period]] = defaultdict(list)
    for entry in work.each("dates"):
        kind = str(entry.data.get("dateType"))
        if kind in _DATE_TYPES and (found := entry.one("date", _clean_period)):
            periods[kind].append(found)

    def dates(kind: str) -> list[str]:
        return [one.start or one.end or "" for one in periods[kind]]

    year = work.one("publicationYear", _clean_bound)
    resource.issued = _issued(dates("Issued"), year)
    resource.created = min(dates("Created"), default=None)
    resource.modified = max(dates("Updated"), default=None)
    resource.accepted = min(dates("Accepted"), default=None)
    resource.version_notes = max((f"Withdrawn: {day}" for day in dates("Withdrawn")), default=None)
    resource.periods = present(periods["Collected"] + periods["Coverage"])
    # An embargo is judged by the record's own dates, never by the clock, so that every run agrees.
    now = as_of or max((*dates("Issued"), *dates("Updated"), year or ""))
    resource.may_be_closed = any(date[: len(now)] > now for date in dates("Available"))


def _issued(dates: list[str], year: str | None) -> str | None:
    """Repositories also call the day of deposit `Issued`. The year of publication tells which."""
    fitting = [date for date in dates if year and date.startswith(year)] or dates
    fullest = max(map(len, fitting), default=0)
    return min((date for date in fitting if len(date) == fullest), default=year)


def _clean_period(raw: object) -> Period | None:
    """`2019/2021`, which may be open at one end, or one date for its whole length."""
    bounds = stated(raw).split("/")
    if len(bounds) != 2 or any(0 < len(bound) <= 2 and bound.isdecimal() for bound in bounds):
        bounds = [stated(raw)]
    return period(_clean_bound(bounds[0]), _clean_bound(bounds[-1]))


def _clean_bound(raw: object) -> str | None:
    text = stated(raw)
    return None if text == ".." or is_no_value(text) else clean_date(text)


def tagged(entry: Fields, text: str) -> Text:
    """A text in the language that its entry names."""
    return Text(text, (entry.has("lang") and entry.one("lang", clean_language_tag)) or "")


def map_subjects(work: Fields) -> tuple[tuple[Text, ...], tuple[Concept, ...]]:
    """Free keywords, and the terms that come from a vocabulary."""
    keywords, concepts = [], []
    for entry in work.each("subjects"):
        if not (name := entry.one("subject", clean_value)):
            continue
        scheme = str(entry.data.get("subjectScheme") or "keyword").lower()
        if entry.has("valueUri") or not scheme.startswith("keyword"):
            concepts.append(local_concept(name, entry.one("valueUri", _clean_term)))
        else:
            keywords.append(tagged(entry, name))
    return present(keywords), present(concepts)


def _clean_term(raw: object) -> str | None:
    """The fields of science all give the address of the one document that lists them."""
    url = clean_url(raw)
    return None if not url or url.endswith(".pdf") else url


def map_places(work: Fields) -> tuple[Place, ...]:
    return present(map(_place, work.each("geoLocations")))


def _place(entry: Fields) -> Place | None:
    name = entry.one("geoLocationPlace", clean_value)
    point = entry.one("geoLocationPoint", _clean_point)
    outline = entry.one("geoLocationPolygon", _clean_polygons) or point or Place()
    box = _box(entry.child("geoLocationBox")) or outline.box
    is_stated = name or outline.geometry or box
    return Place(name=name, geometry=outline.geometry, box=box) if is_stated else None


def _box(box: Fields) -> str | None:
    west, east = (box.one(f"{side}BoundLongitude", clean_longitude) for side in ("west", "east"))
    south, north = (box.one(f"{side}BoundLatitude", clean_latitude) for side in ("south", "north"))
    if west is None or south is None or east is None or north is None:
        return None
    return bounding_box(west, south, east, north)


def _clean_point(raw: object) -> Place | None:
    return _outline("Point", _position(raw)) if raw else None


def _clean_polygons(raw: object) -> Place | None:
    """A list of corners, or a list of such lists."""
    if not raw:
        return None
    if not isinstance(raw, list):
        raise BadValueError("is not a list of points")
    if not isinstance(raw[0], list):
        return _outline("Polygon", [list(_ring(raw))])
    return _outline("MultiPolygon", [[list(_ring(corners))] for corners in raw])


def _ring(entries: object) -> Iterator[list[object]]:
    corners = [
        _position(entry["polygonPoint"])
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict) and "polygonPoint" in entry
    ]
    if len(corners) < 3:
        raise BadValueError("is a polygon with fewer than three corners")
    yield from corners
    if corners[0] != corners[-1]:
        yield corners[0]


def _position(point: object) -> list[object]:
    if not isinstance(point, dict):
        raise BadValueError("is not a point with a longitude and a latitude")
    return [point.get("pointLongitude"), point.get("pointLatitude")]


def _outline(shape: str, coordinates: list[Any]) -> Place | None:
    extent = clean_geometry({"type": shape, "coordinates": coordinates})
    return extent and Place(geometry=extent.geojson, box=extent.box)
