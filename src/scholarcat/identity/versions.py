"""Which resources are versions of one work: a preprint, a repository's copy, the article."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from scholarcat.identity.inferences import STATED_RULES, Evidence
from scholarcat.identity.joining import (
    Cluster,
    Decisions,
    Doubt,
    Group,
    Joiner,
    Match,
    Pairs,
    neighbours,
)
from scholarcat.identity.rows import CONCEPT, Work, content_words
from scholarcat.values.references import digest

# A score is the share of title words in common, less a part of the share of authors that are not.
_LIKELY = 0.45
_SURE = 0.75
_NEARLY_EQUAL = 0.9
_MARGIN = 0.1
_AUTHORS_WEIGHT = 0.5
_FEWEST_AUTHORS_SHARED = 0.5
_OTHER_LEAD_SHARE = 0.8
_FEWEST_TITLE_WORDS = 4
_YEARS_TO_PUBLISH = range(-1, 6)
_RAREST_WORDS = 4
_REACH = 4

_DRAFTS = ("preprint", "copy")
_FORMS = ("published", "other", "data", "copy", "preprint")
_NOTICE = re.compile(
    r"(?:(?:authors?|publishers?|editorial|invited|peer)(?: s)? )?"
    r"(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction|expression of concern|rejoinder|re"
    r"|reply|in reply|comments?|commentary|(?:correction|response)(?! of)|letter|editorial"
    r"|decision letter|review(?:er)? (?:for|report)|supplement(?:ary|al)?|discussion)\b"
    r"|.*\b(?:errat(?:um|a)|corrigendum|reply|rejoinder|comments? on|authors? response)\b"
)
_STATUS = re.compile(
    r"^(?:retracted(?: article)?|withdrawn) | preprint$| version \d+ peer review.*"
)
_NUMERALS = {
    numeral: str(number)
    for numerals in ("i ii iii iv v vi vii viii ix x", "one two three four five six seven eight")
    for number, numeral in enumerate(numerals.split(), 1)
}
_PART = re.compile(r"\b(?:part|paper|vol|volume|chapter|teil|partie) (\d+|[a-d])\b")
# As `_title` cuts them. One of these in only one title makes it a paper about the other.
_GENRES = frozenset({"protoco", "reply", "rejoind", "comment", "erratum"})
_ORDINAL_OR_YEAR = re.compile(r"\d|(?:19|20)\d\d")


class _Title(NamedTuple):
    letters: str
    words: frozenset[str]
    numbers: frozenset[str]
    is_notice: bool
    """An erratum, a comment or a reply, which repeats the title of another work."""
    parts: list[str]


def version_blocks(work: Work) -> set[str]:
    """Keys of which two versions have at least one in common."""
    blocks = {*work.ids, *(target for _relation, target in work.versions)}
    if work.form in (*_DRAFTS, "published"):
        blocks.update(work.authors[:2], work.authors[-1:])
    return blocks


def may_have_versions(work: Work) -> bool:
    """A block without such a work has no match."""
    return work.form in _DRAFTS or bool(work.versions)


def version_matches(block: str, works: Iterable[Work]) -> Iterator[Match]:
    """The matches among the works that have this key among their `version_blocks`."""
    ordered = sorted(works, key=lambda work: (block not in work.ids, work.titles, work.ids))
    if block in ordered[0].authors:
        found = (_inferred(one, other) for one, other in _alike(ordered))
    else:
        found = (_stated(ordered[0], other, block) for other in ordered[1:])
    return filter(None, found)


def find_versions(
    matches: Iterable[Match], works: Mapping[str, Work], same: Pairs = (), different: Pairs = ()
) -> Decisions:
    """Group works by the matches of all blocks. Only those matched or in `same` are looked up."""
    distinct = set(matches)
    same = [pair for pair in same if all(reference in works for reference in pair)]
    named = {*chain(*same), *(one for match in distinct for one in (match.one, match.other))}
    clusters: dict[str, Cluster[str]] = {}
    precedence: dict[str, tuple[object, ...]] = {}
    for reference in named:
        work = works[reference]
        is_published = work.form == "published"
        clusters[reference] = Cluster([reference], set(), {"published"} if is_published else set())
        precedence[reference] = (_FORMS.index(work.form), *_oldest_first(work))
    joiner = Joiner(clusters, str.__eq__, same, different)
    stated = {match for match in distinct if match.rule in STATED_RULES and not match.doubt}
    joiner.accept(stated)
    joiner.infer(_with_runners_up_doubted(distinct, stated), _MARGIN)
    return joiner.decisions(precedence.__getitem__)


def work_references(
    groups: Iterable[Group], works: Mapping[str, Work]
) -> Iterator[tuple[Group, list[str]]]:
    """What each group's work is called, and then what else it may have been called.

    A concept DOI names it, or else the earliest version, so that a later one changes nothing.
    """
    taken: set[str] = set()
    for group in groups:
        versions = sorted(map(works.__getitem__, group.members), key=_oldest_first)
        stated = [target for one in versions for link, target in one.versions if link == CONCEPT]
        own = [f"/versions/{digest(one.reference)}" for one in versions]
        # The curator may have split what one concept DOI ties together.
        free = [one for one in dict.fromkeys(stated + own) if one not in taken]
        free = free or [f"/versions/{digest(*group.members)}"]
        taken.add(free[0])
        yield group, free


def _oldest_first(work: Work) -> tuple[str, str]:
    return work.date or "undated", work.reference


def _with_runners_up_doubted(matches: set[Match], stated: set[Match]) -> Iterator[Match]:
    """Beside an article's own preprint, one that is merely like it is that of a sister paper."""
    best: dict[str, float] = defaultdict(float)
    for match in matches:
        for reference in match.one, match.other:
            best[reference] = max(best[reference], match.score)
    for match in matches - stated:
        is_behind = match.score < max(best[match.one], best[match.other]) - _MARGIN
        yield replace(match, doubt=match.doubt or "rival") if is_behind else match


def _stated(one: Work, other: Work, target: str) -> Match | None:
    """One names the other as a version, or both name a work that we do not hold."""
    links = {link for link in one.versions + other.versions if link[1] == target}
    first, second = sorted((one.reference, other.reference))
    if (CONCEPT, target) in links:
        return Match(first, second, "concept-doi", 1.0)
    if not links or _are_other_works(one, other):
        return None
    # A dataset's next version, like a book's, is often next year's edition.
    has_editions = {one.form, other.form} <= {"data", "other"} or "data" in (one.form, other.form)
    is_identical = all(relation == "identical" for relation, _target in links)
    is_sure = (is_identical or not has_editions) and _is_notice(one) == _is_notice(other)
    doubt: Doubt | None = None if is_sure else "weak-evidence"
    evidence = tuple(Evidence("relation", link) for link in sorted(links))
    return Match(first, second, "stated-relation", 1.0, evidence, doubt)


def _alike(works: list[Work]) -> Iterator[tuple[Work, Work]]:
    """Pairs with a draft in them that share one of their rarest title words, or the title."""
    if not any(work.form in _DRAFTS for work in works):
        return
    words = [{word for title in work.titles for word in _title(title).words} for work in works]
    having: dict[str, list[int]] = defaultdict(list)
    for place, own in enumerate(words):
        for word in own:
            having[word].append(place)
    rare: dict[str, list[int]] = defaultdict(list)
    for place, own in enumerate(words):
        ranked = sorted((len(having[word]), word) for word in own if len(having[word]) > 1)
        for _count, word in ranked[:_RAREST_WORDS]:
            rare[word].append(place)
    lists = (*rare.values(), list(range(len(works))))
    for first, second in {pair for places in lists for pair in neighbours(places, _REACH)}:
        if works[first].form in _DRAFTS or works[second].form in _DRAFTS:
            yield works[first], works[second]


def _inferred(one: Work, other: Work) -> Match | None:
    draft, later = sorted((one, other), key=lambda w: (w.form == "published", w.date, w.ids))
    if not (draft.titles and later.titles) or _are_other_works(draft, later):
        return None
    if _is_notice(draft) != _is_notice(later):
        return None
    if _title(draft.titles[0]).parts != _title(later.titles[0]).parts:
        return None
    authors = _shared_authors(draft, later)
    if authors < _FEWEST_AUTHORS_SHARED:
        return None
    likeness, ours, theirs = max(
        (_likeness(_title(ours), _title(theirs)), ours, theirs)
        for ours, theirs in product(draft.titles, later.titles)
    )
    score = round(likeness - _AUTHORS_WEIGHT * (1 - authors), 3)
    if score < _LIKELY or _are_editions(_title(ours), _title(theirs)):
        return None
    is_sure = (
        score >= (_SURE if later.form == "published" else _NEARLY_EQUAL)
        and _is_in_time(draft, later)
        and _is_telling(_title(ours), _title(theirs), len(draft.authors))
    )
    evidence = (
        Evidence("title", (ours, theirs)),
        Evidence("authors", tuple(sorted({*draft.authors} & {*later.authors}))),
        Evidence("dates", (draft.date, later.date)),
    )
    first, second = sorted((one.reference, other.reference))
    doubt: Doubt | None = None if is_sure else "weak-evidence"
    return Match(first, second, "title-and-authors", score, evidence, doubt)


@lru_cache(maxsize=16384)
def _title(folded: str) -> _Title:
    printed = _STATUS.sub("", folded).replace("_", " ").split()
    text = " ".join(_NUMERALS.get(word, word) for word in printed)
    # The start of a word stands for all its forms.
    words = frozenset(word.removesuffix("s")[:7] for word in content_words(text))
    numbers = frozenset(word for word in text.split() if word.isdigit())
    return _Title(
        text.replace(" ", ""), words, numbers, bool(_NOTICE.match(text)), _PART.findall(text)
    )


def _likeness(one: _Title, other: _Title) -> float:
    if one.letters == other.letters:
        return 1.0
    shared = len(one.words & other.words)
    fewer, more = sorted((len(one.words), len(other.words)))
    # Editors add and drop subtitles, so the shorter title counts for as much as the longer.
    return (shared / fewer + shared / more) / 2 if shared else 0.0


def _shared_authors(one: Work, other: Work) -> float:
    ours, theirs = set(one.authors), set(other.authors)
    shared = len(ours & theirs)
    share = (shared / len(ours) + shared / len(theirs)) / 2
    has_same_lead = bool({*one.authors[0].split()[:1]} & {*other.authors[0].split()[:1]})
    return share if has_same_lead else share * _OTHER_LEAD_SHARE


def _are_editions(one: _Title, other: _Title) -> bool:
    """Whether they differ in their numbers and in little else: 2019 and 2020, I and II."""
    ours, theirs = one.numbers - other.numbers, other.numbers - one.numbers
    differing = (one.words ^ other.words) - ours - theirs
    return bool(ours and theirs) and len(differing) <= 2


def _is_telling(one: _Title, other: _Title, authors: int) -> bool:
    """Whether the likeness can be trusted. Sister papers exchange a word: in men, in women."""
    ours, theirs = one.words - other.words, other.words - one.words
    fewest = _FEWEST_TITLE_WORDS - (authors > 1)
    if one.letters == other.letters:
        return len(one.words) >= fewest
    if len(one.words & other.words) < fewest:
        return False
    differing = ours | theirs
    if differing & _GENRES or (differing and all(map(str.isdigit, differing))):
        return False
    if all(any(map(_ORDINAL_OR_YEAR.fullmatch, words)) for words in (ours, theirs)):
        return False
    is_exchange = 1 <= len(ours) <= 2 and 1 <= len(theirs) <= 2
    is_respelt = Indel.normalized_similarity("".join(sorted(ours)), "".join(sorted(theirs))) >= 0.7
    return not is_exchange or is_respelt


def _is_in_time(draft: Work, later: Work) -> bool:
    if not (draft.date[:4].isdigit() and later.date[:4].isdigit()):
        return False
    years = int(later.date[:4]) - int(draft.date[:4])
    # A repository may take its copy at any later time.
    return years in _YEARS_TO_PUBLISH or (draft.form == "copy" and years < 0)


def _is_notice(work: Work) -> bool:
    return any(_title(title).is_notice for title in work.titles[:1])


def _are_other_works(one: Work, other: Work) -> bool:
    return bool({*one.others} & {*other.ids} or {*other.others} & {*one.ids})
