"""The pages that sum up: home, the list of all works, the sitemap, and the annual report."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from xml.sax.saxutils import escape

from markupsafe import Markup

from scholarcat.base.errors import not_found
from scholarcat.exports.spreadsheets import xlsx_chunks
from scholarcat.exports.statistics import Statistics, ours_by_default, sheets
from scholarcat.rdf.formats import FORMATS
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.files import download_name
from scholarcat.release.selection import Selection
from scholarcat.values.tables import dcmi_type
from scholarcat.web.linked_data.addresses import as_uri
from scholarcat.web.pages.links import PER_PAGE, last_page, pager
from scholarcat.web.pages.search_page import SHOWN_FACETS
from scholarcat.web.pages.visit import Visit

_BARS = 8


def home_page(visit: Visit) -> bytes:
    index, views = visit.release.select(Selection()), visit.views
    types, access = index.counts("type"), index.counts("access")
    genres: Counter[str] = Counter()
    for one in types:
        genres[dcmi_type(one.value)] += one.works
    ours = ours_by_default(visit.release, Selection())
    units = index.counts("unit", _BARS)
    instances = visit.release.instances_by_class()
    catalogue = views.node(visit.release.catalogue)
    sizes = visit.release.downloads
    files = ((one, download_name(one, packed=True)) for one in FORMATS)
    return visit.render(
        "home.html",
        description=catalogue.value("dct:description"),
        publisher=views.first(catalogue, "dct:publisher").label,
        contact=views.first(catalogue, "dcat:contactPoint").value("vcard:hasEmail"),
        holdings=[
            (genres["Text"], "publication", ""),
            (genres["Dataset"], "dataset", ""),
            (genres["Software"], "program", ""),
            (instances.get(PREFIXES["foaf"] + "Person", 0), "person", "people"),
            (instances.get(PREFIXES["foaf"] + "Organization", 0), "organisation", ""),
        ],
        report=Statistics(visit.release, ours),
        institution=next(iter(visit.release.our_organisations()), ""),
        has_units=bool(units),
        organisations=units or index.counts("organisation", _BARS),
        types=types[:_BARS],
        topics=index.counts("topic", _BARS),
        access=access,
        downloads=[(format, sizes[name].size) for format, name in files if name in sizes],
    )


def browse_page(visit: Visit, selection: Selection, page: int) -> bytes:
    """What a static site has in place of a search."""
    selected = visit.release.select(selection)
    paging = pager(page, selected.count, lambda number: visit.links.works(selection, number))
    works = selected.cards(paging.offset, PER_PAGE)
    return visit.render("browse.html", selected=selected, cards=works, pager=paging)


_WORKS_PER_PART = 5000


def count_parts(visit: Visit) -> int:
    return last_page(visit.release.count_members(), _WORKS_PER_PART)


def sitemap_index(visit: Visit) -> bytes:
    parts = (f"sitemap-{part}.xml" for part in range(1, count_parts(visit) + 1))
    return _document(visit, "sitemapindex", "sitemap", parts)


def sitemap_part(visit: Visit, part: int) -> bytes:
    if not 1 <= part <= count_parts(visit):
        raise not_found(f"The sitemap has no part {part}.")
    works = visit.release.members((part - 1) * _WORKS_PER_PART, _WORKS_PER_PART)
    addresses = [visit.links.address(work.iri) for work in works]
    return _document(visit, "urlset", "url", ["", *addresses] if part == 1 else addresses)


def _document(visit: Visit, root: str, item: str, addresses: Iterable[str]) -> bytes:
    base = as_uri(visit.release.address)
    lines = "".join(f"<{item}><loc>{escape(base + one)}</loc></{item}>\n" for one in addresses)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{lines}</{root}>\n'
    ).encode()


def robots(address: str) -> bytes:
    """Searches, filters and queries have no end, and the sitemap leads to every work."""
    base = as_uri(address)
    path = "/" + base.split("/", 3)[3]
    endless = ["search?", "statistics?", "query?", "sparql?"]
    endless += (f"*?*{facet}=" for facet in SHOWN_FACETS)
    lines = (f"Disallow: {path}{name}\n" for name in endless)
    return f"User-agent: *\n{''.join(lines)}Sitemap: {base}sitemap.xml\n".encode()


def statistics_page(visit: Visit, selection: Selection) -> bytes:
    return visit.render("statistics.html", report=Statistics(visit.release, selection), frame="")


def statistics_file(visit: Visit, selection: Selection) -> bytes:
    """It holds its styles and logo, so it can be sent by mail."""
    assets = visit.look.assets
    logo = assets.get(visit.look.logo)
    return visit.render(
        "statistics.html",
        report=Statistics(visit.release, selection),
        frame="document.html",
        stylesheet=Markup(assets["site.css"].body.decode()),
        logo=logo and f"data:{logo.media_type};base64,{b64encode(logo.body).decode()}",
    )


def statistics_workbook(visit: Visit, selection: Selection) -> bytes:
    report = Statistics(visit.release, selection, longest=1000)
    return b"".join(xlsx_chunks(sheets(report, visit.links.works)))
