"""The functions that Python programs call."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import pyoxigraph
import rdflib

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Finding
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import checked_options
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.rdf.writing import parts_of, triples_in
from scholarcat.sources.envelopes import Unusable
from scholarcat.sources.reading import Piece, Read, read_pieces

_Path: TypeAlias = str | os.PathLike[str]
_Input: TypeAlias = _Path | Mapping[str, Any]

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
    validator: str | None = None,
    jobs: int = 1,
) -> Conversion:
    """Turn records into one validated graph, as `scholarcat convert` does.

    An input is the path of a file or folder, or parsed JSON: a record or an API's response.
    A bad record is set aside with a finding. An unusable file or argument raises `InputError`.
    With more than one job, call it under `if __name__ == "__main__"`: workers import the script.
    """
    listed = [shapes] if isinstance(shapes, str | os.PathLike) else shapes
    options = checked_options(
        base_iri=base_iri, portal=portal, shapes=map(Path, listed), validator=validator, jobs=jobs
    )
    with run_pipeline(_pieces(inputs, options.portal), options) as outcome:
        return Conversion(
            graph=_rdflib_graph(outcome.graph.turtle()),
            findings=tuple(outcome.findings),
            read=outcome.read,
            published=outcome.published,
            set_aside=outcome.set_aside,
        )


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


def _rdflib_graph(turtle: Iterable[str]) -> rdflib.Graph:
    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for quad in chain.from_iterable(map(triples_in, parts_of(turtle))):
        graph.add((_term(quad.subject), _term(quad.predicate), _term(quad.object)))
    return graph


def _term(term: object) -> rdflib.URIRef | rdflib.Literal:
    if not isinstance(term, pyoxigraph.Literal):
        assert isinstance(term, pyoxigraph.NamedNode)
        return rdflib.URIRef(term.value)
    if term.language or term.datatype == _STRING:
        return rdflib.Literal(term.value, lang=term.language)
    # By default rdflib would rewrite what was validated, `Z` as `+00:00` for one.
    return rdflib.Literal(term.value, datatype=term.datatype.value, normalize=False)
