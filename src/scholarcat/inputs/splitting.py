"""Cutting a stream of JSON into pieces that are small enough to parse whole.

JSON Lines, arrays, envelopes and documents in a row need no telling apart: each is a series of
values. A small value is one piece; an array or a large envelope is entered. After a broken value,
reading resumes at the next line that starts as that value did.
"""

import codecs
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple, cast

from scholarcat.inputs.parsing import MAX_DEPTH, MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE

_CHUNK = 2**20
_SMALL = 4 * 2**20
_ENVELOPE_DEPTH = 2
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
_TO_BRACKETS = re.compile(rb'(?:[^"\[\]{}]++|' + _STRING + rb")*+([\[{]++|[\]}]++)?")
_SCALAR = re.compile(_STRING + rb'|[^\s,\[\]{}"]+')
_KEY = re.compile(rb"[\s,]*+(" + _STRING + rb")\s*+:\s*+")
_SEPARATORS = re.compile(rb"(?:[\s,\x1e]++|\xef\xbb\xbf)*+")
_NEXT_OBJECT_OR_END = re.compile(rb"\s*+(?:\{|\Z)")
_LINE_END = re.compile(rb"\n")
_UNINDENTED_LINE = re.compile(rb'\n[^\s\]}"]')
_RECORD_KEYS = (b'"id"', b'"DOI"')


class Window:
    """A sliding view of a stream. `data[position:]` is the unread part, as UTF-8."""

    def __init__(self, stream: BinaryIO, envelope_keys: Iterable[str] = ()) -> None:
        self.envelope_keys = {f'"{key}"'.encode() for key in envelope_keys}
        """The members of an object that may hold records, as JSON spells them."""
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


class Fragment(NamedTuple):
    position: str
    content: bytes = b""
    problem: str | None = None


class _BrokenError(Exception):
    """The message completes the sentence "The record …"."""


class _AbandonedError(Exception):
    """Reading has resumed outside the arrays and envelopes that were open."""


def split_json(window: Window) -> Iterator[Fragment]:
    while first := window.skip(_SEPARATORS):
        position = f"line {window.line}"
        if first not in b"[{":
            window.skip_to(_LINE_END)
            yield Fragment(position, problem="is not a JSON object")
        elif line := _take_line(window):
            yield Fragment(position, line)
        else:
            try:
                yield from _split_value(window, position, 0)
            except _BrokenError as error:
                yield _pass_broken(window, position, str(error), _UNINDENTED_LINE)
            except _AbandonedError:
                continue
    if window.damage:
        yield Fragment(f"line {window.line}", problem=_cut_short(window))


def _take_line(window: Window) -> bytes | None:
    """Take a line of JSON Lines unread: inside a document, `}` is never followed by `{`."""
    window.look_ahead(_SMALL)
    data, start = window.data, window.position
    end = data.find(b"\n", start, start + _SMALL)
    if data[start] != ord("{") or end < 0 or not data[end - 2 : end].rstrip().endswith(b"}"):
        return None
    return window.take(end) if _NEXT_OBJECT_OR_END.match(data, end) else None


def _split_value(window: Window, position: str, depth: int) -> Iterator[Fragment]:
    if depth > MAX_DEPTH:
        raise _BrokenError(TOO_DEEP)
    window.look_ahead(_SMALL)
    if window.data.startswith(b"[", window.position):
        yield from _split_array(window, depth + 1)
    elif (end := _end_of_small_value(window, depth)) is not None:
        yield Fragment(position, window.take(end))
    elif (payload := _start_of_payload(window)) is not None:
        window.take(payload)
        yield from _split_value(window, position, depth + 1)
        window.take(_end_within_limit(window, open_levels=1))
    else:
        yield Fragment(position, window.take(_end_within_limit(window)))


def _end_of_small_value(window: Window, depth: int) -> int | None:
    """None also for a broken envelope, which is entered for the sake of its whole records."""
    damage = window.damage
    try:
        return _end_of_value(window, window.position, _SMALL)
    except _BrokenError:
        # Each level that is entered costs another pass.
        if depth >= _ENVELOPE_DEPTH or not _is_envelope(window):
            raise
        window.damage = damage
        return None


def _is_envelope(window: Window) -> bool:
    try:
        return _start_of_payload(window) is not None
    except _BrokenError:
        return False


def _split_array(window: Window, depth: int) -> Iterator[Fragment]:
    window.take(window.position + 1)
    number = 0
    while (first := window.skip(_SEPARATORS)) != b"]":
        if not first:
            raise _BrokenError(_cut_short(window))
        number += 1
        yield from _split_item(window, number, depth)
    window.take(window.position + 1)
    if not number:
        yield Fragment(f"line {window.line}", b"[]")


def _split_item(window: Window, number: int, depth: int) -> Iterator[Fragment]:
    position = f"line {window.line}, item {number}"
    before = window.data[max(window.position - 80, 0) : window.position]
    _, line_end, indent = before.rpartition(b"\n")
    try:
        yield from _split_value(window, position, depth)
    except _BrokenError as error:
        if depth > 1 and str(error) == TOO_DEEP:
            raise
        on_own_line = bool(line_end) and not indent.strip()
        resume = re.compile(b"\n" + indent + rb"\{") if on_own_line else _UNINDENTED_LINE
        yield _pass_broken(window, position, str(error), resume)
        if not (on_own_line and window.ahead):
            raise _AbandonedError from None


def _pass_broken(
    window: Window, position: str, problem: str, resume: re.Pattern[bytes]
) -> Fragment:
    window.skip_to(resume)
    more = window.skip(_SEPARATORS)
    extent = f"; reading resumes at line {window.line}" if more else "; nothing after it is read"
    return Fragment(position, problem=problem + extent)


def _start_of_payload(window: Window) -> int | None:
    """Find the member of a large object that holds its records, if it is an envelope."""
    offset: int | None = window.position + 1
    while offset and (key := _KEY.match(window.data, offset)) and key[1] not in _RECORD_KEYS:
        if key[1] in window.envelope_keys and window.data.startswith((b"[", b"{"), key.end()):
            return key.end()
        offset = _end_of_value(window, key.end(), _SMALL)
    return None


def _end_within_limit(window: Window, open_levels: int = 0) -> int:
    for limit in (_SMALL, MAX_RECORD_BYTES):
        window.look_ahead(limit + 1)
        end = _end_of_value(window, window.position, limit, open_levels)
        if end is not None:
            return end
    raise _BrokenError(TOO_LARGE)


def _end_of_value(window: Window, start: int, limit: int, depth: int = 0) -> int | None:
    """Find a value's end by its brackets; None if it lies beyond `limit` bytes."""
    data = window.data
    stop = min(start + limit, len(data))
    if not depth and not data.startswith((b"[", b"{"), start):
        if scalar := _SCALAR.match(data, start, stop):
            return scalar.end()
        raise _BrokenError("is not valid JSON")
    offset = start
    while (step := _TO_BRACKETS.match(data, offset, stop)) and (run := step[1]):
        offset = step.end()
        if run[0] in b"[{":
            if depth and data[step.start(1) - 1] == ord("\n"):
                _check_continues(data, step.start(1), depth)
            depth += len(run)
        elif (depth := depth - len(run)) <= 0:
            return offset + depth
    if step and data.find(b"\n", step.end(), stop) >= 0:
        raise _BrokenError("is not valid JSON (a text lacks its closing quote)")
    if window.complete and stop == len(data):
        raise _BrokenError(_cut_short(window))
    return None


def _check_continues(data: bytes, line_start: int, depth: int) -> None:
    """Notice when a line begins a new record while the last one is still open."""
    if depth > MAX_DEPTH:
        raise _BrokenError(TOO_DEEP)
    if not data[max(line_start - 80, 0) : line_start].rstrip().endswith((b"[", b",", b":")):
        raise _BrokenError("is not valid JSON (it ends before its brackets are closed)")


def _cut_short(window: Window) -> str:
    damage, window.damage = window.damage, None
    return f"is cut short: the file is damaged ({damage})" if damage else "is cut short"
