"""The table's two columns of pieces, from a saved page or from text copied from a browser.

A paste has either a line for each cell that is not empty, with a blank line between rows, or a
line for each row, with tabs between cells.
"""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from scholarcat.base.errors import InputError

NUMBER = re.compile(r"[0-9]{1,9}")
MARKERS = ("f", "n", "t")
"""The links to the first change, the next change and the top."""
EMPTY_DOCUMENT = "{}"
LAST_PIECES = ("}", EMPTY_DOCUMENT)
SEVERAL_TABLES = "the file holds more than one Changes table; save each in a file of its own"


class Cell(NamedTuple):
    number: int
    piece: str


class Row(NamedTuple):
    older: Cell | None = None
    newer: Cell | None = None
    unplaced: Cell | None = None
    """The only cell of a pasted row that does not show which side it is on."""


def row_from_columns(columns: Sequence[str]) -> Row | None:
    """Read marker, number and text for each side; None if these are not such columns."""
    if len(columns) != 6:
        return None
    cells: list[Cell | None] = []
    for marker, number, piece in (columns[:3], columns[3:]):
        if marker.strip() not in ("", *MARKERS):
            return None
        if NUMBER.fullmatch(number):
            cells.append(Cell(int(number), piece))
        elif number.strip() or piece.strip():
            return None
        else:
            cells.append(None)
    return Row(*cells) if any(cells) else None


def split_sides(rows: Sequence[Row]) -> tuple[list[str], list[str]]:
    """The pieces of the older and of the newer document, with none missing."""
    if not rows:
        raise InputError("the start of the Changes table is missing; copy the whole table")
    _require_last_row(rows)
    older: list[str] = []
    newer: list[str] = []
    for row, limits in zip(rows, _upcoming_numbers(rows), strict=True):
        if row.older:
            _append(older, row.older)
        if row.newer:
            _append(newer, row.newer)
        if row.unplaced:
            _append(_side_of(row.unplaced, (older, newer), limits), row.unplaced)
    for side in (older, newer):
        if side and side[-1] not in LAST_PIECES:
            raise _stops_at(len(side))
    return older, newer


def last_cell(row: Row) -> Cell:
    return next(cell for cell in reversed(row) if cell)


def _require_last_row(rows: Sequence[Row]) -> None:
    # Without the end, the last one-sided rows could not be placed either.
    cell = last_cell(rows[-1])
    lacks_a_brace = rows[-1].unplaced and _is_open(rows[0].older) and _is_open(rows[0].newer)
    if cell.piece not in LAST_PIECES or lacks_a_brace:
        raise _stops_at(cell.number)


def _is_open(first: Cell | None) -> bool:
    """Whether more pieces follow on the side that starts with this cell."""
    return first is not None and first.piece != EMPTY_DOCUMENT


def _upcoming_numbers(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """For each row, the next number that is known to be on the left, and on the right."""
    older = math.inf if _is_open(rows[0].older) else 0
    newer = math.inf if _is_open(rows[0].newer) else 0
    limits = []
    for row in reversed(rows):
        limits.append((older, newer))
        older = row.older.number if row.older else older
        newer = row.newer.number if row.newer else newer
    return limits[::-1]


def _side_of(cell: Cell, sides: Sequence[list[str]], limits: Sequence[float]) -> list[str]:
    """The side that needs this number next and does not get it from a later row."""
    fitting = [
        side
        for side, limit in zip(sides, limits, strict=True)
        if len(side) + 1 == cell.number < limit
    ]
    if not fitting:
        raise _out_of_order(cell)
    if len(fitting) > 1:
        raise InputError(
            f"row {cell.number} of the pasted Changes table could belong to either version; "
            "save the page as HTML instead"
        )
    return fitting[0]


def _append(side: list[str], cell: Cell) -> None:
    if cell.number != len(side) + 1:
        raise _out_of_order(cell)
    side.append(cell.piece)


def _out_of_order(cell: Cell) -> InputError:
    return InputError(f"rows of the Changes table are missing or repeated near row {cell.number}")


def _stops_at(number: int) -> InputError:
    return InputError(
        f"the Changes table stops at row {number}, before the end of the record; "
        "copy the whole table"
    )


_TABLE_START = re.compile(r"""<table\s[^<>]{0,300}?\bclass=["']?diff["'\s>]""")
_OPENING_BRACE = re.compile(r">1</td>\s*<td[^<>]*>(?:<span[^<>]*>)?\{")
_ROW_START = re.compile(r"(?=<tr[\s>])")
_MOST_TAGS_IN_A_ROW = 500


def has_html_table(text: str) -> bool:
    """Whether there is a `difflib` table that compares JSON objects."""
    start = _TABLE_START.search(text)
    return bool(start and _OPENING_BRACE.search(text, start.end()))


def read_html_table(text: str) -> list[Row]:
    _, table, *others = _TABLE_START.split(text, maxsplit=2)
    if others:
        raise InputError(SEVERAL_TABLES)
    table, closed, _ = table.partition("</table>")
    markups = _ROW_START.split(table)[1:]
    if markups and not closed and "</tr>" not in markups[-1]:
        markups.pop()  # The file ends inside this row.
    return [_read_row(markup, position) for position, markup in enumerate(markups, 1)]


def _read_row(markup: str, position: int) -> Row:
    # HTML parsing takes quadratic time on deeply nested tags, so it gets one small row at a time.
    if markup.count("<") <= _MOST_TAGS_IN_A_ROW:
        tree = LexborHTMLParser(f"<table>{markup}".encode(errors="replace"))
        columns = [cell.text().replace("\xa0", " ") for cell in tree.tags("td")]
        if row := row_from_columns(columns):
            return row
    raise InputError(f"row {position} of the Changes table does not have the usual six cells")


# A selection may begin after the first marker, and the older side may be empty.
_FIRST_ROW = re.compile(
    r"^(?:[fnt]\n)?(?:1\n\{\}?\n)?[fnt]\n1\n\{\}?$"
    r"|(?P<tabs>^ *(?:[fnt]\t)?(?:1\t\{\}?|\t)\t[fnt]\t1\t\{\}?$)",
    re.MULTILINE,
)
_PADDED_MARKER = re.compile(r"^[fnt] \n1 \n\{", re.MULTILINE)
_UNCHANGED_ROW = re.compile(r'[0-9][\t\n](  "\w{1,70}": .{1,70})(?:\t\t|\n)[0-9]{1,9}[\t\n]\1\n')


def has_pasted_table(text: str) -> bool:
    """Whether there is a first row or, where the paste starts too late, an unchanged one."""
    text = _normalise(text)
    return bool(_FIRST_ROW.search(text) or _UNCHANGED_ROW.search(text))


def read_pasted_table(text: str) -> list[Row]:
    text = _normalise(text)
    start = _FIRST_ROW.search(text)
    if not start:
        return []
    if _FIRST_ROW.search(text, start.end()):
        raise InputError(SEVERAL_TABLES)
    lines = text[start.start() :].split("\n")
    rows = list(_rows_of_tabs(lines) if start["tabs"] else _rows_of_lines(deque(lines)))
    return _without_page_text(rows)


def _normalise(text: str) -> str:
    # The JSON is ASCII, so a no-break space always stands for an ordinary one.
    text = text.removeprefix("\ufeff").replace("\xa0", " ")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Some mail programs end every line with a space, which no marker of the table has.
    return re.sub(r"(?m) $", "", text) if _PADDED_MARKER.search(text) else text


def _rows_of_tabs(lines: list[str]) -> Iterator[Row]:
    for line in filter(str.strip, lines):
        columns = line.split("\t")
        if NUMBER.fullmatch(columns[0]):
            columns.insert(0, "")
        # Trimming a line removes its empty last columns.
        row = row_from_columns(columns + [""] * (6 - len(columns)))
        if not row:
            return
        yield row


def _rows_of_lines(lines: deque[str]) -> Iterator[Row]:
    while True:
        _take_marker(lines)
        first = _take_cell(lines)
        has_right_marker = _take_marker(lines)
        second = _take_cell(lines)
        if not (first or second):
            return
        yield Row(first, second) if second or has_right_marker else Row(unplaced=first)
        while lines and not lines[0].strip():
            lines.popleft()


def _take_marker(lines: deque[str]) -> bool:
    found = bool(lines) and lines[0] in MARKERS
    if found:
        lines.popleft()
    return found


def _take_cell(lines: deque[str]) -> Cell | None:
    """The line after a number is its piece, even if it looks like a number, a marker or a gap."""
    if len(lines) < 2 or not NUMBER.fullmatch(lines[0]):
        return None
    return Cell(int(lines.popleft()), lines.popleft())


def _without_page_text(rows: list[Row]) -> list[Row]:
    """Drop what follows the closing brace: a number in the page's footer looks like a row."""
    for end in range(len(rows), 0, -1):
        if last_cell(rows[end - 1]).piece in LAST_PIECES:
            return rows[:end]
    return rows
