"""Tables with a publication in each row: the exports of databases, and lists kept by hand."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from difflib import get_close_matches
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.inputs.tables import Table, find_header, is_workbook, read_tables
from scholarcat.model.findings import Code, Remark, excerpt
from scholarcat.sources.record_ids import doi_column, read_list_of_ids
from scholarcat.sources.source import Unusable
from scholarcat.sources.userlists import csl
from scholarcat.sources.userlists.entry import (
    INSTITUTION,
    KINDS,
    UNKNOWN_TYPE,
    address_with_id,
    noted_doi,
)
from scholarcat.values.cleaning import lenient
from scholarcat.values.dates import DAY_AND_MONTH, clean_date, day_order
from scholarcat.values.pasted_dois import DOI_START


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


_SPELLINGS = tomllib.loads(Path(__file__).with_name("columns.toml").read_text(encoding="utf-8"))
_COLUMNS = {field: list(map(_key, names)) for field, names in _SPELLINGS["columns"].items()}
_TYPES = {_key(kind): kind for kind in KINDS}
_TYPES |= {_key(name): kind for kind, names in _SPELLINGS["types"].items() for name in names}
_SIGNS_OF_EXPORTS = set(map(_key, _SPELLINGS["exports"]))
_KNOWN = {_key(name): name for names in _SPELLINGS["columns"].values() for name in names[::-1]}
"""By its key, the first spelling of each heading."""
# What `row_entry` reads of a database's export, in the light of its other columns.
_OF_EXPORTS = {"source", "citation", "extra", "affiliations", "authorswithaffiliations", "key"}
_COLUMNS_SHOWN = 8
TAGS = [name for name in _KNOWN.values() if re.fullmatch("[A-Z][A-Z0-9]", name)]
"""The Web of Science's."""

# Embase has all of this in one column: `Fen Notes (2020) 24:2 (40-44). Date of Publication: …`.
_CITATION = re.compile(
    r"(?P<container>.{1,300}?) \((?P<year>[0-9]{4})\)"
    r"(?: (?P<volume>[\w-]+)(?::(?P<issue>[\w -]+?))?)?(?: \((?P<pages>[\w-]+)\))?(?:\. | Art|$)"
)
_WITH_DECIMALS = re.compile(r"[0-9]{1,9}[.,]00?|[0-9](?:[.,][0-9]{1,9})?[Ee]\+0?[0-9]")
_WITH_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:[,.'’ ][0-9]{3})+")
# PubMed's: `Fen Notes. 2020 Apr;24(2):40-44.`
_PUBMED_CITATION = re.compile(
    r"[^;]{1,300};(?P<volume>\w+)(?:\((?P<issue>[^()]+)\))?:(?P<pages>[\w-]+)"
)
# A list kept by hand has headings such as `Title of the paper` and `Authors (all)`.
_LOOSE_HEADINGS = {
    "title": re.compile(
        "title(?:of(?:the)?)?(?:publication|paper|article|work|thesis|talk|output)"
    ),
    "authors": re.compile("(?:all|listof|names?of(?:the)?)?authors?(?:names?|list|all|inorder)?"),
}
_ADDRESS_OF = re.compile(r"\[([^][]+)\]([^][]+)")
# An export may have only the label of a link in its cell.
_ADDRESS = re.compile(r"://|^www\.")
_DAY_ZERO = date(1899, 12, 30)


def _column_key(heading: str) -> str:
    key = _key(heading)
    loose = (field for field, pattern in _LOOSE_HEADINGS.items() if pattern.fullmatch(key))
    return key if key in _KNOWN else next(loose, key)


def _header_score(cells: list[str]) -> int:
    keys = set(map(_column_key, cells))
    has = {field for field, names in _COLUMNS.items() if not keys.isdisjoint(names)}
    is_header = "title" in has and not has.isdisjoint(("authors", "year", "date", "doi"))
    return len(keys & _KNOWN.keys()) if is_header else 0


def recognise(head: bytes) -> bool:
    if is_workbook(head):
        return True
    text = re.sub("\r\n?", "\n", head[: 2**16].decode("utf-8-sig", errors="replace"))
    return "\0" not in text and find_header(text, _header_score) is not None


def read(content: bytes) -> Iterator[csl.Entry | Unusable | Remark]:
    tables = read_tables(content, _header_score)
    for table in tables:
        yield from _entries(table)
    if not tables:
        ids, skipped = read_list_of_ids(content)
        if not ids:
            raise InputError(
                "no sheet has DOIs, or a header with a column Title and one of Authors, Year or DOI"
            )
        yield from ({"DOI" if one.scheme == "doi" else "URL": one.address} for one in ids)
        for number in skipped:
            yield Unusable(f"in row {number} has no DOI, and no column is headed Title")


def _entries(table: Table) -> Iterator[csl.Entry | Unusable | Remark]:
    keys = list(map(_column_key, table.header))
    if set(keys).isdisjoint(_COLUMNS["doi"]) and (index := doi_column(table.header)) is not None:
        keys[index] = "doi"
    if _SIGNS_OF_EXPORTS.isdisjoint(keys) and (unread := _unread_columns(table, keys)):
        more = f" and {len(unread) - _COLUMNS_SHOWN:,} more" if unread[_COLUMNS_SHOWN:] else ""
        where = f" of sheet {table.sheet}" if table.sheet else ""
        message = f"These columns{where} are not read: {', '.join(unread[:_COLUMNS_SHOWN])}{more}."
        yield Remark("warning", Code.UNREAD_COLUMN, "", message)
    for index in (index for index, key in enumerate(keys) if key in _COLUMNS["date"]):
        order = day_order(row.cells[index] for row in table.rows)
        for row in table.rows:
            if order and (found := DAY_AND_MONTH.match(row.cells[index])):
                row.cells[index] = found.expand(order)
    for row in table.rows:
        if table.overflows(row):
            yield Unusable(
                f"on {table.place(row)} has more cells than the header; "
                "put a text that holds the separator in quotation marks"
            )
        else:
            # Of columns with one name, the first counts.
            cells = dict(reversed(list(zip(keys, row.cells, strict=False))))
            yield row_entry(cells) or Unusable(f"on {table.place(row)} has no title and no DOI")


def _unread_columns(table: Table, keys: list[str]) -> list[str]:
    """Those with a value in them. Headings that look mistyped come first."""
    mistyped, others = [], []
    absent = [key for names in _COLUMNS.values() if set(names).isdisjoint(keys) for key in names]
    first = {key: index for index, key in reversed(list(enumerate(keys)))}
    for index, (heading, key) in enumerate(zip(table.header, keys, strict=True)):
        if not any(row.cells[index] for row in table.rows):
            continue
        shown = f"“{excerpt(heading)}”" if heading else f"column {index + 1}"
        if key in _KNOWN or key in _OF_EXPORTS:
            others += [f"a further {shown}"] if first[key] != index else []
        elif close := get_close_matches(key, absent, n=1, cutoff=0.8):
            mistyped.append(f"{shown} (is it “{_KNOWN[close[0]]}”?)")
        else:
            others.append(shown)
    return mistyped + others


def row_entry(cells: dict[str, str]) -> csl.Entry:
    """`cells` are by their headings, in lower case and without spaces or punctuation."""

    def every(field: str) -> list[str]:
        return list(filter(None, map(cells.get, _COLUMNS[field])))

    cited = _CITATION.match(cells.get("source", ""))
    cited = cited or _PUBMED_CITATION.match(cells.get("citation", "") if "pmid" in cells else "")
    in_citation = cited.groupdict("") if cited else {}

    def text(field: str) -> str:
        return next(iter(every(field)), in_citation.get(field, ""))

    def number(field: str) -> str:
        return _unformatted(text(field))

    # "Article; Proceedings Paper" is an article only if the Web of Science has it in a journal.
    order = 1 if "J" in every("type") else -1
    kinds = (_TYPES.get(_key(word)) for cell in every("type") for word in cell.split(";")[::order])
    # Where a journal has a column of its own, `Source` names the database.
    container = text("container") or ("" if "sourcetitle" in cells else cells.get("source", ""))
    is_in_journal = any(cells.get(key) for key in ("journal", "journalname", "journaltitle"))
    addresses = [one for one in every("address") if _ADDRESS.search(one) or DOI_START.match(one)]
    named_kind = next(filter(None, kinds), "")
    kind = named_kind or ("article-journal" if is_in_journal or cited else "")
    authors = _authors(cells, text("authors"), text("addresses"), text("orcids"))
    # Of several institutions, nothing says who was at which.
    institution = "" if ";" in text("institution") else text("institution")
    if institution and kind == "thesis" and text("publisher"):
        # The university that is cited stays the thesis's institution.
        authors = [{"affiliation": [{"name": institution}]} | one for one in authors]
        institution = ""
    return csl.without_blanks(
        {
            "type": kind,
            UNKNOWN_TYPE: "" if named_kind else text("type"),
            "title": text("title"),
            "author": authors + csl.names(text("group"), are_groups=True),
            "editor": csl.names(text("editors")),
            "issued": _date(number("year"), text("date")),
            "container-title": container,
            "collection-title": text("series"),
            "event-title": text("event"),
            "volume": number("volume"),
            "issue": number("issue"),
            "page": csl.pages(number("first_page"), number("last_page")) or text("pages"),
            "number": number("article_number"),
            "publisher": text("publisher"),
            INSTITUTION: institution,
            **csl.standard_numbers(every("standard_numbers")),
            "abstract": text("abstract"),
            "keyword": text("keywords"),
            "language": [one for one in re.split(" *; *", text("language")) if one],
            "DOI": text("doi") or noted_doi(cells.get("extra")),
            "id": text("key") or _zotero_item(cells),
            "PMID": number("pmid"),
            "URL": address_with_id([*addresses, *filter(_is_work_id, every("id"))]),
        }
    )


def _authors(cells: dict[str, str], names: str, addresses: str, orcids: str) -> list[csl.Name]:
    """The Web of Science has `[Lund, Ada; Berg, Tom] address` and `Lund, Ada/iD`.

    Scopus repeats its authors in order, each followed by some of the column `Affiliations`.
    """
    is_inverted = bool(_zotero_item(cells)) or any(map(cells.get, ("af", "au", "authorfullnames")))
    authors = csl.names(names, are_inverted=is_inverted)
    facts: dict[str, csl.Name] = defaultdict(dict)
    for listed, address in _ADDRESS_OF.findall(addresses):
        for name in csl.names(listed, are_inverted=True):
            facts[str(name)].setdefault("affiliation", []).append({"name": address.strip(" ;.\n")})
    for written, _, orcid in (one.partition("/") for one in orcids.split(";")):
        facts[str(csl.name(written))]["ORCID"] = orcid.replace(" ", "")
    # Namesakes among the authors cannot be told apart.
    counts = Counter(map(str, authors))
    authors = [one | facts[str(one)] if counts[str(one)] == 1 else one for one in authors]
    lines = cells.get("authorswithaffiliations", "").split("; ")
    known = list(filter(None, cells.get("affiliations", "").split("; ")))
    for author, line in zip(authors, lines, strict=True) if len(lines) == len(authors) else ():
        if own := [one for one in known if f", {one}," in f"{line},"]:
            longest = (one for one in own if not any(one != more and one in more for more in own))
            author["affiliation"] = [{"name": one} for one in longest]
    return authors


def _zotero_item(cells: dict[str, str]) -> str:
    """In any other table, a column `Key` may hold anything."""
    is_zoteros = cells.keys() >= {"key", "itemtype", "dateadded"}
    return f"zotero.org/items/{cells['key']}" if is_zoteros else ""


def _is_work_id(text: str) -> bool:
    """A list's own numbers, such as W12, are shorter."""
    return "://" in text or re.fullmatch("W[0-9]{7,}", text) is not None


def _unformatted(number: str) -> str:
    """A whole number without what a spreadsheet's format adds: `1,001`, `12.0`, `1.2E+01`."""
    number = unicodedata.normalize("NFKC", number)
    if _WITH_THOUSANDS.fullmatch(number):
        return re.sub("[^0-9]", "", number)
    if _WITH_DECIMALS.fullmatch(number):
        return str(round(float(number.replace(",", "."))))
    return number


def _date(year: str, day: str) -> dict[str, object] | None:
    """Beside a year, a date counts only if it is plainly of that year, or a month in words."""
    if re.fullmatch("[1-5][0-9]{4}", day):
        # A date that has lost its format shows as a count of days.
        day = str(_DAY_ZERO + timedelta(int(day)))
    if (parts := DAY_AND_MONTH.match(day)) and year in ("", parts[3]):
        return {"raw": day}
    if not year or (lenient(clean_date, day) or "")[:4] == year:
        return csl.date(day)
    return csl.date(year, day if day[:1].isalpha() else "")
