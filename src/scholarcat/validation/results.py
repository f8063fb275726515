"""What validation finds, in the same words under either engine."""

import re
import typing
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from pyoxigraph import Literal, NamedNode

from scholarcat.rdf.namespaces import abbreviate
from scholarcat.validation.shapes import Shapes, is_named, path_text, steps
from scholarcat.validation.terms import Term, lexical, named, plain, short

Severity: TypeAlias = typing.Literal["violation", "warning", "info"]


class Result(Struct, frozen=True, order=True, kw_only=True, gc=False):
    """One way in which a node fails a shape."""

    focus: str
    """The node's IRI without brackets, or N-Triples syntax for any other term."""
    path: str
    """The property, with a prefix where it has one; empty if the node as a whole is meant."""
    value: str
    """The value at fault, written like `focus`; empty if no single value is."""
    severity: Severity
    message: str
    component: str
    """The kind of constraint, such as `MinCountConstraintComponent`."""
    properties: tuple[str, ...] = ()
    """Those that the path is made of."""
    literal: str = ""
    """What the value says, if it is a literal."""


class Breach(NamedTuple):
    """A result as an engine gives it, before it is put into words."""

    focus: Term
    shape: Term
    component: NamedNode
    severity: NamedNode
    predicate: NamedNode | None
    """The result's path if that is one property. A longer path is always the shape's own."""
    value: Term | None
    message: str = ""
    """Only from constraints outside SHACL Core, whose messages are filled in by their queries."""


class EngineError(Exception):
    """An engine cannot apply the shapes."""


_MILD: dict[Term, Severity] = {named("sh:Warning"): "warning", named("sh:Info"): "info"}
_PLACEHOLDER = re.compile(r"\{[$?](this|value|path)\}")
_LISTS = {"and", "in", "languageIn", "or", "xone"}
_MOST_LISTED = 12

# For shapes without a message. `{}` is the value of the constraint's parameter.
_RULES = {
    "and": "must meet all of these: {}",
    "class": "must be a node typed {}",
    "closed": "is not allowed on this node",
    "datatype": "must be a well-formed literal of type {}",
    "disjoint": "must share no value with {}",
    "equals": "must have the same values as {}",
    "hasValue": "must include the value {}",
    "in": "must be one of {}",
    "languageIn": "must be in one of the languages {}",
    "lessThan": "must be less than {}",
    "lessThanOrEquals": "must not be greater than {}",
    "maxCount": "has too many values: the most allowed is {}",
    "maxExclusive": "must be less than {}",
    "maxInclusive": "must be at most {}",
    "maxLength": "must be at most {} characters long",
    "minCount": "is missing or has too few values: the least allowed is {}",
    "minExclusive": "must be greater than {}",
    "minInclusive": "must be at least {}",
    "minLength": "must be at least {} characters long",
    "node": "must meet {}",
    "nodeKind": "must be of the kind {}",
    "not": "must not meet {}",
    "or": "must meet at least one of these: {}",
    "pattern": "must match the pattern {}",
    "qualifiedMaxCount": "has too many values of the given shape: the most allowed is {}",
    "qualifiedMinCount": "has too few values of the given shape: the least allowed is {}",
    "uniqueLang": "must have at most one value in each language",
    "xone": "must meet exactly one of these: {}",
}


def in_words(shapes: Shapes, breach: Breach) -> Result:
    path = breach.predicate or shapes.value(breach.shape, "sh:path")
    shown_path = "" if path is None else path_text(shapes, path)
    component = re.split("[#/:]", breach.component.value)[-1]
    message = _stated(shapes, breach, shown_path) or _composed(
        shapes, breach, shown_path, component
    )
    return Result(
        focus=plain(breach.focus),
        path=shown_path,
        value="" if breach.value is None else plain(breach.value),
        severity=_MILD.get(breach.severity, "violation"),
        message=message,
        component=component,
        properties=() if path is None else tuple(_properties(shapes, path)),
        literal=breach.value.value if isinstance(breach.value, Literal) else "",
    )


def _properties(shapes: Shapes, path: Term) -> Iterator[str]:
    if isinstance(path, NamedNode):
        yield abbreviate(path.value)
    for step in steps(shapes, path):
        yield from _properties(shapes, step)


def preferred(messages: list[Literal]) -> str:
    """The English message, else the one without a language, else the first by language."""

    def rank(message: Literal) -> tuple[bool, str, str]:
        language = message.language or ""
        return language.partition("-")[0] != "en", language, message.value

    return min(messages, key=rank).value.strip() if messages else ""


def _stated(shapes: Shapes, breach: Breach, path: str) -> str:
    stated = [one for one in shapes.values(breach.shape, "sh:message") if isinstance(one, Literal)]
    value = "" if breach.value is None else lexical(breach.value)
    fillings = {"this": plain(breach.focus), "value": value, "path": path}
    return breach.message or _PLACEHOLDER.sub(lambda found: fillings[found[1]], preferred(stated))


def _composed(shapes: Shapes, breach: Breach, path: str, component: str) -> str:
    name = component.removesuffix("ConstraintComponent")
    parameter = name[:1].lower() + name[1:]
    if parameter in _RULES and breach.component == named(f"sh:{component}"):
        rule = _RULES[parameter].format(_argument(shapes, breach.shape, parameter))
    else:
        rule = f"fails the {name} constraint of {_shape_text(shapes, breach.shape)}"
    return f"{path or 'The node'} {rule}."


def _argument(shapes: Shapes, shape: Term, parameter: str) -> str:
    values = shapes.values(shape, f"sh:{parameter}")
    if parameter in _LISTS:
        values = [member for head in values for member in shapes.members(head)]
    is_about_shapes = parameter in ("and", "node", "not", "or", "xone")
    texts = [_shape_text(shapes, one) if is_about_shapes else lexical(one) for one in values]
    if len(texts) > _MOST_LISTED:
        texts[_MOST_LISTED:] = [f"and {len(texts) - _MOST_LISTED} more"]
    return (", " if parameter in _LISTS else " and ").join(texts)


def _shape_text(shapes: Shapes, shape: Term) -> str:
    """Name a shape; one without a name is shown by its simple parameters."""
    if is_named(shape):
        return f"the shape {short(shape)}"
    parameters = [
        f"{predicate} {lexical(value) if is_named(value) else '…'}"
        for predicate, values in shapes.about(shape).items()
        for value in values
        if predicate.startswith("sh:")
    ]
    return f"[{'; '.join(parameters)}]"
