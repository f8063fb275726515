"""What to ask a store for a visitor's query: a SELECT or ASK that can read only the default graph.

Stores differ in what DESCRIBE means, and Virtuoso cuts a graph short without a sign. So graphs are
made here, from rows.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.stores.query_tokens import Kind, Place, Token, check_iri, closing, read_tokens

_STRING = f"<{PREFIXES['xsd']}string>"
_ORDERINGS = ("<", "<=", ">", ">=")


class Plan(NamedTuple):
    form: str
    """That of the visitor's query: SELECT, ASK, CONSTRUCT or DESCRIBE."""
    text: str
    variables: dict[str, str]
    """The name that each of the visitor's variables has in `text`."""
    limit: int | None
    slice_ends: list[int | None]
    """OFFSET plus LIMIT, for each query or subquery that has either; None without a LIMIT."""
    names_graphs: bool
    """Whether the query had a FROM, which `text` lacks."""
    shape: list[Token]
    """The template of a CONSTRUCT, or the subjects of a DESCRIBE; none for `DESCRIBE *`."""


def plan_query(
    text: str, base_iri: str, bindings: Mapping[str, str], *, for_virtuoso: bool = False
) -> Plan:
    """`bindings` gives variables their terms, in N-Triples."""
    read, variables, base_iri = read_tokens(text, base_iri)
    terms = {f"?{variables[name]}": term for name, term in bindings.items() if name in variables}
    tokens = list(_bound(_without_string_types(_without_dataset(read)), terms))
    if for_virtuoso:
        tokens = list(_compared_by_value(tokens))
    form = tokens[0].text
    shape: list[Token] = []
    words = _without_graphs(tokens)
    if form in ("CONSTRUCT", "DESCRIBE"):
        shape, rest = (_split_construct if form == "CONSTRUCT" else _split_describe)(tokens)
        projection = "*" if form == "DESCRIBE" and not shape else _projection(shape)
        words = ["SELECT", projection, *_without_graphs(rest)]
    if {"IRI", "URI"} & set(words):
        words.insert(0, f"BASE <{base_iri}>")
    names_graphs = any(token.text == "FROM" for token in read)
    ends = list(_slice_ends(tokens))
    return Plan(form, _joined(words), variables, _limit(tokens), ends, names_graphs, shape)


def spelled(tokens: Iterable[Token]) -> str:
    return _joined(token.text for token in tokens)


def _joined(words: Iterable[str]) -> str:
    """Not every store allows a space before a language, a datatype or a function's bracket."""
    pieces: list[str] = []
    for word in words:
        last = pieces[-1] if pieces else ""
        is_call = word == "(" and last.isidentifier()
        is_attached = is_call or word.startswith(("@", "^^")) or last == "^^"
        pieces += [word] if is_attached else [" ", word]
    return "".join(pieces).lstrip()


def _without_dataset(tokens: list[Token]) -> Iterator[Token]:
    remaining = iter(tokens)
    for token in remaining:
        if token.text != "FROM":
            yield token
        elif next(remaining).text == "NAMED":
            next(remaining)


def _without_string_types(tokens: Iterable[Token]) -> list[Token]:
    """Virtuoso takes "a"^^xsd:string for another term than the "a" that it was loaded with."""
    kept: list[Token] = []
    for token in tokens:
        if token.text == _STRING and kept[-1].text == "^^":
            kept.pop()
        else:
            kept.append(token)
    return kept


def _bound(tokens: Iterable[Token], terms: Mapping[str, str]) -> Iterator[Token]:
    """A projection or GROUP BY takes no constant. There the variable stays, and has no value."""
    for term in terms.values():
        check_iri(term)
    is_described = False
    for token in tokens:
        is_described = token.text == "DESCRIBE" or (is_described and token.kind is not Kind.WORD)
        if token.text in terms and (is_described or token.place is not Place.CLAUSE):
            kind = Kind.IRI if terms[token.text].startswith("<") else Kind.VALUE
            token = token._replace(kind=kind, text=terms[token.text])
        yield token


def _compared_by_value(tokens: list[Token]) -> Iterator[Token]:
    """Virtuoso looks `?date <= …` up as a range of its index, and can miss every row.

    COALESCE changes no value, but makes it compare row by row.
    """
    for at, token in enumerate(tokens):
        is_variable = token.kind is Kind.VARIABLE
        if is_variable and any(one.text in _ORDERINGS for one in tokens[at - 1 : at + 2]):
            token = token._replace(kind=Kind.VALUE, text=f"COALESCE( {token.text} )")
        yield token


def _without_graphs(tokens: list[Token]) -> list[str]:
    """The catalogue has no named graphs, so GRAPH matches nothing. The store's own stay hidden."""
    words = [token.text for token in tokens]
    for at, token in enumerate(tokens):
        if token.text == "GRAPH":
            words[at : at + 2] = "{", "FILTER ( false )"
            words[closing(tokens, at + 2)] = "} }"
    return words


def _split_construct(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    if tokens[1].text == "WHERE":
        return tokens[3 : closing(tokens, 2)], tokens[1:]
    end = closing(tokens, 1)
    return tokens[2:end], tokens[end + 1 :]


def _split_describe(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    ends = (
        at for at, one in enumerate(tokens) if at and (one.kind is Kind.WORD or one.text == "{")
    )
    end = next(ends, len(tokens))
    subjects, rest = [token for token in tokens[1:end] if token.text != "*"], tokens[end:]
    if not rest or rest[0].text not in ("WHERE", "{"):
        rest = [Token(Kind.MARK, "{ }"), *rest]
    return subjects, rest


def _projection(shape: list[Token]) -> str:
    variables = dict.fromkeys(token.text for token in shape if token.kind is Kind.VARIABLE)
    return " ".join(variables) or "( 1 AS ?row )"


def _limit(tokens: list[Token]) -> int | None:
    for at, token in enumerate(tokens):
        if token.text == "LIMIT" and token.depth == 0:
            return _number(tokens[at + 1])
    return None


def _slice_ends(tokens: list[Token]) -> Iterator[int | None]:
    """LIMIT and OFFSET come in either order, but always side by side."""
    words = {at: one.text for at, one in enumerate(tokens) if one.text in ("LIMIT", "OFFSET")}
    for at, word in words.items():
        beside = [other for other in (at - 2, at + 2) if other in words]
        if word == "LIMIT":
            yield sum(_number(tokens[one + 1]) for one in (at, *beside))
        elif not beside and _number(tokens[at + 1]):
            yield None


def _number(token: Token) -> int:
    return int(token.text.lstrip("0") or 0)
