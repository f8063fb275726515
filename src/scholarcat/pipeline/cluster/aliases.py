"""Resolving aliases without gathering them.

What an alias leads to depends only on the references that it is tied to, however indirectly. So
each such component is brought to one partition, and the directory of a local run is built there.
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import msgpack

from scholarcat.base.databases import read_database
from scholarcat.identity.organisations import Sightings
from scholarcat.pipeline.cluster.lookup import emit_dossiers
from scholarcat.pipeline.cluster.task import Tables, Task, grouped
from scholarcat.pipeline.directory import DirectoryWriter, DiskDirectory
from scholarcat.pipeline.merging import MergedBatch

FACTS = "alike claims held merged orkg ties"
"""The tables that the directory is made from."""


def emit_pair(task: Task, one: str, other: str) -> None:
    task.emit("pairs", one, other.encode())
    task.emit("pairs", other, one.encode())


def join_components(task: Task, tables: Tables) -> None:
    """One round of CCF (Kardes et al., 2014): all neighbours are tied to the least of them.

    When a round moves no tie, each reference is tied to the least of its component.
    """
    pairs: set[tuple[str, str]] = set()
    for reference, packed in grouped(tables["pairs"]):
        least, *others = sorted({one.decode() for one in packed})
        if least < reference:
            task.emit("roots", reference, least.encode())
            pairs.update((one, least) for one in (reference, *others))
            task.counts["moved",] += len(others)
    for pair in sorted(pairs):
        emit_pair(task, *pair)


def key_by_component(task: Task, tables: Tables) -> None:
    roots = {reference: root.decode() for reference, root in tables["roots"]}
    for table in FACTS.split():
        for reference, fact in tables[table]:
            task.emit(table, roots.get(reference, reference), fact)


def resolve_components(task: Task, tables: Tables) -> None:
    facts = {
        table: [tuple(msgpack.decode(fact)) for _, fact in tables[table]]
        for table in ("alike", "claims", "merged", "orkg", "ties")
    }
    batch = MergedBatch(
        resources=[(reference.decode(), b"") for _, reference in tables["held"]],
        claims=facts["claims"],
        ties=set(facts["ties"]),
        orkg_papers=facts["orkg"],
        organisations=Sightings(alike=set(facts["alike"])),
    )
    with TemporaryDirectory(prefix="scholarcat-") as folder:
        path = Path(folder, "directory.sqlite")
        with closing(DirectoryWriter(path)) as writer:
            writer.add(batch)
            task.report(writer.finish(sorted(facts["merged"]), task.job.options.corrections, set()))
        with closing(read_database(path)) as database:
            emit_dossiers(task, DiskDirectory(database))
