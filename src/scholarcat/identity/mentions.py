"""Finding the runs of words in a text that are names in the registry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from scholarcat.identity.places import Address, ends_part, is_place, read_address
from scholarcat.identity.registry import Kind, Registry, Term
from scholarcat.identity.words import Word, name_key, phrase, split_words

_MAX_PLACES = 4


def _keys(words: str) -> frozenset[str]:
    return frozenset(name_key(words).split())


# Words for a part of a body, and for any body.
UNITS = _keys("department faculty school college division laboratory unit section program group")
BODIES = UNITS | _keys(
    "university institute center hospital academy ministry foundation council agency clinic "
    "museum society association observatory office service"
)
GENERIC = BODIES | _keys(
    "national state federal central general regional international public royal city district "
    "first second third fourth affiliated people children women community memorial key graduate "
    "research science technology technical medical health clinical education engineering applied "
    "advanced higher natural social life environment environmental development management study "
    "studies agricultural polytechnic normal teaching cancer heart eye dental veterinary mental "
    "physics chemistry biology mathematics economics business law art information system energy "
    "materials computer molecular innovation government military army open new data food care "
    "clinica biomedical biotechnology cardiovascular infectious diseases human genetics drug "
    "experimental pharmacology toxicology pedagogical administration air force ecole normale "
    "superieure"
)


class Rule(StrEnum):
    """How the text named the organisation."""

    NAME = "name"
    WORD_ORDER = "name-in-another-order"
    NAME_AND_PLACE = "name-with-place"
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


@dataclass(frozen=True)
class Reading:
    """A text's words, the names among them, and the address that the other words give."""

    words: list[Word]
    mentions: list[Mention]
    address: Address

    @property
    def other_keys(self) -> set[str]:
        """Of the words that are in no name."""
        named = {at for mention in self.mentions for at in mention.positions}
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
        start, end = mention.start, mention.end
        while not self.words[start].opens_part:
            start -= 1
        while not ends_part(self.words, end):
            end += 1
        return self.words[start:end]

    def stands_alone(self, mention: Mention) -> bool:
        return mention.words[0].opens_part and (
            ends_part(self.words, mention.end) or mention.end in self.address.positions
        )

    def share_address(self, one: Mention, other: Mention) -> bool:
        """Whether no place, semicolon or "and" parts them, as it would two employers."""
        start, end = min(one.end, other.end), max(one.start, other.start)
        return self.address.positions.isdisjoint(range(start, end)) and all(
            word.after != "and" for word in self.words[start : end + 1]
        )


class MentionFinder:
    def __init__(self, registry: Registry, spellings: Mapping[str, Iterable[str]]) -> None:
        self.registry = registry
        # As in the registry, the beginning of a name is known, and has no terms.
        self._spellings: dict[str, tuple[Term, ...]] = {}
        pairs = [(ror, name) for ror, names in spellings.items() for name in names]
        for ror, name in sorted(pairs):
            keys = name_key(name).split()
            for length in range(1, len(keys) + 1):
                self._spellings.setdefault(" ".join(keys[:length]), ())
            if keys:
                self._spellings[" ".join(keys)] += (Term(Kind.NAME, ror, name),)

    def read(self, words: list[Word], country: str | None) -> Reading:
        names = [name for name in self._names(words) if not _ends_other_name(name, words)]
        mentions = _longest(names, words)
        taken = {at for mention in mentions if len(mention.words) > 1 for at in mention.positions}
        address = read_address(words, taken, self.registry)
        if country and not address.countries:
            address.countries.add(country.upper())
        own = [mention for mention in mentions if mention.rule == Rule.OWN_SPELLING]
        mentions = _longest([*own, *self._rearranged(words, mentions, address), *mentions], words)
        return Reading(words, mentions + _second_names(mentions, names), address)

    def _names(self, words: list[Word]) -> Iterator[Mention]:
        """Each run of words that is a name or an acronym."""
        for start, first in enumerate(words):
            key = ""
            for end in range(start + 1, len(words) + 1):
                key = f"{key} {words[end - 1].key}" if key else first.key
                own, terms = self._spellings.get(key), self.registry.terms(key)
                if own is None and terms is None:
                    break
                if own:
                    yield Mention(start, words[start:end], Rule.OWN_SPELLING, own)
                elif terms and (mention := self._mention(start, words[start:end], terms)):
                    yield mention

    def _mention(self, start: int, run: list[Word], terms: tuple[Term, ...]) -> Mention | None:
        if len(run) == 1 and run[0].key in GENERIC:  # What is left of "Research Inc."
            return None
        if is_place(phrase(run), self.registry) or _is_torn(run, terms):
            return None
        printed = "".join(word.printed for word in run)
        names = tuple(term for term in terms if term.kind in (Kind.NAME, Kind.ALIAS))
        acronyms = tuple(
            term
            for term in terms
            if term.kind == Kind.ACRONYM and _letters(term.text) == printed.upper()
        )
        has_capitals = sum(map(str.isupper, printed)) > 1
        is_code = len(run) == 2 and run[1].key.isdigit()  # Such as "UMR 7252".
        is_short = len(run) == 1 and has_capitals and (acronyms or len(printed) < 6)
        if names and not (is_code or is_short):
            return Mention(start, run, Rule.NAME, names)
        if names or (acronyms and has_capitals):
            return Mention(start, run, Rule.ACRONYM, names + acronyms)
        return None

    def _rearranged(
        self, words: list[Word], mentions: list[Mention], address: Address
    ) -> Iterator[Mention]:
        """Names in another order, and names that a place elsewhere in the text completes."""
        spans = {(m.start, m.end) for m in mentions if m.rule == Rule.NAME and len(m.words) > 1}
        for start, end in sorted({*_parts(words), *spans}):
            key = phrase(words[start:end])
            if BODIES.isdisjoint(key.split()) or words[start].key in UNITS:
                continue
            is_cut = not words[start].opens_part and GENERIC.issuperset(key.split())
            completed = [
                term
                for place in address.places[-_MAX_PLACES:]
                if place not in key and not is_cut
                for term in self.registry.terms(f"{key} {place}") or ()
                if term.kind <= Kind.ALIAS
            ]
            if completed:
                yield Mention(start, words[start:end], Rule.NAME_AND_PLACE, tuple(completed))
            elif (start, end) not in spans:
                # "Park University" is not in "University Park", so a second name needs its city.
                terms = self.registry.in_any_order(key)
                if spans and len({*key.split()} - GENERIC) < 2:
                    terms = tuple(term for term in terms if self._lies_at(term, address))
                if terms:
                    yield Mention(start, words[start:end], Rule.WORD_ORDER, terms)

    def _lies_at(self, term: Term, address: Address) -> bool:
        record = self.registry.get(term.means)
        return bool(record and address.city_of(record))


def _parts(words: list[Word]) -> Iterator[tuple[int, int]]:
    """The spans between punctuation marks, and the university in "X University School of Law"."""
    edges = [at for at, word in enumerate(words) if word.opens_part] + [len(words)]
    for start, end in pairwise(edges):
        yield start, end
        for at in range(start + 2, end - 1):
            if words[at].key in UNITS and "university" in (words[start].key, words[at - 1].key):
                yield start, at
                break


def _second_names(mentions: list[Mention], names: list[Mention]) -> list[Mention]:
    """The university in a name like "West Hospital, Lake University", set off by a comma."""
    by_end = {mention.end: mention for mention in mentions}
    return [
        name
        for name in names
        if (outer := by_end.get(name.end)) and outer.start + 1 < name.start < name.end - 1
        if name.words[0].opens_part and {"university", "academy"} & set(name.key.split())
        if "university" not in phrase(outer.words[: name.start - outer.start])
    ]


def _letters(acronym: str) -> str:
    return "".join(filter(str.isalnum, acronym)).upper()


def _is_torn(run: list[Word], terms: tuple[Term, ...]) -> bool:
    """Whether a comma in the text makes a name of two things, as in "Rice University, Houston"."""
    if len(run) == 1 or not run[1].opens_part or run[0].opens_part:
        return False
    return not any(word.opens_part for term in terms for word in split_words(term.text)[1:2])


def _ends_other_name(mention: Mention, words: list[Word]) -> bool:
    """Whether its first word does, as "Yale University New Haven" names no university *of* it."""
    first, *rest = mention.words
    if mention.rule == Rule.OWN_SPELLING:
        return False
    if first.opens_part or first.after or not rest or rest[0].after == "of":
        return False
    if first.key not in GENERIC or words[mention.start - 1].key in GENERIC:
        return False
    return all(word.after == "of" for term in mention.terms for word in split_words(term.text)[1:2])


def _longest(mentions: Iterable[Mention], words: list[Word]) -> list[Mention]:
    """Of mentions that overlap, keep the one that fits the punctuation, then the longer one.

    Common words within a part give way: "Tulane University School" has no "University School".
    """

    def misfit(mention: Mention) -> tuple[int, ...]:
        start, end = mention.start, mention.end
        crosses = any(word.opens_part for word in words[start + 1 : end])
        loose_ends = (not words[start].opens_part) + (not ends_part(words, end))
        is_accident = mention.is_generic and not words[start].opens_part
        return is_accident, crosses and loose_ends, start - end, start

    outermost: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not outermost or mention.end > outermost[-1].end:
            outermost.append(mention)
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(outermost, key=misfit):
        if taken.isdisjoint(mention.positions):
            kept.append(mention)
            taken.update(mention.positions)
    return sorted(kept, key=lambda mention: mention.start)
