"""Taking a corrected name, or a hidden person's identifiers, out of all that a work says."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.merge.contributors import minted_people
from scholarcat.merge.corrections.minted import are_alike
from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.findings import Code, Finding
from scholarcat.model.resource import Agent, Contact, Contribution, File, Resource, Statement, Text
from scholarcat.sources.names import split_name
from scholarcat.values.references import fold

WITHHELD = "[withheld]"

_Text = TypeVar("_Text", str, str | None)
_Part = TypeVar("_Part", bound=Struct)
_PROSE = [row.name for row in ATTRIBUTES.values() if row.is_prose]
_SHORTEST_WORD = 3
_QUOTING = ("message", "reason", "place")


class Phrases:
    """Names, identifiers or addresses, to be found in any case but not inside a longer one."""

    def __init__(self, phrases: Iterable[str]) -> None:
        longest_first = sorted(set(filter(None, phrases)), key=lambda one: (-len(one), one))
        choices = "|".join(map(re.escape, longest_first))
        self._pattern = re.compile(rf"(?i)(?<![a-z0-9])(?:{choices or '(?!)'})(?![a-z0-9])")
        self._is_empty = not choices

    def __bool__(self) -> bool:
        return not self._is_empty

    def are_in(self, *texts: str | None) -> bool:
        return any(self._pattern.search(text) for text in texts if text)

    def replaced(self, text: _Text, new: str) -> _Text:
        return self._pattern.sub(lambda _: new, text) if text and self.are_in(text) else text


def discreet(findings: Iterable[Finding], secrets: Phrases) -> list[Finding]:
    """Findings quote values. Those that account for a record or a correction must stay."""
    kept = []
    for one in findings:
        if not secrets.are_in(one.value, one.message):
            kept.append(one)
        elif one.severity == "error" or one.code in (Code.CORRECTED, Code.UNMATCHED_CORRECTION):
            texts = {name: secrets.replaced(getattr(one, name), WITHHELD) for name in _QUOTING}
            kept.append(replace(one, value="", references=(), **texts))
    return kept


def spellings_of(own: Contribution, resource: Resource, records: Iterable[Resource]) -> set[str]:
    """What the records of a work call one of its people."""
    person = own.agent
    others = {one.agent.name for one in resource.contributions} - {person.name}
    stated = (one for record in records for one in record.contributions)
    names: set[str | None] = set()
    for one in (own, *stated):
        agent = one.agent
        is_same = set(agent.ids) & set(person.ids) or are_alike(agent.name, person.name)
        if is_same and agent.name not in others:
            names |= {agent.name, one.printed_name, *_as_cited(agent)}
    return set(filter(None, names)) - others


def _parts(name: str) -> tuple[str | None, str]:
    """Where the name does not show its parts, the last word is the likeliest family name."""
    if parts := split_name(name):
        return parts.given, parts.family
    given, _, family = name.rpartition(" ")
    return given, family


def _as_cited(person: Agent) -> list[str]:
    given, family = (person.given, person.family) if person.family else _parts(person.name)
    if not given:
        return []
    initial = f"{given[0]}."
    return [
        f"{family}, {given}",
        f"{family}, {initial}",
        f"{family} {initial}",
        f"{initial} {family}",
    ]


def is_contact_of(contact: Contact, spellings: set[str]) -> bool:
    """An address without a name is taken for theirs if it spells their family name."""
    if contact.name:
        # Initials fit too many, so they count only if no spelling is fuller.
        full = [name for name in spellings if not name.endswith(".") and name[1:2] != "."]
        return any(are_alike(contact.name, name) for name in full or spellings)
    families = (fold(_parts(name)[1]) for name in spellings)
    return _spells(contact.email, {one.rpartition(" ")[2] for one in families})


def addresses_of_people(resource: Resource) -> Iterator[tuple[str, str]]:
    for contact in resource.contacts:
        for one, minted in zip(resource.contributions, minted_people(resource), strict=True):
            if contact.email and is_contact_of(contact, {one.agent.name}):
                yield minted or one.agent.ids[0], contact.email


def _spells(email: str | None, words: set[str]) -> bool:
    mailbox = fold((email or "").removeprefix("mailto:").partition("@")[0])
    return any(word in mailbox for word in words if len(word) >= _SHORTEST_WORD)


def with_name_replaced(resource: Resource, spellings: set[str], name: str) -> Resource:
    """Put a person's corrected name into the work's contacts and texts."""
    gone = {word for one in spellings for word in fold(one).split()} - set(fold(name).split())
    contacts = (
        Contact(
            name,
            None if _spells(one.email, gone) else one.email,
            None if _spells(one.url, gone) else one.url,
        )
        if is_contact_of(one, spellings)
        else one
        for one in resource.contacts
    )
    # A lone word may mean anything. The new name is listed in case it contains an old one.
    old = Phrases([name, *(one for one in spellings if " " in one or not one.isascii())])
    resource = replace(resource, contacts=tuple(contacts))
    return _with_texts(resource, lambda text: old.replaced(text, name))


def without_identifiers(resource: Resource, secrets: Phrases) -> Resource:
    """What is nothing but a hidden identifier or address goes. In a text it is blotted out."""
    resource = without_statements(resource, secrets)
    resource = replace(
        resource,
        contacts=tuple(c for c in resource.contacts if not secrets.are_in(c.name, c.email, c.url)),
        links=tuple(one for one in resource.links if not secrets.are_in(one.target)),
        landing_pages=tuple(one for one in resource.landing_pages if not secrets.are_in(one)),
        pages=tuple(one for one in resource.pages if not secrets.are_in(one.url)),
    )
    return _with_texts(resource, lambda text: secrets.replaced(text, WITHHELD))


def without_statements(resource: Resource, secrets: Phrases) -> Resource:
    """The user's own mapping can publish a contact under any property."""

    def kept(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return tuple(one for one in statements if not secrets.are_in(one.value))

    files = (
        replace(f, statements=kept(f.statements)) if f.statements else f for f in resource.files
    )
    return replace(resource, statements=kept(resource.statements), files=tuple(files))


def _with_texts(resource: Resource, change: Callable[[str], str]) -> Resource:
    def changed(value: Any) -> Any:
        match value:
            case str():
                return value and change(value)
            case tuple():
                return tuple(map(changed, value))
            case Text() | Statement(kind="text"):
                return replace(value, value=change(value.value))
            case Contribution():
                return within(value, ["printed_affiliations"])
            case File():
                return within(value, ["descriptions", "rights", "statements"])
        return value

    def within(part: _Part, attributes: Iterable[str]) -> _Part:
        return replace(part, **{name: changed(getattr(part, name)) for name in attributes})

    return within(resource, [*_PROSE, "statements", "contributions", "files"])
