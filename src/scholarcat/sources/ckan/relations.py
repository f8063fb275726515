"""A package's links to papers, other datasets and web pages."""

import re
from collections.abc import Iterator

from scholarcat.model.resource import Link, Page
from scholarcat.sources.ckan.extras import is_by_language, texts
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import (
    clean_relation_target,
    clean_work_address,
    links,
    relation_named,
)
from scholarcat.sources.portals import dataset_reference
from scholarcat.values.cleaning import lenient, stated
from scholarcat.values.identifiers import ARXIV_PREFIX, doi_iri, find_doi_iris
from scholarcat.values.text.plain import plain_text, verbatim
from scholarcat.values.urls import clean_url

_LINK_FIELDS = {
    "is_referenced_by": "referenced-by",
    "has_version": "has-version",
    "is_version_of": "version-of",
    "related_resource": "related",
}
_PAGES = ("page", "documentation", "describedBy", "website", "program_page_url")
# Lists of references as running text.
_BIBLIOGRAPHIES = {"related_publications": "referenced-by", "related_datasets": "related"}
_NEXT_ENTRY = re.compile(r"^[ \t]{0,8}(?:[*•-]|[0-9]{1,3}[.)])\s|\n[ \t\r]*\n", re.MULTILINE)
_NEXT_SENTENCE = re.compile(
    r"(?<=[.0-9])[ \r]{0,8}\n(?=[^\n]{0,300}\b[12][0-9]{3}\b)(?!https?:|doi)"
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\](\(\w+://[^\s()]*\))")
_RELATIONSHIPS = {"child_of": "part-of", "derives_from": "derived-from", "depends_on": "requires"}
_ARXIV_PAGE = re.compile(
    r"(?i)https?://(?:www\.)?arxiv\.org/(?:abs|pdf)/(\d{4}\.\d{4,5}|[a-z-]+/\d{7})"
)
_ORKG_RESOURCE = "http://orkg.org/orkg/resource/"


def addresses(fields: Fields, *keys: str) -> tuple[str, ...]:
    return present(url for key in keys if key in fields.data for url in _urls(fields, key))


def _urls(fields: Fields, key: str) -> tuple[str, ...]:
    if is_by_language(fields.data.get(key)):
        return tuple(text.value for text in texts(fields, key, clean_url))
    return fields.many(key, clean_url)


def map_pages(package: Fields) -> tuple[Page, ...]:
    return tuple(map(Page, addresses(package, *_PAGES)))


def map_links(package: Fields, portal: str | None) -> tuple[Link, ...]:
    return present(
        (
            *links("described-by", package.many("defined_in", _clean_paper)),
            *(
                link
                for key, relation in _LINK_FIELDS.items()
                for link in links(relation, package.many(key, clean_work_address))
            ),
            *(
                link
                for key, relation in _BIBLIOGRAPHIES.items()
                for entry in _bibliography(package, key)
                for link in links(relation, _linked_works(entry))
            ),
            *links("derived-from", package.many("source", _address_if_any)),
            *links("in-orkg", package.many("link_orkg", _clean_orkg_link)),
            *links("cites", package.many("citation", _address_if_any)),
            *links("related", (entry.one("url", clean_url) for entry in package.each("relations"))),
            *_related_identifiers(package),
            *_links_within_portal(package, portal),
        )
    )


def map_text_references(package: Fields) -> tuple[str, ...]:
    cited = (text for text in package.many("citation", plain_text) if not _address_if_any(text))
    listed = (entry for key in _BIBLIOGRAPHIES for entry in _bibliography(package, key))
    unlinked = (_MARKDOWN_LINK.sub(r"\1 \2", one) for one in listed if not _linked_works(one))
    return present((*cited, *map(plain_text, unlinked)))


def _bibliography(package: Fields, key: str) -> Iterator[str]:
    """Bullets or blank lines part the entries. Without any, a line that ends a sentence does."""
    for text in package.many(key, stated):
        entries = (_NEXT_ENTRY if _NEXT_ENTRY.search(text) else _NEXT_SENTENCE).split(text)
        yield from filter(None, (entry.strip() for entry in entries))


def _linked_works(entry: str) -> tuple[str, ...]:
    return find_doi_iris(entry) or present([_address_if_any(entry)])


def _address_if_any(raw: object) -> str | None:
    is_one_word = isinstance(raw, str) and len(raw.split()) == 1
    return lenient(clean_work_address, raw) if is_one_word else None


def _clean_paper(raw: object) -> str | None:
    """A page of arXiv stands for the paper's DOI, under which a harvest fetches it."""
    page = _ARXIV_PAGE.match(stated(raw))
    return doi_iri(f"{ARXIV_PREFIX}arxiv.{page[1].lower()}") if page else clean_work_address(raw)


def _clean_orkg_link(raw: object) -> str | None:
    """ORKG's RDF names a resource otherwise than its web pages do."""
    url = clean_url(raw) or ""
    site, _, path = url.partition("://")[2].partition("/")
    kind, _, key = path.removeprefix("orkg/").strip("/").partition("/")
    is_resource = kind in ("resource", "resources", "paper", "papers") and key[1:].isdecimal()
    return (
        _ORKG_RESOURCE + key
        if is_resource and site in ("orkg.org", "www.orkg.org")
        else url or None
    )


def _related_identifiers(package: Fields) -> Iterator[Link]:
    for entry in package.each("related_identifiers"):
        target = entry.one(
            "identifier", clean_relation_target(str(entry.data.get("identifier_type")))
        )
        relation = relation_named(str(entry.data.get("relation_type")))
        yield from links(relation, [_clean_paper(target) if relation == "described-by" else target])


def _links_within_portal(package: Fields, portal: str | None) -> Iterator[Link]:
    for entry in package.each("relationships_as_subject"):
        holder = entry.child("__extras") if entry.has("__extras") else entry
        if key := holder.one("object_package_id", verbatim):
            relation = _RELATIONSHIPS.get(str(entry.data.get("type")), "related")
            yield Link(relation, dataset_reference(key, portal))
    for field in ("services_used_list", "datasets_served_list"):
        keys = (key.strip() for text in package.many(field, verbatim) for key in text.split(","))
        yield from links("related", (dataset_reference(key, portal) for key in keys if key))
