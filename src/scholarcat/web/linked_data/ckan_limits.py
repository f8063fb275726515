"""Fitting the feed to CKAN's default schema, which refuses a whole dataset for one value."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterator

from pyoxigraph import Literal, NamedNode, Quad

from scholarcat.web.linked_data.terms import term

_LONGEST = 100
_TAG = re.compile(rf"[\w .-]{{2,{_LONGEST}}}")
_NOT_IN_A_TAG = re.compile(r"[^\w .-]")
_APOSTROPHES_AND_DASHES = str.maketrans(dict.fromkeys("'’", "") | dict.fromkeys("‐‑‒–—−", "-"))
# The harvester makes a dataset's name from its title, and these are pages of the portal.
_RESERVED_NAMES = ("new", "edit", "search")
# The column has 64 bits, and the harvester rounds a size through a float on the way there.
_LARGEST_SIZE = 2.0**63

_KEYWORD, _TITLE, _SIZE = term("dcat:keyword"), term("dct:title"), term("dcat:byteSize")
_VERSIONS = {term("dcat:version"), term("owl:versionInfo")}
_LIMITED = {_KEYWORD, _TITLE, _SIZE, *_VERSIONS}


def within_ckan_limits(quads: Collection[Quad]) -> Iterator[Quad]:
    dataset = term("dcat:Dataset")
    datasets = {quad.subject for quad in quads if quad.object == dataset}
    for quad in quads:
        if quad.predicate not in _LIMITED:
            yield quad
            continue
        subject, property, value = quad.triple
        if not isinstance(value, Literal) or not isinstance(subject, NamedNode):
            yield quad
        elif property == _SIZE:
            if not value.value.isdecimal() or float(value.value) < _LARGEST_SIZE:
                yield quad
        elif subject not in datasets:
            yield quad
        elif text := _fitting(subject, property, value.value):
            yield Quad(subject, property, Literal(text, language=value.language))


def _fitting(dataset: NamedNode, property: NamedNode, text: str) -> str | None:
    if property == _KEYWORD:
        return _tag(text)
    if property == _TITLE:
        return f"{text} ({dataset.value})" if _name(text) in _RESERVED_NAMES else text
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _tag(keyword: str) -> str | None:
    if _TAG.fullmatch(keyword):
        return keyword
    text = unicodedata.normalize("NFC", keyword).translate(_APOSTROPHES_AND_DASHES)
    # CKAN refuses the vowel signs of Hindi or Thai too, and without them it is another word.
    if any(unicodedata.category(character).startswith("M") for character in text):
        return None
    tag = textwrap.shorten(_NOT_IN_A_TAG.sub(" ", text), _LONGEST, placeholder="")
    return tag if _TAG.fullmatch(tag) else None


def _name(title: str) -> str:
    dashed = re.sub(r"[ .:/]", "-", unicodedata.normalize("NFD", title).lower())
    return re.sub(r"[^a-z0-9_-]", "", dashed).strip("-")
