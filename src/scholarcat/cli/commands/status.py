"""`status`: what a workspace holds, and what is not yet built."""

import sys
from collections.abc import Iterator
from pathlib import Path

from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import counted, printable
from scholarcat.ledger.harvests import History
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.status import pending_changes, read_status
from scholarcat.workspace.switching import current_release


def status(workspace: WorkspaceOption = Path()) -> None:
    """Show what is held, when each source last succeeded, and what is not yet built."""
    for line in status_lines(Workspace(workspace)):
        # Names and errors can hold letters that the locale lacks.
        sys.stdout.buffer.write(f"{printable(line)}\n".encode(sys.stdout.encoding, "replace"))


def status_lines(workspace: Workspace) -> Iterator[str]:
    status = read_status(workspace)
    held = counted(sum(status.by_source.values()), "record")
    shares = ", ".join(f"{count:,} {source}" for source, count in status.by_source.items())
    versions = counted(status.versions, "version")
    yield f"Held: {held}{f' ({shares})' if shares else ''}; {versions} kept"
    for holding in status.holdings:
        yield f"  {holding.name}: {counted(holding.records, 'record')}"
        if holding.history:
            yield from (f"    {line}" for line in _history_lines(holding.history))
    for step, failure in status.failed_look_ups.items():
        yield f"  {step} failed in the last harvest: {failure}"
    if release := current_release(workspace.path):
        resources = counted(release.manifest.resources, "resource")
        yield f"Release: {release.name}, {resources}, built {_minute(release.manifest.built)}"
    else:
        yield "Release: none yet"
    pending = pending_changes(workspace)
    yield f"Not yet built: {pending}" if pending else "Nothing is waiting to be built."
    if status.is_purging:
        yield "A purge is unfinished; `scholarcat build` completes it."


def _history_lines(history: History) -> Iterator[str]:
    yield f"last succeeded {_minute(history.succeeded)}" if history.succeeded else "never succeeded"
    if history.failure:
        yield f"the last attempt failed: {history.failure}"
    if history.unfinished:
        yield "a harvest is unfinished; the next one goes on from where it stopped"


def _minute(timestamp: str) -> str:
    return f"{timestamp[:16].replace('T', ' ')} UTC"
