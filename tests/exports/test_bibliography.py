import re
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from scholarcat.base.errors import InputError
from scholarcat.exports.bibliography import (
    StyleError,
    as_text,
    by_year,
    named_style,
    own_style,
    reference,
)
from scholarcat.exports.citations import bibtex, csl_item, ris
from scholarcat.workspace.switching import required_release
from tests.support import program
from tests.web.pages.records import MARKUP

OWN_STYLE = """<style xmlns="http://purl.org/net/xbiblio/csl" version="1.0" class="in-text">
<info><title>Ours</title></info><citation><layout><text variable="title"/></layout></citation>
<bibliography><layout><text variable="title" prefix="On: "/></layout></bibliography></style>"""


@pytest.fixture(scope="module")
def works(shelf):
    program("pandoc")
    release = required_release(shelf)
    return {iri.rpartition("/")[2]: release.views.work(iri) for iri in release.member_iris()}


def formatted(style, *works):
    return as_text(list(map(reference, works)), style).decode().strip()


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("software", ("software", "COMP", "software")),
        ("dataset", ("dataset", "DATA", "dataset")),
        ("presentation", ("misc", "SLIDE", "speech")),
        ("poster", ("misc", "SLIDE", "speech")),
        ("image", ("misc", "FIGURE", "graphic")),
        ("audiovisual", ("misc", "VIDEO", "motion_picture")),
        ("thesis", ("mastersthesis", "THES", "thesis")),
    ],
)
def test_each_type_of_work_has_its_type_of_entry(works, name, types):
    work = works[name]
    found = re.match(r"@(\w+)", bibtex(work))[1], ris(work).split()[2], csl_item(work)["type"]
    assert found == types


def test_apa_is_as_pandoc_has_it_and_needs_no_pandoc(works, monkeypatch):
    listed, style = list(works.values()), named_style("apa")
    expected = formatted(style._replace(is_apa=False), *listed)
    monkeypatch.setenv("PATH", "")
    assert formatted(style, *listed) == expected
    assert "Whales [Retracted]" in expected
    assert "Marrow, I. (2018b)" in expected
    with pytest.raises(StyleError, match="apt install pandoc"):
        formatted(named_style("ieee"), *listed)


@pytest.mark.parametrize(
    ("name", "cited"),
    [
        ("Ada B. van Lund", "van Lund, A. B."),
        ("Ada Berg-Lund", "Berg-Lund, A."),
        ("Ada Berg Lund", "Ada Berg Lund."),
        ("Zoë-Marie Müller", "Müller, Z.-M."),
        ("Lakes Survey", "Lakes Survey."),
    ],
)
def test_a_whole_name_is_inverted_where_its_parts_are_plain(works, name, cited):
    author = works["whales"].authors[0]._replace(name=name, given="", family="")
    work = replace(works["whales"], roles={"author": [author]})
    assert formatted(named_style("apa"), work).startswith(f"{cited} (2015)")


@pytest.mark.parametrize(
    ("degree", "told"),
    [
        ("Ph.D.", "Doctoral dissertation"),
        ("Master of Science", "Master's thesis"),
        ("Bachelorarbeit", "Bachelorarbeit"),
        ("BSc", "BSc thesis"),
        ("", "Thesis"),
    ],
)
def test_a_thesis_is_cited_with_its_degree_and_university(works, monkeypatch, degree, told):
    monkeypatch.setattr("scholarcat.exports.citations._sort", lambda _: degree)
    assert f"Silt [{told}, Quay University]." in formatted(named_style("apa"), works["thesis"])


def test_a_style_is_followed_whatever_name_it_goes_by(works):
    assert formatted(named_style("Vancouver"), works["ebb"]) == (
        "1. Carberry J, Müller ZM. Is it ebb? Sea & Shore. 2020 Mar 4. doi:10.5555/ebb"
    )
    assert named_style("Nature Geoscience").xml == named_style("nature").xml


def test_a_list_by_year_counts_on_and_keeps_text_as_text(works):
    chosen = [reference(works[name]) for name in ("marked", "tides", "ebb")]
    page = LexborHTMLParser(by_year(chosen, named_style("ieee")))
    lines = [one.text() for one in page.css("h2, p")]
    assert [line[:4] for line in lines] == ["2021", "[1] ", "2020", "[2] ", "2016", "[3] "]
    assert f"<b>Marked</b> {MARKUP}" in lines[-1]
    assert not page.css("b, script, img")


def test_only_the_owner_can_name_a_file(works, tmp_path):
    (path := tmp_path / "ours.csl").write_text(OWN_STYLE)
    assert formatted(own_style(str(path)), works["tides"]) == "On: Tides"
    for name in str(path), str(path.with_suffix("")), "../styles/apa", "dependent/2d-materials":
        with pytest.raises(InputError, match="there is no citation style"):
            named_style(name)


def test_a_style_that_cannot_be_used_is_refused_with_the_cause(works, tmp_path):
    with pytest.raises(InputError, match="try vancouver"):
        named_style("vancover")
    path = tmp_path / "ours.csl"
    for text, cause in ("{}", "not XML"), ("<style/>", "no CSL style with a bibliography"):
        path.write_text(text)
        with pytest.raises(InputError, match=cause):
            own_style(path)
    path.write_text(OWN_STYLE.replace("<text ", "<txet "))
    with pytest.raises(StyleError, match="txet"):
        formatted(own_style(path), works["tides"])
