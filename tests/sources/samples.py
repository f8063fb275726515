"""Small valid records to build cases on, and a spread of real ones."""

import gzip
import json
from functools import cache

from scholarcat.model.resource import Record
from scholarcat.sources.mapping import map_record
from scholarcat.sources.reading import unwrap
from tests.support import shared

PACKAGE_ID = "0b5f5a3e-7c1d-4e0a-9d55-3f2a1c9b8e77"
PORTAL = "https://data.example"


def crossref(**fields):
    """`container_title` stands for `container-title`."""
    work = {"DOI": "10.5555/a", "type": "journal-article", "title": ["Tide tables"]}
    return work | {key.replace("_", "-"): value for key, value in fields.items()}


def openalex(**fields):
    return {"id": "https://openalex.org/W1", "type": "article", "title": "Tide tables", **fields}


def ckan(**fields):
    return {"id": PACKAGE_ID, "title": "Rain", "license_id": "cc-by", "resources": [], **fields}


def extras(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def mapped(data, portal=None):
    (record,) = unwrap(data, portal)
    assert isinstance(record, Record), record
    return map_record(record)


def resource(data, portal=None):
    return mapped(data, portal).resource


def remarks(data):
    return [(remark.code, remark.field) for remark in mapped(data).remarks]


def names(data):
    return [one.agent.name for one in resource(data).contributions]


@cache
def corpus_lines():
    """The lines of each file of the corpus, by the file's name without its extensions."""
    return {
        path.name.removesuffix(".jsonl.gz"): gzip.decompress(path.read_bytes()).splitlines()
        for path in sorted(shared("corpus/records").rglob("*.jsonl.gz"))
    }


def real(file, key):
    """The record of a corpus file with this DOI or id."""
    needle = f'{key}"'.encode()
    for line in corpus_lines()[file]:
        if needle in line:
            data = json.loads(line)
            if str(data.get("DOI") or data["id"]).endswith(key):
                return data
    raise LookupError(key)


def spread(works, packages):
    """So many records from each service and from each portal, evenly spaced."""
    for file, lines in corpus_lines().items():
        count = works if file in ("crossref", "openalex") else packages
        yield from map(json.loads, lines[:: max(len(lines) // count, 1)][:count])
