"""Keeping the SPARQL in a user's shapes from reaching outside the graph."""

import re
from collections.abc import Iterator

from pyparsing import ParseBaseException, ParseResults
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from scholarcat.validation.shapes import QUERIES, Shapes
from scholarcat.validation.terms import Term, lexical

_FETCHING = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM"}
_PATH_VARIABLE = re.compile(r"(?<=[\s{}()])[$?]PATH")
# pySHACL pastes declarations in front of each query, so they must be no more than they seem.
_DECLARATIONS = {"sh:prefix": re.compile(r"[\w.-]*"), "sh:namespace": re.compile(r"[^<>\\\s]*")}


def query_faults(shapes: Shapes) -> Iterator[tuple[Term, str]]:
    """Each node whose query must not be run, with the reason."""
    for node in shapes.statements:
        for parameter, pattern in _DECLARATIONS.items():
            for value in shapes.values(node, parameter):
                if not pattern.fullmatch(lexical(value)):
                    yield node, f"{lexical(value)!r} cannot be a {parameter}"
        for parameter in QUERIES:
            for query in shapes.values(node, parameter):
                if fault := _fault(lexical(query)):
                    yield node, f"the query in {parameter} {fault}"


def _fault(query: str) -> str | None:
    """Ask the parser that will later read the query."""
    try:
        tree = parseQuery(_PATH_VARIABLE.sub("<urn:path>", query))
    except ParseBaseException as error:
        return f"is not valid SPARQL at its line {error.lineno}, column {error.column}"
    except (RecursionError, ValueError):
        return "is nested too deeply or is not valid SPARQL"
    pending: list[object] = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, CompValue):
            if part.name in _FETCHING:
                return f"uses {_FETCHING[part.name]}, and validation fetches nothing"
            pending.extend(dict.values(part))
        elif isinstance(part, list | ParseResults):
            pending.extend(part)
    return None
