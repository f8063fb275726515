"""How users name records: by a DOI, an id or an address, singly or in a list.

A list may be pasted text, or a table with a column of DOIs.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from scholarcat.base.errors import InputError
from scholarcat.inputs.parsing import decode_text
from scholarcat.inputs.tables import SEPARATORS, Table, read_tables
from scholarcat.inputs.workbooks import is_workbook, read_sheets
from scholarcat.sources.portals import dataset_reference, is_uuid
from scholarcat.sources.source import installed_sources
from scholarcat.values.cleaning import lenient
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.pasted_dois import DOI_START, Spellings, pasted_doi, pasted_dois

_QUOTED_CELL = re.compile(r'\s*"[^"]*"\s*')
# `DI` is the Web of Science's name for the column.
_EXACT_HEADER = re.compile(r"(?i)\W*(dois?|di)\W*")
_LOOSE_HEADER = re.compile(r"(?i)(?<![a-z])dois?(?![a-z])")
_OF_OTHER_WORKS = re.compile(r"(?i)\b(?:cit(?:ed|ing)|referenc|related|book)")


class RecordId(NamedTuple):
    scheme: str
    """The name of a source, or "doi"."""
    id: str
    """For a dataset on a portal, its id or its name."""
    portal: str = ""
    other_spellings: Spellings = ()
    """For a pasted DOI: what else it may be, should nothing be found under `id`."""

    @classmethod
    def of_doi(cls, spellings: Spellings) -> "RecordId":
        return cls("doi", spellings[0], other_spellings=spellings[1:])

    @property
    def address(self) -> str:
        """A text that `parse_record_id` takes."""
        return str(self) if self.portal else reference_of_record(self.scheme, self.id)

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
    # With a slash before it, it is part of a path.
    is_path = re.match(r"[^\s:]*(?<!doi\.org)/10\.", text) and not text.startswith("www.")
    return RecordId.of_doi(spellings) if not is_path and (spellings := pasted_doi(text)) else None


def _doi(text: str) -> RecordId | None:
    if not (doi := lenient(clean_doi, text)):
        return None
    # What is typed on its own is first taken as it stands.
    return RecordId.of_doi(tuple(dict.fromkeys((doi, *pasted_doi(text)))))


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


class IdList(NamedTuple):
    ids: list[RecordId]
    skipped: list[int]
    """The numbers of the lines that have text, but no identifier."""


_Column = list[tuple[int, str]]
"""Each row's line number and value. Empty rows are left out."""


def read_list_of_ids(content: bytes, portals: Sequence[str] = ()) -> IdList:
    column = [cell for table in read_tables(content, _header_score) for cell in _id_column(table)]
    found = [
        (number, list(_ids_in(value, portals, is_cell=bool(column))))
        for number, value in column or _headless_column(content)
    ]
    return IdList(
        distinct(id for _number, ids in found for id in ids),
        [number for number, ids in found if not ids],
    )


def distinct(ids: Iterable[RecordId]) -> list[RecordId]:
    """Each once, however it was spelled."""
    found: dict[tuple[str, ...], RecordId] = {}
    for id in ids:
        found.setdefault(id[:3], id)
    return list(found.values())


def _header_score(cells: list[str]) -> int:
    if len(cells) < 2 or any(map(DOI_START.search, cells)):
        return 0
    filled = sum(map(bool, cells))
    if any(map(_EXACT_HEADER.fullmatch, cells)):
        return 1000 + filled
    return filled if any(map(_LOOSE_HEADER.search, cells)) else 0


def _id_column(table: Table) -> _Column:
    """The column headed DOI: exports also hold the DOIs of cited works, in other columns."""
    # A sentence above a list may also have a comma and the word DOI in it.
    is_exact = any(map(_EXACT_HEADER.fullmatch, table.header))
    if not is_exact and any(map(table.overflows, table.rows)):
        return []
    index = doi_column(table.header)
    if index is None or not any(any(row.cells[1:]) or not index for row in table.rows):
        return []
    return [(row.number, row.cells[index]) for row in table.rows]


def doi_column(header: list[str]) -> int | None:
    exact = [index for index, cell in enumerate(header) if _EXACT_HEADER.fullmatch(cell)]
    indexes = exact or [
        index
        for index, cell in enumerate(header)
        if _LOOSE_HEADER.search(cell) and not _OF_OTHER_WORKS.search(cell)
    ]
    if len(indexes) > 1:
        names = ", ".join(repr(header[index]) for index in indexes)
        raise InputError(f"it has several columns of DOIs ({names}); call just one of them DOI")
    return next(iter(indexes), None)


def _headless_column(content: bytes) -> _Column:
    if is_workbook(content):
        rows = (row for _name, sheet in read_sheets(content) for row in sheet)
        return [(row.number, cell) for row in rows for cell in row.cells if cell]
    lines = enumerate(decode_text(content).split("\n"), 1)
    cells = [(n, line) for n, line in lines if line.strip(SEPARATORS + ' "\xa0')]
    cells = [(n, line) for n, line in cells if not line.lstrip().startswith("#")]
    if cells and _EXACT_HEADER.fullmatch(cells[0][1]):
        del cells[0]
    # With a comma on every line, this is a table, and `10.1000/7,2021` is two cells.
    with_dois = [line for _n, line in cells if DOI_START.search(line)]
    if len(with_dois) > 1 and all("," in line for line in with_dois):
        cells = [(n, line if '"' in line else line.replace(",", " ")) for n, line in cells]
    return cells


def _ids_in(text: str, portals: Sequence[str], *, is_cell: bool) -> Iterable[RecordId]:
    whole = parse_record_id(text.strip().strip(SEPARATORS + '"'), portals)
    if whole and whole.scheme != "doi":
        return [whole]
    is_one_value = is_cell or _QUOTED_CELL.fullmatch(text) is not None
    return map(RecordId.of_doi, pasted_dois(text, is_one_value=is_one_value))
