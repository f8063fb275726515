"""The organisations that bear a mentioned name, and those that the rest of the text points to."""

from collections.abc import Iterator
from dataclasses import dataclass

from scholarcat.identity.affiliations.reading import Mention, Reading, Rule
from scholarcat.identity.registry import Kind, Organisation, Term
from scholarcat.identity.words import Word, keys_of, name_key, split_words


@dataclass(eq=False)
class Candidate:
    """An organisation that bears a mentioned name, and what else in the text speaks for it."""

    reading: Reading
    mention: Mention
    record: Organisation
    term: Term
    city: str | None
    country: str | None
    relative: str | None
    is_ours: bool
    is_abroad: bool
    is_in_address: bool  # Its city is named, and not only within the name.
    is_in_other_city: bool
    is_named_too: bool  # This is an acronym, and the text also has the name in full.
    is_spelled_out: bool  # This is an acronym, and words of the name stand around it.
    is_exact: bool  # The text is its name to the letter, and nothing more.

    @property
    def stands_alone(self) -> bool:
        return self.reading.stands_alone(self.mention)

    @property
    def is_all_but_address(self) -> bool:
        taken = self.reading.address.positions.union(self.mention.positions)
        return all(at in taken or word.key.isdigit() for at, word in enumerate(self.reading.words))

    @property
    def place_rank(self) -> tuple[bool, ...]:
        """What makes one namesake likelier than another. Each outweighs all that follow it."""
        return (
            not self.is_abroad,
            not self.record.is_void,
            bool(self.country or self.city),
            self.is_named_too,
            self.is_ours and self.term.kind == Kind.ACRONYM,
            self.is_spelled_out,
            not self.is_in_other_city,
            self.is_in_address,
            self.record.status == "active",
        )

    @property
    def rank(self) -> tuple[bool, ...]:
        is_official = self.term.kind == Kind.NAME
        return *self.place_rank, is_official, bool(self.relative), bool(self.city), self.is_exact


def likeliest(mention: Mention, reading: Reading, ours: frozenset[str]) -> list[Candidate]:
    """The bearers of the name that fit the text best. Several, if it leaves the choice open."""
    if not (candidates := list(_candidates(mention, reading, ours))):
        return []
    top = max(one.rank for one in candidates)
    best = [one for one in candidates if one.rank == top]
    if not reading.address.is_stated:
        best += [one for one in candidates if one not in best and _is_rival(one, best[0])]
    # A company's branches differ in their place alone, however each spells the name.
    if "company" in best[0].record.types and not best[0].city:
        best = [one for one in candidates if one.place_rank == best[0].place_rank]
    # A university system's name may be its first campus's own.
    if any(name_key(one.record.name) == mention.key for one in best):
        best = [one for one in best if not one.record.is_system] or best
    # A body and its branch often share a name. It then means the whole.
    ids = {one.record.id for one in best}
    return [one for one in best if ids.isdisjoint(one.record.parents)] or best


def _is_rival(other: Candidate, best: Candidate) -> bool:
    """The town within a name is no address: there is more than one Newcastle, and York."""
    if other.term.kind != Kind.NAME or other.record.status != "active":
        return False
    is_better_known = bool(other.record.funder_dois) and not best.record.funder_dois
    leads_by_town = bool(best.city) and not best.is_in_address
    return best.term.kind == Kind.ALIAS or (leads_by_town and is_better_known)


def _candidates(mention: Mention, reading: Reading, ours: frozenset[str]) -> Iterator[Candidate]:
    address, printed = reading.address, _letters_of(mention.words)
    is_whole_text = len(reading.mentions) == 1 and len(mention.words) == len(reading.words)
    is_acronym = mention.rule == Rule.ACRONYM
    around = {w.key for w in reading.part_around(mention)} - {mention.key} if is_acronym else set()
    official_first = {term.means: term for term in reversed(mention.terms)}
    for ror, term in sorted(official_first.items()):
        if record := reading.registry.get(ror):
            relatives = record.parents + record.children + record.related
            is_in_other_city = address.is_in_other_city(record)
            yield Candidate(
                reading,
                mention,
                record,
                term,
                city=address.city_of(record),
                country=address.country_of(record),
                relative=next((one for one in relatives if reading.names(one, mention)), None),
                is_ours=ror in ours,
                is_abroad=address.excludes(record),
                is_in_address=any(name_key(city) in address.places for city in record.cities),
                is_in_other_city=is_in_other_city,
                is_named_too=is_acronym and ror in reading.named_in_full,
                is_spelled_out=_spell_out(around, record, ror in ours, is_in_other_city),
                is_exact=is_whole_text and _letters_of(split_words(term.text)) == printed,
            )


def _spell_out(keys: set[str], record: Organisation, is_ours: bool, is_elsewhere: bool) -> bool:
    """Whether the words around an acronym are enough of the organisation's name."""
    if not keys:
        return False
    if keys == {"university"}:  # "HSE University"
        return keys <= record.keys and "education" in record.types and not is_elsewhere
    return len(keys & record.keys) >= 2 if is_ours else len(keys & keys_of(record.name)) >= 3


def _letters_of(words: list[Word]) -> str:
    return "".join(word.printed for word in words).casefold()
