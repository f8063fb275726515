"""Small workspaces, and a way to run commands on them without starting a process."""

import copy
import csv
import io
import json

import pytest
from typer.testing import CliRunner

from scholarcat.cli import create_app
from scholarcat.ledger import intake
from scholarcat.model.resource import Record
from scholarcat.sources.reading import read_records
from scholarcat.workspace.build import build
from scholarcat.workspace.folder import Workspace
from tests.support import EXAMPLES

GPU_PAPER = "https://doi.org/10.23919/date58400.2024.10546769"
SCHEDULING_PAPER = "https://doi.org/10.1007/978-981-99-5837-5_30"
CLUSTER_DATASET = "https://doi.org/10.57702/dwleoyae"
ARXIV_PAPER = "https://doi.org/10.48550/arxiv.1802.02326"

TIDES = "https://doi.org/10.5555/tides"
WAVES = "https://doi.org/10.5555/waves"
GAUGES_ID = "00000000-0000-4000-8000-000000000001"
GAUGES = f"http://localhost:8000/dataset/{GAUGES_ID}"
VELTEN = "https://orcid.org/0000-0002-1825-0097"
FUNDER = "10.13039/501100001659"


def crossref(name, **fields):
    data = {"DOI": f"10.5555/{name}", "type": "journal-article", "title": [name.capitalize()]}
    return Record("crossref", data | {"issued": {"date-parts": [[2020]]}} | fields)


def openalex(number, **fields):
    return Record("openalex", {"id": f"https://openalex.org/W{number}", "title": "Work"} | fields)


def ckan(number, **fields):
    data = {
        "id": f"00000000-0000-4000-8000-{number:012}",
        "title": f"Dataset {number}",
        "metadata_modified": "2024-01-01T00:00:00",
        "resources": [],
    }
    return Record("ckan", data | fields)


def tide_records():
    """One paper in two sources that disagree, a dataset behind it, and works that refer to it."""
    velten = {"given": "Mira", "family": "Velten"}
    oduya = {"given": "Kofi", "family": "Oduya", "affiliation": [{"name": "Coast Institute"}]}
    return [
        crossref(
            "tides",
            title=["Tide tables"],
            author=[velten, oduya],
            page="1-9",
            funder=[{"name": "Sea Fund", "DOI": FUNDER, "award": ["G-1"]}],
            reference=[{"DOI": "10.5555/moon"}, {"author": "Lund", "year": "1999"}],
        ),
        openalex(
            1,
            doi=TIDES,
            title="Tidal tables",
            display_name="Tidal tables",
            publication_date="2019-05-06",
            language="en",
            biblio={"first_page": "2", "last_page": "9"},
            authorships=[{"author": {"display_name": "Mira Velten", "orcid": VELTEN}}],
            is_retracted=True,
        ),
        crossref(
            "waves",
            author=[{"given": "M.", "family": "Velten", "ORCID": VELTEN}, oduya | {"given": "K."}],
            funder=[{"name": "Sea Fund", "DOI": FUNDER, "award": ["G-2"]}],
            reference=[{"DOI": "10.5555/tides"}],
        ),
        crossref("erratum", **{"update-to": [{"DOI": "10.5555/waves", "type": "erratum"}]}),
        ckan(
            1,
            name="gauges",
            title="Tide gauges",
            author="Velten, Mira",
            orcid=VELTEN,
            defined_in=TIDES,
            license_id="cc-by",
            link_orkg="https://orkg.org/resource/R1",
            funding=[{"institution": "Harbour Trust", "grant_number": "G-1"}],
            extras=[{"key": "issued", "value": "2021-03-04"}, {"key": "berth", "value": "7"}],
            resources=[
                {"id": "a", "url": "https://data.example/a.csv", "format": "CSV", "size": 10},
                {"id": "b", "url": "https://data.example/b.csv", "format": "CSV"},
            ],
        ),
    ]


def add(folder, records):
    with Workspace(folder).ledger() as ledger, ledger.transaction():
        for record in copy.deepcopy(records):
            intake.store(ledger, record)


def workspace(folder, records, *, corrections="", shapes="", settings="", built=True):
    if shapes:
        (folder / "shapes.ttl").write_text(_SHAPE_PREFIXES + shapes)
        settings += '\n[build]\nshapes = ["shapes.ttl"]'
    (folder / "scholarcat.toml").write_text(settings)
    (folder / "corrections.toml").write_text(corrections)
    add(folder, records)
    if built:
        build(Workspace(folder), jobs=1)
    return folder


_SHAPE_PREFIXES = """
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix dcat: <http://www.w3.org/ns/dcat#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return workspace(tmp_path_factory.mktemp("examples"), list(read_records([EXAMPLES])))


@pytest.fixture(scope="module")
def tides(tmp_path_factory):
    return workspace(tmp_path_factory.mktemp("tides"), tide_records())


def output(*arguments, stdin=None):
    """What a command prints. An error for the user is raised."""
    result = CliRunner().invoke(create_app(), list(map(str, arguments)), input=stdin)
    if result.exception:
        raise result.exception
    return result.stdout


def csv_rows(*arguments):
    return list(csv.DictReader(io.StringIO(output(*arguments, "--format", "csv"))))


def as_json(*arguments):
    return json.loads(output(*arguments, "--format", "json"))


def findings_of(report, code):
    return [one for cause in report["causes"] for one in cause["findings"] if one["code"] == code]
