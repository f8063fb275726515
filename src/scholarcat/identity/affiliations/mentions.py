"""Finding the runs of words in a text that are names in the registry."""

from collections.abc import Iterable, Iterator, Mapping

from scholarcat.identity.affiliations.places import ends_part, is_place, read_address
from scholarcat.identity.affiliations.reading import GENERIC, Mention, Reading, Rule, has_body
from scholarcat.identity.affiliations.variants import VariantFinder
from scholarcat.identity.registry import Kind, Registry, Term
from scholarcat.identity.words import Word, name_key, phrase, split_words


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
        variants = VariantFinder(Reading(words, mentions, address, self.registry)).find()
        mentions = _longest([*own, *variants, *mentions], words)
        return Reading(words, mentions + _second_names(mentions, names), address, self.registry)

    def _names(self, words: list[Word]) -> Iterator[Mention]:
        """Each run of words that is a name or an acronym."""
        for start, first in enumerate(words):
            key = ""
            for end in range(start + 1, len(words) + 1):
                key = f"{key} {words[end - 1].key}" if key else first.key
                own, terms = self._spellings.get(key), self.registry.terms(key)
                if own is None and terms is None:  # No longer name begins so either.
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
    if not (comma := next((at for at, word in enumerate(run) if word.opens_part), 0)):
        return False
    before = run[:comma]
    is_tail = all(word.key in GENERIC for word in before) and not (run[0].link and has_body(before))
    if comma > 1 and not is_tail:
        return False
    if is_tail and run[0].link == "of":  # "Department of Information Technology, Shanghai"
        return True
    return not any(word.opens_part for term in terms for word in split_words(term.text)[comma:][:1])


def _ends_other_name(mention: Mention, words: list[Word]) -> bool:
    """Whether its first word does, as "Yale University New Haven" names no university *of* it."""
    first, *rest = mention.words
    if mention.rule == Rule.OWN_SPELLING:
        return False
    if first.opens_part or first.link or not rest or rest[0].link == "of":
        return False
    if first.key not in GENERIC or words[mention.start - 1].key in GENERIC:
        return False
    return all(word.link == "of" for term in mention.terms for word in split_words(term.text)[1:2])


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
