"""Titles read as they were printed, whatever markup they came in."""

import pytest

from scholarcat.values.dates import clean_date
from scholarcat.values.text.plain import clean_abstract, full_title, plain_text
from scholarcat.values.text.tex import readable


def indented(text):
    return text.replace("|", "\n        ")


def math(content):
    return f"<mml:math>{content}</mml:math>"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            "[(CH<sub>3</sub>)<sub>4</sub>N]<sub>2</sub>CeCl<sub>6</sub><sup>1</sup>",
            "[(CH₃)₄N]₂CeCl₆¹",
        ),
        ("in superfluid<sup>3</sup>He", "in superfluid ³He"),
        ("with|<sup>89</sup>|Zr and δ|<sup>13</sup>|C", "with ⁸⁹Zr and δ¹³C"),
        ("per m|<sup>2</sup>|In all, 5 cm<sup>3</sup> H<sub>2</sub>O", "per m² In all, 5 cm³ H₂O"),
        (
            "H <sub>2</sub> O <sub>2</sub> ‐induced CD8 <sup>+</sup> cells",
            "H₂O₂‐induced CD8⁺ cells",
        ),
        ("CO<sub>2 </sub>levels, NH<sub>4</sub><sup>+</sup>protects", "CO₂ levels, NH₄⁺ protects"),
        ("O|<sub>3</sub>|In Air", "O₃ In Air"),
        ("Cu<sub>2−<i>x</i>|</sub>Se and Ga<inf>0.2</inf>As", "Cu₂₋ₓSe and Ga₀.₂As"),
        ("10<sup>&minus;3</sup>, L<sup>∞</sup>, T<sub>eff</sub>", "10⁻³, L^∞, Teff"),
        ("the 5 <sup>th</sup> Forum<sup>1,2</sup>", "the 5th Forum¹,²"),
        ("x<sup>2 and the rest", "x2 and the rest"),
        ("fused|<i>s</i>|‐Indacene[|<i>b</i>|,|<i>g</i>|]ene", "fused s‐Indacene[b,g]ene"),
        ("1|<i>H</i>|-indole (|<i>PIK3CA</i>|)", "1H-indole (PIK3CA)"),
        (
            "from<i>Saccharomyces</i>and mouse<i>t</i>alleles",
            "from Saccharomyces and mouse t alleles",
        ),
        ("A <i>trans</i>membrane poly(<i>N</i>-vinyl) gel", "A transmembrane poly(N-vinyl) gel"),
        ("<b>B</b>ig data AND THE<i>ANALECTS</i>", "Big data AND THE ANALECTS"),
        (f"Mn{math('<msub><mrow/><mn>2</mn></msub>')}VAl", "Mn₂VAl"),
        (math("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>"), "(a+1)/2"),
        (math("<msqrt><mi>s</mi></msqrt><mo>=</mo><mn>7</mn>"), "√s = 7"),
        (math("<mi>x</mi><mo>&lt;</mo><mover><mi>a</mi><mo>¯</mo></mover>"), "x < ā"),
        (math("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>"), "¹⁴C"),
        (math('<mi mathvariant="double-struck">Z</mi><mfenced><mi>p</mi></mfenced>'), "ℤ(p)"),
        (
            r"On <tex-math>\usepackage{a}\begin{document}$$x_1$$\end{document}</tex-math>",
            "On $$x_1$$",
        ),
        ("Carp &amp tench, p&lt0.05, caf&eacute, &#945 rays", "Carp & tench, p<0.05, café, α rays"),
        ("R&D, EPFL&ETH, this&not that, ?a=1&copy=2", "R&D, EPFL&ETH, this&not that, ?a=1&copy=2"),
        ("<i><sub>" * 500 + "2" + "</sub></i>" * 500, "₂"),
    ],
    ids=lambda text: text[:30],
)
def test_markup(raw, expected):
    assert plain_text(indented(raw)) == expected


def test_a_heading_in_bold_stands_apart():
    raw = "<p><b>Aim.</b>To melt.<b>Results</b>Water.</p><p>More</p>"
    assert clean_abstract(raw) == "Aim. To melt. Results Water.\n\nMore"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (
            r"$$A_{\infty }$$-algebras, $K$-theory and \(\mathbb{Z}_2\)",
            "A∞-algebras, K-theory and ℤ₂",
        ),
        (r"$\hbox{YBa}_{2}$ and CO$_2$ \textit{in situ}", "YBa₂ and CO₂ in situ"),
        (r"For $5 we get $x^2$", "For $5 we get x²"),
        ("From $5 to $10, $13-$15 or US$ 5 and A$ 6", None),
        (r"$d\OwnMacro$, $\left( x$ and $\def\a{\a\a}\a$", None),
    ],
)
def test_tex(tex, expected):
    assert readable(tex) == (expected or tex)


@pytest.mark.parametrize(
    ("title", "subtitle", "expected"),
    [
        ("Why ice?", "A reply", "Why ice? A reply"),
        ("Ice —", ": a reply", "Ice: a reply"),
        ("Ice: a risk model", "A RISK MODEL", "Ice: a risk model"),
        ("Ice", "Ice: a reply", "Ice: a reply"),
        ("Ice: Introduction", "Introduction", "Ice: Introduction"),
        ("Ice and fire", "Fire", "Ice and fire: Fire"),
    ],
)
def test_a_subtitle_is_joined_once(title, subtitle, expected):
    assert full_title(title, subtitle) == expected


@pytest.mark.parametrize("raw", ["Spring 2018", "2018-Q3", "2018-00-00"])
def test_less_than_a_month_gives_the_year(raw):
    assert clean_date(raw) == "2018"
