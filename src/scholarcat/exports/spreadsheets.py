"""Tables as CSV and as Excel workbooks, a row at a time. No text in them runs as a formula.

No library writes the workbooks, since a long list must be sent while it is made. XlsxWriter and
openpyxl give the first byte only after the last row, by when a proxy may have given up.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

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

_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
XLSX_TYPE = f"{_OFFICE_TYPE}.sheet"
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
_CONTENT_TYPES = f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>{{}}</Types>"""
_FROZEN_HEADER = """<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
</sheetView></sheetViews>"""
# Places in `cellXfs`. Quoted text stays text even when somebody edits the cell.
_BOLD, _LINKED, _PERCENT, _QUOTED = 1, 2, 3, 4
_FONT = '<sz val="11"/><name val="Calibri"/>'
_STYLES = f"""<styleSheet {_NAMESPACES}>
<fonts><font>{_FONT}</font><font><b/>{_FONT}</font>
<font><u/><sz val="11"/><color rgb="FF0563C1"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf/><xf fontId="1" applyFont="1"/><xf fontId="2" applyFont="1"/>
<xf numFmtId="9" applyNumberFormat="1"/><xf quotePrefix="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""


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


class _Outlet(io.RawIOBase):
    """Collects what is written until it is taken. As it cannot seek, a zip file never goes back."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def write(self, data: Any) -> int:
        self._held.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        held, self._held = self._held, []
        return b"".join(held)


def xlsx_chunks(sheets: Iterable[Sheet]) -> Iterator[bytes]:
    return _package(_workbook(sheets))


def _package(parts: Iterable[tuple[str, Iterable[str]]]) -> Iterator[bytes]:
    outlet = _Outlet()
    with ZipFile(outlet, "w") as archive:
        for name, texts in parts:
            # An entry has a fixed date, so the same rows give the same bytes.
            entry = ZipInfo(name)
            entry.compress_type = ZIP_DEFLATED
            with archive.open(entry, "w") as part:
                for text in chain(['<?xml version="1.0" encoding="UTF-8"?>\n'], texts):
                    part.write(text.encode())
                    yield outlet.take()
    yield outlet.take()


def office_file(path: str, media_type: str, xml: str) -> bytes:
    """Word's files are packed like Excel's. This one has a single part."""
    types = _CONTENT_TYPES.format(f'<Override PartName="/{path}" ContentType="{media_type}"/>')
    parts = {"[Content_Types].xml": [types], "_rels/.rels": _relations([("officeDocument", path)])}
    return b"".join(_package((*parts.items(), (path, [xml]))))


def _workbook(sheets: Iterable[Sheet]) -> Iterator[tuple[str, Iterable[str]]]:
    """The parts that list the sheets come last, when their number is known."""
    yield "_rels/.rels", _relations([("officeDocument", "xl/workbook.xml")])
    yield "xl/styles.xml", [_STYLES]
    names: list[str] = []
    for sheet in chain.from_iterable(map(_within_row_limit, sheets)):
        names.append(_free_name(sheet.name, names))
        links: dict[str, str] = {}
        yield f"xl/worksheets/sheet{len(names)}.xml", _worksheet(sheet, links)
        targets = (("hyperlink", url) for url in links.values())
        yield f"xl/worksheets/_rels/sheet{len(names)}.xml.rels", _relations(targets)
    listed = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="r{number}"/>'
        for number, name in enumerate(names, 1)
    )
    yield "xl/workbook.xml", [f"<workbook {_NAMESPACES}><sheets>{listed}</sheets></workbook>"]
    parts = [("worksheet", f"worksheets/sheet{number + 1}.xml") for number in range(len(names))]
    parts.append(("styles", "styles.xml"))
    yield "xl/_rels/workbook.xml.rels", _relations(parts)
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_OFFICE_TYPE}.{kind}+xml"/>'
        for kind, path in (*parts, ("sheet.main", "workbook.xml"))
    )
    yield "[Content_Types].xml", [_CONTENT_TYPES.format(types)]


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


def _worksheet(sheet: Sheet, links: dict[str, str]) -> Iterator[str]:
    """Fills `links` with the address that each linked cell leads to."""
    widths = "".join(
        f'<col min="{column}" max="{column}" width="{width}" customWidth="1"/>'
        for column, width in enumerate(sheet.widths, 1)
    )
    yield f"<worksheet {_NAMESPACES}>{_FROZEN_HEADER}{widths and f'<cols>{widths}</cols>'}"
    yield "<sheetData>"
    for number, row in enumerate(sheet.rows, 1):
        cells = (
            _xlsx_cell(cell, f"{letters(column)}{number}", links, _BOLD if number == 1 else 0)
            for column, cell in enumerate(row)
            if cell not in (None, "")
        )
        yield f'<row r="{number}">{"".join(cells)}</row>'
    yield "</sheetData>"
    if links:
        yield "<hyperlinks>"
        yield from (f'<hyperlink ref="{at}" r:id="r{n}"/>' for n, at in enumerate(links, 1))
        yield "</hyperlinks>"
    yield "</worksheet>"


def letters(index: int) -> str:
    """A to Z, then AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _xlsx_cell(cell: Cell, place: str, links: dict[str, str], style: int) -> str:
    if isinstance(cell, Link):
        if len(links) < _LINK_LIMIT and _LINKABLE.fullmatch(url := quote(cell.url, _URL_SIGNS)):
            links[place], style = url, _LINKED
        cell = cell.value
    if not isinstance(cell, str):
        return f'<c r="{place}" s="{_PERCENT * isinstance(cell, Share) or style}"><v>{cell}</v></c>'
    text = escape(_fitting(_UNPRINTABLE.sub("\ufffd", cell)))
    # Excel reads _x0041_ as A.
    text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
    style = _QUOTED if cell.startswith(_FORMULA_SIGNS) else style
    return (
        f'<c r="{place}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    )


def _relations(targets: Iterable[tuple[str, str]]) -> Iterator[str]:
    yield f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    for number, (kind, target) in enumerate(targets, 1):
        mode = ' TargetMode="External"' if kind == "hyperlink" else ""
        relation = f'Id="r{number}" Type="{_RELATIONS}/{kind}" Target={quoteattr(target)}'
        yield f"<Relationship {relation}{mode}/>"
    yield "</Relationships>"
