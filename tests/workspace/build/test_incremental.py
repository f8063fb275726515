"""A rebuild does only what a change calls for, and makes what a full build would."""

import gzip
import json
import random
import shutil
from collections import Counter

import pytest
from pyoxigraph import parse

from scholarcat.rdf.formats import FORMATS
from scholarcat.release.files import download_name
from scholarcat.release.reader import REPORT
from scholarcat.release.write import downloads, store
from scholarcat.workspace.switching import release_names
from tests.standins.records import (
    ORCID,
    ROR,
    authorship,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.workspace.build.catalogues import (
    Catalogue,
    author,
    day,
    download,
    downloads_of,
    stored_triples,
)

FAMILIES = "Velten Oduya Marsh Ibarra Søgaard".split()
INSTITUTES = [None, {"name": "Lake Survey"}, {"id": [{"id": ROR, "id-type": "ROR"}]}]
ISSNS = [["0028-0836"], ["1476-4687"], ["0028-0836", "1476-4687"], []]


class History:
    """Random changes to records that share people, venues and DOIs, and that cite each other."""

    def __init__(self, catalogue, seed):
        self._catalogue, self._chance = catalogue, random.Random(seed)
        self._today, self._held = 0, {}
        makers = self._crossref, self._openalex, self._package
        self._add(*((make, n) for n in range(50) for make in makers if self._chance.random() < 0.6))

    def _add(self, *wanted):
        self._today += 1
        records = {(make, number): make(number) for make, number in wanted}
        self._held |= records
        self._catalogue.add(*records.values())

    def _some(self, count=60, most=3):
        return self._chance.sample(range(count), self._chance.randint(0, most))

    def _title(self):
        return self._chance.choice(["Tides", "Ice <i>&amp;</i> snow", 'A "long" winter', "潮汐"])

    def _crossref(self, number):
        pick = self._chance.choice
        people = [
            author("Mira", FAMILIES[n], pick([None, ORCID]) if n == 0 else None, pick(INSTITUTES))
            for n in self._some(len(FAMILIES))
        ]
        fields = {"title": [self._title()], "author": people, "ISSN": pick(ISSNS)}
        fields |= {"container-title": ["Limnology"], "is-referenced-by-count": pick([0, 7])}
        fields |= {"reference": [{"DOI": doi(n)} for n in self._some()]}
        return crossref_work(number, day(self._today), **fields)

    def _openalex(self, number):
        pick = self._chance.choice
        fields = {"title": pick([self._title()] * 5 + [None])}
        fields |= {"doi": pick([None, doi(number), doi(number), doi(number + 1)])}
        fields |= {"authorships": [authorship(n + 1) for n in self._some(20)]}
        fields |= {"referenced_works": [f"https://openalex.org/W{n}" for n in self._some()]}
        return openalex_work(number, day(self._today), **fields)

    def _package(self, number):
        pick = self._chance.choice
        files = [
            {"id": uuid(500 + n), "url": f"https://files.example/{n}.csv", "size": pick([1, 2048])}
            for n in self._some()
        ]
        fields = {"title": self._title(), "resources": files, "private": pick([0] * 7 + [1]) == 1}
        fields |= {"doi": pick([None, None, doi(number), doi(200)]), "defined_in": doi(number + 2)}
        # A page that is another resource at the same time.
        fields |= {"url": pick([None, f"https://doi.org/{doi(number + 3)}"])}
        return package(number, day(self._today), **fields)

    def _any_held(self):
        return self._chance.choice(list(self._held))

    def addition(self):
        make = self._chance.choice([self._crossref, self._openalex, self._package])
        self._add((make, self._chance.randrange(45, 60)))

    def edit(self):
        self._add(self._any_held())

    def merge_of_works(self):
        key = self._chance.choice([key for key in self._held if key[0] == self._openalex])
        self._today += 1
        twin = {"doi": doi(self._chance.randrange(50)), "updated_date": day(self._today)}
        self._catalogue.add(self._held[key] | twin)

    def merge_of_authors(self):
        self._catalogue.merge_upstream(*(f"A{n}" for n in self._chance.sample(range(1, 21), 2)))

    def withdrawal(self):
        record = self._held.pop(self._any_held())
        self._catalogue.remove(record.get("DOI") or record["id"])

    def advance(self):
        kinds = [self.addition, self.edit, self.merge_of_works, self.merge_of_authors]
        for change in self._chance.sample([*kinds, self.withdrawal], 3):
            change()


@pytest.fixture
def work(monkeypatch):
    """Counts the stores that were patched and loaded, and the chunks copied and converted."""
    counts = Counter()

    def watch(module, name, size=lambda *_: 1):
        original = getattr(module, name)

        def watched(*arguments):
            counts[name] += size(*arguments)
            return original(*arguments)

        monkeypatch.setattr(module, name, watched)

    watch(store, "_patch"), watch(store, "_load")
    watch(downloads, "_copy"), watch(downloads, "_convert", len)
    return counts


def facts(release):
    tables = "units", "block", "chunks", "catalogue", "member", "usage", "published", "attribution"
    nodes = [Counter(release.rows(f"SELECT * FROM {table}")) for table in tables]
    manifest = release.manifest
    totals = manifest.digest, manifest.resources, manifest.triples, manifest.inputs
    report = json.loads((release.path / REPORT).read_bytes())
    return downloads_of(release), stored_triples(release), totals, report, nodes


def built_afresh(catalogue, folder):
    shutil.rmtree(folder, ignore_errors=True)
    fresh = Catalogue(folder)
    for name in "ledger.sqlite", "scholarcat.toml":
        shutil.copy(catalogue.path / name, folder)
    fresh.build()
    return fresh.release


@pytest.mark.parametrize("seed", range(3))
def test_incremental_equals_full(catalogue, tmp_path, work, seed):
    history = History(catalogue, seed)
    everything = catalogue.build()
    patches = 0
    for _ in range(5):
        history.advance()
        work.clear()
        built = catalogue.build()
        assert built.mapped <= 3
        assert built.validated < everything.validated
        assert work["_copy"] > 0
        patches += work["_patch"]
        assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))
    assert patches >= 4


def test_every_download_holds_the_same_triples_after_a_rebuild(catalogue, work):
    history = History(catalogue, "formats")
    catalogue.build()
    history.advance()
    catalogue.build()
    assert work["_copy"] > 5 * len(FORMATS)
    release, graphs = catalogue.release, []
    for format in FORMATS:
        plain = download(release, download_name(format))
        assert gzip.decompress(download(release, download_name(format, packed=True))) == plain
        graphs.append(set(parse(plain, format.syntax)))
    assert all(graph == graphs[0] for graph in graphs)
    assert len(graphs[0]) == release.manifest.triples
    listed = {name: one.checksum for name, one in release.downloads.items()}
    assert listed.items() < downloads_of(release).items()
    assert len(listed) == 2 * len(FORMATS)


def test_no_change_makes_no_release(catalogue, command):
    catalogue.publish(crossref_work(1))
    catalogue.add(crossref_work(1))
    assert command("build").err == "No change: release 1 is up to date.\n"
    assert release_names(catalogue.path) == ["1"]
    assert "Release 2 is now current (mapped 1 record," in command("build", "--full").err


def test_only_what_a_change_affects_is_mapped_and_validated(catalogue):
    def work_by(number, profile, name=None, when=0):
        return openalex_work(number, day(when), authorships=[authorship(profile, name)])

    built = catalogue.publish(*(work_by(n, 1 if n < 3 else n) for n in range(1, 11)))
    assert (built.mapped, built.validated) == (10, 10)
    built = catalogue.publish(work_by(5, 5, when=1))
    assert (built.mapped, built.validated) == (1, 1)
    # The author's other work shows the new name too.
    built = catalogue.publish(work_by(1, 1, "Author the First", when=1))
    assert (built.mapped, built.validated) == (1, 2)
    catalogue.remove(doi(7))
    built = catalogue.build()
    assert (built.is_new, built.mapped, built.validated) == (True, 0, 0)


def test_edited_shapes_are_applied_to_unchanged_records(catalogue):
    def demand(length):
        (catalogue.path / "own.ttl").write_text(f"""
            @prefix sh: <http://www.w3.org/ns/shacl#> .
            <urn:shape> sh:targetClass <http://www.w3.org/ns/dcat#Dataset> ;
                sh:property [ sh:path <http://purl.org/dc/terms/title> ; sh:minLength {length} ] .
        """)
        catalogue.build(allow_withdrawals=True)
        return catalogue.release.manifest.resources

    catalogue.configure('[build]\nshapes = ["own.ttl"]')
    catalogue.add(crossref_work(1), crossref_work(10))
    assert [demand(1), demand(len("Paper 10")), demand(1)] == [2, 1, 2]


def test_the_store_is_loaded_afresh_after_many_patches(catalogue, work, monkeypatch):
    monkeypatch.setattr(store, "_MOST_PATCHES", 2)
    catalogue.publish(*map(crossref_work, range(40)))
    for number in range(1, 5):
        assert catalogue.publish(crossref_work(1, day(number))).mapped == 1
    assert (work["_load"], work["_patch"]) == (2, 3)


def test_several_processes_make_the_same_release(catalogue, tmp_path):
    notes = " ".join(map(str, range(20_000)))
    catalogue.publish(*(package(n, notes=notes) for n in range(4)))
    catalogue.add(*(package(n, notes=notes) for n in range(4, 30)))
    catalogue.build(jobs=2)
    assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))
