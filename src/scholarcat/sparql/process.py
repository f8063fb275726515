"""The server's handle on one worker process."""

import asyncio
import os
import socket
import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Self

import msgspec
import psutil

from scholarcat.base.errors import RefusalError
from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.messages import LENGTH, CopyState, Job, Query, Reply, Setup
from scholarcat.sparql.row_order import Layout
from scholarcat.web.answers import MEGABYTE, Answer

# A fresh interpreter shares no thread, lock or socket with the server. -P keeps the current
# folder off its import path.
_COMMAND = (sys.executable, "-P", "-m")
_READ_BUFFER_BYTES = MEGABYTE
_FROM_WORKER = msgspec.msgpack.Decoder(CopyState | Reply)


class WorkerDiedError(Exception):
    pass


class WorkerProcess:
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
    async def start(cls, program: str, layout: Layout) -> Self:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours, limit=_READ_BUFFER_BYTES)
            try:
                # In a session of its own, it does not get the terminal's Ctrl-C.
                process = await asyncio.create_subprocess_exec(
                    *_COMMAND,
                    program,
                    stdin=theirs.fileno(),
                    env=_environment(),
                    start_new_session=True,
                )
            except BaseException:
                writer.close()
                raise
        return cls(process, reader, writer, layout)

    async def configure(self, settings: ServerSettings) -> None:
        """Return once the worker is ready for queries."""
        self._send(Setup(settings, self.layout))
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
    """Queries jump all over the heap, and run faster on huge pages. The operator's choice wins."""
    return {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}
