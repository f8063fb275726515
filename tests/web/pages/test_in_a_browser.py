import gzip

import httpx
import pytest
from playwright.sync_api import expect

from tests.web.graphs import triples_of
from tests.web.pages.browsing import crawl, file_host, page_of, texts
from tests.web.pages.records import (
    DATASET,
    GAUGES,
    MARKED_UP,
    MARKED_UP_DATASET,
    ORCID,
    PAPER,
    RETRACTED,
    SECRETS,
    with_site,
)
from tests.web.servers import serving
from tests.web.workspaces import run_here

expect.set_options(timeout=30_000)

KINDS_OF_PAGE = (
    "",
    "search?q=tide&source=crossref",
    f"doi/{PAPER}",
    f"doi/{RETRACTED}",
    DATASET,
    f"orcid/{ORCID}",
    "catalog",
    "quality",
    "quality?finding=missing-licence",
    "statistics?year=2020",
    f"query?question=authors&p.work={PAPER}",
    "nowhere",
)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    expect(page.locator("h1")).to_have_text(name)


def test_from_a_search_to_a_download_without_javascript(site, new_page):
    page = new_page(java_script_enabled=False)
    attachment = {"Content-Disposition": "attachment; filename=levels.csv"}
    page.route("https://files.example/*", lambda r: r.fulfill(body="a,b", headers=attachment))
    page.goto(f"{site.url}catalogue/")
    page.get_by_role("searchbox").fill("north sea tides")
    page.keyboard.press("Enter")
    for name in "Tide tables of the North Sea", "Josiah Carberry", "Readings from twelve harbours":
        follow(page, name)
    for name, start in ("Download", "a,b"), ("BibTeX", "@dataset{carberry2021"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        assert download.value.path().read_text().startswith(start)


def run_the_question_on_authors(page, url):
    page.goto(f"{url}query")
    page.get_by_role("link", name="Who wrote a work").click()
    page.locator("[name='p.work']").fill(PAPER)
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#results h2")).to_have_text("4 rows")


def test_a_saved_question_is_run_edited_and_shared(site, new_page):
    page = new_page(java_script_enabled=False)
    run_the_question_on_authors(page, f"{site.url}catalogue/")
    editor = page.get_by_label("The query")
    editor.fill(f"{editor.input_value()} LIMIT 2")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#results h2")).to_have_text("2 rows")
    assert texts(page_of(site, page.url), "#results h2") == ["2 rows"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert "Josiah Carberry" in download.value.path().read_text().splitlines()[2]


@pytest.mark.parametrize("is_own_copy", [True, False])
def test_a_saved_question_is_edited_in_yasgui(
    catalogue, npm_packages, new_page, tmp_path, is_own_copy
):
    with file_host(npm_packages) as host:
        place = f"{npm_packages}/" if is_own_copy else host
        with_site(catalogue, tmp_path, f'yasgui = "{place}@zazuko/yasgui/build"')
        with serving("--workspace", tmp_path, "--workers", 1) as server:
            page = new_page()
            run_the_question_on_authors(page, server.url)
            expect(page.locator("#query")).to_be_hidden()
            page.locator(".CodeMirror").click()
            page.keyboard.press("Control+End")
            page.keyboard.type("LIMIT 1")
            page.keyboard.press("Control+Enter")
            expect(page.locator("#results h2")).to_have_text("1 row")


def test_markup_in_records_runs_nothing(site, new_page):
    # Without the policy, so that the escaping alone is what is tried.
    page = new_page(bypass_csp=True)
    for path in f"doi/{MARKED_UP}", MARKED_UP_DATASET, "search?q=marked":
        page.goto(site.url + path)
        expect(page.locator("main")).to_contain_text("alert(1)")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_pages_are_accessible_and_fit_the_screen(site, npm_packages, new_page, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 800}, bypass_csp=True)
    page.add_init_script(path=npm_packages / "axe-core/axe.min.js")
    for path in KINDS_OF_PAGE:
        page.goto(site.url + path)
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        faults = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
        serious = [one for one in faults if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_a_phone_shows_the_venue_and_whole_tables(site, new_page):
    page = new_page(viewport={"width": 375, "height": 800})
    page.goto(f"{site.url}doi/{PAPER}")
    expect(page.get_by_role("link", name="Sea & Shore").first).to_be_in_viewport()
    page.goto(f"{site.url}quality")
    assert page.locator(".scroll").evaluate("one => one.scrollWidth - one.clientWidth") == 0
    page.goto(f"{site.url}query?query=SELECT * {{ VALUES (?a ?b) {{ (1 '{'tide ' * 14}') }} }}")
    assert page.locator(".results .long").bounding_box()["width"] >= 280


def test_the_static_site_works_under_a_sub_path(catalogue, new_page, tmp_path):
    folder = tmp_path / "some/where"
    result = run_here("export-site", folder, cwd=catalogue)
    assert result.returncode == 0, result.stderr
    with file_host(tmp_path) as host, httpx.Client(trust_env=False) as client:
        root = f"{host}some/where/"
        answers = crawl(client, f"{root}index.html")
        page = new_page()
        page.goto(root)
        page.get_by_role("link", name="Browse the catalogue").click()
        for name in "Readings from twelve harbours", "Tide tables of the North Sea", "Sea & Shore":
            follow(page, name)
    assert len(answers) > 6 * GAUGES
    assert [url for url, one in answers.items() if one.status_code != 200] == []
    assert [url for url in answers if not url.startswith(root)] == []
    assert [url for url, one in answers.items() for secret in SECRETS if secret in one.text] == []
    turtle = answers[f"{root}doi/{PAPER}/index.ttl"]
    turtle.headers["Content-Type"] = "text/turtle"
    assert any(one.object.value == "Zoë Müller" for one in triples_of(turtle))
    packed = (catalogue / "current/downloads/dump.ttl.gz").read_bytes()
    assert (folder / "dump.ttl").read_bytes() == gzip.decompress(packed)
    assert "sitemap-1.xml" in (folder / "sitemap.xml").read_text()
