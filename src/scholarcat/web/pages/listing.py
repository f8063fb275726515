"""Lists of works, and their pages."""

from collections.abc import Callable
from typing import NamedTuple

from scholarcat.base.errors import not_found
from scholarcat.release.blocks import (
    Block,
    Blocks,
    access_of,
    containers_of,
    count_authors,
    date_of,
    first_authors,
    kind_label,
    kind_of,
    title_of,
)
from scholarcat.values.identifiers import DOI
from scholarcat.values.text.tex import readable

PER_PAGE = 20
_NAMED_AUTHORS = 4
_NUMBERING = (
    "prism:volume",
    "prism:issueIdentifier",
    "prism:pageRange",
    "prism:startingPage",
    "prism:endingPage",
    "fabio:hasElectronicArticleIdentifier",
)


class Card(NamedTuple):
    """A work as a list shows it."""

    iri: str
    title: str
    type: str
    date: str
    authors: list[str]
    author_count: int
    venue: str
    summary: str
    access: str
    is_retracted: bool


def card_of(work: Block, blocks: Blocks) -> Card:
    return Card(
        iri=work.iri,
        title=readable(title_of(work)),
        type=kind_label(kind_of(work)),
        date=date_of(work),
        authors=first_authors(work, blocks, _NAMED_AUTHORS),
        author_count=count_authors(work),
        venue=containers_of(work, blocks)[0].title or blocks.first(work, "dct:publisher").label,
        summary=summary_of(work, blocks)[0],
        access=access_of(work, blocks),
        is_retracted=bool(work.value("pso:holdsStatusInTime")),
    )


def summary_of(work: Block, blocks: Blocks) -> tuple[str, str]:
    """The abstract or the notes with their language, but not a citation that stands in for them."""
    text, language = next(iter(work.texts("dct:description")), ("", ""))
    is_composed = not work.value("dct:abstract") and _is_citation(text, work, blocks)
    return ("", "") if is_composed else (text, language)


def _is_citation(text: str, work: Block, blocks: Blocks) -> bool:
    """It has the title, and next to nothing besides the names that the page shows anyway."""
    if work.label not in text:
        return False
    container = containers_of(work, blocks)[0]
    named = first_authors(work, blocks, _NAMED_AUTHORS)
    named += (
        one.label for one in blocks.linked(work, "schema:sourceOrganization", "dct:publisher")
    )
    stated = work.values("dct:title", "fabio:hasSubtitle", *_NUMBERING)
    year = (container.date or work.value("dct:issued"))[:4]
    known = [*stated, *named, container.title, "et al", year]
    rest = text.partition(f" {DOI}")[0]
    for part in sorted(filter(None, known), key=len, reverse=True):
        rest = rest.replace(part, "")
    return not any(map(str.isalnum, rest))


def cards(iris: list[str], blocks: Blocks) -> list[Card]:
    return [card_of(blocks.read(iri), blocks) for iri in iris]


class Pager(NamedTuple):
    page: int
    last: int
    address: Callable[[int], str]

    @property
    def offset(self) -> int:
        return (self.page - 1) * PER_PAGE


def pager(page: int, total: int, address: Callable[[int], str]) -> Pager:
    last = last_page(total)
    if page > last:
        raise not_found(f"This list has no page {page}.")
    return Pager(page, last, address)


def last_page(total: int) -> int:
    return max(-(-total // PER_PAGE), 1)
