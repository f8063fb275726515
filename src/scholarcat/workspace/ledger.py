"""The ledger: every version of every raw record, and which of them are to be published.

This module opens and reads it. `intake` and `removal` change what it holds.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from scholarcat.errors import ScholarcatError
from scholarcat.files import display_name
from scholarcat.model import Record
from scholarcat.values.identifiers import doi_iri
from scholarcat.workspace.ledger_format import prepare, unpack_body, unpack_remarks

_BUSY_SECONDS = 30
_RESTORE = "restore it from a backup"
_NO_SPACE = "nothing stored earlier is lost; check the free space on the disk, and run this again"
_ADVICE = {
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_FULL: _NO_SPACE,
    sqlite3.SQLITE_IOERR: _NO_SPACE,
    sqlite3.SQLITE_BUSY: "another program is writing to it",
    sqlite3.SQLITE_READONLY: "check who may write to it and to its folder",
    sqlite3.SQLITE_CANTOPEN: "check who may write to it and to its folder",
}


class Held(NamedTuple):
    """A record to publish."""

    source: str
    id: str
    digest: str
    """Changes whenever what `Ledger.record` gives changes."""


class Stored(NamedTuple):
    """A record that is still packed, and so is cheap to hand to another process."""

    source: str
    id: str
    body: bytes
    portal: str | None
    remarks: str | None
    previous: bytes | None

    def unpacked(self) -> Record:
        try:
            data = unpack_body(self.body)
            earlier = unpack_body(self.previous) if self.previous else None
        except zlib.error:
            message = f"the ledger's copy of {self.id} is damaged; {_RESTORE}"
            raise ScholarcatError(message) from None
        return Record(self.source, data, self.portal, earlier, unpack_remarks(self.remarks))


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        """In autocommit mode: group writes with `transaction`."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the writes inside durable together or not at all. An inner one joins the outer."""
        if self.connection.in_transaction:
            yield
            return
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(query, parameters)]

    def current(self) -> Iterator[Held]:
        """The records to publish, in the order of their sources and ids."""
        query = "SELECT source, id, digest FROM current_records ORDER BY source, id"
        return map(Held._make, self.connection.execute(query))

    def record(self, held: Held) -> Record:
        return self.read(held.source, held.id)

    def read(self, source: str, id: str) -> Record:
        """The newest version of a record, whether or not it is to be published."""
        return self.stored(source, id).unpacked()

    def stored(self, source: str, id: str) -> Stored:
        row = self.connection.execute(
            "SELECT now.body, now.portal, now.remarks, earlier.body FROM records"
            " JOIN versions AS now ON now.key = current"
            " LEFT JOIN versions AS earlier ON earlier.key = previous"
            " WHERE source = ? AND id = ?",
            (source, id),
        ).fetchone()
        return Stored(source, id, *row)

    def is_suppressed(self, source: str, id: str) -> bool:
        """Whether a record that was once held must not be served, not even by an old release.

        That is so if it was removed or purged, or its portal calls it private or deleted, or only
        such a record led to it. One that has merely left a selection is not suppressed.
        """
        query = "SELECT doi FROM records WHERE source = ? AND id = ?"
        dois = self.column(query, source, id)
        barred = "SELECT 1 FROM bars WHERE (scheme, id) IN (VALUES (?, ?), ('doi', ?))"
        return not dois or bool(
            self.column(barred, source, id, None if source == "ckan" else dois[0])
        )

    def aliases(self) -> Iterator[tuple[str, str]]:
        """(old IRI, new IRI) for each id that its source merged. No new IRI is also an old one."""
        query = "SELECT source, old, new FROM aliases ORDER BY source, old"
        for source, old, new in self.connection.execute(query):
            iri = doi_iri if source == "crossref" else "https://openalex.org/{}".format
            yield iri(old), iri(new)

    def fingerprint(self) -> str:
        """Equal for ledgers that give a build the same input."""
        digest = hashlib.sha256()
        for held in self.current():
            digest.update(held.digest.encode())
        digest.update(json.dumps(list(self.aliases())).encode())
        return digest.hexdigest()

    def note(self, topic: str) -> Any:
        values = self.column("SELECT value FROM notes WHERE topic = ?", topic)
        return json.loads(values[0]) if values else None

    def set_note(self, topic: str, value: object) -> None:
        """Keep a small fact, or forget it if the value is None."""
        if value is None:
            self.connection.execute("DELETE FROM notes WHERE topic = ?", (topic,))
        else:
            self.connection.execute("REPLACE INTO notes VALUES (?, ?)", (topic, json.dumps(value)))


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    """Open or create a ledger. Faults of the disk or the file become errors for the user."""
    try:
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        with closing(connection):
            prepare(connection, display_name(path))
            yield Ledger(connection)
    except sqlite3.DatabaseError as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise ScholarcatError(f"{display_name(path)}: {error}; {advice}") from None
