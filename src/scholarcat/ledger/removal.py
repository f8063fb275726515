"""Removing records by hand: withdrawing them, keeping them out, and erasing their history."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.secrets import shown_address
from scholarcat.ledger.entries import citations_of, entries_named, entries_of
from scholarcat.ledger.harvests import Harvests
from scholarcat.ledger.intake import copies_of, is_removed_data, registered_doi
from scholarcat.ledger.ledger import DATA_DOI, Key, Ledger
from scholarcat.ledger.names import require_one_dataset
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.merge.grouping import specific_kind
from scholarcat.model.resource import Record
from scholarcat.sources.portals import Portals
from scholarcat.sources.record_ids import RecordId, parse_record_id
from scholarcat.sources.source import doi_sources, installed_sources, portal_sources
from scholarcat.values.tables import dcmi_type

PURGE_NOTE = "purge"
"""Set from the moment that records are erased until nothing derived from them is left."""


class Removed(NamedTuple):
    withdrawn: int
    erased: int
    spared: list[str]


@dataclass
class _Target:
    """All that one identifier names."""

    records: set[Key] = field(default_factory=set)
    ids: set[Key] = field(default_factory=set)
    """What to keep out from now on. Each id is after its source, or after "doi"."""
    spared: Sequence[str] = ()
    """Datasets that carry the DOI, but are published as things of their own."""

    def add(self, other: "_Target") -> None:
        self.records |= other.records
        self.ids |= other.ids


def remove_records(
    ledger: Ledger,
    identifiers: Sequence[str],
    *,
    purge: bool,
    corrections: Corrections | None = None,
) -> Removed:
    """Remove all that the identifiers name, or nothing if one of them is unknown."""
    many = ledger.connection.executemany
    with ledger.transaction():
        finder = _Finder(ledger, corrections or Corrections())
        targets = [finder.whole(finder.known_as(text), text) for text in identifiers]
        targets += finder.joined(targets)
        keys = {key for target in targets for key in target.records}
        entries = entries_of(ledger, keys)
        keys |= entries
        targets.append(_Target(entries, entries | citations_of(ledger, keys)))
        before = sum(ledger.counts_by_source().values())
        many("REPLACE INTO bars VALUES (?, ?)", [id for target in targets for id in target.ids])
        for key in keys:
            Harvests(ledger).drop_claims(*key)
        if purge:
            keys |= _linked_twins(ledger, keys)
            many("DELETE FROM records WHERE source = ? AND id = ?", keys)
            ledger.set_note(PURGE_NOTE, True)
        withdrawn = before - sum(ledger.counts_by_source().values())
        spared = [id for target in targets for id in target.spared]
        return Removed(withdrawn, len(keys) if purge else 0, spared)


def _linked_twins(ledger: Ledger, keys: set[Key]) -> set[Key]:
    """The copies of these records that were fetched for their DOIs, and that nothing else needs."""
    twins = (twin for key in keys for twin in ledger.with_doi(ledger.doi_of(*key)))
    return {key for key in twins if key[0] not in portal_sources() and not ledger.is_current(*key)}


def note_ties(ledger: Ledger, corrections: Corrections) -> None:
    """The curator knows better than a DOI which records are of one thing."""
    ties = {("", id) for id in corrections.taken_off_dois()}
    for join in corrections.of("same"):
        datasets = [one for one in join.targets if one.reference.startswith("/dataset/")]
        works = {id for one in join.targets if one not in datasets for id in one.record_ids}
        ties.update((work, id) for one in datasets for id in one.record_ids for work in works)
    db = ledger.connection
    noted = set(db.execute("SELECT work, id FROM ties"))
    db.executemany("INSERT INTO ties VALUES (?, ?)", ties - noted)
    db.executemany("DELETE FROM ties WHERE work = ? AND id = ?", noted - ties)


def scrub(ledger: Ledger) -> None:
    """Leave no erased bytes in the ledger's file or in its write-ahead log."""
    if ledger.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise ScholarcatError(
            "another program has the ledger open, so the erased records may still be on the disk; "
            "close it and run this again"
        )


def lift_bars(ledger: Ledger, record: Record, id: str) -> None:
    """Let a removed record return, and the other sources' records of the same work."""
    finder = _Finder(ledger, Corrections())
    ids = {(record.source, copy) for copy in copies_of(ledger, record, id)}
    if doi := registered_doi(record):
        ids |= {*finder.by_doi(doi).ids, *ledger.owners_of(doi)}
    elif ledger.is_removed(record.source, id) and (doi := ledger.owned_doi(record.source, id)):
        ids |= finder.by_doi(doi).ids
    elif is_removed_data(ledger, record, id):
        ids |= finder.by_doi(installed_sources()[record.source].own_doi(record) or "").ids
    ledger.connection.executemany("DELETE FROM bars WHERE scheme = ? AND id = ?", ids)


class _Finder:
    def __init__(self, ledger: Ledger, corrections: Corrections) -> None:
        self._ledger = ledger
        self._corrections = corrections
        self._apart: Collection[str] = corrections.taken_off_dois()
        sources = installed_sources().items()
        self._portals = {name: source.portals for name, source in sources if source.portals}

    def known_as(self, text: str) -> _Target:
        targets = self._meanings(text) if text.isprintable() else {}
        held = {scheme: target for scheme, target in targets.items() if target.records}
        if len(held) > 1:
            choices = ", ".join(f"{scheme}:{text.strip()}" for scheme in held)
            raise InputError(f"several sources have a record {text}; give one of {choices}")
        for target in (held or targets).values():
            if target.records or any(self._ledger.is_removed(*id) for id in target.ids):
                return target
            if target.spared:
                raise InputError(
                    f"several datasets carry the DOI {min(target.ids)[1]}; "
                    f"remove them by their ids: {', '.join(target.spared)}"
                )
        raise InputError(
            f"the workspace has nothing under {shown_address(text)}; give a DOI, a record's id, "
            "or a dataset's name or address. Nothing was removed"
        )

    def _meanings(self, text: str) -> dict[str, _Target]:
        """By scheme. An id that does not tell its source may be of any."""
        if entries := entries_named(self._ledger, text):
            target = _Target(entries, set(entries))
            for doi in {self._ledger.doi_of(*key) for key in entries} - {None}:
                target.add(self.by_doi(doi))
            return {"entry": target}
        named = parse_record_id(text)
        ids = [named] if named else [RecordId(name, text.strip()) for name in installed_sources()]
        return {id.scheme: self._named_by(id) for id in ids}

    def _named_by(self, named: RecordId) -> _Target:
        if portals := self._portals.get(named.scheme):
            return self._by_id_or_name(named, portals)
        return self.by_doi(named.id) if named.scheme == "doi" else self._by_id(*named[:2])

    def by_doi(self, doi: str) -> _Target:
        ledger = self._ledger
        dois = {doi}.union(*(ledger.equivalents(source, doi) for source in doi_sources()))
        keys = {key for one in dois for key in ledger.with_doi(one)}
        datasets = {key for key in keys if key[0] in self._portals}
        # A DOI typed into a portal may be a paper's, or that of a whole collection.
        titles = {self._portals[source].title(ledger.read(source, id)) for source, id in datasets}
        genres = set(filter(None, map(self._genre, keys - datasets)))
        if len(titles) == 1 and "Text" not in genres:
            datasets = set()
        ids = {("doi", one) for one in dois}
        if genres and "Text" not in genres and not datasets:
            ids |= {(DATA_DOI, one) for one in dois}
        ids |= {key for key in keys - datasets if key[0] not in doi_sources()}
        return _Target(keys - datasets, ids, sorted(id for _source, id in datasets))

    def _genre(self, key: Key) -> str | None:
        source = installed_sources().get(key[0])
        resource = source.try_to_map(self._ledger.read(*key)) if source else None
        kind = specific_kind(resource) if resource else None
        return kind and dcmi_type(kind)

    def _by_id(self, source: str, id: str) -> _Target:
        """The work, in every source: otherwise its DOI would keep it published."""
        ids = {(source, one) for one in self._ledger.equivalents(source, id)}
        target = _Target({key for key in ids if self._ledger.holds(*key)}, ids)
        for doi in {self._ledger.doi_of(*key) for key in target.records} - {None}:
            target.add(self.by_doi(doi))
        return target

    def _by_id_or_name(self, named: RecordId, portals: Portals) -> _Target:
        ledger, (source, name) = self._ledger, named[:2]
        keys = [(source, name)]
        if not ledger.holds(source, name):
            query = "SELECT source, id FROM records WHERE source = ? ORDER BY id"
            records = ((key, ledger.read(*key)) for key in ledger.rows(query, source))
            called = {key: one.portal for key, one in records if name in portals.names(one)}
            there = [key for key, site in called.items() if site and named.portal.startswith(site)]
            # The address may also be the dataset's IRI in our own catalogue.
            keys = there or list(called)
            require_one_dataset(ledger, keys, name)
        return _Target(set(keys), set(keys or [(source, name)]))

    def whole(self, found: _Target, text: str) -> _Target:
        """With the other records of each dataset, which would keep it published."""
        ledger, target = self._ledger, self._narrowed(found, text)
        for source, id in [key for key in target.ids if key[0] in self._portals]:
            copies = {(source, copy) for copy in ledger.copies_of(source, id)}
            target.add(_Target({key for key in copies if ledger.holds(*key)}, copies))
            if ledger.holds(source, id) and id not in self._apart:
                twin = self._narrowed(self._registered_twin(ledger.read(source, id), id), id)
                if (source, id) in twin.ids:
                    target.add(twin)
        return target

    def _registered_twin(self, dataset: Record, id: str) -> _Target:
        """What other sources have under a dataset's DOI, if that is the dataset itself."""
        if doi := installed_sources()[dataset.source].own_doi(dataset):
            target = self.by_doi(doi)
            has_works = any(source not in self._portals for source, _id in target.records)
            if has_works and (dataset.source, id) in target.ids:
                return target
        return _Target()

    def joined(self, targets: list[_Target]) -> list[_Target]:
        """What corrections declare to be the same work as one of the targets."""
        found: dict[str, _Target] = {}
        while True:
            ids = {id for target in (*targets, *found.values()) for _scheme, id in target.ids}
            joins = self._corrections.naming(ids, "same")
            named = {id for join in joins for one in join.targets for id in one.record_ids}
            if not (others := named - found.keys()):
                return list(found.values())
            for id in others:
                found[id] = _Target()
                meanings = self._meanings(id)
                for scheme, target in meanings.items():
                    # An id that is not held, and does not tell its source, is a dataset's.
                    if target.records or len(meanings) == 1 or scheme in self._portals:
                        found[id].add(self.whole(target, id))

    def _narrowed(self, target: _Target, text: str) -> _Target:
        """A record that corrections take off its DOI goes alone, and not with the others."""
        apart = {key for key in target.records if key[1] in self._apart}
        named = parse_record_id(text)
        is_alone = len(target.records) == 1
        if meant := {key for key in apart if is_alone or (named and key[1] == named.id)}:
            return _Target(meant, set(meant))
        return _Target(target.records - apart, target.ids - apart, target.spared)
