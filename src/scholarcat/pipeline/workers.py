"""Running batches in order on several processes, and telling that all have the same program."""

import gc
import hashlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib.metadata import entry_points, version
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import bundled

_LIBRARIES = ("msgspec", "pycountry", "pyoxigraph", "python-stdnum", "selectolax")


@cache
def code_digest() -> bytes:
    """A version number would not do: an install from git changes without one."""
    digest = hashlib.sha256()
    package = Path(__file__).parents[1]
    files = [path for pattern in ("*.py", "*.toml") for path in sorted(package.rglob(pattern))]
    files += [path for name in ("shapes", "ontologies") for path in sorted(bundled(name).iterdir())]
    for path in filter(Path.is_file, files):
        digest.update(path.read_bytes())
    sources = entry_points(group="scholarcat.sources")
    versions = sorted(f"{one.value} {one.dist and one.dist.version}" for one in sources)
    digest.update(repr((versions, [version(name) for name in _LIBRARIES])).encode())
    return digest.digest()


_In = TypeVar("_In")
_Out = TypeVar("_Out")

_BATCH_BYTES = 2**20
_BATCH_ITEMS = 1000


def batches(items: Iterable[_In], size: Callable[[_In], int]) -> Iterator[list[_In]]:
    batch: list[_In] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= _BATCH_BYTES or len(batch) >= _BATCH_ITEMS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def collect_garbage_rarely() -> None:
    """A batch makes many short-lived objects and hardly a cycle, so searching for one is waste."""
    gc.set_threshold(200_000, 20, 20)


class Workers:
    def __init__(self, jobs: int | None) -> None:
        usable = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        )
        self._jobs = jobs or usable or 1
        # One pool of several processes can hang if one dies while the next is being started.
        self._pending: dict[ProcessPoolExecutor, list[Future[Any]]] = {}

    def map(self, function: Callable[[_In], _Out], inputs: Iterable[_In]) -> Iterator[_Out]:
        """Like the built-in `map`. It reads only a few inputs ahead, to keep memory level."""
        rest = iter(inputs)
        opening = list(islice(rest, 2))
        if self._jobs == 1 or len(opening) < 2:
            yield from map(function, chain(opening, rest))
            return
        running: deque[Future[_Out]] = deque()
        try:
            for item in chain(opening, rest):
                running.append(self._submit(function, item))
                if len(running) > 2 * self._jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenProcessPool:
            raise ScholarcatError(
                "a worker process ended abruptly, perhaps for lack of memory; try --jobs 1"
            ) from None

    def _submit(self, function: Callable[[_In], _Out], item: _In) -> Future[_Out]:
        worker = self._least_busy()
        # A worker inherits the mask, and so is deaf to Ctrl-C from its very start.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            future = worker.submit(function, item)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._pending[worker].append(future)
        return future

    def _least_busy(self) -> ProcessPoolExecutor:
        for futures in self._pending.values():
            futures[:] = (future for future in futures if not future.done())
        if len(self._pending) < self._jobs and all(self._pending.values()):
            # Forked workers would inherit the workspace's lock and open databases.
            context = multiprocessing.get_context("spawn")
            self._pending[ProcessPoolExecutor(1, context, _prepare_worker)] = []
        return min(self._pending, key=lambda worker: len(self._pending[worker]))

    def close(self) -> None:
        with ThreadPoolExecutor(self._jobs) as threads:
            for worker in self._pending:
                threads.submit(worker.shutdown, cancel_futures=True)


def _prepare_worker() -> None:
    collect_garbage_rarely()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
