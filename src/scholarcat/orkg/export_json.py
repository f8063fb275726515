"""Papers as the bodies of ORKG's create-paper request."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from msgspec import json

from scholarcat.orkg import vocabulary as orkg
from scholarcat.orkg.paper import Author, Dataset, Paper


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
