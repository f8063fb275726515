"""What is held follows its source, and nothing is lost or left behind in silence."""

import sqlite3
import tarfile
from contextlib import closing

import pytest

from scholarcat.ledger import schema
from scholarcat.net import client
from scholarcat.workspace.folder import LEDGER_FILE
from tests.fixtures.make_workspace import ARCHIVE
from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]


def title(site, number):
    return site.record("ckan", uuid(number)).data["title"]


@pytest.fixture
def first_format(site):
    """The ledger of a workspace that was built with format 1."""
    with tarfile.open(ARCHIVE.with_name("workspace-1-1.tar.xz")) as archive:
        archive.extractall(site.path.parent, filter="data")
    site.configure()
    return site.path / LEDGER_FILE


@pytest.mark.parametrize("is_left_empty", [False, True])
def test_every_command_stops_without_the_ledger(site, first_format, is_left_empty):
    first_format.unlink()
    if is_left_empty:
        first_format.touch()
    add = ["add", site.write("one.jsonl", [package(1)])]
    for command in add, ["remove", "x"], ["build"], ["update"], ["status"], ["rollback"]:
        assert "restore it from a backup" in site.run(*command, status=2).err
    assert first_format.exists() == is_left_empty


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return {*db.iterdump(), *db.execute("PRAGMA user_version")}


def test_a_migration_keeps_every_row_or_changes_nothing(site, first_format):
    def interrupt(_record):
        raise KeyboardInterrupt

    before = contents(first_format)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schema, "marks_of", interrupt)
        site.held()
    assert contents(first_format) == before
    site.run("status")
    after = contents(first_format)
    assert (2,) in after
    # `published` gains an empty column.
    kept = after | {str(row).replace(",NULL);", ");") for row in after}
    assert {row for row in before if str(row).startswith("INSERT")} <= kept


def test_what_format_1_withdrew_or_purged_stays_out(site, first_format):
    with closing(sqlite3.connect(first_format)) as db, db:
        db.execute("INSERT INTO bars VALUES ('ckan', 'a.example/dataset/17')")
        db.execute(
            "DELETE FROM claims WHERE record = (SELECT key FROM records WHERE id = ?)", (uuid(6),)
        )
    dump = site.write("dump.jsonl", [package(6), package(7, id="17")])
    site.run("add", dump)
    assert not site.held() & {uuid(6), "17"}
    site.run("add", dump, "--restore")
    assert site.held() >= {uuid(6), "17"}


def test_a_portal_restored_from_a_backup_wins(site):
    site.configure(site.ckan)
    site.portal.hold(*(package(n, day=f"2024-0{n}-01", title="Lost edit") for n in (5, 6)))
    old_dump = site.write("dump.jsonl", site.portal.packages.values())
    site.run("harvest")
    site.portal.hold(package(5), package(6))
    site.run("harvest")
    site.run("add", old_dump)
    assert (title(site, 5), title(site, 6)) == ("Dataset 5", "Dataset 6")


@pytest.mark.parametrize("way", ["harvest", "address", "file"])
def test_a_date_in_the_future_does_not_outlast_its_correction(site, way):
    site.portal.hold(package(1, day="2099-01-01", title="Misdated"), package(2, day="2025-01-01"))
    site.configure(site.ckan)
    site.run("harvest")
    site.portal.hold(package(1))
    commands = {
        "harvest": ["harvest"],
        "address": ["add", f"{site.portal.url}/dataset/dataset-1"],
        "file": ["add", site.write("one.jsonl", [package(1)])],
    }
    site.run(*commands[way])
    assert title(site, 1) == "Dataset 1"


def test_what_a_works_service_serves_now_wins(site):
    later = [
        crossref_work(1, "2025-01-01", title=["Old"]),
        openalex_work(1, "2025-01-01", title="Old"),
    ]
    site.run("add", site.write("later.jsonl", later))
    site.crossref.hold(crossref_work(1))
    site.openalex.hold(openalex_work(1))
    site.configure(CROSSREF, OPENALEX)
    site.run("harvest")
    assert site.record("crossref", doi(1)).data["title"] == ["Paper 1"]
    assert site.record("openalex", "W1").data["title"] == "Paper 1"


@pytest.mark.parametrize("order", ["folder", "lists first", "lists last"])
def test_the_lists_of_a_snapshot_apply(site, order):
    (site.path.parent / "snapshot").mkdir()
    works = site.write("snapshot/part.jsonl", map(openalex_work, (1, 2, 3)))
    deleted = site.write("snapshot/deleted_ids.csv", "work_id\nhttps://openalex.org/W1\n")
    merged = site.write("snapshot/merged_ids.csv", "id,merge_into_id\nW2,W3\nA2,A3\n")
    paths = {"folder": [works.parent], "lists first": [deleted, merged, works]}
    for path in paths.get(order, [works, deleted, merged]):
        site.run("add", path)
    assert site.held() == {"W3"}
    assert site.aliases() == {
        f"https://openalex.org/{kind}2": f"https://openalex.org/{kind}3" for kind in "AW"
    }
    with site.ledger() as ledger:
        assert [ledger.is_suppressed("openalex", id) for id in ("W1", "W2")] == [True, False]
    site.openalex.hold(openalex_work(1))
    site.run("add", "W1")
    assert site.held() == {"W1", "W3"}


def test_a_page_of_packages_that_is_too_large_is_asked_for_in_parts(site):
    site.monkeypatch.setattr(client, "MAX_RESPONSE_BYTES", 3000)
    site.portal.hold(*map(package, range(12)))
    site.configure(site.ckan)
    assert "12 new" in site.run("harvest").err


@pytest.mark.parametrize(
    "reply",
    [
        web_page(404),
        web_page(200),
        Response(404, {"message": "No route found"}),
        Response(200, {"datasets": []}),
        Response(400, "Bad request - Action name not known: package_search"),
    ],
)
def test_a_site_that_is_no_ckan_is_called_so(site, reply):
    site.configure(site.ckan)
    site.portal.intercept(reply, times=1000)
    for command in ["harvest"], ["add", f"{site.portal.url}/dataset/rain"]:
        assert f"no CKAN API at {site.portal.url}" in site.run(*command, status=1).err
