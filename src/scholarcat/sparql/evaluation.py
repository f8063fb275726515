"""Running one query and writing its result. This can crash or never end, so only workers do it."""

import re
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from itertools import islice
from typing import IO, Any, cast

import msgspec
from pyoxigraph import (
    DefaultGraph,
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    Triple,
    Variable,
    parse,
    serialize,
)

from scholarcat.base.errors import RefusalError, bad_request, over_limit
from scholarcat.config.tables import ServerSettings
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.reader import Release
from scholarcat.sparql.federation import check_federation, may_federate
from scholarcat.sparql.formats import GRAPH_OFFERS, RESULTS_OFFERS, ROWS, Term, not_acceptable
from scholarcat.sparql.literals import as_published
from scholarcat.sparql.messages import Query

Result = QuerySolutions | QueryBoolean | Iterator[Triple]

# rdflib's SPARQLStore sends its own name for the default graph as `default-graph-uri`.
RDFLIB_DEFAULT_GRAPH = "urn:x-rdflib:default"
_POSITION = re.compile(r"error at (\d+):(\d+): ")
_CHARACTER_CLASS = re.compile(r",? ?\[(?:'(?:\\.[^']*|.)'|[^\]'])*\]")
_UPDATE = re.compile(
    r"(?:\s|#[^\r\n]*+|(?:BASE|PREFIX)[^<]*+<[^>]*+>)*+"
    r"(?:INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)\b",
    re.IGNORECASE,
)
# Oxigraph writes these as they are, which no XML parser accepts. The last is its
# stand-in for a predicate that cannot be split into a namespace and a name.
_NOT_XML = (
    *(bytes([code]) for code in range(32) if code not in b"\t\n\r"),
    "\ufffe".encode(),
    "\uffff".encode(),
    b"<oxprefix: ",
)


def is_update(text: str) -> bool:
    return _UPDATE.match(text) is not None


def read_only() -> RefusalError:
    return RefusalError(HTTPStatus.FORBIDDEN, "This endpoint is read-only: updates are refused.")


def evaluate(
    store: Store,
    query: Query,
    base_iri: str,
    settings: ServerSettings,
    release: Release | None = None,
) -> tuple[str, bytearray]:
    """Give the media type and the whole body of the answer, or raise a refusal."""
    try:
        check_federation(query.text, base_iri, settings.federation)
        result = _run(store, query, base_iri)
        if isinstance(result, QueryTriples):
            result = as_published(result, release)
        return write_result(result, query, settings)
    except (SyntaxError, OSError, RuntimeError) as error:
        raise _explain(error, query, settings) from None


def _run(store: Store, query: Query, base_iri: str) -> Result:
    # Oxigraph checks the IRI of every prefix that it is given.
    prefixes = {name: iri for name, iri in PREFIXES.items() if f"{name}:" in query.text}
    if not (query.default_graphs or query.named_graphs):
        terms = {Variable(name): term_of(text) for name, text in query.bindings}
        return store.query(query.text, base_iri=base_iri, prefixes=prefixes, substitutions=terms)
    # A dataset in the request replaces all of the query's FROM and FROM NAMED.
    return store.query(
        query.text,
        base_iri=base_iri,
        prefixes=prefixes,
        default_graph=[
            DefaultGraph() if iri == RDFLIB_DEFAULT_GRAPH else NamedNode(iri)
            for iri in query.default_graphs
        ],
        named_graphs=[NamedNode(iri) for iri in query.named_graphs],
    )


def term_of(text: str) -> Any:
    return next(parse(f"<urn:s> <urn:p> {text} .", RdfFormat.N_TRIPLES)).object


def write_result(result: Result, query: Query, settings: ServerSettings) -> tuple[str, bytearray]:
    is_graph = not isinstance(result, QuerySolutions | QueryBoolean)
    offer = query.graph_offer if is_graph else query.results_offer
    if offer is None:
        raise not_acceptable(GRAPH_OFFERS if is_graph else RESULTS_OFFERS)
    buffer = _BoundedBuffer(settings.max_result_mb)
    if offer == ROWS:
        for row in islice(_rows(result, query), query.most_rows and query.most_rows + 1):
            buffer.write(msgspec.json.encode(list(map(_shown, row))) + b"\n")
    elif isinstance(result, QuerySolutions | QueryBoolean):
        result.serialize(cast(IO[bytes], buffer), QueryResultsFormat.from_media_type(offer.syntax))
    else:
        serialize(result, cast(IO[bytes], buffer), RdfFormat.from_media_type(offer.syntax))
    return offer.label, _as_xml(buffer.content) if offer.syntax.endswith("xml") else buffer.content


def _rows(result: Result, query: Query) -> Iterator[Iterable[object]]:
    if isinstance(result, QueryBoolean):
        yield from (["answer"], [Literal(bool(result))])
    elif isinstance(result, QuerySolutions):
        # Parameters have to be selected to be bound, and would only repeat what was typed.
        names = [variable.value for variable in result.variables]
        yield (kept := [name for name in names if name not in dict(query.bindings)] or names)
        yield from ([solution[name] for name in kept] for solution in result)
    else:
        yield ["subject", "predicate", "object"]
        yield from result


def _shown(term: object) -> Term:
    if isinstance(term, NamedNode | Literal):
        return Term(term.value, isinstance(term, NamedNode))
    return Term(f"<<( {term} )>>" if isinstance(term, Triple) else str(term or ""))


def _as_xml(content: bytearray) -> bytearray:
    if any(fault in content for fault in _NOT_XML):
        raise RefusalError(
            HTTPStatus.NOT_ACCEPTABLE,
            "The result holds a character or predicate that XML cannot express; "
            "ask for another format.",
        )
    return content.replace(b"\r", b"&#13;") if b"\r" in content else content


def too_large(megabytes: int) -> RefusalError:
    return over_limit(
        f"The result is larger than {megabytes} MB; page through it with LIMIT and OFFSET, or "
        "download the graph",
        "max_result_mb",
    )


class _BoundedBuffer:
    def __init__(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self.content = bytearray()

    def write(self, data: bytes) -> int:
        if len(self.content) + len(data) > self._megabytes * 2**20:
            raise too_large(self._megabytes)
        self.content += data
        return len(data)

    def flush(self) -> None:
        """There is nothing behind the buffer."""


def syntax_fault(error: SyntaxError) -> str | None:
    """Where a query goes wrong and why, if the parser says where."""
    if not (position := _POSITION.match(str(error))):
        return None
    # The parser lists whole Unicode ranges among what it expected.
    cause = _CHARACTER_CLASS.sub("", str(error)[position.end() :])
    cause = "a prefix is not declared" if "Prefix not found" in cause else cause
    return f"line {position[1]}, column {position[2]}: {cause}"


def _explain(error: Exception, query: Query, settings: ServerSettings) -> RefusalError:
    if isinstance(error, SyntaxError) and (fault := syntax_fault(error)):
        return read_only() if is_update(query.text) else bad_request(f"Syntax error at {fault}")
    if settings.federation and may_federate(query.text):
        return RefusalError(HTTPStatus.BAD_GATEWAY, f"The federated query failed: {error}")
    if isinstance(error, OSError):
        return RefusalError(HTTPStatus.INTERNAL_SERVER_ERROR, "The store could not be read.")
    return bad_request(f"The query cannot be evaluated: {error}")
