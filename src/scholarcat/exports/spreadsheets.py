"""Tables as CSV and as Excel workbooks, a row at a time. No text in them runs as a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

# Excel's limits. It reads a little less into a cell from CSV than the 32,767 that it can hold.
CELL_LIMIT = 32_750
ROW_LIMIT = 1_048_576
_LINK_LIMIT = 65_530
_LINKABLE = re.compile("https?://.{1,2070}")
_URL_SIGNS = "%/:?#@!$&'()*+,;="
_CUT = " [cut]"

# Spreadsheets in East Asian locales take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
# Where the locale parts cells by semicolons, Excel starts a cell in the middle of ours.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?="*[-=+@＝＋－＠])')
_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LOOKS = {
    "heading": {"bold": True},
    "share": {"num_format": "0%"},
    # It stays text even when somebody edits the cell.
    "quoted": {"quote_prefix": True},
}
# In place of the clock's, so that the same rows give the same bytes.
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)
_CHUNK_BYTES = 2**16


def inert(cell: str) -> str:
    """For a cell of any CSV file that may be opened as a spreadsheet."""
    cell = _INNER_FORMULA.sub(" ", cell)
    is_formula = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell


class Share(float):
    """A fraction, shown as a percentage."""


class Link(NamedTuple):
    value: str | int
    url: str
    """Only a web address becomes a link."""


Cell = str | int | float | Link | None
Row = Sequence[Cell]


class Sheet(NamedTuple):
    name: str
    rows: Iterable[Row]
    """The header comes first."""
    widths: Sequence[int] = ()
    """Of the first columns, in characters."""


def _fitting(text: str) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * CELL_LIMIT:
        return text
    return units[: 2 * (CELL_LIMIT - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def csv_chunks(rows: Iterable[Row]) -> Iterator[bytes]:
    """The byte order mark tells Excel that it is UTF-8."""
    yield codecs.BOM_UTF8
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_csv_cell, row))
        yield line.getvalue().encode(errors="replace")


def _csv_cell(cell: Cell) -> object:
    value = cell.value if isinstance(cell, Link) else cell
    if not isinstance(value, str):
        return value
    return _fitting(inert(_UNPRINTABLE.sub("\ufffd", value)))


def xlsx_chunks(sheets: Iterable[Sheet]) -> Iterator[bytes]:
    """The rows wait in temporary files. Each gives an empty chunk, at which a caller may stop."""
    with TemporaryDirectory(prefix="scholarcat-") as folder, ExitStack() as row_files:
        path = Path(folder, "workbook.xlsx")
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder})
        book.set_properties({"created": _CREATED})
        looks = {name: book.add_format(look) for name, look in _LOOKS.items()}
        for sheet in chain.from_iterable(map(_within_row_limit, sheets)):
            page = book.add_worksheet(_free_name(sheet.name, list(book.sheetnames)))
            # The library leaves it open if the workbook is never finished.
            row_files.enter_context(page.row_data_fh)
            page.freeze_panes(1, 0)
            for column, width in enumerate(sheet.widths):
                page.set_column(column, column, width)
            for number, row in enumerate(sheet.rows):
                for column, cell in enumerate(row):
                    _write_cell(page, (number, column), cell, looks)
                yield b""
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def _within_row_limit(sheet: Sheet) -> Iterator[Sheet]:
    """Rows that do not fit go on in further sheets, under the same header."""
    rows = iter(sheet.rows)
    header, ahead = list(islice(rows, 1)), list(islice(rows, 1))
    while True:
        yield sheet._replace(rows=chain(header, ahead, islice(rows, ROW_LIMIT - 2)))
        if not (ahead := list(islice(rows, 1))):
            return


def _free_name(wanted: str, taken: list[str]) -> str:
    name = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", wanted).strip() or "Sheet"
    names = chain([name[:31]], (f"{name[:26]} ({number})" for number in count(2)))
    return next(one for one in names if one.lower() not in map(str.lower, taken))


def _write_cell(page: Any, place: tuple[int, int], cell: Cell, looks: dict[str, Any]) -> None:
    look = looks["heading"] if place[0] == 0 else None
    if isinstance(cell, Link):
        url = quote(cell.url, _URL_SIGNS)
        if page.hlink_count < _LINK_LIMIT and _LINKABLE.fullmatch(url):
            page.write_url(*place, url)
            look = page.default_url_format
        cell = cell.value
    if isinstance(cell, int | float):
        page.write_number(*place, cell, looks["share"] if isinstance(cell, Share) else look)
    elif cell:
        text = _fitting(_UNPRINTABLE.sub("\ufffd", cell))
        look = looks["quoted"] if text.startswith(_FORMULA_SIGNS) else look
        page.write_string(*place, text, look)
