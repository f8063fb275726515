"""The metadata quality score of data.europa.eu, as far as it can be measured without a network."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from scholarcat.model.resource import Licence, Resource
from scholarcat.values.licences import find_licence

# The EU file types that data.europa.eu's own two lists hold.
_OPEN_AND_READABLE = (
    "CSV GEOJSON ICS JSON JSON_LD KML KMZ NETCDF ODS RDF_N_QUADS RDF_N_TRIPLES RDF_TRIG "
    "RDF_TURTLE RDF_XML RSS XML"
)
_NON_PROPRIETARY = frozenset(
    f"{_OPEN_AND_READABLE} BMP DBF GZIP HTML JPEG2000 PNG RTF TAR TIFF TSV TXT WMS_SRVC ZIP".split()
)
_MACHINE_READABLE = frozenset(f"{_OPEN_AND_READABLE} RDFA SHP XLS XLSX".split())


class Indicator(NamedTuple):
    name: str
    points: int
    fix: str
    key: str
    """That of `[[set]]` in the corrections, which follows the advice."""
    is_met: Callable[[Resource], object]

    @property
    def code(self) -> str:
        """What the works that miss it are listed under, beside the codes of findings."""
        return f"missing-{self.name.lower().replace(' ', '-')}"


def _any_file(*attributes: str) -> Callable[[Resource], bool]:
    return lambda resource: any(
        getattr(file, name) is not None for file in resource.files for name in attributes
    )


def _anywhere(attribute: str) -> Callable[[Resource], object]:
    """On the resource, or on one of its files."""
    in_a_file = _any_file(attribute)
    return lambda resource: getattr(resource, attribute) or in_a_file(resource)


def _offers(codes: frozenset[str]) -> Callable[[Resource], bool]:
    return lambda resource: any(file.format in codes for file in resource.files)


def _has_listed_format(resource: Resource) -> bool:
    return any(file.format and file.media_type for file in resource.files)


def _licences(resource: Resource) -> list[Licence]:
    return [one for one in (resource.licence, *(file.licence for file in resource.files)) if one]


def _has_listed_licence(resource: Resource) -> bool:
    return any(find_licence(licence.ids[0]) for licence in _licences(resource))


def _has_rights(resource: Resource) -> object:
    return resource.open_access_route or _anywhere("rights")(resource)


_DIMENSIONS = {
    "findability": [
        Indicator("keyword", 30, "Add keywords.", "keyword", attrgetter("keywords")),
        Indicator("theme", 30, "Add an EU data theme.", "theme", attrgetter("themes")),
        Indicator("spatial", 20, "Say which places it covers.", "place", attrgetter("places")),
        Indicator("temporal", 20, "Say which period it covers.", "period", attrgetter("periods")),
    ],
    "accessibility": [
        Indicator(
            "download URL",
            20,
            "Give a file's direct address.",
            "download_url",
            _any_file("download_url"),
        ),
    ],
    "interoperability": [
        Indicator(
            "format", 20, "State a file's format.", "format", _any_file("format", "format_label")
        ),
        Indicator(
            "media type", 10, "State a file's media type.", "media_type", _any_file("media_type")
        ),
        Indicator(
            "listed format",
            10,
            "Use a format of the EU list, with its type.",
            "format",
            _has_listed_format,
        ),
        Indicator(
            "non-proprietary", 20, "Offer an open format.", "format", _offers(_NON_PROPRIETARY)
        ),
        Indicator(
            "machine-readable",
            20,
            "Offer CSV, JSON or the like.",
            "format",
            _offers(_MACHINE_READABLE),
        ),
        # What violates DCAT-AP is not published, and so is not scored.
        Indicator("DCAT-AP", 30, "Meet DCAT-AP.", "", lambda _: True),
    ],
    "reusability": [
        Indicator("licence", 20, "State a licence.", "licence", _licences),
        Indicator(
            "listed licence", 10, "Use a well-known licence.", "licence", _has_listed_licence
        ),
        # Access rights are only ever published as terms of the EU list.
        Indicator("access rights", 15, "Say whether it is public.", "access", attrgetter("access")),
        Indicator("contact point", 20, "Name a contact.", "contact", attrgetter("contacts")),
        Indicator("publisher", 10, "Name the publisher.", "publisher", attrgetter("publisher")),
    ],
    "contextuality": [
        Indicator("rights", 5, "State the terms of use.", "rights", _has_rights),
        Indicator("byte size", 5, "State a file's size.", "size", _any_file("size")),
        Indicator("issued", 5, "Say when it was published.", "issued", _anywhere("issued")),
        Indicator(
            "modified", 5, "Say when it was last changed.", "modified", _anywhere("modified")
        ),
    ],
}
INDICATORS = [indicator for indicators in _DIMENSIONS.values() for indicator in indicators]


def _points(indicators: Iterable[Indicator]) -> int:
    return sum(indicator.points for indicator in indicators)


MAXIMUM = _points(INDICATORS)


def missed_indicators(resource: Resource) -> list[Indicator]:
    return [indicator for indicator in INDICATORS if not indicator.is_met(resource)]


def score(missed: list[Indicator]) -> int:
    return MAXIMUM - _points(missed)


@dataclass
class Quality:
    """The scores of many resources."""

    resources: int = 0
    missed: Counter[str] = field(default_factory=Counter)

    def count(self, missed: list[Indicator]) -> None:
        self.resources += 1
        self.missed.update(indicator.name for indicator in missed)

    def add(self, other: "Quality") -> None:
        self.resources += other.resources
        self.missed += other.missed

    def _lost(self, indicator: Indicator) -> float:
        """The points that the catalogue's mean score would gain if every resource met it."""
        return indicator.points * self.missed[indicator.name] / max(self.resources, 1)

    def mean(self, indicators: Iterable[Indicator] = INDICATORS) -> float:
        return round(sum(one.points - self._lost(one) for one in indicators), 1)

    def summary(self) -> dict[str, Any] | None:
        if not self.resources:
            return None
        return {
            "score": self.mean(),
            "maximum": MAXIMUM,
            "resources": self.resources,
            "dimensions": [
                {"dimension": name, "score": self.mean(indicators), "maximum": _points(indicators)}
                for name, indicators in _DIMENSIONS.items()
            ],
            "fixes": [
                {
                    "indicator": one.name,
                    "code": one.code,
                    "fix": one.fix,
                    "resources": self.missed[one.name],
                    "points": round(self._lost(one), 1),
                }
                for one in sorted(INDICATORS, key=self._lost, reverse=True)
                if self.missed[one.name]
            ],
        }
