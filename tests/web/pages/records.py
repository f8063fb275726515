"""A small catalogue with one of everything that a page can show, or must not."""

import json

from tests.web.workspaces import new_workspace, run_here

BASE = "https://library.example/catalogue/"
ORCID = "0000-0002-1825-0097"
PAPER, RETRACTED, ODD, MARKED_UP = (
    "10.5555/tides",
    "10.5555/retracted",
    "10.5555/a<b>#c?d/../e",
    "10.5555/marked",
)
DATASET = "dataset/11111111-1111-4111-8111-111111111111"
MARKED_UP_DATASET = "dataset/22222222-2222-4222-8222-222222222222"
MARKUP = "\"'></script></textarea><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"
SCRIPT_URL = "javascript:alert(1)"
AWKWARD_TITLE = r"50% of {x} & \y_1 cost $2 #3 ~ ^ } {{ Ångström"
GAUGES = 45
SECRETS = ("33333333-3333", "zzhidden", "zzdropped")

_CARBERRY = {
    "given": "Josiah",
    "family": "Carberry",
    "ORCID": f"https://orcid.org/{ORCID}",
    "affiliation": [{"name": "Harbour Institute"}],
}


def work(doi, title, year=2020, **fields):
    return {
        "DOI": doi,
        "type": "journal-article",
        "title": [title],
        "issued": {"date-parts": [[year, 3, 4]]},
        **fields,
    }


def package(number, title, **fields):
    return {
        "id": "{0}{0}-{0}-4{1}-8{1}-{0}{0}{0}".format(str(number) * 4, str(number) * 3),
        "name": f"package-{number}",
        "type": "dataset",
        "title": title,
        "metadata_created": "2021-05-06T07:08:09",
        "metadata_modified": "2021-05-06T07:08:09",
        "resources": [],
        **fields,
    }


def _papers():
    journal = {"container-title": ["Sea & Shore"], "ISSN": ["0378-5955"], "publisher": "Quay Press"}
    yield work(
        PAPER,
        "Tide tables of the North Sea",
        abstract="We compare the gauges of twelve harbours, and find that they agree.",
        author=[
            {"given": "Zoë", "family": "Müller"},
            _CARBERRY,
            {"name": "Wind and Water, Incorporated"},
            {"given": "Søren", "family": "Łukasz"},
        ],
        reference=[{"key": "1", "DOI": RETRACTED}, {"key": "2", "DOI": "10.5555/elsewhere"}],
        volume="7",
        page="11-19",
        **journal,
    )
    yield {
        "id": "https://openalex.org/W100",
        "doi": f"https://doi.org/{PAPER}",
        "display_name": "Tide tables of the North Sea",
        "title": "Tide tables of the North Sea",
        "type": "article",
        "publication_date": "2019-11-12",
        "language": "en",
        "authorships": [],
        "open_access": {"is_oa": True, "oa_status": "gold"},
        "topics": [{"id": "https://openalex.org/T10001", "display_name": "Oceanography"}],
    }
    yield work(RETRACTED, "Tides are caused by whales", 2015)
    notice = {"update-to": [{"DOI": RETRACTED, "type": "retraction"}]}
    yield work("10.5555/notice", "Notice on whales", 2016, **notice)
    yield work(ODD, AWKWARD_TITLE, abstract="One line.\nER  - \nTY  - BOOK", **journal)
    yield work("10.5555/han", "北海潮汐研究")
    for number in range(GAUGES):
        title = f"Gauge report {number}"
        yield work(f"10.5555/gauge-{number}", title, 2001 + number % 9, author=[_CARBERRY])


def _marked_up():
    escaped = MARKUP.replace("<", "&lt;")
    yield work(MARKED_UP, "To be corrected", resource={"primary": {"URL": SCRIPT_URL}})
    yield package(
        2,
        f"Marked {MARKUP} {escaped}",
        notes=f"{MARKUP} {escaped} [link]({SCRIPT_URL})",
        url=SCRIPT_URL,
        version=MARKUP,
        author=escaped,
        license_title=escaped,
        license_url=SCRIPT_URL,
        link_orkg=SCRIPT_URL,
        defined_in=SCRIPT_URL,
        organization={"id": "o", "name": "o", "title": escaped},
        tags=[{"name": MARKUP}, {"name": escaped}],
        resources=[
            {"id": "a", "name": escaped, "url": SCRIPT_URL, "format": MARKUP},
            {"id": "b", "name": escaped, "url": "https://files.example/'\"><b>", "format": MARKUP},
        ],
    )


def _datasets():
    yield package(
        1,
        "Readings from twelve harbours",
        notes="# Overview\n\nHourly **levels**.",
        author="Josiah Carberry",
        orcid=ORCID,
        defined_in=f"https://doi.org/{PAPER}",
        link_orkg="https://orkg.org/paper/R123",
        license_id="cc-by",
        tags=[{"name": "levels"}, {"name": "zzdropped"}],
        resources=[
            {
                "id": "r",
                "name": "Levels",
                "url": "https://files.example/levels.csv",
                "format": "CSV",
            }
        ],
    )
    faulty = {"resources": [{"id": "r", "url": "https://files.example/x", "size": SECRETS[0]}]}
    yield package(3, SECRETS[0], private=True, **faulty)
    yield work("10.5555/zzhidden", "zzhidden", ISSN=["zzhidden"], author=[{"family": "zzhidden"}])


# A correction is taken letter for letter, so markup reaches the graph whatever the mappers remove.
_CORRECTIONS = f"""
[[hide]]
id = "10.5555/zzhidden"

[[drop]]
id = "{DATASET.removeprefix("dataset/")}"
field = "keyword"
value = "zzdropped"

[[set]]
id = "{MARKED_UP}"
title = '''Marked {MARKUP}'''
subtitle = '''Sub {MARKUP}'''
keyword = ['''{MARKUP}''']
volume = '''{MARKUP}'''
version = '''{MARKUP}'''
"""


def add_and_build(folder, records):
    file = folder / f"{SECRETS[0]}.jsonl"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    run_here("add", file, cwd=folder)
    result = run_here("build", "--jobs", 1, cwd=folder)
    assert result.returncode == 0, result.stderr


def make_catalogue(folder):
    new_workspace(folder, f'[catalog]\nbase_iri = "{BASE}"\ntitle = "Harbour library"\n')
    (folder / "corrections.toml").write_text(_CORRECTIONS)
    add_and_build(folder, [*_papers(), *_datasets(), *_marked_up()])
    return folder


def with_site(catalogue, folder, settings):
    """Another workspace on the same release."""
    (folder / "scholarcat.toml").write_text(f"[site]\n{settings}", encoding="utf-8")
    (folder / "releases").symlink_to(catalogue / "releases")
    (folder / "current").symlink_to((catalogue / "current").readlink())
    return folder
