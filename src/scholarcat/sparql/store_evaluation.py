"""Answering one query from an external store, as the embedded store would. Only workers do it."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import msgspec
from pyoxigraph import (
    BlankNode,
    Literal,
    NamedNode,
    Quad,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    Store,
    parse_query_results,
)

from scholarcat.base.errors import RefusalError, ScholarcatError, busy, over_limit
from scholarcat.base.wording import sentence
from scholarcat.config.tables import ServerSettings
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.sparql.evaluation import (
    RDFLIB_DEFAULT_GRAPH,
    Result,
    evaluate,
    term_of,
    too_large,
    write_result,
)
from scholarcat.sparql.literals import with_datatype
from scholarcat.sparql.messages import Query
from scholarcat.stores.client import VIRTUOSO
from scholarcat.stores.live_graph import LiveGraph, Reading
from scholarcat.stores.query_plan import Plan, plan_query, spelled
from scholarcat.stores.query_tokens import Kind, NotStandardError
from scholarcat.stores.results import (
    BOOLEAN,
    ResultCutError,
    ResultTooLargeError,
    Row,
    StoreDownError,
    StoreFailedError,
    StoreLimitError,
    StoreTimeoutError,
    Term,
    Value,
)


@contextmanager
def as_refusals() -> Iterator[None]:
    try:
        yield
    except StoreDownError as error:
        raise busy(sentence(error)) from None
    except StoreTimeoutError as error:
        raise over_limit(sentence(error), "query_timeout, or the store's own") from None
    except StoreLimitError as error:
        raise over_limit(sentence(error), f"the store's {error.setting}") from None
    except ScholarcatError as error:
        raise RefusalError(HTTPStatus.BAD_GATEWAY, f"{sentence(error)}.") from None


# A store's JSON is this much longer than a terse format, so no more of it can be of use.
_JSON_PER_BYTE = 4


def evaluate_in_store(
    live: LiveGraph, query: Query, settings: ServerSettings
) -> tuple[str, bytearray]:
    """Give the media type and the whole body of the answer, or raise a refusal."""
    base_iri = live.manifest.base_iri
    # This refuses bad syntax, updates, SERVICE and a format that does not fit, in the usual words.
    without_data = evaluate(Store(), query, base_iri, settings)
    is_virtuoso = live.register.client.endpoints.product == VIRTUOSO
    plan = _plan(query, base_iri, for_virtuoso=is_virtuoso)
    if not _reads_the_catalogue(query, plan):
        return without_data
    if is_virtuoso:
        _check_slices(plan)
    with as_refusals():
        try:
            result = _result(Reading(live, settings.query_timeout), query, plan, settings)
        except ResultCutError as error:
            advice = f"{error}; page through this one with LIMIT and OFFSET"
            raise StoreLimitError(advice, error.setting) from None
        except ResultTooLargeError:
            raise too_large(settings.max_result_mb) from None
        live.confirm()
        try:
            return write_result(result, query, settings)
        except SyntaxError as error:
            raise StoreFailedError(f"the store gave a value that is not RDF ({error})") from None


def _plan(query: Query, base_iri: str, *, for_virtuoso: bool) -> Plan:
    try:
        plan = plan_query(query.text, base_iri, dict(query.bindings), for_virtuoso=for_virtuoso)
        # What we made of it must be standard too, or we have read it wrongly.
        Store().query(plan.text)
    except NotStandardError as error:
        raise RefusalError(HTTPStatus.FORBIDDEN, f"{error}.") from None
    except (SyntaxError, LookupError, StopIteration, RuntimeError, ValueError):
        message = "This query cannot be passed on to the store; write it in plain SPARQL 1.1."
        raise RefusalError(HTTPStatus.BAD_REQUEST, message) from None
    return plan


def _check_slices(plan: Plan) -> None:
    """Virtuoso counts in 32 bits, and makes up a missing LIMIT. Both cut rows without a sign."""
    if any(end is None or end >= 2**31 for end in plan.slice_ends):
        message = "This store needs a LIMIT beside each OFFSET, and their sum below 2,147,483,648."
        raise RefusalError(HTTPStatus.UNPROCESSABLE_ENTITY, message)


def _reads_the_catalogue(query: Query, plan: Plan) -> bool:
    """It is the default graph. Any graph that a visitor names is empty."""
    if query.default_graphs or query.named_graphs:
        return RDFLIB_DEFAULT_GRAPH in query.default_graphs
    return not plan.names_graphs


def _result(reading: Reading, query: Query, plan: Plan, settings: ServerSettings) -> Result:
    most_bytes = _JSON_PER_BYTE * settings.max_result_mb * 2**20
    live = reading.live
    rows = live.register.client.rows(
        plan.text, live.iri, reading.seconds_left, limit=plan.limit, most_bytes=most_bytes
    )
    if plan.form == "ASK":
        return _parsed({"head": {}, "boolean": bool(rows)})
    if plan.form == "SELECT":
        return _solutions(rows, query, plan, live.manifest.base_iri)
    is_described = plan.form == "DESCRIBE"
    quads = reading.statements(_subjects(rows, plan)) if is_described else _filled(rows, plan)
    return iter(dict.fromkeys(with_datatype(quad.triple) for quad in quads))


def _solutions(
    rows: list[Row], query: Query, plan: Plan, base_iri: str
) -> QuerySolutions | QueryBoolean:
    local = Store().query(query.text, base_iri=base_iri, prefixes=PREFIXES)
    assert isinstance(local, QuerySolutions)
    names = [variable.value for variable in local.variables]
    columns = [(name, plan.variables[name]) for name in names]
    given = {name: _value(term_of(text)) for name, text in query.bindings if name in names}
    for place, row in enumerate(rows):
        rows[place] = {name: _tidy(row[alias]) for name, alias in columns if alias in row} | given
    return _parsed({"head": {"vars": names}, "results": {"bindings": rows}})


def _tidy(value: Value) -> Value:
    is_rewritten = value.type == "bnode" or value.datatype == BOOLEAN
    return _value(value.term()) if is_rewritten else value


def _value(term: Term) -> Value:
    if isinstance(term, Literal):
        return Value("literal", term.value, term.datatype.value, term.language)
    return Value("uri" if isinstance(term, NamedNode) else "bnode", term.value)


def _parsed(document: object) -> QuerySolutions | QueryBoolean:
    return parse_query_results(msgspec.json.encode(document), QueryResultsFormat.JSON)


def _subjects(rows: list[Row], plan: Plan) -> set[str]:
    named = (token.text[1:-1] for token in plan.shape if rows and token.kind is Kind.IRI)
    found = (value.iri().value for row in rows for value in row.values() if value.type == "uri")
    return {*named, *found}


def _filled(rows: Iterable[Row], plan: Plan) -> Iterator[Quad]:
    """The template of a CONSTRUCT, once for each row. Oxigraph reads it, with IRIs as gaps."""
    gap = f"urn:gap:{secrets.token_hex(8)}:"
    tokens = (
        one._replace(text=f"<{gap}{one.text[1:]}>") if one.kind is Kind.VARIABLE else one
        for one in plan.shape
    )
    triples = Store().query(f"CONSTRUCT {{ {spelled(tokens)} }} WHERE {{}}")
    assert isinstance(triples, QueryTriples)
    template = [tuple(triple) for triple in triples]
    terms = {term for triple in template for term in triple}
    gaps = {one: one.value.removeprefix(gap) for one in terms if str(one).startswith(f"<{gap}")}
    blanks = [term for term in terms if isinstance(term, BlankNode)]
    for row in rows:
        filling = {one: row[name].term() if name in row else None for one, name in gaps.items()}
        filling |= {one: BlankNode() for one in blanks}
        for triple in template:
            subject, property, value = (filling.get(term, term) for term in triple)
            is_triple = isinstance(subject, NamedNode | BlankNode) and value is not None
            if is_triple and isinstance(property, NamedNode):
                yield Quad(subject, property, value)  # type: ignore[arg-type]
