"""The catalogue: what it says of itself, and the list of what it holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from scholarcat.model.resource import Agent, Contact
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.describe.entities import describe_agent
from scholarcat.rdf.describe.people import contact_node
from scholarcat.rdf.describe.record import add_score
from scholarcat.rdf.formats import FORMATS, Format
from scholarcat.rdf.nodes import BLOCK_END, OBJECT_BREAK, STATEMENT_BREAK, Node, english

_SPARQL_PROTOCOL = "https://www.w3.org/TR/sparql11-protocol/"


@dataclass(frozen=True, kw_only=True)
class Catalog:
    title: str = "Research catalogue"
    description: str = "Papers and datasets."
    publisher: str = "Unnamed publisher"
    contact: str = ""
    """An e-mail address, or empty."""
    has_downloads: bool = False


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


def with_members(catalog: str, resources: Iterable[str], records: Iterable[str]) -> Iterator[str]:
    """The catalogue's block of Turtle with its members added, a piece at a time."""
    yield catalog.removesuffix(BLOCK_END)
    for predicate, iris in (("dcat:dataset", resources), ("dcat:record", records)):
        lead = f"{STATEMENT_BREAK}{predicate} "
        for iri in iris:
            yield f"{lead}<{iri}>"
            lead = OBJECT_BREAK
    yield BLOCK_END


def membership(catalog_iri: str, resource: str | None, record: str | None) -> str:
    """What lists one resource, for a graph that is written in parts."""
    members = ("dcat:dataset", resource), ("dcat:record", record)
    return "".join(f"<{catalog_iri}> {name} <{iri}>{BLOCK_END}" for name, iri in members if iri)
