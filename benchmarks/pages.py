"""Time the site's pages, cache off, on the corpus and on ten times the corpus.

Both servers run at once. Each page is asked of them in turn, so that other load on the machine
falls on both alike. Without workspaces as arguments, both are built first.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from inflate import CORPUS
from measuring import SCHOLARCAT
from workload import Workload

MOST_RATIO = 2
_UNAIDED = "--workers 1 --cache-mb 0 --memory-copy-mb 0".split()

# The larger catalogue holds the corpus too, so every address is in both.
PAGES = {
    "home": "",
    "search, no words": "search",
    "search, a rare name": "search?q=muller",
    "search, two words": "search?q=climate+change",
    "search, a common word": "search?q=data",
    "search, the commonest word": "search?q=the",
    "search, a word and a filter": "search?q=data&source=ckan",
    "search, a filter": "search?type=JournalArticle",
    "search, a citation": "search?q=Feng+P,+Liang+S.+Molecular+evolution+of+umami/sweet+taste+"
    "receptor+genes+in+reptiles.+PeerJ.+2018;6:e5570.",
    "search, a mistake": "search?q=glaicer",
    "paper": "doi/10.1101/097196",
    "dataset": "doi/10.16904/envidat.56",
    "person": "orcid/0000-0001-8457-9889",
    "venue": "venue/issn/2167-8359",
    "topic": "openalex/C86803240",
}


def built(folder: Path, copies: int) -> Path:
    workload = Workload.inflated(folder, CORPUS, copies)
    workload.first_build()
    return workload.workspace


@contextmanager
def serving(workspace: Path, settings: Sequence[str] = _UNAIDED) -> Iterator[httpx.Client]:
    options = "--port", "0", *settings
    with tempfile.NamedTemporaryFile("r") as log, Path(log.name).open("w") as output:
        server = subprocess.Popen([*SCHOLARCAT, "serve", *options], cwd=workspace, stderr=output)
        try:
            while not (address := re.search(r"at (http://\S+/)\s", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(log.read())
                time.sleep(0.1)
            headers = {"Accept": "text/html"}
            with httpx.Client(base_url=address[1], headers=headers, timeout=120) as client:
                yield client
        finally:
            server.terminate()
            server.wait()


def milliseconds(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", nargs="*", type=Path, help="the smaller, then the larger")
    parser.add_argument("--repeats", type=int, default=41)
    arguments = parser.parse_args()
    if len(arguments.workspaces) not in (0, 2):
        parser.error("give two workspaces or none")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        workspaces = arguments.workspaces or [built(folder / str(n), n) for n in (1, 10)]
        clients = [stack.enter_context(serving(workspace)) for workspace in workspaces]
        sizes = [f"{client.get('health').json()['resources']:,}" for client in clients]
        print(f"| Page | ms, {sizes[0]} resources | ms, {sizes[1]} resources | Ratio |")
        print("|---|--:|--:|--:|")
        too_slow = []
        for name, path in PAGES.items():
            rounds = [[milliseconds(c, path) for c in clients] for _ in range(arguments.repeats)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True)
            # Exact counts grow with the matches, so search.py has an aim of its own for those.
            is_slow = large > MOST_RATIO * small and not name.startswith("search")
            too_slow += [name] if is_slow else []
    if too_slow:
        sys.exit(f"More than {MOST_RATIO} times as slow: {'; '.join(too_slow)}")


if __name__ == "__main__":
    main()
