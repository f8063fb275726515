"""What a resource is about, and which places and times it covers."""

from collections.abc import Iterator

from scholarcat.model import KnownPlace, Period, Place
from scholarcat.rdf import describe_terms as terms
from scholarcat.rdf.context import Context, Subject
from scholarcat.rdf.describe_entities import describe_place, entity_node
from scholarcat.rdf.nodes import Node, tagged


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
    shared = context.directory.entity(KnownPlace, context.directory.main(known.ids[0])).entity
    return isinstance(shared, KnownPlace) and known.outline not in (None, shared.outline)


def _period(subject: Subject, number: int, period: Period) -> Node:
    node = subject.part("period", "dct:PeriodOfTime", str(number))
    node.date("dcat:startDate", period.start)
    node.date("dcat:endDate", period.end)
    return node
