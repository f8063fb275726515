"""What is wrong with a user's shapes. Engines skip what they do not understand, and pass."""

import re
import warnings
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from scholarcat.validation.features import DEEPEST_NESTING, is_core, path_nesting, shape_nesting
from scholarcat.validation.messages import in_words
from scholarcat.validation.results import Breach
from scholarcat.validation.shapes import Shapes
from scholarcat.validation.terms import Term, lexical, short, triples_of, turtle_of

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
        from scholarcat.validation.features import query_faults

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
