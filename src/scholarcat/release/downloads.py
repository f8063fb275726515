"""A release's downloads. Only the gzipped ones are stored, and the plain ones are inflated.

Each is one gzip member, made of chunks that refer to nothing before them. So any part of the
plain text can be read by inflating the chunks that hold it.
"""

import io
import zlib
from bisect import bisect_right
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from scholarcat.rdf.formats import Format

DOWNLOADS = "downloads"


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


def inflate(packed: bytes, size: int) -> bytes:
    plain = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed)
    if len(plain) != size:
        raise zlib.error("a chunk is not of its listed size")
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
        number = bisect_right(self._chunks, self._position, key=lambda chunk: chunk.start)
        chunk = self._chunks[number - 1]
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
