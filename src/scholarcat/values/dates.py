"""Dates as ISO 8601 text that is never more exact than the source."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

from scholarcat.values.cleaning import BadValueError, stated

_YEAR_FIRST = re.compile(
    r"(\d{4})(?:([-/.])(\d\d?)(?:\2(\d\d?)(?:Z|[+-]\d\d:\d\d|[T ]\d\d?:\d\d.*)?)?)?", re.ASCII
)
_USUAL_DAY = re.compile(r"[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])", re.ASCII)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)", re.ASCII)
# Drupal-based portals put a weekday in front and a time behind.
_YEAR_LAST = re.compile(
    r"(?:\D{0,30}, )?(?:(\d\d?)([-/.]) ?)?(\d\d?)[-/.] ?(\d{4})(?:[ ,-]+\d\d?:\d\d.*)?", re.ASCII
)
DAY_AND_MONTH = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})\b", re.ASCII)
_DATE_PART = re.compile(r"([0-9]{1,4})(?:\.0)?")
_NEEDLESS = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|[,./-]", re.IGNORECASE)
_DAY_SPELLINGS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y %B %d", "%Y %b %d")
_MONTH_SPELLINGS = ("%B %Y", "%b %Y", "%Y %B", "%Y %b")
_PART_OF_YEAR = re.compile(
    r"(?:(?:spring|summer|autumn|fall|winter|q[1-4]|h[12]),? ?(\d{4})"
    r"|(\d{4})[ -]?(?:spring|summer|autumn|fall|winter|q[1-4]|h[12]))",
    re.ASCII | re.IGNORECASE,
)
# In the place of a month, CSL has seasons as 13 to 16, and the Extended Date/Time Format
# has seasons, quarters and other parts of a year as 21 to 41.
_LONGER_THAN_A_MONTH = frozenset((*range(13, 17), *range(21, 42)))
_LONGEST = 80
_RANGE_SEPARATOR = re.compile(r" TO | to | ?– ?| - |(?<=\d{4})-(?=\d{4}$)")
_OPEN_END = ("*", "..", "now", "present")


def chronological(text: str | None) -> str:
    """A key that sorts our dates and timestamps by time, with a missing one first."""
    return (text or "").removesuffix("Z")


def first_day(text: str) -> str:
    """The day on which one of our years, months, days or timestamps begins."""
    return f"{text}-01-01"[:10]


def _iso(*parts: int) -> str:
    """A month or day of zero is one that is not known."""
    if 0 in parts[1:]:
        parts = parts[: parts.index(0, 1)]
    try:
        day = date(*(*parts, 1, 1)[:3])
    except (ValueError, OverflowError):
        raise BadValueError("is not a date in the calendar") from None
    return day.isoformat()[: 1 + 3 * len(parts)]


def clean_date(raw: object) -> str | None:
    """A year, month or day as people write it. A time of day is left off."""
    text = stated(raw).strip("\"'")
    if not text:
        return None
    if len(text) > _LONGEST:
        raise BadValueError("is not a date")
    if _USUAL_DAY.fullmatch(text):
        return text
    if match := _YEAR_FIRST.fullmatch(text):
        return _iso(*map(int, filter(None, match.group(1, 3, 4))))
    if match := _COMPACT.fullmatch(text):
        return _iso(*map(int, match.groups()))
    if match := _YEAR_LAST.fullmatch(text):
        return _year_last(*match.groups())
    if match := _PART_OF_YEAR.fullmatch(text):
        return _iso(int(match[1] or match[2]))
    return _with_month_name(" ".join(_NEEDLESS.sub(" ", text).split()))


def _year_last(first: str | None, separator: str | None, second: str, year: str) -> str:
    if first is None:
        return _iso(int(year), int(second))
    day, month = int(first), int(second)
    if month > 12:
        day, month = month, day
    elif day <= 12 and day != month and separator != ".":
        raise BadValueError("could be day/month or month/day; write it as YYYY-MM-DD")
    return _iso(int(year), month, day)


def day_order(column: Iterable[str]) -> str | None:
    """A template for `DAY_AND_MONTH`. One 31/12/2024 shows where its column has the day."""
    found = list(filter(None, map(DAY_AND_MONTH.match, column)))
    is_day_first, is_day_second = (any(int(date[at]) > 12 for date in found) for at in (1, 2))
    if is_day_first == is_day_second:
        return None
    return r"\3-\2-\1" if is_day_first else r"\3-\1-\2"


def _with_month_name(text: str) -> str:
    for spelling in _DAY_SPELLINGS + _MONTH_SPELLINGS:
        with suppress(ValueError):
            day = datetime.strptime(text, spelling).date().isoformat()
            return day if spelling in _DAY_SPELLINGS else day[:7]
    raise BadValueError("is not a date")


def clean_date_parts(raw: object) -> str | None:
    """A date in the Citation Style Language's form: `[[2024, 3]]`."""
    parts = raw[0] if isinstance(raw, list) and raw and isinstance(raw[0], list) else raw
    if not isinstance(parts, list):
        raise BadValueError("is not a list of year, month and day")
    numbers = []
    for part in parts[:3]:
        if part in (None, ""):
            break
        if not (number := _DATE_PART.fullmatch(str(part))):
            raise BadValueError("is not a date in the calendar")
        numbers.append(int(number[1]))
    if numbers[1:] and numbers[1] in _LONGER_THAN_A_MONTH:
        del numbers[1:]
    return _iso(*numbers) if numbers else None


def clean_padded_date(raw: object) -> str | None:
    """A date from a source that writes a bare year or month as its first day."""
    day = clean_date(raw)
    return day.removesuffix("-01").removesuffix("-01") if day and len(day) == 10 else day


def clean_timestamp(raw: object) -> str | None:
    """A moment in UTC, which our sources mean when they name no zone; or else a date."""
    text = stated(raw)
    moment = _moment(text) if text[10:11] in ("T", " ") else None
    return moment or clean_date(text)


@lru_cache(maxsize=256)
def _moment(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    written = moment.isoformat()
    return f"{written.rstrip('0') if moment.microsecond else written}Z"


def clean_bound(raw: object) -> str | None:
    """The start or end of a period, or None for one that is open."""
    return None if stated(raw).lower() in _OPEN_END else clean_date(raw)


def is_reversed(start: str | None, end: str | None) -> bool:
    """Whether a period ends before it starts. A year or a month lasts to its end."""
    return bool(start and end and end < start[: len(end)])


def clean_range(raw: object) -> tuple[str | None, str | None]:
    """`[2020-01-01T00:00:00 TO *]`, `2019/2021`, `2019-2021`, or one date for its whole length."""
    text = stated(raw).strip("[]")
    bounds = _RANGE_SEPARATOR.split(text)
    if len(bounds) == 1 and re.fullmatch(r"(?:\d{4}[^/]*|\.\.)/(?:\d{4}[^/]*|\.\.)", text):
        bounds = text.split("/")
    if len(bounds) > 2:
        raise BadValueError("is not a period")
    return clean_bound(bounds[0]), clean_bound(bounds[-1])
