"""A release's index, and the triples that it leads to. A build reads its draft in the same way.

The store rewrites datatypes, so whatever must give the validated triples reads them from here.
"""

import heapq
import json
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import groupby, islice, starmap
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import msgpack
from pyoxigraph import Quad, RdfFormat, parse
from zlib_ng import zlib_ng as zlib

from scholarcat.base.databases import create_database, read_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.identity.inferences import Candidate, Inference
from scholarcat.rdf.formats import TURTLE, triples_in
from scholarcat.release import format_1
from scholarcat.release.files import (
    DOWNLOADS,
    INDEX,
    MEMO,
    Chunk,
    InflateError,
    chunk_at,
    download_name,
    inflate,
)

_SCHEMA = """
    -- Each stretch of the Turtle: the catalogue, a resource with its parts, or a shared node.
    CREATE TABLE units (
        iri TEXT, kind TEXT, digest BLOB, start INTEGER, size INTEGER, PRIMARY KEY (iri, start)
    ) WITHOUT ROWID;
    -- Each node's part of a unit. An IRI can be a resource and a shared node at once.
    CREATE TABLE block (
        iri TEXT, start INTEGER, size INTEGER, PRIMARY KEY (iri, start)
    ) WITHOUT ROWID;
    -- Where a run of units stands in each download. The digest is that of the units.
    CREATE TABLE chunks (
        download TEXT, digest BLOB,
        start INTEGER, size INTEGER, packed_start INTEGER, packed_size INTEGER,
        PRIMARY KEY (download, start)
    ) WITHOUT ROWID;
    CREATE INDEX chunks_by_digest ON chunks (digest);

    -- Its statements as N-Triples, without the links to members, of which there can be millions.
    CREATE TABLE catalogue (iri TEXT, statements BLOB);
    CREATE TABLE member (iri TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
    CREATE TABLE usage (kind TEXT, iri TEXT, count INTEGER, PRIMARY KEY (kind, iri)) WITHOUT ROWID;
    CREATE TABLE attribution (iri, attribute, role, source, record, value);

    CREATE TABLE retired (iri TEXT PRIMARY KEY, successor TEXT) WITHOUT ROWID;
    -- The key in the IRIs of each resource's parts. A successor means that the resource has moved.
    CREATE TABLE owners (key TEXT PRIMARY KEY, successor TEXT) WITHOUT ROWID;

    -- The reasons for each resource's inferred links, where those lead, and the unsure ones.
    CREATE TABLE inferences (id INTEGER PRIMARY KEY, iri TEXT UNIQUE, packed BLOB);
    CREATE TABLE inferred (target TEXT, id INTEGER, PRIMARY KEY (target, id)) WITHOUT ROWID;
    CREATE TABLE candidates (packed BLOB);

    -- Every record that was read, and those that are published, the leading one first.
    CREATE TABLE inputs (source TEXT, id TEXT, digest TEXT, mapped BLOB, PRIMARY KEY (source, id));
    CREATE TABLE published (source TEXT, id TEXT, iri TEXT);
    CREATE INDEX published_by_record ON published (source, id);
    CREATE TABLE notes (topic TEXT PRIMARY KEY, value TEXT);
"""
_KEPT_CHUNKS = 256
# Beyond this share of changed units, making the store and the search index afresh is faster.
_FEW = 0.1
_CHUNK = "start, size, packed_start, packed_size FROM chunks"
_AMONG = "iri IN (SELECT value FROM json_each(?))"
_INFERENCES = msgpack.Decoder(list[Inference])
_CANDIDATE = msgpack.Decoder(Candidate)


class Unit(NamedTuple):
    iri: str
    kind: Literal["catalog", "resource", "shared"]
    digest: bytes


class Change(NamedTuple):
    iri: str
    kind: str
    """`catalog`, `resource` or `shared`."""
    how: Literal["added", "changed", "removed"]


class Member(NamedTuple):
    """A resource that the catalogue lists."""

    iri: str
    record: str | None


class DamagedReleaseError(ScholarcatError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"a release is damaged ({cause}); `scholarcat build` makes a sound one")


class Contents:
    """For any thread, and with nothing to close. What the graph does not describe gives nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()
        self._few_changes: dict[Path, list[Change] | None] = {}
        self._plain_dump = path / DOWNLOADS / download_name(TURTLE)
        self._has_plain_dump = self._plain_dump.exists()
        # Not a method: a cycle would keep a release from being pruned.
        packed = path / DOWNLOADS / download_name(TURTLE, packed=True)
        self._inflated = lru_cache(_KEPT_CHUNKS)(partial(_read_chunk, packed))

    @staticmethod
    def create(path: Path) -> "Contents":
        """A draft, which this thread may write to through `db`."""
        draft = Contents(path)
        draft._thread.db = create_database(path / INDEX, _SCHEMA)
        return draft

    @property
    def db(self) -> sqlite3.Connection:
        db: sqlite3.Connection | None = getattr(self._thread, "db", None)
        if db is None:
            if format_1.is_format_1(self.path):
                db = format_1.open_index(self.path)
            else:
                db = read_database(self.path / INDEX)
                db.create_function("inflated", 1, zlib.decompress)
            self._thread.db = db
        return db

    def rows(self, query: str, *parameters: object) -> Iterator[Any]:
        try:
            yield from self.db.execute(query, parameters)
        except sqlite3.DatabaseError as error:
            raise DamagedReleaseError(error) from None

    def column(self, query: str, *parameters: object) -> Iterator[Any]:
        return (row[0] for row in self.rows(query, *parameters))

    def value(self, query: str, *parameters: object) -> Any:
        return next(self.rows(query, *parameters), [None])[0]

    def close(self) -> None:
        """End the writing of a draft."""
        self.db.close()

    def note(self, topic: str) -> str:
        return self.value("SELECT value FROM notes WHERE topic = ?", topic) or ""

    def set_note(self, topic: str, value: str) -> None:
        self.db.execute("INSERT INTO notes VALUES (?, ?)", (topic, value))

    # Triples

    def describes(self, iri: str) -> bool:
        return bool(self.value("SELECT 1 FROM block WHERE iri = ?", iri))

    def statements(self, iris: Collection[str]) -> list[Quad]:
        """All about these subjects, in the dump's order, but for the catalogue's member links."""
        query = f"SELECT start, size FROM block WHERE {_AMONG} AND iri != ? ORDER BY start"
        quads = list(self._parsed(self.rows(query, json.dumps(list(iris)), self.catalogue)))
        if self.catalogue not in iris:
            return quads
        return [*parse(self.value("SELECT statements FROM catalogue"), RdfFormat.N_TRIPLES), *quads]

    def unit(self, iri: str) -> list[Quad]:
        """All about a resource and its parts, or about a shared node, in the dump's order."""
        return list(self.units_in_turn([iri]))

    def units_in_turn(self, iris: list[str]) -> Iterator[Quad]:
        query = f"SELECT start, size FROM units WHERE {_AMONG} ORDER BY start"
        return self._parsed(self.rows(query, json.dumps(iris)))

    def unit_size(self, iri: str) -> int:
        """In bytes of Turtle."""
        return int(self.value("SELECT total(size) FROM units WHERE iri = ?", iri))

    def _parsed(self, stretches: Iterable[tuple[int, int]]) -> Iterator[Quad]:
        try:
            turtle = b"".join(starmap(self._turtle, stretches))
            # It was parsed strictly when it was validated.
            yield from triples_in(turtle, lenient=True) if turtle else ()
        except (SyntaxError, InflateError) as error:
            raise DamagedReleaseError(error) from None

    def _turtle(self, start: int, size: int) -> bytes:
        if self._has_plain_dump:
            with self._plain_dump.open("rb", buffering=0) as dump:
                dump.seek(start)
                return dump.read(size)
        chunk = chunk_at(start, self._turtle_chunks)
        return self._inflated(chunk)[start - chunk.start : start - chunk.start + size]

    @cached_property
    def _turtle_chunks(self) -> list[Chunk]:
        return self.chunks_of(download_name(TURTLE))

    def chunks_of(self, download: str) -> list[Chunk]:
        query = f"SELECT {_CHUNK} WHERE download = ? ORDER BY start"
        return list(map(Chunk._make, self.rows(query, download)))

    def chunks_with(self, digest: bytes) -> dict[str, Chunk]:
        rows = self.rows(f"SELECT download, {_CHUNK} WHERE digest = ?", digest)
        return {download: Chunk(*place) for download, *place in rows}

    # Nodes

    def has_unit(self, iri: str) -> bool:
        return bool(self.value("SELECT 1 FROM units WHERE iri = ?", iri))

    def units(self) -> Iterator[Unit]:
        return map(Unit._make, self.rows("SELECT iri, kind, digest FROM units ORDER BY iri, start"))

    def unit_iris(self) -> Iterator[str]:
        return self.column("SELECT iri FROM units ORDER BY iri")

    def digests(self) -> Iterator[tuple[str, bytes]]:
        """For each IRI, bytes that change whenever what is said of it and its parts does."""
        for iri, units in groupby(self.units(), lambda unit: unit.iri):
            yield iri, b"".join(unit.digest for unit in units)

    def resource_iris(self) -> Iterator[str]:
        return self.column("SELECT iri FROM units WHERE kind = 'resource'")

    def subject_iris(self) -> Iterator[str]:
        return self.column("SELECT DISTINCT iri FROM block ORDER BY iri")

    def count_subjects(self) -> int:
        return self._usage("subject")[""]

    def instances_by_class(self) -> dict[str, int]:
        return self._usage("class")

    def triples_by_property(self) -> dict[str, int]:
        return self._usage("property")

    def _usage(self, kind: str) -> dict[str, int]:
        return dict(self.rows("SELECT iri, count FROM usage WHERE kind = ? ORDER BY iri", kind))

    # Changes

    def changes_since(self, old: "Contents") -> Iterator[Change]:
        """In the order of the IRIs."""
        few = self.few_changes_since(old)
        return self._changes_since(old) if few is None else iter(few)

    def few_changes_since(self, old: "Contents") -> list[Change] | None:
        """None if there are many. The store, the search index and the redirects share the list."""
        if old.path not in self._few_changes:
            most = int(_FEW * self.value("SELECT count(*) FROM units"))
            changed = list(islice(self._changes_since(old), most + 1))
            self._few_changes[old.path] = changed if len(changed) <= most else None
        return self._few_changes[old.path]

    def _changes_since(self, old: "Contents") -> Iterator[Change]:
        sides = (
            ((unit.iri, 0, unit) for unit in old.units()),
            ((unit.iri, 1, unit) for unit in self.units()),
        )
        for iri, rows in groupby(heapq.merge(*sides), key=lambda row: row[0]):
            found = list(rows)
            before = [unit for _, side, unit in found if not side]
            after = [unit for _, side, unit in found if side]
            if [unit.digest for unit in before] == [unit.digest for unit in after]:
                continue
            # A DOI can be a resource, and another resource's landing page at the same time.
            kind = min(unit.kind for unit in before + after)
            was, now = (any(unit.kind == kind for unit in units) for units in (before, after))
            yield Change(iri, kind, "changed" if was and now else "added" if now else "removed")

    # What only a build by the same code reads, so that it can change without a new format

    def memo_path(self) -> Path:
        return self.path / MEMO

    def resource_turtle(self, iri: str) -> bytes:
        rows = self.rows("SELECT start, size FROM units WHERE iri = ? AND kind = 'resource'", iri)
        return b"".join(starmap(self._turtle, rows))

    # Why each inferred link was made, and which links are left to the curator

    def add_inferred(
        self, inferences: Iterable[tuple[str, bytes]], candidates: Iterable[Candidate]
    ) -> None:
        """`inferences` are packed, by resource."""
        db = self.db
        for id, (iri, packed) in enumerate(inferences):
            db.execute("INSERT INTO inferences VALUES (?, ?, ?)", (id, iri, zlib.compress(packed)))
            targets = sorted({(one.target, id) for one in _INFERENCES.decode(packed)})
            db.executemany("INSERT INTO inferred VALUES (?, ?)", targets)
        db.executemany("INSERT INTO candidates VALUES (?)", zip(map(msgpack.encode, candidates)))

    def packed_inferences(self, iri: str) -> bytes | None:
        packed = self.value("SELECT packed FROM inferences WHERE iri = ?", iri)
        return zlib.decompress(packed) if packed else None

    def inferences(self, iri: str) -> list[Inference]:
        """Those about a resource and its authorships."""
        packed = self.packed_inferences(iri)
        return _INFERENCES.decode(packed) if packed else []

    def inferences_to(self, iri: str) -> Iterator[Inference]:
        """Those that lead to a person, an organisation or a `fabio:Work`."""
        query = "SELECT iri FROM inferred JOIN inferences USING (id) WHERE target = ?"
        for resource in self.column(query, iri):
            yield from (one for one in self.inferences(resource) if one.target == iri)

    def candidates(self) -> Iterator[Candidate]:
        """The one with the largest effect first."""
        return map(_CANDIDATE.decode, self.column("SELECT packed FROM candidates ORDER BY rowid"))

    # The catalogue

    @cached_property
    def catalogue(self) -> str:
        return str(self.value("SELECT iri FROM catalogue"))

    def member_iris(self) -> Iterator[str]:
        """In the dump's order, in which they are the fastest to read."""
        query = "SELECT iri FROM member JOIN units USING (iri) GROUP BY iri ORDER BY min(start)"
        return self.column(query)

    def members(self, offset: int, limit: int) -> list[Member]:
        query = "SELECT iri, record FROM member ORDER BY iri LIMIT ? OFFSET ?"
        return list(map(Member._make, self.rows(query, limit, offset)))

    def members_among(self, iris: Collection[str]) -> list[Member]:
        query = f"SELECT iri, record FROM member WHERE {_AMONG} ORDER BY iri"
        return list(map(Member._make, self.rows(query, json.dumps(list(iris)))))

    def count_members(self) -> int:
        return int(self.value("SELECT count(*) FROM member"))

    # Records

    def inputs(self) -> Iterator[tuple[str, str, str]]:
        """The source, id and digest of each record that was read."""
        return self.rows("SELECT source, id, digest FROM inputs ORDER BY source, id")

    def count_inputs(self) -> int:
        return int(self.value("SELECT count(*) FROM inputs"))

    def input_digest(self, source: str, id: str) -> str | None:
        query = "SELECT digest FROM inputs WHERE source = ? AND id = ?"
        return next(self.column(query, source, id), None)

    def mapped(self, source: str, id: str, digest: str) -> bytes | None:
        """A record as it was mapped and deflated, if this version of it was read."""
        query = "SELECT mapped FROM inputs WHERE source = ? AND id = ? AND digest = ?"
        return next(self.column(query, source, id, digest), None)

    def add_input(self, source: str, id: str, digest: str, mapped: bytes) -> None:
        self.db.execute("INSERT INTO inputs VALUES (?, ?, ?, ?)", (source, id, digest, mapped))

    def records_mentioning(self, reference: str, limit: int) -> list[tuple[str, str]]:
        query = "SELECT source, id FROM inputs WHERE instr(inflated(mapped), ?) LIMIT ?"
        return list(self.rows(query, reference.encode(), limit))

    def published(self) -> Iterator[tuple[str, str, str]]:
        """The source and id of each published record, with the IRI of its resource."""
        return self.rows("SELECT source, id, iri FROM published ORDER BY rowid")

    def resource_from(self, source: str | None, id: str | None) -> str | None:
        """The IRI under which a record is published."""
        query = "SELECT iri FROM published WHERE source = ? AND id = ?"
        return next(self.column(query, source, id), None)

    def described(self) -> Iterator[tuple[str, str | None, str | None]]:
        """The resources, each with the source and id of its leading record, and shared nodes."""
        return self.rows("""
            SELECT iri, source, id FROM (SELECT *, min(rowid) FROM published GROUP BY iri)
            UNION ALL SELECT iri, NULL, NULL FROM units
            WHERE kind = 'shared' AND iri NOT IN (SELECT iri FROM published)
        """)


def _read_chunk(packed: Path, chunk: Chunk) -> bytes:
    with packed.open("rb", buffering=0) as file:
        return inflate(chunk.packed(file), chunk.size)
