"""Asking a release's search index. The work for one question is bounded, whatever its matches."""

import json
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from scholarcat.base.databases import read_database
from scholarcat.base.errors import ScholarcatError
from scholarcat.release.reader import Release
from scholarcat.release.views import Card

SEARCH_INDEX = "search.sqlite"
IDS_PER_MONTH = 2**46
IDS_PER_YEAR = 13 * IDS_PER_MONTH
LAST_YEAR = 9999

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

_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
# These letters have a stroke or lack a dot, which Unicode does not count as an accent.
_PLAIN_LETTERS = dict(zip("øłđħıðæœþ", [*"oldhid", "ae", "oe", "th"], strict=True))
_STROKED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
# Thai, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_FOREIGN_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")

MOST_RANKED = 500
"""Of more matches, the newest are ranked, and facets are counted on a sample."""
MOST_WORDS = 32
MOST_VALUES = 20
"""Of one facet."""

_WORD = re.compile(r"[^\W_]+")
_WEIGHTS = "8, 4, 3, 1, 0"


class UnindexedError(ScholarcatError):
    """The release has the graph, but not what pages need."""


class Count(NamedTuple):
    value: str
    label: str
    works: int


class Found(NamedTuple):
    total: int
    iris: list[str]
    facets: dict[str, list[Count]]
    """The most frequent values first."""
    is_estimate: bool = False
    """Whether the facets were counted on a sample."""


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


def packed(card: Card) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(card), wbits=-zlib.MAX_WBITS)


def _phrases(text: str) -> str:
    """Each run of letters is quoted, so nothing that is typed can be FTS5's syntax."""
    phrases, room = [], MOST_WORDS
    for typed in dict.fromkeys(text.split()):
        if words := _WORD.findall(searchable(typed))[:room]:
            phrases.append(f'"{" ".join(words)}"')
            room -= len(words)
    return " ".join(phrases)


class SearchIndex:
    """Cheap to open, and for one thread."""

    def __init__(self, release: Release) -> None:
        if not (path := release.folder / SEARCH_INDEX).exists():
            raise UnindexedError(
                f"release {release.name} was built without the site; run `scholarcat build --full`"
            )
        self._db = read_database(path)
        self._views = release.views

    def close(self) -> None:
        self._db.close()

    def search(
        self, text: str, filters: Sequence[tuple[str, str]], offset: int, limit: int
    ) -> Found:
        """Works with all the words and all the facet values: the best, or else newest, first."""
        words = _phrases(text)
        required = [f"links:{token(*one)}" for one in filters]
        if text.strip() and not words:
            return Found(0, [], {})
        if not words and not required:
            facets = {facet: self.counts(facet, MOST_VALUES) for facet in FACETS}
            total = sum(one.works for one in facets["access"])
            return Found(total, self.all_works(offset, limit), facets)
        match = " AND ".join([f"-links:({words})", *required] if words else required)
        total = self._total(match)
        if not words:
            ids = self._newest(match, offset, limit)
        else:
            in_title = " AND ".join([f"title:({words})", *required])
            ids = self._ranked(match, in_title, total, offset, limit)
        return Found(total, self._iris(ids), self._facets(match, total), total > MOST_RANKED)

    def cards(self, iris: list[str]) -> list[Card]:
        """They are stored, as a list's works lie all over the graph. Format 1 has none."""
        if not self._db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'card'").fetchone():
            return [self._views.work(iri).card for iri in iris]
        query = "SELECT packed FROM work JOIN card USING (id) WHERE iri = ?"
        stored = (self._db.execute(query, (iri,)).fetchone()[0] for iri in iris)
        inflated = (zlib.decompress(one, -zlib.MAX_WBITS) for one in stored)
        return [msgspec.msgpack.decode(one, type=Card) for one in inflated]

    def all_works(self, offset: int, limit: int) -> list[str]:
        query = "SELECT iri FROM work ORDER BY id LIMIT ? OFFSET ?"
        return [iri for (iri,) in self._db.execute(query, (limit, offset))]

    def counts(self, facet: str, limit: int = -1) -> list[Count]:
        query = "SELECT value, label, works FROM term WHERE facet = ? ORDER BY works DESC, value"
        return list(map(Count._make, self._db.execute(f"{query} LIMIT ?", (facet, limit))))

    def label(self, facet: str, value: str) -> str:
        query = "SELECT label FROM term WHERE token = ?"
        return str((self._db.execute(query, (token(facet, value),)).fetchone() or [value])[0])

    def works_of(self, node: str, offset: int, limit: int) -> list[str]:
        """The works of a person, organisation, venue, topic or the like, the newest first."""
        return self._iris(self._newest(f"links:{token(NODE, node)}", offset, limit))

    def years_of(self, node: str) -> dict[int, int]:
        """How many of these are from each year. Those without a date are from the year 0."""
        query = "SELECT ? - rowid / ?, count(*) FROM text WHERE text MATCH ? GROUP BY 1"
        match = f"links:{token(NODE, node)}"
        return dict(self._db.execute(query, (LAST_YEAR, IDS_PER_YEAR, match)))

    def _total(self, match: str) -> int:
        query = "SELECT count(*) FROM text WHERE text MATCH ?"
        return int(self._db.execute(query, (match,)).fetchone()[0])

    def _newest(self, match: str, offset: int, limit: int) -> list[int]:
        query = "SELECT rowid FROM text WHERE text MATCH ? ORDER BY rowid LIMIT ? OFFSET ?"
        return [id for (id,) in self._db.execute(query, (match, limit, offset))]

    def _ranked(self, match: str, in_title: str, total: int, offset: int, limit: int) -> list[int]:
        """Works with all the words in their title come first, and the unranked come last."""
        end = min(offset + limit, total)
        ids = dict.fromkeys(self._best(in_title))
        if len(ids) < end:
            ids |= dict.fromkeys(self._best(match))
        if len(ids) < end:
            ids |= dict.fromkeys(self._newest(match, 0, end + len(ids)))
        return list(ids)[offset:end]

    def _best(self, match: str) -> list[int]:
        query = f"SELECT bm25(text, {_WEIGHTS}), rowid FROM text WHERE text MATCH ? ORDER BY rowid"
        return [id for _, id in sorted(self._db.execute(f"{query} LIMIT ?", (match, MOST_RANKED)))]

    def _iris(self, ids: list[int]) -> list[str]:
        query = "SELECT iri FROM json_each(?) AS wanted JOIN work ON work.id = value ORDER BY key"
        return [iri for (iri,) in self._db.execute(query, (json.dumps(ids),))]

    def _facets(self, match: str, total: int) -> dict[str, list[Count]]:
        # The low bits of an id are a hash, so this is an even sample.
        size, terms = self._db.execute(
            "SELECT count(*), group_concat(terms, ' ') FROM work WHERE id IN "
            "(SELECT rowid FROM text WHERE text MATCH ? AND rowid % 65536 * ? < ?)",
            (match, total, 65536 * MOST_RANKED),
        ).fetchone()
        uses = Counter((terms or "").split())
        facets = defaultdict(list)
        for word, facet, value, label in self._db.execute(
            "SELECT token, facet, term.value, label FROM json_each(?) AS wanted "
            "JOIN term ON token = wanted.value ORDER BY key",
            (json.dumps(_worth_showing(uses)),),
        ):
            facets[facet].append(Count(value, label, round(uses[word] * total / size)))
        return {facet: facets[facet] for facet in FACETS if facet in facets}


def _worth_showing(uses: Counter[str]) -> list[str]:
    """The most used tokens of each facet. A token starts with two letters of its facet."""
    by_facet = defaultdict(list)
    for word, _ in uses.most_common():
        by_facet[word[:2]].append(word)
    return [word for words in by_facet.values() for word in words[:MOST_VALUES]]
