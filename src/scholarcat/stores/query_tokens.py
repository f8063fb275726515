"""Reading a visitor's query into tokens of plain SPARQL 1.1, each spelled in only one way.

A store never sees the visitor's text, only these tokens with spaces between them. So it does not
matter where its lexer differs from ours: there is no comment, prefix or odd escape left to read
differently, and no word, function or datatype that is not on our lists.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from pyoxigraph import Literal, RdfFormat, parse

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.namespaces import PREFIXES

_KEYWORDS = frozenset(
    """SELECT CONSTRUCT DESCRIBE ASK WHERE FROM NAMED GRAPH DISTINCT REDUCED AS GROUP BY HAVING
    ORDER ASC DESC LIMIT OFFSET VALUES UNDEF OPTIONAL UNION MINUS FILTER BIND NOT IN EXISTS
    COUNT SUM MIN MAX AVG SAMPLE GROUP_CONCAT SEPARATOR STR LANG LANGMATCHES DATATYPE BOUND IRI URI
    BNODE RAND ABS CEIL FLOOR ROUND CONCAT SUBSTR STRLEN REPLACE UCASE LCASE ENCODE_FOR_URI CONTAINS
    STRSTARTS STRENDS STRBEFORE STRAFTER YEAR MONTH DAY HOURS MINUTES SECONDS TIMEZONE TZ NOW UUID
    STRUUID MD5 SHA1 SHA256 SHA384 SHA512 COALESCE IF STRLANG STRDT SAMETERM ISIRI ISURI ISBLANK
    ISLITERAL ISNUMERIC REGEX""".split()
)
_XSD = re.compile(rf"<{re.escape(PREFIXES['xsd'])}[A-Za-z][A-Za-z0-9]*>")
# Virtuoso calls its SQL procedures for such IRIs, also where they stand as properties.
_PROCEDURE = re.compile(r"<(?:bif:|sql:|https?://www\.openlinksw\.com/)", re.IGNORECASE)

_WIDE = "\u00b7\u00c0-\U000effff"
_LOCAL = rf"[\w:{_WIDE}-]|%[0-9A-Fa-f]{{2}}|\\[_~.!$&'()*+,;=/?#@%-]"
_GAP = re.compile(r"(?:[ \t\r\n]|#[^\r\n]*+)*+")
_OPERATOR = re.compile(r"(?P<mark><=?|[+-])")
_TOKEN = re.compile(
    "|".join(
        (
            r'(?P<iri><(?:[^<>"{}|^`\\\x00-\x20]|\\[uU])*+>)',
            rf"(?P<variable>[?$][\w{_WIDE}]++)",
            r'(?P<string>"""(?:"{0,2}+(?:[^"\\]|\\.))*+"""'
            r"|'''(?:'{0,2}+(?:[^'\\]|\\.))*+'''"
            r'|"(?:[^"\\\r\n]|\\.)*+"'
            r"|'(?:[^'\\\r\n]|\\.)*+')",
            r"(?P<language>@[A-Za-z]++(?:-[A-Za-z0-9]++)*+)",
            r"(?P<number>[+-]?(?:(?:\d++\.\d*+|\.?\d++)[eE][+-]?\d++|\d*+\.\d++|\d++))",
            rf"(?P<blank>_:(?:\.*+[\w{_WIDE}-])++)",
            rf"(?P<name>(?:[A-Za-z{_WIDE}](?:\.*+[\w{_WIDE}-])*+)?:"
            rf"(?:(?!-)(?:{_LOCAL})(?:\.*+(?:{_LOCAL}))*+)?)",
            r"(?P<word>[A-Za-z]\w*+)",
            r"(?P<mark>\^\^|&&|\|\||[!<>]=|[{}()\[\].,;*+/|^?!=<>-])",
        )
    ),
    re.ASCII,
)


class NotStandardError(ScholarcatError):
    """The query uses something that we do not pass on to a store."""


class Kind(Enum):
    WORD = auto()
    IRI = auto()
    VARIABLE = auto()
    VALUE = auto()
    MARK = auto()


class Place(Enum):
    CLAUSE = auto()
    """Directly in a query or subquery, as in its projection or ORDER BY."""
    PATTERN = auto()
    CONSTRAINT = auto()
    """After FILTER or BIND, before the bracket."""
    EXPRESSION = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    place: Place = Place.PATTERN
    depth: int = 0
    """The brackets around it. A bracket itself counts as outside."""


class Tokens(NamedTuple):
    tokens: list[Token]
    """Without the prologue."""
    variables: dict[str, str]
    """Our name for each of the query's variables."""
    base_iri: str


def read_tokens(text: str, base_iri: str) -> Tokens:
    """`text` must have passed a real parser: this one knows little of the grammar."""
    lexer = _Lexer(text, base_iri)
    tokens = list(lexer.tokens())
    _check_names(tokens)
    return Tokens(tokens, lexer.variables, lexer.base_iri)


def closing(tokens: list[Token], opening: int) -> int:
    depth = tokens[opening].depth
    return next(at for at in range(opening + 1, len(tokens)) if tokens[at].depth == depth)


class _Lexer:
    def __init__(self, text: str, base_iri: str) -> None:
        self._text, self._position = text, 0
        self._prefixes = dict(PREFIXES)
        self._places = [Place.CLAUSE]
        self._blanks: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        self.base_iri = base_iri

    def tokens(self) -> Iterator[Token]:
        follows_operand = False
        # As in `?a<?b&&?c>1`, where no IRI begins.
        while found := self._next(follows_operand and self._places[-1] is Place.EXPRESSION):
            if found[0].upper() in ("BASE", "PREFIX"):
                self._declare(is_base=found[0].upper() == "BASE")
                continue
            token = self._placed(*self._spelled(found))
            follows_operand = token.kind not in (Kind.WORD, Kind.MARK) or token.text in (")", "}")
            yield token

    def _next(self, wants_operator: bool = False) -> re.Match[str] | None:
        gap = _GAP.match(self._text, self._position)
        if not gap or (start := gap.end()) == len(self._text):
            return None
        operator = _OPERATOR.match(self._text, start) if wants_operator else None
        if not (found := operator or _TOKEN.match(self._text, start)):
            raise _not_standard(self._text[start : start + 20])
        self._position = found.end()
        return found

    def _expect(self, kind: str) -> str:
        if not (found := self._next()) or found.lastgroup != kind:
            raise _not_standard("this prologue")
        return found[0]

    def _declare(self, *, is_base: bool) -> None:
        if is_base:
            self.base_iri = self._term(self._expect("iri"))
        else:
            prefix = self._expect("name").removesuffix(":")
            self._prefixes[prefix] = self._term(self._expect("iri"))

    def _spelled(self, found: re.Match[str]) -> tuple[Kind, str]:
        text = found[0]
        match found.lastgroup:
            case "iri" | "name":
                iri = text if found.lastgroup == "iri" else self._expanded(text)
                return Kind.IRI, f"<{self._term(iri)}>"
            case "variable":
                return Kind.VARIABLE, "?" + _alias(self.variables, text[1:], "v")
            case "blank":
                return Kind.VALUE, "_:" + _alias(self._blanks, text, "b")
            case "string":
                return Kind.VALUE, str(Literal(self._term(text)))
            case "word":
                return _word(text)
            case "mark":
                return Kind.MARK, text
        return Kind.VALUE, text

    def _expanded(self, name: str) -> str:
        prefix, _, local = name.partition(":")
        if prefix not in self._prefixes:
            raise _not_standard(name)
        return "<" + self._prefixes[prefix] + local.replace("\\", "") + ">"

    def _term(self, written: str) -> str:
        """Resolve an IRI, or take the escapes out of a string. Turtle's are SPARQL's."""
        triple = f"<urn:s> <urn:p> {written} ."
        try:
            term = next(parse(triple, RdfFormat.TURTLE, base_iri=self.base_iri)).object
        except SyntaxError:
            raise _not_standard(written) from None
        return str(term.value)

    def _placed(self, kind: Kind, text: str) -> Token:
        places = self._places
        if text in (")", "}"):
            if len(places) == 1:
                raise _not_standard(text)
            places.pop()
        elif text == "SELECT":
            places[-1] = Place.CLAUSE
        elif text in ("FILTER", "BIND"):
            places[-1] = Place.CONSTRAINT
        token = Token(kind, text, places[-1], len(places) - 1)
        if text in ("(", "{"):
            is_pattern = text == "{" or token.place is Place.PATTERN
            if token.place is Place.CONSTRAINT:
                places[-1] = Place.PATTERN
            places.append(Place.PATTERN if is_pattern else Place.EXPRESSION)
        return token


def _alias(aliases: dict[str, str], name: str, letter: str) -> str:
    return aliases.setdefault(name, f"{letter}{len(aliases)}")


def _word(text: str) -> tuple[Kind, str]:
    if text == "a":
        return Kind.IRI, f"<{PREFIXES['rdf']}type>"
    if text.lower() in ("true", "false"):
        return Kind.VALUE, text.lower()
    if text.upper() not in _KEYWORDS:
        raise _not_standard(text)
    return Kind.WORD, text.upper()


def _check_names(tokens: list[Token]) -> None:
    """A store may parse a value of another datatype, such as XML with its external entities."""
    texts = [*(token.text for token in tokens), "", ""]
    for at, token in enumerate(tokens):
        if token.kind is Kind.IRI:
            check_iri(token.text)
            is_called = texts[at + 1] == "(" and token.place is not Place.PATTERN
            if (is_called or texts[at - 1] == "^^") and not _XSD.fullmatch(token.text):
                raise _not_standard(token.text, "only XSD's functions and datatypes are")
        elif token.text == "STRDT":
            end = closing(tokens, at + 1)
            if texts[end - 2] != "," or not _XSD.fullmatch(texts[end - 1]):
                raise _not_standard("this STRDT", "only one that names a datatype of XSD is")


def names_procedure(written: str) -> bool:
    return _PROCEDURE.match(written) is not None


def check_iri(written: str) -> None:
    if names_procedure(written):
        raise _not_standard(written)


def _not_standard(what: str, rule: str = "only plain SPARQL 1.1 is") -> NotStandardError:
    return NotStandardError(f"{what[:100]} is not allowed here; {rule} passed on to the store")
