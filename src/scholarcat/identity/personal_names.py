"""Personal names in a form that can be compared, and how well two of them agree."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

_PARTICLES = frozenset(
    "al da das de del della den der di do dos du el la le ten ter van von zu".split()
)
_TITLES = frozenset("dr prof phd".split())
_SUFFIXES = {"jr": "jr", "jnr": "jr", "sr": "sr", "snr": "sr", "ii": "ii", "iii": "iii"}
# Each is borne by millions, so that even a full name is shared within one university.
_COMMON = frozenset(
    """ahmad ahmed ali an bai brown cai cao chan chang chen cheng cho choi chu chung cui dai das
    davis deng ding dong du fan fang feng fernandez ferreira fu gao garcia gonzalez gu guo gupta
    han hao he hernandez ho hong hossain hou hsu hu huang hussain hwang islam ito jang jeong jia
    jiang jin johnson jones jung kang kato khan kim kobayashi kong kumar kwon lai lam le lee lei li
    liang liao lim lin liu lopez lu luo lv ma mao martinez meng miller mohamed nakamura ng nguyen
    oh oliveira pan park patel peng pereira perez pham qian qin qiu rahman ren rodriguez sanchez
    santos sato seo shao sharma shen shi shin silva singh smith song su sun suzuki takahashi tan
    tanaka tang tian tran tsai wan wang watanabe wei wen williams wong wu xia xiao xie xiong xu xue
    yamamoto yan yang yao ye yi yin yoon yu yuan zeng zhang zhao zheng zhong zhou zhu zou""".split()
)
# Many of these characters have one transliteration, so they are compared as they are.
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_WORD = re.compile("[A-Za-z]+")
# Müller and Mueller, Ångström and Aangstroem; but Xue is not Xu.
_SPELT_OUT_ACCENT = re.compile("(?<=[aou])e(?=[^aeiou])|(?<=a)a")


class Agreement(IntEnum):
    NONE = 0
    INITIALS = 1
    SEVERAL_INITIALS = 2
    """Also a short form such as Chris, or a full name in swapped order."""
    FULL = 3


class Name(NamedTuple):
    """A name whose family name is its last word: sources divide double names as they please."""

    family: str
    given: tuple[str, ...] = ()
    suffix: str = ""

    @property
    def key(self) -> str:
        """The family name and the first initial."""
        return f"{self.family} {self.given[0][0]}" if self.given else self.family

    @property
    def swapped(self) -> "Name | None":
        """The name if its first word is the family name, as in Wang Xiao-Ming."""
        if not self.given or len(self.given[0]) == 1:
            return None
        return Name(self.given[0], (*self.given[1:], self.family), self.suffix)

    @property
    def keys(self) -> set[str]:
        """The key in either order."""
        return {name.key for name in (self, self.swapped) if name}

    @property
    def is_common(self) -> bool:
        return self.family in _COMMON or not self.given


@lru_cache(maxsize=16384)
def read_name(whole: str, given: str | None = None, family: str | None = None) -> Name:
    """Read a name from its parts where the source gives both, or else from the whole."""
    if _EAST_ASIAN.search(whole) and not _WORD.search(whole):
        return Name("".join(filter(str.isalpha, family + given if family and given else whole)))
    printed = _WORD.findall(anyascii(whole))
    suffix = _SUFFIXES.get(printed[-1].lower(), "") if len(printed) > 2 else ""
    if not (given and family):
        family, _, given = whole.partition(",")
        if given.strip(" .").lower() in _SUFFIXES:
            given = ""
    words = _words(f"{given} {family}")
    words = [word for word in words if not (suffix and _SUFFIXES.get(word) == suffix)]
    full = [place for place, word in enumerate(words) if len(word) > 1]
    if not full:
        return Name("".join(words))
    # Initials may follow the family name: Lund AB.
    last = full[-1]
    names = words[last + 1 :] + words[:last]
    middle = (word for word in names[1:] if word not in _PARTICLES)
    return Name(words[last], (*names[:1], *middle), suffix)


def _words(text: str) -> list[str]:
    text = anyascii(_EAST_ASIAN.sub("", text)).replace("'", "")
    printed = _WORD.findall(text)
    most_initials = 3 if not text.isupper() else 2 if max(map(len, printed)) > 3 else 0
    words: list[str] = []
    for place, written in enumerate(printed):
        word = written.lower()
        may_be_initials = len(word) <= most_initials and written.isupper()
        # In "Wei LI" and "Jan DE Wit" capitals mark the family name.
        if may_be_initials and not (word in _PARTICLES or (place > 0 and word in _COMMON)):
            words += word
        elif word not in _TITLES:
            words.append(_SPELT_OUT_ACCENT.sub("", word) if len(word) > 4 else word)
    return words


@lru_cache(maxsize=16384)
def agreement(one: Name, other: Name) -> Agreement:
    """How much of two names is the same, or `NONE` if they cannot be one person's."""
    if one.suffix and other.suffix and one.suffix != other.suffix:
        return Agreement.NONE
    if one.family == other.family:
        return _given_agreement(one.given, other.given, one.is_common)
    for straight, turned in (one, other.swapped), (other, one.swapped):
        if turned and turned.family == straight.family:
            if _given_agreement(straight.given, turned.given, True) is Agreement.FULL:
                return Agreement.SEVERAL_INITIALS
            if straight.given and len(straight.given[0]) == 1:
                return min(_given_agreement(straight.given, turned.given, True), Agreement.INITIALS)
    return Agreement.NONE


def _given_agreement(one: tuple[str, ...], other: tuple[str, ...], is_common: bool) -> Agreement:
    if not one or not other:
        return Agreement.INITIALS if one == other else Agreement.NONE
    short, long = sorted((one[0], other[0]), key=len)
    if "".join(one) == "".join(other) and len(short) > 1:
        return Agreement.FULL
    # Chris may be Christopher, but Daniel is not Daniela, nor Xiao Xiaoming.
    is_short_form = not is_common and 3 <= len(short) <= len(long) - 3 and long.startswith(short)
    if not (_may_stand_for(short, long) or is_short_form):
        return Agreement.NONE
    fewer, more = sorted((one[1:], other[1:]), key=len)
    remaining = iter(more)
    if not all(any(_may_stand_for(word, match) for match in remaining) for word in fewer):
        return Agreement.NONE
    if short == long and len(short) > 1:
        lacks_a_name = is_common and not fewer and any(len(word) > 1 for word in more)
        return Agreement.INITIALS if lacks_a_name else Agreement.FULL
    return Agreement.SEVERAL_INITIALS if fewer or is_short_form else Agreement.INITIALS


def _may_stand_for(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0]
