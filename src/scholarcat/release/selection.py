"""A selection of works: words and filters, as pages, commands and programs state them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple, Self, TypeAlias

from scholarcat.base.errors import InputError

NONE = "none"
"""As the value of any filter: the works that have no value of its facet."""


class Facet(NamedTuple):
    heading: str
    help: str
    labels: Mapping[str, str] = {}
    """Of its values, if there can be no others."""


FACETS = {
    "ours": Facet("Ours", "Whether it is the institution's", {"yes": "Ours", "no": "Not ours"}),
    "unit": Facet("Unit", "A unit of the institution"),
    "year": Facet("Year", "A year or a range: 2019, 2019-2021, 2019- or -2019"),
    "type": Facet("Type", "A FaBiO class name, such as JournalArticle or DataFile"),
    "genre": Facet(
        "Kind",
        "The broad kind of work",
        {"Text": "Publication", "Dataset": "Dataset", "Software": "Software"},
    ),
    "access": Facet(
        "Open access",
        "Who may read it",
        {"open": "Open", "restricted": "Restricted", "closed": "Closed", "unknown": "Not stated"},
    ),
    "route": Facet("Route", "The route to open access, such as gold or green"),
    "organisation": Facet(
        "Organisation", "An affiliation, a corporate author, or a dataset's publisher"
    ),
    "funder": Facet("Funder", "An organisation that funded it"),
    "publisher": Facet("Publisher", "An organisation that published it"),
    "partner": Facet("Partner", "An organisation that took part, and is not ours"),
    "country": Facet("Country", "A partner's country, such as DEU"),
    "person": Facet("Person", "An author or other contributor"),
    "venue": Facet("Venue", "The journal, book or series"),
    "topic": Facet("Topic", "A topic, with its narrower ones"),
    "licence": Facet("Licence", "Its licence, or else that of a dataset's files"),
    "source": Facet("Source", "The source of one of its records"),
    "has": Facet(
        "Comes with", "What a publication is linked to", {"data": "Data", "software": "Software"}
    ),
    "orcid": Facet(
        "ORCID iDs",
        "How many of its authors have one, or of our authors if it has any",
        {"all": "All authors", "some": "Some authors", "no": "No author"},
    ),
    "finding": Facet("Finding", "The code of a finding about it"),
    "node": Facet("Listed under", "Anything that it is listed under, such as a grant"),
}
ROLES = ("organisation", "funder", "publisher")
"""The facets in which an organisation can stand for its sub-organisations too."""
BY_LEADING_VERSION = frozenset(
    ("year", "type", "genre", "access", "route", "publisher", "venue", "licence", "orcid")
)
"""What a work is, and where it came out. Of any other facet it has the values of all versions."""

SWITCHES = {
    "suborganisations": Facet(
        "Sub-organisations", "Whether an organisation includes them", {"yes": "", "no": ""}
    ),
    "versions": Facet(
        "Versions", "Whether each version of a work counts by itself", {"leading": "", "all": ""}
    ),
}

Values: TypeAlias = str | int | bool | Iterable[str | int]

_LONGEST_TEXT = 1000
_MOST_VALUES = 100
_YEARS = re.compile(r"([0-9]{4})?(?: ?(-|–|\.\.|/) ?([0-9]{4})?)?")
# What mail programs and social networks add to a link.
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid")
_NAME = re.compile(r"(\w+)(?:\.([0-9]{1,2}))?")
_SYNONYMS = {"true": "yes", "1": "yes", "false": "no", "0": "no"}


class Filter(NamedTuple):
    """A work passes with any of the values."""

    facet: str
    values: tuple[str, ...]


class Count(NamedTuple):
    value: str
    label: str
    works: int


@dataclass(frozen=True)
class Selection:
    """The works that have the words and pass all the filters.

    A work counts once, as its leading version. Words find it by any of its versions.
    """

    words: str = ""
    filters: tuple[Filter, ...] = ()
    suborganisations: bool = True
    all_versions: bool = False

    @classmethod
    def of(cls, words: str = "", /, **filters: Values | None) -> Self:
        """The keywords are the parameters of an address. A list gives several values."""
        pairs = [("q", words)]
        for name, given in filters.items():
            if given is not None:
                values = [given] if isinstance(given, str | int) else given
                pairs += ((name, str(value)) for value in values)
        return cls.from_parameters(pairs)

    @classmethod
    def from_parameters(
        cls, parameters: Iterable[tuple[str, str]], besides: Collection[str] = ()
    ) -> Self:
        """`besides` names those that the caller reads. `funder.2` is a second filter by funder."""
        words, switches = [], {}
        filters: dict[tuple[str, int], list[str]] = defaultdict(list)
        for name, given in parameters:
            value, parts = " ".join(given.split()), _NAME.fullmatch(name)
            if name in besides or _TRACKING.fullmatch(name):
                continue
            if name == "q":
                words.append(value)
            elif name in SWITCHES:
                switches[name] = value and _listed(name, SWITCHES[name].labels, value)
            elif not parts or parts[1] not in FACETS:
                raise InputError(_unknown(name, ["q", *FACETS, *SWITCHES, *besides]))
            elif value:
                filters[parts[1], int(parts[2] or 1)].append(_checked(parts[1], value))
        if sum(map(len, filters.values())) > _MOST_VALUES:
            raise InputError(f"a selection takes at most {_MOST_VALUES} values of filters")
        return cls(
            " ".join(words)[:_LONGEST_TEXT].strip().encode(errors="replace").decode(),
            tuple(Filter(name, tuple(dict.fromkeys(one))) for (name, _), one in filters.items()),
            suborganisations=switches.get("suborganisations") != "no",
            all_versions=switches.get("versions") == "all",
        )

    def parameters(self) -> list[tuple[str, str]]:
        """What `from_parameters` reads back as this selection."""
        pairs = [("q", self.words)] if self.words else []
        for place, (facet, values) in enumerate(self.filters, 1):
            number = sum(one.facet == facet for one in self.filters[:place])
            pairs += ((f"{facet}.{number}" if number > 1 else facet, value) for value in values)
        pairs += [] if self.suborganisations else [("suborganisations", "no")]
        return pairs + ([("versions", "all")] if self.all_versions else [])

    def values(self, facet: str) -> tuple[str, ...]:
        return tuple(value for one in self.filters if one.facet == facet for value in one.values)

    @property
    def years(self) -> tuple[int | None, int | None]:
        """The first and the last year that it lets through, where it has such a bound."""
        spans = [
            [year_range(value) for value in one.values if value != NONE] or [(0, 9999)]
            for one in self.filters
            if one.facet == "year"
        ]
        first = max((min(first for first, _ in one) for one in spans), default=0)
        last = min((max(last for _, last in one) for one in spans), default=9999)
        return first or None, last if last < 9999 else None

    def narrowed(self, facet: str, *values: str | int) -> Self:
        """Those of its works that have one of these values too."""
        new = Filter(facet, tuple(_checked(facet, str(value)) for value in values))
        if any(_implies(one, new) for one in self.filters):
            return self
        return replace(self, filters=(*(o for o in self.filters if not _implies(new, o)), new))

    def within(self, other: "Selection") -> Self:
        """The works of both."""
        both = replace(
            self,
            words=f"{other.words} {self.words}".strip(),
            filters=other.filters,
            suborganisations=self.suborganisations and other.suborganisations,
            all_versions=self.all_versions or other.all_versions,
        )
        for facet, values in self.filters:
            both = both.narrowed(facet, *values)
        return both

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def without(self, facet: str) -> Self:
        return replace(self, filters=tuple(one for one in self.filters if one.facet != facet))

    def toggled(self, facet: str, value: str) -> Self:
        """With the value taken out, or else allowed besides the facet's others.

        A year within a chosen range is allowed already, and takes its place.
        """
        chosen = self.values(facet)
        is_chosen, filters = value in chosen, []
        is_allowed = _implies(Filter(facet, (value,)), Filter(facet, chosen))
        if not chosen or (is_allowed and not is_chosen):
            return self.narrowed(facet, value)
        for one in self.filters:
            kept = tuple(other for other in one.values if other != value)
            changed = Filter(facet, kept if is_chosen else (*kept, value))
            filters.append(changed if one.facet == facet else one)
        return replace(self, filters=tuple(one for one in filters if one.values))


def year_range(value: str) -> tuple[int, int]:
    """The first and the last year of a checked value."""
    first, dash, last = value.partition("-")
    return int(first or 0), int(last or 9999) if dash else int(first)


def _implies(narrow: Filter, wide: Filter) -> bool:
    def is_within(value: str, other: str) -> bool:
        if wide.facet != "year" or NONE in (value, other):
            return value == other
        (first, last), (earliest, latest) = year_range(value), year_range(other)
        return earliest <= first and last <= latest

    return narrow.facet == wide.facet and all(
        any(is_within(value, other) for other in wide.values) for value in narrow.values
    )


def _checked(facet: str, value: str) -> str:
    """The value in its one spelling. Only a release can tell whether an IRI or a name is known."""
    if value == NONE:
        return value
    if labels := FACETS[facet].labels:
        return _listed(facet, labels, value)
    if facet != "year":
        return value.encode(errors="replace").decode()
    first, dash, last = found.groups("") if (found := _YEARS.fullmatch(value)) else ("", "", "")
    if not (first or last) or (last and first > last):
        raise InputError(
            f"{value[:40]!r} is not a year or a range of years; "
            "write it as 2019, 2019-2021, 2019- or -2019"
        )
    return f"{first}-{last}" if dash and first != last else first


def _listed(name: str, labels: Mapping[str, str], value: str) -> str:
    wanted = _SYNONYMS.get(value.lower(), value.lower())
    for known, label in labels.items():
        if wanted in (known.lower(), label.lower()):
            return known
    raise InputError(f"{name} cannot be {value[:40]!r}; it can be {', '.join(labels)}")


def _unknown(name: str, known: list[str]) -> str:
    close = get_close_matches(name[:40].lower(), known, 1)
    hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"
    return f"there is no filter {name[:40]!r}; {hint}"
