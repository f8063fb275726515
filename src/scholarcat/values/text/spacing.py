"""The spaces between runs of text, as they were printed.

Publishers' systems pad or indent inline tags, as in `H <sub>2</sub> O`, or lose the spaces around
them, as in `of<i>E. coli</i>in`. Only the words on either side tell what was meant.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "italic", "styled", "sub", "sup", "formula", "break"]

_ELEMENTS = """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br
    Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er
    Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm
""".split()
_ATOMIC_NUMBERS = {symbol: number for number, symbol in enumerate(_ELEMENTS, 1)}
_SYMBOL = f"(?:{'|'.join(sorted(_ELEMENTS, key=len, reverse=True))})"
_SMALL_WORD = r"(?i:of|in|on|to|by|is|at|as|or|if|be|and|the|for|are|was|let|set|with|from)"
_CONTEXT = 24

# How the text on the left ends.
_AFTER_SMALL_WORD = re.compile(rf"(?<![\w-]){_SMALL_WORD}$")
_AFTER_WORD = re.compile(r"[a-z]{3}$")
_AFTER_CLAUSE = re.compile(r"\S[\w)][,;:]$|(?:[a-z]{2}|\))\.$")
_AFTER_LONG_WORD = re.compile(r"[a-z]{5}$")
_AFTER_CAPITALS = re.compile(r"[A-Z]{4}$")
_AFTER_JOINER = re.compile(r"\S[/‐-]$|^[/‐-]$")
_AFTER_BASE = re.compile(r"(?:\b10|\b[kcdmnµμ]?m|\b[Rr])$")
_AFTER_ISOTOPE_SIGN = re.compile(r"[δΔ/]$")
# How the text on the right starts.
_WORD = re.compile(rf"[A-Za-z][a-z]{{2}}|{_SMALL_WORD}\b")
_LONG_WORD = re.compile(rf"[A-Za-z][a-z]{{4}}|(?=[a-z]){_SMALL_WORD}\b")
_PHRASE = re.compile(r"[A-Za-z]{3}|[A-Z]\. ?[a-z]|(?:in|de|et|ex|ab|a) ")
_SPECIES = re.compile(r"[A-Z](?:\. ?|[a-z]{2,20} )[a-z]{3}")
_SEQUEL = re.compile(r"[A-Za-z(][a-z]|\([A-Z]|[A-Z]\.|[A-Z]{2,} ")
_CLOSING = re.compile(r"[.,](?!\d)|[)\]]|[‐-][^\W\d]|['’]s\b")
_INDENTED_CLOSING = re.compile(r"[.,;:?!’”]|[/‐–-](?!\s)")
_FIRST_SYMBOL = re.compile(rf"{_SYMBOL}(?![a-z])")
_SYMBOLS = re.compile(rf"[(\[]?{_SYMBOL}+[)\]]?")
_END_OF_COMPOUND = re.compile(rf"(?!(?:In|As|At|He|Be|Am|I)\b)(?:{_SYMBOL}|C?O?OH|CN)\b|[)\]]")


@dataclass(slots=True)
class Run:
    """Text in one style, and the white space before it."""

    kind: Kind
    text: str
    gap: str = ""

    @property
    def is_script(self) -> bool:
        return self.kind in ("sub", "sup")


_EDGE = Run("break", "")


def joined(runs: list[Run], *, keep_lines: bool) -> str:
    padded = [_EDGE, _EDGE, *_trimmed(runs), _EDGE]
    parts: list[str] = []
    for before, left, right, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        gap = right.gap
        is_line_end = keep_lines and "\n" in gap and (gap[-1] == "\n" or gap.count("\n") > 1)
        if "break" not in (left.kind, right.kind) and not is_line_end:
            if not gap:
                gap = " " if _lacks_space(before, left, right, after) else ""
            elif _is_padding(before, left, right, after):
                gap = ""
        if keep_lines or right.kind == "break":
            parts += gap, right.text
        else:
            parts += gap and " ", " ".join(right.text.split())
    return "".join(parts)


def _trimmed(runs: list[Run]) -> list[Run]:
    """With the white space at their ends, inside a tag or not, moved into the gaps."""
    trimmed, gap = [], ""
    for run in runs:
        text = run.text if run.kind == "break" else run.text.strip()
        if text:
            start = run.text.index(text)
            trimmed.append(Run(run.kind, text, gap + run.text[:start]))
            gap = run.text[start + len(text) :]
        else:
            gap += run.text
    return [*trimmed, Run("break", "", gap)]


def _is_padding(before: Run, left: Run, right: Run, after: Run) -> bool:
    end, is_indented = left.text[-_CONTEXT:], "\n" in right.gap
    if end[-1] in "([" or _CLOSING.match(right.text):
        return True
    if is_indented and (_INDENTED_CLOSING.match(right.text) or _AFTER_JOINER.search(end)):
        return True
    if right.kind == "sup":
        if _is_mass_number(left, right, after):
            return bool(_AFTER_ISOTOPE_SIGN.search(end))
        # A mark that touches the next word belongs to it, as that of an affiliation does.
        return bool(after.gap) or not after.text[:1].isalpha()
    if right.kind == "sub":
        return True
    if left.kind == "sup":
        return _is_mass_number(before, left, right) and bool(left.gap or is_indented)
    if left.kind == "sub":
        return bool(left.gap or is_indented) and _continues_compound(right, after)
    return is_indented and _is_locant(before, left, right, after)


def _lacks_space(before: Run, left: Run, right: Run, after: Run) -> bool:
    end = left.text[-_CONTEXT:]
    ends_word = bool(_AFTER_SMALL_WORD.search(end) or _AFTER_WORD.search(end))
    ends_clause = bool(_AFTER_CLAUSE.search(end))
    if right.is_script:
        return (ends_word or ends_clause) and _is_mass_number(left, right, after)
    if left.is_script:
        is_prefix = before.kind == "break" or (left.kind == "sup" and left.gap)
        return not is_prefix and bool(_LONG_WORD.match(right.text))
    if right.kind == "formula":
        return ends_word or ends_clause
    if left.kind == "formula":
        return bool(_WORD.match(right.text))
    if ends_clause:
        return right.text[0].isalpha() and (right.kind == "italic" or right.text[0].isupper())
    if left.text == "," and before.kind == right.kind == "italic":
        return len(before.text) > 2 and len(right.text) > 2
    if left.kind == "styled" and right.kind == "text":  # A heading in bold.
        return bool(_AFTER_LONG_WORD.search(end) and right.text[:2].istitle())
    if right.kind == "italic" and left.kind != "italic":
        return _starts_italics(end, right, after)
    if left.kind == "italic" and right.kind != "italic":
        return _ends_italics(before, left, right)
    return False


def _starts_italics(end: str, italics: Run, after: Run) -> bool:
    if _AFTER_SMALL_WORD.search(end):
        return italics.text[0].isalpha()
    if end[-1].islower() and _SPECIES.match(italics.text):
        return True
    if _AFTER_LONG_WORD.search(end) and italics.text[0].isupper():
        return True
    if _AFTER_CAPITALS.search(end):
        return bool(_PHRASE.match(italics.text)) and italics.text[0].isupper()
    is_between_words = not after.gap and _LONG_WORD.match(after.text)
    return bool(_AFTER_WORD.search(end) and (_PHRASE.match(italics.text) or is_between_words))


def _ends_italics(before: Run, italics: Run, right: Run) -> bool:
    """Italics may also be a part of a word: "EcoRI", "nth", "transmembrane"."""
    text = italics.text
    if not text[-1].isalnum():
        return text[-1] in ".)" and bool(_WORD.match(right.text))
    if text[-2:-1] == " " and text[-1].islower():  # The tag closes a letter too late.
        return False
    if len(text) < 4 or (len(text) < 6 and text.islower()):
        lost_its_space = before.text[-1:].isalpha() and not italics.gap
        follows = _WORD if len(text) > 2 else _LONG_WORD
        is_acronym = len(text) > 1 and text.isupper()
        return (lost_its_space or is_acronym) and bool(follows.match(right.text))
    return bool(_SEQUEL.match(right.text)) and (len(text) > 5 or not right.text[:2].isupper())


def _is_mass_number(left: Run, script: Run, right: Run) -> bool:
    """Whether a superscript starts an isotope's name, as in ³He, and is no power or footnote."""
    mass = unicodedata.normalize("NFKC", script.text[:5]).removesuffix("m")
    symbol = _FIRST_SYMBOL.match(right.text)
    if script.kind != "sup" or not mass.isdecimal() or not symbol:
        return False
    protons = _ATOMIC_NUMBERS[symbol[0]]
    return protons <= int(mass) <= 3 * protons and not _AFTER_BASE.search(left.text[-_CONTEXT:])


def _continues_compound(right: Run, after: Run) -> bool:
    if after.kind == "sub" and _SYMBOLS.fullmatch(right.text[:_CONTEXT]):
        return True
    return bool(_END_OF_COMPOUND.match(right.text))


def _is_locant(before: Run, left: Run, right: Run, after: Run) -> bool:
    """The italic letters in a chemical name: "1H-indole", "[b,g]", "N,N-dimethyl"."""
    if right.kind != "italic" or len(right.text) > 2:
        return False
    if left.text == ",":
        return before.kind == "italic" and (after.text[:1] == "]" or right.text[0] in "NOS")
    return left.text[-1].isdigit() and right.text in "HRSEZ" and after.text[:1] in "‐-,)"
