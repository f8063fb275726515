"""`update`: a harvest and a build in one."""

from pathlib import Path

import typer

from scholarcat.base.errors import ScholarcatError
from scholarcat.cli.commands.orkg import link_and_report
from scholarcat.cli.commands.records import harvest_and_report
from scholarcat.cli.commands.releases import build_and_report
from scholarcat.cli.options import FULL_HARVEST, JOBS, WORKSPACE, flag
from scholarcat.cli.output.terminal import say
from scholarcat.harvest.registry import fetch_registry, is_due
from scholarcat.workspace.build import finish_purge
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import held_release
from scholarcat.workspace.recipe import FETCHED_REGISTRY


def update(
    workspace: Path = WORKSPACE,
    full: bool = FULL_HARVEST,
    allow_withdrawals: bool = flag(
        "--allow-withdrawals",
        "Go on even if over a quarter of a source's records, or of the catalogue, would go.",
    ),
    jobs: int | None = JOBS,
) -> None:
    """Harvest, then build a release: the command to schedule.

    Once a month it fetches the ROR registry, unless [identity] says otherwise.
    With `link_on_update` under [orkg], it also runs `orkg link` in between.
    A source that fails does not stop the build, but makes the exit status 1.
    """
    opened = Workspace(workspace)
    with opened.writing():
        finish_purge(opened)
        succeeded = harvest_and_report(opened, full=full, allow_withdrawals=allow_withdrawals)
        if opened.config.orkg.link_on_update:
            succeeded &= link_and_report(opened, full=full).failure is None
        _refresh_registry(opened, full=full)
        if held := held_release(opened):
            say(f"No change since the rollback: release {held} stays until `scholarcat build`.")
        else:
            build_and_report(opened, jobs, allow_withdrawals=allow_withdrawals)
    if not succeeded:
        raise typer.Exit(1)


def _refresh_registry(workspace: Workspace, *, full: bool) -> None:
    dump = workspace.path / FETCHED_REGISTRY
    if workspace.config.identity.registry is not True or not (full or is_due(dump)):
        return
    try:
        if fetch_registry(workspace.config, dump):
            say("ROR registry: fetched the newest dump")
    except (ScholarcatError, OSError) as error:
        meanwhile = "the last copy is used" if dump.exists() else "names are not matched to ROR ids"
        say(f"warning: the ROR registry was not fetched, so {meanwhile}: {error}")
