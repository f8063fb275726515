"""Removing records by hand: withdrawing them, barring their return, and erasing their history."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.secrets import shown_address
from scholarcat.ledger.intake import copies_of, is_barred, names_of
from scholarcat.ledger.ledger import Ledger
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.model.resource import Record
from scholarcat.sources import leads
from scholarcat.sources.handles import Handle, parse_handle

PURGE_NOTE = "purge"
"""Set from the moment that records are erased until nothing derived from them is left."""

_DATASET_TYPES = frozenset({"dataset", "database", "software", "other", "none"})


class Target(NamedTuple):
    """All that one identifier names."""

    records: set[int]
    bars: set[tuple[str, str]]
    spared: Sequence[str] = ()
    """Datasets that carry the DOI, but are published as things of their own."""


class Removed(NamedTuple):
    withdrawn: int
    erased: int
    spared: list[str]


def remove_records(
    ledger: Ledger,
    identifiers: Sequence[str],
    *,
    purge: bool,
    corrections: Corrections | None = None,
) -> Removed:
    """Remove all that the identifiers name, or nothing if one of them is unknown."""
    execute, many = ledger.connection.execute, ledger.connection.executemany
    corrections = corrections or Corrections()
    apart = corrections.taken_off_dois()
    with ledger.transaction():
        targets = [_whole(ledger, _find(ledger, text), text, apart) for text in identifiers]
        targets += _joined(ledger, targets, corrections)
        keys = {key for target in targets for key in target.records}
        before = _count_current(ledger)
        many("REPLACE INTO bars VALUES (?, ?)", [bar for each in targets for bar in each.bars])
        many("DELETE FROM claims WHERE record = ?", [(key,) for key in keys])
        if purge:
            keys |= _linked_twins(ledger, keys)
            execute(
                "DELETE FROM records WHERE key IN (SELECT value FROM json_each(?))", (_json(keys),)
            )
            ledger.set_note(PURGE_NOTE, True)
        spared = [id for target in targets for id in target.spared]
        return Removed(before - _count_current(ledger), len(keys) if purge else 0, spared)


def scrub(ledger: Ledger) -> None:
    """Leave no erased bytes in the ledger's file or in its write-ahead log."""
    (blocked,) = ledger.column("PRAGMA wal_checkpoint(TRUNCATE)")
    if blocked:
        raise ScholarcatError(
            "another program has the ledger open, so the erased records may still be on the disk; "
            "close it and run this again"
        )


def lift_bars(ledger: Ledger, record: Record, id: str) -> None:
    """Let a removed record return, and the other sources' records of the same work."""
    bars = {(record.source, copy) for copy in copies_of(ledger, record, id)}
    for scheme, name in names_of(record, id):
        if scheme == "doi":
            bars |= _by_doi(ledger, name).bars
    if record.source == "ckan" and is_barred(ledger, "ckan", id):
        bars |= _registered_twin(ledger, record, id).bars
    ledger.connection.executemany("DELETE FROM bars WHERE scheme = ? AND id = ?", bars)


def _count_current(ledger: Ledger) -> int:
    return int(ledger.column("SELECT count(*) FROM current_records")[0])


def _json(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _find(ledger: Ledger, text: str) -> Target:
    handle = parse_handle(text) or Handle("ckan", text.strip())
    if text.isprintable():
        target = _target(ledger, handle)
        if target.records or any(is_barred(ledger, *bar) for bar in target.bars):
            return target
        if target.spared:
            raise InputError(
                f"several datasets carry the DOI {handle.id}; remove them by their ids: "
                + ", ".join(target.spared)
            )
    raise InputError(
        f"the ledger holds nothing under {shown_address(text)}; give a DOI, an OpenAlex id, "
        "or a dataset's id, name or address. Nothing was removed"
    )


def _whole(ledger: Ledger, found: Target, text: str, apart: Collection[str]) -> Target:
    """With the other records of each dataset, which would keep it published."""
    target = _narrowed(ledger, found, text, apart)
    for id in [id for scheme, id in target.bars if scheme == "ckan"]:
        copies = ledger.copies_of(id)
        keys = ledger.keys_of("ckan", copies)
        target.records.update(keys.values())
        target.bars.update(("ckan", copy) for copy in copies)
        if id in keys and id not in apart:
            twin = _narrowed(
                ledger, _registered_twin(ledger, ledger.read("ckan", id), id), id, apart
            )
            if ("ckan", id) in twin.bars:
                target.records.update(twin.records)
                target.bars.update(twin.bars)
    return target


def _registered_twin(ledger: Ledger, package: Record, id: str) -> Target:
    """What Crossref and OpenAlex have under a package's DOI, if that is the dataset itself."""
    if doi := leads.own_doi(package):
        target = _by_doi(ledger, doi)
        packages = {one for scheme, one in target.bars if scheme == "ckan"}
        if id in packages and len(target.records) > len(packages):
            return target
    return Target(set(), set())


def _joined(ledger: Ledger, targets: list[Target], corrections: Corrections) -> list[Target]:
    """What corrections declare to be the same work as one of the targets."""
    apart = corrections.taken_off_dois()
    found: dict[str, Target] = {}
    while True:
        ids = {id for target in (*targets, *found.values()) for _scheme, id in target.bars}
        joins = corrections.naming(ids, "same")
        named = {id for join in joins for one in join.targets for id in one.record_ids}
        if not (others := named - found.keys()):
            return list(found.values())
        for id in others:
            target = _target(ledger, parse_handle(id) or Handle("ckan", id))
            found[id] = _whole(ledger, target, id, apart)


def _narrowed(ledger: Ledger, target: Target, text: str, apart: Collection[str]) -> Target:
    query = "SELECT key, source, id FROM records WHERE key IN (SELECT value FROM json_each(?))"
    rows = [
        row for row in ledger.connection.execute(query, (_json(target.records),)) if row[2] in apart
    ]
    handle = parse_handle(text)
    if named := [
        row for row in rows if len(target.records) == 1 or (handle and row[2] == handle.id)
    ]:
        return Target({row[0] for row in named}, {row[1:] for row in named})
    return Target(
        target.records - {row[0] for row in rows},
        target.bars - {row[1:] for row in rows},
        target.spared,
    )


def _target(ledger: Ledger, handle: Handle) -> Target:
    if handle.scheme == "ckan":
        return _by_id_or_name(ledger, handle.id, handle.portal)
    return (_by_doi if handle.scheme == "doi" else _by_openalex_id)(ledger, handle.id)


def _equivalents(ledger: Ledger, source: str, id: str) -> set[str]:
    """An id, with all that its source has merged with it."""
    new = ledger.column("SELECT new FROM aliases WHERE source = ? AND old = ?", source, id) or [id]
    return {
        *new,
        *ledger.column("SELECT old FROM aliases WHERE source = ? AND new = ?", source, *new),
    }


def _by_doi(ledger: Ledger, doi: str) -> Target:
    dois = _equivalents(ledger, "crossref", doi)
    rows = ledger.connection.execute(
        "SELECT key, source, id FROM records WHERE doi IN (SELECT value FROM json_each(?))",
        (_json(dois),),
    ).fetchall()
    works = [row for row in rows if row[1] != "ckan"]
    packages = [row for row in rows if row[1] == "ckan"]
    # A DOI typed into a portal may be a paper's, or that of a whole collection.
    titles = {str(ledger.read(source, id).data.get("title")) for _key, source, id in packages}
    types = {str(ledger.read(source, id).data.get("type")).lower() for _key, source, id in works}
    is_theirs = len(titles) == 1 and types <= _DATASET_TYPES
    named = rows if is_theirs else works
    bars = {("doi", each) for each in dois}
    bars |= {(source, id) for _key, source, id in named if source != "crossref"}
    return Target(
        {row[0] for row in named}, bars, [] if is_theirs else [row[2] for row in packages]
    )


def _by_openalex_id(ledger: Ledger, id: str) -> Target:
    """The work, in every source: otherwise its DOI would keep it published."""
    ids = _equivalents(ledger, "openalex", id)
    target = Target(set(), {("openalex", each) for each in ids})
    for key, doi in ledger.connection.execute(
        "SELECT key, doi FROM records"
        " WHERE source = 'openalex' AND id IN (SELECT value FROM json_each(?))",
        (_json(ids),),
    ).fetchall():
        target.records.add(key)
        if doi:
            twins = _by_doi(ledger, doi)
            target.records.update(twins.records)
            target.bars.update(twins.bars)
    return target


def _by_id_or_name(ledger: Ledger, handle: str, portal: str) -> Target:
    keys = dict(ledger.connection.execute("SELECT id, key FROM records WHERE source = 'ckan'"))
    ids = [handle] if handle in keys else _packages_called(ledger, keys, handle, portal)
    if ids and not set(ids) <= set(ledger.copies_of(ids[0])):
        raise InputError(f"several datasets are called {handle}; give one of {', '.join(ids)}")
    return Target({keys[id] for id in ids}, {("ckan", id) for id in ids or [handle]})


def _packages_called(ledger: Ledger, ids: Iterable[str], name: str, portal: str) -> list[str]:
    records = ((id, ledger.read("ckan", id)) for id in ids)
    named = {id: r.portal for id, r in records if name in (r.data.get("name"), r.data.get("id"))}
    # The address may also be the dataset's IRI in our own catalogue.
    return [id for id, site in named.items() if site and portal.startswith(site)] or list(named)


def _linked_twins(ledger: Ledger, keys: set[int]) -> set[int]:
    """The copies of these records that were fetched for their DOIs, and that nothing else needs."""
    return set(
        ledger.column(
            "SELECT key FROM records WHERE source != 'ckan'"
            " AND doi IN (SELECT doi FROM records WHERE key IN (SELECT value FROM json_each(?)))"
            " AND NOT EXISTS (SELECT 1 FROM live_claims WHERE record = records.key)",
            _json(keys),
        )
    )
