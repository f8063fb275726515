from itertools import permutations

from scholarcat.merge.settling import venue_aliases
from tests.pipeline.conversions import BASE, OPENALEX, converted, paper
from tests.standins.records import crossref_work, openalex_work

PRINT, ONLINE, OTHER = "0028-0836", "1476-4687", "0036-8075"


def article(number, *issns, title="Lakes", **fields):
    return crossref_work(number, ISSN=list(issns), **{"container-title": [title]}, **fields)


def in_source(number, name, *issns):
    source = {"id": f"{OPENALEX}S1", "display_name": name, "type": "journal", "issn": list(issns)}
    return openalex_work(number, primary_location={"source": source})


def venues(result):
    return [result.value(work, "frbr:partOf") for work in result.listed]


def test_a_journal_is_one_node_whichever_issn_a_record_gives():
    result = converted(article(1, PRINT), article(2, ONLINE), article(3, ONLINE, PRINT))
    [journal] = set(venues(result))
    assert result.values(journal, "bibo:issn") == [PRINT, ONLINE]
    assert result.values(journal, "owl:sameAs") == [f"{BASE}venue/issn/{ONLINE}"]


def test_journals_with_one_title_and_different_issns_are_two():
    assert len(set(venues(converted(article(1, PRINT), article(2, OTHER))))) == 2


def test_without_an_issn_title_and_publisher_identify_a_venue():
    first, same, other = venues(
        converted(
            article(1, publisher="North Press"),
            article(2, title="LAKES", publisher="North Press"),
            article(3, publisher="South Press"),
        )
    )
    assert first == same != other


def test_an_openalex_source_joins_the_journal_that_another_record_gives_it():
    result = converted(in_source(1, "Lakes"), in_source(2, "Lakes", PRINT), article(3, PRINT))
    [journal] = set(venues(result))
    assert journal == f"{BASE}venue/issn/{PRINT}"
    assert result.values(journal, "owl:sameAs") == [f"{OPENALEX}S1"]


def test_the_publishers_venue_wins_and_takes_nothing_from_another():
    result = converted(article(1, PRINT), in_source(1, "Rivers", OTHER))
    assert result.values(paper(1), "frbr:partOf", "bibo:issn") == [PRINT]
    assert result.lost("venue") == ["Rivers"]


def test_the_chapters_of_a_book_share_it_by_isbn():
    fields = {"type": "book-chapter", "ISBN": ["978-3-16-148410-0"]}
    result = converted(article(1, **fields), article(2, title="Lakes, 2nd ed.", **fields))
    assert set(venues(result)) == {f"{BASE}venue/isbn/9783161484100"}


def test_a_chain_of_ties_has_one_end_in_any_order():
    a, b, c, d = (f"/venue/issn/{letter}" for letter in "abcd")
    for ties in permutations([(d, c), (b, a), (d, b)]):
        assert dict(venue_aliases(ties)) == {b: a, c: a, d: a}
