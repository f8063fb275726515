"""One task of a stage: it writes rows to tables, and last a receipt that lets a rerun skip it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import msgpack

from scholarcat.base.errors import ScholarcatError
from scholarcat.identity.settings import Identity
from scholarcat.model.findings import Finding
from scholarcat.pipeline.cluster.storage import (
    Location,
    MissingError,
    Row,
    read_table,
    rows_of,
    write_table,
)
from scholarcat.pipeline.manifest import Part
from scholarcat.pipeline.options import Options

Tables: TypeAlias = Mapping[str, list[Row]]
"""The rows that a shuffle brought to one task, sorted, by the name of their table."""

_In = TypeVar("_In")
_FILE_BYTES = 64 * 2**20
_ROW_OVERHEAD = 150

# A worker fetches the registry's index once, and keeps it for as long as it runs.
_FETCHING = Lock()
_registries: dict[str, Path] = {}
_kept = ExitStack()


@dataclass(frozen=True)
class Job:
    """What every task of a run knows."""

    run: str
    program: str
    options: Options
    shapes: tuple[tuple[str, bytes], ...]
    """The name and content of each file of the user's shapes, which workers may not see."""
    output: Location

    @property
    def marker(self) -> Location:
        """A worker that finds it sees the same output folder as the client."""
        return self.work / self.run / "started"

    @property
    def work(self) -> Location:
        return self.output / ".scholarcat-work"

    def identity(self) -> Identity:
        """People and versions are not inferred, and the registry is a copy on this machine."""
        identity = msgspec.structs.replace(self.options.identity, infer=False)
        if not identity.registry:
            return identity
        name = identity.registry.name
        with _FETCHING:
            if name not in _registries:
                _registries[name] = _kept.enter_context((self.work / name).fetched())
        return msgspec.structs.replace(identity, registry=_registries[name])


@dataclass
class Receipt:
    """What a task has made, or all the tasks of a stage together."""

    files: dict[str, list[str]] = field(default_factory=dict)
    """By table."""
    counts: dict[tuple[str, ...], int] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)

    def add(self, other: "Receipt") -> None:
        for table, files in other.files.items():
            self.files.setdefault(table, []).extend(files)
        for key, count in other.counts.items():
            self.counts[key] = self.counts.get(key, 0) + count
        self.parts += other.parts

    def count(self, name: str) -> int:
        return self.counts.get((name,), 0)

    def counted(self, name: str) -> dict[tuple[str, ...], int]:
        return {key[1:]: count for key, count in sorted(self.counts.items()) if key[0] == name}

    def save(self, job: Job, name: str) -> None:
        (job.work / f"{name}.done").write(msgpack.encode(self))

    @classmethod
    def find(cls, job: Job, name: str) -> "Receipt | None":
        try:
            return msgpack.decode((job.work / f"{name}.done").read(), type=cls)
        except (MissingError, msgspec.DecodeError):
            return None


class Task:
    def __init__(self, job: Job, name: str) -> None:
        self.job = job
        self.name = name
        self.counts: Counter[tuple[str, ...]] = Counter()
        self.parts: list[Part] = []
        self._files: dict[str, list[str]] = defaultdict(list)
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()

    @property
    def partition(self) -> str:
        return self.name.rpartition("/")[2]

    def emit(self, table: str, key: str, value: Any = b"") -> None:
        packed = value if isinstance(value, bytes) else msgpack.encode(value)
        self._rows[table].append((key, packed))
        self._sizes[table] += len(key) + len(packed) + _ROW_OVERHEAD
        if self._sizes[table] >= _FILE_BYTES:
            self._flush(table)

    def report(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.emit("findings", finding.record, finding)

    def earlier(self, stage: str, table: str) -> list[Row]:
        """Rows that an earlier stage made in this partition. A key always has one partition."""
        receipt = Receipt.find(self.job, f"{self.job.run}/{stage}/{self.partition}")
        if receipt is None:
            raise ScholarcatError(f"files are missing in {self.job.work}; delete it and run again")
        files = receipt.files.get(table, ())
        return [row for file in files for row in rows_of(read_table(self.job.work / file))]

    def _flush(self, table: str) -> None:
        file = f"{self.name}.{table}.{len(self._files[table])}"
        write_table(self.job.work / file, self._rows.pop(table))
        self._files[table].append(file)
        del self._sizes[table]

    def finish(self) -> Receipt:
        for table in list(self._rows):
            self._flush(table)
        receipt = Receipt(dict(self._files), dict(self.counts), self.parts)
        receipt.save(self.job, self.name)
        return receipt


def perform(job: Job, name: str, step: Callable[[Task, _In], None], given: _In) -> Receipt:
    if receipt := Receipt.find(job, name):
        return receipt
    task = Task(job, name)
    step(task, given)
    return task.finish()


def grouped(rows: list[Row]) -> Iterator[tuple[str, list[bytes]]]:
    for key, group in groupby(rows, itemgetter(0)):
        yield key, [value for _, value in group]
