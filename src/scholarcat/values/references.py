"""Local references: paths under the base IRI that depend only on what they name."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

_WORDS = re.compile(r"\w+")
_ASCII_WORDS = bytes(code if _WORDS.match(chr(code)) else 32 for code in range(256))
_SLUG_WORDS = re.compile(r"[a-z0-9]+")


def digest(*parts: str) -> str:
    """80 bits, so that a collision is unlikely even among billions of names."""
    return blake2b("\x1f".join(parts).encode(), digest_size=10).hexdigest()


@lru_cache(maxsize=16384)
def fold(name: str) -> str:
    """Reduce a name to what matters in a comparison: no case, accents or punctuation."""
    if name.isascii():
        return b" ".join(name.encode().lower().translate(_ASCII_WORDS).split()).decode() or name
    name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return " ".join(_WORDS.findall(name.casefold())) or name


def slug(name: str) -> str:
    """The start of a name in letters that need no escape. Empty for other scripts."""
    return "-".join(_SLUG_WORDS.findall(fold(name)[:40]))


@lru_cache(maxsize=16384)
def named_reference(kind: str, name: str, *qualifiers: str) -> str:
    """Mint a reference from a name, such as `/organization/imec-leuven-1f0c…`."""
    words = slug(name)
    return f"/{kind}/{words}{words and '-'}{digest(fold(name), *map(fold, qualifiers))}"
