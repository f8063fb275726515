import re

import pytest

from tests.merge.corrections import catalogue
from tests.pipeline.conversions import BASE, converted, dataset, iri, paper, people
from tests.standins.records import crossref_work, openalex_work, package

CC_BY = "https://creativecommons.org/licenses/by/4.0/"
RECORDS = [crossref_work(1, author=people("Mira Velten")), openalex_work(2), package(3)]


def test_another_base_iri_changes_only_the_start_of_minted_iris():
    def lines(base):
        text = converted(*RECORDS, base_iri=base).graph.serialize(format="nt")
        return sorted(text.replace(f"<{base}", "<BASE").splitlines())

    assert lines("https://data.example/research/") == lines(BASE)


def test_a_resource_is_described_the_same_whatever_else_is_in_the_graph():
    alone, together = (set(converted(*records).graph) for records in (RECORDS[:1], RECORDS))
    changed = {str(subject) for subject, _, _ in alone - together}
    assert all(one.startswith(f"{BASE}catalog") for one in changed)


def test_no_date_comes_from_the_clock():
    turtle = converted(*RECORDS).graph.serialize()
    assert set(re.findall(r'"(\d{4}-\d\d-\d\d)', turtle)) == {"2024-03-01", "2020-05-04"}


@pytest.mark.parametrize(
    ("authors", "opening"),
    [
        ([], "Does it rain? (2020)."),
        (["Mira Velten", "Kofi Oduya"], "Mira Velten, Kofi Oduya (2020). Does it rain?"),
        (["A One", "B Two", "C Three", "D Four"], "A One et al. (2020). Does it rain?"),
    ],
)
def test_without_an_abstract_the_description_is_a_citation(authors, opening):
    fields = {"container-title": ["Lakes"], "volume": "3", "issue": "2", "page": "10-19"}
    issued = {"date-parts": [[2020]]}
    work = crossref_work(
        1, title=["Does it rain?"], author=people(*authors), issued=issued, **fields
    )
    result = converted(work)
    assert result.value(paper(1), "dct:description") == f"{opening} Lakes, 3(2), 10-19. {paper(1)}"
    assert result.values(paper(1), "dct:abstract") == []


def test_a_grant_is_published_outside_the_catalogue():
    result = converted(crossref_work(1, type="grant", ISSN=[]))
    assert result.values(paper(1), "rdf:type") == [str(iri("frapo:Grant"))]
    assert result.listed == result.values(f"{BASE}catalog", "dcat:record") == []
    assert result.sources(paper(1)) == ["Crossref"]


def test_the_catalogue_record_has_the_latest_date_of_its_sources():
    result = converted(crossref_work(1, "2024-01-01"), openalex_work(1, "2024-02-01"))
    modified = result.value(f"{BASE}catalog", "dcat:record", "dct:modified")
    assert modified.startswith("2024-02-01T12:00:00")


def test_a_record_without_any_date_is_published_without_an_invented_one():
    result = converted(package(1, metadata_modified=None))
    assert result.listed == [dataset(1)]
    assert not result.mentions("dct:modified")
    assert result.found("undated")


def test_a_file_has_the_datasets_licence_unless_it_has_its_own():
    own = "https://creativecommons.org/publicdomain/zero/1.0/"
    files = [
        {"id": "a", "url": "https://files.example/a"},
        {"id": "b", "url": "https://files.example/b", "license": own},
    ]
    result = converted(package(1, license_url=CC_BY, resources=files))
    assert {
        result.value(file, "dcat:accessURL")[-1]: result.value(file, "dct:license")
        for file in result.values(dataset(1), "dcat:distribution")
    } == {"a": CC_BY, "b": own}


def test_an_address_may_be_a_licence_and_a_page():
    result = converted(package(1, license_url=CC_BY), package(2, url=CC_BY))
    assert result.values(CC_BY, "rdf:type") == [
        str(iri("dct:LicenseDocument")),
        str(iri("foaf:Document")),
    ]


def test_a_composed_description_keeps_a_name_with_a_comma_in_one_piece():
    names = [{"author": {"display_name": name}} for name in ("Velten, Mira", "Kofi Oduya")]
    built = catalogue.build([catalogue.work(1, authorships=names)])
    (description,) = built.values("[] dcat:dataset/dct:description ?text")
    assert description.startswith("Velten, Mira; Kofi Oduya.")
