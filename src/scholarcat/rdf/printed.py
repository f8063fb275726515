"""Names and titles as one work prints them. Its shared nodes have those that most works use."""

from msgspec.structs import replace

from scholarcat.model import Agent, Contribution, Venue
from scholarcat.rdf.context import Context
from scholarcat.rdf.describe_entities import entity_node
from scholarcat.sources.names import split_name


def printed_agent(context: Context, contribution: Contribution) -> Agent:
    """The name in its parts, as far as they are known. Empty if the work gives only an id."""
    agent = contribution.agent
    if (shared := settled_agent(context, agent)) and shared.renamed:
        agent = Agent((), shared.name, agent.is_person)
    elif contribution.printed_name:
        agent = Agent((), contribution.printed_name, agent.is_person)
    is_whole = agent.is_person and not (agent.given and agent.family)
    parts = split_name(agent.name) if is_whole else None
    if not parts:
        return agent
    return replace(agent, given=parts.given, family=parts.family, suffix=parts.suffix or None)


def settled_agent(context: Context, agent: Agent) -> Agent | None:
    """What all the works together say of them, if they have a shared node."""
    if not agent.ids:
        return None
    entity = context.directory.entity(Agent, context.directory.main(agent.ids[0])).entity
    return entity if isinstance(entity, Agent) else None


def printed_title(context: Context, venue: Venue | None) -> str:
    """Empty if the venue is not published."""
    if not venue or not entity_node(context, venue):
        return ""
    shared = context.directory.entity(Venue, context.directory.main(venue.ids[0])).entity
    if isinstance(shared, Venue) and shared.renamed:
        return shared.name
    return venue.printed_name or venue.name or shared.name
