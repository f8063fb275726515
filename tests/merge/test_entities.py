"""People, organisations and concepts that several works mention."""

import json
from itertools import permutations

import pytest
import rdflib

from scholarcat.pipeline.local.run import start_run
from scholarcat.pipeline.options import Options
from scholarcat.rdf.namespaces import TURTLE_HEADER
from scholarcat.sources.reading import Piece
from tests.pipeline.conversions import OPENALEX, ORCIDS, Result, converted, paper, people
from tests.standins.records import ROR, authorship, crossref_work, openalex_work

X, Y = ORCIDS
A1, A2, A3 = (f"{OPENALEX}A{number}" for number in (1, 2, 3))
FUNDER = "10.13039/501100001659"


def by(work, *author):
    return openalex_work(work, authorships=[authorship(*author)])


def named(*names):
    works = (crossref_work(n, author=people((name, X))) for n, name in enumerate(names))
    return converted(*works)


def test_the_commonest_name_wins_and_the_others_are_labels():
    result = named("M. Velten", "Mira Velten", "M. Velten")
    assert result.value(X, "foaf:name") == "M. Velten"
    assert result.value(X, "foaf:givenName") == "M."
    assert result.values(X, "skos:altLabel") == ["Mira Velten"]


def test_on_a_tie_the_fullest_name_wins():
    result = named("M. Velten", "Mira Velten", "Mina Lind")
    assert result.value(X, "foaf:name") == "Mira Velten"
    assert [result.value(X, f"foaf:{part}Name") for part in ("given", "family")] == [
        "Mira",
        "Velten",
    ]


def test_copies_of_a_record_have_one_vote():
    short = crossref_work(1, author=people(("M. Velten", X)))
    result = converted(short, short, crossref_work(2, author=people(("Mira Velten", X))))
    assert result.value(X, "foaf:name") == "Mira Velten"


def test_an_orcid_that_one_work_gives_a_profile_holds_for_all_its_works():
    result = converted(by(1, 1, "Mira Velten", X), by(2, 1, "Mira Velten"))
    assert result.having("dct:creator", X) == [paper(1), paper(2)]
    assert result.having("rdf:type", "foaf:Person") == [X]


def test_a_profile_with_two_orcids_is_an_alias_of_neither():
    result = converted(by(1, 1, "Li Wang", X), by(2, 1, "Li Wang", Y), by(3, 1, "Li Wang"))
    assert [result.holders(paper(number)) for number in (1, 2, 3)] == [[X], [Y], [A1]]
    assert result.having("owl:sameAs", A1) == []
    assert [one.value for one in result.found("contested-id")] == [A1]


def test_a_placeholder_author_joins_no_works():
    nobody = {**authorship(9999999999, "NULL AUTHOR_ID"), "raw_author_name": "Wei Li"}
    result = converted(*(openalex_work(number, authorships=[nobody]) for number in (1, 2)))
    assert result.holders(paper(1)) != result.holders(paper(2))
    assert result.names(paper(1)) == ["Wei Li"]


def test_a_funder_and_its_grant_are_one_under_the_best_identifier():
    plain = {"DOI": FUNDER, "name": "DFG", "award": ["AB 1/2"]}
    with_ror = {**plain, "id": [{"id": ROR, "id-type": "ROR"}]}
    result = converted(crossref_work(1, funder=[plain]), crossref_work(2, funder=[with_ror]))
    assert result.having("frapo:hasFundingAgency", ROR) == [paper(1), paper(2)]
    assert result.values(ROR, "owl:sameAs") == [f"https://doi.org/{FUNDER}"]
    [grant] = result.having("rdf:type", "frapo:Grant")
    assert result.having("frapo:isFundedBy", grant) == [paper(1), paper(2)]


def test_one_award_number_of_two_funders_is_two_grants():
    funders = [{"name": name, "award": ["1"]} for name in ("Rain Fund", "Wind Fund")]
    result = converted(crossref_work(1, funder=funders))
    assert len(result.values(paper(1), "frapo:isFundedBy")) == 2


def test_organisations_with_one_name_and_different_ror_ids_are_two():
    rors = sorted([ROR, "https://ror.org/036x5ad56"])
    funders = [{"name": "Ministry of Health", "id": [{"id": r, "id-type": "ROR"}]} for r in rors]
    result = converted(crossref_work(1, funder=funders), openalex_work(1))
    assert result.values(paper(1), "frapo:hasFundingAgency") == rors


def after_merges(records, merges):
    with start_run(Options(jobs=1)) as run:
        run.add_pieces(Piece("test", json.dumps(one).encode(), None) for one in records)
        outcome = run.finish(merges)
        turtle = TURTLE_HEADER + b"".join(outcome.graph.turtle()).decode()
        return Result(rdflib.Graph().parse(data=turtle, format="turtle"), list(outcome.findings))


@pytest.mark.parametrize(
    ("orcids", "person", "aliases"),
    [
        ((None, None), A2, [A1]),
        ((X, None), X, [A1, A2]),
        ((None, X), X, [A1, A2]),
        ((X, X), X, [A1, A2]),
    ],
)
def test_ids_merged_upstream_are_one_person_with_the_works_of_both(orcids, person, aliases):
    works = [by(number, number, "Mira Velten", orcid) for number, orcid in enumerate(orcids, 1)]
    result = after_merges(works, [(A1, A2)])
    assert result.having("rdf:type", "foaf:Person") == [person]
    assert result.having("dct:creator", person) == [paper(1), paper(2)]
    assert result.values(person, "owl:sameAs") == aliases


def test_an_id_may_be_merged_into_one_that_no_record_has_yet():
    result = after_merges([by(1, 1, "Mira Velten")], [(A1, A2)])
    assert result.holders(paper(1)) == [A2]
    assert result.values(A2, "owl:sameAs") == [A1]


@pytest.mark.parametrize("orcid", [None, X])
@pytest.mark.parametrize("merges", list(permutations([(A1, A2), (A2, A3)])), ids=["old", "new"])
def test_a_chain_of_upstream_merges_is_one_person_in_any_order(merges, orcid):
    works = [by(1, 1, "Mira Velten", orcid), by(2, 2, "Mira Velten"), by(3, 3, "Mira Velten")]
    result = after_merges(works, merges)
    assert result.having("rdf:type", "foaf:Person") == [orcid or A3]


def test_an_upstream_merge_never_joins_two_orcids():
    result = after_merges([by(1, 1, "Li Wang", X), by(2, 2, "Li Wang", Y)], [(A1, A2)])
    assert (result.holders(paper(1)), result.holders(paper(2))) == ([X], [Y])
    assert result.found("contested-id")


def test_upstream_merges_in_a_circle_lose_no_author():
    result = after_merges([by(1, 1), by(2, 2)], [(A1, A2), (A2, A1)])
    assert [len(result.names(work)) for work in result.listed] == [1, 1]


@pytest.mark.parametrize("works", list(permutations((1, 2, 3))))
def test_a_circle_of_broader_concepts_is_cut_at_one_place_whichever_work_comes_first(works):
    def topic(number):
        return {"id": f"{OPENALEX}T{number}", "display_name": f"Topic {number}"}

    links = [{**topic(number), "subfield": topic(number % 3 + 1)} for number in (1, 2, 3)]
    result = converted(*(openalex_work(n, topics=[t]) for n, t in zip(works, links, strict=True)))
    broader = [result.values(f"{OPENALEX}T{number}", "skos:broader") for number in (1, 2, 3)]
    assert broader == [[], [f"{OPENALEX}T3"], [f"{OPENALEX}T1"]]
