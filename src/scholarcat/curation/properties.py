"""What each attribute of the model is called in words, and which properties it becomes.

An attribute that is not listed is not published as a value of its own.
"""

from typing import Any, NamedTuple

from scholarcat.model import resource
from scholarcat.rdf.describe.links import RELATIONS
from scholarcat.rdf.namespaces import abbreviate


class Meaning(NamedTuple):
    word: str
    """Empty where the part that holds the attribute says it all."""
    properties: tuple[str, ...]
    """The usual one first."""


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
    resource.Resource: _meanings(
        ids="IRI owl:sameAs",
        doi="DOI prism:doi",
        kind="type rdf:type dct:type",
        titles="title dct:title",
        subtitle="subtitle fabio:hasSubtitle",
        other_titles="other title dct:alternative",
        abstract="abstract dct:abstract dct:description",
        descriptions="description dct:description",
        issued="date issued dct:issued scholarcat:year scholarcat:sortDate",
        modified="date modified dct:modified",
        created="date created dct:created",
        accepted="date accepted dct:dateAccepted",
        version="version dcat:version",
        version_notes="version note adms:versionNotes",
        identifiers="identifier dct:identifier adms:identifier"
        " fabio:hasPubMedId fabio:hasPubMedCentralId",
        languages="language dct:language",
        contributions="contributor dct:creator dct:contributor pro:isDocumentContextFor",
        publisher="publisher dct:publisher",
        institution="institution schema:sourceOrganization",
        organisations="organisation dct:contributor",
        contacts="contact dcat:contactPoint",
        funding="funding frapo:hasFundingAgency frapo:isFundedBy frapo:isAwardedBy",
        venue="venue frbr:partOf",
        book="book dct:isPartOf",
        volume="volume prism:volume",
        issue="issue prism:issueIdentifier",
        cover_date="date of the issue schema:isPartOf schema:datePublished",
        first_page="first page prism:startingPage",
        last_page="last page prism:endingPage",
        page_range="page range prism:pageRange",
        article_number="article number fabio:hasElectronicArticleIdentifier",
        edition="edition prism:edition",
        event="event bibo:presentedAt",
        keywords="keyword dcat:keyword",
        subjects="subject dct:subject",
        themes="theme dcat:theme",
        places="place dct:spatial",
        periods="period dct:temporal",
        frequency="frequency dct:accrualPeriodicity",
        spatial_resolution="spatial resolution dcat:spatialResolutionInMeters",
        temporal_resolution="temporal resolution dcat:temporalResolution",
        standards="standard dct:conformsTo",
        provenance="provenance dct:provenance",
        licence="licence dct:license",
        rights="rights statement dct:rights",
        access="access level dct:accessRights",
        open_access_route="open-access route dct:rights",
        landing_pages="landing page dcat:landingPage",
        pages="page foaf:page",
        files="file dcat:distribution",
        links="link",
        text_references="reference schema:citation",
        citation_counts="citation count c4o:hasGlobalCitationFrequency",
        retracted="retraction pso:holdsStatusInTime",
        statements="statement",
        orkg="ORKG paper owl:sameAs datacite:isDescribedBy",
    ),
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


def meaning_of(owner: Any, attribute: str) -> Meaning:
    """Links and the user's own statements carry their property with them."""
    if isinstance(owner, resource.Link):
        return Meaning(owner.relation, RELATIONS[owner.relation])
    if isinstance(owner, resource.Statement):
        return Meaning("", (abbreviate(owner.predicate),))
    return MEANINGS[type(owner)][attribute]
