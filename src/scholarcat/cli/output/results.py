"""Writing the result of a query, or any table, to standard output."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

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
from scholarcat.cli.output.terminal import print_table, printable, show
from scholarcat.exports.spreadsheets import inert
from scholarcat.rdf.formats import FORMATS, TURTLE, find_format
from scholarcat.rdf.namespaces import PREFIXES, abbreviate


def write_csv(rows: Iterable[Iterable[str]], file: BinaryIO | None = None) -> None:
    output = io.TextIOWrapper(file or sys.stdout.buffer, encoding="utf-8", newline="")
    try:
        csv.writer(output).writerows((inert(printable(cell)) for cell in row) for row in rows)
    finally:
        output.detach()


def print_result(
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
