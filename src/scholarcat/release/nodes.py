"""Where in `dump.ttl` each node is described, what the catalogue lists, and how much there is.

The store rewrites datatypes, so whatever must give the validated triples reads them from here.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, NamedTuple, Self

from pyoxigraph import Quad, RdfFormat, parse

from scholarcat.rdf.formats import TURTLE
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.release.reader import DOWNLOADS, download_name

NODE_INDEX = "nodes.sqlite"

_AMONG = "iri IN (SELECT value FROM json_each(?))"
_SINCE = "(?2 IS NULL OR changed >= ?2)"


class Member(NamedTuple):
    """A resource that the catalogue lists."""

    iri: str
    record: str | None


def dump_path(release_folder: Path) -> Path:
    return release_folder / DOWNLOADS / download_name(TURTLE)


def quads_at(dump: BinaryIO, ranges: Iterable[tuple[int, int]]) -> Iterator[Quad]:
    """The statements of the blocks at each start and size."""
    return parse(_Excerpt(dump, ranges), RdfFormat.TURTLE, lenient=True)  # type: ignore[arg-type]


class _Excerpt:
    """Some blocks of the dump, readable as one Turtle document."""

    def __init__(self, dump: BinaryIO, ranges: Iterable[tuple[int, int]]) -> None:
        self._descriptor = dump.fileno()
        self._ranges = iter(ranges)
        self._header = TURTLE_HEADER.encode()
        self._position = self._end = 0

    def read(self, size: int) -> bytes:
        if self._header:
            piece, self._header = self._header[:size], self._header[size:]
            return piece
        if self._position == self._end:
            self._position, length = next(self._ranges, (0, 0))
            self._end = self._position + length
        piece = os.pread(self._descriptor, min(size, self._end - self._position), self._position)
        self._position += len(piece)
        return piece


class NodeIndex:
    """Cheap to open, and for one thread. IRIs that the graph does not describe give nothing."""

    def __init__(self, release_folder: Path) -> None:
        uri = f"{(release_folder / NODE_INDEX).resolve().as_uri()}?immutable=1"
        with ExitStack() as stack:
            self._dump = stack.enter_context(dump_path(release_folder).open("rb", buffering=0))
            self._db = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
            self.catalogue: str = self._db.execute("SELECT iri FROM catalogue").fetchone()[0]
            self._opened = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._opened.close()

    def describes(self, iri: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM block WHERE iri = ?", (iri,)).fetchone())

    def statements(self, iris: Collection[str]) -> list[Quad]:
        """All about these subjects, in the dump's order, but for the catalogue's member links."""
        quads: list[Quad] = []
        if self.catalogue in iris:
            (own,) = self._db.execute("SELECT statements FROM catalogue").fetchone()
            quads += parse(own, RdfFormat.N_TRIPLES)
        ranges = self._db.execute(
            f"SELECT start, size FROM block WHERE {_AMONG} AND iri != ? ORDER BY start",
            (json.dumps(list(iris)), self.catalogue),
        ).fetchall()
        return [*quads, *quads_at(self._dump, ranges)] if ranges else quads

    def members_among(self, iris: Collection[str], since: str | None = None) -> list[Member]:
        query = f"SELECT iri, record FROM member WHERE {_AMONG} AND {_SINCE} ORDER BY iri"
        return [Member(*row) for row in self._db.execute(query, (json.dumps(list(iris)), since))]

    def members(
        self, offset: int, limit: int, since: str | None = None, after: str = ""
    ) -> list[Member]:
        """List members by IRI, an order that edits do not disturb. `since` is a time in UTC."""
        rows = self._db.execute(
            f"SELECT iri, record FROM member WHERE iri > ? AND {_SINCE} "
            "ORDER BY iri LIMIT ? OFFSET ?",
            (after, since, limit, offset),
        )
        return [Member(*row) for row in rows]

    def count_members(self, since: str | None = None, up_to: str | None = None) -> int:
        query = f"SELECT COUNT(*) FROM member WHERE (?1 IS NULL OR iri <= ?1) AND {_SINCE}"
        return int(self._db.execute(query, (up_to, since)).fetchone()[0])

    def count_subjects(self) -> int:
        return self._usage("subject")[""]

    def instances_by_class(self) -> dict[str, int]:
        return self._usage("class")

    def triples_by_property(self) -> dict[str, int]:
        return self._usage("property")

    def _usage(self, kind: str) -> dict[str, int]:
        query = "SELECT iri, count FROM usage WHERE kind = ? ORDER BY iri"
        return dict(self._db.execute(query, (kind,)))
