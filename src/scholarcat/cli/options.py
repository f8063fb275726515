"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def given_address(text: str) -> str:
    """An unset shell variable gives an empty argument, which `Path` takes for this folder."""
    if not text:
        raise typer.BadParameter("a path is empty")
    return text


def given_path(text: str) -> Path:
    return Path(given_address(text))


WorkspaceOption = Annotated[
    Path,
    typer.Option(
        "--workspace",
        "-w",
        metavar="DIR",
        parser=given_path,
        show_default=False,
        help="The workspace's folder. [default: the current folder]",
    ),
]
RecordsArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="PATH",
        parser=given_path,
        show_default=False,
        help="Files or folders of records, or - for standard input.",
    ),
]
BaseIriOption = Annotated[
    str | None,
    typer.Option(
        "--base-iri", metavar="IRI", help="The catalogue's address; new IRIs start with it."
    ),
]
PortalOption = Annotated[
    str | None,
    typer.Option("--portal", metavar="URL", help="The portal that the records come from."),
]
ShapesOption = Annotated[
    list[Path] | None,
    typer.Option("--shapes", metavar="FILE", help="SHACL shapes to add to ours. May be repeated."),
]
ValidatorOption = Annotated[
    str | None,
    typer.Option(
        "--validator",
        metavar="NAME",
        help="The SHACL engine: shacl (fast; the default where it is installed) or pyshacl.",
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", min=1, help="How many processes work. [default: one per core]"
    ),
]


FullOption = Annotated[
    bool, typer.Option("--full", help="List every source in full, and repeat every look-up.")
]
AllowWithdrawalsOption = Annotated[
    bool,
    typer.Option("--allow-withdrawals", help="Withdraw even over a quarter of a source's records."),
]


DEFAULT_CATALOGUE = "main"

CatalogueOption = Annotated[
    str | None,
    typer.Option(
        "--catalogue",
        metavar="NAME",
        help=f"Tells apart several catalogues in one store. [default: {DEFAULT_CATALOGUE}]",
    ),
]
