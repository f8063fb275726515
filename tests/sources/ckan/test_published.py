"""What the graph says of a package's places, periods, contacts, files and references."""

import json
import re

import pytest
from rdflib import DCAT, DCTERMS, SKOS, Namespace, URIRef

import scholarcat
from tests.sources.ckan.changes_pages import html_page
from tests.sources.samples import PACKAGE_ID, PORTAL, ckan, extras

LOCN = Namespace("http://www.w3.org/ns/locn#")
SPDX = Namespace("http://spdx.org/rdf/terms#")
VCARD = Namespace("http://www.w3.org/2006/vcard/ns#")
PAGE = f"{PORTAL}/dataset/{PACKAGE_ID}/resource/r1"
DOWNLOAD = f"{PAGE}/download/rain.csv"
ELSEWHERE = "https://vault.example/2020/rain.csv"
RESTRICTED = {"restricted": '{"level": "same_organization"}'}


def convert(**fields):
    return scholarcat.convert(ckan(**fields))


def with_file(**fields):
    return convert(resources=[{"id": "r1", "url": "https://files.example/rain", **fields}])


def values(result, predicate):
    return sorted(map(str, result.graph.objects(None, predicate)))


def names(result, predicate):
    """The ends of the IRIs."""
    return [
        re.split("file-type/|media-types/|Algorithm_", one)[-1] for one in values(result, predicate)
    ]


def warnings(result):
    return [one.field for one in result.findings if one.severity == "warning"]


def spans(box):
    """The western and eastern side of each part."""
    rings = re.findall(r"\(([^()]+)\)", box)
    sides = ([float(one.split()[0]) for one in ring.split(",")] for ring in rings)
    return [(min(xs), max(xs)) for xs in sides]


def ring(west, east):
    return [[west, 10], [east, 10], [east, 40], [west, 40], [west, 10]]


def sides(west, east):
    keys = ("bbox-west-long", "bbox-south-lat", "bbox-east-long", "bbox-north-lat")
    return dict(zip(keys, (west, 10, east, 40), strict=True))


def shape(kind, coordinates):
    return {"spatial": json.dumps({"type": kind, "coordinates": coordinates})}


ACROSS = [(172, 180), (-180, -176)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (sides(172, -176), ACROSS),
        (sides(172, 184), ACROSS),
        (sides(0, 360), [(-180, 180)]),
        (sides(350, 10), [(-10, 10)]),
        (sides(180, 200.1), [(-180, -159.9)]),
        ({"spatial": "172,10,-176,40"}, ACROSS),
        ({"spatial": [172, 10, -176, 40]}, ACROSS),
        ({"spatial": "ENVELOPE(172, -176, 40, 10)"}, ACROSS),
        ({"spatial": "SRID=4326;POLYGON((200 10, 257 10, 257 40, 200 10))"}, [(-160, -103)]),
        (shape("MultiPolygon", [[ring(172, 180)], [ring(-180, -176)]]), ACROSS),
        (shape("MultiPoint", [[172, 10], [-176, 40]]), ACROSS),
        (shape("Polygon", [ring(-170, 170)]), [(-170, 170)]),
        (shape("envelope", [[8.25, 10], [8.75, 40]]), [(8.25, 8.75)]),
        (shape("Envelope", [[8.75, 40], [8.25, 10]]), [(8.25, 8.75)]),
        (shape("envelope", [[172, 40], [-176, 10]]), ACROSS),
    ],
)
def test_a_box_covers_its_area_and_no_more(fields, expected):
    (box,) = values(convert(extras=extras(**fields)), DCAT.bbox)
    assert spans(box) == expected
    assert set(re.findall(r" ([\d.]+)[,)]", box)) == {"10.0", "40.0"}


@pytest.mark.parametrize(
    ("given", "published"),
    [
        (("Point", [200, 10]), ("Point", [-160, 10])),
        (("Polygon", [ring(200, 257)]), ("Polygon", [ring(-160, -103)])),
        (
            ("LineString", [[170, 0], [190, 10]]),
            ("MultiLineString", [[[170, 0], [180, 5]], [[-180, 5], [-170, 10]]]),
        ),
        (
            ("Polygon", [ring(172, 184)]),
            ("MultiPolygon", [[ring(172, 180)], [ring(-180, -176)]]),
        ),
    ],
)
def test_no_longitude_of_a_geometry_is_beyond_180(given, published):
    (geometry,) = values(convert(**shape(*given)), LOCN.geometry)
    assert tuple(json.loads(geometry).values()) == published


def test_a_place_keeps_its_iri_and_each_dataset_its_outline():
    iri = URIRef("https://places.example/orvane")
    outlines = [{"type": "Polygon", "coordinates": [ring(8, 9)]}] * 2 + ["7,10,9,40"]
    result = scholarcat.convert(
        ckan(id=f"p{number}", spatial_coverage=[{"uri": iri, "text": "Orvane", "geom": outline}])
        for number, outline in enumerate(outlines)
    )
    assert len(set(result.graph.subjects(DCTERMS.spatial, iri))) == 3
    assert str(result.graph.value(iri, SKOS.prefLabel)) == "Orvane"
    assert spans(result.graph.value(iri, DCAT.bbox)) == [(8, 9)]
    assert result.graph.value(iri, LOCN.geometry)
    assert sorted(map(spans, values(result, DCAT.bbox))) == [[(7, 9)], [(8, 9)]]
    assert not warnings(result)


@pytest.mark.parametrize(
    "period",
    [
        '{"startDate": "2011-02-01", "endDate": "2014-10-31"}',
        [{"dcat:startDate": "2011-02-01", "dcat:endDate": "2014-10-31"}],
        {"from": "2011-02-01", "to": "2014-10-31"},
        ["2011-02-01/2014-10-31"],
    ],
)
def test_a_period_in_any_form(period):
    result = convert(temporal=period)
    bounds = values(result, DCAT.startDate) + values(result, DCAT.endDate)
    assert bounds == ["2011-02-01", "2014-10-31"]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"temporal": {"era": "Holocene"}}, "temporal"),
        ({"spatial_coverage": [{"text": "Orvane", "geom": "a ring"}]}, "spatial_coverage[0].geom"),
        ({"spatial": {"lake": "Orvane"}}, "spatial"),
        (sides(5, None), "bbox-east-long"),
    ],
)
def test_coverage_that_cannot_be_read_is_reported(fields, field):
    assert warnings(convert(**fields)) == [field]


@pytest.mark.parametrize(
    "fields",
    [
        {"maintainer": "Desk", "maintainer_email": "a@lake.example; b@lake.example"},
        {"author_email": ["a@lake.example", "b@lake.example"]},
        {"contact": [{"name": "Desk", "email": "a@lake.example,b@lake.example"}]},
        {"maintainer": "a@lake.example, b@lake.example"},
    ],
)
def test_every_address_of_a_contact_is_published(fields):
    emails = values(convert(**fields), VCARD.hasEmail)
    assert emails == ["mailto:a@lake.example", "mailto:b@lake.example"]


@pytest.mark.parametrize(
    ("value", "stated", "algorithm"),
    [
        ("5a" * 32, "", "sha256"),
        ("5a" * 32, "blake3", "blake3"),
        ("5a" * 32, "SHA3-256", "sha3_256"),
        ("5a" * 64, "BLAKE2b", "blake2b512"),
        ("5a" * 20, f"{SPDX}checksumAlgorithm_sha1", "sha1"),
        (f"blake3:{'5a' * 32}", "", "blake3"),
        ("5a" * 32, "md5", None),
        ("5a" * 20, "ripemd160", None),
    ],
)
def test_the_stated_algorithm_wins_over_the_length(value, stated, algorithm):
    result = with_file(hash=value, hash_algorithm=stated)
    assert names(result, SPDX.algorithm) == ([algorithm] if algorithm else [])
    assert warnings(result) == ([] if algorithm else ["resources[0].hash"])


@pytest.mark.parametrize(
    ("fields", "code", "wrapping"),
    [
        ({"format": "CSV / Zip"}, "CSV", ["application/zip"]),
        ({"format": "zipped csv files"}, "CSV", ["application/zip"]),
        ({"format": "json.gz"}, "JSON", ["application/gzip"]),
        ({"format": "CSV", "url": "https://files.example/a.csv.gz"}, "CSV", ["application/gzip"]),
        ({"format": "bz2:ttl"}, "RDF_TURTLE", []),
        ({"format": "ZIP", "url": "https://files.example/a.zip"}, "ZIP", []),
    ],
)
def test_a_format_inside_an_archive(fields, code, wrapping):
    result = with_file(**fields)
    assert code in names(result, DCTERMS.format)
    assert names(result, DCAT.packageFormat) + names(result, DCAT.compressFormat) == wrapping


@pytest.mark.parametrize(
    ("fields", "sizes"),
    [
        ({"size": 0}, []),
        ({"size": "1.5 KiB"}, ["1536"]),
        ({"size": "0", "resource_size": '{"size_value": "4.8", "size_units": "mb"}'}, ["4800000"]),
        ({"size": 1617, "resource_size": '{"size_value": "2", "size_units": "kb"}'}, ["1617"]),
        ({"resource_size": '{"size_value": "", "size_units": "kb"}'}, []),
    ],
)
def test_sizes(fields, sizes):
    result = with_file(**fields)
    assert (values(result, DCAT.byteSize), warnings(result)) == (sizes, [])


def test_an_address_with_two_schemes_keeps_the_inner_one():
    result = with_file(url="http://ftp://files.example/rain")
    assert values(result, DCAT.accessURL) == ["ftp://files.example/rain"]


def test_every_entry_of_a_bibliography_is_a_link_or_a_text():
    entries = [
        "Lund (2019). https://journal.example/doi/suppl/10.5555/a?scroll=top",
        "Berg (2020)\r\nIce on lakes. In press.",
        "[doi:10.9999/10.5555/b](https://doi.org/10.5555/b)",
        "https://journal.example/10.5555/c/full#fig1.",
        "https://papers.example/d",
    ]
    result = convert(related_publications="* " + "\r\n\r\n* ".join(entries))
    dois = [f"https://doi.org/10.5555/{key}" for key in "abc"]
    assert values(result, DCTERMS.isReferencedBy) == [*dois, "https://papers.example/d"]
    assert "Berg (2020) Ice on lakes. In press." in result.graph.serialize(format="nt")


@pytest.mark.parametrize("portal", [None, PORTAL])
@pytest.mark.parametrize("url", [DOWNLOAD, ELSEWHERE, "https://vault.example/my rain.csv?v=1"])
def test_no_field_gives_away_the_address_of_a_restricted_file(url, portal):
    file = {"id": "r1", "url": url, "access_url": url, "name": url, "format": "CSV", **RESTRICTED}
    package = ckan(
        url=url,
        notes=f"Get it [here]({url.replace('https', 'http')}), or at {url}.",
        extras=extras(documentation=url, version=[url], source=f"{PORTAL}/datastore/dump/r1"),
        resources=[file, {"id": "r2", "url": url, "description": f"As {url}"}],
    )
    result = scholarcat.convert(package, portal=portal)
    published = result.graph.serialize(format="nt") + repr(result.findings)
    assert "rain.csv" not in published
    assert "datastore" not in published
    assert "Get it" in published
    assert any(one.code == "restricted" for one in result.findings)
    assert values(result, DCAT.accessURL)


def test_a_restricted_upload_leads_to_its_page_and_a_public_one_to_itself():
    public = DOWNLOAD.replace("r1", "r2")
    files = [{"id": "r1", "url": DOWNLOAD, **RESTRICTED}, {"id": "r2", "url": public}]
    assert values(convert(resources=files), DCAT.accessURL) == [PAGE, public]


@pytest.mark.parametrize(
    ("package", "file", "is_withheld"),
    [
        ({"access_rights": "restricted"}, {}, True),
        ({"access_rights": "restricted"}, {"access_rights": "public"}, False),
        ({"embargo_until": "2024-06-01"}, {"restricted": "public"}, True),
        ({}, {"embargo": "2024-06-01"}, True),
        ({}, {"embargo": "until the paper is out"}, True),
        ({}, {"embargo": "2024-05-01"}, False),
        ({"embargo": "false"}, {}, False),
    ],
)
def test_embargoes_and_the_package_restrict_a_file(package, file, is_withheld):
    files = [{"url": ELSEWHERE, **file}]
    result = convert(metadata_modified="2024-05-06T07:08:09", resources=files, **package)
    assert (ELSEWHERE not in result.graph.serialize(format="nt")) == is_withheld
    assert values(result, DCAT.distribution)


def test_a_home_page_that_stands_in_for_every_file_is_no_secret():
    home = "https://data.example/portal/"
    files = [{"id": "r1", "url": home, **RESTRICTED}, {"id": "r2", "url": home}]
    assert values(convert(resources=files), DCAT.accessURL) == [home, home]


@pytest.mark.parametrize("users", ["ada", "ada," * 30])
def test_a_changes_page_gives_no_restricted_address_away(users, tmp_path):
    restriction = json.dumps({"allowed_users": users, "level": "only_allowed_users"})
    url = DOWNLOAD.replace("r1", PACKAGE_ID)
    file = {"id": PACKAGE_ID, "url": url, "url_type": "upload", "restricted": restriction}
    page = tmp_path / "changes.html"
    page.write_text(html_page(None, ckan(resources=[file])))
    result = scholarcat.convert(page, portal=PORTAL)
    published = result.graph.serialize(format="nt") + repr(result.findings)
    assert "access-right/RESTRICTED" in published
    assert "rain.csv" not in published
    assert "ada," not in published
