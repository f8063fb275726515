"""Each work has the time at which what is served of it last changed, or at which it left."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from scholarcat.ledger.published import Published
from scholarcat.release.timeline import Timeline, Window
from scholarcat.workspace import dating, switching
from tests.standins.records import ORCID, crossref_work, doi
from tests.workspace.build.catalogues import Catalogue, author, day

ROR = [{"id": "https://ror.org/04aj4c181", "id-type": "ROR"}]


def times(catalogue):
    with catalogue.ledger() as ledger:
        return {int(work.iri[-1]): work for work in Published(ledger).works()}


def moved(before, after):
    return {number for number in after if before.get(number) != after[number]}


def correct(catalogue, text):
    (catalogue.path / "corrections.toml").write_text(text)


@pytest.fixture
def first(catalogue):
    ada = author("Ada", "Lund", ORCID, {"name": "Lake Institute", "id": ROR})
    citing = crossref_work(3, reference=[{"DOI": doi(2)}, {"DOI": doi(4)}])
    catalogue.publish(crossref_work(1, author=[ada]), crossref_work(2), citing)
    return times(catalogue)


def test_only_a_change_of_what_is_served_moves_a_time(catalogue, command, first):
    catalogue.build(full=True)
    assert times(catalogue) == first

    correct(catalogue, f'[[set]]\nid = "{doi(1)}"\ntitle = "Tides"')
    catalogue.publish(crossref_work(4))
    built = times(catalogue)
    assert moved(first, built) == {1, 4}

    command("rollback")
    rolled_back = times(catalogue)
    assert moved(built, rolled_back) == {1, 4}
    assert rolled_back[1].changed > built[1].changed > first[1].changed
    assert (rolled_back[4].is_withdrawn, rolled_back[4].changed) == (True, rolled_back[1].changed)

    assert not catalogue.build().is_new
    again = times(catalogue)
    assert moved(rolled_back, again) == {1, 4}
    assert not again[4].is_withdrawn
    assert again[4].changed > rolled_back[4].changed


def test_a_shared_name_moves_a_time_and_another_spelling_does_not(catalogue, first):
    def paper(number):
        member = author("Kofi", "Oduya", affiliation={"name": "Lake Inst.", "id": ROR})
        return crossref_work(number, author=[member])

    catalogue.publish(paper(5))
    assert moved(first, spelt := times(catalogue)) == {5}
    catalogue.publish(paper(6))
    assert catalogue.release.views.node(ROR[0]["id"]).label == "Lake Inst."
    assert moved(spelt, times(catalogue)) == {1, 5, 6}


@pytest.mark.parametrize("way", [Catalogue.remove, Catalogue.purge])
def test_a_withdrawal_keeps_its_time(catalogue, first, way):
    way(catalogue, doi(2))
    catalogue.build()
    withdrawn = times(catalogue)
    assert moved(first, withdrawn) == {2}
    assert withdrawn[2].is_withdrawn
    assert withdrawn[2].changed > first[2].changed
    catalogue.publish(crossref_work(4))
    assert moved(withdrawn, times(catalogue)) == {4}


def test_a_restored_ledger_keeps_the_times(catalogue, first, tmp_path):
    restored = Catalogue(tmp_path / "restored")
    shutil.copy(catalogue.path / "ledger.sqlite", restored.path)
    restored.build()
    assert times(restored) == first
    served = Timeline(restored.release, datetime.now(UTC) + timedelta(1)).page(Window())
    assert [work.changed for work in served] == [work.changed[:19] for work in first.values()]


def stop(*_arguments):
    raise KeyboardInterrupt


@pytest.mark.parametrize("step", [(switching, "switch_to"), (dating, "_date")])
def test_a_build_makes_up_for_one_that_ended_at_its_switch(catalogue, first, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*step, stop)
        catalogue.publish(crossref_work(2, day(1), title=["Tides"]))
    ended = datetime.now(UTC).isoformat()
    assert not catalogue.build().is_new
    assert moved(first, times(catalogue)) == {2}
    assert times(catalogue)[2].changed > ended


def test_a_change_that_is_not_yet_dated_is_in_every_later_window(catalogue, first, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(dating, "_date", stop)
        catalogue.publish(crossref_work(4))
    timeline = Timeline(catalogue.release, datetime(2999, 6, 1, tzinfo=UTC))

    def found(*window):
        return [(work.iri[-1], work.changed[:10]) for work in timeline.page(Window(*window))]

    assert found("2999-01-01T00:00:00") == [("4", "2999-06-01")]
    assert found("2999-01-01T00:00:00", "2999-02-01T00:00:00") == [("4", "2999-02-01")]
    assert found("", "2001-01-01T00:00:00") == found("2999-07-01T00:00:00") == []


def test_datasets_without_a_theme_get_the_catalogues(catalogue):
    catalogue.configure('[catalog]\ntheme = "tech"')
    correct(catalogue, f'[[set]]\nid = "{doi(3)}"\ntheme = "ENVI"')
    catalogue.publish(crossref_work(1), *(crossref_work(n, type="dataset") for n in (2, 3)))
    works = (catalogue.release.views.node(f"https://doi.org/{doi(n)}") for n in (1, 2, 3))
    assert [[iri[-4:] for iri in w.values("dcat:theme")] for w in works] == [[], ["TECH"], ["ENVI"]]
