"""Making the search index, afresh or by patching the previous one."""

import shutil
import sqlite3
import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from scholarcat.base.databases import create_database
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.release.contents import Contents
from scholarcat.release.files import SEARCH_INDEX
from scholarcat.release.selection import FACETS
from scholarcat.release.terms import ADD_TERM, OF_FACET, OF_KEY, Term, key_of, of_facet, of_key
from scholarcat.release.views import Views
from scholarcat.release.words import is_suggestible, words_of
from scholarcat.release.write.search_entries import RESTS_ON, Entries, Entry

_COLUMNS = "title, names, keywords, abstract"
_SCHEMA = f"""
    -- `leader` is the id of the version that it is counted as, which may be its own.
    CREATE TABLE work (
        id INTEGER PRIMARY KEY, iri TEXT UNIQUE, date TEXT, genre TEXT, counted_as TEXT,
        title_length INTEGER, checksum INTEGER, leader INTEGER
    );
    CREATE TABLE card (id INTEGER PRIMARY KEY, packed BLOB);
    CREATE TABLE link (id INTEGER, iri TEXT, PRIMARY KEY (id, iri)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE text USING fts5 ({_COLUMNS}, content = '', tokenize = 'porter ascii');
    -- Unstemmed, for suggestions.
    CREATE TABLE word (word TEXT PRIMARY KEY, works INTEGER) WITHOUT ROWID;
    -- `value` is null where it is the key. `works` has four bytes for each: twice its id, plus
    -- one if it has the value only through a narrower one.
    CREATE TABLE term (
        id INTEGER PRIMARY KEY, facet TEXT, key TEXT, value TEXT, label TEXT, works BLOB
    );
"""
_TEXTS_WITH_DATA = """
    SELECT DISTINCT iif(own.genre = 'Text', own.id, other.id),
        iif('Software' IN (own.genre, other.genre), 'software', 'data')
    FROM link JOIN work AS own USING (id) JOIN work AS other ON other.iri = link.iri
    WHERE (own.genre = 'Text') != (other.genre = 'Text')
    UNION SELECT id, 'data' FROM link WHERE iri = ''
"""
_ENTRY = struct.Struct("<I")
_NO_WORKERS = Workers(1)


class _Batch(NamedTuple):
    """The rows of some works."""

    works: list[tuple[object, ...]]
    cards: list[tuple[int, bytes]]
    texts: list[tuple[int, str, str, str, str]]
    links: list[tuple[int, str]]
    lists: dict[Term, bytearray]
    words: Counter[str]


def build_search_index(
    contents: Contents, previous: Contents | None, institution: Collection[str], workers: Workers
) -> None:
    """Index a release whose graph can be read. `institution` has the IRIs of ours."""
    contents.set_note("institution", " ".join(institution))
    contents.db.commit()
    if not (previous and _update_index(contents, previous)):
        write_index(contents, workers)


def write_index(contents: Contents, workers: Workers = _NO_WORKERS) -> None:
    (contents.path / SEARCH_INDEX).unlink(missing_ok=True)
    with _writing(contents, _SCHEMA) as db:
        _add(db, contents, contents.member_iris(), workers)
        db.execute("INSERT INTO text (text) VALUES ('optimize')")
        db.commit()
        db.execute("VACUUM")


def index_findings(contents: Contents, findings: Iterable[tuple[str, str, str]]) -> None:
    """Let works be selected by their findings: each is a value, its label, and the work's IRI."""
    with _writing(contents) as db:
        ids = dict(db.execute("SELECT iri, id FROM work"))
        found = ((ids[iri], value, label) for value, label, iri in findings if iri in ids)
        _replace_facet(db, "finding", found)


@contextmanager
def _writing(contents: Contents, schema: str = "") -> Iterator[sqlite3.Connection]:
    with closing(create_database(contents.path / SEARCH_INDEX, schema)) as db:
        yield db
        db.commit()


def _entries(contents: Contents) -> Entries:
    return Entries(Views(contents), contents.note("institution").split())


def _update_index(contents: Contents, previous: Contents) -> bool:
    """False if too much differs, or if other code made the entries that would be taken out."""
    changes, earlier = contents.few_changes_since(previous), _entries(previous)
    if changes is None or not earlier.has_same_institution(_entries(contents)):
        return False
    shutil.copyfile(previous.path / SEARCH_INDEX, contents.path / SEARCH_INDEX)
    changed = [one.iri for one in changes]
    with _writing(contents) as db:
        ids = sorted({id for iri in changed for id in _resting_on(db, iri, earlier.views)})
        query = "SELECT id, iri, checksum FROM work WHERE id = ?"
        stale = [db.execute(query, (id,)).fetchone() for id in ids]
        for rows in batches(stale, lambda _: 0):
            works = earlier.views.works(iri for _, iri, _ in rows)
            entries = {id: earlier.of(work) for (id, _, _), work in zip(rows, works, strict=True)}
            if any(_checksum(entries[id]) != checksum for id, _, checksum in rows):
                return False
            _remove(db, entries)
        members = contents.members_among({*changed, *(iri for _, iri, _ in stale)})
        _add(db, contents, (one.iri for one in members), _NO_WORKERS)
    return True


def _resting_on(db: sqlite3.Connection, iri: str, views: Views) -> Iterator[int]:
    """The work itself, and those that the node went into."""
    yield from (id for (id,) in db.execute("SELECT id FROM work WHERE iri = ?", (iri,)))
    label = views.node(iri).label
    for facet in *FACETS, RESTS_ON:
        query = f"SELECT works FROM term WHERE {OF_KEY} AND coalesce(value, key) = ?5"
        for (works,) in db.execute(query, (*of_key(facet, key_of(facet, iri, label)), iri)):
            yield from (entry // 2 for (entry,) in _ENTRY.iter_unpack(works))


def _checksum(entry: Entry) -> int:
    return zlib.crc32(msgspec.msgpack.encode((entry.texts, [one[:3] for one in entry.terms])))


def _add(db: sqlite3.Connection, contents: Contents, iris: Iterable[str], workers: Workers) -> None:
    """The ids of removed works are used again, since readers have arrays as long as the highest."""
    taken = {id for (id,) in db.execute("SELECT id FROM work")}
    works = zip((id for id in count() if id not in taken), iris)  # noqa: B905
    for batch in workers.map(partial(_batch, contents.path), batches(works, lambda _: 0)):
        db.executemany("INSERT INTO work VALUES (?, ?, ?, ?, ?, ?, ?, ?1)", batch.works)
        db.executemany("INSERT INTO card VALUES (?, ?)", batch.cards)
        db.executemany(f"INSERT INTO text (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)", batch.texts)
        db.executemany("INSERT OR IGNORE INTO link VALUES (?, ?)", batch.links)
        _change_lists(db, batch.lists)
        _count_words(db, batch.words.items())
    # What depends on two works is settled once both are there.
    db.execute(
        "UPDATE work SET leader = coalesce("
        "(SELECT id FROM work AS other WHERE other.iri = work.counted_as), id)"
    )
    _replace_facet(db, "has", ((id, value, "") for id, value in db.execute(_TEXTS_WITH_DATA)))


def _batch(release: Path, works: list[tuple[int, str]]) -> _Batch:
    entries = _entries(Contents(release))
    batch = _Batch([], [], [], [], defaultdict(bytearray), Counter())
    for (id, iri), work in zip(works, entries.views.works(iri for _, iri in works), strict=True):
        entry = entries.of(work)
        length, checksum = len(work.title.split()), _checksum(entry)
        batch.works.append((id, iri, work.date, work.genre, work.counted_as, length, checksum))
        card = zlib.compress(msgspec.msgpack.encode(work.card), wbits=-zlib.MAX_WBITS)
        batch.cards.append((id, card))
        batch.texts.append((id, *entry.texts))
        batch.links.extend((id, link) for link in entry.links)
        batch.words.update(_words(entry))
        for term, is_indirect in entry.terms.items():
            batch.lists[term] += _ENTRY.pack(2 * id + is_indirect)
    return batch


def _remove(db: sqlite3.Connection, entries: Mapping[int, Entry]) -> None:
    for id, entry in entries.items():
        # The index keeps no text, so it must be told exactly what to forget.
        forget = f"INSERT INTO text (text, rowid, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?)"
        db.execute(forget, (id, *entry.texts))
        for table in "work", "card", "link":
            db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
        _count_words(db, ((word, -1) for word in _words(entry)))
    db.execute("DELETE FROM word WHERE works = 0")
    _change_lists(db, {term: b"" for one in entries.values() for term in one.terms}, entries)


def _words(entry: Entry) -> set[str]:
    return set(filter(is_suggestible, set(words_of(" ".join(entry.texts[:3])))))


def _count_words(db: sqlite3.Connection, changes: Iterable[tuple[str, int]]) -> None:
    query = "INSERT INTO word VALUES (?, ?) ON CONFLICT DO UPDATE SET works = works + ?2"
    db.executemany(query, sorted(changes))


def _change_lists(
    db: sqlite3.Connection, added: Mapping[Term, bytes | bytearray], removed: Collection[int] = ()
) -> None:
    for (facet, key, value, label), more in added.items():
        names = *of_key(facet, key), None if value == key else value
        query = f"SELECT id, works FROM term WHERE {OF_KEY} AND value IS ?5"
        id, works = db.execute(query, names).fetchone() or (None, b"")
        if removed:
            kept = (one for (one,) in _ENTRY.iter_unpack(works) if one // 2 not in removed)
            works = b"".join(map(_ENTRY.pack, kept))
        if id is None:
            db.execute(ADD_TERM, (*names, label, more))
        elif works := works + more:
            db.execute("UPDATE term SET label = ?, works = ? WHERE id = ?", (label, works, id))
        else:
            db.execute("DELETE FROM term WHERE id = ?", (id,))


def _replace_facet(
    db: sqlite3.Connection, facet: str, values: Iterable[tuple[int, str, str]]
) -> None:
    lists: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
    for id, value, label in values:
        lists[value, label] += _ENTRY.pack(2 * id)
    db.execute(f"DELETE FROM term WHERE {OF_FACET}", of_facet(facet))
    _change_lists(db, {Term.of(facet, *named): works for named, works in lists.items()})
