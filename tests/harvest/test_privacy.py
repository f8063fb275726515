"""What a portal hides, and what the user removed, is published by no path."""

import gzip
import re

import pytest

from tests.merge.corrections.catalogue import build
from tests.standins.ckan import TOKEN, CkanStandIn
from tests.standins.datacite import resource
from tests.standins.records import (
    CROSSREF,
    OPENALEX,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.standins.server import web_page

pytest_plugins = ["tests.standins.fixtures"]

CREATED = "2020-02-03T04:05:06.789012"


def ids(*numbers):
    return set(map(uuid, numbers))


def published(site):
    with site.ledger() as ledger:
        return {one.id for one in ledger.current() if not ledger.is_suppressed(one.source, one.id)}


def is_suppressed(site, source, id):
    with site.ledger() as ledger:
        return ledger.is_suppressed(source, id)


def hide(portal, *numbers, private=True):
    """As CKAN's bulk actions do it: without a new date."""
    for number in numbers:
        portal.packages[uuid(number)] = portal.packages[uuid(number)] | {"private": private}


def portal_option(site, spelling):
    url = site.portal.url
    spellings = {
        "same": url,
        "https": url.replace("http:", "https:"),
        "language": f"{url}/en",
        "other": "https://old-name.example",
    }
    return ["--portal", spellings[spelling]] if spelling else []


SPELLINGS = ["same", "https", "language", "other", None]


@pytest.fixture
def dump(site):
    site.portal.hold(*map(package, range(8)))
    site.configure(site.ckan)
    return site.write("dump.jsonl", site.portal.packages.values())


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_dataset_from_a_file_goes_and_returns_with_the_portal(site, dump, spelling):
    site.configure(site.ckan | {"query": "Dataset 7"})
    site.run("add", dump, *portal_option(site, spelling))
    hide(site.portal, 1)
    assert "1 withdrawn" in site.run("harvest").err
    for again in ([], ["--restore"], portal_option(site, "other")):
        assert "1 left out as private" in site.run("add", dump, *again).err
        assert site.held() == ids(0, *range(2, 8))
    assert is_suppressed(site, "ckan", uuid(1))
    hide(site.portal, 1, private=False)
    site.run("harvest")
    assert published(site) == ids(*range(8))


def test_a_purged_dataset_from_a_file_goes_but_one_from_elsewhere_stays(site, dump):
    site.run("add", dump, "--portal", site.portal.url)
    site.run("add", site.write("foreign.jsonl", [package(20)]))
    del site.portal.packages[uuid(1)]
    site.run("harvest")
    assert site.held() == ids(0, *range(2, 8), 20)
    site.run("harvest")
    assert not site.portal.asked("package_show")


@pytest.mark.parametrize("change", [{"private": True}, {"state": "deleted"}])
def test_no_guard_and_no_other_source_keeps_what_the_portal_hides(site, dump, change):
    site.configure(site.ckan | {"query": "Dataset 1"}, site.ckan | {"query": "Data"}, site.ckan)
    site.run("harvest")
    for number in range(7):
        site.portal.packages[uuid(number)] |= change
    assert "7 withdrawn" in site.run("harvest").err
    assert site.held() == ids(7)


def test_a_plain_update_publishes_a_mass_withdrawal_and_the_return(site, dump):
    site.run("add", dump)
    for is_private, shown in (False, "01234567"), (True, "7"), (False, "01234567"):
        hide(site.portal, *range(7), private=is_private)
        site.run("update", "--jobs", 1)
        (download,) = (site.path / "current").resolve().rglob("dump.nt.gz")
        graph = gzip.decompress(download.read_bytes()).decode()
        assert set(re.findall(r'"Dataset (\d)"', graph)) == set(shown)


def test_the_guard_holds_only_the_doubtful(site, dump):
    site.run("harvest")
    for number in range(4):
        del site.portal.packages[uuid(number)]
    hide(site.portal, 6, 7)
    assert "--allow-withdrawals" in site.run("harvest", status=1).err
    assert site.held() == ids(*range(6))


@pytest.mark.parametrize("manner", ["refuses all", "lists nothing"])
def test_a_portal_that_refuses_everything_withdraws_nothing(site, dump, manner):
    site.run("harvest")
    site.portal.is_closed = manner
    site.run("harvest", status=1)
    assert published(site) == ids(*range(8))


def test_a_token_makes_it_certain_even_if_nothing_is_left(site, dump):
    site.monkeypatch.setenv("PORTAL_TOKEN", TOKEN)
    site.configure(site.ckan | {"token_env": "PORTAL_TOKEN"})
    site.run("harvest")
    hide(site.portal, *range(8))
    site.run("harvest")
    assert site.held() == set()


@pytest.mark.parametrize("broken", ["package_search", f"package_show?id={uuid(1)}"])
def test_a_fault_elsewhere_does_not_delay_a_withdrawal(site, dump, broken):
    site.run("harvest")
    hide(site.portal, 1, 2, 3)
    site.portal.intercept(web_page(500), when=broken, times=1000)
    site.run("harvest", status=1)
    assert site.held() - ids(1) == ids(0, 4, 5, 6, 7)


@pytest.mark.parametrize("name", [uuid(1), "dataset-1", "renamed"])
def test_adding_the_address_of_a_private_dataset_withdraws_it(site, dump, name):
    site.configure()
    site.run("add", dump)
    site.portal.hold(package(1, name="renamed", private=True))
    message = site.run("add", f"{site.portal.url}/dataset/{name}", status=1).err
    assert "1 withdrawn" in message and "scholarcat build" in message
    assert site.held() == ids(0, *range(2, 8))


def test_adding_the_old_address_of_a_renamed_dataset_withdraws_nothing(site, dump):
    site.run("harvest")
    site.portal.hold(package(1, name="renamed"))
    site.run("add", f"{site.portal.url}/dataset/dataset-1", status=1)
    assert site.held() == ids(*range(8))


def test_a_dataset_added_by_address_follows_its_portal_in_every_harvest(site, dump):
    site.configure()
    site.run("add", *(f"{site.portal.url}/dataset/dataset-{number}" for number in (1, 2)))
    for is_private, held in (True, ()), (False, (1, 2)):
        hide(site.portal, 1, 2, private=is_private)
        site.run("harvest")
        assert site.held() == ids(*held)


def test_a_lagging_index_does_not_bring_it_back(site, dump):
    site.run("harvest")
    site.portal.stale[uuid(1)] = package(1)
    hide(site.portal, 1)
    site.run("add", f"{site.portal.url}/dataset/dataset-1", status=1)
    site.run("harvest", "--full")
    assert site.held() == ids(0, *range(2, 8))


def test_a_mirror_neither_overrules_a_portal_nor_takes_its_datasets_down(site, dump):
    mirror = site.start(CkanStandIn)
    mirror.hold(*map(package, range(8)))
    site.configure(site.ckan, {"kind": "ckan", "url": mirror.url})
    site.run("harvest")
    hide(site.portal, 1)
    del mirror.packages[uuid(2)]
    for _ in range(2):
        site.run("harvest", "--full")
        assert site.held() == ids(0, *range(2, 8))
    site.configure({"kind": "ckan", "url": mirror.url})
    site.run("harvest")
    assert uuid(1) not in site.held()
    site.run("add", f"{mirror.url}/dataset/dataset-1", "--restore")
    assert uuid(1) in site.held()


def test_a_dataset_returns_when_its_portal_shows_it_at_a_new_address(site, dump):
    site.run("harvest")
    hide(site.portal, 1, 2)
    site.run("harvest")
    moved = site.start(CkanStandIn)
    moved.hold(*site.portal.packages.values(), package(1))
    site.configure({"kind": "ckan", "url": moved.url})
    site.run("harvest")
    site.run("add", dump)
    assert site.held() == ids(0, 1, *range(3, 8))


def test_what_only_a_private_dataset_led_to_goes_with_it(site, dump):
    site.crossref.hold(crossref_work(1), crossref_work(2))
    site.portal.hold(package(1, defined_in=doi(1)), package(2, defined_in=doi(2)))
    site.configure(site.ckan | {"organization": "lake-survey"}, follow_links=True)
    site.run("add", site.write("one.jsonl", [site.portal.packages[uuid(1)]]))
    site.run("harvest")
    hide(site.portal, 1)
    site.portal.packages[uuid(2)]["organization"] = {"name": "elsewhere"}
    site.run("harvest")
    assert site.held("crossref") == set()
    assert is_suppressed(site, "crossref", doi(1))
    assert not is_suppressed(site, "crossref", doi(2)) and not is_suppressed(site, "ckan", uuid(2))
    hide(site.portal, 2)
    site.run("harvest")
    assert is_suppressed(site, "ckan", uuid(2))


@pytest.mark.parametrize("id", [uuid(1), "17"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_private_copy_in_a_file_beats_a_public_one_of_its_date(site, id, order):
    public = package(1, id=id, metadata_created=CREATED)
    additions = [
        [site.write("public.jsonl", [public]), "--portal", site.portal.url],
        [site.write("private.jsonl", [public | {"private": True}])],
    ]
    for arguments in additions[::order]:
        site.run("add", *arguments)
    assert published(site) == set()
    site.portal.hold(public)
    site.configure(site.ckan)
    site.run("harvest")
    assert len(published(site)) == 1


@pytest.mark.parametrize("first", ["same", None])
@pytest.mark.parametrize("purge", [[], ["--purge"]])
def test_a_removed_package_with_a_plain_id_stays_out_under_any_portal(site, first, purge):
    plain = package(1, id="17", metadata_created=CREATED)
    site.run("add", site.write("dump.jsonl", [plain]), *portal_option(site, first))
    site.run("remove", "dataset-1", *purge)
    renamed = site.write("renamed.jsonl", [plain | {"name": "renamed"}])
    for spelling in SPELLINGS:
        assert (
            "1 left out as removed" in site.run("add", renamed, *portal_option(site, spelling)).err
        )
    without_id = {key: value for key, value in plain.items() if key != "id"}
    site.run("add", site.write("names.jsonl", [without_id]))
    site.portal.hold(plain)
    site.configure(site.ckan)
    site.run("harvest")
    assert site.held() == set()
    namesake = site.write("namesake.jsonl", [package(1, id="17", metadata_created="2011-01-01")])
    site.run("add", namesake, "--portal", "https://elsewhere.example")
    assert site.held() == {"elsewhere.example/dataset/17"}
    site.run("add", renamed, "--restore")
    assert "17" in site.held()


@pytest.mark.parametrize("how", ["removed", "private"])
def test_all_copies_of_a_package_with_a_plain_id_go_together(site, dump, how):
    site.portal.hold(plain := package(9, id="17", metadata_created=CREATED))
    for spelling in SPELLINGS:
        site.run("add", site.write("plain.jsonl", [plain]), *portal_option(site, spelling))
    if how == "removed":
        site.run("remove", "dataset-9")
    else:
        plain["private"] = True
    site.run("harvest")
    assert site.held() == ids(*range(8))


def test_a_removed_dataset_is_not_published_from_its_record_at_openalex(site):
    site.portal.hold(package(1, doi=doi(1)), package(2, doi=doi(2)))
    site.openalex.hold(openalex_work(1, type="dataset"), openalex_work(2))
    site.configure(site.ckan, OPENALEX)
    site.run("harvest")
    site.run("remove", "dataset-1", "dataset-2")
    site.run("harvest", "--full")
    assert site.held() == {"W2"}
    site.run("add", f"{site.portal.url}/dataset/dataset-1")
    site.run("harvest", "--full")
    assert site.held() == {uuid(1), "W1", "W2"}


@pytest.mark.parametrize("id", [uuid(1), "17"])
@pytest.mark.parametrize("removed", [doi(2), "dataset-1"])
def test_what_a_correction_joins_is_removed_as_one(site, id, removed):
    records = [package(1, id=id), crossref_work(2), crossref_work(3)]
    site.run("add", site.write("all.jsonl", records), "--portal", site.portal.url)
    (site.path / "corrections.toml").write_text(f'[[same]]\nids = ["dataset-1", "{doi(2)}"]')
    site.run("remove", removed)
    assert site.held() == {doi(3)}


@pytest.mark.parametrize(
    "address",
    [
        "https://me:s3cret@a.example",
        "https://me:12/s3cret@a.example",
        "https://me:a#s3cret@a.example",
        "me:s3cret@a.example",
        "https://s3cret@a.example",
        "https://a.example/?token=s3cret",
    ],
)
def test_a_password_in_an_address_is_never_repeated(site, dump, address):
    page = f"{address}/dataset/rain"
    results = [
        site.run("add", page, status=2),
        site.run("add", site.write("list.txt", page), status=2),
        site.run("remove", page, status=2),
        site.run("add", dump, "--portal", address, status=2),
    ]
    site.configure({"kind": "ckan", "url": address})
    results.append(site.run("harvest", status=2))
    assert "s3cret" not in str(results)


def graph_of(site):
    site.run("build", "--jobs", 1)
    return gzip.decompress((site.path / "current/downloads/dump.nt.gz").read_bytes()).decode()


TWINS = {
    "openalex": openalex_work(1, type="dataset", title="Secret levels"),
    "untyped": openalex_work(1, type="other", title="Dataset 1"),
    "datacite": resource(doi(1), titles=[{"title": "Secret levels"}]),
    "list": {"type": "dataset", "DOI": doi(1), "title": "Secret levels", "author": []},
}
DEPARTURES = {
    "private": lambda site: (hide(site.portal, 1), site.run("harvest")),
    "private file": lambda site: site.run(
        "add", site.write("private.jsonl", [package(1, "2025-01-01", private=True)])
    ),
    "removed": lambda site: site.run("remove", "dataset-1"),
    "purged": lambda site: site.run("remove", "dataset-1", "--purge"),
}


@pytest.fixture
def carriers(site):
    """One package has a DOI of its own, and the other that of a paper."""
    site.portal.hold(package(1, doi=doi(1)), package(2, doi=doi(2)), package(3))
    site.configure(site.ckan)
    site.run("harvest")
    site.run("add", site.write("paper.jsonl", [openalex_work(2, title="Dataset 2")]))


@pytest.mark.parametrize("twin_is_first", [True, False])
@pytest.mark.parametrize("how", DEPARTURES)
@pytest.mark.parametrize("twin", TWINS)
def test_a_dataset_that_is_gone_is_published_by_no_other_source(
    site, carriers, twin, how, twin_is_first
):
    file = site.write("twin.jsonl", [TWINS[twin]])
    site.datacite.hold(TWINS["datacite"])
    if twin_is_first:
        site.run("add", file)
    DEPARTURES[how](site)
    assert "1 left out as" in site.run("add", file).err
    assert published(site) == {"W2", *ids(2, 3)}
    if how == "purged":
        with site.ledger() as ledger:
            assert not ledger.with_doi(doi(1))
    site.portal.hold(package(1, "2025-02-01", doi=doi(1)))
    site.run("add", f"{site.portal.url}/dataset/dataset-1")
    site.run("add", file, *["--restore"] * (how == "purged"))
    assert len(published(site)) == 5


@pytest.mark.parametrize(
    ("key", "value"), [("DOI", doi(1)), ("dcat_identifier", doi(1)), ("Identifier", f'"{doi(1)}"')]
)
def test_a_twin_goes_with_its_dataset_however_the_portal_spells_the_doi(site, key, value):
    dataset = package(1, extras=[{"key": key, "value": value}])
    site.run("add", site.write("both.jsonl", [dataset, TWINS["openalex"], package(2)]))
    site.run("remove", "dataset-1")
    assert published(site) == ids(2)


def test_a_twin_goes_with_its_dataset_if_it_has_the_doi_only_among_its_ids(site):
    twin = TWINS["openalex"] | {"doi": None, "ids": {"doi": f"https://doi.org/{doi(1)}"}}
    site.run("add", site.write("both.jsonl", [package(1, doi=doi(1)), twin, package(2)]))
    site.run("remove", "dataset-1")
    assert published(site) == ids(2)


def test_a_package_takes_no_paper_with_it(site, carriers):
    hide(site.portal, 2)
    site.run("harvest")
    assert "W2" in published(site)
    site.run("remove", "dataset-2", "--purge")
    site.run("add", site.write("paper.jsonl", [crossref_work(2)]))
    assert {"W2", doi(2)} < published(site)


@pytest.mark.parametrize("options", [[], ["--purge"]])
def test_a_package_does_not_become_the_removed_paper_whose_doi_it_carries(site, carriers, options):
    def of_the_package():
        return {line for line in graph_of(site).splitlines() if uuid(2) in line.split()[0]}

    before = of_the_package()
    site.run("remove", doi(2), *options)
    assert of_the_package() == before and f"isDescribedBy> <https://doi.org/{doi(2)}" in str(before)


@pytest.mark.parametrize("options", [[], ["--purge"]])
def test_a_dataset_that_is_removed_by_its_doi_does_not_return_from_a_portal(site, options):
    site.run("add", site.write("works.jsonl", [TWINS["openalex"], openalex_work(2)]))
    site.run("remove", doi(1), doi(2), *options)
    site.portal.hold(package(1, doi=doi(1)), package(2, doi=doi(2)))
    site.configure(site.ckan)
    site.run("harvest")
    assert published(site) == ids(2)
    site.run("add", f"{site.portal.url}/dataset/dataset-1", "--restore")
    assert f'{doi(1)}> <http://purl.org/dc/terms/title> "Dataset 1"' in graph_of(site)


def test_a_twin_stays_while_the_portal_shows_another_package_with_its_doi(site, carriers):
    site.portal.hold(package(4, identifier=doi(1)))
    site.run("add", site.write("twin.jsonl", [TWINS["openalex"]]))
    for number, is_published in (1, True), (4, False):
        hide(site.portal, number)
        site.run("harvest")
        assert ("W1" in published(site)) == is_published


@pytest.mark.parametrize(("table", "number"), [("different", 1), ("same", 2)])
def test_the_curator_decides_which_work_is_a_private_dataset(site, carriers, table, number):
    site.run("add", site.write("twin.jsonl", [TWINS["openalex"]]))
    hide(site.portal, number)
    site.run("harvest")
    (site.path / "corrections.toml").write_text(
        f'[[{table}]]\nids = ["{doi(number)}", "dataset-{number}"]'
    )
    assert (f"org/W{number}>" in graph_of(site)) == (table == "different")


@pytest.mark.parametrize("change", [{"private": True}, {"organization": {"name": "elsewhere"}}])
def test_a_dataset_that_is_hidden_by_name_stays_so_without_its_package(site, carriers, change):
    site.configure(site.ckan | {"organization": "lake-survey"})
    site.run("add", site.write("twin.jsonl", [TWINS["openalex"]]))
    (site.path / "corrections.toml").write_text('[[hide]]\nid = "dataset-1"')
    site.portal.packages[uuid(1)] |= change
    site.run("harvest", "--allow-withdrawals")
    assert uuid(1) not in site.held()
    assert "Secret levels" not in graph_of(site)


def with_file(restricted, **fields):
    file = {"id": uuid(501), "url": "https://files.example/secret.csv", "restricted": restricted}
    return package(1, resources=[file], metadata_created=CREATED, **fields)


@pytest.mark.parametrize("order", [1, -1])
def test_converting_publishes_neither_a_twin_nor_an_address_that_a_copy_withholds(order):
    private = [package(n, doi=doi(n), private=True) for n in (2, 3)]
    works = [openalex_work(2, type="dataset"), openalex_work(3)]
    built = build([*private, *works, with_file("registered"), with_file("public")][::order])
    assert built.values("[] dcat:dataset/dct:title ?title") == ["Dataset 1", "Paper 3"]
    assert "secret.csv" not in built.turtle


@pytest.mark.parametrize("id", [uuid(1), "17"])
@pytest.mark.parametrize("dump_is_first", [True, False])
def test_an_old_dump_of_the_same_date_reopens_no_file(site, id, dump_is_first):
    old = site.write("old.jsonl", [with_file("public", id=id)])
    if dump_is_first:
        site.run("add", old)
    site.portal.hold(with_file("registered", id=id))
    site.configure(site.ckan)
    site.run("harvest")
    site.run("add", old)
    graph = graph_of(site)
    assert "Dataset 1" in graph and "secret.csv" not in graph


def test_a_portal_whose_datasets_all_go_private_is_believed(site, dump):
    site.run("update", "--jobs", 1)
    hide(site.portal, *range(8))
    assert "8 withdrawn" in site.run("harvest").err
    assert '"Dataset 1"' not in graph_of(site)


@pytest.mark.parametrize("spelling", ["same", None])
def test_a_dump_is_checked_against_its_portal_when_it_is_added(site, dump, spelling):
    hide(site.portal, 1)
    message = site.run("add", dump, *portal_option(site, spelling)).err
    assert "1 withdrawn" in message and "warning" not in message
    assert site.held() == ids(0, *range(2, 8))


@pytest.mark.parametrize("is_configured", [True, False])
def test_a_dump_that_cannot_be_checked_is_added_with_a_warning(site, dump, is_configured):
    site.configure(*[site.ckan] * is_configured)
    site.portal.intercept(web_page(503), times=1000)
    assert "still public" in site.run("add", dump, "--portal", site.portal.url).err
    assert site.held() == ids(*range(8))


def test_a_record_that_two_sources_lose_is_counted_once(site):
    site.crossref.hold(*map(crossref_work, range(5)))
    site.configure(CROSSREF, {"kind": "crossref", "dois": list(site.crossref.works)})
    site.run("harvest")
    del site.crossref.works[doi(1)]
    assert site.run("harvest", "--full").err.count("1 withdrawn") == 1
