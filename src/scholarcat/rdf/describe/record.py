"""The catalogue's record of a resource: what it was made from, and its quality score."""

from scholarcat.model.resource import Origin, Resource
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.nodes import Node, english
from scholarcat.values.dates import chronological
from scholarcat.values.references import digest


def last_change(resource: Resource) -> str | None:
    """When any of its records last changed. DCAT-AP has no catalogue record without this."""
    stamps = [origin.modified for origin in resource.origins if origin.modified]
    return max(stamps, key=chronological) if stamps else resource.modified or resource.issued


def describe_record(subject: Subject, *, is_listed: bool) -> Node:
    types = "dcat:CatalogRecord, prov:Entity" if is_listed else "prov:Entity"
    node = subject.part("record", types)
    node.address("foaf:primaryTopic", subject.iri)
    node.date("dct:modified", last_change(subject.resource))
    origins = [_source_record(subject, origin) for origin in subject.resource.origins]
    node.link_all("prov:wasDerivedFrom", origins)
    return node


def _source_record(subject: Subject, origin: Origin) -> Node:
    name = f"{origin.source}-{digest(origin.id)}"
    newer = newest = _version(subject, origin, name, origin.modified)
    newest.address("rdfs:seeAlso", origin.url)
    for modified in origin.earlier:
        older = _version(subject, origin, f"{name}/{digest(modified)}", modified)
        newer.link("prov:wasRevisionOf", older)
        newer = older
    return newest


def _version(subject: Subject, origin: Origin, name: str, modified: str | None) -> Node:
    node = subject.part("record", "prov:Entity", name)
    node.text("dct:identifier", origin.id)
    source = subject.context.shared(terms.source, (origin.source, origin.label))
    node.link("prov:wasAttributedTo", source)
    node.date("dct:modified", modified)
    return node


_DEFINITION = (
    "The points, out of 325, of data.europa.eu's metadata quality assessment that can be measured "
    "without calling a URL. A catalogue's score is the mean of its resources'."
)


def add_score(node: Node, measurement_iri: str, context: Context, score: float) -> None:
    measurement = Node(measurement_iri, "dqv:QualityMeasurement")
    measurement.link("dqv:isMeasurementOf", context.shared(_metric, "metadata-quality"))
    measurement.add("dqv:computedOn", node.term)
    measurement.add("dqv:value", str(score))
    node.link("dqv:hasQualityMeasurement", measurement)


def _metric(context: Context, name: str) -> Node:
    node = Node(context.iri(f"/metric/{name}"), "dqv:Metric")
    node.add("skos:prefLabel", english("Metadata quality score"))
    node.add("skos:definition", english(_DEFINITION))
    return node
