"""How users name records: by a DOI, an id or an address, singly or in a list.

A list may be pasted text, a bibliography, or an exported table.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from scholarcat.base.errors import InputError
from scholarcat.sources.portals import dataset_reference, is_uuid
from scholarcat.sources.source import installed_sources
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import clean_doi

_SEPARATORS = ",;\t|"
_START = r"10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2f)"
_HAS_DOI = re.compile(_START, re.IGNORECASE)
_LEAD_IN = r"""(?i)(?P<address>https?://[^\s,;"|]*?)?(?<![0-9])"""
_DOI_IN_CELL = re.compile(rf"{_LEAD_IN}(?P<doi>{_START}[^\s\u200b]+)")
# Commas and semicolons separate, except as real DOIs have them: `878,883` and `2.0.co;2`.
_DOI_IN_TEXT = re.compile(
    rf"""{_LEAD_IN}(?P<doi>{_START}"""
    r"""(?:[^\s,;"|\u200b]|(?<=\.co);|(?<=[0-9]),(?=[0-9]+(?![\w/-]|\.[0-9])))+)"""
)
_QUOTED_CELL = re.compile(r'\s*"[^"]*"\s*')
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".:,;|\"'’”»*`"
# `DI` is the Web of Science's name for the column.
_EXACT_HEADER = re.compile(r"(?i)\W*(dois?|di)\W*")
_LOOSE_HEADER = re.compile(r"(?i)(?<![a-z])dois?(?![a-z])")
_LINES_ABOVE_HEADER = 50


class RecordId(NamedTuple):
    scheme: str
    """The name of a source, or "doi"."""
    id: str
    """For a dataset on a portal, its id or its name."""
    portal: str = ""
    as_written: str = ""
    """For a DOI from running text: with the punctuation that was taken off its end."""

    def __str__(self) -> str:
        return f"{self.portal}/dataset/{self.id}" if self.portal else self.id


def parse_record_id(text: str, portals: Sequence[str] = ()) -> RecordId | None:
    """`portals` are the addresses in use."""
    if doi := _doi(text):
        return doi
    text, sources = text.strip(), installed_sources().values()
    name, _, rest = text.partition(":")
    for source in sources:
        if source.parse_id:
            if id := source.parse_id(text):
                return RecordId(source.name, id)
        elif source.name == name and rest.isprintable() and re.fullmatch(r"\S+", rest):
            return _doi(rest) if source.ids_are_dois else RecordId(name, rest)
    for source in sources:
        if source.portals and (page := source.portals.parse_page(text, portals)):
            return RecordId(source.name, *page)
    return None


def _doi(text: str) -> RecordId | None:
    doi = lenient(clean_doi, text)
    return RecordId("doi", doi) if doi else None


def reference_of_record(source: str, id: str) -> str:
    """The IRI that a record's id stands for. Failing that, the id itself."""
    known = installed_sources().get(source)
    return known.reference(id) if known and known.reference else id


def ids_behind(reference: str) -> Iterator[tuple[str, str]]:
    """The reverse: each source whose ids have such IRIs, with the id."""
    for name, source in installed_sources().items():
        prefix = source.reference("0").removesuffix("0") if source.reference else None
        if prefix and reference.startswith(prefix):
            yield name, unquote(reference.removeprefix(prefix))


def dataset_reference_of(key: str) -> str:
    return dataset_reference(key.lower() if is_uuid(key) else key)


def lenient(clean: Callable[[str], str | None], raw: object) -> str | None:
    """Clean a value, or pass over it: reporting bad values is the mappers' job."""
    try:
        return clean(raw) if isinstance(raw, str) else None
    except BadValueError:
        return None


class IdList(NamedTuple):
    ids: list[RecordId]
    skipped: list[int]
    """The numbers of the lines that have text, but no identifier."""


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]

    @property
    def is_exact(self) -> bool:
        return any(map(_EXACT_HEADER.fullmatch, self.cells))

    def likelihood(self) -> tuple[bool, int]:
        return self.is_exact, sum(bool(cell.strip()) for cell in self.cells)


_Column = list[tuple[int, str]]
"""Each row's line number and value. Empty rows are left out."""


def read_list_of_ids(content: bytes, name: str, portals: Sequence[str] = ()) -> IdList:
    # DOIs are ASCII, so the encoding of the titles beside them does not matter.
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{name} is a spreadsheet or UTF-16 text; save it as CSV or text in UTF-8")
    lines = io.StringIO(text, newline=None).readlines()
    # A cell of cited works can be longer than the module allows by default.
    csv.field_size_limit(2**31 - 1)
    table = _doi_column(lines, name)
    found = [
        (number, list(_ids_in(value, portals, is_cell=table is not None)))
        for number, value in (_headless_column(lines) if table is None else table)
    ]
    return IdList(
        list(dict.fromkeys(id for _number, ids in found for id in ids)),
        [number for number, ids in found if not ids],
    )


def _doi_column(lines: list[str], name: str) -> _Column | None:
    """The column headed DOI: exports also hold the DOIs of cited works, in other columns."""
    header = max(_possible_headers(lines), key=_Header.likelihood, default=None)
    if header is None:
        return None
    rows = _rows(lines, header.line, header.separator, name)
    # A sentence above a list may also have a comma and the word DOI in it.
    widths = {len(row) for _line, row in rows}
    if not (header.is_exact or widths == {len(header.cells)}) or widths == {1}:
        return None
    index = _index_of_dois(header.cells, name)
    return [(n, row[index] if index < len(row) else "") for n, row in rows]


def _possible_headers(lines: list[str]) -> Iterator[_Header]:
    above = takewhile(lambda line: not _HAS_DOI.search(line), lines[:_LINES_ABOVE_HEADER])
    for (number, line), separator in product(enumerate(above, 1), _SEPARATORS):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        header = _Header(number, separator, cells)
        if len(cells) > 1 and (header.is_exact or any(map(_LOOSE_HEADER.search, cells))):
            yield header


def _rows(lines: list[str], start: int, separator: str, name: str) -> list[tuple[int, list[str]]]:
    # Tab-separated exports do not quote, so a title's opening quotation mark must swallow no rows.
    problem = None
    for quoting in (
        (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,)
    ):
        reader = csv.reader(
            lines[start:], delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
        )
        try:
            return [(start + reader.line_num, row) for row in reader if "".join(row).strip()]
        except csv.Error as error:
            problem = (
                f"{name}, line {start + reader.line_num}: a quotation mark is misplaced ({error})"
            )
    raise InputError(problem)


def _index_of_dois(header: list[str], name: str) -> int:
    exact = [index for index, cell in enumerate(header) if _EXACT_HEADER.fullmatch(cell)]
    indexes = exact or [index for index, cell in enumerate(header) if _LOOSE_HEADER.search(cell)]
    if len(indexes) > 1:
        names = ", ".join(repr(header[index]) for index in indexes)
        raise InputError(f"{name} has several columns of DOIs ({names}); call just one of them DOI")
    return indexes[0]


def _headless_column(lines: list[str]) -> _Column:
    cells = [(n, line) for n, line in enumerate(lines, 1) if line.strip(_SEPARATORS + ' "\n\xa0')]
    cells = [(n, line) for n, line in cells if not line.lstrip().startswith("#")]
    if cells and _EXACT_HEADER.fullmatch(cells[0][1]):
        del cells[0]
    # With a comma on every line, this is a table, and `10.1000/7,2021` is two cells.
    with_dois = [line for _n, line in cells if _HAS_DOI.search(line)]
    if len(with_dois) > 1 and all("," in line for line in with_dois):
        cells = [(n, line if '"' in line else line.replace(",", " ")) for n, line in cells]
    return cells


def _ids_in(text: str, portals: Sequence[str], *, is_cell: bool) -> Iterator[RecordId]:
    whole = parse_record_id(text.strip().strip(_SEPARATORS + '"'), portals)
    if whole and whole.scheme != "doi":
        yield whole
        return
    is_alone = (is_cell or _QUOTED_CELL.fullmatch(text)) and len(_HAS_DOI.findall(text)) == 1
    for match in (_DOI_IN_CELL if is_alone else _DOI_IN_TEXT).finditer(text):
        written = match["doi"].partition("](")[0]
        if match["address"]:
            written = unquote(written.partition("?")[0])
        doi = lenient(clean_doi, _trimmed(written))
        if doi and "\ufffd" not in doi:
            had_stop = written.lower().startswith(f"{doi}.")
            yield RecordId("doi", doi, as_written=f"{doi}." if had_stop else "")


def _trimmed(doi: str) -> str:
    """Take off the punctuation of the sentence around a DOI, and brackets that it did not open."""
    while doi[-1] in _PUNCTUATION or (
        doi[-1] in _BRACKETS and doi.count(doi[-1]) > doi.count(_BRACKETS[doi[-1]])
    ):
        doi = doi[:-1]
    return doi
