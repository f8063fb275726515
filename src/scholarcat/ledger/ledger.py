"""The ledger: every version of every raw record, and which of them are to be published.

`intake` and `removal` decide what it holds. Only this package runs SQL on it.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.ledger.packing import unpack_body, unpack_remarks
from scholarcat.ledger.schema import prepare
from scholarcat.model.resource import Record
from scholarcat.sources.portals import Marks
from scholarcat.sources.record_ids import ids_behind, reference_of_record
from scholarcat.sources.source import installed_sources, portal_sources
from scholarcat.values.dates import chronological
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


Key: TypeAlias = tuple[str, str]
"""A record's source, and its id there."""


DATA_DOI = "data"
"""The scheme of a second bar on a DOI, which tells that it names no paper and no collection."""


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
        data = unpack_body(self.body, self.id)
        earlier = unpack_body(self.previous, self.id) if self.previous else None
        return Record(self.source, data, self.portal, earlier, unpack_remarks(self.remarks))


class Version(NamedTuple):
    record: Record
    modified: str | None
    """By the source's word."""
    stored: str
    """By our clock."""


class Dataset(NamedTuple):
    """What the ledger knows of a dataset on a portal without unpacking it."""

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

    def freeze(self) -> None:
        """Read one state from now on, even while a harvest is writing."""
        self.connection.execute("BEGIN")

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self.connection.execute(query, parameters).fetchall()

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def value(self, query: str, *parameters: object) -> Any:
        """The first, or None."""
        return next(iter(self.column(query, *parameters)), None)

    # Records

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

    def versions(self, source: str, id: str) -> list[Version]:
        """Oldest first. Of equals, the current one is last."""
        rows = self.rows(
            "SELECT modified, stored, body, portal, remarks FROM versions"
            " JOIN records ON records.key = record WHERE source = ? AND id = ?"
            " ORDER BY versions.key = current, versions.key",
            source,
            id,
        )
        rows.sort(key=lambda row: chronological(row[0]))
        return [
            Version(Stored(source, id, body, portal, remarks, None).unpacked(), modified, stored)
            for modified, stored, body, portal, remarks in rows
        ]

    def modified(self, source: str, id: str) -> Any:
        """The date that the current version gives itself, or None."""
        query = """SELECT modified FROM records JOIN versions ON versions.key = current
            WHERE source = ? AND id = ?"""
        return self.value(query, source, id)

    def holds(self, source: str, id: str) -> bool:
        return bool(self.rows("SELECT 1 FROM records WHERE source = ? AND id = ?", source, id))

    def is_current(self, source: str, id: str) -> bool:
        query = "SELECT 1 FROM current_records WHERE source = ? AND id = ?"
        return bool(self.rows(query, source, id))

    def with_id(self, id: str, *, current: bool = False) -> list[Key]:
        has = self.is_current if current else self.holds
        return [(source, id) for source in installed_sources() if has(source, id)]

    def with_doi(self, doi: str, *, current: bool = False) -> list[Key]:
        keys = self.rows("SELECT source, id FROM records WHERE doi = ? ORDER BY source, id", doi)
        return [key for key in keys if not current or self.is_current(*key)]

    def doi_of(self, source: str, id: str) -> Any:
        return self.value("SELECT doi FROM records WHERE source = ? AND id = ?", source, id)

    def current_dois(self) -> list[tuple[str, str, str | None]]:
        """The source, id and DOI of each record to publish."""
        return self.rows("SELECT source, id, doi FROM current_records")

    def carriers(self, id: str) -> list[Key]:
        """The records that carry a DOI or, given a work's id, the other records of that work."""
        dois = {self.doi_of(*key) for key in _works(self.with_id(id))} - {None, id}
        return self.with_doi(id) + [key for doi in dois for key in _works(self.with_doi(doi))]

    def former_dois(self, id: str) -> list[str]:
        """The DOI of a work with this id that is no longer published."""
        gone = (key for key in _works(self.with_id(id)) if not self.is_current(*key))
        return [doi for key in gone if (doi := self.doi_of(*key))]

    def counts_by_source(self) -> dict[str, int]:
        return dict(self.rows("SELECT source, count(*) FROM current_records GROUP BY 1 ORDER BY 1"))

    def count_versions(self) -> int:
        return int(self.value("SELECT count(*) FROM versions"))

    # What must not be published

    def is_suppressed(self, source: str, id: str) -> bool:
        """Whether a record that was once held must not be served, not even by an old release.

        That is so if it was removed or purged, or its source calls it private or deleted, or only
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
        if not self.holds(source, id) or self.is_removed(source, id):
            return True
        # A DOI on a portal is only what somebody typed.
        if source not in portal_sources() and self.is_removed("doi", self.doi_of(source, id)):
            return True
        is_merged = self.merged_into(source, id) is not None
        is_withheld = self.withheld_by(source, id) is not None and not is_merged
        return is_withheld or self.is_marked_private(source, id) or self.is_twin_of_gone(source, id)

    def is_twin_of_gone(self, source: str, id: str) -> bool:
        """Whether a record is another source's, of a dataset that is removed or private."""
        return bool(
            self.rows("SELECT 1 FROM twins_of_gone WHERE source = ? AND id = ?", source, id)
        )

    def is_removed(self, scheme: str, id: str) -> bool:
        """Whether `remove` keeps an id out. The scheme is a source, or "doi"."""
        return bool(self.rows("SELECT 1 FROM bars WHERE scheme = ? AND id = ?", scheme, id))

    def is_marked_private(self, source: str, id: str) -> bool:
        """Whether a record's current version says that it is not public."""
        query = "SELECT 1 FROM marks WHERE source = ? AND id = ? AND NOT is_public"
        return bool(self.rows(query, source, id))

    def withhold(self, source: str, id: str, site: str = "") -> None:
        """Keep a record unpublished, whatever claims it. Hearsay never replaces a portal's word."""
        query = """INSERT INTO withheld VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET site = ?3 WHERE site = ''"""
        self.rows(query, source, id, site)

    def withheld_by(self, source: str, id: str) -> Any:
        """The site that does not show a record; empty if we have that at second hand; or None."""
        return self.value("SELECT site FROM withheld WHERE source = ? AND id = ?", source, id)

    def stop_withholding(self, source: str, id: str) -> None:
        self.rows("DELETE FROM withheld WHERE source = ? AND id = ?", source, id)

    # Datasets on portals

    def datasets(self, source: str, called: str | None = None) -> list[Dataset]:
        """Those that the user has not removed; with `called`, those with that name or id."""
        query = """SELECT id, marks.key, marks.site, created, name, is_public, withheld.site, (
                SELECT json_group_array(json_array(holder, via)) FROM claims
                WHERE record = records.key
            ) FROM marks JOIN records USING (source, id) LEFT JOIN withheld USING (source, id)
            WHERE source = ?1 AND id NOT IN (SELECT id FROM bars WHERE scheme = ?1)
            AND (?2 IS NULL OR marks.key IN (?2, lower(?2)) OR name = ?3) ORDER BY id"""
        rows = self.rows(query, source, called, name_digest(called or ""))
        return [
            Dataset(id, Marks(*marks), bool(public), site, list(map(tuple, json.loads(claims))))
            for id, *marks, public, site, claims in rows
        ]

    def marks(self, source: str, id: str) -> Marks:
        query = "SELECT key, site, created, name FROM marks WHERE source = ? AND id = ?"
        return Marks(*next(iter(self.rows(query, source, id)), ()))

    def owned_doi(self, source: str, id: str) -> Any:
        """The DOI by which other sources mean this very dataset, or None. It outlasts a purge."""
        query = "SELECT doi FROM marks WHERE source = ? AND id = ? AND owns_doi"
        return self.value(query, source, id)

    def owners_of(self, doi: str) -> list[Key]:
        return self.rows("SELECT source, id FROM marks WHERE doi = ? AND owns_doi", doi)

    def carriers_of_removed_texts(self) -> list[Key]:
        """The datasets that carry the DOI of a paper that was removed. It outlasts a purge."""
        return self.rows(
            "SELECT source, marks.id FROM bars CROSS JOIN marks ON doi = bars.id"
            " WHERE scheme = 'doi'"
            " AND NOT EXISTS (SELECT 1 FROM marks WHERE doi = bars.id AND owns_doi)"
        )

    def place_dataset(self, source: str, id: str, site: str) -> None:
        """Note the portal at which a dataset that came without one was found."""
        query = "UPDATE marks SET site = ? WHERE source = ? AND id = ? AND site IS NULL"
        self.rows(query, site, source, id)

    def copies_of(self, source: str, id: str, marks: Marks | None = None) -> list[str]:
        """The ids of all records of one dataset, purged ones too. `marks`: if it may be new.

        Unless a dataset has a UUID, its record's id depends on the portal that it was filed under.
        """
        marks = marks or self.marks(source, id)
        # Left to itself, SQLite would go through all of the source's rows for each record.
        select = "SELECT id, key, site, created, name FROM marks INDEXED BY"
        query = f"""
            {select} marks_by_key WHERE source = ?1 AND key = ?2 UNION
            {select} marks_by_name WHERE source = ?1 AND name = ?3 AND (key IS NULL OR ?2 IS NULL)
        """
        rows = self.rows(query, source, marks.key, marks.name)
        return sorted({id, *(other for other, *its in rows if marks.match(Marks(*its)))})

    # Ids that their source has merged

    def merged_into(self, source: str, id: str) -> Any:
        return self.value("SELECT new FROM aliases WHERE source = ? AND old = ?", source, id)

    def equivalents(self, source: str, id: str) -> set[str]:
        """An id, with all that its source has merged with it."""
        new = self.merged_into(source, id) or id
        query = "SELECT old FROM aliases WHERE source = ? AND new = ?"
        return {new, *self.column(query, source, new)}

    def merged_with(self, reference: str) -> list[str]:
        """The other IRIs that a source has made one with this."""
        return sorted(
            reference_of_record(source, other)
            for source, id in ids_behind(reference)
            for other in self.equivalents(source, id) - {id}
        )

    def aliases(self) -> Iterator[tuple[str, str]]:
        """(old IRI, new IRI) for each id that its source merged. No new IRI is also an old one."""
        query = "SELECT old, new FROM aliases WHERE source = ? ORDER BY old"
        for name, source in installed_sources().items():
            if iri := source.reference:
                pairs = self.connection.execute(query, (name,))
                yield from ((iri(old), iri(new)) for old, new in pairs)

    def fingerprint(self) -> str:
        """Equal for ledgers that give a build the same input."""
        digest = hashlib.sha256()
        for held in self.current():
            digest.update(held.digest.encode())
        others = list(self.aliases()), sorted(self.carriers_of_removed_texts())
        digest.update(json.dumps(others).encode())
        return digest.hexdigest()

    def note(self, topic: str) -> Any:
        return json.loads(self.value("SELECT value FROM notes WHERE topic = ?", topic) or "null")

    def set_note(self, topic: str, value: object) -> None:
        """Keep a small fact, or forget it if the value is None."""
        if value is None:
            self.rows("DELETE FROM notes WHERE topic = ?", topic)
        else:
            self.rows("REPLACE INTO notes VALUES (?, ?)", topic, json.dumps(value))


def _works(keys: list[Key]) -> list[Key]:
    return [key for key in keys if key[0] not in portal_sources()]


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
