"""The corpus, exported by us and read again, says what the catalogue said."""

import os
import re

import pytest

from scholarcat.exports import citations
from scholarcat.release.views import Views
from scholarcat.values.text.tex import readable
from tests.support import run
from tests.test_corpus_citations import Dump

# The whole corpus takes minutes.
EVERY = int(os.environ.get("ROUND_TRIP_EVERY", 40))


def cited(work):
    """The exports put the family name first, and RIS has no commas in an organisation's name."""
    names = [sorted(re.findall(r"\w+", one.name)) for one in work.authors]
    venue = readable(work.container_title or work.series_title)
    return work.doi, readable(work.title), names, work.cited_date[:4], venue


def works_in(turtle, every=1):
    views = Views(Dump(turtle))
    iris = sorted(re.findall("foaf:primaryTopic <(.*)>", turtle.read_text()))[::every]
    return [views.work(iri) for iri in iris if views.node(iri).is_work]


@pytest.fixture(scope="module")
def works(corpus_run):
    return works_in(corpus_run.turtle, EVERY)


@pytest.mark.parametrize("export", [citations.bibtex, citations.ris, citations.csl])
def test_titles_authors_years_venues_and_dois_survive(works, export, tmp_path):
    (tmp_path / "export").write_text("".join(map(export, works)), encoding="utf-8")
    run("convert", tmp_path / "export", "--jobs", 1, "-o", tmp_path / "again.ttl")
    assert len(works) > 7000 / EVERY
    assert sorted(map(cited, works_in(tmp_path / "again.ttl"))) == sorted(map(cited, works))
