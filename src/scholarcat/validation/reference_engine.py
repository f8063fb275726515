"""pySHACL, the reference engine."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pyshacl
import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, Triple
from rdflib.namespace import RDF, SH, XSD

from scholarcat.validation.results import Breach, EngineError, preferred
from scholarcat.validation.shapes import DEEPEST_NESTING, Shapes, is_core
from scholarcat.validation.terms import NAMESPACES, Term, lexical, named, triples_of

_PATTERN = named("sh:pattern")
_UNIQUE_LANGUAGE = named("sh:uniqueLang")
_ESCAPE_CLASS_OR_END = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", re.DOTALL)
_QUERY_COMPONENTS = (SH.SPARQLConstraintComponent, SH.ExpressionConstraintComponent)
_GENERIC_MESSAGE = "Parameterised SHACL Query generated"


class ReferenceEngine:
    name = "pyshacl"

    def __init__(self, shapes: Shapes) -> None:
        self._is_advanced = not is_core(shapes)
        with _contained():
            self._shapes = _graph(_for_python(shapes, one) for one in shapes.triples)
        # pySHACL overlooks a shape that only its SPARQL target marks as one.
        for shape in list(self._shapes.subjects(SH.target)):
            if (shape, SH.path, None) not in self._shapes:
                self._shapes.add((shape, RDF.type, SH.NodeShape))

    def breaches(self, turtle: str) -> list[Breach]:
        with _contained():
            data = _graph(triples_of(turtle))
            report = self._report(data)
        # The report holds copies of the data's blank nodes, and the data may be a report itself.
        results = (one for one in report.objects(None, SH.result) if (None, None, one) not in data)
        return [_breach(report, one) for one in results]

    def _report(self, data: rdflib.Graph) -> rdflib.Graph:
        try:
            _, report, _ = pyshacl.validate(
                data,
                shacl_graph=self._shapes,
                advanced=self._is_advanced,
                inplace=True,
                max_validation_depth=DEEPEST_NESTING + 1,
            )
        except Exception as error:  # rdflib raises plain `Exception` for a faulty query.
            raise EngineError(_first_line(error)) from error
        if not isinstance(report, rdflib.Graph):
            raise EngineError(_first_line(report))
        return report


def _first_line(error: Exception) -> str:
    return str(getattr(error, "message", error)).strip().partition("\n")[0]


@contextmanager
def _contained() -> Iterator[None]:
    """Keep both libraries from logging ill-formed literals, and undo pySHACL's global change."""
    normalises = rdflib.NORMALIZE_LITERALS
    loggers = [logging.getLogger(name) for name in ("rdflib.term", "pyshacl-validate")]

    def drop(_record: logging.LogRecord) -> bool:
        return False

    for logger in loggers:
        logger.addFilter(drop)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        rdflib.NORMALIZE_LITERALS = normalises
        for logger in loggers:
            logger.removeFilter(drop)


def _for_python(shapes: Shapes, triple: Triple) -> Triple:
    """Restate a parameter that pySHACL would not read as SHACL means it."""
    shape, parameter, value = triple.subject, triple.predicate, triple.object
    if parameter == _UNIQUE_LANGUAGE:
        # Only `true` switches it on, not `"1"^^xsd:boolean`.
        return Triple(shape, parameter, Literal(lexical(value) == "true"))
    if parameter == _PATTERN:
        flags = "".join(map(lexical, shapes.values(shape, "sh:flags")))
        return Triple(shape, parameter, Literal(_python_pattern(lexical(value), flags)))
    return triple


def _python_pattern(pattern: str, flags: str) -> str:
    """Python's `$` also matches before a last line break, and pySHACL reads only `i` and `m`."""
    if "q" in flags:
        pattern = re.escape(pattern)
    if "m" not in flags:
        pattern = _ESCAPE_CLASS_OR_END.sub(lambda one: r"\Z" if one[0] == "$" else one[0], pattern)
    return "".join(f"(?{flag})" for flag in "sx" if flag in flags) + pattern


def _graph(triples: Iterable[Triple]) -> rdflib.Graph:
    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, namespace in NAMESPACES.items():
        graph.bind(prefix, namespace)
    for one in triples:
        graph.add((_to_rdflib(one.subject), _to_rdflib(one.predicate), _to_rdflib(one.object)))
    return graph


def _to_rdflib(term: Term) -> rdflib.term.Identifier:
    if isinstance(term, NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, BlankNode):
        return rdflib.BNode(term.value)
    if isinstance(term, Triple):
        raise EngineError("pySHACL cannot read triple terms")
    if term.language or term.datatype.value == str(XSD.string):
        return rdflib.Literal(term.value, term.language)
    # rdflib would repair an ill-formed date on the way in.
    return rdflib.Literal(term.value, datatype=term.datatype.value, normalize=False)


def _from_rdflib(node: rdflib.term.Node | None) -> Term:
    if isinstance(node, rdflib.Literal):
        return _literal(node)
    return BlankNode(str(node)) if isinstance(node, rdflib.BNode) else NamedNode(str(node))


def _literal(node: rdflib.Literal) -> Literal:
    datatype = NamedNode(node.datatype) if node.datatype else None
    return Literal(str(node), datatype=datatype, language=node.language)


def _breach(report: rdflib.Graph, result: rdflib.term.Node) -> Breach:
    path, value = report.value(result, SH.resultPath), report.value(result, SH.value)
    component = report.value(result, SH.sourceConstraintComponent)
    is_from_query = component in _QUERY_COMPONENTS or not str(component).startswith(str(SH))
    messages = [
        _literal(one)
        for one in report.objects(result, SH.resultMessage)
        if is_from_query and isinstance(one, rdflib.Literal) and _GENERIC_MESSAGE not in one
    ]
    return Breach(
        focus=_from_rdflib(report.value(result, SH.focusNode)),
        shape=_from_rdflib(report.value(result, SH.sourceShape)),
        component=NamedNode(str(component)),
        severity=NamedNode(str(report.value(result, SH.resultSeverity))),
        predicate=NamedNode(str(path)) if isinstance(path, rdflib.URIRef) else None,
        value=None if value is None else _from_rdflib(value),
        message=preferred(messages),
    )
