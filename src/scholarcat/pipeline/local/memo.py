"""What a build leaves for the next, which then describes and validates only what has changed.

A resource is recalled if its key is the same, and so is each answer that its description was
given. The key covers its merged record, what it was joined with, and the settings of identity.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import tee
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import msgpack
from zlib_ng import zlib_ng as zlib

from scholarcat.base.databases import create_database, immutable
from scholarcat.pipeline.checking import CheckedBatch, Published, Setup, check_resources
from scholarcat.pipeline.directory import DiskDirectory
from scholarcat.pipeline.tracing import NODE_ID_BYTES, fingerprint, node_id
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.rdf.minting import absolute

_SCHEMA = """
    CREATE TABLE answers (fingerprint INTEGER, digest INTEGER, PRIMARY KEY (fingerprint, digest))
        WITHOUT ROWID;
    CREATE TABLE resources (key BLOB UNIQUE, remembered BLOB);
    -- The shared nodes, deflated a batch at a time.
    CREATE TABLE nodes (batch BLOB);
"""
_CHANGED = """
    SELECT fingerprint FROM (SELECT * FROM main.answers EXCEPT SELECT * FROM earlier.answers) UNION
    SELECT fingerprint FROM (SELECT * FROM earlier.answers EXCEPT SELECT * FROM main.answers)
"""
# A batch holds this many times as much of what is recalled as of what is to be described.
_LIGHTER = 8


class Earlier(Protocol):
    """A release that was made by the same recipe. The memo repeats nothing that it holds."""

    def memo_path(self) -> Path: ...

    def resource_turtle(self, iri: str) -> bytes: ...

    def packed_inferences(self, iri: str) -> bytes | None: ...


class Memory(NamedTuple):
    path: Path
    """Where the new memo goes."""
    earlier: Earlier | None


class _Item(NamedTuple):
    reference: str
    key: bytes
    merged: bytes
    recalled: Published | None = None
    remembered: bytes = b""
    """The row that it was recalled from."""


_PUBLISHED = msgpack.Decoder(Published)
_NODES = msgpack.Decoder(list[tuple[str, bytes]])


class Memo:
    def __init__(self, memory: Memory, setup: Setup, directory: DiskDirectory) -> None:
        self._setup, self._directory = setup, directory
        self._settings = blake2b(setup.options.identity.recipe.encode(), digest_size=16)
        # What the shapes have found in the whole graph may concern any resource.
        self._earlier = None if setup.known_results else memory.earlier
        self._wanted: set[bytes] = set()
        memory.path.unlink(missing_ok=True)
        self._db = create_database(memory.path, _SCHEMA)
        answers = ((fingerprint(one), _digest(one, answer)) for one, answer in directory.answers())
        self._db.execute("CREATE TEMP TABLE given (fingerprint, digest)")
        self._db.executemany("INSERT INTO given VALUES (?, ?)", answers)
        self._db.execute("INSERT OR IGNORE INTO answers SELECT * FROM given ORDER BY 1, 2")
        self._db.commit()
        if self._earlier:
            self._db.execute("ATTACH ? AS earlier", (immutable(self._earlier.memo_path()),))
            self._changed = {one for (one,) in self._db.execute(_CHANGED)}

    def close(self) -> None:
        self._db.close()

    def check(
        self, resources: Iterable[tuple[str, bytes]], workers: Workers
    ) -> Iterator[CheckedBatch]:
        """Give what checking them all would. The shared nodes of the recalled ones come last."""
        work, plan = tee(batches((self._item(*one) for one in resources), _weight))
        unknown = ([one.merged for one in items if not one.recalled] for items in work)
        checked = workers.map(partial(check_resources, self._setup), unknown)
        for items, batch in zip(plan, checked, strict=True):
            self._complete(batch, items)
            yield batch
        yield CheckedBatch(0, linked=self._directory.promised)
        for (nodes,) in self._db.execute("SELECT * FROM earlier.nodes") if self._wanted else ():
            held = _NODES.decode(zlib.decompress(nodes))
            yield CheckedBatch(0, shared={one for one in held if node_id(one[1]) in self._wanted})

    def finish(self, shared: Iterable[tuple[str, bytes]]) -> None:
        """Take the IRI and the Turtle of each shared node."""
        packed = map(msgpack.encode, batches(shared, lambda node: len(node[1])))
        self._db.executemany("INSERT INTO main.nodes VALUES (?)", zip(map(zlib.compress, packed)))
        self._db.commit()

    def _item(self, reference: str, merged: bytes) -> _Item:
        digest = self._settings.copy()
        digest.update(merged + msgpack.encode(self._directory.joins(reference)))
        key, query = digest.digest(), "SELECT remembered FROM earlier.resources WHERE key = ?"
        row = self._earlier and self._db.execute(query, (key,)).fetchone()
        if row and (recalled := self._recall(row[0])):
            return _Item(reference, key, merged, recalled, row[0])
        return _Item(reference, key, merged)

    def _recall(self, remembered: bytes) -> Published | None:
        assert self._earlier
        one = _PUBLISHED.decode(zlib.decompress(remembered))
        if not one.trace or not self._changed.isdisjoint(one.trace.asked):
            return None
        turtle = self._earlier.resource_turtle(one.unit.iri)
        # It is longer if the user's own triples were added to it.
        if len(turtle) != sum(size for _, size in one.unit.sizes):
            return None
        inferences = self._earlier.packed_inferences(one.unit.iri)
        return one._replace(unit=one.unit._replace(turtle=turtle), inferences=inferences)

    def _complete(self, batch: CheckedBatch, items: list[_Item]) -> None:
        """Add the recalled resources to those that were checked, and remember them all."""
        for one in filter(None, (item.recalled for item in items)):
            assert one.trace
            batch.publish(one)
            batch.linked.update(one.trace.promised)
            ids = one.trace.nodes
            self._wanted.update(
                [ids[start : start + NODE_ID_BYTES] for start in range(0, len(ids), NODE_ID_BYTES)]
            )
        batch.size = len(items)
        base_iri = self._setup.options.base_iri
        places = {absolute(item.reference, base_iri): place for place, item in enumerate(items)}
        batch.published.sort(key=lambda one: places[one.unit.iri])
        # Two resources with one IRI could not be told apart.
        if len(places) == len(items):
            traced = ((items[places[one.unit.iri]], one) for one in batch.published if one.trace)
            rows = ((item.key, item.remembered or _packed(one)) for item, one in traced)
            self._db.executemany("INSERT OR IGNORE INTO main.resources VALUES (?, ?)", rows)


def _digest(reference: str, answer: object) -> int:
    digest = blake2b(msgpack.encode((reference, answer)), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _weight(item: _Item) -> int:
    return len(item.merged) // (_LIGHTER if item.recalled else 1)


def _packed(one: Published) -> bytes:
    """Without what the release holds."""
    bare = one._replace(unit=one.unit._replace(turtle=b""), inferences=None)
    return zlib.compress(msgpack.encode(bare))
