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
from scholarcat.workspace.kept import (
    keep,
    kept_corrections,
    kept_identity,
    kept_shapes,
    written_corrections,
)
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
    recipe_digest,
    release_options,
)

_MAPPED: msgpack.Decoder[Entry | Finding] = msgpack.Decoder(Entry | Finding)
_UNPACKED_PER_BYTE = 4


def _feed(
    run: Run, ledger: Ledger, records: Iterable[Held], draft: Contents, previous: Contents | None
) -> int:
    """Give the number of records that had to be mapped, as `previous` does not have them."""
    waiting: deque[Held] = deque()
    carriers = set(ledger.carriers_of_removed_texts())

    def take(held: Held, packed: bytes) -> None:
        mapped = _MAPPED.decode(zlib.decompress(packed))
        if held[:2] in carriers and isinstance(mapped, Entry):
            mapped = carrying_a_text(mapped)
        run.add([mapped])
        draft.add_input(*held, packed)

    def unmapped() -> Iterator[Stored]:
        for held in records:
            if packed := previous and previous.mapped(*held):
                take(held, packed)
            else:
                waiting.append(held)
                yield ledger.stored(held.source, held.id)

    count = 0
    work = batches(unmapped(), lambda stored: _UNPACKED_PER_BYTE * len(stored.body))
    for batch in run.workers.map(partial(_map_stored, run.options.mapping), work):
        for packed in batch:
            take(waiting.popleft(), packed)
        count += len(batch)
    return count


def place_in_ledger(id: str) -> str:
    return f"record {id} of the ledger"


def _map_stored(own: OwnMapping, batch: list[Stored]) -> list[bytes]:
    pieces = [Piece(place_in_ledger(one.id), one.unpacked()) for one in batch]
    return [zlib.compress(msgpack.encode(mapped)) for mapped in map_pieces(own, pieces)]


_MOST_LOST = 0.25
# Why a record is set aside when its source or the curator has withdrawn it.
_WITHDRAWN = frozenset({Code.HIDDEN, Code.NOT_PUBLIC, Code.PLACEHOLDER, Code.RETIRED})


def _is_withdrawn(outcome: Outcome) -> bool:
    """Whether all that a run has set aside was meant to go."""
    return all(one.code in _WITHDRAWN for one in outcome.findings.of_severity("error"))


def _refuse_shrinkage(served: Contents, outcome: Outcome, ledger: Ledger) -> None:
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
    held = {one[:2] for one in ledger.current()}
    kept = {record[:2] for record in outcome.graph.inputs()}
    lost, accounted = {}, set()
    for source, id, iri in served.published():
        error = errors.get((source, id))
        if (source, id) in kept or (error and error.code in _WITHDRAWN):
            accounted.add(iri)
        elif (source, id) in held:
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
        builder = _Builder(workspace, ledger, list(map(Contents, intact)), progress, purging)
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
    earlier: list[Contents]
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
        recipe = recipe_digest(options)
        alike = (one for one in reversed(self.earlier) if one.note("recipe") == recipe)
        reusable = None if full else next(alike, None)
        with self._drafting(options, written_corrections(self.workspace)) as (run, draft):
            draft.set_note("recipe", recipe)
            mapped = _feed(run, self.ledger, self.ledger.current(), draft, reusable)
            outcome = run.finish(self.ledger.aliases(), Memory(draft.memo_path(), reusable))
            if is_guarded and self.earlier:
                _refuse_shrinkage(self.earlier[0], outcome, self.ledger)
            # An empty release is right only when all that was published is withdrawn or hidden.
            is_wanted = options.corrections.of("hide") or _is_withdrawn(outcome)
            if not self.purging and (not is_wanted or Published(self.ledger).is_empty()):
                require_content(outcome)
            name = self._install(run, outcome, draft, reusable, inputs)
            on_outcome(outcome)
        return Built(name, True, is_new=True, mapped=mapped, validated=outcome.validated)

    def without_withdrawn(self, jobs: int | None) -> Built | None:
        """Make the last good release again, from its own records and shapes, if any must go."""
        if not self.earlier:
            return None
        good = Release(self.earlier[0].path)
        try:
            options = build_options(self.workspace, jobs)
            corrections = written_corrections(self.workspace)
        except InputError:
            # Without any corrections, all that they hide would be published.
            corrections = kept_corrections(good, self.workspace)
            options = build_options(self.workspace, jobs, corrections)
        records = remaining_records(good, self.ledger)
        must_go = self.purging or {one[:2] for one in good.published()} - {o[:2] for o in records}
        if not (must_go or withdrawn_from(good, self.ledger, options.corrections)):
            return None
        with TemporaryDirectory(prefix="scholarcat-", dir=good.path.parent) as folder:
            # The user's triples may be what is at fault, and the user's shapes may count on them.
            shapes = () if options.triples else kept_shapes(good, folder)
            identity = kept_identity(good, self.workspace)
            options = replace(options, shapes=shapes, triples=(), identity=identity)
            with self._drafting(options, corrections) as (run, draft):
                # Other code cannot read what the release has mapped, and takes the ledger's copies.
                is_readable = good.note("code") == code_digest().hex()
                _feed(run, self.ledger, records, draft, good if is_readable else None)
                outcome = run.finish(self.ledger.aliases(), Memory(draft.memo_path(), None))
                return Built(self._install(run, outcome, draft, None, ""), True, is_new=True)

    @contextmanager
    def _drafting(self, options: Options, corrections: str) -> Iterator[tuple[Run, Contents]]:
        """A run, with a release in the making in its temporary folder."""
        folder = self.workspace.path / switching.RELEASES
        folder.mkdir(exist_ok=True)
        with start_run(options, self.progress, folder) as run:
            draft = start_draft(run)
            draft.set_note("code", code_digest().hex())
            keep(draft, options, corrections)
            yield run, draft

    def _install(
        self, run: Run, outcome: Outcome, draft: Contents, reusable: Contents | None, inputs: str
    ) -> str:
        note_obeyed(draft, run.options.corrections, outcome.findings.of_severity("warning"))
        assemble(run, outcome, draft, reusable, inputs)
        retirement = Retirement(self.ledger, draft, outcome.directory, run.options.base_iri)
        retirement.record(self.earlier, purging=self.purging)
        seal(draft)
        settle_targets(self.workspace, outcome.corrections)
        return switching.install(self.workspace.path, draft.path)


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
