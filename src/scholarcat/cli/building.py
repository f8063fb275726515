"""Running a build for `build` and `update`."""

from contextlib import ExitStack

from scholarcat.base.files import display_name
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.terminal import counted, progress_display, say
from scholarcat.pipeline.local.run import Outcome
from scholarcat.pipeline.workers import collect_garbage_rarely
from scholarcat.release.reader import REPORT
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import CURRENT


def build_and_report(
    workspace: Workspace, jobs: int | None, *, full: bool = False, allow_withdrawals: bool = False
) -> None:
    collect_garbage_rarely()
    with ExitStack() as display:

        def summarise(outcome: Outcome) -> None:
            display.close()
            print_summary(
                outcome, f"They are in {display_name(workspace.path / CURRENT / REPORT)}."
            )

        progress = display.enter_context(progress_display())
        built = build(
            workspace,
            jobs=jobs,
            full=full,
            allow_withdrawals=allow_withdrawals,
            progress=progress,
            on_outcome=summarise,
        )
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
