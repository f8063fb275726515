import os
import time

import pytest

from scholarcat.identity.registry import Registry
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import FETCHED_REGISTRY, identity_of
from tests.standins.records import ROR, package, uuid
from tests.standins.server import Response, web_page
from tests.standins.zenodo import CONCEPT, ZenodoStandIn, ror_record, ror_zip

pytest_plugins = ["tests.standins.fixtures"]

FIRST, SECOND = (ror_zip(ror_record(ROR, name)) for name in ("Lake Institute", "Sea Institute"))


@pytest.fixture
def zenodo(site):
    zenodo = site.start(ZenodoStandIn)
    zenodo.releases.append(FIRST)
    site.configure(registry_url=zenodo.url)
    site.run("add", site.write("two.jsonl", [package(1), package(2)]))
    return zenodo


def update(site, days_later=0):
    if days_later:
        os.utime(site.path / FETCHED_REGISTRY, (time.time() - days_later * 86_400,) * 2)
    return site.run("update", "--jobs", 1).err


def held_name(site):
    index = identity_of(Workspace(site.path)).registry
    assert list(site.path.glob("registry/*.sqlite")) == ([index] if index else [])
    return index and Registry(index).get(ROR).name


def test_the_dump_is_fetched_once_and_refreshed_monthly(site, zenodo):
    assert "fetched the newest dump" in update(site)
    assert held_name(site) == "Lake Institute"
    assert "No change" in update(site, days_later=29)
    assert zenodo.requests == []
    assert "No change" in update(site, days_later=31)
    assert zenodo.asked(CONCEPT)
    assert not zenodo.asked("/content")
    zenodo.releases.append(SECOND)
    assert "No change" in update(site)
    assert "Release 2 is now current" in update(site, days_later=31)
    assert held_name(site) == "Sea Institute"


@pytest.mark.parametrize(
    ("when", "fault", "cause"),
    [
        ("", web_page(503), "answered 503"),
        ("", web_page(200), "cannot be used as the ROR registry"),
        (CONCEPT, Response(200, {"files": {}}), "lists no zip file"),
        ("/content", Response(200, SECOND, delivery="cut"), "connection"),
        ("/content", Response(200, SECOND[:-1]), "checksum"),
    ],
)
def test_a_failed_fetch_keeps_the_copy_and_fails_no_update(site, zenodo, when, fault, cause):
    update(site)
    zenodo.releases.append(SECOND)
    zenodo.intercept(fault, when, times=9)
    warning = update(site, days_later=31)
    assert "so the last copy is used" in warning
    assert cause in warning
    assert held_name(site) == "Lake Institute"


def test_a_damaged_copy_is_fetched_again_at_once(site, zenodo):
    update(site)
    (site.path / FETCHED_REGISTRY).write_bytes(FIRST[:-30])
    assert "fetched the newest dump" in update(site)
    assert held_name(site) == "Lake Institute"


def test_without_any_copy_the_update_still_builds(site, zenodo):
    zenodo.releases.clear()
    told = update(site)
    assert "names are not matched" in told
    assert "Release 1 is now current" in told


def test_the_address_may_be_that_of_the_dump(site, zenodo):
    zenodo.intercept(Response(200, SECOND), "/mirror/ror.zip")
    site.configure(registry_url=f"{zenodo.url}/mirror/ror.zip")
    update(site)
    assert held_name(site) == "Sea Institute"


def test_an_own_file_or_false_stops_the_fetch(site, zenodo):
    settings = site.path / "scholarcat.toml"
    text = settings.read_text()
    (site.path / "own.zip").write_bytes(SECOND)
    for value, name in ('"own.zip"', "Sea Institute"), ("false", None):
        settings.write_text(text.replace("registry = true", f"registry = {value}"))
        update(site)
        assert (zenodo.requests, held_name(site)) == ([], name)


def test_an_institution_that_is_newer_than_the_dump_fails_no_update(site, zenodo):
    with (site.path / "scholarcat.toml").open("a") as settings:
        settings.write('\n[institution]\nror = "04bs5yc70"\nspellings = "Lake Survey"')
    assert "lacks your institution https://ror.org/04bs5yc70" in update(site)


def test_a_lost_staff_list_keeps_no_removed_record_published(site, zenodo):
    with (site.path / "scholarcat.toml").open("a") as settings:
        settings.write(f'\n[institution]\nror = "{ROR}"\nstaff = "../staff.csv"')
    staff = site.write("staff.csv", "name\nBo Berg")
    update(site)
    staff.unlink()
    site.run("remove", uuid(2))
    told = site.run("build", "--jobs", 1, status=2).err
    assert "staff.csv: No such file" in told
    assert "Meanwhile release 2 is current" in told
