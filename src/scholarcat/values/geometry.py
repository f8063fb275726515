"""Spatial extents: GeoJSON, and its bounding box as well-known text (WKT).

Some portals count longitudes from 0 to 360. Here they lie within ±180, and what crosses that
meridian is cut in two, as RFC 7946 asks.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from scholarcat.values.cleaning import BadValueError, stated

_Path: TypeAlias = list[list[float]]
"""The positions of a line or a ring."""

# How many lists enclose a position.
_NESTING = {
    "Point": 0,
    "MultiPoint": 1,
    "LineString": 1,
    "MultiLineString": 2,
    "Polygon": 2,
    "MultiPolygon": 3,
}
_TYPES = {name.lower(): name for name in _NESTING}

_NUMBER = r"[-+]?[0-9]{1,9}(?:\.[0-9]+)?"
_FOUR_NUMBERS = r"[ ,]+".join([f"({_NUMBER})"] * 4)
_CORNERS = re.compile(rf"(?:[\[(] ?)?{_FOUR_NUMBERS}(?: ?[\])])?")
_SOLR_ENVELOPE = re.compile(rf"ENVELOPE ?\( ?{_FOUR_NUMBERS} ?\)", re.IGNORECASE)
_WKT = re.compile(
    r"(?:SRID=4326; ?|<\S+/CRS84> ?)?"
    r"(?:MULTI)?(POINT|LINESTRING|POLYGON)(?: Z)? ?\([-+0-9., ()]+\)",
    re.IGNORECASE,
)
_WKT_POSITION = re.compile(rf"(?:^|,) *({_NUMBER}) +({_NUMBER})")
_WKT_PATH = re.compile(r"\(([^()]+)\)")


class Extent(NamedTuple):
    geojson: str | None
    """None for an envelope, which is only a box."""
    box: str | None
    """None for a single point."""


def clean_geometry(raw: Any) -> Extent | None:
    if raw is None:
        return None
    try:
        if raw["type"].lower() == "envelope":
            return Extent(None, _box_of_envelope(_coordinates(raw["coordinates"], 1)))
        shapes = list(_shapes(raw))
    except (TypeError, KeyError, AttributeError, IndexError):
        shapes = []
    if not shapes:
        raise BadValueError("is not a GeoJSON geometry")
    whole = shapes[0] if len(shapes) == 1 else {"type": "GeometryCollection", "geometries": shapes}
    paths = [path for shape in shapes for path in _paths(shape)]
    box = _box_around(paths) if sum(map(len, paths)) > 1 else None
    return Extent(json.dumps(whole, separators=(",", ":")), box)


def bounding_box(west: float, south: float, east: float, north: float) -> str:
    """The box that reaches eastwards from `west` to `east`."""
    south, north = sorted((south, north))
    west, east = (-180.0, 180.0) if abs(east - west) >= 360 else (_wrapped(west), _wrapped(east))
    spans = [(west, east)]
    if west > east:
        halves = [(west, 180.0), (-180.0, east)]
        spans = [(start, end) for start, end in halves if start < end] or [(west, west)]
    rings = [
        f"(({start} {south}, {end} {south}, {end} {north}, {start} {north}, {start} {south}))"
        for start, end in spans
    ]
    return f"MULTIPOLYGON({', '.join(rings)})" if rings[1:] else f"POLYGON{rings[0]}"


def box_of_text(text: str) -> str | None:
    """The box around well-known text or `west,south,east,north`. None if the text is neither."""
    if corners := _CORNERS.fullmatch(text):
        return bounding_box(*map(_degrees, corners.groups(), (360, 90, 360, 90)))
    if sides := _SOLR_ENVELOPE.fullmatch(text):
        return bounding_box(*map(_degrees, sides.group(1, 4, 2, 3), (360, 90, 360, 90)))
    if not (wkt := _WKT.fullmatch(text)):
        return None
    paths = [
        _coordinates(list(map(list, positions)), 1)
        for path in _WKT_PATH.findall(text)
        if (positions := _WKT_POSITION.findall(path))
    ]
    if wkt[1].upper() == "POINT":
        paths = [[position] for path in paths for position in path]
    return _box_around(paths) if paths else None


def clean_longitude(raw: object) -> float | None:
    return _degrees(raw, 360) if stated(raw) else None


def clean_latitude(raw: object) -> float | None:
    return _degrees(raw, 90) if stated(raw) else None


def _degrees(raw: Any, limit: int) -> float:
    try:
        degrees = float(raw)
    except (ValueError, OverflowError):
        raise BadValueError("has a coordinate that is not a number") from None
    if not abs(degrees) <= limit:
        raise BadValueError("has coordinates that are not longitude and latitude")
    return degrees


def _wrapped(longitude: float) -> float:
    if abs(longitude) <= 180:
        return longitude
    return _turned(longitude, -360 if longitude > 0 else 360)


def _turned(longitude: float, degrees: int) -> float:
    # Rounded, or 200.1 would become -159.90000000000001.
    return round(longitude + degrees, 12) if degrees else longitude


def _box_of_envelope(corners: _Path) -> str:
    """Any two opposite corners. Only those far apart, the eastern first, are read across 180°."""
    if len(corners) != 2:
        raise BadValueError("is an envelope without two corners")
    (west, south), (east, north) = corners
    if 0 < west - east <= 180:
        west, east = east, west
    return bounding_box(west, south, east, north)


def _box_around(paths: list[_Path]) -> str:
    latitudes = [y for path in paths for _, y in path]
    spans = sorted(
        (min(x for x, _ in piece), max(x for x, _ in piece))
        for path in paths
        for piece in _cut_line(path)
    )
    west, reached = spans[0]
    widest_gap = (0.0, 0.0, 0.0)
    for start, end in spans:
        widest_gap = max(widest_gap, (start - reached, start, reached))
        reached = max(reached, end)
    east = reached
    # Parts that meet at 180°, or have over half the globe between them, lie across that meridian.
    if widest_gap[0] > (0 if (west, east) == (-180, 180) else 180):
        _, west, east = widest_gap
    return bounding_box(west, min(latitudes), east, max(latitudes))


def _shapes(geometry: Any) -> Iterator[dict[str, Any]]:
    kind = geometry["type"].lower()
    if kind == "feature":
        yield from _shapes(geometry["geometry"])
    elif kind in ("featurecollection", "geometrycollection"):
        for member in geometry.get("features") or geometry["geometries"]:
            yield from _shapes(member)
    else:
        coordinates = _coordinates(geometry["coordinates"], _NESTING[_TYPES[kind]])
        yield _within_180({"type": _TYPES[kind], "coordinates": coordinates})


def _coordinates(values: Any, nesting: int) -> list[Any]:
    if not values or not isinstance(values, list):
        raise BadValueError("has no coordinates")
    if nesting:
        return [_coordinates(value, nesting - 1) for value in values]
    return [_degrees(values[0], 360), _degrees(values[1], 90)]


def _members(shape: dict[str, Any]) -> list[Any]:
    """Its points, lines or polygons."""
    return list(shape["coordinates"]) if "Multi" in shape["type"] else [shape["coordinates"]]


def _paths(shape: dict[str, Any]) -> list[_Path]:
    members = _members(shape)
    if "Polygon" in shape["type"]:
        return [ring for polygon in members for ring in polygon]
    return [[point] for point in members] if "Point" in shape["type"] else members


def _within_180(shape: dict[str, Any]) -> dict[str, Any]:
    if all(abs(x) <= 180 for path in _paths(shape) for x, _ in path):
        return shape
    kind = shape["type"].removeprefix("Multi")
    cut: Any = {"Point": _wrapped_point, "LineString": _cut_line, "Polygon": _cut_polygon}[kind]
    members = [piece for member in _members(shape) for piece in cut(member)]
    if len(members) == 1:
        return {"type": kind, "coordinates": members[0]}
    return {"type": f"Multi{kind}", "coordinates": members}


def _wrapped_point(point: list[float]) -> _Path:
    return [[_wrapped(point[0]), point[1]]]


def _cut_line(line: _Path) -> list[_Path]:
    turns = _turns(line)
    if len(turns) == 1:
        return [_shifted(line, turns[0])]
    pieces: list[_Path] = []
    for start, end in pairwise(_with_crossings(line)):
        (turn,) = _turns([start, end])
        start, end = _shifted([start, end], turn)
        if not pieces or pieces[-1][-1] != start:
            pieces.append([start])
        pieces[-1].append(end)
    return pieces


def _cut_polygon(rings: list[_Path]) -> Iterator[list[_Path]]:
    for turn in _turns(rings[0]):
        kept = (
            [one for one in _shifted(_with_crossings([*ring, ring[0]]), turn) if abs(one[0]) <= 180]
            for ring in rings
        )
        yield [_closed(ring) for ring in kept if ring]


def _closed(ring: _Path) -> _Path:
    return [ring[0], *(end for start, end in pairwise([*ring, ring[0]]) if start != end)]


def _turns(path: _Path) -> list[int]:
    """What to add to the longitudes, once for each part of the path between two crossings."""
    west, east = min(x for x, _ in path), max(x for x, _ in path)
    return [turn for turn in (360, 0, -360) if west + turn < 180 and east + turn > -180] or [0]


def _shifted(path: Iterable[list[float]], turn: int) -> _Path:
    return [[_turned(x, turn), y] for x, y in path]


def _with_crossings(path: _Path) -> Iterator[list[float]]:
    """The positions, and between them those at which the path crosses ±180°."""
    yield path[0]
    for (x1, y1), (x2, y2) in pairwise(path):
        for x in sorted((-180.0, 180.0), reverse=x2 < x1):
            if min(x1, x2) < x < max(x1, x2):
                yield [x, round(y1 + (y2 - y1) * (x - x1) / (x2 - x1), 12)]
        yield [x2, y2]
