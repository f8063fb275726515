"""`harvest`: what is new at the sources."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import typer

from scholarcat.cli.options import AllowWithdrawalsOption, FullOption, WorkspaceOption
from scholarcat.cli.output.terminal import progress_display, say, warn
from scholarcat.harvest.run import run_harvest
from scholarcat.harvest.session import Harvesters, Session, Tally
from scholarcat.ledger.intake import Outcome
from scholarcat.pipeline.options import Progress
from scholarcat.workspace.correction_targets import settle_targets
from scholarcat.workspace.folder import Workspace

_WORDS = {
    Outcome.NEW: "new",
    Outcome.CHANGED: "changed",
    Outcome.UNCHANGED: "unchanged",
    Outcome.OUTDATED: "older than the stored copy",
    Outcome.REMOVED: "left out as removed",
    Outcome.WITHHELD: "left out as private, deleted or merged at the source",
    Outcome.UNIDENTIFIED: "set aside for lack of an id",
}


def harvest(
    workspace: WorkspaceOption = Path(),
    full: FullOption = False,
    allow_withdrawals: AllowWithdrawalsOption = False,
) -> None:
    """Fetch what is new at the configured sources."""
    if not harvest_and_report(Workspace(workspace), full=full, allow_withdrawals=allow_withdrawals):
        raise typer.Exit(1)


def harvest_and_report(workspace: Workspace, *, full: bool, allow_withdrawals: bool) -> bool:
    """Tell whether every step succeeded."""
    sources = workspace.config.named_sources()
    succeeded = True
    with (
        progress_display() as progress,
        open_session(
            workspace, progress, full=full, allow_withdrawals=allow_withdrawals
        ) as session,
    ):
        settle_targets(workspace)
        if not sources:
            say("No sources are configured in scholarcat.toml.")
        for tally in run_harvest(session):
            if tally.is_blank and tally.name in sources:
                say(f"{tally.name}: no changes")
            report(tally)
            succeeded &= tally.failure is None
    return succeeded


@contextmanager
def open_session(
    workspace: Workspace, progress: Progress, *, full: bool = False, allow_withdrawals: bool = False
) -> Iterator[Session]:
    config = workspace.config
    with workspace.writing(), workspace.ledger() as ledger, closing(Harvesters(config)) as opened:
        yield Session(config, ledger, opened, progress, full, allow_withdrawals)


def report(tally: Tally) -> None:
    counts = {words: tally.outcomes[outcome] for outcome, words in _WORDS.items()}
    counts |= {"withdrawn": tally.withdrawn, "merged": tally.merged, "not found": tally.not_found}
    counts["ids noted as deleted or merged"] = tally.retired
    if summary := ", ".join(f"{count:,} {words}" for words, count in counts.items() if count):
        say(f"{tally.name}: {summary}")
    warn(f"{tally.name}: {warning}" for warning in tally.warnings)
    if tally.failure:
        say(f"error: {tally.name}: {tally.failure}")
