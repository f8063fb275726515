"""A rebuild does only what a change calls for, and makes what a full build would."""

import gzip
import json
import shutil
from collections import Counter

import pytest
from pyoxigraph import parse

from scholarcat.ledger.harvests import Harvests
from scholarcat.pipeline import workers
from scholarcat.rdf.formats import FORMATS
from scholarcat.release.files import download_name
from scholarcat.release.reader import REPORT
from scholarcat.release.selection import FACETS, Selection
from scholarcat.release.write import downloads, store
from scholarcat.workspace.switching import CURRENT, RELEASES, release_names
from tests.identity.test_affiliations import record, ror
from tests.standins.records import authorship, crossref_work, doi, openalex_work, package, uuid
from tests.workspace.build.catalogues import (
    BASE,
    Catalogue,
    author,
    day,
    download,
    downloads_of,
    stored_triples,
)
from tests.workspace.build.histories import History

STEPS = 50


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


def searched(release):
    everything = release.select(Selection(all_versions=True))
    counts = {facet: everything.counts(facet) for facet in FACETS}
    words = "tides", "snow", "velten", "oduya", "limnology", "gazette", "tarn", "mended"
    found = {word: set(release.select(Selection(word)).iris()) for word in words}
    return sorted(everything.cards(0, 1000)), counts, found


def facts(release):
    tables = "units block chunks catalogue member usage published attribution inferences candidates"
    manifest = release.manifest
    return {
        "downloads": downloads_of(release),
        "store": stored_triples(release),
        "search": searched(release),
        "report": json.loads((release.path / REPORT).read_bytes()),
        "dashboard": release.note("dashboard"),
        "totals": (manifest.digest, manifest.resources, manifest.triples, manifest.inputs),
        **{table: Counter(release.rows(f"SELECT * FROM {table}")) for table in tables.split()},
    }


def built_afresh(catalogue, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(catalogue.path, folder, ignore=shutil.ignore_patterns(RELEASES, CURRENT))
    fresh = Catalogue(folder, None)
    fresh.build()
    return fresh.release


def test_after_each_random_step_a_rebuild_equals_a_fresh_build(catalogue, tmp_path, work):
    history = History(catalogue, seed=0)
    everything = catalogue.build()
    validated = 0
    for number, step in enumerate(history.steps(STEPS)):
        step()
        built = catalogue.build()
        validated += built.validated
        assert built.mapped <= 2
        ours, fresh = facts(catalogue.release), facts(built_afresh(catalogue, tmp_path / "fresh"))
        for name in fresh:
            assert ours[name] == fresh[name], f"{name} after step {number}, {step.__name__}"
    # Otherwise full builds would have been compared with full builds.
    assert validated < 0.3 * STEPS * everything.validated
    assert work["_patch"] > STEPS / 2
    assert work["_copy"] > STEPS


def test_every_download_holds_the_same_triples_after_a_rebuild(catalogue, work):
    history = History(catalogue, "formats")
    catalogue.build()
    history.edit()
    catalogue.build()
    assert work["_copy"] > 3 * len(FORMATS)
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


SHAPES = """
    @prefix sh: <http://www.w3.org/ns/shacl#> .
    @prefix dcat: <http://www.w3.org/ns/dcat#> .
    @prefix dct: <http://purl.org/dc/terms/> .
    @prefix foaf: <http://xmlns.com/foaf/0.1/> .
    <urn:titled> sh:targetClass dcat:Dataset ; sh:property [ sh:path dct:title ; sh:maxLength 12 ] .
    <urn:named> sh:targetClass foaf:Person ; sh:property [ sh:path foaf:name ; sh:maxLength 12 ] .
"""
ADVICE = """<urn:licensed> sh:targetClass dcat:Catalog ;
    sh:property [ sh:path dct:license ; sh:minCount 1 ; sh:severity sh:Warning ] ."""


@pytest.mark.parametrize("shapes", [SHAPES, SHAPES + ADVICE], ids=["violations", "advice"])
def test_what_the_shapes_take_out_or_advise_is_not_forgotten(catalogue, tmp_path, shapes):
    def rebuilt_after(*records):
        catalogue.add(*records)
        catalogue.build(allow_withdrawals=True)
        assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))
        return download(catalogue.release, "dump.nt").decode()

    (catalogue.path / "own.ttl").write_text(shapes)
    catalogue.configure('[build]\nshapes = ["own.ttl"]')
    linking = package(
        1, relationships_as_subject=[{"type": "depends_on", "object_package_id": uuid(2)}]
    )
    unnamed = openalex_work(1, authorships=[authorship(1, "Too Long A Name")])
    link = f"<http://purl.org/dc/terms/requires> <{BASE}dataset/{uuid(2)}>"
    assert link in rebuilt_after(linking, package(2), unnamed, *map(crossref_work, (5, 6, 7)))
    assert link not in rebuilt_after(package(2, day(1), title="Too long a title"))
    catalogue.remove(doi(5))
    assert link not in rebuilt_after()
    assert link in rebuilt_after(package(2, day(2)))


def test_own_triples_leave_a_resource_that_has_not_changed(catalogue, tmp_path):
    catalogue.configure('[build]\ntriples = ["own.nt"]')
    (catalogue.path / "own.nt").write_text(f'<https://doi.org/{doi(1)}> <urn:shelf> "B7" .')
    catalogue.publish(crossref_work(1), crossref_work(2))
    (catalogue.path / "own.nt").write_text(f'<https://doi.org/{doi(2)}> <urn:shelf> "B7" .')
    assert catalogue.build().validated == 1
    assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))


def test_a_change_far_above_a_work_reaches_it(catalogue, tmp_path):
    """The second work finds its organisation already described, and asks nothing about it."""
    bodies = [record(1, "Tarn School", "Ems", "CH"), record(2, "Moss Lab", "Ems", "CH", parent=1)]
    (catalogue.path / "ror.json").write_text(json.dumps(bodies))
    (catalogue.path / "scholarcat.toml").write_text('identity.registry = "ror.json"')
    people = [author("Mira", "Velten", None, {"id": [{"id": ror(2), "id-type": "ROR"}]})]
    catalogue.publish(*(crossref_work(n, author=people) for n in (1, 2)), crossref_work(3))
    (catalogue.path / "corrections.toml").write_text(f'[[set]]\nid = "{ror(1)}"\nname = "Tarn"')
    assert catalogue.build().validated == 2
    assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))


def test_the_store_is_loaded_afresh_after_many_patches(catalogue, work, monkeypatch):
    monkeypatch.setattr(store, "_MOST_PATCHES", 2)
    catalogue.publish(*map(crossref_work, range(40)))
    for number in range(1, 5):
        assert catalogue.publish(crossref_work(1, day(number))).mapped == 1
    assert (work["_load"], work["_patch"]) == (2, 3)


def test_a_large_store_is_loaded_in_parts(catalogue, tmp_path, monkeypatch):
    catalogue.publish(*map(crossref_work, range(60)))
    monkeypatch.setattr(store, "_MOST_UNCOMPACTED_BYTES", 0)
    monkeypatch.setattr(store, "_PART_BYTES", 40_000)
    assert facts(built_afresh(catalogue, tmp_path / "fresh")) == facts(catalogue.release)


def test_several_processes_make_the_same_release(catalogue, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_BATCH_ITEMS", 8)
    notes = " ".join(map(str, range(20_000)))
    catalogue.publish(*(package(n, notes=notes) for n in range(4)))
    catalogue.add(*(package(n, notes=notes) for n in range(4, 30)))
    catalogue.build(jobs=2)
    assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))


def test_our_parent_is_no_partner_once_the_graph_knows_it_as_such(catalogue):
    bodies = [record(1, "Tarn School", "Ems", "CH"), record(2, "Moss Lab", "Ems", "CH", parent=1)]
    (catalogue.path / "ror.json").write_text(json.dumps(bodies))
    settings = f'identity.registry = "ror.json"\ninstitution.ror = "{ror(2)}"'
    (catalogue.path / "scholarcat.toml").write_text(settings)
    ada, bo = (
        author("A", "Lund", None, {"id": [{"id": ror(n), "id-type": "ROR"}]}) for n in (1, 2)
    )
    catalogue.publish(crossref_work(0, author=[ada]), *map(crossref_work, range(2, 60)))
    catalogue.publish(crossref_work(1, author=[bo]))
    assert catalogue.release.select(Selection()).counts("partner") == []


def test_removing_a_paper_that_had_already_left_reaches_the_dataset_with_its_doi(
    catalogue, tmp_path
):
    catalogue.add(crossref_work(1), package(1, doi=doi(1)))
    with catalogue.ledger() as ledger:
        Harvests(ledger).drop_claims("crossref", doi(1))
    catalogue.build()
    catalogue.remove(doi(1))
    catalogue.build()
    assert facts(catalogue.release) == facts(built_afresh(catalogue, tmp_path / "fresh"))
    assert not catalogue.release.has_unit(f"https://doi.org/{doi(1)}")
