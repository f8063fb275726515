"""A selection of works as one file: a spreadsheet, references, a bibliography or a graph."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.exports import bibliography
from scholarcat.exports.bibliography import DOCX_TYPE, Style
from scholarcat.exports.citations import bibtex, citation_key, cited_url, csl_item, ris
from scholarcat.exports.spreadsheets import (
    CELL_LIMIT,
    XLSX_TYPE,
    Cell,
    Link,
    Row,
    Sheet,
    csv_chunks,
    xlsx_chunks,
)
from scholarcat.rdf import formats as graph_formats
from scholarcat.rdf.formats import document_end, serialised
from scholarcat.release.reader import Release
from scholarcat.release.views import Contributor, Node, Work, date_parts
from scholarcat.values.text.tex import readable

if TYPE_CHECKING:
    from scholarcat.release.search import Selected

MOST_FORMATTED = 10_000
"""A style sorts and compares all of its references, so they are in memory together."""


class Listing(NamedTuple):
    release: Release
    selected: "Selected"
    style: Style | None = None


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(filter(None, texts))


def _labels(nodes: Iterable[Node]) -> str:
    return _joined(node.label for node in nodes)


def _names(people: Iterable[Contributor]) -> str:
    return _joined(one.family_first for one in people)


def _ours(work: Work) -> list[Contributor]:
    """Whoever is both an author and an editor is named once."""
    people = (one for one in chain(work.authors, work.editors) if one.is_ours)
    return list({one.node.iri or one.name: one for one in people}.values())


def _yes(fact: bool) -> str:
    return "yes" if fact else "no"


# Heading, width and value.
_COLUMNS: list[tuple[str, int, Callable[[Work], Cell]]] = [
    ("Title", 60, lambda work: readable(work.title)),
    ("Authors", 40, lambda work: _names(work.authors)),
    ("Year", 6, lambda work: next(iter(date_parts(work.date)), None)),
    ("Type", 18, lambda work: work.type),
    ("Published in", 30, lambda work: readable(work.container.title)),
    ("DOI", 28, lambda work: work.doi and Link(work.doi, work.url)),
    ("Ours", 6, lambda work: _yes(work.is_ours)),
    ("Our authors", 30, lambda work: _names(_ours(work))),
    ("Our ORCID iDs", 20, lambda work: _joined(one.orcid for one in _ours(work))),
    ("Units", 30, lambda work: _labels(work.units)),
    ("Number of authors", 18, lambda work: len(work.authors)),
    ("Editors", 20, lambda work: _names(work.editors)),
    ("Date", 11, lambda work: work.date),
    ("Volume", 8, lambda work: work.node.value("prism:volume")),
    ("Issue", 8, lambda work: work.node.value("prism:issueIdentifier")),
    # With a hyphen, Excel would make a date of 3-12.
    ("Pages", 12, lambda work: work.pages.replace("-", "–") or work.article_number),
    ("Publisher", 24, lambda work: work.publisher.label),
    ("ISSN", 11, lambda work: _joined(work.issns)),
    ("ISBN", 15, lambda work: _joined(work.isbns)),
    ("Access", 10, lambda work: work.access),
    ("Open-access route", 18, lambda work: work.route),
    ("Licence", 20, lambda work: work.licence.label or work.licence.iri),
    ("Funders", 30, lambda work: _labels(work.funders)),
    ("Retracted", 10, lambda work: _yes(work.is_retracted)),
    ("URL", 30, cited_url),
    ("IRI", 30, lambda work: work.iri),
]
_AUTHORS = 1
# One cell holds about 2,000 names, and a collaboration's paper has more.
_MORE_AUTHORS = [f"Authors, part {part}" for part in (2, 3, 4)]


def _rows(listing: Listing) -> Iterator[Row]:
    yield [*(heading for heading, _, _ in _COLUMNS), *_MORE_AUTHORS]
    for work in listing.selected.works():
        row = [value(work) for _, _, value in _COLUMNS]
        rest, parts = str(row[_AUTHORS]), []
        for _ in _MORE_AUTHORS:
            # Some letters count twice.
            room = CELL_LIMIT - sum(letter > "\uffff" for letter in rest[:CELL_LIMIT])
            end = len(rest) if len(rest) <= room else rest.rfind("; ", 0, room) % (room + 1)
            parts.append(rest[:end])
            rest = rest[end:].removeprefix("; ")
        row[_AUTHORS], *more = *parts, rest
        yield [*row, *more]


def _xlsx(listing: Listing) -> Iterator[bytes]:
    release, selected, _ = listing
    about: list[Row] = [
        ["Catalogue", release.manifest.title],
        ["Selection", selected.wording],
        ["Works", selected.count],
        ["As of", release.manifest.built[:10]],
    ]
    widths = [width for _, width, _ in _COLUMNS]
    return xlsx_chunks([Sheet("Works", _rows(listing), widths), Sheet("About", about, (12, 60))])


def _with_keys(listing: Listing) -> Iterator[tuple[Work, str]]:
    """The key is that of the work's own page, unless the list has it already."""
    taken: set[int] = set()
    for work in listing.selected.works():
        key = citation_key(work)
        yield work, citation_key(work, in_full=True) if hash(key) in taken else key
        taken.add(hash(key))


def _bibtex(listing: Listing) -> Iterator[bytes]:
    return (f"{bibtex(work, key)}\n".encode() for work, key in _with_keys(listing))


def _ris(listing: Listing) -> Iterator[bytes]:
    return (ris(work).encode() for work in listing.selected.works())


def _csl(listing: Listing) -> Iterator[bytes]:
    yield b"["
    for number, (work, key) in enumerate(_with_keys(listing)):
        yield b",\n" if number else b"\n"
        yield json.dumps(csl_item(work, key), ensure_ascii=False).encode()
    yield b"\n]\n"


_WORKS_AT_ONCE = 8
_REMEMBERED_NODES = 50_000


def _graph(format: graph_formats.Format, listing: Listing) -> Iterator[bytes]:
    """Each work with the people, files and the like that it leads to, but no other work."""
    release, iris = listing.release, listing.selected.iris()
    written: set[str] = set()
    is_first = True
    while (works := list(islice(iris, _WORKS_AT_ONCE))) or is_first:
        # To say a thing twice does no harm in a graph, and memory stays bounded.
        if len(written) > _REMEMBERED_NODES:
            written.clear()
        found = quads = [quad for iri in works for quad in release.unit(iri)]
        own = {release.catalogue, *_iris(quad.subject for quad in quads)}
        while linked := _iris(quad.object for quad in found) - own - written:
            written |= linked
            found = release.statements(linked - {one.iri for one in release.members_among(linked)})
            quads = quads + found
        yield serialised(quads, format, is_first=is_first)
        is_first = False
    yield document_end(format)


def _iris(terms: Iterable[object]) -> set[str]:
    return {term.value for term in terms if isinstance(term, NamedNode)}


def _formatted(format: str, listing: Listing) -> Iterator[bytes]:
    style = listing.style or bibliography.named_style("")
    references = list(map(bibliography.reference, listing.selected.works()))
    if format == "html":
        body = bibliography.by_year(references, style)
        yield bibliography.bare_page(listing.selected.wording, body)
    elif format == "text":
        yield bibliography.as_text(references, style)
    else:
        yield bibliography.as_docx(references, style)


class ListFormat(NamedTuple):
    name: str
    label: str
    extension: str
    media_type: str
    chunks: Callable[[Listing], Iterator[bytes]]
    """Small pieces, of which some may be empty."""


TABLES_AND_REFERENCES = (
    ListFormat("xlsx", "Excel", "xlsx", XLSX_TYPE, _xlsx),
    ListFormat("csv", "CSV", "csv", "text/csv", lambda listing: csv_chunks(_rows(listing))),
    ListFormat("bibtex", "BibTeX", "bib", "application/x-bibtex", _bibtex),
    ListFormat("ris", "RIS", "ris", "application/x-research-info-systems", _ris),
    ListFormat("csl", "CSL JSON", "json", "application/vnd.citationstyles.csl+json", _csl),
)
GRAPHS = tuple(
    ListFormat(one.name, one.label, one.extension, one.media_type, partial(_graph, one))
    for one in graph_formats.FORMATS
)
BIBLIOGRAPHIES = (
    ListFormat("text", "Text", "txt", "text/plain", partial(_formatted, "text")),
    ListFormat("docx", "Word", "docx", DOCX_TYPE, partial(_formatted, "docx")),
    ListFormat("html", "HTML", "html", "text/html", partial(_formatted, "html")),
)
FORMATS = {one.name: one for one in (*TABLES_AND_REFERENCES, *BIBLIOGRAPHIES, *GRAPHS)}


def list_format(name: str | None, path: Path) -> ListFormat:
    """The format that was named, else the one of the file's extension, else text."""
    wanted = "".join(filter(str.isalnum, name or graph_formats.extension_of(path) or "text"))
    for one in FORMATS.values():
        if wanted.lower() in (one.name, one.extension, one.label.lower()):
            return one
    choices = ", ".join(f"{one.name} (.{one.extension})" for one in FORMATS.values())
    problem = f"unknown format {name!r}" if name else f"{display_name(path)} names no format"
    raise InputError(f"{problem}; the formats are {choices}")


def checked_listing(
    release: Release, selected: "Selected", format: ListFormat, style: str | PathLike[str] | None
) -> Listing:
    """For the owner of the machine, who may name a style's file."""
    selected.check()
    if format not in BIBLIOGRAPHIES:
        if style:
            raise InputError(f"{format.label} has no citation style; text, docx and html do")
        return Listing(release, selected)
    check_length(selected, MOST_FORMATTED)
    return Listing(release, selected, bibliography.own_style(style or ""))


def check_length(selected: "Selected", most: int) -> None:
    if selected.count > most:
        raise InputError(
            f"a formatted bibliography takes at most {most:,} works, and these are "
            f"{selected.count:,}; select fewer, or choose a format such as xlsx or ris"
        )
