import json

import pytest

from tests.standins.records import crossref_work, doi, openalex_work, package, uuid
from tests.standins.server import web_page
from tests.support import EXAMPLES, run

pytest_plugins = ["tests.standins.fixtures"]


@pytest.fixture(autouse=True)
def stocked(site):
    site.crossref.hold(*map(crossref_work, (1, 2, 3)))
    site.openalex.hold(*map(openalex_work, (1, 2, 4)))
    site.portal.hold(package(1, defined_in=doi(3)), package(2, private=True))
    site.configure(follow_links=True)


def requests(site):
    return [request for standin in site.standins for request in standin.requests]


def test_files_contact_nobody_and_add_nothing_twice(site):
    assert "3 new" in site.run("add", EXAMPLES).err
    assert "3 unchanged" in site.run("add", *EXAMPLES.iterdir()).err
    assert requests(site) == []
    (id,) = site.held("ckan")
    page = site.record("ckan", id)
    assert page.previous and page.remarks


def test_the_portal_of_a_file_is_the_one_that_a_harvest_would_give(site):
    file = site.write("dump.jsonl", [package(1)])
    refusal = site.run("add", file, "--portal", "https://me:s3cret@a.example", status=2).err
    assert "--portal" in refusal and "s3cret" not in refusal
    site.run("add", file, "--portal", f"{site.portal.url}/dataset/")
    assert site.record("ckan", uuid(1)).portal == site.portal.url


def test_damaged_records_are_not_taken_for_a_list_of_dois(site):
    lines = "".join(f"{json.dumps(crossref_work(number))}\n" for number in (1, 2))
    assert "warning" in site.run("add", site.write("cut.jsonl", lines[3:])).err
    assert (site.held(), requests(site)) == ({doi(2)}, [])


def test_identifiers_are_fetched_with_what_they_lead_to(site):
    site.run(
        "add", f"https://doi.org/{doi(1).upper()}", "W2", f"{site.portal.url}/dataset/dataset-1"
    )
    assert site.held() == {doi(1), "W1", doi(2), "W2", uuid(1), doi(3)}


def test_without_following_a_doi_comes_from_the_first_service_that_has_it(site):
    site.configure()
    site.run("add", doi(1), doi(4))
    assert site.held() == {doi(1), "W4"}


def test_a_list_with_a_bad_line_and_a_doi_that_ends_in_a_full_stop(site):
    site.crossref.hold(crossref_work(5, DOI="10.5555/etc."))
    path = site.write("list.txt", f"My papers\nRain. doi:{doi(3)}.\n10.5555/etc.\n")
    assert "no DOI on line 1" in site.run("add", path).err
    assert site.held() == {doi(3), "10.5555/etc."}


@pytest.mark.parametrize("text", [doi(3), json.dumps(crossref_work(3))])
def test_standard_input(site, text):
    site.crossref.clock = site.openalex.clock = None
    assert run("add", "-", "--workspace", site.path, input=text).returncode == 0
    assert site.held() == {doi(3)}


def test_bad_standard_input_is_called_by_that_name(site):
    result = run("add", "-", "--workspace", site.path, input="")
    assert result.stderr == "error: standard input: the file is empty\n"


def test_what_is_not_found_is_named_and_the_rest_is_kept(site):
    hidden = f"{site.portal.url}/dataset/dataset-2"
    message = site.run("add", doi(3), doi(9), "W9", hidden, status=1).err
    assert all(f"not public: {item}" in message for item in (doi(9), "W9", hidden))
    assert site.held() == {doi(3)}


def test_an_outage_is_not_reported_as_a_missing_record(site):
    site.crossref.intercept(web_page(503), times=1000)
    assert f"not added: {doi(3)}" in site.run("add", doi(3), status=1).err


@pytest.mark.parametrize("content", [None, "", "Dear colleague", '{"error": "Not found"}'])
def test_a_bad_item_adds_nothing(site, content):
    bad = "missing.json" if content is None else site.write("bad.json", content)
    assert str(bad) in site.run("add", EXAMPLES, bad, doi(1), status=2).err
    assert (site.held(), requests(site)) == (set(), [])


def test_records_added_by_id_are_kept_current(site):
    site.configure()
    site.run("add", doi(1), "W4", f"{site.portal.url}/dataset/{uuid(1)}")
    site.run("harvest")
    assert requests(site) == site.portal.asked("fl=id")
    site.crossref.hold(crossref_work(1, day="2025-01-01", title=["Revised"]))
    site.portal.packages[uuid(1)]["private"] = True
    site.run("harvest", "--full")
    assert site.held() == {doi(1), "W4"}
    assert site.record("crossref", doi(1)).data["title"] == ["Revised"]
