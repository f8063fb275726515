"""Building a release from the ledger, and switching to it once it is whole."""

import errno
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec import msgpack
from zlib_ng import zlib_ng as zlib

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.ledger.ledger import Held, Ledger, Stored
from scholarcat.ledger.published import Published
from scholarcat.ledger.removal import PURGE_NOTE, scrub
from scholarcat.model.findings import Code, Finding
from scholarcat.pipeline.local.memo import Memory
from scholarcat.pipeline.local.run import Outcome, Run, start_run
from scholarcat.pipeline.mapping import Entry, carrying_a_text, map_pieces
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.pipeline.workers import batches, code_digest
from scholarcat.release.contents import Contents
from scholarcat.release.files import is_intact
from scholarcat.release.reader import Release, check_store_path, refuse_newer_format
from scholarcat.release.write.assembly import assemble, require_content, seal, start_draft
from scholarcat.release.write.redirects import Retirement
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.reading import Piece
from scholarcat.workspace import dating, switching
from scholarcat.workspace.correction_targets import settle_targets
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.kept_corrections import keep_corrections, restore_corrections
from scholarcat.workspace.publishing import (
    ROLLBACK_NOTE,
    note_obeyed,
    remaining_records,
    withdrawn_from,
)
from scholarcat.workspace.recipe import (
    build_options,
    drop_other_indexes,
    inputs_digest,
    keep_identity,
    keep_shapes,
    kept_identity,
    kept_shapes,
    recipe_digest,
    release_options,
)

_MAPPED: msgpack.Decoder[Entry | Finding] = msgpack.Decoder(Entry | Finding)
_UNPACKED_PER_BYTE = 4


def feed(
    run: Run, ledger: Ledger, records: Iterable[Held], contents: Contents, previous: Contents | None
) -> int:
    """Give the number of records that had to be mapped."""
    waiting: deque[Held] = deque()
    carriers = set(ledger.carriers_of_removed_texts())

    def take(held: Held, mapped: Entry | Finding, packed: bytes) -> None:
        if held[:2] in carriers and isinstance(mapped, Entry):
            mapped = carrying_a_text(mapped)
        run.add([mapped])
        contents.add_input(*held, packed)

    def unmapped() -> Iterator[Stored]:
        for held in records:
            if packed := previous and previous.mapped(*held):
                take(held, _MAPPED.decode(zlib.decompress(packed)), packed)
            else:
                waiting.append(held)
                yield ledger.stored(held.source, held.id)

    count = 0
    work = batches(unmapped(), lambda stored: _UNPACKED_PER_BYTE * len(stored.body))
    for batch in run.workers.map(partial(_map_stored, run.options.mapping), work):
        for mapped in batch:
            take(waiting.popleft(), mapped, zlib.compress(msgpack.encode(mapped)))
        count += len(batch)
    return count


def place_in_ledger(id: str) -> str:
    return f"record {id} of the ledger"


def _map_stored(own: OwnMapping, batch: list[Stored]) -> list[Entry | Finding]:
    pieces = [Piece(place_in_ledger(one.id), one.unpacked()) for one in batch]
    return map_pieces(own, pieces)


_MOST_LOST = 0.25
# Why a record is set aside when its source or the curator has withdrawn it.
_WITHDRAWN = frozenset({Code.HIDDEN, Code.NOT_PUBLIC, Code.PLACEHOLDER, Code.RETIRED})


def is_withdrawn(outcome: Outcome) -> bool:
    """Whether all that a run has set aside was meant to go."""
    return all(one.code in _WITHDRAWN for one in outcome.findings.of_severity("error"))


def refuse_shrinkage(served: Contents, outcome: Outcome, ledger: Ledger) -> None:
    """Fail if over a quarter of the resources would go, though nobody has withdrawn them."""
    errors = {(one.source, one.record): one for one in outcome.findings.of_severity("error")}
    if not errors:
        return
    lost = _lost(served, outcome, ledger, errors)
    total = sum(1 for _ in served.resource_iris())
    if len(lost) <= _MOST_LOST * total:
        return
    causes = list(filter(None, lost.values())) or list(errors.values())
    ((commonest, _count),) = Counter((one.code, one.field) for one in causes).most_common(1)
    example = next(one for one in causes if (one.code, one.field) == commonest)
    raise ScholarcatError(
        f"the build would unpublish {len(lost):,} of {total:,} resources, which nobody has "
        f"withdrawn. The commonest cause, as for {example.record}: {example.message} "
        "Mend that, or pass --allow-withdrawals to publish the rest"
    )


def _lost(
    served: Contents, outcome: Outcome, ledger: Ledger, errors: dict[tuple[str, str], Finding]
) -> dict[str, Finding | None]:
    """The resources whose records are held but not published, with the reason if one is known."""
    unpublished = {held[:2] for held in ledger.current()}
    kept = {record[:2] for record in outcome.graph.inputs()}
    unpublished -= kept
    lost, accounted = {}, set()
    for source, id, iri in served.published():
        error = errors.get((source, id))
        if (source, id) in kept or (error and error.code in _WITHDRAWN):
            accounted.add(iri)
        elif (source, id) in unpublished:
            lost[iri] = error
    return {iri: error for iri, error in lost.items() if iri not in accounted}


class Built(NamedTuple):
    release: str
    is_switched: bool
    """False if the current release was up to date."""
    is_new: bool = False
    mapped: int = 0
    validated: int = 0
    damaged: tuple[str, ...] = ()
    """The earlier releases that would have been used, but for their checksums."""


def build(
    workspace: Workspace,
    *,
    jobs: int | None = None,
    full: bool = False,
    purging: bool = False,
    allow_withdrawals: bool = False,
    progress: Progress = no_progress,
    on_outcome: Callable[[Outcome], None] = lambda _: None,
) -> Built:
    """Bring the current release up to date. `on_outcome` sees the run's counts and findings.

    If that fails, what was withdrawn still leaves the current release.
    """
    check_store_path(workspace.path)
    with workspace.writing(), workspace.ledger() as ledger, _explaining_full_disk(workspace.path):
        latest = _latest(workspace.path)
        switching.clear_leftovers(workspace.path)
        intact = [path for path in latest if is_intact(path)]
        builder = _Builder(workspace, ledger, intact, progress, purging)
        failure = None
        settle_targets(workspace)
        if intact and intact[0].name == switching.current_name(workspace.path):
            dating.catch_up(ledger, Release(intact[0]))
        try:
            options = release_options(workspace, jobs)
            inputs = inputs_digest(ledger, options)
            built = None if full else _up_to_date(workspace.path, intact, inputs)
            built = built or builder.from_ledger(
                options, inputs, on_outcome, full=full, is_guarded=not allow_withdrawals
            )
            drop_other_indexes(workspace, options.identity)
        except ScholarcatError as error:
            if not (built := builder.without_withdrawn(jobs)):
                raise
            failure = error
        if built.is_switched:
            dating.switch(workspace.path, ledger, built.release, next(iter(intact), None))
        ledger.set_note(ROLLBACK_NOTE, None)
        switching.prune(workspace.path, workspace.config.build.keep_releases)
    if failure and not purging:
        raise type(failure)(
            f"{failure}. Meanwhile release {built.release} is current: it is release "
            f"{intact[0].name} without what has been withdrawn since"
        )
    return built._replace(damaged=tuple(path.name for path in latest if path not in intact))


@contextmanager
def _explaining_full_disk(workspace: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ScholarcatError(
            f"cannot write a release in {display_name(workspace)} ({error.strerror}); "
            "check the free space"
        ) from None


def _latest(workspace: Path) -> list[Path]:
    """The current release, and the newest: another after a rollback or a crash before a switch."""
    current, names = switching.current_name(workspace), switching.release_names(workspace)
    wanted = dict.fromkeys([name for name in names if name == current] + names[-1:])
    paths = [workspace / switching.RELEASES / name for name in wanted]
    for path in paths:
        refuse_newer_format(path)
    return paths


def _up_to_date(workspace: Path, intact: list[Path], inputs: str) -> Built | None:
    """Only the newest release can be: an older one knows nothing of the IRIs published since."""
    newest = switching.release_names(workspace)[-1:]
    for path in intact:
        if path.name in newest and Release(path).manifest.inputs == inputs:
            return Built(path.name, is_switched=path.name != switching.current_name(workspace))
    return None


@dataclass
class _Builder:
    """Makes and installs releases, but does not switch to them."""

    workspace: Workspace
    ledger: Ledger
    earlier: list[Path]
    """The intact ones of the current release and the newest. The first is the last good one."""
    progress: Progress
    purging: bool

    def from_ledger(
        self,
        options: Options,
        inputs: str,
        on_outcome: Callable[[Outcome], None],
        *,
        full: bool,
        is_guarded: bool,
    ) -> Built:
        with self._drafting(options, self.workspace.path) as draft:
            draft.keep_to_recipe(reuse=not full)
            outcome, mapped = draft.run_on(self.ledger.current(), draft.reusable)
            if is_guarded and draft.earlier:
                refuse_shrinkage(draft.earlier[0], outcome, self.ledger)
            # An empty release is right only when all that was published is withdrawn or hidden.
            is_wanted = options.corrections.of("hide") or is_withdrawn(outcome)
            if not self.purging and (not is_wanted or Published(self.ledger).is_empty()):
                require_content(outcome)
            name = self._install(draft, outcome, inputs)
            on_outcome(outcome)
        return Built(name, True, is_new=True, mapped=mapped, validated=outcome.validated)

    def without_withdrawn(self, jobs: int | None) -> Built | None:
        """Make the last good release again, from its own records and shapes, if any must go."""
        if not self.earlier:
            return None
        good = Release(self.earlier[0])
        with TemporaryDirectory(prefix="scholarcat-", dir=good.path.parent) as folder:
            corrections_from = self.workspace.path
            try:
                options = build_options(self.workspace, jobs)
            except InputError:
                # Without any corrections, all that they hide would be published.
                restore_corrections(self.workspace, good, corrections_from := Path(folder))
                options = build_options(self.workspace, jobs, corrections_from=corrections_from)
            records = remaining_records(good, self.ledger)
            have_left = {one[:2] for one in good.published()} - {one[:2] for one in records}
            if not (
                self.purging or have_left or withdrawn_from(good, self.ledger, options.corrections)
            ):
                return None
            # The user's triples may be what is at fault, and the user's shapes may count on them.
            shapes = () if options.triples else kept_shapes(good, folder)
            identity = kept_identity(good, self.workspace)
            options = replace(options, shapes=shapes, triples=(), identity=identity)
            with self._drafting(options, corrections_from) as draft:
                # Other code cannot read what the release has mapped, and takes the ledger's copies.
                is_readable = good.note("code") == code_digest().hex()
                outcome, _mapped = draft.run_on(records, good if is_readable else None)
                return Built(self._install(draft, outcome, inputs=""), True, is_new=True)

    @contextmanager
    def _drafting(self, options: Options, corrections_from: Path) -> Iterator["_Draft"]:
        folder = self.workspace.path / switching.RELEASES
        folder.mkdir(exist_ok=True)
        with start_run(options, self.progress, folder) as run:
            yield _Draft(run, self.ledger, self.earlier, corrections_from)

    def _install(self, draft: "_Draft", outcome: Outcome, inputs: str) -> str:
        draft.finish(outcome, inputs, purging=self.purging)
        settle_targets(self.workspace, outcome.corrections)
        return switching.install(self.workspace.path, draft.folder)


class _Draft:
    """A release in the making, in the run's temporary folder."""

    def __init__(
        self, run: Run, ledger: Ledger, earlier: list[Path], corrections_from: Path
    ) -> None:
        self._run = run
        self._ledger = ledger
        self._contents = start_draft(run)
        self.folder = self._contents.path
        self._contents.set_note("code", code_digest().hex())
        keep_shapes(self._contents, run.options)
        keep_identity(self._contents, run.options.identity)
        keep_corrections(self._contents, corrections_from)
        self.earlier = list(map(Contents, earlier))
        self.reusable: Contents | None = None

    def keep_to_recipe(self, *, reuse: bool) -> None:
        """All of it is made with the run's options, so it can share work with such releases."""
        recipe = recipe_digest(self._run.options)
        self._contents.set_note("recipe", recipe)
        fitting = (one for one in reversed(self.earlier) if one.note("recipe") == recipe)
        self.reusable = next(fitting, None) if reuse else None

    def run_on(self, records: Iterable[Held], mapped: Contents | None) -> tuple[Outcome, int]:
        """Also give the number of records that were not among those already mapped."""
        count = feed(self._run, self._ledger, records, self._contents, mapped)
        memory = Memory(self._contents.memo_path(), self.reusable)
        return self._run.finish(self._ledger.aliases(), memory), count

    def finish(self, outcome: Outcome, inputs: str, *, purging: bool) -> None:
        contents, options = self._contents, self._run.options
        note_obeyed(contents, options.corrections, outcome.findings.of_severity("warning"))
        assemble(self._run, outcome, contents, self.reusable, inputs)
        retirement = Retirement(self._ledger, contents, outcome.directory, options.base_iri)
        retirement.record(self.earlier, purging=purging)
        seal(contents)


def purge_derived(workspace: Workspace) -> None:
    """Replace all releases by one that is made from nothing but the ledger."""
    with workspace.ledger() as ledger:
        has_published = not Published(ledger).is_empty()
    if not has_published and not switching.release_names(workspace.path):
        switching.clear_leftovers(workspace.path)
        return
    build(workspace, full=True, purging=True)
    switching.refuse_unreachable(workspace.path)
    if held := switching.prune_patiently(workspace.path):
        raise ScholarcatError(
            f"release {', '.join(held)} still holds the erased records, and is being read; "
            "stop what reads it, and run `scholarcat build` to finish the purge"
        )


def finish_purge(workspace: Workspace) -> None:
    """Do what is left of a purge, also of one that was interrupted."""
    with workspace.writing():
        with workspace.ledger() as ledger:
            if not ledger.note(PURGE_NOTE):
                return
        purge_derived(workspace)
        with workspace.ledger() as ledger:
            scrub(ledger)
            ledger.set_note(PURGE_NOTE, None)
