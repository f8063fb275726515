"""A title and its subtitle, which sources punctuate and repeat in many ways."""

import unicodedata

_SEPARATORS = " :;,–—"
_ENDS = (".", "?", "!", "…", "：", "？", "！", "。")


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
