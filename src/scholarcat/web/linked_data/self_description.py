"""What the server says about itself: VoID for the graph, and the SPARQL service description."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from pyoxigraph import NamedNode, Quad

from scholarcat.rdf.formats import FORMATS
from scholarcat.rdf.namespaces import abbreviate, term
from scholarcat.release.files import download_name
from scholarcat.release.reader import Release
from scholarcat.web.linked_data.descriptions import LINKS_PER_PAGE
from scholarcat.web.linked_data.graphs import Graph, subject_iris, with_details
from scholarcat.web.linked_data.terms import about

_FORMATS = "http://www.w3.org/ns/formats/"
_GRAPH_FORMATS = [
    NamedNode(_FORMATS + one) for one in ("Turtle", "N-Triples", "JSON-LD", "RDF_XML")
]
_RESULTS_FORMATS = [
    NamedNode(f"{_FORMATS}SPARQL_Results_{name}") for name in ("JSON", "XML", "CSV", "TSV")
]
_LOCAL_NAME = re.compile(r"#?[^/#]*$")
_COPIED_FROM_CATALOGUE = {
    term(name) for name in ("dct:title", "dct:description", "dct:publisher", "dct:license")
}


def void_description(release: Release) -> Iterator[Quad]:
    base = release.address
    document, dataset = f"{base}.well-known/void", _void_dataset(base)
    classes, properties = release.instances_by_class(), release.triples_by_property()
    vocabularies = sorted({_vocabulary_of(iri) for iri in (*classes, *properties)})
    yield from about(
        document, ("rdf:type", term("void:DatasetDescription")), ("foaf:primaryTopic", dataset)
    )
    for quad in release.statements([release.catalogue]):
        if quad.predicate in _COPIED_FROM_CATALOGUE:
            yield Quad(dataset, quad.predicate, quad.object)
    yield from about(
        dataset.value,
        ("rdf:type", term("void:Dataset")),
        ("void:rootResource", NamedNode(release.catalogue)),
        ("void:sparqlEndpoint", NamedNode(f"{base}sparql")),
        ("void:uriLookupEndpoint", NamedNode(f"{base}describe?iri=")),
        *(("void:dataDump", NamedNode(base + download_name(format))) for format in FORMATS),
        *(("void:feature", format) for format in _GRAPH_FORMATS),
        *(("void:exampleResource", NamedNode(one.iri)) for one in release.members(0, 1)),
        *(("void:vocabulary", NamedNode(iri)) for iri in vocabularies),
        ("void:triples", release.manifest.triples),
        ("void:distinctSubjects", release.count_subjects()),
        ("void:classes", len(classes)),
        ("void:properties", len(properties)),
    )
    yield from _partitions(dataset, "class", "void:entities", classes)
    yield from _partitions(dataset, "property", "void:triples", properties)


def service_description(graph: Graph, *, federates: bool) -> Iterator[Quad]:
    """The endpoint in SPARQL's own vocabulary, and the catalogue's data service that it is."""
    endpoint = f"{graph.manifest.base_iri}sparql"
    dataset, default = NamedNode(f"{endpoint}#dataset"), _void_dataset(graph.address)
    yield from about(
        endpoint,
        ("rdf:type", term("sd:Service")),
        ("sd:endpoint", NamedNode(f"{graph.address}sparql")),
        ("sd:supportedLanguage", term("sd:SPARQL11Query")),
        *(("sd:resultFormat", format) for format in (*_RESULTS_FORMATS, *_GRAPH_FORMATS)),
        ("sd:defaultDataset", dataset),
    )
    if federates:
        yield from about(endpoint, ("sd:feature", term("sd:BasicFederatedQuery")))
    yield from about(dataset.value, ("rdf:type", term("sd:Dataset")), ("sd:defaultGraph", default))
    triples = graph.manifest.triples
    yield from about(default.value, ("rdf:type", term("sd:Graph")), ("void:triples", triples))
    links = graph.links_to(endpoint, 0, LINKS_PER_PAGE)
    services = (link for link in links if link.predicate == term("dcat:endpointURL"))
    yield from with_details(graph, subject_iris(services))


def _void_dataset(base_iri: str) -> NamedNode:
    return NamedNode(f"{base_iri}.well-known/void#graph")


def _vocabulary_of(iri: str) -> str:
    """By VoID's rule: up to the last slash, or up to but without the hash."""
    return _LOCAL_NAME.sub("", iri)


def _partitions(
    dataset: NamedNode, kind: str, measure: str, counts: dict[str, int]
) -> Iterator[Quad]:
    for iri, count in counts.items():
        partition = NamedNode(f"{dataset.value}/{kind}/{quote(abbreviate(iri), safe=':/')}")
        yield Quad(dataset, term(f"void:{kind}Partition"), partition)
        yield from about(partition.value, (f"void:{kind}", NamedNode(iri)), (measure, count))
