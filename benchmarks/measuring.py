"""What a command costs, from its start to its end and with all its workers."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

SCHOLARCAT = (sys.executable, "-m", "scholarcat")

_SECONDS_BETWEEN_SAMPLES = 0.2
_BYTES_PER_MAXRSS = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    wall: float
    cpu: float
    largest_mb: float
    """The peak of the largest process. Linux never gives less than the caller's own."""
    total_mb: float
    """The peak of all processes together."""
    output: str
    messages: str = ""


def measure(*command: object) -> Cost:
    """Run a command, and end the benchmark with its messages if it fails."""
    words, totals, ended = list(map(str, command)), [0], threading.Event()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=messages)
        threading.Thread(target=_sample, args=(process.pid, totals, ended), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{messages.read()[-4000:]}")
        largest = usage.ru_maxrss * _BYTES_PER_MAXRSS
        cpu = usage.ru_utime + usage.ru_stime
        total = max(largest, *totals)
        return Cost(wall, cpu, largest / 1e6, total / 1e6, output.read(), messages.read())


def _sample(pid: int, totals: list[int], ended: threading.Event) -> None:
    while not ended.wait(_SECONDS_BETWEEN_SAMPLES):
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            family = [parent, *parent.children(recursive=True)]
            totals.append(sum(member.memory_info().rss for member in family))


def in_turn(rounds: int, *runs: Callable[[], Cost]) -> list[Cost]:
    """Each run's median times and highest peaks. Taking turns spreads other load evenly."""
    costs = [[run() for run in runs] for _ in range(rounds)]
    return [_typical(*column) for column in zip(*costs, strict=True)]


def _typical(*costs: Cost) -> Cost:
    wall, cpu, largest, total, outputs, messages = zip(*costs, strict=True)
    median = statistics.median
    return Cost(median(wall), median(cpu), max(largest), max(total), outputs[0], messages[0])
