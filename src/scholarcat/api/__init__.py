"""What Python programs call: `convert` for records, and `open` for a workspace."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import msgspec
import pyoxigraph
import rdflib

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, open_output
from scholarcat.config.corrections import parse_corrections
from scholarcat.config.settings import identity_from, parse_config
from scholarcat.config.tables import MappingSettings
from scholarcat.config.toml import read_with
from scholarcat.exports.lists import checked_listing, list_format
from scholarcat.model.findings import Finding
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import checked_options
from scholarcat.rdf.formats import parts_of, triples_in
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.selection import FACETS, Count, Selection, Values
from scholarcat.release.views import Work
from scholarcat.sources.reading import Piece, Read, read_pieces
from scholarcat.sources.source import Unusable
from scholarcat.sparql.evaluation import Result
from scholarcat.sparql.local import run_query
from scholarcat.sparql.questions import Question, find_question, query_text
from scholarcat.web.linked_data.graphs import with_details
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import refuse_withdrawn
from scholarcat.workspace.switching import required_release

if TYPE_CHECKING:
    from scholarcat.release.search import Selected

_Path: TypeAlias = str | os.PathLike[str]
_Input: TypeAlias = _Path | Mapping[str, Any]

_T = TypeVar("_T")

Row: TypeAlias = dict[str, str | int | float | bool | None]

_STRING = pyoxigraph.NamedNode(f"{PREFIXES['xsd']}string")


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """A validated graph, and what was noticed on the way. `read == published + set_aside`."""

    graph: rdflib.Graph
    findings: tuple[Finding, ...]
    read: int
    published: int
    set_aside: int


def convert(
    inputs: _Input | Iterable[_Input],
    *,
    base_iri: str | None = None,
    portal: str | None = None,
    shapes: _Path | Iterable[_Path] = (),
    corrections: _Path | None = None,
    mapping: _Path | Mapping[str, Any] | None = None,
    registry: _Path | None = None,
    institution: _Path | Mapping[str, Any] | None = None,
    validator: str | None = None,
    jobs: int = 1,
) -> Conversion:
    """Turn records into one validated graph, as `scholarcat convert` does.

    An input is the path of a file or folder, or parsed JSON: a record or an API's response.
    `corrections` is a corrections.toml. `mapping` is a scholarcat.toml, or its `[mapping]` table.
    `registry` is ROR's dump. `institution` is a ROR id, a scholarcat.toml, or its `[institution]`.
    A bad record is set aside with a finding. An unusable file or argument raises `InputError`.
    With more than one job, call it under `if __name__ == "__main__"`: workers import the script.
    """
    listed = [shapes] if isinstance(shapes, str | os.PathLike) else shapes
    options = checked_options(
        base_iri=base_iri, portal=portal, shapes=map(Path, listed), validator=validator, jobs=jobs
    )
    if corrections is not None:
        parse = partial(parse_corrections, base_iri=options.base_iri)
        options = replace(options, corrections=_read(parse, corrections))
    if mapping is not None:
        options = replace(options, mapping=_mapping_settings(mapping).own_mapping())
    ours = [str(institution)] if isinstance(institution, str | os.PathLike) else institution
    dump = None if registry is None else Path(registry)
    options = replace(options, identity=identity_from(dump, ours or ()))
    with run_pipeline(_pieces(inputs, options.portal), options) as outcome:
        parts = parts_of(outcome.graph.turtle())
        return Conversion(
            graph=_rdflib_graph(chain.from_iterable(map(triples_in, parts))),
            findings=tuple(outcome.findings),
            read=outcome.read,
            published=outcome.published,
            set_aside=outcome.set_aside,
        )


def _read(parse: Callable[[str], _T], path: _Path) -> _T:
    if (parsed := read_with(parse, Path(path))) is None:
        raise InputError(f"there is no file {display_name(Path(path))}")
    return parsed


def _mapping_settings(mapping: _Path | Mapping[str, Any]) -> MappingSettings:
    if not isinstance(mapping, Mapping):
        return _read(parse_config, mapping).mapping
    try:
        return msgspec.convert(mapping, MappingSettings)
    except msgspec.ValidationError as error:
        raise InputError(f"the mapping is not valid: {error}") from None


def _pieces(inputs: _Input | Iterable[_Input], portal: str | None) -> Iterator[Read]:
    if isinstance(inputs, bytes) or not isinstance(inputs, os.PathLike | Iterable):
        raise InputError(f"give paths or parsed records, not {type(inputs).__name__}")
    items = [inputs] if isinstance(inputs, str | os.PathLike | Mapping) else inputs
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            if item == "":
                raise InputError("a path is empty")
            yield from read_pieces([Path(item)], portal)
        else:
            yield Piece(f"input {number}", _as_json(item), portal)


def _as_json(record: object) -> bytes | Unusable:
    """Records take the same way as those from files, limits included."""
    try:
        return json.dumps(dict(record) if isinstance(record, Mapping) else record).encode()
    except (TypeError, ValueError, RecursionError) as error:
        return Unusable(f"is not JSON data ({error})")


class Catalogue:
    """One release of a workspace. It stays the same, and on disk, whatever is built later."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._release = required_release(workspace.path)

    @property
    def release(self) -> str:
        """The release's name."""
        return self._release.name

    def query(self, text: str) -> list[Row] | bool | rdflib.Graph:
        """Run SPARQL: SELECT gives rows, ASK a bool, and CONSTRUCT and DESCRIBE a graph."""
        return self._run(Question("", "", (), query_text(text.encode(errors="replace"))), {})

    def ask(self, question: str, /, **parameters: str | float) -> list[Row] | bool | rdflib.Graph:
        """Run a saved question."""
        values = {name: str(value) for name, value in parameters.items()}
        return self._run(find_question(self._workspace.path, question), values)

    def _run(self, question: Question, values: dict[str, str]) -> list[Row] | bool | rdflib.Graph:
        return run_query(self._release, question, values, self._workspace.config.server, _plain)

    def search(self, text: str = "", *, limit: int = 20, **filters: Values) -> list[Work]:
        """The first works of a selection: the best if there are words, and else the newest."""
        if limit < 0:
            raise InputError("the limit must not be negative")
        iris = self._selected(text, filters).page(0, limit)
        return list(map(self._release.views.work, iris))

    def works(self, text: str = "", **filters: Values) -> Iterator[Work]:
        """All the works of a selection, one at a time."""
        return self._selected(text, filters).works()

    def count(self, text: str = "", **filters: Values) -> int:
        return self._selected(text, filters).count

    def counts(self, facet: str, text: str = "", /, **filters: Values) -> list[Count]:
        """How many works of a selection have each value of a facet, the most first."""
        if facet not in FACETS:
            raise InputError(f"there is no facet {facet!r}; there are {', '.join(FACETS)}")
        return self._selected(text, filters).counts(facet)

    def export(
        self,
        path: _Path,
        text: str = "",
        *,
        format: str | None = None,
        style: _Path | None = None,
        **filters: Values,
    ) -> int:
        """Write a selection as `scholarcat list` does, and give the number of its works."""
        chosen = list_format(format, Path(path))
        refuse_withdrawn(self._workspace, self._release)
        listing = checked_listing(self._release, self._selected(text, filters), chosen, style)
        with open_output(Path(path)) as file:
            file.writelines(chosen.chunks(listing))
        return listing.selected.count

    def _selected(self, text: str, filters: Mapping[str, Values]) -> "Selected":
        selected = self._release.select(Selection.of(text, **filters))
        selected.check()
        return selected

    def work(self, identifier: str) -> Work:
        """The work that a DOI, an IRI, a landing page or another of its identifiers names."""
        iri = self._described(identifier)
        if not self._release.views.node(iri).is_work:
            raise InputError(f"{identifier!r} is not a work; `node` describes it")
        return self._release.views.work(iri)

    def node(self, identifier: str) -> rdflib.Graph:
        """A node's statements, with those of the people, files and the like that it leads to."""
        return _rdflib_graph(with_details(self._release, [self._described(identifier)]))

    def graph(self) -> rdflib.Graph:
        """The whole graph, in memory."""
        return _rdflib_graph(self._release.triples())

    def _described(self, identifier: str) -> str:
        iri = self._release.identified(identifier).value
        if not self._release.describes(iri):
            raise InputError(f"the catalogue does not describe {identifier!r}")
        return iri


def open(path: _Path = ".") -> Catalogue:
    """The current release of a workspace."""
    return Catalogue(Workspace(Path(path)))


def _plain(result: Result) -> list[Row] | bool | rdflib.Graph:
    if isinstance(result, pyoxigraph.QueryBoolean):
        return bool(result)
    if not isinstance(result, pyoxigraph.QuerySolutions):
        return _rdflib_graph(result)
    names = [variable.value for variable in result.variables]
    return [dict(zip(names, map(_cell, row), strict=True)) for row in result]


def _cell(term: object) -> str | int | float | bool | None:
    """Dates stay text, as many state only a year or a month."""
    if term is None or isinstance(term, pyoxigraph.Triple):
        return None if term is None else str(term)
    value = _term(term).toPython()
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, int | float) else str(_term(term))


def _rdflib_graph(triples: Iterable[pyoxigraph.Quad | pyoxigraph.Triple]) -> rdflib.Graph:
    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for quad in triples:
        graph.add((_term(quad.subject), _term(quad.predicate), _term(quad.object)))
    return graph


def _term(term: object) -> rdflib.URIRef | rdflib.BNode | rdflib.Literal:
    if isinstance(term, pyoxigraph.NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, pyoxigraph.BlankNode):
        return rdflib.BNode(term.value)
    if not isinstance(term, pyoxigraph.Literal):
        raise InputError("the result has a triple as a term, which rdflib cannot hold")
    if term.language or term.datatype == _STRING:
        return rdflib.Literal(term.value, lang=term.language)
    # By default rdflib would rewrite what was validated, `Z` as `+00:00` for one.
    return rdflib.Literal(term.value, datatype=term.datatype.value, normalize=False)
