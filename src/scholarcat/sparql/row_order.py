"""Which copies of the graph give a query the same answer as the store on disk.

The disk keeps a property's triples sorted by object and subject, and a store in memory yields
triples in the reverse order of their insertion. So a copy that is filled backwards from that
index yields what the disk does, in the same order, for every pattern that names its property.
"""

import re
from enum import Enum


class Layout(Enum):
    BY_NODE = "node"
    """A node's triples lie together, which is faster for joins. Rows come in another order."""
    BY_PROPERTY = "property"
    """A property's triples lie together, in the order that they have on disk."""


# The order of triples decides which rows a slice gets, even among the ties of an ORDER BY, and
# how these aggregates choose, join and round. Also matches inside strings and names.
_ORDER_DEPENDENT = re.compile(
    r"(?:limit|offset)\s*+[\d#]|reduced|(?:sample|group_concat|sum|avg|min|max)\s*+[(#]",
    re.IGNORECASE,
)
# The server reads the tokens itself, and nothing else gets done meanwhile.
_MAX_READ_CHARACTERS = 8192
_TOKEN = re.compile(
    r"""\#[^\r\n]*+
    | <[^<>"{}|^`\x00-\x20]*+>
    | "{3}(?:"{0,2}+(?:[^"\\]|\\.))*+"{3} | "(?:[^"\\\r\n]|\\.)*+"
    | '{3}(?:'{0,2}+(?:[^'\\]|\\.))*+'{3} | '(?:[^'\\\r\n]|\\.)*+'
    | [?$]\w++
    | \.\d
    | [\w:@](?:[\w:%-]++|\\.|\.++(?=[\w:%\\-]))*+
    | \S""",
    re.VERBOSE,
)
_VARIABLE = re.compile(r"[?$]\w")
# A word that makes the parenthesis after it an expression, and not a list or a path.
_CALL = re.compile(r"(?!a\Z|true|false)[a-z]\w*+\Z", re.IGNORECASE)
_END_OF_EXPRESSION = "end of expression"
_BEFORE_A_SUBJECT = frozenset(("{", "}", ".", _END_OF_EXPRESSION))
_AFTER_AN_OBJECT = frozenset(
    (".", ";", ",", "]", "{", "}", "FILTER", "OPTIONAL", "BIND", "MINUS", "VALUES", "LATERAL")
)
# A negated path reads all of a node's links, and one of length zero all nodes.
_OPEN_PATHS = frozenset("!*?")


def layouts_for(text: str) -> tuple[Layout, ...]:
    """The layouts that give the disk's answer, the fastest first. In doubt, there are none."""
    if not _ORDER_DEPENDENT.search(text):
        return Layout.BY_NODE, Layout.BY_PROPERTY
    if len(text) <= _MAX_READ_CHARACTERS and _names_every_property(_tokens(text)):
        return (Layout.BY_PROPERTY,)
    return ()


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "#"]


def _names_every_property(tokens: list[str]) -> bool:
    # For each open bracket, whether it holds patterns rather than expressions.
    holds_patterns = [False]
    before = ""
    for token, after in zip(tokens, [*tokens[1:], ""], strict=False):
        in_pattern = holds_patterns[-1]
        if _is_doubtful(token) or (in_pattern and _may_open_property(before, token, after)):
            return False
        if token == "{":
            holds_patterns.append(True)
        elif token == "(":
            holds_patterns.append(in_pattern and not _CALL.match(before))
        elif token in ("}", ")") and len(holds_patterns) > 1:
            holds_patterns.pop()
        elif in_pattern and token.upper() == "SELECT":
            holds_patterns[-1] = False
        before = _END_OF_EXPRESSION if token == ")" and not in_pattern else token
    return len(holds_patterns) == 1


def _is_doubtful(token: str) -> bool:
    """Without spaces, all that lies between a less-than and a greater-than looks like an IRI."""
    return token in ("'", '"') or (token[0] == "<" and _VARIABLE.search(token) is not None)


def _may_open_property(before: str, token: str, after: str) -> bool:
    if _VARIABLE.match(token):
        return before not in _BEFORE_A_SUBJECT and after.upper() not in _AFTER_AN_OBJECT
    return token in _OPEN_PATHS
