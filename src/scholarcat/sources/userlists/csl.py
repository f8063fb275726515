"""Writing the names, dates and numbers of other formats as CSL JSON has them."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from scholarcat.values.names import names_an_organisation, split_name, split_people
from scholarcat.values.text.plain import plain_text

Entry: TypeAlias = dict[str, Any]
Name: TypeAlias = dict[str, Any]

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH_AND_DAY = re.compile(r"([a-z]{3})[a-z]*\.?(?: ([0-9]{1,2}))?|([0-9]{1,2})")
_STANDARD_NUMBER = re.compile(r"[0-9][0-9-]{6,15}[0-9Xx]")
_BETWEEN_NAMES = re.compile(r"[;|\n]")
_AUTHOR_NUMBER = re.compile(r"\s\([0-9]+\)")
_ET_AL = re.compile(r",? et al\.?$")
_AS_IN_PUBMED = re.compile(r"[^,.]*[^\W\dA-Z] [A-Z]{1,4}(?: (?:Jr|Sr|2nd|3rd))?")
# `De Souza, Maria A.` is not two people.
_ONE_INVERTED = re.compile(r"[^,.]+[a-zß-ÿ], [^\W\d]{2,}(?: [A-Z]\.)+")
_WORDS_OF_A_PERSON = 3


def without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def organisation_name(name: str) -> Name:
    return {"literal": name, "isInstitution": True}


def name(text: str) -> Name:
    """A name in parts, if it shows them."""
    text = plain_text(text) or ""
    parts = split_name(text)
    is_short = "," in text and len(text.split()) <= _WORDS_OF_A_PERSON
    if names_an_organisation(text) and not (parts and is_short):
        return organisation_name(text)
    return without_blanks(parts._asdict()) if parts else {"literal": text, "isInstitution": False}


def names(text: str, *, are_groups: bool = False, are_inverted: bool = False) -> list[Name]:
    """The names in one cell. Unless they `are_inverted`, a comma may also part two of them."""
    text = _ET_AL.sub("", _AUTHOR_NUMBER.sub("", text))
    listed = [one.strip() for one in _BETWEEN_NAMES.split(text) if one.strip()]
    if are_groups:
        return list(map(organisation_name, listed))
    # PubMed has commas between people, a semicolon before a group, and a final full stop.
    if listed and all(map(_AS_IN_PUBMED.fullmatch, people := listed[0].rstrip(".").split(", "))):
        listed = [*people, *(one.rstrip(".") for one in listed[1:])] if people[1:] else listed
    if len(listed) == 1 and not (are_inverted or _ONE_INVERTED.fullmatch(text)):
        listed = split_people(" ".join(text.replace(",", ", ").split()))
    return [name(one.strip()) for one in listed if one.strip()]


def date(year: str, month: str = "", day: str = "") -> dict[str, Any] | None:
    """`month` may be a name, also with a day. A season or a span of months leaves the year."""
    if not (year.isascii() and year.isdigit() and len(year) == 4):
        # As in `2023 (in press)`, or `2023b` for an author's second work of that year.
        return {"raw": re.sub(r"^([0-9]{4})(?:[a-z]|,? \(.*\))$", r"\1", year)} if year else None
    parts = [year]
    if found := _MONTH_AND_DAY.fullmatch(month.lower()):
        number = found[3] or (found[1] in _MONTHS and str(_MONTHS.index(found[1]) + 1))
        parts += [number, found[2] or day] if number else []
    return {"date-parts": [[int(part) for part in parts if re.fullmatch("[0-9]{1,4}", part)]]}


def pages(first: str, last: str) -> str:
    return f"{first}-{last}" if first and last else first


def standard_numbers(texts: Iterable[str]) -> dict[str, str]:
    """ISSNs and ISBNs, which formats mix in one field, told apart by their length."""
    found = [number for text in texts for number in _STANDARD_NUMBER.findall(text)]
    issns = [number for number in found if len(number.replace("-", "")) == 8]
    return {"ISSN": " ".join(issns), "ISBN": " ".join(one for one in found if one not in issns)}
