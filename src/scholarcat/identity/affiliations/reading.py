"""A text as it is read: its words, the names among them, and its address."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import takewhile

from scholarcat.identity.affiliations.places import Address, ends_part, is_place
from scholarcat.identity.registry import Organisation, Registry, Term
from scholarcat.identity.words import Word, keys_of, phrase

# Words for a part of a body, and for any body.
UNITS = keys_of("department faculty school college division laboratory unit section program group")
BODIES = UNITS | keys_of(
    "university institute center hospital academy ministry foundation council agency clinic "
    "museum society association observatory office service"
)
GENERIC = BODIES | keys_of(
    "national state federal central general regional international public royal city district "
    "first second third fourth affiliated people children women community memorial key graduate "
    "research science technology technical medical health clinical education engineering applied "
    "advanced higher natural social life environment environmental development management study "
    "studies agricultural polytechnic normal teaching cancer heart eye dental veterinary mental "
    "physics chemistry biology mathematics economics business law art information system energy "
    "materials computer molecular innovation government military army open new data food care "
    "clinica biomedical biotechnology cardiovascular infectious diseases human genetics drug "
    "experimental pharmacology toxicology pedagogical administration air force ecole normale "
    "superieure arts catholic finance physical pharmacy free"
)


def has_body(words: Iterable[Word]) -> bool:
    """Whether one of the words is such as "institute" or "hospital"."""
    return any(word.key in BODIES for word in words)


class Rule(StrEnum):
    """How the text named the organisation."""

    NAME = "name"
    WORD_ORDER = "name-in-another-order"
    NAME_AND_PLACE = "name-with-place"
    MISSPELT = "name-misspelt"
    SHORTENED = "name-shortened"
    SCHOOL = "name-of-a-school"
    ACRONYM = "acronym"
    OWN_SPELLING = "own-spelling"


@dataclass(frozen=True)
class Mention:
    start: int
    words: list[Word]
    rule: Rule
    terms: tuple[Term, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def positions(self) -> range:
        return range(self.start, self.end)

    @property
    def key(self) -> str:
        return phrase(self.words)

    @property
    def own_words(self) -> list[Word]:
        """Those that are not common to the names of many bodies."""
        return [word for word in self.words if word.key not in GENERIC]

    @property
    def is_generic(self) -> bool:
        return not self.own_words

    @property
    def is_named_by_subject(self) -> bool:
        """As an "Institute of Botany" is."""
        first, second, *_ = self.words
        return first.key in BODIES - {"university", "hospital"} and second.link == "of"

    @property
    def is_telling(self) -> bool:
        """Whether it is likely to be meant as a name: many a single word is some firm's."""
        return self.rule != Rule.NAME or (len(self.words) > 1 and not self.is_generic)


@dataclass(frozen=True)
class Reading:
    words: list[Word]
    mentions: list[Mention]
    address: Address  # What the words outside the names give.
    registry: Registry

    def is_place(self, key: str) -> bool:
        return is_place(key, self.registry)

    def ends_part(self, at: int) -> bool:
        return ends_part(self.words, at)

    def bearers(self, mention: Mention) -> list[Organisation]:
        return [one for term in mention.terms if (one := self.registry.get(term.means))]

    @cached_property
    def named_in_full(self) -> set[str]:
        names = (one for one in self.mentions if one.is_telling and one.rule != Rule.ACRONYM)
        return {term.means for name in names for term in name.terms}

    @cached_property
    def other_keys(self) -> set[str]:
        """Of the words that are in no telling name."""
        named = {at for one in self.mentions if one.is_telling for at in one.positions}
        return {word.key for at, word in enumerate(self.words) if at not in named}

    @cached_property
    def _starts(self) -> dict[str, set[int]]:
        starts = defaultdict(set)
        for mention in self.mentions:
            for term in mention.terms:
                starts[term.means].add(mention.start)
        return dict(starts)

    def names(self, ror: str, besides: Mention) -> bool:
        return ror in self._starts and self._starts[ror] != {besides.start}

    def part_around(self, mention: Mention) -> list[Word]:
        """The words between the punctuation marks around a mention."""
        start = mention.start
        while not self.words[start].opens_part:
            start -= 1
        return self.words[start : mention.end] + self.rest_of_part(mention.end)

    def rest_of_part(self, start: int) -> list[Word]:
        end = start
        while not self.ends_part(end):
            end += 1
        return self.words[start:end]

    def word_after(self, mention: Mention) -> Word | None:
        """Unless punctuation parts it from the mention."""
        return next((word for word in self.words[mention.end :][:1] if not word.opens_part), None)

    def stands_alone(self, mention: Mention) -> bool:
        """Whether no word before or after it may belong to the name."""
        end = mention.end
        if mention.rule == Rule.ACRONYM and has_body(self.part_around(mention)):
            return False
        is_closed = self.ends_part(end) or end in self.address.positions
        return (mention.words[0].opens_part or self._joins_bodies(mention.start)) and (
            is_closed or self._joins_bodies(end)
        )

    def _joins_bodies(self, at: int) -> bool:
        """Whether the word begins a second body, as in "Hill Clinic and | Lake Medical School"."""
        second = next((one for one in self.mentions if one.start == at), None)
        if not second or self.words[at].link != "and" or second.is_generic:
            return False
        first = takewhile(lambda word: word is not self.words[at], self.part_around(second))
        return has_body(first) and has_body(second.words)

    def begins_name_or_place(self, at: int) -> bool:
        return at in self.address.positions or any(
            mention.start == at and mention.is_telling for mention in self.mentions
        )

    def share_address(self, one: Mention, other: Mention) -> bool:
        """Whether no place, semicolon or "and" parts them, as it would two employers."""
        start, end = min(one.end, other.end), max(one.start, other.start)
        return self.address.positions.isdisjoint(range(start, end)) and all(
            word.link != "and" for word in self.words[start : end + 1]
        )
