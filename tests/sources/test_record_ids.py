import pytest

from scholarcat.base.errors import InputError
from scholarcat.sources.record_ids import RecordId, parse_record_id, read_list_of_ids

SICI = "10.1175/1520-0485(1995)025<1560:wiarac>2.0.co;2"
COMMA = "10.1001/jama.251.7.878,883"


def read(text, encoding="utf-8"):
    handles, skipped = read_list_of_ids(text.encode(encoding))
    return [str(handle) for handle in handles], skipped


@pytest.mark.parametrize(
    "text",
    [
        "10.5555/a\n10.5555/b",
        "\ufeffDOI\r\n 10.5555/A \r\n\r\n10.5555/b\xa0\r\n10.5555/a\r\n",
        "10.5555/a\r10.5555/b\r",
        "# My papers\ndoi:10.5555/a\nhttps://dx.doi.org/10.5555%2Fb",
        "10.5555/a, 10.5555/b",
        "10.5555/a;10.5555/b;",
        "10.5555/a,2021\n10.5555/b,2022",
        '"10.5555/a","Rain, wind"\n"10.5555/b","Snow"',
        "[1] Oduya (2020). Rain. https://doi.org/10.5555/a.\n[2] Velten (doi:10.5555/b)",
        "doi = {10.5555/a},\n<https://doi.org/10.5555/b>",
        "DOI.10.5555/a\n[link](https://press.example/article/10.5555/b?from=mail)",
        "Title,DOI,References\nRain,10.5555/a,10.5555/cited\n,,\nWind,10.5555/b,",
        "DOI export;;\n\nYear;doi;Cites\n2020;10.5555/a;10.5555/cited\n2021;10.5555/b;\n",
        'TI\tDI\tCR\n"Open quote\t10.5555/a\t10.5555/cited\nWind\t10.5555/b\t',
        'Title,Item DOI\n"Two\nlines, 10.5555/cited",https://doi.org/10.5555/a\nB,10.5555/b',
        "Title,DOI Link,DOI\nRain,https://doi.org/10.5555/a,10.5555/a\nWind,,10.5555/b",
        '"Authors, in order, all";DOI;Cites\nA;10.5555/a;10.5555/cited\nB;10.5555/b;',
        "Title,DOI,Cites\nOn DOI names,,\nRain,10.5555/a,10.5555/cited\nWind,10.5555/b,",
        "My papers, each with its DOI\nOduya, K., Rain. 10.5555/a\nVelten, M., Wind. 10.5555/b",
        "sep=;\nTitle;Item DOI;Cites\nRain;10.5555/a;10.5555/cited\nWind;10.5555/b;",
        'Title,DOI\nRain,"10.5555/a;10.5555/b"',
    ],
)
def test_lists_as_people_write_them(text):
    assert read(text)[0] == ["10.5555/a", "10.5555/b"]


@pytest.mark.parametrize(
    "doi", [SICI, COMMA, "10.24911/jbcgenetics/", "10.5555/a(1)", "10.5555/x#y"]
)
@pytest.mark.parametrize("layout", ["{}", "DOI\n{}\n", 'Year,DOI\n2020,"{}"', "See {} for more."])
def test_awkward_dois_stay_whole(doi, layout):
    assert read(layout.format(doi))[0] == [doi]


@pytest.mark.parametrize("doi", ["10.5555/a,b", "10.5555/a;b", "10.5555/a|b"])
@pytest.mark.parametrize("layout", ['Year,DOI\n2020,"{}"', 'DOI\n"{}"\n'])
def test_a_cell_under_the_header_is_one_doi(doi, layout):
    assert read(layout.format(doi))[0] == [doi]


def test_the_encoding_of_other_columns_does_not_matter():
    assert read("Titel;DOI\nÜber Flüsse;10.5555/a", "cp1252")[0] == ["10.5555/a"]


def test_unicode_text_from_a_spreadsheet():
    assert read("Titel\tDOI\r\nÜber Flüsse\t10.5555/a", "utf-16")[0] == ["10.5555/a"]


def test_lines_without_an_identifier_are_counted():
    assert read("Title,DOI\nRain,\n\nWind,10.5555/b\nSnow,pending") == (["10.5555/b"], [2, 5])


def test_a_list_may_hold_other_identifiers():
    dataset = "https://data.example/ckan/dataset/rain"
    assert read(f"W12\n{dataset}")[0] == ["W12", dataset]


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("Paper DOI,Data DOI\n10.5555/a,10.5555/b", "utf-8", "several columns"),
        ('Title,DOI\n"Rain,10.5555/a\nWind,10.5555/b', "utf-8", "quotation mark"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(text, encoding)


@pytest.mark.parametrize(
    ("text", "handle"),
    [
        ("https://doi.org/10.5555/dataset/A", RecordId("doi", "10.5555/dataset/a")),
        ("https://openalex.org/works/w12", RecordId("openalex", "W12")),
        ("https://a.example/de/dataset/rain?x=1", RecordId("ckan", "rain", "https://a.example")),
        ("https://b.example/x/vdataset/r/resource/1", RecordId("ckan", "r", "https://b.example/x")),
        ("https://openalex.org/A12", None),
        ("https://user:secret@a.example/dataset/rain", None),
    ],
)
def test_handles(text, handle):
    assert parse_record_id(text, ["https://a.example"]) == handle
