"""Where an affiliation says that it is: its countries, regions and cities."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import pycountry

from scholarcat.identity.registry import Kind, Organisation, Registry
from scholarcat.identity.words import Word, name_key, phrase

_OTHER_COUNTRY_NAMES = {
    "US": "USA, US, United States of America, Estados Unidos",
    "GB": "UK, England, Scotland, Wales, Northern Ireland, Great Britain",
    "CN": "PR China, PRC",
    "KR": "Korea, Republic of Korea",
    "RU": "Russia, USSR, Россия",
    "TR": "Turkey",
    "DE": "Deutschland, FRG, Allemagne",
    "CH": "Schweiz, Suisse, Svizzera",
    "AT": "Österreich",
    "NL": "Nederland",
    "BE": "Belgique, België",
    "ES": "España",
    "IT": "Italia",
    "BR": "Brasil",
    "PL": "Polska",
    "TW": "ROC, Republic of China",
    "AE": "UAE",
    "SA": "KSA",
    "MO": "Macau",
    "PS": "Palestine",
    "CI": "Ivory Coast",
    "CD": "Congo",
    "BN": "Brunei",
}
# Addresses in these countries often end with the state or province, or with its code.
_NAMED_REGIONS = frozenset({"US", "CA", "AU", "CN", "IN"})
_CODED_REGIONS = frozenset({"US", "CA", "AU"})
# Addresses in these territories often end with another country's name.
_WRITTEN_UNDER = {"HK": "CN", "MO": "CN", "PR": "US", "GU": "US", "RE": "FR"}
_LONGEST_PLACE = 5


@cache
def _countries() -> dict[str, set[str]]:
    countries = defaultdict(set)
    for country in pycountry.countries:
        names = [getattr(country, f"{kind}name", "") for kind in ("", "common_", "official_")]
        for name in names + _OTHER_COUNTRY_NAMES.get(country.alpha_2, "").split(", "):
            countries[name_key(name)].add(country.alpha_2)
    return dict(countries)


@cache
def _regions() -> dict[str, set[str]]:
    """By the key of a name, or by a code in capitals."""
    regions = defaultdict(set)
    for region in pycountry.subdivisions:
        country, code = region.code.split("-")
        if country in _NAMED_REGIONS:
            regions[name_key(re.sub(" (Sheng|Shi|Zizhiqu)$", "", region.name))].add(country)
        if country in _CODED_REGIONS:
            regions[code].add(country)
    return dict(regions)


@dataclass
class Address:
    """The places of a text, apart from those within the names of organisations."""

    countries: set[str] = field(default_factory=set)
    countries_of_regions: set[str] = field(default_factory=set)
    countries_of_cities: set[str] = field(default_factory=set)
    places: list[str] = field(default_factory=list)  # The keys of the cities and regions.
    positions: set[int] = field(default_factory=set)  # Of all words that name a place.
    names_city: bool = False
    text: str = ""

    @property
    def is_stated(self) -> bool:
        """Whether punctuation shows that some word is meant as a place."""
        return bool(self.countries or self.countries_of_regions or self.names_city)

    def city_of(self, record: Organisation) -> str | None:
        if self.countries and not self.country_of(record):
            return None
        return next((city for city in record.cities if f" {name_key(city)} " in self.text), None)

    def country_of(self, record: Organisation) -> str | None:
        stated = self.countries | self.countries_of_regions or self.countries_of_cities
        return next((c for c in record.countries if {c, _WRITTEN_UNDER.get(c)} & stated), None)

    def excludes(self, record: Organisation) -> bool:
        """Whether the address lies in other countries than the organisation."""
        if not record.countries or self.country_of(record) or self.city_of(record):
            return False
        return self.is_stated

    def is_in_other_city(self, record: Organisation) -> bool:
        return bool(self.names_city and record.cities and not self.city_of(record))


def is_place(key: str, registry: Registry) -> bool:
    return key in _countries() or key in _regions() or bool(_countries_with_city(key, registry))


def _countries_with_city(key: str, registry: Registry) -> set[str]:
    return {term.means for term in registry.terms(key) or () if term.kind == Kind.CITY}


def read_address(words: list[Word], taken: set[int], registry: Registry) -> Address:
    """Find the places among the words whose positions are not `taken`."""
    address = Address(text=f" {phrase(words)} ")
    start = 0
    while start < len(words):
        start = _read_place(address, words, start, taken, registry)
    return address


def _read_place(
    address: Address, words: list[Word], start: int, taken: set[int], registry: Registry
) -> int:
    """Note the longest place that begins at `start`, and say where to go on."""
    if start in taken:
        return start + 1
    last = start + 1
    while last < min(len(words), start + _LONGEST_PLACE):
        if last in taken or words[last].opens_part:
            break
        last += 1
    may_be_city = registry.terms(words[start].key) is not None
    for end in range(last, start, -1):
        key = phrase(words[start:end])
        countries = _countries().get(key, set())
        by_code = _regions().get(words[start].printed) if end == start + 1 else None
        of_region = by_code or _regions().get(key, set())
        of_city = _countries_with_city(key, registry) if may_be_city else set()
        if not (countries or of_region or of_city):
            continue
        # Many a word is some town's name. Punctuation around it shows that the town is meant.
        is_closed = ends_part(words, end) or (words[start].opens_part and words[end].link == "and")
        if is_closed and words[start].link != "of":
            address.countries |= countries
            address.countries_of_regions |= of_region
            address.names_city |= bool(of_city) and start > 0 and words[start].opens_part
        address.countries_of_cities |= countries | of_region | of_city
        if not countries:
            address.places.append(key)
        address.positions.update(range(start, end))
        return end
    return start + 1


def ends_part(words: list[Word], end: int) -> bool:
    """Whether punctuation, a number or nothing at all comes at this position."""
    return end == len(words) or words[end].opens_part or words[end].key.isdigit()
