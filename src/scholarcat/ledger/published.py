"""What the ledger remembers of every IRI that a release has described."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from scholarcat.ledger.ledger import Ledger

_SERVED_NOTE = "served"


class Dated(NamedTuple):
    """A work that the catalogue lists, or once listed."""

    number: int
    """Works are numbered as they are first published."""
    iri: str
    changed: str
    """When what is served of it last changed, or when it left."""
    sets: str
    """Those of OAI-PMH, with spaces between them."""
    former_sets: str = ""
    is_withdrawn: bool = False
    is_revised: bool = False
    """Whether it has changed since it was first published."""


class Served(NamedTuple):
    graph: str = ""
    """The digest of the graph that the times are about."""
    pending: str = ""
    """The time that marks the works of a switch which is not yet dated."""
    is_preview: bool = False
    """Whether the catalogue has never had a public address."""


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

    def works(self) -> Iterator[Dated]:
        return map(Dated._make, self._db.execute("SELECT * FROM works ORDER BY number"))

    def served(self) -> Served:
        return Served(*self._ledger.note(_SERVED_NOTE) or ())

    def take_digests(self, digests: Iterable[tuple[str, bytes]], iris: Iterator[str]) -> set[str]:
        """Take a graph's digests and its IRIs in order. Give the IRIs that are not as they were."""
        gone = [(iri, None) for iri, _ in self.absent_from(iris)]
        query = "UPDATE published SET digest = ?2 WHERE iri = ?1 AND digest IS NOT ?2"
        return {row[0] for row in chain(digests, gone) if self._db.execute(query, row).rowcount}

    def forget_works(self, under: str = "") -> None:
        """Those whose IRIs start so."""
        self._db.execute("DELETE FROM works WHERE substr(iri, 1, length(?1)) = ?1", (under,))

    def mark(self, served: Served, sets: dict[str, str], changed: set[str]) -> None:
        """Take all the works of a graph with their sets, and mark those that differ."""
        new, revised, pending = dict(sets), [], served.pending
        for work in self.works():
            now = new.pop(work.iri, None)
            was = None if work.is_withdrawn else work.sets
            if now != was or (now is not None and work.iri in changed):
                former = {*work.former_sets.split(), *work.sets.split()} - {*(now or "").split()}
                revised.append((pending, now, " ".join(sorted(former)), work.number))
        self._db.executemany(
            """UPDATE works SET changed = ?1, sets = coalesce(?2, sets), former_sets = ?3,
            is_withdrawn = ?2 IS NULL, is_revised = TRUE WHERE number = ?4""",
            revised,
        )
        query = "INSERT INTO works (iri, sets, changed) VALUES (?, ?, ?)"
        self._db.executemany(query, ((*work, pending) for work in new.items()))
        self._ledger.set_note(_SERVED_NOTE, list(served))

    def date_pending(self, time: str) -> None:
        served = self.served()
        with self._ledger.transaction():
            query = "UPDATE works SET changed = ? WHERE changed = ?"
            self._db.execute(query, (time, served.pending))
            self._ledger.set_note(_SERVED_NOTE, list(served._replace(pending="")))
