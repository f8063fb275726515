"""Running queries in worker processes, and stopping those that ask too much.

Oxigraph cannot be interrupted, so the only way to stop a query is to kill its worker. The general
process pools do that on a time-out, but not for memory, a lost client or another visitor's turn.
"""

import asyncio
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from itertools import cycle, islice
from typing import NamedTuple, Self, TypeAlias

import msgspec
import psutil

from scholarcat.base.errors import RefusalError, bad_request, busy, over_limit
from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.admission import Admission, Ticket
from scholarcat.sparql.formats import Answer
from scholarcat.sparql.messages import LENGTH, MEGABYTE, CopyState, Job, Query, Reply, Setup
from scholarcat.sparql.row_order import Layout, layouts_for
from scholarcat.stores.live_graph import LiveGraph

# A fresh interpreter shares no thread, lock or socket with the server. -P keeps the current
# folder off its import path.
_COMMAND = (sys.executable, "-P", "-m", f"{__package__}.worker")
_READ_BUFFER_BYTES = MEGABYTE
_FROM_WORKER = msgspec.msgpack.Decoder(CopyState | Reply)


Served: TypeAlias = Release | LiveGraph
"""One state of the graph: a release, or the live graph of an external store."""


class WorkerDiedError(Exception):
    pass


class WorkerProcess:
    """The server's end of one worker."""

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        layout: Layout,
    ) -> None:
        self._process = process
        self._reader = reader
        self._writer = writer
        self.layout = layout
        self.source: bytes | None = None
        """What it reads, from its first query to its end."""
        self.copy = CopyState()
        self._copy_may_have_grown = False

    @classmethod
    async def start(cls, layout: Layout) -> Self:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours, limit=_READ_BUFFER_BYTES)
            try:
                # In a session of its own, it does not get the terminal's Ctrl-C.
                process = await asyncio.create_subprocess_exec(
                    *_COMMAND,
                    stdin=theirs.fileno(),
                    env=_environment(),
                    start_new_session=True,
                )
            except BaseException:
                writer.close()
                raise
        return cls(process, reader, writer, layout)

    async def configure(self, settings: ServerSettings, *, is_external: bool) -> None:
        """Return once the worker is ready for queries."""
        self._send(Setup(settings, self.layout, is_external))
        await self._receive()

    def can_serve(self, source: bytes) -> bool:
        return self.source in (None, source)

    def ask(self, source: bytes, query: Query, *, may_use_copy: bool) -> asyncio.Task[Answer]:
        """The worker starts at once, and not when the task has its first turn."""
        self.source = source
        self._copy_may_have_grown = not self.copy.is_final
        self._send(Job(source, query, may_use_copy))
        return asyncio.create_task(self._answer())

    async def _answer(self) -> Answer:
        while isinstance(reply := _FROM_WORKER.decode(await self._receive()), CopyState):
            self.copy, self._copy_may_have_grown = reply, False
        body = await self._receive()
        if reply.status != HTTPStatus.OK:
            raise RefusalError(reply.status, body.decode())
        return Answer(body, reply.media_type)

    def memory_mb(self) -> float:
        """What it uses besides its copy of the graph."""
        if self._copy_may_have_grown:
            # It reports the copy's size first, so the query has not begun.
            return 0.0
        try:
            resident = psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0.0
        return (resident - self.copy.size_bytes) / MEGABYTE

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        self._writer.close()

    async def ended(self) -> int:
        """Wait for the exit status: minus the number of the signal, if one ended it."""
        return await self._process.wait()

    def _send(self, message: msgspec.Struct) -> None:
        """If the worker is gone, that shows when its reply is read."""
        if not self._writer.is_closing():
            content = msgspec.msgpack.encode(message)
            self._writer.write(LENGTH.pack(len(content)) + content)

    async def _receive(self) -> bytes:
        try:
            header = await self._reader.readexactly(LENGTH.size)
            return await self._reader.readexactly(*LENGTH.unpack(header))
        except (EOFError, OSError):
            raise WorkerDiedError from None


def _environment() -> dict[str, str]:
    """Queries run faster on huge pages and with more spare blocks. The operator's choice wins."""
    return {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=1024", **os.environ}


logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.05
# Replacing a worker costs more than letting a short query finish for nobody.
_ABANDON_AFTER_SECONDS = 0.25
# The copy finds a node's links by going through all of them, where the disk has an index. So a
# join that keeps returning to a node with very many links is far slower there.
_COPY_PATIENCE_SECONDS = 2.0
_START_SECONDS = 15.0
_RESTART_PAUSE_SECONDS = 1.0
_STACK_OVERFLOW = (-signal.SIGSEGV, -signal.SIGBUS)


class Visitor(NamedTuple):
    address: str
    has_left: Callable[[], Awaitable[bool]]


@dataclass
class _Task:
    source: bytes
    query: Query
    ticket: Ticket
    visitor: Visitor
    layouts: tuple[Layout, ...]
    """Those of the copies that may answer it, the fastest first."""
    seconds: float = 0.0
    """How long it has run, in all attempts."""


class _SlowOnCopyError(Exception):
    pass


class WorkerPool:
    def __init__(self, settings: ServerSettings, *, is_external: bool = False) -> None:
        self._settings = settings
        self._is_external = is_external
        self._patience = min(_COPY_PATIENCE_SECONDS, settings.query_timeout / 2)
        self.admission = Admission(settings.workers, settings.queue)
        self.alive: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._worker_came = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        layouts = islice(cycle(Layout), self._settings.workers)
        keepers = [asyncio.create_task(self._keep_one(layout)) for layout in layouts]
        try:
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.wait(keepers)

    async def run(self, served: Served, query: Query, visitor: Visitor) -> Answer:
        async with self.admission.place(visitor.address) as ticket:
            task = _Task(_source(served), query, ticket, visitor, layouts_for(query.text))
            with suppress(_SlowOnCopyError):
                return await self._attempt(task)
            task.layouts = ()
            return await self._attempt(task)

    def let_go_of_old_releases(self, current: Served) -> None:
        """A worker that holds an old release keeps it from being pruned."""
        for worker in [one for one in self._idle if not one.can_serve(_source(current))]:
            self._discard(worker)

    async def _keep_one(self, layout: Layout) -> None:
        """Keep one worker alive: start another whenever it ends."""
        while True:
            try:
                await self._see_worker_through(await WorkerProcess.start(layout))
            except (OSError, WorkerDiedError) as error:
                logger.error("A query worker could not start: %r", error)
                await asyncio.sleep(_RESTART_PAUSE_SECONDS)

    async def _see_worker_through(self, worker: WorkerProcess) -> None:
        try:
            await worker.configure(self._settings, is_external=self._is_external)
            self.alive.add(worker)
            self._make_idle(worker)
            await worker.ended()
        finally:
            self._discard(worker)
            await worker.ended()

    def _make_idle(self, worker: WorkerProcess) -> None:
        if worker in self.alive:
            self._idle.append(worker)
            self._worker_came.set()

    def _discard(self, worker: WorkerProcess) -> None:
        self.alive.discard(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        worker.kill()

    async def _attempt(self, task: _Task) -> Answer:
        worker = await self._take_worker(task)
        try:
            return await self._run_on(worker, task)
        except WorkerDiedError:
            raise self._cause_of_death(await worker.ended()) from None

    def _fit_for(self, task: _Task) -> list[WorkerProcess]:
        return [one for one in self._idle if one.can_serve(task.source)]

    async def _wait_for_fit(self, task: _Task) -> list[WorkerProcess]:
        try:
            async with asyncio.timeout(_START_SECONDS):
                while not (fit := self._fit_for(task)):
                    if self._idle:
                        self._discard(self._idle[0])
                    self._worker_came.clear()
                    await self._worker_came.wait()
        except TimeoutError:
            raise busy("No query worker is ready") from None
        return fit

    async def _take_worker(self, task: _Task) -> WorkerProcess:
        fit = self._fit_for(task) or await self._wait_for_fit(task)
        # Keeping to one worker keeps its caches warm, and spares a quiet server more copies.
        worker = max(reversed(fit), key=lambda one: (_aptness(one, task), _warmth(one)))
        self._idle.remove(worker)
        return worker

    async def _run_on(self, worker: WorkerProcess, task: _Task) -> Answer:
        started = time.monotonic() - task.seconds
        may_use_copy = worker.layout in task.layouts
        asking = worker.ask(task.source, task.query, may_use_copy=may_use_copy)
        is_bloated = False
        try:
            while not (await asyncio.wait([asking], timeout=_WATCH_SECONDS))[0]:
                task.seconds, memory_mb = time.monotonic() - started, worker.memory_mb()
                # Freed memory may stay with the process, and would count against the next query.
                is_bloated = memory_mb > self._settings.query_memory_mb / 2
                self._enforce_limits(task.seconds, memory_mb)
                await self._check_still_wanted(task.ticket, task.visitor)
                if may_use_copy and worker.copy.is_whole and task.seconds > self._patience:
                    raise _SlowOnCopyError
            return asking.result()
        finally:
            has_replied = asking.done() and not isinstance(asking.exception(), WorkerDiedError)
            asking.cancel()
            if has_replied and not is_bloated:
                self._make_idle(worker)
            else:
                self._discard(worker)

    def _enforce_limits(self, seconds: float, memory_mb: float) -> None:
        if seconds > self._settings.query_timeout:
            raise self._timed_out()
        if memory_mb > self._settings.query_memory_mb:
            raise over_limit(
                f"The query was stopped: it needs more than {self._settings.query_memory_mb} MB "
                "of memory",
                "query_memory_mb",
            )

    async def _check_still_wanted(self, ticket: Ticket, visitor: Visitor) -> None:
        if self.admission.should_give_way(ticket):
            raise busy("Your queries held more than their share of the workers")
        if time.monotonic() - ticket.started > _ABANDON_AFTER_SECONDS and await visitor.has_left():
            raise bad_request("The client closed the connection.")

    def _timed_out(self) -> RefusalError:
        limit = f"{self._settings.query_timeout:g} s"
        return over_limit(f"The query was stopped at the time limit of {limit}", "query_timeout")

    def _cause_of_death(self, status: int) -> RefusalError:
        if status in _STACK_OVERFLOW:
            return bad_request("The query is nested too deeply, or chains too many operations.")
        if status == -signal.SIGALRM:
            return self._timed_out()
        logger.warning("A query worker ended with status %d", status)
        return busy("The query's worker ended unexpectedly")


def _aptness(worker: WorkerProcess, task: _Task) -> list[bool]:
    return [worker.layout is layout for layout in task.layouts]


def _source(served: Served) -> bytes:
    return os.fsencode(served.path) if isinstance(served, Release) else served.address


def _warmth(worker: WorkerProcess) -> tuple[bool, int, bool]:
    return worker.copy.is_whole, worker.copy.size_bytes, worker.source is not None
