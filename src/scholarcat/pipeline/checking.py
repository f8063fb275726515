"""The last pass: a batch of resources is described and validated, with the nodes it mentions."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import msgpack

from scholarcat.base.databases import read_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.identity.identified import identified
from scholarcat.identity.ours import open_ours
from scholarcat.model.findings import Code, Finding, Remark, Severity, excerpt
from scholarcat.pipeline.directory import BatchDirectory, DiskDirectory
from scholarcat.pipeline.mapping import unforeseen
from scholarcat.pipeline.merging import MERGED, Merged
from scholarcat.pipeline.options import Options
from scholarcat.pipeline.tracing import Trace, TracingContext
from scholarcat.quality.score import (
    INDICATORS,
    MAXIMUM,
    Indicator,
    Quality,
    missed_indicators,
    score,
)
from scholarcat.rdf.describe.catalog import describe_catalog, with_members
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.describe.resource import Description, describe
from scholarcat.rdf.formats import triples_in, turtle_document
from scholarcat.rdf.minting import relative
from scholarcat.rdf.nodes import Node, Unit, reachable
from scholarcat.validation.results import Result
from scholarcat.validation.validator import Validator, own_validator, user_validator

Results: TypeAlias = Mapping[str, list[Result]]
"""By focus node."""


@dataclass(frozen=True)
class Setup:
    options: Options
    directory: Path
    is_tracing: bool
    """Whether a later build is to recall the resources."""
    known_results: Results
    """What the shapes that need the whole graph have found in it."""
    refused: frozenset[str] = frozenset()
    """Resources that were set aside, though a link or another version had counted on them."""


class Published(NamedTuple):
    unit: Unit
    is_listed: bool
    record: str | None
    inputs: list[tuple[str, str]]
    """The source and the id of each record that was read for it."""
    inferences: bytes | None
    missed: bytes
    """The places in `INDICATORS` of those that it does not meet."""
    findings: list[Finding]
    trace: Trace | None
    """Only if the shapes had nothing to say of it."""


@dataclass
class CheckedBatch:
    size: int
    published: list[Published] = field(default_factory=list)
    shared: set[tuple[str, bytes]] = field(default_factory=set)
    """Each shared node that the published resources mention: its IRI and its Turtle."""
    findings: list[Finding] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    linked: set[str] = field(default_factory=set)
    """The resources that were set aside, and those that were taken to be published."""
    quality: Quality = field(default_factory=Quality)
    validated: int = 0

    def publish(self, resource: Published) -> None:
        self.published.append(resource)
        self.findings += resource.findings
        if resource.is_listed:
            self.quality.count([INDICATORS[place] for place in resource.missed])


def check_resources(setup: Setup, packed: list[bytes]) -> CheckedBatch:
    if not packed:
        return CheckedBatch(0)
    resources = list(map(MERGED.decode, packed))
    with closing(read_database(setup.directory)) as database:
        directory = DiskDirectory(database, setup.refused)
        directory.look_ahead([merged.resource for merged in resources])
        known, is_tracing = setup.known_results, setup.is_tracing
        return Check(setup.options, directory, known, resources, is_tracing=is_tracing).run()


class _Candidate(NamedTuple):
    merged: Merged
    description: Description
    missed: list[Indicator]
    trace: Trace | None


class Check:
    def __init__(
        self,
        options: Options,
        directory: BatchDirectory,
        known_results: Results,
        resources: list[Merged],
        *,
        is_tracing: bool = False,
    ) -> None:
        self._options = options
        self._directory = directory
        self._surroundings = TracingContext if is_tracing else Context
        self._known_results = known_results
        self._resources = resources
        self._batch = CheckedBatch(len(resources))
        self._shared: set[Node] = set()
        self._bereft: set[str] = set()
        """The resources that have lost a node to the shapes, and "" for the catalogue."""

    def run(self) -> CheckedBatch:
        options = self._options
        # A resource is judged only once the nodes that it can do without are gone.
        while True:
            context = self._surroundings(options.base_iri, self._directory, self._batch.left_out)
            # The catalogue's score is not known yet, and any one has the same shape.
            catalog = reachable(describe_catalog(options.catalog, context, float(MAXIMUM)))
            candidates = self._describe(context)
            try:
                results = self._validate(catalog, candidates)
            except SyntaxError:
                if not self._set_aside_unparsable(candidates):
                    raise
                continue
            if not results or not self._leave_out(catalog, candidates, results):
                break
        self._batch.validated = len(candidates)
        self._batch.findings += judge_unowned(on_catalog := results_on(catalog, results))
        # A build that recalled them all would never look at the catalogue.
        if on_catalog or "" in self._bereft:
            candidates = [one._replace(trace=None) for one in candidates]
        for candidate in candidates:
            self._conclude(candidate, results_on(self._judged(candidate, results), results))
        self._batch.linked = self._directory.promised
        self._batch.shared = {(node.iri, node.turtle) for node in self._shared}
        return self._batch

    def _describe(self, context: Context) -> list[_Candidate]:
        candidates = []
        directory, ours = self._directory, open_ours(self._options.identity)
        for merged in self._resources:
            resource = self._options.catalog.with_default_theme(merged.resource)
            missed = missed_indicators(resource)
            try:
                joins = directory.joins(resource.ids[0])
                known = identified(resource, merged.matches, joins, ours, context.directory.main)
                description = describe(known, context, score(missed))
            except sqlite3.Error:
                raise
            except Exception as error:
                self._set_aside(merged, unforeseen(error))
                continue
            trace = (
                context.trace(description.shared) if isinstance(context, TracingContext) else None
            )
            candidates.append(_Candidate(merged, description, missed, trace))
        self._resources = [candidate.merged for candidate in candidates]
        return candidates

    def _set_aside_unparsable(self, candidates: list[_Candidate]) -> bool:
        """A mapper that skips the cleaners can give what is no IRI. Tell if any did."""
        self._resources = []
        for merged, description, *_ in candidates:
            try:
                list(triples_in(b"".join(_blocks([description]))))
                self._resources.append(merged)
            except SyntaxError as error:
                self._set_aside(merged, unforeseen(error))
        return len(self._resources) < len(candidates)

    def _judged(self, candidate: _Candidate, results: Results) -> list[Node]:
        """A landing page can be another resource, and that one answers for itself."""
        if not results:
            return []
        base_iri, description = self._options.base_iri, candidate.description
        return description.own + [
            node
            for node in description.shared
            if node.iri in results and not self._directory.is_resource(relative(node.iri, base_iri))
        ]

    def _set_aside(self, merged: Merged, reason: Remark) -> None:
        work = merged.resource.ids[0]
        self._batch.refused.add(work)
        self._batch.findings += (one.set_aside(reason, work) for one in merged.inputs)

    def _validate(self, catalog: list[Node], candidates: list[_Candidate]) -> Results:
        results: dict[str, list[Result]] = defaultdict(list)
        descriptions = [candidate.description for candidate in candidates]
        members = ((one.iri, one.record) for one in descriptions if one.is_listed)
        blocks = [with_members(catalog[0], members), *_blocks(descriptions, catalog[1:])]
        turtle = turtle_document(blocks)
        for validator in local_validators(self._options):
            for result in validator.check(turtle):
                results[result.focus].append(result)
        for focus, known in self._known_results.items():
            results[focus] += known
        return results

    def _leave_out(
        self, catalog: list[Node], candidates: list[_Candidate], results: Results
    ) -> bool:
        """Drop the violating nodes that resources can do without. Tell if there were any."""
        before = len(self._batch.left_out)
        owners = [
            (None, catalog),
            *((one.merged.resource, self._judged(one, results)) for one in candidates),
        ]
        for resource, nodes in owners:
            dispensable = [node for node in nodes if node.is_dispensable]
            for result in filter(is_violation, results_on(dispensable, results)):
                self._batch.left_out.add(result.focus)
                self._bereft.add(resource.ids[0] if resource else "")
                remark = left_out(result)
                self._batch.findings.append(
                    resource.finding(remark) if resource else remark.about("", result.focus)
                )
        return len(self._batch.left_out) > before

    def _conclude(self, candidate: _Candidate, results: list[Result]) -> None:
        merged, description, missed, trace = candidate
        if violations := list(filter(is_violation, results)):
            self._set_aside(merged, refusal(description.iri, violations))
            return
        remarks = [*description.remarks, *(advice(description.iri, one) for one in results)]
        self._shared.update(description.shared)
        published = Published(
            description.unit,
            description.is_listed,
            description.record,
            [(one.source, one.id) for one in merged.inputs],
            msgpack.encode(description.inferences) if description.inferences else None,
            bytes(map(INDICATORS.index, missed)),
            list(map(merged.resource.finding, remarks)),
            None if results or merged.resource.ids[0] in self._bereft else trace,
        )
        self._batch.publish(published)


def _blocks(descriptions: list[Description], others: Iterable[Node] = ()) -> list[bytes]:
    shared = dict.fromkeys(chain(others, *(one.shared for one in descriptions)))
    return [*(one.unit.turtle for one in descriptions), *(node.turtle for node in shared)]


# Which shapes run on each batch, and which on the whole graph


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


# Their results as findings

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
