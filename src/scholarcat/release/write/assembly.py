"""Putting a release's files together from the outcome of a run."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from pyoxigraph import NamedNode, RdfFormat, serialize

from scholarcat.base.errors import ScholarcatError
from scholarcat.pipeline.account import write_report
from scholarcat.pipeline.local.run import Outcome, Run, start_run
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Contents
from scholarcat.release.files import write_inventory
from scholarcat.release.public_report import write_attributions, write_dashboard
from scholarcat.release.reader import MANIFEST, REPORT, Manifest, Release, check_store_path
from scholarcat.release.write.downloads import write_downloads
from scholarcat.release.write.redirects import write_moves
from scholarcat.release.write.search_index import build_search_index
from scholarcat.release.write.store import making_store
from scholarcat.sources.reading import read_pieces

_LISTINGS = {
    term("dcat:dataset"): "INSERT OR IGNORE INTO member (iri) VALUES (?)",
    term("dcat:record"): "INSERT INTO listed VALUES (?)",
}


def start_draft(run: Run) -> Contents:
    """An empty release in the run's temporary folder."""
    folder = run.folder / "release"
    folder.mkdir()
    return run.stack.enter_context(closing(Contents.create(folder)))


def seal(contents: Contents) -> None:
    """End the writing of a draft."""
    contents.db.commit()
    # This fills the index's pages, and leaves no trace of a deleted row.
    contents.db.execute("VACUUM")
    contents.close()
    write_inventory(contents.path)


def assemble(
    run: Run, outcome: Outcome, contents: Contents, previous: Contents | None, inputs: str = ""
) -> None:
    """Write everything into the folder of `contents`, reusing what `previous` has."""
    graph, base_iri = outcome.graph, run.options.base_iri
    digest = write_downloads(graph.units(), contents, previous, run.workers, run.progress)
    # Loading the store is the peak of memory, and workers that start afresh are smaller.
    run.workers.close()
    run.progress("Loading the store", 0, None)
    with making_store(contents, previous):
        contents.db.executemany("INSERT INTO published VALUES (?, ?, ?)", graph.inputs())
        contents.add_inferred(graph.inferences(), outcome.directory.candidates(base_iri))
        write_moves(contents, outcome.directory, base_iri)
        index_catalogue(contents, graph.members())
        run.progress("Indexing for search", 0, None)
        ours = dict.fromkeys(map(outcome.directory.main, run.options.identity.institution.ids))
        build_search_index(contents, previous, ours, run.workers)
        run.workers.close()
        write_dashboard(contents, outcome)
        write_attributions(contents, run.credits(), outcome.findings)
        with (contents.path / REPORT).open("wb") as file:
            write_report(outcome, file)
        run.progress("Loading the store", 0, None)
    manifest = Manifest(
        digest=digest,
        built=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        base_iri=base_iri,
        title=run.options.catalog.title,
        resources=graph.resources,
        triples=sum(contents.triples_by_property().values()),
        inputs=inputs,
    )
    (contents.path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))


def index_catalogue(contents: Contents, known: Iterable[tuple[str, str | None]] = ()) -> None:
    """Part the catalogue's members from its other statements, and commit the index so far.

    The members that are `known` with their records need not be looked up.
    """
    db, own = contents.db, []
    db.executemany("INSERT OR IGNORE INTO member VALUES (?, ?)", known)
    db.execute("CREATE TEMP TABLE listed (record TEXT)")
    iri = contents.value("SELECT iri FROM units WHERE kind = 'catalog'")
    catalogue = NamedNode(iri)
    for quad in contents.units_in_turn([iri]):
        if quad.subject == catalogue and (listing := _LISTINGS.get(quad.predicate)):
            db.execute(listing, (getattr(quad.object, "value", ""),))
        elif quad.subject == catalogue:
            own.append(quad)
    statements = serialize(own, format=RdfFormat.N_TRIPLES)
    db.execute("INSERT INTO catalogue VALUES (?, ?)", (iri, statements))
    unknown = list(contents.column("SELECT record FROM listed EXCEPT SELECT record FROM member"))
    for quad in contents.statements(unknown):
        if quad.predicate == term("foaf:primaryTopic"):
            ends = [getattr(end, "value", "") for end in (quad.subject, quad.object)]
            db.execute("UPDATE member SET record = ? WHERE iri = ?", ends)
    db.execute("INSERT INTO usage SELECT 'subject', '', count(DISTINCT iri) FROM block")
    db.commit()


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
        contents = start_draft(run)
        assemble(run, outcome, contents, None)
        contents.db.commit()
        yield Release(contents.path), outcome
