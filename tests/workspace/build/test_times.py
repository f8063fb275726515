"""The ledger knows when what is served of each IRI last changed, and when it left."""

import shutil

import pytest

from scholarcat.ledger.published import Published
from scholarcat.workspace import build
from tests.standins.records import crossref_work, doi
from tests.workspace.build.catalogues import Catalogue, day


def times(catalogue):
    with catalogue.ledger() as ledger:
        return {n: Published(ledger).times(f"https://doi.org/{doi(n)}") for n in range(1, 5)}


def moved(before, after):
    return {number for number in after if before[number] != after[number]}


@pytest.fixture
def first(catalogue):
    catalogue.publish(*map(crossref_work, (1, 2, 3)))
    return times(catalogue)


def test_only_a_change_of_what_is_served_moves_a_time(catalogue, command, first):
    assert first[1].changed
    assert (first[1].withdrawn, first[4]) == (None, None)
    catalogue.build(full=True)
    assert times(catalogue) == first

    (catalogue.path / "corrections.toml").write_text(f'[[set]]\nid = "{doi(1)}"\ntitle = "Tides"')
    catalogue.publish(crossref_work(4))
    built = times(catalogue)
    assert moved(first, built) == {1, 4}

    command("rollback")
    rolled_back = times(catalogue)
    assert moved(built, rolled_back) == {1, 4}
    assert rolled_back[1].changed > built[1].changed > first[1].changed
    assert rolled_back[4] == (built[4].changed, rolled_back[1].changed)

    assert not catalogue.build().is_new
    again = times(catalogue)
    assert moved(rolled_back, again) == {1, 4}
    assert again[4].withdrawn is None
    assert again[4].changed > rolled_back[4].withdrawn


@pytest.mark.parametrize("way", [Catalogue.remove, Catalogue.purge])
def test_a_withdrawal_keeps_its_time(catalogue, first, way):
    way(catalogue, doi(2))
    catalogue.build()
    withdrawn = times(catalogue)
    assert moved(first, withdrawn) == {2}
    assert withdrawn[2].withdrawn > first[2].changed
    catalogue.publish(crossref_work(4))
    assert moved(withdrawn, times(catalogue)) == {4}


def test_a_restored_ledger_keeps_the_times(catalogue, first, tmp_path):
    restored = Catalogue(tmp_path / "restored")
    shutil.copy(catalogue.path / "ledger.sqlite", restored.path)
    restored.build()
    assert times(restored) == first


def test_a_build_makes_up_for_one_that_ended_right_after_its_switch(catalogue, first, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(build, "date_changes", lambda *_: None)
        catalogue.publish(crossref_work(1, day(1), title=["Tides"]))
    assert not catalogue.build().is_switched
    assert moved(first, times(catalogue)) == {1}
