"""Whether shapes give the same results on batches of resources as on the whole graph.

A batch holds all statements of its nodes and the types of their values, with two exceptions: the
catalogue's members are spread over the batches, and a link may lead to a work in another batch.
"""

from typing import NamedTuple

from pyoxigraph import NamedNode

from scholarcat.model.attributes import RELATIONS
from scholarcat.validation.shapes import Shapes, is_core, shape_nesting, steps
from scholarcat.validation.terms import NAMESPACES, Term, short

# Nothing that we write has these classes or properties, so shapes for them never come into play.
NEVER_WRITTEN = frozenset({"dcat:DatasetSeries", "dcat:Relationship", "adms:status"})

_MEMBERSHIP = {"dcat:dataset", "dcat:record"}
_LINKS = frozenset(
    {"owl:sameAs", "rdfs:seeAlso", "dcat:accessURL", "dcat:downloadURL"}.union(*RELATIONS.values())
)
_COMPARISONS = {"sh:disjoint", "sh:equals", "sh:lessThan", "sh:lessThanOrEquals"}
_ON_ALL_VALUES = {
    "sh:hasValue",
    "sh:maxCount",
    "sh:minCount",
    "sh:qualifiedValueShape",
    "sh:uniqueLang",
    *_COMPARISONS,
}


class _View(NamedTuple):
    """What a batch is sure to show of the node that a shape is applied to."""

    statements: bool
    types: bool
    links: frozenset[str] = frozenset()
    """The properties that may lead out of the batch."""
    is_conjunct: bool = False
    """Whether a failure in one batch is a failure on the whole graph, as it is outside `sh:or`."""


def is_local(shapes: Shapes) -> bool:
    if not is_core(shapes) or shape_nesting(shapes) is None:
        return False
    return all(_is_local_root(shapes, shape) for shape in shapes.targeting)


def _is_local_root(shapes: Shapes, shape: Term) -> bool:
    statements = shapes.about(shape)
    if statements.keys() & {"sh:targetNode", "sh:targetObjectsOf"}:
        return False
    targets = {
        *_names(shapes, shape, "sh:targetClass"),
        *_names(shapes, shape, "sh:targetSubjectsOf"),
    }
    if targets <= NEVER_WRITTEN:
        return True
    links = frozenset() if targets == {"dcat:Catalog"} else _LINKS
    return _stays_within(shapes, shape, _View(True, True, links, is_conjunct=True))


def _stays_within(shapes: Shapes, shape: Term, view: _View) -> bool:
    if not shapes.is_active(shape):
        return True
    if (path := shapes.value(shape, "sh:path")) is not None:
        predicates = _predicates(shapes, path)
        if not (view.statements and predicates) or _needs_all_members(
            shapes, shape, predicates, view
        ):
            return False
        if predicates <= NEVER_WRITTEN:
            return True
        view = _View(statements=False, types=not _may_leave_batch(predicates, view))
    parameters = shapes.about(shape)
    if "sh:class" in parameters and not view.types:
        return False
    if parameters.keys() & {"sh:closed", *_COMPARISONS} and path is None and not view.statements:
        return False
    if "sh:closed" in parameters and not view.is_conjunct:
        return False
    return all(
        _stays_within(
            shapes, one, view if how == "sh:property" else view._replace(is_conjunct=False)
        )
        for how, one in shapes.nested(shape)
    )


def _may_leave_batch(predicates: set[str], view: _View) -> bool:
    """A property of the user's own, from their mapping, may lead anywhere."""
    return any(one in view.links or one.partition(":")[0] not in NAMESPACES for one in predicates)


def _needs_all_members(shapes: Shapes, shape: Term, predicates: set[str], view: _View) -> bool:
    compared = {name for parameter in _COMPARISONS for name in _names(shapes, shape, parameter)}
    if not (predicates | compared) & _MEMBERSHIP:
        return False
    return not view.is_conjunct or bool(shapes.about(shape).keys() & _ON_ALL_VALUES)


def _predicates(shapes: Shapes, path: Term) -> set[str]:
    """The properties of a path that takes one step forward; none for any other path."""
    choices = steps(shapes, path) if "sh:alternativePath" in shapes.about(path) else [path]
    return set(map(short, choices)) if all(isinstance(one, NamedNode) for one in choices) else set()


def _names(shapes: Shapes, shape: Term, parameter: str) -> list[str]:
    return [short(value) for value in shapes.values(shape, parameter)]
