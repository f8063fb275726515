"""The authors, institutions and funders of an OpenAlex work."""

from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, Contribution, Funding
from scholarcat.sources import parts
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.openalex.ids import LISTED_AUTHORS, PLACEHOLDER_IDS, clean_real_id
from scholarcat.values.cleaning import clean_flag
from scholarcat.values.formats import clean_count
from scholarcat.values.identifiers import clean_openalex_id, clean_orcid, clean_ror
from scholarcat.values.languages import clean_country
from scholarcat.values.names import are_strangers, names_an_organisation
from scholarcat.values.references import fold
from scholarcat.values.text.plain import clean_affiliation, clean_name, clean_personal_name

_PLACEHOLDER_NAMES = ("NULL AUTHOR_ID", "Deleted Author")


def map_authorships(work: Fields) -> tuple[Contribution, ...]:
    entries = work.each("authorships")
    total = work.one("authors_count", clean_count) or 0
    if work.one("is_authors_truncated", clean_flag) or total > len(entries) >= LISTED_AUTHORS:
        message = "The list of authors is incomplete: OpenAlex cuts it in lists of works."
        work.remark("warning", Code.AUTHORS_TRUNCATED, "authorships", message)
    contributions = [_authorship(entry) for entry in entries]
    _unpick_shared_profiles(contributions, entries)
    return parts.without_contested_ids(contributions, work, "authorships")


def _unpick_shared_profiles(
    contributions: list[Contribution | None], entries: list[Fields]
) -> None:
    """Where one profile stands for several authors, go by the names that the work prints."""
    places: dict[tuple[str, ...], list[int]] = {}
    for index, contribution in enumerate(contributions):
        if contribution and contribution.agent.ids:
            places.setdefault(contribution.agent.ids, []).append(index)
    for indexes in places.values():
        if len(indexes) > 1:
            names = {fold(entries[i].one("raw_author_name", clean_name) or "") for i in indexes}
            for index in indexes if len(names) > 1 else ():
                contributions[index] = _authorship(entries[index], as_printed=True)


def _authorship(entry: Fields, *, as_printed: bool = False) -> Contribution | None:
    printed = entry.one("raw_author_name", _clean_printed_name)
    agent = _author(entry, printed, as_printed=as_printed)
    if not agent:
        entry.remark("warning", Code.NAMELESS, "", "The author has no name, and is left out.")
        return None
    institutions = present(map(_institution, entry.each("institutions")))
    matched, unmatched = _printed_affiliations(entry, any_matched=bool(institutions))
    return Contribution(
        agent,
        affiliations=institutions + present(map(parts.organisation, unmatched)),
        printed_affiliations=matched,
        corresponding=bool(entry.one("is_corresponding", clean_flag)),
        printed_name=printed if printed not in (agent.name, *_PLACEHOLDER_NAMES) else None,
    )


def _clean_printed_name(raw: object) -> str | None:
    """OpenAlex writes `None` for a given name that the publisher left empty."""
    name = parts.without_email(clean_personal_name(raw))
    return name.removeprefix("None ") if name and name.startswith("None ") else name


def _author(entry: Fields, printed: str | None, *, as_printed: bool) -> Agent | None:
    author = entry.child("author")
    name = parts.without_email(author.one("display_name", clean_personal_name))
    profile, orcid = author.one("id", clean_openalex_id), author.one("orcid", clean_orcid)
    deposited = entry.one("raw_orcid", clean_orcid)
    if profile in PLACEHOLDER_IDS or name in _PLACEHOLDER_NAMES:
        name = profile = orcid = None
    elif deposited and orcid and deposited != orcid:
        message = f"The publisher gives the ORCID iD {deposited}, so this profile is not used."
        author.remark("warning", Code.CONTESTED_ID, "orcid", message, orcid)
        profile, as_printed = None, True
    elif name and printed and not as_printed and are_strangers(name, printed):
        message = f"The work is linked to the profile of {name}, but prints another name."
        entry.remark("info", Code.DOUBTFUL_PROFILE, "raw_author_name", message, printed)
    name = (printed or name) if as_printed else (name or printed)
    if not name or name in _PLACEHOLDER_NAMES:
        return None
    orcid = deposited or orcid
    if not orcid and names_an_organisation(name):
        parts.remark_on_kind(author, "display_name", name)
        return parts.organisation(name, profile)
    return parts.named_person(name, orcid, profile)


def _printed_affiliations(
    entry: Fields, *, any_matched: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The affiliations as printed: those that were matched to an institution, and the others."""
    if affiliations := entry.each("affiliations"):
        texts = [
            (
                one.one("raw_affiliation_string", clean_affiliation),
                one.many("institution_ids", clean_real_id),
            )
            for one in affiliations
        ]
        matched = present(text for text, ids in texts if ids)
        return matched, present(text for text, ids in texts if not ids)
    printed = entry.many(
        entry.first_stated("raw_affiliation_strings", "raw_affiliation_string"), clean_affiliation
    )
    return (printed, ()) if any_matched else ((), printed)


def _institution(entry: Fields) -> Agent | None:
    iri = entry.one("id", clean_openalex_id)
    if iri in PLACEHOLDER_IDS:
        return None
    country = entry.one("country_code", clean_country)
    name = entry.one("display_name", clean_name)
    return parts.organisation(name, entry.one("ror", clean_ror), iri, country=country)


def map_institutions(work: Fields) -> tuple[Agent, ...]:
    return present(
        map(_institution, work.each("institution_assertions") + work.each("institutions"))
    )


def map_funding(work: Fields) -> tuple[Funding, ...]:
    funders = present(map(_institution, work.each("funders")))
    by_id = {funder.ids[-1]: funder for funder in funders}
    awards = []
    for entry in work.each("awards") + work.each("grants"):
        iri = entry.first_of(("funder_id", "funder"), clean_real_id)
        funder = by_id.get(iri or "") or parts.organisation(
            entry.one("funder_display_name", clean_name), iri
        )
        if funder:
            number = entry.first_of(("funder_award_id", "award_id"), clean_name)
            awards.append(Funding(funder, number, entry.one("display_name", clean_name)))
    return present((*awards, *map(Funding, funders)))
