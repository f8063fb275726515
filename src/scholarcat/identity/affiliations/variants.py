"""Names that a text gives otherwise than the registry: turned round, cut short or misspelt."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import OSA

from scholarcat.identity.affiliations.reading import (
    GENERIC,
    UNITS,
    Mention,
    Reading,
    Rule,
    has_body,
)
from scholarcat.identity.registry import Kind, Organisation, Term
from scholarcat.identity.words import Word, keys_of, name_key, phrase

_MAX_PLACES = 4
_LONGEST_ENDING = 30
_CLINICAL = frozenset({"hospital", "medical"})
_FACULTY_WORDS = keys_of(
    "school medicine public health nursing dentistry pharmacy law business management "
    "divinity engineering architecture"
)


class VariantFinder:
    """Looks at each part of a text whose exact names have been found."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.registry = reading, reading.registry
        self.exact = {
            (mention.start, mention.end)
            for mention in reading.mentions
            if mention.rule == Rule.NAME and len(mention.words) > 1
        }

    def find(self) -> Iterator[Mention]:
        for start, end in sorted({*_parts(self.reading.words), *self.exact}):
            run = self.reading.words[start:end]
            if run[0].key not in UNITS and has_body(run):
                for rule, terms in self._attempts(run, start, end):
                    if terms:
                        yield Mention(start, run, rule, tuple(terms))
                        break

    def _attempts(self, run: list[Word], start: int, end: int) -> Iterator[tuple[Rule, list[Term]]]:
        """From the surest to the loosest."""
        yield Rule.NAME_AND_PLACE, self._with_place(run, start, end)
        if (start, end) in self.exact:
            return
        yield Rule.WORD_ORDER, self._in_other_order(run)
        if not any(m.start < end and start < m.end for m in self.reading.mentions if m.is_telling):
            yield Rule.MISSPELT, self._misspelt(run)
            yield Rule.SHORTENED, self._without_city(run)
            yield Rule.SCHOOL, self._university_of_school(run)

    def _with_place(self, run: list[Word], start: int, end: int) -> list[Term]:
        """As in "Hebrew University, Jerusalem" and "City Hospital, Nottingham"."""
        key, reading = phrase(run), self.reading
        rest = reading.rest_of_part(end)
        is_whole = run[0].opens_part and (not rest or end in reading.address.positions)
        if not is_whole and GENERIC.issuperset(key.split()):
            return []
        places = [place for place in reading.address.places[-_MAX_PLACES:] if place not in key]
        keys = [f"{key} {place}" for place in places]
        if is_whole and self.exact <= {(start, end)} and _CLINICAL.intersection(key.split()):
            keys += (f"{place} {key}" for place in places)
        terms = [term for key in keys for term in self._names(key)]
        is_medical = terms and any(word.key == "medical" for word in rest)
        return terms + (self._medical_campuses(key) if is_medical else [])

    def _medical_campuses(self, key: str) -> list[Term]:
        """The "University of Nebraska College of Medicine, Omaha" is not Nebraska at Omaha."""
        return [
            term
            for ending, term, record in self._longer_names(key)
            if {"medical", "health"}.intersection(ending.split()) and "education" in record.types
        ]

    def _in_other_order(self, run: list[Word]) -> list[Term]:
        terms = self.registry.in_any_order(phrase(run))
        # "Park University" is not in "University Park", so a second name needs its city.
        if self.exact and len({word.key for word in run} - GENERIC) < 2:
            return [term for term in terms if self._lies_in_address(term)]
        return list(terms)

    def _misspelt(self, run: list[Word]) -> list[Term]:
        """By one letter or space, after the first three letters that tell names apart."""
        first = next((at for at, word in enumerate(run) if word.key not in GENERIC), None)
        if first is None:
            return []
        key, beginning = phrase(run), f"{phrase(run[:first])} {phrase(run[first:])[:3]}".lstrip()
        others = self.registry.keys_beginning(beginning, len(key) - 1, len(key) + 1)
        return [term for other in others if _is_slip(key, other) for term in self._names(other)]

    def _without_city(self, run: list[Word]) -> list[Term]:
        """As "Adam Mickiewicz University" is, but not "University of Illinois"."""
        key = phrase(run)
        is_distinct = any(w.key not in GENERIC and not self.reading.is_place(w.key) for w in run)
        if "university" not in key.split() or not is_distinct:
            return []
        return [
            term
            for ending, term, record in self._longer_names(key)
            if ending in map(name_key, record.cities)
        ]

    def _university_of_school(self, run: list[Word]) -> list[Term]:
        """As in "Yale School of Nursing, New Haven", but not "Korea School of Law, Seoul"."""
        name, school = run[0].key, {word.key for word in run[1:]}
        is_faculty = {"school"} < school <= _FACULTY_WORDS
        if not is_faculty or name in GENERIC or self.reading.is_place(name):
            return []
        return [term for term in self._names(f"{name} university") if self._lies_in_address(term)]

    def _names(self, key: str) -> list[Term]:
        return [term for term in self.registry.terms(key) or () if term.kind <= Kind.ALIAS]

    def _longer_names(self, key: str) -> Iterator[tuple[str, Term, Organisation]]:
        """Those that begin with these words, each with the words that it adds."""
        for longer in self.registry.keys_beginning(f"{key} ", 0, len(key) + _LONGEST_ENDING):
            for term in self._names(longer):
                if record := self.registry.get(term.means):
                    yield longer.removeprefix(f"{key} "), term, record

    def _lies_in_address(self, term: Term) -> bool:
        record = self.registry.get(term.means)
        return bool(record and self.reading.address.city_of(record))


def _is_slip(key: str, other: str) -> bool:
    """One letter makes another name of a short word or a number, as in "Roma II"."""
    if OSA.distance(key, other, score_cutoff=1) != 1:
        return False
    differing = set(key.split()) ^ set(other.split())
    is_spacing = key.replace(" ", "") == other.replace(" ", "")
    return is_spacing or all(len(word) > 4 and word.isalpha() for word in differing)


def _parts(words: list[Word]) -> Iterator[tuple[int, int]]:
    """The spans between punctuation marks, and the university in "X University School of Law"."""
    edges = [at for at, word in enumerate(words) if word.opens_part] + [len(words)]
    for start, end in pairwise(edges):
        yield start, end
        for at in range(start + 2, end - 1):
            if words[at].key in UNITS and "university" in (words[start].key, words[at - 1].key):
                yield start, at
                break
