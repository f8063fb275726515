"""A work in Dublin Core, in OpenAIRE's profile for literature (4.0), and in DataCite's schema."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from scholarcat.exports.oai.elements import Xml, each, element, located
from scholarcat.release.views import Contributor, File, Node, Views, Work, outside
from scholarcat.values.identifiers import DOI, FUNDER_PREFIX, ROR
from scholarcat.values.text.tex import readable

_DC = "http://purl.org/dc/elements/1.1/"
_DATACITE = "http://datacite.org/schema/kernel-4"
_PROVENANCE = "http://www.openarchives.org/OAI/2.0/provenance"
_COAR = "http://purl.org/coar/"
_EU_REPO = "info:eu-repo/semantics/"
_UNAVAILABLE = "(:unav)"
"""DataCite's code for a mandatory value that is not known."""


class _Type(NamedTuple):
    coar: str
    coar_label: str
    datacite: str
    eu_repo: str = "other"


_ARTICLE = _Type("c_6501", "journal article", "JournalArticle", "article")
_BOOK = _Type("c_2f33", "book", "Book", "book")
_JOURNAL = _Type("c_0640", "journal", "Journal")
_CONFERENCE = "conferenceObject"
# By FaBiO class, and then by DCMI type.
_TYPES = {
    **dict.fromkeys(("Book", "BookSet", "ReferenceBook"), _BOOK),
    **dict.fromkeys(("Journal", "JournalIssue", "JournalVolume"), _JOURNAL),
    "JournalArticle": _ARTICLE,
    "ReviewArticle": _ARTICLE._replace(coar="c_dcae04bc", coar_label="review article"),
    "Editorial": _ARTICLE._replace(coar="c_b239", coar_label="editorial"),
    "Letter": _ARTICLE._replace(coar="c_545b", coar_label="letter to the editor"),
    "BookChapter": _Type("c_3248", "book part", "BookChapter", "bookPart"),
    "ReferenceEntry": _Type("c_3248", "book part", "BookChapter", "bookPart"),
    "Abstract": _Type("c_c94f", "conference object", "Text", _CONFERENCE),
    "ConferencePaper": _Type("c_5794", "conference paper", "ConferencePaper", _CONFERENCE),
    "ConferencePoster": _Type("c_6670", "conference poster", "Poster", _CONFERENCE),
    "ConferenceProceedings": _Type(
        "c_f744", "conference proceedings", "ConferenceProceeding", _CONFERENCE
    ),
    "Preprint": _Type("c_816b", "preprint", "Preprint", "preprint"),
    "Presentation": _Type("c_8544", "lecture", "Presentation", "lecture"),
    "ReportDocument": _Type("c_93fc", "report", "Report", "report"),
    "SpecificationDocument": _Type("c_71bd", "technical documentation", "Standard"),
    "Thesis": _Type("c_46ec", "thesis", "Dissertation"),
    "WebContent": _Type("c_7ad9", "website", "InteractiveResource"),
    "Dataset": _Type("c_ddb1", "dataset", "Dataset"),
    "Software": _Type("c_5ce6", "software", "Software"),
    "Image": _Type("c_c513", "image", "Image"),
    "StillImage": _Type("c_ecc8", "still image", "Image"),
    "MovingImage": _Type("c_8a7e", "moving image", "Audiovisual"),
    "Sound": _Type("c_18cc", "sound", "Sound"),
    "Text": _Type("c_18cf", "text", "Text"),
}
_OTHER = _Type("c_1843", "other", "Other")
_PRODUCTS = {"Text": "literature", "Dataset": "dataset", "Software": "software"}


class _Access(NamedTuple):
    coar: str
    label: str
    eu_repo: str


_ACCESS = {
    "open": _Access(f"{_COAR}access_right/c_abf2", "open access", f"{_EU_REPO}openAccess"),
    "restricted": _Access(
        f"{_COAR}access_right/c_16ec", "restricted access", f"{_EU_REPO}restrictedAccess"
    ),
    "closed": _Access(
        f"{_COAR}access_right/c_14cb", "metadata only access", f"{_EU_REPO}closedAccess"
    ),
}
_UNSTATED = _Access("", "", "")

# Those that both schemas have.
_RELATIONS = {
    "cito:cites": "Cites",
    "dct:references": "References",
    "dct:isReferencedBy": "IsReferencedBy",
    "cito:describes": "Describes",
    "cito:isDescribedBy": "IsDescribedBy",
    "cito:documents": "Documents",
    "cito:isDocumentedBy": "IsDocumentedBy",
    "dct:isPartOf": "IsPartOf",
    "dct:hasPart": "HasPart",
    "dcat:hasVersion": "HasVersion",
    "dcat:previousVersion": "IsNewVersionOf",
    "prov:specializationOf": "IsVersionOf",
    "scholarcat:countedAs": "IsVersionOf",
    "schema:sameAs": "IsIdenticalTo",
    "cito:reviews": "Reviews",
    "cito:isReviewedBy": "IsReviewedBy",
    "frbr:supplementOf": "IsSupplementTo",
    "frbr:supplement": "IsSupplementedBy",
    "prov:wasDerivedFrom": "IsDerivedFrom",
    "dct:requires": "Requires",
}
_DATES = {
    "Created": "dct:created",
    "Accepted": "dct:dateAccepted",
    "Updated": "dct:modified",
}


def _type(work: Work) -> _Type:
    return _TYPES.get(work.kind) or _TYPES.get(work.genre, _OTHER)


def _uri(iri: str) -> str:
    """As the schemas' `anyURI` takes it."""
    return quote(iri, safe="!#$%&'()*+,/:;=?@")


def _named(node: Node) -> str:
    """Empty for one that the records know only by its id."""
    return node.label if node.label != node.iri else ""


def _contributors(work: Work) -> list[tuple[str, Contributor]]:
    return [(role, one) for role, held in work.roles.items() if role != "author" for one in held]


def _languages(work: Work) -> list[str]:
    return [one.iri.rpartition("/")[2].lower() for one in work.languages]


def _titles(work: Work) -> list[tuple[str, str]]:
    """In each of its languages, the first with the subtitle."""
    (_, language), *others = work.node.texts("dct:title")
    return [(readable(text), tag) for text, tag in [(work.title, language), *others]]


def _related(work: Work) -> Iterator[tuple[str, str]]:
    """The relation and IRI of each link. The book that a work is in is named by its ISBN."""
    for property, relation in _RELATIONS.items():
        iris = filter(outside, work.node.values(property))
        yield from ((relation, iri) for iri in iris if iri != work.container.node.iri)


def _open_files(work: Work) -> list[File]:
    return [
        one for one in work.files if outside(one.url) and not one.node.value("dct:accessRights")
    ]


def _source(work: Work) -> str:
    """Where it came out, as in `Glaciology, 12(3), 45-67`."""
    volume, issue = work.node.value("prism:volume"), work.node.value("prism:issueIdentifier")
    parts = readable(work.container.title), volume + (issue and f"({issue})"), work.pages
    return ", ".join(filter(None, parts)) if work.container.title else ""


def _dublin_core(work: Work, _views: Views, _datestamp: str) -> Iterator[str]:
    yield from (element("dc:title", text, xml_lang=tag) for text, tag in _titles(work))
    # Two authors can have one name.
    yield from (element("dc:creator", one.family_first) for one in work.authors)
    yield from (element("dc:contributor", one.family_first) for _, one in _contributors(work))
    yield each("dc:subject", [*work.keywords, *map(_named, work.topics)])
    yield element("dc:description", work.summary, xml_lang=work.summary_language)
    yield element("dc:publisher", _publisher(work))
    yield element("dc:date", work.date)
    yield each("dc:type", [_EU_REPO + _type(work).eu_repo, work.type])
    yield each("dc:format", (one.media_type for one in work.files))
    yield each("dc:identifier", [work.url, *(f"urn:isbn:{one}" for one in _own_isbns(work))])
    yield each("dc:source", [_source(work), *(f"urn:issn:{one}" for one in work.issns)])
    yield each("dc:language", _languages(work))
    yield each("dc:relation", (iri for relation, iri in _related(work) if relation != "Cites"))
    yield each("dc:rights", [_ACCESS.get(work.access, _UNSTATED).eu_repo, work.licence.iri])


def _publisher(work: Work) -> str:
    return work.publisher_name if work.publisher_name != work.publisher.iri else ""


def _own_isbns(work: Work) -> list[str]:
    return work.own_numbers.get("isbn", [])


def _person(role: str, one: Contributor, *, with_rors: bool, **attributes: str) -> Xml:
    kind = "Personal" if one.is_person else "Organizational"
    ror = one.node.iri if one.node.iri.startswith(ROR) else ""
    return element(
        f"datacite:{role}",
        element(f"datacite:{role}Name", one.family_first or _UNAVAILABLE, nameType=kind),
        element("datacite:givenName", one.given),
        element("datacite:familyName", one.family),
        element("datacite:nameIdentifier", one.orcid, nameIdentifierScheme="ORCID"),
        element("datacite:nameIdentifier", ror, nameIdentifierScheme="ROR"),
        (_affiliation(place, with_rors) for place in one.affiliations),
        **attributes,
    )


def _affiliation(place: Node, with_ror: bool) -> Xml:
    ror = {"affiliationIdentifier": place.iri, "affiliationIdentifierScheme": "ROR"}
    is_identified = with_ror and place.iri.startswith(ROR)
    return element("datacite:affiliation", place.label, **(ror if is_identified else {}))


def _identifier(iri: str) -> tuple[str, str]:
    return (unquote(iri.removeprefix(DOI)), "DOI") if iri.startswith(DOI) else (iri, "URL")


def _related_identifiers(work: Work) -> Iterator[Xml]:
    related = [(relation, *_identifier(iri)) for relation, iri in _related(work)]
    related += (("IsPartOf", issn, "ISSN") for issn in work.container.issns + work.series.issns)
    related += (("IsPartOf", isbn, "ISBN") for isbn in work.container.isbns)
    for relation, id, kind in dict.fromkeys(related):
        name = "datacite:relatedIdentifier"
        yield element(name, id, relatedIdentifierType=kind, relationType=relation)


def _common(work: Work, *, is_datacite: bool) -> Iterator[Xml]:
    """The elements that OpenAIRE has taken from DataCite's schema, before it had ROR ids."""
    id, kind = (work.doi, "DOI") if work.doi else (work.url, "URL")
    yield element("datacite:identifier", id, identifierType=kind)
    titles = (element("datacite:title", text, xml_lang=tag) for text, tag in _titles(work))
    others = map(readable, work.node.values("dct:alternative"))
    yield element(
        "datacite:titles", titles, each("datacite:title", others, titleType="AlternativeTitle")
    )
    creators = [_person("creator", one, with_rors=is_datacite) for one in work.authors]
    if is_datacite and not creators:
        creators = [element("datacite:creator", element("datacite:creatorName", _UNAVAILABLE))]
    yield element("datacite:creators", creators)
    contributors = (
        _person("contributor", one, with_rors=is_datacite, contributorType=_role(role))
        for role, one in _contributors(work)
    )
    yield element("datacite:contributors", contributors)
    dates = {"Issued": work.date} | {kind: work.node.value(p)[:10] for kind, p in _DATES.items()}
    yield element(
        "datacite:dates", (element("datacite:date", day, dateType=k) for k, day in dates.items())
    )
    topics = (element("datacite:subject", _named(t), valueURI=_uri(t.iri)) for t in work.topics)
    yield element("datacite:subjects", each("datacite:subject", work.keywords), topics)
    numbers = (
        each("datacite:alternateIdentifier", ids, alternateIdentifierType=scheme.upper())
        for scheme, ids in work.own_numbers.items()
        if scheme in ("arxiv", "handle", "isbn", "issn", "pmcid", "pmid", "urn")
    )
    yield element("datacite:alternateIdentifiers", numbers)
    yield element("datacite:relatedIdentifiers", _related_identifiers(work))


def _role(role: str) -> str:
    return "Editor" if role == "editor" else "Other"


def _funding(work: Work, views: Views) -> Xml:
    """Each grant, and each funder that has none. Both schemas have this in their own namespace."""
    grants = views.linked(work.node, "frapo:isFundedBy")
    pairs = [(views.first(grant, "frapo:isAwardedBy"), grant) for grant in grants]
    granting = {funder.iri for funder, _ in pairs}
    funders = views.linked(work.node, "frapo:hasFundingAgency")
    pairs += ((funder, views.node("")) for funder in funders if funder.iri not in granting)
    return element("fundingReferences", (_grant(*pair) for pair in pairs if pair[0].label))


def _grant(funder: Node, grant: Node) -> Xml:
    schemes = {ROR: "ROR", DOI + FUNDER_PREFIX: "Crossref Funder ID"}
    scheme = next((name for start, name in schemes.items() if funder.iri.startswith(start)), "")
    return element(
        "fundingReference",
        element("funderName", funder.label),
        element("funderIdentifier", scheme and funder.iri, funderIdentifierType=scheme),
        element("awardNumber", grant.value("frapo:hasGrantNumber")),
        element("awardTitle", grant.value("dct:title")),
    )


def _openaire(work: Work, views: Views, _datestamp: str) -> Iterator[str]:
    node, kind, access = work.node, _type(work), _ACCESS.get(work.access, _UNSTATED)
    yield from _common(work, is_datacite=False)
    yield element(
        "resourceType",
        kind.coar_label,
        resourceTypeGeneral=_PRODUCTS.get(work.genre, "other research product"),
        uri=f"{_COAR}resource_type/{kind.coar}",
    )
    yield element("datacite:rights", access.label, rightsURI=access.coar)
    yield element("licenseCondition", work.licence.label or work.licence.iri, uri=work.licence.iri)
    yield _funding(work, views)
    yield each("dc:language", _languages(work))
    yield element("dc:publisher", _publisher(work))
    yield element("dc:description", work.summary, xml_lang=work.summary_language)
    yield each("dc:format", (one.media_type for one in work.files))
    content = {"Text": "fulltext", "Dataset": "dataset", "Software": "software"}
    for file in _open_files(work):
        object_type = content.get(work.genre, "other") if file.is_download else "other"
        yield element("file", file.url, mimeType=file.media_type, objectType=object_type)
    yield element("citationTitle", readable(work.container.title))
    yield element("citationVolume", node.value("prism:volume"))
    yield element("citationIssue", node.value("prism:issueIdentifier"))
    yield element("citationStartPage", work.first_page)
    yield element("citationEndPage", node.value("prism:endingPage"))
    yield element("citationEdition", node.value("prism:edition"))


def _datacite(work: Work, views: Views, datestamp: str) -> Iterator[str]:
    access, licence = _ACCESS.get(work.access, _UNSTATED), work.licence
    yield from _common(work, is_datacite=True)
    yield element("publisher", _publisher(work) or _UNAVAILABLE)
    # The schema has no code for an unknown year, and advises that of the registration.
    date = work.date or work.node.value("dct:modified") or datestamp
    yield element("publicationYear", date[:4])
    yield element("resourceType", work.type, resourceTypeGeneral=_type(work).datacite)
    yield each("language", _languages(work)[:1])
    yield element("formats", each("format", (one.media_type for one in work.files)))
    yield element("version", work.node.value("dcat:version"))
    yield element(
        "rightsList",
        element("rights", access.label, rightsURI=access.eu_repo),
        element("rights", licence.label or licence.iri, rightsURI=_uri(licence.iri)),
    )
    tag = work.summary_language
    summary = element("description", work.summary, descriptionType="Abstract", xml_lang=tag)
    source = element("description", _source(work), descriptionType="SeriesInformation")
    yield element("descriptions", summary, source)
    places = filter(None, map(_named, views.linked(work.node, "dct:spatial")))
    named = (element("geoLocation", element("geoLocationPlace", place)) for place in places)
    yield element("geoLocations", named)
    yield _funding(work, views)


class Format(NamedTuple):
    root: str
    namespace: str
    schema: str
    content: Callable[[Work, Views, str], Iterator[str]]

    def write(self, work: Work, views: Views, datestamp: str) -> Xml:
        return self.holding(*self.content(work, views, datestamp))

    def holding(self, *content: str) -> Xml:
        prefix = self.root.rpartition(":")[0]
        own = {f"xmlns_{prefix}" if prefix else "xmlns": self.namespace}
        others = {"xmlns_dc": _DC, "xmlns_datacite": _DATACITE}
        return element(self.root, content, **own, **others, **located(self.namespace, self.schema))


FORMATS = {
    "oai_dc": Format(
        "oai_dc:dc",
        "http://www.openarchives.org/OAI/2.0/oai_dc/",
        "http://www.openarchives.org/OAI/2.0/oai_dc.xsd",
        _dublin_core,
    ),
    "oai_openaire": Format(
        "resource",
        "http://namespace.openaire.eu/schema/oaire/",
        "https://www.openaire.eu/schema/repo-lit/4.0/openaire.xsd",
        _openaire,
    ),
    "oai_datacite": Format(
        "resource", _DATACITE, "https://schema.datacite.org/meta/kernel-4/metadata.xsd", _datacite
    ),
}


def provenance(work: Work, views: Views, datestamp: str) -> Xml:
    """The record that leads a work, which OpenAIRE wants to know from whoever gathers others'."""
    for record in views.source_records(work.node):
        address, modified = urlsplit(record.value("rdfs:seeAlso")), record.value("dct:modified")
        if address.netloc and len(modified) >= len("2000-01-01"):
            origin = element(
                "originDescription",
                element("baseURL", f"{address.scheme}://{address.netloc}/"),
                element("identifier", _uri(address.geturl())),
                element("datestamp", modified[:10]),
                element("metadataNamespace", record.value("prov:wasAttributedTo")),
                harvestDate=datestamp,
                altered="true",
            )
            schema = located(_PROVENANCE, f"{_PROVENANCE}.xsd")
            return element("provenance", origin, xmlns=_PROVENANCE, **schema)
    return Xml()
