"""The user's own RDF, which `[build] triples` adds to the graph that the records make."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import Any

from pyoxigraph import (
    BlankNode,
    CanonicalizationAlgorithm,
    Dataset,
    NamedNode,
    RdfFormat,
    Triple,
    parse,
)

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.wording import counted
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.pipeline.checking import advice, is_violation
from scholarcat.rdf.formats import triples_in, turtle_document
from scholarcat.rdf.minting import absolute, owner_key, relative
from scholarcat.rdf.namespaces import term
from scholarcat.rdf.nodes import Unit
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.validator import Validator
from scholarcat.values.identifiers import DOI, REGISTRIES, identifier_iri
from scholarcat.values.references import digest

# A shape looks at a node, at those it links to, and at the classes of theirs.
_STEPS_SEEN_BY_SHAPES = 3
_QUOTED = 3


def read_triples(paths: Iterable[Path], base_iri: str) -> list[Triple]:
    try:
        return [triple for path in paths for triple in _read(path, base_iri)]
    except InputError as error:
        raise InputError(f"the triples {error}") from None


def _read(path: Path, base_iri: str) -> Iterator[Triple]:
    graph = Dataset(parse(read_as_turtle(path, base_iri, is_limited=True), RdfFormat.TURTLE))
    # The graph has no blank nodes, and a build must give the same IRIs each time.
    graph.canonicalize(CanonicalizationAlgorithm.UNSTABLE)

    def named(term: Any) -> Any:
        is_blank = isinstance(term, BlankNode)
        return NamedNode(f"{base_iri}node/{digest(path.name, term.value)}") if is_blank else term

    return (Triple(named(quad.subject), quad.predicate, named(quad.object)) for quad in graph)


class OwnTriples:
    """Each statement goes with its subject, so that it is served wherever that node is."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self._about: dict[str, set[Triple]] = defaultdict(set)
        for triple in triples:
            self._about[_iri(triple.subject)].add(triple)

    def added_to(self, units: Iterable[Unit]) -> Iterator[Unit]:
        waiting = dict(self._about)
        for unit in units:
            if waiting and any(iri in waiting for iri, _ in unit.sizes):
                blocks = [(iri, _with(own, waiting.pop(iri, set()))) for iri, own in unit.blocks()]
                unit = Unit.of(unit.kind, blocks)
            yield unit
        for iri in sorted(waiting):
            yield Unit.of("shared", [(iri, _with(b"", waiting[iri]))])

    def check(self, units: Callable[[], Iterable[Unit]], validator: Validator) -> list[Finding]:
        """Fail if they make the graph violate the shapes. Only their surroundings are looked at."""
        around = _surroundings(units, self._about)
        before = set(validator.check(_document(around)))
        results = [r for r in validator.check(_document(self.added_to(around))) if r not in before]
        if violations := [f"<{r.focus}>: {r.message}" for r in results if is_violation(r)]:
            raise ScholarcatError(
                "the files of [build] triples violate the shapes in "
                f"{counted(len(violations), 'place')}: {' '.join(violations[:_QUOTED]).rstrip('.')}"
            )
        return [advice(result.focus, result).about("", result.focus) for result in results]


def fitted(
    triples: list[Triple],
    units: Iterable[Unit],
    base_iri: str,
    main: Callable[[str], str],
    hidden: Container[str],
) -> tuple[OwnTriples, list[Finding]]:
    """Call each node as the graph does, and keep what was hidden or withdrawn from coming back."""

    def reference(iri: str) -> str:
        is_registered = any(site.partition("//")[2] in iri[:30] for site in REGISTRIES.values())
        return relative((is_registered and identifier_iri(iri)) or iri, base_iri)

    def renamed(term: Any) -> Any:
        iri = _iri(term)
        return NamedNode(absolute(main(reference(iri)), base_iri)) if iri else term

    def is_hidden(term: Any) -> bool:
        return any(reference(_iri(one)) in hidden for one in (term, renamed(term)) if _iri(one))

    shown = [one for one in triples if not (is_hidden(one.subject) or is_hidden(one.object))]
    kept = [Triple(renamed(one.subject), one.predicate, renamed(one.object)) for one in shown]
    of_records = (DOI, f"{base_iri}dataset/", f"{base_iri}work/")
    subjects = {_iri(one.subject) for one in kept}
    absent = {iri for iri in subjects if iri.startswith(of_records) or owner_key(iri, base_iri)}
    absent -= {_iri(one.subject) for one in kept if one.predicate == term("rdf:type")}
    absent.difference_update(iri for unit in units for iri, _ in unit.sizes)
    message = "The catalogue does not hold it, so what [build] triples says of it is left out."
    remark = Remark("warning", Code.DANGLING_LINK, "", message)
    own = OwnTriples(one for one in kept if _iri(one.subject) not in absent)
    return own, [remark.about("", iri) for iri in sorted(absent)]


def _iri(term: object) -> str:
    return term.value if isinstance(term, NamedNode) else ""


def _with(turtle: bytes, triples: set[Triple]) -> bytes:
    new = triples and triples - {quad.triple for quad in triples_in(turtle)}
    return turtle + "".join(sorted(f"{triple} .\n" for triple in new)).encode() + b"\n" * bool(new)


def _document(units: Iterable[Unit]) -> str:
    return turtle_document(unit.turtle for unit in units)


def _surroundings(units: Callable[[], Iterable[Unit]], about: dict[str, set[Triple]]) -> list[Unit]:
    found: dict[tuple[str, str], Unit] = {}
    wanted = set(about)
    linked = {_iri(triple.object) for triples in about.values() for triple in triples}
    for _ in range(_STEPS_SEEN_BY_SHAPES):
        for unit in units():
            if (unit.kind, unit.iri) not in found and any(iri in wanted for iri, _ in unit.sizes):
                found[unit.kind, unit.iri] = unit
                # The catalogue links to everything.
                if unit.kind != "catalog":
                    linked.update(_iri(quad.object) for quad in triples_in(unit.turtle))
        wanted, linked = linked, set()
    return list(found.values())
