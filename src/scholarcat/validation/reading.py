"""Reading a user's RDF file, whatever its format. Nothing that it refers to is fetched."""

import io
import json
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, open_input
from scholarcat.inputs.parsing import LIST_TOO_LARGE, MAX_LIST_BYTES
from scholarcat.rdf.formats import extension_of, find_format
from scholarcat.validation.terms import turtle_of, with_stable_labels

DEEPEST_XML = 500
# A context's terms may each be defined by the next, and the parser follows them by recursion.
LARGEST_CONTEXT = 4000

_SKIPPED_OR_TRIPLE_TERM = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|'''
    r"""'''(?:[^'\\]|\\.|'(?!''))*+'''|'(?:[^'\\\n]|\\.)*+'|"""
    r"(<<)|<[^<>]*+>|\\.|#[^\n\r]*+",
    re.DOTALL,
)
TRIPLE_TERM = "triple terms belong to RDF 1.2, which SHACL cannot check yet"


def screen(text: str, syntax: RdfFormat, base_iri: str) -> None:
    """Raise a `SyntaxError` that says what is wrong, and where if that is known."""
    if syntax == RdfFormat.RDF_XML:
        _screen_xml(text)
    elif syntax == RdfFormat.JSON_LD:
        _screen_json(text)
        _screen_dropped_terms(text, base_iri)
    elif "<<" in text:
        _screen_triple_terms(text)


def _screen_triple_terms(text: str) -> None:
    for token in _SKIPPED_OR_TRIPLE_TERM.finditer(text):
        if token[1]:
            line = text.count("\n", 0, token.start()) + 1
            raise SyntaxError(f"line {line}: {TRIPLE_TERM}")


def _screen_xml(text: str) -> None:
    """pyoxigraph accepts a file that is cut short, and expands entities without any limit."""
    parser = expat.ParserCreate()
    depth = 0

    def refuse(problem: str) -> None:
        raise SyntaxError(f"line {parser.CurrentLineNumber}: {problem}")

    def enter(_name: str, _attributes: object) -> None:
        nonlocal depth
        depth += 1
        if depth > DEEPEST_XML:
            refuse(f"elements are nested more than {DEEPEST_XML} deep")

    def leave(_name: str) -> None:
        nonlocal depth
        depth -= 1

    def declare(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            refuse(f"the entity {name} is in another file, and nothing is fetched")
        elif value.count("&") > 1:
            refuse(f"the entity {name} is made of several others; write it out")

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        where = f"line {error.lineno}, column {error.offset + 1}"
        raise SyntaxError(f"{where}: {expat.ErrorString(error.code)}") from None


def _screen_json(text: str) -> None:
    # Each object is replaced by its size, so the document is never held as a whole.
    def size(members: dict[str, object]) -> int:
        stated = members.get("@context")
        for context in stated if isinstance(stated, list) else [stated, members.get("@import")]:
            if isinstance(context, str):
                raise SyntaxError(f"the context {context} is not fetched; put it into the file")
            if isinstance(context, int) and context > LARGEST_CONTEXT:
                raise SyntaxError(f"a context defines more than {LARGEST_CONTEXT:,} terms")
        return len(members)

    try:
        json.loads(text, object_hook=size, parse_int=float)
    except json.JSONDecodeError as error:
        raise SyntaxError(f"line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise SyntaxError("it is nested too deeply") from None


def _screen_dropped_terms(text: str, base_iri: str) -> None:
    """JSON-LD drops a statement with a bad IRI or language, so a faulty node would go unchecked."""
    try:
        for quad in parse(text, RdfFormat.JSON_LD, base_iri=base_iri, lenient=True):
            # A key that the context does not map is meant to be ignored.
            if ":" in quad.predicate.value:
                for term in quad.triple:
                    _check_term(term)
    except SyntaxError:
        return  # The real parse reports it, with a position.
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def _check_term(term: object) -> None:
    try:
        if isinstance(term, NamedNode):
            NamedNode(term.value)
        elif isinstance(term, Literal) and term.language:
            Literal(term.value, language=term.language)
    except ValueError as error:
        raise ValueError(f"{term}: {error}") from None


_DATASET_SYNTAXES = {"trig": RdfFormat.TRIG, "nq": RdfFormat.N_QUADS}
_XML_START = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s)")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{]|\[\s*\]\s*$)')


def read_as_turtle(path: Path, base_iri: str = "", *, is_limited: bool = False) -> str:
    """The statements of all the file's graphs, with their literals as written."""
    text, base_iri = _text(path, is_limited), base_iri or path.absolute().as_uri()
    faults = []
    for syntax in _candidates(path, text):
        try:
            screen(text, syntax, base_iri)
            return _as_turtle(text, syntax, base_iri)
        except SyntaxError as error:
            faults.append(f"cannot be read as {syntax.name}: {error.msg}")
    raise InputError(f"{display_name(path)}: {faults[0]}")


def _as_turtle(text: str, syntax: RdfFormat, base_iri: str) -> str:
    try:
        return turtle_of(with_stable_labels(_plain_quads(parse(text, syntax, base_iri=base_iri))))
    except SyntaxError as error:
        if error.lineno:
            raise SyntaxError(error.msg.removeprefix("Parser error at ")) from None
        line = _last_line_read(text, syntax, base_iri)
        raise SyntaxError(f"at or before line {line}: {error.msg}") from None


def _last_line_read(text: str, syntax: RdfFormat, base_iri: str) -> int:
    """Place an error that the parser gives no position, by feeding it a line at a time."""
    lines = _LineByLine(text.encode())
    with suppress(SyntaxError):
        deque(_plain_quads(parse(lines, syntax, base_iri=base_iri)), maxlen=0)
    return lines.getvalue().count(b"\n", 0, max(lines.tell() - 1, 0)) + 1


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        return self.readline(size)


def _text(path: Path, is_limited: bool) -> str:
    try:
        with open_input(path) as file:
            content = file.read(MAX_LIST_BYTES + 1 if is_limited else -1)
        if not is_limited or len(content) <= MAX_LIST_BYTES:
            return content.decode("utf-8-sig")
        cause = f"it {LIST_TOO_LARGE}"
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not UTF-8 text; save the file as UTF-8"
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"cannot be unpacked: {error}"
    raise InputError(f"{display_name(path)}: {cause}")


def _candidates(path: Path, text: str) -> list[RdfFormat]:
    """The syntaxes to try: that of the extension, else those that the text starts like."""
    extension = extension_of(path)
    if known := find_format(extension):
        return [known.syntax]
    if extension in _DATASET_SYNTAXES:
        return [_DATASET_SYNTAXES[extension]]
    if _XML_START.match(text):
        return [RdfFormat.RDF_XML]
    if _JSON_START.match(text):
        return [RdfFormat.JSON_LD]
    return [RdfFormat.TURTLE, *_DATASET_SYNTAXES.values()]


def _plain_quads(quads: Iterator[Quad]) -> Iterator[Quad]:
    for quad in quads:
        if isinstance(quad.object, Triple):
            raise SyntaxError(TRIPLE_TERM)
        yield quad
