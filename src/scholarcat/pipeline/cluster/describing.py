"""The stage that describes and validates the resources, and the catalogue that lists them."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from scholarcat.pipeline.checking import Check, CheckedBatch
from scholarcat.pipeline.cluster.lookup import Excerpt
from scholarcat.pipeline.cluster.task import Job, Receipt, Tables, Task
from scholarcat.pipeline.merging import MERGED
from scholarcat.pipeline.options import Options
from scholarcat.pipeline.workers import batches
from scholarcat.quality.score import MAXIMUM, Quality
from scholarcat.rdf.describe.catalog import describe_catalog, membership
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.nodes import Node, reachable

# A worker's threads share one validator, and pySHACL's is not made for that.
_VALIDATING = Lock()


def check_partition(refused: frozenset[str], task: Task, tables: Tables) -> None:
    directory = Excerpt((dossier for _, dossier in tables["answers"]), refused)
    catalog = _catalog(task.job.options, set(), float(MAXIMUM))
    shared: set[tuple[str, bytes]] = set()
    left_out: set[str] = set()
    for rows in batches(task.earlier("merging", "resources"), lambda row: len(row[1])):
        resources = [MERGED.decode(packed) for _, packed in rows]
        with _VALIDATING:
            batch = Check(_options(task.job), directory, {}, resources).run()
        _emit_batch(task, batch, catalog[0].iri)
        shared |= batch.shared
        left_out |= batch.left_out
    for iri, node in sorted(shared):
        task.emit("turtle", iri, node)
    for reference in sorted(directory.promised):
        task.emit("linked", reference)
    task.counts.update(("left out", node.iri) for node in catalog if node.iri in left_out)


def _emit_batch(task: Task, batch: CheckedBatch, catalog_iri: str) -> None:
    task.report(batch.findings)
    for one in batch.published:
        listing = membership(catalog_iri, one.unit.iri if one.is_listed else None, one.record)
        task.emit("turtle", one.unit.iri, one.unit.turtle + listing)
        task.counts.update({("resources",): 1, ("published",): len(one.inputs)})
    for reference in sorted(batch.refused):
        task.emit("refused", reference)
    task.counts["scored",] += batch.quality.resources
    task.counts.update({("missed", name): count for name, count in batch.quality.missed.items()})


def find_dangling(task: Task, tables: Tables) -> None:
    """Links that lead to a resource that was set aside call for another round."""
    refused = dict(tables["refused"])
    task.counts.update(("dangling", key) for key, _ in tables["linked"] if key in refused)


def quality_of(checked: Receipt) -> Quality:
    quality = Quality(checked.count("scored"))
    quality.missed.update({name: count for (name,), count in checked.counted("missed").items()})
    return quality


def emit_catalog(task: Task, checked: Receipt) -> None:
    quality = quality_of(checked)
    left_out = {iri for (iri,) in checked.counted("left out")}
    for node in _catalog(task.job.options, left_out, quality.mean() if quality.resources else None):
        task.emit("turtle", node.iri, node.turtle)


def _catalog(options: Options, left_out: set[str], score: float | None) -> list[Node]:
    context = Context(options.base_iri, Excerpt((), ()), left_out)
    return reachable(describe_catalog(options.catalog, context, score))


def _options(job: Job) -> Options:
    paths = tuple(Path(_holding(*file).name, file[0]) for file in job.shapes)
    return replace(job.options, shapes=paths, identity=job.identity())


@cache
def _holding(name: str, content: bytes) -> TemporaryDirectory[str]:
    """A folder with a copy of a file, which lasts as long as the process."""
    folder = TemporaryDirectory(prefix="scholarcat-")
    Path(folder.name, name).write_bytes(content)
    return folder
