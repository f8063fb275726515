"""Tables as spreadsheet programs save them: a workbook, or text with any usual separator."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import reduce
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, open_input
from scholarcat.inputs.parsing import LIST_TOO_LARGE, MAX_LIST_BYTES, decode_text, refuse_entities

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
MAX_CELLS = 20_000_000
_ROWS_ABOVE_HEADER = 50
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBER = re.compile(rb"xl/(?:work|_rels/|styles|theme/|shared)|opendocument\.spreadsheet")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si/?>")
_SHARED_CELL = re.compile(rb' t="s"[^<>]{0,200}>\s*<(?:\w+:)?v>([0-9]{1,9})')
_REPEATED = re.compile(rb'-repeated="([0-9]{1,20})')

# A cell of cited works can be longer than the module allows by default.
csv.field_size_limit(MAX_LIST_BYTES)

_T = TypeVar("_T")
HeaderScore: TypeAlias = Callable[[list[str]], int]
"""How much a row looks like the header that the caller wants; 0 if it is not."""


class Row(NamedTuple):
    number: int
    """As an editor or the spreadsheet program shows it."""
    cells: list[str]


class Table(NamedTuple):
    sheet: str
    """Empty for a text file."""
    header: list[str]
    rows: list[Row]
    """Those below the header, except empty ones and repeats of the header."""

    def place(self, row: Row) -> str:
        return f"sheet {self.sheet}, row {row.number}" if self.sheet else f"line {row.number}"

    def overflows(self, row: Row) -> bool:
        """A separator that was not quoted pushes cells past the last column."""
        return any(row.cells[len(self.header) :])


def read_tables(content: bytes, score: HeaderScore) -> list[Table]:
    """The table of a text file, or of each visible sheet, below the row that scores highest.

    A file or sheet without such a header gives none. Every row is as wide as the header at least.
    """
    if not is_workbook(content):
        return list(filter(None, [text_table(decode_text(content), score)]))
    tables = []
    for name, rows in read_sheets(content):
        header = max(rows[:_ROWS_ABOVE_HEADER], key=lambda row: score(row.cells), default=None)
        if header and score(header.cells):
            tables.append(_table(name, header.cells, rows[header.number :]))
    return tables


def read_table_file(
    path: Path, score: HeaderScore, columns: str, read: Callable[[Table], Iterable[_T]]
) -> list[_T]:
    """What `read` makes of a file's tables. An error names the file, or the wanted `columns`."""
    try:
        with open_input(path) as file:
            content = file.read(MAX_LIST_BYTES + 1)
        if len(content) > MAX_LIST_BYTES:
            raise InputError(f"it {LIST_TOO_LARGE}")
        if not (tables := read_tables(content, score)):
            raise InputError(f"no row is a header with the columns {columns}")
        return [one for table in tables for one in read(table)]
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise InputError(
            f"{display_name(path)}: {getattr(error, 'strerror', 0) or error}"
        ) from None


def _table(sheet: str, header: list[str], rows: Iterable[Row]) -> Table:
    padded = (Row(number, cells + [""] * (len(header) - len(cells))) for number, cells in rows)
    return Table(sheet, header, [row for row in padded if any(row.cells) and row.cells != header])


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


def find_header(text: str, score: HeaderScore) -> Header | None:
    """The header also tells the separator: with any other, its names run together."""
    lines = text.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER]
    headers = (
        Header(number, separator, _stripped(next(_reader([line], separator), [])))
        for (number, line), separator in product(enumerate(lines, 1), SEPARATORS)
    )
    best = max(headers, key=lambda header: score(header.cells))
    return best if score(best.cells) else None


def text_table(text: str, score: HeaderScore) -> Table | None:
    if not (header := find_header(text, score)):
        return None
    lines = io.StringIO(text).readlines()[header.line :]
    try:
        rows = list(_rows(lines, header, csv.QUOTE_MINIMAL))
    except InputError:
        if header.separator != "\t":
            raise
        # Databases write tab-separated text without quoting, and a title may open with a quote.
        rows = list(_rows(lines, header, csv.QUOTE_NONE))
    return _table("", header.cells, rows)


def _reader(lines: list[str], separator: str, **dialect: Any) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect)


def _rows(lines: list[str], header: Header, quoting: int) -> Iterator[Row]:
    reader = _reader(lines, header.separator, quoting=quoting, strict=True)
    number = header.line + 1
    try:
        for cells in reader:
            yield Row(number, _stripped(cells))
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {number}: a quotation mark is misplaced ({error})") from None


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


# Workbooks


def is_workbook(head: bytes) -> bool:
    """Excel's, old or new, or OpenDocument's."""
    if head.startswith(_ZIP):
        return _WORKBOOK_MEMBER.search(head) is not None
    return head.startswith(_OLD_OFFICE) and "WordDocument".encode("utf-16-le") not in head


def read_sheets(content: bytes) -> list[tuple[str, list[Row]]]:
    """The name and all rows of each visible sheet. A formula gives its saved result."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            _check_archive(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        grids = (book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names)
        return [
            (name, [Row(number, list(map(_as_text, row))) for number, row in enumerate(grid, 1)])
            for name, grid in zip(names, grids, strict=True)
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"the workbook is damaged or has a password ({error}); save it again without one"
        ) from None


def _check_archive(content: bytes) -> None:
    """The library unpacks whatever it is given, and copies a text into each cell that shares it."""
    room, parts = MAX_LIST_BYTES, []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            _check_room(room - member.file_size)
            # The stated size may be false, and reading would stop at it.
            member.file_size = room + 1
            with archive.open(member) as file:
                parts.append(file.read(room + 1))
            _check_room(room := room - len(parts[-1]))
    shared = [len(text) for part in parts for text in _SHARED_TEXT.split(part)[1:]]
    room = MAX_LIST_BYTES
    for part in parts:
        refuse_entities(part)
        uses = (int(use[1]) for use in _SHARED_CELL.finditer(part))
        _check_room(room := room - sum(shared[use] for use in uses if use < len(shared)))
        rows = columns = 0
        for row, column, size in chain(_excel_cells(part), _open_document_cells(part)):
            _check_room(room := room - size)
            rows, columns = max(rows, row), max(columns, column)
            # A sheet is held as a full rectangle.
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches to row {rows:,} and column {columns:,}, past the limit of "
                    f"{MAX_CELLS:,} cells; delete what lies outside the table"
                )


def _check_room(room: int) -> None:
    if room < 0:
        raise InputError(f"unpacked, it {LIST_TOO_LARGE}")


def _excel_cells(sheet: bytes) -> Iterator[tuple[int, int, int]]:
    """The row and column of each filled cell, and the bytes that repeating it takes."""
    for cell in _FILLED_CELL.finditer(sheet):
        yield int(cell[2]), reduce(lambda left, letter: 26 * left + letter - 64, cell[1], 0), 0


def _open_document_cells(sheets: bytes) -> Iterator[tuple[int, int, int]]:
    def times(element: bytes) -> int:
        return int(found[1]) if (found := _REPEATED.search(element)) else 1

    for sheet in sheets.split(b"<table:table ")[1:]:
        row = 0
        for line in sheet.split(b"<table:table-row")[1:]:
            start, *cells = line.split(b"<table:table-cell")
            row, column = row + times(start), 0
            for cell in cells:
                column += times(cell)
                if b"value-type" in cell:
                    yield row, column, times(start) * times(cell) * len(cell)


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime) else str(cell).strip()
