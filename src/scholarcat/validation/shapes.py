"""A shapes graph, indexed for what we ask of it: its paths, and the nodes that it targets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from pyoxigraph import BlankNode, NamedNode, Triple

from scholarcat.validation.terms import Term, lexical, named, plain, short

CORE_TARGETS = ("sh:targetClass", "sh:targetNode", "sh:targetObjectsOf", "sh:targetSubjectsOf")
SHAPE_LISTS = ("sh:and", "sh:or", "sh:xone")
SHAPE_LINKS = ("sh:node", "sh:not", "sh:property", "sh:qualifiedValueShape")
REPETITIONS = {"sh:zeroOrMorePath": "*", "sh:oneOrMorePath": "+", "sh:zeroOrOnePath": "?"}
PATH_OPERATORS = ("sh:alternativePath", "sh:inversePath", *REPETITIONS)
UNNAMED = "urn:scholarcat:unnamed-shape:"

_NIL = named("rdf:nil")
_CLASS_TYPES = {named("rdfs:Class"), named("owl:Class")}
_SHAPE_TYPES = {named("sh:NodeShape"), named("sh:PropertyShape")}


class Shapes:
    """Every shape has an IRI here, since the engines relabel blank nodes in their results."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.triples = _with_named_shapes(list(dict.fromkeys(triples)))
        self.statements: dict[Term, dict[str, list[Term]]] = {}
        """The values of each subject, by prefixed predicate."""
        for triple in self.triples:
            by_predicate = self.statements.setdefault(triple.subject, {})
            by_predicate.setdefault(short(triple.predicate), []).append(triple.object)
        self._spell_out_class_targets()

    def _spell_out_class_targets(self) -> None:
        """A shape that is also a class targets its instances; engines differ on `owl:Class`."""
        for shape, statements in self.statements.items():
            types = set(statements.get("rdf:type", ()))
            if types & _CLASS_TYPES and types & _SHAPE_TYPES and isinstance(shape, NamedNode):
                statements.setdefault("sh:targetClass", []).append(shape)
                self.triples.append(Triple(shape, named("sh:targetClass"), shape))

    def about(self, node: Term) -> dict[str, list[Term]]:
        return self.statements.get(node, {})

    def values(self, node: Term, predicate: str) -> list[Term]:
        return self.about(node).get(predicate, [])

    def value(self, node: Term, predicate: str) -> Term | None:
        return next(iter(self.values(node, predicate)), None)

    def all_values(self, predicate: str) -> Iterator[Term]:
        for statements in self.statements.values():
            yield from statements.get(predicate, ())

    def members(self, head: Term | None) -> list[Term]:
        """The items of an RDF list."""
        items: dict[Term, Term] = {}
        while head is not None and head != _NIL and head not in items:
            if (first := self.value(head, "rdf:first")) is None:
                break
            items[head] = first
            head = self.value(head, "rdf:rest")
        return list(items.values())

    def nested(self, shape: Term) -> Iterator[tuple[str, Term]]:
        """The shapes that a shape refers to, each with the parameter that does so."""
        for parameter in SHAPE_LINKS:
            yield from ((parameter, one) for one in self.values(shape, parameter))
        for parameter in SHAPE_LISTS:
            for head in self.values(shape, parameter):
                yield from ((parameter, one) for one in self.members(head))

    def is_active(self, shape: Term) -> bool:
        return "true" not in map(lexical, self.values(shape, "sh:deactivated"))

    @cached_property
    def predicates(self) -> set[str]:
        return {predicate for one in self.statements.values() for predicate in one}

    @cached_property
    def targeting(self) -> list[Term]:
        """The shapes from which validation starts."""
        return [
            shape
            for shape, statements in self.statements.items()
            if statements.keys() & {*CORE_TARGETS, "sh:target"} and self.is_active(shape)
        ]


def is_named(shape: Term) -> bool:
    """Whether its author gave it an IRI."""
    return not plain(shape).startswith((UNNAMED, "_:"))


def _with_named_shapes(triples: list[Triple]) -> list[Triple]:
    names: dict[Term, NamedNode] = {}
    for triple in triples:
        predicate = short(triple.predicate)
        is_shape = predicate.startswith("sh:") and predicate not in PATH_OPERATORS
        if is_shape and isinstance(triple.subject, BlankNode):
            names[triple.subject] = NamedNode(UNNAMED + triple.subject.value)
    return [
        Triple(
            names.get(one.subject, one.subject), one.predicate, names.get(one.object, one.object)
        )
        for one in triples
    ]


def steps(shapes: Shapes, path: Term) -> list[Term]:
    """The paths that a path is put together from."""
    if not isinstance(path, BlankNode):
        return []
    if sequence := shapes.members(path):
        return sequence
    if choices := shapes.value(path, "sh:alternativePath"):
        return shapes.members(choices)
    return [one for operator in PATH_OPERATORS for one in shapes.values(path, operator)]


def path_text(shapes: Shapes, path: Term) -> str:
    """A path in the syntax of SPARQL, such as `dct:creator/foaf:name`."""
    parts = [_operand(shapes, step) for step in steps(shapes, path)]
    if not parts:
        return short(path)
    operators = shapes.about(path)
    if "rdf:first" in operators:
        return "/".join(parts)
    if "sh:alternativePath" in operators:
        return "|".join(parts)
    if "sh:inversePath" in operators:
        return f"^{parts[0]}"
    return parts[0] + next(sign for name, sign in REPETITIONS.items() if name in operators)


def _operand(shapes: Shapes, path: Term) -> str:
    text = path_text(shapes, path)
    if isinstance(path, BlankNode):
        return f"({text})"
    return str(path) if text == str(path)[1:-1] else text


# What the shapes ask of an engine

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


_TYPE = named("rdf:type")
_SUBCLASS = named("rdfs:subClassOf")


class Targets:
    """The statements of a graph that decide what the given shapes apply to."""

    def __init__(self, triples: Iterable[Triple], all_shapes: Sequence[Shapes]) -> None:
        wanted: set[Term] = {_TYPE, _SUBCLASS}
        for shapes in all_shapes:
            wanted.update(_stated(shapes, "sh:targetSubjectsOf", "sh:targetObjectsOf"))
        self._subjects: dict[Term, dict[Term, list[Term]]] = defaultdict(lambda: defaultdict(list))
        """By predicate and object."""
        for triple in triples:
            if (predicate := triple.predicate) in wanted:
                self._subjects[predicate][triple.object].append(triple.subject)

    def of(self, shapes: Shapes) -> set[Term]:
        """The focus nodes, but for those that a SPARQL target selects."""
        nodes = set(_stated(shapes, "sh:targetNode"))
        for name in self._with_subclasses(_stated(shapes, "sh:targetClass")):
            nodes.update(self._subjects[_TYPE].get(name, ()))
        for predicate in _stated(shapes, "sh:targetSubjectsOf"):
            nodes.update(*self._subjects[predicate].values())
        for predicate in _stated(shapes, "sh:targetObjectsOf"):
            nodes.update(self._subjects[predicate])
        return nodes

    def _with_subclasses(self, classes: list[Term]) -> set[Term]:
        found: set[Term] = set()
        while classes:
            if (name := classes.pop()) not in found:
                found.add(name)
                classes += self._subjects[_SUBCLASS].get(name, ())
        return found


def _stated(shapes: Shapes, *parameters: str) -> list[Term]:
    return [
        target
        for shape in shapes.targeting
        for parameter in parameters
        for target in shapes.values(shape, parameter)
    ]
