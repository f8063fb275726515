"""A release's table of contents: what it was made from, and where each part of its graph is.

It lets the next build reuse what has not changed, and `diff` read only what has.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from scholarcat.base.databases import create_database, read_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.pipeline.memo import MEMO_SCHEMA
from scholarcat.rdf.formats import TURTLE
from scholarcat.release.reader import DOWNLOADS, Release, download_name

CONTENTS = "contents.sqlite"

_SCHEMA = f"""
    -- Every record that was read. `mapped` is only of use to the code that wrote it.
    CREATE TABLE inputs (source TEXT, id TEXT, digest TEXT, mapped BLOB, PRIMARY KEY (source, id));
    CREATE TABLE published (source TEXT, id TEXT, iri TEXT);
    -- A stretch of dump.ttl: the catalogue, a resource with its parts, or a shared node.
    CREATE TABLE units (iri TEXT, kind TEXT, digest BLOB, start INTEGER, size INTEGER);
    -- Where a run of units stands in each download.
    CREATE TABLE chunks (digest BLOB PRIMARY KEY, ranges TEXT) WITHOUT ROWID;
    CREATE TABLE notes (topic TEXT PRIMARY KEY, value TEXT);
    {MEMO_SCHEMA}
"""


class Unit(NamedTuple):
    iri: str
    kind: Literal["catalog", "resource", "shared"]
    digest: bytes
    start: int
    size: int


class Contents:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = database

    @classmethod
    def create(cls, folder: Path) -> "Contents":
        return cls(folder, create_database(folder / CONTENTS, _SCHEMA))

    @classmethod
    def open(cls, folder: Path) -> "Contents":
        return cls(folder, read_database(folder / CONTENTS))

    def close(self) -> None:
        self.db.close()

    @property
    def dump_path(self) -> Path:
        return self.folder / DOWNLOADS / download_name(TURTLE)

    def note(self, topic: str) -> str:
        row = self.db.execute("SELECT value FROM notes WHERE topic = ?", (topic,)).fetchone()
        return str(row[0]) if row else ""

    def set_note(self, topic: str, value: str) -> None:
        self.db.execute("INSERT INTO notes VALUES (?, ?)", (topic, value))

    def has_unit(self, iri: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM units WHERE iri = ?", (iri,)).fetchone())

    def unit_iris(self) -> Iterator[str]:
        return (iri for (iri,) in self.db.execute("SELECT iri FROM units ORDER BY iri"))

    def resource_iris(self) -> Iterator[str]:
        return (iri for (iri,) in self.db.execute("SELECT iri FROM units WHERE kind = 'resource'"))

    def published(self) -> Iterator[tuple[str, str, str]]:
        """The source and id of each published record, with the IRI of its resource."""
        return self.db.execute("SELECT source, id, iri FROM published")

    def resource_from(self, source: str | None, id: str | None) -> str | None:
        """The IRI under which a record is published."""
        query = "SELECT iri FROM published WHERE source = ? AND id = ?"
        row = self.db.execute(query, (source, id)).fetchone()
        return str(row[0]) if row else None

    def described(self) -> Iterator[tuple[str, str | None, str | None]]:
        """The resources, each with the source and id of its leading record, and shared nodes."""
        return self.db.execute("""
            SELECT iri, source, id FROM (SELECT *, min(rowid) FROM published GROUP BY iri)
            UNION ALL SELECT iri, NULL, NULL FROM units
            WHERE kind = 'shared' AND iri NOT IN (SELECT iri FROM published)
        """)

    def units_by_iri(self) -> Iterator[Unit]:
        return map(Unit._make, self.db.execute("SELECT * FROM units ORDER BY iri, rowid"))

    def turtle_of(self, iri: str) -> str:
        """What the dump says of a resource and its parts, or of a shared node."""
        query = "SELECT start, size FROM units WHERE iri = ? ORDER BY rowid"
        with self.dump_path.open("rb") as dump:
            blocks = []
            for start, size in self.db.execute(query, (iri,)):
                dump.seek(start)
                blocks.append(dump.read(size).decode())
        return "".join(blocks)


@contextmanager
def contents_of(release: Release) -> Iterator[Contents]:
    """For commands that read a little of a release, and so do not verify all of it first."""
    try:
        with closing(Contents.open(release.path)) as contents:
            yield contents
    except (sqlite3.DatabaseError, SyntaxError, UnicodeDecodeError) as error:
        raise ScholarcatError(
            f"a release is damaged ({error}); `scholarcat build` makes a sound one"
        ) from None
