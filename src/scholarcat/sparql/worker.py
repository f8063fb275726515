"""The program of a worker process: it answers the jobs on its standard input, one at a time.

All its jobs are for one release, so that the memory of an old copy of the graph ends with it. An
external store does the work itself, but reading a query or a result can still crash or never end.
"""

import ctypes
import errno
import os
import platform
import resource
import select
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import msgspec

from scholarcat.base.errors import RefusalError
from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.evaluation import evaluate
from scholarcat.sparql.memory_copy import MemoryCopy
from scholarcat.sparql.messages import LENGTH, MEGABYTE, CopyState, Job, Reply, Setup

_Message = TypeVar("_Message", Setup, Job)

_PR_SET_PDEATHSIG = 1
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2

# Classic BPF: an instruction is (operation, skip if true, skip if false, operand).
_INSTRUCTION = struct.Struct("HBBI")
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_ALLOW, _FAIL_WITH = 0x7FFF_0000, 0x0005_0000
# The audit code of each architecture, and its number for socket(2).
_SOCKET_CALLS = {"x86_64": (0xC000_003E, 41), "aarch64": (0xC000_00B7, 198)}


def confine(*, allow_network: bool) -> None:
    """Give up what no query needs. The kernel enforces it, on Linux fully."""
    # A deeply nested query crashes the parser; that must not fill the disk with core dumps.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A service manager signals every process, but the server decides when its workers end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    if sys.platform != "linux":
        return
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    if not allow_network:
        # This is the second barrier, after the check for SERVICE; not every kernel offers it.
        with suppress(OSError):
            forbid_sockets()


def die_after(seconds: float) -> None:
    """End this process even if it is in native code and the server is gone. 0 cancels."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def forbid_sockets() -> None:
    """Make socket(2) fail in this thread, and in those that it starts."""
    if platform.machine() not in _SOCKET_CALLS:
        raise OSError(errno.ENOTSUP, "no system call filter for this architecture")
    architecture, socket_call = _SOCKET_CALLS[platform.machine()]
    instructions = (
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 0, 3, architecture),
        (_LOAD, 0, 0, _CALL_OFFSET),
        (_JUMP_IF_EQUAL, 0, 1, socket_call),
        (_RETURN, 0, 0, _FAIL_WITH | errno.EACCES),
        (_RETURN, 0, 0, _ALLOW),
    )
    code = ctypes.create_string_buffer(b"".join(_INSTRUCTION.pack(*one) for one in instructions))
    header = struct.pack("HP", len(instructions), ctypes.addressof(code))
    program = ctypes.create_string_buffer(header)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def _prctl(option: int, first: int, second: int = 0) -> None:
    arguments = map(ctypes.c_ulong, (first, second, 0, 0))
    if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))


# The server enforces the time limit. Our own alarm is for when it no longer can.
_ALARM_GRACE_SECONDS = 2.0


def main() -> None:
    """Serve until the server is gone."""
    channel = socket.socket(fileno=sys.stdin.fileno())
    channel.setblocking(True)
    with suppress(EOFError, ConnectionError), channel, channel.makefile("rwb") as file:
        stream = cast(BinaryIO, file)
        setup = _receive(stream, Setup)
        confine(allow_network=setup.is_external or bool(setup.settings.federation))
        _send(stream, b"")
        serve = _serve_store if setup.is_external else _serve_release
        serve(stream, setup, _receive(stream, Job))


def _serve_release(stream: BinaryIO, setup: Setup, job: Job) -> None:
    settings, release = setup.settings, Release(Path(os.fsdecode(job.source)))
    copy = MemoryCopy(release, release.store, setup.layout, settings.memory_copy_mb * MEGABYTE)
    reported, wants_copy, can_load = CopyState(), False, True
    while True:
        if not reported.is_final:
            reported = CopyState(copy.size_bytes, copy.store is not None, is_final=not can_load)
            _send(stream, msgspec.msgpack.encode(reported))
        store = copy.store if job.may_use_copy and copy.store is not None else release.store
        work = partial(evaluate, store, job.query, release.manifest.base_iri, settings, release)
        _reply(stream, work, settings)
        wants_copy |= job.may_use_copy
        while wants_copy and can_load and not _has_input():
            can_load = copy.load_more()
        job = _receive(stream, Job)


def _serve_store(stream: BinaryIO, setup: Setup, job: Job) -> None:
    # A worker is replaced often, and starts sooner without an HTTP client.
    from scholarcat.sparql.store_evaluation import evaluate_in_store
    from scholarcat.stores.live_graph import LiveGraph

    settings, live = setup.settings, LiveGraph.at(job.source)
    _send(stream, msgspec.msgpack.encode(CopyState(is_final=True)))
    while True:
        _reply(stream, partial(evaluate_in_store, live, job.query, settings), settings)
        job = _receive(stream, Job)


def _reply(
    stream: BinaryIO, work: Callable[[], tuple[str, bytearray]], settings: ServerSettings
) -> None:
    """Send the media type and body that `work` gives, or its refusal."""
    die_after(settings.query_timeout + _ALARM_GRACE_SECONDS)
    body: bytes | bytearray
    try:
        media_type, body = work()
        head = Reply(HTTPStatus.OK, media_type)
    except RefusalError as refusal:
        head, body = Reply(refusal.status, "text/plain"), refusal.message.encode()
    _send(stream, msgspec.msgpack.encode(head), body)
    die_after(0)


def _send(stream: BinaryIO, *messages: bytes | bytearray) -> None:
    for message in messages:
        stream.write(LENGTH.pack(len(message)))
        stream.write(message)
    stream.flush()


def _receive(stream: BinaryIO, kind: type[_Message]) -> _Message:
    header = stream.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return msgspec.msgpack.decode(stream.read(*LENGTH.unpack(header)), type=kind)


def _has_input() -> bool:
    """The stream's buffer is empty, as the server sends no job before the last one's reply."""
    return bool(select.select([sys.stdin], [], [], 0)[0])


if __name__ == "__main__":
    main()
