"""`status`: what a workspace holds, and what is not yet built."""

from collections.abc import Iterator
from pathlib import Path

from scholarcat.base.wording import counted
from scholarcat.cli.options import WORKSPACE
from scholarcat.cli.output.terminal import show
from scholarcat.ledger.harvests import FILE, LINK, REQUEST, Harvests, History
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.removal import PURGE_NOTE
from scholarcat.release.reader import Release
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import inputs_digest, release_options
from scholarcat.workspace.switching import current_release

_UNCONFIGURED = {FILE: "added from files", REQUEST: "added by id", LINK: "reached by links"}


def status(workspace: Path = WORKSPACE) -> None:
    """Count the records, and show when each source last succeeded and what is not yet built."""
    opened = Workspace(workspace)
    with opened.ledger() as ledger:
        ledger.freeze()
        for line in _holdings(ledger, list(opened.config.named_sources())):
            show(line)
        is_purging = ledger.note(PURGE_NOTE)
    if release := current_release(opened.path):
        resources = counted(release.manifest.resources, "resource")
        show(f"Release: {release.name}, {resources}, built {_minute(release.manifest.built)}")
    else:
        show("Release: none yet")
    pending = pending_changes(opened)
    show(f"Not yet built: {pending}" if pending else "Nothing is waiting to be built.")
    if is_purging:
        show("A purge is unfinished; `scholarcat build` completes it.")


def _holdings(ledger: Ledger, configured: list[str]) -> Iterator[str]:
    harvests, by_source = Harvests(ledger), ledger.counts_by_source()
    held = counted(sum(by_source.values()), "record")
    shares = ", ".join(f"{count:,} {source}" for source, count in by_source.items())
    versions = counted(ledger.count_versions(), "version")
    yield f"Stored: {held}{f' ({shares})' if shares else ''}; {versions} kept"
    counts = harvests.counts_by_holder()
    for name in configured:
        yield f"  {name}: {counted(counts.pop(name, 0), 'record')}"
        yield from (f"    {line}" for line in _history_lines(harvests.history(name)))
    for holder, records in counts.items():
        name = _UNCONFIGURED.get(holder, f"{holder} (no longer configured)")
        yield f"  {name}: {counted(records, 'record')}"
    for step, failure in harvests.failures().items():
        yield f"  {step} failed in the last harvest: {failure}"


def _history_lines(history: History) -> Iterator[str]:
    yield f"last succeeded {_minute(history.succeeded)}" if history.succeeded else "never succeeded"
    if history.failure:
        yield f"the last attempt failed: {history.failure}"
    if history.unfinished:
        yield "a harvest is unfinished; the next one goes on from where it stopped"


def _minute(timestamp: str) -> str:
    return f"{timestamp[:16].replace('T', ' ')} UTC"


def pending_changes(workspace: Workspace) -> str | None:
    """What the next build would take in, in a few words."""
    release = current_release(workspace.path)
    with workspace.ledger() as ledger:
        if release and release.manifest.inputs == inputs_digest(ledger, release_options(workspace)):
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
