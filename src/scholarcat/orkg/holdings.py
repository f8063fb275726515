"""Where the papers to export come from: a workspace's release, or files of records."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import RdfFormat, Store

from scholarcat.ledger.intake import identify
from scholarcat.ledger.ledger import Ledger
from scholarcat.model.resource import Record
from scholarcat.orkg.research_fields import openalex_field
from scholarcat.pipeline.local.run import Outcome, start_run
from scholarcat.pipeline.options import Options, Progress
from scholarcat.rdf.formats import TURTLE
from scholarcat.rdf.writing import write_graph
from scholarcat.release.contents import contents_of
from scholarcat.release.write.assembly import require_content
from scholarcat.sources.reading import Piece, Read, read_pieces, unpack
from scholarcat.values.dates import chronological
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import required_release

_OPENALEX = "openalex"


class Holdings(NamedTuple):
    store: Store
    base_iri: str
    openalex_field: Callable[[str], str | None]
    """The number of a resource's field, by the resource's IRI."""


@contextmanager
def holdings_of_workspace(workspace: Workspace, ledger: Ledger) -> Iterator[Holdings]:
    release = required_release(workspace.path)
    with contents_of(release) as contents:
        published = contents.db.execute("SELECT source, id, iri FROM published")
        works = _openalex_works(published)

    def field(iri: str) -> str | None:
        return _first(openalex_field(ledger.read(_OPENALEX, id)) for id in works.get(iri, ()))

    yield Holdings(Store.read_only(str(release.store_path)), release.manifest.base_iri, field)


@contextmanager
def holdings_of_files(
    paths: list[Path], options: Options, progress: Progress
) -> Iterator[tuple[Holdings, Outcome]]:
    fields = _FieldsSeen()
    with start_run(options, progress) as run:
        run.add_pieces(fields.note(read_pieces(paths, options.portal)))
        outcome = run.finish()
        run.workers.close()
        require_content(outcome)
        works = _openalex_works(outcome.graph.inputs())
        progress("Loading the store", 0, None)
        dump = run.folder / "graph.ttl"
        with dump.open("wb") as file:
            write_graph(outcome.graph.turtle(), TURTLE, file)
        store = Store(run.folder / "store")
        store.bulk_load(path=dump, format=RdfFormat.TURTLE, lenient=True)

        def field(iri: str) -> str | None:
            return _first(map(fields.of, works.get(iri, ())))

        yield Holdings(store, options.base_iri, field), outcome


class _FieldsSeen:
    """The field of each OpenAlex work on its way into a run, by its newest version."""

    def __init__(self) -> None:
        self._newest: dict[str, tuple[str, str]] = {}

    def note(self, pieces: Iterable[Read]) -> Iterator[Read]:
        for piece in pieces:
            for _place, record in unpack(piece) if isinstance(piece, Piece) else ():
                if isinstance(record, Record) and record.source == _OPENALEX:
                    self._note(record)
            yield piece

    def _note(self, work: Record) -> None:
        if identity := identify(work):
            seen = chronological(identity.modified), openalex_field(work) or ""
            self._newest[identity.id] = max(seen, self._newest.get(identity.id, seen))

    def of(self, id: str) -> str | None:
        return self._newest[id][1]


def _openalex_works(published: Iterable[tuple[str, str, str]]) -> dict[str, list[str]]:
    """The ids of each resource's OpenAlex records, the leading one first."""
    works: dict[str, list[str]] = {}
    for source, id, iri in published:
        if source == _OPENALEX:
            works.setdefault(iri, []).append(id)
    return works


def _first(numbers: Iterable[str | None]) -> str | None:
    return next(filter(None, numbers), None)
