"""An organisation's name as a row of words that spelling, case and abbreviation do not change."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# The first word of a row stands for the others: short forms and British spellings.
_SPELLINGS = """
    university univ univeristy univesity unversity universty univerity | eidgenossische eidg
    institute inst | department dept dep dpt | national natl nat | saint st
    center centre ctr cent | laboratory lab labs laboratories | hospital hosp | college coll
    school sch | academy acad | research res | science sci | technology technol | medical med
    engineering eng engn engg | international int intl | organization organisation | mount mt
    program programme | defense defence | pediatric paediatric | orthopedic orthopaedic
    agricultural agr agric | faculty fac | division div | association assoc | government govt
    polytechnic polytech | economics econ | telecommunications telecommun | information inf
    corporation corp | company co | limited ltd | incorporated inc | california calif
"""
# Likewise, for the words that vary when authors translate their institution's name.
_TRANSLATIONS = """
    university universitat universite universita universidad universidade universiteit uni
      universitet universitetet uniwersytet univerzita universitatea universiti universitas
      universitesi
    institute institut instituto istituto instituut instytut institutet
    center centro centrum zentrum | national nacional nazionale nationale | medical medicine
    technology tech technological teknologi | technical technische tecnica
    academy academia akademie | agricultural agriculture | laboratory laboratoire laboratorio
    hospital hopital ospedale krankenhaus ziekenhuis sjukhus sykehus szpital
    polytechnic politecnico politecnica polytechnique polytechnical | federal federale
    department departement departamento dipartimento | faculty faculte facultad faculdade fakultat
    catholic catolica cattolica catholique | autonomous autonoma | economics economic
"""
_LINKS = frozenset(
    "of for de di dei del della delle des du der do da dos das fur voor van din".split()
)
_FILLERS = frozenset("the and at in la le les el los et und y e zu degli studi".split())
_LEGAL_FORMS = frozenset(
    "incorporated limited company corporation llc gmbh ag plc pvt pty srl bv ev nv oy kg".split()
)
_STATES_LIKE_WORDS = frozenset({"CO", "DE", "IN", "LA"})

_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "a", "œ": "o", "ð": "d"}
    | dict.fromkeys(range(0x300, 0x370))
)
_ELISION = re.compile(r"\b(?:d|l|dell)['’](?=\w)", re.IGNORECASE)
_APOSTROPHE = re.compile("['’‘`´ʼʻ\u00ad\u0300-\u036f]")
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}(?:[A-Z]\b)?")
# As in "PhysicsKyoto University" and "ofUniversity", but not "BioNTech".
_RUN_TOGETHER = re.compile(
    r"([A-ZÀ-Þ])(?:(?<=[a-z]{6}.)|(?<=Cent(?:er|re).)|(?<=School.)|(?<= of.)|(?<= and.)|(?<= the.))"
    r"(?=[A-Za-z])"
)
# These legal forms are words or states' codes too, so only their place and case tell.
_SHORT_LEGAL_FORM = re.compile(
    r"(?<=\w) (?:AB|A/S|S\.?A\.?S?|SE|S\.?p\.?A|S\.r\.l|e\. ?V)\.?(?= ?(?:[,;(]|$))"
)
_POSTAL_PREFIX = re.compile(r"\b[A-Z]{1,2}[-–](?=\d{4})")  # "CH-8903"
_SHORT_UNIVERSITY = re.compile(r"\bU\.? (?=of\b)")
# The vowel signs of Indic and Thai scripts are no letters to `re`, yet part of a word.
_TOKEN = re.compile(
    r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0e7f])*|\d+|[,;:()\[\]/|\n，；、（）—]|\s[-–]+\s"
)
_UMLAUT = re.compile("(?<=[aou])e")


class Word(NamedTuple):
    key: str
    printed: str
    opens_part: bool  # It is the first word, or follows a comma or the like.
    link: str  # "of" after a preposition, "and" after a small word or semicolon, else "".


def _table(rows: str) -> dict[str, str]:
    lines = re.split(r"\||\n(?! {6})", rows)
    return {word: row[0] for row in map(str.split, lines) for word in row[1:]}


_SPELLED_OUT = _table(_SPELLINGS)
_TRANSLATED = _table(_TRANSLATIONS)


def _tokens(text: str) -> list[str]:
    text = _SHORT_UNIVERSITY.sub("University ", text)
    if "." in text:
        text = _DOTTED.sub(lambda initials: initials[0].replace(".", "") + " ", text)
    if "'" in text or "`" in text or not text.isascii():
        text = _APOSTROPHE.sub("", _ELISION.sub("de ", unicodedata.normalize("NFC", text)))
    return _TOKEN.findall(_RUN_TOGETHER.sub(r" \1", text).replace("&", " and "))


@lru_cache(maxsize=32768)
def _spelling(token: str) -> str:
    word = unicodedata.normalize("NFKD", token.casefold()).translate(_PLAIN_LETTERS)
    return _SPELLED_OUT.get(word, word)


@lru_cache(maxsize=32768)
def _key(word: str) -> str:
    word = _TRANSLATED.get(word) or _TRANSLATED.get(_UMLAUT.sub("", word), word)
    return _UMLAUT.sub("", word.removesuffix("s")) if len(word) > 4 else word


def split_words(text: str) -> list[Word]:
    """The words that tell names apart. Small words and punctuation are noted on the next one."""
    words: list[Word] = []
    opens_part, link = True, ""
    text = _SHORT_LEGAL_FORM.sub(" Ltd", _POSTAL_PREFIX.sub("", text))
    for token in _tokens(text):
        word = _spelling(token)
        if not token[0].isalnum():
            opens_part, link = True, "and" if token in ";；/|" else ""
        elif opens_part and token in _STATES_LIKE_WORDS:
            words.append(Word(token.lower(), token, opens_part, link))
            opens_part, link = False, ""
        elif word in _LINKS:
            link = "of"
        elif word in _FILLERS:
            link = link or "and"
        elif word in _LEGAL_FORMS:
            opens_part = True
        else:
            words.append(Word(_key(word), token, opens_part, link))
            opens_part, link = False, ""
    return words


def phrase(words: Iterable[Word]) -> str:
    return " ".join([word.key for word in words])


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    return phrase(split_words(name))


def keys_of(name: str) -> frozenset[str]:
    return frozenset(name_key(name).split())


def unordered(key: str) -> str:
    """The same for "University of Kyoto" and "Kyoto University"."""
    return " ".join(sorted(key.split()))


@lru_cache(maxsize=8192)
def spelling_key(text: str) -> str:
    """The same for texts that differ in case, accents, punctuation or abbreviations alone."""
    words = (_spelling(token) for token in _tokens(text) if token[0].isalnum())
    kept = (_UMLAUT.sub("", w) if len(w) > 4 else w for w in words if w not in ("the", "and"))
    return " ".join(kept) or text.strip()
