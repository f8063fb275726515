"""The ledger's file format. Every later version of scholarcat must be able to open it."""

import sqlite3
from contextlib import suppress
from datetime import UTC, datetime

from scholarcat.base.errors import InputError
from scholarcat.ledger.packing import DamagedCopyError, unpack_body
from scholarcat.ledger.twins import find_twins, note_doi
from scholarcat.model.resource import Record
from scholarcat.sources.ckan.identity import is_public, marks_of
from scholarcat.sources.portals import Marks, site_of

LEDGER_FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"Scat")

_FORMAT_1 = """
CREATE TABLE records (
    key      INTEGER PRIMARY KEY,
    source   TEXT NOT NULL,
    id       TEXT NOT NULL,
    doi      TEXT,
    current  INTEGER,  -- the version to publish
    previous INTEGER,  -- the version that it revises
    digest   TEXT,     -- of those two versions
    UNIQUE (source, id)
);
CREATE INDEX records_by_doi ON records (doi);

CREATE TABLE versions (
    key      INTEGER PRIMARY KEY,
    record   INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    digest   TEXT NOT NULL,
    modified TEXT,           -- by the source's word
    stored   TEXT NOT NULL,  -- by our clock
    portal   TEXT,
    remarks  TEXT,           -- JSON: what the reader left out or rebuilt
    body     BLOB NOT NULL,  -- JSON in zlib
    UNIQUE (record, digest)
);

-- Why a record is held. The holder is a configured source, or 'file', 'request' or 'link'.
CREATE TABLE claims (
    record    INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    holder    TEXT NOT NULL,
    via       TEXT NOT NULL,  -- for 'link' the DOI that was looked up, for 'request' any portal
    confirmed TEXT NOT NULL,
    PRIMARY KEY (record, holder, via)
) WITHOUT ROWID;
CREATE INDEX claims_by_holder ON claims (holder, via);

-- The DOIs that a record's current version leads to: its own, and its paper's.
CREATE TABLE leads (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    doi    TEXT NOT NULL,
    PRIMARY KEY (record, doi)
) WITHOUT ROWID;
CREATE INDEX leads_by_doi ON leads (doi);

-- The authors of a record, by id. Without a name: one that a newer version no longer has.
CREATE TABLE authors (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    id     TEXT NOT NULL,
    name   TEXT,
    PRIMARY KEY (record, id)
) WITHOUT ROWID;

-- Ids that were merged at their source.
CREATE TABLE aliases (
    source TEXT NOT NULL,
    old    TEXT NOT NULL,
    new    TEXT NOT NULL,
    PRIMARY KEY (source, old)
) WITHOUT ROWID;
CREATE INDEX aliases_by_new ON aliases (source, new);

-- What was removed and must not return. The scheme is a source, or 'doi'.
CREATE TABLE bars (
    scheme TEXT NOT NULL,
    id     TEXT NOT NULL,
    PRIMARY KEY (scheme, id)
) WITHOUT ROWID;

-- Look-ups that brought nothing.
CREATE TABLE misses (
    source TEXT NOT NULL,
    id     TEXT NOT NULL,
    asked  TEXT NOT NULL,
    PRIMARY KEY (source, id)
) WITHOUT ROWID;

-- Every IRI that a release has described, and the aliases of those that are gone. Of a resource's
-- parts, only people who gained an identifier. A purge replaces the IRI of a node that is gone by
-- its digest.
CREATE TABLE published (
    iri       TEXT PRIMARY KEY,
    source    TEXT,  -- with id, the record that led a resource
    id        TEXT,
    successor TEXT   -- what last took its place
) WITHOUT ROWID;

-- Small facts as JSON, such as how far each harvest has come.
CREATE TABLE notes (
    topic TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
"""

_FORMAT_2 = """
-- The marks of each dataset on a portal, and of any record that has called itself private.
-- They outlast a purge, to keep a dataset out under any portal.
CREATE TABLE marks (
    source    TEXT NOT NULL,
    id        TEXT NOT NULL,
    key       TEXT,
    site      TEXT,
    created   TEXT,
    name      TEXT,
    is_public INTEGER NOT NULL,  -- by the word of its current version
    doi       TEXT,              -- the one that it carries, or carried while it was public
    title     TEXT,              -- a digest
    owns_doi  INTEGER NOT NULL DEFAULT 0,  -- whether other sources mean this dataset by that DOI
    PRIMARY KEY (source, id)
) WITHOUT ROWID;
CREATE INDEX marks_by_doi ON marks (doi);
CREATE INDEX marks_by_key ON marks (source, key, name);
CREATE INDEX marks_by_name ON marks (source, name);

-- What its own service calls private, deleted or merged. No claim counts until that changes.
CREATE TABLE withheld (
    source TEXT NOT NULL,
    id     TEXT NOT NULL,
    site   TEXT NOT NULL,  -- the portal that said so; empty if we have it at second hand
    PRIMARY KEY (source, id)
) WITHOUT ROWID;

-- What the corrections declare: that a dataset is the work with this DOI or record id or, where
-- that is empty, that a record is not what its DOI names.
CREATE TABLE ties (
    work TEXT NOT NULL,
    id   TEXT NOT NULL,
    PRIMARY KEY (work, id)
) WITHOUT ROWID;
CREATE INDEX marks_by_id ON marks (id);

-- The digest is of what the current release says of an IRI, and null if that says nothing.
ALTER TABLE published ADD COLUMN digest BLOB;

-- Each work that was ever served, as harvesters follow it. `published.Dated` explains the columns.
CREATE TABLE works (
    number       INTEGER PRIMARY KEY,
    iri          TEXT NOT NULL,
    changed      TEXT NOT NULL,
    sets         TEXT NOT NULL,
    former_sets  TEXT NOT NULL DEFAULT '',
    is_withdrawn INTEGER NOT NULL DEFAULT FALSE,
    is_revised   INTEGER NOT NULL DEFAULT FALSE
);

DROP VIEW IF EXISTS current_records;
DROP VIEW IF EXISTS live_claims;
DROP VIEW IF EXISTS wanted_dois;

CREATE VIEW valid_claims AS
SELECT * FROM claims WHERE NOT EXISTS (
    SELECT 1 FROM records CROSS JOIN withheld USING (source, id) WHERE key = claims.record
);

-- 1 for a dataset that is removed, private or deleted, 0 for one that is published, else null.
CREATE VIEW dataset_states AS
SELECT source, id, doi, owns_doi, CASE
    WHEN NOT is_public
    OR EXISTS (SELECT 1 FROM bars WHERE scheme = marks.source AND id = marks.id)
    OR EXISTS (SELECT 1 FROM withheld WHERE source = marks.source AND id = marks.id) THEN 1
    WHEN EXISTS (
        SELECT 1 FROM records CROSS JOIN claims ON record = records.key
        WHERE source = marks.source AND id = marks.id
    ) THEN 0
END AS is_gone FROM marks;

-- Other sources' records of a dataset that is gone. They stay while a portal still shows it.
CREATE VIEW twins_of_gone AS
SELECT * FROM records AS twin WHERE (
    SELECT min(is_gone) FROM (
        SELECT is_gone FROM dataset_states AS one
        WHERE doi = twin.doi AND owns_doi AND source != twin.source
        AND NOT EXISTS (SELECT 1 FROM ties WHERE work = '' AND id IN (one.id, twin.id))
        UNION ALL
        SELECT is_gone FROM ties CROSS JOIN dataset_states USING (id)
        WHERE work IN (twin.doi, twin.id) AND source != twin.source
    )
);

CREATE VIEW wanted_dois AS
SELECT doi FROM leads
WHERE EXISTS (SELECT 1 FROM valid_claims WHERE record = leads.record AND holder != 'link')
AND NOT EXISTS (
    SELECT 1 FROM records CROSS JOIN marks USING (source, id)
    WHERE records.key = leads.record AND NOT is_public
)
AND NOT EXISTS (SELECT 1 FROM twins_of_gone WHERE key = leads.record);

-- A record that was reached by a link stays only as long as something leads to it.
CREATE VIEW live_claims AS
SELECT * FROM valid_claims
WHERE holder != 'link' OR EXISTS (SELECT 1 FROM wanted_dois WHERE doi = via);

CREATE VIEW current_records AS
SELECT * FROM records WHERE EXISTS (SELECT 1 FROM live_claims WHERE record = records.key)
AND NOT EXISTS (SELECT 1 FROM twins_of_gone WHERE key = records.key);
"""


def prepare(connection: sqlite3.Connection, name: str) -> None:
    """Check the file's format before anything is written to it, and bring it up to ours."""
    found = _format_of(connection, name)
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        # Always on: a purge could not reach copies that earlier writes left in free pages.
        "PRAGMA secure_delete = ON;"
    )
    if found == LEDGER_FORMAT:
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # Another command may have been first.
        for migrate in _MIGRATIONS[_format_of(connection, name) :]:
            migrate(connection)
        connection.execute(f"PRAGMA user_version = {LEDGER_FORMAT}")


def _run(connection: sqlite3.Connection, script: str) -> None:
    """`executescript` would end the transaction."""
    for statement in script.split(";\n"):
        connection.execute(statement)


def _to_format_1(connection: sqlite3.Connection) -> None:
    _run(connection, f"{_FORMAT_1} PRAGMA application_id = {_APPLICATION_ID}")


def _to_format_2(connection: sqlite3.Connection) -> None:
    _run(connection, _FORMAT_2)
    insert = """INSERT OR IGNORE INTO marks (source, id, key, site, created, name, is_public)
        VALUES ('ckan', ?, ?, ?, ?, ?, ?)"""
    for id, portal, body in connection.execute(
        "SELECT id, portal, body FROM records JOIN versions ON versions.key = current"
        " WHERE source = 'ckan'"
    ):
        # A damaged copy is reported by what reads it. It must not lock the user out of the rest.
        with suppress(DamagedCopyError):
            record = Record("ckan", unpack_body(body, id), portal)
            connection.execute(insert, (id, *marks_of(record), is_public(record)))
            note_doi(connection, record, id)
    for (doi,) in connection.execute(
        "SELECT DISTINCT doi FROM marks WHERE doi NOT NULL"
    ).fetchall():
        find_twins(connection, doi)
    for (id,) in connection.execute("SELECT id FROM bars WHERE scheme = 'ckan'"):
        site, _, key = id.rpartition("/dataset/")
        marks = Marks(key, site_of(f"https://{site}") if site else None)
        connection.execute(insert, (id, *marks, True))
    # Format 1 does not say why a dataset was withdrawn, so it may be private.
    connection.execute(
        "INSERT INTO withheld SELECT source, id, '' FROM records WHERE source = 'ckan'"
        " AND NOT EXISTS (SELECT 1 FROM claims WHERE record = key)"
        " AND id NOT IN (SELECT id FROM bars WHERE scheme = 'ckan')"
    )


_MIGRATIONS = (_to_format_1, _to_format_2)


def _format_of(connection: sqlite3.Connection, name: str) -> int:
    """0 for a new file."""
    version, application, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > LEDGER_FORMAT:
        raise InputError(
            f"{name} has format {version}, and this scholarcat reads up to format "
            f"{LEDGER_FORMAT}; upgrade scholarcat"
        )
    if tables and application != _APPLICATION_ID:
        raise InputError(f"{name} is a database, but not a scholarcat ledger")
    return int(version) if tables else 0


def timestamp(moment: datetime | None = None) -> str:
    """A moment, by default this one, in a form that sorts as text."""
    return (moment or datetime.now(UTC)).isoformat(timespec="microseconds")
