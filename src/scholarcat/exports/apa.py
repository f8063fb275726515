"""References in APA style, the default, which must be quick and need no other program.

A test compares them with Pandoc's. Here a venue's name keeps the case in which it is printed.
"""

import re
import unicodedata
from calendar import month_name
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from markupsafe import Markup, escape

from scholarcat.exports.spreadsheets import letters
from scholarcat.values.names import split_particles
from scholarcat.values.references import fold

_DATED_BY_DAY = ("document", "motion_picture", "song", "speech", "webpage")
_DESCRIPTIONS = {
    "dataset": "Dataset",
    "graphic": "Graphic",
    "motion_picture": "Video recording",
    "software": "Computer software",
    "song": "Audio recording",
}
_MOST_NAMES = 20


def _initials(given: str) -> str:
    given, particles = split_particles(given)
    words = re.findall(r"([-‐]?)([^\W\d_]+)", unicodedata.normalize("NFC", given))
    initials = (
        f"{hyphen or ' '}{word}" if word.islower() else f"{hyphen or ' '}{word[0]}."
        for hyphen, word in words
        if not (hyphen and word.islower())
    )
    return f"{''.join(initials)} {particles}".strip()


def _names(people: list[dict[str, str]], *, inverted: bool = True) -> str:
    def name(one: dict[str, str]) -> str:
        family, initials = one.get("family") or one["literal"], _initials(one.get("given", ""))
        parts = (family, initials, one.get("suffix")) if inverted else (initials, family)
        return (", " if inverted else " ").join(filter(None, parts))

    *first, last = map(name, people[:_MOST_NAMES])
    if len(people) > _MOST_NAMES:
        return f"{', '.join(first)}, … {name(people[-1])}"
    comma = "," if first[1:] or inverted else ""
    return f"{', '.join(first)}{comma} & {last}" if first else last


def _joined(separator: str, *parts: object) -> Markup:
    return Markup(separator).join(filter(None, parts))  # type: ignore[arg-type]


def _within(form: str, text: object) -> Markup:
    return Markup(form).format(text) if text else Markup()


def apa_list(items: Sequence[dict[str, Any]]) -> Iterator[tuple[int, str]]:
    """Alphabetical, each with its place among `items`. Letters part one author's year."""

    def order(item: dict[str, Any]) -> tuple[list[str], int, str]:
        title = re.sub("^(an?|the) ", "", fold(item["title"]))
        names = [fold(_names([one])) for one in item.get("author") or item.get("editor", ())]
        return (
            names or [title],
            item.get("issued", {"date-parts": [[0]]})["date-parts"][0][0],
            title,
        )

    keys = list(map(order, items))
    for _, group in groupby(sorted(range(len(items)), key=keys.__getitem__), lambda n: keys[n][:2]):
        places = list(group)
        for number, place in enumerate(places):
            yield place, str(apa(items[place], letters(number).lower() if places[1:] else ""))


def apa(item: dict[str, Any], letter: str = "") -> Markup:
    """Of an item of CSL JSON."""
    get: Any = item.get
    kind, container, editors = item["type"], get("container-title"), get("editor", [])
    is_talk = kind == "paper-conference" and not (editors or get("collection-title"))
    is_serial = kind == "article-journal" or is_talk
    pages = re.sub(r"^(\w+)-+(\w+)$", r"\1–\2", get("page", ""))
    eds = "Eds." if editors[1:] else "Ed."
    numbers = _joined(
        ", ",
        _within("Version {}", get("version")),
        _within("{} ed.", _edition(get("edition", ""))),
        _within("Vol. {}", get("volume")),
        _within("Issue {}", get("issue")),
        _within("pp. {}" if re.search("[-–,]", pages) else "p. {}", pages),
    )
    title = escape(item["title"]) if container else _within("<em>{}</em>", item["title"])
    publisher, description = get("publisher"), _DESCRIPTIONS.get(kind) or get("genre")
    if kind == "thesis":
        publisher, description = "", _joined(", ", description, publisher)
    if is_serial:
        volume = _within("<em>{}</em>", get("volume")) + _within("({})", get("issue"))
        place = _within("Article {}", get("number")) or pages
        source = _joined(", ", _within("<em>{}</em>", container), volume, place)
        publisher = ""
    elif container:
        by = editors and get("author") and f"{_names(editors, inverted=False)} ({eds}),"
        source = _joined(" ", "In", by, _within("<em>{}</em>", container), _within("({})", numbers))
    else:
        by = editors and get("author") and f"{_names(editors, inverted=False)}, {eds}"
        title, source = _joined(" ", title, _within("({})", _joined("; ", by, numbers))), Markup()

    year, *day = get("issued", {"date-parts": [["n.d."]]})["date-parts"][0]
    year = f"{year}{'-' * (letter != '' and year == 'n.d.')}{letter}"
    if day and (kind in _DATED_BY_DAY or (is_talk and not (pages or get("volume")))):
        year = _joined(" ", f"{year}, {month_name[day[0]]}", *day[1:])
    people = _names(item["author"]) if get("author") else editors and f"{_names(editors)} ({eds})"
    what = _joined(" ", people and title, _within("[{}]", description))
    parts = filter(None, (people or title, f"({year})", what, source, publisher))
    sentences = (
        part if re.search("[.?!](</em>)?$", part) else part + "." for part in map(escape, parts)
    )
    return _joined(" ", *sentences, _within('<a href="{0}">{0}</a>', get("URL")))


def _edition(edition: str) -> str:
    if not edition.isdecimal():
        return edition
    last = "" if edition[-2:-1] == "1" else edition[-1]
    return edition + {"1": "st", "2": "nd", "3": "rd"}.get(last, "th")
