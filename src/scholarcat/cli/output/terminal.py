"""Talking to the person at the terminal. Standard output is kept for results."""

import codecs
import csv
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from rich.cells import cell_len

from scholarcat.base.secrets import without_logins
from scholarcat.base.wording import counted

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_COLUMN = 80
_WARNINGS_SHOWN = 20


def printable(text: str) -> str:
    """Spell out control characters, so that text from a record cannot drive the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """A password can be typed wherever a path or a name is asked for, and logs keep messages."""
    print(printable(without_logins(message)), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    every = list(warnings)
    for warning in every[:_WARNINGS_SHOWN]:
        say(f"warning: {warning}")
    if rest := every[_WARNINGS_SHOWN:]:
        say(f"warning: and {counted(len(rest), 'more warning')}")


def show(line: str) -> None:
    """Write a line of a result, as UTF-8 whatever the locale."""
    sys.stdout.buffer.write(f"{printable(line)}\n".encode())


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int | None], None]]:
    """Give a function of (stage, done, total) that draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _stage, _done, _total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """The first row is the heading. A longer cell is not cut; it pushes the rest of its row."""
    heading, *body = [[one_line(cell) for cell in row] for row in rows]
    columns = zip(heading, *body, strict=True)
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in columns]
    for row in (heading, ["-" * width for width in widths], *body):
        padded = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        show((indent + "  ".join(padded)).rstrip())


def cut(text: str, length: int) -> str:
    line = one_line(text)
    return line if len(line) <= length else f"{line[: length - 1]}…"


def print_json(result: object) -> None:
    """Escaping all but ASCII keeps a record's text from driving the terminal."""
    import msgspec

    show(json.dumps(msgspec.to_builtins(result), indent=2))


def write_csv(rows: Iterable[Iterable[str]], file: BinaryIO | None = None) -> None:
    from scholarcat.exports.spreadsheets import inert

    writer = csv.writer(codecs.getwriter("utf-8")(file or sys.stdout.buffer))
    writer.writerows((inert(printable(cell)) for cell in row) for row in rows)
