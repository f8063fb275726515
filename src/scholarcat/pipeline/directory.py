"""The directory: aliases and what records say of shared nodes, on disk and for one batch."""

import json
import sqlite3
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec import msgpack

from scholarcat.base.databases import create_database
from scholarcat.identity.identified import Joins, SharedWork
from scholarcat.identity.inferences import Candidate, Inference
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.merge.corrections.shared_nodes import correct_entities
from scholarcat.merge.corrections.withholding import Phrases, discreet
from scholarcat.merge.corrections.works import UnresolvedDrop
from scholarcat.merge.settling import (
    Directory,
    Settled,
    implied_ties,
    resolve,
    settle,
    venue_aliases,
)
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Award, Entity, OrkgPaper, Resource
from scholarcat.pipeline.merging import MergedBatch
from scholarcat.rdf.minting import absolute
from scholarcat.values.identifiers import DOI, OPENALEX, ROR


class BatchDirectory(Directory):
    def __init__(self, refused: Container[str]) -> None:
        self._refused = refused
        self.promised: set[str] = set()
        """The references that it said it holds, before their resources were validated."""

    def holds(self, reference: str) -> bool:
        if reference not in self._refused and (
            self.is_shared(reference) or self.is_resource(reference)
        ):
            self.promised.add(reference)
        return reference in self.promised

    def joins(self, reference: str) -> Joins:
        """What the pass that identifies people and versions has found for a resource."""
        return Joins()

    @abstractmethod
    def is_resource(self, reference: str) -> bool: ...

    @abstractmethod
    def is_shared(self, reference: str) -> bool: ...


_SCHEMA = """
    CREATE TABLE held (reference TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE mentions (reference TEXT, kind TEXT, entity BLOB, votes INTEGER);
    CREATE TABLE ties (alias TEXT, target TEXT, is_venue INTEGER,
        PRIMARY KEY (alias, target)) WITHOUT ROWID;
    CREATE TABLE orkg (reference TEXT, paper BLOB, PRIMARY KEY (reference, paper)) WITHOUT ROWID;
    CREATE TABLE aliases (alias TEXT PRIMARY KEY, main TEXT) WITHOUT ROWID;

    -- An organisation, and the ROR id that it has or else the key of its spelling.
    CREATE TABLE alike (reference TEXT, key TEXT, PRIMARY KEY (reference, key)) WITHOUT ROWID;
    -- What identifying has replaced. That need not be an alias: a department is no university.
    CREATE TABLE moved (reference TEXT, successor TEXT,
        PRIMARY KEY (reference, successor)) WITHOUT ROWID;
    -- The authorships of joined people, and without a place the works that are versions.
    CREATE TABLE joins (reference TEXT, place INTEGER, inference BLOB);
    CREATE INDEX joins_by_reference ON joins (reference, place);
    -- The leading version of each work comes first.
    CREATE TABLE versions (reference TEXT UNIQUE, work TEXT, title TEXT, is_text, is_open);
    CREATE INDEX versions_by_work ON versions (work);
    CREATE TABLE candidates (effect INTEGER, candidate BLOB);
"""
# A well-known node is mentioned in every batch, and every batch looks it up.
_SUM_MENTIONS = """
    ALTER TABLE mentions RENAME TO stated;
    CREATE TABLE mentions AS
        SELECT coalesce(main, reference) AS reference, kind, entity, sum(votes) AS votes
        FROM stated LEFT JOIN aliases ON alias = reference GROUP BY 1, 2, 3;
    DROP TABLE stated;
    CREATE INDEX mentions_by_reference ON mentions (reference);
    CREATE INDEX aliases_by_main ON aliases (main);
"""
# What records say of an id has more authority than the registry or a spelling.
_JOIN_ALIKE = f"""
    DELETE FROM alike WHERE reference IN (SELECT alias FROM aliases) OR reference IN held;
    CREATE TABLE best (reference TEXT PRIMARY KEY, best TEXT) WITHOUT ROWID;
    INSERT OR IGNORE INTO best SELECT reference,
        iif(key GLOB '{ROR}*', key, min(reference) OVER (PARTITION BY key))
        FROM alike ORDER BY reference, key;
    UPDATE best SET best = main FROM aliases WHERE alias = best;
    DELETE FROM best WHERE reference = best;
    DELETE FROM best WHERE best IN (SELECT reference FROM best);
    UPDATE aliases SET main = best FROM best WHERE main = reference;
    INSERT INTO aliases SELECT * FROM best;
    INSERT OR IGNORE INTO moved SELECT * FROM best;
"""
_INFERENCE = msgpack.Decoder(Inference)
_CANDIDATE = msgpack.Decoder(Candidate)
_ENTITY: msgpack.Decoder[Entity] = msgpack.Decoder(Entity)


class DiskDirectory(BatchDirectory):
    """Reads a finished directory. It remembers its answers, so use one for a batch only."""

    def __init__(self, connection: sqlite3.Connection, refused: Container[str] = ()) -> None:
        super().__init__(refused)
        self._db, self._execute = connection, connection.execute
        self._mains: dict[str, str] = {}
        self._mentions: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._settled: dict[tuple[type[Entity], str], Settled] = {}
        self._works: dict[str, SharedWork | None] = {}

    def references(self) -> Iterator[tuple[str, str | None]]:
        """Each reference that it knows, in order, once for each kind of node that has it."""
        return self._execute("""
            SELECT reference, kind FROM mentions UNION SELECT alias, NULL FROM aliases
            UNION SELECT reference, NULL FROM held UNION SELECT reference, NULL FROM orkg ORDER BY 1
        """)

    def answers(self) -> Iterator[tuple[str, object]]:
        """All that describing can learn from it, each piece with the reference that it is about."""
        yield from self._execute("SELECT alias, main FROM aliases")
        yield from self._execute("SELECT reference, paper FROM orkg")
        for (reference,) in self._execute("SELECT reference FROM held"):
            yield reference, reference not in self._refused
        rows = self._execute("SELECT entity, votes, reference, kind FROM mentions ORDER BY 3, 4")
        for (reference, _), mentions in groupby(rows, itemgetter(2, 3)):
            yield reference, _settled(reference, mentions, partial(_main, self._db))

    def look_ahead(self, resources: list[Resource]) -> None:
        """Find at once what describing them will ask for, which is several times as fast."""
        mentioned = {id for one in resources for entity in one.entities() for id in entity.ids}
        linked = (link.target for one in resources for link in one.links)
        asked = mentioned.union(linked, *(one.ids for one in resources))
        self._mains.update(zip(asked, asked, strict=True))
        query = "SELECT alias, main FROM json_each(?) CROSS JOIN aliases ON alias = value"
        self._mains.update(self._execute(query, (json.dumps(list(asked)),)))
        query = """SELECT entity, votes, reference, kind
            FROM json_each(?) CROSS JOIN mentions ON reference = value"""
        mains = sorted({self._mains[reference] for reference in mentioned})
        for row in self._execute(query, (json.dumps(mains),)):
            self._mentions[row[2:]].append(row)

    def main(self, reference: str) -> str:
        if reference not in self._mains:
            self._mains[reference] = _main(self._db, reference)
        return self._mains[reference]

    def is_resource(self, reference: str) -> bool:
        return bool(self._execute("SELECT ? IN held", (reference,)).fetchone()[0])

    def is_shared(self, reference: str) -> bool:
        query = "SELECT 1 FROM mentions WHERE reference = ?"
        return bool(self._execute(query, (reference,)).fetchone())

    def orkg_papers(self, reference: str) -> tuple[OrkgPaper, ...]:
        rows = self._execute("SELECT paper FROM orkg WHERE reference = ? ORDER BY 1", (reference,))
        return tuple(msgpack.decode(packed, type=OrkgPaper) for (packed,) in rows)

    def entity(self, kind: type[Entity], reference: str) -> Settled:
        if not (settled := self._settled.get((kind, reference))):
            query = "SELECT entity, votes FROM mentions WHERE reference = ? AND kind = ?"
            key = reference, kind.__name__
            mentions = self._mentions.pop(key, None) or self._execute(query, key)
            settled = self._settled[kind, reference] = _settled(reference, mentions, self.main)
        return settled

    def joins(self, reference: str) -> Joins:
        query = "SELECT place, inference FROM joins WHERE reference = ? ORDER BY place"
        rows = self._execute(query, (reference,)).fetchall()
        work = self._execute("SELECT work FROM versions WHERE reference = ?", (reference,))
        return Joins(
            [place for place, _ in rows if place is not None],
            [(place, _INFERENCE.decode(packed)) for place, packed in rows if packed],
            next((self._work(shared) for (shared,) in work), None),
        )

    def _work(self, reference: str) -> SharedWork | None:
        if reference not in self._works:
            query = "SELECT reference, title, is_text, is_open FROM versions WHERE work = ?"
            rows = self._execute(f"{query} ORDER BY rowid", (reference,))
            held = [row for row in rows if self.holds(row[0])]
            self._works[reference] = None
            if len(held) > 1:
                leading, title, is_text, is_open = held[0]
                is_green = bool(is_text and not is_open and any(row[3] for row in held))
                self._works[reference] = SharedWork(reference, leading, title, is_green)
        return self._works[reference]

    def successor(self, reference: str) -> str:
        """Where a reference leads that is no longer published."""
        query = "SELECT coalesce(min(successor), ?1) FROM moved WHERE reference = ?1"
        return self.main(self._execute(query, (reference,)).fetchone()[0])

    def moves(self) -> Iterator[tuple[str, str]]:
        """Each reference that identifying has replaced, with its `successor`."""
        return self._execute("""
            SELECT reference, coalesce(main, successor)
            FROM (SELECT reference, min(successor) AS successor FROM moved GROUP BY reference)
            LEFT JOIN aliases ON alias = successor
        """)

    def candidates(self, base_iri: str) -> Iterator[Candidate]:
        """Those that are still apart, the largest effect first."""
        query = "SELECT candidate FROM candidates ORDER BY effect DESC, candidate"
        for (packed,) in self._execute(query):
            one = _CANDIDATE.decode(packed)
            if self.main(one.one.id) != self.main(one.other.id):
                yield one.with_iris(lambda reference: absolute(self.main(reference), base_iri))


def _main(db: sqlite3.Connection, reference: str) -> str:
    row = db.execute("SELECT main FROM aliases WHERE alias = ?", (reference,)).fetchone()
    return str(row[0]) if row else reference


def _settled(reference: str, mentions: Iterable[Any], main: Callable[[str], str]) -> Settled:
    """Each row starts with a packed entity and its votes."""
    votes: dict[Entity, int] = {}
    for row in mentions:
        entity = _ENTITY.decode(row[0])
        votes[entity] = votes.get(entity, 0) + row[1]
    return settle(reference, votes, main)


class DirectoryWriter:
    def __init__(self, path: Path) -> None:
        self.db = create_database(path, _SCHEMA)
        self._unresolved: list[UnresolvedDrop] = []

    def close(self) -> None:
        self.db.close()

    def add(self, batch: MergedBatch) -> None:
        self._unresolved += batch.unresolved
        held = ((reference,) for reference, _ in batch.resources)
        self.db.executemany("INSERT OR IGNORE INTO held VALUES (?)", held)
        self.db.executemany("INSERT OR IGNORE INTO orkg VALUES (?, ?)", batch.orkg_papers)
        self.db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?)", batch.claims)
        self.db.executemany("INSERT OR IGNORE INTO ties VALUES (?, ?, ?)", sorted(batch.ties))
        self.db.executemany("INSERT OR IGNORE INTO alike VALUES (?, ?)", batch.organisations.alike)
        self.db.executemany("INSERT OR IGNORE INTO moved VALUES (?, ?)", batch.organisations.moved)

    def main(self, reference: str) -> str:
        return _main(self.db, reference)

    def ids(self, reference: str) -> list[str]:
        """The main reference of a node, and its aliases."""
        main = self.main(reference)
        rows = self.db.execute("SELECT alias FROM aliases WHERE main = ?", (main,))
        return [main, *(alias for (alias,) in rows)]

    def move(self, old: str, new: str) -> None:
        """Make one main reference an alias of another."""
        self.db.execute("UPDATE aliases SET main = ?2 WHERE main = ?1", (old, new))
        self.db.execute("UPDATE mentions SET reference = ?2 WHERE reference = ?1", (old, new))
        self.db.execute("INSERT INTO aliases VALUES (?, ?)", (old, new))
        self.db.execute("INSERT INTO moved VALUES (?, ?)", (old, new))

    def finish(
        self,
        merged_upstream: Iterable[tuple[str, str]],
        corrections: Corrections,
        matched: set[Correction],
    ) -> list[Finding]:
        """Give every alias its main reference, and report those that cannot have one."""
        for old, new in merged_upstream:
            self._follow_merge(old, new)
        self.db.execute("DELETE FROM ties WHERE alias = target OR alias IN held")
        venues = venue_aliases(self.db.execute("SELECT alias, target FROM ties WHERE is_venue"))
        self._record(list(venues))
        findings = self._resolve_other_ties()
        self.db.executescript(f"""
            {_JOIN_ALIKE}
            {_SUM_MENTIONS}
            UPDATE OR IGNORE orkg SET reference = main FROM aliases WHERE alias = reference;
        """)
        findings += correct_entities(self.db, corrections, matched)
        for correction, targets, finding in self._unresolved:
            if self.main(correction.values[-1]) in map(self.main, targets):
                matched.add(correction)
                findings.append(finding)
        self._record(self._grants_under_main_funders())
        self.db.execute("""
            UPDATE mentions SET reference = main FROM aliases
            WHERE alias = reference AND kind = 'Award'
        """)
        self.db.commit()
        return discreet(findings, Phrases(corrections.hidden_identifiers()))

    def _follow_merge(self, old: str, new: str) -> None:
        # A venue's ties have no direction, so one more is all that it takes.
        is_venue = old.startswith(f"{OPENALEX}S")
        if not is_venue:
            self.db.execute("UPDATE OR IGNORE ties SET alias = ? WHERE alias = ?", (new, old))
            self.db.execute("DELETE FROM ties WHERE alias = ?", (old,))
        self.db.execute("INSERT OR IGNORE INTO ties VALUES (?, ?, ?)", (old, new, is_venue))

    def _record(self, aliases: Iterable[tuple[str, str]]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", aliases)

    def _resolve_other_ties(self) -> list[Finding]:
        several = """SELECT alias, json_group_array(target) FROM ties WHERE NOT is_venue
            GROUP BY alias HAVING count(*) > 1"""
        implied = [
            tie
            for alias, targets in self.db.execute(several)
            for tie in implied_ties(alias, json.loads(targets))
        ]
        query = "INSERT OR IGNORE INTO ties SELECT :a, :t, 0 WHERE :a NOT IN held"
        self.db.executemany(query, ({"a": alias, "t": target} for alias, target in implied))
        # Nearly every alias has one target, which is no alias itself.
        self.db.execute("""
            INSERT OR IGNORE INTO aliases SELECT alias, target FROM ties WHERE NOT is_venue
            GROUP BY alias HAVING count(*) = 1 AND target NOT IN (SELECT alias FROM ties)
        """)

        @cache
        def targets(alias: str) -> list[str]:
            rows = self.db.execute("SELECT target FROM ties WHERE alias = ?", (alias,))
            return [target for (target,) in rows]

        query = """SELECT DISTINCT alias FROM ties
            WHERE NOT is_venue AND alias NOT IN (SELECT alias FROM aliases)"""
        ends = {alias: resolve(alias, targets) for (alias,) in self.db.execute(query)}
        self._record((alias, min(mains)) for alias, mains in ends.items() if len(mains) == 1)
        return [_contested(alias, mains) for alias, mains in ends.items() if len(mains) > 1]

    def _grants_under_main_funders(self) -> list[tuple[str, str]]:
        """A grant's reference is minted from its funder's, so it follows that one."""
        moved, before_registry = {}, defaultdict(list)
        for doi, ror in self.db.execute("SELECT * FROM best WHERE reference GLOB ?", (f"{DOI}*",)):
            before_registry[ror].append(doi)
        for (packed,) in self.db.execute("SELECT entity FROM mentions WHERE kind = 'Award'"):
            award = msgpack.decode(packed, type=Award)
            if (funder := self.main(award.funder)) != award.funder:
                new, *old = (
                    Award.of(one, award.number, award.name).ids[0]
                    for one in (funder, *before_registry[funder])
                )
                moved[award.ids[0]] = new
                self.db.executemany(
                    "INSERT OR IGNORE INTO moved VALUES (?, ?)", product(old, [new])
                )
        return list(moved.items())


def _contested(alias: str, mains: set[str]) -> Finding:
    holders = " and ".join(sorted(mains)[:5])
    message = f"Records give this id to {holders}, so it is an alias of none of them."
    return Remark("warning", Code.CONTESTED_ID, "", message, alias).about("", alias)
