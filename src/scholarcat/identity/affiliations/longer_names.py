"""Whether the words around a name make it part of another body's. Here, | marks its edge."""

from scholarcat.identity.affiliations.candidates import Candidate
from scholarcat.identity.affiliations.reading import BODIES, GENERIC, has_body
from scholarcat.identity.registry import Kind
from scholarcat.identity.words import Word, keys_of, phrase

# Their universities have numbers. Elsewhere, one after a name is a footnote's or a house's.
_NUMBERING_COUNTRIES = frozenset({"FR", "DZ"})
_ORDINALS = frozenset("II III IV VI VII VIII IX XI XII XIII".split())
_QUALIFIERS = frozenset(
    "technical technische medical medizinische catholic free open state national federal normal "
    "agricultural rural international islamic private women polytechnic new "
    "first second third fourth fifth nd rd th".split()
)
_STREETS = keys_of("road rd street avenue ave")
_SUBJECTS = GENERIC - BODIES
# The registry's types that a body can have whose name ends with this word.
_TYPES = {
    "hospital": {"healthcare", "education"},
    "college": {"education"},
    "university": {"education"},
    "gymnasium": {"education"},
    "library": {"archive", "education"},
    "museum": {"archive", "education"},
    "foundation": {"nonprofit", "funder", "education"},
}


def is_in_longer_name(candidate: Candidate) -> bool:
    mention, run = candidate.mention, candidate.mention.words
    following = candidate.reading.word_after(mention)
    if len(run) == 1:
        return not candidate.stands_alone or bool(following and following.key.isdigit())
    if following and _is_continued(candidate, following):
        return True
    is_attached = not (run[0].opens_part or run[0].link)
    if is_attached and _is_preceded(candidate):
        return True
    return not candidate.city and _is_cut_out(candidate, is_attached, bool(following))


def _is_cut_out(candidate: Candidate, is_attached: bool, is_followed: bool) -> bool:
    """Whether a short or plain name amid other words is an accident, if no city bears it out."""
    run = candidate.mention.words
    is_short = len(run) <= 3
    is_amid_words = is_followed or not run[0].opens_part
    is_alias = candidate.term.kind == Kind.ALIAS
    if is_alias and is_short and is_amid_words and candidate.reading.address.names_city:
        return True
    keys = {word.key for word in run}
    if "university" in keys or candidate.stands_alone:
        return False
    is_mostly_generic = len(keys - GENERIC) <= len(run) // 2
    if is_mostly_generic and not candidate.country:
        return True
    if not has_body(run):  # "Institute for | Translational Sciences", which is also a firm
        is_tail = is_attached and run[0].key in GENERIC
        return is_short and (is_tail or "education" not in candidate.record.types)
    return len(run) == 2 and not run[0].opens_part  # "Herlev | Gentofte Hospital"


def _is_preceded(candidate: Candidate) -> bool:
    mention, reading = candidate.mention, candidate.reading
    if reading.words[mention.start - 1].printed.casefold() in _QUALIFIERS:
        return True  # "Free | University of Berlin"
    if mention.start - 1 in reading.address.positions and mention.words[0].key in GENERIC:
        return not candidate.city  # "Shanghai | Institute of Glass"
    # What remains is a person's name before a short name, as in "James | Madison University".
    own, part = mention.own_words, reading.part_around(mention)
    before = part[: -len(mention.words)]
    if candidate.is_ours or reading.rest_of_part(mention.end) or max(len(before), len(own)) > 2:
        return False
    # A town's name is all that "Harokopio | University of Athens" shares with the other one.
    if candidate.city and not reading.is_place(phrase(own)):
        return False
    return all(w.printed.istitle() and len(w.key) > 1 and w.key not in GENERIC for w in before)


def _is_continued(candidate: Candidate, following: Word) -> bool:
    mention, reading, record = candidate.mention, candidate.reading, candidate.record
    first, last, rest = mention.words[0], mention.words[-1], reading.rest_of_part(mention.end)
    if following.printed in _ORDINALS or reading.is_place(phrase([last, following])):
        return True  # "Paris | VI", "North | Carolina"
    if following.key.isdigit():  # "Université de Lyon | 1"
        is_numbered = first.key == "university" and _NUMBERING_COUNTRIES & {*record.countries}
        is_last = len(following.key) < 3 and reading.ends_part(mention.end + 1)
        return bool(is_numbered) and is_last and reading.is_place(last.key)
    if not following.link and phrase(rest) in (*_STREETS, "high school"):
        return True  # "Boston University | Road"
    if following.link == "and" and {last.key, following.key} <= _SUBJECTS:
        return len(rest) == 1 or not candidate.city  # "University of Science | and Art"
    is_proper_name = not following.link and following.printed.istitle() and not has_body(rest)
    if is_proper_name and candidate.is_in_other_city and first.opens_part:
        return not record.children and not candidate.is_ours  # "Hospital Santa Maria | Maior"
    if "company" in record.types and mention.end in reading.address.positions:
        return not candidate.country  # A branch abroad.
    if following.link == "of" and (not candidate.city or last.key == "university"):
        return True  # "Hunan University | of Commerce"
    return not reading.begins_name_or_place(mention.end) and _is_other_body_in_town(candidate, rest)


def _is_other_body_in_town(candidate: Candidate, rest: list[Word]) -> bool:
    """Whether the rest of the part makes another body's name of it, even in its own city."""
    mention, types, following = candidate.mention, candidate.record.types, rest[0]
    first, last = mention.words[0], mention.words[-1]
    adds_subject = last.key in _SUBJECTS and len(rest) == 1 and not has_body(rest)
    if following.link == "of":  # "Korea Foundation | for the Advancement of Science"
        return len(mention.own_words) < 2
    if following.link == "and":  # "Institute of Bioinformatics | and Applied Biotechnology"
        has_subject = mention.is_named_by_subject and not candidate.reading.is_place(last.key)
        return first.opens_part and not has_body(rest) and (has_subject or adds_subject)
    if adds_subject and following.key in _SUBJECTS:  # "Academy of Engineering | Physics"
        return "education" not in types
    fitting = _TYPES.get(following.key)  # "Robert Bosch | Hospital"
    return fitting is not None and fitting.isdisjoint(types) and not has_body(mention.words)
