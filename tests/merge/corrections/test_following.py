"""A correction follows its node, through the commands that a curator gives."""

import gzip
import json
import os
import re

import pytest

from scholarcat.ledger.intake import store_alias
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.workspace.switching import current_release
from tests.standins.records import (
    ORCID,
    ROR,
    authorship,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.web.servers import serving

pytest_plugins = ["tests.standins.fixtures"]

PORTAL = "https://portal.example"
MIRA = {"given": "Mira", "family": "Velten"}
SECRETS = ("velten", ORCID, "mv7@")
LATER, LAST = "2024-04-01", "2024-05-01"


class Curator:
    def __init__(self, site):
        self.site = site
        self.file = site.path / "corrections.toml"

    def add(self, *records, portal=PORTAL):
        options = ["--portal", portal] if portal else []
        self.site.run("add", self.site.write("records.jsonl", records), *options)

    def correct(self, table, **keys):
        lines = [f"[[{table}]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        with self.file.open("a") as file:
            file.write("\n".join([*lines, ""]))

    def build(self, *options):
        """Give the graph. No correction may have lapsed."""
        messages = self.site.run("build", "--jobs", 1, *options).err
        assert "warning: corrections" not in messages
        return gzip.decompress(
            (self.site.path / "current/downloads/dump.nt.gz").read_bytes()
        ).decode()

    def titles(self, *options):
        return set(re.findall(r'/title> "((?:Dataset|Paper|New) [^"]*)"', self.build(*options)))

    def minted(self, start):
        (iri,) = set(re.findall(rf"<([^>]*/{start}[^>]*)>", self.build()))
        return iri

    def move_to(self, base_iri):
        settings = self.site.path / "scholarcat.toml"
        text = re.sub(r"base_iri = .*\n", "", settings.read_text())
        settings.write_text(text.replace("[catalog]", f'[catalog]\nbase_iri = "{base_iri}"'))

    def forget_targets(self):
        """As in a workspace that an earlier version of scholarcat has kept."""
        with self.site.ledger() as ledger:
            ledger.set_note("correction targets", None)

    def all_that_is_told(self, *works):
        """The graph, search, the report and the explanations."""
        release = self.site.path / "current"
        texts = [self.build(), self.site.run("report", "--format", "json").out]
        texts += (self.site.run("explain", one, "--format", "json").out for one in works)
        texts += (word for word in SECRETS if Release(release).select(Selection(word)).count)
        texts += map(repr, Release(release).rows("SELECT * FROM attribution"))
        return "".join([*texts, (release / "report.json").read_text("utf-8")]).lower()


@pytest.fixture
def curator(site):
    curator = Curator(site)
    curator.move_to("https://catalogue.example/")
    return curator


def unidentified(number, name="Mira Velten", day="2024-03-01", **fields):
    """An OpenAlex work that has no DOI yet, by a person and an institute without identifiers."""
    author = {"author": {"display_name": name}, "raw_affiliation_strings": ["Quorra Institute"]}
    return openalex_work(number, day, **{"doi": None, "authorships": [author]} | fields)


@pytest.mark.parametrize("typed", ["dataset-1", f"{PORTAL}/dataset/dataset-1"])
def test_a_package_stays_hidden_through_renames_and_its_name_passes_to_another(curator, typed):
    curator.add(package(1), package(2), package(3))
    curator.correct("hide", id=typed)
    curator.add(package(1, LATER, name="second"), package(2, LATER, name="dataset-1"))
    curator.correct("set", id="dataset-1", title="New title")
    curator.add(package(1, LAST, name="third"))
    assert curator.titles() == curator.titles("--full") == {"New title", "Dataset 3"}
    curator.correct("hide", id=typed)
    assert curator.titles() == {"Dataset 3"}


def test_a_table_that_is_edited_or_moved_keeps_its_package(curator):
    curator.add(package(1), package(2))
    curator.correct("set", id="dataset-1", title="New title")
    curator.add(package(1, LATER, name="second"), package(2, LATER, name="dataset-1"))
    curator.file.unlink()
    curator.correct("set", id=uuid(2), version="2")
    curator.correct("set", id="dataset-1", title="New wording")
    assert curator.titles() == {"New wording", "Dataset 2"}


def test_without_a_note_a_name_means_the_package_that_had_it_when_the_file_was_saved(curator):
    curator.add(package(1), package(2))
    curator.correct("hide", id="dataset-1")
    os.utime(curator.file, ns=(0, curator.file.stat().st_mtime_ns + 10**7))
    curator.build()
    curator.add(package(1, LATER, name="second"), package(2, LATER, name="dataset-1"))
    curator.forget_targets()
    assert curator.titles() == {"Dataset 2"}


def test_a_package_with_a_plain_id_is_hidden_under_any_portal(curator):
    plain = package(1, id="rain-17", metadata_created="2020-01-01T00:00:00")
    curator.add(plain, package(2))
    curator.correct("hide", id="dataset-1")
    curator.add(plain, portal="https://mirror.example")
    curator.add(plain, portal=None)
    assert curator.titles() == {"Dataset 2"}


@pytest.mark.parametrize("name", ["a9", "w2024", "i5", "04aj4c181"])
def test_a_name_that_looks_like_another_id_means_the_package(curator, name):
    curator.add(package(1, name=name), package(2))
    curator.build()
    assert "Dataset 1" in curator.site.run("explain", name).out
    curator.correct("hide", id=name)
    assert curator.titles() == {"Dataset 2"}


def test_a_package_that_was_hidden_by_its_doi_stays_hidden_under_a_new_one(curator):
    curator.add(package(1, doi="10.5555/first"), package(2))
    curator.correct("hide", id="10.5555/first")
    curator.add(package(1, LATER, doi="10.5555/second"))
    assert curator.titles() == {"Dataset 2"}


def test_a_correction_follows_a_doi_that_is_replaced(curator):
    curator.add(openalex_work(1))
    curator.build()
    curator.correct("set", id=doi(1), title="New title")
    curator.add(openalex_work(1, LATER, doi="10.5555/other"))
    assert curator.titles() == {"New title"}


def test_corrections_follow_ids_that_openalex_merges(curator):
    people = [authorship(12, "Mira Velten"), authorship(22, "Kofi Oduya")]
    works = [openalex_work(n, doi=None) for n in (2, 4, 6)]
    curator.add(*works, openalex_work(7, authorships=people))
    with curator.site.ledger() as ledger:
        for old, new in ("W1", "W2"), ("W3", "W4"), ("W5", "W6"), ("A11", "A12"), ("A21", "A22"):
            store_alias(ledger, "openalex", old, new)
    curator.correct("hide", id=["W1", "A21"])
    curator.correct("set", id="W3", title="New title")
    curator.correct("same", ids=[doi(7), "W5"])
    curator.correct("set", id="A11", name="Name withheld")
    assert curator.titles() == {"New title", "Paper 7"}
    assert not re.search("Velten|A22", curator.build())


CHANGES = {
    "a DOI": [unidentified(1, day=LATER, doi=doi(1))],
    "a record that leads": [
        unidentified(1, day=LATER, doi=doi(1)),
        crossref_work(1, author=[{"given": "M. K.", "family": "Velten"}]),
    ],
    "another spelling": [unidentified(1, "Velten, M.", LATER)],
    "an ORCID iD": [
        unidentified(1, day=LATER, authorships=[authorship(1, "Mira Velten", ORCID)]),
        openalex_work(2, authorships=[authorship(1, "Mira J. Velten")]),
    ],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_withheld_name_appears_nowhere_after_the_work_gains(curator, change):
    curator.add(unidentified(1))
    curator.correct("set", id=curator.minted("person/"), name="Name withheld")
    assert "velten" not in curator.all_that_is_told("W1")
    curator.add(*CHANGES[change])
    curator.move_to("https://moved.example/graph/")
    curator.forget_targets()
    told = curator.all_that_is_told("W1")
    assert "name withheld" in told
    assert "velten" not in told
    assert "up to date" in curator.site.run("build").err
    assert "Velten" not in curator.build("--full")


def test_a_withheld_name_leaves_the_contacts_and_texts_of_its_work_only(curator):
    about = {"author": "Mira Velten", "author_email": "m.velten@lake.example"}
    curator.add(package(1, notes="Cite as: Mira Velten (2020).", **about))
    curator.correct("set", id=curator.minted("person/"), name="Name withheld")
    curator.add(
        package(
            1, LATER, notes="By Mira Velten. Cite: Velten, M. (2020).", doi="10.5555/rain", **about
        )
    )
    assert "velten" not in curator.all_that_is_told(uuid(1))
    curator.add(crossref_work(2, author=[MIRA]))
    assert "Mira Velten" in curator.build()


def test_an_author_who_is_taken_for_an_organisation_is_withheld_like_a_person(curator):
    about = {"author": "Mira Velten4", "author_email": "velten4@lake.example"}
    curator.add(package(1, notes="By Mira Velten4.", **about), package(2, publisher="Mira Velten4"))
    old = curator.minted("organization/mira")
    curator.correct("set", id=old, name="Name withheld")
    assert "velten" not in curator.all_that_is_told(uuid(1), uuid(2))
    new = curator.minted("organization/[0-9a-f]{20}")
    assert current_release(curator.site.path).retired(old).successor == new
    curator.file.unlink()
    curator.correct("set", id=new, name="Anonymous")
    assert "velten" not in curator.all_that_is_told(uuid(1), uuid(2))
    curator.correct("hide", id=new)
    assert "/creator>" not in curator.build()


def test_an_address_without_a_name_goes_with_the_person_whose_name_it_spells(curator):
    creators = [{"name": "Mira Velten", "identifier": ORCID}]
    curator.add(package(1, creator=creators, contact_email="velten@lake.example"))
    assert "velten@" in curator.build()
    curator.correct("hide", id=ORCID)
    assert "velten@" not in curator.build()


def test_a_contact_who_shares_only_family_name_and_initial_stays(curator):
    about = {"maintainer": "Max Velten", "maintainer_email": "max@lake.example"}
    curator.add(package(1, author="Mira Velten", **about))
    curator.correct("hide", id=curator.minted("person/"))
    assert "max@lake.example" in curator.build()


def test_a_person_can_be_named_by_the_iri_that_a_correction_gave_them(curator):
    curator.add(unidentified(1))
    curator.correct("set", id=curator.minted("person/"), name="Mira Lund")
    renamed = curator.minted("person/")
    curator.file.unlink()
    curator.correct("set", id=renamed, name="Mira Berg")
    curator.add(unidentified(1, day=LATER, doi=doi(1)))
    assert set(re.findall(r'"Mira (\w+)"', curator.build())) == {"Berg"}


def test_people_stay_the_same_when_their_works_move(curator):
    curator.add(unidentified(1))
    first = curator.minted("person/")
    curator.add(unidentified(2, "M. Velten"))
    curator.correct("same", ids=[first, curator.minted("person/[^>]*/m-velten")])
    curator.add(
        unidentified(1, day=LATER, doi=doi(1)), unidentified(2, "M. Velten", LATER, doi=doi(2))
    )
    curator.move_to("https://moved.example/")
    assert len(set(re.findall(r"/creator> <([^>]*)>", curator.build()))) == 1


def test_an_organisation_and_a_venue_keep_their_names_when_they_gain_identifiers(curator):
    def paper(day, institute, **fields):
        author = MIRA | {"affiliation": [{"name": "Quorra Institute", **institute}]}
        return crossref_work(1, day, author=[author], **{"container-title": ["Tdies"]}, **fields)

    curator.add(paper("2024-03-01", {}, ISSN=[]))
    curator.correct("set", id=curator.minted("organization/quorra"), name="Lake Institute")
    curator.correct("set", id=curator.minted("venue/tdies"), name="Tides")
    curator.move_to("https://moved.example/")
    assert not re.search("(?i:quorra)|Tdies", curator.build())
    curator.add(paper(LATER, {"id": [{"id": ROR, "id-type": "ROR"}]}))
    graph = curator.build()
    assert f'<{ROR}> <http://xmlns.com/foaf/0.1/name> "Lake Institute"' in graph
    assert not re.search("Quorra|Tdies", graph)


@pytest.mark.parametrize("typed", [ORCID, "A77", f"https://catalogue.example/orcid/{ORCID}"])
def test_a_hidden_person_leaves_nothing_but_the_printed_name(curator, typed):
    creators = [{"name": "Mira Velten", "identifier": ORCID}]
    dataset = {"maintainer": "Mira Velten", "maintainer_email": "mv7@lake.example"}
    curator.add(
        crossref_work(1, author=[MIRA | {"ORCID": ORCID}, {"given": "Kofi", "family": "Oduya"}]),
        openalex_work(1, authorships=[authorship(77, "Mira Velten")]),
        openalex_work(2, authorships=[authorship(77, "Mira Velten")]),
        package(3, creator=creators, notes=f"By https://orcid.org/{ORCID}.", **dataset),
        package(4, author_email="mv7@lake.example", notes="Ask MV7@lake.example."),
    )
    assert f"/creator> <https://orcid.org/{ORCID}>" in curator.build()
    curator.correct("hide", id=typed)
    told = curator.all_that_is_told(doi(1), doi(2), uuid(3), uuid(4))
    assert not re.search(f"{ORCID}|/a77|mv7@", told)
    graph = curator.build()
    assert graph.count('schema.org/name> "Mira Velten"') == 3
    assert not re.search('foaf/0.1/name> "Mira Velten"|person/[^>]*velten', graph)
    # The work that tied the two ids goes, and the tie is remembered.
    curator.site.run("remove", doi(1))
    assert not re.search(f"{ORCID}|/A77", curator.build("--full"))


def test_the_pages_print_a_hidden_persons_name_and_lead_nowhere(curator):
    curator.add(crossref_work(1, author=[MIRA | {"ORCID": ORCID}]), unidentified(2, "Ida Lund"))
    ida = curator.minted("person/")
    curator.correct("hide", id=[ORCID, ida])
    curator.add(unidentified(2, "Ida Lund", LATER, doi=doi(2)))
    assert "/person/" not in curator.build()
    with serving("--workspace", curator.site.path, "--workers", 1) as server:
        for path in f"orcid/{ORCID}", ida.removeprefix("https://catalogue.example/"):
            assert server.client.get(path, follow_redirects=True).status_code in (404, 410)
        page = server.get(f"doi/{doi(1)}", "text/html").text
        assert "Mira Velten" in page
        assert ORCID not in page
        assert "Velten, Mira" in server.get(f"doi/{doi(1)}?format=bibtex").text
        assert "Ida Lund" in server.get(f"doi/{doi(2)}", "text/html").text


def test_an_orcid_id_is_taken_off_a_work_that_is_not_that_persons(curator):
    kofi = {"given": "Kofi", "family": "Oduya", "ORCID": ORCID}
    curator.add(crossref_work(1, author=[MIRA | {"ORCID": ORCID}]), crossref_work(2, author=[kofi]))
    curator.correct("different", ids=[ORCID, doi(2)])
    curator.correct("set", id=ORCID, name="Name withheld")
    graph = curator.build()
    assert graph.count(f"/creator> <https://orcid.org/{ORCID}>") == 1
    assert "Kofi Oduya" in graph


def test_a_licence_that_is_set_ends_the_finding(curator):
    curator.add(package(1))
    assert "no-licence" in curator.all_that_is_told()
    curator.correct("set", id=uuid(1), licence="CC-BY-4.0")
    assert "no-licence" not in curator.all_that_is_told(uuid(1))


def test_a_hidden_address_leaves_descriptions_too(curator):
    curator.add(package(1, notes="Ask desk@lake.example or helpdesk@lake.example."))
    curator.correct("hide", contact="desk@lake.example")
    assert '"Ask [withheld] or helpdesk@lake.example."' in curator.build()
