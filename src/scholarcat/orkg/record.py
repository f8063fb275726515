"""A match: what ORKG holds under one DOI. The ledger keeps it as a record."""

import re
from collections.abc import Iterable

from msgspec import Struct, json

from scholarcat.model.resource import Labelled, OrkgContribution, OrkgPaper, Record, Resource
from scholarcat.orkg.vocabulary import ID_PATTERN, RESOURCE, ThingId
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.source import Identity
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import clean_doi, doi_iri
from scholarcat.values.text.plain import verbatim

NAME = "orkg"


class Thing(Struct, frozen=True, order=True):
    id: ThingId
    label: str


class FoundContribution(Thing, frozen=True):
    research_problems: list[Thing]


class FoundPaper(Thing, frozen=True):
    research_fields: list[Thing]
    contributions: list[FoundContribution]


def match_record(doi: str, papers: Iterable[FoundPaper]) -> Record:
    """Give sorted lists, so that the API and the dump make the same record of the same facts."""
    return Record(NAME, json.decode(json.encode({"doi": doi, "papers": sorted(papers)})))


def identify(record: Record) -> Identity | None:
    doi = Fields(record.data, []).one("doi", clean_doi)
    return Identity(doi, None) if doi else None


def map_match(match: Fields) -> Resource:
    doi = match.one("doi", clean_doi) or ""
    return Resource(ids=(doi_iri(doi),), doi=doi, orkg=present(map(_paper, match.each("papers"))))


def _paper(entry: Fields) -> OrkgPaper | None:
    paper = _labelled(entry)
    fields = present(map(_labelled, entry.each("research_fields")))
    contributions = present(map(_contribution, entry.each("contributions")))
    return OrkgPaper(paper.iri, paper.label, fields, contributions) if paper else None


def _contribution(entry: Fields) -> OrkgContribution | None:
    named = _labelled(entry)
    problems = present(map(_labelled, entry.each("research_problems")))
    return OrkgContribution(named.iri, named.label, problems) if named else None


def _labelled(entry: Fields) -> Labelled | None:
    iri = entry.one("id", _clean_id)
    return Labelled(iri, entry.one("label", verbatim) or "") if iri else None


def _clean_id(raw: object) -> str:
    if not (isinstance(raw, str) and re.fullmatch(ID_PATTERN, raw)):
        raise BadValueError("is not an ORKG id")
    return RESOURCE + raw
