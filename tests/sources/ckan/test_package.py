import json

import pytest

import scholarcat
from scholarcat.model.resource import Checksum, Contact, Link, Period, Place, Record, Text
from scholarcat.sources.ckan import SOURCE
from tests.sources.samples import PACKAGE_ID, PORTAL, ckan, extras, mapped, names, remarks, resource

ORCID = "0000-0002-1825-0097"
URL = "https://files.example/rain"
BOX = "POLYGON((5.0 45.0, 10.0 45.0, 10.0 48.0, 5.0 48.0, 5.0 45.0))"


def file(**fields):
    (found,) = resource(ckan(resources=[{"id": "r1", "url": URL, **fields}]), PORTAL).files
    return found


@pytest.mark.parametrize(
    "mark",
    [
        {"private": True},
        {"private": "True"},
        {"private": "perhaps"},
        {"private": True, "extras": extras(private="false")},
        {"capacity": "private"},
        {"state": "draft"},
        {"state": "deleted"},
    ],
)
def test_a_package_that_is_not_public_leaves_no_trace(mark):
    found = mapped(ckan(title="Secret", url="Secret", **mark))
    assert found.resource.withheld.code == "not-public"
    assert "Secret" not in repr(found)
    record = Record("ckan", ckan(defined_in="10.1234/paper", **mark))
    assert not SOURCE.is_public(record), "the ledger must agree, or an older release shows it"
    assert SOURCE.linked_dois(record) == set()


def test_the_activity_of_a_deletion_publishes_nothing():
    activity = {"activity_type": "deleted package", "data": {"package": ckan(state="active")}}
    assert resource(activity).withheld.code == "not-public"
    assert resource(ckan(state="Active", private=False)).withheld is None


@pytest.mark.parametrize(
    "restriction",
    [
        {"restricted": '{"level": "same_organization", "shared_secret": "hush"}'},
        {"restricted": '{"level": "public", "shared_secret": "hush'},
        {"description": '{"resource_description": "Gauges", "resource_access": "Private"}'},
        {"in_quarantine": True},
    ],
)
def test_a_restricted_file_shows_neither_its_address_nor_its_secrets(restriction):
    package = ckan(resources=[{"id": "r1", "url": URL, "format": "CSV", **restriction}])
    result = scholarcat.convert(package, portal=PORTAL)
    published = result.graph.serialize(format="nt") + repr(result.findings)
    assert "access-right/RESTRICTED" in published
    assert URL not in published
    assert "hush" not in published


@pytest.mark.parametrize(
    "fields",
    [
        {"version": "2"},
        {"extras": extras(version="2")},
        {"extras": {"version": "2"}},
        {"extras": extras(Version='"2"')},
        {"version": "", "extras": [{"key": "", "value": ""}, *extras(version=2)]},
        {"version": "2", "extras": extras(version="1")},
        {"extras": [{"key": "version", "value": "1", "state": "deleted"}, *extras(version="2")]},
    ],
)
def test_a_field_is_found_wherever_the_portal_keeps_it(fields):
    assert resource(ckan(**fields)).version == "2"


def test_the_extras_of_ckanext_dcat():
    stated = extras(
        identifier="https://doi.org/10.5555/R",
        language="en, fr",
        theme='["http://publications.europa.eu/resource/authority/data-theme/ENVI"]',
        publisher_name="Lake Office",
        contact_name="Desk",
        contact_email="desk@lake.example",
        frequency="http://purl.org/cld/freq/monthly",
        temporal_start="2019",
        access_rights="public",
        source='["https://a.example/raw"]',
        conforms_to='["https://a.example/standard"]',
    )
    found = resource(ckan(extras=stated))
    assert (found.doi, found.languages, found.themes) == ("10.5555/r", ("eng", "fra"), ("ENVI",))
    assert (found.publisher.name, found.access) == ("Lake Office", "PUBLIC")
    assert (found.frequency, found.periods) == ("MONTHLY", (Period("2019", None),))
    assert found.contacts == (Contact("Desk", "mailto:desk@lake.example"),)
    assert found.links == (Link("derived-from", "https://a.example/raw"),)
    assert found.standards == ("https://a.example/standard",)


def test_the_fields_of_the_leibniz_data_manager():
    package = ckan(
        doi="10.5555/R",
        doi_status="True",
        doi_publisher="TIB",
        domain=PORTAL,
        organization={"title": "No Organization"},
        author="van der Lund, Ada Maria",
        orcid=ORCID,
        extra_authors=[{"extra_author": "", "orcid": ""}, {"extra_author": "Bo Berg"}],
        defined_in="https://doi.org/10.5555/P",
        link_orkg="https://orkg.org/paper/R12",
    )
    found = resource(package)
    assert (found.doi, found.publisher.name) == ("10.5555/r", "TIB")
    assert found.landing_pages == (f"{PORTAL}/dataset/{PACKAGE_ID}",)
    assert names(package) == ["van der Lund, Ada Maria", "Bo Berg"]
    assert found.contributions[0].agent.ids == (f"https://orcid.org/{ORCID}",)
    assert found.links == (
        Link("described-by", "https://doi.org/10.5555/p"),
        Link("in-orkg", "http://orkg.org/orkg/resource/R12"),
    )
    assert resource(package | {"doi_status": False}).doi is None


@pytest.mark.parametrize("page", ["abs/1802.02326", "pdf/1802.02326v2.pdf"])
def test_a_page_of_arxiv_stands_for_its_doi(page):
    found = resource(ckan(defined_in=f"https://arxiv.org/{page}"))
    assert found.links == (Link("described-by", "https://doi.org/10.48550/arxiv.1802.02326"),)


def test_json_inside_strings():
    author = {"name": "Lund", "given_name": "Ada", "affiliation": "WSL", "identifier": ORCID}
    package = ckan(
        author=json.dumps([author]),
        funding=json.dumps([{"institution": "Lake Trust", "grant_number": "G1"}]),
        publication=json.dumps({"publisher": "EnviDat", "publication_year": "2018"}),
        date=json.dumps([{"date": "2001-02-03", "date_type": "collected", "end_date": ""}]),
        notes='["Typed", "as it is"]',
    )
    found = resource(package)
    assert (names(package), found.contributions[0].affiliations[0].name) == (["Ada Lund"], "WSL")
    assert (found.publisher.name, found.issued, found.funding[0].award) == ("EnviDat", "2018", "G1")
    assert found.periods == (Period("2001-02-03", None),)
    assert found.descriptions == (Text('["Typed", "as it is"]'),)


def test_text_by_language():
    package = ckan(
        title={"de": "Regen", "en": "Rain", "it": ""},
        notes="Gauges",
        notes_translated={"en": "Gauges", "fr": "Jauges"},
        keywords={"fr": ["pluie"]},
        groups=[{"title": '{"de": "Energie", "en": "Energy"}'}],
        publisher={"fr": "Bureau", "en": "Office"},
        creator={"fr": "Agence", "en": "Agency"},
        url={"en": URL, "fr": ""},
    )
    found = resource(package)
    assert found.titles == (Text("Regen", "de"), Text("Rain", "en"))
    assert found.descriptions == (Text("Gauges", "en"), Text("Jauges", "fr"))
    assert found.keywords == (Text("pluie", "fr"),)
    assert ([one.name for one in found.subjects], found.themes) == (["Energy"], ("ENER",))
    assert (found.publisher.name, names(package)) == ("Office", ["Agency"])
    assert found.landing_pages == (URL,)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"author": "Ada Lund <https://lund.example/#me>"}, ["Ada Lund"]),
        ({"author": "[Lakes Team](https://lake.example)"}, ["Lakes Team"]),
        ({"author": "Ada Lund", "creator": "Bo Berg; ADA LUND"}, ["Ada Lund", "Bo Berg"]),
        ({"author": "Ada Lund", "creator": [{"name": ""}]}, ["Ada Lund"]),
        ({"author": PACKAGE_ID}, []),
    ],
)
def test_authors(fields, expected):
    assert names(ckan(**fields)) == expected


@pytest.mark.parametrize(
    ("fields", "contacts"),
    [
        ({"maintainer": PACKAGE_ID}, []),
        ({"author": "a@lake.example"}, [Contact(email="mailto:a@lake.example")]),
        ({"maintainer": "Ada <a@lake.example>"}, [Contact("Ada", "mailto:a@lake.example")]),
        ({"maintainer": "Desk", "maintainer_email": URL}, [Contact("Desk", url=URL)]),
        ({"maintainer": "Desk", "maintainer_email": "desk"}, [Contact("Desk")]),
    ],
)
def test_contacts(fields, contacts):
    assert list(resource(ckan(**fields)).contacts) == contacts


@pytest.mark.parametrize(
    "tags", [["rain", "ice"], "rain, ice", [{"name": "rain"}, {"name": "ice"}]]
)
def test_tags(tags):
    assert resource(ckan(tags=tags)).keywords == (Text("rain"), Text("ice"))


def test_a_group_named_by_an_address_gives_a_valid_match():
    (concept,) = resource(ckan(groups=[{"title": "https://a.example/b c"}])).subjects
    assert concept.match == "https://a.example/b%20c"


@pytest.mark.parametrize(
    ("fields", "licence", "rights"),
    [
        ({"license_id": "notspecified", "license_title": "License Not Specified"}, None, ()),
        ({"license_id": "other-pd", "license_title": "Other (Open)"}, None, ("Other (Open)",)),
        ({"license_id": "wsl-data", "license_url": URL}, URL, ()),
        ({"license_id": None, "license_title": URL}, URL, ()),
        ({"license_id": "x", "license_url": URL, "license": "Ask first"}, URL, ("Ask first",)),
        (
            {"license_url": "http://creativecommons.org/licenses/by/3.0/igo/legalcode"},
            "https://creativecommons.org/licenses/by/3.0/igo/",
            (),
        ),
    ],
)
def test_licences(fields, licence, rights):
    found = resource(ckan(**fields))
    assert (found.licence and found.licence.ids[0], found.rights) == (licence, rights)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"spatial": "Schweiz"}, Place(name="Schweiz")),
        ({"spatial": "5,45,10,48"}, Place(box=BOX)),
        ({"spatial": "POLYGON ((5 45, 10 45, 7 48, 5 45))"}, Place(box=BOX)),
        ({"groups": [{"id": "ken", "name": "ken", "title": "Kenya"}]}, Place(country="KEN")),
        (
            {"spatial": '{"type": "MultiPoint", "coordinates": [[5, 48], [10, 45]]}'},
            Place(geometry='{"type":"MultiPoint","coordinates":[[5.0,48.0],[10.0,45.0]]}', box=BOX),
        ),
    ],
)
def test_places(fields, place):
    assert resource(ckan(**fields)).places == (place,)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("[2025-08-07T00:00:00 TO 2025-08-31T23:59:59]", "2025-08-07", "2025-08-31"),
        ("[2025-08-07T00:00:00 TO *]", "2025-08-07", None),
        ("2019-2021", "2019", "2021"),
        ("2019-01/2021-02", "2019-01", "2021-02"),
    ],
)
def test_periods(text, start, end):
    assert resource(ckan(dataset_date=text)).periods == (Period(start, end),)


def test_a_period_that_ends_before_it_starts_is_reported():
    assert remarks(ckan(start_date="2020", end_date="2019")) == [("bad-value", "end_date")]


def test_the_dates_of_the_data_come_before_those_of_the_portal():
    dates = [{"type": "publication", "value": "2010-08-02"}, {"type": "creation", "value": "2004"}]
    package = ckan(metadata_created="2014-11-04T01:02:03", metadata_modified="2015-01-02T03:04:05")
    assert resource(package).issued == "2014-11-04"
    found = resource(package | {"dataset-reference-date": json.dumps(dates)})
    assert (found.issued, found.created) == ("2010-08-02", "2004")
    assert found.modified == "2015-01-02T03:04:05Z"


def test_papers_in_a_bibliography_are_linked():
    found = resource(ckan(related_publications="* Lund (2020). https://doi.org/10.5555/P.\r\n* Bo"))
    assert found.links == (Link("referenced-by", "https://doi.org/10.5555/p"),)


@pytest.mark.parametrize(
    ("fields", "code", "label", "is_download"),
    [
        ({"format": ".zip"}, "ZIP", None, True),
        ({"format": "application/rdf+xml"}, "RDF_XML", None, True),
        ({"format": "n/a", "mimetype": "application/pdf"}, "PDF", None, True),
        ({"mimetype": "application/x-tar"}, "TAR", None, True),
        ({"format": "wfs"}, "WFS_SRVC", None, False),
        ({"format": "meta/void", "mimetype": "None"}, None, "meta/void", False),
        ({"url_type": "upload"}, None, None, True),
    ],
)
def test_formats(fields, code, label, is_download):
    found = file(**fields)
    assert (found.format, found.format_label, bool(found.download_url)) == (
        code,
        label,
        is_download,
    )


def test_a_file_with_its_own_licence_size_and_checksum():
    found = file(license=URL, size="42", hash=json.dumps({"content": "ab" * 20, "header": None}))
    assert (found.licence.ids, found.size) == ((URL,), 42)
    assert found.checksum == Checksum("sha1", "ab" * 20)


def test_files_with_one_address_stay_apart_and_a_deleted_one_goes():
    files = [{"id": key, "url": URL} for key in "abc"]
    files[2]["state"] = "deleted"
    assert [one.key for one in resource(ckan(resources=files)).files] == ["a", "b"]


def test_only_a_uuid_is_unique_beyond_its_portal():
    assert resource(ckan(), PORTAL).ids == (f"/dataset/{PACKAGE_ID}",)
    assert resource(ckan(id="rain 1"), PORTAL).ids == ("/dataset/data.example/rain%201",)
