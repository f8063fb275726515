"""What a workspace holds, how its harvests went, and what is not yet built."""

from typing import NamedTuple

from scholarcat.ledger.harvests import FILE, LINK, REQUEST, Harvests, History
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.removal import PURGE_NOTE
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
    withdrawn = release.count_inputs()
    for held in ledger.current():
        built = release.input_digest(held.source, held.id)
        counts["changed" if built else "new"] += built != held.digest
        withdrawn -= bool(built)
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
        ledger.freeze()
        harvests = Harvests(ledger)
        counts = harvests.counts_by_holder()
        holdings = [Holding(n, counts.pop(n, 0), harvests.history(n)) for n in configured]
        holdings += [
            Holding(_UNCONFIGURED.get(holder, f"{holder} (no longer configured)"), records)
            for holder, records in counts.items()
        ]
        counted = ledger.counts_by_source(), ledger.count_versions()
        return Status(*counted, holdings, harvests.failures(), bool(ledger.note(PURGE_NOTE)))
