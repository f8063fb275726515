"""Who made a resource, in which role and order, who paid for it, and whom to ask."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from scholarcat.merge.contributors import MINTED_PERSON, minted_people
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Agent, Contact, Contribution
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.describe.entities import (
    describe_agent,
    entity_node,
    organisation_node,
    printed_agent,
    settled,
)
from scholarcat.rdf.describe.identity import add_identity
from scholarcat.rdf.nodes import Node
from scholarcat.values.identifiers import ORCID
from scholarcat.values.names import are_strangers
from scholarcat.values.references import fold


def add_contributions(node: Node, subject: Subject) -> None:
    positions: Counter[str] = Counter()
    creators: list[Node] = []
    contributors: list[Node] = []
    roles: list[Node] = []
    resource = replace(subject.resource, contributions=_kept_apart(subject))
    minted = minted_people(resource)
    for place, contribution in enumerate(resource.contributions):
        positions[contribution.role] += 1
        if not contribution.is_listed:
            roles += _roles(subject, place, contribution, None, positions[contribution.role])
        elif agent := _agent(subject.context, contribution.agent, minted[place]):
            (creators if contribution.role == "author" else contributors).append(agent)
            roles += _roles(subject, place, contribution, agent, positions[contribution.role])
    organisations = [entity_node(subject.context, one) for one in subject.resource.organisations]
    node.link_all("dct:creator", creators)
    node.link_all("dct:contributor", [*contributors, *organisations])
    node.link_all("pro:isDocumentContextFor", roles)


def _kept_apart(subject: Subject) -> tuple[Contribution, ...]:
    """An alias that another work gives must not make two people of this one's list the same."""
    main, contributions = subject.context.directory.main, subject.resource.contributions
    people = [one.agent for one in contributions if one.agent.is_person and one.agent.ids]
    holders: dict[str, list[Agent]] = defaultdict(list)
    for person in people:
        holders[main(person.ids[0])].append(person)
    doubted = {
        person
        for reference, agents in holders.items()
        if len(agents) > 1 and len({fold(agent.name) for agent in agents}) > 1
        for person in agents
        # A minted reference has become an alias by the curator's word alone.
        if person.ids[0] != reference and not person.ids[0].startswith(MINTED_PERSON)
    }
    if not doubted:
        return contributions
    for person in doubted:
        message = f"The id would make {person.name} the same as a co-author, so it is not used."
        subject.remarks.append(
            Remark("warning", Code.CONTESTED_ID, "author", message, person.ids[0])
        )
    return tuple(
        replace(one, agent=replace(one.agent, ids=())) if one.agent in doubted else one
        for one in contributions
    )


def _agent(context: Context, agent: Agent, minted: str | None) -> Node | None:
    if agent.ids or not minted:
        return entity_node(context, agent)
    if context.iri(minted) in context.left_out:
        return None
    node = describe_agent(context, context.iri(minted), agent)
    node.is_dispensable = True
    return node


def _roles(
    subject: Subject, place: int, contribution: Contribution, agent: Node | None, position: int
) -> list[Node]:
    name = f"{contribution.role}-{position}"
    role = _role(subject, name, f"pro:{contribution.role}", agent)
    role.add("schema:position", str(position))
    printed = printed_agent(subject.context, contribution)
    role.text("schema:name", printed.name)
    role.text("schema:givenName", printed.given)
    role.text("schema:familyName", printed.family)
    role.text("schema:honorificSuffix", printed.suffix)
    _check_orcid(subject, contribution)
    bodies = [one.ids[0] for one in contribution.affiliations]
    if share := subject.identified.shares.get(place):
        bodies += filter(None, (share.employer, *share.units))
    if bodies:
        organisations = [organisation_node(subject.context, one) for one in bodies]
        role.link_all("pro:relatesToOrganization", organisations)
        role.texts("dct:description", contribution.printed_affiliations)
    marks = add_identity(role, subject, place, name)
    if not contribution.corresponding:
        return [role]
    further = _role(subject, f"{name}-corresponding", "scoro:corresponding-author", agent)
    further.text("schema:name", None if agent else printed.name)
    further.link("prov:qualifiedInfluence", marks.get("pro:isHeldBy"))
    return [role, further]


def _check_orcid(subject: Subject, contribution: Contribution) -> None:
    own = contribution.agent
    shared = settled(subject.context, own) if own.ids else None
    if not shared or shared.renamed or not shared.ids[0].startswith(ORCID):
        return
    if are_strangers(own.name, shared.name):
        message = f"The ORCID iD of {own.name} is that of {shared.name} on another work."
        remark = Remark("warning", Code.DOUBTFUL_ORCID, contribution.role, message, shared.ids[0])
        subject.remarks.append(remark)


def _role(subject: Subject, name: str, role: str, agent: Node | None) -> Node:
    node = subject.part("authorship", "pro:RoleInTime", name)
    node.add("pro:withRole", role)
    node.link("pro:isHeldBy", agent)
    return node


def add_funding(node: Node, subject: Subject) -> None:
    context, funding = subject.context, subject.resource.funding
    funders = [entity_node(context, one.funder) for one in funding]
    if subject.resource.is_grant:
        node.link_all("frapo:isAwardedBy", funders)
        node.texts("frapo:hasGrantNumber", [one.award for one in funding if one.award])
    else:
        node.link_all("frapo:hasFundingAgency", funders)
        node.link_all("frapo:isFundedBy", [entity_node(context, one.grant) for one in funding])


def contact_node(node: Node, contact: Contact) -> Node:
    node.text("vcard:fn", contact.name)
    node.address("vcard:hasEmail", contact.email)
    node.address("vcard:hasURL", contact.url)
    return node


def add_contacts(node: Node, subject: Subject) -> None:
    contacts = [
        contact_node(subject.part("contact", "vcard:Kind", str(number)), contact)
        for number, contact in enumerate(subject.resource.contacts, 1)
    ]
    node.link_all("dcat:contactPoint", contacts)
