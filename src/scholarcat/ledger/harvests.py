"""What the ledger remembers between harvests: why each record is held, and what is left to do."""

from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import timestamp

FILE = "file"
"""The holder of records that were added from files."""
REQUEST = "request"
"""The holder of records that were added by their identifiers."""
LINK = "link"
"""The holder of records that were fetched because another record leads to them."""

_FAILURES = "look-up failures"


class Claim(NamedTuple):
    """Why a record is held. It is published for as long as anything claims it."""

    holder: str
    """The name of a configured source, or one of the three above."""
    confirmed: str
    """When the holder last saw the record."""
    via: str = ""
    """For `LINK`, the DOI that was looked up. For `REQUEST` of a dataset, the portal named."""


class Walk(Struct, omit_defaults=True):
    """One pass through a source's selection."""

    started: str
    since: str | None = None
    """Set if only changes are listed."""
    position: dict[str, Any] = {}
    newest: str = ""
    """The latest date of change among the records so far."""


class History(Struct, omit_defaults=True):
    succeeded: str | None = None
    failure: str | None = None
    """Why the last attempt failed, if it did."""
    selection: str = ""
    """A digest of the source's settings, for which alone the fields below hold."""
    listed: str | None = None
    """When the last complete listing began."""
    watermark: str | None = None
    """All changes before this time are held."""
    unfinished: Walk | None = None


class Harvests:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._rows, self._column = ledger.rows, ledger.column

    def history(self, holder: str) -> History:
        return msgspec.convert(self._ledger.note(f"source:{holder}") or {}, History)

    def save_history(self, holder: str, history: History | None) -> None:
        self._ledger.set_note(f"source:{holder}", msgspec.to_builtins(history))

    def failures(self) -> dict[str, str]:
        """What went wrong in the last harvest's look-ups, by step."""
        return self._ledger.note(_FAILURES) or {}

    def save_failures(self, by_step: dict[str, str | None]) -> None:
        failed = {step: why for step, why in by_step.items() if why}
        self._ledger.set_note(_FAILURES, failed or None)

    # Claims

    def claims(self, holder: str, source: str) -> list[tuple[str, Claim]]:
        """Those that count, each after the id of its record."""
        query = """SELECT id, confirmed, via FROM live_claims JOIN records ON key = record
            WHERE holder = ? AND source = ? ORDER BY id"""
        return [(id, Claim(holder, *rest)) for id, *rest in self._rows(query, holder, source)]

    def confirmed(self, holder: str, source: str) -> dict[str, str]:
        """When the holder last saw each of its records, by id."""
        return {id: claim.confirmed for id, claim in self.claims(holder, source)}

    def holders(self, source: str, id: str) -> set[str]:
        """All that claim a record, even while it is withheld."""
        query = "SELECT holder FROM claims JOIN records ON key = record WHERE source = ? AND id = ?"
        return set(self._column(query, source, id))

    def drop_claims(
        self, source: str, id: str, holder: str | None = None, via: str | None = None
    ) -> None:
        """Those on a record: all of them, a holder's, or just one."""
        query = """DELETE FROM claims
            WHERE record = (SELECT key FROM records WHERE source = ? AND id = ?)
            AND holder = coalesce(?, holder) AND via = coalesce(?, via)"""
        self._rows(query, source, id, holder, via)

    def counts_by_holder(self) -> dict[str, int]:
        return dict(self._rows("SELECT holder, count(DISTINCT record) FROM live_claims GROUP BY 1"))

    def count_held_only_by(self, holder: str) -> int:
        query = """SELECT count(*) FROM claims AS own WHERE holder = ?1 AND NOT EXISTS
            (SELECT 1 FROM claims WHERE record = own.record AND holder NOT IN (?1, ?2))"""
        return int(self._ledger.value(query, holder, LINK))

    def forget_holder(self, holder: str) -> None:
        with self._ledger.transaction():
            self._rows("DELETE FROM claims WHERE holder = ?", holder)
            self.save_history(holder, None)

    def requested_origins(self) -> list[tuple[str, str]]:
        """Each source, with its portal if it has one, from which records were added by id."""
        query = """SELECT DISTINCT source, via FROM claims JOIN records ON key = record
            WHERE holder = ? ORDER BY 1, 2"""
        return self._rows(query, REQUEST)

    # Look-ups

    def unanswered_dois(self, source: str) -> list[str]:
        """Those that a record leads to, and of which the source's record is lacking."""
        query = """SELECT DISTINCT doi FROM wanted_dois AS wanted
            WHERE NOT EXISTS (SELECT 1 FROM bars WHERE scheme = 'doi' AND id = wanted.doi)
            AND NOT EXISTS (
                SELECT 1 FROM records INDEXED BY records_by_doi CROSS JOIN claims ON record = key
                WHERE source = ?1 AND doi = wanted.doi AND holder != ?2
            ) AND NOT EXISTS (
                SELECT 1 FROM claims CROSS JOIN records ON key = record
                WHERE holder = ?2 AND via = wanted.doi AND source = ?1
            ) ORDER BY doi"""
        return self._column(query, source, LINK)

    def link_to(self, doi: str, other_than: str) -> Any:
        """The DOI if a record leads to it, or the earlier one by which a source was led to it."""
        query = """SELECT doi FROM wanted_dois WHERE doi = ?1
            UNION ALL
            SELECT via FROM records INDEXED BY records_by_doi CROSS JOIN live_claims ON record = key
            WHERE doi = ?1 AND holder = ?2 AND source != ?3 LIMIT 1"""
        return self._ledger.value(query, doi, LINK, other_than)

    def misses(self, service: str) -> dict[str, str]:
        """When each id was last asked for in vain."""
        return dict(self._rows("SELECT id, asked FROM misses WHERE source = ?", service))

    def note_miss(self, service: str, id: str) -> None:
        self._rows("REPLACE INTO misses VALUES (?, ?, ?)", service, id, timestamp())

    def forget_miss(self, service: str, id: str) -> None:
        self._rows("DELETE FROM misses WHERE source = ? AND id = ?", service, id)

    def forget_misses(self, service: str) -> None:
        self._rows("DELETE FROM misses WHERE source = ?", service)

    def departed_authors(self, source: str) -> list[str]:
        """Those that a newer version of a fetched record no longer has."""
        return self._fetched_authors(source, "name IS NULL")

    def namesakes(self, source: str) -> list[str]:
        shared = (
            "SELECT name FROM fetched WHERE name != '' GROUP BY 1 HAVING count(DISTINCT id) > 1"
        )
        return self._fetched_authors(source, f"name IN ({shared})")

    def _fetched_authors(self, source: str, condition: str) -> list[str]:
        query = f"""WITH fetched AS (
                SELECT authors.id, name FROM authors JOIN records ON key = record WHERE source = ?1
                AND EXISTS (SELECT 1 FROM live_claims WHERE record = key AND holder != ?2)
                AND authors.id NOT IN (SELECT old FROM aliases WHERE source = ?1)
            ) SELECT DISTINCT id FROM fetched WHERE {condition} ORDER BY id"""
        return self._column(query, source, FILE)

    def forget_departed_authors(self, source: str) -> None:
        query = """DELETE FROM authors
            WHERE name IS NULL AND record IN (SELECT key FROM records WHERE source = ?)"""
        self._rows(query, source)
