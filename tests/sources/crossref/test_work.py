import pytest

from scholarcat.model.resource import Event, Identifier, Link
from tests.sources.samples import crossref, mapped, names, real, remarks, resource

DOI = "https://doi.org/"
SEVERAL_TITLES = "10.1007/s00120-007-1345-2"
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


def work(doi):
    return resource(real("crossref", doi))


@pytest.mark.parametrize(
    ("doi", "field", "expected"),
    [
        ("10.1016/j.aim.2016.01.009", "issued", "2016-04"),
        ("10.1007/978-3-031-57789-5_4", "issued", "2024"),
        ("10.14264/uql.2020.791", "issued", "2020-05-25"),
        ("10.14264/uql.2020.791", "kind", "Thesis"),
        ("10.1101/2020.12.01.406702", "kind", "Preprint"),
        ("10.53731/rceh7pn-tzg61kj-7zv63", "kind", "Expression"),
        ("10.2210/pdb4hhb/pdb", "kind", "DataFile"),
        ("10.1111/cep.1979.6.issue-5", "titles", ()),
        ("10.1371/journal.pmed.0030277.g001", "titles", ()),
        ("10.24911/jbcgenetics/", "ids", (f"{DOI}10.24911/jbcgenetics/",)),
        (
            "10.5424/http://dx.doi.org/10.5424/sjar/20110903-330-10",
            "doi",
            "10.5424/http://dx.doi.org/10.5424/sjar/20110903-330-10",
        ),
    ],
)
def test_quirks_of_real_works(doi, field, expected):
    assert getattr(work(doi), field) == expected


@pytest.mark.parametrize(
    ("doi", "code"),
    [
        ("10.7600/jspfsm.56.60", "original-title"),
        ("10.2337/dc22-1960", "contested-id"),
        ("10.50505/200509221618", "bad-value"),
        ("10.1080/09500340.2018.1459915", "bad-value"),
        ("10.1080/01459740.2016.1276904", "bad-value"),
        ("10.2165/00128415-200711580-00046", "nameless"),
    ],
)
def test_faults_of_real_works_are_reported(doi, code):
    assert code in dict(remarks(real("crossref", doi)))


def test_shapes_that_changed_over_the_years():
    assert len(work("10.21236/ada444478").organisations) == 1
    assert work("10.1038/jid.2009.293").venue.name == "Journal of Investigative Dermatology"
    assert work("10.1007/bf00293751").withheld.code == "placeholder"
    assert resource(crossref(ISSN=["0302-9743"] * 2)).venue.issns == ("0302-9743",)
    assert {len(isbn) for isbn in work("10.1007/11569510_16").book.isbns} == {13}
    assert real("crossref", SEVERAL_TITLES)["title"][1] in work(SEVERAL_TITLES).other_titles
    roles = [one.role for one in work("10.1371/journal.pgen.1010367").contributions]
    assert roles.count("author") == 166
    assert {one.role for one in work("10.7554/elife.04601.029").contributions} == {"editor"}


def test_no_contributor_with_any_name_is_lost():
    listed = [
        {"given": "Bin Peng"},
        {"given": "Ada", "family": "Null", "suffix": "Jr."},
        {"sequence": "additional"},
        {"family": "Lakes Study Group"},
        {"name": "et al."},
    ]
    record = crossref(author=listed)
    assert names(record) == ["Bin Peng", "Ada Null Jr.", "Lakes Study Group"]
    assert [one.agent.is_person for one in resource(record).contributions] == [True, True, False]
    assert ("nameless", "author[2]") in remarks(record)


def test_affiliations_and_funders_without_a_name_keep_their_ids():
    ror = {"id": [{"id": "https://ror.org/036x5ad56", "id-type": "ROR"}]}
    found = resource(
        crossref(
            author=[{"family": "Lund", "affiliation": [ror]}],
            funder=[{"DOI": "10.13039/1", "award": ["A", "B"]}, {"name": "Lake Trust"}],
        )
    )
    assert found.contributions[0].affiliations[0].ids == ("https://ror.org/036x5ad56",)
    assert found.funding[0].funder.ids == (f"{DOI}10.13039/1",)
    assert [one.award for one in found.funding] == ["A", "B", None]


def test_a_reference_without_a_usable_doi_is_kept_as_text():
    references = [
        {"DOI": "10.5555/B", "unstructured": "Not needed"},
        {"DOI": "10.5/c", "unstructured": "Lund, Tides"},
        {"author": "Berg", "year": "2001", "journal-title": "Ice"},
    ]
    found = resource(crossref(reference=references))
    assert found.links == (Link("cites", f"{DOI}10.5555/b"),)
    assert found.text_references == ("Lund, Tides", "Berg, 2001, Ice")


def test_relations_and_updates():
    relation = {
        "cites": [],
        "has-preprint": [{"id-type": "arxiv", "id": "arXiv:1802.02326"}],
        "is-part-of": [{"id-type": "issn", "id": "0302-9743"}],
        "new_version": [{"id-type": "doi", "id": "10.5555/v2"}],
    }
    notice = [{"type": "retraction", "DOI": "10.5555/n"}]
    found = resource(crossref(relation=relation, updated_by=notice))
    assert found.links == (
        Link("previous-version", "https://arxiv.org/abs/1802.02326"),
        Link("part-of", "/venue/issn/0302-9743"),
        Link("related", f"{DOI}10.5555/v2"),
        Link("retracted-by", f"{DOI}10.5555/n"),
    )
    assert found.retracted
    assert not resource(crossref(update_to=notice)).retracted


@pytest.mark.parametrize(
    ("page", "first", "last"),
    [
        ("12–19", "12", "19"),
        ("e41", "e41", None),
        ("3-1-3-22", "3-1", "3-22"),
        ("ENEURO.0197-18.2018", None, None),
        ("1-4, 9", None, None),
    ],
)
def test_pages(page, first, last):
    found = resource(crossref(page=page))
    assert (found.first_page, found.last_page, found.page_range) == (first, last, page)


@pytest.mark.parametrize(
    ("series", "book"),
    [
        ("Lecture Notes in Ice", "Floes"),
        ("AIP Conference Proceedings", "Sixth Conference on Ice"),
        ("Ice Science", "Floes: Ice Science, Volume 7"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_series_is_told_from_the_book(series, book, step):
    found = resource(crossref(type="book-chapter", container_title=[series, book][::step]))
    assert (found.venue.name, found.book.name) == (series, book)


def test_a_book_has_its_own_isbn_and_no_edition_0():
    found = resource(crossref(type="book", ISBN=["0-306-40615-2"], edition_number="0"))
    assert Identifier("isbn", "9780306406157") in found.identifiers
    assert (found.venue, found.edition) == (None, None)


def test_a_conference():
    event = {"name": "Ice 2024", "location": "Oslo", "start": {"date-parts": [[2024, 3, 25]]}}
    assert resource(crossref(event=event)).event == Event("Ice 2024", None, "Oslo", "2024-03-25")


def test_full_texts_have_a_format_and_a_manuscript_its_own_licence():
    links = [
        {"URL": "https://a.example/1", "content-type": "application/pdf", "content-version": "am"},
        {"URL": "https://a.example/2", "intended-application": "similarity-checking"},
        {"URL": "https://a.example/3", "content-type": "unspecified"},
    ]
    found = resource(crossref(link=links, license=[{"URL": CC_BY, "content-version": "am"}]))
    manuscript, other = found.files
    assert (manuscript.format, manuscript.licence.ids, found.licence) == ("PDF", (CC_BY,), None)
    assert (other.access_url, other.download_url) == ("https://a.example/3", None)


def test_a_licence_after_an_embargo_is_not_published_before_it_starts():
    offer = {"URL": CC_BY, "content-version": "vor", "start": {"date-parts": [[2030, 1, 1]]}}
    record = crossref(license=[offer], indexed={"date-time": "2026-01-01T00:00:00Z"})
    assert resource(record).licence is None
    assert remarks(record) == [("future-licence", "license[0].URL")]


def test_a_grant():
    project = {
        "project-title": [{"title": "Thin ice"}],
        "lead-investigator": [{"given": "Ada", "family": "Lund"}],
        "funding": [{"funder": {"name": "Lake Trust"}}],
    }
    found = resource({"DOI": "10.5555/g", "type": "grant", "award": "G1", "project": [project]})
    assert (found.kind, found.titles[0].value, found.funding[0].award) == (
        "Grant",
        "Thin ice",
        "G1",
    )
    assert found.contributions[0].agent.name == "Ada Lund"


def test_stand_ins_and_records_without_a_doi_are_not_published():
    deleted = crossref(container_title=["CrossRef Listing of Deleted DOIs"])
    assert resource(deleted).withheld.code == "placeholder"
    assert mapped(crossref(DOI="none")).code == "no-identifier"
