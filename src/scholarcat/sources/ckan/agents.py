"""The authors, publisher, contacts and funders of a package."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, Contact, Contribution, Funding
from scholarcat.sources.ckan.extras import is_by_language, one_text
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import (
    named_person,
    organisation,
    person,
    remark_on_kind,
    without_contested_ids,
)
from scholarcat.sources.portals import is_uuid
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import clean_orcid, clean_ror
from scholarcat.values.names import looks_personal, split_people
from scholarcat.values.references import fold
from scholarcat.values.text.plain import clean_affiliation, clean_name, verbatim
from scholarcat.values.urls import clean_url, find_emails, is_url

_NO_ORGANISATION = frozenset({"no organization", "no organisation"})
_NO_FUNDER = re.compile(r"\b(?:not available|no funding|unfunded)\b", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\(\w+://[^\s()]*\)")
_ADDRESS_AFTER_NAME = re.compile(r" (?:- )?[<(]?(?:https?://[^\s<>()]+|[\w.+-]*@[\w.-]+)[>)]?")
_BARE_ADDRESS = re.compile(r"[^\s@]++@\S+|\w++://\S+")
_EMAIL_SIGN = re.compile(r"\w@[\w-]+\.\w")
_AFFILIATIONS = ("affiliation", "affiliation_02", "affiliation_03")


def map_contributions(package: Fields, owner: Agent | None) -> tuple[Contribution, ...]:
    authors = _named_in(package, "author", owner)
    authors += [_listed(one, "extra_author", owner) for one in package.each("extra_authors")]
    for key in ("creator", "creator_name"):
        # A harvest often copies the creator to `author`.
        known = {fold(one.agent.name) for one in authors if one}
        creators = _named_in(package, key, owner)
        authors += [one for one in creators if one and fold(one.agent.name) not in known]
    others = (one for one in _named_in(package, "contributor", owner) if one)
    return (
        *without_contested_ids(authors, package, "author"),
        *(replace(one, role="contributor") for one in others),
    )


def _named_in(package: Fields, key: str, owner: Agent | None) -> list[Contribution | None]:
    if _is_structured(package, key):
        return [_listed(entry, "name", owner) for entry in package.each(key)]
    # In the Leibniz Data Manager, `author` is the first author alone.
    if key == "author" and any(map(package.has, ("orcid", "familyName", "extra_authors"))):
        return [_listed(package, key, owner)]
    if is_by_language(package.data.get(key)):
        listed = present([one_text(package, key, _clean_agent_name)])
    else:
        listed = package.many(key, _clean_agent_name)
    names = (name for text in listed for name in split_people(text))
    return [_contribution(_agent_named(package, key, name, owner)) for name in names]


def _is_structured(package: Fields, key: str) -> bool:
    value = package.data.get(key)
    first = value[0] if value and isinstance(value, list) else value
    return isinstance(first, dict) and not is_by_language(value)


def _clean_bare_name(raw: object) -> str | None:
    """A name without the home page or e-mail address that people type after it."""
    name = clean_name(raw)
    if name and ("://" in name or "@" in name):
        return clean_name(_ADDRESS_AFTER_NAME.sub("", _MARKDOWN_LINK.sub(r"\1", name)))
    return name


def _clean_agent_name(raw: object) -> str | None:
    name = _clean_bare_name(raw)
    if name and (is_uuid(name) or _BARE_ADDRESS.fullmatch(name)):
        raise BadValueError("is an address or an account's id, not a name")
    return name


def _listed(entry: Fields, key: str, owner: Agent | None) -> Contribution | None:
    name = one_text(entry, key, _clean_agent_name)
    given = entry.first_of(("given_name", "givenName"), clean_name)
    family = entry.one("familyName", clean_name) or (name if "given_name" in entry.data else None)
    # Next to the package's own author, `identifier` is the package's.
    is_entry = key == "name"
    if is_entry and (ror := _ror(entry, "identifier", "uri")) and name:
        return _contribution(organisation(name, ror))
    orcid = entry.first_of(("orcid", "identifier") if is_entry else ("orcid",), clean_orcid)
    if given and family:
        agent = person(given, family, orcid)
    elif name := name or family or given:
        agent = named_person(name, orcid) if orcid else _agent_named(entry, key, name, owner)
    else:
        if orcid:
            entry.remark("warning", Code.NAMELESS, key, "The author has no name, and is left out.")
        return None
    places = (entry.one(field, clean_affiliation) for field in _AFFILIATIONS)
    return _contribution(agent, present(map(organisation, places)))


def _contribution(agent: Agent | None, affiliations: tuple[Agent, ...] = ()) -> Contribution | None:
    return Contribution(agent, affiliations=affiliations) if agent else None


def _ror(fields: Fields, *keys: str) -> str | None:
    """An identifier of another kind than a ROR id is no fault, so it gets no remark."""
    return Fields(fields.data, []).first_of(keys, clean_ror)


def _agent_named(fields: Fields, key: str, name: str, owner: Agent | None) -> Agent | None:
    """CKAN does not say whether an author is a person, so the name has to."""
    if owner and fold(owner.name) == fold(name):
        return owner
    is_person = looks_personal(name)
    remark_on_kind(fields, key, name, is_person=is_person)
    return named_person(name) if is_person else organisation(name)


def map_publisher(package: Fields) -> tuple[Agent | None, Agent | None]:
    """The publisher, and the portal's organisation that holds the package."""
    owner = _owner(package)
    publisher = next(filter(None, _stated_publishers(package)), None)
    if owner and (not publisher or fold(publisher.name) == fold(owner.name)):
        return owner, owner
    return publisher or organisation(package.one("doi_publisher", clean_name)), owner


def _owner(package: Fields) -> Agent | None:
    if isinstance(package.data.get("organization"), str):
        return organisation(package.one("organization", clean_name))
    owner = package.child("organization")
    name = one_text(owner, "title", clean_name) or owner.one("name", clean_name)
    if name and fold(name) in _NO_ORGANISATION:
        owner.remark("info", Code.PLACEHOLDER, "title", "The organisation is a placeholder.", name)
        return None
    key = owner.one("id", verbatim) or ""
    reference = f"/organization/{key.lower()}" if is_uuid(key) else None
    return organisation(name, reference) if name else None


def _stated_publishers(package: Fields) -> Iterator[Agent | None]:
    ror = _ror(package, "publisher_identifier", "publisher_uri")
    if name := one_text(package, "publisher_name", _clean_agent_name):
        yield organisation(name, ror)
    for key in ("publisher", "publishers", "publication"):
        if _is_structured(package, key):
            for entry in package.each(key):
                ror = _ror(entry, "identifier", "uri")
                name = one_text(entry, entry.first_stated("name", "publisher"), _clean_agent_name)
                yield organisation(name, ror) if name else None
        elif key != "publication":
            yield organisation(one_text(package, key, _clean_agent_name))


def map_contacts(package: Fields) -> tuple[Contact, ...]:
    places = [
        (entry, "name", "email")
        for key in ("contact", "contact_points", "maintainer")
        if _is_structured(package, key)
        for entry in package.each(key)
    ]
    places.append((package, "contact_name", "contact_email"))
    places.append((package, "contact-name", "contact-email"))
    places.append((package, "contact_point", "contact_url"))
    if not _is_structured(package, "contact"):
        places.append((package, "contact", ""))
    if not _is_structured(package, "maintainer"):
        places.append((package, "maintainer", "maintainer_email"))
    if package.has("author_email") or _is_address(package.data.get("author")):
        author = "" if _is_structured(package, "author") else "author"
        places.append((package, author, "author_email"))
    return present(one for place in places for one in _contacts(*place) if one != Contact())


def _is_address(raw: object) -> bool:
    return isinstance(raw, str) and _BARE_ADDRESS.fullmatch(raw.strip()) is not None


def _contacts(fields: Fields, name_key: str, email_key: str) -> list[Contact]:
    name = one_text(fields, name_key, _clean_bare_name) if name_key else None
    if name and _BARE_ADDRESS.fullmatch(name):
        name, email_key = None, email_key if email_key and fields.has(email_key) else name_key
    elif name and is_uuid(name):
        # The id of an account on the portal.
        name = None
    elif name and not fields.has(email_key) and _has_email(fields.data.get(name_key)):
        email_key = name_key
    if name and (given := fields.one("given_name", clean_name)):
        name = f"{given} {name}"
    if email_key and is_url(fields.data.get(email_key)):
        return [Contact(name, url=fields.one(email_key, clean_url))]
    emails = (fields.one(email_key, find_emails) if email_key else None) or (None,)
    return [Contact(name, email) for email in emails]


def _has_email(raw: object) -> bool:
    """As in `Ada Lund <ada@example.org>`."""
    return isinstance(raw, str) and _EMAIL_SIGN.search(raw) is not None


def map_funding(package: Fields) -> tuple[Funding, ...]:
    if not _is_structured(package, "funding"):
        return present(
            Funding(one) for one in map(organisation, package.many("funding", clean_name)) if one
        )
    return present(
        Funding(funder, entry.one("grant_number", clean_name))
        for entry in package.each("funding")
        if (funder := organisation(entry.one("institution", clean_name)))
        and not _NO_FUNDER.search(funder.name)
    )
