"""The people and organisations of a Crossref work."""

import re

from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, Contribution, Funding
from scholarcat.sources import parts
from scholarcat.sources.fields import Fields, present
from scholarcat.values.identifiers import clean_funder_doi, clean_orcid, clean_ror
from scholarcat.values.names import names_an_organisation, split_suffix
from scholarcat.values.text.plain import (
    clean_affiliation,
    clean_name,
    clean_personal_name,
    plain_text,
)

_ROLES = {
    "author": "author",
    "editor": "editor",
    "translator": "translator",
    "chair": "contributor",
    "contributor": "contributor",
}
_NOBODY = re.compile(r"et\.? al\.?|authors?", re.IGNORECASE)
_INVESTIGATORS = ("lead-investigator", "co-lead-investigator", "investigator")


def map_contributions(work: Fields) -> tuple[Contribution, ...]:
    lists = [(work, key, role) for key, role in _ROLES.items() if key in work.data]
    lists += [
        (project, key, "contributor") for project in work.each("project") for key in _INVESTIGATORS
    ]
    listed = [_contribution(one, role) for fields, key, role in lists for one in fields.each(key)]
    return parts.without_contested_ids(listed, work, work.first_stated(*_ROLES, "project"))


def _contribution(entry: Fields, role: str) -> Contribution | None:
    agent = _agent(entry)
    if not agent:
        entry.remark("warning", Code.NAMELESS, "", "The contributor has no name, and is left out.")
        return None
    return Contribution(
        agent,
        role,
        present(map(_institution, entry.each("affiliation"))),
        corresponding=any(
            stated.data.get("role") == "corresponding-author" for stated in entry.each("role")
        ),
    )


def _agent(entry: Fields) -> Agent | None:
    given = entry.one("given", _clean_given_name if entry.has("family") else clean_personal_name)
    family = entry.one("family", _clean_family_name if given else clean_personal_name)
    if _NOBODY.fullmatch(parts.with_particle(given, family) or ""):
        return None
    orcid = entry.one("ORCID", clean_orcid)
    alone = None if orcid or (given and family) else parts.without_email(given or family)
    if alone and " " in alone and names_an_organisation(alone):
        parts.remark_on_kind(entry, "family" if family else "given", alone)
        return parts.organisation(alone)
    if given or family:
        return _person(entry, given, family, orcid)
    name = entry.first_of(("name", "literal"), clean_name)
    return None if _NOBODY.fullmatch(name or "") else parts.organisation(name)


def _person(
    entry: Fields, given: str | None, family: str | None, orcid: str | None
) -> Agent | None:
    suffix = entry.one("suffix", clean_name)
    if given and family and not suffix:
        (given, after_given), (family, after_family) = split_suffix(given), split_suffix(family)
        suffix = after_family or after_given or None
    # CSL keeps particles apart. Its processors also know them in these places.
    given = parts.with_particle(given, entry.one("dropping-particle", clean_name))
    family = parts.with_particle(entry.one("non-dropping-particle", clean_name), family)
    return parts.person(given, family, orcid, suffix=suffix)


def _clean_given_name(raw: object) -> str | None:
    """Before a family name, `N.A.` are initials."""
    return "N.A." if plain_text(raw) == "N.A." else clean_personal_name(raw)


def _clean_family_name(raw: object) -> str | None:
    """Null and None are family names too, when they come with a given name."""
    name = plain_text(raw)
    return name if name and name.isalpha() else clean_personal_name(name)


def _registry_ids(entry: Fields) -> tuple[str | None, str | None]:
    ror, doi = None, entry.one("DOI", clean_funder_doi)
    for identifier in entry.each("id"):
        scheme = str(identifier.data.get("id-type")).upper()
        if scheme == "ROR":
            ror = ror or identifier.one("id", clean_ror)
        elif scheme == "DOI":
            doi = doi or identifier.one("id", clean_funder_doi)
    return ror, doi


def _institution(entry: Fields) -> Agent | None:
    ror, doi = _registry_ids(entry)
    name = entry.one("name", clean_affiliation)
    if ror or doi or not name:
        return parts.organisation(name, ror, doi)
    departments, places = entry.many("department", clean_name), entry.many("place", clean_name)
    return parts.organisation(", ".join((*departments, name, *places)))


def map_institutions(work: Fields) -> tuple[Agent, ...]:
    return present(map(_institution, work.each("institution") + work.each("standards-body")))


def map_home_institution(work: Fields, kind: str | None) -> Agent | None:
    """That of a thesis or report, whose publisher is often only the library that deposited it."""
    entries = work.each("institution") if kind in ("Thesis", "ReportDocument") else []
    named = (
        parts.organisation(one.one("name", clean_name), *_registry_ids(one)) for one in entries
    )
    return next(filter(None, named), None)


def map_funding(work: Fields) -> tuple[Funding, ...]:
    funders = [(entry, _awards(entry)) for entry in work.each("funder")]
    funders += [
        (funding.child("funder"), _awards(work))
        for project in work.each("project")
        for funding in project.each("funding")
    ]
    return present(
        Funding(funder, award)
        for entry, awards in funders
        if (funder := _institution(entry))
        for award in awards or (None,)
    )


def _awards(entry: Fields) -> tuple[str, ...]:
    numbers = [
        n for info in entry.each("award-info") for n in info.many("award-number", clean_name)
    ]
    return present((*entry.many("award", clean_name), *numbers))
