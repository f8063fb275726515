"""Running batches in order on several processes, and telling that all have the same program."""

import atexit
import gc
import hashlib
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points, version
from itertools import chain, pairwise
from multiprocessing import resource_tracker
from pathlib import Path
from typing import TypeVar, cast

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import bundled

_LIBRARIES = ("msgspec", "pycountry", "pyoxigraph", "python-stdnum", "selectolax", "zlib-ng")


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
# A worker has its next batch at hand, and nobody waits while one starts or has a slow batch.
_BACKLOG = 2
_AHEAD = 4
_LENGTH_BYTES = 8
_END = object()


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
    gc.set_threshold(500_000, 20, 20)
    # Nor is it worth taking all the modules apart at the end.
    atexit.register(gc.freeze)


class Workers:
    """This process is one of the jobs: it takes a batch whenever the others have enough to do."""

    def __init__(self, jobs: int | None) -> None:
        usable = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        )
        self._jobs = jobs or usable or 1
        self._started: list[_Worker] = []

    def map(self, function: Callable[[_In], _Out], inputs: Iterable[_In]) -> Iterator[_Out]:
        """Like the built-in `map`. It reads only a few inputs ahead, to keep memory level."""
        if self._jobs == 1:
            # With the built-in, a stray `StopIteration` would pass for the end of the inputs.
            yield from (function(item) for item in inputs)
            return
        results: deque[Future[bytearray] | tuple[_Out]] = deque()
        for item, following in pairwise(chain(inputs, [_END])):
            # With the last input there is nothing else left to do here.
            if following is not _END and (worker := self._free_worker()):
                results.append(worker.submit(function, item))
            else:
                results.append((function(cast(_In, item)),))
            while results and (
                len(results) > _BACKLOG * self._jobs + _AHEAD or _is_ready(results[0])
            ):
                yield _value(results.popleft())
        while results:
            yield _value(results.popleft())

    def _free_worker(self) -> "_Worker | None":
        if len(self._started) < self._jobs - 1 and all(one.backlog() for one in self._started):
            self._started.append(_Worker())
        free = (one for one in self._started if one.backlog() < _BACKLOG)
        return min(free, key=_Worker.backlog, default=None)

    def close(self) -> None:
        while self._started:
            self._started.pop().end()


def _is_ready(result: Future[bytearray] | tuple[_Out]) -> bool:
    return isinstance(result, tuple) or result.done()


def _value(result: Future[bytearray] | tuple[_Out]) -> _Out:
    if isinstance(result, tuple):
        return result[0]
    try:
        value, error = pickle.loads(result.result())
    except (EOFError, ConnectionError):
        raise ScholarcatError(
            "a worker process ended abruptly, perhaps for lack of memory; try --jobs 1"
        ) from None
    if error:
        raise error
    return cast(_Out, value)


class _Worker:
    """A process pool reads a result in small pieces, each of which waits for the global lock."""

    def __init__(self) -> None:
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(True)
        # A forked worker would inherit the workspace's lock and open databases.
        self._process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(theirs,), daemon=True
        )
        # A worker inherits the mask, and so is deaf to Ctrl-C from its very start. Starting the
        # tracker would lift the mask.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with theirs:
                self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._sending, self._receiving = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._replies: list[Future[bytearray]] = []

    def backlog(self) -> int:
        self._replies = [reply for reply in self._replies if not reply.done()]
        return len(self._replies)

    def submit(self, function: Callable[[_In], object], item: object) -> Future[bytearray]:
        self._sending.submit(self._channel.sendall, _message(function, item))
        self._replies.append(self._receiving.submit(_receive, self._channel))
        return self._replies[-1]

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._sending.shutdown()
        self._receiving.shutdown()
        self._channel.close()


def _serve(channel: socket.socket) -> None:
    collect_garbage_rarely()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    channel.setblocking(True)
    with suppress(EOFError, ConnectionError), ThreadPoolExecutor(1) as sending:
        while True:
            sending.submit(channel.sendall, _reply(_receive(channel)))


def _reply(request: bytearray) -> bytes:
    try:
        function, item = pickle.loads(request)
        return _message(function(item), None)
    except Exception as error:
        error.add_note(f"In a worker: {traceback.format_exc()}")
        return _message(None, error)


def _message(*values: object) -> bytes:
    content = pickle.dumps(values, pickle.HIGHEST_PROTOCOL)
    return len(content).to_bytes(_LENGTH_BYTES) + content


def _receive(channel: socket.socket) -> bytearray:
    def read(size: int) -> bytearray:
        rest = memoryview(content := bytearray(size))
        while rest:
            if not (count := channel.recv_into(rest, 0, socket.MSG_WAITALL)):
                raise EOFError
            rest = rest[count:]
        return content

    return read(int.from_bytes(read(_LENGTH_BYTES)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
