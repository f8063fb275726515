"""`query`: one query or saved question on a release, and its result."""

import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    Triple,
    serialize,
)

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name, open_input
from scholarcat.cli.options import WORKSPACE, argument, flag, option, path_option
from scholarcat.cli.output.terminal import print_table, printable, say, show, write_csv
from scholarcat.rdf.formats import FORMATS, TURTLE, find_format
from scholarcat.rdf.namespaces import PREFIXES, abbreviate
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
    text: str | None = argument(
        "QUERY", "A SPARQL query, a file with one, or - for standard input."
    ),
    file: Path | None = path_option("--file FILE", "Read the query from a file."),
    saved: str | None = option("--saved NAME", "Run a saved question."),
    parameters: list[str] | None = option(
        "--param -p NAME=VALUE", "A saved question's parameter. Repeatable."
    ),
    listing: bool = flag("--list", "List the saved questions."),
    format: str | None = option(
        "--format -f F",
        "table, csv or json; for a graph turtle, ntriples, jsonld or rdfxml. "
        "[default: table or turtle]",
    ),
    workspace: Path = WORKSPACE,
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
        _print_questions(workspace if workspace == Path() else Workspace(workspace).path)
        return
    opened = Workspace(workspace)
    question = read_query(text, file) if saved is None else find_question(opened.path, saved)
    values = _read_parameters(parameters or [])
    release = required_release(opened.path)
    given = {one.name: one.name in values for one in question.parameters}
    write = partial(_print_result, format=format, parameters=given)
    run_query(release, question, values, opened.config.server, write)


def _print_questions(workspace: Path) -> None:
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


def _read_parameters(assignments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value or printable(value) != value:
            raise InputError(f"write a parameter as NAME=VALUE in plain text, not {assignment!r}")
        if name in values:
            raise InputError(f"the parameter {name} is given twice")
        values[name] = value
    return values


def _print_result(
    result: QuerySolutions | QueryBoolean | Iterable[Triple],
    format: str | None,
    parameters: Mapping[str, bool],
) -> None:
    """`parameters` tells for each parameter of a saved question whether it was given."""
    name = (format or "").lower()
    if not isinstance(result, QuerySolutions | QueryBoolean):
        _print_graph(result, name)
    elif name == "json":
        result.serialize(sys.stdout.buffer, QueryResultsFormat.JSON)
        show("")
    elif name not in ("", "table", "csv"):
        raise InputError(f"SELECT and ASK give a table, csv or json, not {format!r}")
    elif isinstance(result, QueryBoolean):
        show(str(bool(result)).lower())
    elif name == "csv":
        write_csv(_rows(result, abbreviated=False))
    else:
        print_table(_without_parameters(list(_rows(result, abbreviated=True)), parameters))
    sys.stdout.buffer.flush()


def _print_graph(triples: Iterable[Triple], name: str) -> None:
    format = find_format(name) if name else TURTLE
    if not format:
        choices = ", ".join(one.name for one in FORMATS)
        raise InputError(f"CONSTRUCT and DESCRIBE give {choices}, not {name!r}")
    grouped = sorted(set(triples), key=str)
    prefixes = PREFIXES if format is TURTLE else None
    serialize(grouped, sys.stdout.buffer, format.syntax, prefixes=prefixes)


def _rows(solutions: QuerySolutions, *, abbreviated: bool) -> Iterator[list[str]]:
    yield [variable.value for variable in solutions.variables]
    for solution in solutions:
        yield [_cell(term, abbreviated=abbreviated) for term in solution]


def _cell(term: Any, *, abbreviated: bool) -> str:
    if isinstance(term, NamedNode):
        return abbreviate(term.value) if abbreviated else term.value
    return term.value if isinstance(term, Literal) else str(term or "")


def _without_parameters(rows: list[list[str]], parameters: Mapping[str, bool]) -> list[list[str]]:
    """A parameter has to be selected, but a column that repeats it or is empty says nothing."""
    kept = [
        index
        for index, name in enumerate(rows[0])
        if name not in parameters or (not parameters[name] and any(row[index] for row in rows[1:]))
    ]
    return [[row[index] for index in kept] for row in rows] if kept else rows
