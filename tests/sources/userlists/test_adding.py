"""What `add` fetches for a list, and what it publishes from the list itself."""

import json

import pytest

import scholarcat
from tests.standins.records import crossref_work, openalex_work
from tests.support import shared

pytest_plugins = ["tests.standins.fixtures"]

OWN = {
    "dois.txt": "n20_7 n21.a n21.b 2021.03.04.000022 2021.03.04.000023 n22.survey.v2",
    "wos-plain.txt": "n33.a n33.b",
    "wos-tab.txt": "n33.a n33.b",
    "ovid.ris": "n34.a n34.b",
    "pubmed.ris": "n35.a n35.b",
    "scopus.ris": "n36.a n36.b",
    "embase.csv": "n37.a n37.b",
    "zotero.json": "n38.a n38.b n11",
    "dblp.bib": "978-1-5555-0043-6_29 n43.b",
}
WITHOUT_DOI = {"wos-plain.txt": 1, "wos-tab.txt": 1, "zotero.json": 2, "dblp.bib": 1}
THESIS = "@phdthesis{a, author={Okonde, Tomas}, title={Tables of tides}, year=2019}"


def hold(site, names):
    dois = {f"10.5555/{name}" for name in names.split()}
    site.crossref.hold(*(crossref_work(1, DOI=doi) for doi in dois))
    return dois


@pytest.mark.parametrize("name", OWN)
def test_only_the_entries_own_dois_are_fetched(site, name):
    own = hold(site, OWN[name])
    hold(site, "cited.1 cited.2 cited.3 cited.4 cited.5 n33.book")
    result = site.run("add", shared(f"cases/{name}"))
    assert site.held("crossref") == own
    assert "cited" not in str(site.crossref.requests)
    assert len(site.held("userlists")) == WITHOUT_DOI.get(name, 0)
    assert result.err.count("warning") == (name in WITHOUT_DOI)


def test_a_table_of_openalex_ids(site):
    numbers = (5555000391, 5555000392, 5555000393)
    site.openalex.hold(*map(openalex_work, numbers))
    hold(site, "cited.1")
    site.run("add", shared("cases/openalex-ids.csv"))
    assert site.held() == {f"W{number}" for number in numbers}


@pytest.mark.parametrize("command", ["add", "convert"])
@pytest.mark.parametrize(
    ("name", "message"),
    [("data.json", "a DCAT-US catalogue"), ("unixref.xml", "Crossref's XML.*add the DOI")],
)
def test_a_format_that_is_not_read_is_named(site, command, name, message):
    path = shared(f"cases/{name}")
    if command == "add":
        assert message.partition(".")[0] in site.run("add", path, status=2).err
        assert not site.crossref.requests
    else:
        with pytest.raises(scholarcat.InputError, match=message):
            scholarcat.convert(path, jobs=1)


def test_a_pasted_doi_is_added_and_explained(site):
    hold(site, "a_7")
    site.run("add", "10.5555/a_7/full")
    assert site.held() == {"10.5555/a_7"}
    for text in ("doi = {10.5555/a\\_7},", "10.5555/a_7/", "“10.5555/a_7#fig1”"):
        assert "Paper 1" in site.run("explain", text).out


def test_the_life_of_an_entry(site):
    site.run("add", site.write("a.bib", THESIS + "@misc{b, title={Stays}, year=2001}"))
    assert not site.crossref.requests
    site.run("build", "--jobs", 1)
    [work] = scholarcat.open(site.path).search("tides")
    iri = work.node.iri
    assert "userlists tablesoftides" in site.run("explain", iri).out

    fresh = {"type": "thesis", "title": "Tables of Tides", "abstract": "High and low."}
    fresh |= {"author": [{"family": "Okonde", "given": "T."}], "issued": {"raw": "2019"}}
    site.run("add", site.write("a.json", json.dumps([fresh])))
    assert len(site.held()) == 2

    site.run("remove", next(id for id in site.held() if id.startswith("tables")))
    assert len(site.held()) == 1
    site.run("add", site.write("a.bib", THESIS))
    assert len(site.held()) == 1
