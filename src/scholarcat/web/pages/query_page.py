"""The SPARQL editor: what a visitor asked, and the result as a table or as CSV.

Oxigraph's parsers recurse, and a deeply nested triple term would end the server's own process.
TSV and N-Triples have a row on a line, so they need none.
"""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import NamedTuple
from urllib.parse import urlencode

from scholarcat.base.errors import InputError, bad_request, not_found
from scholarcat.base.wording import sentence
from scholarcat.exports.spreadsheets import inert
from scholarcat.release.views import outside
from scholarcat.sparql.formats import GRAPH_OFFERS, RESULTS_OFFERS, Answer
from scholarcat.sparql.messages import Query
from scholarcat.sparql.questions import Question, bind, parse_question
from scholarcat.web.linked_data.graphs import Graph
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import shortened

TSV = next(offer for offer in RESULTS_OFFERS if "tsv" in offer.names)
N_TRIPLES = next(offer for offer in GRAPH_OFFERS if "ntriples" in offer.names)


class Term(NamedTuple):
    text: str
    is_iri: bool = False


def result_rows(answer: Answer) -> tuple[list[str], Iterator[list[Term]]]:
    """The names of the columns, and the rows. An unbound value is empty."""
    lines = (line.decode().removesuffix("\n") for line in io.BytesIO(answer.body))
    if answer.media_type == N_TRIPLES.label:
        triples = (line.removesuffix(" .").split(" ", 2) for line in lines)
        return ["subject", "predicate", "object"], (list(map(_term, row)) for row in triples)
    heading = next(lines, "")
    if heading in ("true", "false"):
        return ["answer"], iter([[Term(heading)]])
    names = [name.removeprefix("?") for name in heading.split()]
    return names, (list(map(_term, line.split("\t"))) for line in lines)


def _term(written: str) -> Term:
    if written.startswith('"'):
        return Term(scanstring(written, 1, False)[0])
    if written.startswith("<") and not written.startswith("<<"):
        return Term(written[1:-1], is_iri=True)
    return Term(written)


_MOST_CELLS = 5000
_MOST_ROWS = 500
_LONGEST_CELL = 500
_MOST_PARAMETERS = 20
_FIRST_QUERY = """\
SELECT ?work ?title ?year
WHERE {
  ?work a dcat:Dataset ; dct:title ?title ; scholarcat:year ?year .
}
LIMIT 20
"""


class Asked(NamedTuple):
    question: Question
    values: dict[str, str]
    is_sent: bool = True
    fault: str = ""

    @property
    def is_complete(self) -> bool:
        needed = (one.name for one in self.question.parameters if one.is_required)
        return self.is_sent and not self.fault and all(name in self.values for name in needed)

    def address(self, links: Links) -> str:
        if self.question.name:
            return links.question(self.question.name, **self.values)
        values = {f"p.{name}": value for name, value in self.values.items()}
        return f"{links.root}query?{urlencode({'query': self.question.text, **values})}"


def read_asked(parameters: Mapping[str, str], look: Look) -> Asked:
    if text := parameters.get("query", "").replace("\r\n", "\n"):
        try:
            if text.count("@param") > _MOST_PARAMETERS:
                raise InputError(f"a question takes at most {_MOST_PARAMETERS} parameters")
            question = parse_question("", text)
        except InputError as error:
            return Asked(Question("", "", (), text), {}, fault=f"{sentence(error)}.")
    elif name := parameters.get("question"):
        if name not in look.questions:
            raise not_found("There is no saved question with this name.")
        question = look.questions[name]
    else:
        return Asked(Question("", "", (), _FIRST_QUERY), {}, is_sent=False)
    values = {one.name: parameters.get(f"p.{one.name}", "").strip() for one in question.parameters}
    return Asked(question, {name: value for name, value in values.items() if value})


def query_of(asked: Asked, graph: Graph) -> Query:
    try:
        terms = bind(asked.question, asked.values, graph.identified)
    except InputError as error:
        raise bad_request(f"{sentence(error)}.") from None
    bindings = tuple((variable.value, str(term)) for variable, term in terms.items())
    return Query(asked.question.text, (), (), TSV, N_TRIPLES, bindings)


def _rows(answer: Answer, asked: Asked) -> tuple[list[str], Iterator[list[Term]]]:
    """Parameters have to be selected to be bound, and would only repeat what was typed."""
    names, rows = result_rows(answer)
    kept = [place for place, name in enumerate(names) if name not in asked.values]
    if not kept:
        return names, rows
    return [names[place] for place in kept], ([row[place] for place in kept] for row in rows)


def result_csv(answer: Answer, asked: Asked) -> Answer:
    columns, rows = _rows(answer, asked)
    # Excel takes a file without a byte order mark for the locale's encoding.
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8-sig", newline="")
    writer = csv.writer(output)
    writer.writerow(columns)
    writer.writerows([inert(term.text) for term in row] for row in rows)
    return Answer(output.detach().getvalue(), "text/csv")


class Cell(NamedTuple):
    text: str
    address: str = ""


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]
    is_cut: bool


def _cell(visit: Visit, term: Term) -> Cell:
    if not term.is_iri or len(term.text) > _LONGEST_CELL:
        return Cell(shortened(term.text, _LONGEST_CELL))
    links, iri = visit.links, term.text
    is_here = iri.startswith(links.base_iri) or visit.release.describes(iri)
    return Cell(links.text(iri), links.node(iri) if is_here else outside(iri))


def _table(visit: Visit, answer: Answer, asked: Asked) -> Table:
    columns, rows = _rows(answer, asked)
    most = max(min(_MOST_ROWS, _MOST_CELLS // max(len(columns), 1)), 1)
    cells = [[_cell(visit, term) for term in row] for row in islice(rows, most)]
    return Table(columns, cells, next(rows, None) is not None)


def query_page(visit: Visit, asked: Asked, answer: Answer | None, problem: str) -> bytes:
    return visit.render(
        "query.html",
        asked=asked,
        table=answer and _table(visit, answer, asked),
        problem=problem,
    )
