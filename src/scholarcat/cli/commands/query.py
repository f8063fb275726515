from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.cli.options import WorkspaceOption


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
    from scholarcat.cli.query_input import read_parameters, read_query
    from scholarcat.cli.querying import print_questions, run_query
    from scholarcat.sparql.questions import find_question
    from scholarcat.workspace.folder import Workspace
    from scholarcat.workspace.switching import required_release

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
    run_query(question, values, release, opened.config.server, format)
