"""DOIs as people paste them: in a sentence, a line of BibTeX, or the address of a page.

Almost any character may be part of a DOI, so its end cannot always be told. Each DOI therefore
comes as its possible spellings, the likeliest first, for whoever can look them up.
"""

import re
from typing import TypeAlias
from urllib.parse import unquote

from scholarcat.values.identifiers import DASHES

Spellings: TypeAlias = tuple[str, ...]

_START = r"10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2f)"
DOI_START = re.compile(_START, re.IGNORECASE)
_LEAD_IN = r"""(?i)(?P<address>(?:https?://|www\.|doi\.org/)[^\s,;"|]{0,2000}?)?"""
_NO_DIGIT = r"(?:(?<![0-9])|(?<=%2[0f]))"
_ALONE = re.compile(rf"{_LEAD_IN}{_NO_DIGIT}(?P<doi>{_START}\S+)")
# Commas and semicolons separate, except as real DOIs have them: `878,883` and `2.0.co;2`.
_IN_TEXT = re.compile(
    rf"""{_LEAD_IN}{_NO_DIGIT}(?P<doi>{_START}"""
    r"""(?:[^\s,;"|]|(?<=\.co);|(?<=[0-9]),(?=[0-9]+(?![\w/-]|\.[0-9])))+)"""
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_TEX_ESCAPE = re.compile(r"\{\\+([_&%#])\}|\\+([_&%#])")
_QUERY = re.compile(r"[?&][\w.-]+=.*")
# What publishers put after a DOI in the address of a page. Preprint servers add the version.
_VIEW = re.compile(
    r"(?:(?<=[0-9]{6})v[0-9]+(?:\.[a-z+.-]+)?"
    r"|/(?:full|abstract|meta|e?pdf|epub|html|fulltext\.html)|\.pdf)?/?(?:#\w.*)?$"
)
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".:,;|\"'‘’“”«»*`"
_WHOLE = re.compile(r"10\.[0-9.]+/[^\ufffd]+")


def pasted_dois(text: str, *, is_one_value: bool = False) -> list[Spellings]:
    """The DOIs in a text. In `is_one_value`, such as a cell, a lone DOI may hold separators."""
    text = _TEX_ESCAPE.sub(r"\1\2", _INVISIBLE.sub("", text))
    is_alone = is_one_value and len(DOI_START.findall(text)) == 1
    found: dict[str, Spellings] = {}
    for match in (_ALONE if is_alone else _IN_TEXT).finditer(text):
        if spellings := _spellings(match["doi"].lower(), (match["address"] or "").lower()):
            found.setdefault(spellings[0], spellings)
    return list(found.values())


def pasted_doi(text: str) -> Spellings:
    """The spellings of a text's only DOI. Empty if it has none, or several."""
    found = pasted_dois(text, is_one_value=True)
    return found[0] if len(found) == 1 else ()


def _spellings(written: str, address: str) -> Spellings:
    # In Markdown, the link follows its label.
    written = _QUERY.sub("", written.partition("](")[0])
    if address:
        written = unquote(re.split(r"[?&]|#\w" if "?" in address else r"\?|#\w", written)[0])
    elif "/" not in written:
        written = unquote(written)
    doi = _trimmed(written)
    bare = _VIEW.sub("", doi, count=1)
    is_of_page = address and not address.endswith(("doi.org/", "=", ":"))
    spellings = [bare, doi] if is_of_page else [doi, bare]
    if written.startswith(f"{doi}."):
        spellings.append(f"{doi}.")
    spellings.append(spellings[0].translate(DASHES))
    return tuple(dict.fromkeys(s for s in spellings if _WHOLE.fullmatch(s) and s.isprintable()))


def _trimmed(doi: str) -> str:
    """Take off the punctuation of the sentence around a DOI, and brackets that it did not open."""
    unopened = {
        close: doi.count(close) - doi.count(opening) for close, opening in _BRACKETS.items()
    }
    end = len(doi)
    while (last := doi[end - 1]) in _PUNCTUATION or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return doi[:end]
