"""The spellings that each cleaner accepts, and those that it refuses."""

import pytest

from scholarcat.values import dates, formats, geometry, identifiers, languages, tables, urls
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.licences import clean_licence_url

BY_NC = "https://creativecommons.org/licenses/by-nc/4.0/"
SAME = [
    (identifiers.clean_doi, "10.5555/ab<c", [" 10.5555/AB<c", "doi: 10.5555/ab<c"]),
    (identifiers.clean_doi, "10.5555/ab<c", ["http://dx.doi.org/10.5555%2Fab%3Cc"]),
    (
        identifiers.clean_cited_doi_iri,
        "https://doi.org/10.5555/1%3Ca%3E2",
        ["10.5555/1<A>2", "10.5555/1&lt;A&gt;2", "10.5555/1%3CA%3E2"],
    ),
    (
        identifiers.clean_orcid,
        "https://orcid.org/0000-0002-1825-0097",
        ["http://orcid.org/0000-0002-1825-0097", "0000‐0002‐1825‐0097"],
    ),
    (
        identifiers.clean_ror,
        "https://ror.org/036x5ad56",
        ["036X5AD56", "https://ror.org/https://ror.org/036x5ad56"],
    ),
    (identifiers.clean_issn, "0302-9743", ["0302–9743", "http://id.crossref.org/issn/0302-9743"]),
    (identifiers.clean_isbn, "9780306406157", ["http://id.crossref.org/isbn/0-306-40615-2"]),
    (dates.clean_date, "2015-01-23", ["23/01/2015", "01/23/2015", "2015-01-23 00:00:00"]),
    (dates.clean_date, "2020-09-15", ["15 Sept. 2020", "2020 Sep 15", "September 15th, 2020"]),
    (dates.clean_date, "2020-09", ["SEPT 2020", "2020 September", "2020-Sep"]),
    (dates.clean_date, "2019-12-19", ["Date changed  jeu, 19/12/2019 - 03:00", "19th Dec 2019"]),
    (dates.clean_date, "2019", [2019, 2019.0, '"2019"']),
    (dates.clean_date_parts, "2019-04", [[[2019, 4]], [["2019", "04", None]], [[2019.0, 4.0]]]),
    (
        dates.clean_timestamp,
        "2016-01-19T23:00:00Z",
        ["2016-01-20T00:00:00+01:00", "2016-01-19 23:00:00", "2016-01-19T23:00:00.000Z"],
    ),
    (
        urls.clean_url,
        "https://a.example/é?f%5B0%5D=1&b=%25",
        ["HTTPS://a.example/é?f[0]=1&b=% ", "https://a.example/é?f[0]=1&amp;b=%25"],
    ),
    (
        urls.find_emails,
        ("mailto:ada@lake.example",),
        ["Ada <ada@lake.example>", "mailto:%61da@lake.example"],
    ),
    (languages.clean_language, "deu", ["de", "ger", "German", "de_CH", f"{tables.EU}language/DEU"]),
    (formats.clean_media_type, "text/csv", ['"text/csv"', "application/csv", ".CSV"]),
    (formats.clean_size, 42, ["42", "42 octets", 42.0]),
    (formats.clean_checksum, ("md5", "ab" * 16), ["AB" * 16, f"md5:{'ab' * 16}"]),
    (tables.clean_frequency, "WEEKLY", ["R/P1W", "Wekelijks", f"{tables.EU}frequency/WEEKLY"]),
    (
        clean_licence_url,
        BY_NC,
        [
            "http://creativecommons.org/licenses/by-nc/4.0/legalcode",
            "https://creativecommons.org/licenses/by-nc/4.0/de/",
            "CC-BY-NC-4.0",
            "cc-by-nc-4-fi",
            "Creative Commons Attribution-NonCommercial 4.0 International License",
            "https://spdx.org/licenses/CC-BY-NC-4.0.html",
            "http://dcat-ap.de/def/licenses/cc-by-nc/4.0",
            f"{tables.EU}licence/CC_BYNC_4_0",
        ],
    ),
    (clean_licence_url, f"{tables.EU}licence/CC_BY", ["cc-by", "Creative Commons Attribution"]),
    (
        clean_licence_url,
        "https://opendatacommons.org/licenses/odbl/1-0/",
        ["odc-odbl", "ODbL-1.0", "ODbL", "http://opendatacommons.org/licenses/odbl/1.0/"],
    ),
]
REFUSED = [
    (
        identifiers.clean_doi,
        ["10.111/maq.12275", "10.1021/nl404115\xa0g", "10.5555/", ["10.5555/a"]],
    ),
    (identifiers.clean_orcid, ["E-9544-2012", "000-0002-3765-0045"]),
    (identifiers.clean_issn, ["1234-5678", "0000-0000"]),
    (dates.clean_date, ["09/05/2014", "41838", "2019-02-30", "2011–12 financial year", True]),
    (
        urls.clean_url,
        ["MS", "www.a.example", "http:// http://a.example"],
    ),
    (urls.clean_url, ["javascript://a.example/%0Aalert(1)", "file://host/a", "http://"]),
    (urls.find_emails, ["ada(at)lake.example"]),
    (languages.clean_language, ["qq", "Elvish"]),
    (formats.clean_media_type, ["example/rdf+xml", "application/x-tar"]),
    (formats.clean_size, [-1, "1.5"]),
    (formats.clean_checksum, [f"{'ab' * 16}-55", f"sha1:{'ab' * 16}"]),
    (tables.clean_frequency, ["P35D"]),
    (geometry.clean_geometry, [{"type": "Point", "coordinates": [2600000, 1200000]}, {"type": 1}]),
]


@pytest.mark.parametrize(("cleaner", "expected", "spellings"), SAME)
def test_spellings_of_one_value(cleaner, expected, spellings):
    assert [cleaner(raw) for raw in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(("cleaner", "raw"), [(c, raw) for c, many in REFUSED for raw in many])
def test_what_cannot_be_used_is_refused(cleaner, raw):
    with pytest.raises(BadValueError):
        cleaner(raw)


def test_dois_are_found_in_running_text():
    text = "(doi:10.5555/A(1)b). [https://doi.org/10.5555/c](https://doi.org/10.5555/c), 10.5/d"
    found = {iri.removeprefix(identifiers.DOI) for iri in identifiers.find_doi_iris(text)}
    assert found == {"10.5555/a(1)b", "10.5555/c"}
