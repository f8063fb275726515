import pytest
from pyoxigraph import QueryResultsFormat, Store

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.reader import Release
from scholarcat.sparql.memory_copy import MemoryCopy
from scholarcat.sparql.row_order import Layout, layouts_for
from tests.web.releases import BASE, block, links, write_release

WORKS = 300
# Some are equal in value, and among the rest the comparison of ORDER BY is not transitive.
VALUES = ("9", "10", '"5x"', "9.0", "0.1e0", "1e17", '"9"@en', '"2020"^^xsd:gYear')


def work(number):
    cited = (f"{BASE}{(number * step + 1) % WORKS}" for step in (2, 3, 5))
    return block(
        f"{BASE}{number}",
        "a dcat:Dataset",
        f'dct:title "The work with the number {number}", "Nr. {number % 7}"@de',
        f"rdf:value {VALUES[number % len(VALUES)]}",
        f"dcat:byteSize {number}.1e{number % 20}",
        links("cito:cites", cited),
    )


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    release = Release(write_release(tmp_path_factory.mktemp("works"), map(work, range(WORKS))))
    disk = Store.read_only(str(release.store_path))
    copies = {layout: MemoryCopy(release, disk, layout, 2**30) for layout in Layout}
    for copy in copies.values():
        while copy.load_more():
            pass
    return {"disk": disk} | {layout: copy.store for layout, copy in copies.items()}


def answer(store, text):
    rows = store.query(text, base_iri=BASE, prefixes=PREFIXES)
    return rows.serialize(format=QueryResultsFormat.TSV)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { ?work a dcat:Dataset } LIMIT 50 OFFSET 20",
        "SELECT * { ?work cito:cites ?cited . ?cited dct:title ?title, ?other } limit50",
        "SELECT ?work ?title ?n { ?work dct:title ?title; rdf:value ?n } ORDER BY ?n LIMIT 50",
        "SELECT * { { SELECT ?a ?b ?c { ?a cito:cites ?b } OFFSET # a page\n 800 } ?b a ?type }",
        "SELECT ?b (COUNT(*) AS ?n) { ?a cito:cites ?b } GROUP BY ?b ORDER BY DESC(?n) LIMIT 50",
        "SELECT DISTINCT ?b { <1> cito:cites+ ?b } LIMIT 50",
        "SELECT * { ?a ^cito:cites/(dct:title|rdf:value) ?b } LIMIT 50",
        "SELECT * { [ cito:cites ?b ] rdf:value ?n OPTIONAL { ?b dct:title ?title } } LIMIT 50",
        "SELECT * { { ?a rdf:value ?b } UNION { ?a dct:title ?b } MINUS {?a rdf:value 9} } LIMIT 9",
        """SELECT * { ?a rdf:value ?n FILTER (!isIRI(?n) && ?n * 2 < 30) ?a dct:title ?title
            FILTER NOT EXISTS { ?a cito:cites <1> } BIND ('?s ?p ?o' AS ?x) } LIMIT 50 # ?s ?p 1""",
        "SELECT REDUCED ?n { ?a rdf:value ?n }",
        "SELECT (Sample\n(?title) AS ?x) { ?a dct:title ?title }",
        "SELECT (GROUP_CONCAT(STR(?b)) AS ?x) { ?a cito:cites ?b } GROUP BY ?a",
        "SELECT (SUM(?n) AS ?x) { ?a dcat:byteSize ?n ; cito:cites ?b } GROUP BY ?b",
        "SELECT (AVG(?n) AS ?x) { ?a dcat:byteSize ?n ; cito:cites ?b } GROUP BY ?b",
        "SELECT ?b (MIN(?n) AS ?x) { ?a rdf:value ?n ; ^cito:cites ?b } GROUP BY ?b",
        "SELECT ?b (MAX(?n) AS ?x) { ?a rdf:value ?n ; ^cito:cites ?b } GROUP BY ?b",
    ],
)
def test_only_the_copy_by_property_answers_as_the_disk_does_where_order_matters(stores, text):
    assert layouts_for(text) == (Layout.BY_PROPERTY,)
    expected = answer(stores["disk"], text)
    assert answer(stores[Layout.BY_PROPERTY], text) == expected
    assert answer(stores[Layout.BY_NODE], text) != expected


@pytest.mark.parametrize(
    "pattern",
    [
        "?s ?p ?o",
        "?s$p<1>",
        "[] ?p []",
        "[ ?p ?o ]",
        "?s a ?type ; ?p .5",
        "?s ?p -1",
        "?s ?p trueFILTER(true)",
        "(1 2) ?p ?o",
        "?s a ([ ?p ?o ])",
        "?s rdf:value (1 ([ ?p ?o ]) 'a'@en ([ ?p ?o ]))",
        "?s a ?o {| ?p ?x |}",
        "<< ?s ?p ?o >> a ?x",
        "FILTER (EXISTS { ?s ?p ?o })",
        "{ SELECT * { ?s ?p ?o } }",
        "{ SELECT * {} } ?s ?p ?o",
        "FILTER(1<2)?s?p?o.FILTER(2>1)",
        "?s a '#', '''\n'#''', dct:a\\#b, <#c> . ?s ?p ?o",
        "?s !a ?o",
        "?s a|(!a) ?o",
        "?s cito:cites* ?o",
        "?s (cito:cites)? ?o",
        pytest.param(f"?s a ?o {' ' * 10_000}", id="long"),
    ],
)
def test_a_slice_of_a_pattern_that_may_leave_its_property_open_reads_the_disk(pattern):
    text = f"SELECT * {{ {pattern} }} LIMIT 5"
    Store().query(text, base_iri=BASE, prefixes=PREFIXES)
    assert layouts_for(text) == ()


@pytest.mark.parametrize("text", ["LIMIT 1 }})) ?s", "{ ?s a 'open } LIMIT 1", "({ LIMIT 1"])
def test_a_malformed_query_is_no_fault_here(text):
    assert Layout.BY_NODE not in layouts_for(text)


def test_words_that_only_look_like_keywords_do_not_matter():
    text = "SELECT ?summary (COUNT(*) AS ?max) { ?limit ?p ?summary } ORDER BY ?max"
    assert layouts_for(text) == (Layout.BY_NODE, Layout.BY_PROPERTY)
