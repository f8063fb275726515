import pytest
from selectolax.lexbor import LexborHTMLParser

from scholarcat.web.pages.wording import notes_as_html, notes_excerpt
from tests.web.pages.browsing import addresses_in
from tests.web.pages.records import MARKUP, SCRIPT_URL


@pytest.mark.parametrize(
    "notes",
    [
        MARKUP,
        f"[a]({SCRIPT_URL}) <{SCRIPT_URL}> [b](java&#115;cript:x)",
        f"[a][1]\n\n[1]: {SCRIPT_URL}",
        "[a](/dataset/on-the-portal) ![b](data:image/png;base64,AA)",
        "| a |\n|--:|\n| 1 |",
    ],
)
def test_notes_bring_no_script_style_or_stray_link(notes):
    page = LexborHTMLParser(notes_as_html(notes))
    assert page.text().strip()
    assert not page.css("script, img, a, [style], [onerror]")


def test_an_image_becomes_a_link():
    page = LexborHTMLParser(notes_as_html("![Map](https://files.example/map.png)"))
    assert list(addresses_in(page)) == ["https://files.example/map.png"]
    assert not page.css("img")


def test_an_excerpt_keeps_the_signs_that_are_meant():
    notes = "## Files\n\n* [sea_level_1.csv](https://files.example/1)\n* 2 * 3 < 7 & __more__"
    assert notes_excerpt(notes) == "Files sea_level_1.csv 2 * 3 < 7 & more"


def test_long_notes_are_left_as_text():
    assert not notes_as_html("*a* " * 5001)
