"""A work's links to and from other works, and to ORKG."""

import re
from collections import defaultdict
from typing import NamedTuple

from scholarcat.rdf.describe.links import RELATIONS
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.blocks import Block, Blocks, date_of
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import in_words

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
    fields: list[Block]
    problems: list[Block]


class Relations(NamedTuple):
    references: list[Block]
    citing: list[Block]
    papers: list[Block]
    """Those that describe it."""
    datasets: list[Block]
    """What it describes."""
    retractions: list[Block]
    others: dict[str, list[Block]]
    orkg: list[OrkgEntry]
    is_cut: bool
    """Whether more links lead to it than a page reads."""


def relations_of(work: Block, visit: Visit) -> Relations:
    blocks = visit.blocks
    incoming = visit.reader.links_to(work.iri, 0, LINKS_PER_PAGE + 1)
    sources = defaultdict(list)
    for quad in incoming[:LINKS_PER_PAGE]:
        sources[abbreviate(quad.predicate.value)].append(str(quad.subject)[1:-1])

    def both_ways(name: str) -> list[Block]:
        iris = dict.fromkeys([*work.values(name), *sorted(sources[_INVERSE.get(name, "")])])
        return list(map(blocks.node, iris))

    papers, datasets = both_ways("cito:isDescribedBy"), both_ways("cito:describes")
    candidates = blocks.linked(work, "owl:sameAs", "datacite:isDescribedBy")
    in_orkg = [one for one in candidates if "orkgc:Paper" in one.classes or _ORKG.match(one.iri)]
    shown = {one.iri for one in (*papers, *in_orkg)}
    others = {
        _HEADINGS.get(name) or in_words(name): found
        for name in _OTHERS
        # A book that the work is in is described, and is shown as where it appeared.
        if (found := [o for o in both_ways(name) if o.iri not in shown and (o.is_work or not o)])
    }
    citing = sorted(map(blocks.node, sorted(sources["cito:cites"])), key=date_of, reverse=True)
    return Relations(
        references=sorted(blocks.linked(work, "cito:cites"), key=lambda one: not one.is_work),
        citing=citing,
        papers=papers,
        datasets=datasets,
        retractions=both_ways("cito:isRetractedBy"),
        others=others,
        orkg=[_orkg_entry(paper, blocks) for paper in in_orkg],
        is_cut=len(incoming) > LINKS_PER_PAGE,
    )


def _orkg_entry(paper: Block, blocks: Blocks) -> OrkgEntry:
    contributions = blocks.linked(paper, "orkgp:P31")
    problems = dict.fromkeys(iri for one in contributions for iri in one.values("orkgp:P32"))
    # ORKG's RDF names a resource otherwise than its web pages do.
    url = paper.iri.replace("http://orkg.org/orkg/resource/", "https://orkg.org/resource/")
    return OrkgEntry(url, blocks.linked(paper, "orkgp:P30"), list(map(blocks.node, problems)))
