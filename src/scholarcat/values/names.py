"""Reading names where a source gives only a text: whose they are, and what their parts are."""

import re
from functools import lru_cache
from typing import NamedTuple

from scholarcat.values.cleaning import is_placeholder
from scholarcat.values.references import fold

_ORGANISATION_WORDS = re.compile(
    r"^the |\b(?:academy|administration|agen(?:cy|ce|zia)|archives?|associat(?:es|ion)|authority"
    r"|bundes(?:a[gmn]|bank|inst|min)\w+|bureau|cent(?:re|rum|ro)|city of|club|co-?operative"
    r"|collaborat(?:ion|ive|ors)|college|commi(?:ssion|ttee)|commun(?:e|ity)|comune"
    r"|consorti(?:um|a)|corporation|department|development|directorate|division|editors|facility"
    r"|faculty|federation|foundation|gemeente|gmbh|government|group|inc|initiative|institu\w+"
    r"|investigators|laborator\w+|lab for|lab of|labs|library|llc|ltd|marketing"
    r"|minist(?:ry|[eè]r[eio])\w*"
    r"|municipality|museum|nationa\w+|network|observatory|office|organi[sz]ation|partnership"
    r"|planning|program(?:me)?|project|provinci[ae]|research|ripartizion[ei]|secretariat|services"
    r"|society|software|stads\w{4,}|stadtverwaltung|statisti\w+|study|survey|task force|team"
    r"|union|unit|universi\w+|world bank)\b"
)
# These are family names too: Randolph E. Bank, Robert Service.
_DOUBTFUL_WORDS = re.compile(
    r"\b(?:amt|bank|board|center|company|council|data|dienst|fund|hospital|panel|police|province"
    r"|school|service|staff|trust)\b"
)
_INITIAL = re.compile(r"(?<![\w.])[^\W\d_](?:\.| |$)")
_PARTICLES = frozenset(
    "al bin da de del della den der di do dos du el la le ten ter van von y".split()
)
_NAME_WORD = re.compile(r"[^\W\d_]+(?:(?:[-‐'’.]|\.-)[^\W\d_]+)*\.?,?")
# Two to four Han or Hangul characters, the last of which does not mean a kind of body.
_EAST_ASIAN_NAME = re.compile(
    r"[一-鿿가-힣]{2,4}(?<![局部院所社会會厅廳庁署省市县縣県府学學司청부시])"
)
_SEPARATORS = re.compile(r" ?; ?|,? (?:and|&) |, ")
_STRONG_SEPARATORS = re.compile(r" ?; ?|,? (?:and|&) |(?<=\b\w\.), ")
_SUFFIX = re.compile(r"(.+?),? ((?i:[js]n?r)\.?|II|III|IV|2nd|3rd)")
# As PubMed writes them: Lund AB.
_INITIALS_LAST = re.compile(r"([^.]*[a-zß-ÿ](?: [JS]r\.)?) ((?:[A-Z]\.?[ -]?){1,3})")
_DEGREE = re.compile(r"(?:Ph\.? ?D|M\.?Sc|B\.?Sc|MPH|Dr|Prof|Eds?\.|et al)\.?")


class NameParts(NamedTuple):
    given: str
    family: str
    suffix: str = ""


@lru_cache(maxsize=4096)
def names_an_organisation(name: str) -> bool:
    """For lists of authors, where a name is a person's unless it shows otherwise."""
    words = name.lower()
    if _ORGANISATION_WORDS.search(words):
        return True
    if not (doubtful := _DOUBTFUL_WORDS.search(words)):
        return False
    is_family_name = doubtful.end() == len(words) or words[doubtful.end()] == ","
    return not (is_family_name and (len(words.split()) <= 2 or _INITIAL.search(words)))


def looks_personal(name: str) -> bool:
    """For portals, where a name is an organisation's unless it is shaped like a person's."""
    if _EAST_ASIAN_NAME.fullmatch(name):
        return True
    words = [word for word in name.split() if word not in _PARTICLES]
    return (
        1 < len(name.split()) <= 6
        and all(_NAME_WORD.fullmatch(word) and not word[0].islower() for word in words)
        and any(len(word.strip(".,")) > 1 and "." not in word for word in words)
        and not any(word.isupper() and word.isalpha() and len(word) > 2 for word in words[:1])
        and not names_an_organisation(name)
        and not (_DOUBTFUL_WORDS.search(name.lower()) and not _INITIAL.search(name))
    )


def split_people(text: str) -> list[str]:
    """Split a list of people. A comma can also stand inside one name: `Lund, Ada`."""
    for separators in (_SEPARATORS, _STRONG_SEPARATORS):
        names = list(filter(None, separators.split(text)))
        if all(map(looks_personal, names)):
            return names
    # Semicolons also part people from others: `Ada Lund; Lakes Survey`.
    names = [name for name in map(str.strip, text.split(";")) if not is_placeholder(name)]
    return names if any(map(looks_personal, names)) else [text]


def split_suffix(name: str) -> tuple[str, str]:
    """`Okonde, Jr.` is the name `Okonde` and the suffix `Jr.`"""
    found = _SUFFIX.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


def split_name(name: str) -> NameParts | None:
    """The parts of a name that shows them, by a comma or by initials at its end.

    `Ada Berg Lund` does not: its family name may be one word or two, and may come first.
    """
    name, suffix = split_suffix(name)
    family, comma, given = (part.strip() for part in name.rpartition(","))
    if not comma:
        if not (found := _INITIALS_LAST.fullmatch(name)):
            return None
        family, inner_suffix = split_suffix(found[1])
        return NameParts(found[2], family, suffix or inner_suffix)
    family, inner_suffix = split_suffix(family)
    # An initial before the comma belongs to a whole name: `Ada B. Lund, Tom Berg`.
    # After particles it is the family name: `Van der A, Ronald`.
    has_initial = _INITIAL.search(family) and family.lower().split()[0] not in _PARTICLES
    is_inverted = "," not in family and not has_initial and not _DEGREE.fullmatch(given)
    return (
        NameParts(given, family, suffix or inner_suffix)
        if family and given and is_inverted
        else None
    )


def split_particles(given: str) -> tuple[str, str]:
    """`Luc de` is the given name `Luc` and a particle, which belongs before the family name."""
    words = given.split()
    end = len(words)
    while end > 1 and words[end - 1] in _PARTICLES:
        end -= 1
    return " ".join(words[:end]), " ".join(words[end:])


def are_strangers(name: str, other: str) -> bool:
    """Whether two names in Latin letters have no word in common, nor the start or end of one."""
    if name == other or name[-4:] == other[-4:]:
        return False
    name, other = fold(name), fold(other)
    words = [word for word in name.split()[:20] if len(word) > 1]
    return (name + other).isascii() and not any(w[:4] in other or w[-4:] in other for w in words)
