"""The entries of lists that have no identifier. A record's id is its citation, a dash and details.

Details change from one export to the next, so what replaces or bars an entry goes by the citation.
"""

import re
from collections.abc import Iterable, Iterator

from scholarcat.ledger.harvests import Harvests
from scholarcat.ledger.intake import Outcome, identify, store
from scholarcat.ledger.ledger import Key, Ledger
from scholarcat.model.citation import (
    CITED,
    corrects,
    could_be_one,
    is_only_cited,
    plainly_is,
    possible_references,
)
from scholarcat.model.resource import Record, Resource
from scholarcat.sources.source import installed_sources

_IN_IRI = re.compile(rf"{CITED}([0-9a-f]{{20}}(?:-[0-9a-f]{{8}})?)\s*$")
_CITATION = "citation"
"""The scheme of a bar on a citation."""


def store_entries(ledger: Ledger, records: list[Record], *, restore: bool) -> Iterator[Outcome]:
    """One that corrects a held entry takes its place, unless the lists still have that too."""
    named = [((one.source, found.id), one) for one in records if (found := identify(one))]
    given = {key for key, _record in named}
    for key, record in named:
        citation = key[1].partition("-")[0]
        if restore:
            query = "DELETE FROM bars WHERE (scheme, id) IN (VALUES (?, ?), (?, ?))"
            ledger.rows(query, *key, _CITATION, citation)
        if ledger.is_current(*key) or ledger.is_removed(*key):
            yield store(ledger, record)
            continue
        entry = _mapped(record)
        corrected = [
            other
            for other, held in _entries(ledger, citation)
            if other not in given and ledger.is_current(*other) and entry and corrects(entry, held)
        ]
        if len(corrected) == 1:
            Harvests(ledger).drop_claims(*corrected[0])
            store(ledger, record)
            yield Outcome.CHANGED
        elif ledger.is_removed(_CITATION, citation):
            yield Outcome.REMOVED
        else:
            yield store(ledger, record)


def entries_named(ledger: Ledger, iri: str) -> set[Key]:
    found = _IN_IRI.search(iri)
    return {key for key, _entry in _entries(ledger, found[1])} if found else set()


def entries_of(ledger: Ledger, keys: Iterable[Key]) -> set[Key]:
    """Those that would keep the works of these records published, and those that they replaced."""
    found = set()
    for work in _works(ledger, keys):
        is_same = could_be_one if is_only_cited(work) else plainly_is
        for _scheme, citation in _citations(work):
            entries = _entries(ledger, citation)
            found |= {
                k for k, entry in entries if is_same(entry, work) or not ledger.is_current(*k)
            }
    return found


def citations_of(ledger: Ledger, keys: Iterable[Key]) -> set[Key]:
    """The bars that keep a list from bringing back the works of these records."""
    return {bar for work in _works(ledger, keys) for bar in _citations(work)}


def _citations(work: Resource) -> set[Key]:
    cited = (one for one in possible_references(work) if one.startswith(CITED))
    return {(_CITATION, one.removeprefix(CITED)) for one in cited}


def _entries(ledger: Ledger, start: str) -> Iterator[tuple[Key, Resource]]:
    query = "SELECT source, id FROM records WHERE source = ?1 AND id BETWEEN ?2 AND ?2 || '-g'"
    for name, source in installed_sources().items():
        for key in ledger.rows(query, name, start) if source.stands_for else ():
            yield from ((key, entry) for entry in _works(ledger, [key]))


def _works(ledger: Ledger, keys: Iterable[Key]) -> Iterator[Resource]:
    return filter(None, (_mapped(ledger.read(*key)) for key in keys))


def _mapped(record: Record) -> Resource | None:
    source = installed_sources().get(record.source)
    return source.try_to_map(record) if source else None
