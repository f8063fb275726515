"""Reading a release of format 1 as it stands. Nothing else knows how it differs.

It has the tables of the index in four files, its dashboard in a fifth, and its mapped records
uncompressed. It also has plain downloads, and a download that is on disk is never inflated.
No build reuses its work, since that was done by other code.
"""

import sqlite3
from pathlib import Path

from scholarcat.base.databases import immutable, read_database

_CONTENTS = "contents.sqlite"


def is_format_1(folder: Path) -> bool:
    return (folder / _CONTENTS).exists()


def open_index(folder: Path) -> sqlite3.Connection:
    db = read_database(folder / _CONTENTS)
    # SQLite looks for a table among the temporary ones, then in the main file, then in these.
    for name in "nodes", "retired", "attributions":
        db.execute(f"ATTACH ? AS {name}", (immutable(folder / f"{name}.sqlite"),))
    db.create_function("dashboard", 0, (folder / "dashboard.json").read_bytes)
    db.create_function("inflated", 1, lambda mapped: mapped)
    db.executescript("""
        PRAGMA temp_store = MEMORY;
        CREATE TEMP TABLE inferences (id, iri, packed);
        CREATE TEMP TABLE inferred (target, id);
        CREATE TEMP TABLE candidates (packed);
        CREATE TEMP VIEW notes AS
        SELECT * FROM main.notes UNION ALL SELECT 'dashboard', CAST(dashboard() AS TEXT);
    """)
    return db
