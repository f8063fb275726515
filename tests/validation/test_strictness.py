"""Whatever the official DCAT-AP shapes flag, ours flag too."""

from functools import cache
from itertools import product

import pytest
import rdflib
from rdflib import RDF, SH, URIRef
from rdflib.collection import Collection

from scholarcat.base.files import bundled
from scholarcat.validation.validator import own_validator, user_validator
from tests.support import shared
from tests.validation.graphs import ENGINES, HEADER

OFFICIAL = ["shapes.ttl", "range.ttl", "deprecateduris.ttl"]
GRAVITY = {SH.Info: 0, SH.Warning: 1, SH.Violation: 2}
# `sh:shape` is no SHACL, but its authors meant `sh:node`, and we hold to what they meant.
SH_SHAPE = URIRef(f"{SH}shape")
ANNOTATIONS = {RDF.type, SH.path, SH.severity, SH.message, SH.description}


def official_file(name):
    return shared(f"reference/dcat-ap/3.0.1/{name}")


@cache
def ours():
    graph = rdflib.Graph()
    for file in bundled("shapes").glob("*.ttl"):
        graph.parse(file)
    return graph


def property_shapes(graph):
    """Each as (target class, path, shape). An inverse path is a tuple."""
    for node, target in graph.subject_objects(SH.targetClass):
        assert not {one for one in graph.predicates(node) if one in SH} - {
            SH.targetClass,
            SH.property,
        }
        for shape in graph.objects(node, SH.property):
            path = graph.value(shape, SH.path)
            inverse = graph.value(path, SH.inversePath)
            yield target, (inverse,) if inverse else path, shape


def gravity(graph, shape):
    return GRAVITY[graph.value(shape, SH.severity, default=SH.Violation)]


def alternatives(graph, shape):
    """The classes or datatypes of which a shape demands one."""
    if choices := graph.value(shape, SH["or"]):
        return set().union(*(alternatives(graph, one) for one in Collection(graph, choices)))
    return {
        (one, graph.value(shape, one))
        for one in (SH["class"], SH.datatype)
        if (shape, one, None) in graph
    } or {None}


def implies(shape, official, parameter, value):
    """Whether all that meets our shape also meets this one official constraint."""
    own, nested = ours().value(shape, parameter), ours().value(shape, SH.node)
    if parameter == SH.minCount:
        return own is not None and own.value >= value.value
    if parameter == SH.maxCount:
        return own is not None and own.value <= value.value
    if own == value:
        return True
    if (parameter, value) == (SH.nodeKind, SH.BlankNodeOrIRI):
        return own == SH.IRI or (shape, SH["class"], None) in ours()
    if nested is None:
        return False
    if (parameter, value) == (SH.nodeKind, SH.Literal):
        return all(one and one[0] == SH.datatype for one in alternatives(ours(), nested))
    if parameter == SH.datatype:
        return alternatives(ours(), nested) == {(SH.datatype, value)}
    return parameter in (SH.node, SH_SHAPE) and implies_shape(nested, official, value)


def implies_shape(shape, official, official_shape):
    if official.value(official_shape, SH["or"]):
        return alternatives(ours(), shape) <= alternatives(official, official_shape)
    (theirs,), (own,) = (
        official.objects(official_shape, SH.property),
        ours().objects(shape, SH.property),
    )
    # sh:hasValue already demands one value.
    return all(
        ours().value(own, one) == official.value(theirs, one)
        for one in set(official.predicates(theirs)) - {SH.minCount}
    )


@pytest.mark.parametrize("name", OFFICIAL)
def test_each_official_constraint_follows_from_one_of_ours(name):
    official = rdflib.Graph().parse(official_file(name))
    own_shapes = list(property_shapes(ours()))
    constraints = [
        (target, path, shape, parameter, value)
        for target, path, shape in property_shapes(official)
        for parameter, value in official.predicate_objects(shape)
        if parameter not in ANNOTATIONS
    ]
    unmet = [
        (target, path, parameter, value)
        for target, path, shape, parameter, value in constraints
        if not any(
            gravity(ours(), own) >= gravity(official, shape)
            and implies(own, official, parameter, value)
            for own_target, own_path, own in own_shapes
            if (own_target, own_path) == (target, path)
        )
    ]
    assert constraints
    assert unmet == []


PROBES = [
    '"text"',
    ":untyped",
    "[]",
    "[ a skos:Concept ]",
    '"2023-02-29"^^xsd:date',
    '"x"^^xsd:hexBinary, "-1"^^xsd:nonNegativeInteger',
]


@pytest.mark.parametrize("name", OFFICIAL)
def test_ours_flag_the_same_nodes_and_properties(name):
    official = rdflib.Graph().parse(official_file(name))
    places = {(one[0], one[1]) for one in property_shapes(official) if isinstance(one[1], URIRef)}
    turtle = HEADER + "\n".join(
        f":n{number} a <{target}> ; <{path}> {probe} ."
        for number, ((target, path), probe) in enumerate(product(sorted(places), PROBES))
    )
    theirs = user_validator([official_file(name)], "pyshacl").check(turtle)
    flagged = {(one.focus, one.path, one.severity) for one in own_validator().check(turtle)}
    flagged |= {(focus, path, "warning") for focus, path, _ in flagged}
    assert theirs
    assert {(one.focus, one.path, one.severity) for one in theirs} <= flagged


THIRD_PARTY = """
    <https://portal.example/catalog> a dcat:Catalog ; dct:title "Daten"@de, "Data"@en ;
        dct:description "Open data."@en ; dct:publisher _:office ; dcat:dataset :rain .
    _:office a foaf:Agent, foaf:Organization ; foaf:name "Amt"@de, "Office"@en .
    :rain a dcat:Dataset ; dct:title "Rain"^^xsd:string ; dct:description "Daily rainfall." ;
        dct:publisher _:office ; dct:issued "2020-01-02T03:04:05+01:00"^^xsd:dateTime ;
        dct:license "ask the office" ; dcat:keyword "rain"@en ;
        dcat:contactPoint [ a vcard:Kind ; vcard:fn "Desk" ; vcard:hasEmail <mailto:a@b.example> ] ;
        dct:spatial [ a dct:Location ; dcat:bbox "POINT(1 2)"^^:wktLiteral ] ;
        dct:temporal [ a dct:PeriodOfTime ; dcat:startDate "-0500"^^xsd:gYear ] ;
        adms:identifier [ a adms:Identifier ; skos:notation "r-1"^^xsd:anyURI ] ;
        dcat:distribution [
            a dcat:Distribution ; dcat:accessURL <https://portal.example/rain.csv> ;
            spdx:checksum [
                a spdx:Checksum ; spdx:algorithm spdx:checksumAlgorithm_sha1 ;
                spdx:checksumValue "AB12"^^xsd:hexBinary
            ]
        ] .
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_valid_catalogues_of_others_pass(engine):
    examples = sorted(shared("reference/dcat-ap/examples").glob("*.ttl"))
    official = user_validator([official_file(name) for name in OFFICIAL], engine)
    for turtle in (HEADER + THIRD_PARTY, "".join(one.read_text("utf-8") for one in examples)):
        assert official.check(turtle) == []
        assert own_validator(engine).check(turtle) == []
