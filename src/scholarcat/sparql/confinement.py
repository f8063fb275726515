"""What a worker gives up before it reads a query. The kernel enforces it, on Linux fully."""

import ctypes
import errno
import os
import platform
import resource
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path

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
