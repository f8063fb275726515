"""Formulas as one line of text: sub- and superscripts, and MathML."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field

SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿᵠᵡ"

_DASHES = str.maketrans("-‐‑–", "−−−−")
_LOWERED = {unicodedata.normalize("NFKC", one): one for one in SUBSCRIPTS}
_RAISED = {unicodedata.normalize("NFKC", one): one for one in SUPERSCRIPTS}
# These read the same on the line, or are raised by their shape.
_AS_THEY_ARE = frozenset(" .,/:*∗′″'†‡§¶#®™©°•·")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_ONE_TERM = re.compile(r"\w+|.|\([^()]*\)")


def subscript(text: str) -> str:
    """What Unicode cannot lower runs on, as in "Teff", or is marked, as in "lim_(x→0)"."""
    if (lowered := _moved(text, _LOWERED)) is not None:
        return lowered
    if _ONE_TERM.fullmatch(text):
        return "".join(_LOWERED.get(one, one) if one.isdigit() else one for one in text)
    return f"_({text})"


def superscript(text: str) -> str:
    """What Unicode cannot raise is marked, as in "L^∞"."""
    if text in _ORDINAL_ENDINGS:
        return text
    if (raised := _moved({"∘": "°", "TM": "™"}.get(text, text), _RAISED)) is not None:
        return raised
    return f"^{text}" if _ONE_TERM.fullmatch(text) else f"^({text})"


def _moved(text: str, forms: dict[str, str]) -> str | None:
    text = text.translate(_DASHES)
    if all(one in forms or one in _AS_THEY_ARE for one in text):
        return "".join(forms.get(one, one) for one in text)
    return None


_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_RELATIONS = frozenset("=<>≤≥⩽⩾≠≈∼≃≅≡∝≪≫≲≳∈∉⊂⊆→↦⇒")
_FUNCTIONS = frozenset("sin cos tan log ln exp det dim mod".split())
_ACCENTS = {
    sign: mark
    for signs, mark in (
        ("^ˆ", "\u0302"),
        ("~˜∼", "\u0303"),
        ("¯‾―ˉ_", "\u0304"),
        ("˙.·", "\u0307"),
        ("¨", "\u0308"),
        ("→", "\u20d7"),
    )
    for sign in signs + mark
}
_ALPHABETS = ("double-struck", "script", "fraktur")
_INVISIBLE = re.compile("[\u2061-\u2064]")
_WHOLE_TERM = re.compile(r"√?[\w.]*|\([^()]*\)")
_AROUND_OPERATOR = re.compile(r" (?=\W)|(?<=\W) ")


@dataclass(slots=True)
class Element:
    name: str
    attributes: str = ""
    children: list["Element | str"] = field(default_factory=list)
    is_closed: bool = False

    def attribute(self, name: str, default: str = "") -> str:
        found = re.search(rf"""(?<![\w-]){name}\s*=\s*(["'])(.*?)\1""", self.attributes)
        return found[2] if found else default


def formula_text(math: Element) -> str:
    return " ".join(_INVISIBLE.sub("", _text(math)).split()).replace("( ", "(")


def _text(element: Element) -> str:
    name = element.name
    if name in _UNSEEN:
        return ""
    if name == "mmultiscripts":
        return _multiscripts([one for one in element.children if isinstance(one, Element)])
    parts = [
        _text(one) if isinstance(one, Element) else one if name == "mtext" else one.strip()
        for one in element.children
        if isinstance(one, Element) or one.strip() or name == "mtext"
    ]
    match name, parts:
        case "mi" | "mo", [sign] if sign in _RELATIONS or sign in _FUNCTIONS:
            return f" {sign} "
        case "mi", [letters] if (alphabet := element.attribute("mathvariant")) in _ALPHABETS:
            return "".join(_in_alphabet(one, alphabet) for one in letters)
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover", _:
            return _scripted(name, parts)
    return _laid_out(element, parts)


def _scripted(name: str, parts: list[str]) -> str:
    match name, parts:
        case "mover", [base, accent] if accent.strip() in _ACCENTS:
            return unicodedata.normalize("NFC", base + _ACCENTS[accent.strip()])
        case "munder", [base, accent] if accent in _ACCENTS:
            return base
        case "msub" | "munder", [base, below]:
            return _with_scripts(base, below, "")
        case "msup" | "mover", [base, above]:
            return _with_scripts(base, "", above)
        case "msubsup" | "munderover", [base, below, above]:
            return _with_scripts(base, below, above)
    return "".join(parts)


def _laid_out(element: Element, parts: list[str]) -> str:
    match element.name, parts:
        case "mfrac", [above, below] if element.attribute("linethickness")[:1] == "0":
            return f"{above} over {below}"
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case "mroot", [base, index]:
            return f"{superscript(index)}√{_grouped(base)}"
        case "mfenced", _:
            inside = element.attribute("separators", ",")[:1].join(parts)
            return f"{element.attribute('open', '(')}{inside}{element.attribute('close', ')')}"
        case "mtable" | "mtr", _:
            return ("; " if element.name == "mtable" else " ").join(parts)
        case "mspace", _:
            return "" if element.attribute("width").startswith(("-", "negative")) else " "
    return "".join(parts)


def _with_scripts(base: str, below: str, above: str) -> str:
    below, above = (_AROUND_OPERATOR.sub("", " ".join(one.split())) for one in (below, above))
    gap = " " if base.endswith(" ") else ""
    return f"{base.rstrip()}{subscript(below)}{superscript(above)}{gap}"


def _multiscripts(children: list[Element]) -> str:
    """A base, then pairs of a sub- and a superscript: those behind it, then those before it."""
    names = [one.name for one in children]
    turn = names.index("mprescripts") if "mprescripts" in names else len(names)
    texts = [_text(one) for one in children]

    def scripts(some: list[str]) -> str:
        return _with_scripts("", "".join(some[::2]), "".join(some[1::2]))

    return scripts(texts[turn + 1 :]) + "".join(texts[:1]) + scripts(texts[1:turn])


def _grouped(text: str) -> str:
    return text if _WHOLE_TERM.fullmatch(text) else f"({text.strip()})"


def _in_alphabet(letter: str, alphabet: str) -> str:
    """Unicode names the oldest of these letters without "mathematical"."""
    name = f"{alphabet} {'capital' if letter.isupper() else 'small'} {letter}"
    for spelling in (f"mathematical {name}", name.replace("fraktur", "black-letter")):
        with suppress(KeyError):
            return unicodedata.lookup(spelling)
    return letter
