"""Giving the ledger's records to a run. Those that the previous build mapped are not read again."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import msgpack

from scholarcat.model import Finding
from scholarcat.pipeline.mapping import Entry, map_pieces
from scholarcat.pipeline.run import Run
from scholarcat.pipeline.workers import batches
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.reading import Piece
from scholarcat.workspace.contents import Contents
from scholarcat.workspace.ledger import Held, Ledger, Stored

_MAPPED: msgpack.Decoder[Entry | Finding] = msgpack.Decoder(Entry | Finding)
_UNPACKED_PER_BYTE = 4


def feed(
    run: Run, ledger: Ledger, records: Iterable[Held], contents: Contents, previous: Contents | None
) -> int:
    """Give the number of records that had to be mapped."""
    waiting: deque[Held] = deque()

    def take(held: Held, mapped: Entry | Finding, packed: bytes) -> None:
        run.add([mapped])
        contents.db.execute("INSERT INTO inputs VALUES (?, ?, ?, ?)", (*held, packed))

    def unmapped() -> Iterator[Stored]:
        query = "SELECT mapped FROM inputs WHERE source = ? AND id = ? AND digest = ?"
        for held in records:
            if row := previous and previous.db.execute(query, held).fetchone():
                take(held, _MAPPED.decode(row[0]), row[0])
            else:
                waiting.append(held)
                yield ledger.stored(held.source, held.id)

    count = 0
    work = batches(unmapped(), lambda stored: _UNPACKED_PER_BYTE * len(stored.body))
    for batch in run.workers.map(partial(_map_stored, run.options.mapping), work):
        for mapped in batch:
            take(waiting.popleft(), mapped, msgpack.encode(mapped))
        count += len(batch)
    return count


def _map_stored(own: OwnMapping, batch: list[Stored]) -> list[Entry | Finding]:
    pieces = [Piece(f"record {one.id} of the ledger", one.unpacked()) for one in batch]
    return map_pieces(own, pieces)
