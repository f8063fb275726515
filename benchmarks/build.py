"""Time a full build, a rebuild after 1% of the records changed, and a build without changes.

It also gives what each release adds to the disk. The records are N times the corpus.
CPU time and peak memory include the workers.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inflate import CORPUS
from measuring import Cost
from workload import Workload

from scholarcat.ledger.intake import store
from scholarcat.model.resource import Record
from scholarcat.workspace.folder import Workspace

CHANGED_SHARE = 0.01
# The ledger takes no date from the future for a later one.
LATER = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")


def add(workspace: Path, records: Iterable[Record]) -> None:
    with Workspace(workspace).ledger() as ledger, ledger.transaction():
        for record in records:
            store(ledger, record)


def revisions(workspace: Path, seed: int) -> list[Record]:
    with Workspace(workspace).ledger() as ledger:
        held = list(ledger.current())
        chosen = random.Random(seed).sample(held, round(CHANGED_SHARE * len(held)))
        return [Record(one.source, revised(ledger.record(one))) for one in chosen]


def revised(record: Record) -> dict[str, Any]:
    """A later version with another title; a work also has a new citation count and author less."""
    data = record.data
    title = f"Revised: {json.dumps(data.get('title'))[2:60]}"
    if record.source == "ckan":
        return data | {"title": title, "metadata_modified": LATER}
    if record.source == "openalex":
        authors = (data.get("authorships") or [])[1:]
        changed = {"title": title, "authorships": authors, "cited_by_count": 1234}
        return data | changed | {"updated_date": LATER}
    authors = (data.get("author") or [])[1:]
    changed = {"title": [title], "author": authors, "is-referenced-by-count": 1234}
    return data | changed | {"indexed": {"date-time": f"{LATER}Z"}}


def kilobytes(folder: Path) -> float:
    """A file that several releases share counts once."""
    files = (path.stat() for path in (folder, *folder.rglob("*")) if path.is_file())
    return sum({file.st_ino: file.st_size for file in files}.values()) / 1000


def run(folder: Path, arguments: argparse.Namespace) -> None:
    workload = Workload.inflated(folder, arguments.records, arguments.times, arguments.seed)
    workspace = workload.workspace
    jobs = ("--jobs", arguments.jobs) if arguments.jobs else ()

    full = show("full build", workload.first_build(*jobs))
    first = kilobytes(workspace / "releases")
    add(workspace, revisions(workspace, arguments.seed))
    rebuild = show("rebuild", workload.build(*jobs))
    if workload.release.name == "1":
        raise SystemExit("the revised records made no new release")
    show("no change", workload.build(*jobs))

    print(
        f"rebuild / full   {rebuild.wall / full.wall:8.2f} wall {rebuild.cpu / full.cpu:10.2f} CPU"
    )
    release = workload.release
    print(f"{release.manifest.resources:,} resources, {release.manifest.triples:,} triples")
    sizes = {
        "first release": first,
        "second release": kilobytes(workspace / "releases") - first,
        **{f"  {path.name}": kilobytes(path) for path in sorted(release.path.iterdir())},
        "ledger": kilobytes(workspace / "ledger.sqlite"),
    }
    for part, size in sizes.items():
        print(f"{part:16} {size / workload.size:8.1f} kB a record")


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
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="scholarcat-benchmark-") as folder:
        run(Path(folder, "records"), arguments)


if __name__ == "__main__":
    main()
