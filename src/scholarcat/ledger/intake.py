"""Putting records into the ledger, and deciding which version of each is current."""

import hashlib
from datetime import datetime, timedelta
from enum import Enum, auto
from itertools import permutations
from typing import Any, NamedTuple

from msgspec.structs import replace

from scholarcat.ledger.harvests import FILE, Claim, Harvests
from scholarcat.ledger.ledger import DATA_DOI, Ledger
from scholarcat.ledger.packing import pack_body, pack_remarks, version_digest
from scholarcat.ledger.schema import timestamp
from scholarcat.ledger.twins import find_twins, note_doi
from scholarcat.model.resource import Record
from scholarcat.sources.portals import Marks, site_of
from scholarcat.sources.source import Identity, RetiredId, doi_sources, installed_sources
from scholarcat.values.dates import chronological


class Outcome(Enum):
    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    OUTDATED = auto()
    """Kept as history, because a newer or fuller copy is held."""
    REMOVED = auto()
    WITHHELD = auto()
    """Kept unpublished, because its service calls it private, deleted or merged."""
    UNIDENTIFIED = auto()


class _Version(NamedTuple):
    key: int
    digest: str
    modified: str | None
    portal: str | None
    remarks: str | None
    stored: str

    @property
    def age(self) -> tuple[Any, ...]:
        """Sorts from old to new. A copy without a date, or dated ahead, counts as the oldest."""
        # A day allows for time zones and clocks.
        latest = timestamp(datetime.fromisoformat(self.stored) + timedelta(days=1))
        return (chronological(self.modified),) if "" < (self.modified or "") < latest else ()


def identify(record: Record) -> Identity | None:
    return installed_sources()[record.source].identify(record)


def registered_doi(record: Record) -> str | None:
    """The record's own DOI, unless that is only what somebody typed into a portal."""
    source = installed_sources()[record.source]
    return None if source.portals else source.own_doi(record)


def copies_of(ledger: Ledger, record: Record, id: str) -> list[str]:
    portals = installed_sources()[record.source].portals
    return ledger.copies_of(record.source, id, portals.marks(record)) if portals else [id]


def contradicts(ledger: Ledger, record: Record) -> bool:
    """Whether a copy is older than the one held, or shows what is known not to be public."""
    if not (identity := identify(record)):
        return False
    held = ledger.modified(record.source, identity.id)
    return chronological(identity.modified) < chronological(held) or any(
        ledger.withheld_by(record.source, id) is not None
        or ledger.is_marked_private(record.source, id)
        for id in copies_of(ledger, record, identity.id)
    )


def store(ledger: Ledger, record: Record, claim: Claim | None = None) -> Outcome:
    """Keep a copy of a record and the reason for holding it, by default that it came in a file.

    Under any other claim, the copy is taken for what its service serves now.
    """
    identity = identify(record)
    if identity is None:
        return Outcome.UNIDENTIFIED
    source, id = record.source, identity.id
    claim = claim or Claim(FILE, timestamp())
    with ledger.transaction():
        copies = copies_of(ledger, record, id)
        if _was_removed(ledger, record, id, copies):
            # A work that was held without a DOI may turn out to be one that was removed.
            Harvests(ledger).drop_claims(source, id)
            return Outcome.REMOVED
        entry = _Entry(ledger, source, id)
        outcome = entry.take(record, identity.modified, claim.holder)
        ledger.rows(
            "REPLACE INTO claims (record, holder, confirmed, via) VALUES (?, ?, ?, ?)",
            entry.key,
            *claim,
        )
        is_served = claim.holder != FILE and installed_sources()[source].is_public(record)
        is_back = is_served and _stop_withholding(ledger, record, copies)
        if len(copies) > 1:
            _withhold_alike(ledger, source, copies, is_served=is_served)
            _drop_outdated_copies(ledger, source, copies)
        is_twin = ledger.is_twin_of_gone(source, id)
        if is_twin and _follows_a_removal(ledger, source, id, is_new=outcome is Outcome.NEW):
            return Outcome.REMOVED
        if is_twin or ledger.withheld_by(source, id) is not None:
            return Outcome.WITHHELD
        return Outcome.CHANGED if is_back and outcome is Outcome.UNCHANGED else outcome


def _was_removed(ledger: Ledger, record: Record, id: str, copies: list[str]) -> bool:
    source, doi = record.source, registered_doi(record)
    if ledger.is_removed(source, id) or (doi and ledger.is_removed("doi", doi)):
        return True
    if is_removed_data(ledger, record, id):
        return True
    # Of what a ledger of format 1 purged, only the id is left. That is too little to take down
    # what is published from another portal.
    removed = (ledger.marks(source, one) for one in copies if ledger.is_removed(source, one))
    return any(one.created or one.name or not ledger.is_current(source, id) for one in removed)


def is_removed_data(ledger: Ledger, record: Record, id: str) -> bool:
    """Whether a portal's dataset would have been removed with its DOI, had it been held then."""
    source = installed_sources()[record.source]
    doi = source.own_doi(record) if source.portals else None
    if not (doi and ledger.is_removed("doi", doi) and ledger.is_removed(DATA_DOI, doi)):
        return False
    return not ledger.rows("SELECT 1 FROM ties WHERE work = '' AND id = ?", id)


def _follows_a_removal(ledger: Ledger, source: str, id: str, *, is_new: bool) -> bool:
    """Keep out a removed dataset's twin, as if it had been held at the time of the removal."""
    doi = ledger.doi_of(source, id)
    owners = ledger.owners_of(doi)
    if not (owners and all(ledger.is_removed(*owner) for owner in owners)):
        return False
    ledger.rows("REPLACE INTO bars VALUES ('doi', ?)", doi)
    if is_new:
        ledger.rows("DELETE FROM records WHERE source = ? AND id = ?", source, id)
    return True


def _reopens(record: Record, other: Record) -> bool:
    """Whether a copy offers a file that another copy restricts."""
    source = installed_sources()[record.source]
    theirs = source.try_to_map(other)
    if not (theirs and any(file.restricted for file in theirs.files)):
        return False
    ours = source.try_to_map(record)
    # A file without an id is known by its address, which the other copy does not tell.
    offered = {file.key for file in theirs.files if not file.restricted}
    return bool(ours and any(not (one.restricted or one.key in offered) for one in ours.files))


def _drop_outdated_copies(ledger: Ledger, source: str, copies: list[str]) -> None:
    """Under another portal's name, a file's copy must not offer what has been restricted."""
    harvests = Harvests(ledger)
    held = {
        id: chronological(ledger.modified(source, id)) for id in copies if ledger.holds(source, id)
    }
    for id, other in permutations(held, 2):
        if held[id] <= held[other] and _reopens(
            ledger.read(source, id), ledger.read(source, other)
        ):
            harvests.drop_claims(source, id, FILE)


def _stop_withholding(ledger: Ledger, served: Record, copies: list[str]) -> bool:
    """Let return what a service shows again. A mirror cannot overrule the portal that refused."""
    sites = ("", site_of(served.portal or ""))
    returning = [id for id in copies if ledger.withheld_by(served.source, id) in sites]
    for id in returning:
        ledger.stop_withholding(served.source, id)
    return bool(returning)


def _withhold_alike(ledger: Ledger, source: str, copies: list[str], *, is_served: bool) -> None:
    """What is known of a dataset under one portal's name holds under any other, and under none."""
    sites = [site for id in copies if (site := ledger.withheld_by(source, id)) is not None]
    private = {id for id in copies if not is_served and ledger.is_marked_private(source, id)}
    if sites or private:
        for id in set(copies) - private:
            ledger.withhold(source, id, max(sites, default=""))


def store_retired(ledger: Ledger, retired: RetiredId) -> None:
    """Apply a line of a snapshot's lists, also to records that arrive later."""
    if successor := retired.successor_id:
        # The lists come in any order, so the successor may already have one of its own.
        last = ledger.merged_into(retired.source, successor)
        successor = successor if last in (None, retired.id) else last
        store_alias(ledger, retired.source, retired.id, successor)
    # The lists also have the ids of authors and venues.
    parse_id = installed_sources()[retired.source].parse_id
    if not parse_id or parse_id(retired.iri):
        ledger.withhold(retired.source, retired.id)


def store_alias(ledger: Ledger, source: str, old: str, new: str) -> bool:
    """Note that a source merged two ids, and tell if that is news. A removal covers the new id."""
    known = ledger.merged_into(source, old)
    scheme = "doi" if source in doi_sources() else source
    names = {"source": source, "scheme": scheme, "old": old, "new": new}
    with ledger.transaction():
        for statement in (
            "DELETE FROM aliases WHERE source = :source AND old = :new",
            "UPDATE aliases SET new = :new WHERE source = :source AND new = :old",
            "REPLACE INTO aliases VALUES (:source, :old, :new)",
            "REPLACE INTO bars SELECT scheme, :new FROM bars WHERE scheme = :scheme AND id = :old",
        ):
            ledger.connection.execute(statement, names)
        if ledger.is_removed(scheme, new):
            Harvests(ledger).drop_claims(source, new)
    return bool(known != new)


class _Entry:
    """One record's row and its versions."""

    def __init__(self, ledger: Ledger, source: str, id: str) -> None:
        self._ledger = ledger
        self._execute = ledger.connection.execute
        self._name = source, id
        self._source = installed_sources()[source]
        self._execute("INSERT OR IGNORE INTO records (source, id) VALUES (?, ?)", self._name)
        self.key, current = self._execute(
            "SELECT key, current FROM records WHERE source = ? AND id = ?", self._name
        ).fetchone()
        rows = self._execute(
            "SELECT key, digest, modified, portal, remarks, stored FROM versions WHERE record = ?",
            (self.key,),
        )
        self._versions = {version.digest: version for version in map(_Version._make, rows)}
        self._held = next((each for each in self._versions.values() if each.key == current), None)

    def take(self, record: Record, modified: str | None, holder: str) -> Outcome:
        held, known = self._held, len(self._versions)
        if held and held.portal and not record.portal:
            record = replace(record, portal=held.portal)
        revised = self._keep_revised(record)
        seen = len(self._versions)
        offered = self._keep(record, modified)
        # The service itself has gone back from this version, so its date counts for nothing.
        is_overruled = (
            held and holder == FILE and len(self._versions) == seen and offered.age > held.age
        )
        if held is None or (
            offered != held and not is_overruled and self._supersedes(record, offered, held, holder)
        ):
            self._point_at(offered, revised)
            self._index(record)
            return Outcome.CHANGED if held else Outcome.NEW
        if len(self._versions) > known:
            self._point_at(held, revised if offered == held else None)
        return Outcome.UNCHANGED if offered == held else Outcome.OUTDATED

    def _keep(self, record: Record, modified: str | None) -> _Version:
        digest = version_digest(record)
        if digest not in self._versions:
            facts = digest, modified, record.portal, pack_remarks(record.remarks), timestamp()
            self._execute(
                "INSERT INTO versions (digest, modified, portal, remarks, stored, record, body)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*facts, self.key, pack_body(record.data)),
            )
            key = self._ledger.value("SELECT last_insert_rowid()")
            self._versions[digest] = _Version(key, *facts)
        return self._versions[digest]

    def _keep_revised(self, record: Record) -> _Version | None:
        """Keep the earlier version that a page of changes brings as one of its own."""
        if record.previous is None:
            return None
        earlier = Record(record.source, record.previous, record.portal)
        identity = identify(earlier)
        return self._keep(earlier, identity.modified if identity else None)

    def _supersedes(self, record: Record, offered: _Version, held: _Version, holder: str) -> bool:
        is_abridged = self._source.is_abridged
        if is_abridged and is_abridged(record, self._ledger.read(*self._name), holder == FILE):
            return False
        is_mirror = self._is_mirror(offered, held, holder)
        if holder != FILE and not is_mirror:
            return True
        is_public = self._source.is_public(record)
        if is_public == self._ledger.is_marked_private(*self._name):
            # A service can hide a record without changing its date, so in doubt it is private.
            if is_public:
                return () < held.age < offered.age
            return not offered.age or offered.age >= held.age
        if offered.age != held.age and held.age:
            return offered.age > held.age
        # It can restrict a file in the same way.
        if _reopens(record, self._ledger.read(*self._name)):
            return False
        if offered.age != held.age:
            return True
        # Sources change records without changing the date, so the later arrival wins a tie,
        # unless it was cut by the page that it was read from.
        return not is_mirror and not (offered.remarks and not held.remarks)

    def _is_mirror(self, offered: _Version, held: _Version, holder: str) -> bool:
        """Whether a copy comes from another portal than the one that keeps ours current."""
        if held.portal in (None, offered.portal):
            return False
        return bool(Harvests(self._ledger).holders(*self._name) - {holder, FILE})

    def _point_at(self, current: _Version, revised: _Version | None) -> None:
        """Choose the previous version by date, so that the order of arrival does not matter."""
        older = [each for each in self._versions.values() if () < each.age < current.age]
        previous = max(older, key=lambda each: (each.age, each.digest), default=revised)
        parts = [*self._name, current.digest, previous.digest if previous else ""]
        digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()
        self._execute(
            "UPDATE records SET current = ?, previous = ?, digest = ? WHERE key = ?",
            (current.key, previous.key if previous else None, digest, self.key),
        )

    def _index(self, record: Record) -> None:
        source, many = self._source, self._ledger.connection.executemany
        doi, db = source.own_doi(record), self._ledger.connection
        self._execute("UPDATE records SET doi = ? WHERE key = ?", (doi, self.key))
        is_public = source.is_public(record)
        if source.portals or not is_public or self._ledger.is_marked_private(*self._name):
            marks = source.portals.marks(record) if source.portals else Marks()
            self._execute(
                "INSERT INTO marks (source, id, key, site, created, name, is_public)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
                " SET key = coalesce(?3, key), site = coalesce(?4, site),"
                " created = coalesce(?5, created), name = coalesce(?6, name), is_public = ?7",
                (*self._name, *marks, is_public),
            )
            note_doi(db, record, self._name[1])
        find_twins(db, doi)
        if not is_public:
            # What it once led to tells `Ledger.is_suppressed` what goes with it.
            return
        self._execute("DELETE FROM leads WHERE record = ?", (self.key,))
        many("INSERT INTO leads VALUES (?, ?)", [(self.key, d) for d in source.linked_dois(record)])
        if source.author_names:
            self._execute("UPDATE authors SET name = NULL WHERE record = ?", (self.key,))
            authors = [(self.key, *author) for author in source.author_names(record).items()]
            many("REPLACE INTO authors VALUES (?, ?, ?)", authors)
