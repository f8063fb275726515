"""Making a release's Oxigraph store: from the dump, or from the previous store and the changes."""

import gzip
import shutil
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from pyoxigraph import Literal, Quad, QuerySolutions, RdfFormat, Store

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.formats import TURTLE
from scholarcat.release.contents import Change, Contents
from scholarcat.release.files import DOWNLOADS, STORE, download_name

# Beyond this share of changed units, loading everything is the faster way.
_MOST_CHANGED = 0.1
# Each patch adds files that a query must search, and Oxigraph never frees the text of a removed
# triple. So the store is loaded afresh now and then.
_MOST_PATCHES = 10
# A bulk load makes files for each million triples, and a query must search them all. Compacting
# them makes the store up to half as large again, so it is not done for just two sets of files.
_MOST_UNCOMPACTED = 2_000_000


def start_store(contents: Contents, previous: Contents | None, threads: Executor) -> Future[int]:
    """Promise the number of triples. A load runs in a thread, outside Python's global lock."""
    path = contents.folder / STORE
    if not previous or (changed := _few_changes(previous, contents)) is None:
        dump = contents.folder / DOWNLOADS / download_name(TURTLE, packed=True)
        return threads.submit(_writing(path)(_load), path, dump)
    contents.set_note("patches", str(_patches(previous) + 1))
    patched: Future[int] = Future()
    with _writing(path):
        patched.set_result(_patch(path, previous, contents, changed))
    return patched


def count_usage(contents: Contents) -> None:
    """Index how often each class and property is used, once the store is whole."""
    store = Store.read_only(str(contents.folder / STORE))
    for kind, pattern in ("class", "?s a ?term"), ("property", "?s ?term ?o"):
        counts = store.query(f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term")
        assert isinstance(counts, QuerySolutions)
        rows = ((kind, term.value, int(count.value)) for term, count in counts)
        contents.db.executemany("INSERT INTO usage VALUES (?, ?, ?)", rows)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise ScholarcatError(f"cannot write the store ({error}); check the free space") from None
    # RocksDB's diary names this machine's folders, and nothing reads it.
    for diary in path.glob("LOG*"):
        diary.unlink()


def _patches(contents: Contents) -> int:
    return int(contents.note("patches") or 0)


def _few_changes(previous: Contents, contents: Contents) -> list[Change] | None:
    if _patches(previous) >= _MOST_PATCHES:
        return None
    return contents.few_changes_since(previous, _MOST_CHANGED)


def _load(path: Path, dump: Path) -> int:
    store = Store(path)
    # Reading through Python would have to wait for the global lock again and again.
    with gzip.open(dump) as packed, NamedTemporaryFile(dir=path.parent) as plain:
        shutil.copyfileobj(packed, plain, 2**24)
        plain.flush()
        # The triples were parsed strictly when they were validated.
        store.bulk_load(path=plain.name, format=RdfFormat.TURTLE, lenient=True)
    store.flush()
    triples = len(store)
    if triples > _MOST_UNCOMPACTED:
        store.optimize()
    return triples


def _patch(path: Path, previous: Contents, contents: Contents, changed: list[Change]) -> int:
    removed: list[Quad] = []
    added: list[Quad] = []
    for change in changed:
        old, new = set(previous.unit(change.iri)), set(contents.unit(change.iri))
        removed += old - new
        # The store holds two spellings of one value as one, so a removal may have taken both.
        added += (quad for quad in new if quad not in old or isinstance(quad.object, Literal))
    # The copy shares its unchanging files with the original, by hard links.
    Store.read_only(str(previous.folder / STORE)).backup(path)
    _apply(path, removed, added)
    return len(Store.read_only(str(path)))


def _apply(path: Path, removed: list[Quad], added: list[Quad]) -> None:
    """Briefly: while a store is open for writing, RocksDB rewrites the files that it shares."""
    store = Store(path)
    for quad in removed:
        store.remove(quad)
    store.extend(added)
    store.flush()
