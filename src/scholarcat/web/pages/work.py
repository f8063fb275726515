"""A paper or dataset, as its page, its citations and its embedded metadata need it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from scholarcat.release.blocks import (
    Block,
    Blocks,
    Container,
    access_of,
    containers_of,
    date_of,
    kind_label,
    kind_of,
    printed_name,
    title_of,
)
from scholarcat.values.identifiers import ORCID, doi_iri
from scholarcat.web.pages.links import outside
from scholarcat.web.pages.listing import summary_of


class FileLicence(NamedTuple):
    licence: Block
    files: int


class TermsOfUse(NamedTuple):
    licence: Block
    file_licences: list[FileLicence]
    """Those that are not the work's own, the commonest first."""
    files: int
    statements: list[str]
    file_statements: list[str]


def terms_of_use(work: Block, blocks: Blocks) -> TermsOfUse:
    licence = blocks.first(work, "dct:license")
    files = blocks.linked(work, "dcat:distribution")
    uses = Counter(iri for one in files for iri in one.values("dct:license") if iri != licence.iri)
    statements = _statements([work], blocks)
    return TermsOfUse(
        licence=licence,
        file_licences=[FileLicence(blocks.node(iri), count) for iri, count in uses.most_common()],
        files=len(files),
        statements=statements,
        file_statements=[one for one in _statements(files, blocks) if one not in statements],
    )


def _statements(nodes: list[Block], blocks: Blocks) -> list[str]:
    """An open-access route is a rights statement too, but says nothing of reuse."""
    rights = (one for node in nodes for one in blocks.linked(node, "dct:rights"))
    worded = (one.label for one in rights if not one.value("skos:notation"))
    return list(dict.fromkeys(filter(None, worded)))


_ARTICLES = ("JournalArticle", "ReviewArticle", "Editorial", "Letter")
_VOLUMES = ("Book", "BookSet", "ReferenceBook", "ConferenceProceedings", "ReportDocument", "Thesis")
_COMMA = re.compile(" ?,[, ]*")


class Contributor(NamedTuple):
    """With the name as printed on the work."""

    node: Block
    """False for a person who is not listed."""
    name: str
    given: str
    family: str
    """Empty, like `given`, unless the name is known in its parts."""
    suffix: str
    affiliations: list[Block]
    is_corresponding: bool

    @property
    def inverted(self) -> str:
        """For formats in which commas part a name, so that no other comma may stay."""
        parts = (self.family, self.given, self.suffix) if self.family else (self.name,)
        stand_in = " " if self.family else " - "
        return ", ".join(_COMMA.sub(stand_in, part.strip(", ")) for part in parts if part)

    @property
    def is_person(self) -> bool:
        return "foaf:Organization" not in self.node.classes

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
    container: Container
    """The book that it is in, or else its venue."""
    series: Container
    """That of the book that it is in."""
    own_numbers: dict[str, list[str]]
    """Its identifiers by scheme, such as the ISBNs of a book."""
    publisher: Block
    institution: Block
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
    def translators(self) -> list[Contributor]:
        return self.roles.get("translator", [])

    @property
    def affiliations(self) -> dict[str, Block]:
        """By IRI, in the order in which they first appear."""
        people = (one for role in self.roles.values() for one in role)
        return {place.iri: place for one in people for place in one.affiliations}

    @property
    def date(self) -> str:
        return date_of(self.node)[:10]

    @property
    def cited_date(self) -> str:
        """A citation that names an issue or a book has its date."""
        return self.container.date or self.date

    @property
    def isbns(self) -> list[str]:
        return self.own_numbers.get("isbn") or self.container.isbns or self.series.isbns

    @property
    def issns(self) -> list[str]:
        return self.own_numbers.get("issn") or self.container.issns or self.series.issns

    @property
    def is_in_a_journal(self) -> bool:
        return self.kind in _ARTICLES or "fabio:Journal" in self.container.node.classes

    @property
    def container_title(self) -> str:
        """Empty for a book or report, whose venue is its series."""
        return "" if self.kind in _VOLUMES else self.container.title

    @property
    def series_title(self) -> str:
        if self.kind in _VOLUMES:
            return self.container.title
        # A record may have one title for both the book and its series.
        return self.series.title if self.series.title != self.container.title else ""

    @property
    def server(self) -> str:
        """Where a preprint was posted."""
        return self.container.title if self.kind == "Preprint" else ""

    @property
    def institution_name(self) -> str:
        """Of a thesis or report. One that the records know only by its id has no name to cite."""
        name = self.institution.label
        return name if name and name != self.institution.iri else self.publisher.label

    @property
    def publisher_name(self) -> str:
        """A thesis is cited by its university, whoever has deposited it."""
        return self.institution_name if self.kind == "Thesis" else self.publisher.label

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
    def article_number(self) -> str:
        return self.node.value("fabio:hasElectronicArticleIdentifier")

    @property
    def first_page(self) -> str:
        """Or what stands in its place."""
        return self.node.value("prism:startingPage") or self.pages or self.article_number

    @property
    def keywords(self) -> list[str]:
        return list(dict.fromkeys(self.node.values("dcat:keyword")))

    @property
    def is_retracted(self) -> bool:
        return bool(self.node.value("pso:holdsStatusInTime"))


def read_work(node: Block, blocks: Blocks) -> Work:
    container, series = containers_of(node, blocks)
    summary, language = summary_of(node, blocks)
    return Work(
        node=node,
        roles=_roles(node, blocks),
        summary=summary,
        summary_language=language,
        access=access_of(node, blocks),
        container=container,
        series=series,
        own_numbers=_own_numbers(node, blocks),
        institution=blocks.first(node, "schema:sourceOrganization"),
        publisher=blocks.first(node, "dct:publisher"),
        licence=blocks.first(node, "dct:license"),
        languages=blocks.linked(node, "dct:language"),
        topics=blocks.linked(node, "dct:subject", "dcat:theme"),
        files=[_file(one, blocks) for one in blocks.linked(node, "dcat:distribution")],
    )


def _roles(work: Block, blocks: Blocks) -> dict[str, list[Contributor]]:
    nodes = list(map(blocks.read, work.values("pro:isDocumentContextFor")))
    iris = {one.iri for one in nodes}
    placed = (one for one in nodes if one.value("schema:position"))
    roles: dict[str, list[Contributor]] = defaultdict(list, author=[])
    for role in sorted(placed, key=lambda one: int(one.value("schema:position"))):
        name = role.value("pro:withRole").rpartition("/")[2]
        is_corresponding = f"{role.iri}-corresponding" in iris
        roles[name].append(_contributor(role, blocks, is_corresponding=is_corresponding))
    return {name: people for name, people in roles.items() if people}


def _contributor(role: Block, blocks: Blocks, *, is_corresponding: bool) -> Contributor:
    agent = blocks.first(role, "pro:isHeldBy")
    named, prefix = (role, "schema") if role.value("schema:name") else (agent, "foaf")
    given, family = (
        named.value(f"{prefix}:{part}Name").strip(", ") for part in ("given", "family")
    )
    return Contributor(
        node=agent,
        name=printed_name(role, blocks),
        given=given if family else "",
        family=family if given else "",
        suffix=role.value("schema:honorificSuffix"),
        affiliations=blocks.linked(role, "pro:relatesToOrganization"),
        is_corresponding=is_corresponding,
    )


def _own_numbers(work: Block, blocks: Blocks) -> dict[str, list[str]]:
    numbers: dict[str, list[str]] = {}
    for identifier in map(blocks.read, work.values("adms:identifier")):
        scheme = identifier.value("datacite:usesIdentifierScheme").rpartition("/")[2]
        numbers.setdefault(scheme, []).append(identifier.value("skos:notation"))
    return numbers


def _file(node: Block, blocks: Blocks) -> File:
    download = node.value("dcat:downloadURL")
    media_type = blocks.first(node, "dcat:mediaType").label
    format = blocks.first(node, "dct:format").label or node.value("schema:encodingFormat")
    url = download or node.value("dcat:accessURL")
    return File(node, url, bool(download), format or media_type, media_type)
