"""Numbers, dates, terms and a dataset's notes as a page says them."""

import calendar
import re

from markdown_it import MarkdownIt
from markupsafe import Markup
from selectolax.lexbor import LexborHTMLParser

from scholarcat.release.views import date_parts, outside

_UNITS = ("bytes", "kB", "MB", "GB", "TB")


def number(value: float) -> str:
    return f"{value:,}"


def long_date(date: str) -> str:
    year, month, day = [*date_parts(date), 0, 0, 0][:3]
    return " ".join(str(part) for part in (day, calendar.month_name[month], year) if part)


def file_size(size: int | str) -> str:
    power = min((len(str(size)) - 1) // 3, len(_UNITS) - 1)
    return f"{float(size) / 1000**power:,.{1 if power > 1 else 0}f} {_UNITS[power]}"


def shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    head = text[:length]
    return f"{head.rpartition(' ')[0] if ' ' in head[length // 2 :] else head}…"


def without_scheme(iri: str) -> str:
    return re.sub(r"^([a-z][a-z0-9+.-]*://(www\.)?|mailto:)", "", iri)


def in_words(name: str) -> str:
    """`cito:isCorrectedBy` becomes "Corrected by"."""
    local = re.sub("^(is|has|was)(?=[A-Z])", "", name.partition(":")[2])
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", local).capitalize()


_LONGEST_NOTES = 20_000
_LONGEST_EXCERPT = 1000


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(outside(url))


# HTML in the text is escaped, and an image becomes a link. Indentation is rarely meant as code.
_MARKDOWN = _Markdown("js-default", {"breaks": True, "maxNesting": 20}).disable(["image", "code"])


def notes_as_html(notes: str) -> Markup:
    """Empty if they are too long to parse while a visitor waits."""
    if len(notes) > _LONGEST_NOTES:
        return Markup()
    tokens = _MARKDOWN.parse(notes)
    for token in tokens:
        # The page has its own main headings, and its policy allows no inline style.
        if token.type.startswith("heading_"):
            token.tag = "h3"
        token.attrs.pop("style", None)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def notes_excerpt(notes: str) -> str:
    """Their start without the signs of Markdown."""
    return " ".join(LexborHTMLParser(notes_as_html(notes[:_LONGEST_EXCERPT])).text().split())
