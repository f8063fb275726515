"""The entries of lists. A record's id is its DOI, or else its citation, a dash and details.

Details change from one export to the next, so what replaces or bars an entry goes by the citation,
and by the key that its list has for it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from scholarcat.ledger.harvests import Harvests
from scholarcat.ledger.intake import Outcome, identify, store
from scholarcat.ledger.ledger import Key, Ledger
from scholarcat.model.citation import (
    CITED,
    FORMERLY,
    LISTED_IN,
    citation_of,
    cited_reference,
    corrects,
    could_be_one,
    is_only_cited,
    mends,
    plainly_is,
    possible_references,
)
from scholarcat.model.resource import Record, Resource
from scholarcat.sources.source import installed_sources
from scholarcat.values.references import digest

_IN_IRI = re.compile(rf"({CITED}[0-9a-f]{{20}}(?:-[0-9a-f]{{8}})?)\s*$")
_CITATION = "citation"
"""The scheme of a bar on a citation, or on the digest of a lasting key."""
_MOST_COMPARED = 100


class Entry(NamedTuple):
    key: Key
    record: Record
    work: Resource
    citation: str
    """Its reference, were it without a DOI."""
    lasting_key: str | None

    @property
    def former(self) -> set[str]:
        return {one for one in self.work.ids[1:] if one.startswith(CITED)}

    @property
    def names(self) -> set[str]:
        return {self.citation, CITED + self.key[1], self.lasting_key or self.citation, *self.former}


def as_entry(record: Record) -> Entry | None:
    source, identity = installed_sources()[record.source], identify(record)
    if not (identity and (work := source.try_to_map(record))):
        return None
    key = source.lasting_key(record)
    return Entry(
        (record.source, identity.id), record, work, cited_reference(work), key and digest(key)
    )


class FreshExport:
    """The entries that one `add` is given, set against those that are held."""

    def __init__(self, ledger: Ledger, given: list[Entry], *, restore: bool) -> None:
        self._ledger = ledger
        self._restore = restore
        held = [one for one in _held(ledger) if ledger.is_current(*one.key)] if given else []
        self._held = {one.key: one for one in held}
        keys = {one.key for one in given}
        # Only a list that is given again shows that an entry has left it.
        balance: Counter[str] = Counter()
        self._by_name: dict[object, list[Entry]] = defaultdict(list)
        for one in held:
            balance[_file(one)] += 1 if one.key in keys else -1
        self._given_again = {file for file, count in balance.items() if count >= 0}
        self._missing = self._held.keys() - keys
        for one in held:
            for name in (*one.names, *_near_names(one)):
                self._by_name[name].append(one)

    def is_barred(self, entry: Entry, *, is_fetched: bool) -> bool:
        """A work with the citation of a removed one is still fetched, unless that was an entry."""
        citation = entry.citation.removeprefix(CITED)
        bars = [entry.key, (_CITATION, entry.lasting_key or "")]
        if is_fetched:
            query = "SELECT scheme, id FROM bars WHERE scheme = ?1 AND id BETWEEN ?2 AND ?2 || '-g'"
            bars += self._ledger.rows(query, entry.key[0], citation)
        if self._restore:
            query = "DELETE FROM bars WHERE scheme = ? AND id = ?"
            self._ledger.connection.executemany(query, [*bars, (_CITATION, citation)])
        if not (is_fetched or self.is_known(entry)):
            bars.append((_CITATION, citation))
        return entry.key not in self._held and any(self._ledger.is_removed(*one) for one in bars)

    def is_known(self, entry: Entry) -> bool:
        return entry.key in self._held or self._replaced_by(entry) is not None

    def store(self, entry: Entry) -> Outcome:
        """One that corrects a held entry takes its place, and answers to that one's IRIs."""
        held, old = self._held.get(entry.key), self._replaced_by(entry)
        former = held.former if held else set()
        if old:
            former |= old.former | self._iris(old)
            self._missing.remove(old.key)
            Harvests(self._ledger).drop_claims(*old.key)
        record = entry.record
        if former := former - {entry.work.ids[0]}:
            record = replace(record, data=record.data | {FORMERLY: sorted(former)})
        outcome = store(self._ledger, record)
        self._held[entry.key] = as_entry(record) or entry
        return Outcome.CHANGED if old and outcome in (Outcome.NEW, Outcome.UNCHANGED) else outcome

    def _replaced_by(self, new: Entry) -> Entry | None:
        """Of those that the lists no longer have. Of two that fit equally well, it is neither."""

        def missing(*names: object) -> dict[Key, Entry]:
            found = (one for name in names for one in self._by_name.get(name, ())[:_MOST_COMPARED])
            return {one.key: one for one in found if one.key in self._missing}

        found = list(missing(new.lasting_key).values())
        if not found and new.key not in self._held:
            same = missing(new.citation).values()
            found = [one for one in same if _corrects(new, one)] or [
                one
                for one in missing(*_near_names(new)).values()
                if _file(one) in self._given_again
                and not (one.work.doi or (one.lasting_key and new.lasting_key))
                and one.citation != new.citation
                and mends(new.work, one.work)
            ]
        return found[0] if len(found) == 1 else None

    def _iris(self, old: Entry) -> set[str]:
        """A mistyped DOI is no name of the work. Works that share a citation each have a suffix."""
        if old.work.doi:
            return set()
        others = self._by_name[old.citation]
        is_alone = all(could_be_one(old.work, one.work) for one in others)
        return {old.citation if is_alone else CITED + old.key[1]}


def _corrects(new: Entry, old: Entry) -> bool:
    """A DOI may be added or mended, but a list without DOIs does not take one away."""
    return bool(new.work.doi or not old.work.doi) and corrects(new.work, old.work)


def _file(entry: Entry) -> str:
    return str(entry.record.data.get(LISTED_IN))


def _near_names(entry: Entry) -> Iterable[tuple[str, str]]:
    """With a slip in one part of a citation, the other two still agree."""
    return combinations(citation_of(entry.work), 2)


def entries_named(ledger: Ledger, iri: str) -> set[Key]:
    found = _IN_IRI.search(iri)
    if not found:
        return set()
    return {
        one.key for one in _held(ledger) if found[1] in (one.former if one.work.doi else one.names)
    }


def entries_of(ledger: Ledger, keys: Iterable[Key]) -> set[Key]:
    """Those that would keep the works of these records published, and those that they replaced."""
    by_name = defaultdict(list)
    for entry in _held(ledger):
        for name in entry.names:
            by_name[name].append(entry)
    found: set[Key] = set()
    for own in _entries(ledger, keys):
        is_same = could_be_one if is_only_cited(own.work) else plainly_is
        names = _names_of_work(own)
        same = [one for name in names for one in by_name[name] if is_same(one.work, own.work)]
        akin = (one.key for name in names.union(*(e.names for e in same)) for one in by_name[name])
        found.update((one.key for one in same), (k for k in akin if not ledger.is_current(*k)))
    return found


def citations_of(ledger: Ledger, keys: Iterable[Key]) -> set[Key]:
    """The bars that keep a list from bringing back the works of these records."""
    names = (name for one in _entries(ledger, keys) for name in _names_of_work(one))
    return {(_CITATION, name.removeprefix(CITED)) for name in names}


def _names_of_work(entry: Entry) -> set[str]:
    cited = {one for one in possible_references(entry.work) if one.startswith(CITED)}
    return cited | {entry.lasting_key or entry.citation}


def _held(ledger: Ledger) -> Iterator[Entry]:
    for name, source in installed_sources().items():
        query = "SELECT source, id FROM records WHERE source = ?"
        yield from _entries(ledger, ledger.rows(query, name) if source.stands_for else ())


def _entries(ledger: Ledger, keys: Iterable[Key]) -> Iterator[Entry]:
    installed = (key for key in keys if key[0] in installed_sources())
    return filter(None, (as_entry(ledger.read(*key)) for key in installed))
