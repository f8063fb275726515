"""Shared nodes that records have a say in, and their names as one work prints them."""

from typing import TypeVar, cast

from msgspec.structs import replace

from scholarcat.identity.ours import UNIT
from scholarcat.model.resource import (
    Agent,
    Award,
    Concept,
    Contribution,
    Entity,
    KnownPlace,
    Licence,
    Venue,
)
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context
from scholarcat.rdf.nodes import Node
from scholarcat.values.licences import find_licence
from scholarcat.values.names import split_name

_Entity = TypeVar("_Entity", bound=Entity)


def settled(context: Context, entity: _Entity) -> _Entity:
    """What all the records together say of an entity that has a reference."""
    kind, main = cast("type[Entity]", type(entity)), context.directory.main(entity.ids[0])
    return cast(_Entity, context.directory.entity(kind, main).entity)


def entity_node(context: Context, entity: Entity | None) -> Node | None:
    """The node of an entity, as all the records that mention it describe it together."""
    return _node(context, type(entity), entity.ids[0]) if entity else None


def organisation_node(context: Context, reference: str) -> Node | None:
    return _node(context, Agent, reference)


def _node(context: Context, kind: type[Entity], reference: str) -> Node | None:
    return context.shared(_describe, (kind, context.directory.main(reference)), _add_relatives)


def _describe(context: Context, kind_and_reference: tuple[type[Entity], str]) -> Node:
    entity, other_names = context.directory.entity(*kind_and_reference)
    iri = context.iri(entity.ids[0])
    match entity:
        case Agent():
            node = describe_agent(context, iri, entity)
        case Concept():
            node = _concept(context, iri, entity)
        case Venue():
            node = _venue(iri, entity)
        case Licence():
            node = _licence(iri, entity)
        case Award():
            node = _award(context, iri, entity)
        case KnownPlace():
            node = describe_place(Node(iri, "dct:Location"), entity.name, *entity.outline or ())
    node.name = entity.name
    node.texts("skos:altLabel", other_names)
    node.add_all("owl:sameAs", [f"<{context.iri(alias)}>" for alias in entity.ids[1:]])
    return node


def _add_relatives(context: Context, key: tuple[type[Entity], str], node: Node) -> None:
    body = context.directory.entity(*key).entity
    if not isinstance(body, Agent) or not (body.parents or body.successors):
        return
    parents, successors = (
        [one for other in others if (one := _node(context, Agent, other)) and one is not node]
        for others in (body.parents, body.successors)
    )
    node.link_all("org:subOrganizationOf", parents)
    if successors:
        iri = context.iri(f"/succession/{body.ids[0].rpartition('/')[2]}")
        change = Node(iri, "org:ChangeEvent")
        change.is_shared = True
        change.address("org:originalOrganization", node.iri)
        change.link_all("org:resultingOrganization", successors)
        node.link("org:changedBy", change)


def describe_agent(context: Context, iri: str, agent: Agent) -> Node:
    node = Node(iri, f"foaf:Agent, foaf:{'Person' if agent.is_person else 'Organization'}")
    if agent.ids and agent.ids[0].startswith(UNIT):
        node.types += ", org:OrganizationalUnit"
    # Publishers deposit ROR ids without names, and the link is worth more than the name.
    node.text("foaf:name", agent.name or iri)
    node.text("foaf:givenName", agent.given)
    node.text("foaf:familyName", agent.family)
    node.link("dct:spatial", context.shared(terms.country, agent.country))
    return node


def describe_place(
    node: Node, name: str | None, geometry: str | None = None, box: str | None = None
) -> Node:
    node.text("skos:prefLabel", name)
    node.text("dcat:bbox", box)
    node.text("locn:geometry", geometry)
    return node


def _concept(context: Context, iri: str, concept: Concept) -> Node:
    node = Node(iri, "skos:Concept")
    node.text("skos:prefLabel", concept.name)
    if not _closes_a_circle(context, concept):
        node.link("skos:broader", entity_node(context, concept.broader))
    node.address("skos:exactMatch", concept.match)
    return node


def _closes_a_circle(context: Context, concept: Concept) -> bool:
    """Records can make a concept broader than itself. The circle is cut at its least IRI."""
    start, passed = concept.ids[0], set()
    while concept.broader:
        concept = settled(context, concept.broader)
        if (reference := concept.ids[0]) <= start or reference in passed:
            return reference == start
        passed.add(reference)
    return False


def _venue(iri: str, venue: Venue) -> Node:
    node = Node(iri, f"fabio:{venue.kind or 'ExpressionCollection'}")
    numbers = [f"ISSN {issn}" for issn in venue.issns] + [f"ISBN {isbn}" for isbn in venue.isbns]
    node.text("dct:title", venue.name or next(iter(numbers), iri))
    node.text("fabio:hasSubtitle", venue.subtitle)
    node.text("fabio:hasShortTitle", venue.short_name)
    node.texts("bibo:issn", venue.issns)
    node.text("prism:issn", venue.print_issn)
    node.text("prism:eIssn", venue.electronic_issn)
    node.text("fabio:hasIssnL", venue.linking_issn)
    node.texts("bibo:isbn", venue.isbns)
    return node


def _licence(iri: str, licence: Licence) -> Node:
    node = Node(iri, "dct:LicenseDocument")
    known = find_licence(iri)
    node.text("rdfs:label", licence.name)
    node.address("skos:exactMatch", known.match if known else None)
    return node


def _award(context: Context, iri: str, award: Award) -> Node:
    node = Node(iri, "frapo:Grant")
    node.text("frapo:hasGrantNumber", award.number)
    node.text("dct:title", award.name)
    node.link("frapo:isAwardedBy", _node(context, Agent, award.funder))
    return node


def printed_agent(context: Context, contribution: Contribution) -> Agent:
    """The name in its parts, as far as they are known. Empty if the work gives only an id."""
    agent = contribution.agent
    if agent.ids and (shared := settled(context, agent)).renamed:
        agent = Agent((), shared.name, agent.is_person)
    elif contribution.printed_name:
        agent = Agent((), contribution.printed_name, agent.is_person)
    is_whole = agent.is_person and not (agent.given and agent.family)
    parts = split_name(agent.name) if is_whole else None
    if not parts:
        return agent
    return replace(agent, given=parts.given, family=parts.family, suffix=parts.suffix or None)


def printed_title(context: Context, venue: Venue | None) -> str:
    """Empty if the venue is not published."""
    if not venue or not entity_node(context, venue):
        return ""
    shared = settled(context, venue)
    return shared.name if shared.renamed else venue.printed_name or venue.name or shared.name
