from pyoxigraph import NamedNode

from scholarcat.web.linked_data.descriptions import Description, signposts
from scholarcat.web.linked_data.terms import about
from tests.web.releases import BASE

WORK = f"{BASE}dataset/1"


def test_files_and_licence_come_before_a_long_author_list_that_is_cut_to_fit():
    authors = [("dct:creator", NamedNode(f"{BASE}person/{number}")) for number in range(5000)]
    licence, file = NamedNode("https://licence.example/"), NamedNode("urn:file")
    quads = [
        *about(WORK, *authors, ("dct:license", licence), ("dcat:distribution", file)),
        *about(
            file.value,
            ("dcat:downloadURL", NamedNode("https://data.example/kiša.csv")),
            ("dcat:mediaType", NamedNode("http://www.iana.org/assignments/media-types/text/csv")),
        ),
    ]
    header = signposts(Description(WORK, quads, page=1, has_next_page=False), BASE)
    assert '<https://licence.example/>; rel="license"' in header
    assert '<https://data.example/ki%C5%A1a.csv>; rel="item"; type="text/csv"' in header
    assert f'<{BASE}person/0>; rel="author"' in header
    assert len(header.encode("ascii")) <= 3000
