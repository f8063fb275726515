"""Which of the things that users look for a record gives, before any other record fills a gap."""

from collections.abc import Callable

from scholarcat.model.resource import Resource
from scholarcat.values.identifiers import ORCID, ROR

ALL = "records"
"""Every record counts towards this, so it is what the other counts are a share of."""


def _has_orcid(record: Resource) -> bool:
    return any(one.agent.ids[0].startswith(ORCID) for one in record.contributions if one.agent.ids)


def _has_ror(record: Resource) -> bool:
    affiliations = (place for one in record.contributions for place in one.affiliations)
    return any(place.ids[0].startswith(ROR) for place in affiliations)


MEASURES: dict[str, Callable[[Resource], object]] = {
    "DOI": lambda record: record.doi,
    "title": lambda record: record.titles,
    "description": lambda record: record.abstract or record.descriptions,
    "date issued": lambda record: record.issued,
    "language": lambda record: record.languages,
    "contributors": lambda record: record.contributions,
    "an ORCID iD": _has_orcid,
    "a ROR affiliation": _has_ror,
    "publisher": lambda record: record.publisher,
    "contact": lambda record: record.contacts,
    "venue": lambda record: record.venue,
    "keywords or subjects": lambda record: record.keywords or record.subjects,
    "funding": lambda record: record.funding,
    "licence": lambda record: record.licence,
    "access rights": lambda record: record.access,
    "files": lambda record: record.files,
    "links to other works": lambda record: record.links,
}


def filled(record: Resource) -> list[str]:
    return [ALL, *(name for name, measure in MEASURES.items() if measure(record))]
