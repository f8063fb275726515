"""The SPARQL editor: what a visitor asked, and the result as a table or as CSV."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import msgspec

from scholarcat.base.errors import InputError, bad_request, not_found
from scholarcat.base.wording import sentence
from scholarcat.exports.spreadsheets import inert
from scholarcat.release.views import outside
from scholarcat.sparql.formats import ROWS, Answer, Term
from scholarcat.sparql.messages import Query
from scholarcat.sparql.questions import Question, bind, parse_question
from scholarcat.web.linked_data.addresses import with_parameters
from scholarcat.web.linked_data.graphs import Graph
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import shortened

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
        return with_parameters(f"{links.root}query", query=self.question.text, **values)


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


def query_of(asked: Asked, graph: Graph, *, is_whole: bool) -> Query:
    """A page needs only the rows that it can show, and one more to tell that it is cut."""
    try:
        terms = bind(asked.question, asked.values, graph.identified)
    except InputError as error:
        raise bad_request(f"{sentence(error)}.") from None
    bindings = tuple((variable.value, str(term)) for variable, term in terms.items())
    most_rows = None if is_whole else _MOST_ROWS + 1
    return Query(asked.question.text, (), (), ROWS, ROWS, bindings, most_rows)


def _rows(answer: Answer) -> Iterator[list[Term]]:
    return map(msgspec.json.Decoder(list[Term]).decode, io.BytesIO(answer.body))


def result_csv(answer: Answer) -> Answer:
    # Excel takes a file without a byte order mark for the locale's encoding.
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8-sig", newline="")
    csv.writer(output).writerows([inert(term.text) for term in row] for row in _rows(answer))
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


def _table(visit: Visit, answer: Answer) -> Table:
    rows = _rows(answer)
    columns = [heading.text for heading in next(rows)]
    most = max(min(_MOST_ROWS, _MOST_CELLS // max(len(columns), 1)), 1)
    cells = [[_cell(visit, term) for term in row] for row in islice(rows, most)]
    return Table(columns, cells, next(rows, None) is not None)


def query_page(visit: Visit, asked: Asked, answer: Answer | None, problem: str) -> bytes:
    table = answer and _table(visit, answer)
    return visit.render("query.html", asked=asked, table=table, problem=problem)
