"""A sliding view of a stream, for readers that look ahead by a bounded amount."""

import codecs
import io
import json
import re
import zlib
from typing import BinaryIO, cast

_CHUNK = 2**20


class Window:
    """`data[position:]` is the unread part, as UTF-8."""

    def __init__(self, stream: BinaryIO) -> None:
        self.data = b""
        self.position = 0
        self.line = 1
        self.complete = False
        """The stream has nothing beyond `data`."""
        self.damage: str | None = None
        """Why the stream ended early."""
        buffered = cast(io.BufferedReader, stream)
        encoding = json.detect_encoding(buffered.peek(4)[:4])
        self._read = buffered.read1
        if encoding != "utf-8":
            self._read = codecs.EncodedFile(stream, "utf-8", encoding, "surrogateescape").read

    @property
    def ahead(self) -> int:
        return len(self.data) - self.position

    def look_ahead(self, size: int) -> None:
        """Hold at least `size` unread bytes, if the stream has them."""
        if self.complete or self.ahead >= size:
            return
        chunks = [self.data[self.position :]]
        missing = size + 4 * _CHUNK - self.ahead
        while missing > 0 and (chunk := self._next_chunk()):
            chunks.append(chunk)
            missing -= len(chunk)
        self.data, self.position = b"".join(chunks), 0

    def _next_chunk(self) -> bytes:
        try:
            chunk = self._read(_CHUNK)
        except (EOFError, OSError, UnicodeError, zlib.error) as error:
            self.damage, chunk = str(error), b""
        self.complete = not chunk
        return chunk

    def take(self, end: int) -> bytes:
        taken = self.data[self.position : end]
        self.position = end
        self.line += taken.count(b"\n")
        return taken

    def skip(self, pattern: re.Pattern[bytes]) -> bytes:
        """Pass what the pattern matches, and show the next byte."""
        while True:
            self.look_ahead(_CHUNK)
            if match := pattern.match(self.data, self.position):
                self.take(match.end())
            if self.ahead or self.complete:
                return self.data[self.position : self.position + 1]

    def skip_to(self, pattern: re.Pattern[bytes]) -> None:
        """Pass everything before the next match, which must be short."""
        while True:
            self.look_ahead(_CHUNK)
            match = pattern.search(self.data, self.position)
            if match or self.complete:
                self.take(match.start() if match else len(self.data))
                return
            self.take(len(self.data) - _CHUNK // 2)
