"""Releases made by hand, for graphs that no record would give."""

import hashlib

import msgspec
from pyoxigraph import NamedNode, RdfFormat, Store

from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.release.reader import CHECKSUMS, DOWNLOADS, MANIFEST, STORE, Manifest
from scholarcat.release.write.nodes import count_usage, index_dump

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
    dump = (TURTLE_HEADER + "".join(blocks)).encode()
    digest = hashlib.sha256(dump).hexdigest()
    (folder / DOWNLOADS).mkdir(parents=True)
    (folder / DOWNLOADS / "dump.ttl").write_bytes(dump)
    (folder / DOWNLOADS / CHECKSUMS).write_text(f"{digest}  dump.ttl\n")
    store = Store(folder / STORE)
    store.bulk_load(dump, RdfFormat.TURTLE)
    triples = len(store)
    for name, path in (named_graphs or {}).items():
        store.load(path=path, to_graph=NamedNode(name))
    store.flush()
    del store
    index_dump(folder)
    count_usage(folder)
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
