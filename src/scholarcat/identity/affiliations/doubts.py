"""Why a name in a text may not mean the organisation of the registry that bears it.

Most bodies are not in the registry, and their names resemble or contain those of some that are.
"""

from enum import StrEnum

from scholarcat.identity.affiliations.acronyms import acronym_holds
from scholarcat.identity.affiliations.candidates import Candidate
from scholarcat.identity.affiliations.longer_names import is_in_longer_name
from scholarcat.identity.affiliations.reading import UNITS, Rule, has_body
from scholarcat.identity.registry import Kind


class Doubt(StrEnum):
    """Why a candidate is not matched."""

    NAMESAKES = "namesakes"
    OTHER_COUNTRY = "other-country"
    COMMON_NAME = "common-name"
    LONGER_NAME = "part-of-a-longer-name"
    ACRONYM_ALONE = "acronym-alone"
    OTHER_WORDING = "other-wording"
    NO_CAMPUS = "campus-not-named"
    PATRON = "patron"
    UNIT = "unit-of-a-matched-body"


def doubt_about(candidate: Candidate) -> Doubt | None:
    if candidate.is_abroad:
        return Doubt.OTHER_COUNTRY
    if candidate.mention.rule == Rule.OWN_SPELLING:
        return None
    if candidate.mention.rule == Rule.ACRONYM:
        return None if acronym_holds(candidate) else Doubt.ACRONYM_ALONE
    if is_in_longer_name(candidate):
        return Doubt.LONGER_NAME
    if not candidate.relative and _is_common(candidate):
        return Doubt.COMMON_NAME
    if not candidate.is_ours and _is_worded_otherwise(candidate):
        return Doubt.OTHER_WORDING
    return None


def is_worth_a_look(candidate: Candidate) -> bool:
    """Whether, though in doubt, it is likely enough to take a curator's time."""
    mention, reading, run = candidate.mention, candidate.reading, candidate.mention.words
    if mention.rule == Rule.ACRONYM and mention.start in reading.address.positions:
        return False  # A state's code, such as "DC".
    if candidate.is_abroad:
        return len(run) > 2 and not mention.is_generic and candidate.stands_alone
    is_related = candidate.relative and mention.rule != Rule.ACRONYM
    if candidate.is_ours or candidate.city or is_related or candidate.is_all_but_address:
        return True
    if len(run) == 1:
        return bool(candidate.country) and candidate.stands_alone and len(reading.mentions) == 1
    return not mention.is_generic and run[0].key not in UNITS


def _is_common(candidate: Candidate) -> bool:
    """Whether the name is one that bodies outside the registry are likely to bear too."""
    mention, run, kind = candidate.mention, candidate.mention.words, candidate.term.kind
    if run[0].key in UNITS and len(run) == 2:
        return True  # "Department of Biotechnology" is also a ministry's.
    if candidate.city or mention.rule == Rule.NAME_AND_PLACE:
        return False
    is_company = "company" in candidate.record.types
    if is_company and kind == Kind.ALIAS and has_body(run):
        return True  # Firms name their laboratories as public bodies do.
    if len(run) == 1 or (len(run) == 2 and is_company):  # "Neurology" is also a firm.
        is_placed = candidate.country and (
            len(candidate.reading.mentions) == 1 or not mention.start
        )
        return mention.is_generic or not (is_placed or candidate.is_all_but_address)
    if run[0].key == "national" and len(run) > 2 and kind == Kind.NAME:  # Each country has one.
        is_placed = candidate.country and candidate.stands_alone
        return mention.is_generic and not (is_placed or candidate.is_all_but_address)
    if mention.is_generic:  # "Government Medical College"
        return len(run) < 5 or not candidate.country
    return mention.is_named_by_subject and len(run) <= 3  # "Institute of Laser Physics"


def _is_worded_otherwise(candidate: Candidate) -> bool:
    """Whether it is not the official name as it stands, and too little else speaks for it."""
    mention = candidate.mention
    own = {word.key for word in mention.own_words}
    if mention.rule == Rule.MISSPELT:
        return not candidate.city
    if mention.rule == Rule.SHORTENED:  # Many towns have a "Maritime University".
        return candidate.is_in_other_city or len(own) < 2
    if mention.rule == Rule.WORD_ORDER:  # "Washington University" is no "University of Washington".
        is_distinct = len(own) > 1 or not all(map(candidate.reading.is_place, own))
        is_near = candidate.country and not candidate.is_in_other_city
        return not (candidate.city or (is_near and is_distinct))
    if candidate.term.kind != Kind.ALIAS or candidate.city or candidate.relative:
        return False
    if candidate.is_in_other_city and len(mention.words) <= 3 and not candidate.record.children:
        return True  # A former name, which a body elsewhere may bear now.
    return len(own) <= 1 and not (candidate.country or candidate.stands_alone)
