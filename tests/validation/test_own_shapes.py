"""Our shapes: each constraint can fail, and says so in a sentence."""

from functools import cache

import pytest
import rdflib

from scholarcat.base.errors import InputError
from scholarcat.base.files import bundled
from scholarcat.validation import shapes_files
from scholarcat.validation.shapes import UNNAMED, is_core, path_text
from scholarcat.validation.shapes_files import own_shapes
from scholarcat.validation.terms import plain, short
from scholarcat.validation.validator import own_validator, user_validator
from tests.validation.graphs import DATASET, ENGINES, HEADER, UNTITLED, needs_fast_engine, written
from tests.validation.violations import CASES, VALUES

OWN = "urn:scholarcat:shapes:"
FILES = sorted(bundled("shapes").glob("*.ttl"))
NOT_CONSTRAINTS = {
    "rdf:type",
    "sh:message",
    "sh:path",
    "sh:property",
    "sh:severity",
    "sh:targetClass",
}


def constraints_of(shape):
    parameters = own_shapes().about(shape).keys() - NOT_CONSTRAINTS
    return {name[3].upper() + name[4:] for name in parameters}


@cache
def results_of_all_cases(engine):
    turtle = "\n".join(
        f":case{number} a {case.kind} . {case.statements.format(node=f':case{number}')}"
        for number, case in enumerate(CASES)
    )
    return own_validator(engine).check(HEADER + turtle)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[" ".join(case[:3]) for case in CASES])
def test_a_constraint_is_violated(number):
    case = CASES[number]
    found = {(one.focus, one.path, one.component) for one in results_of_all_cases(None)}
    assert (f"urn:x:case{number}", case.path, f"{case.constraint}ConstraintComponent") in found


@needs_fast_engine
def test_the_engines_agree_on_every_violation():
    assert results_of_all_cases("shacl") == results_of_all_cases("pyshacl")


def test_no_constraint_is_without_a_case():
    shapes = own_shapes()
    stated, covered = set(), set()
    for node in shapes.targeting:
        kind = short(shapes.value(node, "sh:targetClass"))
        assert not constraints_of(node)
        covered.add(node)
        for shape in shapes.values(node, "sh:property"):
            path = path_text(shapes, shapes.value(shape, "sh:path"))
            stated.update((kind, path, name) for name in constraints_of(shape))
            covered.add(shape)
    assert stated == {case[:3] for case in CASES}

    for node in shapes.statements:
        if (name := plain(node).removeprefix(OWN)) in VALUES:
            parts = [node, *shapes.values(node, "sh:property")]
            assert set().union(*map(constraints_of, parts)) == VALUES[name][1].keys(), name
            covered.update(parts)
    assert {node for node in shapes.statements if plain(node).startswith(OWN)} == covered


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", VALUES)
def test_a_kind_of_value(name, engine, tmp_path):
    good, bad = VALUES[name]
    target = written(tmp_path / "target.ttl", f"<{OWN}{name}> sh:targetObjectsOf :value .")
    validator = user_validator([*FILES, target], engine)

    def failed(value):
        scheme = "<http://purl.org/adms/status/1.0> a skos:ConceptScheme ."
        breaches = validator.breaches(f"{HEADER} {scheme} :node :value {value} .")
        ours = [one for one in breaches if plain(one.shape).lower().startswith(OWN + name.lower())]
        return {short(one.component)[3:].removesuffix("ConstraintComponent") for one in ours}

    assert [value for value in good if failed(value)] == []
    for constraint, values in bad.items():
        assert [value for value in values if constraint not in failed(value)] == []


def test_every_target_class_is_checked():
    shapes = own_shapes()
    for node in shapes.targeting:
        first, *others = map(short, shapes.values(node, "sh:targetClass"))
        expected = set(own_validator().check(f"{HEADER} :n a {first} ."))
        for other in others:
            assert expected and expected <= set(own_validator().check(f"{HEADER} :n a {other} ."))


def test_the_shapes_are_well_formed_local_and_core_only():
    """Case L9."""
    assert user_validator(FILES, None).is_local
    assert own_validator().is_local
    assert is_core(own_shapes())


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_each_file_can_be_read_on_its_own(file):
    assert len(rdflib.Graph().parse(file)) > 0


def test_every_shape_that_reports_has_a_name_and_a_sentence():
    shapes = own_shapes()
    for shape in (one for node in shapes.targeting for one in shapes.values(node, "sh:property")):
        (message,) = shapes.values(shape, "sh:message")
        assert not plain(shape).startswith(UNNAMED)
        assert message.value[0].isupper() and message.value.endswith(".")
        assert "sh:" not in message.value


def test_every_datatype_comes_with_a_pattern():
    typed = [one for one in own_shapes().statements.values() if "sh:datatype" in one]
    assert typed and all("sh:pattern" in one for one in typed)


@pytest.mark.parametrize("engine", ENGINES)
class TestLibraryTraps:
    def test_a_size_keeps_its_datatype(self, engine):
        """Case L1."""
        file = ":f a dcat:Distribution ; dcat:accessURL :url ; dcat:byteSize "
        check = own_validator(engine).check
        assert check(HEADER + file + '"2048"^^xsd:nonNegativeInteger .') == []
        assert [one.path for one in check(HEADER + file + "2048 .")] == ["dcat:byteSize"]

    @pytest.mark.parametrize(
        ("issued", "modified"),
        [
            ('"2021-03-04T05:06:07Z"^^xsd:date', '"2021-03-04"^^xsd:dateTime'),
            ('"banana"^^xsd:gYear', '"2021-13"^^xsd:gYearMonth'),
        ],
        ids=["L7", "L8"],
    )
    def test_malformed_dates_are_reported_as_written(self, engine, issued, modified):
        turtle = f"{HEADER}{DATASET} ; dct:issued {issued} ; dct:modified {modified} ."
        found = [
            (one.severity, one.value.split("^^")[0]) for one in own_validator(engine).check(turtle)
        ]
        assert found == [("violation", value.split("^^")[0]) for value in (issued, modified)]

    def test_a_missing_title_is_explained(self, engine):
        (result,) = own_validator(engine).check(HEADER + UNTITLED)
        assert (result.focus, result.path, result.value) == ("urn:x:d", "dct:title", "")
        assert result.message == "There is no title. Add one."

    def test_a_class_needs_no_axioms_but_uses_those_in_the_data(self, engine):
        """Case L11."""
        graph = f'{HEADER}{DATASET} ; dct:publisher :o . :o a foaf:Organization ; foaf:name "O" .'
        check = own_validator(engine).check
        assert [one.path for one in check(graph)] == ["dct:publisher"]
        assert check(graph + ":o a foaf:Agent .") == []
        assert check(graph + "foaf:Organization rdfs:subClassOf foaf:Agent .") == []


@pytest.mark.parametrize("normalises", [False, True])
def test_pyshacl_leaves_the_setting_of_rdflib_alone(monkeypatch, normalises):
    """Case X3."""
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", normalises)
    turtle = (
        f'{HEADER}{DATASET} ; dct:title :x ; dct:creator "2021-03-04T05:06:07Z"^^xsd:dateTime .'
    )
    assert own_validator("pyshacl").check(turtle)[0].value.startswith('"2021-03-04T05:06:07Z"')
    assert rdflib.NORMALIZE_LITERALS is normalises


def test_an_installation_without_shapes_is_an_error(monkeypatch, tmp_path):
    """Case L10."""
    monkeypatch.setattr(shapes_files, "bundled", lambda _folder: tmp_path)
    with pytest.raises(InputError, match="the shapes are missing"):
        own_shapes.__wrapped__()
