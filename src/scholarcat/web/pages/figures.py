"""What templates draw but cannot work out: the geometry of charts, and the pages of a list."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from scholarcat.base.errors import not_found

_MOST_YEARS = 30
_FEWEST_YEARS = 10


class Column(NamedTuple):
    year: int
    works: int
    is_labelled: bool


class Years(NamedTuple):
    columns: list[Column]
    peak: int
    others: int
    """The works from other years, or without a date."""


def years_chart(works: Mapping[int, int]) -> Years | None:
    """The span with the most works, so that one mistyped year cannot empty the chart."""
    years = sorted(filter(None, works))
    if not years:
        return None

    def within(last: int) -> list[int]:
        return [year for year in range(last - _MOST_YEARS + 1, last + 1) if year in works]

    # Up to a fifth of the works may give way to the latest years.
    covered = {last: sum(works[year] for year in within(last)) for last in years}
    last = max(year for year in years if covered[year] >= 0.8 * max(covered.values()))
    span = range(max(min(within(last)[0], last - _FEWEST_YEARS + 1), 1), last + 1)
    step = 5 if len(span) > 15 else 2
    columns = [Column(year, works.get(year, 0), year % step == 0) for year in span]
    shown = [column.works for column in columns]
    return Years(columns, max(shown), sum(works.values()) - sum(shown))


class Spoke(NamedTuple):
    nodes: int
    label: str
    anchor: str
    x: float
    y: float


def spokes(groups: Sequence[tuple[int, str, str]]) -> list[Spoke]:
    """Set each (count, label, anchor) that is not empty on an ellipse around the origin."""
    present = [group for group in groups if group[0]]
    angles = (2 * math.pi * place / len(present) for place in range(len(present)))
    return [
        Spoke(*group, round(105 * math.sin(angle), 1), round(-88 * math.cos(angle), 1))
        for group, angle in zip(present, angles, strict=True)
    ]


PER_PAGE = 20


class Pager(NamedTuple):
    page: int
    last: int
    address: Callable[[int], str]

    @property
    def offset(self) -> int:
        return (self.page - 1) * PER_PAGE


def pager(page: int, total: int, address: Callable[[int], str]) -> Pager:
    last = last_page(total)
    if page > last:
        raise not_found(f"This list has no page {page}.")
    return Pager(page, last, address)


def last_page(total: int) -> int:
    return max(-(-total // PER_PAGE), 1)
