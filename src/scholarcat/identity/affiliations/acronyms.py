"""Whether an acronym means the organisation that bears it. Alone, it seldom does."""

from scholarcat.identity.affiliations.candidates import Candidate
from scholarcat.identity.affiliations.reading import GENERIC, Rule, has_body
from scholarcat.identity.words import keys_of

_SHORTEST = 3


def acronym_holds(candidate: Candidate) -> bool:
    mention, reading, acronym = candidate.mention, candidate.reading, candidate.term.text
    if candidate.is_ours and _our_acronym_holds(candidate):
        return True
    if len(acronym) < _SHORTEST:
        return False
    if candidate.is_spelled_out:
        return True
    # Beside a body that the registry lacks, it is mostly a unit's: "ICU, Hill Hospital".
    if not reading.other_keys.isdisjoint({"university", "hospital"}):
        return False
    if candidate.city:
        return candidate.stands_alone or _leads_university_address(candidate)
    is_unique = len(acronym) > _SHORTEST and len({term.means for term in mention.terms}) == 1
    is_alone = mention.words[0].opens_part and candidate.is_all_but_address
    return is_unique and is_alone and not candidate.is_in_other_city


def _leads_university_address(candidate: Candidate) -> bool:
    """As in "NYU School of Law" and "Surgery UCSF San Francisco", but not "UCL Road"."""
    mention, reading = candidate.mention, candidate.reading
    rest = reading.rest_of_part(mention.end)
    if "education" not in candidate.record.types or not rest:
        return False
    is_before_place = mention.end in reading.address.positions and not mention.words[0].link
    return is_before_place or (mention.words[0].opens_part and has_body(rest))


def _our_acronym_holds(candidate: Candidate) -> bool:
    """The user's own records are mostly about the user, so less evidence will do."""
    if candidate.city or candidate.is_spelled_out:
        return True
    if _abbreviates_other_words(candidate) or not _is_among_known_words(candidate):
        return False
    return bool(candidate.country) or not _is_beside_foreigner(candidate)


def _abbreviates_other_words(candidate: Candidate) -> bool:
    """As in "Wireless Systems Laboratory (WSL)"."""
    letters, start = candidate.mention.key, candidate.mention.start
    before = candidate.reading.words[max(0, start - len(letters)) : start]
    is_spelt = "".join(word.key[0] for word in before) == letters
    return is_spelt and not {word.key for word in before} <= candidate.record.keys


def _is_among_known_words(candidate: Candidate) -> bool:
    """Whether its part holds only its own words, other names, acronyms and generic words."""
    reading = candidate.reading
    names = (other for other in reading.mentions if other.is_telling)
    known = GENERIC.union(candidate.record.keys, (w.key for name in names for w in name.words))
    known |= keys_of(" ".join(reading.address.places))
    return all(
        word.key in known or word.key.isdigit() or word.printed.isupper()
        for word in reading.part_around(candidate.mention)
    )


def _is_beside_foreigner(candidate: Candidate) -> bool:
    """As in "WSL, Tsinghua University", where it is a unit's."""
    reading, home = candidate.reading, set(candidate.record.countries)
    return any(
        all(home.isdisjoint(record.countries) for record in reading.bearers(other))
        for other in reading.mentions
        if other.is_telling and other.rule not in (Rule.ACRONYM, Rule.OWN_SPELLING)
    )
