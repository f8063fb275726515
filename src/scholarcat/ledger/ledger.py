"""The ledger: every version of every raw record, and which of them are to be published.

`intake` and `removal` decide what it holds.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.ledger.schema import prepare, unpack_body, unpack_remarks
from scholarcat.model.resource import Record
from scholarcat.sources.ckan.identity import Marks
from scholarcat.values.identifiers import doi_iri
from scholarcat.values.references import digest as name_digest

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


class Package(NamedTuple):
    """What the ledger knows of a CKAN package without unpacking it."""

    id: str
    marks: Marks
    is_public: bool
    """By the word of its current version."""
    withheld_by: str | None
    """The site that does not show it. Empty if that is known at second hand."""
    holders: list[tuple[str, str]]
    """The holder and the `via` of each claim."""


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
        if self._is_ruled_out(source, id):
            return True
        if self.is_current(source, id):
            return False
        leaders = self.connection.execute(
            "SELECT leader.source, leader.id FROM records AS led"
            " JOIN claims ON claims.record = led.key AND holder = 'link'"
            " JOIN leads ON leads.doi = via JOIN records AS leader ON leader.key = leads.record"
            " WHERE led.source = ? AND led.id = ?"
            " AND NOT EXISTS (SELECT 1 FROM claims WHERE record = leader.key AND holder = 'link')",
            (source, id),
        ).fetchall()
        return bool(leaders) and all(self._is_ruled_out(*leader) for leader in leaders)

    def _is_ruled_out(self, source: str, id: str) -> bool:
        dois = self.column("SELECT doi FROM records WHERE source = ? AND id = ?", source, id)
        barred = "SELECT 1 FROM bars WHERE (scheme, id) IN (VALUES (?, ?), ('doi', ?))"
        if not dois or self.column(barred, source, id, None if source == "ckan" else dois[0]):
            return True
        if source == "ckan" and self.is_marked_private(id):
            return True
        merged = "SELECT 1 FROM aliases WHERE source = ? AND old = ?"
        return self.withheld_by(source, id) is not None and not self.column(merged, source, id)

    def is_current(self, source: str, id: str) -> bool:
        query = "SELECT 1 FROM current_records WHERE source = ? AND id = ?"
        return bool(self.column(query, source, id))

    def modified(self, source: str, id: str) -> str | None:
        """The date that the current version gives itself."""
        query = (
            "SELECT modified FROM records JOIN versions ON versions.key = current"
            " WHERE source = ? AND id = ?"
        )
        return next(iter(self.column(query, source, id)), None)

    def keys_of(self, source: str, ids: Iterable[str]) -> dict[str, int]:
        query = (
            "SELECT id, key FROM records"
            " WHERE source = ? AND id IN (SELECT value FROM json_each(?))"
        )
        return dict(self.connection.execute(query, (source, json.dumps(list(ids)))))

    def holders(self, source: str, id: str) -> set[str]:
        """All that claim a record, even while it is withheld."""
        query = "SELECT holder FROM claims JOIN records ON key = record WHERE source = ? AND id = ?"
        return set(self.column(query, source, id))

    def drop_claims(self, source: str, id: str) -> None:
        self.connection.execute(
            "DELETE FROM claims"
            " WHERE record = (SELECT key FROM records WHERE source = ? AND id = ?)",
            (source, id),
        )

    def drop_claim(self, source: str, id: str, holder: str, via: str) -> None:
        self.connection.execute(
            "DELETE FROM claims"
            " WHERE record = (SELECT key FROM records WHERE source = ? AND id = ?)"
            " AND holder = ? AND via = ?",
            (source, id, holder, via),
        )

    def withhold(self, source: str, id: str, site: str = "") -> None:
        """Keep a record unpublished, whatever claims it. Hearsay never replaces a portal's word."""
        self.connection.execute(
            "INSERT INTO withheld VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET site = ?3 WHERE site = ''",
            (source, id, site),
        )

    def withheld_by(self, source: str, id: str) -> str | None:
        query = "SELECT site FROM withheld WHERE source = ? AND id = ?"
        return next(iter(self.column(query, source, id)), None)

    def stop_withholding(self, source: str, id: str) -> None:
        self.connection.execute("DELETE FROM withheld WHERE source = ? AND id = ?", (source, id))

    def mark_package(self, id: str, marks: Marks, *, is_public: bool) -> None:
        self.connection.execute(
            "INSERT INTO packages VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
            " SET key = coalesce(?2, key), site = coalesce(?3, site),"
            " created = coalesce(?4, created), name = coalesce(?5, name), is_public = ?6",
            (id, *marks, is_public),
        )

    def place_package(self, id: str, site: str) -> None:
        """Note the portal at which a package that came without one was found."""
        query = "UPDATE packages SET site = ? WHERE id = ? AND site IS NULL"
        self.connection.execute(query, (site, id))

    def is_marked_private(self, id: str) -> bool:
        """Whether a package's current version says that it is not public."""
        return bool(self.column("SELECT 1 FROM packages WHERE id = ? AND NOT is_public", id))

    def copies_of(self, id: str, marks: Marks | None = None) -> list[str]:
        """The ids of all records of one package, purged ones too. `marks`: if it may be new.

        Unless a package has a UUID, its record's id depends on the portal that it was filed under.
        """
        select = "SELECT id, key, site, created, name FROM packages WHERE"
        if marks is None:
            row = self.connection.execute(f"{select} id = ?", (id,)).fetchone()
            marks = Marks(*row[1:]) if row else Marks(None, None, None, None)
        rows = self.connection.execute(
            f"{select} key = ?1 UNION {select} name = ?2 AND (key IS NULL OR ?1 IS NULL)",
            (marks.key, marks.name),
        )
        return sorted({id, *(row[0] for row in rows if marks.match(Marks(*row[1:])))})

    def has_marks(self, id: str) -> bool:
        """False for a package that a ledger of format 1 purged, of which only the id is left."""
        query = "SELECT 1 FROM packages WHERE id = ? AND coalesce(created, name) NOT NULL"
        return bool(self.column(query, id))

    def packages(self, called: str | None = None) -> list[Package]:
        """Those that the user has not removed; with `called`, those with that name or id."""
        rows = self.connection.execute(
            "SELECT id, packages.key, packages.site, created, name, is_public, withheld.site,"
            " (SELECT json_group_array(json_array(holder, via)) FROM claims"
            "  WHERE record = records.key)"
            " FROM packages JOIN records USING (id) LEFT JOIN withheld USING (source, id)"
            " WHERE source = 'ckan' AND id NOT IN (SELECT id FROM bars WHERE scheme = 'ckan')"
            " AND (?1 IS NULL OR packages.key IN (?1, lower(?1)) OR name = ?2) ORDER BY id",
            (called, name_digest(called or "")),
        )
        return [
            Package(
                id,
                Marks(*marks),
                bool(is_public),
                withheld_by,
                list(map(tuple, json.loads(claims))),
            )
            for id, *marks, is_public, withheld_by, claims in rows
        ]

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
