"""Loading shapes, and finding what is wrong with a user's: engines skip what they cannot read."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from pyoxigraph import BlankNode, Triple

from scholarcat.base.errors import InputError
from scholarcat.base.files import bundled, display_name
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.results import Breach, in_words
from scholarcat.validation.shapes import (
    DEEPEST_NESTING,
    Shapes,
    is_core,
    is_named,
    path_nesting,
    path_text,
    shape_nesting,
)
from scholarcat.validation.terms import Term, lexical, scoped, short, triples_of, turtle_of


@cache
def own_shapes() -> Shapes:
    files = sorted(bundled("shapes").glob("*.ttl"))
    shapes = Shapes(triples_of("\n".join(file.read_text(encoding="utf-8") for file in files)))
    if not shapes.targeting:
        raise InputError(f"{bundled('shapes')}: the shapes are missing; install scholarcat again")
    return shapes


class ShapesFiles:
    """A user's files as one shapes graph, which remembers where each shape came from."""

    def __init__(self, paths: Sequence[Path]) -> None:
        if not paths:
            raise InputError("no shapes file was given")
        self._files = {
            display_name(path): Shapes(_scoped_triples(path, f"{number}-"))
            for number, path in enumerate(paths, 1)
        }
        self.name = ", ".join(self._files)
        self.shapes = Shapes(triple for one in self._files.values() for triple in one.triples)
        for name, shapes in self._files.items():
            if not shapes.triples:
                raise InputError(f"{name}: holds no shapes")
            if not (shapes.targeting or self._serves_others(shapes)):
                raise InputError(f"{name}: {_no_targets(shapes)}")

    def _serves_others(self, shapes: Shapes) -> bool:
        """Whether a file without targets has shapes or parameters that another file uses."""
        others = (one for one in self._files.values() if one is not shapes and one.targeting)
        used = {term for one in others for triple in one.triples for term in triple}
        return not used.isdisjoint([*shapes.statements, *shapes.all_values("sh:path")])

    def error(self, node: Term | None, fault: str) -> InputError:
        if node is None:
            return InputError(f"{self.name}: ill-formed shapes: {fault}")
        name = next((name for name, one in self._files.items() if one.about(node)), self.name)
        return InputError(f"{name}: ill-formed shapes: {self._place(node)}{fault}")

    def _place(self, node: Term) -> str:
        if is_named(node):
            return f"in {short(node)}, "
        path = self.shapes.value(node, "sh:path")
        if path is None or isinstance(path, BlankNode):
            return ""
        return f"in the shape for {path_text(self.shapes, path)}, "


def _scoped_triples(path: Path, scope: str) -> Iterator[Triple]:
    for one in triples_of(read_as_turtle(path)):
        yield Triple(scoped(one.subject, scope), one.predicate, scoped(one.object, scope))


def _no_targets(shapes: Shapes) -> str:
    problem = "no active shape has a target such as sh:targetClass, so nothing would be checked"
    if "owl:imports" in shapes.predicates:
        return f"{problem}; owl:imports is not followed, so name each file with --shapes"
    return problem


# A leftover of SHACL's drafts that constrains nothing, but the official DCAT-AP shapes carry it.
_TOLERATED = {"sh:shape"}
# Valid in SHACL and known to the fast engine, but not to Python.
_UNICODE_CLASS = re.compile(r"\\[pP]\{[\w-]+\}")
_UNSUPPORTED = {"sh:js", "sh:jsFunctionName", "sh:entailment"}


@cache
def _w3c_graph(name: str) -> Shapes:
    """One of the W3C's own files, as pySHACL ships it. Importing pySHACL would take far longer."""
    file = Path(str(distribution("pyshacl").locate_file(f"pyshacl/assets/{name}.ttl")))
    return Shapes(triples_of(file.read_text(encoding="utf-8")))


def shapes_for_shapes() -> Shapes:
    return _w3c_graph("shacl-shacl")


def faults(
    shapes: Shapes, check_syntax: Callable[[str], set[Breach]]
) -> Iterator[tuple[Term | None, str]]:
    """Each fault with the node that has it. Only ask for the next if the last was bearable."""
    yield from _unknown_terms(shapes)
    path_depth = path_nesting(shapes)
    if path_depth is None:
        yield None, "a property path contains itself"
    elif max(path_depth, shape_nesting(shapes) or 0) > DEEPEST_NESTING:
        yield None, f"shapes or paths are nested more than {DEEPEST_NESTING} deep"
    yield from _broken_rules(check_syntax(turtle_of(shapes.triples)))
    yield from _bad_patterns(shapes)
    if not is_core(shapes):
        # Imported late: rdflib's parser takes long to load.
        from scholarcat.validation.queries import query_faults

        yield from query_faults(shapes)


def _unknown_terms(shapes: Shapes) -> Iterator[tuple[Term, str]]:
    known = {short(term) for term in _w3c_graph("shacl").statements} | _TOLERATED
    nested = {one for shape in shapes.statements for _, one in shapes.nested(shape)}
    for node, statements in shapes.statements.items():
        if node not in nested and known.isdisjoint(statements):
            continue  # Not a shape, but data that shares the file.
        for predicate in statements:
            if predicate in _UNSUPPORTED:
                yield node, f"{predicate} is not supported"
            elif predicate.startswith("sh:") and predicate not in known:
                similar = get_close_matches(predicate, sorted(known), n=1, cutoff=0.8)
                hint = f"; did you mean {similar[0]}?" if similar else ""
                yield node, f"{predicate} is not a term of SHACL 1.0{hint}"


def _bad_patterns(shapes: Shapes) -> Iterator[tuple[Term, str]]:
    for shape in shapes.statements:
        is_verbatim = any("q" in lexical(flags) for flags in shapes.values(shape, "sh:flags"))
        for pattern in () if is_verbatim else map(lexical, shapes.values(shape, "sh:pattern")):
            try:
                with warnings.catch_warnings(action="ignore"):
                    re.compile(_UNICODE_CLASS.sub(r"\\w", pattern))
            except (re.error, RecursionError, OverflowError) as error:
                yield shape, f"{pattern!r} is not a regular expression: {error}"


def _broken_rules(breaches: set[Breach]) -> Iterator[tuple[Term, str]]:
    worded = [(in_words(shapes_for_shapes(), one), one) for one in breaches]
    # A result for one parameter says more than the one for the whole shape that comes with it.
    for result, breach in sorted(worded, key=lambda pair: (not pair[0].path, pair[0])):
        if breach.predicate and result.component == "NodeConstraintComponent":
            yield breach.focus, f"{result.path} has a value that SHACL does not allow there"
        elif result.path:
            yield breach.focus, result.message.removesuffix(".")
        else:
            yield breach.focus, "it is neither a valid node shape nor a valid property shape"
