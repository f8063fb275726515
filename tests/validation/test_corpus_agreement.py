"""Both engines give the same results on the corpus's graph, whole and damaged."""

import random
from collections import defaultdict

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, Triple, parse

from scholarcat.validation.terms import named, turtle_of
from scholarcat.validation.validator import own_validator
from tests.validation.graphs import needs_fast_engine

pytestmark = needs_fast_engine

RECORDS = 24
DAMAGED_SHARE = 0.08
DATATYPES = ["date", "dateTime", "gYear", "integer", "nonNegativeInteger", "hexBinary", "string"]
ENDINGS = ["\n", "Z", "-13", "T25:00:00", " ", "٣"]


@pytest.fixture(scope="module")
def sample(corpus_run):
    """Some catalogue records with all that they lead to, but for the works that they cite."""
    by_subject = defaultdict(list)
    records = []
    topic, cites = named("foaf:primaryTopic"), named("cito:cites")
    for quad in parse(path=corpus_run.turtle):
        by_subject[quad.subject].append(quad)
        if quad.predicate == topic:
            records.append(quad.subject)
    nodes = random.Random(0).sample(records, RECORDS)
    for node in nodes:
        linked = dict.fromkeys(one.object for one in by_subject[node] if one.predicate != cites)
        nodes += [one for one in linked if one in by_subject and one not in nodes]
    return [quad.triple for node in nodes for quad in by_subject[node]]


def damaged(triple, sample, choose):
    """What stands in the place of a statement: nothing, a second value or a wrong one."""
    value = triple.object
    wrong = [
        Literal(value.value),
        Literal(value.value, language="de"),
        Literal(value.value, datatype=named(f"xsd:{choose(DATATYPES)}")),
        NamedNode("urn:x:unknown"),
        BlankNode(f"b{choose(range(9))}"),
        choose(sample).object,
    ]
    if isinstance(value, Literal) and not value.language:
        wrong += [Literal(value.value + choose(ENDINGS), datatype=value.datatype)] * 3
    other = Triple(triple.subject, triple.predicate, choose(wrong))
    return choose([[], [other], [other], [triple, other]])


def test_the_sample_is_valid(sample):
    assert len(sample) > 1000
    assert own_validator("shacl").check(turtle_of(sample)) == []


@pytest.mark.parametrize("seed", range(5))
def test_the_engines_agree_on_a_damaged_sample(sample, seed):
    chance = random.Random(seed)
    turtle = turtle_of(
        one
        for triple in sample
        for one in (
            damaged(triple, sample, chance.choice) if chance.random() < DAMAGED_SHARE else [triple]
        )
    )
    results = own_validator("shacl").check(turtle)
    assert len({result.component for result in results}) >= 4
    assert results == own_validator("pyshacl").check(turtle)


@pytest.mark.oracle
def test_neither_engine_has_a_result_on_the_whole_corpus(corpus_run):
    turtle = corpus_run.turtle.read_text("utf-8")
    assert own_validator("shacl").check(turtle) == own_validator("pyshacl").check(turtle) == []
