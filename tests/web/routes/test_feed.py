from datetime import UTC, datetime
from urllib.parse import urlencode

import pyshacl
import pytest
import rdflib

from scholarcat.rdf.namespaces import term
from scholarcat.release.selection import Selection
from scholarcat.release.timeline import Timeline
from scholarcat.web.linked_data.feed import FeedPage, feed_page, parse_since
from scholarcat.workspace import dating
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.curation.workspaces import add, ckan, openalex, workspace
from tests.standins.records import crossref_work, doi, openalex_work
from tests.support import shared
from tests.web.graphs import feed_pages, instances, triples_of, values
from tests.web.releases import BASE, block, links, write_release
from tests.web.servers import serving, serving_release, wait_for
from tests.workspace.build.catalogues import Catalogue, day


def test_the_pages_hold_each_dataset_with_its_validated_triples(corpus):
    dump, pages = triples_of(corpus.get("dump.nt")), feed_pages(corpus)
    listed = [iri for page in pages for iri in values(page, None, "dcat:dataset")]
    assert len(pages) > 1
    assert listed == values(dump, None, "dcat:dataset")
    assert values(pages[0], None, "hydra:totalItems") == [str(len(listed))]
    fed = set().union(*pages)
    added = {triple for triple in fed - dump if "/catalog.ttl?" not in triple.subject.value}
    access = {one for one in added if "/catalog#access-" in str(one)}
    keywords = {one for one in fed ^ dump if one.predicate == term("dcat:keyword")}
    titles = added - access - keywords
    assert {triple.subject.value for triple in titles} <= set(values(dump, None, "dct:license"))
    assert len(values(titles, None, "dct:title")) == len(titles)
    assert not {triple.subject.value for triple in dump - fed - keywords} & set(listed)


def test_each_page_conforms_to_dcat_ap_on_its_own(corpus):
    shapes = rdflib.Graph()
    for name in ("shapes", "range", "deprecateduris"):
        shapes.parse(shared(f"reference/dcat-ap/3.0.1/{name}.ttl"))
    for number in range(1, len(feed_pages(corpus)) + 1):
        page = rdflib.Graph().parse(data=corpus.get("catalog.ttl", page=number).text)
        conforms, _, report = pyshacl.validate(page, shacl_graph=shapes)
        assert conforms, report[:3000]


@pytest.mark.parametrize("extension", ["xml", "rdf", "jsonld"])
def test_each_format_has_the_same_page(examples, extension):
    turtle, other = (triples_of(examples.get(f"catalog.{one}")) for one in ("ttl", extension))
    assert len(turtle) == len(other)
    assert all("/catalog." in triple.subject.value for triple in turtle ^ other)


def test_filters_select_as_in_search_and_stay_in_the_links(corpus):
    rows = corpus.rows("SELECT ?w { ?w dct:type <http://purl.org/dc/dcmitype/Text> }")
    for more in "", "&modified_since=2001":
        pages = feed_pages(corpus, f"catalog.ttl?genre=Text{more}")
        assert listed_on(pages) == sorted(row["w"] for row in rows)
        assert len(pages) > 1


def test_what_leaves_a_feed_is_reported_with_its_successor(tmp_path, monkeypatch):
    catalogue, paper = Catalogue(tmp_path), "https://doi.org/10.5555/w{}".format
    with monkeypatch.context() as patch:
        patch.setattr(dating, "timestamp", lambda: "2020-01-01T00:00:00")
        catalogue.publish(*map(crossref_work, (1, 2, 3)), openalex_work(4, doi=None))
    catalogue.remove(doi(1))
    retyped = crossref_work(2, day(1), type="dataset")
    catalogue.publish(retyped, openalex_work(4, day(1)), crossref_work(5, type="dataset"))
    release = catalogue.release
    wanted = FeedPage(BASE, "2021-01-01T00:00:00", Selection.of(genre="Text"))
    page = {one.triple for one in feed_page(release, wanted, Timeline(release, datetime.now(UTC)))}
    assert listed_on([page]) == instances(page, "dcat:Dataset") == [paper(4)]
    assert values(page, None, "as:object") == [paper(1), paper(2), "https://openalex.org/W4"]
    assert values(page, "https://openalex.org/W4", "dct:isReplacedBy") == [paper(4)]


@pytest.mark.parametrize(
    ("filters", "removed", "still_published"),
    [
        ({"genre": "Dataset"}, [3, 4], [3]),
        ({"type": "Journal article"}, [1], []),
        ({"type": ["JournalArticle", "DataFile"], "access": "open"}, [], []),
        # Nothing is kept of the years that a work has had.
        ({"year": "1900"}, [1, 2, 3, 4, 5], [2, 3, 5]),
    ],
)
def test_a_filtered_feed_removes_only_what_it_can_have_listed(
    revised, filters, removed, still_published
):
    selection, paper = Selection.of(**filters), "https://doi.org/10.5555/w{}".format
    wanted = FeedPage(BASE, "2021-01-01T00:00:00", selection)
    page = {one.triple for one in feed_page(revised, wanted, Timeline(revised, datetime.now(UTC)))}
    assert values(page, None, "as:object") == list(map(paper, removed))
    scoped = (one for one in instances(page, "as:Remove") if values(page, one, "as:origin"))
    objects = sorted(values(page, one, "as:object")[0] for one in scoped)
    assert objects == list(map(paper, still_published))
    assert set(values(page, None, "as:origin")) <= {f"{BASE}?{urlencode(selection.parameters())}"}


@pytest.fixture(scope="module")
def revised(tmp_path_factory):
    """Of two articles and three datasets, one of each is withdrawn, and the others change."""
    catalogue = Catalogue(tmp_path_factory.mktemp("revised"))
    datasets = (crossref_work(number, type="dataset") for number in (3, 4, 5))
    catalogue.publish(crossref_work(1), crossref_work(2), *datasets)
    catalogue.remove(doi(1), doi(4))
    catalogue.publish(
        crossref_work(2, day(1), volume="7"),
        crossref_work(3, day(1)),
        crossref_work(5, day(1), type="dataset", volume="7"),
    )
    return catalogue.release


def listed_on(pages):
    return [iri for page in pages for iri in values(page, None, "dcat:dataset")]


def test_a_harvester_skips_nothing_when_the_release_changes_midway(tmp_path):
    records = [*map(ckan, range(100)), *map(openalex, range(1, 111))]
    with serving("-w", workspace(tmp_path, records), "--workers", 1) as server:

        def following(page):
            links = values(page, None, "hydra:next")
            return links and triples_of(server.get(links[0]))

        pages = [triples_of(server.get("catalog.ttl"))]
        pages.append(following(pages[0]))
        # Two that were read go private. One that is to come gains a DOI, which sorts earlier.
        later = {"private": True, "metadata_modified": "2025-01-01T00:00:00"}
        moved = openalex(99, doi="10.5555/new", updated_date="2025-01-01")
        add(tmp_path, [ckan(1, **later), ckan(2, **later), moved])
        build(Workspace(tmp_path), jobs=1)
        wait_for(lambda: server.get("doi/10.5555/new").status_code == 200)
        while page := following(pages[-1]):
            pages.append(page)
        held = [row["w"] for row in server.rows("SELECT ?w { <catalog> dcat:dataset ?w }")]
    read = listed_on(pages)
    assert (len(held), len(read), len(set(read))) == (208, 210, 210)
    assert set(held) <= set(read)


def test_numbered_pages_are_the_pages_that_the_links_lead_to(numbers):
    numbered = triples_of(numbers.get("catalog.ttl", page=2))
    (link,) = values(numbered, None, "hydra:next")
    linked = triples_of(numbers.get(link.removeprefix(BASE)))
    assert listed_on([linked]) == listed_on([triples_of(numbers.get("catalog.ttl", page=3))])
    assert values(linked, link, "hydra:previous") == [f"{BASE}catalog.ttl?page=2"]
    end = triples_of(numbers.get("catalog.ttl", after="urn:z"))
    assert listed_on([end]) == values(end, None, "hydra:next") == []


def test_a_page_of_very_large_resources_ends_early_unless_it_has_a_number(tmp_path):
    works = [f"urn:work:{number:02}" for number in range(11)]
    notes = "rdfs:comment " + ",".join(f'"{number}"' for number in range(6000))
    blocks = [block(f"{BASE}catalog", links("dcat:dataset", works))]
    blocks += [block(iri, notes) for iri in works]
    with serving_release(write_release(tmp_path, blocks), workers=1) as server:
        first = triples_of(server.get("catalog.ttl"))
        rest = triples_of(server.get(values(first, None, "hydra:next")[0].removeprefix(BASE)))
        assert listed_on([triples_of(server.get("catalog.ttl", page=1))]) == works
    assert (listed_on([first]), listed_on([rest])) == (works[:10], works[10:])


def test_nothing_new_is_one_empty_page(examples):
    (page,) = feed_pages(examples, "catalog.ttl?modified_since=2999-01-01")
    assert instances(page, "dcat:Dataset") == []
    assert instances(page, "dcat:Catalog") == [f"{examples.url}catalog"]


def test_a_dataset_on_another_page_is_whole_or_absent(tmp_path):
    works = [f"urn:work:{number:03}" for number in range(102)]
    blocks = [
        block(f"{BASE}catalog", links("dcat:dataset", works)),
        block(works[0], f"dct:source <{works[100]}>", f"cito:cites <{works[101]}>"),
        *(block(iri, "a dcat:Dataset", 'dct:description "Whole"') for iri in works),
    ]
    with serving_release(write_release(tmp_path, blocks), workers=1) as server:
        page = triples_of(server.get("catalog.ttl"))
    assert instances(page, "dcat:Dataset") == works[:101]
    assert values(page, works[100], "dct:description") == ["Whole"]


@pytest.mark.parametrize(
    ("text", "since"),
    [
        ("2024", "2024-01-01T00:00:00"),
        ("2024-05", "2024-05-01T00:00:00"),
        ("2024-05-31 12:30", "2024-05-31T12:30:00"),
        ("2024-05-31T12:00:00.5Z", "2024-05-31T12:00:00"),
        ("2024-05-31T01:00:00+02:00", "2024-05-30T23:00:00"),
        ("2024-05-31T01:00:00 02:00", "2024-05-30T23:00:00"),
    ],
)
def test_times_are_read_as_utc(text, since):
    assert parse_since(text) == since


@pytest.mark.parametrize(
    ("parameters", "status"),
    [
        ("page=26", 404),
        ("page=-1", 400),
        ("modified=2024", 400),
        ("genre=Data", 400),
        ("page=two", 400),
        (f"page={10**30}", 400),
        ("modified_since=yesterday", 400),
        ("modified_since=0001-01-01T00:00:00%2B10:00", 400),
    ],
)
def test_faulty_parameters_are_refused(numbers, parameters, status):
    assert numbers.get(f"catalog.ttl?{parameters}").status_code == status
