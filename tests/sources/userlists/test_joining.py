"""Which work an entry is, and what it may say of it."""

import pytest
from rdflib import DCAT, DCTERMS, OWL, RDF, URIRef

import scholarcat
from tests.standins.records import crossref_work, doi
from tests.support import shared

TITLE = "Oxygen under the ice"
AUTHOR = [{"family": "Velten", "given": "Mira"}]
YEAR = {"date-parts": [[2021]]}
HELD = URIRef(f"https://doi.org/{doi(1)}")


def registered(number=1, **fields):
    stated = {"title": [TITLE], "container-title": ["Journal of Lake Studies"], "volume": "12"}
    return crossref_work(number, author=AUTHOR, issued=YEAR, **stated | fields)


def entry(**fields):
    return {"type": "article-journal", "title": TITLE, "author": AUTHOR, "issued": YEAR, **fields}


def works(*records):
    graph = scholarcat.convert(list(records), jobs=1).graph
    return graph, set(graph.subjects(RDF.type, DCAT.Dataset))


@pytest.mark.parametrize(
    "more", [{"DOI": doi(1), "volume": "13"}, {"container-title": "J. Lake Stud."}]
)
def test_an_entry_joins_its_work_and_only_fills_gaps(more):
    graph, found = works(entry(title=f"{TITLE.upper()}.", abstract="Cold.", **more), registered())
    assert found == {HELD}
    assert [str(one) for one in graph.objects(HELD, DCTERMS.title)] == [TITLE]
    assert str(graph.value(HELD, DCTERMS.abstract)) == "Cold."


def test_an_entry_does_not_even_outrank_one_agencys_copy_of_anothers_record():
    copy = {"doi": doi(1), "agency": "crossref", "titles": [{"title": TITLE}]}
    graph, _ = works(entry(DOI=doi(1), title="Mistyped"), copy)
    assert str(graph.value(HELD, DCTERMS.title)) == TITLE


def test_the_iri_of_an_entry_leads_to_the_work_that_it_joins():
    _, alone = works(entry())
    graph, _ = works(entry(), registered())
    assert set(graph.objects(HELD, OWL.sameAs)) == alone


@pytest.mark.parametrize(
    "other",
    [
        {"type": "thesis"},
        {"volume": "13"},
        {"container-title": "Fen Notes"},
        {"issued": {"raw": "2020"}},
        {"author": [{"family": "Oduya"}]},
    ],
    ids=str,
)
def test_an_entry_that_differs_stays_apart(other):
    assert len(works(entry(**other), registered())[1]) == 2


def test_a_common_title_or_a_choice_of_works_is_not_enough():
    assert len(works(entry(title="Editorial"), registered(title=["Editorial"]))[1]) == 2
    assert len(works(entry(), registered(1), registered(2))[1]) == 3


def test_a_talk_that_was_given_twice_is_two_works():
    talks = [entry(type="speech", event=name) for name in ("Lakes Week", "Fen Forum")]
    assert len(works(*talks)[1]) == 2
    assert len(works(talks[0], entry(type="speech"))[1]) == 1


def test_datasets_of_one_name_at_two_addresses_are_two():
    pair = [entry(type="dataset", URL=f"https://data.example/{number}") for number in (1, 2)]
    assert len(works(*pair)[1]) == 2


def test_programs_whose_names_differ_by_a_sign_are_two():
    names = "Lake tools for C", "Lake tools for C++", "Lake tools for C#", "Lake tools, for C."
    assert len(works(*(entry(type="software", title=name) for name in names))[1]) == 3


def test_software_in_csl_json_is_not_credited_to_a_registry():
    result = scholarcat.convert(shared("cases/datacite-csl.json"), jobs=1)
    graph, software = result.graph, URIRef("https://doi.org/10.5555/n12")
    assert str(graph.value(software, URIRef(f"{DCAT}version"))) == "1.4.0"
    assert str(graph.value(software, DCAT.landingPage)) == "https://archive.example/record/12"
    assert set(map(str, graph.objects(software, DCAT.keyword))) == {"limnology", "mixing"}
    assert "MIT" in graph.value(software, DCTERMS.license)
    assert "crossref" not in graph.serialize(format="nt").lower()
