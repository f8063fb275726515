"""Making the search index, afresh or from the previous one: each work's words and facets."""

import re
import shutil
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scholarcat.base.databases import create_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.release.blocks import (
    Block,
    Blocks,
    access_of,
    containers_of,
    date_of,
    kind_label,
    kind_of,
    licence_label,
    source_records,
)
from scholarcat.release.changes import Change, few_changes
from scholarcat.release.contents import Contents
from scholarcat.values.references import digest
from scholarcat.values.text.formulas import SUBSCRIPTS, SUPERSCRIPTS
from scholarcat.values.text.tex import readable

FACETS = {
    "type": "Type",
    "year": "Year",
    "access": "Open access",
    "source": "Source",
    "licence": "Licence",
    "organisation": "Organisation",
    "topic": "Topic",
}
NODE = "node"
"""Stands for a facet in the token of any node that a work links to."""

ACCESS = {"open": "Open", "restricted": "Restricted", "closed": "Closed", "unknown": "Not stated"}
_OTHER_LINKS = (
    "dct:publisher",
    "frbr:partOf",
    "dct:isPartOf",
    "bibo:presentedAt",
    "frapo:hasFundingAgency",
    "frapo:isFundedBy",
)
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
# These letters have a stroke or lack a dot, which Unicode does not count as an accent.
_PLAIN_LETTERS = dict(zip("øłđħıðæœþ", [*"oldhid", "ae", "oe", "th"], strict=True))
_STROKED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
# Thai, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_FOREIGN_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")
_SCRIPT = re.compile(f"[{SUBSCRIPTS}{SUPERSCRIPTS}]")
_SUPERSCRIPT = re.compile(f"[{SUPERSCRIPTS}]+")
_MULTIPLIER = re.compile(rf"[)\]][{SUBSCRIPTS}]+")


class Term(NamedTuple):
    facet: str
    value: str
    label: str


class Entry(NamedTuple):
    title: str
    names: str
    keywords: str
    abstract: str
    terms: list[Term]
    nodes: list[str]
    """All that it is listed under, and all whose names went into it."""


def searchable(text: str) -> str:
    """Take case and accents off a text. The index splits it further at ASCII punctuation."""
    if text.isascii():
        return text
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _STROKED.sub(lambda letter: _PLAIN_LETTERS[letter[0]], plain)
    return _FOREIGN_PUNCTUATION.sub(" ", _UNSPACED.sub(r" \g<0> ", plain))


@lru_cache(maxsize=16384)
def token(facet: str, value: str) -> str:
    """A word that stands for a value. The final digit keeps the stemmer off it."""
    return f"{facet[:2]}{blake2b(value.encode(errors='replace'), digest_size=7).hexdigest()}0"


def entry_of(work: Block, blocks: Blocks) -> Entry:
    agents = blocks.linked(work, "dct:creator", "dct:contributor")
    roles = list(map(blocks.read, work.values("pro:isDocumentContextFor")))
    organisations = _organisations(work, agents, roles, blocks)
    topics = blocks.linked(work, "dct:subject", "dcat:theme")
    licences = _licences(work, blocks)
    # A work can be part of another, which is found under its own name.
    others = [one for one in blocks.linked(work, *_OTHER_LINKS) if one and not one.is_work]
    named = (*agents, *organisations, *others)
    names = (one.values("foaf:name", "dct:title", "skos:altLabel") for one in named)
    # A person who asked not to be listed holds no role, and is not found by name.
    printed = [role.value("schema:name") for role in roles if role.value("pro:isHeldBy")]
    printed += (one.title for one in containers_of(work, blocks))
    return Entry(
        title=_text(work.values("dct:title", "fabio:hasSubtitle", "dct:alternative")),
        names=_text([*(name for some in names for name in some), *filter(None, printed)]),
        keywords=_text([*work.values("dcat:keyword"), *(one.label for one in topics)]),
        abstract=_text(work.values("dct:description")),
        terms=[
            *dict.fromkeys(_plain_terms(work, blocks)),
            *(Term("licence", one.iri, licence_label(one)) for one in licences),
            *(Term("organisation", one.iri, one.label) for one in organisations),
            *(Term("topic", one.iri, one.label or one.iri) for one in topics),
        ],
        nodes=[
            *dict.fromkeys(one.iri for one in (*named, *licences, *with_broader(topics, blocks))),
            *work.values("dct:isPartOf", "frapo:isFundedBy"),
        ],
    )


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


def _licences(work: Block, blocks: Blocks) -> list[Block]:
    """Some portals state a dataset's licence on each file only. A paper's files are copies."""
    iris = work.values("dct:license")
    if not iris and not work.value("dct:type").endswith("/Text"):
        files = map(blocks.read, work.values("dcat:distribution"))
        iris = [iri for file in files for iri in file.values("dct:license")]
    return list(map(blocks.node, dict.fromkeys(iris)))


def _organisations(
    work: Block, agents: list[Block], roles: list[Block], blocks: Blocks
) -> list[Block]:
    """Where the work was made. A dataset's publisher is such a place, and a journal's is not."""
    iris = [iri for role in roles for iri in role.values("pro:relatesToOrganization")]
    iris += (agent.iri for agent in agents if "foaf:Organization" in agent.classes)
    if not work.value("dct:type").endswith("/Text"):
        iris += work.values("dct:publisher")
    return list(map(blocks.node, dict.fromkeys(iris)))


def _plain_terms(work: Block, blocks: Blocks) -> Iterator[Term]:
    kind, access = kind_of(work), access_of(work, blocks)
    yield Term("type", kind, kind_label(kind))
    yield Term("access", access, ACCESS[access])
    if year := date_of(work)[:4]:
        yield Term("year", year, year)
    for record in source_records(work, blocks):
        source = blocks.first(record, "prov:wasAttributedTo")
        yield Term("source", source.iri.rpartition("/")[2], source.label)


def with_broader(topics: list[Block], blocks: Blocks) -> list[Block]:
    found = {topic.iri: topic for topic in topics}
    for topic in topics:
        while (broader := topic.value("skos:broader")) and broader not in found:
            topic = found[broader] = blocks.node(broader)
    return list(found.values())


SEARCH_INDEX = "search.sqlite"
IDS_PER_MONTH = 2**46
IDS_PER_YEAR = 13 * IDS_PER_MONTH
LAST_YEAR = 9999

_SCHEMA = """
    -- `terms` has the tokens of its facets, and `links` has those and the tokens of its nodes.
    CREATE TABLE work (id INTEGER PRIMARY KEY, iri TEXT UNIQUE, terms TEXT);
    CREATE VIRTUAL TABLE text USING fts5 (
        title, names, keywords, abstract, links, tokenize = 'porter ascii'
    );
    CREATE TABLE term (
        token TEXT PRIMARY KEY, facet TEXT, value TEXT, label TEXT, works INTEGER
    ) WITHOUT ROWID;
    CREATE INDEX term_by_use ON term (facet, works DESC, value);
"""
# Beyond this share of changed units, indexing everything is the faster way.
_MOST_CHANGED = 0.2
_WORKS_PER_BATCH = 2000


def build_search_index(contents: Contents, previous: Contents | None) -> None:
    """Index a release whose node index is complete."""
    try:
        if previous and (changed := _few_changes(previous, contents)) is not None:
            _update_index(contents.folder, previous.folder, [one.iri for one in changed])
        else:
            write_index(contents.folder)
    except sqlite3.OperationalError as error:
        message = f"cannot write the search index ({error}); check the free space"
        raise ScholarcatError(message) from None


def _few_changes(previous: Contents, contents: Contents) -> list[Change] | None:
    if not (previous.folder / SEARCH_INDEX).exists():
        return None
    return few_changes(previous, contents, _MOST_CHANGED)


def write_index(folder: Path) -> None:
    with closing(create_database(folder / SEARCH_INDEX, _SCHEMA)) as db, Blocks(folder) as blocks:
        # FTS5 writes a segment whenever an id is lower than the one before.
        db.execute("CREATE TEMP TABLE queue (id INTEGER, iri TEXT)")
        works = map(blocks.read, blocks.work_iris())
        db.executemany("INSERT INTO queue VALUES (?, ?)", ((_id(one), one.iri) for one in works))
        _add(db, blocks, (iri for (iri,) in db.execute("SELECT iri FROM queue ORDER BY id, iri")))
        db.execute("INSERT INTO text (text) VALUES ('optimize')")
        db.commit()


def _update_index(folder: Path, earlier: Path, changed: Collection[str]) -> None:
    shutil.copyfile(earlier / SEARCH_INDEX, folder / SEARCH_INDEX)
    with closing(create_database(folder / SEARCH_INDEX, "")) as db, Blocks(folder) as blocks:
        stale = {row for iri in changed for row in _works_resting_on(db, iri)}
        for id, _, terms in sorted(stale):
            db.execute("DELETE FROM work WHERE id = ?", (id,))
            db.execute("DELETE FROM text WHERE rowid = ?", (id,))
            db.executemany("UPDATE term SET works = works - 1 WHERE token = ?", zip(terms.split()))
        members = blocks.members_among({*changed, *(iri for _, iri, _ in stale)})
        _add(db, blocks, sorted((one.iri for one in members), key=lambda i: _id(blocks.read(i))))
        db.execute("DELETE FROM term WHERE works = 0")
        db.commit()


def _works_resting_on(db: sqlite3.Connection, iri: str) -> Iterable[tuple[int, str, str]]:
    return db.execute(
        "SELECT * FROM work WHERE iri = ? OR id IN (SELECT rowid FROM text WHERE text MATCH ?)",
        (iri, f"links:{token(NODE, iri)}"),
    )


def _id(work: Block) -> int:
    """Ids put the newest month first, and do not depend on the order in which works arrive."""
    date = date_of(work)
    year, month = int(date[:4] or 0), int(date[5:7] or 0)
    spread = int(digest(work.iri), 16) % IDS_PER_MONTH
    return (LAST_YEAR - year) * IDS_PER_YEAR + (12 - month) * IDS_PER_MONTH + spread


def _add(db: sqlite3.Connection, blocks: Blocks, iris: Iterable[str]) -> None:
    pending = iter(iris)
    while batch := list(islice(pending, _WORKS_PER_BATCH)):
        uses = Counter(term for iri in batch for term in _add_work(db, blocks, blocks.read(iri)))
        db.executemany(
            "INSERT INTO term VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET label = excluded.label, works = works + excluded.works",
            ((token(term.facet, term.value), *term, works) for term, works in uses.items()),
        )


def _add_work(db: sqlite3.Connection, blocks: Blocks, work: Block) -> list[Term]:
    entry, id = entry_of(work, blocks), _id(work)
    terms = " ".join(token(term.facet, term.value) for term in entry.terms)
    while db.execute("SELECT 1 FROM work WHERE id = ?", (id,)).fetchone():
        id += 1
    db.execute("INSERT INTO work VALUES (?, ?, ?)", (id, work.iri, terms))
    links = " ".join([terms, *(token(NODE, iri) for iri in entry.nodes)])
    db.execute(
        "INSERT INTO text (rowid, title, names, keywords, abstract, links) VALUES (?,?,?,?,?,?)",
        (id, entry.title, entry.names, entry.keywords, entry.abstract, links),
    )
    return entry.terms
