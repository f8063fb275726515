import pytest

from scholarcat.curation.report.namesakes import Name, Person, find_namesakes

ORCID = "https://orcid.org/"


def groups(names, *, works=None, apart=()):
    def describe(one):
        return Person(**one._asdict(), works=works or (one.iri,), affiliations=())

    listed = [Name(iri, name) for iri, name in names.items()]
    found = find_namesakes(listed, describe, list(apart))
    return [[person.iri for person in group.people] for group in found]


@pytest.mark.parametrize("other", ["Ada Lund", "Lund, Ada", "ADA M. LÜND", "A. Lund", "Lund, A.M."])
def test_spellings_of_one_name(other):
    assert groups({"a": "Ada Lund", "b": other, "c": "Eva Lund"}) == [["a", "b"]]


def test_an_initial_that_fits_two_names_joins_neither():
    assert groups({"a": "Ada Lund", "b": "Anna Lund", "c": "A. Lund"}) == []


def test_people_who_are_known_to_differ_are_not_listed():
    assert groups({f"{ORCID}1": "Ada Lund", f"{ORCID}2": "Ada Lund"}) == []
    assert groups({f"{ORCID}1": "Ada Lund", "b": "Ada Lund"}) == [["b", f"{ORCID}1"]]
    assert groups({"a": "Ada Lund", "b": "Ada Lund"}, works=("one work",)) == []
    assert groups({"a": "Ada Lund", "b": "Ada Lund"}, apart=[{"a", "b"}]) == []


def test_a_common_name_makes_one_group_not_pairs():
    [group] = groups({str(number): "Wei Wang" for number in range(5000)})
    assert len(group) == 5000
