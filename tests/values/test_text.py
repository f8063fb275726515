import pytest

from scholarcat.values.text.plain import (
    clean_abstract,
    clean_affiliation,
    clean_name,
    clean_paragraphs,
    clean_personal_name,
    plain_text,
)

MATH = "<mml:math>\n <mml:msub>\n <mml:mi>H</mml:mi>\n <mml:mi>∞</mml:mi></mml:msub></mml:math>"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("P&amp;U &amp;amp; &lt;i&gt;Danio&lt;/i&gt;&amp;nbsp;fish", "P&U & Danio fish"),
        ("a<b and c>d, List<String>, &notice;", "a<b and c>d, List<String>, &notice;"),
        ("Fish <Actinopterygii> at <https://a.example>", None),
        (r"The $\mathbb{Z}_2$ case", None),
        ("Two\n\t lines\u2028more", "Two lines more"),
        ("\x1b[32mGreen\x1b[0m\x9d", "Green"),
        ("Cafe\u0301 ℃ 👩\u200d🎨", "Café ℃ 👩\u200d🎨"),
        (
            "strain<i>Streptomyces</i>sp. of<i>E. coli</i>in",
            "strain Streptomyces sp. of E. coli in",
        ),
        ("<i>Eco</i>RI, <i>lac</i>Z and <i>n</i>th", "EcoRI, lacZ and nth"),
        ("Al\n  <sub>2</sub>\n  O\n  <sub>3</sub>\n  films", "Al₂O₃ films"),
        ("<i>Ming China</i>\n     .", "Ming China."),
        (f"Robust{MATH}Control", "Robust H∞ Control"),
        ("10<sup>7</sup> cells per m<sup>2</sup>", "10⁷ cells per m²"),
        ("<![CDATA[Rain]]><!-- note -->", "Rain"),
        (1984.0, "1984"),
    ],
)
def test_a_title_loses_its_markup_and_nothing_else(raw, expected):
    assert plain_text(raw) == (expected or raw)


@pytest.mark.parametrize(
    "heading",
    [
        "Abstract ",
        "ABSTRACT ",
        "Abstract: ",
        "Abstract—",
        "AbstractAbstract",
        "Summary",
        "<h2>Résumé</h2>",
    ],
)
def test_an_abstract_loses_its_heading(heading):
    assert clean_abstract(f"{heading}Although ice melts.") == "Although ice melts."


@pytest.mark.parametrize(
    "text",
    [
        "Abstract art sells.",
        "Abstract Interpretation is sound.",
        "Summary Statistics help.",
        "Abstracts",
    ],
)
def test_a_first_word_that_is_no_heading_stays(text):
    assert clean_abstract(text) == text


@pytest.mark.parametrize(
    "raw", ["<jats:p>n/a</jats:p>", "No abstract available.", "<p>Abstract</p>"]
)
def test_an_abstract_that_says_nothing_is_none(raw):
    assert clean_abstract(raw) is None


def test_a_formula_given_twice_is_published_once():
    tex = r"<jats:tex-math>\documentclass{minimal}</jats:tex-math>"
    assert clean_abstract(f"On <jats:alternatives>{tex}{MATH}</jats:alternatives>.") == "On H∞."


def test_notes_keep_their_lines_links_and_markdown():
    notes = '**Rain**\r\n\r\n\r\n<a href="https://a.example">Gauges</a><br>[Map](https://b.example)'
    expected = "**Rain**\n\nGauges (https://a.example)\n[Map](https://b.example)"
    assert clean_paragraphs(notes) == expected


@pytest.mark.parametrize("raw", ["None", "N/A", "&NA;", " - ", "Not provided.", None])
def test_a_placeholder_is_no_name(raw):
    assert clean_name(raw) is None


@pytest.mark.parametrize(
    ("raw", "expected"),
    [("Ada Lund (64532)", "Ada Lund"), ("None &NA;", None), ("_ _", None), ("Na", "Na")],
)
def test_a_personal_name(raw, expected):
    assert clean_personal_name(raw) == expected


@pytest.mark.parametrize(
    "raw",
    [
        "Lake Institute, ada.lund@lake.example",
        "Lake Institute. Electronic address: ada@lake.example.",
        "Lake#N#Institute <ada@lake.example>#TAB#",
        "Lake Institute {ada, bo}@lake.example",
    ],
)
def test_an_affiliation_loses_its_e_mail_address(raw):
    assert clean_affiliation(raw).rstrip(".") == "Lake Institute"


@pytest.mark.parametrize(
    "raw", ["e-mail: [email\u00a0protected]", "E-mail: \n E-mail Address:", ", [email protected]"]
)
def test_a_masked_e_mail_address_is_no_affiliation(raw):
    assert clean_affiliation(raw) is None
