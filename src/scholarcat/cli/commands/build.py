from pathlib import Path
from typing import Annotated

import typer

from scholarcat.cli.options import JobsOption, WorkspaceOption


def build(
    workspace: WorkspaceOption = Path(),
    full: Annotated[
        bool, typer.Option("--full", help="Reuse nothing, and build even if nothing has changed.")
    ] = False,
    allow_withdrawals: Annotated[
        bool,
        typer.Option(
            "--allow-withdrawals",
            help="Switch even if over a quarter of the published resources are set aside.",
        ),
    ] = False,
    jobs: JobsOption = None,
) -> None:
    """Make a release from the workspace's records, and switch to it."""
    from scholarcat.cli.building import build_and_report
    from scholarcat.workspace.build import finish_purge
    from scholarcat.workspace.folder import Workspace

    opened = Workspace(workspace)
    with opened.writing():
        finish_purge(opened)
        build_and_report(opened, jobs, full=full, allow_withdrawals=allow_withdrawals)
