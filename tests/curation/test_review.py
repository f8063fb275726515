"""From a doubt to the curator's answer, and on into the next release."""

import csv
import io
import json
import tomllib

import pytest
from selectolax.lexbor import LexborHTMLParser

import scholarcat
from scholarcat.exports.spreadsheets import Sheet, xlsx_chunks
from scholarcat.inputs.tables import read_sheets
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.node_pages import node_page
from scholarcat.web.pages.visit import Visit
from scholarcat.workspace.switching import required_release
from tests.pipeline.conversions import ORCIDS
from tests.standins.zenodo import ror_record, ror_zip

pytest_plugins = ["tests.standins.fixtures"]

LAKE = "https://ror.org/011111173"
NORTH, SOUTH = (f"https://ror.org/0{digit * 8}" for digit in "23")
REGISTRY = ror_zip(
    ror_record(LAKE, "Tarn Limnology Institute", "Oberau"),
    ror_record(NORTH, "Heron University", "Lowick", "GB", "education"),
    ror_record(SOUTH, "Heron University", "Umber", "US", "education"),
)
TITLE = "Sediment plumes below the glaciers of the Grauberg massif"


def paper(name, title, *authors, **more):
    people = [
        {"given": given, "family": family, "affiliation": [{"name": text} for text in texts]}
        for given, family, *texts in authors
    ]
    work = {"DOI": f"10.5555/{name}", "type": "journal-article", "title": [title]}
    return work | {"author": people, "issued": {"date-parts": [[2021, 5]]}} | more


TEAM = ("Ada", "Lundqvist", "Tarn Limnology Institute, Oberau"), ("Bo", "Bergholt")
RECORDS = [
    paper("a", "Tides", ("Cy", "Dahlgren", "=Heron University")),
    paper("b", "Waves", ("Di", "Ekwall", "HERON UNIVERSITY.")),
    paper("c", TITLE, *TEAM),
    paper("d", TITLE, *TEAM, type="posted-content", subtype="preprint"),
    paper("e", "Moraine maps", ("Eli", "Fosse"), type="dataset"),
    paper(
        "f",
        "Moraine maps, revised",
        ("Gro", "Hauge"),
        type="dataset",
        relation={"is-version-of": [{"id": "10.5555/e", "id-type": "doi"}]},
    ),
    paper("g", "Ice", ("Ingrid", "Jarlsberg"), **{"container-title": ["Cold Letters"]}),
    paper("h", "Snow", ("Ingrid", "Jarlsberg"), **{"container-title": ["Cold Letters"]}),
]


@pytest.fixture
def desk(site):
    (site.path / "ror.zip").write_bytes(REGISTRY)
    settings = site.path / "scholarcat.toml"
    settings.write_text(settings.read_text().replace("registry = false", 'registry = "ror.zip"'))
    site.run("add", site.write("records.jsonl", RECORDS))
    site.run("build", "--jobs", 1)
    return site


def cases(desk):
    return json.loads(desk.run("review", "--format", "json").out)


def holds(desk, pattern):
    return scholarcat.open(desk.path).query(f"ASK {{ {pattern} }}")


def test_answers_from_a_workbook_are_applied_and_do_not_return(desk):
    first, *others = cases(desk)
    assert (first["works"], [one[0] for one in first["suggestions"]]) == (2, [NORTH, SOUTH])
    assert sorted(one["kind"] for one in others) == ["person", "version"]
    book = desk.path.parent / "review.xlsx"
    desk.run("review", "-o", book)
    ((_name, (header, *rows)),) = read_sheets(book.read_bytes())
    answers = {"organisation": 2, "person": "Yes", "version": "y"}
    filled = [[answers[row.cells[2]], *row.cells[1:]] for row in reversed(rows)]
    book.write_bytes(b"".join(xlsx_chunks([Sheet("Mine", [["May"], header.cells, *filled])])))
    assert "holds 3 new answers" in desk.run("review", "-o", book, status=2).err
    assert "Added 3 answers" in desk.run("review", "--answers", book).err
    assert "3 cases had been decided" in desk.run("review", "--answers", book).err
    assert cases(desk) == []
    assert "unmatched" not in desk.run("build", "--jobs", 1).err
    assert cases(desk) == []
    told = f"taken to mean {SOUTH} by [[affiliation]] number 1"
    assert told in " ".join(desk.run("explain", "10.5555/b").out.split())
    assert "[[affiliation]]" not in desk.run("explain", "10.5555/c").out
    for doi in "ab":
        assert holds(
            desk, f"<https://doi.org/10.5555/{doi}> !a/pro:relatesToOrganization <{SOUTH}>"
        )
    assert holds(
        desk,
        "<https://doi.org/10.5555/g> dct:creator/^dct:creator <https://doi.org/10.5555/h>",
    )
    assert holds(
        desk,
        "<https://doi.org/10.5555/e> frbr:realizationOf/^frbr:realizationOf <https://doi.org/10.5555/f>",
    )


def test_no_at_the_prompt_is_kept_below_the_users_own_text(desk):
    own = '\ufeff# Mine\r\n[different]\r\nids = ["10.5555/a", "10.5555/b"]  # so'.encode()
    (file := desk.path / "corrections.toml").write_bytes(own)
    desk.monkeypatch.setattr("sys.stdin", io.StringIO("yes\nno\nno\n"))
    told = desk.run("review", "--ask").err
    assert "give a number from 1 to 2" in told
    assert "Added 2 answers" in told
    assert file.read_bytes().startswith(own)
    assert tomllib.loads(file.read_text("utf-8-sig"))["affiliation"][0]["ror"] == []
    (left,) = cases(desk)
    desk.run("build", "--jobs", 1)
    assert cases(desk) == [left]


def test_one_bad_row_saves_nothing_and_text_is_no_formula(desk):
    header, first, second, _third = csv.reader(io.StringIO(desk.run("review", "-f", "csv").out))
    assert first[3] in ("'=Heron University", "HERON UNIVERSITY.")
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([header, [LAKE, *first[1:]], ["hm", *second[1:]]])
    sheet = desk.write("review.csv", text.getvalue())
    assert "'hm' is no answer" in desk.run("review", "--answers", sheet, status=2).err
    sheet.write_text(text.getvalue().replace("hm;", ";").replace(LAKE, LAKE.replace("/01", "/07")))
    assert "check digits are wrong" in desk.run("review", "--answers", sheet, status=2).err
    assert not (desk.path / "corrections.toml").exists()
    sheet.write_text(text.getvalue().replace("hm;", ";"))
    desk.run("review", "--answers", sheet)
    assert tomllib.loads((desk.path / "corrections.toml").read_text())["affiliation"][0]["ror"] == [
        LAKE
    ]


def test_a_yes_to_two_rivals_does_not_join_two_orcid_ids(site):
    records = [paper(name, name, ("J.", "Doe"), *TEAM) for name in "abc"]
    for record, orcid in zip(records, ORCIDS[:2], strict=False):
        record["author"][0]["ORCID"] = orcid
    site.run("add", site.write("records.jsonl", records))
    site.run("build", "--jobs", 1)
    header, *rows = site.run("review", "-f", "csv").out.splitlines()
    sheet = site.write("review.csv", "\n".join([header, *(f"yes{row}" for row in rows)]))
    assert "makes one person of" in site.run("review", "--answers", sheet, status=2).err
    assert len(cases(site)) == 2
    site.monkeypatch.setattr("sys.stdin", io.StringIO("yes\nyes\nno\n"))
    assert "makes one person of" in site.run("review", "--ask").err
    saved = tomllib.loads((site.path / "corrections.toml").read_text())
    assert len(saved["same"]) == len(saved["different"]) == 1


def test_explain_gives_each_inferred_link_with_its_evidence(desk):
    for doi, other in ("cd", "dc"):
        links = json.loads(desk.run("explain", f"10.5555/{doi}", "-f", "json").out)["inferred"]
        by_kind = {one["what"]: one for one in links}
        assert by_kind["version"]["target"] == f"https://doi.org/10.5555/{other}"
        assert by_kind["affiliation"]["target"] == LAKE
        assert by_kind["affiliation"]["authors"] == ["Ada Lundqvist"]
        assert "city: Oberau" in by_kind["affiliation"]["evidence"]
    assert "Inferred links" in desk.run("explain", "10.5555/c").out
    assert "another version: https://doi.org/10.5555/c" in desk.run("explain", "10.5555/d").out


def test_pages_show_versions_and_reasons_but_name_no_co_author(desk):
    release = required_release(desk.path)
    visit = Visit(release, Look(), Links(release.manifest.base_iri, ""))
    page = LexborHTMLParser(node_page(visit, "https://doi.org/10.5555/c"))
    assert page.css_first("#versions a").attributes["href"].endswith("10.5555/d")
    rows = {row.css_first("th").text(): row.text() for row in page.css("#inferred tr")}
    assert "Printed as “Tarn Limnology Institute, Oberau”" in rows["Affiliation"]
    assert "titles, authors and dates agree" in rows["Version"]
    assert "Bergholt" not in rows["Version"]
    assert (
        "Institute, Oberau"
        in LexborHTMLParser(node_page(visit, LAKE)).css_first("#inferred").text()
    )


def test_inference_can_be_turned_off(desk):
    assert holds(desk, "?preprint scholarcat:countedAs ?article")
    with (desk.path / "scholarcat.toml").open("a") as settings:
        settings.write("\ninfer = false")
    desk.run("build", "--jobs", 1)
    assert not holds(desk, "?preprint scholarcat:countedAs ?article")


def test_convert_indexes_the_registry_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made = set()
    for name in "ror.zip", "renamed.zip":
        (tmp_path / name).write_bytes(REGISTRY)
        graph = scholarcat.convert(RECORDS, registry=tmp_path / name, institution=LAKE).graph
        ours = graph.query("SELECT ?work { ?work a dcat:Dataset ; scholarcat:isOurs true }")
        assert sorted(row.work[-1] for row in ours) == ["c", "d"]
        made |= {(one.name, one.stat().st_mtime_ns) for one in tmp_path.glob("scholarcat/*")}
    assert len(made) == 1
