"""Every kind of file that the services produce."""

import pytest

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Finding
from scholarcat.sources.reading import read_records
from tests.support import shared

RECORDS = {
    "ckan/activity-list.ldm-examples.assembled.json": 5,
    "ckan/array-of-packages.hdx.json": 3,
    "ckan/array-of-responses.open.canada.ca.json": 2,
    "ckan/bare-package.ldm.json": 1,
    "ckan/current_package_list_with_resources.envidat.json": 3,
    "ckan/dump.local-demo.jsonl": 9,
    "ckan/dump.local-demo.jsonl.gz": 9,
    "ckan/package_search.catalog.data.gov.json": 14,
    "ckan/package_search.opendata.swiss.json": 2,
    "ckan/package_show.data.gov.au.json": 1,
    "ckan/package_show.data.gov.uk-old.json": 1,
    "ckan/package_show.dkan.json": 1,
    "ckan/package_show.opendata.swiss.json": 1,
    "ckan/rest-api-package.data.gov.uk.json": 1,
    "ckan/rest-api-package.hri.fi.json": 1,
    "crossref/csl-content-negotiation.json": 1,
    "crossref/jsonl-named-json.json.gz": 1000,
    "crossref/public-data-file-2025.jsonl.gz": 3,
    "crossref/public-data-file-items.json.gz": 3000,
    "crossref/single-work.json": 1,
    "crossref/work-list-cursor.json": 5,
    "crossref/work-list-select.json": 3,
    "crossref/works-2013.jsonl": 10,
    "openalex/list-page-cursor.json": 25,
    "openalex/list-page.json": 1,
    "openalex/select-list.json": 1,
    "openalex/select-single-no-id.json": 1,
    "openalex/single-work-2023.json": 1,
    "openalex/single-work.json": 1,
    "openalex/snapshot-works-2021-part_000.gz": 50,
    "openalex/snapshot-works-2023-part_000.gz": 27,
}
NO_RESULTS = ["ckan/package_search.empty.json", "crossref/work-list-empty.json"]
REFUSED = {
    "ckan/error.403-authorization.json": "error message from the service: Authorization Error",
    "ckan/error.404-data.gov.uk.json": "error message from the service: Not Found Error",
    "ckan/error.404-not-found.json": "error message from the service: Not Found Error",
    "ckan/error.404-rest-api.json": "Not found",
    "ckan/not-packages.package_list.json": "is not a CKAN package, a Crossref work",
    "ckan/not-packages.resource_show.json": "its fields: cache_last_updated, package_id",
    "crossref/error-400-validation.json": "does not support field query parameters",
    "crossref/error-404-cursor.json": "Cursor specified but it is invalid",
    "crossref/error-404.txt": "Resource not found.",
    "crossref/nonwork-agency.json": "of the type work-agency",
    "crossref/nonwork-funder-list.json": "of the type funder-list",
    "crossref/nonwork-journal.json": "of the type journal",
    "crossref/nonwork-type-list.json": "of the type type-list",
    "openalex/error-400.json": "not a valid select field",
    "openalex/error-401.json": "Invalid or missing API key",
    "openalex/error-404.html": "404 Not Found",
    "openalex/group-by.json": "group_by answer",
    "openalex/nonwork-author.json": "its fields: id, orcid",
    "openalex/nonwork-concept.json": "its fields: id, wikidata",
    "openalex/nonwork-funder.json": "its fields: id, display_name",
    "openalex/nonwork-institution.json": "its fields: id, ror",
    "openalex/nonwork-publisher.json": "its fields: id, display_name",
    "openalex/nonwork-source.json": "its fields: id, issn_l",
    "openalex/snapshot-authors-part_000.gz": "its fields: x_concepts",
    "openalex/snapshot-merged-ids.csv.gz": "it starts: merge_date,id",
    "openalex/snapshot-works-manifest": "its fields: entries",
}


def test_a_folder_gives_all_records_and_a_warning_for_each_other_file():
    folder = shared("corpus/containers")
    found = list(read_records([folder]))
    skipped = [one for one in found if isinstance(one, Finding)]
    assert len(found) - len(skipped) == sum(RECORDS.values())
    assert {one.severity for one in skipped} == {"warning"}
    assert {one.record for one in skipped} == {str(folder / n) for n in (*REFUSED, *NO_RESULTS)}


@pytest.mark.parametrize("name", RECORDS)
def test_records_are_found_and_their_source_recognised(name):
    records = list(read_records([shared(f"corpus/containers/{name}")]))
    assert [record.source for record in records] == [name.partition("/")[0]] * RECORDS[name]


@pytest.mark.parametrize("name", NO_RESULTS)
def test_a_list_of_no_results_is_a_warning(name):
    (finding,) = read_records([shared(f"corpus/containers/{name}")])
    assert (finding.severity, finding.code) == ("warning", "no-results")


@pytest.mark.parametrize("name", REFUSED)
def test_a_named_file_without_records_is_refused_with_the_cause(name):
    with pytest.raises(InputError) as refusal:
        list(read_records([shared(f"corpus/containers/{name}")]))
    assert name in str(refusal.value)
    assert REFUSED[name] in str(refusal.value)
