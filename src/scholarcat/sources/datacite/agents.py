"""The people and organisations of a DataCite record."""

import re
from collections.abc import Iterator

from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, Contribution, Funding
from scholarcat.sources import parts
from scholarcat.sources.datacite.record import clean_value, is_no_value
from scholarcat.sources.fields import Fields, present
from scholarcat.values.cleaning import stated
from scholarcat.values.identifiers import (
    FUNDER_PREFIX,
    ORCID,
    clean_funder_doi,
    clean_orcid,
    clean_ror,
)
from scholarcat.values.names import (
    looks_personal,
    names_an_organisation,
    split_name,
    split_people,
)
from scholarcat.values.text.plain import clean_affiliation, clean_personal_name

_ROLES = {"Editor": "editor", "Translator": "translator"}
_INSTITUTIONAL = frozenset(
    {"HostingInstitution", "RegistrationAgency", "RegistrationAuthority", "ResearchGroup"}
    | {"Distributor", "Sponsor", "Funder"}
)
_NOBODY = re.compile(r"et\.? al\.?|na|anonymous", re.IGNORECASE)
# An affiliation, the years of a life, or "Ed.". A comma inside may have cut off its end.
_IN_BRACKETS = re.compile(r" \([^()]*(?:\)|$)")


def map_contributors(work: Fields) -> tuple[tuple[Contribution, ...], tuple[Agent, ...]]:
    """Those who have a role, and the organisations that had some other part."""
    listed = [one for entry in work.each("creators") for one in _contributions(entry, "author")]
    others, organisations = [], []
    for entry in work.each("contributors"):
        if _is_funder(entry):
            continue
        for one in _contributions(entry, _ROLES.get(_type(entry), "contributor")):
            if one.role == "contributor" and not one.agent.is_person:
                organisations.append(one.agent)
            else:
                others.append(one)
    # Somebody with several tasks is listed once for each.
    listed += present(others)
    return parts.without_contested_ids(listed, work, "creators"), present(organisations)


def _type(entry: Fields) -> str:
    return str(entry.data.get("contributorType"))


def _is_funder(entry: Fields) -> bool:
    """Up to schema 3, funders were contributors."""
    return _type(entry) == "Funder"


def _contributions(entry: Fields, role: str) -> list[Contribution]:
    agents = [agent for agent in _agents(entry) if agent]
    if not agents:
        entry.remark("warning", Code.NAMELESS, "", "The contributor has no name, and is left out.")
    affiliations = _named(entry, "affiliation")
    return [Contribution(agent, role, affiliations) for agent in agents]


def _agents(entry: Fields) -> list[Agent | None]:
    """One, unless a list of people was typed into the field for a name."""
    ids = present(
        _identifier(one, "nameIdentifier", "nameIdentifierScheme")
        for one in entry.each("nameIdentifiers")
    )
    if "id" in entry.data:
        ids = present((*ids, _identifier(entry, "id", "id")))
    orcid = next((id for id in ids if id.startswith(ORCID)), None)
    is_organisation = _name_type(entry).startswith("Organization")
    given, family = entry.one("givenName", _clean_name), entry.one("familyName", _clean_name)
    joined = " ".join(filter(None, (given, family)))
    # Repositories and the API split any name in two, also "The British Library".
    if given and family and not is_organisation and (orcid or not names_an_organisation(joined)):
        return [parts.person(given, family, orcid)]
    name = entry.one("name", _clean_name)
    if not name or (name == f"{family}, {given}" and " " not in str(family)):
        name = joined
    if not name or _NOBODY.fullmatch(name):
        return []
    bare = _IN_BRACKETS.sub("", name)
    if is_organisation or (not orcid and _is_organisation(entry, bare, has_id=bool(ids))):
        return [parts.organisation(name, *(id for id in ids if id != orcid))]
    names = split_people(bare) if ";" in bare and not orcid else [bare]
    return [_person(one, orcid) for one in names]


def _name_type(entry: Fields) -> str:
    """Early answers to content negotiation have `type` and `id`."""
    return str(entry.data.get("nameType") or entry.data.get("type"))


def _is_organisation(entry: Fields, name: str, *, has_id: bool) -> bool:
    """Some repositories call every creator a person, and older records do not say."""
    is_called_person = _name_type(entry).startswith("Person")
    if not is_called_person and (has_id or _type(entry) in _INSTITUTIONAL):
        return True
    is_one_word = set(name).isdisjoint(" ,.") and not looks_personal(name)
    if names_an_organisation(name) or (is_one_word and not is_called_person):
        parts.remark_on_kind(entry, "name", name)
        return True
    return False


def _person(name: str, orcid: str | None) -> Agent | None:
    if split := split_name(name):
        return parts.person(split.given, split.family, orcid, suffix=split.suffix or None)
    return parts.named_person(name, orcid)


def _clean_name(raw: object) -> str | None:
    name = clean_personal_name(raw)
    return None if not name or is_no_value(name) else name.strip(", ")


def _identifier(entry: Fields, key: str, scheme_key: str) -> str | None:
    """An ORCID iD, a ROR id or a funder's DOI. An address tells its scheme better than a label."""
    value = str(entry.data.get(key)).lower()
    scheme = value if "orcid.org" in value or "ror.org" in value else entry.data.get(scheme_key)
    scheme = str(scheme).lower()
    if "orcid" in scheme:
        return entry.one(key, clean_orcid)
    if scheme == "ror" or "ror.org" in scheme:
        return entry.one(key, clean_ror)
    if FUNDER_PREFIX in value or "funder" in scheme or scheme == "fundref":
        return entry.one(key, _clean_funder_id)
    return None


def _clean_funder_id(raw: object) -> str | None:
    text = stated(raw)
    return clean_funder_doi(FUNDER_PREFIX + text if text.isdecimal() else text)


def _organisation(entry: Fields, name_key: str, id_key: str, scheme_key: str) -> Agent | None:
    id = _identifier(entry, id_key, scheme_key) if id_key in entry.data else None
    name = entry.one(name_key, _clean_organisation_name)
    return parts.organisation(name, None if id and id.startswith(ORCID) else id)


def _clean_organisation_name(raw: object) -> str | None:
    name = clean_affiliation(raw)
    return None if not name or is_no_value(name) else name


def _named(fields: Fields, key: str) -> tuple[Agent, ...]:
    """The API gives names alone, unless it is asked for objects with identifiers."""
    raw = fields.data.get(key)
    if not raw:
        return ()
    if isinstance(raw[0] if isinstance(raw, list) else raw, dict):
        keys = "name", f"{key}Identifier", f"{key}IdentifierScheme"
        return present(_organisation(entry, *keys) for entry in fields.each(key))
    return present(map(parts.organisation, fields.many(key, _clean_organisation_name)))


def map_publisher(work: Fields) -> Agent | None:
    return next(iter(_named(work, "publisher")), None)


def map_funding(work: Fields) -> Iterator[Funding]:
    for entry in work.each("fundingReferences"):
        if funder := _organisation(entry, "funderName", "funderIdentifier", "funderIdentifierType"):
            number, title = (entry.one(key, clean_value) for key in ("awardNumber", "awardTitle"))
            yield Funding(funder, number, title)
    for entry in filter(_is_funder, work.each("contributors")):
        yield from (Funding(one) for one in _agents(entry) if one and not one.is_person)
