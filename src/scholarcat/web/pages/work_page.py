"""The page of a work: what it links to, and which record gave each of its values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scholarcat.curation.explain.inferred import inferred_from
from scholarcat.model.attributes import RELATIONS
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.public_report import CORRECTED, GAVE, LOST, read_attributions
from scholarcat.release.views import Node, Views, Work
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE
from scholarcat.web.linked_data.graphs import subject_iris
from scholarcat.web.pages.for_machines import citation_tags, schema_org
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import in_words


def work_page(visit: Visit, node: Node) -> bytes:
    work, related = visit.views.work(node.iri), _relations_of(node, visit)
    records = visit.views.source_records(node)
    address = visit.release.address + visit.links.address(node.iri)
    return visit.render(
        "work.html",
        work=work,
        node=node,
        related=related,
        affiliation_numbers={iri: place for place, iri in enumerate(work.affiliations, 1)},
        spokes=_spokes(work, related),
        records=records,
        inferred=inferred_from(visit.release, node.iri),
        explained=_explain(visit, work, records),
        schema_org=schema_org(work, visit.views, address, visit.release.manifest.title),
        citation_tags=citation_tags(work),
    )


_ORKG = re.compile(r"https?://(?:[\w-]+\.)?orkg\.org/")
_SHOWN_ELSEWHERE = {"cito:cites", "cito:isDescribedBy", "cito:describes", "frapo:isFundedBy"}
_OTHERS = [
    name
    for name in dict.fromkeys(names[0] for names in RELATIONS.values())
    if name not in _SHOWN_ELSEWHERE
]
_HEADINGS = {
    "datacite:isDescribedBy": "Described by",
    "dcat:hasVersion": "Versions",
    "dct:hasPart": "Parts",
    "dct:references": "Refers to",
    "dct:relation": "Related",
    "prov:specializationOf": "Version of",
    "cito:hasReplyFrom": "Replies",
}
_INVERSES = [
    ("cito:retracts", "cito:isRetractedBy"),
    ("cito:corrects", "cito:isCorrectedBy"),
    ("cito:updates", "cito:isUpdatedBy"),
    ("cito:reviews", "cito:isReviewedBy"),
    ("cito:discusses", "cito:isDiscussedBy"),
    ("cito:documents", "cito:isDocumentedBy"),
    ("cito:describes", "cito:isDescribedBy"),
    ("cito:repliesTo", "cito:hasReplyFrom"),
    ("dct:hasPart", "dct:isPartOf"),
    ("dct:replaces", "dct:isReplacedBy"),
    ("dcat:hasVersion", "prov:specializationOf"),
    ("frbr:supplement", "frbr:supplementOf"),
    ("frbr:translation", "frbr:translationOf"),
    ("dct:relation", "dct:relation"),
    ("schema:sameAs", "schema:sameAs"),
]
_INVERSE = dict(_INVERSES) | {second: first for first, second in _INVERSES}


class OrkgEntry(NamedTuple):
    url: str
    fields: list[Node]
    problems: list[Node]


class Relations(NamedTuple):
    references: list[Node]
    citing: list[Node]
    papers: list[Node]
    """Those that describe it."""
    datasets: list[Node]
    """What it describes."""
    retractions: list[Node]
    others: dict[str, list[Node]]
    orkg: list[OrkgEntry]
    is_cut: bool
    """Whether more links lead to it than a page reads."""


def _relations_of(work: Node, visit: Visit) -> Relations:
    views = visit.views
    incoming = visit.release.links_to(work.iri, 0, LINKS_PER_PAGE + 1)
    sources: dict[str, list[str]] = defaultdict(list)
    for quad in incoming[:LINKS_PER_PAGE]:
        sources[abbreviate(quad.predicate.value)] += subject_iris([quad])

    def both_ways(name: str) -> list[Node]:
        iris = [*work.values(name), *sorted(sources[_INVERSE.get(name, "")])]
        return views.nodes(iris)

    papers, datasets = both_ways("cito:isDescribedBy"), both_ways("cito:describes")
    candidates = views.linked(work, "owl:sameAs", "datacite:isDescribedBy")
    in_orkg = [one for one in candidates if "orkgc:Paper" in one.classes or _ORKG.match(one.iri)]
    shown = {one.iri for one in (*papers, *in_orkg)}
    others = {
        _HEADINGS.get(name) or in_words(name): found
        for name in _OTHERS
        # A book that the work is in is described, and is shown as where it appeared.
        if (found := [o for o in both_ways(name) if o.iri not in shown and (o.is_work or not o)])
    }
    citing = sorted(
        views.nodes(sorted(sources["cito:cites"])), key=lambda one: one.date, reverse=True
    )
    return Relations(
        references=sorted(views.linked(work, "cito:cites"), key=lambda one: not one.is_work),
        citing=citing,
        papers=papers,
        datasets=datasets,
        retractions=both_ways("cito:isRetractedBy"),
        others=others,
        orkg=[_orkg_entry(paper, views) for paper in in_orkg],
        is_cut=len(incoming) > LINKS_PER_PAGE,
    )


def _orkg_entry(paper: Node, views: Views) -> OrkgEntry:
    contributions = views.linked(paper, "orkgp:P31")
    problems = (iri for one in contributions for iri in one.values("orkgp:P32"))
    # ORKG's RDF names a resource otherwise than its web pages do.
    url = paper.iri.replace("http://orkg.org/orkg/resource/", "https://orkg.org/resource/")
    return OrkgEntry(url, views.linked(paper, "orkgp:P30"), views.nodes(problems))


class Spoke(NamedTuple):
    nodes: int
    label: str
    anchor: str
    x: float
    y: float


def _spokes(work: Work, related: Relations) -> list[Spoke]:
    """Each kind of link that the work has, on an ellipse around the origin."""
    references = len(related.references) + len(work.node.values("schema:citation"))
    groups = [
        (len(work.authors), "author", "people"),
        (len(work.affiliations), "affiliation", "people"),
        (len(work.files), "file", "files"),
        (len(related.datasets), "dataset", "datasets"),
        (len(related.papers), "paper", "papers"),
        (references, "reference", "references"),
        (len(related.citing), "citing work", "citing"),
        (sum(map(len, related.others.values())), "related work", "related"),
        (len(work.topics), "topic", "topics"),
    ]
    present = [group for group in groups if group[0]]
    angles = (2 * math.pi * place / len(present) for place in range(len(present)))
    return [
        Spoke(*group, round(105 * math.sin(angle), 1), round(-88 * math.cos(angle), 1))
        for group, angle in zip(present, angles, strict=True)
    ]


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


def _explain(visit: Visit, work: Work, records: list[Node]) -> list[Explained]:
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
