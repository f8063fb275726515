"""The values of a resource that a correction can set or drop."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from scholarcat.merge.corrections.minted import is_from_a_name, without_name
from scholarcat.model.attributes import CORRECTABLE, FILE_KEYS, Attribute
from scholarcat.model.resource import (
    Agent,
    Checksum,
    Contact,
    Contribution,
    File,
    Place,
    Resource,
    Text,
    Venue,
)
from scholarcat.sources import parts
from scholarcat.values.formats import find_format
from scholarcat.values.identifiers import DOI
from scholarcat.values.languages import find_country
from scholarcat.values.names import names_an_organisation
from scholarcat.values.references import digest, fold, named_reference
from scholarcat.values.urls import find_emails, is_url

Named = TypeVar("Named", bound=Agent | Venue)


class _Part(NamedTuple):
    """How a curator names, and makes, a value that is more than a string."""

    spellings: Callable[[Any], Iterable[str | None]] = lambda value: [value]
    """The usual one first."""
    make: Callable[[str], Any] = str
    is_identified: bool = False
    """If it is named again, it keeps its identifiers and all else."""


def _entity(entity: Any) -> list[str]:
    return [entity.name, *entity.ids]


def _printed(part: Contribution | Venue) -> list[str | None]:
    """A work's page shows the name as it was printed, and the node's page may show another."""
    return [part.printed_name, *_entity(part.agent if isinstance(part, Contribution) else part)]


def _author(name: str) -> Contribution:
    group = parts.organisation(name) if names_an_organisation(name) else None
    return Contribution(group or Agent((), name, is_person=True))


def _contact(text: str) -> Contact:
    if is_url(text):
        return Contact(url=text)
    if "@" not in text:
        return Contact(text)
    return Contact(text.rpartition("<")[0].strip(' "') or None, find_emails(text)[0])


def _place(text: str) -> Place:
    if is_url(text):
        return Place(iri=text)
    if text.startswith(("POLYGON(", "MULTIPOLYGON(")):
        return Place(box=text)
    country = text.isupper() and find_country(text)
    return Place(country=country) if country else Place(name=text)


def _file_names(file: File) -> list[str | None]:
    return [file.access_url, file.download_url, file.key]


_STRING = _Part()
_PARTS = {
    **dict.fromkeys(("titles", "descriptions", "keywords"), _Part(lambda one: [one.value], Text)),
    "contributions": _Part(_printed, _author, is_identified=True),
    "publisher": _Part(_entity, parts.organisation, is_identified=True),
    "venue": _Part(_printed, lambda one: parts.venue_by_name(one, None, None), is_identified=True),
    "licence": _Part(lambda one: [*one.ids, one.name], parts.licence),
    "subjects": _Part(_entity),
    "funding": _Part(lambda one: _entity(one.funder)),
    "event": _Part(lambda one: [one.name, one.acronym]),
    "files": _Part(_file_names),
    "places": _Part(lambda one: [one.name, one.country, one.iri, one.box], _place),
    "periods": _Part(lambda one: [f"{one.start or '..'}/{one.end or '..'}"], parts.clean_period),
    "links": _Part(lambda one: [one.target, one.target.removeprefix(DOI)]),
    "contacts": _Part(
        lambda one: [one.name, one.email, one.email and one.email.removeprefix("mailto:")],
        _contact,
    ),
}
_EMPTY = Resource()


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


def _with(resource: Resource, row: Attribute, values: list[Any]) -> Resource:
    changed = {row.name: tuple(values) if row.is_list else next(iter(values), None)}
    if row.outdates:
        changed[row.outdates] = getattr(_EMPTY, row.outdates)
    if row.name == "access" and changed["access"] != "PUBLIC":
        changed["open_access_route"] = None
    return replace(resource, **changed)


def _spellings(row: Attribute, value: Any) -> list[str]:
    return list(filter(None, _PARTS.get(row.name, _STRING).spellings(value)))


def _shown(row: Attribute, values: Iterable[Any]) -> list[str]:
    return [next(iter(_spellings(row, value)), "") for value in values]


def _named_again(text: str, row: Attribute, unused: list[Any]) -> Any:
    for value in unused:
        if _words(text) in map(_words, _spellings(row, value)):
            unused.remove(value)
            printed = getattr(value, "printed_name", None)
            is_overruled = printed and _words(printed) != _words(text)
            return replace(value, printed_name=None) if is_overruled else value
    return None


def set_values(resource: Resource, key: str, texts: tuple[str, ...]) -> tuple[Resource, list[str]]:
    """Give the corrected resource, and the values that it had."""
    row = CORRECTABLE[key]
    part, old = _PARTS.get(row.name, _STRING), row.values(resource)
    others = [one for one in old if key == "author" and one.role != "author"]
    old = tuple(one for one in old if one not in others)
    unused = list(old) if part.is_identified else []
    new = [_named_again(text, row, unused) or part.make(text) for text in texts]
    return _with(resource, row, new + others), _shown(row, old)


def set_in_file(resource: Resource, name: str, key: str, text: str) -> tuple[Resource, list[File]]:
    """Give the corrected resource and its corrected files. Without a name, a file is added."""
    value: Any = FILE_KEYS[key](text)
    files = list(resource.files)
    if not name and not any(value in _file_names(one) for one in files):
        files.append(File(value, value))
    changed = {key: Checksum(*value) if key == "checksum" else value}
    if key == "format" and (known := find_format(text)):
        changed |= {"format_label": None}
        changed |= {"media_type": known.media_type} if known.media_type else {}
    corrected = []
    for place, file in enumerate(files):
        is_named = (name or value) in _file_names(file) or name.endswith(f"/{digest(file.key)}")
        # A correction outlives the day on which a portal restricts the file.
        if is_named and not (file.restricted and key == "download_url"):
            files[place] = replace(file, **changed)
            corrected.append(file)
    return replace(resource, files=tuple(files)), corrected


def drop_values(resource: Resource, key: str, texts: tuple[str, ...]) -> tuple[Resource, list[str]]:
    """Drop the values that are named, or all if none is. Give those that were dropped, too."""
    row, names = CORRECTABLE[key], set(map(fold, texts))
    kept: list[Any] = []
    dropped: list[Any] = []
    for one in row.values(resource):
        stays = names and names.isdisjoint(map(fold, _spellings(row, one)))
        (kept if stays else dropped).append(one)
    return _with(resource, row, kept) if dropped else resource, _shown(row, dropped)
