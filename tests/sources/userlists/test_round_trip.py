"""Our own exports of real records, converted again, say what the catalogue said."""

import gzip
import re
from itertools import islice

import pytest

from scholarcat.exports import citations
from scholarcat.pipeline.options import Options
from scholarcat.release.write.assembly import temporary_release
from scholarcat.values.text.tex import readable
from tests.support import shared

EVERY = 40


def cited(work):
    """The exports put the family name first, and RIS has no commas in an organisation's name."""
    names = [sorted(re.findall(r"\w+", one.name)) for one in work.authors]
    venue = readable(work.container_title or work.series_title)
    return work.doi, readable(work.title), names, work.cited_date[:4], venue


def from_works(path, *readers):
    with temporary_release([path], Options(jobs=1)) as (release, outcome):
        works = list(map(release.views.work, outcome.graph.resource_iris()))
        return [[read(work) for work in works if work.node.is_work] for read in readers]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    sample = tmp_path_factory.mktemp("sample") / "records.jsonl"
    with sample.open("wb") as file:
        for path in sorted(shared("corpus/records").rglob("*.jsonl.gz")):
            with gzip.open(path) as lines:
                file.writelines(islice(lines, 0, None, EVERY))
    said, *exports = from_works(sample, cited, citations.bibtex, citations.ris, citations.csl)
    return said, dict(zip(("bibtex", "ris", "csl"), exports, strict=True))


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl"])
def test_titles_authors_years_venues_and_dois_survive(exported, format, tmp_path):
    said, exports = exported
    (tmp_path / "export").write_text("".join(exports[format]), encoding="utf-8")
    [again] = from_works(tmp_path / "export", cited)
    assert len(said) > 150
    assert sorted(again) == sorted(said)
