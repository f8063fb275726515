"""Shared nodes that their IRI alone determines: the terms of code lists, pages and events."""

from scholarcat.model.resource import Event
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.nodes import Node, english
from scholarcat.values.languages import country_name, language_name
from scholarcat.values.references import digest, named_reference
from scholarcat.values.tables import EU, IANA, table

_ROUTES = {"closed": "Closed access"}


def _labelled(iri: str, types: str, label: str) -> Node:
    node = Node(iri, types)
    node.add("skos:prefLabel", english(label))
    return node


def _listed(table_name: str, authority: str, code: str, types: str) -> Node:
    iri = f"{EU}{authority}/{code}"
    entry = table(table_name).entries.get(iri)
    return _labelled(iri, types, entry.label if entry else code)


def access_right(_: Context, code: str) -> Node:
    return _listed("access-rights", "access-right", code, "dct:RightsStatement")


def frequency(_: Context, code: str) -> Node:
    return _listed("frequencies", "frequency", code, "dct:Frequency")


def file_type(_: Context, code: str) -> Node:
    if ":" in code:
        return Node(code, "dct:MediaTypeOrExtent")
    return _listed("formats", "file-type", code, "dct:MediaTypeOrExtent")


def theme(context: Context, code: str) -> Node:
    node = _listed("themes", "data-theme", code, "skos:Concept")
    node.link("skos:inScheme", context.shared(theme_scheme, "data-theme"))
    return node


def theme_scheme(_: Context, authority: str) -> Node:
    node = Node(EU + authority, "skos:ConceptScheme")
    node.add("dct:title", english("Data themes"))
    return node


def language(_: Context, code: str) -> Node:
    return _labelled(f"{EU}language/{code.upper()}", "dct:LinguisticSystem", language_name(code))


def country(_: Context, code: str) -> Node:
    return _labelled(f"{EU}country/{code}", "dct:Location", country_name(code))


def dcmi_type(_: Context, name: str) -> Node:
    return _labelled(f"http://purl.org/dc/dcmitype/{name}", "skos:Concept", name)


def work(context: Context, reference: str) -> Node:
    return Node(context.iri(reference), "fabio:Work")


def open_access_route(context: Context, route: str) -> Node:
    label = _ROUTES.get(route, f"{route.capitalize()} open access")
    node = _labelled(
        context.iri(f"/open-access/{route}"), "skos:Concept, dct:RightsStatement", label
    )
    node.text("skos:notation", route)
    return node


def media_type(_: Context, name: str) -> Node:
    escaped = name.replace("^", "%5E").replace("#", "%23")
    node = Node(IANA + escaped, "dct:MediaType")
    node.text("rdfs:label", name)
    return node


def standard(_: Context, iri: str) -> Node:
    return Node(iri, "dct:Standard")


def document(_: Context, url: str) -> Node:
    return Node(url, "foaf:Document")


def source(context: Context, name_and_label: tuple[str, str]) -> Node:
    name, label = name_and_label
    node = Node(context.iri(f"/source/{name}"), "prov:Agent, c4o:BibliographicInformationSource")
    node.text("rdfs:label", label)
    return node


def event(context: Context, event: Event) -> Node:
    # Events have no identifiers, so only those that agree in everything are one.
    details = digest(
        *(part or "" for part in (event.name, event.acronym, event.place, event.start, event.end))
    )
    node = Node(context.iri(named_reference("event", event.name, details)), "bibo:Conference")
    node.text("dct:title", event.name)
    node.text("bibo:shortTitle", event.acronym)
    node.text("schema:location", event.place)
    node.date("schema:startDate", event.start)
    node.date("schema:endDate", event.end)
    return node
