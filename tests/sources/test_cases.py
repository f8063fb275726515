"""Inputs that broke other tools of this kind, from the Python API to the graph."""

import pyoxigraph
import pytest
from rdflib import DCAT, DCTERMS, FOAF, RDF, XSD, Graph, Literal, Namespace, URIRef
from rdflib.query import Result

import scholarcat
from tests.sources.samples import PORTAL, ckan, crossref, extras
from tests.support import run

PRO = Namespace("http://purl.org/spar/pro/")
POSITION = URIRef("http://schema.org/position")
ORCID = "0000-0002-1825-0097"


def convert(record, **options):
    result = scholarcat.convert(record, **options)
    assert (result.read, result.published) == (1, 1), result.findings
    return result, result.graph.value(predicate=RDF.type, object=DCAT.Dataset, any=False)


def values(record, predicate):
    result, subject = convert(record)
    return set(result.graph.objects(subject, predicate))


def warnings(result):
    return sorted(one.field for one in result.findings if one.severity == "warning")


def authors(graph):
    roles = sorted(graph.subjects(PRO.withRole, PRO.author), key=lambda r: graph.value(r, POSITION))
    return [graph.value(role, PRO.isHeldBy) for role in roles]


def test_a_space_in_a_url_is_encoded_and_what_is_no_url_is_left_out():
    urls = [" https://data.example/rain 2021.csv", "https://a.example/x https://b.example/y"]
    files = [{"id": f"r{n}", "url": url} for n, url in enumerate([*urls, "www.data.example/z"], 1)]
    result, dataset = convert(ckan(resources=files), portal=PORTAL)
    assert set(result.graph.objects(None, DCAT.accessURL)) == {
        URIRef("https://data.example/rain%202021.csv"),
        URIRef(f"{PORTAL}/dataset/{ckan()['id']}/resource/r2"),
        URIRef(f"{PORTAL}/dataset/{ckan()['id']}/resource/r3"),
    }
    assert warnings(result) == ["resources[1].url", "resources[2].url"]
    assert len(set(result.graph.objects(dataset, DCAT.distribution))) == 3
    for syntax in ("turtle", "nt", "xml", "json-ld"):
        assert "rain%202021.csv" in result.graph.serialize(format=syntax)


@pytest.mark.parametrize(
    ("doi", "ending"),
    [
        ("10.5555/0001(2004)15[23:ab]2.0.co;2", "15%5B23:ab%5D2.0.co;2"),
        ("10.5555/(sici)1234(2001)4:2<7::aid-x>3.0.co;2-#", "4:2%3C7::aid-x%3E3.0.co;2-%23"),
        ("10.5555/50%?", "/50%25%3F"),
    ],
)
def test_reserved_characters_of_a_doi_are_encoded_only_in_its_iri(doi, ending):
    result, work = convert(crossref(DOI=doi))
    assert pyoxigraph.NamedNode(str(work)).value.endswith(ending)
    prism_doi = URIRef("http://prismstandard.org/namespaces/basic/2.0/doi")
    assert result.graph.value(work, prism_doi) == Literal(doi)


def test_a_null_date_is_no_date():
    result, work = convert(crossref(issued={"date-parts": [[None]]}))
    assert (work, DCTERMS.issued, None) not in result.graph
    assert "None" not in result.graph.serialize(format="nt")
    assert warnings(result) == []


def test_a_partial_date_stays_partial_and_nothing_replaces_an_impossible_one():
    stated = extras(modified="2019-04", issued="2019-02-30")
    result, dataset = convert(ckan(extras=stated, metadata_created="2020-01-02T03:04:05"))
    modified = result.graph.value(dataset, DCTERMS.modified)
    assert (str(modified), modified.datatype) == ("2019-04", XSD.gYearMonth)
    assert (dataset, DCTERMS.issued, None) not in result.graph
    assert warnings(result) == ["issued"]


def test_mathml_goes_and_a_bare_angle_bracket_stays():
    title = "Waves in <mml:math><mml:mi>N</mml:mi></mml:math>-layer CO<sub>2</sub> ice at T < 5 K"
    expected = Literal("Waves in N-layer CO₂ ice at T < 5 K")
    assert values(crossref(title=[title]), DCTERMS.title) == {expected}


def test_a_jats_abstract_loses_its_tags_and_heading():
    jats = "<jats:title>Abstract</jats:title><jats:p>Ice melts.</jats:p><jats:p>Seas rise.</jats:p>"
    assert values(crossref(abstract=jats), DCTERMS.abstract) == {
        Literal("Ice melts.\n\nSeas rise.")
    }


def test_a_group_is_an_author_but_no_person():
    listed = [
        {"name": "Lakes Survey Group", "sequence": "first"},
        {"family": "Oduya"},
        {"given": "Mira", "family": "Velten"},
    ]
    result, work = convert(crossref(author=listed))
    graph = result.graph
    assert [
        (str(graph.value(one, FOAF.name)), (one, RDF.type, FOAF.Person) in graph)
        for one in authors(graph)
    ] == [("Lakes Survey Group", False), ("Oduya", True), ("Mira Velten", True)]
    assert set(graph.objects(work, DCTERMS.creator)) == set(authors(graph))


def test_a_locale_becomes_a_language_tag():
    package = ckan(title="", title_translated={"pt_BR": "Chuva", "sr_Latn": "Kiša", "fr": ""})
    titles = {(str(title), title.language.lower()) for title in values(package, DCTERMS.title)}
    assert titles == {("Chuva", "pt-br"), ("Kiša", "sr-latn")}


@pytest.mark.parametrize("step", [1, -1])
def test_the_licence_is_that_of_the_published_version(step):
    cc_by = "https://creativecommons.org/licenses/by/4.0/"
    offers = [
        {"URL": "https://press.example/mining", "content-version": "tdm"},
        {"URL": cc_by, "content-version": "vor"},
    ]
    assert values(crossref(license=offers[::step]), DCTERMS.license) == {URIRef(cc_by)}


def test_a_media_type_is_an_iri_and_none_is_made_up():
    files = [
        {"id": "r1", "format": ".CSV", "mimetype": "text/csv; charset=utf-8"},
        {"id": "r2", "format": "ask the office", "mimetype": ""},
    ]
    graph = convert(ckan(resources=files), portal=PORTAL)[0].graph
    described = {
        graph.value(file, DCAT.accessURL)[-2:]: (
            graph.value(file, DCAT.mediaType),
            graph.value(file, DCTERMS.format),
        )
        for file in graph.subjects(RDF.type, DCAT.Distribution)
    }
    assert described == {
        "r1": (
            URIRef("http://www.iana.org/assignments/media-types/text/csv"),
            URIRef("http://publications.europa.eu/resource/authority/file-type/CSV"),
        ),
        "r2": (None, None),
    }


def test_an_orcid_on_two_people_identifies_neither():
    listed = [
        {"given": "Mira", "family": "Velten", "ORCID": f"https://orcid.org/{ORCID}"},
        {"given": "Kofi", "family": "Oduya", "ORCID": f"http://orcid.org/{ORCID}"},
    ]
    result, _ = convert(crossref(author=listed))
    people = authors(result.graph)
    assert [str(result.graph.value(one, FOAF.name)) for one in people] == [
        "Mira Velten",
        "Kofi Oduya",
    ]
    assert ORCID not in result.graph.serialize(format="nt")
    assert [one.code for one in result.findings if ORCID in one.value] == ["contested-id"]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [("Rain\u000bfall\u0000 data\ufffe", "Rain fall data"), ("a\r\nb\rc", "a\nb\nc")],
)
def test_control_characters_are_cleaned_so_that_xml_carries_the_text(notes, expected, tmp_path):
    result, dataset = convert(ckan(notes=notes))
    store = pyoxigraph.Store()
    store.load(result.graph.serialize(format="nt"), pyoxigraph.RdfFormat.N_TRIPLES)
    xml = store.dump(format=pyoxigraph.RdfFormat.RDF_XML, from_graph=pyoxigraph.DefaultGraph())
    assert Graph().parse(xml, format="xml").value(dataset, DCTERMS.description) == Literal(expected)
    rows = store.query(f"SELECT ?text {{ <{dataset}> <{DCTERMS.description}> ?text }}")
    rows.serialize(tmp_path / "rows.xml", pyoxigraph.QueryResultsFormat.XML)
    with (tmp_path / "rows.xml").open("rb") as file:
        assert [row.text for row in Result.parse(file, format="xml")] == [Literal(expected)]


@pytest.fixture(scope="module")
def written():
    """The command's own Turtle and JSON-LD for a DOI that ends in a dot."""
    record = '{"DOI": "10.5555/abc.", "title": ["Rain"]}'
    return {
        name: run("convert", "-", "--format", name, input=record).stdout
        for name in ("turtle", "jsonld")
    }


def test_an_iri_that_ends_in_a_dot_reads_back_in_both_libraries(written):
    iri, turtle = "https://doi.org/10.5555/abc.", written["turtle"]
    assert Graph().parse(data=turtle).value(URIRef(iri), DCTERMS.title) == Literal("Rain")
    assert iri in {q.subject.value for q in pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE)}


def test_strings_are_plain_in_every_format(written):
    turtle = Graph().parse(data=written["turtle"])
    assert set(turtle) == set(Graph().parse(data=written["jsonld"], format="json-ld"))
    for graph in (turtle, convert(crossref())[0].graph):
        assert XSD.string not in {getattr(term, "datatype", None) for term in graph.objects()}
