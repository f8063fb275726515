"""The `Link` header of a description, after the FAIR Signposting profile."""

import re
from collections.abc import Iterator

from pyoxigraph import NamedNode

from scholarcat.rdf.formats import FORMATS
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.values.identifiers import ORCID
from scholarcat.web.linked_data.addresses import address_of, as_uri, with_parameter
from scholarcat.web.linked_data.descriptions import Description
from scholarcat.web.linked_data.terms import term

# By default nginx fails an answer whose headers pass 4 kB. The body has every link anyway.
_MAX_HEADER_BYTES = 3000
_IANA_MEDIA_TYPE = re.compile(r"https?://www\.iana\.org/assignments/media-types/([\w.+/-]+)", re.A)
_GENERAL_CLASSES = {
    term(name).value for name in ("fabio:Expression", "foaf:Agent", "dcat:Resource")
}


def link(target: str, relation: str, media_type: str | None = None) -> str:
    typed = f'; type="{media_type}"' if media_type else ""
    return f'<{as_uri(target)}>; rel="{relation}"{typed}'


def signposts(description: Description, base_iri: str, address: str | None = None) -> str:
    """As many links as fit, the most useful first. A preview's lead to its `address`."""
    graph = _Links(description)
    kept, room = [], _MAX_HEADER_BYTES
    for one in (*_document_links(description, base_iri), *_content_links(description.iri, graph)):
        if len(one) + 2 <= room:
            kept.append(one)
            room -= len(one) + 2
    return ", ".join(kept).replace(f"<{base_iri}", f"<{address or base_iri}")


class _Links:
    def __init__(self, description: Description) -> None:
        self._targets: dict[tuple[object, NamedNode], list[str]] = {}
        for quad in description.quads:
            if isinstance(value := quad.object, NamedNode):
                self._targets.setdefault((quad.subject, quad.predicate), []).append(value.value)

    def targets(self, subject: str, name: str) -> list[str]:
        return self._targets.get((NamedNode(subject), term(name)), [])


def _document_links(description: Description, base_iri: str) -> Iterator[str]:
    iri, page = description.iri, description.page
    address = base_iri + address_of(iri, base_iri)
    if description.has_next_page:
        yield link(with_parameter(address, "page", page + 1), "next")
    if page > 1:
        yield link(with_parameter(address, "page", page - 1), "prev")
    # cite-as promises that the identifier leads here, which a publisher's DOI does not.
    yield link(iri, "cite-as" if iri.startswith(base_iri) else "related")
    yield link(iri, "describes")
    for format in FORMATS:
        yield link(with_parameter(address, "format", format.name), "describedby", format.media_type)


def _content_links(iri: str, graph: _Links) -> Iterator[str]:
    yield link(term("schema:AboutPage").value, "type")
    classes = [one for one in graph.targets(iri, "rdf:type") if one not in _GENERAL_CLASSES]
    classes.sort(key=lambda one: not one.startswith(PREFIXES["fabio"]))
    yield from (link(one, "type") for one in classes[:1])
    yield from (link(one, "license") for one in graph.targets(iri, "dct:license")[:1])
    for file in graph.targets(iri, "dcat:distribution"):
        named = _IANA_MEDIA_TYPE.fullmatch(next(iter(graph.targets(file, "dcat:mediaType")), ""))
        for url in graph.targets(file, "dcat:downloadURL"):
            yield link(url, "item", named[1] if named else None)
    authors = sorted(graph.targets(iri, "dct:creator"), key=lambda one: not one.startswith(ORCID))
    yield from (link(author, "author") for author in authors)
