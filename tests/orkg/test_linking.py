import gzip

import pytest

from scholarcat.orkg import vocabulary
from scholarcat.workspace.switching import current_release
from tests.orkg.records import RESOURCE, dataset, iri, paper
from tests.standins.orkg import OrkgStandIn
from tests.standins.records import doi, package, uuid
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

TIDES, STORMS = ("R71", "Tide prediction"), ("R72", 'Storm "surges" <b>\nand floods')
IN_ORKG = 'FILTER CONTAINS(STR(?o), "orkg")'


def asked_dois(standin):
    return [request.query["doi"] for request in standin.asked("doi=")]


def test_papers_and_datasets_get_their_links_and_a_problem_finds_its_datasets(desk):
    held = desk.orkg.hold("Paper 1", doi(1).upper(), problems=[TIDES, STORMS])
    not_held = desk.orkg.hold("Paper 2", doi(2), problems=[TIDES])
    on_portal = f"https://orkg.org/paper/{not_held}"
    datasets = dataset(1, of=1), dataset(2, of=2, link_orkg=on_portal), dataset(3, of=3)
    desk.add(paper(1), *datasets, package(4, doi="10.5555/data"), dataset(5, of=5, private=True))
    assert "2 new, 1 not found" in desk.run("orkg", "link").err
    assert asked_dois(desk.orkg) == [doi(1), doi(2), doi(3)]
    desk.build()
    first, second = (f"http://localhost:8000/dataset/{uuid(number)}" for number in (1, 2))
    assert desk.select(f"SELECT ?s ?o {{ ?s owl:sameAs ?o {IN_ORKG} }}") == [
        (iri(1), RESOURCE + held)
    ]
    assert desk.select(f"SELECT ?s ?o {{ ?s datacite:isDescribedBy ?o {IN_ORKG} }}") == [
        (first, RESOURCE + held),
        (second, RESOURCE + not_held),
    ]
    dump = gzip.decompress((desk.path / "current/downloads/dump.ttl.gz").read_bytes()).decode()
    assert dump.count(f" <{RESOURCE}{not_held}>") == 1
    assert desk.select(
        f"SELECT ?label {{ <{RESOURCE}{held}> (orkgp:P30|orkgp:P31/orkgp:P32?)/rdfs:label ?label }}"
    ) == [
        ("Computer Sciences",),
        ("Contribution 1",),
        ("Contribution 2",),
        ('Storm "surges" <b> and floods',),
        ("Tide prediction",),
    ]
    for problem, found in ("TIDE pre", [first, second]), ("r72", [first]), ("sharks", []):
        asked = "--saved", "orkg-problem-datasets", "-p", f"problem={problem}", "-f", "csv"
        cells = desk.run("query", *asked).out.replace("\r\n", ",").split(",")
        assert [cell for cell in cells if "/dataset/" in cell] == found


def test_a_dataset_is_never_the_same_as_an_orkg_paper(desk):
    id = desk.orkg.hold("Paper 1", doi(1))
    desk.add(paper(1, type="dataset"))
    desk.run("orkg", "link")
    desk.build()
    assert desk.select(f"SELECT ?p ?o {{ <{iri(1)}> ?p ?o {IN_ORKG} }}") == [
        ("http://purl.org/spar/datacite/isDescribedBy", RESOURCE + id)
    ]


def test_every_page_is_read_and_deleted_papers_are_passed_over(desk):
    odd = "10.5555/a+b&c=<d>#e%2f;é"
    desk.orkg.largest_page = 1
    desk.orkg.hold("Deleted", odd, visibility="DELETED")
    ids = [desk.orkg.hold(title, odd) for title in ("Entered", "Entered again")]
    desk.add(paper(1, doi=odd))
    desk.run("orkg", "link")
    assert desk.links() == {odd: ids}


def test_a_snapshot_and_a_paper_that_mentions_the_doi_are_not_linked(desk):
    id = desk.orkg.hold("Paper 1", doi(1))
    desk.orkg.publish(id)
    desk.orkg.mentions[desk.orkg.hold("A review", doi(9))] = [doi(1), doi(2)]
    desk.orkg.mentions[desk.orkg.hold("A note without a DOI")] = [doi(1)]
    desk.add(paper(1), paper(2))
    assert "1 new, 1 not found" in desk.run("orkg", "link").err
    assert desk.links() == {doi(1): [id]}


def test_a_paper_that_is_only_mentioned_is_pushed(desk):
    desk.orkg.mentions[desk.orkg.hold("A review", doi(9))] = [doi(1)]
    desk.publish(paper(1))
    assert "1 created" in desk.push("--yes").err
    assert desk.orkg.dois() == [doi(1), doi(9)]


def test_a_link_to_a_snapshot_goes_at_the_next_look_up(desk):
    id, twin = (desk.orkg.hold("Paper 1", doi(1)) for _ in range(2))
    desk.add(paper(1))
    desk.run("orkg", "link")
    desk.orkg.snapshots[twin] = desk.orkg.papers.pop(twin)
    desk.run("orkg", "link")
    assert desk.links() == {doi(1): [id]}


def test_only_full_repeats_a_recent_look_up_and_withdraws_a_lost_link(desk):
    lost = desk.orkg.hold("Paper 1", doi(1))
    desk.add(paper(1), paper(2))
    desk.run("orkg", "link")
    del desk.orkg.papers[lost]
    new = desk.orkg.hold("Paper 2", doi(2))
    assert "No DOI is due" in desk.run("orkg", "link").err
    assert desk.orkg.requests == []
    assert "1 new, 1 withdrawn" in desk.run("orkg", "link", "--full").err
    assert desk.links() == {doi(2): [new]}
    before = desk.site.fingerprint()
    desk.run("orkg", "link", "--full")
    assert desk.site.fingerprint() == before


def test_a_link_goes_with_the_last_record_that_leads_to_it(desk):
    desk.orkg.hold("Paper 1", doi(1))
    desk.orkg.hold("Paper 2", doi(2))
    desk.add(paper(1), dataset(2, of=2))
    desk.run("orkg", "link")
    desk.run("remove", uuid(2))
    assert list(desk.links()) == [doi(1)]
    desk.run("remove", "--purge", doi(1))
    desk.run("orkg", "link", "--full")
    assert (desk.links(), desk.orkg.requests) == ({}, [])
    with desk.site.ledger() as ledger:
        assert ledger.column("SELECT source FROM records WHERE doi = ?", doi(1)) == []


def page(*content):
    return Response(200, {"content": content, "page": {"total_pages": 1}})


STRANGER = {"id": "R1", "title": "T", "research_fields": [], "contributions": []}


@pytest.mark.parametrize(
    "answer",
    [
        web_page(200),
        web_page(404),
        Response(500, {}),
        Response(200, {"content": None}),
        page({**STRANGER, "id": "R1> <x", "identifiers": {"doi": [doi(1)]}}),
    ],
)
def test_a_bad_answer_costs_no_link_and_hides_no_other_paper(desk, answer):
    first = desk.orkg.hold("Paper 1", doi(1))
    desk.add(paper(1), paper(2))
    desk.run("orkg", "link")
    second = desk.orkg.hold("Paper 2", doi(2))
    desk.orkg.intercept(answer, "w1", times=100)
    assert "error: links to ORKG: ORKG answered" in desk.run("orkg", "link", "--full", status=1).err
    assert desk.links() == {doi(1): [first], doi(2): [second]}


def test_another_host_replaces_the_links_but_only_if_it_answers(desk):
    old = desk.orkg.hold("Paper 1", doi(1))
    desk.add(*map(paper, range(1, 6)))
    desk.run("orkg", "link")
    other = desk.site.start(OrkgStandIn)
    other.intercept(web_page(404), times=100)
    desk.run("orkg", "link", "--host", other.url, status=1)
    assert (desk.links(), len(other.requests)) == ({doi(1): [old]}, 3)
    other.recover()
    new = other.hold("Paper 2", doi(2))
    desk.run("orkg", "link", "--host", f"{other.url}/api/")
    assert desk.links() == {doi(2): [new]}


def test_a_playground_makes_no_links(desk, monkeypatch):
    monkeypatch.setattr(vocabulary, "_TRIAL_SITES", {"127.0.0.1"})
    desk.add(paper(1))
    assert "mean other things" in desk.run("orkg", "link", status=2).err
    assert desk.orkg.requests == []


def test_update_links_only_if_told_to_and_builds_when_orkg_is_down(desk):
    id = desk.orkg.hold("Paper 1", doi(1))
    desk.add(paper(1))
    desk.run("update", "--jobs", 1)
    assert desk.orkg.requests == []
    desk.configure(link_on_update=True)
    desk.run("update", "--jobs", 1)
    assert desk.select(f"SELECT ?o {{ ?s owl:sameAs ?o {IN_ORKG} }}") == [(RESOURCE + id,)]
    desk.add(paper(2))
    desk.orkg.intercept(web_page(503), times=100)
    desk.run("update", "--jobs", 1, status=1)
    assert current_release(desk.path).manifest.resources == 2
    assert "ORKG answered 503" in desk.run("status").out
    desk.orkg.recover()
    desk.run("orkg", "link")
    assert "ORKG answered" not in desk.run("status").out
