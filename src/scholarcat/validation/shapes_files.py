"""Loading shapes: ours, and those in a user's files."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from pyoxigraph import BlankNode, Triple

from scholarcat.base.errors import InputError
from scholarcat.base.files import bundled, display_name
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.shapes import UNNAMED, Shapes, path_text
from scholarcat.validation.terms import Term, plain, short, triples_of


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
            display_name(path): Shapes(_scoped_triples(path, number))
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
        if not plain(node).startswith((UNNAMED, "_:")):
            return f"in {short(node)}, "
        path = self.shapes.value(node, "sh:path")
        if path is None or isinstance(path, BlankNode):
            return ""
        return f"in the shape for {path_text(self.shapes, path)}, "


def _scoped_triples(path: Path, number: int) -> Iterator[Triple]:
    """Blank nodes of different files are different nodes, whatever their labels."""
    for triple in triples_of(read_as_turtle(path)):
        subject, value = triple.subject, triple.object
        yield Triple(
            BlankNode(f"{number}-{subject.value}") if isinstance(subject, BlankNode) else subject,
            triple.predicate,
            BlankNode(f"{number}-{value.value}") if isinstance(value, BlankNode) else value,
        )


def _no_targets(shapes: Shapes) -> str:
    problem = "no active shape has a target such as sh:targetClass, so nothing would be checked"
    if "owl:imports" in shapes.predicates:
        return f"{problem}; owl:imports is not followed, so name each file with --shapes"
    return problem
