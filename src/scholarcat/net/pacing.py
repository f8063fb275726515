"""Spacing requests, and reading how long a service asks us to wait."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic, sleep

# A little slower than allowed, because the network can bunch requests up.
_MARGIN = 1.1
_LONGEST_GAP = 60.0


class Pacer:
    """Keeps one kind of request within a rate."""

    def __init__(self, per_second: float) -> None:
        self._gap = _MARGIN / per_second
        self._last: float | None = None

    def set_rate(self, requests: float | None, seconds: float | None = 1.0) -> None:
        """Adopt the limit that a service announces, if it is usable."""
        if requests and seconds:
            self._gap = min(_MARGIN * seconds / requests, _LONGEST_GAP)

    def wait(self) -> None:
        if self._last is not None and (rest := self._last + self._gap - monotonic()) > 0:
            pause(rest)
        self._last = monotonic()


def pause(seconds: float) -> None:
    sleep(seconds)


def amount(value: object) -> float | None:
    """Read a number that is not negative, such as `5`, `0.25` or `1s`."""
    match = re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?)s?", str(value).strip())
    return float(match[1]) if match else None


def retry_after(header: str | None) -> float | None:
    """The seconds in a `Retry-After` header, which may also be a date."""
    if header is None or amount(header) is not None:
        return amount(header)
    try:
        moment = parsedate_to_datetime(header)
        return max(
            (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0
        )
    except (ValueError, OverflowError):
        return None
