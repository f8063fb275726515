"""Typed views of what a release describes: a work, an agent, a venue, or any node.

They are plain data, so they outlive their release. Where a work has nothing printed, the shared
node's name stands in.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self

from pyoxigraph import Quad

from scholarcat.pipeline.workers import batches
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.contents import Contents
from scholarcat.values.identifiers import DOI, ORCID, doi_iri
from scholarcat.values.text.plain import full_title
from scholarcat.values.text.tex import readable

_NAMING = ("dct:title", "foaf:name", "skos:prefLabel", "rdfs:label", "frapo:hasGrantNumber")
_FOLLOWABLE = re.compile(r"(?i)(https?|ftps?)://|mailto:")
_DATE = re.compile(r"([0-9]{4})(?:-(0[1-9]|1[0-2])(?:-([0-9]{2}))?)?")
_KINDS = {
    "ComputerProgram": "Software",
    "DataFile": "Dataset",
    "Expression": "Work",
    "ReportDocument": "Report",
    "SpecificationDocument": "Standard",
}

_prefixed = cache(abbreviate)


def outside(url: str) -> str:
    """The address if a link to it is harmless, which one to `javascript:` is not."""
    return url if _FOLLOWABLE.match(url) else ""


def date_parts(date: str) -> list[int]:
    """The year, month and day, as far as they are stated."""
    found = _DATE.match(date)
    return [int(part) for part in found.groups() if part] if found else []


class Node:
    """A node's statements, by prefixed property. False if the graph does not describe it."""

    __slots__ = ("_objects", "iri")

    def __init__(self, iri: str, objects: dict[str, list[Any]]) -> None:
        self.iri = iri
        self._objects = objects

    @classmethod
    def of(cls, node: "Node") -> Self:
        return cls(node.iri, node._objects)

    def __bool__(self) -> bool:
        return bool(self._objects)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.iri!r})"

    @property
    def classes(self) -> list[str]:
        """As prefixed names."""
        return list(map(_prefixed, self.values("rdf:type")))

    @property
    def is_work(self) -> bool:
        return "dcat:Dataset" in self.classes

    @property
    def kind(self) -> str:
        """The name of its most exact FaBiO class."""
        kinds = (one.removeprefix("fabio:") for one in self.classes if one.startswith("fabio:"))
        return next((kind for kind in kinds if kind != "Expression"), "Expression")

    @property
    def type(self) -> str:
        """Its kind in words."""
        kind = self.kind
        return _KINDS.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).capitalize()

    @property
    def label(self) -> str:
        return next(filter(None, map(self.value, _NAMING)), "")

    @property
    def date(self) -> str:
        return self.value("dct:issued") or self.value("dct:created")

    def values(self, *properties: str) -> list[str]:
        """IRIs in full, and the text of literals."""
        return [term.value for name in properties for term in self._objects.get(name, ())]

    def value(self, property: str) -> str:
        return terms[0].value if (terms := self._objects.get(property)) else ""

    def texts(self, property: str) -> list[tuple[str, str]]:
        """Each text with its language tag, which may be empty."""
        return [(term.value, term.language or "") for term in self._objects.get(property, ())]


class Agent(Node):
    """A person or an organisation."""

    @property
    def is_person(self) -> bool:
        return "foaf:Organization" not in self.classes

    @property
    def orcid(self) -> str:
        names = (self.iri, *self.values("owl:sameAs"))
        return next((iri for iri in names if iri.startswith(ORCID)), "")


class Venue(NamedTuple):
    """A journal, book or series, as a work prints it. False if there is none."""

    node: Node
    title: str
    issns: list[str]
    isbns: list[str]
    date: str
    """That of the issue or book, if the work came out in another year."""

    def __bool__(self) -> bool:
        return bool(self.node)


_ARTICLES = ("JournalArticle", "ReviewArticle", "Editorial", "Letter")
_VOLUMES = ("Book", "BookSet", "ReferenceBook", "ConferenceProceedings", "ReportDocument", "Thesis")
_ACCESS_RIGHTS = {
    "PUBLIC": "open",
    "RESTRICTED": "restricted",
    "NON_PUBLIC": "closed",
    "SENSITIVE": "closed",
    "CONFIDENTIAL": "closed",
}
_NAMED_AUTHORS = 4
_LONGEST_SUMMARY = 600
_NUMBERING = (
    "prism:volume",
    "prism:issueIdentifier",
    "prism:pageRange",
    "prism:startingPage",
    "prism:endingPage",
    "fabio:hasElectronicArticleIdentifier",
)
_COMMA = re.compile(" ?,[, ]*")


class Contributor(NamedTuple):
    """With the name as printed on the work."""

    node: Agent
    """False for a person who is not listed."""
    name: str
    given: str
    family: str
    """Empty, like `given`, unless the name is known in its parts."""
    suffix: str
    affiliations: list[Agent]
    is_corresponding: bool
    role: Node
    """The authorship."""
    units: list[Agent]

    @property
    def is_ours(self) -> bool:
        return bool(self.role.value("scholarcat:isOurs"))

    @property
    def inverted(self) -> str:
        """For formats in which commas part a name, so that no other comma may stay."""
        parts = (self.family, self.given, self.suffix) if self.family else (self.name,)
        stand_in = " " if self.family else " - "
        return ", ".join(_COMMA.sub(stand_in, part.strip(", ")) for part in parts if part)

    @property
    def family_first(self) -> str:
        """A name that is not known in its parts stays as it is printed."""
        return self.inverted if self.family else self.name

    @property
    def is_person(self) -> bool:
        return self.node.is_person

    @property
    def orcid(self) -> str:
        return self.node.orcid

    def affiliation_numbers(self, numbers: dict[str, int]) -> list[int]:
        return sorted(numbers[place.iri] for place in self.affiliations)


class File(NamedTuple):
    node: Node
    url: str
    is_download: bool
    format: str
    media_type: str


class FileLicence(NamedTuple):
    licence: Node
    files: int


class TermsOfUse(NamedTuple):
    licence: Node
    file_licences: list[FileLicence]
    """Those that are not the work's own, the commonest first."""
    files: int
    statements: list[str]
    file_statements: list[str]


class Card(NamedTuple):
    """A work as a list shows it."""

    iri: str
    title: str
    type: str
    date: str
    authors: list[str]
    """The first few."""
    author_count: int
    venue: str
    summary: str
    """Its start."""
    access: str
    is_retracted: bool


@dataclass(frozen=True, repr=False)
class Work:
    """A paper, dataset or program. What the records do not state is empty."""

    node: Node
    roles: dict[str, list[Contributor]]
    """By role, each in its order."""
    access: str
    route: str
    """To open access. A closed article with an open version is open, by the green route."""
    container: Venue
    """The book that it is in, or else its venue."""
    series: Venue
    """That of the book that it is in."""
    own_numbers: dict[str, list[str]]
    """Its identifiers by scheme, such as the ISBNs of a book."""
    publisher: Agent
    institution: Agent
    funders: list[Agent]
    units: list[Agent]
    licence: Node
    languages: list[Node]
    topics: list[Node]
    files: list[File]

    def __repr__(self) -> str:
        return f"Work({self.iri!r})"

    @property
    def iri(self) -> str:
        return self.node.iri

    @property
    def title(self) -> str:
        """With its subtitle, and with any formula as deposited."""
        return full_title(self.node.label, self.node.value("fabio:hasSubtitle"))

    @property
    def kind(self) -> str:
        return self.node.kind

    @property
    def type(self) -> str:
        return self.node.type

    @property
    def genre(self) -> str:
        """`Text`, `Dataset` or `Software`."""
        return self.node.value("dct:type").rpartition("/")[2] or "Text"

    @property
    def is_ours(self) -> bool:
        return bool(self.node.value("scholarcat:isOurs"))

    @property
    def counted_as(self) -> str:
        """The IRI of the leading version, unless it leads itself."""
        return self.node.value("scholarcat:countedAs")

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
    def affiliations(self) -> dict[str, Agent]:
        """By IRI, in the order in which they first appear."""
        people = (one for role in self.roles.values() for one in role)
        return {place.iri: place for one in people for place in one.affiliations}

    @property
    def date(self) -> str:
        return self.node.date[:10]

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

    @property
    def summary(self) -> str:
        """The abstract or the notes, but not a citation that stands in for them."""
        text = self.node.value("dct:description")
        return "" if not self.node.value("dct:abstract") and self._is_citation(text) else text

    @property
    def summary_language(self) -> str:
        return self.node.texts("dct:description")[0][1] if self.summary else ""

    def _is_citation(self, text: str) -> bool:
        """It has the title, and next to nothing besides the names that a page shows anyway."""
        if self.node.label not in text:
            return False
        named = [one.name for one in self.authors[:_NAMED_AUTHORS]]
        named += self.institution.label, self.publisher.label, self.container.title
        stated = self.node.values("dct:title", "fabio:hasSubtitle", *_NUMBERING)
        year = (self.container.date or self.node.value("dct:issued"))[:4]
        rest = text.partition(f" {DOI}")[0]
        for part in sorted(filter(None, [*stated, *named, "et al", year]), key=len, reverse=True):
            rest = rest.replace(part, "")
        return not any(map(str.isalnum, rest))

    @property
    def card(self) -> Card:
        return Card(
            iri=self.iri,
            title=readable(self.title),
            type=self.type,
            date=self.node.date,
            authors=[one.name for one in self.authors[:_NAMED_AUTHORS]],
            author_count=len(self.authors),
            venue=self.container.title or self.publisher.label,
            summary=self.summary[:_LONGEST_SUMMARY],
            access=self.access,
            is_retracted=self.is_retracted,
        )


_KEPT_NODES = 20_000
# One start of the parser serves all of these.
_SHARED = """dct:creator dct:contributor frbr:partOf dct:publisher dct:license dct:subject
    dcat:theme dct:isPartOf dct:rights frapo:hasFundingAgency frapo:isFundedBy""".split()
_NOTHING = Node("", {})


class Views:
    """Makes the views of one release, in any thread."""

    def __init__(self, contents: Contents, kept: dict[str, Node] | None = None) -> None:
        """Parsing a node costs many times more than using it, so they are `kept` for a while."""
        self._contents = contents
        self._kept = {} if kept is None else kept

    def _parsed(self, quads: Iterable[Quad], expected: Iterable[str] = ()) -> dict[str, Node]:
        found: dict[str, dict[str, list[Any]]] = {iri: {} for iri in expected}
        for subject, stated in groupby(quads, attrgetter("subject.value")):
            objects = found.setdefault(subject, {})
            for quad in stated:
                objects.setdefault(_prefixed(quad.predicate.value), []).append(quad.object)
        nodes = {iri: Node(iri, objects) for iri, objects in found.items()}
        # Starting afresh needs no lock, and costs less than tracking which were used last.
        if len(self._kept) > _KEPT_NODES:
            self._kept.clear()
        self._kept.update(nodes)
        return nodes

    def node(self, iri: str) -> Node:
        """The catalogue comes without its list of members, which has no bound."""
        node = self._kept.get(iri) if iri else _NOTHING
        return self.nodes([iri])[0] if node is None else node

    def nodes(self, iris: Iterable[str]) -> list[Node]:
        """Each once. Those that are not at hand are parsed together."""
        found = {iri: self._kept.get(iri) for iri in iris}
        parsed = {}
        if missing := [iri for iri, node in found.items() if node is None]:
            parsed = self._parsed(self._contents.statements(missing), missing)
        return [parsed[iri] if node is None else node for iri, node in found.items()]

    def linked(self, node: Node, *properties: str) -> list[Node]:
        return self.nodes(iris) if (iris := node.values(*properties)) else []

    def first(self, node: Node, property: str) -> Node:
        return self.node(node.value(property))

    def parents(self, node: Node) -> list[Node]:
        """What includes it: a broader topic, or a parent or successor of an organisation."""
        above = self.linked(node, "skos:broader", "org:subOrganizationOf")
        return [*above, *self.successors(node)]

    def successors(self, node: Node) -> list[Node]:
        changes = self.linked(node, "org:changedBy")
        return [one for each in changes for one in self.linked(each, "org:resultingOrganization")]

    def with_parents(self, nodes: Iterable[Node]) -> list[Node]:
        """Each once, and with all that is above it."""
        found, waiting = {}, deque(nodes)
        while waiting:
            if (node := waiting.popleft()).iri not in found:
                found[node.iri] = node
                waiting += self.parents(node)
        return list(found.values())

    def agents(self, node: Node, *properties: str) -> list[Agent]:
        return list(map(Agent.of, self.linked(node, *properties)))

    def agent(self, iri: str) -> Agent:
        return Agent.of(self.node(iri))

    def venue(self, iri: str, printed: Node = _NOTHING) -> Venue:
        node = self.node(iri)
        return Venue(
            node,
            printed.value("schema:name") or node.label,
            printed.values("schema:issn") or node.values("bibo:issn"),
            printed.values("schema:isbn") or node.values("bibo:isbn"),
            printed.value("schema:datePublished"),
        )

    def work(self, iri: str) -> Work:
        return next(self.works([iri]))

    def works(self, iris: Iterable[str]) -> Iterator[Work]:
        """Several are read at once, with their parts and what they share, which is faster."""
        for some in batches(iris, self._contents.unit_size):
            own = self._parsed(self._contents.units_in_turn(some)).values()
            places = [iri for one in own for iri in one.values("pro:relatesToOrganization")]
            self.nodes(places + [iri for one in self.nodes(some) for iri in one.values(*_SHARED)])
            yield from (self._work(self.node(iri)) for iri in some)

    def _work(self, node: Node) -> Work:
        container, series = self._venues(node)
        access, route = self._access(node)
        return Work(
            node=node,
            roles=self._roles(self.linked(node, "pro:isDocumentContextFor")),
            access=access,
            route=route,
            container=container,
            series=series,
            own_numbers=self._own_numbers(node),
            institution=self.agent(node.value("schema:sourceOrganization")),
            publisher=self.agent(node.value("dct:publisher")),
            funders=self.agents(node, "frapo:hasFundingAgency", "frapo:isAwardedBy"),
            units=self.agents(node, "scholarcat:unit"),
            licence=self.first(node, "dct:license"),
            languages=self.linked(node, "dct:language"),
            topics=self.linked(node, "dct:subject", "dcat:theme"),
            files=list(map(self._file, self.linked(node, "dcat:distribution"))),
        )

    def source_records(self, work: Node) -> list[Node]:
        """The leading one first."""
        # The record has the key of the work's other parts, and every work has a score.
        base, _, key = work.value("dqv:hasQualityMeasurement").rpartition("/quality/")
        return self.linked(self.node(f"{base}/record/{key}"), "prov:wasDerivedFrom")

    def terms_of_use(self, work: Node) -> TermsOfUse:
        licence = self.first(work, "dct:license")
        files = self.linked(work, "dcat:distribution")
        uses = Counter(
            iri for one in files for iri in one.values("dct:license") if iri != licence.iri
        )
        statements = self._statements([work])
        return TermsOfUse(
            licence=licence,
            file_licences=[FileLicence(self.node(iri), count) for iri, count in uses.most_common()],
            files=len(files),
            statements=statements,
            file_statements=[one for one in self._statements(files) if one not in statements],
        )

    def _statements(self, nodes: list[Node]) -> list[str]:
        """An open-access route is a rights statement too, but says nothing of reuse."""
        rights = (one for node in nodes for one in self.linked(node, "dct:rights"))
        worded = (one.label for one in rights if not one.value("skos:notation"))
        return list(dict.fromkeys(filter(None, worded)))

    def _venues(self, work: Node) -> tuple[Venue, Venue]:
        """The book and its series, or else the venue and nothing."""
        books = (one.iri for one in self.linked(work, "dct:isPartOf") if one and not one.is_work)
        book, venue = next(books, ""), work.value("frbr:partOf")
        inner, outer = (book, venue) if book else (venue, "")
        printed = self.first(work, "schema:isPartOf")
        return self.venue(inner, printed), self.venue(outer, self.first(printed, "schema:isPartOf"))

    def _access(self, work: Node) -> tuple[str, str]:
        """With the route."""
        is_leading = not work.value("scholarcat:countedAs")
        whole = self.first(work, "frbr:realizationOf") if is_leading else _NOTHING
        if route := self._route(whole):
            return "open", route
        if (route := self._route(work)) == "closed":
            return "closed", route
        level = work.value("dct:accessRights").rpartition("/")[2]
        return _ACCESS_RIGHTS.get(level, "unknown"), route

    def _route(self, node: Node) -> str:
        notations = (one.value("skos:notation") for one in self.linked(node, "dct:rights"))
        return next(filter(None, notations), "")

    def _roles(self, nodes: list[Node]) -> dict[str, list[Contributor]]:
        iris = {one.iri for one in nodes}
        placed = (one for one in nodes if one.value("schema:position"))
        roles: dict[str, list[Contributor]] = defaultdict(list, author=[])
        for role in sorted(placed, key=lambda one: int(one.value("schema:position"))):
            name = role.value("pro:withRole").rpartition("/")[2]
            is_corresponding = f"{role.iri}-corresponding" in iris
            roles[name].append(self._contributor(role, is_corresponding=is_corresponding))
        return {name: people for name, people in roles.items() if people}

    def _contributor(self, role: Node, *, is_corresponding: bool) -> Contributor:
        agent = self.agent(role.value("pro:isHeldBy"))
        named, prefix = (role, "schema") if role.value("schema:name") else (agent, "foaf")
        given, family = (
            named.value(f"{prefix}:{part}Name").strip(", ") for part in ("given", "family")
        )
        return Contributor(
            node=agent,
            name=role.value("schema:name") or agent.label,
            given=given if family else "",
            family=family if given else "",
            suffix=role.value("schema:honorificSuffix"),
            affiliations=self.agents(role, "pro:relatesToOrganization"),
            is_corresponding=is_corresponding,
            role=role,
            units=self.agents(role, "scholarcat:unit"),
        )

    def _own_numbers(self, work: Node) -> dict[str, list[str]]:
        numbers: dict[str, list[str]] = {}
        for identifier in self.linked(work, "adms:identifier"):
            scheme = identifier.value("datacite:usesIdentifierScheme").rpartition("/")[2]
            numbers.setdefault(scheme, []).append(identifier.value("skos:notation"))
        return numbers

    def _file(self, node: Node) -> File:
        download = node.value("dcat:downloadURL")
        media_type = self.first(node, "dcat:mediaType").label
        format = self.first(node, "dct:format").label or node.value("schema:encodingFormat")
        url = download or node.value("dcat:accessURL")
        return File(node, url, bool(download), format or media_type, media_type)
