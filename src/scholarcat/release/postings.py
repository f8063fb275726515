"""Reading a release's search index: which works have a word, or a value of a facet.

Works have small numbers, and a set of them is an array of flags. Each value of a facet has the
list of its works. For counting, a facet's lists are turned around once, and kept in memory.
"""

import json
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from scholarcat.base.databases import read_database
from scholarcat.release import format_1
from scholarcat.release.contents import DamagedReleaseError
from scholarcat.release.files import SEARCH_INDEX
from scholarcat.release.selection import BY_LEADING_VERSION, FACETS, Count
from scholarcat.release.terms import OF_FACET, OF_KEY, of_facet, of_key
from scholarcat.release.views import Card
from scholarcat.release.words import slips, words_of

Flags: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[np.integer[Any]]

_EACH = "(SELECT value FROM json_each(?))"
_MATCHES = "FROM text WHERE text MATCH '{title names keywords abstract}: (' || ? || ')'"
_RANK = "bm25(text, 8, 4, 3, 1)"


class Reading(NamedTuple):
    """How the lists of a facet are to be taken."""

    facet: str
    with_narrower: bool
    all_versions: bool


class _Works(NamedTuple):
    newest: Numbers
    """All of them, in order. The other arrays are by a work's number."""
    age: Numbers
    """Its place in that order."""
    leader: Numbers
    title_length: Numbers
    is_version: Flags
    is_counted: Flags


class _Column(NamedTuple):
    """The values of each work, one work after the other, as places in `terms`."""

    values: Numbers
    lengths: Numbers
    ends: Numbers
    terms: Numbers

    def of(self, flags: Flags) -> Numbers:
        works = np.flatnonzero(flags)
        if len(works) > len(flags) // 4:
            return self.values[np.repeat(flags, self.lengths)]
        lengths = self.lengths[works]
        shifts = np.repeat(self.ends[works] - np.cumsum(lengths), lengths)
        places: Numbers = shifts + np.arange(len(shifts))
        return self.values[places]


class Postings:
    """For any thread, and with nothing to close."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / SEARCH_INDEX
        self._thread = threading.local()
        self._columns: dict[Reading, _Column] = {}
        self._turning = threading.Lock()
        is_earlier = format_1.is_format_1(folder)
        self._earlier = format_1.Search(self._path) if is_earlier else None
        self._id = "number(rowid)" if is_earlier else "rowid"
        self.facets: Collection[str] = format_1.FACETS if is_earlier else FACETS

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        if not hasattr(self._thread, "db"):
            self._thread.db = self._earlier.db if self._earlier else read_database(self._path)
        try:
            return list(self._thread.db.execute(query, parameters))
        except sqlite3.DatabaseError as error:
            raise DamagedReleaseError(error) from None

    def _numbers(self, column: str, rest: str, *parameters: object) -> Numbers:
        """In no order. One text is several times as fast as a row for each."""
        text = self._rows(f"SELECT group_concat({column}, ' ') {rest}", *parameters)[0][0]
        return np.fromstring(text or "", np.int64, sep=" ")

    # Works

    @cached_property
    def works(self) -> _Works:
        query = "SELECT id, leader, title_length FROM work ORDER BY date DESC, iri"
        newest, leaders, lengths = np.array(self._rows(query), np.int32).reshape(-1, 3).T
        age, leader, title_length = np.zeros((3, newest.max(initial=0) + 1), np.int32)
        age[newest], leader[newest], title_length[newest] = range(len(newest)), leaders, lengths
        is_version, is_counted = np.zeros((2, len(age)), np.bool_)
        is_version[newest] = is_counted[leaders] = True
        return _Works(newest.copy(), age, leader, title_length, is_version, is_counted)

    def flags(self, numbers: Numbers) -> Flags:
        flags = np.zeros_like(self.works.is_version)
        flags[numbers] = True
        return flags

    def numbered(self, iris: Iterable[str]) -> dict[str, int]:
        query = f"SELECT iri, id FROM work WHERE iri IN {_EACH}"
        return dict(self._rows(query, json.dumps(list(iris))))

    def iris(self, numbers: Numbers) -> list[str]:
        return [iri for (iri,) in self._in_order("iri", "work", numbers)]

    def cards(self, numbers: Numbers) -> list[Card] | None:
        """They are stored, as a list's works lie all over the graph. Format 1 has none."""
        if self._earlier:
            return None
        stored = self._in_order("packed", "card", numbers)
        inflated = (zlib.decompress(one, -zlib.MAX_WBITS) for (one,) in stored)
        return [msgspec.msgpack.decode(one, type=Card) for one in inflated]

    def _in_order(self, columns: str, table: str, ids: Numbers) -> list[Any]:
        query = f"SELECT {columns} FROM json_each(?) AS j JOIN {table} AS t ON t.id = j.value"
        return self._rows(f"{query} ORDER BY j.key", json.dumps(ids.tolist()))

    # Facets

    def label(self, facet: str, key: str) -> str:
        """Empty if no work has the value."""
        query = f"SELECT label FROM term WHERE {OF_KEY} ORDER BY value"
        return next((label for (label,) in self._rows(query, *of_key(facet, key))), "")

    def keys_named(self, facet: str, label: str) -> list[str]:
        query = f"SELECT key FROM term WHERE {OF_FACET} AND label = ?4 COLLATE NOCASE"
        return sorted(key for (key,) in self._rows(query, *of_facet(facet), label))

    def labels_like(self, facet: str, text: str) -> list[str]:
        """The nearest first, whatever the order, case and accents of their words."""
        query = f"SELECT label FROM term WHERE {OF_FACET} ORDER BY length(works) DESC, key"
        labels = list(dict.fromkeys(label for (label,) in self._rows(query, *of_facet(facet))))
        plain = [" ".join(words_of(label)) for label in labels]
        typed = " ".join(words_of(text[:200]))
        near = process.extract(typed, plain, scorer=fuzz.token_set_ratio, score_cutoff=80)
        return [labels[place] for _, _, place in near]

    def having(self, reading: Reading, key: str) -> Numbers:
        """Some may come twice."""
        if self._earlier and reading.facet == "node":
            return self._numbers(self._id, "FROM text WHERE text MATCH ?", format_1.token(key))
        rows = self._rows(f"SELECT works FROM term WHERE {OF_KEY}", *of_key(reading.facet, key))
        return self._read(reading, [works for (works,) in rows])[0]

    def between(self, reading: Reading, first: str, last: str) -> Numbers:
        query = f"SELECT works FROM term WHERE {OF_FACET} AND key BETWEEN ?4 AND ?5"
        rows = self._rows(query, *of_facet(reading.facet), first, last)
        return self._read(reading, [works for (works,) in rows])[0]

    def lacking(self, reading: Reading) -> Flags:
        return np.logical_not(self._column(reading).lengths)

    def counts(self, reading: Reading, flags: Flags, limit: int | None) -> list[Count]:
        """The commonest first, and equally common ones by their keys."""
        column = self._column(reading)
        counts = np.bincount(column.of(flags))
        places = np.flatnonzero(counts > 0)
        if limit and len(places) > limit:
            places = places[counts[places] >= np.sort(counts[places])[-limit]]
        places = places[np.argsort(-counts[places], kind="stable")][:limit]
        named = self._in_order("coalesce(t.value, t.key), label", "term", column.terms[places])
        numbers = counts[places].tolist()
        return [Count(value, label, n) for (value, label), n in zip(named, numbers, strict=True)]

    def _read(self, reading: Reading, lists: list[bytes]) -> tuple[Numbers, Numbers]:
        """Each work, and the list that it is in. An odd entry is there through a narrower value."""
        entries = np.frombuffer(b"".join(lists), "<u4")
        places = np.repeat(np.arange(len(lists)), [len(one) // 4 for one in lists])
        if not reading.with_narrower:
            entries, places = entries[entries % 2 == 0], places[entries % 2 == 0]
        if reading.all_versions or reading.facet in BY_LEADING_VERSION:
            return entries // 2, places
        return self.works.leader[entries // 2], places

    def _column(self, reading: Reading) -> _Column:
        if reading not in self._columns:
            with self._turning:
                self._columns[reading] = self._columns.get(reading) or self._turned(reading)
        return self._columns[reading]

    def _turned(self, reading: Reading) -> _Column:
        query = f"SELECT id, key, works FROM term WHERE {OF_FACET} ORDER BY key, value"
        rows = self._rows(query, *of_facet(reading.facet))
        # Terms with one key mean the same, and the first stands for all.
        is_first = np.array([not n or rows[n][1] != rows[n - 1][1] for n in range(len(rows))], bool)
        works, places = self._read(reading, [row[2] for row in rows])
        pairs = np.sort(works.astype(np.int64) << 32 | (np.cumsum(is_first) - 1)[places])
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        lengths = np.bincount(pairs >> 32, minlength=len(self.works.age))
        terms = np.array([row[0] for row in rows], np.int64)[is_first]
        return _Column(pairs.astype(np.int32), lengths, np.cumsum(lengths), terms)

    # Words

    def matching(self, expression: str) -> Numbers:
        return self._numbers(self._id, _MATCHES, expression)

    def count_matching(self, expression: str, most: int) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 {_MATCHES} LIMIT ?)"
        return int(self._rows(query, expression, most)[0][0])

    def ranked(self, expression: str, among: Numbers | None = None) -> Numbers:
        """By BM25, and the newest first where that is equal."""
        query = f"SELECT {self._id}, {_RANK} {_MATCHES}"
        if among is None:
            rows = self._rows(query, expression)
        else:
            wanted = json.dumps(among.tolist())
            rows = self._rows(f"{query} AND +{self._id} IN {_EACH}", expression, wanted)
        numbers, scores = np.array(rows).reshape(-1, 2).T
        numbers = numbers.astype(np.int64)
        return np.asarray(numbers[np.lexsort((self.works.age[numbers], scores))])

    def nearest_word(self, word: str) -> str:
        """Of titles, names and keywords: the one with the fewest slips, and then the commonest."""
        query = f"SELECT word, works FROM word WHERE word BETWEEN ? AND ? OR word IN {_EACH}"
        start = word[:2]
        works = dict(self._rows(query, start, f"{start}\U0010ffff", json.dumps(list(slips(word)))))
        most = 1 if len(word) < 7 else 2
        near = process.extract_iter(word, list(works), scorer=OSA.distance, score_cutoff=most)
        return min(((slip, -works[one], one) for one, slip, _ in near), default=(0, 0, word))[2]
