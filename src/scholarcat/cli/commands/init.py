"""`init`: a new workspace."""

from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.cli.options import given_path
from scholarcat.cli.output.terminal import say
from scholarcat.config.template import create_workspace


def init(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", parser=given_path, help="By default, the current folder."),
    ] = None,
    ror: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Harvest an institute's works, by its ROR id. Repeatable."),
    ] = None,
    ckan: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Harvest a CKAN portal. Repeatable.")
    ] = None,
    base_iri: Annotated[
        str | None,
        typer.Option(
            metavar="IRI", help="The catalogue's public address. A local preview needs none."
        ),
    ] = None,
    workspace: Annotated[
        Path | None,
        typer.Option(
            "--workspace", "-w", metavar="DIR", parser=given_path, help="The same as DIR."
        ),
    ] = None,
) -> None:
    """Start a workspace by writing its scholarcat.toml."""
    if folder and workspace:
        raise InputError("name the folder once: as an argument, or with --workspace")
    selected = {"--ror": ror or [], "--ckan": ckan or []}
    path = create_workspace(folder or workspace or Path(), selected, base_iri)
    say(f"Wrote {display_name(path)}.")
    if ror or ckan:
        say("Next, in that folder: `scholarcat update`, then `scholarcat serve`.")
    else:
        say("Next: give it a source and run `scholarcat update`, or use `scholarcat add`.")
