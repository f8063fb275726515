import pytest

from tests.pipeline.conversions import BASE, OPENALEX, converted, dataset, paper
from tests.standins.records import crossref_work, doi, openalex_work, package, uuid


def test_a_doi_is_one_work_in_any_case():
    result = converted(
        crossref_work(1, DOI="10.5555/AbC.1"), openalex_work(1, doi="https://doi.org/10.5555/abc.1")
    )
    work = "https://doi.org/10.5555/abc.1"
    assert result.listed == [work]
    assert result.sources(work) == ["Crossref", "OpenAlex"]
    assert result.values(work, "owl:sameAs") == [f"{OPENALEX}W1"]
    assert result.values(work, "prism:doi") == ["10.5555/abc.1"]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("10.5555/0001(2004)15[23:ab]2.0.co;2", "15%5B23:ab%5D2.0.co;2"),
        ("10.5555/(sici)1234(2001)4:2<7::aid-x>3.0.co;2-#", "4:2%3C7::aid-x%3E3.0.co;2-%23"),
    ],
)
def test_a_doi_with_reserved_characters_is_one_work(name, ending):
    result = converted(crossref_work(1, DOI=name), openalex_work(1, doi=f"https://doi.org/{name}"))
    [work] = result.listed
    assert work.endswith(ending)
    assert result.value(work, "prism:doi") == name
    assert result.sources(work) == ["Crossref", "OpenAlex"]


def test_works_without_a_doi_are_not_merged_by_title():
    result = converted(*(openalex_work(n, doi=None, title="Editorial") for n in (1, 2)))
    assert result.listed == [f"{OPENALEX}W1", f"{OPENALEX}W2"]


def test_openalex_works_with_one_doi_are_one_work_with_both_ids():
    result = converted(openalex_work(1), openalex_work(2, doi=paper(1)))
    assert result.listed == [paper(1)]
    assert result.values(paper(1), "owl:sameAs") == [f"{OPENALEX}W1", f"{OPENALEX}W2"]


def test_a_reference_leads_to_the_main_iri_of_a_work_that_is_held():
    cited = [f"{OPENALEX}W{number}" for number in (2, 3)]
    result = converted(
        openalex_work(1, referenced_works=cited),
        crossref_work(1, reference=[{"key": "a", "DOI": doi(2).upper()}]),
        openalex_work(2),
    )
    assert result.values(paper(1), "cito:cites") == [paper(2), f"{OPENALEX}W3"]


def test_a_work_does_not_cite_itself_under_an_alias():
    result = converted(openalex_work(1, referenced_works=[f"{OPENALEX}W1"]))
    assert result.values(paper(1), "cito:cites") == []
    assert len(result.found("self-link")) == 1


def test_an_alias_that_is_a_work_of_its_own_stays_one():
    result = converted(crossref_work(1, aliases=[doi(2), doi(3)]), crossref_work(2))
    assert result.listed == [paper(1), paper(2)]
    assert result.values(paper(1), "owl:sameAs") == [paper(3)]


def test_an_alias_that_two_works_claim_belongs_to_neither():
    result = converted(*(crossref_work(n, aliases=[doi(3)]) for n in (1, 2)))
    assert not result.mentions(paper(3))
    assert [one.value for one in result.found("contested-id")] == [paper(3)]


def test_a_package_is_named_by_its_doi():
    result = converted(package(1, doi=doi(1)))
    assert result.listed == [paper(1)]
    assert result.values(paper(1), "owl:sameAs") == [dataset(1)]


@pytest.mark.parametrize("work", [crossref_work, openalex_work])
def test_a_package_with_the_doi_of_a_text_is_linked_to_it(work):
    result = converted(package(1, doi=doi(1), title="Paper 1"), work(1))
    assert result.listed == [dataset(1), paper(1)]
    for link in ("cito:isDescribedBy", "dct:isReferencedBy", "datacite:isDescribedBy"):
        assert result.values(dataset(1), link) == [paper(1)]
    assert result.values(dataset(1), "prism:doi") == []
    assert result.values(dataset(1), "dct:identifier") == [uuid(1)]
    assert result.sources(dataset(1)) == ["CKAN"]
    assert [one.record for one in result.found("doi-of-text")] == [uuid(1)]


@pytest.mark.parametrize(
    "fields",
    [{"doi": "10.48550/arXiv.1802.02326"}, {"doi": doi(1), "defined_in": paper(1)}],
    ids=["arXiv", "its own paper"],
)
def test_the_doi_of_a_text_is_recognised_without_that_text(fields):
    result = converted(package(1, **fields))
    assert result.listed == [dataset(1)]
    text = f"https://doi.org/{fields['doi'].lower()}"
    assert result.values(dataset(1), "cito:isDescribedBy") == [text]


@pytest.mark.parametrize("work", [crossref_work, openalex_work])
def test_a_package_leads_the_other_records_of_its_dataset(work):
    result = converted(package(1, doi=doi(1)), work(1, type="dataset"))
    assert result.listed == [paper(1)]
    assert result.value(paper(1), "dct:title") == "Dataset 1"
    assert len(result.sources(paper(1))) == 2
    assert result.lost("title") == ["Paper 1"]


def test_packages_with_one_doi_and_different_titles_are_its_parts():
    result = converted(package(1, doi=doi(9)), package(2, doi=doi(9)))
    assert result.listed == result.having("dct:isPartOf", paper(9)) == [dataset(1), dataset(2)]
    assert [one.record for one in result.found("shared-doi")] == [uuid(1), uuid(2)]


def test_the_collection_that_such_packages_name_stays_apart_from_them():
    packages = [package(number, doi=doi(9)) for number in (1, 2)]
    result = converted(*packages, openalex_work(9, type="dataset"))
    assert result.listed == [dataset(1), dataset(2), paper(9)]
    assert result.sources(paper(9)) == ["OpenAlex"]


def test_packages_with_one_doi_and_one_title_are_one_dataset():
    result = converted(package(1, doi=doi(9), title="Rain"), package(2, doi=doi(9), title="RAIN."))
    assert result.listed == [paper(9)]
    assert result.values(paper(9), "owl:sameAs") == [dataset(1), dataset(2)]
    assert len(result.values(paper(9), "dcat:distribution")) == 2


def test_merged_packages_keep_different_files_that_have_one_id():
    urls = [f"https://{portal}.example/rain.csv" for portal in "ab"]
    result = converted(
        *(
            package(number, doi=doi(9), title="Rain", resources=[{"id": "r1", "url": url}])
            for number, url in enumerate(urls)
        )
    )
    assert result.values(paper(9), "dcat:distribution", "dcat:accessURL") == urls


@pytest.mark.parametrize("fields", [{"private": True}, {"title": "", "name": None}])
def test_a_package_that_is_not_published_costs_no_other_its_doi(fields):
    result = converted(package(1, doi=doi(9)), package(2, doi=doi(9), **fields))
    assert result.listed == [paper(9)]
    assert result.value(paper(9), "dct:title") == "Dataset 1"


def test_a_private_package_adds_nothing_to_the_paper_whose_doi_it_carries():
    hidden = package(1, doi=doi(1), private=True, notes="Secret")
    result = converted(hidden, openalex_work(1, type="article"))
    assert result.sources(paper(1)) == ["OpenAlex"]
    assert "Secret" not in result.graph.serialize()


def test_files_with_one_id_in_two_datasets_are_two_files():
    files = [{"id": "r1", "url": "https://files.example/a.csv"}]
    result = converted(package(1, resources=files), package(2, resources=files))
    assert len(result.having("rdf:type", "dcat:Distribution")) == 2


def test_an_id_that_is_no_uuid_is_scoped_by_its_portal():
    result = converted(package(1, id="rain"), package(2), portal="https://data.example")
    assert result.listed == [dataset(2), f"{BASE}dataset/data.example/rain"]


def test_different_packages_with_one_plain_id_stay_apart():
    result = converted(package(1, id="7"), package(2, id="7"))
    titles = [result.value(one, "dct:title") for one in result.listed]
    assert sorted(titles) == ["Dataset 1", "Dataset 2"]
    assert result.found("ambiguous-id")


def test_a_placeholder_is_set_aside_and_never_cited():
    deleted = openalex_work(4285719527, doi=None, title="Deleted Work")
    result = converted(deleted, openalex_work(1, referenced_works=[deleted["id"]]))
    assert result.listed == [paper(1)]
    assert not result.mentions(deleted["id"])
