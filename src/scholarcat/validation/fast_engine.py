"""The Rust engine `shacl`."""

from collections.abc import Iterator

import shacl
from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse

from scholarcat.validation.results import Breach, EngineError
from scholarcat.validation.shapes import Shapes
from scholarcat.validation.terms import BASE_IRI, SH, Term, triples_of, turtle_of

# The engine renames blank nodes, numbering them as they first appear. To learn which is which, we
# list them all ahead of the graph, between two markers whose numbers this shape reveals.
_MARKER = "<urn:scholarcat:marker>"
_MARKER_SHAPE = f"{_MARKER} <{SH}targetObjectsOf> {_MARKER} ; <{SH}nodeKind> <{SH}IRI> ."


class FastEngine:
    name = "shacl"

    def __init__(self, shapes: Shapes) -> None:
        try:
            self._compiled = shacl.Shapes.from_turtle(turtle_of(shapes.triples) + _MARKER_SHAPE)
        except ValueError as error:
            raise EngineError(str(error)) from None

    def breaches(self, turtle: str) -> list[Breach]:
        results = self._results(turtle)
        terms = (term for one in results for term in (one.focus_node, one.value or ""))
        if any(term.startswith("_:") for term in terms):
            return self._breaches_with_labels(turtle)
        return [_breach(one, {}) for one in results]

    def _breaches_with_labels(self, turtle: str) -> list[Breach]:
        nodes: dict[BlankNode, None] = {}
        graph = turtle_of(_noting_blank_nodes(triples_of(turtle), nodes))
        listing = f"{_MARKER} <urn:scholarcat:lists> {', '.join(map(str, nodes))} ."
        marker = f"{_MARKER} {_MARKER} [] ."
        results = self._results("\n".join((marker, listing, marker, graph)))
        first, last = sorted(_number(one.focus_node) for one in results if _is_marker(one))
        if last - first != len(nodes) + 1:
            raise EngineError("the blank nodes were not numbered in order")
        labels = dict(enumerate(nodes, first + 1))
        return [_breach(one, labels) for one in results if not _is_marker(one)]

    def _results(self, turtle: str) -> list[shacl.Result]:
        try:
            return self._compiled.validate_turtle(turtle, BASE_IRI).results
        except ValueError as error:
            raise SyntaxError(str(error)) from None
        except BaseException as error:
            # The class of a Rust panic cannot be imported. A year of 20 digits causes one.
            if type(error).__name__ != "PanicException":
                raise
            raise EngineError(str(error)) from None


def _noting_blank_nodes(
    triples: Iterator[Triple], nodes: dict[BlankNode, None]
) -> Iterator[Triple]:
    for triple in triples:
        for term in (triple.subject, triple.object):
            if isinstance(term, BlankNode):
                nodes[term] = None
        yield triple


def _is_marker(result: shacl.Result) -> bool:
    return result.source_shape == _MARKER


def _number(blank_node: str) -> int:
    """42 for `_:0_b42`."""
    return int(blank_node.rpartition("b")[2])


def _breach(result: shacl.Result, labels: dict[int, BlankNode]) -> Breach:
    def term(text: str) -> Term:
        if text.startswith("_:") and _number(text) in labels:
            return labels[_number(text)]
        parsed: Term = next(parse(f"<urn:s> <urn:p> {text} .", RdfFormat.N_TRIPLES)).object
        return parsed

    path = result.path or ""
    is_property = path.startswith("<") and path.index(">") == len(path) - 1
    return Breach(
        focus=term(result.focus_node),
        shape=term(str(result.source_shape)),
        component=NamedNode(result.component_iri),
        severity=NamedNode(result.severity_iri),
        predicate=NamedNode(path[1:-1]) if is_property else None,
        value=None if result.value is None else term(result.value),
    )
