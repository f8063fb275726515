"""What a shapes graph asks of an engine, and that its SPARQL stays inside the graph."""

import re
from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from pyparsing import ParseBaseException, ParseResults
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from scholarcat.validation.shapes import Shapes, steps
from scholarcat.validation.terms import Term, lexical

DEEPEST_NESTING = 40
QUERIES = ("sh:ask", "sh:construct", "sh:select")

_BEYOND_CORE = {*QUERIES, "sh:expression", "sh:parameter", "sh:rule", "sh:sparql", "sh:target"}


def is_core(shapes: Shapes) -> bool:
    return not shapes.predicates & _BEYOND_CORE


def _nesting(roots: Iterable[Term], parts: Callable[[Term], list[Term]]) -> int | None:
    """How deep the nodes under the roots nest, or None if one is a part of itself."""
    graph: dict[Term, list[Term]] = {}
    pending = list(roots)
    while pending:
        if (node := pending.pop()) not in graph:
            graph[node] = parts(node)
            pending += graph[node]
    depths: dict[Term, int] = {}
    try:
        for node in TopologicalSorter(graph).static_order():
            depths[node] = max((depths[part] + 1 for part in graph[node]), default=0)
    except CycleError:
        return None
    return max(depths.values(), default=0)


def shape_nesting(shapes: Shapes) -> int | None:
    return _nesting(shapes.statements, lambda shape: [one for _, one in shapes.nested(shape)])


def path_nesting(shapes: Shapes) -> int | None:
    return _nesting(shapes.all_values("sh:path"), lambda path: steps(shapes, path))


def suits_fast_engine(shapes: Shapes) -> bool:
    """Whether the fast engine is known to give pySHACL's results. SHACL leaves recursion open."""
    return is_core(shapes) and shape_nesting(shapes) is not None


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
