"""The metadata quality score of data.europa.eu, as far as it can be measured without a network."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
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
    dimension: str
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


def _here_or_in_a_file(attribute: str) -> Callable[[Resource], object]:
    in_a_file = _any_file(attribute)
    return lambda resource: getattr(resource, attribute) or in_a_file(resource)


def _has_format_in(codes: frozenset[str]) -> Callable[[Resource], bool]:
    return lambda resource: any(file.format in codes for file in resource.files)


def _has_listed_format(resource: Resource) -> bool:
    return any(file.format and file.media_type for file in resource.files)


def _licences(resource: Resource) -> list[Licence]:
    return [one for one in (resource.licence, *(file.licence for file in resource.files)) if one]


def _has_listed_licence(resource: Resource) -> bool:
    known = (find_licence(licence.ids[0]) for licence in _licences(resource))
    return any(known)


def _has_rights(resource: Resource) -> object:
    return resource.open_access_route or _here_or_in_a_file("rights")(resource)


def _indicators(dimension: str, *rows: tuple[str, int, str, str, Any]) -> list[Indicator]:
    return [
        Indicator(name, dimension, points, fix, key, met) for name, points, fix, key, met in rows
    ]


INDICATORS = (
    *_indicators(
        "findability",
        ("keyword", 30, "Add keywords.", "keyword", lambda resource: resource.keywords),
        ("theme", 30, "Add an EU data theme.", "theme", lambda resource: resource.themes),
        ("spatial", 20, "Say which places it covers.", "place", lambda resource: resource.places),
        (
            "temporal",
            20,
            "Say which period it covers.",
            "period",
            lambda resource: resource.periods,
        ),
    ),
    *_indicators(
        "accessibility",
        (
            "download URL",
            20,
            "Give a file's direct address.",
            "download_url",
            _any_file("download_url"),
        ),
    ),
    *_indicators(
        "interoperability",
        ("format", 20, "State a file's format.", "format", _any_file("format", "format_label")),
        ("media type", 10, "State a file's media type.", "media_type", _any_file("media_type")),
        (
            "listed format",
            10,
            "Use a format of the EU list, with its type.",
            "format",
            _has_listed_format,
        ),
        (
            "non-proprietary",
            20,
            "Offer an open format.",
            "format",
            _has_format_in(_NON_PROPRIETARY),
        ),
        (
            "machine-readable",
            20,
            "Offer CSV, JSON or the like.",
            "format",
            _has_format_in(_MACHINE_READABLE),
        ),
        # What violates DCAT-AP is not published, and so is not scored.
        ("DCAT-AP", 30, "Meet DCAT-AP.", "", lambda _: True),
    ),
    *_indicators(
        "reusability",
        ("licence", 20, "State a licence.", "licence", _licences),
        ("listed licence", 10, "Use a well-known licence.", "licence", _has_listed_licence),
        # Access rights are only ever published as terms of the EU list.
        (
            "access rights",
            15,
            "Say whether it is public.",
            "access",
            lambda resource: resource.access,
        ),
        ("contact point", 20, "Name a contact.", "contact", lambda resource: resource.contacts),
        ("publisher", 10, "Name the publisher.", "publisher", lambda resource: resource.publisher),
    ),
    *_indicators(
        "contextuality",
        ("rights", 5, "State the terms of use.", "rights", _has_rights),
        ("byte size", 5, "State a file's size.", "size", _any_file("size")),
        ("issued", 5, "Say when it was published.", "issued", _here_or_in_a_file("issued")),
        (
            "modified",
            5,
            "Say when it was last changed.",
            "modified",
            _here_or_in_a_file("modified"),
        ),
    ),
)
MAXIMUM = sum(indicator.points for indicator in INDICATORS)


def missed_indicators(resource: Resource) -> list[Indicator]:
    return [indicator for indicator in INDICATORS if not indicator.is_met(resource)]


def score(missed: list[Indicator]) -> int:
    return MAXIMUM - sum(indicator.points for indicator in missed)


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

    def mean(self, dimension: str | None = None) -> float:
        chosen = [one for one in INDICATORS if dimension in (None, one.dimension)]
        return round(sum(one.points - self._lost(one) for one in chosen), 1)

    def summary(self) -> dict[str, Any] | None:
        if not self.resources:
            return None
        maxima: Counter[str] = Counter()
        for indicator in INDICATORS:
            maxima[indicator.dimension] += indicator.points
        return {
            "score": self.mean(),
            "maximum": MAXIMUM,
            "resources": self.resources,
            "dimensions": [
                {"dimension": name, "score": self.mean(name), "maximum": maximum}
                for name, maximum in maxima.items()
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
