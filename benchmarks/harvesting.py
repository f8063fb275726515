"""Harvest ten times the corpus by OAI-PMH and by the feed, and time the first and last full page.

The two pages are asked for in turn, cache off. Without a workspace as argument, one is built.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import httpx
from pages import MOST_RATIO, built, milliseconds, serving


def resumed(path: str, page: str) -> str | None:
    token = re.search(r"<resumptionToken[^>]*>([^<]+)<", page)
    return token and f"{path.partition('&')[0]}&resumptionToken={token[1]}"


def next_link(_path: str, page: str) -> str | None:
    link = re.search(r"hydra:next <[^>]*/(catalog\.ttl\?[^>]+)>", page)
    return link and link[1]


LISTS = {
    "`ListIdentifiers`": ("oai?verb=ListIdentifiers&metadataPrefix=oai_dc", resumed),
    "`ListRecords`, `oai_dc`": ("oai?verb=ListRecords&metadataPrefix=oai_dc", resumed),
    "`ListRecords`, the set `openaire`": (
        "oai?verb=ListRecords&metadataPrefix=oai_openaire&set=openaire",
        resumed,
    ),
    "The feed, with `modified_since`": ("catalog.ttl?modified_since=2000", next_link),
}


def walk(client: httpx.Client, first: str, follow: Callable[[str, str], str | None]) -> list[str]:
    paths = [first]
    while path := follow(paths[-1], client.get(paths[-1]).raise_for_status().text):
        paths.append(path)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=11)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        client = stack.enter_context(serving(arguments.workspace or built(folder / "10", 10)))
        print("| List | Pages | s, all | ms, first page | ms, last full page | Ratio | In bytes |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        too_slow = []
        for name, (first, follow) in LISTS.items():
            started = time.perf_counter()
            paths = walk(client, first, follow)
            seconds = time.perf_counter() - started
            ends = first, paths[max(len(paths) - 2, 0)]
            rounds = [[milliseconds(client, end) for end in ends] for _ in range(arguments.repeats)]
            early, late = map(statistics.median, zip(*rounds, strict=True))
            # The two pages have different works, so their sizes differ too.
            sizes = [len(client.get(end).content) for end in ends]
            ratios = f"{late / early:.2f} | {sizes[1] / sizes[0]:.2f}"
            figures = f"{seconds:.0f} | {early:.1f} | {late:.1f} | {ratios}"
            print(f"| {name} | {len(paths)} | {figures} |", flush=True)
            too_slow += [name] if late > MOST_RATIO * early else []
    if too_slow:
        sys.exit(f"The last page is over {MOST_RATIO} times as slow: {'; '.join(too_slow)}")


if __name__ == "__main__":
    main()
