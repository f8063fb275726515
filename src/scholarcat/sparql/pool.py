"""Running queries in worker processes, and stopping those that ask too much.

Oxigraph cannot be interrupted, so the only way to stop a query is to kill its worker. The general
process pools do that on a time-out, but not for memory, a lost client or another visitor's turn.
"""

import asyncio
import logging
import os
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from scholarcat.base.errors import RefusalError, bad_request, busy, over_limit
from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.admission import Admission, Ticket
from scholarcat.sparql.messages import Query
from scholarcat.sparql.process import WorkerDiedError, WorkerProcess
from scholarcat.sparql.row_order import Layout, layouts_for
from scholarcat.web.answers import Answer
from scholarcat.web.edition import Edition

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
        self._program = f"{__package__}.{'store_worker' if is_external else 'worker'}"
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

    async def run(self, edition: Edition, query: Query, visitor: Visitor) -> Answer:
        async with self.admission.place(visitor.address) as ticket:
            task = _Task(_source(edition), query, ticket, visitor, layouts_for(query.text))
            with suppress(_SlowOnCopyError):
                return await self._attempt(task)
            task.layouts = ()
            return await self._attempt(task)

    def let_go_of_old_releases(self, current: Edition) -> None:
        """A worker that holds an old release keeps it from being pruned."""
        for worker in [one for one in self._idle if not one.can_serve(_source(current))]:
            self._discard(worker)

    async def _keep_one(self, layout: Layout) -> None:
        """Keep one worker alive: start another whenever it ends."""
        while True:
            try:
                await self._see_worker_through(await WorkerProcess.start(self._program, layout))
            except (OSError, WorkerDiedError) as error:
                logger.error("A query worker could not start: %r", error)
                await asyncio.sleep(_RESTART_PAUSE_SECONDS)

    async def _see_worker_through(self, worker: WorkerProcess) -> None:
        try:
            await worker.configure(self._settings)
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


def _source(edition: Edition) -> bytes:
    return os.fsencode(edition.path) if isinstance(edition, Release) else edition.address


def _warmth(worker: WorkerProcess) -> tuple[bool, int, bool]:
    return worker.copy.is_whole, worker.copy.size_bytes, worker.source is not None
