"""Which records of other sources are a portal's dataset itself, and so go when that goes.

This only notes whose a DOI is. The view `twins_of_gone` draws the conclusion, so the order in which
records, removals and a portal's answers arrive does not matter.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from scholarcat.ledger.packing import DamagedCopyError, unpack_body
from scholarcat.merge.grouping import owners_of_doi, title_mark
from scholarcat.model.resource import Record, Resource
from scholarcat.sources.source import installed_sources


def note_doi(db: sqlite3.Connection, dataset: Record, id: str) -> None:
    """A portal may cut a private dataset down to its id, and then the earlier values count."""
    source = installed_sources()[dataset.source]
    doi = source.own_doi(dataset)
    if source.portals and (doi or source.is_public(dataset)):
        db.execute(
            "UPDATE marks SET owns_doi = owns_doi AND doi IS ?1, doi = ?1, title = ?2"
            " WHERE source = ?3 AND id = ?4",
            (doi, doi and title_mark(source.portals.title(dataset)), source.name, id),
        )


def find_twins(db: sqlite3.Connection, doi: str | None) -> None:
    """Call this when a record with the DOI has arrived or changed."""
    carriers = db.execute("SELECT title FROM marks WHERE doi = ?", (doi,))
    titles = {title for (title,) in carriers}
    if titles and (works := list(_works(db, doi))):
        owners = owners_of_doi(titles, works)
        db.executemany(
            "UPDATE marks SET owns_doi = ? WHERE doi = ? AND title = ?",
            [(title in owners, doi, title) for title in titles],
        )


def _works(db: sqlite3.Connection, doi: str | None) -> Iterator[Resource]:
    """In the order of a merge."""
    query = """SELECT source, id, body FROM records JOIN versions ON versions.key = current
        WHERE doi = ? ORDER BY id"""
    sources, records = installed_sources(), []
    for name, id, body in db.execute(query, (doi,)):
        if name in sources and not sources[name].portals:
            # The build reports a damaged copy.
            with suppress(DamagedCopyError):
                records.append(Record(name, unpack_body(body, id)))
    for record in sorted(records, key=lambda one: sources[one.source].rank_of(one)):
        if (work := sources[record.source].try_to_map(record)) and not work.orkg:
            yield work
