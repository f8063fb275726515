"""Opening the SQLite files that a run writes once and then only reads."""

import sqlite3
from pathlib import Path


def create_database(path: Path, schema: str) -> sqlite3.Connection:
    """A database that is of no use after a crash, and so need not survive one."""
    connection = sqlite3.connect(path)
    connection.executescript(f"""
        PRAGMA journal_mode = OFF;
        PRAGMA synchronous = OFF;
        PRAGMA cache_size = -32000;
        {schema}
    """)
    return connection


def read_database(path: Path) -> sqlite3.Connection:
    """Open a database that nobody writes to any more."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
