"""Putting records into the ledger, and deciding which version of each is current."""

import hashlib
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any, NamedTuple

from msgspec.structs import replace

from scholarcat.ledger.claims import FILE, Claim, stake
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import pack_body, pack_remarks, timestamp, version_digest
from scholarcat.model.resource import Record
from scholarcat.sources import leads
from scholarcat.sources.ckan.identity import marks_of, site_of
from scholarcat.sources.openalex.snapshots import RetiredId
from scholarcat.sources.source import Identity, installed_sources
from scholarcat.values.dates import chronological


class Outcome(Enum):
    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    OUTDATED = auto()
    """Kept as history, because a newer or fuller copy is held."""
    BARRED = auto()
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


def names_of(record: Record, id: str) -> list[tuple[str, str]]:
    """What a bar against the record would be filed under. A DOI on a portal is only a claim."""
    doi = None if record.source == "ckan" else leads.own_doi(record)
    return [(record.source, id), ("doi", doi)] if doi else [(record.source, id)]


def is_barred(ledger: Ledger, scheme: str, id: str) -> bool:
    return bool(ledger.column("SELECT 1 FROM bars WHERE scheme = ? AND id = ?", scheme, id))


def copies_of(ledger: Ledger, record: Record, id: str) -> list[str]:
    return ledger.copies_of(id, marks_of(record)) if record.source == "ckan" else [id]


def contradicts(ledger: Ledger, record: Record) -> bool:
    """Whether a copy is older than the one held, or shows what is known not to be public."""
    if not (identity := identify(record)):
        return False
    held = ledger.modified(record.source, identity.id)
    return chronological(identity.modified) < chronological(held) or any(
        ledger.withheld_by(record.source, id) is not None or ledger.is_marked_private(id)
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
            ledger.drop_claims(source, id)
            return Outcome.BARRED
        entry = _Entry(ledger, source, id)
        outcome = entry.take(record, identity.modified, claim.holder)
        stake(ledger, entry.key, claim)
        is_served = claim.holder != FILE and (source != "ckan" or leads.is_public(record.data))
        is_back = is_served and _stop_withholding(ledger, record, copies)
        if len(copies) > 1:
            _withhold_alike(ledger, copies, is_served=is_served)
        if ledger.withheld_by(source, id) is not None:
            return Outcome.WITHHELD
        return Outcome.CHANGED if is_back and outcome is Outcome.UNCHANGED else outcome


def _was_removed(ledger: Ledger, record: Record, id: str, copies: list[str]) -> bool:
    if any(is_barred(ledger, *name) for name in names_of(record, id)):
        return True
    # A bare id is too little to take down what is published from another portal.
    return any(
        is_barred(ledger, record.source, copy)
        and (ledger.has_marks(copy) or not ledger.is_current(record.source, id))
        for copy in copies
        if copy != id
    )


def _stop_withholding(ledger: Ledger, served: Record, copies: list[str]) -> bool:
    """Let return what a service shows again. A mirror cannot overrule the portal that refused."""
    sites = ("", site_of(served.portal or ""))
    returning = [id for id in copies if ledger.withheld_by(served.source, id) in sites]
    for id in returning:
        ledger.stop_withholding(served.source, id)
    return bool(returning)


def _withhold_alike(ledger: Ledger, copies: list[str], *, is_served: bool) -> None:
    """What is known of a package under one portal's name holds under any other, and under none."""
    sites = [site for id in copies if (site := ledger.withheld_by("ckan", id)) is not None]
    private = set() if is_served else set(filter(ledger.is_marked_private, copies))
    if sites or private:
        for id in set(copies) - private:
            ledger.withhold("ckan", id, max(sites, default=""))


def store_retired(ledger: Ledger, retired: RetiredId) -> None:
    """Apply a line of a snapshot's lists, also to records that arrive later."""
    source, id = retired.record
    if successor := leads.openalex_id(retired.successor):
        store_alias(ledger, source, id, successor)
    if id.startswith("W"):
        ledger.withhold(source, id)


def store_alias(ledger: Ledger, source: str, old: str, new: str) -> bool:
    """Note that a source merged two ids, and tell if that is news. A bar passes to the new id."""
    known = ledger.column("SELECT new FROM aliases WHERE source = ? AND old = ?", source, old)
    scheme = "doi" if source == "crossref" else source
    names = {"source": source, "scheme": scheme, "old": old, "new": new}
    with ledger.transaction():
        for statement in (
            "DELETE FROM aliases WHERE source = :source AND old = :new",
            "UPDATE aliases SET new = :new WHERE source = :source AND new = :old",
            "REPLACE INTO aliases VALUES (:source, :old, :new)",
            "REPLACE INTO bars SELECT scheme, :new FROM bars WHERE scheme = :scheme AND id = :old",
        ):
            ledger.connection.execute(statement, names)
        if is_barred(ledger, scheme, new):
            ledger.drop_claims(source, new)
    return known != [new]


class _Entry:
    """One record's row and its versions."""

    def __init__(self, ledger: Ledger, source: str, id: str) -> None:
        self._ledger = ledger
        self._execute = ledger.connection.execute
        self._name = source, id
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
            (key,) = self._ledger.column("SELECT last_insert_rowid()")
            self._versions[digest] = _Version(key, *facts)
        return self._versions[digest]

    def _keep_revised(self, record: Record) -> _Version | None:
        """Keep the left side of a Changes page as a version of its own."""
        if record.previous is None:
            return None
        earlier = Record(record.source, record.previous, record.portal)
        identity = identify(earlier)
        return self._keep(earlier, identity.modified if identity else None)

    def _supersedes(self, record: Record, offered: _Version, held: _Version, holder: str) -> bool:
        if self._has_fewer_authors(record, holder):
            return False
        is_mirror = self._is_mirror(offered, held, holder)
        if holder != FILE and not is_mirror:
            return True
        if record.source == "ckan":
            # A portal can hide a package without changing its date, so in doubt it is private.
            was_private = self._ledger.is_marked_private(self._name[1])
            if was_private and leads.is_public(record.data):
                return () < held.age < offered.age
            if not was_private and not leads.is_public(record.data):
                return not offered.age or offered.age >= held.age
        if offered.age != held.age:
            return offered.age > held.age
        # Sources change records without changing the date, so the later arrival wins a tie,
        # unless it was cut by a Changes page.
        return not is_mirror and not (offered.remarks and not held.remarks)

    def _is_mirror(self, offered: _Version, held: _Version, holder: str) -> bool:
        """Whether a copy comes from another portal than the one that keeps ours current."""
        if held.portal in (None, offered.portal):
            return False
        return bool(self._ledger.holders(*self._name) - {holder, FILE})

    def _has_fewer_authors(self, record: Record, holder: str) -> bool:
        # A harvest fetches a doubtful list again, so what it brings is whole unless marked as cut.
        doubtful = holder == FILE or record.data.get("is_authors_truncated")
        if not (doubtful and leads.may_lack_authors(record)):
            return False
        held = self._ledger.read(*self._name)
        return len(leads.authorships(record)) < len(leads.authorships(held))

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
        many = self._ledger.connection.executemany
        self._execute("UPDATE records SET doi = ? WHERE key = ?", (leads.own_doi(record), self.key))
        if record.source == "ckan":
            is_public = leads.is_public(record.data)
            self._ledger.mark_package(self._name[1], marks_of(record), is_public=is_public)
            if not is_public:
                # What it once led to tells `Ledger.is_suppressed` what goes with it.
                return
        self._execute("DELETE FROM leads WHERE record = ?", (self.key,))
        many("INSERT INTO leads VALUES (?, ?)", [(self.key, d) for d in leads.linked_dois(record)])
        self._execute("UPDATE authors SET name = NULL WHERE record = ?", (self.key,))
        authors = [(self.key, *author) for author in leads.author_names(record).items()]
        many("REPLACE INTO authors VALUES (?, ?, ?)", authors)
