"""Which papers `orkg export` and `orkg push` take."""

from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace
from pyoxigraph import NamedNode, QuerySolutions

from scholarcat.base.errors import InputError
from scholarcat.cli.query_guard import ask, run_guarded
from scholarcat.cli.query_input import read_query
from scholarcat.config.tables import OrkgSettings, ServerSettings, clean_field
from scholarcat.orkg.holdings import Holdings
from scholarcat.orkg.selection import Selector
from scholarcat.sparql.questions import Question
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.settings import clean_option


class Choice(NamedTuple):
    dois: list[str]
    query: Question | None
    default_field: str | None

    def selector(self, holdings: Holdings, settings: OrkgSettings) -> Selector:
        default = self.default_field or settings.default_field
        return Selector(holdings, replace(settings, default_field=default))

    def iris(self, selector: Selector, linked: Container[str], server: ServerSettings) -> list[str]:
        if self.query:
            return list(selector.among(_first_column(self.query, selector.holdings, server)))
        return [selector.with_doi(doi) for doi in self.dois] or selector.unlinked(linked)


def read_choice(dois: list[str] | None, sparql: str | None, default_field: str | None) -> Choice:
    if dois and sparql is not None:
        raise InputError("give either --doi or --sparql")
    if default_field is not None:
        default_field = clean_option("--default-field", default_field, clean_field)
    return Choice(
        [clean_option("--doi", doi, clean_doi) for doi in dois or ()],
        None if sparql is None else read_query(sparql, None),
        default_field,
    )


def _first_column(query: Question, holdings: Holdings, server: ServerSettings) -> list[str]:
    iris: dict[str, None] = {}

    def run() -> None:
        rows = ask(holdings.store, query.text, holdings.base_iri, server)
        if not isinstance(rows, QuerySolutions) or not rows.variables:
            raise InputError("--sparql takes a SELECT query whose first column holds papers")
        column = rows.variables[0]
        for term in filter(None, (row[column] for row in rows)):
            if not isinstance(term, NamedNode):
                raise InputError(f"the first column, {column}, must hold papers, not {term}")
            iris[term.value] = None

    run_guarded(query, run)
    return list(iris)
