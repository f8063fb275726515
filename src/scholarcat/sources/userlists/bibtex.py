"""BibTeX and BibLaTeX files."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from scholarcat.inputs.parsing import decode_text
from scholarcat.model.findings import excerpt
from scholarcat.sources.source import Unusable
from scholarcat.sources.userlists import csl
from scholarcat.sources.userlists.entry import INSTITUTION, noted_doi
from scholarcat.values.names import names_an_organisation

if TYPE_CHECKING:
    from bibtexparser.model import Entry

_START = re.compile(rb"(?:\A|[\r\n])(?:\xef\xbb\xbf)?[ \t]*@[A-Za-z]+[ \t]*[{(]")
_TYPES = {
    "article": "article-journal",
    **dict.fromkeys(("book", "mvbook", "collection", "proceedings", "booklet"), "book"),
    **dict.fromkeys(("inbook", "incollection"), "chapter"),
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    **dict.fromkeys(("techreport", "report"), "report"),
    **dict.fromkeys(("online", "electronic", "www"), "webpage"),
    **{name: name for name in ("dataset", "software", "patent", "standard")},
    "inreference": "entry-encyclopedia",
}
_DEGREES = {
    "phdthesis": "Doctoral dissertation",
    **dict.fromkeys(("mastersthesis", "mathesis"), "Master's thesis"),
}
_INHERITED = (
    "booktitle",
    "editor",
    "year",
    "month",
    "date",
    "publisher",
    "series",
    "volume",
    "isbn",
)
_MARKS = re.compile(r'\\.|[{}"#]', re.DOTALL)
# Abbreviations that are made of each other could otherwise double in length with each line.
_LONGEST_ABBREVIATION = 1000
_TEX = re.compile(r"[\\{}~]|--|``|''")
# People leave these unescaped, and TeX would drop them or the rest of the line.
_BARE_SIGN = re.compile(r"(?<!\\)[%&#]")
_BARE_DOLLAR = re.compile(r"(?<!\\)\$")
_COMMENTED_LINE = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_ADDRESS = re.compile(r"(?:\\url\{)?(https?://[^\s{}]+)\}?")

# What the library logs is reported with the entry.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def recognise(head: bytes) -> bool:
    return b"\0" not in head[:1000] and _START.search(head[: 2**16]) is not None


def read(content: bytes) -> Iterator[csl.Entry | Unusable]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    text = _COMMENTED_LINE.sub(_without_comment, decode_text(content))
    abbreviations: dict[str, str] = {}
    found: list[tuple[Entry, dict[str, str]] | Unusable] = []
    for parsed in parse_string(text, parse_stack=[]).blocks:
        # Keys mean nothing here, so an entry that repeats one is as good as any.
        block = getattr(parsed, "ignore_error_block", None) or parsed
        if isinstance(block, model.String):
            value = _expanded(block.value, abbreviations)
            abbreviations[block.key.lower()] = value[:_LONGEST_ABBREVIATION]
        elif isinstance(block, model.Entry):
            fields = {f.key.lower(): _expanded(f.value, abbreviations) for f in block.fields[::-1]}
            found.append((block, fields))
        elif isinstance(block, model.ParsingFailedBlock):
            found.append(_broken(block, "a brace, quotation mark or comma is missing or misplaced"))
    by_key = {one[0].key.lower(): one[1] for one in found if not isinstance(one, Unusable)}
    for one in found:
        yield one if isinstance(one, Unusable) else _converted(*one, by_key)


def _without_comment(line: re.Match[str]) -> str:
    """A wrapped text may also start a line with a percent sign, and close its brace there."""
    is_text = line[0].count("}") > line[0].count("{") and line[0].strip("%}, \t")
    return line[0] if is_text else ""


def _broken(block: Any, cause: str) -> Unusable:
    start = excerpt(block.raw.partition("\n")[0][:60])
    return Unusable(f"“{start}” on line {block.start_line + 1} is not valid BibTeX: {cause}")


def _expanded(value: str, abbreviations: dict[str, str]) -> str:
    """A value is texts in braces or quotes, numbers and abbreviations, joined by `#`."""
    parts, start, depth, is_quoted = [], 0, 0, False
    for mark in _MARKS.finditer(value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not is_quoted:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    parts.append(value[start:].strip())
    texts = (
        p[1:-1] if p.startswith(("{", '"')) else abbreviations.get(p.lower(), p) for p in parts
    )
    return re.sub(r"\s+", " ", "".join(texts))


def _converted(
    block: "Entry", fields: dict[str, str], by_key: dict[str, dict[str, str]]
) -> csl.Entry | Unusable:
    parent = by_key.get(fields.get("crossref", "").lower(), {})
    inherited = {key: parent[key] for key in _INHERITED if key in parent}
    try:
        return _entry(block.entry_type, {"booktitle": parent.get("title", "")} | inherited | fields)
    except RecursionError:
        return _broken(block, "its braces are nested too deeply")


def _entry(entry_type: str, fields: dict[str, str]) -> csl.Entry:
    def text(*keys: str) -> str:
        return _plain(next(filter(None, map(fields.get, keys)), ""))

    kind = _TYPES.get(entry_type.lower(), "document")
    is_on_arxiv = text("archiveprefix", "eprinttype").lower() == "arxiv" and text("eprint")
    eprint = f"https://arxiv.org/abs/{text('eprint')}" if is_on_arxiv else ""
    address = _ADDRESS.search(fields.get("url") or fields.get("howpublished") or eprint)
    container = text("journal", "journaltitle", "booktitle") if kind != "book" else ""
    published_as = "" if "://" in fields.get("howpublished", "") else text("howpublished")
    by_institution = ("school", "institution") if kind in ("thesis", "report") else ()
    degree = _DEGREES.get((text("type") or entry_type).lower(), text("type"))
    issued = text("date").partition("/")[0]
    return csl.without_blanks(
        {
            "type": kind,
            "genre": degree if kind == "thesis" else "",
            "title": ": ".join(filter(None, (text("title"), text("subtitle")))),
            **{role: _names(fields.get(role, "")) for role in ("author", "editor", "translator")},
            "issued": csl.date(issued) or csl.date(text("year"), text("month"), text("day")),
            "container-title": container or published_as,
            "collection-title": text("series"),
            "event-title": text("eventtitle"),
            "volume": text("volume"),
            "issue": text("number", "issue") if kind == "article-journal" else text("issue"),
            "page": re.sub(" ?[-–—]+ ?", "-", text("pages")),
            "number": text("eid", "articleno", "article-number"),
            "edition": text("edition"),
            "version": text("version"),
            "publisher": text(*by_institution, "publisher", "institution", "organization"),
            INSTITUTION: "" if by_institution else text("institution"),
            **csl.standard_numbers((text("issn"), text("isbn"))),
            "abstract": text("abstract"),
            "keyword": text("keywords", "author_keywords"),
            "language": text("language", "langid"),
            "copyright": text("copyright", "license"),
            "DOI": fields.get("doi", "").strip() or noted_doi(fields.get("note")),
            "id": text("unique-id"),
            "PMID": text("pmid"),
            "URL": re.sub(r"\\([_&%#~])", r"\1", address[1]) if address else text("url"),
        }
    )


def _names(value: str) -> list[csl.Name]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    return [_name(one) for one in split_multiple_persons_names(value) if one != "others"]


def _name(written: str) -> csl.Name:
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    parts = parse_single_name_into_parts(written, strict=False)
    given, family, suffix = (
        _plain(" ".join(words)) for words in (parts.first, parts.von + parts.last, parts.jr)
    )
    if not given and written.startswith("{") and written.endswith("}"):
        return csl.organisation_name(family)
    # BibTeX would take the last word of `Lakes Survey` or `Lund AB` for the family name.
    if "," not in written:
        whole = _plain(written)
        if names_an_organisation(whole) or "family" in csl.name(whole) or not given:
            return csl.name(whole)
    return csl.without_blanks({"given": given, "family": family, "suffix": suffix})


def _plain(tex: str) -> str:
    """Accents and commands become their characters. Formulas stay, as in any source's titles."""
    if not _TEX.search(tex):
        return tex.strip()
    tex = _BARE_SIGN.sub(r"\\\g<0>", tex)
    if len(_BARE_DOLLAR.findall(tex)) % 2:
        tex = _BARE_DOLLAR.sub(r"\\$", tex)
    parsing, converter = _tex_reader()
    return str(converter.latex_to_text(tex, latex_context=parsing)).strip()


@cache
def _tex_reader() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker, macrospec

    signs = {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^", "textless": "<"}
    signs |= {"textasciitilde": "~", "textgreater": ">", "textbackslash": "\\", "textbar": "|"}
    signs |= {"textunderscore": "_", "TeX": "TeX", "LaTeX": "LaTeX", "BibTeX": "BibTeX"}
    wrappers = {"textsubscript": "<sub>%s</sub>", "textsuperscript": "<sup>%s</sup>"}
    wrappers |= {"url": "%s", "enquote": "“%s”", "mkbibquote": "“%s”", "texttt": "%s"}
    wrappers |= {"textsf": "%s", "mbox": "%s"}
    parsing = latexwalker.get_default_latex_context_db()
    arguments = [macrospec.MacroSpec(name, "{") for name in wrappers]
    parsing.add_context_category("lists", macros=arguments, prepend=True)
    writing = latex2text.get_default_latex_context_db()
    texts = [latex2text.MacroTextSpec(*macro) for macro in (signs | wrappers).items()]
    writing.add_context_category("lists", macros=texts, prepend=True)
    return parsing, latex2text.LatexNodes2Text(writing, math_mode="verbatim")
