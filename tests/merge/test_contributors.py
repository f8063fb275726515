import pytest

from tests.pipeline.conversions import BASE, OPENALEX, ORCIDS, converted, paper, people
from tests.standins.records import ROR, authorship, crossref_work, openalex_work

X, Y = ORCIDS
A1, A2, A3 = (f"{OPENALEX}A{number}" for number in (1, 2, 3))
WORK = paper(1)


def merged(authors, *authorships, **fields):
    return converted(
        crossref_work(1, author=authors, **fields), openalex_work(1, authorships=list(authorships))
    )


def identifiers(result, role="author"):
    """Each contributor's IRI, or None where it is minted."""
    return [None if one.startswith(BASE) else one for one in result.holders(WORK, role)]


def test_crossref_gives_names_and_order_and_openalex_the_identifiers():
    result = merged(
        people("Mira Velten", "Kofi Oduya"),
        authorship(1, "M. Velten", X),
        authorship(2, "K. Oduya"),
    )
    assert result.names(WORK) == ["Mira Velten", "Kofi Oduya"]
    assert result.holders(WORK) == [X, A2]
    assert result.values(X, "owl:sameAs") == [A1]
    assert result.values(WORK, "pro:isDocumentContextFor", "pro:relatesToOrganization") == [ROR]


def test_an_orcid_aligns_authors_whatever_their_place_and_name():
    result = merged(
        people("Kofi Oduya", ("Mira Velten", X)),
        authorship(1, "Mira Lind", X),
        authorship(2, "Kofi Oduya"),
    )
    assert result.holders(WORK) == [A2, X]
    assert result.values(X, "owl:sameAs") == [A1]


@pytest.mark.parametrize(
    ("given", "family", "profile"),
    [
        ("Jürgen", "Müller", "Jurgen Muller"),
        ("Anna", "van der Berg", "A. Van Der Berg"),
        ("Luz", "García-Pérez", "Luz García Pérez"),
        ("Wei", "Zhang", "Zhang Wei"),
        ("伟", "王", "王伟"),
    ],
)
def test_a_family_name_agrees_in_another_spelling(given, family, profile):
    result = merged([{"given": given, "family": family}], authorship(1, profile))
    assert result.holders(WORK) == [A1]


@pytest.mark.parametrize(
    ("name", "profile"),
    [("Mira Velten", "Kofi Oduya"), ("Wei Li", "Alice Oliver"), ("Анна Ли", "Алиса Петрова")],
)
def test_a_position_alone_aligns_nobody(name, profile):
    result = merged(people(name), authorship(1, profile, X))
    assert (result.names(WORK), identifiers(result)) == ([name], [None])
    assert result.lost("author") == [profile]


def test_a_given_name_is_not_taken_for_the_family_name_of_a_coauthor():
    result = merged(
        people("Wei Li", "Li Zhang"), authorship(2, "Li Zhang", Y), authorship(1, "Wei Li", X)
    )
    assert result.holders(WORK) == [X, Y]


def test_a_shifted_list_gives_nobody_the_id_of_a_coauthor_of_the_same_family_name():
    authors = people("Anna Li", "Wen Li")
    profiles = authorship(1, "A. Li"), authorship(2, "W. Li")
    assert merged(authors, *profiles).holders(WORK) == [A1, A2]
    assert A2 not in merged([{"name": "Lakes Group"}, *authors], *profiles).holders(WORK)[:2]


def test_a_group_author_in_one_list_does_not_shift_the_identifiers():
    result = merged(
        [{"name": "Lakes Survey Group"}, *people("Mira Velten", "Kofi Oduya")],
        authorship(1, "Mira Velten"),
        authorship(2, "Kofi Oduya"),
    )
    assert identifiers(result) == [None, A1, A2]


def test_a_group_author_does_not_shift_identifiers_among_relatives():
    result = merged(
        [{"name": "Lakes Survey Group"}, *people("Li Wang", "Lei Wang")],
        authorship(1, "Li Wang"),
        authorship(2, "Lei Wang"),
    )
    assert identifiers(result) == [None, A1, A2]


def test_the_publishers_orcid_wins_and_the_other_is_a_finding():
    result = merged(people(("Mira Velten", X)), authorship(1, "Mira Velten", Y))
    assert result.holders(WORK) == [X]
    assert not result.mentions(Y)
    assert not result.mentions(A1)
    assert result.lost("ORCID") == [Y]


def test_an_orcid_on_two_people_identifies_neither():
    authors = people(("Mira Velten", X), ("Kofi Oduya", X.replace("https", "http")))
    result = converted(crossref_work(1, author=authors))
    assert result.names(WORK) == ["Mira Velten", "Kofi Oduya"]
    assert not result.mentions(X)
    assert [one.value for one in result.found("contested-id")] == [X]


def test_an_orcid_on_an_author_and_another_editor_identifies_neither():
    lists = {"author": people(("Mira Velten", X)), "editor": people(("Kofi Oduya", X))}
    result = converted(crossref_work(1, **lists))
    assert (result.names(WORK), result.names(WORK, "editor")) == (["Mira Velten"], ["Kofi Oduya"])


def test_an_alias_from_another_work_does_not_make_two_authors_one():
    both = [authorship(2, "Li Wang", X), authorship(1, "Lei Wang")]
    result = converted(
        openalex_work(1, authorships=both),
        openalex_work(2, authorships=[authorship(1, "Li Wang", X)]),
    )
    assert result.names(WORK) == ["Li Wang", "Lei Wang"]


def test_one_profile_in_two_places_does_not_make_two_authors_one():
    twice = [authorship(1, "L. Wang")] * 2
    result = merged(people("Li Wang", "Lei Wang"), *twice)
    assert result.names(WORK) == ["Li Wang", "Lei Wang"]


def test_a_cut_list_never_replaces_a_fuller_one():
    everyone = [authorship(number) for number in range(1, 4)]
    result = converted(
        openalex_work(1, "2024-01-01", authorships=everyone),
        openalex_work(2, "2024-06-01", doi=WORK, authorships=everyone[:2]),
    )
    assert result.holders(WORK) == [A1, A2, A3]


def test_openalex_gives_the_authors_that_crossref_lacks():
    assert merged([], authorship(1), authorship(2)).holders(WORK) == [A1, A2]


def test_the_editors_of_a_book_do_not_become_its_authors():
    result = merged([], authorship(1, "Mira Velten"), editor=people("Mira Velten"), type="book")
    assert (result.holders(WORK, "editor"), result.holders(WORK)) == ([A1], [])


def test_an_affiliation_in_words_becomes_the_organisation_that_openalex_found():
    wording = "Dept. of Lakes, The Institute, Hanover"
    [author] = people("Mira Velten")
    affiliations = [{"name": wording}, {"name": "Rain Office"}]
    result = merged([{**author, "affiliation": affiliations}], authorship(1, "Mira Velten"))
    [role] = result.roles(WORK)
    names = result.values(role, "pro:relatesToOrganization", "foaf:name")
    assert names == ["Rain Office", "The Institute"]
    assert result.values(role, "dct:description") == [wording]


def test_people_are_never_merged_by_name():
    result = converted(*(crossref_work(n, author=people("Wei Li", "Wei Li")) for n in (1, 2)))
    assert len({*result.holders(paper(1)), *result.holders(paper(2))}) == 4


def test_a_minted_person_keeps_its_iri_when_the_list_is_reordered():
    names = "Mira Velten", "Kofi Oduya", "伟 王"
    before = converted(crossref_work(1, author=people(*names)))
    after = converted(crossref_work(1, author=people(*names[::-1])))
    assert before.holders(WORK) == after.holders(WORK)[::-1]
