"""The one table of what a resource can have: its names, its properties, merging and correcting.

Merging, corrections, explanations, fill rates and the manual read it. `rdf.describe` is written by
hand, and takes from here only the rows that have a `literal`.
"""

from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from functools import cached_property
from typing import Any, get_origin, get_type_hints

from scholarcat.model import resource
from scholarcat.model.resource import Resource
from scholarcat.values.cleaning import BadValueError, Cleaner
from scholarcat.values.dates import clean_date, clean_range, is_reversed
from scholarcat.values.formats import clean_checksum, clean_media_type, clean_size, find_format
from scholarcat.values.geometry import box_of_text
from scholarcat.values.languages import clean_language
from scholarcat.values.licences import clean_licence_url
from scholarcat.values.tables import (
    clean_curated_access,
    clean_frequency,
    clean_work_type,
    find_theme,
)
from scholarcat.values.text.plain import clean_paragraphs, plain_text, verbatim
from scholarcat.values.urls import clean_url, find_emails, is_url


class Merge(Enum):
    """How several records give one value. The texts are the manual's."""

    LEADING = "the preferred record's"
    FIRST = "the first that is stated"
    DATE = "the first, or a fuller date within it"
    UNION = "all, each once"
    ANY = "true if any record says so"
    PAGES = "those of the first record with pages"
    KIND = "the first specific one"
    MATCHED = "matched across records, and completed"


@dataclass(frozen=True)
class Meaning:
    """What an attribute is called in words, and what it becomes in the graph."""

    label: str
    """Empty where the part that holds the attribute says it all."""
    properties: tuple[str, ...] = ()
    """The usual one first."""


@dataclass(frozen=True)
class Attribute:
    """A row of the table."""

    name: str
    merge: Merge
    label: str = ""
    """Empty for what only steers the pipeline, and is not published."""
    written_as: str = ""
    """Its properties with spaces between them, the usual one first."""
    _: KW_ONLY
    literal: str = ""
    """`text`, `date` or an XSD datatype, if the row alone is to give the attribute its triple."""
    called: str = ""
    """Its name in `corrections.toml` and in a disagreement, if that is not `name`."""
    set_with: Cleaner[str] | None = None
    """Cleans what `[[set]]` gives it. What can be set can be dropped, too."""
    droppable: bool = False
    outdates: str = ""
    """The attribute that would contradict a corrected value, and so is cleared."""
    shown: Callable[[Any], str] = str
    """Its value as a disagreement compares and quotes it."""
    same: Callable[[Any], Hashable] = lambda item: item
    """Equal for the items of which a union keeps only the first."""
    counted_as: str = ""
    """The fill rate that it counts towards."""
    is_prose: bool = False
    """Free text, in which a name or an address may have to be withheld."""

    @property
    def key(self) -> str:
        return self.called or self.name

    @cached_property
    def properties(self) -> tuple[str, ...]:
        return tuple(self.written_as.split())

    @cached_property
    def is_list(self) -> bool:
        return get_origin(_TYPES[self.name]) is tuple

    def values(self, of: Resource) -> tuple[Any, ...]:
        value = getattr(of, self.name)
        return tuple(value) if self.is_list else () if value is None else (value,)


_TYPES = get_type_hints(Resource)


def _clean_theme(raw: object) -> str:
    if theme := find_theme(str(raw)):
        return theme
    raise BadValueError("is not an EU data theme, such as ENVI")


def _clean_period(raw: object) -> str:
    """As an interval of ISO 8601, with `..` for an open end."""
    start, end = clean_range(raw)
    if not (start or end):
        raise BadValueError("has neither a start nor an end")
    if is_reversed(start, end):
        raise BadValueError("ends before it starts")
    return f"{start or '..'}/{end or '..'}"


def _clean_place(raw: object) -> str | None:
    return clean_url(raw) if is_url(raw) else box_of_text(str(raw).strip()) or verbatim(raw)


def _clean_contact(raw: object) -> str | None:
    if not is_url(raw) and "@" in str(raw) and len(find_emails(raw)) > 1:
        raise BadValueError("has several addresses; give a list of contacts")
    return clean_url(raw) if is_url(raw) else verbatim(raw)


def _clean_format(raw: object) -> str:
    if known := find_format(str(raw)):
        return known.code
    raise BadValueError("is not in the EU list of file types, as CSV and PDF are")


def _first_text(texts: tuple[resource.Text, ...]) -> str:
    return texts[0].value


def _name(part: Any) -> str:
    return str(part.name)


# fmt: off
_ROWS = (
    Attribute("origins", Merge.UNION),
    Attribute("ids", Merge.UNION, "IRI", "owl:sameAs"),
    Attribute("doi", Merge.LEADING, "DOI", "prism:doi", counted_as="DOI"),
    Attribute("doi_is_claim", Merge.LEADING),
    Attribute("lineage", Merge.LEADING),
    Attribute("withheld", Merge.LEADING),

    Attribute("kind", Merge.KIND, "type", "rdf:type dct:type",
              called="type", set_with=clean_work_type),
    Attribute("general_type", Merge.FIRST, "general type", "dct:type"),
    Attribute("titles", Merge.FIRST, "title", "dct:title",
              called="title", set_with=verbatim, shown=_first_text, counted_as="title"),
    Attribute("subtitle", Merge.FIRST, "subtitle", "fabio:hasSubtitle", set_with=verbatim),
    Attribute("other_titles", Merge.UNION, "other title", "dct:alternative"),
    Attribute("abstract", Merge.FIRST, "abstract", "dct:abstract dct:description",
              set_with=clean_paragraphs, counted_as="description", is_prose=True),
    Attribute("descriptions", Merge.FIRST, "description", "dct:description",
              called="description", set_with=clean_paragraphs, shown=_first_text,
              counted_as="description", is_prose=True),
    Attribute("issued", Merge.DATE, "date issued", "dct:issued scholarcat:year scholarcat:sortDate",
              set_with=clean_date, outdates="cover_date", counted_as="date issued"),
    Attribute("modified", Merge.DATE, "date modified", "dct:modified", set_with=clean_date),
    Attribute("created", Merge.DATE, "date created", "dct:created"),
    Attribute("accepted", Merge.DATE, "date accepted", "dct:dateAccepted"),
    Attribute("version", Merge.FIRST, "version", "dcat:version", set_with=verbatim),
    Attribute("version_notes", Merge.FIRST, "version note", "adms:versionNotes", is_prose=True),
    Attribute("realizes", Merge.FIRST, "work of its versions", "frbr:realizationOf"),
    Attribute("identifiers", Merge.UNION, "identifier",
              "dct:identifier adms:identifier fabio:hasPubMedId fabio:hasPubMedCentralId"),
    Attribute("languages", Merge.FIRST, "language", "dct:language",
              called="language", set_with=clean_language, shown=", ".join, counted_as="language"),

    Attribute("contributions", Merge.MATCHED, "contributor",
              "dct:creator dct:contributor pro:isDocumentContextFor",
              called="author", set_with=plain_text, counted_as="contributors"),
    Attribute("publisher", Merge.MATCHED, "publisher", "dct:publisher",
              set_with=plain_text, outdates="institution", counted_as="publisher"),
    Attribute("institution", Merge.FIRST, "institution", "schema:sourceOrganization", shown=_name),
    Attribute("organisations", Merge.MATCHED, "organisation", "dct:contributor"),
    Attribute("contacts", Merge.UNION, "contact", "dcat:contactPoint",
              called="contact", set_with=_clean_contact, counted_as="contact"),

    Attribute("venue", Merge.MATCHED, "venue", "frbr:partOf",
              set_with=plain_text, counted_as="venue"),
    Attribute("book", Merge.FIRST, "book", "dct:isPartOf", shown=_name),
    Attribute("volume", Merge.FIRST, "volume", "prism:volume", literal="text", set_with=verbatim),
    Attribute("issue", Merge.FIRST, "issue", "prism:issueIdentifier",
              literal="text", set_with=verbatim),
    Attribute("cover_date", Merge.FIRST, "date of the issue",
              "schema:isPartOf schema:datePublished"),
    Attribute("first_page", Merge.PAGES, "first page", "prism:startingPage",
              literal="text", set_with=verbatim, outdates="page_range"),
    Attribute("last_page", Merge.PAGES, "last page", "prism:endingPage",
              literal="text", set_with=verbatim, outdates="page_range"),
    Attribute("page_range", Merge.PAGES, "page range", "prism:pageRange", literal="text"),
    Attribute("article_number", Merge.FIRST, "article number",
              "fabio:hasElectronicArticleIdentifier", literal="text"),
    Attribute("edition", Merge.FIRST, "edition", "prism:edition", literal="text"),
    Attribute("degree", Merge.FIRST, "degree", "schema:inSupportOf",
              literal="text", set_with=verbatim),
    Attribute("event", Merge.FIRST, "event", "bibo:presentedAt", droppable=True, shown=_name),

    Attribute("keywords", Merge.UNION, "keyword", "dcat:keyword",
              called="keyword", set_with=verbatim, counted_as="keywords or subjects",
              same=lambda text: (text.value.casefold(), text.language)),
    Attribute("subjects", Merge.UNION, "subject", "dct:subject",
              called="subject", droppable=True, counted_as="keywords or subjects",
              same=lambda concept: concept.ids[0]),
    Attribute("themes", Merge.UNION, "theme", "dcat:theme", called="theme", set_with=_clean_theme),
    Attribute("places", Merge.UNION, "place", "dct:spatial", called="place", set_with=_clean_place),
    Attribute("periods", Merge.UNION, "period", "dct:temporal",
              called="period", set_with=_clean_period),
    Attribute("frequency", Merge.FIRST, "frequency", "dct:accrualPeriodicity",
              set_with=clean_frequency),
    Attribute("spatial_resolution", Merge.FIRST, "spatial resolution",
              "dcat:spatialResolutionInMeters"),
    Attribute("temporal_resolution", Merge.FIRST, "temporal resolution", "dcat:temporalResolution"),
    Attribute("standards", Merge.UNION, "standard", "dct:conformsTo"),
    Attribute("provenance", Merge.FIRST, "provenance", "dct:provenance", is_prose=True),
    Attribute("funding", Merge.MATCHED, "funding",
              "frapo:hasFundingAgency frapo:isFundedBy frapo:isAwardedBy",
              called="funder", droppable=True, counted_as="funding"),

    Attribute("licence", Merge.FIRST, "licence", "dct:license",
              set_with=clean_licence_url, outdates="may_be_closed",
              shown=lambda licence: licence.ids[0], counted_as="licence"),
    Attribute("rights", Merge.UNION, "rights statement", "dct:rights",
              set_with=clean_paragraphs, is_prose=True),
    Attribute("access", Merge.FIRST, "access level", "dct:accessRights",
              set_with=clean_curated_access, counted_as="access rights"),
    Attribute("may_be_closed", Merge.ANY),
    Attribute("open_access_route", Merge.FIRST, "open-access route", "dct:rights"),
    Attribute("landing_pages", Merge.UNION, "landing page", "dcat:landingPage",
              called="landing_page", set_with=clean_url),
    Attribute("pages", Merge.UNION, "page", "foaf:page", same=lambda page: page.url),
    Attribute("files", Merge.MATCHED, "file", "dcat:distribution",
              called="file", droppable=True, counted_as="files"),

    Attribute("links", Merge.UNION, "link",
              called="link", droppable=True, counted_as="links to other works"),
    Attribute("dropped_links", Merge.LEADING),
    Attribute("text_references", Merge.UNION, "reference", "schema:citation", is_prose=True),
    Attribute("citation_counts", Merge.UNION, "citation count", "c4o:hasGlobalCitationFrequency",
              same=lambda count: count.source),
    Attribute("retracted", Merge.ANY, "retraction", "pso:holdsStatusInTime"),
    Attribute("statements", Merge.UNION, "statement"),
    Attribute("orkg", Merge.LEADING, "ORKG paper", "owl:sameAs datacite:isDescribedBy"),
)
# fmt: on

ATTRIBUTES = {row.name: row for row in _ROWS}
CORRECTABLE = {row.key: row for row in _ROWS if row.set_with or row.droppable}
"""By their names in `corrections.toml`."""

FILE_KEYS: dict[str, Cleaner[Any]] = {
    "download_url": clean_url,
    "format": _clean_format,
    "media_type": clean_media_type,
    "size": clean_size,
    "checksum": clean_checksum,
}
"""The attributes of a `File` that `[[set]]` can give, each with its cleaner."""

# DCAT-AP wants the object of dct:hasVersion and dct:source to be described, so neither is here.
RELATIONS = {
    "cites": ("cito:cites",),
    "references": ("dct:references",),
    "referenced-by": ("dct:isReferencedBy",),
    "described-by": ("cito:isDescribedBy", "dct:isReferencedBy", "datacite:isDescribedBy"),
    "in-orkg": ("datacite:isDescribedBy",),
    "describes": ("cito:describes",),
    "documents": ("cito:documents",),
    "documented-by": ("cito:isDocumentedBy",),
    "part-of": ("dct:isPartOf",),
    "has-part": ("dct:hasPart",),
    "has-version": ("dcat:hasVersion",),
    "previous-version": ("dcat:previousVersion",),
    "version-of": ("prov:specializationOf",),
    "identical": ("schema:sameAs",),
    "reviews": ("cito:reviews",),
    "reviewed-by": ("cito:isReviewedBy",),
    "discusses": ("cito:discusses",),
    "discussed-by": ("cito:isDiscussedBy",),
    "replies-to": ("cito:repliesTo",),
    "has-reply": ("cito:hasReplyFrom",),
    "supplements": ("frbr:supplementOf",),
    "supplemented-by": ("frbr:supplement",),
    "derived-from": ("prov:wasDerivedFrom",),
    "uses-data": ("cito:usesDataFrom",),
    "replaces": ("dct:replaces",),
    "replaced-by": ("dct:isReplacedBy",),
    "requires": ("dct:requires",),
    "translation-of": ("frbr:translationOf",),
    "has-translation": ("frbr:translation",),
    "funded-by": ("frapo:isFundedBy",),
    "related": ("dct:relation",),
    "retracts": ("cito:retracts",),
    "retracted-by": ("cito:isRetractedBy",),
    "corrects": ("cito:corrects",),
    "corrected-by": ("cito:isCorrectedBy",),
    "updates": ("cito:updates",),
    "updated-by": ("cito:isUpdatedBy",),
}
"""The properties of each kind of `Link`."""


def _meanings(**attributes: str) -> dict[str, Meaning]:
    """Each is written as its words, followed by its properties."""
    return {
        name: Meaning(
            " ".join(word for word in text.split() if ":" not in word),
            tuple(word for word in text.split() if ":" in word),
        )
        for name, text in attributes.items()
    }


MEANINGS: dict[type, dict[str, Meaning]] = {
    Resource: {row.name: Meaning(row.label, row.properties) for row in _ROWS if row.label},
    resource.Text: _meanings(value=""),
    resource.Identifier: _meanings(value="dct:identifier skos:notation"),
    resource.Agent: _meanings(
        ids="id",
        name="foaf:name skos:altLabel",
        given="given name foaf:givenName",
        family="family name foaf:familyName",
        suffix="suffix schema:honorificSuffix",
        country="country dct:spatial",
    ),
    resource.Venue: _meanings(
        ids="id",
        name="dct:title skos:altLabel",
        kind="type rdf:type",
        issns="ISSN bibo:issn",
        print_issn="print ISSN prism:issn",
        electronic_issn="electronic ISSN prism:eIssn",
        linking_issn="linking ISSN fabio:hasIssnL",
        isbns="ISBN bibo:isbn",
        short_name="short title fabio:hasShortTitle",
        subtitle="subtitle fabio:hasSubtitle",
        printed_name="printed title schema:name",
    ),
    resource.Concept: _meanings(
        ids="id",
        name="skos:prefLabel",
        broader="broader skos:broader",
        match="match skos:exactMatch",
    ),
    resource.Licence: _meanings(ids="", name="name rdfs:label"),
    resource.Contribution: _meanings(
        agent="pro:isHeldBy",
        affiliations="affiliation pro:relatesToOrganization",
        printed_affiliations="printed affiliation dct:description",
        printed_name="printed name schema:name",
        corresponding="corresponding pro:withRole",
    ),
    resource.Event: _meanings(
        name="dct:title",
        acronym="acronym bibo:shortTitle",
        place="place schema:location",
        start="start schema:startDate",
        end="end schema:endDate",
    ),
    resource.Funding: _meanings(
        funder="funder frapo:hasFundingAgency",
        award="grant number frapo:hasGrantNumber",
        title="grant title dct:title",
    ),
    resource.Checksum: _meanings(algorithm="algorithm spdx:algorithm", value="spdx:checksumValue"),
    resource.File: _meanings(
        access_url="access URL dcat:accessURL",
        download_url="download URL dcat:downloadURL",
        titles="title dct:title",
        descriptions="description dct:description",
        format="format dct:format",
        format_label="format schema:encodingFormat",
        media_type="media type dcat:mediaType",
        compression="compression dcat:compressFormat",
        packaging="packaging dcat:packageFormat",
        size="size dcat:byteSize",
        checksum="checksum spdx:checksum",
        licence="licence dct:license",
        rights="rights dct:rights",
        restricted="restricted dct:accessRights",
        issued="date issued dct:issued",
        modified="date modified dct:modified",
        languages="language dct:language",
        pages="page foaf:page",
        standards="standard dct:conformsTo",
        repository="repository dct:isPartOf",
        statements="statement",
    ),
    resource.Page: _meanings(url="", repository="repository dct:isPartOf"),
    resource.Contact: _meanings(
        name="vcard:fn", email="e-mail vcard:hasEmail", url="address vcard:hasURL"
    ),
    resource.Place: _meanings(
        country="",
        iri="",
        name="skos:prefLabel",
        geometry="geometry locn:geometry",
        box="box dcat:bbox",
    ),
    resource.Period: _meanings(start="start dcat:startDate", end="end dcat:endDate"),
    resource.Link: _meanings(target=""),
    resource.Statement: _meanings(value=""),
    resource.CitationCount: _meanings(
        count="c4o:hasGlobalCountValue", date="date c4o:hasGlobalCountDate"
    ),
    resource.OrkgPaper: _meanings(
        iri="",
        title="title rdfs:label",
        fields="research field orkgp:P30",
        contributions="contribution orkgp:P31",
    ),
    resource.OrkgContribution: _meanings(
        iri="id", label="rdfs:label", problems="problem orkgp:P32"
    ),
    resource.Labelled: _meanings(iri="id", label="rdfs:label"),
}
"""For a resource and each of its parts, the attributes that are published."""
