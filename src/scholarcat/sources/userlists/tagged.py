"""Lists with a tag before each value: RIS, and the Web of Science's plain text."""

import re
from collections.abc import Iterator
from typing import Any

from scholarcat.inputs.parsing import decode_text
from scholarcat.sources.source import Unusable
from scholarcat.sources.userlists import csl
from scholarcat.sources.userlists.entry import address_with_id
from scholarcat.sources.userlists.tables import TAGS, row_entry

Tags = dict[str, list[str]]
"""The lines of each tag."""

_WOS_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:FN [^\r\n]*\s+VR |PT [A-Z]\s*[\r\n][A-Z][A-Z0-9] )"
)
_ONE_A_LINE = ("AU", "AF", "BE", "CA")

_RIS_START = re.compile(rb"(?:\A|[\r\n])(?:\xef\xbb\xbf)?[ \t]*TY {1,2}- ")
_LOOSE_TAG = re.compile(r"^[ \t]*([A-Z][A-Z0-9]) {1,2}-(?: |$)", re.MULTILINE)
# A word processor makes it of the hyphen after a tag.
_LONG_DASH = re.compile("^([A-Z][A-Z0-9]  )[–—]", re.MULTILINE)
_RIS_TAGS = """TI T1 CT BT T2 T3 JF JO JA J2 AU A1 A2 A3 A4 ED PY Y1 DA VL IS SP EP C7 ET PB SN AB
    N2 KW LA DO DI M3 L3 UR AN""".split()
_TYPES = {
    **dict.fromkeys(("JOUR", "EJOUR", "JFULL", "INPR", "ABST"), "article-journal"),
    **dict.fromkeys(("BOOK", "EBOOK", "EDBOOK"), "book"),
    **dict.fromkeys(("CHAP", "ECHAP"), "chapter"),
    **dict.fromkeys(("CONF", "CPAPER"), "paper-conference"),
    **dict.fromkeys(("ELEC", "WEB", "BLOG"), "webpage"),
    **dict.fromkeys(("ENCYC", "DICT"), "entry-encyclopedia"),
    **dict.fromkeys(("DATA", "DBASE", "AGGR"), "dataset"),
    "COMP": "software",
    "MGZN": "article-magazine",
    "NEWS": "article-newspaper",
    "PAT": "patent",
    "RPRT": "report",
    "SLIDE": "speech",
    "STAND": "standard",
    "THES": "thesis",
}
_SUFFIX_LAST = re.compile(r"([^,]+), ?([^,]+), ?([JS]n?r\.?|[IV]+|[2-9](?:nd|rd|th))", re.I)
_DATE = re.compile(r"([0-9]{4})(?:[/-]([0-9]*)(?:[/-]([0-9]*).*)?)?")


def is_web_of_science(head: bytes) -> bool:
    return _WOS_START.match(head[:1000].replace("\xa0".encode(), b" ")) is not None


def read_web_of_science(content: bytes) -> Iterator[csl.Entry | Unusable]:
    """Its tags are the columns of its tab-delimited export."""
    from rispy import WokParser

    text = decode_text(content).replace("\xa0", " ")
    for tags in _read_tagged(text, WokParser, [tag for tag in TAGS if tag != "PT"]):
        if isinstance(tags, Unusable):
            yield tags
        else:
            cells = ((tag, ("\n" if tag in _ONE_A_LINE else " ").join(tags[tag])) for tag in tags)
            yield row_entry({tag.lower(): value for tag, value in cells})


def is_ris(head: bytes) -> bool:
    start = head[: 2**16].replace("\xa0".encode(), b" ").replace("–".encode(), b"-")
    return b"\0" not in start[:10] and bool(_RIS_START.search(start))


def read_ris(content: bytes) -> Iterator[csl.Entry | Unusable]:
    from rispy import RisParser

    text = decode_text(content).replace("\xa0", " ")
    text = _LONG_DASH.sub(r"\1-", text)
    if not re.search("^TY  - ", text, re.MULTILINE):
        text = _LOOSE_TAG.sub(r"\1  - ", text)
    for tags in _read_tagged(text, RisParser, _RIS_TAGS):
        yield tags if isinstance(tags, Unusable) else _ris_entry(tags)


def _read_tagged(text: str, parser_class: Any, tags: list[str]) -> Iterator[Tags | Unusable]:
    """rispy gets one entry at a time: it joins or drops those without a first or last line."""
    start, end = parser_class.START_TAG, parser_class.END_TAG
    parser = parser_class(
        mapping={tag: tag for tag in (start, *tags)},
        list_tags=[start, *tags],
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    kind, lines, first = "", list[str](), 0
    for number, line in enumerate(text.split("\n"), 1):
        tag, value = parser.parse_line(line)
        if first and (tag == end or (tag == start and kind)):
            [entry] = parser.parse_lines(iter([f"{start}  - ", *lines, f"{end}  - "]))
            found = {key: list(filter(None, entry[key])) for key in tags if key in entry}
            yield found | {start: [kind]}
            kind, lines, first = "", [], 0
        if tag == start or (not first and tag in tags):
            first = first or number
        if tag == start:
            kind = value or "?"
        elif first and (lines or tag):
            lines.append(line)
    if first:
        yield Unusable(f"that starts on line {first} is cut short: it has no line {end}")


def _ris_entry(tags: Tags) -> csl.Entry:
    def lines(*keys: str) -> list[str]:
        return list(dict.fromkeys(next(filter(None, map(tags.get, keys)), [])))

    def text(*keys: str) -> str:
        return " ".join(lines(*keys))

    def first(*keys: str) -> str:
        return next(iter(lines(*keys)), "")

    def names(*keys: str) -> list[csl.Name]:
        return list(map(_name, next(filter(None, map(tags.get, keys)), [])))

    kind = _TYPES.get(first("TY").upper(), "document")
    # For a whole volume, the secondary title and authors are those of its series.
    is_volume = kind in ("book", "report")
    # Some publishers put the DOI in the fields for the type of work or a related record.
    stray_doi = next((one for one in lines("M3") + lines("L3") if one.startswith("10.")), "")
    return csl.without_blanks(
        {
            "type": kind,
            "genre": first("M3") if kind == "thesis" and not stray_doi else "",
            "title": text("TI", "T1", "CT") or (text("BT") if is_volume else ""),
            "author": names("AU", "A1"),
            "editor": names("ED", "A3")
            if kind == "book"
            else names("ED", *["A2"] * (not is_volume)),
            "translator": names("A4") if kind in ("book", "chapter", "article-journal") else [],
            "issued": _date(first("PY", "Y1"), first("DA")),
            "container-title": "" if is_volume else text("JF", "T2", "BT", "JO", "JA", "J2"),
            "collection-title": text("T2", "T3") if is_volume else text("T3"),
            "volume": first("VL"),
            "issue": first("IS"),
            "page": "" if kind in ("book", "thesis") else csl.pages(first("SP"), first("EP")),
            "number": first("C7"),
            "version": first("ET") if kind in ("software", "dataset") else "",
            "edition": first("ET") if kind in ("book", "chapter", "report") else "",
            "publisher": text("PB"),
            **csl.standard_numbers(lines("SN") if kind not in ("report", "patent") else ()),
            "abstract": text("AB", "N2"),
            "keyword": lines("KW"),
            "language": first("LA"),
            "id": first("AN"),
            "DOI": first("DO", "DI") or stray_doi,
            "URL": address_with_id([one for line in lines("UR") for one in line.split("; ")]),
        }
    )


def _name(text: str) -> csl.Name:
    """A final comma marks an organisation, and a suffix comes last."""
    if text.endswith(","):
        return csl.organisation_name(text[:-1])
    if parts := _SUFFIX_LAST.fullmatch(text):
        return dict(zip(("family", "given", "suffix"), parts.groups(), strict=True))
    return csl.name(text)


def _date(year: str, day: str) -> dict[str, object] | None:
    """`DA` may also be the day of the export, or lack its year."""
    stated = day if _DATE.fullmatch(day) and day[:4] == (year or day)[:4] else year or day
    parts = _DATE.fullmatch(stated)
    return csl.date(*parts.groups("")) if parts else csl.date(stated)
