"""A cleaner's contract: any JSON value in; a clean value, None for a blank, or an error out."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Cleaner: TypeAlias = Callable[[object], T | None]

# What programs and people write where they have nothing to say.
_PLACEHOLDERS = frozenset(
    {"", "-", "--", ".", "?", "[]", "{}", "&na;", "n/a", "n.a.", "none", "null", "undefined"}
    | {"unknown", "not specified", "not available", "not applicable", "not provided"}
)
_PLACEHOLDERS |= {f"{word}." for word in _PLACEHOLDERS}


class BadValueError(ValueError):
    """A value cannot be used. The message completes the sentence "The value …"."""


def stripped(raw: object) -> str:
    """Read a JSON string or number as text."""
    if isinstance(raw, str):
        return raw.strip()
    # A table library turns a column of whole numbers with a gap into 2024.0.
    if isinstance(raw, float) and raw.is_integer():
        return str(int(raw))
    if isinstance(raw, int | float) and not isinstance(raw, bool):
        return str(raw)
    if raw is None:
        return ""
    raise BadValueError("is not text")


def is_placeholder(text: str) -> bool:
    return len(text) <= 15 and text.lower() in _PLACEHOLDERS


def stated(raw: object) -> str:
    """Read text, with placeholders such as `None` and `n/a` as blanks."""
    text = raw.strip() if isinstance(raw, str) else stripped(raw)
    return "" if is_placeholder(text) else text


def clean_flag(raw: object) -> bool | None:
    if isinstance(raw, bool):
        return raw
    word = stated(raw).lower()
    if word in ("true", "yes", "1"):
        return True
    if word in ("false", "no", "0"):
        return False
    if word:
        raise BadValueError("is neither true nor false")
    return None


def lenient(clean: Callable[[str], str | None], raw: object) -> str | None:
    """Clean a value, or pass over it: reporting bad values is the mappers' job."""
    try:
        return clean(raw) if isinstance(raw, str) else None
    except BadValueError:
        return None
