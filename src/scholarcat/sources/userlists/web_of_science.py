"""The Web of Science's plain text. Its tags are the columns of its tab-delimited export."""

import re
from collections.abc import Iterator

from scholarcat.inputs.parsing import decode_text
from scholarcat.sources.source import Unusable
from scholarcat.sources.userlists import csl
from scholarcat.sources.userlists.tables import TAGS, row_entry
from scholarcat.sources.userlists.tagged import read_tagged

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:FN [^\r\n]*\s+VR |PT [A-Z]\s*[\r\n][A-Z][A-Z0-9] )")
_ONE_A_LINE = ("AU", "AF", "BE", "CA")


def recognise(head: bytes) -> bool:
    return _START.match(head[:1000].replace("\xa0".encode(), b" ")) is not None


def read(content: bytes) -> Iterator[csl.Entry | Unusable]:
    from rispy import WokParser

    text = decode_text(content).replace("\xa0", " ")
    for tags in read_tagged(text, WokParser, [tag for tag in TAGS if tag != "PT"]):
        if isinstance(tags, Unusable):
            yield tags
        else:
            cells = ((tag, ("\n" if tag in _ONE_A_LINE else " ").join(tags[tag])) for tag in tags)
            yield row_entry({tag.lower(): value for tag, value in cells})
