"""Opening the SQLite files that a run writes once and then only reads."""

import sqlite3
from pathlib import Path

LARGE_ROWS = "PRAGMA page_size = 65536;"
"""The start of a schema whose rows have kilobytes and are mostly read in order."""


def create_database(path: Path, schema: str) -> sqlite3.Connection:
    """A database that is of no use after a crash, and so need not survive one."""
    connection = sqlite3.connect(path.absolute().as_uri(), uri=True)
    # The cache's size becomes a number of pages at once, so it must follow the schema's page size.
    connection.executescript(f"""
        PRAGMA journal_mode = OFF;
        PRAGMA synchronous = OFF;
        {schema};
        PRAGMA cache_size = -32000;
    """)
    return connection


def read_database(path: Path) -> sqlite3.Connection:
    """Open a database that nobody writes to any more. It closes with its last reference."""
    return sqlite3.connect(immutable(path), uri=True, check_same_thread=False, factory=_Reading)


def immutable(path: Path) -> str:
    """The name under which SQLite takes no lock on a file, and writes nothing beside it."""
    return f"{path.absolute().as_uri()}?immutable=1"


class _Reading(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()
