"""What is withheld in one field of a work, such as a name or an address, leaves all of them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.merge.contributors import minted_people
from scholarcat.merge.corrections.minted import are_alike
from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.findings import Code, Finding
from scholarcat.model.resource import Agent, Contact, Contribution, File, Resource, Statement, Text
from scholarcat.values.names import names_an_organisation, split_name
from scholarcat.values.references import fold

WITHHELD = "[withheld]"

_Text = TypeVar("_Text", str, str | None)
_Part = TypeVar("_Part", bound=Struct)
_PROSE = [row.name for row in ATTRIBUTES.values() if row.is_prose]
_SHORTEST_WORD = 3
_WEB_ADDRESS = re.compile(r"[a-z]{3,5}://(?:www\.)?(.+?)/?")
_TITLES = ("titles", "subtitle", "other_titles")
_SAME_START = 80
_QUOTING = ("message", "reason", "place")


def _pattern(phrase: str) -> str:
    if address := _WEB_ADDRESS.fullmatch(phrase):
        # Under any scheme and with any query, but not as the start of a longer path.
        rest = "|".join(map(re.escape, sorted({address[1], unquote(address[1])})))
        return rf"(?:[a-z]{{3,5}}://)?(?:www\.)?(?:{rest})/?(?:[?#&]\S+)?(?![\w/-]|\.\w)"
    # A portal's tags have hyphens for spaces.
    return r"[\s_-]".join(map(re.escape, phrase.split(" ")))


class Phrases:
    """Names, identifiers or addresses, to be found in any case but not inside a longer one."""

    def __init__(self, phrases: Iterable[str]) -> None:
        longest_first = sorted(set(filter(None, phrases)), key=lambda one: (-len(one), one))
        choices = "|".join(map(_pattern, longest_first))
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
            kept.append(replace(one, value="", literal="", references=(), **texts))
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


def _is_contact_of(contact: Contact, spellings: set[str]) -> bool:
    """An address without a name is taken for theirs if it spells their family name."""
    if contact.name:
        # Initials fit too many, so they count only if no spelling is fuller.
        full = [name for name in spellings if not name.endswith(".") and name[1:2] != "."]
        return any(are_alike(contact.name, name) for name in full or spellings)
    families = (fold(_parts(name)[1]) for name in spellings)
    return _spells(contact.email, {one.rpartition(" ")[2] for one in families})


def without_contacts_of(resource: Resource, spellings: set[str]) -> Resource:
    kept = tuple(one for one in resource.contacts if not _is_contact_of(one, spellings))
    return replace(resource, contacts=kept)


def addresses_of_people(resource: Resource) -> Iterator[tuple[str, str]]:
    for contact in resource.contacts:
        for one, minted in zip(resource.contributions, minted_people(resource), strict=True):
            if contact.email and _is_contact_of(contact, {one.agent.name}):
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
        if _is_contact_of(one, spellings)
        else one
        for one in resource.contacts
    )
    return _without_name(replace(resource, contacts=tuple(contacts)), spellings - {name}, name)


def _without_name(resource: Resource, spellings: set[str], new: str) -> Resource:
    # A lone word may mean anything.
    telling = [one for one in spellings if " " in one or not one.isascii()]
    old, publisher = Phrases(telling), resource.publisher
    folded = set(map(fold, spellings))
    resource = replace(
        _without_terms(resource, old),
        publisher=None if publisher and fold(publisher.name) in folded else publisher,
        organisations=tuple(one for one in resource.organisations if fold(one.name) not in folded),
    )
    # The new name is listed in case it contains an old one.
    either = Phrases([new, *telling])
    return _with_texts(resource, lambda text: either.replaced(text, new))


def _without_terms(resource: Resource, secrets: Phrases) -> Resource:
    return replace(
        resource,
        keywords=tuple(one for one in resource.keywords if not secrets.are_in(one.value)),
        subjects=tuple(one for one in resource.subjects if not secrets.are_in(one.name)),
    )


def with_files_restricted(resource: Resource) -> Resource:
    """An address that is not known to be a page may be a download."""
    pages = set(resource.landing_pages) - {one.download_url for one in resource.files}

    def restricted(file: File) -> File:
        is_page = file.access_url in pages or file.download_url not in (None, file.access_url)
        page = file.access_url if is_page or file.restricted else ""
        return replace(file, restricted=True, access_url=page, download_url=None)

    return replace(resource, files=tuple(map(restricted, resource.files)))


def without_leftovers(
    resource: Resource, stated: Resource, people: list[set[str]], dropped: set[str]
) -> tuple[Resource, set[str]]:
    """Take out of all fields what corrections took out of one, and give its spellings too.

    `stated` is the resource before any correction, `people` has the spellings of each author who
    has gone, and `dropped` the fields that a `[[drop]]` names.
    """
    for spellings in people:
        resource = _without_name(without_contacts_of(resource, spellings), spellings, WITHHELD)
    if not dropped.isdisjoint(("abstract", "description")):
        # One source's description is another's abstract.
        texts = set(map(_start, stated.descriptions)) - set(map(_start, resource.descriptions))
        if "description" in dropped and _start(resource.abstract) in texts:
            resource = replace(resource, abstract=None)
        if "abstract" in dropped and not resource.abstract:
            kept = (one for one in resource.descriptions if _start(one) != _start(stated.abstract))
            resource = replace(resource, descriptions=tuple(kept))
    gone = _addresses(stated, dropped) - _addresses(resource, dropped)
    gone -= {*resource.ids, *(one.url for one in resource.origins)}
    gone -= {one.access_url for one in resource.files}
    if gone:
        resource = without_identifiers(resource, Phrases(gone))
    return resource, gone.union(*people)


def _start(text: Text | str | None) -> str:
    return fold(text.value if isinstance(text, Text) else text or "")[:_SAME_START]


def _addresses(resource: Resource, dropped: set[str]) -> set[str]:
    """Those that a correction withholds by taking them out. To set another only mends one."""
    found = {one.email.removeprefix("mailto:") for one in resource.contacts if one.email}
    if "file" in dropped:
        found.update(filter(None, (one.download_url or one.access_url for one in resource.files)))
    return found.union(resource.landing_pages if "landing_page" in dropped else ())


def authors_gone(stated: Resource, edited: Resource, records: list[Resource]) -> list[set[str]]:
    """The spellings of each person whom corrections took off a work, and did not just respell."""
    left = [one.agent for one in edited.contributions]
    names, ids = [one.name for one in left], {id for one in left for id in one.ids}
    return [
        spellings_of(one, stated, records).difference(names)
        for one in stated.contributions
        if one.agent.name not in names
        and ids.isdisjoint(one.agent.ids)
        and not any(are_alike(one.agent.name, name) for name in names)
        and not names_an_organisation(one.agent.name)
        and (one.agent.is_person or one.agent != stated.publisher)
    ]


def without_identifiers(resource: Resource, secrets: Phrases) -> Resource:
    """What is nothing but a hidden identifier or address goes. In a text it is blotted out."""
    resource = _without_terms(without_statements(resource, secrets), secrets)
    resource = replace(
        resource,
        contacts=tuple(c for c in resource.contacts if not secrets.are_in(c.name, c.email, c.url)),
        links=tuple(one for one in resource.links if not secrets.are_in(one.target)),
        landing_pages=tuple(one for one in resource.landing_pages if not secrets.are_in(one)),
        pages=tuple(one for one in resource.pages if not secrets.are_in(one.url)),
        identifiers=tuple(one for one in resource.identifiers if not secrets.are_in(one.value)),
        files=tuple(
            replace(file, pages=tuple(one for one in file.pages if not secrets.are_in(one)))
            for file in resource.files
        ),
    )
    return _with_texts(resource, lambda text: secrets.replaced(text, WITHHELD), *_TITLES)


def without_statements(resource: Resource, secrets: Phrases) -> Resource:
    """The user's own mapping can publish a contact under any property."""

    def kept(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return tuple(one for one in statements if not secrets.are_in(one.value))

    files = (
        replace(f, statements=kept(f.statements)) if f.statements else f for f in resource.files
    )
    return replace(resource, statements=kept(resource.statements), files=tuple(files))


def _with_texts(resource: Resource, change: Callable[[str], str], *others: str) -> Resource:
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
                return within(value, ["titles", "descriptions", "rights", "statements"])
        return value

    def within(part: _Part, attributes: Iterable[str]) -> _Part:
        return replace(part, **{name: changed(getattr(part, name)) for name in attributes})

    return within(resource, [*_PROSE, *others, "statements", "contributions", "files"])
