"""What a user's shapes cost: nothing, a shared node, a resource or the run."""

import dataclasses
import os
from functools import partial

import pytest
from msgspec.structs import replace
from rdflib import RDFS, Literal

import scholarcat
from scholarcat.model.resource import CitationCount
from scholarcat.pipeline import workers
from scholarcat.pipeline.checking import whole_graph_validator
from scholarcat.pipeline.options import Options
from scholarcat.sources.source import installed_sources
from tests.pipeline.conversions import (
    BASE,
    ORCIDS,
    converted,
    dataset,
    iri,
    paper,
    people,
    write_shapes,
)
from tests.standins.records import ROR, crossref_work, doi, openalex_work, package

# A shape that names its target is never run on batches, and it takes the others with it.
WHOLE_GRAPH = "<urn:x:whole> sh:targetNode <urn:x:nothing> ; sh:nodeKind sh:IRI ."
VOLUME = 'sh:path prism:volume ; sh:minCount 1 ; sh:message "Give the volume."'


def on(target, constraints):
    return f"[] sh:targetClass {target} ; sh:property [ {constraints} ] .\n"


@pytest.fixture(params=["one batch", "many batches", "whole graph"])
def checked(request, tmp_path, monkeypatch):
    """The result must not depend on how the graph is cut up for validation."""
    if request.param != "one batch":
        monkeypatch.setattr(workers, "_BATCH_ITEMS", 1)

    def convert(shapes, *records, **options):
        path = write_shapes(tmp_path, shapes + WHOLE_GRAPH * (request.param == "whole graph"))
        if request.param == "whole graph":
            assert whole_graph_validator(Options(shapes=(path,)))
        return converted(*records, shapes=path, **options)

    return convert


@pytest.mark.parametrize("validator", [None, "pyshacl"])
def test_a_violating_resource_is_set_aside_whole(checked, validator):
    result = checked(
        on("dcat:Dataset", VOLUME),
        crossref_work(1),
        openalex_work(1),
        crossref_work(2, volume="3"),
        validator=validator,
    )
    assert result.listed == [paper(2)]
    assert not result.mentions(paper(1))
    assert not result.mentions(ROR)
    assert [(one.record, one.field) for one in result.found("violation")] == [
        (doi(1), "prism:volume"),
        ("W1", "prism:volume"),
    ]
    assert all("Give the volume" in one.message for one in result.found("violation"))


def test_a_violating_part_costs_its_resource(checked):
    files = [{"id": "a", "url": "https://files.example/a.csv", "size": 7}]
    shapes = on("dcat:Distribution", "sh:path dcat:byteSize ; sh:minCount 1")
    assert checked(shapes, package(1), package(2, resources=files)).listed == [dataset(2)]


@pytest.mark.parametrize(("level", "severity"), [("Warning", "warning"), ("Info", "info")])
def test_a_lesser_result_is_a_finding_and_costs_nothing(checked, level, severity):
    shapes = on("dcat:Dataset", f"{VOLUME} ; sh:severity sh:{level}")
    result = checked(shapes, crossref_work(1), crossref_work(2, volume="3"))
    assert result.listed == [paper(1), paper(2)]
    [finding] = result.found("shape-advice")
    assert (finding.severity, finding.record) == (severity, doi(1))
    assert "Give the volume." in finding.message


def test_a_violating_shared_node_is_left_out_with_the_links_to_it(checked):
    shapes = on("fabio:Journal", "sh:path fabio:hasShortTitle ; sh:minCount 1")
    result = checked(shapes, crossref_work(1), crossref_work(2))
    assert result.listed == [paper(1), paper(2)]
    assert not result.mentions(f"{BASE}venue/issn/0028-0836")
    assert [one.record for one in result.found("node-left-out")] == [doi(1), doi(2)]


@pytest.mark.parametrize("orcid", [None, ORCIDS[0]])
def test_a_violating_author_costs_neither_the_paper_nor_the_others_places(checked, orcid):
    shapes = on("foaf:Person", "sh:path foaf:givenName ; sh:minCount 1")
    result = checked(shapes, crossref_work(1, author=people(("Oduya", orcid), "Mira Velten")))
    assert result.values(paper(1), "dct:creator", "foaf:name") == ["Mira Velten"]
    assert result.values(paper(1), "pro:isDocumentContextFor", "schema:position") == ["2"]


def test_a_resource_that_needs_a_node_that_was_left_out_follows_it(checked):
    shapes = on("fabio:Journal", "sh:path fabio:hasShortTitle ; sh:minCount 1")
    shapes += on("fabio:JournalArticle", "sh:path frbr:partOf ; sh:minCount 1")
    assert checked(shapes, crossref_work(1), package(1)).listed == [dataset(1)]


def test_a_resource_is_not_blamed_for_a_node_that_it_can_do_without(checked):
    shapes = on("fabio:Journal", "sh:path fabio:hasShortTitle ; sh:minCount 1")
    shapes += on("dcat:Dataset", "sh:path frbr:partOf ; sh:maxCount 0")
    assert checked(shapes, crossref_work(1)).listed == [paper(1)]


def test_a_violating_paper_does_not_cost_a_dataset_its_landing_page(checked):
    result = checked(on("fabio:JournalArticle", VOLUME), crossref_work(1), package(1, url=paper(1)))
    assert result.listed == [dataset(1)]
    assert result.values(dataset(1), "dcat:landingPage") == [paper(1)]


def test_no_link_leads_to_a_minted_iri_that_was_set_aside(checked):
    relation = {"type": "depends_on", "__extras": {"object_package_id": package(2)["id"]}}
    records = package(1, version="1", relationships_as_subject=[relation]), package(2)
    assert converted(*records).values(dataset(1), "dct:requires") == [dataset(2)]
    result = checked(on("dcat:Dataset", "sh:path dcat:version ; sh:minCount 1"), *records)
    assert result.listed == [dataset(1)]
    assert not result.mentions(dataset(2))


def test_a_violating_catalogue_ends_the_run(checked):
    shapes = on("dcat:Catalog", 'sh:path dct:license ; sh:minCount 1 ; sh:message "No licence."')
    with pytest.raises(scholarcat.ScholarcatError, match="No licence"):
        checked(shapes, crossref_work(1), crossref_work(2))


def test_advice_on_the_catalogue_is_given_once(checked):
    shapes = on("dcat:Catalog", "sh:path dct:license ; sh:minCount 1 ; sh:severity sh:Warning")
    result = checked(shapes, crossref_work(1), crossref_work(2))
    assert [one.record for one in result.found("shape-advice")] == [f"{BASE}catalog"]


def test_shapes_that_count_the_catalogues_members_see_them_all(checked):
    convert = partial(checked, on("dcat:Catalog", "sh:path dcat:dataset ; sh:minCount 3"))
    assert len(convert(*map(crossref_work, range(3))).listed) == 3
    with pytest.raises(scholarcat.ScholarcatError, match="cannot mend"):
        convert(*map(crossref_work, range(2)))


def test_setting_a_resource_aside_can_cost_those_that_need_it(checked):
    def citing(number, cited):
        return crossref_work(number, reference=[{"key": "a", "DOI": doi(cited)}])

    shapes = on("dcat:Dataset", "sh:path cito:cites ; sh:class dcat:Dataset")
    result = checked(shapes, citing(1, 2), citing(2, 9), citing(3, 4), crossref_work(4))
    assert result.listed == [paper(3), paper(4)]
    assert [one.record for one in result.found("violation")] == [doi(1), doi(2)]


def test_a_sparql_constraint_sees_the_whole_graph(checked):
    shapes = f"""[] sh:targetClass dcat:Dataset ; sh:sparql [ sh:select '''
        SELECT $this {{ $this <{iri("dct:title")}> ?title . ?other <{iri("dct:title")}> ?title
        FILTER(STR(?other) < STR($this)) }}''' ] .\n"""
    works = [crossref_work(n, title=[title]) for n, title in enumerate(["Rain", "Snow", "Rain"])]
    assert checked(shapes, *works).listed == [paper(0), paper(1)]


def test_shapes_that_were_edited_are_read_again(tmp_path):
    path = write_shapes(tmp_path, on("dcat:Dataset", VOLUME))
    os.utime(path, (0, 0))
    assert converted(crossref_work(1), shapes=path).listed == []
    write_shapes(tmp_path, on("dcat:Distribution", VOLUME))
    assert converted(crossref_work(1), shapes=path).listed == [paper(1)]


@pytest.fixture
def second_paper_gets(monkeypatch):
    """As from a plug-in, whose values need not have passed our cleaners."""
    crossref = installed_sources()["crossref"]

    def convert(**values):
        def map_work(work, record):
            resource = crossref.map(work, record)
            return replace(resource, **values) if resource.doi == doi(2) else resource

        changed = dataclasses.replace(crossref, map=map_work)
        monkeypatch.setitem(installed_sources(), "crossref", changed)
        return scholarcat.convert([crossref_work(number) for number in (1, 2, 3)], jobs=1)

    return convert


def test_a_citation_count_may_come_from_a_third_party(second_paper_gets):
    result = second_paper_gets(citation_counts=(CitationCount("counter", 7, None),))
    assert (result.published, result.set_aside) == (3, 0)
    assert Literal("counter") in result.graph.objects(None, RDFS.label)


@pytest.mark.parametrize("values", [{"issued": "soon"}, {"landing_pages": ("no address",)}])
def test_a_value_that_cannot_be_described_costs_only_its_resource(second_paper_gets, values):
    result = second_paper_gets(**values)
    assert (result.published, result.set_aside) == (2, 1)
