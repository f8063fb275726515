"""Checking a graph against shapes, with either engine."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from scholarcat.base.errors import InputError
from scholarcat.validation import locality, shapes_files
from scholarcat.validation.lexical_forms import as_stated, with_datatype_patterns
from scholarcat.validation.results import Breach, EngineError, Result, in_words
from scholarcat.validation.shapes import Shapes, suits_fast_engine
from scholarcat.validation.shapes_files import ShapesFiles, own_shapes

FAST, REFERENCE = "shacl", "pyshacl"


class _Engine(Protocol):
    name: str

    def breaches(self, turtle: str) -> list[Breach]: ...


class Validator:
    """A shapes graph, compiled once for any number of checks."""

    def __init__(self, shapes: Shapes, engine: str, name: str) -> None:
        self.shapes = shapes
        self.name = name
        """Where the shapes came from."""
        self._engine = _compile(shapes, engine)

    @property
    def engine(self) -> str:
        """The engine that does the work, which is pySHACL where the fast one would not do."""
        return self._engine.name

    @cached_property
    def is_local(self) -> bool:
        """Whether checking batches of resources finds all that checking the whole graph does."""
        return locality.is_local(self.shapes)

    def check(self, turtle: str) -> list[Result]:
        """What is wrong with a graph, in order and without repeats."""
        return sorted({in_words(self.shapes, breach) for breach in self.breaches(turtle)})

    def breaches(self, turtle: str) -> set[Breach]:
        return {as_stated(self.shapes, breach) for breach in self._run(turtle)}

    def _run(self, turtle: str) -> list[Breach]:
        if self.engine == FAST:
            with suppress(EngineError):
                return self._engine.breaches(turtle)
        try:
            return self._reference.breaches(turtle)
        except EngineError as error:
            raise InputError(f"{self.name}: the shapes cannot be applied: {error}") from None

    @cached_property
    def _reference(self) -> _Engine:
        return self._engine if self.engine == REFERENCE else _compile(self.shapes, REFERENCE)


def check_engine(name: str | None) -> str:
    """The engine to use: the one that is named, else the fast one where it is installed."""
    if name is None:
        return FAST if find_spec(FAST) else REFERENCE
    if name.lower() not in (FAST, REFERENCE):
        raise InputError(f"unknown validator {name!r}; choose {FAST} or {REFERENCE}")
    if not find_spec(name.lower()):
        raise InputError(f"the validator {name} is not installed here; leave out --validator")
    return name.lower()


def own_validator(engine: str | None = None) -> Validator:
    return _own_validator(check_engine(engine))


def user_validator(paths: Sequence[Path], engine: str | None = None) -> Validator:
    """A validator with only the shapes in these files."""
    engine = check_engine(engine)
    files = ShapesFiles(paths)
    for node, fault in shapes_files.faults(files.shapes, _syntax_validator().breaches):
        raise files.error(node, fault)
    return Validator(files.shapes, engine, files.name)


@cache
def _own_validator(engine: str) -> Validator:
    return Validator(own_shapes(), engine, "scholarcat's shapes")


@cache
def _syntax_validator() -> Validator:
    return Validator(shapes_files.shapes_for_shapes(), check_engine(None), "SHACL's syntax rules")


def _compile(shapes: Shapes, engine: str) -> _Engine:
    shapes = with_datatype_patterns(shapes)
    # Imported late: one engine may be missing, and the other takes half a second to load.
    if engine == FAST and suits_fast_engine(shapes):
        from scholarcat.validation.fast_engine import FastEngine

        # It refuses some shapes that pySHACL can apply, such as a pattern that looks ahead.
        with suppress(EngineError):
            return FastEngine(shapes)
    from scholarcat.validation.reference_engine import ReferenceEngine

    return ReferenceEngine(shapes)
