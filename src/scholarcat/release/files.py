"""The files of a release: their names and checksums, and the downloads that are not stored.

A gzipped download is one gzip member, made of chunks that refer to nothing before them. So any
part of the plain one can be read by inflating the chunks that hold it.
"""

import hashlib
import io
from bisect import bisect_right
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from zlib_ng import zlib_ng as zlib

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.formats import Format

DOWNLOADS = "downloads"
CHECKSUMS = "SHA256SUMS"
INDEX = "index.sqlite"
MEMO = "memo.sqlite"
SEARCH_INDEX = "search.sqlite"
STORE = "store"

InflateError = cast(type[Exception], zlib.error)


class UnindexedError(ScholarcatError):
    """The release has the graph, but not what pages and selections need."""


def download_name(format: Format, *, packed: bool = False) -> str:
    return f"dump.{format.extension}{'.gz' if packed else ''}"


class Chunk(NamedTuple):
    """Where a stretch of a download is, in the plain text and in the gzipped file."""

    start: int
    size: int
    packed_start: int
    packed_size: int

    def packed(self, file: BinaryIO) -> bytes:
        file.seek(self.packed_start)
        return file.read(self.packed_size)


def chunk_at(position: int, chunks: list[Chunk]) -> Chunk:
    return chunks[bisect_right(chunks, position, key=itemgetter(0)) - 1]


def inflate(packed: bytes, size: int) -> bytes:
    plain = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed)
    if len(plain) != size:
        raise InflateError("a chunk is not of its listed size")
    return plain


class InflatedFile(io.RawIOBase):
    """The plain text of a gzipped download, in which one can seek."""

    def __init__(self, packed: Path, chunks: list[Chunk]) -> None:
        self._chunks = chunks
        self._file = packed.open("rb")
        self._position = 0
        self._held: Chunk | None = None
        self._plain = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        end = self._chunks[-1].start + self._chunks[-1].size
        self._position = offset + (0, self._position, end)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        chunk = chunk_at(self._position, self._chunks)
        if chunk != self._held:
            self._held, self._plain = chunk, inflate(chunk.packed(self._file), chunk.size)
        offset = self._position - chunk.start
        piece = self._plain[offset : offset + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def close(self) -> None:
        self._file.close()
        super().close()


def write_checksums(folder: Path, checksums: dict[str, str]) -> None:
    """List each name's SHA-256 as `sha256sum --check` reads it."""
    lines = (f"{checksum}  {name}\n" for name, checksum in checksums.items())
    (folder / CHECKSUMS).write_text("".join(lines))


def read_checksums(folder: Path) -> dict[str, str]:
    lines = (folder / CHECKSUMS).read_text(errors="replace").splitlines()
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}


def write_inventory(release: Path) -> None:
    # The downloads were summed while they were written.
    known = {f"{DOWNLOADS}/{n}": one for n, one in read_checksums(release / DOWNLOADS).items()}
    # Empty files are the store's lock and log, which copying tools may drop without harm.
    files = [path for path in sorted(release.rglob("*")) if path.is_file() and path.stat().st_size]
    names = [path.relative_to(release).as_posix() for path in files]
    write_checksums(release, {name: known.get(name) or _checksum(release / name) for name in names})


def is_intact(release: Path) -> bool:
    """A build must not copy damage into the next release."""
    try:
        listed = read_checksums(release)
        return bool(listed) and all(_checksum(release / name) == listed[name] for name in listed)
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
