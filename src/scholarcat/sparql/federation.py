"""Refusing `SERVICE`, unless it names an endpoint that the operator allows.

A lexer of our own would disagree with Oxigraph's somewhere (it reads `ex:a.b.SERVICE` as a name,
a dot and the keyword), so Oxigraph decides. We misspell the word wherever it occurs. That is
harmless in a variable, name, IRI, string or comment, and a syntax error in the keyword.
"""

import re
from collections.abc import Collection
from http import HTTPStatus

from pyoxigraph import DefaultGraph, NamedNode, QuerySolutions, Store

from scholarcat.base.errors import RefusalError
from scholarcat.base.secrets import shown_address
from scholarcat.rdf.namespaces import PREFIXES

_WORD = re.compile("service", re.IGNORECASE | re.ASCII)
_GAP = r"(?:[ \t\r\n]|#[^\r\n]*+)*+"
_IRI = r"<[^<>\x00-\x20]*+>"
_PREFIX = r"[\w.-]*+:"
_TARGET = re.compile(
    rf"{_GAP}(?ai:SILENT)?+{_GAP}({_IRI}|{_PREFIX}(?:[\w.:%-]|\\.)*+){_GAP}\{{",
)
_PROLOGUE = re.compile(
    rf"(?:{_GAP}(?:(?ai:BASE)|(?ai:PREFIX){_GAP}{_PREFIX}){_GAP}{_IRI})*+{_GAP}"
    r"(?=(?ai:SELECT|ASK|CONSTRUCT|DESCRIBE))"
)


def may_federate(text: str) -> bool:
    return _WORD.search(text) is not None


def federates(text: str, base_iri: str) -> bool:
    """Whether the word is there as the keyword, and not only in a name or a text."""
    try:
        check_federation(text, base_iri, ())
    except RefusalError:
        return True
    return False


def check_federation(text: str, base_iri: str, allowed: Collection[str]) -> None:
    """Raise a `SyntaxError` or a refusal, unless the query can contact only allowed endpoints."""
    if not may_federate(text):
        return
    _parse(text, base_iri)

    def misspell(word: re.Match[str]) -> str:
        if allowed and _endpoint_at(text, word.end(), base_iri) in allowed:
            return word[0]
        return word[0].replace("v", "q").replace("V", "Q")

    try:
        _parse(_WORD.sub(misspell, text), base_iri)
    except SyntaxError:
        endpoints = ", ".join(map(shown_address, allowed))
        rule = f"may only name {endpoints}" if allowed else "is not allowed here"
        raise RefusalError(HTTPStatus.FORBIDDEN, f"SERVICE {rule} (setting: federation).") from None


def _parse(text: str, base_iri: str) -> None:
    """Parse without evaluating: pyoxigraph rejects these two options right after parsing."""
    try:
        Store().query(
            text,
            base_iri=base_iri,
            prefixes=PREFIXES,
            use_default_graph_as_union=True,
            default_graph=DefaultGraph(),
        )
    except ValueError:
        return
    raise AssertionError("pyoxigraph accepted options that exclude each other")


def _endpoint_at(text: str, position: int, base_iri: str) -> str | None:
    """The IRI that a `SERVICE` keyword would name, if one ended at this position."""
    prologue, target = _PROLOGUE.match(text), _TARGET.match(text, position)
    if not (prologue and target):
        return None
    probe = f"{prologue[0]}\nSELECT ({target[1]} AS ?endpoint) {{}}"
    try:
        solutions = Store().query(probe, base_iri=base_iri, prefixes=PREFIXES)
    except SyntaxError:
        return None
    assert isinstance(solutions, QuerySolutions)
    endpoint = next(solutions)["endpoint"]
    return endpoint.value if isinstance(endpoint, NamedNode) else None
