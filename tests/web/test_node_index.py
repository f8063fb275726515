import pytest

from scholarcat.release.contents import Member
from scholarcat.release.reader import Release
from tests.web.graphs import values
from tests.web.releases import BASE, block, links, write_release

DATED = "urn:year", "urn:month", "urn:day", "urn:time"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    blocks = [
        block(
            f"{BASE}catalog",
            links("dcat:dataset", [*DATED, "urn:undated"]),
            links("dcat:record", [f"{iri}:record" for iri in DATED]),
            'dct:title "All"',
        ),
        block("urn:kiša", 'dct:title "Kiša"', 'dcat:byteSize "007"^^xsd:nonNegativeInteger'),
        *(
            block(f"{iri}:record", "a dcat:CatalogRecord", f"foaf:primaryTopic <{iri}>")
            for iri in DATED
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
