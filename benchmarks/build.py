"""Build a catalogue of N times the corpus, serve it, change 1% of its records and build again.

It tells what machine that takes. CPU time and peak memory include the workers. Forty times the
corpus are 304,000 records, and need about 40 GB in the folder for temporary files.
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from inflate import CORPUS
from measuring import Cost
from pages import PAGES, serving
from workload import Workload, described

from scholarcat.sparql.questions import SHIPPED, read_question

_REGISTRY = CORPUS.parents[1] / "identity/ror.json.gz"
_INSTITUTION = "04bs5yc70"
_PAGES = {name: PAGES[name] for name in ("home", "paper", "search, two words", "person")}
_PAGES["organisation"] = f"ror/{_INSTITUTION}"
# For the parameters that the saved questions need.
_VALUES = {
    "work": "10.1101/097196",
    "dataset": "10.16904/envidat.56",
    "person": "0000-0001-8457-9889",
    "organisation": f"https://ror.org/{_INSTITUTION}",
    "name": "muller",
    "topic": "climate",
    "problem": "climate",
}


def kilobytes(folder: Path) -> float:
    """A file that several releases share counts once."""
    files = (path.stat() for path in (folder, *folder.rglob("*")) if path.is_file())
    return sum({file.st_ino: file.st_size for file in files}.values()) / 1000


def run(folder: Path, arguments: argparse.Namespace) -> None:
    workload = Workload.inflated(folder, arguments.records, arguments.times, arguments.seed)
    workspace = workload.workspace
    jobs = ("--jobs", arguments.jobs) if arguments.jobs else ()
    registry = "false" if arguments.no_registry else f"'{_REGISTRY.absolute()}'"
    show("add", workload.add(f"identity.registry = {registry}\ninstitution.ror = '{_INSTITUTION}'"))
    full = show("full build", workload.build(*jobs))
    first, manifest = kilobytes(workspace / "releases"), workload.release.manifest
    print(
        f"{workload.size:,} records, {manifest.resources:,} resources, {manifest.triples:,} triples"
    )
    show_sizes(
        workload,
        {
            "ledger": kilobytes(workspace / "ledger.sqlite"),
            "first release": first,
            **{f"  {one.name}": kilobytes(one) for one in sorted(workload.release.path.iterdir())},
        },
    )
    with serving(workspace, ()) as client:
        ask_everything(client)
    rebuild = show("rebuild", workload.rebuild(*jobs))
    print(
        f"rebuild / full   {rebuild.wall / full.wall:8.2f} wall {rebuild.cpu / full.cpu:10.2f} CPU"
        f" {described(rebuild) / manifest.resources:10.1%} of the resources"
    )
    show_sizes(workload, {"second release": kilobytes(workspace / "releases") - first})
    show("no change", workload.build(*jobs))


def ask_everything(client: httpx.Client) -> None:
    """Once each, within the server's default limits. No other endpoint is asked."""
    paths = dict(_PAGES)
    for question in map(read_question, sorted(SHIPPED.glob("*.rq"))):
        if not re.search(r"\bSERVICE\b", question.text):
            needed = (one.name for one in question.parameters if one.is_required)
            asked = {"question": question.name, **{f"p.{one}": _VALUES[one] for one in needed}}
            paths[question.name] = f"query?format=csv&{httpx.QueryParams(asked)}"
    for name, path in paths.items():
        started = time.perf_counter()
        answer = client.get(path)
        seconds, size = time.perf_counter() - started, len(answer.content) / 1000
        print(f"{name:26} {seconds:8.2f} s {size:8,.0f} kB   HTTP {answer.status_code}", flush=True)
    held = sum(one.memory_info().rss for one in psutil.Process().children(recursive=True))
    print(f"The server then held {held / 1e6:,.0f} MB.")


def show_sizes(workload: Workload, sizes: dict[str, float]) -> None:
    for part, size in sizes.items():
        print(f"{part:16} {size / 1000:8,.0f} MB {size / workload.size:8.1f} kB a record")


def show(step: str, cost: Cost) -> Cost:
    line = f"{step:16} {cost.wall:8.1f} s wall {cost.cpu:8.1f} s CPU {cost.total_mb:8,.0f} MB"
    print(line, flush=True)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument("--jobs", type=int, help="default: one per core")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=Path, default=CORPUS, help="another corpus")
    parser.add_argument("--no-registry", action="store_true", help="match no affiliations")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="scholarcat-benchmark-") as folder:
        run(Path(folder, "records"), arguments)


if __name__ == "__main__":
    main()
