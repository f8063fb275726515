"""The annual report of an invented institute, on the site, in files and in a static export."""

import io
import json
import re
from urllib.parse import parse_qsl, urljoin, urlsplit

import httpx
import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser

from scholarcat.release.selection import Selection
from scholarcat.workspace.switching import required_release
from tests.curation.workspaces import output
from tests.web.pages.browsing import addresses_in, crawl, file_host, page_of, texts
from tests.web.pages.records import ORCID, package
from tests.web.servers import serving
from tests.web.workspaces import add_and_build, new_workspace, run_here

BASE = "https://lake.example/"
LAKE, FJORD, ALPS = (
    {"ror": f"https://ror.org/{id}", "display_name": name, "country_code": country}
    for id, name, country in [
        ("04bs5yc70", "Lake Institute", "CH"),
        ("04aj4c181", "Fjord College", "NO"),
        ("05a28rw58", "Alpine University", "CH"),
    ]
)
ADA = {"display_name": "Ada Lund", "orcid": f"https://orcid.org/{ORCID}"}
BO, CY = {"display_name": "Bo Strand"}, {"display_name": "Cy Moraine"}
FUND = {"id": "https://openalex.org/F1", "display_name": "=Water Fund"}


def paper(number, year, route, *authors, **fields):
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/lake-{number}",
        "title": f"Soundings {number}",
        "type": "article",
        "publication_date": year and f"{year}-05-06",
        "open_access": route and {"is_oa": route != "closed", "oa_status": route},
        "authorships": [{"author": who, "institutions": [at]} for who, at in authors],
        "primary_location": {
            "source": {"id": "https://openalex.org/S1", "display_name": "Limnos", "type": "journal"}
        },
    } | fields


@pytest.fixture(scope="module")
def institute(tmp_path_factory):
    folder = new_workspace(
        tmp_path_factory.mktemp("institute"),
        f'[catalog]\nbase_iri = "{BASE}"\n'
        f'[institution]\nror = "{LAKE["ror"]}"\nstaff = "staff.csv"',
    )
    (folder / "staff.csv").write_text(f"name,ORCID iD,unit\nAda Lund,{ORCID},Sediments\n")
    add_and_build(
        folder,
        paper(1, 2021, "gold", (ADA, LAKE), (CY, FJORD), funders=[FUND]),
        paper(2, 2021, "hybrid", (ADA, LAKE), (BO, LAKE), (CY, ALPS)),
        paper(3, 2021, "closed", (BO, LAKE), (CY, FJORD), type="book", primary_location=None),
        paper(4, 2021, None, (BO, LAKE)),
        paper(5, 2020, "green", (ADA, LAKE), funders=[FUND]),
        paper(6, 2020, "closed", (BO, LAKE), type="dissertation"),
        paper(
            7, 2021, "gold", (CY, FJORD), funders=[FUND | LAKE | {"id": "https://openalex.org/F2"}]
        ),
        paper(8, None, "gold", (BO, LAKE)),
        package(1, "Cores", author="Ada Lund", orcid=ORCID, defined_in="10.5555/lake-1"),
    )
    return folder


@pytest.fixture(scope="module")
def served(institute):
    with serving("--workspace", institute, "--workers", 1) as server:
        yield server


def table_of(page, name):
    rows = page.css(f"table[aria-labelledby={name}] tbody tr")
    return {texts(row, "th")[0]: " ".join(texts(row, "td")).strip() for row in rows}


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_a_year_is_ours_by_default_and_stands_against_the_year_before(served):
    page = page_of(served, "statistics", year=2021)
    assert texts(page, "h1, .lead") == ["Annual report 2021", "Lake Institute"]
    assert table_of(page, "years")["2021"] == "5 +3"
    assert table_of(page, "years")["No date"] == "1"
    assert table_of(page, "type")["Thesis"] == "0 0% 1 −1"
    assert table_of(page, "unit") == {"Sediments": "3 60% 1 +2", "No unit known": "2 40% 1 +1"}
    assert list(table_of(page, "route").values()) == [
        *["1 25% 0 +1"] * 2,
        *("0 0% 1 −1", "1 25% 1 ±0", "1 25% 0 +1"),
    ]
    assert table_of(page, "open-years")["2021"] == "2 50% ±0"
    assert table_of(page, "data")["Publications with data"] == "1 25% 0 +1"
    assert list(table_of(page, "orcid").values())[:3] == ["2 40% 1 +1", "1 20% 0 +1", "2 40% 1 +1"]
    assert table_of(page, "funder")["No funder stated"] == "4 80% 1 +3"
    assert table_of(page, "venue")["Limnos"] == "3 75% 2 +1"
    assert list(table_of(page, "partner"))[:2] == ["Fjord College", "Alpine University"]
    assert table_of(page, "country")["Norway"] == "2 40% 0 +2"
    everything = page_of(served, "statistics", year=2021, ours=["yes", "no"])
    assert table_of(everything, "years")["2021"] == "6 +4"


@pytest.mark.parametrize("query", ["year=2021", "", "year=2020-2021&q=soundings", "year=none"])
def test_every_number_leads_to_as_many_works(served, institute, query):
    release, page = required_release(institute), page_of(served, f"statistics?{query}")
    numbers = page.css(".counts td a, .rows a")
    for link in numbers:
        asked = parse_qsl(urlsplit(link.attributes["href"]).query)
        assert release.select(Selection.from_parameters(asked)).count == int(link.text())
    listed = served.get(numbers[-1].attributes["href"], "application/json").json()
    assert listed["total"] == int(numbers[-1].text())
    assert [one for one in texts(page, ".counts td:not(:has(a))") if re.match("[1-9]+$", one)] == []


def test_mistakes_are_named(served, institute):
    assert served.get("statistics", year="last").status_code == 400
    assert texts(page_of(served, "statistics", year=1066), ".headlines b") == ["0"]
    for options, cause in (("-o", "report.pdf"), ".html or .xlsx"), (("--unit", "Mud"), "Mud"):
        result = run_here("statistics", *options, cwd=institute)
        assert (result.returncode, cause in result.stderr) == (2, True)


def test_the_files_say_what_the_page_does(served, institute, tmp_path):
    for name in "report.html", "report.xlsx":
        output("statistics", "-w", institute, "--year", 2021, "-o", tmp_path / name)
    file = LexborHTMLParser((tmp_path / "report.html").read_text())
    assert texts(file, ".counts") == texts(page_of(served, "statistics", year=2021), ".counts")
    assert all(address.startswith(BASE) for address in addresses_in(file))
    assert not file.css("link, script")
    sheets = sheets_of((tmp_path / "report.xlsx").read_bytes())
    assert sheets == sheets_of(served.get("statistics", year=2021, format="xlsx").content)
    assert sheets["Funders"][1] == ["=Water Fund", 1, 0.2, 1, 0.5, 0]
    assert re.search(r"\nWorks +5 +2 +\+3\n", output("statistics", "-w", institute, "--year", 2021))


def test_the_quality_page_leads_to_each_work_and_its_lines(served):
    quality = page_of(served, "quality")
    for link in quality.css(".bars a"):
        found = page_of(served, link.attributes["href"])
        assert len(found.css(".works a")) == int(link.text().split()[0])
    found = page_of(served, "quality?finding=missing-temporal")
    assert texts(found, "#corrections")[0].count('period = ""') == 9
    page_of(served, "quality?finding=nothing", 404)


def press(page, name):
    """Reach a link with the tab key, and follow it."""
    link = page.get_by_role("link", name=name).first
    expect(link).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    target = link.element_handle()
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("one => one === document.activeElement"):
            return page.keyboard.press("Enter")
    pytest.fail(f"the keyboard does not reach {name}")


def test_from_the_home_page_to_a_years_spreadsheet_and_report_by_keyboard_on_a_phone(
    served, new_page
):
    page = new_page(viewport={"width": 360, "height": 740})
    page.goto(served.url)
    press(page, "Sediments")
    press(page, "2021: 3 works")
    expect(page.locator(".cards > li")).to_have_count(3)
    with page.expect_download() as download:
        press(page, "Excel")
    titles = [row[0] for row in sheets_of(download.value.path().read_bytes())["Works"][1:]]
    assert sorted(titles) == ["Cores", "Soundings 1", "Soundings 2"]
    press(page, "Annual report 2021")
    expect(page.locator(".lead")).to_have_text("Sediments")
    expect(page.locator(".headlines li").first).to_have_text(re.compile(r"Works\s+3\s+\+2 on 1"))
    press(page, "100%")
    expect(page.locator(".cards > li")).to_have_count(2)


def test_the_static_site_has_the_report_and_the_lists_of_our_organisations(institute, tmp_path):
    assert run_here("export-site", tmp_path / "site", cwd=institute).returncode == 0
    with file_host(tmp_path) as host, httpx.Client(trust_env=False) as client:
        answers = crawl(client, f"{host}site/index.html")
    assert [url for url, one in answers.items() if one.status_code != 200] == []
    listed = {}
    for url in filter(lambda url: url.endswith("report-2021.html"), answers):
        page = LexborHTMLParser(answers[url].text)
        works = next(one for one in addresses_in(page) if one.endswith("works-2021.xlsx"))
        rows = sheets_of(answers[urljoin(url, works)].content)["Works"][1:]
        assert texts(page, ".headlines b")[0] == str(len(rows))
        listed[url.split("/")[4], texts(page, ".lead")[0]] = len(rows)
    assert listed == {
        ("statistics", "Lake Institute"): 5,
        ("ror", "Lake Institute"): 5,
        ("unit", "Sediments"): 3,
    }
    assert len(json.loads(answers[f"{host}site/ror/04bs5yc70/works.json"].text)) == 8
    reached = set()
    for url in filter(lambda url: url.endswith(".html"), answers):
        for link in LexborHTMLParser(answers[url].text).css(".counts td a, .tabs a"):
            target = urljoin(url, link.attributes["href"])
            count = texts(LexborHTMLParser(answers[target].text), ".summary h2")[-1]
            assert count.split()[0] == link.text().split()[-1], (url, target)
            reached.add((url.split("/")[4], target.split("/")[4], target.rpartition("/")[2]))
    assert ("statistics", "unit", "works-2021.html") in reached
    assert ("ror", "ror", "funder-index.html") in reached
