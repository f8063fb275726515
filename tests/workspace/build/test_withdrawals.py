"""No switch of releases and no export publishes what was withdrawn after a release was built."""

import gzip
import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from scholarcat.release.files import write_inventory
from scholarcat.web.pages import static_site
from tests.standins.orkg import OrkgStandIn
from tests.standins.records import crossref_work, doi, openalex_work, package, uuid
from tests.workspace.build.catalogues import author

pytest_plugins = ["tests.standins.fixtures"]

BASE = "https://catalogue.example/"
ORCID = "https://orcid.org/0000-0002-1825-0097"
NEEDS_VOLUME = """
    @prefix sh: <http://www.w3.org/ns/shacl#> .
    <urn:example:shape> a sh:NodeShape ; sh:targetClass <http://www.w3.org/ns/dcat#Dataset> ;
        sh:property [ sh:path <http://prismstandard.org/namespaces/basic/2.0/volume> ;
            sh:minCount 1 ] .
"""


class Desk:
    def __init__(self, site):
        self.site, self.path, self.run = site, site.path, site.run
        self.public = site.path.parent / "public"
        self.configure()

    def configure(self, *sources, base_iri=BASE, shapes=None):
        self.site.configure(*sources, recheck_days=0)
        settings = self.path / "scholarcat.toml"
        text = settings.read_text()
        if base_iri:
            text = text.replace("[catalog]", f'[catalog]\nbase_iri = "{base_iri}"')
        if shapes:
            (self.path / "own.ttl").write_text(shapes)
            text += '\n[build]\nshapes = ["own.ttl"]\n'
        settings.write_text(text)

    def add(self, *records):
        self.run("add", self.site.write("records.jsonl", records))

    def build(self, *options, status=0):
        return self.run("build", "--jobs", 1, *options, status=status)

    def publish(self, *records):
        self.add(*records)
        self.build()

    def correct(self, table, **keys):
        lines = [f"[[{table}]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        with (self.path / "corrections.toml").open("a") as corrections:
            corrections.write("\n".join([*lines, ""]))

    @property
    def current(self):
        return (self.path / "current").readlink().name

    @property
    def dump(self):
        return gzip.decompress((self.path / "current/downloads/dump.nt.gz").read_bytes()).decode()

    @property
    def works(self):
        return {
            number for number in range(1, 10) if f"<https://doi.org/{doi(number)}>" in self.dump
        }

    def person(self, name):
        (line,) = (one for one in self.dump.splitlines() if f'foaf/0.1/name> "{name}"' in one)
        return line.split()[0].strip("<>")

    def forget_notes(self, name):
        """Releases of earlier versions say nothing of their code, shapes and corrections."""
        folder = self.path / "releases" / name
        with closing(sqlite3.connect(folder / "index.sqlite")) as db, db:
            db.execute(
                "DELETE FROM notes WHERE topic IN ('obeyed', 'code', 'shapes', 'corrections')"
            )
        (folder / "SHA256SUMS").unlink()
        write_inventory(folder)


@pytest.fixture
def desk(site):
    return Desk(site)


def files_with(word, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def with_restricted_file(number):
    files = [one | {"restricted": {"level": "registered"}} for one in package(number)["resources"]]
    return package(number, "2025-01-01", resources=files)


WITHDRAWALS = {
    "removed": lambda desk: desk.run("remove", doi(1)),
    "private": lambda desk: desk.add(package(1, "2025-01-01", private=True)),
    "restricted file": lambda desk: desk.add(with_restricted_file(1)),
    "hidden": lambda desk: desk.correct("hide", id=doi(1)),
    "hidden dataset": lambda desk: desk.correct("hide", id=package(1)["name"]),
    "hidden person": lambda desk: desk.correct("hide", id=ORCID),
    "hidden contact": lambda desk: desk.correct("hide", contact="desk@example.org"),
    "withheld name": lambda desk: desk.correct("set", id=desk.person("Ida Moe"), name="Withheld"),
    "withheld group": lambda desk: desk.correct("set", id=desk.person("Moe Lab"), name="Withheld"),
    "dropped author": lambda desk: desk.correct("drop", id=doi(1), field="author", value="Ida Moe"),
    "dropped description": lambda desk: desk.correct(
        "drop", id=uuid(1), field="description", value="Rain at the mayor's house"
    ),
    "replaced description": lambda desk: desk.correct("set", id=uuid(1), description="Rain"),
    "dropped keyword": lambda desk: desk.correct("drop", id=uuid(1), field="keyword", value="Rain"),
    "set restricted": lambda desk: desk.correct("set", id=uuid(1), access="restricted"),
    "replaced authors": lambda desk: desk.correct("set", id=doi(1), author="Ada Lund"),
}


@pytest.mark.parametrize("withdraw", WITHDRAWALS.values(), ids=WITHDRAWALS)
def test_neither_export_nor_rollback_publishes_what_was_withdrawn(desk, withdraw):
    authors = [author("Ada", "Lund", ORCID), author("Ida", "Moe"), {"name": "Moe Lab"}]
    dataset = package(1, maintainer="Desk", maintainer_email="desk@example.org")
    dataset |= {"notes": "Rain at the mayor's house", "tags": [{"name": "rain"}]}
    desk.publish(crossref_work(1, author=authors), crossref_work(2), dataset)
    withdraw(desk)
    orkg = desk.site.start(OrkgStandIn)
    for command in (
        ("export-site", desk.public),
        ("load", orkg.url),
        ("orkg", "export", "-f", "json"),
        ("orkg", "push", "--host", orkg.url, "--auth-host", orkg.url, "--yes"),
    ):
        refusal = desk.run(*command, status=1)
        assert "withdrawn since" in refusal.err
        assert "scholarcat build" in refusal.err
        assert not (refusal.out or orkg.requests or desk.public.exists())

    desk.publish(crossref_work(3))
    assert "release 1 holds what has been withdrawn" in desk.run("rollback", status=1).err
    assert desk.current == "2"
    desk.run("orkg", "export", "-f", "json")
    desk.forget_notes("2")
    desk.run("rollback", 2)


def test_a_rollback_that_publishes_nothing_withdrawn_is_not_refused(desk):
    funder = {"name": "Tide Fund", "DOI": "10.13039/501100000780"}
    desk.publish(crossref_work(1, funder=[funder], reference=[{"key": "a", "DOI": doi(3)}]))
    desk.publish(crossref_work(2), crossref_work(3), crossref_work(4, author=[author("I", "Moe")]))
    desk.run("remove", doi(2))
    desk.correct("hide", id=doi(3))
    desk.correct("hide", contact="library@example.org")
    desk.correct("set", id=desk.person("I Moe"), name="Withheld")
    desk.correct("set", id=doi(1), title="A better title")
    desk.correct("drop", id=doi(1), field="funder", value="Another Fund")
    desk.correct("set", id=desk.person("Tide Fund"), name="The Tide Fund")
    desk.run("rollback")
    assert desk.current == "1"


@pytest.mark.parametrize("withheld", ["work", "name"])
def test_a_release_that_knows_a_node_by_an_earlier_iri_is_refused(desk, withheld):
    authorships = [{"author": {"display_name": "Ida Moe"}}]
    desk.publish(openalex_work(1, doi=None, authorships=authorships), crossref_work(2))
    desk.configure(base_iri="https://moved.example/")
    desk.publish(openalex_work(1, "2025-06-01", authorships=authorships))
    if withheld == "work":
        desk.correct("hide", id=doi(1))
    else:
        desk.correct("set", id=desk.person("Ida Moe"), name="Withheld")
    desk.build()
    assert "corrections.toml" in desk.run("rollback", 1, status=1).err


def test_a_rollback_holds_until_the_input_changes_or_the_user_builds(desk):
    desk.publish(crossref_work(1))
    desk.publish(crossref_work(2))
    desk.run("rollback")
    assert "release 1 stays" in desk.run("update").err
    assert desk.works == {1}
    desk.build()
    desk.run("update")
    assert desk.works == {1, 2}
    desk.run("rollback")
    desk.add(crossref_work(3))
    desk.run("update")
    assert desk.works == {1, 2, 3}


@pytest.fixture
def shrinking(desk):
    """Six works are published, and a new shape refuses the first three."""
    desk.publish(*(crossref_work(n, volume="7" if n > 3 else None) for n in range(1, 7)))
    desk.configure(shapes=NEEDS_VOLUME)
    return desk


@pytest.mark.parametrize("command", ["build", "update"])
def test_losing_over_a_quarter_needs_consent(shrinking, command):
    message = shrinking.run(command, status=1).err
    assert all(words in message for words in ("3 of 6", "volume", "--allow-withdrawals"))
    assert shrinking.current == "1"
    shrinking.run(command, "--allow-withdrawals")
    assert shrinking.works == {4, 5, 6}


def test_what_is_withdrawn_does_not_count_as_lost(shrinking):
    shrinking.run("remove", doi(1), doi(4))
    shrinking.correct("hide", id=doi(2))
    shrinking.build()
    assert shrinking.works == {5, 6}


@pytest.mark.parametrize("trouble", ["shapes", "unreadable shapes", "records", "upgrade"])
def test_a_build_that_is_held_back_delays_no_withdrawal(shrinking, trouble):
    desk, status = shrinking, 1
    if trouble == "unreadable shapes":
        desk.configure(shapes="not Turtle")
        status = 2
    elif trouble == "records":
        desk.configure()
        desk.add(*(crossref_work(number, "2025-06-01", title=[]) for number in (1, 2, 3)))
    elif trouble == "upgrade":
        desk.forget_notes("1")
    desk.run("remove", doi(6))
    desk.correct("hide", id=doi(5))
    assert "release 2 is current" in desk.build(status=status).err
    assert desk.works == {1, 2, 3, 4}
    desk.build(status=status)
    assert desk.current == "2"
    desk.configure()
    desk.publish(*(crossref_work(number, "2025-07-01") for number in (1, 2, 3, 7)))
    assert desk.works == {1, 2, 3, 4, 7}


def test_corrections_that_cannot_be_read_delay_no_withdrawal(desk):
    desk.site.portal.hold(*map(package, range(1, 5)))
    desk.configure(desk.site.ckan)
    desk.correct("hide", id=uuid(4))
    desk.run("update")
    desk.publish(crossref_work(1))
    desk.run("rollback")
    (desk.path / "corrections.toml").write_text("[[hide")
    assert "corrections.toml" in desk.run("update", status=2).err
    assert desk.current == "1"
    for private, left in (1, [2, 3]), (2, [3]):
        desk.site.portal.hold(package(private, "2025-06-01", private=True))
        assert "Meanwhile release" in desk.run("update", status=2).err
        assert [number for number in range(1, 5) if uuid(number) in desk.dump] == left


def test_a_release_that_kept_no_corrections_is_not_made_again_without_them(desk):
    desk.correct("hide", id=doi(1))
    desk.publish(*map(crossref_work, (1, 2, 3)))
    desk.forget_notes("1")
    desk.run("remove", doi(2))
    (desk.path / "corrections.toml").write_text("[[hide")
    assert "corrections.toml" in desk.build(status=2).err
    assert 1 not in desk.works


def test_a_drop_that_finds_nothing_stops_no_export(desk):
    desk.correct("drop", id=doi(1), field="description")
    desk.publish(crossref_work(1))
    desk.run("orkg", "export", "-f", "json")


@pytest.mark.parametrize(
    ("typo", "has_kept_them"),
    [(("]]", "]"), True), (("name =", "nmae ="), False), (('"', "”"), False)],
)
def test_a_typo_stops_no_removal_and_brings_back_no_name(desk, typo, has_kept_them):
    works = [crossref_work(1, author=[author("Ida", "Moe")]), *map(crossref_work, (2, 3, 4))]
    desk.publish(*works, package(1))
    desk.correct("set", id=desk.person("Ida Moe"), name="Withheld")
    desk.build()
    if not has_kept_them:
        desk.forget_notes("2")
    file = desk.path / "corrections.toml"
    file.write_text(file.read_text().replace(*typo))
    assert "corrections.toml" in desk.run("remove", doi(2)).err
    desk.add(package(1, "2025-01-01", private=True))
    desk.build(status=2)
    assert desk.works == {1, 3, 4}
    assert "Moe" not in desk.dump and uuid(1) not in desk.dump
    desk.run("remove", doi(3), "--purge")
    assert desk.works == {1, 4}


def test_a_private_dataset_goes_although_the_guard_trips(desk):
    desk.site.portal.hold(*map(package, range(1, 5)))
    desk.configure(desk.site.ckan)
    desk.run("update")
    desk.configure(desk.site.ckan, shapes=NEEDS_VOLUME)
    desk.site.portal.hold(package(1, "2025-06-01", private=True))
    desk.run("update", status=1)
    assert [number for number in range(1, 5) if uuid(number) in desk.dump] == [2, 3, 4]
    desk.site.portal.hold(with_restricted_file(2))
    desk.run("update", status=1)
    assert [n for n in range(1, 5) if f"files.example/{n}.csv" in desk.dump] == [3, 4]


def test_a_purge_erases_one_work_and_loses_no_other_to_a_bad_shape(shrinking):
    shrinking.run("remove", "--purge", doi(6))
    assert shrinking.works == {1, 2, 3, 4, 5}
    assert {path.stem for path in (shrinking.path / "releases").iterdir()} == {"2"}


def test_a_killed_export_leaves_no_draft_in_public_and_none_after_a_purge(desk, monkeypatch):
    desk.publish(crossref_work(1, title=["Confidential"]), crossref_work(2))
    move = static_site._move_into_place

    def leave_a_copy(draft, folder, earlier):
        assert not folder.exists()
        shutil.copytree(draft.parent, f"{draft.parent}-killed")
        move(draft, folder, earlier)

    with monkeypatch.context() as patch:
        patch.setattr(static_site, "_move_into_place", leave_a_copy)
        desk.run("export-site", desk.public)
    shutil.copytree(desk.public / "doi", desk.public / ".scholarcat-site-0a1b2c3d")
    desk.run("remove", "--purge", doi(1))
    assert not files_with("Confidential", desk.path)
    desk.run("export-site", desk.public)
    assert not files_with("Confidential", desk.public)
    assert (desk.public / "doi" / doi(2) / "index.html").exists()


@pytest.mark.parametrize("linked", ["releases", "releases/1"])
def test_a_purge_reaches_releases_on_another_disk(desk, linked):
    desk.publish(crossref_work(1, title=["Confidential"]), crossref_work(2))
    disk = desk.path.parent / "disk"
    disk.mkdir()
    (desk.path / linked).symlink_to((desk.path / linked).rename(disk / "moved"))
    desk.run("remove", "--purge", doi(1))
    assert not files_with("Confidential", disk)
    desk.publish(crossref_work(3))
    assert desk.works == {2, 3}


def test_a_purge_names_a_release_whose_disk_is_away(desk):
    desk.publish(crossref_work(1), crossref_work(2))
    link, away = desk.path / "releases/1", desk.path.parent / "away"
    link.rename(away)
    link.symlink_to(desk.path.parent / "mounted")
    assert str(link) in desk.run("remove", "--purge", doi(1), status=1).err
    away.rename(link.readlink())
    desk.build()
    assert not (desk.path.parent / "mounted").exists()


def test_a_path_that_is_not_utf_8_is_named(desk):
    desk.publish(crossref_work(1))
    try:
        desk.site.path = desk.path.rename(desk.path.with_name(os.fsdecode(b"caf\xe9")))
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    for command in ("build",), ("query", "ASK {}"), ("serve", "--port", 0):
        assert "is not UTF-8" in desk.run(*command, status=2).err
