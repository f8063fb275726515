from pathlib import Path

import typer

from scholarcat.cli.options import AllowWithdrawalsOption, FullOption, WorkspaceOption


def harvest(
    workspace: WorkspaceOption = Path(),
    full: FullOption = False,
    allow_withdrawals: AllowWithdrawalsOption = False,
) -> None:
    """Fetch what is new at the configured sources."""
    from scholarcat.cli.harvesting import harvest_and_report
    from scholarcat.workspace.folder import Workspace

    if not harvest_and_report(Workspace(workspace), full=full, allow_withdrawals=allow_withdrawals):
        raise typer.Exit(1)
