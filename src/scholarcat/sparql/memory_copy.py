"""A worker's copy of the graph in memory, which answers most queries faster than the disk."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

import psutil
from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.formats import TURTLE
from scholarcat.release.files import InflateError, download_name
from scholarcat.release.reader import Release
from scholarcat.sparql.row_order import Layout

logger = logging.getLogger(__name__)

# What the store in memory takes for a triple besides its text.
_BYTES_PER_TRIPLE = 300
# About a millisecond's work: a query that arrives meanwhile has to wait for it.
_TRIPLES_PER_STEP = 200


class MemoryCopy:
    """Loaded in steps between queries, so that its memory can be told from theirs."""

    def __init__(self, release: Release, disk: Store, layout: Layout, budget_bytes: int) -> None:
        self.store: Store | None = None
        """Set once the copy is whole."""
        self.size_bytes = 0
        """What the process grew by for it. That stays with the process if the copy is given up."""
        self._budget_bytes = budget_bytes
        self._process = psutil.Process()
        self._steps = self._load(release, disk, layout)

    def load_more(self) -> bool:
        """Take one step, and tell whether there are more."""
        before = self._process.memory_info().rss
        try:
            has_more = next(self._steps, False)
        except (OSError, SyntaxError, InflateError, ScholarcatError) as error:
            logger.warning("Queries read the disk, as the graph could not be copied: %s", error)
            has_more = False
        self.size_bytes = max(0, self.size_bytes + self._process.memory_info().rss - before)
        return has_more

    def _load(self, release: Release, disk: Store, layout: Layout) -> Iterator[bool]:
        if _expected_bytes(release) > self._budget_bytes:
            return
        store = Store()
        # Parsing the dump is faster than reading the store.
        is_by_node = layout is Layout.BY_NODE
        for batch in _batches(release.triples()) if is_by_node else _by_property(release, disk):
            store.bulk_extend(batch)
            yield True
            if self.size_bytes > self._budget_bytes:
                return
        if len(store) == release.manifest.triples:
            self.store = store
        else:
            logger.warning("Queries read the disk, as the files of %s disagree", release.path)


def _expected_bytes(release: Release) -> int:
    text_bytes = release.downloads[download_name(TURTLE)].size
    return release.manifest.triples * _BYTES_PER_TRIPLE + text_bytes


def _by_property(release: Release, disk: Store) -> Iterator[list[Quad]]:
    """The disk only reads forwards, so a property is read whole, in steps that give nothing."""
    counts = release.triples_by_property()
    # The largest comes first, so that the others can reuse the memory that reading it took.
    for iri in sorted(counts, key=counts.__getitem__, reverse=True):
        held = []
        for batch in _batches(disk.quads_for_pattern(None, NamedNode(iri), None, DefaultGraph())):
            held.append(batch[::-1])
            yield []
        while held:
            yield held.pop()


def _batches(quads: Iterable[Quad]) -> Iterator[list[Quad]]:
    remaining = iter(quads)
    while batch := list(islice(remaining, _TRIPLES_PER_STEP)):
        yield batch
