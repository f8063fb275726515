"""Recognising on a work the node that a reference was once minted for.

Such a reference comes from a name, and a person's also from the work's IRI. It changes with
either, and gives way when the node gains an identifier.
"""

import re
from collections.abc import Iterable

from scholarcat.merge.contributors import MINTED_PERSON, minted_people
from scholarcat.model.resource import Agent, Concept, Entity, Resource, Venue
from scholarcat.values.references import digest, fold, named_reference, slug

_FROM_A_NAME = re.compile(r"/(organization|venue|concept)/(?:([a-z0-9-]+)-)?[0-9a-f]{20}")
_ORGANISATION = re.compile(r"^/organization/[a-z0-9-]+-([0-9a-f]{20})$")
_KINDS: dict[str, type[Entity]] = {"organization": Agent, "venue": Venue, "concept": Concept}


def split_person(reference: str) -> tuple[str, str]:
    """The part that stands for the work, as `people_of` gives it, and the one for the name."""
    work, _, name = reference.rpartition("/")
    return f"{work}/", name


def without_name(reference: str) -> str:
    """The reference of an agent whose name was corrected, which must not spell the old one.

    An organisation's too, since a source need not say that a name is a person's.
    """
    if reference.startswith(MINTED_PERSON):
        work, name = split_person(reference)
        return work + digest(name)[:12]
    return _ORGANISATION.sub(r"/organization/\1", reference)


def is_from_a_name(reference: str) -> bool:
    """Whether it is that of a shared node which has nothing but its name."""
    return _FROM_A_NAME.fullmatch(reference) is not None


def are_alike(one: str, other: str) -> bool:
    """Whether two names on one work may be one person's, as `Lund, Ada B.` and `A. Lund`."""
    short, long = sorted((set(fold(name).split()) for name in (one, other)), key=len)
    if short == long:
        return True
    return (
        len(short) > 1
        and any(len(word) > 1 for word in short & long)
        and all(
            any(word == full[0] or word[0] == full for full in long - short)
            for word in short - long
        )
    )


def find_person(reference: str, resource: Resource, records: Iterable[Resource]) -> int | None:
    """The place among the contributions of the person whose reference this is, or was."""
    wanted = split_person(reference)[1]

    def places_in(one: Resource) -> list[int]:
        parts = {
            place: (split_person(minted)[1], split_person(without_name(minted))[1])
            for place, minted in enumerate(minted_people(one))
            if minted
        }
        return [place for place in parts if wanted in parts[place]]

    if places := places_in(resource):
        return places[0]
    names = [one.agent.name for one in resource.contributions]
    stem, _, number = wanted.partition(".")
    parts = [slug(name) or digest(name) for name in names]
    same = [place for place, part in enumerate(parts) if stem in (part, digest(part)[:12])]
    if same:
        return same[min(int(number) if number.isdigit() else 1, len(same)) - 1]
    # A record that spells the name otherwise may have taken the lead.
    kept = [one.contributions[place].agent.name for one in records for place in places_in(one)]
    spellings = kept or [stem.replace("-", " ")]
    places = [at for at, name in enumerate(names) if any(are_alike(name, s) for s in spellings)]
    if not places:
        families = {fold(name).rpartition(" ")[2] for name in kept}
        places = [at for at, name in enumerate(names) if families & set(fold(name).split())]
    return places[0] if len(places) == 1 else None


def find_namesake(reference: str, resource: Resource) -> str | None:
    """The node of that name which a work has in place of the one that it had."""
    entities = list(resource.entities())
    match = _FROM_A_NAME.fullmatch(reference)
    if not match or any(reference in one.ids for one in entities):
        return None
    kind, words = match.groups()
    found = {
        one.ids[0]
        for one in entities
        if isinstance(one, _KINDS[kind])
        and (
            without_name(named_reference(kind, one.name)) == without_name(reference)
            # A venue's reference depends on its publisher too.
            or (kind == "venue" and slug(one.name) == words)
        )
    }
    return found.pop() if len(found) == 1 else None
