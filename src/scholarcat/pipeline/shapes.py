"""Which shapes run on each batch and which on the whole graph, and their results as findings."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from scholarcat.base.errors import ScholarcatError
from scholarcat.model.findings import Code, Finding, Remark, Severity, excerpt
from scholarcat.pipeline.options import Options
from scholarcat.rdf.nodes import Node
from scholarcat.validation.results import Result
from scholarcat.validation.validator import Validator, own_validator, user_validator


@lru_cache(maxsize=1)
def _compiled(shapes: tuple[Path, ...], engine: str | None, _stamps: object) -> Validator:
    return user_validator(shapes, engine)


def _users(options: Options) -> Validator | None:
    if not options.shapes:
        return None
    # A program that calls us twice may have edited its shapes in between.
    stamps = tuple(path.stat().st_mtime_ns for path in options.shapes if path.exists())
    return _compiled(options.shapes, options.validator, stamps)


def local_validators(options: Options) -> list[Validator]:
    users = _users(options)
    return [
        own_validator(options.validator),
        *([users] if users and _is_local(users, options) else []),
    ]


def whole_graph_validator(options: Options) -> Validator | None:
    users = _users(options)
    return users if users and not _is_local(users, options) else None


def _is_local(users: Validator, options: Options) -> bool:
    """The user's own triples may supply what the user's shapes ask for, and no batch has them."""
    return users.is_local and not options.triples


Results: TypeAlias = Mapping[str, list[Result]]
"""By focus node."""

_QUOTED = 3


def is_violation(result: Result) -> bool:
    return result.severity == "violation"


def results_on(nodes: Iterable[Node], results: Results) -> list[Result]:
    iris = dict.fromkeys(node.iri for node in nodes if node.iri in results)
    return [result for iri in iris for result in results[iri]]


def _in_words(result: Result, resource: str = "") -> str:
    return result.message if result.focus == resource else f"<{result.focus}>: {result.message}"


def _remark(severity: Severity, code: Code, message: str, result: Result, resource: str) -> Remark:
    node = "" if result.focus == resource else result.focus
    value, literal = excerpt(result.value), excerpt(result.literal)
    return Remark(severity, code, result.path, message, value, result.properties, node, literal)


def refusal(resource: str, violations: list[Result]) -> Remark:
    """Why a resource is set aside."""
    reasons = list(dict.fromkeys(_in_words(one, resource).rstrip(".") for one in violations))
    more = f"; and {len(reasons) - _QUOTED} more" if len(reasons) > _QUOTED else ""
    message = f"it violates the shapes: {'; '.join(reasons[:_QUOTED])}{more}"
    return _remark("error", Code.VIOLATION, message, violations[0], resource)


def left_out(violation: Result) -> Remark:
    message = f"<{violation.focus}> is left out with the links to it: {violation.message}"
    return _remark("warning", Code.NODE_LEFT_OUT, message, violation, "")


def advice(resource: str, result: Result) -> Remark:
    """A result below the level of a violation, which costs nothing."""
    severity: Severity = "warning" if result.severity == "warning" else "info"
    return _remark(severity, Code.SHAPE_ADVICE, _in_words(result, resource), result, resource)


def judge_unowned(results: list[Result]) -> list[Finding]:
    """Deal with results on the catalogue, or on other nodes that no record brought in."""
    if violations := [_in_words(result) for result in results if is_violation(result)]:
        raise ScholarcatError(
            "the graph violates the shapes in a way that leaving out records cannot mend: "
            + " ".join(violations[:_QUOTED])
        )
    return [advice(result.focus, result).about("", result.focus) for result in results]
