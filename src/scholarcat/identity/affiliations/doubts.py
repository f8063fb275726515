"""Why a name in a text may not mean the organisation of the registry that bears it.

Most bodies are not in the registry, and their names resemble or contain those of some that are.
"""

from enum import StrEnum

from scholarcat.identity.affiliations.candidates import Candidate
from scholarcat.identity.affiliations.places import ends_part, is_place
from scholarcat.identity.affiliations.reading import BODIES, GENERIC, UNITS, Reading, Rule, has_body
from scholarcat.identity.registry import Kind, Registry
from scholarcat.identity.words import Word, name_key, phrase

# Their universities have numbers. Elsewhere, one after a name is a footnote's or a house's.
_NUMBERING_COUNTRIES = frozenset({"FR", "DZ"})
_ORDINALS = frozenset("II III IV VI VII VIII IX XI XII XIII".split())
# The registry's types that a body can have whose name ends with this word.
_TYPES = {
    "hospital": {"healthcare", "education"},
    "college": {"education"},
    "university": {"education"},
    "foundation": {"nonprofit", "funder", "education"},
}
_QUALIFIERS = frozenset(
    "technical technische medical medizinische catholic free open state national federal normal "
    "agricultural rural international islamic private women polytechnic new "
    "first second third fourth fifth nd rd th".split()
)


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


class Scrutiny:
    """The checks on one candidate."""

    def __init__(self, candidate: Candidate, reading: Reading, registry: Registry) -> None:
        self.candidate, self.reading, self.registry = candidate, reading, registry
        self.mention, self.record = candidate.mention, candidate.record
        self.stands_alone = reading.stands_alone(self.mention)

    def doubt(self) -> Doubt | None:
        if self.candidate.is_abroad:
            return Doubt.OTHER_COUNTRY
        if self.mention.rule == Rule.OWN_SPELLING:
            return None
        if self.mention.rule == Rule.ACRONYM:
            return None if self._acronym_holds() else Doubt.ACRONYM_ALONE
        if self._is_in_longer_name():
            return Doubt.LONGER_NAME
        if not self.candidate.relative and self._is_common():
            return Doubt.COMMON_NAME
        if not self.candidate.is_ours and self._is_worded_otherwise():
            return Doubt.OTHER_WORDING
        return None

    def is_worth_a_look(self) -> bool:
        """Whether, though in doubt, it is likely enough to take a curator's time."""
        candidate, mention, run = self.candidate, self.mention, self.mention.words
        if mention.rule == Rule.ACRONYM and mention.start in self.reading.address.positions:
            return False  # A state's code, such as "DC".
        if candidate.is_abroad:
            return len(run) > 2 and not mention.is_generic and self.stands_alone
        is_related = candidate.relative and mention.rule != Rule.ACRONYM
        if candidate.city or is_related or self._is_all_but_address():
            return True
        if len(run) == 1:
            return bool(candidate.country) and self.stands_alone and len(self.reading.mentions) == 1
        return not mention.is_generic and run[0].key not in UNITS

    def _is_all_but_address(self) -> bool:
        taken = self.reading.address.positions.union(self.mention.positions)
        return all(at in taken or word.key.isdigit() for at, word in enumerate(self.reading.words))

    def _acronym_holds(self) -> bool:
        candidate, mention = self.candidate, self.mention
        if candidate.is_ours and (candidate.country or self._is_among_known_words()):
            return True
        if len(candidate.term.text) < 3:
            return False
        if candidate.is_spelled_out:
            return True
        # An acronym beside a university that the registry lacks is mostly that of its unit.
        if "university" in self.reading.other_keys:
            return False
        if candidate.city:
            # Others are guests on a university's campus.
            is_host = any(
                word.key == name_key("campus") for word in self.reading.part_around(mention)
            )
            return self.stands_alone or ("education" in self.record.types and not is_host)
        if not mention.words[0].opens_part:
            return False
        is_unique = len(candidate.term.text) > 3 and len({t.means for t in mention.terms}) == 1
        return is_unique and not candidate.is_in_other_city and self._is_all_but_address()

    def _is_among_known_words(self) -> bool:
        """Whether its part holds only other names, acronyms and generic words."""
        named = {word.key for other in self.reading.mentions for word in other.words}
        return all(
            word.key in named or word.key in GENERIC or word.key.isdigit() or word.printed.isupper()
            for word in self.reading.part_around(self.mention)
        )

    def _is_in_longer_name(self) -> bool:
        """Whether the words next to the name make it another body's."""
        candidate, run = self.candidate, self.mention.words
        following = self.reading.words[self.mention.end : self.mention.end + 1]
        after = following[0] if following and not following[0].opens_part else None
        if len(run) == 1:
            return not self.stands_alone or bool(after and after.key.isdigit())
        if after and self._is_continued(after):
            return True
        is_attached = not (run[0].opens_part or run[0].after)
        if is_attached and self._is_preceded():
            return True
        if candidate.city:
            return False
        is_short_alias = candidate.term.kind == Kind.ALIAS and len(run) <= 3
        if is_short_alias and self.reading.address.names_city and (after or not run[0].opens_part):
            return True
        keys = {word.key for word in run}
        if "university" in keys or self.stands_alone:
            return False
        if not candidate.country and len(keys - GENERIC) <= len(run) // 2:
            return True
        if not has_body(run):
            is_cut_out = is_attached and run[0].key in GENERIC
            return len(run) <= 3 and (is_cut_out or "education" not in self.record.types)
        return len(run) == 2 and not run[0].opens_part

    def _is_preceded(self) -> bool:
        """As in "Free | University of X", "Shanghai | Institute of Glass", "James | Madison"."""
        candidate, mention, previous = self.candidate, self.mention, self.mention.start - 1
        if self.reading.words[previous].printed.casefold() in _QUALIFIERS:
            return True
        if previous in self.reading.address.positions and mention.words[0].key in GENERIC:
            return not candidate.city
        own, part = mention.own_words, self.reading.part_around(mention)
        before = part[: -len(mention.words)]
        if (
            candidate.is_ours
            or part[-1] is not mention.words[-1]
            or len(before) > 2
            or len(own) > 2
        ):
            return False
        # A town's name is all that "Harokopio University of Athens" shares with the other one.
        if candidate.city and not is_place(phrase(own), self.registry):
            return False
        return all(
            word.printed.istitle() and len(word.key) > 1 and word.key not in GENERIC
            for word in before
        )

    def _is_continued(self, after: Word) -> bool:
        """As in "Paris | VI", "Lyon | 1", "North | Carolina", "Science | and Art", "| of Law"."""
        candidate, mention, last = self.candidate, self.mention, self.mention.words[-1]
        if after.printed in _ORDINALS or is_place(phrase([last, after]), self.registry):
            return True
        is_last = ends_part(self.reading.words, mention.end + 1)
        if after.key.isdigit() and len(after.key) < 3 and mention.words[0].key == "university":
            is_numbered = not _NUMBERING_COUNTRIES.isdisjoint(self.record.countries)
            return is_numbered and is_last and is_place(last.key, self.registry)
        if after.after == "and" and {last.key, after.key} <= GENERIC - BODIES:
            return is_last or not candidate.city
        if candidate.is_in_other_city and mention.words[0].opens_part and not after.after:
            rest = self.reading.part_around(mention)[len(mention.words) :]
            if after.printed.istitle() and not has_body(rest):
                return not self.record.children and not candidate.is_ours
        if "company" in self.record.types and mention.end in self.reading.address.positions:
            return not candidate.country  # A branch abroad.
        if after.after == "of" and (not candidate.city or last.key == "university"):
            return True
        return not self.reading.begins_name_or_place(mention.end) and self._is_neighbour(after)

    def _is_neighbour(self, after: Word) -> bool:
        """Whether the words that follow make another body of it, even in its own city."""
        mention, run = self.mention, self.mention.words
        if after.after == "of":  # "Korea Foundation | for the Advancement of Science"
            return len(mention.own_words) < 2
        if after.after == "and":  # "Institute of Bioinformatics | and Applied Biotechnology"
            rest = self.reading.part_around(mention)[len(run) :]
            has_subject = _is_named_by_subject(run) and not is_place(run[-1].key, self.registry)
            return has_subject and run[0].opens_part and not has_body(rest)
        types = _TYPES.get(after.key)  # "Robert Bosch | Hospital"
        is_of_other_type = types is not None and types.isdisjoint(self.record.types)
        return is_of_other_type and not has_body(run)

    def _is_common(self) -> bool:
        """Whether the name is one that bodies outside the registry are likely to bear too."""
        candidate, mention, run = self.candidate, self.mention, self.mention.words
        if run[0].key in UNITS and len(run) == 2:
            return True
        if candidate.city or mention.rule == Rule.NAME_AND_PLACE:
            return False
        is_company, kind = "company" in self.record.types, candidate.term.kind
        if is_company and kind == Kind.ALIAS and has_body(run):
            return True  # Firms name their laboratories as public bodies do.
        if len(run) == 1 or (len(run) == 2 and is_company):
            is_placed = candidate.country and (len(self.reading.mentions) == 1 or not mention.start)
            return mention.is_generic or not (is_placed or self._is_all_but_address())
        if run[0].key == "national" and len(run) > 2 and kind == Kind.NAME:
            is_placed = candidate.country and self.stands_alone
            return mention.is_generic and not (is_placed or self._is_all_but_address())
        if mention.is_generic:
            return len(run) < 5 or not candidate.country
        return _is_named_by_subject(run) and len(run) <= 3

    def _is_worded_otherwise(self) -> bool:
        """Whether it is not the official name as it stands, and too little else speaks for it."""
        candidate, mention = self.candidate, self.mention
        own = {word.key for word in mention.own_words}
        if mention.rule == Rule.MISSPELT:
            return not candidate.city
        if mention.rule == Rule.SHORTENED:
            return candidate.is_in_other_city
        if mention.rule == Rule.WORD_ORDER:
            # "Washington University" is no "University of Washington".
            is_distinct = len(own) > 1 or any(not is_place(key, self.registry) for key in own)
            is_near = candidate.country and not candidate.is_in_other_city
            return not (candidate.city or (is_near and is_distinct))
        if candidate.term.kind != Kind.ALIAS or candidate.city or candidate.relative:
            return False
        if candidate.is_in_other_city and len(mention.words) <= 3 and not self.record.children:
            return True  # A former name, which a body elsewhere may bear now.
        return len(own) <= 1 and not (candidate.country or self.stands_alone)


def _is_named_by_subject(run: list[Word]) -> bool:
    """As an "Institute of Botany" is."""
    return run[0].key in BODIES - {"university", "hospital"} and run[1].after == "of"
