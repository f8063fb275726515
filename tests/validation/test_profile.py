"""The application profile says what the code writes, in terms that their vocabularies define."""

import ast
import csv
import re
from functools import cache

import rdflib
from pyoxigraph import parse
from rdflib import RDF, RDFS

from scholarcat.base.files import bundled
from scholarcat.model.attributes import ATTRIBUTES, RELATIONS
from scholarcat.rdf.namespaces import PREFIXES, abbreviate
from scholarcat.validation.locality import NEVER_WRITTEN
from tests.support import ROOT, shared

PREFIXED_NAME = re.compile(rf"(?:{'|'.join(PREFIXES)}):[A-Za-z][A-Za-z0-9]*")


@cache
def profile():
    return rdflib.Graph().parse(bundled("ontologies") / "profile.ttl")


def declared(*kinds):
    kinds = kinds or (RDFS.Class, RDF.Property)
    return {term for kind in kinds for term in profile().subjects(RDF.type, kind)}


def declared_names(*kinds):
    return {abbreviate(str(term)) for term in declared(*kinds)}


def names_in_the_code():
    """What `rdf` writes: its strings that are just prefixed names, and rows of the tables."""
    yield from (row.properties[0] for row in ATTRIBUTES.values() if row.literal)
    yield from (name for names in RELATIONS.values() for name in names)
    for file in (ROOT / "src/scholarcat/rdf").rglob("*.py"):
        tree = ast.parse(file.read_text("utf-8"))
        strings = [one for one in ast.walk(tree) if isinstance(one, ast.Constant)]
        for string in strings:
            names = str(string.value).split(", ")
            yield from (name for name in names if PREFIXED_NAME.fullmatch(name))


def kinds_of_work():
    table = rdflib.Graph().parse(bundled("ontologies") / "work-types.ttl")
    return {abbreviate(str(kind)) for kind in table.subjects(RDF.type, rdflib.SKOS.Concept)}


def test_the_profile_has_exactly_the_terms_of_the_code():
    put_together = {"foaf:Person", "foaf:Organization", "fabio:Repository"}
    names = {*names_in_the_code(), *kinds_of_work(), *put_together}
    assert declared_names() == names - {"rdf:type"}


def test_the_profile_covers_the_corpus(corpus_run):
    classes, properties, rdf_type = set(), set(), str(RDF.type)
    for triple in parse(path=corpus_run.turtle):
        if (predicate := triple.predicate.value) == rdf_type:
            classes.add(triple.object.value)
        else:
            properties.add(predicate)
    assert len(classes) > 30
    assert set(map(abbreviate, classes)) <= declared_names(RDFS.Class)
    assert set(map(abbreviate, properties)) <= declared_names(RDF.Property)


def test_what_batches_count_on_is_never_written():
    assert not NEVER_WRITTEN & declared_names()


def test_every_term_has_a_label_and_a_comment():
    for term in declared():
        assert profile().value(term, RDFS.label) and profile().value(term, RDFS.comment), term


def test_every_term_but_one_is_defined_by_its_vocabulary_or_is_our_own():
    with shared("reference/ontologies/terms.tsv").open(encoding="utf-8") as file:
        defined = {row["iri"] for row in csv.DictReader(file, delimiter="\t")}
    # The list lacks ORKG, whose terms are in the notes on that service.
    for name in re.findall(r"`(\w+)`", shared("services/orkg.md").read_text(encoding="utf-8")):
        defined.add(PREFIXES["orkgp" if name[1:].isdigit() else "orkgc"] + name)
    undefined = {abbreviate(str(term)) for term in declared() if str(term) not in defined}
    own = "countedAs", "isOurs", "property", "sortDate", "unit", "year"
    assert undefined == {"datacite:isDescribedBy", *(f"scholarcat:{name}" for name in own)}


def test_the_subclass_axioms_follow_from_the_vocabularies():
    vocabularies = rdflib.Graph()
    for name in ("dcat3", "dcterms", "fabio", "foaf"):
        vocabularies.parse(shared(f"reference/ontologies/{name}.ttl"))
    axioms = list(profile().subject_objects(RDFS.subClassOf))
    assert len(axioms) > 30
    for narrow, broad in axioms:
        assert broad in vocabularies.transitive_objects(narrow, RDFS.subClassOf), narrow
        assert broad in declared(RDFS.Class)
