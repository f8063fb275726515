"""Formulas in TeX, which titles and abstracts keep as deposited, as text that people can read."""

import re
from functools import lru_cache

from scholarcat.values.text.markup import strip_markup

FORMULA = re.compile(
    r"\$\$([^$]{1,500})\$\$|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]"
    # One dollar sign may start a price. A formula has TeX's signs, or is short and has no words.
    r"|(?<!\\)\$(?:(?=[^$]{0,500}[\\^_{])(?![ \d][^$\\^_{]{0,500} [a-z]{2,} )([^$]{1,500})\$"
    r"|(?![\s,.;:)/-]|[^$]{0,60}[a-z]{3}|[^$]{0,60} [a-z]{2} )([^$]{1,60})(?<![\s(/–-])\$(?!\d))"
)
_STYLED_TEXT = re.compile(
    r"\\(?:emph|[hm]box|text(?:it|bf|rm|sc|tt|sf))\{([^{}]*)\}|\{\\(?:it|em|bf|rm|sc) ([^{}]*)\}"
)
# A definition could make a short formula expand without end.
_DEFINITION = re.compile(r"\\(?:def|(?:re)?new[a-z]+|Declare)")
_BOX = re.compile(r"\\[hm]box\b")
_DOUBLED_BACKSLASH = re.compile(r"\\\\(?=[A-Za-z]{2})")


def readable(text: str) -> str:
    """`$^{15}$N at $x \\leq 1$` becomes "¹⁵N at x ≤ 1". What cannot be read stays."""
    if "$" not in text and "\\" not in text:
        return text
    text = FORMULA.sub(lambda found: _as_text(found[found.lastindex or 0]) or found[0], text)
    return _STYLED_TEXT.sub(lambda found: found[found.lastindex or 0], text)


@lru_cache(maxsize=1024)
def _as_text(formula: str) -> str | None:
    # Loading its table of symbols would slow the start of every command.
    from latex2mathml.converter import convert

    if _DEFINITION.search(formula):
        return None
    formula = _BOX.sub(r"\\mathrm", _DOUBLED_BACKSLASH.sub(r"\\", formula)).strip()
    try:
        text = strip_markup(convert("{}" + formula))
    except Exception:  # The library's errors for faulty TeX have no common class.
        return None
    return None if re.search(r"\\[A-Za-z]", text) else text
