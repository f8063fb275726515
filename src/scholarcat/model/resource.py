"""A raw record, and the resource with its parts that it is mapped to.

Things are named by references. A reference is an absolute IRI, or a path that starts with `/`
and is minted under the base IRI only when the graph is written.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from msgspec import Struct

from scholarcat.model.findings import Finding, Remark
from scholarcat.values.references import named_reference


class Record(Struct, frozen=True, omit_defaults=True):
    """One raw record, as its source gave it."""

    source: str
    data: dict[str, Any]
    portal: str | None = None
    """The address of the portal that it came from, without a final slash."""
    previous: dict[str, Any] | None = None
    """The version that it revises, as on the left of a Changes page."""
    remarks: tuple[Remark, ...] = ()
    """What the reader had to leave out or rebuild."""


class _Value(Struct, frozen=True, array_like=True, gc=False):
    """An immutable part of a resource."""


class Text(_Value, frozen=True):
    value: str
    language: str = ""


class Identifier(_Value, frozen=True):
    scheme: str
    """The name of a scheme such as `datacite:doi`, without its prefix, or `local`."""
    value: str


class Agent(_Value, frozen=True, tag=True):
    """A person or an organisation. A person without `ids` belongs to one authorship."""

    ids: tuple[str, ...]
    """References to the agent, the best first."""
    name: str
    is_person: bool = False
    given: str | None = None
    family: str | None = None
    country: str | None = None
    """An ISO 3166-1 alpha-3 code."""
    suffix: str | None = None
    """`Jr.` and the like. It is part of `name`."""
    renamed: bool = False
    """A correction has set the name, which then replaces those that works print."""
    parents: tuple[str, ...] = ()
    successors: tuple[str, ...] = ()
    """Like `parents`, references that only the identity stage gives."""


class Venue(_Value, frozen=True, tag=True):
    """A journal, series, book or repository."""

    ids: tuple[str, ...]
    name: str
    kind: str | None = None
    """A FaBiO class name, or `Repository`."""
    issns: tuple[str, ...] = ()
    print_issn: str | None = None
    electronic_issn: str | None = None
    linking_issn: str | None = None
    isbns: tuple[str, ...] = ()
    short_name: str | None = None
    subtitle: str | None = None
    printed_name: str | None = None
    """The title on the work, where `name` is the source's own for the venue."""
    renamed: bool = False
    """A correction has set the name, which then replaces those that works print."""


class Concept(_Value, frozen=True, tag=True):
    ids: tuple[str, ...]
    name: str
    broader: "Concept | None" = None
    match: str | None = None


class Licence(_Value, frozen=True, tag=True):
    ids: tuple[str, ...]
    name: str = ""


class Award(_Value, frozen=True, tag=True):
    """A grant as the works that it funded name it."""

    ids: tuple[str, ...]
    name: str
    number: str | None
    funder: str

    @classmethod
    def of(cls, funder: str, number: str | None, name: str) -> "Award":
        return cls((named_reference("grant", number or name, funder),), name, number, funder)


class KnownPlace(_Value, frozen=True, tag=True):
    """A place with an IRI, as one record names and outlines it."""

    ids: tuple[str, ...]
    name: str
    outline: tuple[str | None, str | None] | None
    """The geometry and its box, which are only chosen together."""


Entity: TypeAlias = Agent | Venue | Concept | Licence | Award | KnownPlace
"""A node that many resources share, and about which their records may disagree."""


class Contribution(_Value, frozen=True):
    agent: Agent
    role: str = "author"
    """A PRO role name: `author`, `editor`, `translator` or `contributor`."""
    affiliations: tuple[Agent, ...] = ()
    printed_affiliations: tuple[str, ...] = ()
    """The wording on the work, for affiliations that were matched to an organisation."""
    corresponding: bool = False
    printed_name: str | None = None
    """The name on the work, where that of `agent` is from the source's profile of them."""
    is_listed: bool = True
    """If not, the person has no node, and the work keeps only their printed name."""


class Event(_Value, frozen=True):
    name: str
    acronym: str | None = None
    place: str | None = None
    start: str | None = None
    end: str | None = None


class Funding(_Value, frozen=True):
    funder: Agent
    award: str | None = None
    title: str | None = None

    @property
    def grant(self) -> Award | None:
        if not self.award and not self.title:
            return None
        return Award.of(self.funder.ids[0], self.award, self.title or "")


class Statement(_Value, frozen=True):
    """What the user's own mapping makes of a field."""

    predicate: str
    value: str
    kind: str
    """`text`, `iri`, `date` or `number`."""


class Checksum(_Value, frozen=True):
    algorithm: str
    value: str


class File(_Value, frozen=True):
    key: str
    """What tells this file from the others of its resource."""
    access_url: str
    download_url: str | None = None
    titles: tuple[Text, ...] = ()
    descriptions: tuple[Text, ...] = ()
    format: str | None = None
    """An EU file-type code, or an IRI from the user's own mapping."""
    format_label: str | None = None
    """The source's own word for a format that has no code."""
    media_type: str | None = None
    compression: str | None = None
    packaging: str | None = None
    """Like `compression`, the media type of what is wrapped around the format."""
    size: int | None = None
    checksum: Checksum | None = None
    licence: Licence | None = None
    shares_licence: bool = True
    """Whether the resource's licence applies when the file has none of its own."""
    rights: str | None = None
    restricted: bool = False
    issued: str | None = None
    modified: str | None = None
    languages: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    standards: tuple[str, ...] = ()
    repository: Venue | None = None
    statements: tuple[Statement, ...] = ()
    is_summary: bool = False
    """It only gives the format or size of the whole, so another record's files replace it."""


class Page(_Value, frozen=True):
    url: str
    repository: Venue | None = None


class Contact(_Value, frozen=True):
    name: str | None = None
    email: str | None = None
    url: str | None = None


class Place(_Value, frozen=True):
    """A country, a place with an IRI, or a name and an outline."""

    country: str | None = None
    iri: str | None = None
    name: str | None = None
    geometry: str | None = None
    """GeoJSON."""
    box: str | None = None
    """Well-known text, longitude first."""

    @property
    def known(self) -> KnownPlace | None:
        outline = (self.geometry, self.box) if self.geometry or self.box else None
        return KnownPlace((self.iri,), self.name or "", outline) if self.iri else None


class Period(_Value, frozen=True):
    start: str | None
    end: str | None


class Link(_Value, frozen=True):
    relation: str
    """A key of `attributes.RELATIONS`, such as `cites`."""
    target: str


class CitationCount(_Value, frozen=True):
    source: str
    count: int
    date: str | None


class Labelled(_Value, frozen=True):
    iri: str
    label: str


class OrkgContribution(_Value, frozen=True):
    iri: str
    label: str
    problems: tuple[Labelled, ...] = ()


class OrkgPaper(_Value, frozen=True):
    """A paper's counterpart in the Open Research Knowledge Graph."""

    iri: str
    title: str = ""
    fields: tuple[Labelled, ...] = ()
    contributions: tuple[OrkgContribution, ...] = ()


class Origin(_Value, frozen=True):
    """The source record that a resource was made from."""

    source: str
    label: str
    """The source's name for people."""
    rank: int
    """The record with the lowest rank leads in a merge."""
    id: str
    modified: str | None = None
    url: str | None = None
    earlier: tuple[str, ...] = ()
    """When the earlier versions that we know of were made, the newest first."""
    file: str | None = None
    """The name of the user's list that has it."""


class Resource(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A paper, dataset or grant: from one record at first, from all of its records once merged."""

    origins: tuple[Origin, ...] = ()
    ids: tuple[str, ...] = ()
    """References to the resource, the best first."""
    doi: str | None = None
    doi_is_claim: bool = False
    """The DOI was typed into a portal, so it may belong to a paper or to a whole collection."""
    lineage: str = ""
    """Tells apart records whose ids are equal but not known to be from one portal."""
    withheld: Remark | None = None
    """Why the record must not be published."""

    kind: str | None = None
    """A FaBiO class name, or `Grant`."""
    general_type: str | None = None
    """A DCMI type such as `PhysicalObject`, for what FaBiO has no class for."""
    titles: tuple[Text, ...] = ()
    subtitle: str | None = None
    other_titles: tuple[str, ...] = ()
    abstract: str | None = None
    descriptions: tuple[Text, ...] = ()
    issued: str | None = None
    modified: str | None = None
    created: str | None = None
    accepted: str | None = None
    version: str | None = None
    version_notes: str | None = None
    realizes: str | None = None
    """The work that it shares with its other versions, by which they count once."""
    identifiers: tuple[Identifier, ...] = ()
    languages: tuple[str, ...] = ()
    """ISO 639-3 codes."""

    contributions: tuple[Contribution, ...] = ()
    publisher: Agent | None = None
    institution: Agent | None = None
    """Where a thesis was defended, or a report or a listed work was written."""
    organisations: tuple[Agent, ...] = ()
    """Organisations that had a part in it, other than as publisher or affiliation."""
    contacts: tuple[Contact, ...] = ()
    funding: tuple[Funding, ...] = ()

    venue: Venue | None = None
    book: Venue | None = None
    """The book or proceedings volume, when the venue is its series."""
    volume: str | None = None
    issue: str | None = None
    cover_date: str | None = None
    """The date of the issue or book, which can be later than that of the work itself."""
    first_page: str | None = None
    last_page: str | None = None
    page_range: str | None = None
    article_number: str | None = None
    edition: str | None = None
    degree: str | None = None
    """What a thesis was written for."""
    event: Event | None = None

    keywords: tuple[Text, ...] = ()
    subjects: tuple[Concept, ...] = ()
    themes: tuple[str, ...] = ()
    """EU data-theme codes."""
    places: tuple[Place, ...] = ()
    periods: tuple[Period, ...] = ()
    frequency: str | None = None
    spatial_resolution: str | None = None
    temporal_resolution: str | None = None
    standards: tuple[str, ...] = ()
    provenance: str | None = None

    licence: Licence | None = None
    rights: tuple[str, ...] = ()
    access: str | None = None
    """An EU access-right code."""
    may_be_closed: bool = False
    """A record gives reason, such as an embargo, not to take an open licence for open access."""
    open_access_route: str | None = None
    landing_pages: tuple[str, ...] = ()
    pages: tuple[Page, ...] = ()
    files: tuple[File, ...] = ()

    links: tuple[Link, ...] = ()
    dropped_links: tuple[str, ...] = ()
    """Targets that a correction has dropped, under whichever of their aliases they are given."""
    text_references: tuple[str, ...] = ()
    """References that name no identifier, as printed."""
    citation_counts: tuple[CitationCount, ...] = ()
    retracted: bool = False
    statements: tuple[Statement, ...] = ()

    orkg: tuple[OrkgPaper, ...] = ()
    """A record with these makes no resource: it supplements the work that `ids` names."""

    @property
    def is_grant(self) -> bool:
        return self.kind == "Grant"

    def finding(self, remark: Remark, **details: Any) -> Finding:
        """Attribute a remark to the record that leads this resource."""
        origin = self.origins[0]
        return remark.about(origin.source, origin.id, work=self.ids[0], **details)

    def entities(self) -> Iterator[Entity]:
        """Every shared node that the resource mentions, broader concepts included."""
        for contribution in self.contributions:
            if contribution.agent.ids:
                yield contribution.agent
            yield from contribution.affiliations
        yield from self.organisations
        for funding in self.funding:
            yield from filter(None, (funding.funder, funding.grant))
        yield from filter(None, (self.publisher, self.institution))
        yield from filter(None, (self.venue, self.book, self.licence))
        yield from (page.repository for page in self.pages if page.repository)
        for file in self.files:
            yield from filter(None, (file.licence, file.repository))
        yield from filter(None, (place.known for place in self.places))
        for subject in self.subjects:
            concept: Concept | None = subject
            while concept:
                yield concept
                concept = concept.broader
