"""Looking things up in a release's store, by whatever identifier people have for them."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, QuerySolution, QuerySolutions, Store

from scholarcat.base.errors import InputError
from scholarcat.rdf.namespaces import PREFIXES, term
from scholarcat.values.identifiers import identifier_iri


def select(store: Store, query: str) -> Iterator[QuerySolution]:
    solutions = store.query(query, prefixes=PREFIXES)
    assert isinstance(solutions, QuerySolutions)
    return solutions


def subjects(store: Store, property: str, value: NamedNode | Literal) -> list[NamedNode]:
    quads = store.quads_for_pattern(None, term(property), value)
    return sorted((one.subject for one in quads if isinstance(one.subject, NamedNode)), key=str)


def objects(store: Store, node: NamedNode, property: str) -> list[str]:
    found = (quad.object for quad in store.quads_for_pattern(node, term(property), None))
    return sorted(one.value for one in found if isinstance(one, NamedNode | Literal))


def main_node(store: Store, node: NamedNode) -> NamedNode:
    """The node that an alias leads to. Any other leads to itself."""
    return next(iter(subjects(store, "owl:sameAs", node)), node)


def find_node(store: Store, identifier: str) -> NamedNode:
    """The node that an identifier names. The graph need not describe it, as a cited paper."""
    found = nodes_named(store, identifier)
    if len(found) > 1:
        choices = ", ".join(node.value for node in found[:10])
        raise InputError(f"several works have the identifier {identifier}; give one of {choices}")
    if not found:
        raise InputError(
            f"{identifier!r} identifies nothing in the graph; give a DOI, an ORCID iD, a ROR or "
            "OpenAlex id, a dataset's id, or an IRI"
        )
    return found[0]


def nodes_named(store: Store, identifier: str) -> list[NamedNode]:
    text = identifier.strip().removeprefix("<").removesuffix(">")
    iri = identifier_iri(text) or text
    try:
        node = main_node(store, NamedNode(iri))
    except ValueError:
        return _works(store, subjects(store, "dct:identifier", Literal(text)))
    if iri != text or objects(store, node, "dct:title"):
        return [node]
    return _works(store, subjects(store, "dcat:landingPage", node)) or [node]


def _works(store: Store, nodes: list[NamedNode]) -> list[NamedNode]:
    """Source records have identifiers too, but no title."""
    return [node for node in nodes if objects(store, node, "dct:title")]
