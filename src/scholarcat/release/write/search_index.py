"""Making the search index, afresh or from the previous one: each work's words and facets."""

import re
import shutil
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from scholarcat.base.databases import create_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.release.contents import Contents
from scholarcat.release.search import (
    IDS_PER_MONTH,
    IDS_PER_YEAR,
    LAST_YEAR,
    NODE,
    SEARCH_INDEX,
    packed,
    searchable,
    token,
)
from scholarcat.release.views import Node, Views, Work
from scholarcat.values.references import digest
from scholarcat.values.text.formulas import SUBSCRIPTS, SUPERSCRIPTS
from scholarcat.values.text.tex import readable

_ACCESS = {"open": "Open", "restricted": "Restricted", "closed": "Closed", "unknown": "Not stated"}
_NAMES = ("foaf:name", "dct:title", "skos:altLabel")
_SCHEME = re.compile(r"^https?://(www\.)?")
_OTHER_LINKS = (
    "dct:publisher",
    "frbr:partOf",
    "dct:isPartOf",
    "bibo:presentedAt",
    "frapo:hasFundingAgency",
    "frapo:isFundedBy",
)
_SCRIPT = re.compile(f"[{SUBSCRIPTS}{SUPERSCRIPTS}]")
_SUPERSCRIPT = re.compile(f"[{SUPERSCRIPTS}]+")
_MULTIPLIER = re.compile(rf"[)\]][{SUBSCRIPTS}]+")


class Term(NamedTuple):
    facet: str
    value: str
    label: str


class Entry(NamedTuple):
    texts: tuple[str, ...]
    """For the columns of the table `text`."""
    terms: list[Term]


def _entry(work: Work, views: Views) -> Entry:
    node, people = work.node, [one for role in work.roles.values() for one in role]
    agents = views.linked(node, "dct:creator", "dct:contributor")
    organisations, licences = _organisations(work, agents), _licences(work, views)
    # A work can be part of another, which is found under its own name.
    others = [one for one in views.linked(node, *_OTHER_LINKS) if one and not one.is_work]
    named = (*agents, *organisations, *others)
    names = [name for one in named for name in one.values(*_NAMES)]
    # A person who asked not to be listed has no node, and is not found by name.
    names += (one.name for one in people if one.node.iri)
    names += work.container.title, work.series.title
    terms = [
        *dict.fromkeys(_plain_terms(work, views)),
        *(Term("licence", one.iri, one.label or _SCHEME.sub("", one.iri)) for one in licences),
        *(Term("organisation", one.iri, one.label) for one in organisations),
        *(Term("topic", one.iri, one.label or one.iri) for one in work.topics),
    ]
    # All that it is listed under, and all whose names went into it.
    nodes = [
        *dict.fromkeys(one.iri for one in (*named, *licences, *views.with_broader(work.topics))),
        *node.values("dct:isPartOf", "frapo:isFundedBy"),
    ]
    texts = (
        _text(node.values("dct:title", "fabio:hasSubtitle", "dct:alternative")),
        _text(filter(None, names)),
        _text([*work.keywords, *(one.label for one in work.topics)]),
        _text(node.values("dct:description")),
        " ".join([_tokens(terms), *(token(NODE, iri) for iri in nodes)]),
    )
    return Entry(texts, terms)


def _tokens(terms: list[Term]) -> str:
    return " ".join(token(term.facet, term.value) for term in terms)


def _text(parts: Iterable[str]) -> str:
    text = " ".join(dict.fromkeys(parts))
    return searchable(" ".join([text, *_other_spellings(text)]))


def _other_spellings(text: str) -> Iterator[str]:
    """Formulas as people type them: "CeCl6" for "[…]₂CeCl₆¹", and "15N" for "$^{15}$N"."""
    if (shown := readable(text)) != text:
        deposited = set(text.split())
        yield from (word for word in shown.split() if word not in deposited)
    if _SCRIPT.search(shown):
        for word in dict.fromkeys(filter(_SCRIPT.search, shown.split())):
            apart = _SUPERSCRIPT.sub(r" \g<0> ", word)
            spellings = (apart, _MULTIPLIER.sub(r"\g<0> ", apart))
            yield from dict.fromkeys(one for one in spellings if one != word)


def _licences(work: Work, views: Views) -> list[Node]:
    """Some portals state a dataset's licence on each file only. A paper's files are copies."""
    iris = work.node.values("dct:license")
    if not iris and work.genre != "Text":
        iris = [iri for file in work.files for iri in file.node.values("dct:license")]
    return views.nodes(iris)


def _organisations(work: Work, agents: list[Node]) -> list[Node]:
    """Where the work was made. A dataset's publisher is such a place, and a journal's is not."""
    found = [*work.affiliations.values(), *(o for o in agents if "foaf:Organization" in o.classes)]
    if work.genre != "Text" and work.publisher.iri:
        found.append(work.publisher)
    return list({one.iri: one for one in found}.values())


def _plain_terms(work: Work, views: Views) -> Iterator[Term]:
    yield Term("type", work.kind, work.type)
    yield Term("access", work.access, _ACCESS[work.access])
    if year := work.date[:4]:
        yield Term("year", year, year)
    for record in views.source_records(work.node):
        source = views.first(record, "prov:wasAttributedTo")
        yield Term("source", source.iri.rpartition("/")[2], source.label)


_COLUMNS = "title, names, keywords, abstract, links"
_SCHEMA = f"""
    -- `terms` has the tokens of its facets, and `links` has those and the tokens of its nodes.
    CREATE TABLE work (id INTEGER PRIMARY KEY, iri TEXT UNIQUE, terms TEXT, checksum INTEGER);
    CREATE TABLE card (id INTEGER PRIMARY KEY, packed BLOB);
    CREATE VIRTUAL TABLE text USING fts5 ({_COLUMNS}, content = '', tokenize = 'porter ascii');
    CREATE TABLE term (
        token TEXT PRIMARY KEY, facet TEXT, value TEXT, label TEXT, works INTEGER
    ) WITHOUT ROWID;
    CREATE INDEX term_by_use ON term (facet, works DESC);
"""
# Beyond this share of changed units, indexing everything is the faster way.
_MOST_CHANGED = 0.2
_WORKS_PER_BATCH = 2000


def build_search_index(contents: Contents, previous: Contents | None) -> None:
    """Index a release whose graph can be read."""
    try:
        changes = contents.few_changes_since(previous, _MOST_CHANGED) if previous else None
        if not (
            previous
            and changes is not None
            and _update_index(contents, previous, [one.iri for one in changes])
        ):
            write_index(contents)
    except sqlite3.OperationalError as error:
        message = f"cannot write the search index ({error}); check the free space"
        raise ScholarcatError(message) from None


def write_index(contents: Contents) -> None:
    views, path = Views(contents), contents.folder / SEARCH_INDEX
    path.unlink(missing_ok=True)
    with closing(create_database(path, _SCHEMA)) as db:
        # Works are read in the order of the graph, but FTS5 writes a segment whenever an id is
        # lower than the one before.
        db.execute(f"CREATE TEMP TABLE queue ({_COLUMNS})")
        _add(db, views, contents.member_iris(), "queue")
        db.execute(
            f"INSERT INTO text (rowid, {_COLUMNS}) SELECT rowid, * FROM queue ORDER BY rowid"
        )
        db.execute("INSERT INTO text (text) VALUES ('optimize')")
        db.commit()
        db.execute("VACUUM")


def _update_index(contents: Contents, previous: Contents, changed: Collection[str]) -> bool:
    """False if the earlier entries cannot be taken out, as other code has made them."""
    shutil.copyfile(previous.folder / SEARCH_INDEX, contents.folder / SEARCH_INDEX)
    earlier = Views(previous)
    with closing(create_database(contents.folder / SEARCH_INDEX, "")) as db:
        stale = sorted({row for iri in changed for row in _works_resting_on(db, iri)})
        for id, iri, terms, checksum in stale:
            # The index keeps no text, so it must be told exactly what to forget.
            texts = _entry(earlier.work(iri), earlier).texts
            if _checksum(texts) != checksum:
                return False
            forget = f"INSERT INTO text (text, rowid, {_COLUMNS}) VALUES ('delete', ?,?,?,?,?,?)"
            db.execute(forget, (id, *texts))
            db.execute("DELETE FROM work WHERE id = ?", (id,))
            db.execute("DELETE FROM card WHERE id = ?", (id,))
            db.executemany("UPDATE term SET works = works - 1 WHERE token = ?", zip(terms.split()))
        views, members = Views(contents), contents.members_among({*changed, *(r[1] for r in stale)})
        iris = sorted((one.iri for one in members), key=lambda iri: _id(views.node(iri)))
        _add(db, views, iris, "text")
        db.execute("DELETE FROM term WHERE works = 0")
        db.commit()
    return True


def _works_resting_on(db: sqlite3.Connection, iri: str) -> Iterable[tuple[int, str, str, int]]:
    return db.execute(
        "SELECT * FROM work WHERE iri = ? OR id IN (SELECT rowid FROM text WHERE text MATCH ?)",
        (iri, f"links:{token(NODE, iri)}"),
    )


def _checksum(texts: tuple[str, ...]) -> int:
    return zlib.crc32("\0".join(texts).encode())


def _id(work: Node) -> int:
    """Ids put the newest month first, and do not depend on the order in which works arrive."""
    year, month = int(work.date[:4] or 0), int(work.date[5:7] or 0)
    spread = int(digest(work.iri), 16) % IDS_PER_MONTH
    return (LAST_YEAR - year) * IDS_PER_YEAR + (12 - month) * IDS_PER_MONTH + spread


def _add(db: sqlite3.Connection, views: Views, iris: Iterable[str], table: str) -> None:
    """The texts go into `table`."""
    works = map(views.work, iris)
    while uses := Counter(
        term
        for work in islice(works, _WORKS_PER_BATCH)
        for term in _add_work(db, views, work, table)
    ):
        db.executemany(
            "INSERT INTO term VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET label = excluded.label, works = works + excluded.works",
            ((token(term.facet, term.value), *term, count) for term, count in uses.items()),
        )


def _add_work(db: sqlite3.Connection, views: Views, work: Work, table: str) -> list[Term]:
    (texts, terms), id = _entry(work, views), _id(work.node)
    while db.execute("SELECT 1 FROM work WHERE id = ?", (id,)).fetchone():
        id += 1
    row = id, work.iri, _tokens(terms), _checksum(texts)
    db.execute("INSERT INTO work VALUES (?, ?, ?, ?)", row)
    db.execute("INSERT INTO card VALUES (?, ?)", (id, packed(work.card)))
    db.execute(f"INSERT INTO {table} (rowid, {_COLUMNS}) VALUES (?,?,?,?,?,?)", (id, *texts))
    return terms
