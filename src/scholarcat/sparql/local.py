"""Running a user's own query in this process, for the command line and the Python API."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

from pyoxigraph import (
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    Variable,
    parse_query_results,
)

from scholarcat.base.errors import InputError, RefusalError, ScholarcatError
from scholarcat.config.tables import ServerSettings
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.reader import Release
from scholarcat.sparql.evaluation import Result, is_update, syntax_fault
from scholarcat.sparql.federation import check_federation, federates
from scholarcat.sparql.literals import as_published
from scholarcat.sparql.questions import Question, bind

_T = TypeVar("_T")

# Oxigraph recurses once for each level of nesting, and the end of the stack ends the process.
_STACK_BYTES = 2**30


def run_query(
    release: Release,
    question: Question,
    values: Mapping[str, str],
    settings: ServerSettings,
    consume: Callable[[Result], _T],
) -> _T:
    """Run a query so that neither its depth nor its faults end in a traceback.

    A result is lazy and bound to its thread, so `consume` must make plain data of it.
    """

    def work() -> _T:
        result = _ask(release, question.text, bind(question, values, release.identified), settings)
        if not isinstance(result, QuerySolutions | QueryBoolean):
            result = iter(list(as_published(result, release)))
        return consume(result)

    try:
        return _on_large_stack(work).result()
    except SyntaxError as error:
        if is_update(question.text):
            raise InputError("a release is read-only; corrections.toml changes the data") from None
        where = " ".join((syntax_fault(error) or str(error)).split())
        name = f"the question {question.name}" if question.name else "this"
        raise InputError(f"{name} is not a SPARQL query that can be run; {where}") from None
    except RefusalError as refusal:
        raise InputError(str(refusal)) from None
    except RuntimeError as error:
        raise ScholarcatError(f"the query failed: {error}") from None


def _ask(
    release: Release, text: str, terms: dict[Variable, Any], settings: ServerSettings
) -> Result:
    """Only a query that waits for another endpoint has a time limit."""
    store, base_iri = release.store, release.manifest.base_iri
    check_federation(text, base_iri, settings.federation)
    run = partial(store.query, text, base_iri=base_iri, prefixes=PREFIXES, substitutions=terms)
    if not federates(text, base_iri):
        return run()

    def whole() -> Callable[[], Result]:
        """Results are lazy and bound to their thread, so they come over as plain data."""
        result = run()
        if isinstance(result, QueryTriples):
            return partial(iter, list(result))
        written = result.serialize(format=QueryResultsFormat.JSON)
        return partial(parse_query_results, written, QueryResultsFormat.JSON)

    answer = _on_large_stack(whole)
    if not wait([answer], settings.query_timeout).done:
        raise ScholarcatError(
            f"the query with SERVICE timed out after {settings.query_timeout:g} s; if the endpoint "
            "is only slow, raise `query_timeout` under [server]"
        )
    try:
        return answer.result()()
    except (OSError, SyntaxError) as error:
        raise ScholarcatError(f"the query with SERVICE failed: {error}") from None


def _on_large_stack(work: Callable[[], _T]) -> Future[_T]:
    """This also leaves the main thread free to notice Ctrl-C during a long query."""
    done: Future[_T] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            # The frames hold results, which may only be dropped on the thread that made them.
            done.set_exception(error.with_traceback(None))

    usual = threading.stack_size(_STACK_BYTES)
    threading.Thread(target=run, daemon=True).start()
    threading.stack_size(usual)
    return done
