"""Writing the node index of a release."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, serialize

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.lookup import select
from scholarcat.release.nodes import NODE_INDEX, dump_path, quads_at
from scholarcat.release.reader import STORE

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE block (iri TEXT NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL);
    -- Its statements as N-Triples, without the links to members, of which there can be millions.
    CREATE TABLE catalogue (iri TEXT NOT NULL, statements BLOB NOT NULL);
    CREATE TABLE member (iri TEXT PRIMARY KEY, record TEXT, changed TEXT) WITHOUT ROWID;
    CREATE TABLE usage (kind TEXT, iri TEXT, count INTEGER, PRIMARY KEY (kind, iri)) WITHOUT ROWID;
"""
_DATASET, _RECORD = (NamedNode(PREFIXES["dcat"] + name) for name in ("dataset", "record"))
_RECORD_TYPE = b"    a dcat:CatalogRecord"
_TOPIC = NamedNode(PREFIXES["foaf"] + "primaryTopic")
_MODIFIED = NamedNode(PREFIXES["dct"] + "modified")
_USAGE = {
    "class": "SELECT ?term (COUNT(*) AS ?count) { ?s a ?term } GROUP BY ?term",
    "property": "SELECT ?term (COUNT(*) AS ?count) { ?s ?term ?o } GROUP BY ?term",
}
_END_OF_YEAR = "0000-12-31T23:59:59"


def index_dump(release_folder: Path) -> None:
    """The first step, which needs no store. `count_usage` completes the index."""
    path = release_folder / NODE_INDEX
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db, dump_path(release_folder).open("rb") as dump:
        db.executescript(_SCHEMA)
        records: list[tuple[int, int]] = []
        db.executemany("INSERT INTO block VALUES (?, ?, ?)", _scan_blocks(dump, records))
        db.execute("CREATE INDEX block_by_iri ON block (iri)")
        _index_catalogue(db, dump)
        query = "UPDATE member SET record = ?, changed = ? WHERE iri = ?"
        db.executemany(query, _last_changes(quads_at(dump, records)))
        db.execute("INSERT INTO usage SELECT 'subject', '', COUNT(DISTINCT iri) FROM block")
        db.commit()


def count_usage(release_folder: Path) -> None:
    store = Store.read_only(str(release_folder / STORE))
    with closing(sqlite3.connect(release_folder / NODE_INDEX)) as db, db:
        db.executemany("INSERT INTO usage VALUES (?, ?, ?)", _usage(store))


def _scan_blocks(dump: BinaryIO, records: list[tuple[int, int]]) -> Iterator[tuple[str, int, int]]:
    """A block starts with its subject alone on a line, and runs up to the next one.

    The start and size of each catalogue record are also added to `records`.
    """
    subject, start, position, is_record = None, 0, 0, False
    for line in chain(dump, [b"<>"]):
        if line[0] == 0x3C:  # "<"
            if subject:
                yield subject, start, position - start
            if is_record:
                records.append((start, position - start))
            subject, start, is_record = line[1 : line.index(b">")].decode(), position, False
        elif line.startswith(_RECORD_TYPE):
            is_record = True
        position += len(line)


def _index_catalogue(db: sqlite3.Connection, dump: BinaryIO) -> None:
    (iri,) = db.execute("SELECT iri FROM block ORDER BY rowid LIMIT 1").fetchone()
    ranges = db.execute("SELECT start, size FROM block WHERE iri = ?", (iri,)).fetchall()
    own = []
    for quad in quads_at(dump, ranges):
        if quad.predicate == _DATASET:
            db.execute("INSERT OR IGNORE INTO member (iri) VALUES (?)", (_value(quad),))
        elif quad.predicate != _RECORD:
            own.append(quad)
    statements = serialize(own, format=RdfFormat.N_TRIPLES)
    db.execute("INSERT INTO catalogue VALUES (?, ?)", (iri, statements))


def _last_changes(records: Iterable[Quad]) -> Iterator[tuple[str, str, str]]:
    """Each catalogue record, when it last changed, and the resource that it is about."""
    for record, quads in groupby(records, attrgetter("subject.value")):
        values = {quad.predicate: _value(quad) for quad in quads}
        if _TOPIC in values and _MODIFIED in values:
            yield record, _last_second(values[_MODIFIED]), values[_TOPIC]


def _value(quad: Quad) -> str:
    return str(getattr(quad.object, "value", ""))


def _last_second(date: str) -> str:
    """A change "in 2024" may have been as late as the last second of that year. Dates are UTC."""
    stated = date.removesuffix("Z")[: len(_END_OF_YEAR)]
    return stated + _END_OF_YEAR[len(stated) :]


def _usage(store: Store) -> Iterator[tuple[str, str, int]]:
    for kind, query in _USAGE.items():
        for term, count in select(store, query):
            yield kind, term.value, int(count.value)
