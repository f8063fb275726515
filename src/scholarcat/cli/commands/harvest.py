"""`harvest`: what is new at the sources."""

from pathlib import Path

import typer

from scholarcat.cli.options import AllowWithdrawalsOption, FullOption, WorkspaceOption
from scholarcat.cli.output.summaries import report
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.harvest.run import open_session, run_harvest
from scholarcat.workspace.correction_targets import settle_targets
from scholarcat.workspace.folder import Workspace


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
