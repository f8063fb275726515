"""A paper or dataset, as its page, its citations and its embedded metadata need it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.values.identifiers import ORCID, doi_iri
from scholarcat.web.pages.links import outside
from scholarcat.web.pages.listing import summary_of
from scholarcat.workspace.blocks import Block, Blocks
from scholarcat.workspace.work_facts import access_of, date_of, kind_label, kind_of, title_of

_CORRESPONDING = PREFIXES["scoro"] + "corresponding-author"


class Contributor(NamedTuple):
    node: Block
    affiliations: list[Block]
    is_corresponding: bool

    @property
    def name(self) -> str:
        return self.node.label

    @property
    def given(self) -> str:
        return self.node.value("foaf:givenName")

    @property
    def family(self) -> str:
        """Empty unless the name is known in its parts."""
        return self.node.value("foaf:familyName") if self.given else ""

    @property
    def inverted(self) -> str:
        return f"{self.family}, {self.given}" if self.family else self.name

    @property
    def is_person(self) -> bool:
        return "foaf:Person" in self.node.classes

    @property
    def orcid(self) -> str:
        return self.node.iri if self.node.iri.startswith(ORCID) else ""

    def affiliation_numbers(self, numbers: dict[str, int]) -> list[int]:
        return sorted(numbers[place.iri] for place in self.affiliations)


class File(NamedTuple):
    node: Block
    url: str
    is_download: bool
    format: str
    media_type: str


@dataclass(frozen=True)
class Work:
    node: Block
    roles: dict[str, list[Contributor]]
    """By role, each in its order."""
    summary: str
    summary_language: str
    access: str
    container: Block
    """The book that it is in, or else its venue."""
    publisher: Block
    licence: Block
    languages: list[Block]
    topics: list[Block]
    files: list[File]

    @property
    def title(self) -> str:
        return title_of(self.node)

    @property
    def kind(self) -> str:
        return kind_of(self.node)

    @property
    def type(self) -> str:
        return kind_label(self.kind)

    @property
    def genre(self) -> str:
        """`Text`, `Dataset` or `Software`."""
        return self.node.value("dct:type").rpartition("/")[2] or "Text"

    @property
    def authors(self) -> list[Contributor]:
        return self.roles.get("author", [])

    @property
    def editors(self) -> list[Contributor]:
        return self.roles.get("editor", [])

    @property
    def affiliations(self) -> dict[str, Block]:
        """By IRI, in the order in which they first appear."""
        people = (one for role in self.roles.values() for one in role)
        return {place.iri: place for one in people for place in one.affiliations}

    @property
    def date(self) -> str:
        return date_of(self.node)[:10]

    @property
    def doi(self) -> str:
        return self.node.value("prism:doi")

    @property
    def url(self) -> str:
        """Where it is published."""
        pages = filter(outside, self.node.values("dcat:landingPage"))
        return doi_iri(self.doi) if self.doi else next(pages, self.node.iri)

    @property
    def pages(self) -> str:
        ends = dict.fromkeys(self.node.values("prism:startingPage", "prism:endingPage"))
        return self.node.value("prism:pageRange") or "-".join(ends)

    @property
    def keywords(self) -> list[str]:
        return list(dict.fromkeys(self.node.values("dcat:keyword")))

    @property
    def is_retracted(self) -> bool:
        return bool(self.node.value("pso:holdsStatusInTime"))


def read_work(node: Block, blocks: Blocks) -> Work:
    books = (one for one in blocks.linked(node, "dct:isPartOf") if one and not one.is_work)
    summary, language = summary_of(node, blocks)
    return Work(
        node=node,
        roles=_roles(node, blocks),
        summary=summary,
        summary_language=language,
        access=access_of(node, blocks),
        container=next(books, blocks.first(node, "frbr:partOf")),
        publisher=blocks.first(node, "dct:publisher"),
        licence=blocks.first(node, "dct:license"),
        languages=blocks.linked(node, "dct:language"),
        topics=blocks.linked(node, "dct:subject", "dcat:theme"),
        files=[_file(one, blocks) for one in blocks.linked(node, "dcat:distribution")],
    )


def _roles(work: Block, blocks: Blocks) -> dict[str, list[Contributor]]:
    nodes = list(map(blocks.read, work.values("pro:isDocumentContextFor")))
    corresponding = {
        one.value("pro:isHeldBy") for one in nodes if one.value("pro:withRole") == _CORRESPONDING
    }
    placed = (one for one in nodes if one.value("schema:position"))
    roles: dict[str, list[Contributor]] = defaultdict(list, author=[])
    for role in sorted(placed, key=lambda one: int(one.value("schema:position"))):
        agent = blocks.first(role, "pro:isHeldBy")
        places = blocks.linked(role, "pro:relatesToOrganization")
        name = role.value("pro:withRole").rpartition("/")[2]
        roles[name].append(Contributor(agent, places, agent.iri in corresponding))
    return {name: people for name, people in roles.items() if people}


def _file(node: Block, blocks: Blocks) -> File:
    download = node.value("dcat:downloadURL")
    media_type = blocks.first(node, "dcat:mediaType").label
    format = blocks.first(node, "dct:format").label or node.value("schema:encodingFormat")
    url = download or node.value("dcat:accessURL")
    return File(node, url, bool(download), format or media_type, media_type)
