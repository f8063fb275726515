import pytest

from scholarcat.release.contents import Member
from scholarcat.release.reader import Release
from tests.web.graphs import values
from tests.web.releases import BASE, block, links, write_release

DATES = {
    "urn:year": '"2023"^^xsd:gYear',
    "urn:month": '"2024-02"^^xsd:gYearMonth',
    "urn:day": '"2024-05-31"^^xsd:date',
    "urn:time": '"2024-06-01T08:00:00.25Z"^^xsd:dateTime',
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    blocks = [
        block(
            f"{BASE}catalog",
            links("dcat:dataset", [*DATES, "urn:undated"]),
            links("dcat:record", [f"{iri}:record" for iri in DATES]),
            'dct:title "All"',
        ),
        block("urn:kiša", 'dct:title "Kiša"', 'dcat:byteSize "007"^^xsd:nonNegativeInteger'),
        *(
            block(f"{iri}:record", "a dcat:CatalogRecord", f"foaf:primaryTopic <{iri}>", date)
            for iri, date in ((iri, f"dct:modified {date}") for iri, date in DATES.items())
        ),
        block("urn:kiša", r'dct:title "\n\n<urn:fake>\n"'),
    ]
    return Release(write_release(tmp_path_factory.mktemp("index ?#%"), blocks))


def test_a_subject_gives_all_its_blocks_as_written(index):
    statements = index.statements(["urn:kiša", "urn:unknown"])
    assert values(statements, None, "dct:title") == ["\n\n<urn:fake>\n", "Kiša"]
    assert values(statements, None, "dcat:byteSize") == ["007"]
    assert not index.describes("urn:fake")


def test_the_catalogue_comes_without_its_member_links(index):
    assert [quad.object.value for quad in index.statements([index.catalogue])] == ["All"]
    assert index.members(3, 9) == [
        Member("urn:undated", None),
        Member("urn:year", "urn:year:record"),
    ]
