"""A work's page, tags, embedded data and citations say what was printed on that work."""

import json

import pybtex.database
import pytest
import rispy
from selectolax.lexbor import LexborHTMLParser

from tests.pipeline.conversions import ORCIDS, converted, people, write_lines
from tests.web.servers import serving

JOURNAL = {"container-title": ["Tarn Letters"], "ISSN": ["0378-5955"]}
ISBN, SERIES_ISSN = "9783161484100", "0302-9743"
ADDRESS = "ada.lund@tarns.example"


def work(name, type="journal-article", **fields):
    return {
        "DOI": f"10.5555/{name}",
        "type": type,
        "title": [f"On {name}"],
        "author": people("Ada Lund"),
        "publisher": "Quay Press",
        "issued": {"date-parts": [[2021, 3, 4]]},
    } | {key.replace("_", "-"): value for key, value in fields.items()}


def chapter(name, *titles):
    return work(name, "book-chapter", container_title=titles, ISSN=[SERIES_ISSN], ISBN=[ISBN])


def indexed(name, number, *names, type="article", **location):
    """An OpenAlex work. Each name is that of a profile, and the one that is printed."""
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/{name}",
        "title": f"On {name}",
        "type": type,
        "publication_date": "2021-03-04",
        "authorships": [
            {
                "author": {"id": f"https://openalex.org/A{number}{at}", "display_name": profile},
                "raw_author_name": printed,
            }
            for at, (profile, printed) in enumerate(names)
        ],
        "primary_location": {"source": None} | location,
    }


def source(number, name, type):
    return {"id": f"https://openalex.org/S{number}", "display_name": name, "type": type}


def date(*parts):
    return {"date-parts": [parts]}


TITLES = {
    r"Uptake of $^{15}$N at $\alpha \leq 0.5$": r"Uptake of $^{15}$N at $\alpha \leq 0.5$",
    r"The space $$L_p $$ of 5% error": r"The space $L_p$ of 5\% error",
    "From $5 to $10": r"From \$5 to \$10",
    "CO<sub>2</sub> and <sup>3</sup>He": r"CO\textsubscript{2} and \textsuperscript{3}He",
    r"Read $\input{x}$": r"Read \$\textbackslash{}input\textbraceleft{}x\textbraceright{}\$",
    r"Open $x_{1$": r"Open x\textsubscript{1}",
}
SHARED_ID = [
    work("first", author=people(("Ada Lund", ORCIDS[0])), **JOURNAL),
    work("second", author=people(("A. Lund", ORCIDS[0])), **JOURNAL),
    work("third", author=people(("Ada Lund", ORCIDS[0])), **JOURNAL),
    work("stranger", author=people(("Kofi Oduya", ORCIDS[0])), **JOURNAL)
    | {"container-title": ["Tarn Gazette"]},
]
RECORDS = [
    *SHARED_ID,
    *(work(f"title{at}", title=[title]) for at, title in enumerate(TITLES)),
    work("numbered", article_number="e417", volume="12", **JOURNAL),
    work("paged", article_number="417", page="1-9", **JOURNAL),
    work("monthly", issued=date(2021, 9), **JOURNAL),
    work("early", volume="11", published_print=date(2022, 4), **JOURNAL),
    work("early-too", volume="11", journal_issue={"published-online": date(2022)}, **JOURNAL),
    work("scanned", volume="11", journal_issue={"published-online": date(2030)}, **JOURNAL),
    work(
        "names",
        author=[
            {"given": "Tomas", "family": "Okonde", "suffix": "Jr."},
            {"given": "K.", "family": "Berg, III"},
            {"given": "Anouk", "family": "Weel", "non-dropping-particle": "van der"},
            {"given": "Luc", "family": "Marsanne", "dropping-particle": "de"},
            {"name": "Tarn Labs, Inc., Orvane"},
            {"family": "MARROW, ILSE S."},
        ],
    ),
    indexed(
        "profiles",
        1,
        ("Mira J. Velten", "Velten, Mira"),
        ("Kofi Oduya", "Oduya KB"),
        ("Ilse Marrow", "I. Berg Marrow"),
        raw_source_name="Fenland Notes",
    ),
    indexed(
        "platform",
        2,
        type="book-chapter",
        source=source(2, "Quay Press eBooks", "ebook platform"),
        raw_source_name="Small Lakes",
    ),
    indexed("defended", 3, type="dissertation", raw_source_name="University of Orvane"),
    work("posted", "posted-content", subtype="preprint", institution=[{"name": "tarnRxiv"}]),
    indexed("posted", 4, source=source(4, "tarnRxiv (Quay Press)", "repository")),
    work("grouped", "posted-content", subtype="preprint", group_title="TarnArXiv"),
    work(
        "thesis",
        "dissertation",
        issued=date(None),
        approved=date(2019, 6, 14),
        institution=[{"name": "University of Orvane", "place": ["Orvane"]}],
    ),
    work("report", "report", institution=[{"name": "Tarn Laboratory"}]),
    work("edited", "edited-book", author=[], editor=people("Ilse Marrow"), ISBN=[ISBN]),
    work("book", "monograph", container_title=["Tarn Series"], ISSN=[SERIES_ISSN], ISBN=[ISBN]),
    chapter("chapter", "Tarn Series", "Small Lakes"),
    chapter("backwards", "Sources and Remedies", "Small Lakes", "Tarn Series"),
    chapter("forwards", "Tarn Series", "Small Lakes", "Sources and Remedies"),
]


class Cited:
    """One work, as other programs read it."""

    def __init__(self, server, name):
        def text(format):
            return server.get(f"doi/10.5555/{name}", format=format).raise_for_status().text

        [self.entry] = pybtex.database.parse_string(text("bibtex"), "bibtex").entries.values()
        self.bibtex = self.entry.fields
        self.ris_lines = text("ris").splitlines()
        [self.ris] = rispy.loads(text("ris"))
        [self.csl] = json.loads(text("csl"))
        self.page = LexborHTMLParser(text("html"))
        self.embedded = json.loads(self.page.css_first("[type='application/ld+json']").text())
        self.description = self.page.css_first("[name=description]").attributes["content"]

    def tags(self, name):
        return [one.attributes["content"] for one in self.page.css(f"[name=citation_{name}]")]

    @property
    def bibtex_authors(self):
        return list(map(str, self.entry.persons["author"]))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    records = write_lines(tmp_path_factory.mktemp("printed") / "records.jsonl", RECORDS)
    with serving(records, "--workers", 1, "--jobs", 1) as server:
        yield server


@pytest.fixture
def cited(server):
    return lambda name: Cited(server, name)


def test_names_and_titles_are_those_of_the_work_and_link_to_the_shared_nodes(cited):
    one = cited("stranger")
    assert one.bibtex_authors == one.ris["authors"] == one.tags("author") == ["Oduya, Kofi"]
    assert one.csl["author"] == [{"family": "Oduya", "given": "Kofi"}]
    assert one.embedded["author"][0]["name"] == "Kofi Oduya"
    assert one.bibtex["journal"] == one.ris["secondary_title"] == "Tarn Gazette"
    assert one.csl["container-title"] == one.embedded["isPartOf"]["name"] == "Tarn Gazette"
    assert one.tags("journal_title") == ["Tarn Gazette"]
    assert one.description.startswith("Kofi Oduya (2021). On stranger. Tarn Gazette.")
    assert "abstract" not in one.csl
    links = {link.text(): link.attributes["href"] for link in one.page.css("article a")}
    assert links["Kofi Oduya"].endswith(ORCIDS[0].rpartition("/")[2])
    assert links["Tarn Gazette"].endswith("venue/issn/0378-5955")
    assert cited("second").bibtex_authors == ["Lund, A."]


def test_a_list_of_works_has_the_printed_names_too(server):
    [card] = LexborHTMLParser(server.get("search", "text/html", q="stranger").text).css(".cards li")
    assert "Kofi Oduya" in card.text() and "Tarn Gazette" in card.text()


def test_one_orcid_id_under_unrelated_names_is_a_finding():
    [finding] = converted(*SHARED_ID).found("doubtful-orcid")
    assert (finding.record, finding.value) == ("10.5555/stranger", ORCIDS[0])


def test_suffixes_particles_and_corporate_names(cited):
    one = cited("names")
    assert one.bibtex_authors == [
        "Okonde, Jr., Tomas",
        "Berg, III, K.",
        "van der Weel, Anouk",
        "de Marsanne, Luc",
        "{Tarn Labs, Inc., Orvane}",
        "MARROW, ILSE S.",
    ]
    assert one.ris["authors"] == [
        "Okonde, Tomas, Jr.",
        "Berg, K., III",
        "van der Weel, Anouk",
        "Marsanne, Luc de",
        "Tarn Labs - Inc. - Orvane,",
        "MARROW, ILSE S.",
    ]
    assert one.tags("author") == [name.rstrip(",") for name in one.ris["authors"]]
    assert one.csl["author"][0] == {"family": "Okonde", "given": "Tomas", "suffix": "Jr."}
    assert one.csl["author"][4] == {"literal": "Tarn Labs, Inc., Orvane"}
    names = [author["name"] for author in one.embedded["author"]]
    assert names[2:4] == ["Anouk van der Weel", "Luc de Marsanne"]


def test_initials_are_no_placeholder_and_et_al_is_no_author():
    result = converted(work("one", author=people("N.A. Lund", "et al.")))
    assert result.names("https://doi.org/10.5555/one") == ["N.A. Lund"]


def test_openalex_gives_the_printed_names_and_they_are_split_only_where_they_show_how(cited):
    one = cited("profiles")
    assert one.entry.key.startswith("velten2021-")
    assert one.bibtex_authors[:2] == ["Velten, Mira", "Oduya, KB"]
    assert one.csl["author"] == [
        {"family": "Velten", "given": "Mira"},
        {"family": "Oduya", "given": "KB"},
        {"literal": "I. Berg Marrow"},
    ]
    assert one.csl["container-title"] == "Fenland Notes"
    assert cited("platform").bibtex["booktitle"] == "Small Lakes"


def test_an_article_number_stands_in_for_pages(cited):
    one, paged = cited("numbered"), cited("paged")
    assert one.bibtex["pages"] == one.ris["start_page"] == one.csl["page"] == "e417"
    assert one.tags("firstpage") == ["e417"]
    assert "Tarn Letters, 12, e417." in one.description
    assert "abstract" not in one.csl
    assert (paged.bibtex["pages"], paged.csl["page"]) == ("1--9", "1-9")
    assert paged.bibtex["eid"] == paged.ris["custom7"] == paged.csl["number"] == "417"


@pytest.mark.parametrize(
    ("name", "year"), [("early", 2022), ("early-too", 2022), ("scanned", 2021)]
)
def test_a_citation_has_the_year_of_its_issue(cited, name, year):
    one = cited(name)
    assert one.bibtex["year"] == one.ris["year"] == one.tags("publication_date")[0][:4] == str(year)
    assert one.csl["issued"]["date-parts"][0][0] == year
    assert f"({year})" in one.description and "abstract" not in one.csl
    assert one.embedded["datePublished"] == "2021-03-04"


def test_the_tag_has_a_whole_date_or_a_year(cited):
    assert cited("monthly").tags("publication_date") == ["2021"]
    assert cited("first").tags("publication_date") == ["2021/03/04"]


@pytest.mark.parametrize(("at", "expected"), list(enumerate(TITLES.values())))
def test_bibtex_keeps_formulas_and_escapes_all_else(cited, at, expected):
    assert cited(f"title{at}").bibtex["title"] == f"{{{expected}}}"


@pytest.mark.parametrize(("name", "host"), [("posted", "tarnRxiv"), ("grouped", "TarnArXiv")])
def test_a_preprint_names_its_server(cited, name, host):
    one = cited(name)
    assert one.bibtex["howpublished"] == one.ris["secondary_title"] == host
    assert one.csl["container-title"] == host and host in one.description


@pytest.mark.parametrize(("name", "year"), [("thesis", "2019"), ("defended", "2021")])
def test_a_thesis_names_its_university_and_year(cited, name, year):
    one, school = cited(name), "University of Orvane"
    assert one.bibtex["school"] == one.ris["publisher"] == one.csl["publisher"] == school
    assert one.tags("dissertation_institution") == [school]
    assert one.bibtex["year"] == one.ris["year"] == one.tags("publication_date")[0][:4] == year
    assert school in one.description and "abstract" not in one.csl


def test_a_report_names_its_institution(cited):
    one = cited("report")
    assert [one.bibtex["institution"]] == one.tags("technical_report_institution")
    assert (one.bibtex["institution"], one.csl["publisher"]) == ("Tarn Laboratory", "Quay Press")


@pytest.mark.parametrize("name", ["edited", "book", "chapter"])
def test_a_book_and_its_chapters_have_its_isbn(cited, name):
    one = cited(name)
    assert one.bibtex["isbn"] == one.ris["issn"] == one.csl["ISBN"] == ISBN
    assert one.tags("isbn") == [ISBN]


def test_the_editor_of_a_book_is_not_that_of_a_series(cited):
    assert "A3  - Marrow, Ilse" in cited("edited").ris_lines


@pytest.mark.parametrize("name", ["chapter", "backwards", "forwards"])
def test_a_chapter_names_its_book_and_the_series(cited, name):
    one = cited(name)
    assert one.bibtex["booktitle"] == one.ris["secondary_title"] == "Small Lakes"
    assert one.bibtex["series"] == one.ris["tertiary_title"] == "Tarn Series"
    assert one.csl["container-title"] == "Small Lakes"
    assert one.csl["collection-title"] == "Tarn Series"


def test_a_third_container_title_is_the_subtitle_of_the_book():
    result = converted(chapter("one", "Sources and Remedies", "Small Lakes", "Tarn Series"))
    subtitle = result.value("https://doi.org/10.5555/one", "dct:isPartOf", "fabio:hasSubtitle")
    assert subtitle == "Sources and Remedies"


def test_a_book_is_in_a_series_and_in_no_container(cited):
    one = cited("book")
    assert one.bibtex["series"] == one.csl["collection-title"] == "Tarn Series"
    assert "container-title" not in one.csl


@pytest.mark.parametrize(
    "record",
    [
        work("a", author=[{"name": f"Tarn Centre, Orvane. Email: {ADDRESS}"}]),
        work("a", author=[{"given": "Ada", "family": f"Lund ({ADDRESS})"}]),
        work("a", author=[{"given": ADDRESS, "family": "Lund"}, {"family": ADDRESS}]),
        work("a", author=[{"family": f"Tarn Institute {ADDRESS}"}]),
        work("a", publisher=f"Quay Press <{ADDRESS}>", funder=[{"name": ADDRESS}]),
        work("a", "dissertation", institution=[{"name": f"Orvane {ADDRESS}"}]),
        indexed("a", 1, (f"Ada Lund {ADDRESS}", f"A. Lund, {ADDRESS}"), (ADDRESS, ADDRESS)),
    ],
)
def test_no_name_holds_an_email_address(record):
    result = converted(record)
    assert result.listed
    assert "tarns" not in result.graph.serialize(format="nt")
    assert ADDRESS not in str(result.findings)
