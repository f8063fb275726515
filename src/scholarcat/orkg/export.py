"""A paper as ORKG takes it: for its CSV import, its API, and in its RDF model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from msgspec import json

from scholarcat.orkg import vocabulary as orkg
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.rdf.nodes import Node, reachable
from scholarcat.values.identifiers import ORCID


class Author(NamedTuple):
    name: str
    orcid: str | None
    """Bare."""


class Dataset(NamedTuple):
    iri: str
    title: str
    doi: str | None
    url: str | None
    """An address that works outside this computer."""


class Paper(NamedTuple):
    iri: str
    title: str
    doi: str | None
    openalex_id: str | None
    field: str
    """The id of a research field."""
    authors: tuple[Author, ...]
    year: int | None
    month: int | None
    venue: str | None
    url: str | None
    datasets: tuple[Dataset, ...]

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.doi or self.iri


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


def csv_obstacle(paper: Paper) -> str | None:
    """Why a paper can have no row. A cell that is not taken as text could fail the whole file."""
    if not (paper.datasets or paper.url):
        return "a row of CSV must state its address, and without a base IRI it has no public one"
    # The import would take two authors of one name for one person.
    names = Counter(author.name for author in paper.authors)
    misread = [f"{name}; {name}" for name, count in names.items() if count > 1]
    misread += (one for one in _row(paper) if _REFERENCE.match(one) or _is_typed(one))
    return f"ORKG's CSV import would misread {misread[0][:80]!r}" if misread else None


def _is_typed(cell: str) -> bool:
    return cell.endswith(">") and "<" in cell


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
        None if paper.datasets else paper.url,
        *(dataset.url or dataset.title for dataset in paper.datasets),
    )
    return ["" if cell is None else str(cell) for cell in cells]


def create_request(paper: Paper) -> dict[str, Any]:
    """All nine keys are always there, because ORKG's own client demands them."""
    # No ISSN or ISBN: ORKG would take the next paper of the same venue for a duplicate.
    identifiers = {"doi": paper.doi, "open_alex": paper.openalex_id}
    return {
        "title": paper.title,
        "research_fields": [paper.field],
        "identifiers": {key: [value] for key, value in identifiers.items() if value},
        "publication_info": {
            "published_month": paper.month,
            "published_year": paper.year,
            "published_in": paper.venue,
            "url": paper.url,
        },
        "authors": list(map(_author, _told_apart(paper.authors))),
        "observatories": [],
        "organizations": [],
        "extraction_method": "AUTOMATIC",
        # A contribution needs a statement, and we have none to make of a paper without data.
        "contents": _contents(paper.datasets) if paper.datasets else None,
    }


def _told_apart(authors: Iterable[Author]) -> Iterator[Author]:
    """ORKG keeps one of two identical entries. A final space keeps a namesake, and reads alike."""
    earlier: Counter[Author] = Counter()
    for author in authors:
        yield author if author.orcid else author._replace(name=author.name + " " * earlier[author])
        earlier[author] += 1


def _author(author: Author) -> dict[str, Any]:
    identifiers = {"identifiers": {"orcid": [author.orcid]}} if author.orcid else {}
    return {"name": author.name, **identifiers}


def _contents(datasets: Iterable[Dataset]) -> dict[str, Any]:
    resources, literals, objects = {}, {}, []
    for number, dataset in enumerate(datasets, 1):
        id = f"#dataset{number}"
        resources[id] = {"label": dataset.title, "classes": ["Dataset"]}
        statements = {}
        for predicate, value, datatype in (
            (orkg.HAS_DOI, dataset.doi, "xsd:string"),
            (orkg.HAS_URL, dataset.url, "xsd:anyURI"),
        ):
            if value:
                literals[f"{id}-{predicate}"] = {"label": value, "data_type": datatype}
                statements[predicate] = [{"id": f"{id}-{predicate}"}]
        objects.append({"id": id, "statements": statements} if statements else {"id": id})
    contribution = {"label": orkg.CONTRIBUTION_LABEL, "statements": {orkg.HAS_DATA: objects}}
    return {"resources": resources, "literals": literals, "contributions": [contribution]}


def write_json(papers: Iterable[Paper], file: BinaryIO) -> None:
    """One array, with a request on each line."""
    file.write(b"[")
    for number, paper in enumerate(papers):
        file.write((b",\n" if number else b"\n") + json.encode(create_request(paper)))
    file.write(b"\n]\n")


_PREFIXES = ("orkgc", "orkgp", "rdf", "rdfs", "xsd")


def write_turtle(papers: Iterable[Paper], file: BinaryIO) -> None:
    header = "".join(f"@prefix {name}: <{PREFIXES[name]}> .\n" for name in _PREFIXES)
    file.write(f"{header}\n".encode())
    for paper in papers:
        file.writelines(node.turtle for node in reachable(_paper(paper)))


def _thing(iri: str, kind: str, label: str) -> Node:
    """ORKG's dump types every literal, and its SPARQL server tells those from plain ones."""
    node = Node(iri, f"orkgc:{kind}")
    node.typed("rdfs:label", label, "string")
    return node


def _paper(paper: Paper) -> Node:
    node = _thing(paper.iri, "Paper", paper.title)
    node.typed(f"orkgp:{orkg.HAS_DOI}", paper.doi, "string")
    node.typed(f"orkgp:{orkg.HAS_OPENALEX_ID}", paper.openalex_id, "string")
    node.link("orkgp:hasAuthors", _authors(paper))
    node.typed(f"orkgp:{orkg.HAS_MONTH}", paper.month, "integer")
    node.typed(f"orkgp:{orkg.HAS_YEAR}", paper.year, "integer")
    if paper.venue:
        node.link("orkgp:HAS_VENUE", _thing(f"{paper.iri}#venue", "Venue", paper.venue))
    node.typed(f"orkgp:{orkg.HAS_URL}", paper.url, "anyURI")
    node.link(f"orkgp:{orkg.HAS_FIELD}", Node(orkg.RESOURCE + paper.field, "orkgc:ResearchField"))
    if paper.datasets:
        contribution = _thing(f"{paper.iri}#contribution", "Contribution", orkg.CONTRIBUTION_LABEL)
        contribution.link_all(f"orkgp:{orkg.HAS_DATA}", map(_dataset, paper.datasets))
        node.link(f"orkgp:{orkg.HAS_CONTRIBUTION}", contribution)
    return node


def _authors(paper: Paper) -> Node:
    node = Node(f"{paper.iri}#authors", "rdf:Seq")
    for position, author in enumerate(paper.authors, 1):
        if author.orcid:
            node.link(f"rdf:_{position}", _author_node(author))
        else:
            node.typed(f"rdf:_{position}", author.name, "string")
    return node


def _author_node(author: Author) -> Node:
    node = _thing(f"{ORCID}{author.orcid}", "Author", author.name)
    node.typed("orkgp:HAS_ORCID", author.orcid, "string")
    return node


def _dataset(dataset: Dataset) -> Node:
    node = _thing(dataset.iri, "Dataset", dataset.title)
    node.typed(f"orkgp:{orkg.HAS_DOI}", dataset.doi, "string")
    node.typed(f"orkgp:{orkg.HAS_URL}", dataset.url, "anyURI")
    return node
