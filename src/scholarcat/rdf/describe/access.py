"""How to get at a resource, on which terms, and what it covers."""

from collections.abc import Iterator

from scholarcat.model.resource import Checksum, File, Page, Period, Place
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.describe.entities import describe_place, entity_node, settled
from scholarcat.rdf.nodes import Node, tagged
from scholarcat.values.references import digest


def add_access(node: Node, subject: Subject) -> None:
    resource, context = subject.resource, subject.context
    node.link("dct:license", entity_node(context, resource.licence))
    node.link("dct:accessRights", context.shared(terms.access_right, resource.access))
    route = context.shared(terms.open_access_route, resource.open_access_route)
    statements = [statement(subject, "dct:RightsStatement", text) for text in resource.rights]
    node.link_all("dct:rights", [route, *statements])
    _add_pages(node, subject, "dcat:landingPage", tuple(map(Page, resource.landing_pages)))
    _add_pages(node, subject, "foaf:page", resource.pages)
    node.link_all("dcat:distribution", [_distribution(subject, file) for file in resource.files])


def is_own_page(subject: Subject) -> bool:
    resource = subject.resource
    return subject.iri in (*resource.landing_pages, *(page.url for page in resource.pages))


def statement(subject: Subject, types: str, text: str, owner: str = "") -> Node:
    node = subject.part("statement", types, digest(types, text, owner))
    node.text("rdfs:label", text)
    return node


def _add_pages(node: Node, subject: Subject, predicate: str, pages: tuple[Page, ...]) -> None:
    nodes = [
        node if page.url == subject.iri else subject.context.shared(_page, page) for page in pages
    ]
    node.link_all(predicate, nodes)


def _page(context: Context, page: Page) -> Node:
    node = terms.document(context, page.url)
    node.link("dct:isPartOf", entity_node(context, page.repository))
    return node


def _distribution(subject: Subject, file: File) -> Node:
    context, name = subject.context, digest(file.key)
    node = subject.part("distribution", "dcat:Distribution", name)
    node.add_all("dct:title", map(tagged, file.titles))
    node.add_all("dct:description", map(tagged, file.descriptions))
    # A restricted file may have no address but the one that is withheld.
    node.address("dcat:accessURL", file.access_url or subject.iri)
    node.address("dcat:downloadURL", file.download_url)
    node.link("dct:format", context.shared(terms.file_type, file.format))
    node.text("schema:encodingFormat", file.format_label)
    node.link("dcat:mediaType", context.shared(terms.media_type, file.media_type))
    node.link("dcat:compressFormat", context.shared(terms.media_type, file.compression))
    node.link("dcat:packageFormat", context.shared(terms.media_type, file.packaging))
    node.typed("dcat:byteSize", file.size, "nonNegativeInteger")
    if file.checksum:
        node.link("spdx:checksum", _checksum(subject, name, file.checksum))
    inherited = subject.resource.licence if file.shares_licence else None
    node.link("dct:license", entity_node(context, file.licence or inherited))
    if file.rights:
        node.link("dct:rights", statement(subject, "dct:RightsStatement", file.rights, name))
    if file.restricted:
        node.link("dct:accessRights", context.shared(terms.access_right, "RESTRICTED"))
    node.date("dct:issued", file.issued)
    node.date("dct:modified", file.modified)
    node.link_all("dct:language", [context.shared(terms.language, one) for one in file.languages])
    node.link_all("foaf:page", [context.shared(_page, Page(url)) for url in file.pages])
    node.link_all("dct:conformsTo", [context.shared(terms.standard, one) for one in file.standards])
    node.link("dct:isPartOf", entity_node(context, file.repository))
    node.stated(file.statements)
    return node


def _checksum(subject: Subject, name: str, checksum: Checksum) -> Node:
    node = subject.part("checksum", "spdx:Checksum", name)
    node.add("spdx:algorithm", f"spdx:checksumAlgorithm_{checksum.algorithm}")
    node.typed("spdx:checksumValue", checksum.value, "hexBinary")
    return node


def add_coverage(node: Node, subject: Subject) -> None:
    resource, context = subject.resource, subject.context
    node.add_all("dcat:keyword", map(tagged, resource.keywords))
    node.link_all("dct:subject", [entity_node(context, one) for one in resource.subjects])
    node.link_all("dcat:theme", [context.shared(terms.theme, code) for code in resource.themes])
    node.link_all("dct:spatial", _places(subject))
    periods = enumerate(resource.periods, 1)
    node.link_all("dct:temporal", [_period(subject, number, one) for number, one in periods])
    node.link("dct:accrualPeriodicity", context.shared(terms.frequency, resource.frequency))
    node.typed("dcat:spatialResolutionInMeters", resource.spatial_resolution, "decimal")
    node.typed("dcat:temporalResolution", resource.temporal_resolution, "duration")
    standards = [context.shared(terms.standard, iri) for iri in resource.standards]
    node.link_all("dct:conformsTo", standards)


def _places(subject: Subject) -> Iterator[Node | None]:
    context = subject.context
    for number, place in enumerate(subject.resource.places, 1):
        yield context.shared(terms.country, place.country)
        yield entity_node(context, place.known)
        if _needs_own_node(context, place):
            node = subject.part("place", "dct:Location", str(number))
            yield describe_place(node, place.name, place.geometry, place.box)


def _needs_own_node(context: Context, place: Place) -> bool:
    """A place with an IRI has one outline, so a resource that draws another keeps that apart."""
    if not (known := place.known):
        return bool(place.name or place.geometry or place.box)
    return known.outline not in (None, settled(context, known).outline)


def _period(subject: Subject, number: int, period: Period) -> Node:
    node = subject.part("period", "dct:PeriodOfTime", str(number))
    node.date("dcat:startDate", period.start)
    node.date("dcat:endDate", period.end)
    return node
