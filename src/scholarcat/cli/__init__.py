"""The command line."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.secrets import without_logins
from scholarcat.cli.output.terminal import say
from scholarcat.pipeline.workers import collect_garbage_rarely

_TASKS = {
    "Keep a catalogue": {
        "init": "Start a workspace.",
        "update": "Harvest, then build a release: the command to schedule.",
        "add": "Add records from files, or by their identifiers.",
        "remove": "Withdraw records for good.",
        "harvest": "Fetch what is new at the sources.",
        "build": "Make a release, and switch to it.",
        "status": "Show the records, and what is not yet built.",
    },
    "Ask": {
        "list": "List works, as a spreadsheet or for a reference manager.",
        "statistics": "Write the annual report.",
        "query": "Run a SPARQL query or a saved question.",
    },
    "Curate": {
        "review": "Decide the matches that are likely but unsure.",
        "report": "Show what is wrong or missing, and what to do about it.",
        "explain": "Show where each value of a work came from.",
    },
    "Publish": {
        "serve": "Serve the web site, SPARQL, downloads and the feed.",
        "export-site": "Write the web site as plain files.",
        "load": "Put the graph into an external store.",
        "orkg": "Link to the Open Research Knowledge Graph, and add papers to it.",
    },
    "Look back": {
        "releases": "List the releases that are kept.",
        "diff": "List what differs between two releases.",
        "rollback": "Make an earlier release the current one.",
    },
    "Without a workspace": {
        "convert": "Turn records into one validated graph.",
        "validate": "Check an RDF file against the shapes.",
    },
}
# Any other command is in the module of its name.
_MODULES = {
    **dict.fromkeys(("harvest", "add", "remove"), "records"),
    **dict.fromkeys(("build", "diff", "rollback"), "releases"),
    **dict.fromkeys(("list", "statistics"), "selections"),
    "export-site": "serve",
}
_FUNCTIONS = {"list": "list_works", "export-site": "export_site"}
_STYLE: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


class _LazyCommands(Mapping[str, Any]):
    """Only the command that is called loads its libraries, so that all start quickly."""

    def __iter__(self) -> Iterator[str]:
        return (name for commands in _TASKS.values() for name in commands)

    def __len__(self) -> int:
        return sum(map(len, _TASKS.values()))

    def __getitem__(self, name: str) -> Any:
        if name not in iter(self):
            raise KeyError(name)
        module = importlib.import_module(f"{__name__}.commands.{_MODULES.get(name, name)}")
        app = getattr(module, _FUNCTIONS.get(name, name))
        if not isinstance(app, typer.Typer):
            command, app = app, typer.Typer(**_STYLE)
            app.command(name)(command)
        return typer.main.get_command(app)


class _Program(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _LazyCommands()
        super().__init__(**settings)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for task, commands in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(f"{name:<11}", line) for name, line in commands.items()])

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
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Publish the records of papers and datasets as one validated DCAT graph."""


def create_app() -> typer.Typer:
    return typer.Typer(
        cls=_Program,
        callback=_overview,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        **_STYLE,
    )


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
    collect_garbage_rarely()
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
