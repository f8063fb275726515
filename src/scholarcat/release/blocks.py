"""Reading single nodes of a release, and what they say of a work.

The dump has the fixed layout of `rdf.nodes`, with one value on a line. Splitting a block there is
many times faster than starting a parser for it.

Where a release has nothing printed, the shared node's name stands in.
"""

import os
import re
from collections.abc import Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from scholarcat.rdf.namespaces import PREFIXES, abbreviate
from scholarcat.rdf.nodes import BLOCK_END, OBJECT_BREAK, STATEMENT_BREAK, Node
from scholarcat.release.nodes import NodeIndex
from scholarcat.values.text.plain import full_title

_NAMING = ("dct:title", "foaf:name", "skos:prefLabel", "rdfs:label", "frapo:hasGrantNumber")
_KEPT_BLOCKS = 20_000


class Block:
    """A node's statements, by prefixed property. False if the graph does not describe it."""

    __slots__ = ("_objects", "iri")

    def __init__(self, iri: str, turtle: str) -> None:
        self.iri = iri
        self._objects: dict[str, str] = {}
        body = turtle.removesuffix(BLOCK_END).partition("\n    ")[2]
        for statement in body.split(STATEMENT_BREAK) if body else ():
            predicate, _, terms = statement.partition(" ")
            earlier = self._objects.get(predicate)
            self._objects[predicate] = earlier + OBJECT_BREAK + terms if earlier else terms

    def __bool__(self) -> bool:
        return bool(self._objects)

    @property
    def classes(self) -> list[str]:
        """As prefixed names."""
        return self._objects["a"].split(", ") if "a" in self._objects else []

    @property
    def is_work(self) -> bool:
        return "dcat:Dataset" in self.classes

    @property
    def label(self) -> str:
        return next(filter(None, map(self.value, _NAMING)), "")

    def values(self, *predicates: str) -> list[str]:
        """IRIs in full, and the text of literals."""
        found = (self._objects[one] for one in predicates if one in self._objects)
        return [_value(term) for terms in found for term in terms.split(OBJECT_BREAK)]

    def value(self, predicate: str) -> str:
        terms = self._objects.get(predicate)
        return _value(terms.partition(OBJECT_BREAK)[0]) if terms else ""

    def texts(self, predicate: str) -> list[tuple[str, str]]:
        """Each text with its language tag, which may be empty."""
        terms = self._objects[predicate].split(OBJECT_BREAK) if predicate in self._objects else []
        return [(_value(term), term.rpartition('"')[2].partition("@")[2]) for term in terms]


def _value(term: str) -> str:
    if term[0] == "<":
        return term[1:-1]
    if term[0] == '"':
        return str(scanstring(term, 1)[0])
    prefix, colon, name = term.partition(":")
    return PREFIXES[prefix] + name if colon else term


class Blocks(NodeIndex):
    def __init__(self, release_folder: Path) -> None:
        super().__init__(release_folder)
        self._kept: LRUCache[str, Block] = LRUCache(_KEPT_BLOCKS)

    def node(self, iri: str) -> Block:
        """The catalogue comes without its list of members, which has no bound."""
        block = self._kept.get(iri)
        if block is None:
            block = self._kept[iri] = self.read(iri)
        return block

    def read(self, iri: str) -> Block:
        """The same, for a node that will not be wanted again."""
        if iri == self.catalogue:
            return self._catalogue_block()
        row = self._db.execute("SELECT size, start FROM block WHERE iri = ?", (iri,)).fetchone()
        return Block(iri, os.pread(self._dump.fileno(), *row).decode() if row else "")

    def _catalogue_block(self) -> Block:
        node = Node(self.catalogue, "dcat:Catalog")
        for quad in self.statements([self.catalogue]):
            node.add(abbreviate(quad.predicate.value), str(quad.object))
        return Block(node.iri, node.turtle)

    def linked(self, block: Block, *predicates: str) -> list[Block]:
        return [self.node(iri) for iri in dict.fromkeys(block.values(*predicates))]

    def first(self, block: Block, predicate: str) -> Block:
        return self.node(block.value(predicate))

    def work_iris(self) -> Iterator[str]:
        return (iri for (iri,) in self._db.execute("SELECT iri FROM member"))

    def subject_iris(self) -> Iterator[str]:
        return (iri for (iri,) in self._db.execute("SELECT DISTINCT iri FROM block ORDER BY iri"))


_AUTHOR = PREFIXES["pro"] + "author"


class Container(NamedTuple):
    """A journal, book or series. False if there is none."""

    node: Block
    title: str
    issns: list[str]
    isbns: list[str]
    date: str
    """That of the issue or book, if the work came out in another year."""

    def __bool__(self) -> bool:
        return bool(self.node)


def containers_of(work: Block, blocks: Blocks) -> tuple[Container, Container]:
    """The book and its series, or else the venue and nothing."""
    books = (one for one in blocks.linked(work, "dct:isPartOf") if one and not one.is_work)
    venue, nothing = blocks.first(work, "frbr:partOf"), Block("", "")
    book = next(books, nothing)
    inner, outer = (book, venue) if book else (venue, nothing)
    printed = blocks.read(work.value("schema:isPartOf"))
    return _container(inner, printed), _container(outer, blocks.first(printed, "schema:isPartOf"))


def _container(node: Block, printed: Block) -> Container:
    return Container(
        node,
        printed.value("schema:name") or node.label,
        printed.values("schema:issn") or node.values("bibo:issn"),
        printed.values("schema:isbn") or node.values("bibo:isbn"),
        printed.value("schema:datePublished"),
    )


def printed_name(authorship: Block, blocks: Blocks) -> str:
    return authorship.value("schema:name") or blocks.first(authorship, "pro:isHeldBy").label


def count_authors(work: Block) -> int:
    """Those who are not listed are no `dct:creator`."""
    roles = work.values("pro:isDocumentContextFor")
    return sum(role.rpartition("/author-")[2].isdigit() for role in roles)


def first_authors(work: Block, blocks: Blocks, count: int) -> list[str]:
    names: list[str] = []
    for role in map(blocks.read, work.values("pro:isDocumentContextFor")):
        if role.value("pro:withRole") == _AUTHOR:
            names.append(printed_name(role, blocks))
        if len(names) == count:
            break
    return names


_ACCESS_RIGHTS = {
    "PUBLIC": "open",
    "RESTRICTED": "restricted",
    "NON_PUBLIC": "closed",
    "SENSITIVE": "closed",
    "CONFIDENTIAL": "closed",
}
_KINDS = {
    "ComputerProgram": "Software",
    "DataFile": "Dataset",
    "Expression": "Work",
    "ReportDocument": "Report",
    "SpecificationDocument": "Standard",
}


def kind_of(node: Block) -> str:
    """The name of its most exact FaBiO class."""
    kinds = (one[6:] for one in node.classes if one.startswith("fabio:"))
    return next((kind for kind in kinds if kind != "Expression"), "Expression")


def kind_label(kind: str) -> str:
    return _KINDS.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).capitalize()


def title_of(work: Block) -> str:
    """With its subtitle, and with any formula as deposited."""
    return full_title(work.label, work.value("fabio:hasSubtitle"))


def date_of(work: Block) -> str:
    return work.value("dct:issued") or work.value("dct:created")


def access_of(work: Block, blocks: Blocks) -> str:
    if any(one.value("skos:notation") == "closed" for one in blocks.linked(work, "dct:rights")):
        return "closed"
    return _ACCESS_RIGHTS.get(work.value("dct:accessRights").rpartition("/")[2], "unknown")


def licence_label(licence: Block) -> str:
    return licence.label or re.sub(r"^https?://(www\.)?", "", licence.iri)


def source_records(work: Block, blocks: Blocks) -> list[Block]:
    """The leading one first."""
    # The record has the key of the work's other parts, and every work has a score.
    base, _, key = work.value("dqv:hasQualityMeasurement").rpartition("/quality/")
    return list(map(blocks.read, blocks.read(f"{base}/record/{key}").values("prov:wasDerivedFrom")))
