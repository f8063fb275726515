"""Putting a release's files together from the outcome of a run."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from scholarcat.base.errors import ScholarcatError
from scholarcat.pipeline.account import write_report
from scholarcat.pipeline.local.run import Outcome, Run, start_run
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.release.attributions import write_attributions
from scholarcat.release.contents import Contents
from scholarcat.release.dashboard import write_dashboard
from scholarcat.release.reader import MANIFEST, REPORT, Manifest, Release, check_store_path
from scholarcat.release.write.downloads import write_downloads
from scholarcat.release.write.nodes import count_usage, index_dump
from scholarcat.release.write.search_index import build_search_index
from scholarcat.release.write.store import start_store
from scholarcat.sources.reading import read_pieces


def assemble(
    run: Run, outcome: Outcome, contents: Contents, previous: Contents | None, inputs: str = ""
) -> None:
    """Write everything into the folder of `contents`, reusing what `previous` has."""
    folder, graph = contents.folder, outcome.graph
    digest = write_downloads(graph, contents, previous, run.workers, run.progress)
    # Loading the store is the peak of memory, and the workers have nothing more to do.
    run.workers.close()
    with ThreadPoolExecutor(1) as threads:
        run.progress("Loading the store", 0, None)
        loading = start_store(contents, previous, threads)
        _write_beside_store(run, outcome, contents, previous)
        run.progress("Loading the store", 0, None)
        triples = loading.result()
    count_usage(folder)
    manifest = Manifest(
        digest=digest,
        built=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        base_iri=run.options.base_iri,
        title=run.options.catalog.title,
        resources=graph.resources,
        triples=triples,
        inputs=inputs,
    )
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))


def _write_beside_store(
    run: Run, outcome: Outcome, contents: Contents, previous: Contents | None
) -> None:
    """All that needs the downloads but not the store, whose load leaves a core free."""
    graph = outcome.graph
    contents.db.executemany("INSERT INTO published VALUES (?, ?, ?)", graph.inputs())
    contents.db.execute("CREATE INDEX published_by_record ON published (source, id)")
    contents.db.executemany("INSERT OR IGNORE INTO valid VALUES (?)", graph.valid_digests())
    contents.db.commit()
    run.progress("Indexing for search", 0, None)
    index_dump(contents.folder)
    build_search_index(contents, previous)
    write_dashboard(contents, outcome)
    write_attributions(contents, run.credits(), outcome.findings)
    with (contents.folder / REPORT).open("wb") as file:
        write_report(outcome, file)


def require_content(outcome: Outcome) -> None:
    if outcome.published:
        return
    first = next(iter(outcome.findings), None)
    cause = f"; {first.record}: {first.message}" if first else ""
    raise ScholarcatError(f"there is nothing to publish{cause}")


@contextmanager
def temporary_release(
    paths: list[Path], options: Options, progress: Progress = no_progress
) -> Iterator[tuple[Release, Outcome]]:
    """A release of the records in some files, which is deleted afterwards."""
    options = replace(options, catalog=replace(options.catalog, has_downloads=True))
    with start_run(options, progress) as run:
        check_store_path(run.folder.parent)
        run.add_pieces(read_pieces(paths, options.portal))
        outcome = run.finish()
        require_content(outcome)
        folder = run.folder / "release"
        folder.mkdir()
        with closing(Contents.create(folder)) as contents:
            assemble(run, outcome, contents, None)
        yield Release(folder), outcome
