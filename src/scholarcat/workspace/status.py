"""What a workspace holds, how its harvests went, and what is not yet built."""

from typing import NamedTuple

from scholarcat.ledger.claims import FILE, LINK, REQUEST, counts_by_holder
from scholarcat.ledger.harvests import LOOK_UP_FAILURES, History, load_history
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.removal import PURGE_NOTE
from scholarcat.release.contents import contents_of
from scholarcat.release.reader import Release
from scholarcat.workspace import switching
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options, inputs_digest


def pending_changes(workspace: Workspace) -> str | None:
    """What the next build would take in, in a few words."""
    release = switching.current_release(workspace.path)
    with workspace.ledger() as ledger:
        if release and release.manifest.inputs == inputs_digest(ledger, build_options(workspace)):
            return None
        counts = _record_changes(ledger, release)
    words = [f"{count:,} {how}" for how, count in counts.items() if count]
    if words:
        return f"records ({', '.join(words)})"
    return "a change of settings, merged ids or scholarcat itself" if release else None


def _record_changes(ledger: Ledger, release: Release | None) -> dict[str, int]:
    if not release:
        return {"new": sum(1 for _ in ledger.current())}
    counts = {"new": 0, "changed": 0}
    with contents_of(release) as contents:
        (withdrawn,) = contents.db.execute("SELECT count(*) FROM inputs").fetchone()
        for held in ledger.current():
            query = "SELECT digest FROM inputs WHERE source = ? AND id = ?"
            row = contents.db.execute(query, held[:2]).fetchone()
            counts["changed" if row else "new"] += not row or row[0] != held.digest
            withdrawn -= bool(row)
    return {**counts, "withdrawn": withdrawn}


class Holding(NamedTuple):
    name: str
    records: int
    history: History | None = None
    """Only a configured source has one."""


class Status(NamedTuple):
    by_source: dict[str, int]
    versions: int
    holdings: list[Holding]
    failed_look_ups: dict[str, str]
    is_purging: bool


_UNCONFIGURED = {FILE: "added from files", REQUEST: "added by id", LINK: "reached by links"}


def read_status(workspace: Workspace) -> Status:
    configured = workspace.config.named_sources()
    with workspace.ledger() as ledger:
        # One snapshot, even while a harvest is writing.
        ledger.connection.execute("BEGIN")
        counts = counts_by_holder(ledger)
        holdings = [Holding(n, counts.pop(n, 0), load_history(ledger, n)) for n in configured]
        holdings += [
            Holding(_UNCONFIGURED.get(holder, f"{holder} (no longer configured)"), records)
            for holder, records in counts.items()
        ]
        by_source = "SELECT source, count(*) FROM current_records GROUP BY source ORDER BY source"
        return Status(
            dict(ledger.connection.execute(by_source)),
            ledger.column("SELECT count(*) FROM versions")[0],
            holdings,
            ledger.note(LOOK_UP_FAILURES) or {},
            bool(ledger.note(PURGE_NOTE)),
        )
