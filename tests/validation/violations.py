"""For each constraint of our shapes, statements that break it. Properties are listed by class."""

from typing import NamedTuple

REQUIRED = {
    "adms:Identifier": "skos:notation",
    "bibo:Conference": "dct:title",
    "c4o:GlobalCitationCount": "c4o:hasGlobalCountSource c4o:hasGlobalCountValue",
    "datacite:Identifier": "datacite:usesIdentifierScheme",
    "dcat:Catalog": "dct:description dct:publisher dct:title",
    "dcat:CatalogRecord": "dct:modified foaf:primaryTopic",
    "dcat:DataService": "dcat:endpointURL dct:title",
    "dcat:Dataset": "dct:description dct:title",
    "dcat:DatasetSeries": "dct:description dct:title",
    "dcat:Distribution": "dcat:accessURL",
    "dcat:Relationship": "dcat:hadRole dct:relation",
    "dqv:QualityMeasurement": "dqv:isMeasurementOf",
    "fabio:Expression": "dct:title",
    "fabio:Journal": "dct:title",
    "foaf:Agent": "foaf:name",
    "pro:RoleInTime": "pro:isHeldBy|schema:name pro:withRole",
    "pso:StatusInTime": "pso:withStatus",
    "skos:Concept": "skos:prefLabel",
    "skos:ConceptScheme": "dct:title",
    "spdx:Checksum": "spdx:algorithm spdx:checksumValue",
}
SINGLE = {
    "adms:Identifier": "skos:notation",
    "bibo:Conference": "schema:endDate schema:startDate",
    "c4o:GlobalCitationCount": """
        c4o:hasGlobalCountDate c4o:hasGlobalCountSource c4o:hasGlobalCountValue
    """,
    "datacite:Identifier": "datacite:usesIdentifierScheme",
    "dcat:Catalog": """
        dct:creator dct:issued dct:license dct:modified dct:publisher dct:rights foaf:homepage
    """,
    "dcat:CatalogRecord": """
        adms:status dct:conformsTo dct:issued dct:modified dct:source foaf:primaryTopic
    """,
    "dcat:DataService": "dct:accessRights dct:license dct:publisher",
    "dcat:Dataset": """
        dcat:spatialResolutionInMeters dcat:temporalResolution dcat:version dct:accessRights
        dct:accrualPeriodicity dct:issued dct:modified dct:publisher
    """,
    "dcat:DatasetSeries": "dct:accrualPeriodicity dct:issued dct:modified dct:publisher",
    "dcat:Distribution": """
        adms:status dcat:byteSize dcat:compressFormat dcat:mediaType dcat:packageFormat
        dcat:spatialResolutionInMeters dcat:temporalResolution dcatap:availability dct:format
        dct:issued dct:license dct:modified dct:rights odrl:hasPolicy spdx:checksum
    """,
    "dct:Location": "dcat:bbox dcat:centroid locn:geometry",
    "dct:PeriodOfTime": "dcat:endDate dcat:startDate time:hasBeginning time:hasEnd",
    "dqv:QualityMeasurement": "dqv:isMeasurementOf dqv:value",
    "fabio:Expression": """
        dct:created dct:dateAccepted dct:license fabio:hasElectronicArticleIdentifier
        fabio:hasSubtitle prism:doi prism:edition prism:endingPage prism:issueIdentifier
        prism:pageRange prism:startingPage prism:volume schema:inSupportOf scholarcat:sortDate
        scholarcat:countedAs scholarcat:year
    """,
    "fabio:Journal": "fabio:hasIssnL prism:eIssn prism:issn",
    "foaf:Agent": "dct:type",
    "frapo:Grant": "dct:issued dct:modified",
    "pro:RoleInTime": "pro:isHeldBy pro:withRole schema:name schema:position",
    "prov:Entity": "dct:modified",
    "pso:StatusInTime": "pso:withStatus",
    "spdx:Checksum": "spdx:algorithm spdx:checksumValue",
}
OUTDATED = {
    "dcat:Dataset": "dct:hasVersion dct:isVersionOf owl:versionInfo",
    "dct:PeriodOfTime": "schema:endDate schema:startDate",
}
TEXTS = {
    "adms:Identifier": "skos:notation",
    "bibo:Conference": "bibo:shortTitle dct:title",
    "dcat:Catalog": "dct:description dct:title",
    "dcat:CatalogRecord": "dct:description dct:title",
    "dcat:DataService": "dcat:keyword dct:description dct:title",
    "dcat:Dataset": """
        adms:versionNotes dcat:keyword dcat:version dct:description dct:identifier dct:title
    """,
    "dcat:DatasetSeries": "dct:description dct:title",
    "dcat:Distribution": "dct:description dct:title",
    "dct:Location": "dcat:bbox dcat:centroid locn:geometry",
    "dqv:Metric": "skos:definition",
    "dqv:QualityMeasurement": "dqv:value",
    "fabio:Expression": """
        dct:abstract dct:alternative fabio:hasElectronicArticleIdentifier fabio:hasPubMedCentralId
        fabio:hasPubMedId fabio:hasSubtitle prism:doi prism:edition prism:endingPage
        prism:issueIdentifier prism:pageRange prism:startingPage prism:volume schema:citation
        schema:inSupportOf
    """,
    "fabio:Journal": """
        bibo:isbn bibo:issn dct:title fabio:hasIssnL fabio:hasShortTitle prism:eIssn prism:issn
    """,
    "foaf:Agent": "foaf:name",
    "foaf:Person": "foaf:familyName foaf:givenName",
    "frapo:Grant": "dct:description dct:title frapo:hasGrantNumber",
    "pro:RoleInTime": "dct:description schema:name",
    "skos:Concept": "skos:prefLabel",
    "skos:ConceptScheme": "dct:title",
    "vcard:Kind": "vcard:fn",
}
LINKS = {
    "dcat:CatalogRecord": "prov:wasDerivedFrom",
    "dcat:DataService": "dcat:endpointDescription dcat:endpointURL",
    "dcat:Dataset": "dct:isReferencedBy dct:relation",
    "dcat:Distribution": "dcat:accessURL dcat:downloadURL",
    "dqv:QualityMeasurement": "dqv:computedOn dqv:isMeasurementOf",
    "fabio:Expression": """
        cito:cites cito:isDescribedBy frapo:isFundedBy frbr:partOf owl:sameAs schema:isPartOf
        prov:qualifiedInfluence scholarcat:countedAs
    """,
    "foaf:Agent": "org:subOrganizationOf",
    "pro:RoleInTime": "prov:qualifiedInfluence",
    "prov:Entity": "prov:wasAttributedTo prov:wasRevisionOf",
    "skos:Concept": "skos:broader skos:exactMatch",
    "vcard:Kind": "vcard:hasEmail vcard:hasURL",
}
IRIS = {
    "datacite:Identifier": "datacite:usesIdentifierScheme",
    "dcat:Catalog": "dcatap:applicableLegislation",
    "dcat:DataService": "dcat:theme dcatap:applicableLegislation",
    "dcat:Dataset": "dcat:theme dcatap:applicableLegislation",
    "dcat:DatasetSeries": "dcatap:applicableLegislation",
    "dcat:Distribution": "adms:status dcatap:applicableLegislation",
    "pro:RoleInTime": "pro:withRole",
    "pso:StatusInTime": "pso:withStatus",
}
TYPED = {
    "c4o:GlobalCitationCount": "c4o:hasGlobalCountSource",
    "dcat:Catalog": """
        dcat:catalog dcat:dataset dcat:record dcat:service dcat:themeTaxonomy
        dcatap:applicableLegislation dct:creator dct:hasPart dct:isPartOf dct:language dct:license
        dct:publisher dct:rights dct:spatial foaf:homepage
    """,
    "dcat:CatalogRecord": "adms:status dct:conformsTo dct:language dct:source",
    "dcat:DataService": """
        dcat:contactPoint dcat:landingPage dcat:servesDataset dcat:theme
        dcatap:applicableLegislation dct:accessRights dct:conformsTo dct:format dct:license
        dct:publisher
    """,
    "dcat:Dataset": """
        adms:identifier adms:sample dcat:contactPoint dcat:distribution dcat:inSeries
        dcat:landingPage dcat:qualifiedRelation dcat:theme dcatap:applicableLegislation
        dct:accessRights dct:accrualPeriodicity dct:conformsTo dct:creator dct:hasVersion
        dct:language dct:provenance dct:publisher dct:source dct:spatial dct:temporal dct:type
        foaf:page prov:qualifiedAttribution prov:wasGeneratedBy
    """,
    "dcat:DatasetSeries": """
        dcat:contactPoint dcatap:applicableLegislation dct:accrualPeriodicity dct:publisher
        dct:spatial dct:temporal
    """,
    "dcat:Distribution": """
        adms:status dcat:accessService dcat:compressFormat dcat:mediaType dcat:packageFormat
        dcatap:applicableLegislation dcatap:availability dct:conformsTo dct:format dct:language
        dct:license dct:rights foaf:page odrl:hasPolicy spdx:checksum
    """,
    "dcat:Relationship": "dcat:hadRole",
    "dct:LicenseDocument": "dct:type",
    "dct:PeriodOfTime": "time:hasBeginning time:hasEnd",
    "fabio:Expression": """
        bibo:presentedAt c4o:hasGlobalCitationFrequency dct:contributor dct:license dct:rights
        dct:subject dqv:hasQualityMeasurement frapo:hasFundingAgency pro:isDocumentContextFor
        pso:holdsStatusInTime schema:sourceOrganization scholarcat:unit
    """,
    "foaf:Agent": "dct:type",
    "frapo:Grant": "frapo:isAwardedBy",
    "pro:RoleInTime": "pro:isHeldBy pro:relatesToOrganization scholarcat:unit",
}
DATES = {
    "bibo:Conference": "schema:endDate schema:startDate",
    "c4o:GlobalCitationCount": "c4o:hasGlobalCountDate",
    "dcat:Catalog": "dct:issued dct:modified",
    "dcat:CatalogRecord": "dct:issued dct:modified",
    "dcat:Dataset": "dct:issued dct:modified",
    "dcat:DatasetSeries": "dct:issued dct:modified",
    "dcat:Distribution": "dct:issued dct:modified",
    "dct:PeriodOfTime": "dcat:endDate dcat:startDate",
    "fabio:Expression": "dct:created dct:dateAccepted",
    "frapo:Grant": "dct:issued dct:modified",
    "prov:Entity": "dct:modified",
}

# Class, path, constraint, and a value that breaks it.
PARTICULAR = """
    c4o:GlobalCitationCount c4o:hasGlobalCountValue Node "many"
    dcat:CatalogRecord foaf:primaryTopic Node :untyped
    dcat:Dataset dcat:spatialResolutionInMeters Node "30 m"
    dcat:Dataset dcat:temporalResolution Node "daily"
    dcat:Distribution adms:status Node :untyped
    dcat:Distribution dcat:byteSize Node 2048
    dcat:Distribution dcat:spatialResolutionInMeters Node 30
    dcat:Distribution dcat:temporalResolution Node "P1D"
    dcat:Relationship dct:relation Node :untyped
    dqv:QualityMeasurement dqv:value Node "high"
    fabio:Expression dct:title Pattern " "
    fabio:Expression fabio:hasPubMedCentralId Pattern "123"
    fabio:Expression fabio:hasPubMedId Pattern "pmid:123"
    fabio:Expression prism:doi Pattern "https://doi.org/10.5555/a"
    fabio:Expression rdf:type Not fabio:Dataset
    fabio:Expression scholarcat:sortDate Node "2024"^^xsd:gYear
    fabio:Expression scholarcat:year Node "2024"^^xsd:gYear
    fabio:Journal bibo:isbn Pattern "978-3-16-148410-0"
    fabio:Journal bibo:issn Pattern "12345679"
    fabio:Journal fabio:hasIssnL Pattern "1234-567"
    fabio:Journal prism:eIssn Pattern "1234-567x"
    fabio:Journal prism:issn Pattern "ISSN 1234-5679"
    foaf:Person rdf:type Not foaf:Organization
    pro:RoleInTime schema:position Node 0
    spdx:Checksum spdx:checksumValue Node "not hex"^^xsd:hexBinary
"""

# The shapes that others refer to: values that meet each, and values that break each constraint.
VALUES = {
    "Date": (['"2024"^^xsd:gYear', '"2024-02-29"^^xsd:date'], {"Or": ['"2024"', ":link"]}),
    "Day": (
        ['"2024-02-29"^^xsd:date', '"0001-01-01+14:00"^^xsd:date'],
        {
            "Datatype": ['"2024-02-29"', '"2023-02-29"^^xsd:date'],
            "Pattern": ['"2021-03-04T05:06:07Z"^^xsd:date', '"2024-02-29\\n"^^xsd:date'],
        },
    ),
    "Timestamp": (
        ['"2024-02-29T23:59:59.25Z"^^xsd:dateTime', '"2024-02-29T00:00:00"^^xsd:dateTime'],
        {"Datatype": ['"2024-02-29T00:00:00"'], "Pattern": ['"2021-03-04"^^xsd:dateTime']},
    ),
    "Month": (
        ['"2021-12"^^xsd:gYearMonth'],
        {"Datatype": ['"2021-12"'], "Pattern": ['"2021-13"^^xsd:gYearMonth']},
    ),
    "Year": (
        ['"1987"^^xsd:gYear', '"-0500"^^xsd:gYear'],
        {"Datatype": ["1987"], "Pattern": ['"banana"^^xsd:gYear', '"87"^^xsd:gYear']},
    ),
    "Count": (
        ['"0"^^xsd:nonNegativeInteger'],
        {"Datatype": ["7"], "Pattern": ['"1_0"^^xsd:nonNegativeInteger']},
    ),
    "Integer": (["0", "325"], {"Datatype": ["1.5"], "Pattern": ['"1_0"^^xsd:integer']}),
    "Score": (["210", "187.5"], {"Or": ['"210"', '"many"^^xsd:integer']}),
    "Position": (["1", "10000"], {"Datatype": ['"1"'], "Pattern": ["0", "-1"]}),
    "Decimal": (
        ["0.5", '"30"^^xsd:decimal'],
        {"Datatype": ["30"], "Pattern": ['"1e3"^^xsd:decimal']},
    ),
    "Duration": (
        ['"P1D"^^xsd:duration', '"P1Y2M3DT4H5M6.5S"^^xsd:duration', '"PT15M"^^xsd:duration'],
        {"Datatype": ['"P1D"'], "Pattern": ['"P1W"^^xsd:duration', '"P1DT"^^xsd:duration']},
    ),
    "Hexadecimal": (
        ['"0aFF"^^xsd:hexBinary'],
        {"Datatype": ['"0aff"'], "Pattern": ['"abc"^^xsd:hexBinary', '"zz"^^xsd:hexBinary']},
    ),
    "CataloguedThing": (
        [f"[ a dcat:{name} ]" for name in ("Catalog", "Dataset", "DataService", "DatasetSeries")],
        {"Or": ["[ a dcat:Resource ]"]},
    ),
    "AdmsStatus": (
        ["[ skos:inScheme <http://purl.org/adms/status/1.0> ]"],
        {
            "HasValue": ["[]"],
            "Class": ["[ skos:inScheme :untyped ]"],
            "NodeKind": ["[ skos:inScheme [] ]"],
        },
    ),
    "OtherLevel": (["fabio:Work", "fabio:WebPage"], {"In": ["fabio:DataFile"]}),
}


class Case(NamedTuple):
    kind: str
    path: str
    constraint: str
    statements: str
    """About the node `{node}`."""


def _cases():
    for table, constraint, values in (
        (REQUIRED, "MinCount", None),
        (SINGLE, "MaxCount", ":one, :two"),
        (OUTDATED, "MaxCount", ":one"),
        (TEXTS, "NodeKind", ":link"),
        (LINKS, "NodeKind", '"text"'),
        (IRIS, "NodeKind", "[]"),
        (TYPED, "Class", ":untyped"),
        (DATES, "Node", '"yesterday"'),
    ):
        for kind, paths in table.items():
            for path in paths.split():
                yield Case(kind, path, constraint, f"{{node}} {path} {values} ." if values else "")
    for line in PARTICULAR.strip().splitlines():
        kind, path, constraint, value = line.split(maxsplit=3)
        yield Case(kind, path, constraint, f"{{node}} {path} {value} .")
    yield Case("dcat:DatasetSeries", "^dcat:inSeries", "MinCount", "")
    yield Case("dcat:DatasetSeries", "^dcat:inSeries", "Class", ":untyped dcat:inSeries {node} .")


CASES = list(dict.fromkeys(_cases()))
