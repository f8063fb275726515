"""Rebuild the package: join the pieces into lines, and keep what no cut can have harmed.

A cut can take a quotation mark with it, so the text as a whole is not JSON. But each line holds
one member, element or bracket, which is enough to tell where every value starts and ends.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Final, NamedTuple, TypeAlias

import msgspec

from scholarcat.base.errors import InputError
from scholarcat.inputs.parsing import MAX_DEPTH
from scholarcat.model.findings import Code, Remark

WIDTH = 70


class Part(NamedTuple):
    text: str
    doubtful: bool = False
    """A run without spaces that fills a piece, and so may have lost its start."""


class Line(NamedTuple):
    row: int
    parts: list[Part]
    """The line without its indentation and its final comma."""


def join_pieces(pieces: Sequence[str]) -> Iterator[Line]:
    if len(pieces) > 2 and pieces[1][:2].strip():
        raise InputError(
            "the Changes table has lost its indentation; paste it into a plain-text editor"
        )
    start = 0
    for end in range(1, len(pieces) + 1):
        if not _continues_line(pieces, end):
            yield Line(start + 1, _bare(_parts(pieces[start:end])))
            start = end


def was_trimmed(pieces: Sequence[str]) -> bool:
    """Lines are wrapped after a space, so a wrapped piece without one has lost it."""
    return any(
        _continues_line(pieces, index + 1) and not piece.endswith(" ")
        for index, piece in enumerate(pieces)
    )


def _continues_line(pieces: Sequence[str], index: int) -> bool:
    # Only the outer braces are not indented. An empty piece is indentation that was trimmed.
    return index < len(pieces) - 1 and pieces[index][:1] not in ("", " ")


def _parts(pieces: Sequence[str]) -> list[Part]:
    """Runs that are in doubt, and the longest stretches between them."""
    parts = []
    for piece in pieces:
        run = piece.rstrip(" ")
        parts.append(Part(run, doubtful=len(run) == WIDTH and " " not in run))
        parts.append(Part(piece[len(run) :] or " "))
    return [
        Part("".join(part.text for part in group), doubtful)
        for doubtful, group in groupby(parts, key=lambda part: part.doubtful)
    ]


def _bare(parts: list[Part]) -> list[Part]:
    parts[0] = parts[0]._replace(text=parts[0].text.lstrip(" "))
    parts[-1] = parts[-1]._replace(text=parts[-1].text.rstrip(" "))
    parts = [part for part in parts if part.text]
    if parts:
        parts[-1] = parts[-1]._replace(text=parts[-1].text.removesuffix(","))
    return parts


GAP = "[…]"
LEFT_OUT: Final = object()
"""Stands for a value of which nothing can be kept; None would be JSON's null."""

_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
_URL_START = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
_PROSE_FIELD = re.compile(r"notes|description")

_CAUSE = f"The Changes page shows only the last {WIDTH} characters of a run without spaces."
_START_LOST = f"{_CAUSE} This value has lost its start and was left out."
_START_IN_DOUBT = f"{_CAUSE} This value seems to have lost its start and was left out."
_UNUSABLE = f"{_CAUSE} This value may have a gap that would make it wrong, and was left out."
_KEY_IN_DOUBT = f"{_CAUSE} The name of this field may be incomplete, so the field was left out."
_MARKED = f"{_CAUSE} This run may have lost its start and was replaced by {GAP}."
_KEPT = f"{_CAUSE} This one has just that length, but looks whole and was kept."


def _doubtful_value(parts: list[Part], field: str) -> tuple[object, list[Remark]]:
    """The value with its gaps marked, or `LEFT_OUT`, and the remarks that say so."""
    if parts[0].doubtful and not _start_looks_whole(parts):
        message = _START_IN_DOUBT if parts[0].text.startswith('"') else _START_LOST
        return LEFT_OUT, [Remark("warning", Code.CUT_VALUE, field, message, _surviving_text(parts))]
    first, *rest = _unquoted(parts)
    start = _decode(first.text)
    text = start + "".join(GAP if part.doubtful else _decode(part.text) for part in rest)
    runs = [_decode_run(part.text) for part in rest if part.doubtful]
    if runs and _is_spoilt_by_gaps(text, field):
        return LEFT_OUT, [
            Remark("warning", Code.CUT_VALUE, field, _UNUSABLE, _surviving_text(parts))
        ]
    remarks = [Remark("warning", Code.CUT_TEXT, field, _MARKED, run) for run in runs]
    if first.doubtful:
        remarks.insert(0, Remark("info", Code.FULL_WIDTH_VALUE, field, _KEPT, start))
    return text, remarks


def _start_looks_whole(parts: list[Part]) -> bool:
    """Tell the opening quotation mark from an inner one whose backslash was cut off.

    An inner mark either opens a quotation, and then its partner is left over, or closes one,
    and then no word follows directly.
    """
    if not parts[0].text.startswith('"'):
        return False
    text = _surviving_text(parts)
    return text.count('"') % 2 == 0 and (text[:1].isalnum() or text.startswith(("{", "[")))


def _is_spoilt_by_gaps(text: str, field: str) -> bool:
    """A sentence can be read around a gap, but an address or broken JSON cannot."""
    if _URL_START.match(text):
        return not _PROSE_FIELD.search(field)
    if _JSON_START.match(text):
        try:
            json.loads(text)
        except (ValueError, RecursionError):
            return True
    return False


def _surviving_text(parts: list[Part]) -> str:
    """All that the page shows, with a mark before each later run that may have lost its start."""
    first, *rest = parts
    texts = [first.text.removeprefix('"')]
    texts += [GAP + part.text if part.doubtful else part.text for part in rest]
    return _decode_run("".join(texts).removesuffix('"'))


def _unquoted(parts: list[Part]) -> list[Part]:
    if not (parts[0].text.startswith('"') and parts[-1].text.endswith('"')):
        raise ValueError("not a string")
    parts = [parts[0]._replace(text=parts[0].text[1:]), *parts[1:]]
    return [*parts[:-1], parts[-1]._replace(text=parts[-1].text[:-1])]


def _decode(escaped: str) -> str:
    return msgspec.json.decode(f'"{escaped}"', type=str)


def _decode_run(escaped: str) -> str:
    """Decode text that may start in the middle of an escape or of a surrogate pair."""
    text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), escaped)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


_LONGEST_KEY_IN_A_PATH = 100
_UP_TO_KEY_END = re.compile(r'(?:[^"\\]|\\.)*+"(?=: )')

Path: TypeAlias = tuple[str | int, ...]


def read_document(lines: Iterable[Line]) -> tuple[dict[str, Any], list[Remark]]:
    """The package without its cut values, and a remark on each of those."""
    reader = _Reader(iter(lines))
    try:
        return reader.read_package(), reader.remarks
    except (ValueError, msgspec.DecodeError):
        raise InputError(
            f"row {reader.row} of the Changes table is damaged: it is not the JSON that CKAN writes"
        ) from None


class _Reader:
    """Raises `ValueError` at a line that does not belong where it is."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self._lines = lines
        self.row = 1
        self.remarks: list[Remark] = []

    def read_package(self) -> dict[str, Any]:
        first = next(self._lines, None)
        package = self._read_value(first.parts, ()) if first else {}
        if not isinstance(package, dict) or next(self._lines, None):
            raise ValueError("not one object")
        return package

    def _read_value(self, parts: list[Part], path: Path) -> Any:
        if any(part.doubtful for part in parts):
            value, remarks = _doubtful_value(parts, _dotted(path))
            self.remarks += remarks
            return value
        text = "".join(part.text for part in parts)
        if text.startswith(("{", "[")) and len(path) >= MAX_DEPTH:
            raise InputError(f"the record is nested deeper than {MAX_DEPTH} levels")
        if text == "{":
            return self._read_object(path)
        if text == "[":
            return self._read_array(path)
        if text.startswith(("{", "[")) and text not in ("{}", "[]"):
            raise ValueError("several values in a line")
        return msgspec.json.decode(text)

    def _read_object(self, path: Path) -> dict[str, Any]:
        members = {}
        for parts in self._lines_until("}"):
            key_parts, value_parts = _split_member(parts)
            key, is_whole = self._read_key(key_parts, path)
            value = self._read_value(value_parts, (*path, key))
            if is_whole and value is not LEFT_OUT:
                members[key] = value
        return members

    def _read_array(self, path: Path) -> list[Any]:
        values = [
            self._read_value(parts, (*path, index))
            for index, parts in enumerate(self._lines_until("]"))
        ]
        return [value for value in values if value is not LEFT_OUT]

    def _read_key(self, parts: list[Part], path: Path) -> tuple[str, bool]:
        """What is left of the key, and whether that is all of it."""
        if not any(part.doubtful for part in parts):
            return msgspec.json.decode(parts[0].text, type=str), True
        key = _surviving_text(parts)
        if _start_looks_whole(parts) and not any(part.doubtful for part in parts[1:]):
            field = _dotted((*path, key))
            self.remarks.append(Remark("info", Code.FULL_WIDTH_VALUE, field, _KEPT, key))
            return key, True
        shown = GAP + key if parts[0].doubtful else key
        field = _dotted((*path, shown))
        self.remarks.append(Remark("warning", Code.CUT_VALUE, field, _KEY_IN_DOUBT, key))
        return shown, False

    def _lines_until(self, bracket: str) -> Iterator[list[Part]]:
        for line in self._lines:
            self.row = line.row
            if line.parts == [Part(bracket)]:
                return
            yield line.parts
        raise ValueError("a bracket is not closed")


def _split_member(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The parts of the key and of the value, both with their quotation marks."""
    for index, part in enumerate(parts):
        if end := _key_end(part, is_first=index == 0):
            key = [*parts[:index], part._replace(text=part.text[:end])]
            rest = [Part(part.text[end + 1 :]), *parts[index + 1 :]]
            return key, _without_leading_space(rest)
    raise ValueError("a member without a key")


def _key_end(part: Part, is_first: bool) -> int | None:
    """The position of the colon after the key, if it is in this part."""
    if not part.doubtful:
        match = _UP_TO_KEY_END.match(part.text, 1 if is_first else 0)
        return match.end() if match else None
    # The start of the run may be half an escape, so it is read from its end.
    name = part.text.removesuffix('":')
    backslashes = len(name) - len(name.rstrip("\\"))
    return len(name) + 1 if name != part.text and backslashes % 2 == 0 else None


def _without_leading_space(parts: list[Part]) -> list[Part]:
    for index, part in enumerate(parts):
        if text := part.text.lstrip(" "):
            return [part._replace(text=text), *parts[index + 1 :]]
    return []


def _dotted(path: Path) -> str:
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step[:_LONGEST_KEY_IN_A_PATH]}"
        for step in path
    )
    return "".join(steps).removeprefix(".")
