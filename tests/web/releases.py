"""Releases made by hand, for graphs that no record would give."""

import msgspec
from pyoxigraph import NamedNode, RdfFormat, Store

from scholarcat.pipeline.options import no_progress
from scholarcat.pipeline.workers import Workers
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.rdf.nodes import Unit
from scholarcat.release.contents import Contents
from scholarcat.release.reader import MANIFEST, STORE, Manifest
from scholarcat.release.write.assembly import index_catalogue
from scholarcat.release.write.downloads import write_downloads
from scholarcat.release.write.store import count_usage, index_usage

BASE = "https://catalogue.example/"


def block(subject, *statements):
    return f"<{subject}>\n    " + " ;\n    ".join(statements) + " .\n\n"


def links(predicate, iris):
    return f"{predicate} " + " ,\n        ".join(f"<{iri}>" for iri in iris)


def numbered_works(count, label="Work"):
    """The blocks of a catalogue whose works all have one publisher."""
    iris = [f"{BASE}dataset/{number}" for number in range(count)]
    publisher = f"dct:publisher <{BASE}organization/press>"
    yield block(
        f"{BASE}catalog", "a dcat:Catalog", links("dcat:dataset", iris), 'dct:title "Numbers"'
    )
    for number, iri in enumerate(iris):
        yield block(iri, "a dcat:Dataset", f'dct:title "{label} {number}"', publisher)
    yield block(f"{BASE}organization/press", "a foaf:Agent", 'foaf:name "The Press"')


def write_release(folder, blocks, named_graphs=None):
    """`named_graphs` maps graph names to files, which only the store gets."""
    blocks = list(blocks)
    dump = (TURTLE_HEADER + "".join(blocks)).encode()
    units = (
        Unit.of("shared" if number else "catalog", [(text[1 : text.index(">")], text.encode())])
        for number, text in enumerate(blocks)
    )
    folder.mkdir(parents=True, exist_ok=True)
    contents = Contents.create(folder)
    digest = write_downloads(units, contents, None, Workers(1), no_progress)
    store = Store(folder / STORE)
    store.bulk_load(dump, RdfFormat.TURTLE)
    triples = len(store)
    for name, path in (named_graphs or {}).items():
        store.load(path=path, to_graph=NamedNode(name))
    store.flush()
    index_usage(contents, count_usage(store))
    del store
    index_catalogue(contents)
    contents.close()
    manifest = Manifest(
        digest=digest,
        built="2024-01-01T00:00:00Z",
        base_iri=BASE,
        title="<b>Made</b> by hand",
        resources=dump.count(b"a dcat:Dataset"),
        triples=triples,
    )
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))
    return folder
