"""Opening, replacing and finding files."""

import gzip
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

STANDARD_STREAM = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"


def bundled(folder: str) -> Path:
    """Find a folder such as `shapes`: in the installed package, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parents[1] / folder


def display_name(path: Path) -> str:
    """Name a path in a message, also when its bytes are not text."""
    if path == STANDARD_STREAM:
        return "standard input"
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def open_input(path: Path) -> Iterator[BinaryIO]:
    """Read a file or standard input, unpacked if it is gzipped."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
        if cast(io.BufferedReader, file).peek(2).startswith(_GZIP_MAGIC):
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile(fileobj=file)))
        yield file


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Write standard output, or a file that appears whole or not at all; gzipped for `.gz`."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        # Without a name and a time in its header, the same content gives the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
            yield cast(BinaryIO, packed)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, and put it in its place once it is complete."""
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            # The draft of a private file is private too.
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        # A full disk does not say which file it struck, and the draft's name would not help.
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, display_name(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)
