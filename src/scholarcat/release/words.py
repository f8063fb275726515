"""Words as the search index holds them, and what typed text asks of it."""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from scholarcat.release.views import Card

MOST_WORDS = 32

_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
# These letters have a stroke or lack a dot, which Unicode does not count as an accent.
_PLAIN_LETTERS = dict(zip("øłđħıðæœþ", [*"oldhid", "ae", "oe", "th"], strict=True))
_STROKED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WITH_UMLAUT = re.compile(r"(?i)\b(?=\w*[äöüøå])\w+")
# Thai, kana and Han are written without spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_FOREIGN_PUNCTUATION = re.compile(r"[^\w\x00-\x7f]")
_WORD = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
_INITIALS = re.compile(r"(?:[^\W\d_]\.-?)+[^\W\d_]?|[^\W\d_]|[A-Z]-?[A-Z]\.?")
_BETWEEN_NAMES = re.compile(r"(?i)\bet\.? al\b\.?| and ")
_YEAR_OR_STOPS = re.compile(r"\b(?:1[5-9]|20)[0-9]{2}[a-z]?\b|\. .*\. ")
_SUBTITLE = re.compile(r"[:.?] | [-–—] ")
_FEWEST_CITING_WORDS = 5


def searchable(text: str) -> str:
    """Take case and accents off a text. The index splits it further at ASCII punctuation."""
    if text.isascii():
        return text
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _STROKED.sub(lambda letter: _PLAIN_LETTERS[letter[0]], plain)
    return _FOREIGN_PUNCTUATION.sub(" ", _UNSPACED.sub(r" \g<0> ", plain))


def words_of(text: str) -> list[str]:
    return _WORD.findall(searchable(text).lower())


def spelt_out(text: str) -> list[str]:
    """Its words with umlauts, as they are typed without: "mueller" for "Müller"."""
    found = [] if text.isascii() else _WITH_UMLAUT.findall(unicodedata.normalize("NFC", text))
    return [word.lower().translate(_SPELT_OUT) for word in found]


def initialled(family: str, initial: str) -> str:
    """One word for "Senol, K.", as a lone letter would be found in nearly every list of names."""
    return f"{family}0{initial}"


def expression(text: str) -> str:
    """What FTS5 must match. Only quoted letters and digits get in, so no text can be syntax."""
    parts = _BETWEEN_NAMES.sub(" ", text).split() or text.split()
    pieces = [_Piece(typed, words) for typed in parts if (words := words_of(typed))]
    required: list[str] = []
    room = MOST_WORDS
    for place, piece in enumerate(pieces):
        if not (words := piece.words[:room]):
            break
        spellings = [words, *_other_spellings(piece.typed, words)]
        if piece.is_initials:
            spellings = _as_initials(piece, pieces[:place], pieces[place + 1 :])
        phrases = dict.fromkeys(f'"{" ".join(spelling)}"' for spelling in spellings)
        if (either := f"({' OR '.join(phrases)})") not in required:
            required.append(either)
            room -= len(words)
    return " AND ".join(required)


class _Piece(NamedTuple):
    """What was typed between two spaces."""

    typed: str
    words: list[str]

    @property
    def is_initials(self) -> bool:
        return bool(_INITIALS.fullmatch(self.typed.strip(",;()")))


def _as_initials(piece: _Piece, before: list[_Piece], after: list[_Piece]) -> list[list[str]]:
    """They belong to the name before or after them, or are text, as in "E. coli"."""
    names = [one.words[-1] for one in before if not one.is_initials][-1:]
    names += [one.words[0] for one in after if not one.is_initials][:1]
    spellings = [[initialled(name, piece.words[0][0])] for name in names]
    if "." not in piece.typed or piece.words[1:] or not names:
        return [piece.words, *spellings]
    spellings += ([one.words[-1], *piece.words] for one in before[-1:])
    return spellings + [[*piece.words, one.words[0]] for one in after[:1]]


def _other_spellings(typed: str, words: list[str]) -> Iterator[list[str]]:
    """One word may be written "covid19" or "COVID-19", and another "Müller" or "Mueller"."""
    if spelt_out(typed):
        plain = unicodedata.normalize("NFC", typed).lower().translate(_SPELT_OUT)
        yield words_of(plain)[: len(words)]
    parts = _LETTERS_OR_DIGITS.findall(" ".join(words))
    if len(parts) == 2 and parts[0].isdigit() != parts[1].isdigit():
        yield ["".join(parts)]
        # "B 12" is more often a list's item or a page than the vitamin.
        if not parts[0].isdigit() and len(parts[0]) > 2:
            yield parts


def may_be_citation(text: str) -> bool:
    return len(words_of(text)) >= _FEWEST_CITING_WORDS and bool(_YEAR_OR_STOPS.search(text))


def how_well_cited(card: Card, typed: set[str]) -> int:
    """How many of a citation's words the work accounts for, or 0 if it is not the one cited.

    The citation must quote the title, with or without its subtitle. A short title is not enough.
    """
    title, venue = set(words_of(card.title)), set(words_of(card.venue))
    names = [{word for word in words_of(name) if word[1:]} for name in card.authors]
    has_author, has_year = bool(names and names[0] & typed), card.date[:4] in typed
    main = set(words_of(_SUBTITLE.split(card.title, 1)[0]))
    if _is_quoted(title, typed):
        is_placed = has_year or _is_quoted(venue, typed)
        is_telling = len(title) >= (3 if is_placed else _FEWEST_CITING_WORDS)
        is_cited = has_author or is_telling or (is_placed and not names)
    else:
        is_cited = has_author and has_year and _is_quoted(main, typed)
    if not is_cited:
        return 0
    explained = typed & title.union(venue, *names)
    return max(len(explained) + 2 * (has_author + has_year) - len(title - typed), 1)


def _is_quoted(title: set[str], typed: set[str]) -> bool:
    return len(title & typed) >= 0.8 * len(title) > 0


def is_suggestible(word: str) -> bool:
    return 3 < len(word) < 30 and word.isalpha()


def slips(word: str) -> set[str]:
    """The word with a slip of the finger undone in its first two letters."""
    found = {word[1:], word[0] + word[2:], word[1] + word[0] + word[2:]}
    found.add(word[0] + word[2] + word[1] + word[3:])
    for place in 0, 1:
        for letter in ascii_lowercase:
            found |= {word[:place] + letter + word[rest:] for rest in (place, place + 1)}
    return found
