"""Decoding text and parsing JSON, within the limits on size and nesting."""

import json
import re
from typing import Any

import msgspec

from scholarcat.base.errors import InputError
from scholarcat.values.cleaning import BadValueError

MAX_RECORD_BYTES = 32 * 2**20
MAX_LIST_BYTES = 128 * 2**20
MAX_DEPTH = 100
TOO_LARGE = f"is larger than the limit of {MAX_RECORD_BYTES // 2**20} MiB for one record"
LIST_TOO_LARGE = f"is larger than the limit of {MAX_LIST_BYTES // 2**20} MiB; split it"
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_ESCAPED_MARK = re.compile(rb'\\[\\"]')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def decode_text(content: bytes) -> str:
    """Text as editors and spreadsheet programs save it, with plain line ends."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(content, cp_isolation=encodings, preemptive_behaviour=False).best()
    if text is None:
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return re.sub("\r\n?", "\n", str(text)).replace("\ufeff", "")


def refuse_entities(content: bytes) -> None:
    """A few lines of them can expand to gigabytes, or quote other files."""
    if content[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<!ENTITY" in content:
        raise InputError("it is XML that declares entities, which is refused; save it without them")


def parse_json(raw: bytes) -> Any:
    values = parse_json_values(raw)
    if len(values) != 1:
        raise BadValueError("is not one JSON value")
    return values[0]


def parse_json_values(raw: bytes) -> list[Any]:
    """Parse one value, or several in a row as `cat` leaves them."""
    _check_depth(raw)
    try:
        return [msgspec.json.decode(raw)]
    except (ValueError, RecursionError):
        return _parse_leniently(raw)


def _check_depth(raw: bytes) -> None:
    if b"\\" in raw:
        raw = _ESCAPED_MARK.sub(b"", raw)
    structure = raw.translate(_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(structure.split(b'"')[::2])
    # Each round removes the innermost level.
    for _ in range(MAX_DEPTH):
        if b"[]" not in brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    if b"[]" in brackets:
        raise BadValueError(TOO_DEEP)


def _parse_leniently(raw: bytes) -> list[Any]:
    """Accept what Python programs write but JSON forbids: NaN and halves of surrogate pairs."""
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
    values, position = [], 0
    try:
        text = raw.decode()
        while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
        return list(json.loads(json.dumps(values, ensure_ascii=False).encode(errors="ignore")))
    except UnicodeDecodeError:
        raise BadValueError("is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").lower()
        line = f"its line {error.lineno}, " if error.lineno > 1 else ""
        raise BadValueError(f"is not valid JSON ({cause} at {line}column {error.colno})") from None
    except RecursionError:
        raise BadValueError(TOO_DEEP) from None
    except ValueError:
        raise BadValueError("holds a number with too many digits") from None
