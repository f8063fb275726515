"""Validating one file, and the report on it as the graph that SHACL defines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Triple, serialize

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.rdf.formats import Format
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.results import Breach, Result, in_words
from scholarcat.validation.shapes import UNNAMED, Shapes, Targets
from scholarcat.validation.terms import NAMESPACES, Term, named, plain, scoped, short, triples_of
from scholarcat.validation.validator import Validator


class Entry(NamedTuple):
    result: Result
    breach: Breach
    shapes: Shapes


@dataclass(frozen=True)
class Verdict:
    entries: list[Entry]
    checked: int
    """How many nodes the shapes applied to."""
    is_count_complete: bool
    """False if the shapes select further nodes by SPARQL."""
    idle_shapes: list[str]
    """The names of the sets of shapes that applied to no node."""
    whereabouts: dict[str, str]
    """How each blank node with a result is reached, since its label says little."""

    @property
    def has_violations(self) -> bool:
        return any(entry.result.severity == "violation" for entry in self.entries)


def judge(path: Path, validators: Sequence[Validator]) -> Verdict:
    turtle = read_as_turtle(path)
    entries = _entries(turtle, validators)
    targets = Targets(triples_of(turtle), [one.shapes for one in validators])
    nodes = {one: targets.of(one.shapes) for one in validators}
    by_query = [one for one in validators if "sh:target" in one.shapes.predicates]
    failing = {entry.breach.focus for entry in entries} if by_query else set()
    checked = len(failing.union(*nodes.values()))
    if not checked:
        cause = "no node has a type that the shapes apply to, such as dcat:Dataset"
        if next(triples_of(turtle), None) is None:
            cause = "it holds no statements"
        raise InputError(f"{display_name(path)}: 0 nodes were checked: {cause}")
    idle = [one.name for one in validators if not nodes[one] and one not in by_query]
    return Verdict(entries, checked, not by_query, idle, _whereabouts(turtle, entries))


def _entries(turtle: str, validators: Sequence[Validator]) -> list[Entry]:
    entries = [
        Entry(in_words(validator.shapes, breach), breach, validator.shapes)
        for validator in validators
        for breach in validator.breaches(turtle)
    ]
    return sorted(entries, key=lambda entry: (entry.result, plain(entry.breach.shape)))


def _whereabouts(turtle: str, entries: list[Entry]) -> dict[str, str]:
    blank = {entry.breach.focus for entry in entries if isinstance(entry.breach.focus, BlankNode)}
    found: dict[str, str] = {}
    for triple in triples_of(turtle) if blank else ():
        if triple.object in blank:
            place = f"{short(triple.predicate)} of {plain(triple.subject)}"
            found.setdefault(plain(triple.object), place)
    return found


# Values from the file reach the report. XML cannot hold these, and terminals would obey them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def write_report(entries: Sequence[Entry], format: Format, output: BinaryIO) -> None:
    triples = list(_report(entries))
    used = {short(term).partition(":")[0] for triple in triples for term in triple}
    prefixes = {prefix: iri for prefix, iri in NAMESPACES.items() if prefix in used}
    text = (serialize(triples, format=format.syntax, prefixes=prefixes) or b"").decode()
    text = _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04X}", text)
    output.write(text.encode().removesuffix(b"\n") + b"\n")
    output.flush()


def _report(entries: Sequence[Entry]) -> Iterator[Triple]:
    """As in SHACL, a graph with a mere warning does not conform."""
    report = BlankNode("report")
    nodes = [BlankNode(f"result{number}") for number in range(1, len(entries) + 1)]
    yield Triple(report, named("rdf:type"), named("sh:ValidationReport"))
    yield Triple(report, named("sh:conforms"), Literal(not entries))
    yield from (Triple(report, named("sh:result"), node) for node in nodes)
    for node, entry in zip(nodes, entries, strict=True):
        yield from _result(node, entry)


def _result(node: BlankNode, entry: Entry) -> Iterator[Triple]:
    breach, scope = entry.breach, f"{node.value}-"
    path = breach.predicate or entry.shapes.value(breach.shape, "sh:path")
    statements = {
        "rdf:type": named("sh:ValidationResult"),
        "sh:focusNode": scoped(breach.focus, "data-"),
        "sh:resultPath": None if path is None else scoped(path, scope),
        "sh:value": None if breach.value is None else scoped(breach.value, "data-"),
        "sh:resultSeverity": breach.severity,
        "sh:resultMessage": Literal(entry.result.message),
        "sh:sourceConstraintComponent": breach.component,
        "sh:sourceShape": _unnamed_again(breach.shape),
    }
    for predicate, value in statements.items():
        if value is not None:
            yield Triple(node, named(predicate), value)
    yield from _path(entry.shapes, path, scope)


def _path(shapes: Shapes, path: Term | None, scope: str) -> Iterator[Triple]:
    """A copy of a path that is more than one property."""
    nodes = [path] if isinstance(path, BlankNode) else []
    for node in nodes:
        for triple in shapes.triples:
            if triple.subject == node:
                value = triple.object
                yield Triple(BlankNode(scope + node.value), triple.predicate, scoped(value, scope))
                if isinstance(value, BlankNode) and value not in nodes:
                    nodes.append(value)


def _unnamed_again(shape: Term) -> Term:
    if isinstance(shape, NamedNode) and shape.value.startswith(UNNAMED):
        return BlankNode(f"shape-{shape.value.removeprefix(UNNAMED)}")
    return shape
