"""Making a release's Oxigraph store: from the dump, or from the previous store and the changes."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeAlias

from pyoxigraph import Literal, Quad, QuerySolutions, RdfFormat, Store

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.formats import TURTLE
from scholarcat.rdf.namespaces import TURTLE_HEADER, term
from scholarcat.release.contents import Change, Contents
from scholarcat.release.files import DOWNLOADS, STORE, Chunk, download_name, inflate

# Each patch adds files that a query must search, and Oxigraph never frees the text of a removed
# triple. So the store is loaded afresh now and then.
_MOST_PATCHES = 10
# Each part of a load makes files that a query must search too. Compacting them makes the store up
# to half as large again, so it is not done for a dump that a server would copy into memory anyway.
_MOST_UNCOMPACTED_BYTES = 90_000_000
# A load takes a dozen times the size of its Turtle in memory, so a larger dump goes in parts.
_PART_BYTES = 30_000_000

Usage: TypeAlias = Counter[tuple[str, str]]
"""How many triples have each `class` and each `property`."""


@contextmanager
def making_store(contents: Contents, previous: Contents | None) -> Iterator[None]:
    """A load runs beside the block, in a thread and outside Python's global lock."""
    path = contents.path / STORE
    patches = int(previous.note("patches") or 0) if previous else 0
    changed = contents.few_changes_since(previous) if previous else None
    if previous and changed is not None and patches < _MOST_PATCHES:
        contents.set_note("patches", str(patches + 1))
        with _writing(path):
            usage = _patch(path, previous, contents, changed)
        yield
    else:
        dump = contents.path / DOWNLOADS / download_name(TURTLE, packed=True)
        chunks = contents.chunks_of(download_name(TURTLE))
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(_writing(path)(_load), path, dump, chunks)
            yield
        usage = loading.result()
    index_usage(contents, usage)


def count_usage(store: Store) -> Usage:
    usage: Usage = Counter()
    for kind, pattern in ("class", "?s a ?term"), ("property", "?s ?term ?o"):
        counts = store.query(f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term")
        assert isinstance(counts, QuerySolutions)
        usage.update({(kind, iri.value): int(count.value) for iri, count in counts})
    return usage


def index_usage(contents: Contents, usage: Usage) -> None:
    rows = ((*used, count) for used, count in usage.items() if count)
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


def _load(path: Path, dump: Path, chunks: list[Chunk]) -> Usage:
    store, is_large = Store(path), chunks[-1].start > _MOST_UNCOMPACTED_BYTES
    for _, part in groupby(chunks, lambda chunk: is_large and chunk.start // _PART_BYTES):
        # Reading through Python would have to wait for the global lock again and again.
        with dump.open("rb") as packed, NamedTemporaryFile(dir=path.parent) as plain:
            whole = _joined(list(part))
            plain.writelines([TURTLE_HEADER.encode(), inflate(whole.packed(packed), whole.size)])
            plain.flush()
            # The triples were parsed strictly when they were validated.
            store.bulk_load(path=plain.name, format=RdfFormat.TURTLE, lenient=True)
    store.flush()
    if is_large:
        store.optimize()
    return count_usage(store)


def _joined(chunks: list[Chunk]) -> Chunk:
    size, packed_size = sum(one.size for one in chunks), sum(one.packed_size for one in chunks)
    return chunks[0]._replace(size=size, packed_size=packed_size)


def _patch(path: Path, previous: Contents, contents: Contents, changed: list[Change]) -> Usage:
    removed: list[Quad] = []
    added: list[Quad] = []
    for change in changed:
        old, new = set(previous.unit(change.iri)), set(contents.unit(change.iri))
        removed += old - new
        # The store holds two spellings of one value as one, so a removal may have taken both.
        added += (quad for quad in new if quad not in old or isinstance(quad.object, Literal))
    # The copy shares its unchanging files with the original, by hard links.
    Store.read_only(str(previous.path / STORE)).backup(path)
    query = "SELECT kind, iri, count FROM usage WHERE kind IN ('class', 'property')"
    usage = Counter({(kind, iri): count for kind, iri, count in previous.rows(query)})
    _apply(path, removed, added, usage)
    return usage


def _apply(path: Path, removed: list[Quad], added: list[Quad], usage: Usage) -> None:
    """Briefly: while a store is open for writing, RocksDB rewrites the files that it shares."""
    store = Store(path)
    for quads, change, step in (removed, store.remove, -1), (added, store.add, 1):
        for quad in quads:
            if (quad in store) == (step < 0):
                change(quad)
                usage["property", quad.predicate.value] += step
                if quad.predicate == term("rdf:type"):
                    usage["class", getattr(quad.object, "value", "")] += step
    store.flush()
