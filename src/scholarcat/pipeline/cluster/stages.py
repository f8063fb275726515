"""Running stages on Dask. Rows go from worker to worker; only receipts come to the client."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import dask
import dask.dataframe
import pandas
import pyarrow
from distributed import Client, KilledWorker, as_completed
from distributed.comm import CommClosedError, connect
from distributed.security import Security

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.secrets import holds_secret
from scholarcat.pipeline.cluster.storage import SCHEMA, Location, MissingError, Row, read_table
from scholarcat.pipeline.cluster.task import Job, Receipt, Tables, Task, perform
from scholarcat.pipeline.options import Progress
from scholarcat.pipeline.workers import code_digest, collect_garbage_rarely
from scholarcat.values.references import digest

_In = TypeVar("_In")
_RETRIES = 2
_SECONDS_TO_CONNECT = 10
_AGAIN = "the same command carries on from there"


def program_digest() -> str:
    # Dask and pandas decide which partition a key belongs to.
    return digest(code_digest().hex(), dask.__version__, pandas.__version__)


async def _greet(scheduler: str) -> None:
    """A client would wait for ever on a port that speaks another protocol, as the dashboard's."""
    security = Security().get_connection_args("client")
    async with asyncio.timeout(_SECONDS_TO_CONNECT + 1):
        link = await connect(scheduler, _SECONDS_TO_CONNECT, **security)
    await link.close()


@contextmanager
def connected(scheduler: str) -> Iterator[Client]:
    if holds_secret(scheduler):
        raise InputError("give the scheduler's address without a password, as tcp://host:8786")
    # What the client would log also reaches us as an exception.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        asyncio.run(_greet(scheduler))
    except Exception:
        raise InputError(
            f"no Dask scheduler answers at {scheduler!r}; its address is like tcp://host:8786"
        ) from None
    try:
        with Client(scheduler, set_as_default=False) as client:
            yield client
    except KilledWorker:
        raise ScholarcatError(
            f"workers kept dying on one task, perhaps for lack of memory; {_AGAIN}"
        ) from None
    except (CancelledError, CommClosedError):
        raise ScholarcatError(
            f"the scheduler is gone or has cancelled the work; {_AGAIN}"
        ) from None


class Stages:
    def __init__(self, client: Client, job: Job, progress: Progress) -> None:
        self.job = job
        self.partitions = 1
        self._client = client
        self._progress = progress

    def each(
        self, label: str, step: Callable[[Task, _In], None], tasks: Mapping[str, _In]
    ) -> Receipt:
        """Run one task for each input, under the name that comes with it."""
        return self._gather(label, [self._task(name, step, one) for name, one in tasks.items()])

    def shuffle(
        self, stage: str, label: str, step: Callable[[Task, Tables], None], *sources: "Source"
    ) -> Receipt:
        """Bring the rows with one key together, and run one task on each partition."""
        name = f"{self.job.run}/{stage}"
        if receipt := Receipt.find(self.job, name):
            return receipt
        files: list[tuple[str, Location] | None] = [
            (table, self.job.work / file)
            for earlier, tables in sources
            for table in tables.split()
            for file in earlier.files.get(table, ())
        ]
        frame = dask.dataframe.from_map(
            _frame, files or [None], meta=_frame(None), enforce_metadata=False
        ).shuffle("key", npartitions=self.partitions, ignore_index=True, shuffle_method="p2p")
        tasks = [
            self._task(f"{name}/{number:05}", partial(_on_frame, step), partition)
            for number, partition in enumerate(frame.to_delayed())
        ]
        receipt = self._gather(label, tasks)
        receipt.save(self.job, name)
        return receipt

    def _task(self, name: str, step: Callable[[Task, Any], None], given: Any) -> Any:
        key = name.split("/")[-2], uuid4().hex
        return dask.delayed(_Call(self.job, name, step))(given, dask_key_name="-".join(key))

    def _gather(self, label: str, tasks: list[Any]) -> Receipt:
        total = Receipt()
        self._progress(label, 0, len(tasks))
        futures = as_completed(
            self._client.compute(tasks, retries=_RETRIES), loop=self._client.loop
        )
        for done, future in enumerate(futures, 1):
            total.add(future.result())
            self._progress(label, done, len(tasks))
        return total


Source = tuple[Receipt, str]
"""An earlier stage, and the names of the tables to take from it."""


class _Call:
    """Dask would look into plain arguments for tasks of its own."""

    def __init__(self, job: Job, name: str, step: Callable[[Task, Any], None]) -> None:
        self._job, self._name, self._step = job, name, step

    def __call__(self, given: Any) -> Receipt:
        job = self._job
        if program_digest() != job.program:
            raise ScholarcatError("a worker has another version of scholarcat or of its libraries")
        try:
            job.marker.read()
        except MissingError:
            problem = f"a worker does not see {job.output}; use storage that all share"
            raise ScholarcatError(problem) from None
        collect_garbage_rarely()
        return perform(job, self._name, self._step, given)


def _on_frame(step: Callable[[Task, Tables], None], task: Task, frame: pandas.DataFrame) -> None:
    tables: dict[str, list[Row]] = defaultdict(list)
    columns = (pyarrow.array(frame[name]).to_pylist() for name in ("table", "key", "value"))
    for table, key, value in zip(*columns, strict=True):
        tables[table].append((key, value))
    for rows in tables.values():
        rows.sort()
    step(task, tables)


def _frame(file: tuple[str, Location] | None) -> pandas.DataFrame:
    name, table = (file[0], read_table(file[1])) if file else ("", SCHEMA.empty_table())
    named = table.append_column("table", pyarrow.repeat(name, len(table)))
    return named.to_pandas(types_mapper=pandas.ArrowDtype)
