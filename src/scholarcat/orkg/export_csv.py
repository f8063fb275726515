"""Papers as the rows of ORKG's CSV import."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from scholarcat.orkg import vocabulary as orkg
from scholarcat.orkg.paper import Paper

_HEADER = (
    "paper:title",
    "paper:doi",
    "paper:authors",
    "paper:publication_month",
    "paper:publication_year",
    "paper:research_field",
    "paper:url",
    "paper:published_in",
    "contribution:extraction_method",
    f"orkg:{orkg.HAS_URL}<url>",
)
# The import reads `orkg:` and `resource:` as references and `<...>` as a type, with no escape.
_REFERENCE = re.compile(r"\A(?:orkg:|resource:|[\w-]+:\Z)")


def csv_rows(papers: Iterable[Paper]) -> Iterator[list[str]]:
    """A second row would make a second contribution, so each dataset has a column of its own."""
    rows = [_row(paper) for paper in papers]
    width = max(map(len, rows), default=0)
    yield [*_HEADER, *[f"orkg:{orkg.HAS_DATA}"] * (width - len(_HEADER))]
    yield from (row + [""] * (width - len(row)) for row in rows)


def misread_cell(paper: Paper) -> str | None:
    """A cell that the import would not take as text, and that could fail the whole file.

    A name that two authors share counts too: the import would take them for one person.
    """
    names = Counter(author.name for author in paper.authors)
    if namesake := next((name for name, count in names.items() if count > 1), None):
        return f"{namesake}; {namesake}"
    for cell in _row(paper):
        if _REFERENCE.match(cell) or (cell.endswith(">") and "<" in cell):
            return cell
    return None


def _row(paper: Paper) -> list[str]:
    cells = (
        paper.title,
        paper.doi,
        "; ".join(author.name.replace(";", ",") for author in paper.authors),
        paper.month,
        paper.year,
        paper.field,
        paper.url,
        paper.venue,
        "AUTOMATIC",
        # Each row becomes a contribution, which needs a statement.
        None if paper.datasets else paper.url or paper.iri,
        *(dataset.url or dataset.title for dataset in paper.datasets),
    )
    return ["" if cell is None else str(cell) for cell in cells]
