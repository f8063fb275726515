"""Some records in a file of JSON Lines, and our commands on them."""

import json
import random
import re
import sys
from collections.abc import Container
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from shutil import rmtree
from typing import Any, Self

from measuring import SCHOLARCAT, Cost, measure

from scholarcat.ledger.intake import store
from scholarcat.model.resource import Record
from scholarcat.release.reader import Release
from scholarcat.sources.reading import read_records
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import identity_of
from scholarcat.workspace.switching import required_release

_CHANGED_SHARE = 0.01
_PLACES = "Bath", "Bergen", "Bern", "Bonn", "Leeds", "Macau", "Oslo", "Oulu", "Tartu", "Turku"
_FAMILIES = "Chen", "Li", "Liu", "Lund", "Okafor", "Rossi", "Zhang", "Zhao"


class Workload:
    """Its folder also takes whatever is made from the records."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.records = folder / "records.jsonl"
        self.workspace = folder / "workspace"

    @classmethod
    def inflated(cls, folder: Path, corpus: Path, times: int, seed: int = 0) -> Self:
        made, script = cls(folder), Path(__file__).with_name("inflate.py")
        measure(sys.executable, script, times, made.records, "--records", corpus, "--seed", seed)
        return made

    def part(self, name: str, sources: Container[str]) -> "Workload":
        part = Workload(self.folder / name)
        with part.records.open("w") as file:
            for record in read_records([self.records]):
                if isinstance(record, Record) and record.source in sources:
                    print(json.dumps(record.data, separators=(",", ":")), file=file)
        return part

    def lines(self, name: str, wanted: Container[int]) -> "Workload":
        """The records at these positions, in their order."""
        part = Workload(self.folder / name)
        with self.records.open("rb") as lines, part.records.open("wb") as file:
            file.writelines(line for number, line in enumerate(lines) if number in wanted)
        return part

    def sample(self, size: int) -> "Workload":
        drawn = random.Random(0).sample(range(self.size), min(size, self.size))
        return self.lines("sample", set(drawn))

    def split(self, size: int) -> list["Workload"]:
        return [self.lines(f"from-{n}", range(n, n + size)) for n in range(0, self.size, size)]

    @cached_property
    def size(self) -> int:
        with self.records.open("rb") as lines:
            return sum(1 for _ in lines)

    def add_namesakes(self, count: int) -> Self:
        """Works by "Wang, Y.", who shares co-authors and universities with many of the others."""
        draw = random.Random(0)
        with self.records.open("a") as file:
            for number in range(count):
                place = [{"name": f"University of {draw.choice(_PLACES)}"}]
                authors = [{"family": "Wang", "given": "Y.", "affiliation": place}]
                authors += (
                    {"family": draw.choice(_FAMILIES), "given": f"{draw.choice('HJLXYZ')}."}
                    for _ in range(4)
                )
                work = {"DOI": f"10.5555/wang.{number}", "type": "journal-article"}
                print(
                    json.dumps(work | {"title": [f"Study {number}"], "author": authors}), file=file
                )
        return self

    def convert(self, output: str = "graph.ttl", jobs: int = 1, *options: object) -> Cost:
        target = self.folder / output
        return measure(*SCHOLARCAT, "convert", self.records, "-o", target, "--jobs", jobs, *options)

    def first_build(self, *options: object) -> Cost:
        """Build in a new workspace. Adding the records to it is not counted."""
        self.add()
        return self.build(*options)

    def add(self, settings: str = "") -> Cost:
        """Put the records into a new workspace."""
        rmtree(self.workspace, ignore_errors=True)
        self.workspace.mkdir()
        (self.workspace / "scholarcat.toml").write_text(f"harvest.follow_links = false\n{settings}")
        return measure(*SCHOLARCAT, "add", self.records, "--workspace", self.workspace)

    def rebuild(self, *options: object) -> Cost:
        """Build after 1% of the records have changed, which are others for each release."""
        before = self.release.name
        with Workspace(self.workspace).ledger() as ledger, ledger.transaction():
            held = list(ledger.current())
            for one in random.Random(before).sample(held, round(_CHANGED_SHARE * len(held))):
                store(ledger, Record(one.source, _revised(ledger.record(one))))
        cost = self.build(*options)
        if self.release.name == before:
            sys.exit("the revised records made no new release")
        return cost

    def build(self, *options: object) -> Cost:
        # Users index the registry once, so that is no part of a build's cost.
        identity_of(Workspace(self.workspace))
        return measure(*SCHOLARCAT, "build", "--workspace", self.workspace, *options)

    @property
    def release(self) -> Release:
        return required_release(self.workspace)


def described(build: Cost) -> int:
    """How many resources a build says it has described and validated."""
    return int(re.findall(r"validated ([0-9,]+) resource", build.messages)[-1].replace(",", ""))


def _revised(record: Record) -> dict[str, Any]:
    """A later version with another title; a work also has a new citation count and author less."""
    # The ledger takes no date from the future for a later one.
    data, later = record.data, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")
    title = f"Revised: {json.dumps(data.get('title'))[2:60]}"
    if record.source == "ckan":
        return data | {"title": title, "metadata_modified": later}
    if record.source == "openalex":
        authors = (data.get("authorships") or [])[1:]
        changed = {"title": title, "authorships": authors, "cited_by_count": 1234}
        return data | changed | {"updated_date": later}
    authors = (data.get("author") or [])[1:]
    changed = {"title": [title], "author": authors, "is-referenced-by-count": 1234}
    return data | changed | {"indexed": {"date-time": f"{later}Z"}}
