import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.settings import parse_config
from scholarcat.config.tables import SiteSettings
from scholarcat.web.pages import look
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.static_site import export_site
from scholarcat.workspace.switching import required_release
from tests.web.pages.browsing import page_of, texts
from tests.web.pages.records import with_site
from tests.web.releases import numbered_works, write_release
from tests.web.servers import serving, serving_release

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg"/>'


def test_a_workspace_gives_the_site_its_look(catalogue, tmp_path):
    settings = 'title = "Quay <i>"\nlogo = "Arms.SVG"\naccent = "600"\nquality = false'
    with_site(catalogue, tmp_path, settings)
    (tmp_path / "Arms.SVG").write_bytes(LOGO)
    for name, text in {
        "templates/base.html": '{% extends "default/base.html" %}{% block footer %}Ü{% endblock %}',
        "questions/own.rq": "# Is there anything?\nASK {}",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    with serving("--workspace", tmp_path, "--workers", 1) as server:
        home = page_of(server, "")
        assert texts(home, "h1, footer") == ["Quay <i>", "Ü"]
        assert server.get(home.css_first(".brand img").attributes["src"][2:]).content == LOGO
        assert "--accent: #660000" in server.get("assets/site.css").text
        assert "Quality" not in texts(home, "nav a")
        page_of(server, "quality", 404)
        assert server.get("search", finding="no-licence").status_code == 400
        assert texts(page_of(server, "query", question="own"), ".results td") == ["true"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('accent = "red; }"', "is not a colour"),
        ('logo = "https://example.org/a.png"', "save the image in the workspace"),
        ('logo = "a.exe"', "does not end in"),
        ('logo = "absent.png"', "`logo`: .*absent.png: No such file"),
        ('yasgui = "https://example.org/; script-src *"', "is not the plain"),
        ('yasgui = "absent"', "`yasgui`: .*yasgui.min.js: No such file"),
    ],
)
def test_a_faulty_setting_is_named(tmp_path, setting, message):
    with pytest.raises(InputError, match=message):
        Look(parse_config(f"[site]\n{setting}").site, tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("home.html", b"\n{% if %}", r"home\.html, line 2"),
        ("home.html", b"\xfc", "save it as UTF-8"),
        ("site.css", b"{{ nothing }}", r"site\.css: 'nothing' is undefined"),
    ],
)
def test_a_faulty_template_is_named(tmp_path, name, content, message):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Look(SiteSettings(), tmp_path)


def test_a_misspelt_variable_in_a_template_is_named(catalogue, tmp_path):
    with_site(catalogue, tmp_path, "")
    (tmp_path / "templates").mkdir()
    for name in "home", "bibliography", "refusal":
        (tmp_path / f"templates/{name}.html").write_text("{{ typo }}")
    with pytest.raises(InputError, match=r"home\.html.*'typo' is undefined"):
        export_site(required_release(catalogue), Look(SiteSettings(), tmp_path), tmp_path / "site")
    with serving("--workspace", tmp_path, "--workers", 1) as server:
        for path in "", "search?format=bibliography":
            response = server.get(path, "text/html")
            assert (response.status_code, "template has a fault" in response.text) == (500, True)
        missing = server.get("nowhere", "text/html")
        assert (missing.status_code, "holds nothing" in missing.text) == (404, True)
        assert server.log().count("'typo' is undefined") == 3


def test_an_accent_is_changed_only_as_far_as_reading_needs():
    assert look.on_light("#660000") == "#660000"
    assert look.on_dark("#ffff00") == "#ffff00"
    assert look.on_light("#ffffff") < "#777777" < look.on_dark("#000000")


def test_an_export_replaces_its_own_files_and_no_others(catalogue, tmp_path):
    release = required_release(catalogue)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not from an earlier export"):
        export_site(release, Look(), tmp_path)
    folder = tmp_path / "site"
    export_site(release, Look(), folder)
    (folder / "CNAME").write_text("mine")
    (folder / "doi/withdrawn.html").write_text("stale")
    export_site(release, Look(SiteSettings(quality=False)), folder)
    assert (folder / "CNAME").read_text() == "mine"
    assert not (folder / "doi/withdrawn.html").exists()
    assert not (folder / "quality.html").exists()
    assert [path.name for path in folder.glob(".*")] == [".scholarcat-site"]


def test_a_release_without_an_index_still_serves_its_graph(tmp_path):
    with serving_release(write_release(tmp_path, numbered_works(1)), workers=1) as server:
        assert server.get("dataset/0").status_code == 200
        page = server.get("search", "text/html")
    assert page.status_code == 503
    assert "scholarcat build --full" in page.text
