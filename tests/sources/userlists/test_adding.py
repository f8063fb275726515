"""What `add` fetches for a list, and what it publishes from the list itself."""

import pytest
from rdflib import DCAT, OWL, PROV, RDF, RDFS, URIRef

import scholarcat
from scholarcat.exports.citations import bibtex, csl, ris
from scholarcat.pipeline.options import Options
from scholarcat.release.write.assembly import temporary_release
from tests.standins.datacite import resource
from tests.standins.records import crossref_work, openalex_work
from tests.support import run, shared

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
ARTICLE = THESIS.replace("phdthesis{a,", "article{a, journal={Fen Notes}, volume=%d,")
OTHER = "@misc{b, title={Stays}, year=2001}"
REGISTERED = crossref_work(
    1,
    title=["Tables of tides"],
    author=[{"family": "Okonde"}],
    issued={"date-parts": [[2019]]},
    **{"container-title": ["Fen Notes"]},
)
WORK, VOLUME = DCAT.Dataset, URIRef("http://prismstandard.org/namespaces/basic/2.0/volume")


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


def test_the_version_of_software_in_csl_json_reaches_the_exports():
    with temporary_release([shared("cases/datacite-csl.json")], Options(jobs=1)) as (release, _):
        work = release.views.work("https://doi.org/10.5555/n12")
    assert all("1.4.0" in export(work) for export in (bibtex, ris, csl))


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


def published(site):
    """Each work's IRI, with its volume."""
    site.run("build", "--jobs", 1)
    graph = scholarcat.open(site.path).graph()
    return {str(one): str(graph.value(one, VOLUME, default="")) for one in graph[: RDF.type : WORK]}


def add(site, entries, *options):
    return site.run("add", site.write("list.bib", entries + OTHER), *options).err


def test_an_iri_outlasts_a_fresh_export_in_another_format_and_with_a_slip_mended(site):
    add(site, ARTICLE % 12)
    assert not site.crossref.requests
    before = published(site)
    [iri] = (one for one in before if before[one])
    assert "userlists: volume" in site.run("explain", iri).out

    fresh = "Title;Authors;Year;Journal;Volume\nTABLES OF TIDES.;Okonde T.;2019;Fen Notes;13"
    assert "1 changed" in site.run("add", site.write("list.csv", fresh)).err
    assert published(site) == before | {iri: "13"}


@pytest.mark.parametrize(
    "second", [THESIS, ARTICLE.replace("Fen", "Bog") % 3, ARTICLE % 12 + ARTICLE % 13]
)
def test_another_work_of_the_same_citation_replaces_nothing(site, second):
    add(site, ARTICLE % 12)
    add(site, second)
    assert len(site.held()) == 3


def test_a_removed_entry_stays_out_of_a_fresh_export_until_it_is_restored(site):
    add(site, ARTICLE % 12)
    before = published(site)
    site.run("remove", next(one for one in before if before[one]))
    for volume in (12, 13):
        assert "--restore" in add(site, ARTICLE % volume)
    assert len(site.held()) == 1
    add(site, ARTICLE % 12, "--restore")
    assert published(site) == before


@pytest.mark.parametrize("is_registered", [False, True])
def test_a_purge_erases_an_entry_also_where_it_has_joined_a_work(site, is_registered):
    add(site, ARTICLE % 12)
    add(site, ARTICLE % 13)
    if is_registered:
        site.run("add", site.write("work.jsonl", [REGISTERED]))
    works = published(site)
    assert len(works) == 2
    site.run("remove", "--purge", next(one for one in works if works[one]))
    add(site, ARTICLE % 14)
    assert list(published(site).values()) == [""]
    with site.ledger() as ledger:
        assert ledger.count_versions() == 1
    files = (one for one in site.path.rglob("*") if one.is_file())
    assert [one for one in files if b"oftides" in one.read_bytes().replace(b" ", b"")] == []


@pytest.mark.parametrize("is_registered", [False, True])
def test_a_hidden_work_is_not_published_from_its_entry(site, is_registered):
    add(site, ARTICLE % 12)
    if is_registered:
        site.run("add", site.write("work.jsonl", [REGISTERED]))
    works = published(site)
    iri = next(one for one in works if works[one])
    (site.path / "corrections.toml").write_text(f'[[hide]]\nid = "{iri}"')
    add(site, ARTICLE % 13)
    assert list(published(site).values()) == [""]


def test_an_entry_is_credited_to_the_name_of_its_file(site):
    add(site, THESIS)
    [iri, _] = published(site)
    graph = scholarcat.open(site.path).graph()
    records = graph[: PROV.wasAttributedTo :]
    assert {str(graph.value(one, RDFS.label)) for one, _source in records} == {"list.bib"}
    assert site.path.parent.name not in graph.serialize(format="nt")
    assert "list.bib" in site.run("explain", iri).out


def with_doi(entry, doi=REGISTERED["DOI"]):
    return entry.replace("year=", f"doi={{{doi}}}, year=")


def test_an_entry_whose_doi_no_service_knows_is_published_until_one_does(site):
    iri = f"https://doi.org/{REGISTERED['DOI']}"
    assert "no service knows" in add(site, with_doi(ARTICLE % 12, "10.5555/slip"))
    add(site, with_doi(ARTICLE % 12))
    assert [one for one, volume in published(site).items() if volume] == [iri]
    site.crossref.hold(REGISTERED | {"volume": "21"})
    site.configure(follow_links=True)
    site.run("harvest", "--full")
    assert published(site)[iri] == "21"
    site.run("remove", "--purge", iri)
    add(site, with_doi(ARTICLE % 12))
    with site.ledger() as ledger:
        assert ledger.count_versions() == 1


def test_a_list_does_not_stand_in_for_a_doi_that_is_hidden_or_has_no_entry(site):
    hidden = resource(1, state="registered")
    site.run("add", site.write("hidden.jsonl", [hidden]))
    entries = with_doi(THESIS, hidden["id"]) + "@misc{c, doi={10.5555/bare}}"
    assert site.run("add", site.write("list.bib", entries), status=1).err.count("not found") == 2
    assert not site.held("userlists")


KEYED = "Title,Authors,Year,Volume,EID\n%s,Okonde T.,%d,12,2-s2.0-85100000001"
MENDED = {
    "title": (ARTICLE.replace("tides", "tidse") % 12 + OTHER, ARTICLE % 12 + OTHER),
    "author": (ARTICLE.replace("Okonde", "Okonda") % 12 + OTHER, ARTICLE % 12 + OTHER),
    "year": (ARTICLE.replace("2019", "2018") % 12 + OTHER, ARTICLE % 12 + OTHER),
    "key": (KEYED % ("Working title", 2015), KEYED % ("Tables of tides", 2019)),
    "DOI": (ARTICLE.replace("tides", "tidse") % 12 + OTHER, with_doi(ARTICLE % 12) + OTHER),
}


@pytest.mark.parametrize("slip", MENDED)
def test_a_mended_entry_answers_to_its_old_iri(site, slip):
    site.crossref.hold(REGISTERED | {"title": ["Tide tables"]})
    site.run("add", site.write("2023.txt", MENDED[slip][0]))
    before = published(site)
    for _ in range(2):
        site.run("add", site.write("2024.txt", MENDED[slip][1]))
    after = published(site)
    [old], [new] = before.keys() - after, after.keys() - before
    assert (URIRef(new), OWL.sameAs, URIRef(old)) in scholarcat.open(site.path).graph()
    (site.path / "corrections.toml").write_text(f'[[hide]]\nid = "{old}"')
    assert published(site).keys() == after.keys() - {new}
    site.run("remove", "--purge", old)
    for export in MENDED[slip]:
        assert "--restore" in site.run("add", site.write("2025.txt", export)).err
    with site.ledger() as ledger:
        assert ledger.value("SELECT count(*) FROM records") == len(after) - 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (THESIS.replace("tides", "tides I") + OTHER, THESIS.replace("tides", "tides II") + OTHER),
        (THESIS + OTHER, THESIS.replace("2019", "2021") + OTHER),
        (THESIS + OTHER, THESIS + THESIS.replace("tides", "rides")),
        (THESIS + OTHER, THESIS.replace("tides", "rides")),
    ],
    ids=["next part", "another year", "both listed", "another list"],
)
def test_a_similar_entry_replaces_nothing(site, first, second):
    for export in (first, second):
        site.run("add", site.write("list.bib", export))
    assert len(site.held()) == 3


@pytest.mark.parametrize(
    ("fields", "is_fetched"),
    [
        ("eprint={2101.00001}, archivePrefix={arXiv}", True),
        ("journal={arXiv preprint arXiv:2101.00001}", True),
        ("note={DOI: 10.48550/arXiv.2101.00001}", True),
        ("journal={Fen Notes}, url={https://arxiv.org/abs/2101.00001}", False),
    ],
)
def test_a_preprint_is_fetched_by_its_arxiv_id(site, fields, is_fetched):
    add(site, f"@article{{a, title={{Tides}}, year=2021, {fields}}}")
    assert ("2101.00001" in str(site.datacite.requests)) == is_fetched


def test_convert_names_a_mistyped_heading_at_once(tmp_path):
    (path := tmp_path / "list.csv").write_text("Title;Athors;Year\nGout of carp;A. Lund;2021")
    assert "“Athors” (is it “Authors”?)" in run("convert", path, "--jobs", "1").stderr
