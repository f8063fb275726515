"""HTML, JATS and MathML as the plain text that they print.

An HTML parser would not do: titles hold a bare `<`, `List<String>` and `a<b and c>d`, which it
would swallow. So something is a tag only if it is well-formed and also known or closed.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5, name2codepoint

from scholarcat.values.text.formulas import (
    SUBSCRIPTS,
    SUPERSCRIPTS,
    Element,
    formula_text,
    subscript,
    superscript,
)
from scholarcat.values.text.spacing import Kind, Run, joined

_TAG = re.compile(
    r"""<(?P<end>/?)(?P<prefix>[A-Za-z]\w{0,15}:)?(?P<name>[A-Za-z][\w-]{0,40})"""
    r"""(?P<attributes>(?:\s*+(?<=[\s"'])[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+)"""
    r"""\s*+(?P<empty>/?)>|<!--[^<>]*+>|<\?[a-zA-Z][^<>]*+>|<!\[CDATA\[|\]\]>"""
)
# Without its semicolon, an entity must not be the start of a word or a parameter in an address.
_ENTITY = re.compile(
    r"&(?:#[0-9]{1,7}+|#[xX][0-9a-fA-F]{1,6}+)(?:;|(?!\w))"
    r"|&(?P<name>[A-Za-z][A-Za-z0-9]{1,31});"
    r"|&(?P<bare>nbsp|(?:amp|lt|gt|quot)(?![a-z_=])|[A-Za-z][a-z]{2,7}[0-9]{0,2}+(?![\w=]))"
)
# After an ampersand, these are more likely words than entities.
_WORDS = frozenset(
    "and not part image real sum int prod prop empty exist cap cup sub sup sim lang rang trade"
    " bull euro pound cent sect para shy hearts clubs spades prime".split()
)
_BARE_NAMES = (name2codepoint.keys() - _WORDS) | {"apos"}
_TEX_DOCUMENT = re.compile(r"\\begin\{document\}|\\end\{document\}")
_HREF = re.compile(r"""href\s*=\s*["']?((?:https?|ftp)://[^"'\s]+)""")

_PARAGRAPHS = frozenset(
    "p div sec title h1 h2 h3 h4 h5 h6 ul ol dl list table blockquote pre hr caption".split()
)
_LINES = frozenset("br break li list-item tr dt dd".split())
_CELLS = frozenset(("td", "th", "label"))
_KNOWN = (_PARAGRAPHS | _LINES | _CELLS) - {"list", "title", "table", "label"} | frozenset(
    "a b i u em strong sub sup span font img wbr small tt scp sc italic bold".split()
)
_EMPTY = frozenset(("img", "wbr"))
_UNSEEN = frozenset(("annotation", "annotation-xml", "style"))
_TOKENS = frozenset(("mi", "mo", "mn", "mtext"))
_ITALICS = frozenset(("i", "em", "italic"))
_SCRIPTS: dict[str, Kind] = {"sub": "sub", "inf": "sub", "sup": "sup"}
_BREAKS = dict.fromkeys(_PARAGRAPHS, "\n\n") | dict.fromkeys(_LINES, "\n")
_BREAKS |= dict.fromkeys(_CELLS, " ")
_ESCAPE_DEPTH = 3
_DEEPEST = 40


def strip_markup(text: str, *, keep_links: bool = False, keep_lines: bool = True) -> str:
    """Remove tags and decode entities, also where they were escaped once or twice more."""
    if "<" in text:
        text = _flattened(text, keep_links, keep_lines)
    elif not keep_lines:
        text = " ".join(text.split())
    for _ in range(_ESCAPE_DEPTH):
        if (decoded := _decoded(text)) == text:
            break
        text = _flattened(decoded, keep_links, keep_lines=True) if "<" in decoded else decoded
    return text


def _decoded(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    # `html.unescape` alone would also find `&not` in `&notice;`.
    if entity["bare"] and entity["bare"] not in _BARE_NAMES:
        return entity[0]
    name = entity["name"] or entity["bare"]
    return html5.get(f"{name};", entity[0]) if name else html.unescape(entity[0])


def _flattened(text: str, keep_links: bool, keep_lines: bool) -> str:
    return joined(list(_runs(_parsed(text), "text", keep_links)), keep_lines=keep_lines)


def _parsed(text: str) -> Element:
    """Inline elements nest. A block's tags become empty elements, as HTML need not close them."""
    tags = list(_TAG.finditer(text))
    closed = {tag["name"].lower() for tag in tags if tag["end"] or tag["empty"]}
    path, position = [Element("")], 0
    for tag in tags:
        name = (tag["name"] or "").lower()
        if name and name not in _KNOWN and name not in closed and tag["prefix"] != "jats:":
            continue
        if position < tag.start():
            between = text[position : tag.start()]
            path[-1].children.append(_decoded(between) if path[-1].name in _TOKENS else between)
        position = tag.end()
        if name in _BREAKS:
            if not (tag["end"] and name in _LINES):
                path[-1].children.append(Element(name))
        elif tag["end"]:
            if depths := [depth for depth, one in enumerate(path) if one.name == name]:
                path[depths[-1]].is_closed = True
                del path[depths[-1] :]
        elif name:
            path[-1].children.append(element := Element(name, tag["attributes"]))
            if not tag["empty"] and name not in _EMPTY and len(path) < _DEEPEST:
                path.append(element)
    path[-1].children.append(text[position:])
    return path[0]


def _runs(parent: Element, kind: Kind, keep_links: bool) -> Iterator[Run]:
    for child in parent.children:
        if isinstance(child, str):
            yield Run(kind, child)
        elif child.name in _BREAKS:
            yield Run("break", _BREAKS[child.name])
        elif child.name in _SCRIPTS and child.is_closed:
            yield _script(child)
        elif child.name == "math":
            yield _formula(child)
        elif child.name == "tex-math":
            yield Run("formula", _tex(child))
        elif child.name == "alternatives" and (math := _mathml_among(child)):
            yield _formula(math)
        elif child.name not in _UNSEEN:
            is_italic = child.name in _ITALICS or kind == "italic"
            yield from _runs(child, "italic" if is_italic else "styled", keep_links)
            href = keep_links and child.name in ("a", "ext-link") and _HREF.search(child.attributes)
            if href and child.is_closed and href[1] not in _content(child):
                yield Run("text", f" ({href[1]})")


def _content(element: Element) -> str:
    return "".join(run.text for run in _runs(element, "text", keep_links=False))


def _script(element: Element) -> Run:
    kind, content = _SCRIPTS[element.name], _decoded(_content(element))
    text = re.sub(r"\n\s*+", "", content.strip())
    before, _, after = content.partition(content.strip() or " ")
    moved = subscript(text) if kind == "sub" else superscript(text)
    return Run(kind, f"{before}{moved}{after}" if text else content)


def _formula(math: Element) -> Run:
    """A formula may be only the script of the word before it, as in `Mn<math>₂</math>VAl`."""
    text = formula_text(math)
    if not text.strip(SUBSCRIPTS):
        return Run("sub", text)
    return Run("formula" if text.strip(SUPERSCRIPTS) else "sup", text)


def _mathml_among(alternatives: Element) -> Element | None:
    forms = (one for one in alternatives.children if isinstance(one, Element))
    return next((one for one in forms if one.name == "math"), None)


def _tex(element: Element) -> str:
    """The formula between dollar signs, without the preamble that it often comes with."""
    parts = _TEX_DOCUMENT.split(_content(element))
    tex = parts[1 if parts[1:] else 0].strip()
    return tex if not tex or "$" in tex or tex.startswith(("\\(", "\\[")) else f"${tex}$"
