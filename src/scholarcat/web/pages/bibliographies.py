"""A selection as a bibliography, as a list in another site's page, and as a feed."""

from base64 import b64encode
from hashlib import sha256
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from markupsafe import Markup

from scholarcat.base.errors import InputError
from scholarcat.base.wording import counted
from scholarcat.exports import bibliography
from scholarcat.exports.apa import apa
from scholarcat.exports.bibliography import DEFAULT_STYLE, PAGE_CSS, Style, named_style
from scholarcat.release.selection import Selection
from scholarcat.release.views import date_parts
from scholarcat.values.text.plain import verbatim
from scholarcat.values.text.tex import readable
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.pages.visit import Visit

MOST_FORMATTED = 2_000
"""For a visitor, who must not hold the server up for long."""
NEWEST = 100
"""How many works a feed or an embedded list has, unless it is asked for another number."""

_CSS_HASH = b64encode(sha256(PAGE_CSS.encode()).digest()).decode()
EMBEDDED_POLICY = f"default-src 'none'; style-src 'sha256-{_CSS_HASH}'; base-uri 'none'"


class Asked(NamedTuple):
    selection: Selection
    node: str
    """The IRI of the node on whose page it was asked for, if any."""
    parameters: tuple[tuple[str, str], ...]
    """Those that give the selection there."""
    style: str
    limit: int

    def address(self, visit: Visit, **extra: str) -> str:
        """Absolute, as it is for use on other sites."""
        page = visit.links.address(self.node) if self.node else "search"
        return with_parameters(visit.release.address + page, *self.parameters, **extra)


def bibliography_page(visit: Visit, asked: Asked) -> bytes:
    """Of a selection, or of the work that is asked for."""
    try:
        style, fault = named_style(asked.style), ""
    except InputError as error:
        style, fault, asked = named_style(""), str(error), asked._replace(style=DEFAULT_STYLE)
    if asked.node and visit.views.node(asked.node).is_work:
        selected, works = None, [visit.views.work(asked.node)]
    else:
        selected = visit.release.select(asked.selection)
        works = list(selected.works()) if selected.count <= MOST_FORMATTED else []
    entries = bibliography.entries(list(map(bibliography.reference, works)), style)

    def here(*extra: tuple[str, str]) -> str:
        address = visit.links.node(asked.node) if asked.node else visit.links.search()
        return with_parameters(address, *asked.parameters, *extra)

    return visit.render(
        "bibliography.html",
        selected=selected,
        subject=selected.wording if selected else readable(works[0].title),
        entries=[Markup(entry) for _, entry in entries],
        most=MOST_FORMATTED,
        newest=NEWEST,
        style=style,
        fault=fault,
        style_name=asked.style,
        address=here,
        embedded=asked.address(visit, format="embed", style=asked.style),
    )


def embedded_list(visit: Visit, asked: Asked, style: Style) -> bytes:
    selected = visit.release.select(asked.selection)
    references = [
        bibliography.reference(visit.views.work(iri)) for iri in selected.newest(asked.limit)
    ]
    part = f"The newest {len(references):,} of " if len(references) < selected.count else ""
    source = Markup('<p><a href="{}">{}{} in {}</a></p>\n').format(
        asked.address(visit), part, counted(selected.count, "work"), visit.site_title
    )
    return bibliography.bare_page(
        selected.wording, bibliography.by_year(references, style) + str(source)
    )


def atom_feed(visit: Visit, asked: Asked) -> bytes:
    release, selected = visit.release, visit.release.select(asked.selection)

    def add(parent: Element, name: str, text: str = "", **attributes: str) -> Element:
        element = SubElement(parent, name, attributes)
        element.text = verbatim(text)
        return element

    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add(feed, "id", own := asked.address(visit, format="atom"))
    add(feed, "title", f"{selected.wording} · {visit.site_title}")
    add(feed, "updated", release.manifest.built)
    add(add(feed, "author"), "name", visit.site_title)
    add(feed, "link", rel="self", href=own)
    add(feed, "link", rel="alternate", type="text/html", href=asked.address(visit))
    for work in map(visit.views.work, selected.newest(asked.limit)):
        entry, item = add(feed, "entry"), bibliography.reference(work)
        add(entry, "id", work.iri)
        add(entry, "title", item["title"])
        add(entry, "link", href=release.address + visit.links.address(work.iri))
        add(entry, "updated", _midnight(work.date) or release.manifest.built)
        for name in work.card.authors:
            add(add(entry, "author"), "name", name)
        add(entry, "summary", apa(item) + Markup("<p>{}</p>").format(work.summary), type="html")
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _midnight(date: str) -> str:
    """Atom has no dates that state only a year or a month."""
    return "{:04}-{:02}-{:02}T00:00:00Z".format(*parts, 1, 1) if (parts := date_parts(date)) else ""
