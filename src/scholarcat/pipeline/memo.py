"""Knowing again the descriptions that an earlier build found valid."""

from hashlib import blake2b
from pathlib import Path

from scholarcat.base.databases import read_database
from scholarcat.rdf.describe.resource import Description

MEMO_SCHEMA = "CREATE TABLE valid (digest BLOB PRIMARY KEY) WITHOUT ROWID;"


class Memo:
    """Without a file it knows nothing, and spends no time on digests."""

    def __init__(self, path: Path | None) -> None:
        self._db = read_database(path) if path else None

    def close(self) -> None:
        if self._db:
            self._db.close()

    def digest(self, description: Description) -> bytes | None:
        """Covers all that the shapes see of a resource, the nodes that it mentions included."""
        if not self._db:
            return None
        turtle = "".join([node.turtle for node in description.own + description.shared])
        return blake2b(turtle.encode(), digest_size=16).digest()

    def __contains__(self, digest: bytes | None) -> bool:
        query = "SELECT 1 FROM valid WHERE digest = ?"
        return bool(self._db and self._db.execute(query, (digest,)).fetchone())
