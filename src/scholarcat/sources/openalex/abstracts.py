"""OpenAlex gives an abstract as an index from each word to its positions."""

import re

from scholarcat.sources.parsing import parse_json
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.text import clean_abstract

# Abstracts from repositories have `\n` spelt out. Some TeX commands start alike.
_ESCAPED_LINE_END = re.compile(
    r"(?<!\\)(?:\\r)?\\n(?!(?:u|abla|eq?|eg|i|ot|otin|mid|leq|geq|atural|orm|ewline|ewcommand"
    r"|oindent|onumber|olimits|icefrac)(?![a-z]))(?:\\t)*"
)


def clean_inverted_abstract(raw: object) -> str | None:
    """Put the words back in order. Old snapshots wrap the index, some as JSON in a string."""
    index = parse_json(raw.encode()) if isinstance(raw, str) and raw.strip() else raw
    if isinstance(index, dict) and isinstance(index.get("InvertedIndex"), dict):
        index = index["InvertedIndex"]
    if not index:
        return None
    try:
        words = {
            int(position): word
            for word, positions in index.items()  # type: ignore[union-attr]
            for position in positions
        }
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise BadValueError("is not an index from words to positions") from None
    text = " ".join([words[position] for position in sorted(words)])
    return clean_abstract(_ESCAPED_LINE_END.sub(" ", text) if "\\" in text else text)
