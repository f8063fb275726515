"""Sub- and superscripts in plain text, by Unicode's characters for them."""

import re
import unicodedata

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
