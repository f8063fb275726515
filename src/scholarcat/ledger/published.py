"""What the ledger remembers of every IRI that a release has described."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scholarcat.ledger.ledger import Ledger

_SERVED_NOTE = "served"


class Times(NamedTuple):
    changed: str | None
    """When what is served of it last changed. None if that is not known, or it was never served."""
    withdrawn: str | None
    """When it left, if it is not served."""


class Published:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._db = ledger.connection

    def is_empty(self) -> bool:
        return not self._ledger.column("SELECT 1 FROM published LIMIT 1")

    def resource_iris(self) -> list[str]:
        return self._ledger.column("SELECT iri FROM published WHERE source NOT NULL")

    def leading_record(self, iri: str) -> tuple[str, str] | None:
        query = "SELECT source, id FROM published WHERE iri = ? AND source NOT NULL"
        return next(self._db.execute(query, (iri,)), None)

    def successor(self, iri: str) -> str | None:
        query = "SELECT successor FROM published WHERE iri = ?"
        return next(iter(self._ledger.column(query, iri)), None)

    def predecessors(self, iri: str) -> list[str]:
        """The resources that have moved to an IRI."""
        query = "SELECT iri FROM published WHERE successor = ? AND source NOT NULL"
        return self._ledger.column(query, iri)

    def moves(self) -> Iterator[tuple[str, str]]:
        """Each IRI that has a successor, with that."""
        return self._db.execute("SELECT iri, successor FROM published WHERE successor NOT NULL")

    def absent_from(self, sorted_iris: Iterator[str]) -> Iterator[tuple[str, bool]]:
        """The other IRIs, and whether each was a resource."""
        # Both are sorted, which saves a look-up for each of the many that are still there.
        here = next(sorted_iris, None)
        query = "SELECT iri, source NOT NULL FROM published ORDER BY iri"
        for iri, is_resource in self._db.execute(query):
            while here is not None and here < iri:
                here = next(sorted_iris, None)
            if iri != here:
                yield iri, is_resource

    def remember(self, described: Iterable[tuple[str, str | None, str | None]]) -> None:
        """Take each IRI of a new release, with the source and id of a resource's leading record."""
        self._db.executemany(
            """INSERT INTO published (iri, source, id) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
            SET source = ?2, id = ?3, successor = NULL
            WHERE (source, id, successor) IS NOT (?2, ?3, NULL)""",
            described,
        )

    def redirect(self, moves: Iterable[tuple[str, str]]) -> None:
        self._db.executemany(
            """INSERT INTO published (iri, successor) VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET successor = ?2 WHERE successor IS NOT ?2""",
            moves,
        )

    def rename(self, iri: str, name: str, successor: str | None) -> None:
        query = "UPDATE OR REPLACE published SET iri = ?, successor = ? WHERE iri = ?"
        self._db.execute(query, (name, successor, iri))

    # Times of change

    def times(self, iri: str) -> Times | None:
        query = "SELECT changed, withdrawn FROM published WHERE iri = ?"
        return next(map(Times._make, self._db.execute(query, (iri,))), None)

    def served(self) -> str | None:
        """The digest of the graph that the times are about."""
        digest: str | None = self._ledger.note(_SERVED_NOTE)
        return digest

    def serve(
        self, graph: str, digests: Iterable[tuple[str, bytes]], iris: Iterator[str], time: str
    ) -> None:
        """Date all that differs in a graph, given its IRIs' digests and its IRIs in order."""
        with self._ledger.transaction():
            self._db.executemany(
                """UPDATE published SET digest = ?2, changed = ?3, withdrawn = NULL
                WHERE iri = ?1 AND digest IS NOT ?2""",
                ((iri, digest, time) for iri, digest in digests),
            )
            self._db.executemany(
                """UPDATE published SET digest = NULL, withdrawn = ?2
                WHERE iri = ?1 AND withdrawn IS NULL""",
                [(iri, time) for iri, _ in self.absent_from(iris)],
            )
            self._ledger.set_note(_SERVED_NOTE, graph)
