"""The engines, on a user's shapes."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib
from rdflib import RDF, SH

from scholarcat.base.errors import InputError
from scholarcat.validation import validator as validator_module
from scholarcat.validation.reading import read_as_turtle
from scholarcat.validation.results import Result
from scholarcat.validation.validator import check_engine, own_validator, user_validator
from tests.support import shared
from tests.validation.graphs import (
    DATASET,
    ENGINES,
    HEADER,
    needs_fast_engine,
    on_datasets,
    validator_for,
    written,
)

SUITE = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")
GRAPH = f"{HEADER}{DATASET} ; :size 7 ; :maker :m . :m :name 'Ann'@en-GB ."


def with_query(query):
    return f':S sh:targetClass dcat:Dataset ; sh:sparql [ sh:select """{query}""" ] .'


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (
            "sh:path dct:license ; sh:minCount 1",
            "dct:license is missing or has too few values: the least allowed is 1.",
        ),
        ("sh:path dct:title ; sh:in ('Sun' 'Snow')", "dct:title must be one of Sun, Snow."),
        ("sh:path :size ; sh:maxInclusive 5", "urn:x:size must be at most 5."),
        (
            "sh:path :size ; sh:or ([sh:datatype xsd:date] :Named)",
            "urn:x:size must meet at least one of these: "
            "[sh:datatype xsd:date], the shape urn:x:Named.",
        ),
        (
            "sh:path (:maker :name) ; sh:languageIn ('de')",
            "<urn:x:maker>/<urn:x:name> must be in one of the languages de.",
        ),
        (
            "sh:path [sh:oneOrMorePath [sh:inversePath dct:hasPart]] ; sh:hasValue :w",
            "(^dct:hasPart)+ must include the value urn:x:w.",
        ),
        (
            "sh:path :size ; sh:maxLength 0 ; sh:message 'Zu groß'@de, '{$this}: {?value}!'@en",
            "urn:x:d: 7!",
        ),
    ],
)
def test_a_result_is_a_sentence(tmp_path, engine, constraints, message):
    shapes = on_datasets(constraints) + ":Named sh:nodeKind sh:IRI ."
    assert [one.message for one in validator_for(tmp_path, shapes, engine).check(GRAPH)] == [
        message
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_result_in_full(tmp_path, engine):
    shapes = """:S sh:targetSubjectsOf :name ; sh:closed true ; sh:severity sh:Info ."""
    assert validator_for(tmp_path, shapes, engine).check(GRAPH) == [
        Result(
            focus="urn:x:m",
            path="urn:x:name",
            value='"Ann"@en-gb',
            severity="info",
            message="urn:x:name is not allowed on this node.",
            component="ClosedConstraintComponent",
            properties=("urn:x:name",),
            literal="Ann",
        )
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_blank_nodes_keep_their_labels_or_are_numbered(engine):
    turtle = HEADER + "[] a skos:Concept . _:mine a skos:Concept . _:anon1 a skos:Concept ."
    assert [one.focus for one in own_validator(engine).check(turtle)] == [
        "_:anon1",
        "_:anon2",
        "_:mine",
    ]


@needs_fast_engine
def test_the_fast_engine_tells_many_blank_nodes_apart():
    """The engine may parse a large graph in several threads."""
    from scholarcat.validation.fast_engine import FastEngine

    turtle = HEADER + "".join(
        f"_:n{number} a skos:Concept ; skos:prefLabel '{'x' * 200}' ;"
        f" skos:broader _:n{number * 7 % 30_000} .\n"
        for number in range(30_000)
    )
    faulty = {f"n{number}" for number in range(0, 30_000, 997)}
    turtle += "".join(f"_:{label} skos:broader '{label}' .\n" for label in faulty)
    breaches = FastEngine(own_validator().shapes).breaches(turtle)
    assert {(one.focus.value, one.value.value) for one in breaches} == {
        (one, one) for one in faulty
    }


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("datatype", "good", "bad"),
    [
        ("date", "2021-03-04", "2021-03-04T05:06:07Z"),
        ("dateTime", "2021-03-04T05:06:07Z", "2021-03-04"),
        ("gYear", "1987", "banana"),
        ("gYearMonth", "2021-12", "2021-13"),
        ("hexBinary", "0aff", "abc"),
        ("base64Binary", "YQ==", "YQ="),
        ("dayTimeDuration", "P1DT2H", "P1Y"),
        ("double", "-1.5E3", "1_0"),
        ("integer", "+07", " 7"),
    ],
)
def test_an_ill_formed_literal_fails_its_datatype(tmp_path, engine, datatype, good, bad):
    validator = validator_for(
        tmp_path, on_datasets(f"sh:path :p ; sh:datatype xsd:{datatype}"), engine
    )
    (result,) = validator.check(
        f'{GRAPH} :d :p "{good}"^^xsd:{datatype}, "{bad}"^^xsd:{datatype} .'
    )
    assert (result.component, result.value.split('"')[1]) == ("DatatypeConstraintComponent", bad)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("constraints", "failing"),
    [
        ("sh:pattern '^a$'", 2),
        ("sh:pattern '^a[$]?$' ; sh:flags 'm'", 0),
        ("sh:pattern 'a.b' ; sh:flags 's'", 1),
    ],
)
def test_patterns_treat_line_breaks_alike(tmp_path, engine, constraints, failing):
    validator = validator_for(tmp_path, on_datasets(f"sh:path :p ; {constraints}"), engine)
    assert len(validator.check(GRAPH + r':d :p "a\n", "a\nb" .')) == failing


@pytest.mark.parametrize(
    "shapes",
    [
        with_query("SELECT $this WHERE { $this dct:title ?title }"),
        on_datasets("sh:path dct:title ; sh:pattern '^(?!Rain)'"),
        on_datasets("sh:path :maker ; sh:node :S ; sh:minCount 2"),
        """:S sh:target [ a sh:SPARQLTarget ; sh:select "SELECT ?this { ?this <urn:x:size> 7 }" ] ;
            sh:class :Other .""",
        """:C a sh:ConstraintComponent ; sh:parameter [ sh:path schema:never ] ;
            sh:validator [ a sh:SPARQLAskValidator ;
                sh:ask "ASK { FILTER($value != $never) }" ] ."""
        + on_datasets("sh:path :size ; schema:never 7"),
    ],
    ids=["query", "look-ahead", "recursion", "target", "component"],
)
def test_pyshacl_takes_what_the_fast_engine_may_not_do(tmp_path, shapes):
    validator = validator_for(tmp_path, shapes)
    assert validator.engine == "pyshacl"
    assert {(one.focus, bool(one.message)) for one in validator.check(GRAPH)} == {("urn:x:d", True)}


def test_a_query_fills_in_its_message(tmp_path):
    shapes = """:S sh:targetClass dcat:Dataset ; sh:sparql [ sh:message "{?title} is taken." ;
        sh:select "SELECT $this ?title WHERE { $this dct:title ?title }" ] ."""
    assert [one.message for one in validator_for(tmp_path, shapes).check(GRAPH)] == [
        "Rain is taken."
    ]


def test_a_query_that_cannot_run_is_an_input_error(tmp_path):
    validator = validator_for(tmp_path, with_query("SELECT $this { $this nope:x ?y }"))
    with pytest.raises(InputError, match=r"shapes\.ttl: the shapes cannot be applied: .*nope"):
        validator.check(GRAPH)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["rdfs:Class", "owl:Class"])
def test_a_shape_that_is_a_class_targets_its_instances(tmp_path, engine, kind):
    shapes = f"dcat:Dataset a {kind}, sh:NodeShape ; sh:nodeKind sh:BlankNode ."
    assert [one.focus for one in validator_for(tmp_path, shapes, engine).check(GRAPH)] == [
        "urn:x:d"
    ]


def nested_shapes(depth):
    return ":S sh:targetClass :C ; sh:not " + "[ sh:not " * depth + ":T" + " ]" * depth + "."


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ("", "holds no shapes"),
        (":S sh:targetClass", r"cannot be read as Turtle: line \d+"),
        (":S a sh:NodeShape ; sh:class :C .", "no active shape has a target"),
        (":S sh:targetClass :C ; sh:deactivated true .", "no active shape has a target"),
        (":O owl:imports :other .", "owl:imports is not followed"),
        (on_datasets("sh:minCount 1"), "sh:path is missing"),
        (
            on_datasets("sh:path dct:title ; sh:minCount 'one'"),
            "for dct:title, sh:minCount must be",
        ),
        (on_datasets("sh:path dct:title ; sh:mincount 1"), r"did you mean sh:minCount\?"),
        (on_datasets("sh:path 'title'"), "sh:path"),
        (
            on_datasets("sh:path :p ; sh:in :notAList"),
            "sh:in has a value that SHACL does not allow",
        ),
        (on_datasets("sh:path :p ; sh:pattern '(['"), "is not a regular expression"),
        (on_datasets("sh:path _:p") + "_:p sh:inversePath _:p .", "path contains itself"),
        (":S sh:targetClass :C ; sh:js [ sh:jsFunctionName 'f' ] .", "is not supported"),
        (with_query("SELECT $this {"), "is not valid SPARQL"),
        pytest.param(nested_shapes(5000), "nested more than 40 deep", id="deep"),
    ],
)
def test_unusable_shapes_are_refused_with_file_and_cause(tmp_path, shapes, cause):
    """Case L10."""
    with pytest.raises(InputError, match=rf"shapes\.ttl: .*{cause}"):
        validator_for(tmp_path, shapes)


def test_a_missing_shapes_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.ttl: No such file"):
        user_validator([tmp_path / "gone.ttl"], None)


def test_files_share_named_shapes_but_not_blank_nodes(tmp_path):
    files = {
        "a.ttl": ":A sh:targetNode :d ; sh:property _:p, :p . _:p sh:path :a ; sh:minCount 1 .",
        "b.ttl": ":B sh:targetNode :d ; sh:property _:p . _:p sh:path :b ; sh:minCount 1 .",
        "common.ttl": ":p sh:path :c ; sh:minCount 1 .",
    }
    paths = [written(tmp_path / name, text) for name, text in files.items()]
    assert [one.path[-1] for one in user_validator(paths, None).check(GRAPH)] == ["a", "b", "c"]
    with pytest.raises(InputError, match=r"common\.ttl: no active shape"):
        user_validator(paths[1:], None)


@pytest.fixture
def listener():
    """The address of a local server, which must stay unasked."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)
            return False

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
    assert requests == []


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("SELECT $this { SERVICE <URL> { ?s ?p ?o } }", "SERVICE"),
        ("SELECT $this { FILTER NOT EXISTS { service#\n<URL>{ ?s ?p ?o } } }", "SERVICE"),
        ("SELECT $this FROM <URL> { ?s ?p ?o }", "FROM"),
        ("SELECT $this FROM NAMED <URL> { ?s ?p ?o }", "FROM"),
    ],
)
def test_a_query_may_not_fetch(tmp_path, listener, query, word):
    with pytest.raises(InputError, match=f"uses {word}"):
        validator_for(tmp_path, with_query(query.replace("URL", listener))).check(GRAPH)


def test_a_declaration_may_not_hold_a_query(tmp_path, listener):
    namespace = f'"urn:a> SELECT $this FROM <{listener}> {{}} #"^^xsd:anyURI'
    shapes = (
        with_query("SELECT $this {}")
        + f":O sh:declare [ sh:prefix 'a' ; sh:namespace {namespace} ] ."
    )
    with pytest.raises(InputError, match="cannot be a sh:namespace"):
        validator_for(tmp_path, shapes)


@pytest.mark.parametrize("engine", ENGINES)
def test_imports_are_not_followed(tmp_path, listener, engine):
    imports = f":O a owl:Ontology ; owl:imports <{listener}> ."
    validator = validator_for(tmp_path, imports + on_datasets("sh:path :p ; sh:minCount 1"), engine)
    assert len(validator.check(GRAPH + imports)) == 1


def test_a_remote_context_is_not_fetched(tmp_path, listener):
    path = tmp_path / "shapes.jsonld"
    path.write_text(f'{{"@context": "{listener}", "@id": "urn:x:S"}}')
    with pytest.raises(InputError, match="is not fetched"):
        user_validator([path], None)


def test_choosing_an_engine(monkeypatch):
    with pytest.raises(InputError, match="unknown validator 'jena'; choose shacl or pyshacl"):
        check_engine("jena")
    monkeypatch.setattr(validator_module, "find_spec", lambda name: name == "pyshacl")
    assert check_engine(None) == check_engine("pySHACL") == "pyshacl"
    with pytest.raises(InputError, match="shacl is not installed"):
        check_engine("shacl")


# One checks nothing; the other has a path that the W3C's own syntax rules reject.
REFUSED = {
    "deactivated-001": "no active shape",
    "path-strange-002": "ill-formed",
}


@needs_fast_engine
@pytest.mark.filterwarnings("ignore:Parsing weird boolean")
def test_both_engines_give_the_results_of_the_w3c_suite():
    manifests = sorted(shared("reference/w3c-shacl/core").glob("*/*.ttl"))
    compared = 0
    for file in manifests:
        test = rdflib.Graph().parse(file)
        if (None, RDF.type, SH.ValidationReport) not in test:
            continue
        if file.stem in REFUSED:
            with pytest.raises(InputError, match=REFUSED[file.stem]):
                user_validator([file], None)
            continue
        shapes, data = (
            file.with_name(next(test.objects(None, SUITE[part])).rpartition("/")[2])
            for part in ("shapesGraph", "dataGraph")
        )
        turtle = read_as_turtle(data)
        fast, reference = (
            user_validator([shapes], one).check(turtle) for one in ("shacl", "pyshacl")
        )
        expected = {
            str(test.value(one, SH.sourceConstraintComponent)).partition("#")[2]
            for one in test.objects(None, SH.result)
        }
        assert fast == reference, file.name
        assert {one.component for one in fast} == expected, file.name
        compared += 1
    assert compared == 98 - len(REFUSED)
