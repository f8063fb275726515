"""Tables as spreadsheet programs save them: a workbook, or text with any usual separator."""

import csv
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, open_input
from scholarcat.inputs.parsing import LIST_TOO_LARGE, MAX_LIST_BYTES, decode_text
from scholarcat.inputs.workbooks import Row, read_sheets
from scholarcat.inputs.workbooks import is_workbook as is_workbook

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50

# A cell of cited works can be longer than the module allows by default.
csv.field_size_limit(MAX_LIST_BYTES)

_T = TypeVar("_T")
HeaderScore: TypeAlias = Callable[[list[str]], int]
"""How much a row looks like the header that the caller wants; 0 if it is not."""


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
            tables.append(_table(name, header.cells, rows[rows.index(header) + 1 :]))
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
