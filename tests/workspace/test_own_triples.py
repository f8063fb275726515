"""`[build] triples`: the user's own RDF in each release."""

import pytest
from rdflib import FOAF, RDF, RDFS, URIRef

import scholarcat
from scholarcat.base.errors import InputError
from scholarcat.pipeline.local.own_triples import read_triples
from tests.standins.records import crossref_work, doi

pytest_plugins = ["tests.standins.fixtures"]

PAPER, OTHER = (URIRef(f"https://doi.org/{doi(number)}") for number in (1, 2))
PREFIXES = f"@prefix rdfs: <{RDFS}> . @prefix foaf: <{FOAF}> .\n"
OWN = f"""
<http://dx.doi.org/{doi(1).upper()}> rdfs:seeAlso <project/lakes> .
<{OTHER}> rdfs:comment "A prize winner" .
<project/lakes> rdfs:label "Lakes" ; rdfs:seeAlso [ rdfs:label "Its plan" ] .
"""


@pytest.fixture
def build(site):
    with (site.path / "scholarcat.toml").open("a") as file:
        file.write('\n[build]\ntriples = ["own.ttl"]\n')
    site.run("add", site.write("works.jsonl", [crossref_work(1), crossref_work(2)]))

    def build(turtle, status=0):
        (site.path / "own.ttl").write_text(PREFIXES + turtle)
        return site.run("build", "--jobs", 1, status=status)

    return build


def test_they_are_published_with_their_subjects_and_follow_changes(site, build):
    build(OWN)
    catalogue = scholarcat.open(site.path)
    project = catalogue.node(doi(1)).value(PAPER, RDFS.seeAlso)
    plan = catalogue.node(project).value(project, RDFS.seeAlso)
    assert str(catalogue.graph().value(plan, RDFS.label)) == "Its plan"

    site.run("remove", doi(2))
    build(OWN.replace('"Lakes"', '"Tarns"'))
    graph = scholarcat.open(site.path).graph()
    assert list(map(str, graph.objects(project, RDFS.label))) == ["Tarns"]
    assert graph.value(project, RDFS.seeAlso) == plan
    assert (OTHER, None, None) not in graph


def test_they_do_not_bring_back_what_is_hidden(site, build):
    (site.path / "corrections.toml").write_text(f'[[hide]]\nid = "{doi(2)}"')
    build(f"{OWN} <project/lakes> rdfs:seeAlso <{OTHER}> .")
    assert OTHER not in scholarcat.open(site.path).graph().all_nodes()


@pytest.mark.parametrize(
    ("turtle", "status", "cause"),
    [
        ("<staff/1> a foaf:Person .", 1, "staff/1"),
        (f'<{PAPER}> <http://purl.org/dc/terms/issued> "soon" .', 1, "violate the shapes"),
        ("<a> <b> .", 2, "own.ttl: cannot be read as Turtle: line 2"),
    ],
)
def test_bad_ones_stop_the_build(build, turtle, status, cause):
    assert cause in build(turtle, status).err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.rdf", f'<RDF xmlns="{RDF}"><Description xmlns:r="{RDF}" r:about="a"/>', "line 1"),
        ("own.jsonld", f'{{"@id": "urn:a b", "{RDFS.label}": "Lost"}}', "urn:a b"),
        ("own.ttl.gz", "\x1f\x8b\x08\0\0\0\0\0\0\xff\xff\xff", "cannot be unpacked"),
    ],
)
def test_a_damaged_file_is_not_read_in_part(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="latin-1")
    with pytest.raises(InputError, match=f"the triples .*{name}: .*{cause}"):
        read_triples([tmp_path / name], "https://example.org/")


def test_bad_ones_keep_nothing_from_being_withdrawn(site, build):
    build(OWN)
    site.run("remove", doi(2))
    build("<a> <b> .", status=2)
    assert (OTHER, None, None) not in scholarcat.open(site.path).graph()
