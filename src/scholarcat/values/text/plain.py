"""Plain text that every RDF format can carry, and a title with its subtitle."""

import re
import unicodedata

from scholarcat.values.cleaning import is_placeholder, stripped
from scholarcat.values.text.markup import strip_markup

# A terminal's colour codes, and characters that XML cannot hold or that are invisible.
# White space is folded separately.
_UNWRITABLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m|"
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LINE_END = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")
_BLANK_LINES = re.compile(r"\n{3,}")
_HEADING = re.compile(
    r"(?i:abstract|summary|résumé|resumen|resumo|zusammenfassung)"
    r"(?:\s*[.:]\s+|:|\s*\n\s*|\s*[–—]\s*|\Z)"
    r"|(?:Abstract){0,1}(?:Abstract|Summary)(?=[A-Z][a-z ])"
    r"|(?:ABSTRACT|SUMMARY) (?![A-Z]+ [A-Z]{2})"
    # "Abstract" is an adjective too: before a small letter, and in some terms of art.
    r"|(?:Abstract|Summary) (?![a-z]|(?:Algebra|Argumentation|Art|Data Type|Expressionis\w+"
    r"|Interpretation|Meaning|State Machine|Statistic|Syntax)s?\b)"
)
_NO_ABSTRACT = re.compile(
    r"\[?(?:no abstract|abstract (?:is )?(?:not |un)available)[\w ]{0,40}\.?\]?", re.IGNORECASE
)
_HAS_LETTER = re.compile(r"[^\W\d_]")
# Ovid's mark for a missing name, and figshare's number for an account.
_NOT_OF_NAME = re.compile(r"&NA;|\([0-9]{4,9}\)$")
# Microsoft Academic's marks for white space, and an author's own e-mail address.
_NOT_OF_AFFILIATION = re.compile(
    r"#(?:TAB|N|R)#|(?:\b(?:e-?mail|electronic)(?: address)?:? ?)?"
    r"[(<]?(?:\{[^{}]{1,200}\}|(?<![\w.+-])[\w.+-]{1,64})@[\w-]+(?:\.[\w-]+)+[)>]?\.?",
    re.IGNORECASE,
)
# What is left of an address that a publisher's site has masked or removed.
_MASKED_ADDRESS = re.compile(r"(?:[ ,;:.]|e-?mail|address|\[email protected\])+", re.IGNORECASE)

_SEPARATORS = " :;,–—"
_ENDS = (".", "?", "!", "…", "：", "？", "！", "。")


def _writable(text: str) -> str:
    if not text.isprintable():
        text = _UNWRITABLE.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def verbatim(raw: object) -> str | None:
    """One line, with anything that looks like markup kept."""
    return " ".join(_writable(stripped(raw)).split()) or None


def plain_text(raw: object) -> str | None:
    """One line without markup: a title."""
    text = raw.strip() if isinstance(raw, str) else stripped(raw)
    if "<" in text or "&" in text:
        text = strip_markup(text, keep_lines=False)
    elif text.isprintable() and "  " not in text:
        return unicodedata.normalize("NFC", text) or None
    return " ".join(_writable(text).split()) or None


def clean_name(raw: object) -> str | None:
    """One line that names something, so not `None`, `n/a` or `unknown`."""
    text = plain_text(raw)
    return None if text is None or is_placeholder(text) else text


def clean_personal_name(raw: object) -> str | None:
    """A contributor's name, or a part of it. It has a letter."""
    name = clean_name(raw)
    if name and ("&" in name or "(" in name):
        name = clean_name(_NOT_OF_NAME.sub("", name))
    return name if name and _HAS_LETTER.search(name) else None


def clean_affiliation(raw: object) -> str | None:
    """An affiliation as printed, without the e-mail address that often ends it."""
    name = clean_name(raw)
    if name and ("@" in name or "#" in name):
        name = clean_name(_NOT_OF_AFFILIATION.sub(" ", name).strip(" ,;"))
    return None if name and _MASKED_ADDRESS.fullmatch(name) else name


def clean_paragraphs(raw: object) -> str | None:
    """Text whose line breaks are meant. Markdown stays, since it reads well as it is."""
    return _paragraphs(strip_markup(stripped(raw), keep_links=True))


def _paragraphs(text: str) -> str | None:
    text = _writable(text)
    if text.isprintable():
        text = " ".join(text.split()) if "  " in text else text.strip()
    else:
        lines = (" ".join(line.split()) for line in _LINE_END.split(text))
        text = _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
    return None if is_placeholder(text) else text


def clean_abstract(raw: object) -> str | None:
    """Text whose paragraphs come from its markup, without the heading "Abstract"."""
    text = _paragraphs(strip_markup(stripped(raw), keep_links=True, keep_lines=False))
    if not text or _NO_ABSTRACT.fullmatch(text):
        return None
    heading = _HEADING.match(text)
    return _paragraphs(text[heading.end() :]) if heading else text


def title_and_subtitle(title: str | None, subtitle: str | None) -> tuple[str | None, str | None]:
    """Both without the mark between them, and no subtitle that the title already has."""
    if not title or not subtitle:
        return title, subtitle
    main, rest = title.rstrip(_SEPARATORS).removesuffix(" -"), subtitle.lstrip(_SEPARATORS)
    if _repeats(main, rest):
        return main or title, None
    # Some publishers give the whole title again as the subtitle.
    if rest.casefold().startswith(f"{main.casefold()}: "):
        rest = rest[len(main) + 2 :]
    return main or title, rest


def full_title(title: str, subtitle: str | None) -> str:
    """As one line, the way it is cited."""
    main, rest = title_and_subtitle(title, subtitle)
    if not main or not rest:
        return main or rest or ""
    return f"{main} {rest}" if main.endswith(_ENDS) or rest[0] == "(" else f"{main}: {rest}"


def _repeats(title: str, subtitle: str) -> bool:
    """One word may recur by chance, as in "Ice and Fire: Fire", unless it ends a divided title."""
    words, again = _words(title), _words(subtitle)
    if len(again) == 1:
        return again in (words, _words(title.rpartition(":")[2]))
    return not again or f" {' '.join(again)} " in f" {' '.join(words)} "


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(" " if unicodedata.category(one)[0] == "P" else one for one in plain).split()
