import gzip

from scholarcat.workspace.switching import current_release
from tests.standins.records import CROSSREF, OPENALEX, authorship, openalex_work, package, uuid
from tests.standins.server import web_page

pytest_plugins = ["tests.standins.fixtures"]


def update(site, status=0):
    site.run("update", "--jobs", 1, status=status)
    return gzip.decompress((site.path / "current/downloads/dump.ttl.gz").read_bytes()).decode()


def test_a_failed_source_does_not_stop_the_build(site):
    site.crossref.intercept(web_page(500), times=1000)
    site.portal.hold(package(1))
    site.configure(CROSSREF, site.ckan)
    assert "Dataset 1" in update(site, status=1)


def test_h3_a_withdrawn_dataset_takes_its_files_but_not_its_publisher(site):
    site.portal.hold(*map(package, (1, 2, 3)))
    site.configure(site.ckan)
    assert "files.example/2.csv" in update(site)
    del site.portal.packages[uuid(2)]
    graph = update(site)
    assert "files.example/2.csv" not in graph
    assert "Lake Survey" in graph
    assert current_release(site.path).retired(f"http://localhost:8000/dataset/{uuid(2)}") == (None,)


def test_h4_a_record_without_a_title_is_set_aside(site):
    site.portal.hold(package(1), {"id": uuid(2), "metadata_modified": "2024-01-01"}, package(3))
    site.configure(site.ckan)
    assert "set aside" in site.run("update", "--jobs", 1).err
    assert current_release(site.path).manifest.resources == 2


def test_i4_a_merged_author_is_one_person_and_the_old_iri_leads_there(site):
    site.openalex.hold(openalex_work(1, authorships=[authorship(1, "Mira Velten")]))
    site.configure(OPENALEX)
    update(site)
    site.openalex.hold(openalex_work(2, authorships=[authorship(2, "Mira Velten")]))
    site.openalex.merged["A1"], site.openalex.merged_status = "A2", 301
    graph = update(site)
    assert graph.count("dct:creator <https://openalex.org/A2>") == 2


def test_status_tells_what_is_held_what_failed_and_what_is_not_built(site):
    site.crossref.intercept(web_page(500), times=1000)
    site.portal.hold(package(1), package(2))
    site.configure(CROSSREF, site.ckan)
    assert site.run("status").out.count("never succeeded") == 2
    site.run("harvest", status=1)
    report = site.run("status").out
    for words in "2 ckan", "last succeeded 2", "failed: Crossref answered 500", "Not yet built":
        assert words in report
    site.run("build", "--jobs", 1)
    report = site.run("status").out
    assert "2 resources" in report
    assert "Not yet built" not in report
