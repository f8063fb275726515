"""The values of a resource that a correction can set or drop."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from scholarcat.merge.corrections.minted import is_from_a_name, without_name
from scholarcat.model.resource import Agent, Contribution, Resource, Text, Venue
from scholarcat.sources import parts
from scholarcat.sources.names import names_an_organisation
from scholarcat.values.cleaning import BadValueError, Cleaner
from scholarcat.values.dates import clean_date
from scholarcat.values.identifiers import DOI
from scholarcat.values.languages import clean_language
from scholarcat.values.licences import clean_licence_url
from scholarcat.values.references import fold, named_reference
from scholarcat.values.tables import clean_access, clean_work_type, find_theme
from scholarcat.values.text.plain import clean_paragraphs, plain_text, verbatim
from scholarcat.values.urls import clean_url

Named = TypeVar("Named", bound=Agent | Venue)


class Field(NamedTuple):
    attribute: str
    spellings: Callable[[Any], Iterable[str | None]] = lambda value: [value]
    """The ways in which a curator may name one of its values, the usual one first."""
    clean: Cleaner[str] | None = None
    """None if it can only be dropped."""
    make: Callable[[str], Any] = str
    is_list: bool = False


def _text(text: Text) -> list[str]:
    return [text.value]


def _entity(entity: Any) -> list[str]:
    return [entity.name, *entity.ids]


def _printed(part: Contribution | Venue) -> list[str | None]:
    """A work's page shows the name as it was printed, and the node's page may show another."""
    return [part.printed_name, *_entity(part.agent if isinstance(part, Contribution) else part)]


def _clean_theme(raw: object) -> str:
    if theme := find_theme(str(raw)):
        return theme
    raise BadValueError("is not an EU data theme, such as ENVI")


def _author(name: str) -> Contribution:
    group = parts.organisation(name) if names_an_organisation(name) else None
    return Contribution(group or Agent((), name, is_person=True))


FIELDS = {
    "title": Field("titles", _text, verbatim, Text, is_list=True),
    "subtitle": Field("subtitle", clean=verbatim),
    "abstract": Field("abstract", clean=clean_paragraphs),
    "description": Field("descriptions", _text, clean_paragraphs, Text, is_list=True),
    "type": Field("kind", clean=clean_work_type),
    "issued": Field("issued", clean=clean_date),
    "modified": Field("modified", clean=clean_date),
    "version": Field("version", clean=verbatim),
    "language": Field("languages", clean=clean_language, is_list=True),
    "author": Field("contributions", _printed, plain_text, _author, is_list=True),
    "publisher": Field("publisher", _entity, plain_text, parts.organisation),
    "venue": Field("venue", _printed, plain_text, lambda one: parts.venue_by_name(one, None, None)),
    "volume": Field("volume", clean=verbatim),
    "issue": Field("issue", clean=verbatim),
    "first_page": Field("first_page", clean=verbatim),
    "last_page": Field("last_page", clean=verbatim),
    "licence": Field("licence", lambda one: [*one.ids, one.name], clean_licence_url, parts.licence),
    "access": Field("access", clean=clean_access),
    "keyword": Field("keywords", _text, verbatim, Text, is_list=True),
    "theme": Field("themes", clean=_clean_theme, is_list=True),
    "landing_page": Field("landing_pages", clean=clean_url, is_list=True),
    "subject": Field("subjects", _entity, is_list=True),
    "funder": Field("funding", lambda one: _entity(one.funder), is_list=True),
    "event": Field("event", lambda one: [one.name, one.acronym]),
    "file": Field("files", lambda one: [one.access_url, one.download_url, one.key], is_list=True),
    "link": Field("links", lambda one: [one.target, one.target.removeprefix(DOI)], is_list=True),
    "contact": Field(
        "contacts",
        lambda one: [one.name, one.email, one.email and one.email.removeprefix("mailto:")],
        is_list=True,
    ),
}


_IDENTIFIED = ("author", "publisher", "venue")
# What would contradict a corrected value.
_OUTDATED = {
    "first_page": "page_range",
    "last_page": "page_range",
    "issued": "cover_date",
    "publisher": "institution",
}


def with_name(node: Named, name: str) -> Named:
    parts = (
        ("given", "family", "suffix") if isinstance(node, Agent) else ("printed_name", "subtitle")
    )
    ids = tuple(
        without_name(one)
        if is_from_a_name(one) and one != named_reference("organization", name)
        else one
        for one in node.ids
    )
    return replace(node, ids=ids, name=name, renamed=True, **dict.fromkeys(parts))


def _words(name: str) -> tuple[str, ...]:
    """Equal for `Ada Lund` and `Lund, Ada`."""
    return tuple(sorted(fold(name).split()))


def _values(resource: Resource, field: Field) -> tuple[Any, ...]:
    value = getattr(resource, field.attribute)
    return tuple(value) if field.is_list else () if value is None else (value,)


def _with(resource: Resource, field: Field, values: list[Any]) -> Resource:
    changed = {field.attribute: tuple(values) if field.is_list else next(iter(values), None)}
    if field.attribute in _OUTDATED:
        changed[_OUTDATED[field.attribute]] = None
    if field.attribute == "licence":
        changed["may_be_closed"] = False
    if field.attribute == "access" and changed["access"] != "PUBLIC":
        changed["open_access_route"] = None
    return replace(resource, **changed)


def _shown(field: Field, values: Iterable[Any]) -> list[str]:
    return [next(filter(None, field.spellings(value)), "") for value in values]


def _is_called(field: Field, value: Any, names: set[str]) -> bool:
    return any(fold(spelling) in names for spelling in field.spellings(value) if spelling)


def _named_again(text: str, field: Field, unused: list[Any]) -> Any:
    for value in unused:
        if _words(text) in (_words(one) for one in field.spellings(value) if one):
            unused.remove(value)
            printed = getattr(value, "printed_name", None)
            is_overruled = printed and _words(printed) != _words(text)
            return replace(value, printed_name=None) if is_overruled else value
    return None


def set_values(resource: Resource, name: str, texts: tuple[str, ...]) -> tuple[Resource, list[str]]:
    """Give the corrected resource, and the values that it had."""
    field = FIELDS[name]
    old = _values(resource, field)
    others = [one for one in old if name == "author" and one.role != "author"]
    old = tuple(one for one in old if one not in others)
    # An author, publisher or venue that is named again keeps its identifiers and all else.
    unused = list(old) if name in _IDENTIFIED else []
    new = [_named_again(text, field, unused) or field.make(text) for text in texts]
    return _with(resource, field, new + others), _shown(field, old)


def drop_values(
    resource: Resource, name: str, texts: tuple[str, ...]
) -> tuple[Resource, list[str]]:
    """Drop the values that are named, or all if none is. Give those that were dropped, too."""
    field, names = FIELDS[name], set(map(fold, texts))
    old = _values(resource, field)
    kept = [one for one in old if names and not _is_called(field, one, names)]
    if len(kept) == len(old):
        return resource, []
    return _with(resource, field, kept), _shown(field, (one for one in old if one not in kept))
