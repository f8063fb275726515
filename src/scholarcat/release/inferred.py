"""Why each inferred link of a release was made, and which links are left to the curator."""

import zlib
from collections.abc import Iterable, Iterator

from msgspec import msgpack

from scholarcat.identity.inferences import Candidate, Inference
from scholarcat.release.contents import Contents

_INFERENCES = msgpack.Decoder(list[Inference])
_CANDIDATE = msgpack.Decoder(Candidate)


class Inferred(Contents):
    def inferences(self, iri: str) -> list[Inference]:
        """Those about a resource and its authorships."""
        packed = self.packed_inferences(iri)
        return _INFERENCES.decode(packed) if packed else []

    def inferences_to(self, iri: str) -> Iterator[Inference]:
        """Those that lead to a person, an organisation or a `fabio:Work`."""
        query = "SELECT packed FROM inferred JOIN inferences USING (id) WHERE target = ?"
        for packed in self.column(query, iri):
            yield from (one for one in _unpacked(packed) if one.target == iri)

    def candidates(self) -> Iterator[Candidate]:
        """The one with the largest effect first."""
        return map(_CANDIDATE.decode, self.column("SELECT packed FROM candidates ORDER BY rowid"))


def write_inferred(
    contents: Contents, inferences: Iterable[tuple[str, bytes]], candidates: Iterable[Candidate]
) -> None:
    """`inferences` are packed, by resource."""
    db = contents.db
    for id, (iri, packed) in enumerate(inferences):
        db.execute("INSERT INTO inferences VALUES (?, ?, ?)", (id, iri, zlib.compress(packed)))
        targets = sorted({(one.target, id) for one in _INFERENCES.decode(packed)})
        db.executemany("INSERT INTO inferred VALUES (?, ?)", targets)
    db.executemany("INSERT INTO candidates VALUES (?)", zip(map(msgpack.encode, candidates)))


def _unpacked(packed: bytes) -> list[Inference]:
    return _INFERENCES.decode(zlib.decompress(packed))
