"""What a package is about: its tags, groups and themes, and the places and periods it covers."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import Concept, Period, Place, Text
from scholarcat.sources.ckan.extras import decode, is_by_language, listed, one_text, texts
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import clean_period, local_concept, period, untagged
from scholarcat.values.cleaning import BadValueError, stated
from scholarcat.values.dates import clean_bound
from scholarcat.values.geometry import (
    bounding_box,
    box_of_text,
    clean_geometry,
    clean_latitude,
    clean_longitude,
)
from scholarcat.values.languages import find_country
from scholarcat.values.tables import EU, find_theme
from scholarcat.values.text.plain import clean_name
from scholarcat.values.urls import clean_url, is_url

_CATEGORIES = ("theme", "theme-primary", "theme-secondary", "subject", "topic_category", "category")
_LABELS = ("title", "display_name", "subject_area_name", "label", "name")

_PLACES = (
    "spatial",
    "spatial_uri",
    "spatial_text",
    "spatial_info",
    "spatial_bbox",
    "spatial_coverage",
    "geographic_coverage",
)
_PLACE_PARTS = frozenset({"uri", "text", "label", "name", "geom", "bbox", "centroid"})
_SIDES = {
    "bbox-west-long": clean_longitude,
    "bbox-south-lat": clean_latitude,
    "bbox-east-long": clean_longitude,
    "bbox-north-lat": clean_latitude,
}
_BOUNDS = (
    ("temporal_start", "temporal_end"),
    ("temporal_coverage-from", "temporal_coverage-to"),
    ("temporal_coverage_from", "temporal_coverage_to"),
    ("time_period_coverage_start", "time_period_coverage_end"),
    ("time_period_from", "time_period_to"),
    ("start_date", "end_date"),
    ("start", "end"),
)
# Inside an object that is a period, as in `startDate`, `dcat:endDate` or `time:hasBeginning`.
_START_KEY = re.compile(
    r"(?:.*[:_ -]|has)?(?:start|begin|beginning|from)[_ -]?(?:date|time)?", re.I
)
_END_KEY = re.compile(r"(?:.*[:_ -]|has)?(?:end|stop|until|to)[_ -]?(?:date|time)?", re.I)


def map_keywords(package: Fields) -> tuple[Text, ...]:
    if isinstance(package.data.get("keywords"), str):
        translated = untagged(*listed(package, "keywords", clean_name))
    else:
        translated = texts(package, "keywords", clean_name)
    if isinstance(package.data.get("tags"), dict):
        return present(translated + texts(package, "tags", clean_name))
    translated += texts(package, "tags_translated", clean_name)
    known = {keyword.value for keyword in translated}
    tags = listed(package, "tags", _clean_label)
    return present((*translated, *(Text(tag) for tag in tags if tag not in known)))


def _clean_label(raw: object) -> str | None:
    """The label of a tag or group, which old portals give as a plain string."""
    if not isinstance(raw, dict):
        return clean_name(raw)
    if raw.get("state") == "deleted":
        return None
    if is_by_language(raw):
        return one_text(Fields({"label": raw}, []), "label", clean_name)
    entry = Fields(raw, [])
    for key in _LABELS:
        if key in raw and (label := one_text(entry, key, clean_name)):
            return label
    return None


def _clean_group(raw: object) -> str | None:
    return None if country_of_group(raw) else _clean_category(raw)


def _clean_category(raw: object) -> str | None:
    label = _clean_label(raw)
    return clean_url(label) if is_url(label) else label


def _categories(package: Fields) -> tuple[str, ...]:
    stated = (name for key in _CATEGORIES for name in package.many(key, _clean_category))
    groups = package.many("groups", _clean_group)
    return present((*stated, *groups, *package.many("subject_areas", _clean_category)))


def map_subjects(package: Fields) -> tuple[Concept, ...]:
    return present(
        local_concept(name, match=name) if is_url(name) else local_concept(name.replace("_", " "))
        for name in _categories(package)
        if not (is_url(name) and find_theme(name))
    )


def map_themes(package: Fields) -> tuple[str, ...]:
    return present(map(find_theme, _categories(package)))


def map_places(package: Fields) -> tuple[Place, ...]:
    places = [
        place
        for key in _PLACES
        if key in package.data
        for place in _places_in(package, key)
        if place
    ]
    if not any(place.geometry for place in places):
        places += _box(package)
    countries = (country_of_group(group) for group in _groups(package))
    return present((*places, *(Place(country=country) for country in countries if country)))


def _places_in(package: Fields, key: str) -> Iterator[Place | None]:
    raw = package.data.get(key)
    if not isinstance(raw, list):
        yield _place(package, key, raw)
    elif raw and all(isinstance(one, int | float) for one in raw):
        yield package.one(key, _clean_outline)
    elif any(map(_is_described, raw)):
        yield from (_place(package, f"{key}[{index}]", one) for index, one in enumerate(raw))
    else:
        yield from package.many(key, _clean_place)


def _is_described(raw: object) -> bool:
    return isinstance(raw, dict) and "type" not in raw


def _place(package: Fields, key: str, raw: object) -> Place | None:
    if _is_described(raw):
        return _described_place(package.nested(key, raw))
    holder = package if key in package.data else Fields({key: raw}, package.remarks)
    return holder.one(key, _clean_place)


def _groups(package: Fields) -> list[object]:
    groups = package.data.get("groups")
    return groups if isinstance(groups, list) else []


def country_of_group(group: object) -> str | None:
    """The Humanitarian Data Exchange has a group for each country, with its code as the id."""
    if not isinstance(group, dict):
        return None
    code = group.get("id")
    is_code = isinstance(code, str) and len(code) == 3 and code == group.get("name")
    return find_country(code) if is_code else None


def _clean_place(raw: object) -> Place | None:
    if isinstance(raw, dict):
        return _clean_outline(raw)
    if is_url(raw):
        iri = clean_url(raw) or ""
        country = find_country(iri.removeprefix(f"{EU}country/"))
        return Place(country=country) if country else Place(iri=iri)
    name = clean_name(raw)
    if box := box_of_text(" ".join(stated(raw).split())):
        return Place(box=box)
    if stated(raw).startswith(("{", "[")):
        raise BadValueError("is not valid GeoJSON")
    return Place(name=name) if name else None


def _clean_outline(raw: object) -> Place | None:
    """GeoJSON, also inside a string; well-known text; or four numbers."""
    raw = decode("", raw)
    if isinstance(raw, dict):
        extent = clean_geometry(raw)
        return extent and Place(geometry=extent.geojson, box=extent.box)
    text = ",".join(map(stated, raw)) if isinstance(raw, list) else stated(raw)
    if box := box_of_text(" ".join(text.split())):
        return Place(box=box)
    raise BadValueError("is neither GeoJSON, well-known text nor the four sides of a box")


def _described_place(entry: Fields) -> Place | None:
    """An entry of ckanext-dcat's `spatial_coverage`."""
    known = entry.one("uri", _clean_place) or Place()
    outline = entry.first_of(("geom", "bbox", "centroid"), _clean_outline) or Place()
    name = one_text(entry, entry.first_stated("text", "label", "name"), clean_name) or known.name
    place = replace(known, name=name, geometry=outline.geometry, box=outline.box)
    if known.country and not (place.geometry or place.box):
        return known
    if place == Place() and any(entry.data.values()) and _PLACE_PARTS.isdisjoint(entry.data):
        entry.refuse("", "is not a GeoJSON geometry", entry.data)
    return place if place != Place() else None


def _box(package: Fields) -> list[Place]:
    west, south, east, north = sides = [package.one(key, clean) for key, clean in _SIDES.items()]
    if west is not None and south is not None and east is not None and north is not None:
        return [Place(box=bounding_box(west, south, east, north))]
    missing = [key for key in _SIDES if not package.has(key)]
    if missing and any(side is not None for side in sides):
        message = "A side of the bounding box is missing, so the box is left out."
        package.remark("warning", Code.BAD_VALUE, missing[0], message)
    return []


def map_periods(package: Fields) -> tuple[Period, ...]:
    periods = list(_bounded(package))
    for key in ("temporals", "temporal_coverage", "temporal", "dataset_date"):
        raw = package.data.get(key)
        if isinstance(raw, dict) or (
            isinstance(raw, list) and any(isinstance(one, dict) for one in raw)
        ):
            periods += map(_described_period, package.each(key))
        else:
            periods += package.many(key, clean_period)
    if isinstance(package.data.get("date"), list):
        collected = (
            one for one in package.each("date") if one.data.get("date_type") == "collected"
        )
        periods += (_between(one, "date", "end_date") for one in collected)
    return present(periods)


def _bounded(fields: Fields) -> Iterator[Period | None]:
    for start, end in _BOUNDS:
        if start in fields.data or end in fields.data:
            yield _between(fields, start, end)


def _described_period(entry: Fields) -> Period | None:
    keys = sorted(entry.data, key=lambda key: not entry.has(key))
    start, end = (next(filter(one.fullmatch, keys), "") for one in (_START_KEY, _END_KEY))
    if not (start or end) and any(entry.data.values()):
        entry.refuse("", "is not a period with a start or an end", entry.data)
    return _between(entry, start, end)


def _between(fields: Fields, start: str, end: str) -> Period | None:
    try:
        return period(fields.one(start, clean_bound), fields.one(end, clean_bound))
    except BadValueError as error:
        fields.refuse(end, str(error), f"{fields.data[start]} to {fields.data[end]}")
        return None
