"""Writing the downloads. They are made in chunks, and a chunk that has not changed is copied."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import tee
from typing import BinaryIO, NamedTuple

from zlib_ng import zlib_ng as zlib

from scholarcat.pipeline.options import Progress
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.rdf.formats import FORMATS, TURTLE, Format, document_end, document_parts
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.rdf.nodes import Unit
from scholarcat.release.contents import Contents
from scholarcat.release.files import DOWNLOADS, Chunk, download_name, inflate, write_checksums

# A chunk ends where an IRI's checksum says so, which a change elsewhere does not move.
_UNITS_PER_CHUNK = {"catalog": 1, "resource": 8, "shared": 48}
_GZIP_LEVEL = 4
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"

_Part = tuple[bytes, bytes]
"""A chunk in one format, plain and deflated."""


class _Run(NamedTuple):
    """The units of one chunk."""

    digest: bytes
    turtle: bytes
    is_first: bool
    earlier: list[Chunk]
    """Where it is in each download of the previous release, if that has it."""


def write_downloads(
    units: Iterable[Unit],
    contents: Contents,
    previous: Contents | None,
    workers: Workers,
    progress: Progress,
) -> str:
    """Write and index every format, and give the SHA-256 of the Turtle."""
    folder = contents.path / DOWNLOADS
    folder.mkdir()
    work, plan = tee(batches(_runs(units, contents, previous), lambda run: len(run.turtle)))
    to_convert = ([run for run in batch if not run.earlier] for batch in work)
    with ExitStack() as stack:
        writers, earlier = [], []
        for format in FORMATS:
            name = download_name(format, packed=True)
            file = stack.enter_context((folder / name).open("wb"))
            writers.append(_Writer(format, file, contents))
            if previous:
                earlier.append(stack.enter_context((previous.path / DOWNLOADS / name).open("rb")))
        done = 0
        for batch, converted in zip(plan, workers.map(_convert, to_convert), strict=True):
            for run in batch:
                parts = map(_copy, earlier, run.earlier) if run.earlier else converted.pop(0)
                for writer, part in zip(writers, parts, strict=True):
                    writer.append(run.digest, part)
            done += len(batch)
            progress("Writing downloads", done, None)
        checksums = dict(checksum for writer in writers for checksum in writer.finish())
    write_checksums(folder, checksums)
    return checksums[download_name(TURTLE)]


def _runs(units: Iterable[Unit], contents: Contents, previous: Contents | None) -> Iterator[_Run]:
    """It notes in the index where each unit and node will stand."""
    position = len(TURTLE_HEADER)
    for number, chunk in enumerate(_chunked(units)):
        digests, places, blocks = [], [], []
        for unit in chunk:
            digests.append(hashlib.blake2b(unit.turtle, digest_size=16).digest())
            places.append((unit.iri, unit.kind, digests[-1], position, len(unit.turtle)))
            for iri, size in unit.sizes:
                blocks.append((iri, position, size))
                position += size
        contents.db.executemany("INSERT INTO units VALUES (?, ?, ?, ?, ?)", places)
        contents.db.executemany("INSERT INTO block VALUES (?, ?, ?)", blocks)
        digest = hashlib.blake2b(b"".join(digests), digest_size=16).digest()
        earlier = previous.chunks_with(digest) if previous else {}
        ordered = [earlier[download_name(format)] for format in FORMATS if earlier]
        yield _Run(digest, b"".join(unit.turtle for unit in chunk), number == 0, ordered)


def _chunked(units: Iterable[Unit]) -> Iterator[list[Unit]]:
    chunk = []
    for unit in units:
        chunk.append(unit)
        if zlib.crc32(unit.iri.encode()) % _UNITS_PER_CHUNK[unit.kind] == 0:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _convert(runs: list[_Run]) -> list[list[_Part]]:
    documents = (document_parts(run.turtle, FORMATS, is_first=run.is_first) for run in runs)
    return [list(map(_deflate, parts)) for parts in documents]


def _deflate(plain: bytes, mode: int = zlib.Z_SYNC_FLUSH) -> _Part:
    """Into blocks that refer to nothing before them."""
    packer = zlib.compressobj(_GZIP_LEVEL, wbits=-zlib.MAX_WBITS)
    return plain, packer.compress(plain) + packer.flush(mode)


def _copy(file: BinaryIO, chunk: Chunk) -> _Part:
    packed = chunk.packed(file)
    return inflate(packed, chunk.size), packed


class _Writer:
    """Writes one gzipped download, and sums up the plain one that it stands for."""

    def __init__(self, format: Format, file: BinaryIO, contents: Contents) -> None:
        self._format, self._file, self._contents = format, file, contents
        self._plain_sum, self._packed_sum = hashlib.sha256(), hashlib.sha256()
        self._size = self._crc = 0
        self._write(_GZIP_HEADER)

    def _write(self, packed: bytes) -> None:
        self._file.write(packed)
        self._packed_sum.update(packed)

    def append(self, digest: bytes | None, part: _Part) -> None:
        plain, packed = part
        chunk = Chunk(self._size, len(plain), self._file.tell(), len(packed))
        row = download_name(self._format), digest, *chunk
        self._contents.db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", row)
        self._write(packed)
        self._plain_sum.update(plain)
        self._size += len(plain)
        self._crc = zlib.crc32(plain, self._crc)

    def finish(self) -> list[tuple[str, str]]:
        """Give the name and SHA-256 of the plain download, and of the gzipped one."""
        self.append(None, _deflate(document_end(self._format), zlib.Z_FINISH))
        self._write(struct.pack("<II", self._crc, self._size % 2**32))
        return [
            (download_name(self._format), self._plain_sum.hexdigest()),
            (download_name(self._format, packed=True), self._packed_sum.hexdigest()),
        ]
