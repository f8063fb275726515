"""What people type into the search box, and what it must find."""

import pytest

from scholarcat.pipeline.options import Options
from scholarcat.release.selection import Selection
from scholarcat.release.write.assembly import temporary_release
from tests.pipeline.conversions import write_lines
from tests.web.pages.records import work
from tests.workspace.build.catalogues import author

TITLE = "Slow growth of alpine shrubs under deep snow"
TEAM = [author("Zoë", "Müller"), author("Pieter Jan", "van der Berg"), author("Kaan", "Şenol")]
JOURNAL = {"container-title": ["Journal of Mountain Ecology"], "volume": "6", "page": "101-119"}
RECORDS = [
    work("10.5555/shrubs", f"{TITLE}: a field study", 2018, author=TEAM, **JOURNAL),
    work("10.5555/erratum", f"Erratum to: {TITLE}: a field study", 2019, author=TEAM, **JOURNAL),
    work("10.5555/editorial", "Editorial", 2018, author=[author("Ada", "Senol")], **JOURNAL),
    work("10.5555/other", "Editorial", 2018, author=[author("Karl", "Mueller")], **JOURNAL),
    work("10.5555/hyphen", "COVID-19 in Zürich", author=[author("Dora", "Lund")]),
    work("10.5555/joined", "Vitamin intake in COVID19 wards", author=[author("Bo", "Ek")]),
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    records = write_lines(tmp_path_factory.mktemp("words") / "a.jsonl", RECORDS)
    with temporary_release([records], Options(jobs=1)) as (made, _):
        yield made


def found(release, text):
    return [iri.rpartition("/")[2] for iri in release.select(Selection.of(text)).iris()]


@pytest.mark.parametrize(
    ("citation", "first"),
    [
        (
            f"Müller, Z., van der Berg, P. J., & Şenol, K. (2018). {TITLE}: A field study. "
            "Journal of Mountain Ecology, 6(2), 101–119.",
            "shrubs",
        ),
        (f"Muller Z, van der Berg PJ, et al. {TITLE}. J Mt Ecol. 2018 Mar 4;6:101-19.", "shrubs"),
        (f"[12] Z. Müller et al., “{TITLE},” J. Mt. Ecol., vol. 6, pp. 101–119, 2018.", "shrubs"),
        (f"Müller et al. 2018, {TITLE}", "shrubs"),
        (f"Müller et al. 2019, Erratum to: {TITLE}: a field study", "erratum"),
        ("Senol, A. (2018). Editorial. Journal of Mountain Ecology, 6, 101–119.", "editorial"),
        ("Mueller K. Editorial. J Mt Ecol. 2018;6:101-19.", "other"),
    ],
)
def test_a_citation_finds_its_work(release, citation, first):
    assert found(release, citation)[0] == first


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Senol, K.", "erratum shrubs"),
        ("A. Senol", "editorial"),
        ("van der Berg PJ", "erratum shrubs"),
        ("Müller 2019", "erratum"),
        ("Müller and Senol 2018", "shrubs"),
        ("Mueller", "erratum other shrubs"),
        ("Müller", "erratum other shrubs"),
        ("Zuerich", "hyphen"),
        ("covid19", "hyphen joined"),
        ("covid-19", "hyphen joined"),
        ("doi = {10.5555/shrubs},", "shrubs"),
        ("Nansen, F. (2018). Editorial. Polar Record, 6, 101–119.", ""),
        ("alpine shrubs snow camels 2018", ""),
    ],
)
def test_names_and_spellings(release, text, expected):
    assert " ".join(sorted(found(release, text))) == expected


@pytest.mark.parametrize(
    ("text", "suggested"),
    [
        ("Alpine shurbs", "Alpine shrubs"),
        ("laipne", ""),
        ("lapine", "alpine"),
        ("vitamine intkae", "vitamine intake"),
        ("mountian ecolgy", "mountain ecology"),
        ("shurbs vitamin", ""),
        ("shrubs", ""),
    ],
)
def test_a_typing_mistake_gets_a_suggestion_that_finds_something(release, text, suggested):
    assert release.select(Selection(text)).suggestion() == suggested
