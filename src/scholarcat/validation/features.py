"""What a shapes graph asks of an engine."""

from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from scholarcat.validation.shapes import Shapes, steps
from scholarcat.validation.terms import Term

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
