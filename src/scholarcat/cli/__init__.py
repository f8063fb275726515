"""The command line. Each module of `commands` holds the command or group of its name."""

import importlib
import io
import os
import pkgutil
import signal
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.cli import commands
from scholarcat.cli.output.terminal import say
from scholarcat.values.urls import without_logins


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer prints its own complaints, which quote the argument that it could not place."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(message := vars(error).get("message"), str):
                vars(error)["message"] = without_logins(message)
            raise


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"scholarcat {version('scholarcat')}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Publish Crossref, OpenAlex and CKAN records as one validated DCAT graph."""


def create_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        callback=_overview,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = getattr(module, found.name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=found.name)
        else:
            app.command()(command)
    return app


def main() -> None:
    # Unwinding, as on Ctrl-C, removes temporary files and stops workers. nohup keeps its say.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    # A stream that the shell has closed is None.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    # Titles and names can hold letters that the locale lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        create_app()(prog_name="scholarcat")
    except InputError as error:
        _fail(str(error), 2)
    except ScholarcatError as error:
        _fail(str(error), 1)
    except OSError as error:
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)


def _fail(message: str, status: int) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)
