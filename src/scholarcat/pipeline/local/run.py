"""The stages on one machine: read and map, merge, identify, then describe and validate."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scholarcat.base.databases import read_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.merge.corrections.shared_nodes import (
    needs_survey,
    with_addresses,
    with_aliases,
    with_sightings,
)
from scholarcat.model.findings import Finding
from scholarcat.pipeline.account import Account
from scholarcat.pipeline.checking import CheckedBatch, Setup, check_resources, whole_graph_validator
from scholarcat.pipeline.directory import DirectoryWriter, DiskDirectory
from scholarcat.pipeline.local.graph import Graph, Rounds
from scholarcat.pipeline.local.identifying import Identifying
from scholarcat.pipeline.local.memo import Memo, Memory
from scholarcat.pipeline.local.own_triples import fitted, read_triples
from scholarcat.pipeline.local.scratch import Findings, Scratch
from scholarcat.pipeline.mapping import Entry, map_pieces, piece_size
from scholarcat.pipeline.merging import MergedBatch, group_size, merge_groups
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.rdf.describe.catalog import describe_catalog
from scholarcat.rdf.describe.context import Context
from scholarcat.sources.reading import Piece, Read
from scholarcat.validation.validator import own_validator


@dataclass(kw_only=True)
class Outcome(Account):
    """What a run made. It is backed by files that last as long as the run's `with` block."""

    graph: Graph
    directory: DiskDirectory
    corrections: Corrections
    """With all the references that their nodes turned out to have."""
    validated: int = 0
    """How many resources were described and validated, and not recalled from an earlier build."""


@dataclass
class Run:
    options: Options
    progress: Progress
    folder: Path
    stack: ExitStack
    read: int = 0
    supplements: int = 0
    filled: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_fields: Counter[tuple[str, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        # Bad shapes or triples should stop the run before any work is done.
        self._whole_graph_validator = whole_graph_validator(self.options)
        self._triples = read_triples(self.options.triples, self.options.base_iri)
        self._corrections = self.options.corrections
        self._matched: set[Correction] = set()
        self._directory = self.folder / "directory.sqlite"
        self._scratch = self.stack.enter_context(closing(Scratch(self.folder / "scratch.sqlite")))
        self._findings = self.stack.enter_context(closing(Findings(self.folder / "found.sqlite")))
        self.workers = self.stack.enter_context(closing(Workers(self.options.jobs)))

    def add(self, records: list[Entry | Finding]) -> None:
        """Take mapped records, and the errors of those that could not be mapped."""
        self._scratch.add_entries(one for one in records if isinstance(one, Entry))
        self._findings.add(one for one in records if isinstance(one, Finding))
        self.read += len(records)
        self.progress("Reading records", self.read, None)

    def add_pieces(self, pieces: Iterable[Read]) -> None:
        batched = batches(self._noting_the_rest(pieces), piece_size)
        for records in self.workers.map(partial(map_pieces, self.options.mapping), batched):
            self.add(records)

    def _noting_the_rest(self, pieces: Iterable[Read]) -> Iterator[Piece]:
        for piece in pieces:
            if isinstance(piece, Piece):
                yield piece
            elif isinstance(piece, Finding):
                self._findings.add([piece])
            else:
                self._scratch.add_retired(piece)

    def finish(
        self, merged_upstream: Iterable[tuple[str, str]] = (), memory: Memory | None = None
    ) -> Outcome:
        """The stages that need all the records. Each leaves its result on disk for the next.

        `merged_upstream` pairs an id that its source has given up with its successor.
        """
        self._scratch.add_merged_ids(merged_upstream)
        self._findings.add(self._scratch.drop_retired())
        self._scratch.choose_versions(self._corrections.of("same"))
        if needs_survey(self._corrections):
            self._survey()
        resources = self._merge()
        return self._describe_until_valid(resources, memory)

    def credits(self) -> Iterator[tuple[str, str, str]]:
        return self._scratch.credits()

    def _merged_batches(self, *, is_survey: bool = False) -> Iterator[MergedBatch]:
        merge = partial(merge_groups, self._corrections, self.options.identity, is_survey=is_survey)
        return self.workers.map(merge, batches(self._scratch.groups(), group_size))

    def _survey(self) -> None:
        """Merge once beforehand: one work may give a person an id that hides them on another."""
        path = self.folder / "survey.sqlite"
        sightings: set[tuple[str, str]] = set()
        addresses: set[tuple[str, str]] = set()
        with closing(DirectoryWriter(path)) as directory:
            identifying = Identifying(directory)
            for batch in self._merged_batches(is_survey=True):
                directory.add(batch)
                identifying.add(batch)
                sightings |= batch.sightings
                addresses |= batch.addresses
                self.progress("Finding what corrections name", 0, None)
            self._corrections = with_sightings(self._corrections, sightings)
            directory.finish(self._scratch.merged_ids(), self._corrections, self._matched)
            if self._corrections.node_targets("rename", "hide"):
                self._matched |= identifying.run(self._corrections, self.workers)
        with closing(read_database(path)) as database:
            self._corrections = with_addresses(with_aliases(self._corrections, database), addresses)
        path.unlink()

    def _merge(self) -> int:
        """Make the resources, and the directory of what they share. Give their number."""
        resources, corrections, matched = 0, self._corrections, self._matched
        rules: set[str] = set()
        with closing(DirectoryWriter(self._directory)) as directory:
            identifying = Identifying(directory)
            for batch in self._merged_batches():
                self._scratch.add_resources(batch.resources)
                self._scratch.add_credits(batch.credits)
                directory.add(batch)
                identifying.add(batch)
                self._findings.add(batch.findings)
                self.unknown_fields += batch.unknown_fields
                self.filled += batch.filled
                matched |= batch.matched
                rules |= batch.rules
                self.supplements += batch.supplements
                resources += len(batch.resources)
                self.progress("Merging resources", resources, None)
            self._findings.add(directory.finish(self._scratch.merged_ids(), corrections, matched))
            self.progress("Identifying people and versions", 0, None)
            matched |= identifying.run(corrections, self.workers)
        self._findings.add(one.unmatched() for one in corrections.listed if one not in matched)
        self._findings.add(self.options.mapping.findings(rules))
        return resources

    def _describe_until_valid(self, total: int, memory: Memory | None) -> Outcome:
        """Leaving something out can call for another round."""
        mark = self._findings.mark()
        validator = self._whole_graph_validator
        rounds = Rounds(validator, self.options.base_iri) if validator else None
        setup = Setup(self.options, self._directory, memory is not None, {})
        while True:
            outcome, dangling = self._describe(setup, total, memory)
            if dangling:
                setup = replace(setup, refused=setup.refused | dangling)
            elif not rounds:
                return outcome
            else:
                self.progress("Validating the whole graph", 0, None)
                if (findings := rounds.conclude(outcome.graph)) is not None:
                    self._findings.add(findings)
                    return outcome
                setup = replace(setup, known_results=rounds.known)
            outcome.graph.close()
            self._findings.forget_since(mark)

    def _describe(
        self, setup: Setup, total: int, memory: Memory | None
    ) -> tuple[Outcome, set[str]]:
        """Give the outcome, and the references that its links lead to in vain."""
        base_iri = self.options.base_iri
        graph = self.stack.enter_context(closing(Graph(self.folder / "graph.sqlite", base_iri)))
        database = self.stack.enter_context(closing(read_database(self._directory)))
        directory = DiskDirectory(database)
        outcome = Outcome(
            graph=graph,
            directory=directory,
            corrections=self._corrections,
            findings=self._findings,
            read=self.read,
            published=self.supplements,
            unknown_fields=self.unknown_fields,
            filled=self.filled,
        )
        done = 0
        left_out, refused, linked = set[str](), set[str](), set[str]()
        for batch in self._checked(setup, memory, database, graph):
            graph.add(batch)
            self._findings.add(batch.findings)
            left_out |= batch.left_out
            refused |= batch.refused
            linked |= batch.linked
            outcome.validated += batch.validated
            outcome.quality.add(batch.quality)
            done += batch.size
            self.progress("Validating resources", done, total)
        outcome.resources = graph.resources
        outcome.published += graph.records
        context = Context(base_iri, directory, left_out)
        mean = outcome.quality.mean() if outcome.quality.resources else None
        graph.add_catalog(describe_catalog(self.options.catalog, context, mean))
        if self._triples:
            self._add_own_triples(graph, directory)
        return outcome, linked & refused

    def _checked(
        self, setup: Setup, memory: Memory | None, directory: sqlite3.Connection, graph: Graph
    ) -> Iterator[CheckedBatch]:
        """The caller adds each to the graph."""
        resources = self._scratch.resources()
        if not memory:
            work = batches((merged for _, merged in resources), len)
            yield from self.workers.map(partial(check_resources, setup), work)
            return
        with closing(Memo(memory, setup, DiskDirectory(directory, setup.refused))) as memo:
            yield from memo.check(resources, self.workers)
            memo.finish(graph.shared())

    def _add_own_triples(self, graph: Graph, directory: DiskDirectory) -> None:
        corrections, units = self._corrections, graph.units_of_records
        targets = (target for one in corrections.of("hide") for target in one.targets)
        hidden = {reference for target in targets for reference in corrections.references(target)}
        own, findings = fitted(
            self._triples, units(), self.options.base_iri, directory.main, hidden
        )
        self._findings.add(findings + own.check(units, own_validator(self.options.validator)))
        graph.own_triples = own


@contextmanager
def start_run(
    options: Options, progress: Progress = no_progress, parent: Path | None = None
) -> Iterator[Run]:
    """Begin a run whose temporary files are in `parent`, or in the system's folder for them."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="scholarcat-", dir=parent)))
        try:
            yield Run(options, progress, folder, stack)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise ScholarcatError(
                f"cannot write temporary files in {folder.parent} ({error}); check the free space"
            ) from None


@contextmanager
def run_pipeline(
    pieces: Iterable[Read], options: Options, progress: Progress = no_progress
) -> Iterator[Outcome]:
    with start_run(options, progress) as run:
        run.add_pieces(pieces)
        yield run.finish()
