"""Reading a release of format 1 as it stands, by presenting its tables as today's.

It has the tables of the index in four files, its dashboard in a fifth, and its mapped records
uncompressed. It also has plain downloads, and a download that is on disk is never inflated.
Its search index has fewer facets, as tokens among the words, and orders works by month.
No build reuses its work, since that was done by other code.
"""

import sqlite3
import struct
from collections import defaultdict
from hashlib import blake2b
from pathlib import Path

from scholarcat.base.databases import immutable, read_database
from scholarcat.release.terms import ADD_TERM, key_of, of_key
from scholarcat.values.tables import dcmi_type

_CONTENTS = "contents.sqlite"
FACETS = ("year", "type", "genre", "access", "source", "licence", "organisation", "topic", "node")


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


def token(iri: str) -> str:
    """The word by which the search index finds the works of a node."""
    return f"links:no{blake2b(iri.encode(errors='replace'), digest_size=7).hexdigest()}0"


class Search:
    """The search index, with today's tables in memory before its own. Threads share it."""

    def __init__(self, path: Path) -> None:
        self.db = db = read_database(path)
        numbers: dict[int, int] = {}
        lists: dict[str, bytearray] = defaultdict(bytearray)
        for id, tokens in db.execute("SELECT id, terms FROM work ORDER BY id"):
            numbers[id] = len(numbers)
            for one in tokens.split():
                lists[one] += struct.pack("<I", 2 * numbers[id])
        terms = []
        for one, facet, value, label, _ in db.execute("SELECT * FROM term"):
            terms.append((*of_key(facet, key_of(facet, value, label)), value, label, lists[one]))
            if facet == "type":
                genre = dcmi_type(value)
                terms.append((*of_key("genre", genre), genre, genre, lists[one]))
        db.create_function("number", 1, numbers.__getitem__)
        db.executescript("""
            PRAGMA temp_store = MEMORY;
            CREATE TEMP TABLE work (id INTEGER PRIMARY KEY, iri UNIQUE, date, leader, title_length);
            INSERT INTO work SELECT number(id), iri, -id, number(id), 0 FROM main.work;
            CREATE TEMP TABLE term (id INTEGER PRIMARY KEY, facet, key, value, label, works);
            CREATE TEMP TABLE word (word, works);
        """)
        db.executemany(ADD_TERM, terms)
