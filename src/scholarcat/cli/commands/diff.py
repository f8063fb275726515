from pathlib import Path
from typing import Annotated

import typer

from scholarcat.cli.options import WorkspaceOption


def diff(
    old: Annotated[
        str | None,
        typer.Argument(metavar="A", help="A release. [default: the one before the current]"),
    ] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="B", help="Another. [default: the current one]")
    ] = None,
    workspace: WorkspaceOption = Path(),
    triples: Annotated[
        bool, typer.Option("--triples", help="List the triples that were removed and added.")
    ] = False,
) -> None:
    """List the resources that were added, changed and removed from release A to B."""
    from scholarcat.cli.output.differences import print_differences
    from scholarcat.workspace.folder import Workspace
    from scholarcat.workspace.switching import open_release, previous_name, required_release

    folder = Workspace(workspace).path
    before = open_release(folder, old or previous_name(folder))
    after = open_release(folder, new) if new else required_release(folder)
    print_differences(before, after, as_triples=triples)
