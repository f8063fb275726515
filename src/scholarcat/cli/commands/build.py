"""`build`: a new release."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.files import display_name
from scholarcat.base.wording import counted
from scholarcat.cli.options import JobsOption, WorkspaceOption
from scholarcat.cli.output.summaries import print_summary, warn_of_unregistered
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.pipeline.local.run import Outcome
from scholarcat.release.reader import REPORT
from scholarcat.workspace.build import build as build_release
from scholarcat.workspace.build import finish_purge
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import identity_of
from scholarcat.workspace.switching import CURRENT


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
    opened = Workspace(workspace)
    with opened.writing():
        finish_purge(opened)
        build_and_report(opened, jobs, full=full, allow_withdrawals=allow_withdrawals)


def build_and_report(
    workspace: Workspace, jobs: int | None, *, full: bool = False, allow_withdrawals: bool = False
) -> None:
    with ExitStack() as display:

        def summarise(outcome: Outcome) -> None:
            display.close()
            print_summary(
                outcome, f"They are in {display_name(workspace.path / CURRENT / REPORT)}."
            )

        progress = display.enter_context(progress_display())
        built = build_release(
            workspace,
            jobs=jobs,
            full=full,
            allow_withdrawals=allow_withdrawals,
            progress=progress,
            on_outcome=summarise,
        )
    warn_of_unregistered(identity_of(workspace))
    for name in built.damaged:
        say(f"warning: release {name} is damaged, so nothing of it was reused; check the disk")
    if not built.is_switched:
        say(f"No change: release {built.release} is up to date.")
    elif not built.is_new:
        say(f"Release {built.release} is up to date, and is now current.")
    else:
        work = f"mapped {counted(built.mapped, 'record')}"
        work += f", validated {counted(built.validated, 'resource')}"
        say(f"Release {built.release} is now current ({work}).")
