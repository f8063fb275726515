import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.evaluation import evaluate
from scholarcat.sparql.formats import RESULTS_OFFERS, best_offer
from scholarcat.sparql.messages import Query
from scholarcat.web.answers import entity_tag

TERMS = [NamedNode("urn:o"), Literal('" } #\n', language="en"), Literal(7)]


def bound_to(term):
    csv = best_offer(RESULTS_OFFERS, "text/csv")
    return Query("SELECT ?s ?o { ?s ?p ?o }", (), (), csv, None, (("o", str(term)),))


@pytest.mark.parametrize("chosen", range(len(TERMS)))
def test_a_binding_selects_the_rows_with_its_term(chosen):
    store = Store()
    store.extend(Quad(NamedNode(f"urn:s{n}"), NamedNode("urn:p"), o) for n, o in enumerate(TERMS))
    _, body = evaluate(store, bound_to(TERMS[chosen]), "urn:base", ServerSettings())
    assert [n for n in range(len(TERMS)) if f"urn:s{n}".encode() in body] == [chosen]


def test_bindings_are_part_of_an_answers_name(numbers_release):
    release = Release(numbers_release)
    assert len({entity_tag(release, bound_to(term)) for term in TERMS}) == len(TERMS)
