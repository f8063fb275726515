"""Writing the downloads. They are made in chunks, and a chunk that has not changed is copied."""

import hashlib
import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, tee
from typing import BinaryIO, NamedTuple

from scholarcat.pipeline.local.graph import Graph
from scholarcat.pipeline.options import Progress
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.rdf.formats import FORMATS
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.rdf.writing import document_end, document_parts
from scholarcat.release.contents import Contents, Unit
from scholarcat.release.inventory import write_checksums
from scholarcat.release.reader import DOWNLOADS, download_name

# A chunk ends where an IRI's checksum says so, which a change elsewhere does not move.
_UNITS_PER_CHUNK = {"catalog": 1, "resource": 8, "shared": 48}
_GZIP_LEVEL = 3
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_NAMES = [download_name(format, packed=packed) for format in FORMATS for packed in (False, True)]


class _Chunk(NamedTuple):
    digest: bytes
    turtle: str
    is_first: bool
    earlier: list[tuple[int, int]] | None
    """Its start and size in each download of the previous release."""


def write_downloads(
    graph: Graph,
    contents: Contents,
    previous: Contents | None,
    workers: Workers,
    progress: Progress,
) -> str:
    """Write every format, plain and gzipped, and give the SHA-256 of the Turtle."""
    folder = contents.folder / DOWNLOADS
    folder.mkdir()
    work, plan = tee(batches(_chunks(graph, contents, previous), lambda chunk: len(chunk.turtle)))
    to_convert = ([chunk for chunk in batch if not chunk.earlier] for batch in work)
    with ExitStack() as stack:
        files = _Files([stack.enter_context((folder / name).open("wb")) for name in _NAMES])
        paths = [previous.folder / DOWNLOADS / name for name in _NAMES] if previous else []
        earlier: list[BinaryIO] = [stack.enter_context(path.open("rb")) for path in paths]
        done = 0
        for batch, converted in zip(plan, workers.map(_convert, to_convert), strict=True):
            for chunk in batch:
                parts = _copy(earlier, chunk.earlier) if chunk.earlier else converted.pop(0)
                row = chunk.digest, json.dumps(files.append(parts))
                contents.db.execute("INSERT OR IGNORE INTO chunks VALUES (?, ?)", row)
            done += len(batch)
            progress("Writing downloads", done, None)
        checksums = files.finish()
    contents.db.execute("CREATE INDEX units_by_iri ON units (iri)")
    write_checksums(folder, zip(_NAMES, checksums, strict=True))
    return checksums[0]


def _units(graph: Graph) -> Iterator[tuple[Unit, str]]:
    start = len(TURTLE_HEADER)
    for kind, (iri, turtle) in chain(
        [("catalog", (graph.catalog_iri, "".join(graph.catalog_turtle())))],
        (("resource", found) for found in graph.resource_turtle()),
        (("shared", found) for found in graph.shared_turtle()),
    ):
        encoded = turtle.encode()
        digest = hashlib.blake2b(encoded, digest_size=16).digest()
        yield Unit._make((iri, kind, digest, start, len(encoded))), turtle
        start += len(encoded)


def _runs(graph: Graph) -> Iterator[list[tuple[Unit, str]]]:
    run = []
    for unit, turtle in _units(graph):
        run.append((unit, turtle))
        if zlib.crc32(unit.iri.encode()) % _UNITS_PER_CHUNK[unit.kind] == 0:
            yield run
            run = []
    if run:
        yield run


def _chunks(graph: Graph, contents: Contents, previous: Contents | None) -> Iterator[_Chunk]:
    for number, run in enumerate(_runs(graph)):
        units = [unit for unit, _ in run]
        contents.db.executemany("INSERT INTO units VALUES (?, ?, ?, ?, ?)", units)
        digest = hashlib.blake2b(b"".join(unit.digest for unit in units), digest_size=16).digest()
        query = "SELECT ranges FROM chunks WHERE digest = ?"
        known = previous and previous.db.execute(query, (digest,)).fetchone()
        turtle = "".join([turtle for _, turtle in run])
        yield _Chunk(digest, turtle, number == 0, json.loads(known[0]) if known else None)


def _convert(chunks: list[_Chunk]) -> list[list[bytes]]:
    return [
        _with_deflated(document_parts(one.turtle, FORMATS, is_first=one.is_first)) for one in chunks
    ]


def _with_deflated(parts: Iterable[bytes], mode: int = zlib.Z_SYNC_FLUSH) -> list[bytes]:
    """Each part, then the same as deflate blocks that refer to nothing before them."""
    both = []
    for part in parts:
        packer = zlib.compressobj(_GZIP_LEVEL, wbits=-zlib.MAX_WBITS)
        both += [part, packer.compress(part) + packer.flush(mode)]
    return both


def _copy(files: list[BinaryIO], ranges: list[tuple[int, int]]) -> list[bytes]:
    parts = []
    for file, (start, size) in zip(files, ranges, strict=True):
        file.seek(start)
        parts.append(file.read(size))
    return parts


class _Files:
    """The downloads in the order of `_NAMES`: each plain one is followed by its gzipped twin."""

    def __init__(self, files: list[BinaryIO]) -> None:
        self._files = files
        self._hashes = [hashlib.sha256() for _ in files]
        self._sizes = [0 for _ in files]
        self._crcs = [0 for _ in FORMATS]
        self._write([b"", _GZIP_HEADER] * len(FORMATS))

    def _write(self, parts: list[bytes]) -> None:
        for index, part in enumerate(parts):
            self._files[index].write(part)
            self._hashes[index].update(part)
            self._sizes[index] += len(part)

    def append(self, parts: list[bytes]) -> list[tuple[int, int]]:
        ranges = [(start, len(part)) for start, part in zip(self._sizes, parts, strict=True)]
        self._crcs = list(map(zlib.crc32, parts[::2], self._crcs))
        self._write(parts)
        return ranges

    def finish(self) -> list[str]:
        self.append(_with_deflated(map(document_end, FORMATS), zlib.Z_FINISH))
        trailers = (
            (b"", struct.pack("<II", crc, size % 2**32))
            for crc, size in zip(self._crcs, self._sizes[::2], strict=True)
        )
        self._write(list(chain.from_iterable(trailers)))
        return [one.hexdigest() for one in self._hashes]
