"""Export everything, from the corpus and from ten times the corpus, while a visitor reads pages.

Each format gets a fresh server, so that the peak of its memory is that format's. Without
workspaces as arguments, both are built first.
"""

import argparse
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from pages import built, milliseconds, serving

FORMATS = "xlsx", "csv", "bibtex", "ris", "csl", "turtle"
MOST_MEMORY_RATIO = 1.5
MOST_PAGE_MILLISECONDS = 250


class Export(NamedTuple):
    seconds: float
    peak_mb: float
    idle_ms: float
    """The median time of a work's page before the export."""
    busy_ms: float
    """Its 95th percentile during the export."""


def download(client: httpx.Client, format: str) -> float:
    started = time.perf_counter()
    with client.stream("GET", "search", params={"format": format}) as response:
        for _ in response.raise_for_status().iter_raw():
            pass
    return time.perf_counter() - started


def exported(workspace: Path, format: str) -> Export:
    with serving(workspace) as client, ThreadPoolExecutor() as threads:
        [server] = psutil.Process().children()
        work = client.get("search?format=json").json()["results"][0]["iri"]
        page = str(httpx.URL("describe", params={"iri": work}))
        idle = [milliseconds(client, page) for _ in range(21)]
        export, busy, peak = threads.submit(download, client, format), [], 0
        while not export.done() or len(busy) < 2:
            busy.append(milliseconds(client, page))
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.05)
        slow = statistics.quantiles(busy, n=20, method="inclusive")[-1]
        return Export(export.result(), peak / 1e6, statistics.median(idle), slow)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", nargs="*", type=Path, help="the smaller, then the larger")
    parser.add_argument("--formats", nargs="+", default=FORMATS, choices=FORMATS)
    arguments = parser.parse_args()
    if len(arguments.workspaces) not in (0, 2):
        parser.error("give two workspaces or none")
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        workspaces = arguments.workspaces or [built(Path(folder, str(n)), n) for n in (1, 10)]
        print(
            "| Format | Seconds | Server's peak, MB | Ratio | Page, ms: idle, and p95 meanwhile |"
        )
        print("|---|--:|--:|--:|--:|")
        for format in arguments.formats:
            small, large = (exported(workspace, format) for workspace in workspaces)
            ratio = large.peak_mb / small.peak_mb
            print(
                f"| {format} | {small.seconds:.1f}, {large.seconds:.1f} "
                f"| {small.peak_mb:.0f}, {large.peak_mb:.0f} | {ratio:.2f} "
                f"| {large.idle_ms:.0f}, {large.busy_ms:.0f} |",
                flush=True,
            )
            if ratio > MOST_MEMORY_RATIO or large.busy_ms > MOST_PAGE_MILLISECONDS:
                missed.append(format)
    if missed:
        sys.exit(
            f"Over {MOST_MEMORY_RATIO} times the memory, or {MOST_PAGE_MILLISECONDS} ms for a "
            f"page: {', '.join(missed)}"
        )


if __name__ == "__main__":
    main()
