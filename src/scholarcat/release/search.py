"""The works of a selection in one release: how many, how many of each kind, and which."""

import copy
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError
from scholarcat.release.files import UnindexedError
from scholarcat.release.lookup import main_node
from scholarcat.release.postings import Flags, Numbers, Postings, Reading
from scholarcat.release.selection import (
    FACETS,
    NONE,
    ROLES,
    Count,
    Selection,
    year_range,
)
from scholarcat.release.terms import key_of
from scholarcat.release.views import Card, Work
from scholarcat.release.words import (
    MOST_WORDS,
    expression,
    how_well_cited,
    is_suggestible,
    may_be_citation,
    words_of,
)
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import clean_issn, doi_iri, identifier_iri
from scholarcat.values.languages import find_country
from scholarcat.values.licences import find_licence
from scholarcat.values.pasted_dois import pasted_doi
from scholarcat.values.urls import is_iri

if TYPE_CHECKING:
    from scholarcat.release.reader import Release

_NO_WORKS: Numbers = np.zeros(0, np.int64)
_WORKS_PER_BATCH = 500
# A citation's work is looked for among the best matches of its rarest words.
_RARE_WORDS, _COMMON, _CANDIDATES = 16, 1000, 40
_LISTING = ("person", "unit", *ROLES, "venue", "topic", "licence", "node")
"""The facets that a node can be a value of, the most telling first."""


class Chosen(NamedTuple):
    facet: str
    value: str
    label: str
    is_known: bool


class Selected:
    """For any thread. It keeps its release from being pruned."""

    def __init__(self, release: "Release", selection: Selection) -> None:
        self._release, self.selection = release, selection
        self._index: Postings = release.postings
        self._expression = expression(selection.words)
        self._hits = self._cited = _NO_WORKS
        self._named: dict[tuple[str, str], list[str]] = {}
        if selection.words:
            self._match(selection.words)
        self._flags = self._filtered()

    def _filtered(self) -> Flags:
        works = self._index.works
        flags = works.is_version if self.selection.all_versions else works.is_counted
        if self.selection.words:
            flags = self._index.flags(self._counted(np.concatenate([self._cited, self._hits])))
        for facet, values in self.selection.filters:
            flags = flags & self._passing(facet, values)
        return flags

    def refiltered(self, selection: Selection) -> Self:
        """For a selection with the same words, which are not matched again."""
        if selection == self.selection:
            return self
        other = copy.copy(self)
        other.selection = selection
        other._flags = other._filtered()
        return other

    # Counts

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self._flags))

    def counts(self, facet: str, limit: int | None = None) -> list[Count]:
        """How many works each value would narrow it to, the most first."""
        counts = self._index.counts(self._reading(facet), self._flags, limit)
        if facet == "ours" and facet in self._index.facets and (rest := self.count_of(facet, "no")):
            counts.append(Count("no", FACETS[facet].labels["no"], rest))
        return sorted(counts, key=lambda one: -one.works)[:limit]

    def count_of(self, facet: str, *values: str | int) -> int:
        return self.narrowed(facet, *values).count

    def narrowed(self, facet: str, *values: str | int) -> Self:
        narrowed = copy.copy(self)
        narrowed.selection = self.selection.narrowed(facet, *values)
        checked = Selection().narrowed(facet, *values).values(facet)
        narrowed._flags = self._flags & self._passing(facet, checked)
        return narrowed

    # Works

    def page(self, offset: int, limit: int) -> list[str]:
        """Their IRIs: the best first if there are words, and else the newest."""
        return self._index.iris(self._first(offset + limit)[offset:])

    def cards(self, offset: int, limit: int) -> list[Card]:
        return self._cards(self._first(offset + limit)[offset:])

    def iris(self) -> Iterator[str]:
        """All of them, in the order of the pages."""
        numbers = self._first(self.count)
        for start in range(0, len(numbers), _WORKS_PER_BATCH):
            yield from self._index.iris(numbers[start : start + _WORKS_PER_BATCH])

    def newest(self, limit: int) -> list[str]:
        """By date, whatever the words."""
        return self._index.iris(self._by_date(self._flags)[:limit])

    def works(self) -> Iterator[Work]:
        return self._release.views.works(self.iris())

    def _cards(self, numbers: Numbers) -> list[Card]:
        if (stored := self._index.cards(numbers)) is not None:
            return stored
        return [work.card for work in self._release.views.works(self._index.iris(numbers))]

    def _first(self, most: int) -> Numbers:
        left, found = self._flags.copy(), _NO_WORKS
        for versions in self._groups(left):
            works = self._counted(versions)
            works = works[left[works]]
            found = np.concatenate([found, works[np.sort(np.unique(works, return_index=True)[1])]])
            left[works] = False
            if len(found) >= min(most, self.count):
                return found[:most]
        return np.concatenate([found, self._by_date(left)])[:most]

    def _by_date(self, flags: Flags) -> Numbers:
        works = self._index.works
        return works.newest[np.sort(works.age[flags])]

    def _groups(self, left: Flags) -> Iterator[Numbers]:
        """The works that the text cites, those with all its words in the title, and the others."""
        yield self._cited
        if self._expression and len(self._hits):
            works, titled = self._index.works, self._index.matching(f"title: ({self._expression})")
            # The shorter the title, the more of it has been asked for.
            order = works.title_length[titled].astype(np.int64) << 32 | works.age[titled]
            yield works.newest[np.sort(order).astype(np.int32)]
            yield self._index.ranked(self._expression, self._hits[left[self._counted(self._hits)]])

    def _counted(self, versions: Numbers) -> Numbers:
        return versions if self.selection.all_versions else self._index.works.leader[versions]

    # Words

    def _match(self, text: str) -> None:
        if iri := identified(self._release, text):
            listed = [self._having(one, iri) for one in _LISTING if one in self._index.facets]
            itself = np.array([*self._index.numbered([iri]).values()], np.int64)
            self._hits = itself if len(itself) else np.concatenate(listed)
            self._expression = ""
        elif self._expression:
            self._hits = self._index.matching(self._expression)
            self._cited = self._cited_in(text) if may_be_citation(text) else _NO_WORKS

    def _cited_in(self, text: str) -> Numbers:
        """A citation also has words that the work lacks, such as its pages or a short title."""
        typed = set(words_of(text))
        tried = [f'"{word}"' for word in sorted(typed) if word[2:] or not word.isascii()]
        uses = sorted((self._index.count_matching(one, _COMMON), one) for one in tried)
        known = [(count, one) for count, one in uses if count][:_RARE_WORDS]
        rare = [one for count, one in known if count < _COMMON]
        if not known:
            return _NO_WORKS
        asked = " OR ".join(rare) or " AND ".join(one for _, one in known)
        candidates = self._index.ranked(asked)[:_CANDIDATES]
        scores = np.array([how_well_cited(card, typed) for card in self._cards(candidates)], int)
        return candidates[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]

    def suggestion(self) -> str:
        """Its words with the unknown ones mended, if those find something and these do not."""
        typed = [] if self.count else self.selection.words.split()
        mended = [*map(self._mended, typed[:MOST_WORDS]), *typed[MOST_WORDS:]]
        other = self.selection.changed(words=" ".join(mended))
        return other.words if mended != typed and Selected(self._release, other).count else ""

    def _mended(self, typed: str) -> str:
        words = words_of(typed)[:MOST_WORDS]
        if not any(map(is_suggestible, words)) or self._index.count_matching(expression(typed), 1):
            return typed
        mended = [
            self._index.nearest_word(word)
            if is_suggestible(word) and not self._index.count_matching(f'"{word}"', 1)
            else word
            for word in words
        ]
        return typed if mended == words else "-".join(mended)

    # Filters

    def _reading(self, facet: str) -> Reading:
        with_narrower = self.selection.suborganisations or facet not in ROLES
        return Reading(facet, with_narrower, self.selection.all_versions)

    def _having(self, facet: str, value: str) -> Numbers:
        lists = [self._index.having(self._reading(facet), key) for key in self._keys(facet, value)]
        return np.concatenate([_NO_WORKS, *lists])

    def _passing(self, facet: str, values: Collection[str]) -> Flags:
        index, reading = self._index, self._reading(facet)
        if facet not in index.facets:
            raise UnindexedError(
                f"release {self._release.name} is too old to be filtered by {facet}; "
                "run `scholarcat build`"
            )
        flags = index.flags(_NO_WORKS)
        for value in values:
            if value == NONE or (facet, value) == ("ours", "no"):
                flags |= index.lacking(reading)
            elif facet == "year":
                flags[index.between(reading, *(f"{year:04}" for year in year_range(value)))] = True
            else:
                flags[self._having(facet, value)] = True
        return flags

    def _keys(self, facet: str, value: str) -> list[str]:
        """What a value means: itself, the node that it identifies, or all that have it as name."""
        if FACETS[facet].labels or facet == "year":
            return [value]
        for iri in _meanings(self._release, facet, value):
            label = self._release.views.node(iri).label if facet == "topic" else ""
            if self._index.label(facet, key := key_of(facet, iri, label)):
                return [key]
        if (facet, value) not in self._named and "://" not in value:
            # Lists write a person as "Berg, Ada".
            family, _, given = value.partition(",")
            names = [value, f"{given.strip()} {family}"] if facet == "person" and given else [value]
            self._named[facet, value] = [k for n in names for k in self._index.keys_named(facet, n)]
        return self._named.get((facet, value)) or [value]

    def under(self, iri: str) -> dict[str, Selection]:
        """By facet, the selections that list a node's works."""
        if "person" not in self._index.facets:
            return {"node": Selection.of(node=iri)} if self.count_of("node", iri) else {}
        node = self._release.views.node(iri)
        name = node.label if "skos:Concept" in node.classes else ""
        facets = [one for one in _LISTING if self._index.label(one, key_of(one, iri, name))]
        # A preprint server may have nothing but versions that count as their articles.
        return {
            one: Selection(all_versions=not self.count_of(one, iri)).narrowed(one, iri)
            for one in facets
        }

    @property
    def chosen(self) -> list[Chosen]:
        """The values of the filters, in words."""
        return [self._chosen(one.facet, v) for one in self.selection.filters for v in one.values]

    def _chosen(self, facet: str, value: str) -> Chosen:
        if value == NONE:
            return Chosen(facet, value, "None stated", True)
        if facet == "year":
            first, dash, last = value.partition("-")
            ends = f"{first}–{last}" if first and last else f"Since {first}" if first else ""
            return Chosen(facet, value, (ends or f"Until {last}") if dash else first, True)
        nodes = map(self._release.views.node, _meanings(self._release, facet, value))
        keys = self._keys(facet, value)
        label = (
            FACETS[facet].labels.get(value)
            or self._index.label(facet, keys[0])
            or next(filter(None, (node.label for node in nodes)), "")
        )
        label += f" (all {len(keys)} of that name)" if keys[1:] else ""
        return Chosen(facet, value, label or value, bool(label))

    @property
    def wording(self) -> str:
        """Such as "Ours · 2024 · Funder: Wellcome Trust"."""
        labels = {one[:2]: one.label for one in self.chosen}
        parts = [f"“{self.selection.words}”"] if self.selection.words else []
        for facet, values in self.selection.filters:
            is_plain = facet in _TELLING and NONE not in values
            either = " or ".join(labels[facet, value] for value in values)
            parts.append(either if is_plain else f"{FACETS[facet].heading}: {either}")
        parts += [] if self.selection.suborganisations else ["without sub-organisations"]
        parts += ["each version"] if self.selection.all_versions and parts else []
        return " · ".join(parts) or ("All versions" if self.selection.all_versions else "All works")

    def check(self) -> None:
        """Refuse a value that names nothing in the catalogue, as it is likely to be mistyped."""
        for one in self.chosen:
            if not one.is_known:
                common = Selected(self._release, Selection()).counts(one.facet, 5)
                hint = f"; the commonest are {', '.join(repr(c.label) for c in common)}"
                if near := self._index.labels_like(one.facet, one.value):
                    hint = f"; did you mean {' or '.join(map(repr, near))}?"
                raise InputError(
                    f"the catalogue has no {one.facet} {one.value!r}{hint if common else ''}"
                )


_TELLING = ("ours", "unit", "year", "type", "genre", "organisation", "person", "venue", "node")
"""The facets whose labels need no heading."""


def identified(release: "Release", text: str) -> str | None:
    """The node whose identifier was pasted, if the graph has it."""
    iris = [*filter(None, [identifier_iri(text)]), *map(doi_iri, pasted_doi(text))]
    return next(filter(release.describes, (_main(release, iri) for iri in iris)), None)


def _meanings(release: "Release", facet: str, value: str) -> Iterator[str]:
    yield value
    if facet == "country" and (code := find_country(value)):
        yield code
    if facet == "licence" and (licence := find_licence(value)):
        yield licence.iri
    if iri := identifier_iri(value) or (is_iri(value) and value):
        yield _main(release, iri)
    with suppress(BadValueError):
        yield _main(release, f"{release.manifest.base_iri}venue/issn/{clean_issn(value)}")


def _main(release: "Release", iri: str) -> str:
    """What an alias, or an IRI of an earlier release, stands for."""
    if release.describes(iri):
        return iri
    if (retired := release.retired(iri)) and retired.successor:
        return retired.successor
    return main_node(release.store, NamedNode(iri)).value
