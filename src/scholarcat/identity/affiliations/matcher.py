"""Matching a text: what each of its names means, and what the names take from one another."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.identity.affiliations.candidates import Candidate, likeliest
from scholarcat.identity.affiliations.doubts import Doubt, doubt_about, is_worth_a_look
from scholarcat.identity.affiliations.mentions import MentionFinder
from scholarcat.identity.affiliations.reading import GENERIC, Mention, Reading, Rule
from scholarcat.identity.registry import Organisation, Registry
from scholarcat.identity.words import keys_of, name_key, split_words
from scholarcat.values.text.plain import plain_text

MAX_CHARACTERS = 2000
MAX_CANDIDATES = 3
_PATRONS = frozenset({"ministry", "government"})
_INSTITUTES = frozenset({"institute", "center", "laboratory"})
_COLLEGES = frozenset({"university", "technology", "polytechnic"})
_FACULTY = re.compile(r"\buniversity\b.*(?<!^university) (school|college|faculty) medical\b")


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
        reading = self._finder.read(words, country)
        judged = [(one, match) for one in reading.mentions for match in self._judge(one, reading)]
        named = [
            (mention, record)
            for mention, match in judged
            if not match.doubt and match.rule != Rule.ACRONYM
            if (record := self.registry.get(match.ror))
        ]
        found = [
            replace(match, doubt=match.doubt or self._doubt_beside(mention, match, named, reading))
            for mention, match in judged
        ]
        sure = _once(match for match in found if not match.doubt)
        unsure = _once(match for match in found if match.ror not in sure)
        return Matches(tuple(sure.values()), tuple(unsure.values()))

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

    def _judge(self, mention: Mention, reading: Reading) -> list[Match]:
        """What one mention may mean, whatever the others do."""
        if not (best := likeliest(mention, reading, self.ours)):
            # An own spelling, of an id that is newer than the dump.
            return [Match(term.means, mention.rule, term.text, term.text) for term in mention.terms]
        count = len({self.registry.current(candidate.record.id) for candidate in best})
        if count > MAX_CANDIDATES:
            return []
        matches = (
            self._match(one, Doubt.NAMESAKES if count > 1 else doubt_about(one)) for one in best
        )
        is_listed = is_worth_a_look(best[0])
        return [
            match
            for match in matches
            if (is_listed or not match.doubt)
            if (record := self.registry.get(match.ror)) and not record.is_void
        ]

    def _match(self, candidate: Candidate, doubt: Doubt | None) -> Match:
        mention, record, rule = candidate.mention, candidate.record, candidate.mention.rule
        is_system = record.is_system and not candidate.term.text.endswith(" System")
        if not doubt and rule == Rule.NAME and "education" in record.types:
            if (is_system or not candidate.city) and (campus := self._campus(candidate)):
                record, rule = campus, Rule.NAME_AND_PLACE
            elif is_system:
                doubt = Doubt.NO_CAMPUS
        if not doubt and not candidate.is_ours:
            record = self._university_of(mention, record) or record
        ror = self.registry.current(record.id)
        return Match(
            ror,
            rule,
            printed=" ".join(word.printed for word in mention.words),
            name=candidate.term.text if record is candidate.record else record.name,
            city=candidate.reading.address.city_of(record),
            country=candidate.country,
            relative=candidate.relative,
            predecessor=None if ror == record.id else record.id,
            doubt=doubt,
        )

    def _campus(self, candidate: Candidate) -> Organisation | None:
        """The one member of a university system that lies in the text's city."""
        reading = candidate.reading
        absent = GENERIC.difference(word.key for word in reading.words)
        campuses = [
            child
            for child in map(self.registry.get, candidate.record.children)
            if child and "education" in child.types and reading.address.city_of(child)
            if candidate.mention.key in (key := name_key(child.name))
            if absent.isdisjoint(key.split())
        ]
        return campuses[0] if len(campuses) == 1 else None

    def _university_of(self, mention: Mention, record: Organisation) -> Organisation | None:
        """A medical school counts as its university, as it must where it has no record."""
        if not (faculty := _FACULTY.search(mention.key)):
            return None
        # If the registry leads to a university, that may be another than the one in the name.
        heir = self.registry.get(self.registry.current(record.id)) or record
        name = "" if "education" in heir.types else mention.key[: faculty.start(1)].rstrip()
        namesakes = (name and self.registry.terms(name)) or ()
        ids = {*record.parents, *record.related, *(term.means for term in namesakes)}
        universities = [
            one
            for one in map(self.registry.get, ids)
            if one and "education" in one.types and one.countries == record.countries
            if one.id in record.parents or mention.key.startswith(name_key(one.name))
        ]
        return universities[0] if len(universities) == 1 else None

    def _doubt_beside(
        self,
        mention: Mention,
        match: Match,
        named: list[tuple[Mention, Organisation]],
        reading: Reading,
    ) -> Doubt | None:
        """What the organisations that are `named` in full take from another match."""
        if match.ror in self.ours or match.rule == Rule.OWN_SPELLING:
            return None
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
            if not reading.share_address(mention, place) or _are_kin(record, other):
                continue
            # A laboratory's name often ends with the ministry that has accredited it.
            if mention.words[0].key in _PATRONS and "government" not in other.types:
                return Doubt.PATRON
            # An address runs from the part to the whole.
            if mention.start < place.start or "education" in other.types:
                return Doubt.UNIT
        return None


def _beginning(text: str) -> str:
    """As much of a text as is read. It ends at a comma, because half a name may be another."""
    if len(text) <= MAX_CHARACTERS:
        return text
    return text[: max(0, *(text.rfind(mark, 0, MAX_CHARACTERS) for mark in ",;"))]


def _are_kin(one: Organisation, other: Organisation) -> bool:
    """Whether the registry has them as one body, partners, child and parent, or siblings."""
    return other.id in (one.id, *one.related) or bool({other.id, *other.parents} & {*one.parents})


def _is_institute(record: Organisation) -> bool:
    """ROR has a university's institutes now as facilities, now as places of education."""
    keys = keys_of(record.name)
    is_named_so = not keys.isdisjoint(_INSTITUTES) and keys.isdisjoint(_COLLEGES)
    return "facility" in record.types or ("education" in record.types and is_named_so)


def _once(matches: Iterable[Match]) -> dict[str, Match]:
    """The first match of each organisation."""
    by_id: dict[str, Match] = {}
    for match in matches:
        by_id.setdefault(match.ror, match)
    return by_id
