from pathlib import Path
from typing import Annotated

import typer

from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import checked_format, print_json


def explain(
    identifier: Annotated[
        str,
        typer.Argument(metavar="ID", help="A work's DOI or IRI, or a record's id at its source."),
    ],
    format: Annotated[
        str, typer.Option("--format", "-f", metavar="F", help="text or json.")
    ] = "text",
    workspace: WorkspaceOption = Path(),
) -> None:
    """Show where each value of a work came from, what lost, and how its records changed."""
    from scholarcat.cli.output.explanation import print_explanation
    from scholarcat.curation.explain import work as explaining
    from scholarcat.workspace.folder import Workspace

    printer = {"text": print_explanation, "json": print_json}[
        checked_format(format, "text", "json")
    ]
    printer(explaining.explain(Workspace(workspace), identifier))
