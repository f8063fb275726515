"""A merged resource as nodes of the graph."""

from typing import NamedTuple

from scholarcat.identity.identified import Identified
from scholarcat.identity.inferences import Inference
from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Agent, Contribution, Identifier, Resource, Text
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.access import add_access, add_coverage, is_own_page, statement
from scholarcat.rdf.describe.catalog import add_score, describe_record, last_change
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.describe.entities import entity_node, printed_agent, printed_title
from scholarcat.rdf.describe.identity import add_identity, add_versions
from scholarcat.rdf.describe.links import add_links, add_orkg
from scholarcat.rdf.describe.people import add_contacts, add_contributions, add_funding
from scholarcat.rdf.nodes import Node, Unit, reachable, tagged
from scholarcat.values.dates import first_day
from scholarcat.values.identifiers import doi_iri
from scholarcat.values.references import digest
from scholarcat.values.tables import dcmi_type
from scholarcat.values.text.plain import full_title

_NAMED_AUTHORS = 3
_LITERALS = [row for row in ATTRIBUTES.values() if row.literal]
_SCHEMES = {"local": "local-resource-identifier-scheme"}
_OWN_PROPERTIES = {"pmid": "fabio:hasPubMedId", "pmcid": "fabio:hasPubMedCentralId"}
_UNDATED = Remark(
    "info", Code.UNDATED, "", "The record has no date at all, so it gets no dcat:CatalogRecord."
)


class Description(NamedTuple):
    iri: str
    is_listed: bool
    """Whether the catalogue lists it. Grants stay outside."""
    record: str | None
    """The IRI of its catalogue record."""
    unit: Unit
    own: list[Node]
    """The resource, then its parts."""
    shared: list[Node]
    remarks: list[Remark]
    inferences: list[Inference]


def describe(identified: Identified, context: Context, score: int) -> Description:
    resource, subject = identified.resource, Subject(identified, context)
    node = Node(subject.iri, _types(subject))
    for add in (
        _add_texts,
        _add_identifiers,
        _add_publication,
        add_contributions,
        add_contacts,
        add_funding,
        add_coverage,
        add_access,
        add_links,
        add_orkg,
        add_versions,
        add_identity,
    ):
        add(node, subject)
    node.stated(resource.statements)
    is_listed = not resource.is_grant
    if is_listed:
        add_score(node, subject.part_iri("quality"), context, score)
    has_record = is_listed and last_change(resource) is not None
    if is_listed and not has_record:
        subject.remarks.append(_UNDATED)
    record = describe_record(subject, is_listed=has_record)
    nodes = reachable(node) + reachable(record)
    own = [one for one in nodes if not one.is_shared]
    return Description(
        subject.iri,
        is_listed,
        record.iri if has_record else None,
        Unit.of("resource", [(one.iri, one.turtle) for one in own]),
        own,
        [one for one in nodes if one.is_shared],
        subject.remarks,
        subject.inferences,
    )


def _types(subject: Subject) -> str:
    kind = subject.resource.kind or "Expression"
    types = ["dcat:Dataset", "dcat:Resource", "fabio:Expression", f"fabio:{kind}"]
    types = ["frapo:Grant"] if subject.resource.is_grant else list(dict.fromkeys(types))
    return ", ".join([*types, "foaf:Document"] if is_own_page(subject) else types)


def _add_texts(node: Node, subject: Subject) -> None:
    resource = subject.resource
    node.add_all("dct:title", map(tagged, resource.titles))
    node.text("fabio:hasSubtitle", resource.subtitle)
    node.texts("dct:alternative", resource.other_titles)
    abstract = [Text(resource.abstract)] if resource.abstract else []
    descriptions = [*abstract, *resource.descriptions]
    descriptions = descriptions or [Text(_citation(resource, subject.context))]
    node.add_all("dct:description", map(tagged, descriptions))
    node.text("dct:abstract", resource.abstract)
    if not resource.is_grant:
        general_type = resource.general_type or dcmi_type(resource.kind)
        node.link("dct:type", subject.context.shared(terms.dcmi_type, general_type))
    languages = [subject.context.shared(terms.language, code) for code in resource.languages]
    node.link_all("dct:language", languages)
    if resource.provenance:
        provenance = statement(subject, "dct:ProvenanceStatement", resource.provenance)
        node.link("dct:provenance", provenance)


def _add_identifiers(node: Node, subject: Subject) -> None:
    resource = subject.resource
    node.text("prism:doi", resource.doi)
    node.texts("dct:identifier", [identifier.value for identifier in resource.identifiers])
    for scheme, predicate in _OWN_PROPERTIES.items():
        node.texts(predicate, [one.value for one in resource.identifiers if one.scheme == scheme])
    node.link_all("adms:identifier", [_identifier(subject, one) for one in resource.identifiers])
    # An alias that several resources have leads to none of them.
    directory, main = subject.context.directory, resource.ids[0]
    aliases = [alias for alias in resource.ids[1:] if directory.main(alias) == main]
    node.add_all("owl:sameAs", [f"<{subject.context.iri(alias)}>" for alias in aliases])


def _identifier(subject: Subject, identifier: Identifier) -> Node:
    name = f"{identifier.scheme}-{digest(identifier.value)[:12]}"
    node = subject.part("identifier", "adms:Identifier, datacite:Identifier", name)
    node.text("skos:notation", identifier.value)
    scheme = _SCHEMES.get(identifier.scheme, identifier.scheme)
    node.add("datacite:usesIdentifierScheme", f"datacite:{scheme}")
    return node


def _add_publication(node: Node, subject: Subject) -> None:
    resource, context = subject.resource, subject.context
    node.date("dct:issued", resource.issued)
    # SPARQL cannot compare a year with a day, so queries get values of one datatype each.
    if date := resource.issued or resource.created:
        node.typed("scholarcat:year", int(date[:4]), "integer")
        node.typed("scholarcat:sortDate", first_day(date), "date")
    node.date("dct:created", resource.created)
    node.date("dct:dateAccepted", resource.accepted)
    node.date("dct:modified", resource.modified)
    node.text("dcat:version", resource.version)
    node.text("adms:versionNotes", resource.version_notes)
    node.link("dct:publisher", entity_node(context, resource.publisher))
    node.link("frbr:partOf", entity_node(context, resource.venue))
    node.link("dct:isPartOf", entity_node(context, resource.book))
    node.link("schema:isPartOf", _printed_container(subject))
    node.link("schema:sourceOrganization", entity_node(context, resource.institution))
    for row in _LITERALS:
        for value in row.values(resource):
            node.literal(row.properties[0], value, row.literal)
    node.link("bibo:presentedAt", context.shared(terms.event, resource.event))


def _printed_container(subject: Subject) -> Node | None:
    """The book within its series, or else the venue, as this work names them."""
    resource = subject.resource
    container = None
    for name, venue in (("venue", resource.venue), ("book", resource.book)):
        if venue and (title := printed_title(subject.context, venue)):
            node = subject.part("container", "schema:CreativeWork", name)
            node.text("schema:name", title)
            node.texts("schema:issn", venue.issns)
            node.texts("schema:isbn", venue.isbns)
            node.link("schema:isPartOf", container)
            container = node
    if container:
        container.date("schema:datePublished", resource.cover_date)
    return container


# The citation that describes a work without an abstract


def _citation(resource: Resource, context: Context) -> str:
    title = full_title(resource.titles[0].value, resource.subtitle)
    date = (resource.venue and resource.cover_date) or resource.issued
    year = f"({date[:4]})" if date else None
    authors = _authors(resource, context)
    opening = [_joined(" ", authors, year), title] if authors else [_joined(" ", title, year)]
    sentences = [
        text if text.endswith((".", "?", "!")) else f"{text}."
        for text in (*opening, _published_in(resource, context))
        if text
    ]
    return _joined(" ", *sentences, resource.doi and doi_iri(resource.doi))


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _authors(resource: Resource, context: Context) -> str:
    authors = [one for one in resource.contributions if one.role == "author"]
    if len(authors) > _NAMED_AUTHORS:
        return _joined(" ", _author(authors[0], context), "et al.")
    names = [_author(author, context) for author in authors]
    return _joined("; " if any("," in name for name in names) else ", ", *names)


def _author(author: Contribution, context: Context) -> str:
    if author.agent.ids and not entity_node(context, author.agent):
        return ""
    return printed_agent(context, author).name or _name(author.agent, context)


def _name(organisation: Agent | None, context: Context) -> str:
    """The name that the graph gives it, which a correction may have set."""
    if not organisation or not organisation.ids:
        return organisation.name if organisation else ""
    node = entity_node(context, organisation)
    return node.name if node else ""


def _published_in(resource: Resource, context: Context) -> str:
    container = printed_title(context, resource.book or resource.venue)
    if not container:
        return _name(resource.institution, context) or _name(resource.publisher, context)
    number = _joined("", resource.volume, resource.issue and f"({resource.issue})")
    pages = resource.page_range or _joined("-", resource.first_page, resource.last_page)
    return _joined(", ", container, number, pages or resource.article_number)
