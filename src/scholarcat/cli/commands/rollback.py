from pathlib import Path
from typing import Annotated

import typer

from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import say


def rollback(
    release: Annotated[
        str | None,
        typer.Argument(
            metavar="RELEASE", help="The release to serve. [default: the one before the current]"
        ),
    ] = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Make an earlier release the current one, until the input changes or you run `build`.

    A release that holds what was since removed, hidden or made private is refused.
    """
    from scholarcat.workspace.folder import Workspace
    from scholarcat.workspace.publishing import roll_back

    name = roll_back(Workspace(workspace), release)
    say(f"Release {name} is now current, until the input changes or you run `scholarcat build`.")
