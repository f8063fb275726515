"""A citation, which stands in for the description that DCAT-AP demands."""

from scholarcat.model import Agent, Contribution, Resource
from scholarcat.rdf.context import Context
from scholarcat.rdf.describe_entities import entity_node
from scholarcat.rdf.printed import printed_agent, printed_title
from scholarcat.values.identifiers import doi_iri
from scholarcat.values.titles import full_title

_NAMED_AUTHORS = 3


def compose_citation(resource: Resource, context: Context) -> str:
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
    return _joined(", ", *(_author(author, context) for author in authors))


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
