"""Each source's fields.toml says what its mapper does."""

import copy
import re
from itertools import product

import pytest

from scholarcat.model.resource import Record
from scholarcat.sources.declarations import known_fields, read_declarations
from scholarcat.sources.fields import Fields
from scholarcat.sources.reading import unwrap
from scholarcat.sources.source import installed_sources
from tests.sources.samples import ckan, crossref, extras, mapped, openalex, spread
from tests.support import ROOT

SOURCES = [name for name, source in installed_sources().items() if source.noun]
URL = "https://a.example/b"
# The fields that must be there for a mapper to look at those beside them.
COMPANY = {
    "crossref": {
        "given": "Ada",
        "type": "posted-content",
        "ISSN": ["0302-9743"],
        "URL": URL,
        "DOI": "10.5555/a",
        "name": "Ice",
        "title": ["Ice"],
        "project": [{"funding": [{"funder": {"name": "Lake Trust"}}]}],
    },
    "datacite": {"name": "Ice", "funderName": "Lake Trust", "dateType": "Issued", "subject": "Ice"}
    | {
        "title": "Ice",
        "description": "Ice",
        "relationType": "IsPublishedIn",
        "funderIdentifier": "1",
    },
    "openalex": {"id": "https://openalex.org/W1", "raw_author_name": "Ada Lund"},
    "ckan": {"url": URL, "doi": "10.5555/a", "doi_publisher": "TIB", "familyName": "Lund"},
}
CKAN_CORE = """author author_email creator_user_id extras groups id isopen license_id license_title
    license_url maintainer maintainer_email metadata_created metadata_modified name notes
    num_resources num_tags organization owner_org private relationships_as_object
    relationships_as_subject resources state tags title type url version""".split()
CKAN_FILE_CORE = """cache_last_updated cache_url created description format hash id last_modified
    metadata_modified mimetype mimetype_inner name package_id position resource_type size state url
    url_type""".split()


class Watched(dict):
    """Notes the path of every value that is fetched from it."""

    def __init__(self, data, fetched, path=()):
        self.fetched, self.path = fetched, path
        super().__init__({key: self._wrap(value, key) for key, value in data.items()})

    def _wrap(self, value, key):
        if isinstance(value, list):
            return [self._wrap(item, key) for item in value]
        return Watched(value, self.fetched, (*self.path, key)) if isinstance(value, dict) else value

    def get(self, key, default=None):
        if key in self:
            self.fetched.add((*self.path, key))
        return super().get(key, default)


def fetched_from(name, data):
    source, fetched = installed_sources()[name], set()
    record = Record(name, Watched(data, fetched))
    source.identify(record)
    source.is_public(record)
    source.map(Fields(record.data, []), record)
    return fetched


def declared(name, table):
    fields = read_declarations(installed_sources()[name].declarations)[table]
    return [path for field in fields for path in product(*(k.split("|") for k in field.split(".")))]


def holding(path, company):
    value = {"value": "x"}
    for key in reversed(path):
        value = {**company, key: value}
    return value


@pytest.fixture(scope="module")
def sample():
    records = [next(unwrap(data, None)) for data in spread(120, 8)]
    return [(one.source, installed_sources()[one.source].prepare(one.data)) for one in records]


@pytest.mark.parametrize("name", SOURCES)
def test_every_mapped_field_is_read(name):
    companies = ({}, COMPANY[name], COMPANY[name] | {"type": "journal-article"})
    unread = [
        path
        for path in declared(name, "mapped")
        if not any(path in fetched_from(name, holding(path, one)) for one in companies)
    ]
    assert unread == []


def test_every_field_that_is_read_is_declared(sample):
    undeclared = set()
    for name, data in sample:
        for path in fetched_from(name, data):
            level = known_fields(installed_sources()[name].declarations)
            for key in path:
                if level and key not in level:
                    undeclared.add((name, path))
                level = level.get(key, {})
    assert undeclared == set()


def remove(value, path):
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and len(path) == 1:
            item.pop(path[0], None)
        elif isinstance(item, dict):
            remove(item.get(path[0]), path[1:])


def test_no_ignored_field_changes_the_result(sample):
    ignored = {name: declared(name, "ignored") for name in SOURCES}
    for name, data in sample:
        bare = copy.deepcopy(data)
        for path in ignored[name]:
            remove(bare, path)
        whole, reduced = (
            installed_sources()[name].map(Fields(one, []), Record(name, one))
            for one in (data, bare)
        )
        assert whole == reduced


def test_every_term_that_a_declaration_names_is_one_that_we_write():
    package = ROOT / "src" / "scholarcat"
    files = [package / "model" / "attributes.py", *(package / "rdf").rglob("*.py")]
    code = "".join(path.read_text("utf-8") for path in files)
    tables = (installed_sources()[name].declarations.read_text("utf-8") for name in SOURCES)
    terms = set(re.findall(r"`([a-z0-9]+:[a-z][\w-]+)`", "".join(tables)))
    assert len(terms) > 60
    assert {term for term in terms if term not in code} == set()


@pytest.mark.parametrize(
    ("record", "unknown"),
    [
        (crossref(novelty=1, blank=[], author=[{"age": 3}]), ("author.age", "novelty")),
        (openalex(open_access={"novelty": False}), ("open_access.novelty",)),
        (ckan(extras=extras(Depth="3"), resources=[{"rows": 0}]), ("Depth", "resources.rows")),
    ],
)
def test_a_new_field_shows_up_as_unknown(record, unknown):
    assert mapped(record).unknown_fields == unknown


def test_in_the_corpus_only_fields_of_single_portals_are_unknown(corpus_run):
    unknown = corpus_run.report["unknown_fields"]
    counts = {one["field"]: one["records"] for one in unknown}
    assert {one["source"] for one in unknown} == {"ckan"}
    assert counts.keys().isdisjoint([*CKAN_CORE, *(f"resources.{key}" for key in CKAN_FILE_CORE)])
    assert (counts["triples"], counts["has_geodata"]) == (249, 400)
