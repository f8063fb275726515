"""What a DataCite record becomes, alone and with other records of its DOI."""

import pytest

from scholarcat.merge.records import merge_records
from scholarcat.model.resource import Identifier, Link, Period, Text
from tests.sources.samples import PORTAL, ckan, crossref, mapped, openalex, remarks, resource
from tests.standins import datacite

DOI = datacite.doi(1)
ORCID = "https://orcid.org/0000-0002-1825-0097"
ROR = "https://ror.org/04aj4c181"
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


def record(number=1, **attributes):
    return datacite.resource(number, **attributes)


def work(number=1, **attributes):
    return resource(record(number, **attributes))


def related(relation, target, scheme="DOI"):
    return {"relationType": relation, "relatedIdentifier": target, "relatedIdentifierType": scheme}


def dates(*pairs):
    return [{"dateType": kind, "date": date} for kind, date in pairs]


def merged(*records):
    return merge_records([resource(one, PORTAL) for one in records], [])


def test_the_bare_attributes_give_what_the_resource_gives():
    assert resource(record()["attributes"]) == work()


@pytest.mark.parametrize(
    ("general", "free", "expected"),
    [
        ("Dataset", "Report", ("DataFile", None)),
        ("Software", "", ("ComputerProgram", None)),
        ("Text", "Journal article", ("JournalArticle", None)),
        ("Text", "Poster", ("ConferencePoster", None)),
        ("Text", "Software", (None, None)),
        (None, "Book", ("Book", None)),
        ("Image", "Photo", ("Figure", None)),
        ("PhysicalObject", "Core", (None, "PhysicalObject")),
        ("Award", "", ("Grant", None)),
    ],
)
def test_types(general, free, expected):
    found = work(types={"resourceTypeGeneral": general, "resourceType": free})
    assert (found.kind, found.general_type) == expected


@pytest.mark.parametrize(
    ("creator", "expected"),
    [
        ({"name": "Lund, Ada"}, [("Ada Lund", True)]),
        ({"name": "Lund, Ada (University of Bergen)"}, [("Ada Lund", True)]),
        ({"name": "Lund, Ada; Berg, Tom"}, [("Ada Lund", True), ("Tom Berg", True)]),
        ({"name": "Lakes Survey", "nameType": "Personal"}, [("Lakes Survey", False)]),
        ({"name": "NIPO, Amsterdam", "nameType": "Organizational"}, [("NIPO, Amsterdam", False)]),
        (
            {"name": "Library, The Fen", "givenName": "The Fen", "familyName": "Library"},
            [("The Fen Library", False)],
        ),
        ({"name": "(:unav)"}, []),
    ],
)
def test_names(creator, expected):
    agents = [one.agent for one in work(creators=[creator]).contributions]
    assert [(agent.name, agent.is_person) for agent in agents] == expected


def test_people_keep_their_ids_affiliations_and_roles():
    ada = {
        "name": "Lund, Ada",
        "nameIdentifiers": [{"nameIdentifier": ORCID[18:], "nameIdentifierScheme": "ORCID"}],
        "affiliation": [{"name": "TIB", "affiliationIdentifier": ROR}],
    }
    tom = {"name": "Berg, Tom", "affiliation": ["Lake Lab"]}
    contributors = [tom | {"contributorType": kind} for kind in ("Editor", "Other", "Researcher")]
    contributors += [{"name": "Blue Ice", "contributorType": "HostingInstitution"}]
    found = work(creators=[ada], contributors=contributors)
    author, editor, other = found.contributions
    assert (author.agent.ids, author.affiliations[0].ids) == ((ORCID,), (ROR,))
    assert (editor.role, other.role) == ("editor", "contributor")
    assert editor.affiliations[0].name == "Lake Lab"
    assert [one.name for one in found.organisations] == ["Blue Ice"]


def test_a_funder_is_known_by_its_id_however_that_is_written():
    funder = {"funderName": "EC", "funderIdentifierType": "Crossref Funder ID", "awardNumber": "7"}
    spellings = "501100000780", "http://dx.doi.org/10.13039/501100000780"
    (funding,) = work(
        fundingReferences=[funder | {"funderIdentifier": x} for x in spellings]
    ).funding
    assert (funding.funder.ids, funding.award) == (("https://doi.org/10.13039/501100000780",), "7")


def test_titles():
    found = work(
        titles=[
            {"title": "A survey", "titleType": "Subtitle"},
            {"title": "Lakes", "lang": "en"},
            {"title": "Seen", "lang": "de", "titleType": "TranslatedTitle"},
            {"title": "LS24", "titleType": "AlternativeTitle"},
        ]
    )
    assert found.titles == (Text("Lakes", "en"), Text("Seen", "de"))
    assert (found.subtitle, found.other_titles) == ("A survey", ("LS24",))


def test_the_year_of_publication_tells_the_date_of_issue_from_that_of_deposit():
    stated = dates(("Issued", "2025-02-05"), ("Issued", "2024"), ("Issued", "2024-04-01"))
    assert work(dates=stated).issued == "2024-04-01"


def test_periods():
    stated = dates(("Collected", "1970-04-01 / (:tba)"), ("Coverage", "2016/2021"))
    assert work(dates=stated).periods == (Period("1970-04-01", None), Period("2016", "2021"))
    assert remarks(record(dates=dates(("Collected", "2021/2016")))) == [
        ("bad-value", "dates[0].date")
    ]


def test_places():
    corners = [(10, 50), (11, 50), (11, 51)]
    polygon = [{"polygonPoint": {"pointLongitude": x, "pointLatitude": y}} for x, y in corners]
    point = {"pointLongitude": "9.5", "pointLatitude": "0"}
    lake, buoy = work(
        geoLocations=[
            {"geoLocationPlace": "Lake", "geoLocationPolygon": polygon},
            {"geoLocationPoint": point},
        ]
    ).places
    assert (lake.name, lake.box[:19]) == ("Lake", "POLYGON((10.0 50.0,")
    assert lake.geometry.endswith("[11.0,51.0],[10.0,50.0]]]}")
    assert buoy.geometry == '{"type":"Point","coordinates":[9.5,0.0]}'


def test_rights_are_sorted_into_licence_access_and_words():
    found = work(
        rightsList=[
            {"rightsUri": "info:eu-repo/semantics/openAccess", "rights": "Open Access"},
            {"rightsUri": "http://rightsstatements.org/vocab/InC/1.0/", "rights": "In Copyright"},
            {"rightsIdentifier": "cc-by-4.0"},
        ]
    )
    assert (found.licence.ids, found.access) == ((CC_BY,), "PUBLIC")
    assert found.rights == ("In Copyright",)


@pytest.mark.parametrize(
    ("closed", "access"),
    [
        ({"dates": dates(("Available", "2024-03-01"))}, "PUBLIC"),
        ({"dates": dates(("Available", "2024-09-01"))}, None),
        ({"rightsList": [{"rightsUri": "info:eu-repo/semantics/embargoedAccess"}]}, "RESTRICTED"),
    ],
)
def test_what_is_closed_or_under_embargo_has_no_download(closed, access):
    stated = {"contentUrl": ["https://a.example/a.csv"], "rightsList": [{"rightsUri": CC_BY}]}
    (found,) = merged(record(**stated | closed))
    assert found.access == access
    assert any(file.download_url for file in found.files) == (access == "PUBLIC")


def test_a_size_belongs_to_a_file_only_if_there_is_one():
    (file,) = work(formats=["text/csv"], sizes=["12 pages", "2 kB"]).files
    assert (file.format, file.size, file.access_url) == ("CSV", 2000, f"https://doi.org/{DOI}")
    assert {one.size for one in work(formats=["text/csv", "PDF"], sizes=["2 kB"]).files} == {None}


def test_related_identifiers():
    found = work(
        relatedIdentifiers=[
            related("IsSupplementTo", "https://doi.org/10.5555/A"),
            related("IsDescribedBy", "arXiv:2101.00001v2", "arXiv"),
            related("IsPartOf", "0302-9743", "ISSN"),
        ],
        identifiers=[{"identifier": "A7", "identifierType": "Shelf"}],
    )
    assert found.links == (
        Link("supplements", "https://doi.org/10.5555/a"),
        Link("described-by", "https://doi.org/10.48550/arxiv.2101.00001"),
    )
    assert found.venue.issns == ("0302-9743",)
    assert found.identifiers == (Identifier("doi", DOI), Identifier("local", "A7"))


def test_a_concept_doi_and_its_versions_share_a_work():
    concept = work(1, relatedIdentifiers=[related("HasVersion", datacite.doi(2))])
    version = work(3, relatedIdentifiers=[related("IsVersionOf", DOI)])
    stranger = work(4, relatedIdentifiers=[related("IsVersionOf", datacite.doi(9))])
    manuscript = work(5, relatedIdentifiers=[related("IsVersionOf", "10.5555/a")])
    assert concept.realizes == version.realizes != stranger.realizes
    assert concept.realizes
    assert not manuscript.realizes


@pytest.mark.parametrize("state", ["draft", "registered"])
def test_only_what_is_findable_is_published(state):
    assert work(state=state).withheld.code == "not-public"


def test_a_new_field_shows_up_as_unknown():
    assert mapped(record(titles=[{"title": "A", "tone": "dry"}])).unknown_fields == ("titles.tone",)


def test_the_agency_leads_and_the_portal_keeps_its_files():
    file = {"id": "f1", "url": "https://data.example/a.csv", "format": "CSV"}
    package = ckan(doi=DOI, resources=[file])
    (found,) = merged(openalex(doi=DOI), package, record(formats=["text/csv"]))
    assert [one.source for one in found.origins] == ["datacite", "ckan", "openalex"]
    assert (found.ids[0], found.titles[0].value) == (f"https://doi.org/{DOI}", "Lake levels 1")
    assert [one.download_url for one in found.files] == [file["url"]]


@pytest.mark.parametrize(
    "mark", [{"client": "crossref.citations"}, {"agency": "crossref"}, {"source": "levriero"}]
)
def test_a_copy_never_outranks_the_record_of_its_agency(mark):
    copy = record("10.5555/a", updated="2030-01-01", rightsList=[{"rightsUri": CC_BY}], **mark)
    (found,) = merged(copy, crossref())
    assert [one.source for one in found.origins] == ["crossref", "datacite"]
    assert (found.titles[0].value, found.licence) == ("Tide tables", None)
