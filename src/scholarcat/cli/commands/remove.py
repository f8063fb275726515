"""`remove`: withdrawing records by hand."""

from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.wording import counted
from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import say
from scholarcat.ledger.removal import remove_records
from scholarcat.workspace.build import finish_purge
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.kept_corrections import usable_corrections


def remove(
    ids: Annotated[
        list[str],
        typer.Argument(
            metavar="ID", help="A DOI, a record's id at its source, or a dataset's name or address."
        ),
    ],
    workspace: WorkspaceOption = Path(),
    purge: Annotated[
        bool,
        typer.Option(
            "--purge",
            help="Also erase every version, build a release without them, and delete the older "
            "releases. This cannot be undone.",
        ),
    ] = False,
) -> None:
    """Withdraw records, and keep harvests from bringing them back."""
    opened = Workspace(workspace)
    with opened.writing():
        corrections, fault = usable_corrections(opened)
        if fault:
            say(f"warning: {fault}")
        with opened.ledger() as ledger:
            removed = remove_records(ledger, ids, purge=purge, corrections=corrections)
        for id in removed.spared:
            say(f"warning: the dataset {id} also carries that DOI, and stays; remove it by its id")
        say(f"Withdrew {counted(removed.withdrawn, 'record')}.")
        if purge:
            finish_purge(opened)
            say(f"Erased {counted(removed.erased, 'record')} from all but your backups.")
        else:
            say("Run `scholarcat build` to publish the change.")
