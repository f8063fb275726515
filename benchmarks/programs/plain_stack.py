"""Our finished triples through rdflib and pySHACL with our shapes, to Turtle: OUTPUT GRAPH...

Each graph is checked and written on its own, as it slows down on a large one.
Prints the CPU seconds that went into reading the triples, which is no part of its job.
"""

import sys
import time
from pathlib import Path

import pyoxigraph
import pyshacl
import rdflib

SHAPES = Path(__file__).parents[2] / "shapes"


def term(one: pyoxigraph.NamedNode | pyoxigraph.Literal) -> rdflib.term.Identifier:
    if not isinstance(one, pyoxigraph.Literal):
        return rdflib.URIRef(one.value)
    if one.language or one.datatype.value == str(rdflib.XSD.string):
        return rdflib.Literal(one.value, lang=one.language)
    return rdflib.Literal(one.value, datatype=one.datatype.value, normalize=False)


def main(output: Path, *graphs: Path) -> None:
    shapes, reading = rdflib.Graph(), 0.0
    for path in sorted(SHAPES.glob("*.ttl")):
        shapes.parse(path)
    with output.open("wb") as file:
        for path in graphs:
            started = time.process_time()
            triples = [tuple(map(term, quad.triple)) for quad in pyoxigraph.parse(path=path)]
            reading += time.process_time() - started
            graph = rdflib.Graph()
            for triple in triples:
                graph.add(triple)
            conforms, _, report = pyshacl.validate(
                graph, shacl_graph=shapes, inplace=True, allow_warnings=True
            )
            if not conforms:
                sys.exit(report[:2000])
            graph.serialize(file, "turtle")
    print(reading)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
