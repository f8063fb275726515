"""How a command declares its options, and those that several commands share."""

from pathlib import Path
from typing import Any

import typer

from scholarcat.base.errors import InputError


def given_text(text: str) -> str:
    """An unset shell variable gives an empty argument, which `Path` takes for this folder."""
    if not text:
        raise typer.BadParameter("a path is empty")
    return text


def _given_path(text: str) -> Path:
    return Path(given_text(text))


def option(usage: str, help: str, default: object = None, **settings: Any) -> Any:
    """`usage` is as in `--format -f F`. With `...` for a default, the option is required."""
    *names, metavar = usage.split()
    return typer.Option(default, *names, metavar=metavar, help=help, **settings)


def path_option(usage: str, help: str, default: Path | None = None) -> Any:
    return option(usage, help, default, parser=_given_path, show_default=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(False, name, help=help)


def argument(metavar: str, help: str, default: object = None, **settings: Any) -> Any:
    return typer.Argument(default, metavar=metavar, help=help, **settings)


def path_argument(metavar: str, help: str, default: object = None) -> Any:
    return argument(metavar, help, default, parser=_given_path)


WORKSPACE = path_option(
    "--workspace -w DIR", "The workspace's folder. [default: the current folder]", Path()
)
RECORDS = path_argument("PATH", "Files or folders of records, or - for standard input.")
BASE_IRI = option("--base-iri IRI", "The catalogue's address; new IRIs start with it.")
PORTAL = option("--portal URL", "The portal that the records come from.")
SHAPES = path_option("--shapes FILE", "SHACL shapes to add to ours. May be repeated.")
VALIDATOR = option(
    "--validator NAME",
    "The SHACL engine: shacl (fast; the default where it is installed) or pyshacl.",
)
JOBS = option("--jobs -j N", "How many processes work. [default: one per core]", min=1)
FULL_HARVEST = flag("--full", "List every source in full, and repeat every look-up.")

DEFAULT_CATALOGUE = "main"
CATALOGUE = option(
    "--catalogue NAME",
    f"Tells apart several catalogues in one store. [default: {DEFAULT_CATALOGUE}]",
)


def checked_format(given: str, *choices: str) -> str:
    if given.lower() not in choices:
        raise InputError(f"unknown format {given!r}; give --format one of {', '.join(choices)}")
    return given.lower()


def refuse_together(given: dict[str, object]) -> None:
    """For two options that exclude each other, by their names."""
    if all(value not in (None, [], Path()) for value in given.values()):
        raise InputError(f"give either {' or '.join(given)}, not both")
