"""Which organisations of the registry a printed affiliation, or a funder's name, means.

A text is searched for the registry's names. Each such mention has one or more organisations that
bear the name, and the rest of the text decides among them. What stays in doubt is not matched.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.identity.mentions import BODIES, GENERIC, UNITS, Mention, MentionFinder, Rule
from scholarcat.identity.places import Address, ends_part, is_place
from scholarcat.identity.registry import Kind, Organisation, Registry, Term
from scholarcat.identity.words import Word, name_key, phrase, split_words
from scholarcat.values.text.plain import plain_text

MAX_CHARACTERS = 2000
MAX_CANDIDATES = 3
_PATRONS = frozenset({"ministry", "government"})
# Their universities have numbers. Elsewhere, one after a name is a footnote's or a house's.
_NUMBERING_COUNTRIES = frozenset({"FR", "DZ"})
_QUALIFIERS = frozenset(
    "technical technische medical medizinische catholic free open state national federal normal "
    "agricultural rural international islamic private women polytechnic new "
    "first second third fourth fifth nd rd th".split()
)
_INSTITUTES = frozenset({"institute", "center", "laboratory"})
_COLLEGES = frozenset({"university", "technology", "polytechnic"})
_FACULTY = re.compile(r"\buniversity\b.*(?<!^university) (school|college|faculty) medical\b")
_ORDINALS = frozenset("II III IV VI VII VIII IX XI XII XIII".split())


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


class Match(Struct, frozen=True):
    """An organisation, with the evidence for it."""

    ror: str
    rule: Rule
    printed: str  # The words of the text, without small words and punctuation.
    name: str  # The registry's name, or the user's spelling, that they agree with.
    city: str | None = None  # The organisation's city, if the text names it.
    country: str | None = None  # Its country, if the text names it or a place in it.
    relative: str | None = None  # A parent, child or partner that the text names too.
    predecessor: str | None = None  # The closed organisation that bore the name.
    doubt: Doubt | None = None


class Matches(Struct, frozen=True):
    sure: tuple[Match, ...] = ()
    unsure: tuple[Match, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(match.ror for match in self.sure)


@dataclass(frozen=True)
class _Bearer:
    """An organisation that bears a mentioned name, and what else in the text speaks for it."""

    record: Organisation
    term: Term
    city: str | None
    country: str | None
    relative: str | None
    is_ours: bool
    is_excluded: bool
    is_in_other_city: bool
    is_spelled_out: bool  # Words of its name stand around its acronym.
    is_exact: bool  # The text is its name to the letter, and nothing more.

    @property
    def place_rank(self) -> tuple[bool, ...]:
        return (
            not self.is_excluded,
            bool(self.country or self.city),
            self.is_ours and self.term.kind == Kind.ACRONYM,
            self.is_spelled_out,
            not self.is_in_other_city,
            self.record.status == "active",
        )

    @property
    def rank(self) -> tuple[bool, ...]:
        is_official = self.term.kind == Kind.NAME
        return *self.place_rank, is_official, bool(self.relative), bool(self.city), self.is_exact


class Matcher:
    """Matches texts, each on its own, so that neither order nor process changes an answer.

    `ours` are the ROR ids of the user's institution: an acronym of it, or of a body below it,
    means that body unless the text points elsewhere. `spellings` gives further names by ROR id.
    """

    def __init__(
        self,
        registry: Registry,
        ours: Iterable[str] = (),
        spellings: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        self.registry = registry
        ours, spellings = tuple(ours), spellings or {}
        self.ours = frozenset(member for ror in ours for member in registry.family(ror))
        self._finder = MentionFinder(registry, spellings)

    def match(self, text: str, country: str | None = None) -> Matches:
        """`country` is an ISO code known from elsewhere, for a text that names none."""
        words = split_words(plain_text(_beginning(text)) or "")
        mentions, address = self._finder.find(words, country)
        return _Reading(self, words, address, mentions).decide()

    def match_funder(self, name: str, country: str | None = None) -> Matches:
        """As `match`, but a funder's whole name holds also if it is made of common words."""
        matches = self.match(name, country)
        if not matches.sure and len(matches.unsure) == 1:
            match, key = matches.unsure[0], name_key(_beginning(name))
            record = self.registry.get(match.ror)
            is_whole = key == name_key(match.name) and key.count(" ") > 1
            if match.doubt == Doubt.COMMON_NAME and is_whole and record and record.funder_dois:
                return Matches((replace(match, doubt=None),))
        return matches


def _beginning(text: str) -> str:
    """As much of a text as is read. It ends at a comma, because half a name may be another."""
    if len(text) <= MAX_CHARACTERS:
        return text
    return text[: max(0, *(text.rfind(mark, 0, MAX_CHARACTERS) for mark in ",;"))]


def _are_kin(one: Organisation, other: Organisation) -> bool:
    """Whether the registry has them as one body, partners, child and parent, or siblings."""
    return other.id in (one.id, *one.related) or bool({other.id, *other.parents} & {*one.parents})


def _is_system(record: Organisation) -> bool:
    return record.name.endswith(" System")


def _is_institute(record: Organisation) -> bool:
    """ROR has a university's institutes now as facilities, now as places of education."""
    keys = set(name_key(record.name).split())
    is_named_so = not keys.isdisjoint(_INSTITUTES) and keys.isdisjoint(_COLLEGES)
    return "facility" in record.types or ("education" in record.types and is_named_so)


def _letters_of(words: list[Word]) -> str:
    return "".join(word.printed for word in words).casefold()


class _Reading:
    """The decision on the mentions of one text."""

    def __init__(
        self, matcher: Matcher, words: list[Word], address: Address, mentions: list[Mention]
    ) -> None:
        self.registry, self.ours = matcher.registry, matcher.ours
        self.words, self.address, self.mentions = words, address, mentions
        self.is_one_name = len(mentions) == 1 and len(mentions[0].positions) == len(words)
        self.named_at: dict[str, set[int]] = defaultdict(set)
        for mention in mentions:
            for term in mention.terms:
                self.named_at[term.means].add(mention.start)

    def decide(self) -> Matches:
        judged = [(mention, match) for mention in self.mentions for match in self._judge(mention)]
        named = [
            (mention, record)
            for mention, match in judged
            if not match.doubt and match.rule != Rule.ACRONYM
            if (record := self.registry.get(match.ror))
        ]
        found = [
            replace(match, doubt=self._doubt_beside(mention, match, named))
            for mention, match in judged
        ]
        sure = _once(match for match in found if not match.doubt)
        unsure = _once(match for match in found if match.ror not in sure)
        return Matches(tuple(sure.values()), tuple(unsure.values()))

    def _doubt_beside(
        self, mention: Mention, match: Match, named: list[tuple[Mention, Organisation]]
    ) -> Doubt | None:
        """What the organisations that are `named` in full take from another match."""
        if match.doubt or match.ror in self.ours or match.rule == Rule.OWN_SPELLING:
            return match.doubt
        if match.rule == Rule.ACRONYM and named:
            return Doubt.ACRONYM_ALONE  # Mostly that of a unit which the registry lacks.
        record = self.registry.get(match.ror)
        if record and _is_institute(record) and any(one.id in record.parents for _, one in named):
            return Doubt.UNIT
        if not record or "education" in record.types:
            return None
        for place, other in named:
            if "education" in other.types and match.name in record.aliases:
                return Doubt.UNIT
            if not self._share_address(mention, place) or _are_kin(record, other):
                continue
            # A laboratory's name often ends with the ministry that has accredited it.
            if mention.words[0].key in _PATRONS and "government" not in other.types:
                return Doubt.PATRON
            # An address runs from the part to the whole.
            if mention.start < place.start or "education" in other.types:
                return Doubt.UNIT
        return None

    def _share_address(self, one: Mention, other: Mention) -> bool:
        """Whether no place, semicolon or "and" parts them, as it would two employers."""
        start, end = min(one.end, other.end), max(one.start, other.start)
        return self.address.positions.isdisjoint(range(start, end)) and all(
            word.after != "and" for word in self.words[start : end + 1]
        )

    def _judge(self, mention: Mention) -> list[Match]:
        if not (bearers := list(self._bearers(mention))):
            # An own spelling, of an id that is newer than the dump.
            return [Match(term.means, mention.rule, term.text, term.text) for term in mention.terms]
        top = max(bearer.rank for bearer in bearers)
        best = [bearer for bearer in bearers if bearer.rank == top]
        # The town within a name is no address: there is more than one Newcastle.
        if best[0].term.kind == Kind.ALIAS and not self.address.countries_of_cities:
            best += (b for b in bearers if b.term.kind == Kind.NAME and b.record.status == "active")
        # A company's branches differ in their place alone, however each spells the name.
        if "company" in best[0].record.types and not best[0].city:
            best = [bearer for bearer in bearers if bearer.place_rank == best[0].place_rank]
        # A university system's name may be its first campus's own.
        if any(name_key(bearer.record.name) == mention.key for bearer in best):
            best = [bearer for bearer in best if not _is_system(bearer.record)] or best
        # A body and its branch often share a name. It then means the whole.
        ids = {bearer.record.id for bearer in best}
        best = [bearer for bearer in best if ids.isdisjoint(bearer.record.parents)] or best
        count = len({self.registry.current(bearer.record.id) for bearer in best})
        if count > MAX_CANDIDATES:
            return []
        matches = [self._match(mention, bearer, count > 1) for bearer in best]
        if self._is_worth_a_look(mention, best[0]):
            return matches
        return [match for match in matches if not match.doubt]

    def _is_worth_a_look(self, mention: Mention, bearer: _Bearer) -> bool:
        """Whether a doubted match is likely enough to take a curator's time."""
        run = mention.words
        if mention.rule == Rule.ACRONYM and mention.start in self.address.positions:
            return False  # A state's code, such as "DC".
        if bearer.is_excluded:
            return len(run) > 2 and not mention.is_generic and self._stands_alone(mention)
        is_related = bearer.relative and mention.rule != Rule.ACRONYM
        if bearer.city or is_related or self._is_all_but_address(mention):
            return True
        if len(run) == 1:
            return bool(bearer.country) and self._stands_alone(mention) and len(self.mentions) == 1
        return not mention.is_generic and run[0].key not in UNITS

    def _bearers(self, mention: Mention) -> Iterator[_Bearer]:
        printed = _letters_of(mention.words)
        official_first = {term.means: term for term in reversed(mention.terms)}
        for ror, term in sorted(official_first.items()):
            if record := self.registry.get(ror):
                relatives = (
                    relative
                    for relative in record.parents + record.children + record.related
                    if self.named_at.get(relative, set()) - {mention.start}
                )
                yield _Bearer(
                    record,
                    term,
                    city=self.address.city_of(record),
                    country=self.address.country_of(record),
                    relative=next(relatives, None),
                    is_ours=record.id in self.ours,
                    is_excluded=self.address.excludes(record),
                    is_in_other_city=self.address.is_in_other_city(record),
                    is_spelled_out=self._is_spelled_out(mention, record),
                    is_exact=self.is_one_name and _letters_of(split_words(term.text)) == printed,
                )

    def _match(self, mention: Mention, bearer: _Bearer, has_namesakes: bool) -> Match:
        doubt = Doubt.NAMESAKES if has_namesakes else self._doubt(mention, bearer)
        record, rule = bearer.record, mention.rule
        is_system = _is_system(record) and not bearer.term.text.endswith(" System")
        if not doubt and rule == Rule.NAME and "education" in record.types:
            if (is_system or not bearer.city) and (campus := self._campus(mention, bearer)):
                record, rule = campus, Rule.NAME_AND_PLACE
            elif is_system:
                doubt = Doubt.NO_CAMPUS
        if not doubt and not bearer.is_ours:
            record = self._university_of(mention, record) or record
        ror = self.registry.current(record.id)
        return Match(
            ror,
            rule,
            printed=" ".join(word.printed for word in mention.words),
            name=bearer.term.text if record is bearer.record else record.name,
            city=self.address.city_of(record),
            country=bearer.country,
            relative=bearer.relative,
            predecessor=None if ror == record.id else record.id,
            doubt=doubt,
        )

    def _campus(self, mention: Mention, bearer: _Bearer) -> Organisation | None:
        """The one member of a university system that lies in the text's city."""
        absent = GENERIC.difference(word.key for word in self.words)
        campuses = [
            child
            for child in map(self.registry.get, bearer.record.children)
            if child and "education" in child.types and self.address.city_of(child)
            if mention.key in (key := name_key(child.name)) and absent.isdisjoint(key.split())
        ]
        return campuses[0] if len(campuses) == 1 else None

    def _university_of(self, mention: Mention, record: Organisation) -> Organisation | None:
        """Of a medical school. Few have a record, and "School of Medicine, X" means X for all."""
        if not _FACULTY.search(mention.key):
            return None
        universities = [
            one
            for one in map(self.registry.get, record.parents + record.related)
            if one and "education" in one.types
            if one.id in record.parents or mention.key.startswith(name_key(one.name))
        ]
        return universities[0] if len(universities) == 1 else None

    def _doubt(self, mention: Mention, bearer: _Bearer) -> Doubt | None:
        if bearer.is_excluded:
            return Doubt.OTHER_COUNTRY
        if mention.rule == Rule.OWN_SPELLING:
            return None
        if mention.rule == Rule.ACRONYM:
            return None if self._acronym_holds(mention, bearer) else Doubt.ACRONYM_ALONE
        if self._is_in_longer_name(mention, bearer):
            return Doubt.LONGER_NAME
        if not bearer.relative and self._is_common(mention, bearer):
            return Doubt.COMMON_NAME
        if not bearer.is_ours and self._is_worded_otherwise(mention, bearer):
            return Doubt.OTHER_WORDING
        return None

    def _is_worded_otherwise(self, mention: Mention, bearer: _Bearer) -> bool:
        """Whether it is not the official name as it stands, and too little else speaks for it."""
        own = {word.key for word in mention.own_words}
        if mention.rule == Rule.WORD_ORDER:
            # "Washington University" is no "University of Washington".
            is_distinct = len(own) > 1 or any(not is_place(key, self.registry) for key in own)
            return not (bearer.city or (bearer.country and is_distinct))
        if bearer.term.kind != Kind.ALIAS or bearer.city or bearer.relative:
            return False
        if bearer.is_in_other_city and len(mention.words) <= 3 and not bearer.record.children:
            return True  # A former name, which a body elsewhere may bear now.
        return len(own) <= 1 and not (bearer.country or self._stands_alone(mention))

    def _acronym_holds(self, mention: Mention, bearer: _Bearer) -> bool:
        if bearer.is_ours and (bearer.country or self._is_among_known_words(mention)):
            return True
        if len(bearer.term.text) < 3:
            return False
        if bearer.is_spelled_out:
            return True
        if not self.words[mention.start].opens_part or self._names_unknown_university():
            return False
        if bearer.city:
            return self._stands_alone(mention)
        is_unique = len(bearer.term.text) > 3 and len({term.means for term in mention.terms}) == 1
        return is_unique and not bearer.is_in_other_city and self._is_all_but_address(mention)

    def _names_unknown_university(self) -> bool:
        """An acronym beside one is mostly that of its unit."""
        named = {at for mention in self.mentions for at in mention.positions}
        return any(w.key == "university" and at not in named for at, w in enumerate(self.words))

    def _is_spelled_out(self, mention: Mention, record: Organisation) -> bool:
        if mention.rule != Rule.ACRONYM:
            return False
        around = {word.key for word in self._part(mention)} - {mention.key}
        enough = 2 if record.id in self.ours else 3
        return len(around) >= enough and (
            len(around.intersection(name_key(record.name).split())) >= enough
        )

    def _is_among_known_words(self, mention: Mention) -> bool:
        """Whether its part holds only other names, acronyms and generic words."""
        named = {word.key for other in self.mentions for word in other.words}
        return all(
            word.key in named or word.key in GENERIC or word.key.isdigit() or word.printed.isupper()
            for word in self._part(mention)
        )

    def _part(self, mention: Mention) -> list[Word]:
        """The words between the punctuation marks around a mention."""
        start, end = mention.start, mention.end
        while not self.words[start].opens_part:
            start -= 1
        while not ends_part(self.words, end):
            end += 1
        return self.words[start:end]

    def _is_all_but_address(self, mention: Mention) -> bool:
        return all(
            at in mention.positions or at in self.address.positions or word.key.isdigit()
            for at, word in enumerate(self.words)
        )

    def _stands_alone(self, mention: Mention) -> bool:
        return mention.words[0].opens_part and (
            ends_part(self.words, mention.end) or mention.end in self.address.positions
        )

    def _is_in_longer_name(self, mention: Mention, bearer: _Bearer) -> bool:
        """Whether the words next to the name make it another body's."""
        run = mention.words
        following = self.words[mention.end : mention.end + 1]
        after = following[0] if following and not following[0].opens_part else None
        if len(run) == 1:
            return not self._stands_alone(mention) or bool(after and after.key.isdigit())
        if after and self._is_continued(mention, after, bearer):
            return True
        is_attached = not (run[0].opens_part or run[0].after)
        if is_attached and self._is_preceded(mention, bearer):
            return True
        if bearer.city:
            return False
        is_short_alias = bearer.term.kind == Kind.ALIAS and len(run) <= 3
        if is_short_alias and self.address.names_city and (after or not run[0].opens_part):
            return True
        keys = {word.key for word in run}
        if "university" in keys or self._stands_alone(mention):
            return False
        if not bearer.country and len(keys - GENERIC) <= len(run) // 2:
            return True
        if keys.isdisjoint(BODIES):
            is_cut_out = is_attached and run[0].key in GENERIC
            return len(run) <= 3 and (is_cut_out or "education" not in bearer.record.types)
        return len(run) == 2 and not run[0].opens_part

    def _is_preceded(self, mention: Mention, bearer: _Bearer) -> bool:
        """As in "Free | University of X", "Shanghai | Institute of Glass", "James | Madison"."""
        previous = mention.start - 1
        if self.words[previous].printed.casefold() in _QUALIFIERS:
            return True
        if previous in self.address.positions and mention.words[0].key in GENERIC:
            return not bearer.city
        own, part = mention.own_words, self._part(mention)
        before = part[: -len(mention.words)]
        if bearer.is_ours or part[-1] is not mention.words[-1] or len(before) > 2 or len(own) > 2:
            return False
        # A town's name is all that "Harokopio University of Athens" shares with the other one.
        if bearer.city and not is_place(phrase(own), self.registry):
            return False
        return all(
            word.printed.istitle() and len(word.key) > 1 and word.key not in GENERIC
            for word in before
        )

    def _is_continued(self, mention: Mention, after: Word, bearer: _Bearer) -> bool:
        """As in "Paris | VI", "Lyon | 1", "North | Carolina", "Science | and Art", "| of Law"."""
        last = mention.words[-1]
        if after.printed in _ORDINALS or is_place(phrase([last, after]), self.registry):
            return True
        is_last = ends_part(self.words, mention.end + 1)
        if after.key.isdigit() and len(after.key) < 3 and mention.words[0].key == "university":
            is_numbered = not _NUMBERING_COUNTRIES.isdisjoint(bearer.record.countries)
            return is_numbered and is_last and is_place(last.key, self.registry)
        if after.after == "and" and {last.key, after.key} <= GENERIC - BODIES:
            return is_last or not bearer.city
        if bearer.is_in_other_city and mention.words[0].opens_part and not after.after:
            rest = self._part(mention)[len(mention.words) :]
            if after.printed.istitle() and BODIES.isdisjoint(word.key for word in rest):
                return not bearer.record.children and not bearer.is_ours
        return after.after == "of" and (not bearer.city or last.key == "university")

    def _is_common(self, mention: Mention, bearer: _Bearer) -> bool:
        """Whether the name is one that bodies outside the registry are likely to bear too."""
        run = mention.words
        if run[0].key in UNITS and len(run) == 2:
            return True
        if bearer.city or mention.rule == Rule.NAME_AND_PLACE:
            return False
        is_company_alias = "company" in bearer.record.types and bearer.term.kind == Kind.ALIAS
        if is_company_alias and not BODIES.isdisjoint(mention.key.split()):
            return True  # Firms name their laboratories as public bodies do.
        if len(run) == 1 or (len(run) == 2 and "company" in bearer.record.types):
            is_placed = bearer.country and (len(self.mentions) == 1 or mention.start == 0)
            return mention.is_generic or not (is_placed or self._is_all_but_address(mention))
        if run[0].key == "national" and len(run) > 2 and bearer.term.kind == Kind.NAME:
            is_placed = bearer.country and self._stands_alone(mention)
            return mention.is_generic and not (is_placed or self._is_all_but_address(mention))
        if mention.is_generic:
            return len(run) < 5 or not bearer.country
        is_unit = run[0].key in BODIES - {"university", "hospital"} and run[1].after == "of"
        return is_unit and len(run) <= 3


def _once(matches: Iterable[Match]) -> dict[str, Match]:
    """The first match of each organisation."""
    by_id: dict[str, Match] = {}
    for match in matches:
        by_id.setdefault(match.ror, match)
    return by_id
