"""Numbers, dates and terms as a page says them."""

import calendar
import re

_DATE = re.compile(r"([0-9]{4})(?:-(0[1-9]|1[0-2])(?:-([0-9]{2}))?)?")
_UNITS = ("bytes", "kB", "MB", "GB", "TB")


def number(value: float) -> str:
    return f"{value:,}"


def counted(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def date_parts(date: str) -> list[int]:
    """The year, month and day, as far as they are stated."""
    found = _DATE.match(date)
    return [int(part) for part in found.groups() if part] if found else []


def long_date(date: str) -> str:
    year, month, day = [*date_parts(date), 0, 0, 0][:3]
    return " ".join(str(part) for part in (day, calendar.month_name[month], year) if part)


def file_size(size: int | str) -> str:
    power = min((len(str(size)) - 1) // 3, len(_UNITS) - 1)
    return f"{float(size) / 1000**power:,.{1 if power > 1 else 0}f} {_UNITS[power]}"


def shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    head = text[:length]
    return f"{head.rpartition(' ')[0] if ' ' in head[length // 2 :] else head}…"


def without_scheme(iri: str) -> str:
    return re.sub(r"^([a-z][a-z0-9+.-]*://(www\.)?|mailto:)", "", iri)


def in_words(name: str) -> str:
    """`cito:isCorrectedBy` becomes "Corrected by"."""
    local = re.sub("^(is|has|was)(?=[A-Z])", "", name.partition(":")[2])
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", local).capitalize()
