"""`query`: one query or saved question on a release."""

import os
import re
import zlib
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name, open_input
from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.results import print_result
from scholarcat.cli.output.terminal import printable, say, show
from scholarcat.sparql.local import run_query
from scholarcat.sparql.questions import (
    LONGEST_QUERY,
    Question,
    find_question,
    query_text,
    question_files,
    read_question,
)
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import required_release


def query(
    text: Annotated[
        str | None,
        typer.Argument(
            metavar="QUERY", help="A SPARQL query, a file with one, or - for standard input."
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the query from a file.")
    ] = None,
    saved: Annotated[
        str | None, typer.Option("--saved", metavar="NAME", help="Run a saved question.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option(
            "--param", "-p", metavar="NAME=VALUE", help="A saved question's parameter. Repeatable."
        ),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the saved questions.")] = False,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="F",
            help="table, csv or json; for a graph turtle, ntriples, jsonld or rdfxml. "
            "[default: table or turtle]",
        ),
    ] = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Run a SPARQL query or a saved question on the current release.

    The prefixes of the graph's vocabularies are predeclared.
    """
    if sum(given is not None for given in (text, file, saved)) + listing != 1:
        raise InputError("give one of a query, --file, --saved and --list")
    if parameters and saved is None:
        raise InputError("--param belongs to --saved")
    if listing:
        # The shipped questions can be listed anywhere.
        print_questions(workspace if workspace == Path() else Workspace(workspace).path)
        return
    opened = Workspace(workspace)
    question = read_query(text, file) if saved is None else find_question(opened.path, saved)
    values = read_parameters(parameters or [])
    release = required_release(opened.path)
    given = {one.name: one.name in values for one in question.parameters}
    write = partial(print_result, format=format, parameters=given)
    run_query(release, question, values, opened.config.server, write)


def print_questions(workspace: Path) -> None:
    for path in question_files(workspace).values():
        try:
            question = read_question(path)
        except InputError as error:
            say(f"warning: {error}")
            continue
        show(question.usage)
        helps = (f"{one.name}: {one.help}" for one in question.parameters if one.help)
        for line in filter(None, (question.asks, *helps)):
            show(f"    {line}")


_SPARQL = re.compile(r"[{<\n]|^\s*(?i:SELECT|ASK|CONSTRUCT|DESCRIBE|PREFIX)\s+[?$*(\w]*[?$*:]")


def read_query(text: str | None, file: Path | None) -> Question:
    """An argument that cannot be SPARQL is taken for the name of a file."""
    if text is not None and text.strip() and not _SPARQL.search(text):
        file = Path(text)
    query = query_text(os.fsencode(text or "") if file is None else _content(file))
    return Question("", "", (), query)


def _content(file: Path) -> bytes:
    if file != STANDARD_STREAM and (not os.access(file, os.R_OK) or file.is_dir()):
        raise InputError(f"{display_name(file)} is neither a query nor a readable file")
    try:
        with open_input(file) as stream:
            return stream.read(LONGEST_QUERY + 1)
    except (EOFError, zlib.error) as error:
        raise InputError(f"{display_name(file)} is damaged ({error})") from None


def read_parameters(assignments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value or printable(value) != value:
            raise InputError(f"write a parameter as NAME=VALUE in plain text, not {assignment!r}")
        if name in values:
            raise InputError(f"the parameter {name} is given twice")
        values[name] = value
    return values
