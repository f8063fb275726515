"""Making a release's Oxigraph store: from the dump, or from the previous store and the changes."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path

from pyoxigraph import Literal, RdfFormat, Store

from scholarcat.base.errors import ScholarcatError
from scholarcat.release.changes import Change, few_changes, triples_of
from scholarcat.release.contents import Contents
from scholarcat.release.reader import STORE

# Beyond this share of changed units, loading everything is the faster way.
_MOST_CHANGED = 0.1
# Oxigraph never frees the text of a removed triple, so the store is loaded afresh now and then.
_MOST_PATCHES = 30
# Each batch of a bulk load makes files of its own, and a query must search them all.
_TRIPLES_PER_BATCH = 1_000_000


def start_store(contents: Contents, previous: Contents | None, threads: Executor) -> Future[int]:
    """Promise the number of triples. A load runs in a thread, outside Python's global lock."""
    path = contents.folder / STORE
    if not previous or (changed := _few_changes(previous, contents)) is None:
        return threads.submit(_writing(path)(_load), path, contents.dump_path)
    contents.set_note("patches", str(_patches(previous) + 1))
    patched: Future[int] = Future()
    with _writing(path):
        patched.set_result(_patch(path, previous, contents, changed))
    return patched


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
    return few_changes(previous, contents, _MOST_CHANGED)


def _load(path: Path, dump: Path) -> int:
    store = Store(path)
    # The triples were parsed strictly when they were validated.
    store.bulk_load(path=dump, format=RdfFormat.TURTLE, lenient=True)
    store.flush()
    triples = len(store)
    if triples > _TRIPLES_PER_BATCH:
        store.optimize()
    return triples


def _patch(path: Path, previous: Contents, contents: Contents, changed: list[Change]) -> int:
    # The copy shares its unchanging files with the original, by hard links.
    Store.read_only(str(previous.folder / STORE)).backup(path)
    store = Store(path)
    for change in changed:
        old, new = triples_of(previous, change.iri), triples_of(contents, change.iri)
        for quad in old - new:
            store.remove(quad)
        # The store holds two spellings of one value as one, so a removal may have taken both.
        store.extend(quad for quad in new if quad not in old or isinstance(quad.object, Literal))
    store.flush()
    return len(store)
