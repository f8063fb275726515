"""Every Crossref work of the corpus is exported, read back by other programs, and compared."""

import gzip
import html
import json
import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

import jsonschema_rs
import pytest
import rispy
from pybtex.database.input.bibtex import Parser

from scholarcat.exports.citations import bibtex, csl, ris
from scholarcat.rdf.formats import triples_in
from scholarcat.release.views import Views
from scholarcat.values.identifiers import doi_iri
from tests.support import shared

PLACEHOLDERS = ("", "na", "etal", "none", "unknown", "null", "authornotapplicable")
EMAIL = re.compile(r"(?i)(e-?mail: *)?\S+@\S+")


class Citation(NamedTuple):
    authors: list
    editors: list
    year: str
    venues: set
    volume: str
    pages: str
    doi: str


def letters(*texts):
    """What is left of a text whatever its markup, escapes and punctuation."""
    text = html.unescape(html.unescape(" ".join(filter(None, texts))))
    text = re.sub(r"</?[A-Za-z][^>]*>|\\text[a-z]+", "", text)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def pages(text):
    """A single page may be written as a range."""
    return letters(*dict.fromkeys(re.split("[-–]+", text or "")))


def name(*parts):
    """Formats differ in the order of a name's parts."""
    return sorted(filter(None, map(letters, re.split(r"[\s,]+", " ".join(filter(None, parts))))))


def from_bibtex(text):
    [entry] = Parser().parse_string(text).entries.values()
    field = entry.fields.get
    return Citation(
        *([name(str(one)) for one in entry.persons.get(role, [])] for role in ("author", "editor")),
        field("year", ""),
        {letters(field(key)) for key in ("journal", "booktitle", "series", "howpublished")},
        letters(field("volume")),
        pages(field("pages")),
        field("doi"),
    )


def from_ris(text):
    [entry] = rispy.loads(text)
    editors = [*entry.get("secondary_authors", []), *entry.get("tertiary_authors", [])]
    editors += entry.get("unknown_tag", {}).get("ED", [])
    return Citation(
        list(map(name, entry.get("authors", []))),
        list(map(name, editors)),
        entry.get("year", ""),
        {letters(entry.get(key)) for key in ("secondary_title", "tertiary_title")},
        letters(entry.get("volume")),
        pages("-".join(filter(None, (entry.get("start_page"), entry.get("end_page"))))),
        entry["doi"],
    )


def from_csl(text):
    [item] = json.loads(text)
    return Citation(
        *([name(*one.values()) for one in item.get(role, [])] for role in ("author", "editor")),
        str(item["issued"]["date-parts"][0][0]) if "issued" in item else "",
        {letters(item.get(key)) for key in ("container-title", "collection-title")},
        letters(item.get("volume")),
        pages(item.get("page")),
        item["DOI"],
    )


def stated_names(record, role):
    keys = ("given", "family", "suffix", "name")
    texts = (" ".join(one.get(key, "") for key in keys) for one in record.get(role, []))
    cleaned = (html.unescape(EMAIL.sub("", text.replace("&NA;", ""))) for text in texts)
    return [name(text) for text in cleaned if letters(text) not in PLACEHOLDERS]


def stated_year(record):
    def year(fields, key):
        return (fields.get(key, {}).get("date-parts") or [[None]])[0][0]

    issued, issue = year(record, "issued"), record.get("journal-issue", {})
    cover = year(record, "published-print") or year(issue, "published-print")
    if not cover and issued and year(issue, "published-online") == issued + 1:
        cover = issued + 1
    cover = cover if record.get("container-title") else None
    return str(cover or issued or year(record, "approved") or "")


def stated(record):
    titles = record.get("container-title", [])
    if record["type"] == "journal-article":
        titles = sorted(titles, key=len)[-1:]
    return Citation(
        stated_names(record, "author"),
        stated_names(record, "editor"),
        stated_year(record),
        set(map(letters, titles)),
        "" if (volume := letters(record.get("volume"))) in PLACEHOLDERS else volume,
        pages(record.get("page") or record.get("article-number")),
        record["DOI"].lower(),
    )


class Dump:
    """Gives views their triples, which spares the test a whole release."""

    def __init__(self, path):
        self._blocks = defaultdict(str)
        for block in path.read_text().split("\n\n")[1:-1]:
            self._blocks[block[1 : block.index(">")]] += f"{block}\n"

    def statements(self, iris):
        return triples_in("".join(self._blocks[iri] for iri in iris).encode())

    units_in_turn = statements

    def unit_size(self, iri):
        return len(self._blocks[iri])


@pytest.fixture(scope="module")
def works(corpus_run):
    """Each record with its work."""
    views = Views(Dump(corpus_run.turtle))
    with gzip.open(shared("corpus/records/crossref.jsonl.gz")) as lines:
        named = [(record, doi_iri(record["DOI"].lower())) for record in map(json.loads, lines)]
    found = [(record, views.work(iri)) for record, iri in named if views.node(iri).is_work]
    assert len(found) > 3800
    return found


@pytest.mark.parametrize(
    ("write", "read"), [(bibtex, from_bibtex), (ris, from_ris), (csl, from_csl)]
)
def test_an_export_agrees_with_all_that_the_record_states(works, write, read):
    differences = []
    for record, work in works:
        exported = read(write(work))
        exported = exported._replace(venues=exported.venues - {""})
        differences += (
            (record["DOI"], field, expected, found)
            for field, expected, found in zip(
                Citation._fields, stated(record), exported, strict=True
            )
            if expected and expected != found
        )
    assert not differences, "\n".join(map(str, differences[:30]))


def test_the_csl_passes_its_schema(works):
    schema = json.loads(shared("reference/exchange/csl-data.json").read_bytes())
    validator = jsonschema_rs.validator_for(schema)
    for _, work in works:
        validator.validate(json.loads(csl(work)))
