"""The rows of the table of aims, in Markdown, and the machine that they were measured on."""

import operator
import platform
import re
from pathlib import Path
from typing import NamedTuple

import psutil

HEADER = "| Measure | Ours | Against | Ratio | Aim | Met |\n|---|--:|--:|--:|---|---|"

_RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Aim(NamedTuple):
    relation: str
    ratio: float
    meaning: str
    """What follows "3 times", such as "as fast"."""

    def __str__(self) -> str:
        times = "" if self.ratio == 1 else f"{self.ratio:g} times "
        return f"{self.relation} {times}{self.meaning}"


class Row(NamedTuple):
    measure: str
    ours: str
    against: str
    ratio: float
    aim: Aim

    def __str__(self) -> str:
        is_met = _RELATIONS[self.aim.relation](self.ratio, self.aim.ratio)
        cells = *self[:3], f"{self.ratio:.2f}", str(self.aim), "yes" if is_met else "no"
        return f"| {' | '.join(cells)} |"


class Accuracy(NamedTuple):
    """A row for a matcher. Its figures are precision and recall."""

    measure: str
    ours: tuple[float, float]
    against: str
    aim: tuple[float, float]

    def __str__(self) -> str:
        is_met = all(map(operator.ge, self.ours, self.aim))
        ours, aim = "{:.3f} / {:.3f}".format(*self.ours), "at least {} / {}".format(*self.aim)
        cells = self.measure, ours, self.against, "", aim, "yes" if is_met else "no"
        return f"| {' | '.join(cells)} |"


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return (
        f"{psutil.cpu_count()} cores ({model[1] if model else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB of memory, {platform.system()}, "
        f"Python {platform.python_version()}"
    )
