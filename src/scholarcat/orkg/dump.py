"""Finding papers in ORKG's RDF dump, which is read once and never held in memory.

Its statements come in no order that we can count on, so the few kinds that matter are set
down in a temporary database, and put together at the end.
"""

import codecs
import gzip
import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from pyoxigraph import Literal, RdfFormat, parse

from scholarcat.base.databases import create_database
from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name, open_input
from scholarcat.orkg import vocabulary as orkg
from scholarcat.orkg.record import FoundContribution, FoundPaper, Thing
from scholarcat.pipeline.options import Progress
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.values.cleaning import lenient
from scholarcat.values.identifiers import clean_doi

_LONGEST_LINE = 2**23
_LINES_TO_RECOGNISE = 100
_LINES_PER_REPORT = 100_000
_WHAT_IT_IS = "ORKG's dump is N-Triples in UTF-8, plain or gzipped"
_SCHEMA = "CREATE TABLE facts (subject TEXT, predicate TEXT, object TEXT)"

_TYPE, _LABEL = f"{PREFIXES['rdf']}type", f"{PREFIXES['rdfs']}label"
_LINKS = (orkg.HAS_FIELD, orkg.HAS_CONTRIBUTION, orkg.HAS_PROBLEM)
_NAMES = {_TYPE.encode(): "type", _LABEL.encode(): "label"} | {
    f"{orkg.PREDICATE}{name}".encode(): name for name in (orkg.HAS_DOI, *_LINKS)
}
_RESOURCE = rf"<{re.escape(orkg.RESOURCE)}({orkg.ID_PATTERN})>"
_OBJECT = re.compile(_RESOURCE.encode())
_STATEMENT = re.compile(rf"[ \t]*(?:{_RESOURCE}|<[^>]*>|_:\S+)[ \t]*<([^>]*)>[ \t]*".encode())
_PAPER_CLASS = f"<{orkg.CLASS}Paper>".encode()


class Dump(NamedTuple):
    papers: dict[str, list[FoundPaper]]
    """By DOI."""
    warnings: list[str]


def read_dump(path: Path, dois: Container[str], progress: Progress) -> Dump:
    reader = _Reader(dois, progress)
    try:
        with (
            open_input(path) as file,
            TemporaryDirectory(prefix="scholarcat-") as folder,
            closing(create_database(Path(folder, "dump.sqlite"), _SCHEMA)) as database,
        ):
            database.executemany("INSERT INTO facts VALUES (?, ?, ?)", reader.facts(file))
            papers = _Facts(database).papers()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{display_name(path)} is cut off or damaged; fetch it again") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{display_name(path)}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{display_name(path)} {error}") from None
    except sqlite3.OperationalError as error:
        raise ScholarcatError(f"cannot write temporary files ({error}); check the space") from None
    skipped = f"skipped {reader.bad:,} of the dump's lines as unreadable, first line"
    return Dump(papers, [f"{skipped} {reader.first_bad:,}"] if reader.bad else [])


class _Reader:
    """Parsing only the literals that are needed is several times as fast as parsing all."""

    def __init__(self, dois: Container[str], progress: Progress) -> None:
        self._dois = dois
        self._progress = progress
        self._is_cut = False
        self.bad = self.first_bad = 0

    def facts(self, file: BinaryIO) -> Iterator[tuple[str, str, str]]:
        has_papers = False
        for number, line, statement in self._statements(file):
            if statement[1] and (name := _NAMES.get(statement[2])):
                try:
                    value = self._value(name, line, statement.end())
                except SyntaxError:
                    self._note_bad(number)
                    continue
                if value:
                    has_papers |= name == "type"
                    yield statement[1].decode(), name, value
        if not has_papers:
            raise InputError(f"holds no ORKG papers; {_WHAT_IT_IS}")
        if self._is_cut:
            raise InputError("is cut off in its last line; fetch it again")

    def _statements(self, file: BinaryIO) -> Iterator[tuple[int, bytes, re.Match[bytes]]]:
        for number, raw in enumerate(_lines(file), 1):
            if number % _LINES_PER_REPORT == 0:
                self._progress("Reading lines of the dump", number, None)
            line = raw.removeprefix(codecs.BOM_UTF8).strip()
            if not line or line.startswith(b"#"):
                continue
            self._is_cut = not raw.endswith((b"\n", b"\r")) and not line.endswith(b".")
            if statement := _STATEMENT.match(line):
                yield number, line, statement
            else:
                self._note_bad(number)

    def _note_bad(self, number: int) -> None:
        self.bad += 1
        self.first_bad = self.first_bad or number
        if self.bad > _LINES_TO_RECOGNISE and self.bad > number / 2:
            raise InputError(f"is unreadable from line {self.first_bad:,}; {_WHAT_IT_IS}")

    def _value(self, name: str, line: bytes, start: int) -> str | None:
        if name == "type":
            return "Paper" if line.startswith(_PAPER_CLASS, start) else None
        if name in _LINKS:
            resource = _OBJECT.match(line, start)
            return resource[1].decode() if resource else None
        text = _literal(line)
        if name == "label":
            return text
        doi = lenient(clean_doi, text)
        return doi if doi and doi in self._dois else None


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """In N-Triples a carriage return alone also ends a line."""
    for run in iter(partial(file.readline, _LONGEST_LINE), b""):
        if len(run) == _LONGEST_LINE:
            raise InputError(f"has a line of over {_LONGEST_LINE >> 20} MB; {_WHAT_IT_IS}")
        yield from run.splitlines(keepends=True)


def _literal(line: bytes) -> str | None:
    term = next(parse(line, RdfFormat.N_TRIPLES, lenient=True)).object
    return term.value if isinstance(term, Literal) else None


class _Facts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._execute("CREATE INDEX by_subject ON facts (subject, predicate)")

    def papers(self) -> dict[str, list[FoundPaper]]:
        found = defaultdict(list)
        query = "SELECT DISTINCT object, subject FROM facts WHERE predicate = ? ORDER BY 1, 2"
        for doi, id in self._execute(query, (orkg.HAS_DOI,)):
            # Datasets, comparisons and the published versions of a paper have DOIs too.
            if self._objects(id, "type"):
                fields = self._things(id, orkg.HAS_FIELD)
                contributions = [
                    FoundContribution(one.id, one.label, self._things(one.id, orkg.HAS_PROBLEM))
                    for one in self._things(id, orkg.HAS_CONTRIBUTION)
                ]
                found[doi].append(FoundPaper(id, self._label(id), fields, contributions))
        return found

    def _objects(self, id: str, predicate: str) -> list[str]:
        query = "SELECT DISTINCT object FROM facts WHERE subject = ? AND predicate = ? ORDER BY 1"
        return [value for (value,) in self._execute(query, (id, predicate))]

    def _label(self, id: str) -> str:
        return next(iter(self._objects(id, "label")), "")

    def _things(self, id: str, predicate: str) -> list[Thing]:
        return [Thing(other, self._label(other)) for other in self._objects(id, predicate)]
