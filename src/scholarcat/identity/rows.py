"""What identifying people and versions needs to know of a resource, in rows fit to be stored."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, TypeAlias
from urllib.parse import urlsplit
from zlib import crc32

from msgspec import Struct

from scholarcat.identity.personal_names import Name, agreement, read_name
from scholarcat.model.resource import Agent, Contribution, Resource
from scholarcat.sources.source import portal_sources
from scholarcat.values.references import digest, fold
from scholarcat.values.tables import dcmi_type

Form: TypeAlias = Literal["preprint", "copy", "published", "data", "other"]

CONCEPT = "concept"
"""The relation from a version to the work that its concept DOI stands for."""

# Of a longer list both ends are kept, so that no row grows with its work.
_MOST_AUTHORS = 40
_MOST_CITED = 200
_MOST_TITLES = 4
_MOST_TITLE_WORDS = 60
_MOST_AFFILIATIONS = 8

_VERSION_RELATIONS = frozenset({"has-version", "previous-version", "version-of", "identical"})
_RELATIONS_OF_OTHER_WORKS = frozenset(
    """corrects corrected-by retracts retracted-by discusses discussed-by replies-to has-reply
    reviews reviewed-by supplements supplemented-by part-of has-part""".split()
)
_PAPERS = frozenset(
    "Article BookChapter ConferencePaper JournalArticle Letter ReviewArticle".split()
)
_FILLERS = frozenset(
    """a an and are as at by d de del der des di du en et for from fur in into is its l la le of on
    or s the to und using via with y""".split()
)
_BODY = re.compile(
    r"univ|instit|istit|hospi|hopital|klinik|clinic|college|cent(?:er|re|ro)|zentrum|academy"
    r"|laborator|museum|council|agency|survey|foundation|hochschule|politec|polytec|observator"
)
_BETWEEN_PARTS = re.compile(r"[,;()]")
# Parts that many bodies have.
_UNIT = re.compile(r"(?:dep|dip|div|facul|school|section|unit\b)")
_PART_OF_ANY_BODY = re.compile(r"(?:instit\w+|college|laborator\w+|cent\w+) (?:of|for|fur|de|di) ")


class Work(Struct, frozen=True, array_like=True, gc=False):
    ids: tuple[str, ...]
    form: Form
    date: str
    """Empty if it is not known."""
    titles: tuple[str, ...]
    """Folded, the main one first."""
    authors: tuple[str, ...]
    """The `Name.key` of each person in order or, without any, the names of teams."""
    venue: str
    portal: str
    cited: tuple[int, ...]
    """The `fingerprint` of each cited work."""
    versions: tuple[tuple[str, str], ...]
    """The relation and target of each link that states a version."""
    others: tuple[str, ...]
    """Works that it is stated not to be: its errata, reviews, parts and the like."""
    title: str
    is_text: bool
    is_open: bool

    @property
    def reference(self) -> str:
        return self.ids[0]


class Authorship(Struct, frozen=True, array_like=True, gc=False):
    """One person's place on one work."""

    person: str
    """Their identifier, or else the reference that was minted for this authorship."""
    is_identified: bool
    work: str
    place: int
    """Among the work's contributions."""
    role: str
    name: Name
    organisations: tuple[str, ...]
    """References, and the names of bodies within printed affiliations."""
    emails: tuple[str, ...]
    """Digests, so that no address is stored or shown as evidence."""
    agent: Agent

    @property
    def block(self) -> str:
        """Equal for all names that may agree: the two initials, in whichever order they came."""
        family, given, _ = self.name
        return "".join(sorted(family[0] + given[0][0])) if given else family[0]


def fingerprint(reference: str) -> int:
    return crc32(reference.encode())


def content_words(folded: str) -> list[str]:
    return [word for word in folded.split() if word not in _FILLERS]


def rows_of(resource: Resource, minted: Sequence[str | None] = ()) -> tuple[Work, list[Authorship]]:
    """The rows of a merged resource.

    `minted` has, for each contribution, the reference of a person without an identifier.
    """
    emails = [
        (read_name(contact.name), digest(contact.email.lower()))
        for contact in resource.contacts
        if contact.name and contact.email
    ]
    authorships = []
    for place, contribution in enumerate(resource.contributions):
        agent = contribution.agent
        is_person = agent.is_person and contribution.is_listed
        if not is_person or not (name := read_name(agent.name, agent.given, agent.family)).family:
            continue
        is_identified = bool(agent.ids) and not agent.ids[0].startswith("/")
        own = (minted[place] if minted else None) or f"{resource.ids[0]}#{place}"
        authorships.append(
            Authorship(
                agent.ids[0] if agent.ids else own,
                is_identified,
                resource.ids[0],
                place,
                contribution.role,
                name,
                _organisations(contribution, resource.institution),
                tuple(sorted({email for owner, email in emails if agreement(owner, name)})),
                agent,
            )
        )
    return _work(resource, authorships), authorships


def _work(resource: Resource, authorships: list[Authorship]) -> Work:
    people = [one for one in authorships if one.role == "author"] or authorships
    teams = (one.agent for one in resource.contributions if not one.agent.is_person)
    authors = [one.name.key for one in people] or [fold(team.name) for team in teams]
    if len(authors) > _MOST_AUTHORS:
        authors = authors[: _MOST_AUTHORS // 2] + authors[-_MOST_AUTHORS // 2 :]
    titles = [title.value for title in resource.titles]
    if titles and resource.subtitle:
        titles[0] += f" {resource.subtitle}"
    folded = dict.fromkeys(
        " ".join(fold(title).split()[:_MOST_TITLE_WORDS])
        for title in (*titles, *resource.other_titles)
    )
    kept = [link for link in resource.links if link.target not in resource.dropped_links]
    cited = {fingerprint(link.target) for link in kept if link.relation == "cites"}
    links = sorted((link.relation, link.target) for link in kept if link.relation != "cites")
    portals = (one.url for one in resource.origins if one.source in _portal_sources() and one.url)
    venue = resource.book or resource.venue
    concept = [(CONCEPT, resource.realizes)] if resource.realizes else []
    return Work(
        resource.ids,
        _form(resource),
        (resource.issued or resource.created or "")[:10],
        tuple(folded)[:_MOST_TITLES],
        tuple(filter(None, authors)),
        fold(venue.name) if venue else "",
        urlsplit(next(portals, "")).netloc,
        tuple(sorted(cited)[:_MOST_CITED]),
        (*concept, *(link for link in links if link[0] in _VERSION_RELATIONS)),
        tuple(target for relation, target in links if relation in _RELATIONS_OF_OTHER_WORKS),
        resource.titles[0].value if resource.titles else "",
        dcmi_type(resource.kind) == "Text",
        resource.access == "PUBLIC",
    )


_portal_sources = cache(portal_sources)


def _form(resource: Resource) -> Form:
    if resource.kind == "Preprint":
        return "preprint"
    if resource.kind in ("DataFile", "ComputerProgram"):
        return "data"
    is_deposited = resource.venue is not None and resource.venue.kind == "Repository"
    if is_deposited and (resource.kind in _PAPERS or resource.kind in (None, "Expression")):
        return "copy"
    if resource.kind in _PAPERS:
        return "published" if resource.doi or resource.venue or resource.book else "copy"
    return "other"


def _organisations(contribution: Contribution, institution: Agent | None) -> tuple[str, ...]:
    """Where a thesis or a report was written stands in for an affiliation."""
    bodies = contribution.affiliations[:_MOST_AFFILIATIONS] or tuple(filter(None, [institution]))
    return _bodies(bodies, contribution.printed_affiliations[:_MOST_AFFILIATIONS])


@lru_cache(maxsize=64)
def _bodies(bodies: tuple[Agent, ...], printed: tuple[str, ...]) -> tuple[str, ...]:
    """Co-authors often have the same."""
    found = {body.ids[0] for body in bodies if body.ids}
    for text in (*(body.name for body in bodies), *printed):
        found.update(_bodies_in(text))
    return tuple(sorted(found))


@lru_cache(maxsize=4096)
def _bodies_in(affiliation: str) -> tuple[str, ...]:
    """The parts that name a body, which outlast changes in the department and the address."""
    parts = map(fold, _BETWEEN_PARTS.split(affiliation))
    names = (
        [word for word in content_words(part) if not word.isdigit()]
        for part in parts
        if _BODY.search(part)
        and ("univ" in part or not (_UNIT.match(part) or _PART_OF_ANY_BODY.match(part)))
    )
    return tuple(" ".join(words) for words in names if len(words) > 1)
