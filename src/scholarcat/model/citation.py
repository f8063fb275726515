"""Knowing a work that has no identifier by its citation: title, first author and year."""

import re
import unicodedata

from rapidfuzz.distance import OSA

from scholarcat.model.resource import Resource
from scholarcat.values.references import digest, fold
from scholarcat.values.text.plain import full_title
from scholarcat.values.text.tex import readable

CITED = "/work/"
"""How the reference of such a work starts."""
LISTED_IN, FORMERLY = "scholarcat-file", "scholarcat-formerly"
"""What we add to a list's entry: its file's name, and its references before slips were mended."""

_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})
# Lists and registries disagree on these kinds for one and the same work.
_ALIKE = {
    **dict.fromkeys(
        "JournalArticle ReviewArticle Editorial Letter Comment Abstract".split(), "in a journal"
    ),
    **dict.fromkeys(
        "BookChapter ConferencePaper ExpressionCollection ReferenceEntry".split(), "in a book"
    ),
    **dict.fromkeys("Book ReferenceBook ConferenceProceedings".split(), "book"),
    **dict.fromkeys(("Expression", "Article"), ""),
}
# A text can be at many addresses. Of these kinds, each address is another work.
_KNOWN_BY_ADDRESS = frozenset({"Expression", "DataFile", "WebContent", "ComputerProgram"})
_RECURRING = _KNOWN_BY_ADDRESS | {"Presentation"}
# "Editorial" and "Book review" are the titles of many works.
_TELLING_WORDS = 3
# What tells the parts of a series apart: digits, Roman numerals and single letters.
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+|\w)\b")
_LETTERS_OF_A_SLIP = 2


def is_only_cited(resource: Resource) -> bool:
    return resource.ids[0].startswith(CITED)


def cited_reference(resource: Resource) -> str:
    """It depends only on what every format keeps, and not on case, accents or punctuation."""
    return _reference(*citation_of(resource))


def citation_of(resource: Resource) -> tuple[str, str, str]:
    return _words(_title(resource)), _first_name(resource), (resource.issued or "")[:4]


def possible_references(work: Resource) -> set[str]:
    """What a citation of the work may come to: without its subtitle too, or by its issue's year."""
    titles = {_title(work), *(title.value for title in work.titles)}
    years = {(work.issued or "")[:4], (work.cover_date or work.issued or "")[:4]}
    name = _first_name(work)
    cited = (_reference(_words(title), name, year) for title in titles for year in years)
    return {*work.ids, *cited}


def _reference(title: str, name: str, year: str) -> str:
    """It spells nothing out, since it outlasts a correction of the title, and even a purge."""
    return CITED + digest(title.replace(" ", ""), name, year)


def _title(resource: Resource) -> str:
    return full_title(resource.titles[0].value, resource.subtitle) if resource.titles else ""


def _words(text: str) -> str:
    return fold(unicodedata.normalize("NFKC", readable(text)))


def _first_name(resource: Resource) -> str:
    """The last word of the first author's family name: formats differ in all the rest."""
    authors = [one for one in resource.contributions if one.role == "author"]
    for first in (authors or resource.contributions)[:1]:
        words = fold(first.agent.family or first.printed_name or first.agent.name).split()
        return next((word for word in reversed(words) if word not in _SUFFIXES), "")
    return ""


def particulars(resource: Resource) -> tuple[str, ...]:
    """What tells apart works of one title, author and year, such as a talk that was given twice."""
    kind, day = resource.kind or "", resource.issued or ""
    return (
        _ALIKE.get(kind, kind),
        fold(resource.volume or ""),
        fold(resource.issue or ""),
        fold(resource.first_page or ""),
        # What appears in a journal or book has several dates.
        day if len(day) >= 10 and not resource.volume and kind not in _ALIKE else "",
        _address(resource) if kind in _KNOWN_BY_ADDRESS else "",
        _signs(resource) if kind in _KNOWN_BY_ADDRESS else "",
    )


def _signs(resource: Resource) -> str:
    """In the name of a dataset or program these are no punctuation: C is not C++."""
    return "".join(re.findall("[*+#]", readable(_title(resource)))) or "none"


def _address(resource: Resource) -> str:
    address = next(iter(resource.landing_pages), "").partition("://")[2]
    return address.removeprefix("www.").rstrip("/")


def places(resource: Resource) -> list[str]:
    """The names of where it appeared."""
    containers = (resource.book, resource.venue, resource.event)
    return [_words(one.name) for one in containers if one and one.name]


def could_be_one(one: Resource, other: Resource) -> bool:
    """Whether two records with the same citation state nothing that tells them apart."""
    return not any(_conflicts(one, other))


def _conflicts(one: Resource, other: Resource) -> list[bool]:
    """For each particular, the kind first, and then for the place."""
    pairs = zip(particulars(one), particulars(other), strict=True)
    is_elsewhere = bool(places(one) and places(other)) and not _share_a_place(one, other)
    return [*(bool(a and b and a != b) for a, b in pairs), is_elsewhere]


def corrects(new: Resource, old: Resource) -> bool:
    """Whether a later entry of the same citation is the earlier one, filled in or with a slip less.

    What is given twice, such as a talk, may well differ from its twin in just one respect.
    """
    is_other_kind, *conflicts = _conflicts(new, old)
    details = zip(*((*particulars(one), places(one)) for one in (new, old)), strict=True)
    if is_other_kind or any(before and not now for now, before in details):
        return False
    can_recur = new.kind in _RECURRING or len(_title(new).split()) < _TELLING_WORDS
    return sum(conflicts) <= (0 if can_recur else 1)


def mends(new: Resource, old: Resource) -> bool:
    """Whether two entries differ only by a slip in the title, the first author or the year."""
    (title, name, year), (old_title, old_name, old_year) = citation_of(new), citation_of(old)
    if len(title.split()) < _TELLING_WORDS or not could_be_one(new, old):
        return False
    if year != old_year:
        is_near = not (year and old_year) or abs(int(year) - int(old_year)) == 1
        return (title, name) == (old_title, old_name) and is_near and new.kind not in _RECURRING
    slips = OSA.distance(f"{title} {name}", f"{old_title} {old_name}")
    return slips <= _LETTERS_OF_A_SLIP and (
        _NUMBERING.findall(title) == _NUMBERING.findall(old_title)
    )


def plainly_is(cited: Resource, work: Resource) -> bool:
    if not set(cited.ids).isdisjoint(work.ids):
        return True
    is_telling = len(_title(cited).split()) >= _TELLING_WORDS or _share_a_place(cited, work)
    return (
        bool(cited.contributions and cited.issued and is_telling)
        and cited.ids[0] in possible_references(work)
        and could_be_one(cited, work)
    )


def _share_a_place(one: Resource, other: Resource) -> bool:
    return any(_shortens(a, b) or _shortens(b, a) for a in places(one) for b in places(other))


def _shortens(short: str, name: str) -> bool:
    """As `j lake stud` does `journal of lake studies`."""
    words = iter(name.split())
    return all(any(word.startswith(start) for word in words) for start in short.split())
