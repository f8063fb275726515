import pytest
from hypothesis import given
from hypothesis import strategies as st

from scholarcat.base.errors import RefusalError
from scholarcat.sparql.formats import GRAPH_OFFERS, RESULTS_OFFERS, best_offer, negotiate

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


@pytest.mark.parametrize(
    ("accept", "label"),
    [
        ("", "text/turtle"),
        ("*/*", "text/turtle"),
        ("nonsense", "text/turtle"),
        ("text/turtle;q=0.8, application/ld+json, */*;q=0.1", "application/ld+json"),
        ("*/*, application/rdf+xml", "application/rdf+xml"),
        ("text/turtle;q=0, */*", "application/n-triples"),
        ("application/*;q=0.5, text/*;q=0.4", "application/n-triples"),
        ("TEXT/Turtle; charset=utf-8 ; Q=0.9, application/rdf+xml;q=.5", "text/turtle"),
        ('application/ld+json;profile="a,b;q=0", text/turtle;q=0.9', "application/ld+json"),
        ("application/json", "application/ld+json"),
        ("application/x-turtle", "text/turtle"),
        (BROWSER, "text/plain"),
    ],
)
def test_accept_chooses_a_graph_format(accept, label):
    assert negotiate(GRAPH_OFFERS, accept, []).label == label


def test_a_browser_gets_results_as_json():
    assert negotiate(RESULTS_OFFERS, BROWSER, []).label == "application/sparql-results+json"


@pytest.mark.parametrize("name", ["jsonld", "json-ld", "JSON", "application/ld+json"])
def test_format_overrides_accept(name):
    assert negotiate(GRAPH_OFFERS, "text/turtle", ["other", name]).label == "application/ld+json"


@pytest.mark.parametrize(
    ("accept", "formats", "status"),
    [("image/png", [], 406), ("*/*;q=0", [], 406), ("", ["x"], 400)],
)
def test_what_cannot_be_given_is_refused_with_the_choices(accept, formats, status):
    with pytest.raises(RefusalError, match="turtle") as refusal:
        negotiate(GRAPH_OFFERS, accept, formats)
    assert refusal.value.status == status


@given(st.text('*/;,=q.019" text'), st.lists(st.text()))
def test_any_header_gives_an_offer_or_none(accept, formats):
    assert best_offer(GRAPH_OFFERS, accept, formats) in (None, *GRAPH_OFFERS)
