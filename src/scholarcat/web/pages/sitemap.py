"""The sitemap: an index, and the works in parts that are quick to write."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

from scholarcat.web.linked_data.addresses import as_uri
from scholarcat.web.pages.visit import Visit
from scholarcat.web.refusals import not_found

_WORKS_PER_PART = 5000


def count_parts(visit: Visit) -> int:
    return max(-(-visit.blocks.count_members() // _WORKS_PER_PART), 1)


def sitemap_index(visit: Visit) -> bytes:
    parts = (f"sitemap-{part}.xml" for part in range(1, count_parts(visit) + 1))
    return _document(visit, "sitemapindex", "sitemap", parts)


def sitemap_part(visit: Visit, part: int) -> bytes:
    if not 1 <= part <= count_parts(visit):
        raise not_found(f"The sitemap has no part {part}.")
    works = visit.blocks.members((part - 1) * _WORKS_PER_PART, _WORKS_PER_PART)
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
    """Searches and queries have no end, and the sitemap leads to every work."""
    base = as_uri(address)
    path = "/" + base.split("/", 3)[3]
    lines = (f"Disallow: {path}{name}\n" for name in ("search?", "query?", "sparql?"))
    return f"User-agent: *\n{''.join(lines)}Sitemap: {base}sitemap.xml\n".encode()
