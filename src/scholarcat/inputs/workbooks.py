"""The cells of a workbook: Excel's, old or new, or OpenDocument's.

The library holds a sheet as a full rectangle, and copies a shared text into each cell that uses it.
So a few kilobytes can swell to any size, and each format has ways of its own. The library therefore
runs in a process of its own, with this module as its program, and is ended if it grows too large.
"""

import io
import os
import re
import resource
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from tempfile import TemporaryFile
from typing import NamedTuple

import msgspec

from scholarcat.base.errors import InputError
from scholarcat.inputs.parsing import LIST_TOO_LARGE, MAX_LIST_BYTES, refuse_entities

MAX_CELLS = 20_000_000
MAX_MEMORY = 2**30
_COMMAND = (sys.executable, "-P", "-m", "scholarcat.inputs.workbooks")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBER = re.compile(rb"xl/(?:work|_rels/|styles|theme/|shared)|opendocument\.spreadsheet")
_DAMAGED = "the workbook is damaged or has a password ({}); save it again without one"
_TRIM = "delete what lies outside the table"
_PAST_THE_LIMIT = f"past the limit of {MAX_CELLS:,} cells; {_TRIM}"


class Row(NamedTuple):
    number: int
    """As an editor or the spreadsheet program shows it."""
    cells: list[str]


def is_workbook(head: bytes) -> bool:
    if head.startswith(_ZIP):
        return _WORKBOOK_MEMBER.search(head) is not None
    return head.startswith(_OLD_OFFICE) and "WordDocument".encode("utf-16-le") not in head


def read_sheets(content: bytes) -> list[tuple[str, list[Row]]]:
    """The name and the filled rows of each visible sheet. A formula gives its saved result."""
    if content.startswith(_ZIP):
        _check_archive(content)
    reader = _run_reader(content)
    # The library also ends by a signal if the system denies it the memory.
    if reader.returncode < 0:
        limit = f"{MAX_MEMORY // 2**20:,} MiB"
        raise InputError(f"its sheets need more than the limit of {limit} of memory; {_TRIM}")
    if reader.returncode:
        raise InputError(reader.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    _check_room(MAX_LIST_BYTES - len(reader.stdout))
    return msgspec.msgpack.decode(reader.stdout, type=list[tuple[str, list[Row]]])


def _check_archive(content: bytes) -> None:
    """What unpacks to nothing but blanks costs no memory, but any amount of time."""
    room = MAX_LIST_BYTES
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                _check_room(room - member.file_size)
                # The stated size may be false, and reading would stop at it.
                member.file_size = room + 1
                with archive.open(member) as file:
                    part = file.read(room + 1)
                _check_room(room := room - len(part))
                refuse_entities(part)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(_DAMAGED.format(error)) from None


def _check_room(room: int) -> None:
    if room < 0:
        raise InputError(f"unpacked, it {LIST_TOO_LARGE}")


def _run_reader(content: bytes) -> subprocess.CompletedProcess[bytes]:
    import psutil

    # A program that calls us may have found us by a path of its own.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        reader = subprocess.Popen(
            _COMMAND, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
        )
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = reader.communicate(timeout=0.02)
                return subprocess.CompletedProcess(_COMMAND, reader.returncode, *output)
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(reader.pid).memory_info().rss > MAX_MEMORY:
                    reader.kill()
    finally:
        reader.kill()
        reader.wait()


# The reader's own process


def _sheets(content: bytes) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(name)
        top, left = sheet.start or (0, 0)
        rows, columns = top + sheet.height, left + sheet.width
        if rows * columns > MAX_CELLS:
            raise InputError(
                f"a sheet reaches to row {rows:,} and column {columns:,}, {_PAST_THE_LIMIT}"
            )
        numbered = enumerate(sheet.to_python(), top + 1)
        filled = ((number, row) for number, row in numbered if row.count("") < len(row))
        yield name, [Row(number, [""] * left + list(map(_as_text, row))) for number, row in filled]


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime) else str(cell).strip()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sys.stdout.buffer.write(msgspec.msgpack.encode(list(_sheets(sys.stdin.buffer.read()))))
    except InputError as refusal:
        sys.exit(str(refusal))
    # Some damage makes the library panic, which is no `Exception`.
    except BaseException as error:
        cause = " ".join(str(error).split())
        is_past_its_limit = cause.startswith("Cell limit exceeded")
        sys.exit(
            f"a sheet reaches {_PAST_THE_LIMIT}" if is_past_its_limit else _DAMAGED.format(cause)
        )
