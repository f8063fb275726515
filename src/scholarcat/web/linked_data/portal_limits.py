"""Fitting the feed to a harvesting portal: the licences that it knows, the values that it refuses.

Its harvester looks only at a dataset's distributions. CKAN's built-in list has addresses of its own
for most licences; when the address is not one of them, the harvester falls back on `dct:title`.
"""

import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Quad

from scholarcat.rdf.namespaces import term
from scholarcat.values.references import digest
from scholarcat.values.tables import EU
from scholarcat.web.linked_data.terms import about

# CKAN's harvester gives up at a page of 50 MB, which papers with thousands of authors would fill.
ENOUGH_TRIPLES = 60_000

_CC = "https://creativecommons.org/"
_ODC = "https://opendatacommons.org/licenses/"
# CKAN's entries name no version, so each stands for all versions of its licence.
_TITLES = {
    f"{EU}licence/CC_BY": "Creative Commons Attribution",
    f"{_CC}licenses/by/": "Creative Commons Attribution",
    f"{EU}licence/CC_BYSA": "Creative Commons Attribution Share-Alike",
    f"{_CC}licenses/by-sa/": "Creative Commons Attribution Share-Alike",
    f"{EU}licence/CC_BYNC": "Creative Commons Non-Commercial (Any)",
    f"{_CC}licenses/by-nc/": "Creative Commons Non-Commercial (Any)",
    f"{_CC}publicdomain/zero/": "Creative Commons CCZero",
    f"{_ODC}by/": "Open Data Commons Attribution License",
    f"{_ODC}odbl/": "Open Data Commons Open Database License (ODbL)",
    f"{_ODC}pddl/": "Open Data Commons Public Domain Dedication and License (PDDL)",
    f"{EU}licence/GNU_FDL": "GNU Free Documentation License",
    "https://www.gnu.org/licenses/fdl-": "GNU Free Documentation License",
}
_VERSION_AND_PORT = re.compile(r"[0-9][.-][0-9](/([a-z]{2,3}/)?)?$")
_TYPE, _LICENCE = term("rdf:type"), term("dct:license")
_FILE, _PAGE = term("dcat:distribution"), term("dcat:landingPage")
_FOLLOWED = {_TYPE, _LICENCE, _FILE, _PAGE}


def licences_for_portals(quads: Iterable[Quad], catalogue: str) -> Iterator[Quad]:
    links: dict[NamedNode, dict[str, list[NamedNode]]] = {
        one: defaultdict(list) for one in _FOLLOWED
    }
    for quad in quads:
        if quad.predicate in _FOLLOWED and isinstance(quad.object, NamedNode):
            subject, property, value = quad.triple
            if property != _LICENCE or _title(value):
                links[property][subject.value].append(value)
    licensed = links[_LICENCE]
    for iri, licences in licensed.items():
        for licence in licences:
            yield from about(licence.value, ("dct:title", _title(licence)))
        is_shown = any(file.value in licensed for file in links[_FILE][iri])
        if term("dcat:Dataset") in links[_TYPE][iri] and not is_shown:
            # DCAT's way to state what is reached only through a landing page.
            access = f"{catalogue}#access-{digest(iri)}"
            yield from about(iri, ("dcat:distribution", NamedNode(access)))
            yield from about(
                access,
                ("rdf:type", term("dcat:Distribution")),
                ("dct:title", "Landing page"),
                ("dcat:accessURL", next(iter(links[_PAGE][iri]), NamedNode(iri))),
                ("dct:license", licences[0]),
            )


def _title(licence: NamedNode) -> str:
    return _TITLES.get(_VERSION_AND_PORT.sub("", licence.value), "")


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


def within_portal_limits(quads: Collection[Quad]) -> Iterator[Quad]:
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
