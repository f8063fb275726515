"""People and versions, decided from invented works."""

import random
from collections import defaultdict

import msgspec
import pytest

from scholarcat.identity.joining import Evidence
from scholarcat.identity.people import find_people
from scholarcat.identity.personal_names import agreement, read_name
from scholarcat.identity.rows import Authorship, Work, rows_of
from scholarcat.identity.versions import find_versions, version_blocks, version_matches
from scholarcat.model.resource import (
    Agent,
    Contact,
    Contribution,
    Link,
    Origin,
    Resource,
    Text,
    Venue,
)

ORCID_A = "https://orcid.org/0000-0002-1825-0097"
ORCID_B = "https://orcid.org/0000-0001-5109-3700"
TEAM = ("Ilse Brandvold", "Tomas Okonjo")
TITLE = "Snow depth controls the growth of alpine shrubs under warming"


def author(name, identifier=None, at=None):
    bodies = (Agent((f"/organization/{at}",), at),) if at else ()
    return Contribution(Agent((identifier,) if identifier else (), name, True), affiliations=bodies)


def work(reference, *authors, title="", kind="JournalArticle", issued="2020", **fields):
    return Resource(
        ids=(reference,),
        doi=reference,
        kind=kind,
        issued=issued,
        titles=(Text(title),) if title else (),
        contributions=tuple(author(one) if isinstance(one, str) else one for one in authors),
        **fields,
    )


def people(*resources, **pairs):
    """The decisions on the block of the first work's first author."""
    rows = [rows_of(resource) for resource in resources]
    block = rows[0][1][0].block
    authorships = [one for _work, own in rows for one in own if one.block == block]
    return find_people(authorships, {one.reference: one for one, _own in rows}, **pairs)


def versions(*resources, **pairs):
    works = {resource.ids[0]: rows_of(resource)[0] for resource in resources}
    blocks = defaultdict(list)
    for one in works.values():
        for block in version_blocks(one):
            blocks[block].append(one)
    matches = [match for block in blocks.items() for match in version_matches(*block)]
    return find_versions(matches, works, **pairs)


def members(decisions):
    return [group.members for group in decisions.groups]


def preprint(reference="p", title=TITLE, **fields):
    return work(reference, *TEAM, title=title, **{"kind": "Preprint", "issued": "2019"} | fields)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Jürgen Müller", "Juergen Mueller"),
        ("Jürgen Müller", "Muller, J."),
        ("Anna van der Berg", "Berg, Anna van der"),
        ("Xiao-Ming Wang", "Wang Xiaoming"),
        ("Lund AB", "Anne Britt Lund"),
        ("Wei LI", "Wei Li"),
        ("JOHN DOE", "J. Doe"),
        ("Chris O'Neill", "Christopher O’Neill"),
        ("Иван Петров", "Ivan Petrov"),
        ("Sam Reyes, Jr.", "Sam Reyes"),
    ],
)
def test_spellings_of_a_name_join_on_shared_co_authors(one, other):
    assert members(people(work("a", one, *TEAM), work("b", other, *TEAM))) == [("a#0", "b#0")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("John Doe", "Jane Doe"),
        ("John A. Doe", "John B. Doe"),
        ("Daniel Roth", "Daniela Roth"),
        ("Li Xue", "Li Xu"),
        ("Sam Reyes Jr.", "Sam Reyes Sr."),
        ("王伟", "王薇"),
    ],
)
def test_different_names_do_not_agree(one, other):
    assert not agreement(read_name(one), read_name(other))


def test_a_name_and_a_venue_are_only_worth_a_review():
    venue = Venue(("/venue/snow",), "Snow")
    found = people(
        work("a", "Mira Castellan", venue=venue), work("b", "Mira Castellan", venue=venue)
    )
    assert not found.groups
    assert [match.doubt for match in found.unsure] == ["weak-evidence"]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("e-mail", {"contacts": (Contact("M. Castellan", "mira@example.org"),)}),
        ("self-citation", {"links": (Link("cites", "a"),)}),
        ("portal", {"origins": (Origin("ckan", "CKAN", 0, "1", url="https://example.org/1"),)}),
    ],
)
def test_a_join_names_its_evidence(kind, fields):
    found = people(work("a", "Mira Castellan", **fields), work("b", "Mira Castellan", **fields))
    assert kind in [evidence.kind for evidence in found.groups[0].joins[0].evidence]


@pytest.mark.parametrize("name", ["M. Castellan", "Y. Wang"])
@pytest.mark.parametrize("target", ["a", "a third"])
def test_a_sole_author_of_stated_versions_is_one_person(name, target):
    def both(relation):
        first = work("a", name, links=(Link(relation, "a third"),))
        return people(first, work("b", name, links=(Link(relation, target),)))

    (group,) = both("version-of").groups
    assert Evidence("version") in group.joins[0].evidence
    assert not both("part-of").groups


def test_an_organisation_is_enough_for_a_rare_name_only():
    def at_one_university(name):
        return people(*(work(key, author(name, at="University of Tarn")) for key in "ab"))

    assert at_one_university("Mira Castellan").groups
    assert not at_one_university("Wei Zhang").groups


def test_the_earliest_authorship_names_a_group_unless_an_identifier_does():
    works = work("a", "Jo Doe", *TEAM, issued="2021"), work("b", "Jo Doe", *TEAM, issued="2001")
    assert members(people(*works)) == [("b#0", "a#0")]
    identified = work("c", author("Jo Doe", ORCID_A), *TEAM)
    assert members(people(*works, identified)) == [(ORCID_A, "b#0", "a#0")]


def test_an_identifier_needs_stronger_evidence():
    assert people(work("a", "J. Doe", TEAM[0]), work("b", "Jo Doe", TEAM[0])).groups
    found = people(work("a", "J. Doe", TEAM[0]), work("b", author("Jo Doe", ORCID_A), TEAM[0]))
    assert not found.groups
    assert [match.doubt for match in found.unsure] == ["too-weak-for-identifier"]


@pytest.mark.parametrize(
    "rivals", [("John Doe", "Jane Doe"), (author("J. Doe", ORCID_A), author("J. Doe", ORCID_B))]
)
def test_an_authorship_that_fits_two_people_joins_neither(rivals):
    names = zip("abc", ("J. Doe", *rivals), strict=True)
    found = people(*(work(key, name, *TEAM) for key, name in names))
    assert not found.groups
    assert [match.doubt for match in found.unsure] == ["rival", "rival"]


def test_two_authors_of_one_work_are_never_one():
    assert not people(work("a", "Y. Wang", "Y. Wang", *TEAM), work("b", "Y. Wang", *TEAM)).groups


def test_the_curator_decides_on_people():
    strangers = work("a", "Jo Doe"), work("b", "Jane Doe")
    (group,) = people(*strangers, same=[("b#0", "a#0")]).groups
    assert group.joins[0].rule == "curator"
    found = people(*(work(key, "Jo Doe", *TEAM) for key in "abc"), different=[("c#0", "a#0")])
    assert not any({"a#0", "c#0"} <= set(group) for group in members(found))
    assert ("a#0", "c#0") not in [(match.one, match.other) for match in found.unsure]


def test_a_crowd_of_namesakes_is_told_apart_in_any_order():
    def colleagues(number):
        letters = "".join("bcdfghjklm"[int(digit)] for digit in str(number))
        return f"Ann Ra{letters}", f"Ben Ti{letters}"

    works = [
        work(f"{n % 100}/{n}", author("Wang, Y.", at="University of Tarn"), *colleagues(n % 100))
        for n in range(300)
    ]
    found = people(*works)
    teams = [{member.split("/")[0] for member in group} for group in members(found)]
    assert [len(team) for team in teams] == [1] * 100
    random.Random(1).shuffle(works)
    assert people(*works) == found


def test_rows_are_small_and_can_be_stored():
    rows = rows_of(work("a", *(f"Ann Doe{'x' * (n % 9)}" for n in range(3000)), title=TITLE))
    assert len(msgspec.msgpack.encode(rows[0])) < 1000
    stored = msgspec.msgpack.encode(rows)
    assert msgspec.msgpack.decode(stored, type=tuple[Work, list[Authorship]]) == rows


def test_a_person_who_is_not_listed_has_no_row():
    hidden = msgspec.structs.replace(author("Jo Doe"), is_listed=False)
    row, authorships = rows_of(work("a", hidden))
    assert (row.authors, authorships) == ((), [])


def test_a_preprint_a_copy_and_the_article_are_one_work_in_any_order():
    repository = Venue(("/venue/archive",), "Archive", "Repository")
    works = (
        preprint(),
        work("c", *TEAM, title=TITLE.upper(), venue=repository, issued="2024"),
        work("a", "I. Brandvold", "T. Okonjo", title=f"{TITLE}: an experiment"),
    )
    assert members(versions(*works)) == [("a", "c", "p")]
    assert versions(*reversed(works)) == versions(*works)


def test_a_stated_relation_joins_whatever_the_title():
    stated = preprint(title="Shrubs", links=(Link("has-version", "a"),))
    (group,) = versions(stated, work("a", *TEAM, title=TITLE)).groups
    assert group.joins[0].evidence == (Evidence("relation", ("has-version", "a")),)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (TITLE, f"Erratum: {TITLE}"),
        (TITLE, f"Author Correction: {TITLE}"),
        (TITLE, f"Comment on “{TITLE}”"),
        (TITLE, f"{TITLE}: Reply"),
        (f"Comment on “{TITLE}”", f"Reply to comment on “{TITLE}”"),
        (TITLE, f"{TITLE}. Part II"),
        (TITLE, f"{TITLE} II"),
        (f"{TITLE} I", f"{TITLE} II"),
        (f"{TITLE}, 2018", f"{TITLE}, 2019"),
        (f"{TITLE} in Norway", f"{TITLE} in Chile"),
        (f"{TITLE}: a protocol", TITLE),
        ("Editorial", "Editorial"),
    ],
)
def test_works_of_nearly_one_title_stay_apart(earlier, later):
    assert not versions(preprint(title=earlier), work("a", *TEAM, title=later)).groups


def test_a_title_does_not_join_other_authors_or_distant_years():
    assert not versions(preprint(), work("a", "Jo Doe", TEAM[1], "Al Roe", title=TITLE)).groups
    assert not versions(preprint(), work("a", *TEAM, title=TITLE, issued="2001")).groups


def test_a_preprint_of_two_like_articles_is_left_for_review():
    found = versions(preprint(), *(work(key, *TEAM, title=TITLE) for key in "ab"))
    assert not found.groups
    assert [match.doubt for match in found.unsure] == ["rival", "rival"]


def test_editions_of_a_dataset_stay_apart():
    links = (Link("previous-version", "a"),)
    editions = (work(key, *TEAM, title=TITLE, kind="DataFile", links=links) for key in "ab")
    assert not versions(*editions).groups


def test_the_curator_decides_on_versions():
    stated = preprint(links=(Link("has-version", "a"),))
    found = versions(stated, work("a", *TEAM, title=TITLE), different=[("a", "p")])
    assert (found.groups, found.unsure) == ((), ())
    assert members(versions(work("a"), work("b"), same=[("a", "b")])) == [("a", "b")]
