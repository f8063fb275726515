"""What a release's blocks say was printed on a work.

Where a release has nothing printed, the shared node's name stands in.
"""

from typing import NamedTuple

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.workspace.blocks import Block, Blocks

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
