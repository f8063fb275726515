"""Text as LaTeX, for BibTeX."""

import re
import unicodedata
from itertools import accumulate

from scholarcat.values.scripts import SUBSCRIPTS, SUPERSCRIPTS
from scholarcat.values.tex import FORMULA, readable

# BibTeX counts braces even after a backslash, so they are written as commands.
_SIGNS = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_"},
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
# pdfLaTeX refuses most of these characters.
_SCRIPTS = re.compile(f"([{SUBSCRIPTS}]+)|[{SUPERSCRIPTS}]+")
# TeX reads ^^5c as a backslash, and the others end or break the line that they are in.
_NOT_OF_FORMULA = re.compile(r"\^\^|\\\\|(?<!\\)[%#&$]|\\(?:begin|end|href|url)|\\$")


def escaped(text: str) -> str:
    """One line, in which no sign means anything to TeX."""
    return _escaped(" ".join(text.split()))


def with_formulas(text: str) -> str:
    """The same, but formulas stay formulas if they do nothing besides."""
    text = " ".join(text.split())
    parts: list[str] = []
    start = 0
    for found in FORMULA.finditer(text):
        formula = found[found.lastindex or 0].strip()
        if readable(found[0]) != found[0] and _is_contained(formula):
            parts += (_escaped(readable(text[start : found.start()])), f"${formula}$")
            start = found.end()
    return "".join((*parts, _escaped(readable(text[start:]))))


def _is_contained(formula: str) -> bool:
    depths = list(accumulate((sign == "{") - (sign == "}") for sign in formula))
    return bool(depths) and min(depths) >= 0 == depths[-1] and not _NOT_OF_FORMULA.search(formula)


def _escaped(text: str) -> str:
    return _SCRIPTS.sub(_script, text.translate(_SIGNS))


def _script(found: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
    return f"\\text{'sub' if found[1] else 'super'}script{{{plain}}}"
