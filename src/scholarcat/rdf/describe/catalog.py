"""The catalogue: what it says of itself, what it lists, and its record of each resource."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from msgspec.structs import replace

from scholarcat.model.resource import Agent, Contact, Origin, Resource
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.describe.entities import describe_agent
from scholarcat.rdf.describe.people import contact_node
from scholarcat.rdf.formats import FORMATS, Format
from scholarcat.rdf.nodes import Node, english
from scholarcat.values.dates import chronological
from scholarcat.values.references import digest
from scholarcat.values.tables import dcmi_type

_SPARQL_PROTOCOL = "https://www.w3.org/TR/sparql11-protocol/"


@dataclass(frozen=True, kw_only=True)
class Catalog:
    title: str = "Research catalogue"
    description: str = "Papers and datasets."
    publisher: str = "Unnamed publisher"
    contact: str = ""
    """An e-mail address, or empty."""
    theme: str | None = None
    has_downloads: bool = False

    def with_default_theme(self, resource: Resource) -> Resource:
        if not self.theme or resource.themes:
            return resource
        is_dataset = (resource.general_type or dcmi_type(resource.kind)) == "Dataset"
        return replace(resource, themes=(self.theme,)) if is_dataset else resource


def describe_catalog(catalog: Catalog, context: Context, score: float | None) -> Node:
    """The catalogue without its members, of which there can be millions."""
    node = Node(context.iri("/catalog"), "dcat:Catalog")
    node.text("dct:title", catalog.title)
    node.text("dct:description", catalog.description)
    publisher = Agent((), catalog.publisher)
    node.link("dct:publisher", describe_agent(context, f"{node.iri}/publisher", publisher))
    if catalog.contact:
        contact = Contact(catalog.publisher, f"mailto:{quote(catalog.contact, safe='@+')}")
        contact_point = contact_node(Node(f"{node.iri}/contact", "vcard:Kind"), contact)
        node.link("dcat:contactPoint", contact_point)
    node.link("dcat:themeTaxonomy", context.shared(terms.theme_scheme, "data-theme"))
    node.link("dcat:service", _endpoint(context))
    if score is not None:
        add_score(node, f"{node.iri}/quality", context, score)
    if catalog.has_downloads:
        node.link_all("dcat:distribution", [_download(context, one) for one in FORMATS])
    return node


def _endpoint(context: Context) -> Node:
    node = Node(context.iri("/catalog/sparql"), "dcat:DataService")
    node.add("dct:title", english("SPARQL endpoint"))
    node.address("dcat:endpointURL", context.iri("/sparql"))
    node.address("dcat:endpointDescription", context.iri("/sparql"))
    node.link("dct:conformsTo", context.shared(terms.standard, _SPARQL_PROTOCOL))
    return node


def _download(context: Context, format: Format) -> Node:
    node = Node(context.iri(f"/catalog/download/{format.name}"), "dcat:Distribution")
    url = context.iri(f"/dump.{format.extension}")
    node.add("dct:title", english(f"The whole graph as {format.label}"))
    node.address("dcat:accessURL", url)
    node.address("dcat:downloadURL", url)
    node.link("dct:format", context.shared(terms.file_type, format.file_type))
    node.link("dcat:mediaType", context.shared(terms.media_type, format.media_type))
    return node


def with_members(catalog: Node, members: Iterable[tuple[str, str | None]]) -> bytes:
    """The catalogue's block of Turtle, listing these resources and their records."""
    resources, records = [], []
    for resource, record in members:
        resources.append(f"<{resource}>")
        if record:
            records.append(f"<{record}>")
    return catalog.turtle_with({"dcat:dataset": resources, "dcat:record": records})


def membership(catalog_iri: str, resource: str | None, record: str | None) -> bytes:
    """What lists one resource, for a graph that is written in parts."""
    members = ("dcat:dataset", resource), ("dcat:record", record)
    return "".join(f"<{catalog_iri}> {name} <{iri}> .\n" for name, iri in members if iri).encode()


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
    newest.text("rdfs:label", origin.file)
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
