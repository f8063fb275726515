"""The stages from files to merged resources: map, choose among versions, merge."""

from collections import Counter
from collections.abc import Iterator

from msgspec import msgpack

from scholarcat.model.findings import Finding
from scholarcat.model.resource import Award
from scholarcat.pipeline.cluster.aliases import emit_pair
from scholarcat.pipeline.cluster.inputs import Listed
from scholarcat.pipeline.cluster.lookup import ask
from scholarcat.pipeline.cluster.task import Tables, Task, grouped
from scholarcat.pipeline.mapping import Current, Entry, map_pieces, newest_versions
from scholarcat.pipeline.merging import Input, MergedBatch, merge_groups
from scholarcat.sources.reading import Piece, read_file
from scholarcat.sources.source import RetiredId

_ENTRY = msgpack.Decoder(Entry)
_CURRENT = msgpack.Decoder(Current)
_RETIRED_ID = msgpack.Decoder(RetiredId)


def map_file(task: Task, listed: Listed) -> None:
    options = task.job.options
    with listed.location.fetched() as path:
        for piece in read_file(path, listed.file, options.portal):
            if isinstance(piece, Piece):
                for found in map_pieces(options.mapping, [piece]):
                    _emit_mapped(task, found)
            elif isinstance(piece, Finding):
                task.report([piece])
            else:
                task.emit("retired", f"{piece.source} {piece.id}", piece)
                task.counts["bytes",] += 2 * len(piece.iri)


def _emit_mapped(task: Task, found: Entry | Finding) -> None:
    task.counts["read",] += 1
    if isinstance(found, Finding):
        task.report([found])
    else:
        task.emit("entries", f"{found.source} {found.id}", found)
        task.counts["bytes",] += len(found.mapped)


def choose_versions(task: Task, tables: Tables) -> None:
    """Takes rows by source and id."""
    retired = dict(_retired_ids(task, tables))
    for key, packed in grouped(tables["entries"]):
        entries = sorted(map(_ENTRY.decode, packed), key=lambda entry: entry.place)
        if key in retired:
            reason = retired[key].reason()
            task.report(Input(one.source, one.id, one.place).set_aside(reason) for one in entries)
            continue
        entries.sort(key=lambda entry: entry.precedence, reverse=True)
        entries.sort(key=lambda entry: entry.lineage)
        for current in newest_versions(entries):
            task.emit("current", current.key, current)


def _retired_ids(task: Task, tables: Tables) -> Iterator[tuple[str, RetiredId]]:
    for key, packed in grouped(tables["retired"]):
        listed = sorted(set(map(_RETIRED_ID.decode, packed)), key=lambda one: one.successor or "")
        for old, new in ((one.iri, one.successor) for one in listed):
            if new:
                task.emit("merged", old, (old, new))
                emit_pair(task, old, new)
        yield key, listed[-1]


def merge_records(task: Task, tables: Tables) -> None:
    """Takes rows by the key of their group. The resources stay in this partition."""
    if not (rows := tables["current"]):
        return
    groups = [list(map(_CURRENT.decode, packed)) for _, packed in grouped(rows)]
    batch = merge_groups(task.job.options.corrections, task.job.identity(), groups)
    task.report(batch.findings)
    for reference, packed in batch.resources:
        task.emit("resources", reference, packed)
        task.emit("held", reference, reference.encode())
    # A row with this key comes back to this partition.
    ask(task, batch.resources, address=min((key for key, _ in rows), key=len))
    _emit_facts(task, batch)
    task.counts["published",] += batch.supplements
    task.counts.update(_named("filled", batch.filled) | _named("unknown", batch.unknown_fields))


def _emit_facts(task: Task, batch: MergedBatch) -> None:
    for claim in batch.claims:
        reference, kind, packed, _votes = claim
        # A grant's reference follows its funder's, so it is settled where that one is.
        key = msgpack.decode(packed, type=Award).funder if kind == "Award" else reference
        task.emit("claims", key, claim)
    for tie in sorted(batch.ties):
        task.emit("ties", tie[0], tie)
        emit_pair(task, *tie[:2])
    for pair in sorted(batch.organisations.alike):
        task.emit("alike", pair[0], pair)
        emit_pair(task, *pair)
    for paper in batch.orkg_papers:
        task.emit("orkg", paper[0], paper)


def _named(name: str, counts: Counter[tuple[str, str]]) -> dict[tuple[str, ...], int]:
    return {(name, *key): count for key, count in counts.items()}
