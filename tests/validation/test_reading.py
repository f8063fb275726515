import gzip

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from scholarcat.base.errors import InputError
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.terms import triples_of
from tests.validation.graphs import HEADER

GRAPH = (
    HEADER
    + """:d dct:title "Régen << 2"@de ; :n "007"^^xsd:nonNegativeInteger ; :part _:p . # <<"""
)
TRIPLES = set(triples_of(GRAPH))
SYNTAXES = {
    "ttl": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    "rdf": RdfFormat.RDF_XML,
}
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">\n'


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return set(triples_of(read_as_turtle(path)))


@pytest.mark.parametrize("extension", SYNTAXES)
def test_a_format_is_read_however_the_file_is_saved(tmp_path, extension):
    syntax = SYNTAXES[extension]
    source = (
        GRAPH.replace(":d ", ":g { :d ").replace("# <<", "}") if syntax.supports_datasets else GRAPH
    )
    content = serialize(parse(source, RdfFormat.TRIG), format=syntax)
    assert read(tmp_path / f"a.{extension}", content) == TRIPLES
    assert read(tmp_path / f"b.{extension.upper()}.GZ", gzip.compress(content)) == TRIPLES
    assert read(tmp_path / "c", b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")) == TRIPLES
    assert read(tmp_path / "d.txt", gzip.compress(content)) == TRIPLES


def test_brackets_in_strings_and_comments_are_no_triple_terms(tmp_path):
    assert read(tmp_path / "a.ttl", GRAPH) == TRIPLES


def test_relative_iris_start_from_the_file(tmp_path):
    (triple,) = read(tmp_path / "a.ttl", "<#it> <urn:x:p> 1 .")
    assert triple.subject.value == f"{(tmp_path / 'a.ttl').as_uri()}#it"


def test_entities_that_abbreviate_namespaces_are_read(tmp_path):
    text = f'<!DOCTYPE r [<!ENTITY x "urn:x:">]>{XML}<x:C rdf:about="&x;a"/></rdf:RDF>'
    (triple,) = read(tmp_path / "a.owl", text)
    assert triple.subject.value == "urn:x:a"


def test_a_key_that_the_context_does_not_map_is_ignored(tmp_path):
    assert len(read(tmp_path / "a.json", '{"@id": "urn:x:a", "note": 1, "urn:x:p": 2}')) == 1


def test_deep_turtle_is_read(tmp_path):
    assert (
        len(read(tmp_path / "a.ttl", "[ <urn:p> " * 20_000 + "1" + " ]" * 20_000 + ".")) == 20_000
    )


ENTITIES = "".join(f'<!ENTITY e{number + 1} "{f"&e{number};" * 10}">' for number in range(3))
TERMS = ",".join(f'"t{number}": "t{number + 1}:x/"' for number in range(20_000))
FAULTS = {
    "syntax.ttl": ("<urn:a> <urn:p> 1 .\n<urn:a> <urn:p> .", "Turtle: line 2 column 17"),
    "unnamed": ("<urn:a> <urn:p> 1 .\nx:a", "Turtle: line 2"),
    "latin.ttl": (b'\n<urn:a> <urn:p> "\xe9" .', "line 2 is not UTF-8"),
    "cut.ttl.gz": (gzip.compress(GRAPH.encode())[:-20], "cannot be unpacked"),
    "cut.rdf": (XML + "<x:C>\n<x:p>1</x:p>", "RDF/XML: line 3, column 13"),
    "iri.rdf": (XML + '<x:C/>\n<x:C rdf:about="a b"/>\n</rdf:RDF>', "line 3: .*'a b'"),
    "deep.rdf": (XML + "<x:C><x:p>" * 50_000, "nested more than 500 deep"),
    "entities.rdf": (f'<!DOCTYPE r [<!ENTITY e0 "a">{ENTITIES}]>{XML}', "made of several others"),
    "external.rdf": (f'<!DOCTYPE r [<!ENTITY e SYSTEM "other.xml">]>{XML}', "nothing is fetched"),
    "syntax.jsonld": ('{"@id": "urn:a",\n"urn:p" 1}', "JSON-LD: line 2, column 9"),
    "grammar.jsonld": ('{"urn:p":\n{"@value": 1, "@id": "urn:a"}}', "line 2: @value and @id"),
    "iri.jsonld": ('{"@id": "urn:a b", "urn:p": 1}', "<urn:a b>: Invalid IRI"),
    "language.jsonld": ('{"urn:p": {"@value": "a", "@language": "pt_BR"}}', "@pt_BR"),
    "deep.jsonld": ('{"urn:p":' * 50_000 + "1" + "}" * 50_000, "nested too deeply"),
    "terms.jsonld": (f'{{"@context": {{{TERMS}}}, "t0": 1}}', "more than 4,000 terms"),
    "deep.ttl": ("<urn:a> <urn:p>\n" + "<<( <urn:a> <urn:p> " * 100_000, "line 2: triple terms"),
    "annotated.ttl": ("<urn:a> <urn:p> 1 {| <urn:q> 2 |} .", "triple terms"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, name):
    content, cause = FAULTS[name]
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, content)
