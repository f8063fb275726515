"""For a work's page: which record gave each value, what lost, and what the curator corrected."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scholarcat.release.public_report import CORRECTED, GAVE, LOST, read_attributions
from scholarcat.release.views import Node, Views, Work
from scholarcat.web.pages.visit import Visit

_SHOWN_ITEMS = 3
_VALUES = (
    # The heading, the attributes of a Resource, and the properties that they become.
    ("Title", "titles", "dct:title"),
    ("Subtitle", "subtitle", "fabio:hasSubtitle"),
    ("Date", "issued", "dct:issued"),
    ("Created", "created", "dct:created"),
    ("Changed", "modified", "dct:modified"),
    ("Published in", "venue book", "frbr:partOf"),
    ("Volume", "volume", "prism:volume"),
    ("Issue", "issue", "prism:issueIdentifier"),
    ("Pages", "first_page last_page page_range", "prism:startingPage prism:endingPage"),
    ("Presented at", "event", "bibo:presentedAt"),
    ("Publisher", "publisher", "dct:publisher"),
    ("Version", "version", "dcat:version"),
    ("Language", "languages", "dct:language"),
    ("Licence", "licence", "dct:license"),
    ("Access", "access", "dct:accessRights"),
    ("Keywords", "keywords", "dcat:keyword"),
    ("Topics", "subjects themes", "dct:subject dcat:theme"),
    ("Places", "places", "dct:spatial"),
    ("Funders", "funding", "frapo:hasFundingAgency"),
    ("Landing page", "landing_pages", "dcat:landingPage"),
    ("Links", "links text_references", "cito:cites cito:isDescribedBy schema:citation"),
)


class Explained(NamedTuple):
    heading: str
    value: str
    given_by: list[str]
    lost: list[tuple[str, str]]
    """A record, and what it says instead."""
    is_corrected: bool


def explain(visit: Visit, work: Work, records: list[Node]) -> list[Explained]:
    names = _names(records, visit.views)
    attributions = read_attributions(visit.release, work.node.iri)
    explained = []
    for heading, attributes, value in _values(work, visit.views):
        own = [one for one in attributions if one.attribute in attributes.split()]
        named = [(names.get((one.source, one.record), one.source), one) for one in own]
        givers = list(dict.fromkeys(name for name, one in named if one.role == GAVE))
        lost = [(name, one.value) for name, one in named if one.role == LOST]
        is_corrected = any(one.role == CORRECTED for one in own)
        given_by = list(names.values()) if len(names) == 1 else givers
        if value:
            explained.append(Explained(heading, value, given_by, lost, is_corrected))
    return explained


def _names(records: list[Node], views: Views) -> dict[tuple[str, str], str]:
    """A record goes by its source, and by its id too where that does not tell which it is."""
    sources = [views.first(record, "prov:wasAttributedTo") for record in records]
    shares = Counter(source.iri for source in sources)
    names = {}
    for record, source in zip(records, sources, strict=True):
        id = record.value("dct:identifier")
        name = source.label if shares[source.iri] == 1 else f"{source.label} {id}"
        names[source.iri.rpartition("/")[2], id] = name
    return names


def _values(work: Work, views: Views) -> Iterator[tuple[str, str, str]]:
    yield "Type", "kind", work.type
    yield "People", "contributions", _some([o.name for role in work.roles.values() for o in role])
    yield "Description", "abstract descriptions", work.summary
    for heading, attributes, properties in _VALUES:
        values = work.node.values(*properties.split())
        values[:_SHOWN_ITEMS] = (views.node(one).label or one for one in values[:_SHOWN_ITEMS])
        yield heading, attributes, _some(values)
    yield "Files", "files", _some([file.node.label or file.url for file in work.files])
    yield "Standing", "retracted", "Retracted" if work.is_retracted else ""


def _some(items: list[str]) -> str:
    more = len(items) - _SHOWN_ITEMS
    return "; ".join(items[:_SHOWN_ITEMS]) + (f" and {more:,} more" if more > 0 else "")
