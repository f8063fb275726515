"""What a run keeps on disk between its passes, so that its memory stays level."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, starmap
from operator import attrgetter, itemgetter
from pathlib import Path

from msgspec import msgpack

from scholarcat.base.databases import LARGE_ROWS, create_database
from scholarcat.merge.corrections.rules import Correction
from scholarcat.merge.grouping import only_work
from scholarcat.model.citation import CITED, possible_references
from scholarcat.model.findings import Finding, Severity
from scholarcat.model.resource import Resource
from scholarcat.pipeline.account import FindingsReader
from scholarcat.pipeline.mapping import Current, Entry, newest_versions
from scholarcat.pipeline.merging import Input
from scholarcat.sources.mapping import Mapped
from scholarcat.sources.source import RetiredId

_ORDER = "severity", "source", "record", "field", "code", "message", "value"
_LISTED = ", ".join(_ORDER)
_SORT_KEY = attrgetter(*_ORDER)
_MAPPED = msgpack.Decoder(Mapped)
_FINDING = msgpack.Decoder(Finding)


class Findings(FindingsReader):
    def __init__(self, path: Path) -> None:
        self._db = create_database(
            path,
            f"""
            CREATE TABLE findings ({_LISTED}, packed);
            CREATE VIEW kept AS SELECT * FROM findings WHERE severity = 'error'
                UNION ALL SELECT DISTINCT * FROM findings WHERE severity != 'error';
            """,
        )

    def close(self) -> None:
        self._db.close()

    def add(self, findings: Iterable[Finding]) -> None:
        rows = ((*_SORT_KEY(one), msgpack.encode(one)) for one in findings)
        self._db.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def mark(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(rowid), 0) FROM findings").fetchone()[0])

    def forget_since(self, mark: int) -> None:
        self._db.execute("DELETE FROM findings WHERE rowid > ?", (mark,))

    def by_code(self) -> Counter[tuple[Severity, str]]:
        rows = self._db.execute("SELECT severity, code, count(*) FROM kept GROUP BY 1, 2")
        return Counter({(severity, code): count for severity, code, count in rows})

    def of_severity(self, severity: Severity) -> Iterator[Finding]:
        query = f"SELECT packed FROM kept WHERE severity = ? ORDER BY {_LISTED}"
        return (_FINDING.decode(packed) for (packed,) in self._db.execute(query, (severity,)))


_SCHEMA = """
    CREATE TABLE entries (source TEXT, id TEXT, lineage TEXT, modified TEXT, precedence TEXT,
        key TEXT, place TEXT, mapped BLOB);
    CREATE TABLE retired (source TEXT, id TEXT, iri TEXT, successor TEXT);
    CREATE TABLE merged (iri TEXT, successor TEXT);
    CREATE TABLE current (key TEXT, entry INTEGER, details BLOB);
    CREATE TABLE resources (reference TEXT, merged BLOB);
    CREATE TABLE credits (attribute TEXT, source TEXT, id TEXT);
"""


class Scratch:
    def __init__(self, path: Path) -> None:
        self._db = create_database(path, LARGE_ROWS + _SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add_entries(self, entries: Iterable[Entry]) -> None:
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entries)

    def add_retired(self, retired: RetiredId) -> None:
        row = retired.source, retired.id, retired.iri, retired.successor
        self._db.execute("INSERT INTO retired VALUES (?, ?, ?, ?)", row)

    def drop_retired(self) -> Iterator[Finding]:
        """Take out the records that their source has deleted or merged, and give their errors."""
        self._db.execute("CREATE INDEX retired_by_id ON retired (source, id)")
        if not self._db.execute("SELECT 1 FROM retired").fetchone():
            return
        found = self._db.execute("""
            SELECT source, id, place, iri, max(successor) FROM entries
            CROSS JOIN retired USING (source, id) GROUP BY entries.rowid
        """)
        for source, record, place, iri, successor in found:
            reason = RetiredId(iri, successor, source, record).reason()
            yield Input(source, record, place).set_aside(reason)
        self._db.execute(
            "DELETE FROM entries WHERE (source, id) IN (SELECT source, id FROM retired)"
        )

    def add_merged_ids(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("INSERT INTO merged VALUES (?, ?)", pairs)

    def merged_ids(self) -> Iterator[tuple[str, str]]:
        """Each id that its source has given up, with its successor."""
        yield from self._db.execute("SELECT * FROM merged")
        query = "SELECT DISTINCT iri, successor FROM retired WHERE successor NOT NULL ORDER BY 1, 2"
        yield from self._db.execute(query)

    def choose_versions(self, declared_same: Iterable[Correction]) -> None:
        # Sorting is done without the mapped records, which are large; a row id stands for each.
        versions = self._db.execute("""
            SELECT source, id, lineage, modified, precedence, key, place, rowid FROM entries
            ORDER BY source, id, lineage, precedence DESC, place
        """)
        newest = newest_versions(starmap(Entry, versions))
        rows = ((one.key, one.mapped, msgpack.encode(one[2:])) for one in newest)
        self._db.executemany("INSERT INTO current VALUES (?, ?, ?)", rows)
        self._db.execute("CREATE INDEX current_by_key ON current (key)")
        self._join_cited()
        for correction in declared_same:
            self._bring_together(correction)

    def groups(self) -> Iterator[list[Current]]:
        """The newest version of each record, together with the others that have its key."""
        found = self._db.execute("""
            SELECT current.key, mapped, details FROM current
            CROSS JOIN entries ON entries.rowid = entry ORDER BY current.key
        """)
        for _, group in groupby(found, itemgetter(0)):
            yield [Current(key, mapped, *msgpack.decode(rest)) for key, mapped, rest in group]

    def _join_cited(self) -> None:
        """Give a record that is known only by its citation the key of the work that it is."""
        cited = list(self._resources(only_cited=True))
        wanted = {reference for _, _, record in cited for reference in record.ids}
        candidates = defaultdict(list)
        for _, key, work in self._resources(only_cited=False) if cited else ():
            for reference in possible_references(work) & wanted:
                candidates[reference].append((key, work))
        for row, _, record in cited:
            if joined := only_work(record, (one for id in record.ids for one in candidates[id])):
                self._db.execute("UPDATE current SET key = ? WHERE rowid = ?", (joined, row))

    def _resources(self, *, only_cited: bool) -> Iterator[tuple[int, str, Resource]]:
        query = f"""SELECT current.rowid, current.key, mapped FROM current
            CROSS JOIN entries ON entries.rowid = entry
            WHERE current.key {"" if only_cited else "NOT"} GLOB '{CITED}*'"""
        for row, key, mapped in self._db.execute(query):
            yield row, key, _MAPPED.decode(mapped).resource

    def _bring_together(self, correction: Correction) -> None:
        self._db.execute("CREATE INDEX IF NOT EXISTS entries_by_id ON entries (id)")
        self._db.execute("CREATE INDEX IF NOT EXISTS entries_by_key ON entries (key)")
        self._db.execute("CREATE INDEX IF NOT EXISTS current_by_entry ON current (entry)")
        query = """SELECT key FROM current WHERE entry IN
            (SELECT rowid FROM entries WHERE key = ? OR id = ?)"""
        keys = {
            key
            for target in correction.targets
            for names in zip(target.references, target.record_ids, strict=True)
            for (key,) in self._db.execute(query, names)
        }
        renamed = ((min(keys), key) for key in keys)
        self._db.executemany("UPDATE current SET key = ? WHERE key = ?", renamed)

    def add_resources(self, resources: Iterable[tuple[str, bytes]]) -> None:
        self._db.executemany("INSERT INTO resources VALUES (?, ?)", resources)

    def add_credits(self, credits: Iterable[tuple[str, str, str]]) -> None:
        self._db.executemany("INSERT INTO credits VALUES (?, ?, ?)", credits)

    def credits(self) -> Iterator[tuple[str, str, str]]:
        return self._db.execute("SELECT * FROM credits")

    def resources(self) -> Iterator[tuple[str, bytes]]:
        self._db.execute("CREATE INDEX IF NOT EXISTS by_reference ON resources (reference)")
        return self._db.execute("SELECT reference, merged FROM resources ORDER BY reference")
