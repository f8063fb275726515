import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scholarcat
from tests.pipeline.conversions import ORCIDS, Result, converted, iri, paper, people
from tests.standins.records import authorship, crossref_work, doi, openalex_work

WORK = paper(1)
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


def test_crossref_leads_and_each_value_that_loses_is_a_finding():
    licences = [{"URL": CC_BY, "content-version": "vor"}]
    result = converted(
        crossref_work(1, title=["Rain"], volume="3", page="10-19", license=licences, language="de"),
        openalex_work(
            1,
            title="Snow",
            language="en",
            biblio={"volume": "4", "first_page": "11", "last_page": "20"},
            primary_location={"license": "cc0"},
        ),
    )
    assert result.value(WORK, "dct:title") == "Rain"
    assert result.value(WORK, "prism:volume") == "3"
    assert result.value(WORK, "prism:startingPage") == "10"
    assert result.value(WORK, "prism:endingPage") == "19"
    assert result.value(WORK, "dct:license") == CC_BY
    assert result.value(WORK, "dct:language").endswith("/DEU")
    losers = result.found("disagreement")
    assert {one.field for one in losers} >= {"title", "volume", "pages", "licence", "language"}
    assert {(one.source, one.record) for one in losers} == {("openalex", "W1")}
    assert (result.lost("title"), result.lost("pages")) == (["Snow"], ["11-20"])


def test_openalex_fills_the_gaps():
    result = converted(
        crossref_work(1, title=[]),
        openalex_work(
            1,
            abstract_inverted_index={"Ice": [0], "melts.": [1]},
            biblio={"volume": "4", "first_page": "11"},
            open_access={"is_oa": True, "oa_status": "gold"},
        ),
    )
    assert result.value(WORK, "dct:title") == "Paper 1"
    assert result.value(WORK, "dct:abstract") == result.value(WORK, "dct:description")
    assert result.value(WORK, "dct:abstract") == "Ice melts."
    assert result.value(WORK, "prism:startingPage") == "11"
    assert result.value(WORK, "dct:accessRights").endswith("/PUBLIC")
    assert result.value(WORK, "dct:rights", "skos:notation") == "gold"
    assert result.sources(WORK) == ["Crossref", "OpenAlex"]


def test_another_spelling_is_no_disagreement():
    result = converted(
        crossref_work(1, title=["Él Niño: rain"]), openalex_work(1, title="el nino rain")
    )
    assert result.lost("title") == []


def test_a_work_with_a_title_in_no_source_is_set_aside_with_all_its_records():
    result = converted(
        crossref_work(1, title=[" "]), openalex_work(1, title=None), crossref_work(2)
    )
    assert result.listed == [paper(2)]
    assert [one.record for one in result.found("no-title")] == [doi(1), "W1"]


@pytest.mark.parametrize(
    ("stated", "other", "published", "datatype", "lost"),
    [
        ([2020], "2020-01-01", "2020", "gYear", []),
        ([2020], "2020-05-01", "2020-05", "gYearMonth", []),
        ([2020, 5], "2020-05-01", "2020-05", "gYearMonth", []),
        ([2020], "2020-05-04", "2020-05-04", "date", []),
        ([2020, 5], "2020-05-04", "2020-05-04", "date", []),
        ([2020, 5], "2020-06-04", "2020-05", "gYearMonth", ["2020-06-04"]),
        ([2020, 5, 1], "2020-05-04", "2020-05-01", "date", ["2020-05-04"]),
        ([2020], "2019-12-24", "2020", "gYear", ["2019-12-24"]),
        ([None], "2019-12-24", "2019-12-24", "date", []),
    ],
)
def test_only_a_real_day_refines_a_date(stated, other, published, datatype, lost):
    result = converted(
        crossref_work(1, issued={"date-parts": [stated]}), openalex_work(1, publication_date=other)
    )
    [issued] = result.graph.objects(iri(WORK), iri("dct:issued"))
    assert (str(issued), issued.datatype) == (published, iri(f"xsd:{datatype}"))
    assert result.lost("issued") == lost


def test_each_source_keeps_its_own_dated_citation_count():
    result = converted(
        crossref_work(1, "2024-01-02", **{"is-referenced-by-count": 0}),
        openalex_work(1, "2024-03-04", cited_by_count=7),
    )
    facts = [
        ("c4o:hasGlobalCountSource", "rdfs:label"),
        ("c4o:hasGlobalCountValue",),
        ("c4o:hasGlobalCountDate",),
    ]
    counts = result.values(WORK, "c4o:hasGlobalCitationFrequency")
    assert [[result.value(count, *path) for path in facts] for count in counts] == [
        ["Crossref", "0", "2024-01-02"],
        ["OpenAlex", "7", "2024-03-04"],
    ]


def test_a_retraction_in_any_source_is_published():
    result = converted(crossref_work(1), openalex_work(1, is_retracted=True))
    status = result.value(WORK, "pso:holdsStatusInTime", "pso:withStatus")
    assert status == str(iri("pso:retracted-from-publication"))


def test_a_vague_type_gives_way_to_a_specific_one():
    result = converted(crossref_work(1, type="other"), openalex_work(1, type="book-chapter"))
    assert str(iri("fabio:BookChapter")) in result.values(WORK, "rdf:type")


NAMES = st.sampled_from(["Li Wang", "Lei Wang", "Wang Li", "Mira Velten", "Kofi Oduya", "伟 王"])
ORCID = st.sampled_from([None, None, *ORCIDS])
NUMBERS = st.lists(st.integers(2, 6), max_size=4, unique=True)


@settings(max_examples=60)
@given(
    authors=st.lists(st.tuples(NAMES, ORCID), min_size=1, max_size=5, unique_by=lambda one: one[0]),
    profiles=st.lists(st.tuples(st.integers(1, 4), NAMES, ORCID), max_size=5),
    cited=st.tuples(NUMBERS, NUMBERS),
    subjects=st.tuples(NUMBERS, NUMBERS),
)
def test_merging_loses_no_author_subject_or_link(authors, profiles, cited, subjects):
    leading = crossref_work(
        1,
        author=people(*authors),
        reference=[{"key": str(number), "DOI": doi(number)} for number in cited[0]],
        subject=[f"Subject {number}" for number in subjects[0]],
    )
    other = openalex_work(
        1,
        authorships=[authorship(*profile) for profile in profiles],
        referenced_works=[f"https://openalex.org/W{number}" for number in cited[1]],
        topics=[
            {"id": f"https://openalex.org/T{number}", "display_name": f"Topic {number}", "score": 1}
            for number in subjects[1]
        ],
    )
    result = Result(scholarcat.convert([other, leading]).graph, ())
    assert result.names(WORK) == [name for name, _ in authors]
    assert len(result.values(WORK, "dct:creator")) == len(authors)
    assert result.values(WORK, "cito:cites") == sorted(
        [*map(paper, cited[0]), *other["referenced_works"]]
    )
    assert result.values(WORK, "dct:subject", "skos:prefLabel") == sorted(
        [*leading["subject"], *(topic["display_name"] for topic in other["topics"])]
    )
