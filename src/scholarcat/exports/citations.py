"""A work as BibTeX, RIS and CSL JSON, for reference managers."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from scholarcat.release.views import Contributor, Work, date_parts
from scholarcat.values.names import split_particles
from scholarcat.values.references import digest, slug
from scholarcat.values.text.formulas import SUBSCRIPTS, SUPERSCRIPTS
from scholarcat.values.text.tex import FORMULA, readable

# BibTeX counts braces even after a backslash, so they are written as commands.
_SIGNS = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_"},
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
# pdfLaTeX refuses most of these characters.
_SCRIPTS = re.compile(f"([{SUBSCRIPTS}]+)|[{SUPERSCRIPTS}]+")
# TeX reads ^^5c as a backslash, and the others end or break the line that they are in.
_NOT_OF_FORMULA = re.compile(r"\^\^|\\\\|(?<!\\)[%#&$]|\\(?:begin|end|href|url)|\\$")


def cited_url(work: Work) -> str:
    """Empty for a work that has only a preview's address, which tells a reader nothing."""
    return "" if re.match(r"https?://(localhost|127\.0\.0\.1)[:/]", work.url) else work.url


def escaped(text: str) -> str:
    """One line, in which no sign means anything to TeX."""
    return _escaped(_one_line(text))


def with_formulas(text: str) -> str:
    """The same, but formulas stay formulas if they do nothing besides."""
    text = _one_line(text)
    parts: list[str] = []
    start = 0
    for found in FORMULA.finditer(text):
        formula = found[found.lastindex or 0].strip()
        if readable(found[0]) != found[0] and _is_contained(formula):
            parts += (_escaped(readable(text[start : found.start()])), f"${formula}$")
            start = found.end()
    return "".join((*parts, _escaped(readable(text[start:]))))


def _is_contained(formula: str) -> bool:
    depths = list(accumulate((sign == "{") - (sign == "}") for sign in formula))
    return bool(depths) and min(depths) >= 0 == depths[-1] and not _NOT_OF_FORMULA.search(formula)


def _escaped(text: str) -> str:
    # TeX would make one dash of two hyphens.
    return _SCRIPTS.sub(_script, re.sub("-(?=-)", "-{}", text.translate(_SIGNS)))


def _script(found: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
    return f"\\text{'sub' if found[1] else 'super'}script{{{plain}}}"


class _Types(NamedTuple):
    bibtex: str
    ris: str
    csl: str


_ARTICLE = _Types("article", "JOUR", "article-journal")
_BOOK = _Types("book", "BOOK", "book")
_TYPES = {
    **dict.fromkeys(("Book", "ReferenceBook", "BookSet"), _BOOK),
    "BookChapter": _Types("incollection", "CHAP", "chapter"),
    "ConferencePaper": _Types("inproceedings", "CPAPER", "paper-conference"),
    "ConferenceProceedings": _Types("proceedings", "CONF", "book"),
    "Preprint": _Types("misc", "UNPB", "article"),
    "ReferenceEntry": _Types("incollection", "ENCYC", "entry-encyclopedia"),
    "ReportDocument": _Types("techreport", "RPRT", "report"),
    "SpecificationDocument": _Types("misc", "STAND", "standard"),
    "Thesis": _Types("phdthesis", "THES", "thesis"),
    **dict.fromkeys(("Presentation", "ConferencePoster"), _Types("misc", "SLIDE", "speech")),
    "WebContent": _Types("misc", "ELEC", "webpage"),
    # The genres. A BibTeX style takes a type that it does not know for `misc`.
    "Dataset": _Types("dataset", "DATA", "dataset"),
    "Software": _Types("software", "COMP", "software"),
    "StillImage": _Types("misc", "FIGURE", "graphic"),
    "MovingImage": _Types("misc", "VIDEO", "motion_picture"),
    "Sound": _Types("misc", "SOUND", "song"),
}
_TALKS = {"Presentation": "Presentation", "ConferencePoster": "Poster"}
_BELOW_DOCTORATE = re.compile(r"(?i)master|bachelor|magist|mestr|diplom|^[MB]\.?(A|Sc?|Eng|Phil)\b")
_NAMES_THESIS = re.compile(r"(?i)th[eè]s[ei]|disserta|arbeit|\btes[ei]")
_DEGREES = {
    "Doctoral dissertation": re.compile(r"(?i)do[ck]t|doutor|^(Ph\.? ?D|D\.?Phil|Dr)\b"),
    "Master's thesis": re.compile(r"(?i)master|magist|mestr|^M\.?(A|Sc?|Eng|Phil)\b"),
}
_BIBTEX_CONTAINER = {
    "article": "journal",
    "incollection": "booktitle",
    "inproceedings": "booktitle",
}
_THESES = ("phdthesis", "mastersthesis")
_BY_INSTITUTION = (*_THESES, "techreport")
# In a book or report, A2 is the editor of the series.
_RIS_EDITOR = {"BOOK": "A3", "RPRT": "ED", "THES": "ED", "DATA": "ED", "COMP": "ED"}
_RIS_SERIES = {"BOOK": "T2", "RPRT": "T2"}
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})
_SPLITS_NAMES = re.compile(r"(?i),|(^|\s)and(\s|$)")


def _types(work: Work) -> _Types:
    usual = _ARTICLE if work.is_in_a_journal else _Types("misc", "GEN", "document")
    types = _TYPES.get(work.kind) or _TYPES.get(work.genre, usual)
    is_lesser = work.kind == "Thesis" and _BELOW_DOCTORATE.search(_sort(work))
    return types._replace(bibtex="mastersthesis") if is_lesser else types


def _sort(work: Work) -> str:
    """What the type of entry leaves unsaid: the degree of a thesis, or that a talk is a poster."""
    if work.kind == "Thesis":
        return work.node.value("schema:inSupportOf")
    return _TALKS.get(work.kind, "")


def _thesis(degree: str) -> str:
    """Styles print it as it is, and "PhD" alone would not say that the work is a thesis."""
    if _NAMES_THESIS.search(degree):
        return degree
    known = (name for name, spelling in _DEGREES.items() if spelling.search(degree))
    return next(known, f"{degree} thesis" if degree else "Thesis")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _first(values: list[str]) -> str:
    return values[0] if values else ""


def citation_key(work: Work, *, in_full: bool = False) -> str:
    """The hash keeps apart the works of one author and year. A list may need all of it."""
    name = next((one.family or one.name for one in work.authors or work.editors), work.title)
    word = slug(name).rpartition("-")[2] or "work"
    return f"{word}{work.cited_date[:4]}-{digest(work.node.iri)[: None if in_full else 6]}"


def _bibtex_name(one: Contributor) -> str:
    given, particles = split_particles(one.given)
    family = f"{particles} {one.family}".lstrip()
    parts = [family, one.suffix, given] if one.family else [one.name]
    return ", ".join(
        f"{{{escaped(part)}}}" if _SPLITS_NAMES.search(part) or not one.is_person else escaped(part)
        for part in parts
        if part
    )


def bibtex(work: Work, key: str = "") -> str:
    kind, node = _types(work).bibtex, work.node
    fields = {
        "author": " and ".join(map(_bibtex_name, work.authors)),
        "editor": " and ".join(map(_bibtex_name, work.editors)),
        "translator": " and ".join(map(_bibtex_name, work.translators)),
        # The inner braces keep styles from changing its case.
        "title": f"{{{with_formulas(work.title)}}}",
        _BIBTEX_CONTAINER.get(kind, "howpublished"): with_formulas(work.container_title),
        "series": with_formulas(work.series_title),
        "year": work.cited_date[:4],
        "volume": escaped(node.value("prism:volume")),
        "number": escaped(node.value("prism:issueIdentifier")),
        "pages": re.sub("[-–]+", "--", escaped(work.pages)) or escaped(work.article_number),
        "eid": escaped(work.article_number) if work.pages not in ("", work.article_number) else "",
        "edition": escaped(node.value("prism:edition")),
        "version": escaped(node.value("dcat:version")),
        "type": escaped(_sort(work)),
        "school": escaped(work.institution_name) if kind in _THESES else "",
        "institution": escaped(work.institution_name) if kind == "techreport" else "",
        "publisher": escaped(work.publisher.label) if kind not in _BY_INSTITUTION else "",
        "issn": _first(work.issns),
        "isbn": _first(work.isbns),
        "doi": work.doi.translate(_VERBATIM),
        "url": cited_url(work).translate(_VERBATIM),
        "note": "Retracted" if work.is_retracted else "",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key or citation_key(work)},\n{lines}}}\n"


def _ris_name(one: Contributor) -> str:
    """A final comma keeps EndNote from taking an organisation's last word for a surname.

    Zotero makes a person of any name with a comma inside, even a doubled one, so none stays.
    """
    return one.inverted if one.is_person else f"{one.inverted},"


def _ris_fields(work: Work) -> Iterator[tuple[str, str]]:
    kind, node = _types(work).ris, work.node
    yield "TY", kind
    yield from (("AU", _ris_name(one)) for one in work.authors)
    yield from ((_RIS_EDITOR.get(kind, "A2"), _ris_name(one)) for one in work.editors)
    yield from (("A4", _ris_name(one)) for one in work.translators)
    yield "TI", readable(work.title)
    yield "T2", readable(work.container_title)
    yield _RIS_SERIES.get(kind, "T3"), readable(work.series_title)
    yield "PY", work.cited_date[:4]
    yield "DA", work.cited_date.replace("-", "/")
    yield "VL", node.value("prism:volume")
    yield "IS", node.value("prism:issueIdentifier")
    yield "SP", work.first_page
    yield "EP", node.value("prism:endingPage")
    yield "C7", work.article_number
    yield "ET", node.value("prism:edition") or node.value("dcat:version")
    yield "M3", _sort(work)
    yield "PB", work.publisher_name
    yield "SN", _first(work.isbns or work.issns)
    yield from (("LA", one.label) for one in work.languages[:1])
    yield "AB", work.summary
    yield from (("KW", keyword) for keyword in work.keywords)
    yield "DO", work.doi
    yield "UR", cited_url(work)
    yield "N1", "Retracted" if work.is_retracted else ""


def ris(work: Work) -> str:
    lines = (f"{tag}  - {_one_line(value)}\r\n" for tag, value in _ris_fields(work) if value)
    return f"{''.join(lines)}ER  - \r\n"


def _csl_name(one: Contributor) -> dict[str, str]:
    parts = {"family": one.family, "given": one.given, "suffix": one.suffix}
    stated = {key: part for key, part in parts.items() if part}
    return stated if one.family else {"literal": one.name}


def csl_item(work: Work, key: str = "") -> dict[str, Any]:
    node = work.node
    item = {
        "id": key or citation_key(work),
        "type": _types(work).csl,
        "genre": _thesis(_sort(work)) if work.kind == "Thesis" else _sort(work),
        "title": readable(work.title),
        "author": list(map(_csl_name, work.authors)),
        "editor": list(map(_csl_name, work.editors)),
        "translator": list(map(_csl_name, work.translators)),
        "container-title": readable(work.container_title),
        "collection-title": readable(work.series_title),
        "issued": (date := date_parts(work.cited_date)) and {"date-parts": [date]},
        "volume": node.value("prism:volume"),
        "issue": node.value("prism:issueIdentifier"),
        # Few styles print the number of an article, and all print its page.
        "page": work.pages or work.article_number,
        "number": work.article_number if work.pages not in ("", work.article_number) else "",
        "edition": node.value("prism:edition"),
        "version": node.value("dcat:version"),
        "publisher": work.publisher_name,
        "ISSN": _first(work.issns),
        "ISBN": _first(work.isbns),
        # Styles change the case of English titles alone.
        "language": next((tag for _, tag in node.texts("dct:title")), ""),
        "abstract": work.summary,
        "keyword": ", ".join(work.keywords),
        "DOI": work.doi,
        "URL": cited_url(work),
        "note": "Retracted" if work.is_retracted else "",
    }
    return {name: value for name, value in item.items() if value}


def csl(work: Work) -> str:
    return json.dumps([csl_item(work)], ensure_ascii=False, indent=2) + "\n"


CITATIONS: dict[str, Callable[[Work], str]] = {"bibtex": bibtex, "ris": ris, "csl": csl}
"""By their names among the formats of a list."""
