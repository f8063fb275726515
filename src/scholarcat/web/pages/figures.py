"""What templates draw but cannot work out: the geometry of charts, and the pages of a list."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scholarcat.base.errors import not_found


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
    size: int = PER_PAGE

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.size


def pager(page: int, total: int, address: Callable[[int], str], size: int = PER_PAGE) -> Pager:
    last = last_page(total, size)
    if page > last:
        raise not_found(f"This list has no page {page}.")
    return Pager(page, last, address, size)


def last_page(total: int, size: int = PER_PAGE) -> int:
    return max(-(-total // size), 1)
