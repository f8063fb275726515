"""What identifying makes of invented records, and of the corpus' works by one institute."""

import gzip
import json
import re

import pytest
import rdflib
from msgspec.structs import replace

import scholarcat
from scholarcat.config.corrections import load_corrections
from scholarcat.identity.registry import index_registry
from scholarcat.identity.settings import Identity, Institution, StaffMember
from scholarcat.pipeline.options import Options
from scholarcat.release.lookup import select
from scholarcat.release.write.assembly import temporary_release
from scholarcat.values.references import named_reference
from tests.identity.test_affiliations import DUMP, record, ror
from tests.pipeline.conversions import (
    BASE,
    ORCIDS,
    Result,
    converted,
    paper,
    write_lines,
    write_shapes,
)
from tests.standins import datacite
from tests.standins.records import crossref_work, doi, openalex_work
from tests.support import shared
from tests.workspace.build.catalogues import Catalogue, author, download

TITLE = "Snow depth controls the growth of alpine shrubs under warming"
OPEN = [
    {
        "URL": "https://creativecommons.org/licenses/by/4.0/",
        "content-version": "vor",
        "start": {"date-parts": [[2019, 1, 1]]},
    }
]
TEAM = author("Ilse", "Brandvold"), author("Tomas", "Okonjo")
OBSERVATORY = "Moss Unit, Lichen Observatory Grauberg, Switzerland"
FUNDER_DOI = "10.13039/501"
WSL = "https://ror.org/04bs5yc70"


def work(number, *authors, year=2020, **fields):
    return crossref_work(number, author=list(authors), issued={"date-parts": [[year]]}, **fields)


def at(text, given="Ada", family="Lund", orcid=None):
    return author(given, family, orcid, {"name": text})


def preprint(number, **fields):
    return work(number, *TEAM, title=[TITLE], type="posted-content", subtype="preprint", **fields)


BODIES = [
    work(1, at(OBSERVATORY), funder=[{"name": "University of Mürren", "award": ["G-1"]}]),
    work(
        2,
        at("University of Mürren", "Bo", "Ek"),
        funder=[{"name": "UM", "DOI": FUNDER_DOI, "award": ["G-1"]}],
    ),
    work(3, author("Cy", "Dahl", None, {"id": [{"id": ror(9), "id-type": "ROR"}]})),
    work(4, at("Dept. of Bogs, Fen College", "Di", "Aho")),
    work(5, at("Department of Bogs - Fen College", "Ed", "Berg")),
    work(6, author("Flo", "Rask", ORCIDS[0])),
]
STAFF = (StaffMember(orcid=ORCIDS[0], unit="Peat Group", start="2019"),)
PEOPLE = [
    work(1, author("Mira", "Castellan"), *TEAM, year=2019),
    work(2, author("M.", "Castellan"), *TEAM, year=2020),
    work(3, author("Mira", "Castellan"), *TEAM, year=2021),
    work(4, author("Mira", "Castellan")),
]
WITH_ORCID = [*PEOPLE, work(5, author("Mira", "Castellan", ORCIDS[0]), *TEAM)]


def identity_in(folder):
    (folder / "ror.json").write_bytes(DUMP)
    institution = Institution(ids=(ror(3),), staff=STAFF)
    return Identity(registry=index_registry(folder / "ror.json", folder), institution=institution)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bodies")
    options = Options(identity=identity_in(folder), jobs=1)
    with temporary_release([write_lines(folder / "a.jsonl", BODIES)], options) as (release, _):
        yield release


@pytest.fixture(scope="module")
def bodies(release):
    return Result(rdflib.Graph().parse(data=download(release, "dump.ttl")), [])


def corrected(folder, records, corrections):
    (folder / "corrections.toml").write_text(corrections)
    result = converted(*records, corrections=folder / "corrections.toml")
    assert not result.found("unmatched-correction")
    return result


def first_authors(result, *numbers):
    return [result.holders(paper(number))[0] for number in numbers]


def test_a_printed_affiliation_leads_to_its_ror_id_and_is_marked(bodies, release):
    [role] = bodies.roles(paper(1))
    assert bodies.value(role, "pro:relatesToOrganization") == ror(4)
    assert bodies.value(role, "dct:description") == OBSERVATORY
    assert bodies.value(role, "prov:qualifiedInfluence", "prov:influencer") == ror(4)
    [why] = release.inferences_to(ror(4))
    assert (why.subject, why.printed, why.rule) == (role, OBSERVATORY, "name")
    assert why in release.inferences(paper(1))
    assert release.retired(BASE + named_reference("organization", OBSERVATORY)[1:]) == (ror(4),)
    assert not bodies.values(bodies.roles(paper(3))[0], "prov:qualifiedInfluence")


def test_an_employer_and_a_funder_are_one_node_with_one_grant(bodies):
    for number in 1, 2:
        assert bodies.value(paper(number), "frapo:hasFundingAgency") == ror(1)
    assert bodies.value(bodies.roles(paper(2))[0], "pro:relatesToOrganization") == ror(1)
    assert bodies.value(ror(1), "owl:sameAs") == f"https://doi.org/{FUNDER_DOI}"
    assert bodies.value(ror(1), "foaf:name") == "University of Mürren"
    assert len(bodies.having("rdf:type", "frapo:Grant")) == 1


def test_a_funder_is_dropped_by_the_ror_id_that_it_was_given(tmp_path):
    drop = '[[drop]]\nid = "{}"\nfield = "funder"\nvalue = "{}"\n'
    (tmp_path / "corrections.toml").write_text(
        "".join(drop.format(doi(number), ror(1)) for number in (1, 2))
    )
    options = Options(
        corrections=load_corrections(tmp_path, BASE), identity=identity_in(tmp_path), jobs=1
    )
    with temporary_release([write_lines(tmp_path / "a.jsonl", BODIES)], options) as (release, _):
        assert b"hasFundingAgency" not in download(release, "dump.nt")


def test_a_university_that_was_published_as_a_venue_redirects(tmp_path):
    names = "University of Mürren", "Fen College"
    theses = [
        openalex_work(n, type="dissertation", primary_location={"raw_source_name": name})
        for n, name in enumerate(names)
    ]
    options = Options(identity=identity_in(tmp_path), jobs=1)
    with temporary_release([write_lines(tmp_path / "a.jsonl", theses)], options) as (release, _):
        moved = [release.retired(BASE + named_reference("venue", one, "")[1:]) for one in names]
    assert moved == [(ror(1),), (BASE + named_reference("organization", names[1])[1:],)]


def test_parents_and_successors_are_described(bodies):
    parent = bodies.value(ror(4), "org:subOrganizationOf", "foaf:name")
    assert parent == "Federal Institute for Moss Research"
    assert bodies.value(ror(9), "foaf:name") == "Alder Polytechnic"
    assert bodies.value(ror(9), "org:changedBy", "org:resultingOrganization") == ror(6)


def test_spellings_that_match_nothing_are_one_node(bodies):
    one, other = (
        bodies.value(bodies.roles(paper(number))[0], "pro:relatesToOrganization")
        for number in (4, 5)
    )
    assert one == other


def test_works_are_ours_by_a_body_below_us_or_by_the_staff_list(bodies):
    ours = [number for number in range(1, 7) if bodies.values(paper(number), "scholarcat:isOurs")]
    assert ours == [1, 6]
    assert bodies.value(paper(1), "scholarcat:unit") == ror(4)
    unit = bodies.value(bodies.roles(paper(6))[0], "pro:relatesToOrganization")
    assert bodies.value(paper(6), "scholarcat:unit", "foaf:name") == "Peat Group"
    assert bodies.value(unit, "org:subOrganizationOf") == ror(3)


def test_a_thesis_counts_as_written_at_its_university(tmp_path):
    name = "Federal Institute for Moss Research"
    thesis = work(2, author("Ada", "Lund"), type="dissertation", institution=[{"name": name}])
    staff = (StaffMember(name="Lund, Ada", unit="Peat Group"),)
    identity = replace(identity_in(tmp_path), institution=Institution(ids=(ror(3),), staff=staff))
    file = write_lines(tmp_path / "a.jsonl", [work(1, at(name)), thesis])
    with temporary_release([file], Options(identity=identity, jobs=1)) as (release, _):
        rules = {one.rule for one in release.inferences(paper(2))}
    assert {"name-and-evidence", "staff-list"} <= rules


MOSS = "Federal Institute for Moss Research"
TABLE = "Title,Authors,Year,Type,University,Affiliation\nPeat as an archive,%s,2020,%s,%s,%s\n"


@pytest.mark.parametrize(
    ("listed", "count"),
    [
        (TABLE % ("Ada Lund; Bo Ek", "Talk", "", MOSS), 1),
        (TABLE % ("Ada Lund", "Thesis", "Fen College", MOSS), 1),
        (TABLE % ("Ada Lund", "Talk", "", "Fen College"), 0),
        (f"@misc{{a, title={{Peat}}, author={{Lund, Ada}}, year=2020, institution={{{MOSS}}}}}", 1),
    ],
    ids=["talk", "thesis", "elsewhere", "bibtex"],
)
def test_a_lists_institution_makes_an_entry_ours_and_its_units(tmp_path, listed, count):
    staff = (StaffMember(name="Lund, Ada", unit="Peat Group"),)
    identity = replace(identity_in(tmp_path), institution=Institution(ids=(ror(3),), staff=staff))
    (tmp_path / "list.txt").write_text(listed)
    options = Options(identity=identity, jobs=1)
    with temporary_release([tmp_path / "list.txt"], options) as (release, _):
        dump = download(release, "dump.ttl")
    graph = rdflib.Graph().parse(data=dump)
    works = set(graph.subjects(rdflib.DCTERMS.creator))
    said = [str(one) for work in works for one in graph.predicates(work)]
    assert len(works) == 1
    assert sum(one.endswith("isOurs") for one in said) == count
    assert sum(one.endswith(("#unit", "/unit")) for one in said) == count


def test_without_a_registry_our_own_spelling_names_us():
    result = converted(
        work(1, at("Bog Lab, Oberau")), institution={"ror": WSL, "spellings": "Bog Lab"}
    )
    assert result.value(result.roles(paper(1))[0], "pro:relatesToOrganization") == WSL
    assert result.value(WSL, "foaf:name") == "Bog Lab"


def test_the_curator_says_what_an_affiliation_means(tmp_path):
    text = f'[[affiliation]]\ntext = "Dept. of Bogs, Fen College"\nror = "{WSL}"'
    result = corrected(tmp_path, BODIES[3:5], text)
    for [role] in map(result.roles, map(paper, (4, 5))):
        assert result.value(role, "pro:relatesToOrganization") == WSL
        assert not result.values(role, "prov:qualifiedInfluence")


def test_authorships_with_evidence_are_one_person_named_by_the_earliest():
    result, alone = converted(*PEOPLE), converted(PEOPLE[0])
    *joined, namesake = first_authors(result, 1, 2, 3, 4)
    assert {*joined} == {*first_authors(alone, 1)} != {namesake}
    assert result.value(joined[0], "foaf:name") == "Mira Castellan"
    roles = [result.roles(paper(number))[0] for number in (1, 2)]
    assert result.value(roles[1], "schema:name") == "M. Castellan"
    assert [result.values(one, "prov:qualifiedInfluence", "prov:influencer") for one in roles] == [
        [],
        joined[:1],
    ]


def own_iri(number):
    return first_authors(converted(WITH_ORCID[number - 1]), number)[0]


@pytest.mark.parametrize("named", [2, 5], ids=["a joined IRI", "the ORCID iD"])
def test_hiding_a_person_hides_them_on_every_joined_work(tmp_path, named):
    catalogue = Catalogue(tmp_path)
    catalogue.publish(*WITH_ORCID)
    iris = {own_iri(number) for number in (1, 2, 3, 5)}
    assert catalogue.release.retired(own_iri(2)) == (ORCIDS[0],)
    assert catalogue.release.identified(own_iri(2)).value == ORCIDS[0]
    (tmp_path / "corrections.toml").write_text(f'[[hide]]\nid = "{own_iri(named)}"')
    catalogue.build()
    release = catalogue.release
    reasons = [release.inferences(paper(number)) for number in range(1, 6)]
    assert any(reasons)
    assert "castellan" not in repr((reasons, list(release.candidates()))).lower()
    for iri in iris:
        assert iri.encode() not in download(release, "dump.nt")
        assert release.retired(iri) == (None,)
    assert release.describes(own_iri(4))


def test_a_new_name_reaches_every_joined_work_and_keeps_them_together(tmp_path):
    result = corrected(tmp_path, PEOPLE, f'[[set]]\nid = "{own_iri(2)}"\nname = "Wei Li"')
    [person] = set(first_authors(result, 1, 2, 3))
    assert "castellan" not in person
    for number in 1, 2, 3:
        assert result.value(result.roles(paper(number))[0], "schema:name") == "Wei Li"
    assert result.names(paper(4)) == ["Mira Castellan"]


def test_the_curators_word_on_one_authorship_holds_for_the_group(tmp_path):
    text = f'[[same]]\nids = ["{own_iri(3)}", "{ORCIDS[1]}", "{own_iri(4)}"]'
    assert set(first_authors(corrected(tmp_path, PEOPLE, text), 1, 2, 3, 4)) == {ORCIDS[1]}


def holders(catalogue, *numbers):
    graph = rdflib.Graph().parse(data=download(catalogue.release, "dump.ttl"))
    result = Result(graph, [])
    return [result.values(result.roles(paper(number))[0], "pro:isHeldBy") for number in numbers]


@pytest.mark.parametrize("is_built_between", [False, True])
def test_a_person_is_hidden_by_the_iri_that_a_removed_work_gave_them(tmp_path, is_built_between):
    catalogue = Catalogue(tmp_path)
    catalogue.publish(*PEOPLE)
    catalogue.remove(doi(1))
    if is_built_between:
        catalogue.build()
    (tmp_path / "corrections.toml").write_text(f'[[hide]]\nid = "{own_iri(1)}"')
    catalogue.build()
    assert holders(catalogue, 2, 3, 4) == [[], [], [own_iri(4)]]


def test_answers_outlast_the_works_that_named_the_person(tmp_path):
    catalogue = Catalogue(tmp_path)
    given = {6: "M.", 7: "Mira"}
    later = (work(n, author(given[n], "Castellan"), *TEAM, year=2016 + n) for n in given)
    catalogue.publish(*PEOPLE, *later)
    person = own_iri(1)
    (tmp_path / "corrections.toml").write_text(
        f'[[same]]\nids = ["{own_iri(4)}", "{person}"]\n'
        f'[[different]]\nids = ["{person}", "{doi(6)}"]'
    )
    catalogue.build()
    for number in 1, 2, 3:
        catalogue.remove(doi(number))
        catalogue.build()
        joined, parted = holders(catalogue, 7, 6)
        assert joined == [own_iri(4)] != parted


def test_a_person_is_parted_from_the_work_that_names_them(tmp_path):
    result = corrected(tmp_path, PEOPLE, f'[[different]]\nids = ["{own_iri(1)}", "{doi(1)}"]')
    assert first_authors(result, 1, 2, 3) == [own_iri(1), own_iri(2), own_iri(2)]


def test_settings_and_corrections_follow_an_id_that_ror_withdraws(tmp_path):
    names = {3: MOSS, 1: "University of Mürren", 2: "Tarn University"}
    dump = [record(n + 40, name, "Oberau", "CH") for n, name in names.items()]
    for n, name in names.items():
        dump.append(record(n, name, "Oberau", "CH", status="withdrawn", successor=n + 40))
    (tmp_path / "ror.json").write_text(json.dumps(dump))
    tarn = BASE + named_reference("organization", names[2])[1:]
    (tmp_path / "corrections.toml").write_text(
        f'[[set]]\nid = "{ror(1)}"\nname = "UM"\n'
        f'[[drop]]\nid = "{doi(1)}"\nfield = "funder"\nvalue = "{ror(1)}"\n'
        f'[[different]]\nids = ["{tarn}", "{ror(2)}"]'
    )
    registry = index_registry(tmp_path / "ror.json", tmp_path)
    identity = Identity(registry=registry, institution=Institution(ids=(ror(3),)))
    options = Options(corrections=load_corrections(tmp_path, BASE), identity=identity, jobs=1)
    records = [work(n, at(name), funder=[{"name": names[1]}]) for n, name in names.items()]
    with temporary_release([write_lines(tmp_path / "a.jsonl", records)], options) as (release, _):
        result = Result(rdflib.Graph().parse(data=download(release, "dump.ttl")), [])
        assert release.note("institution") == ror(43)
    assert result.value(ror(41), "foaf:name") == "UM"
    assert not result.values(paper(1), "frapo:hasFundingAgency")
    assert result.value(result.roles(paper(2))[0], "pro:relatesToOrganization") == tarn


@pytest.mark.parametrize("by", ["the authorship", "the work"])
def test_different_undoes_an_inferred_join(tmp_path, by):
    named = own_iri(2) if by == "the authorship" else doi(2)
    result = corrected(tmp_path, WITH_ORCID, f'[[different]]\nids = ["{named}", "{ORCIDS[0]}"]')
    assert first_authors(result, 2) == [own_iri(2)]
    assert first_authors(result, 1, 3) == [ORCIDS[0]] * 2


def test_no_to_a_doubt_does_not_split_the_group(tmp_path):
    records = [work(n, author("J.", "Doe"), *TEAM) for n in (1, 2)]
    records += [work(3 + n, author("J.", "Doe", ORCIDS[n]), *TEAM) for n in (0, 1)]
    [person] = set(first_authors(converted(*records), 1, 2))
    assert person not in ORCIDS
    text = "".join(f'[[different]]\nids = ["{person}", "{one}"]\n' for one in ORCIDS)
    assert first_authors(corrected(tmp_path, records, text), 1, 2) == [person] * 2


VERSIONS = [preprint(1, year=2019, license=OPEN), work(2, *TEAM, title=[TITLE]), work(3, *TEAM)]


def test_versions_count_once_and_an_open_one_makes_the_work_green(tmp_path):
    catalogue = Catalogue(tmp_path)
    catalogue.publish(*VERSIONS)
    opened = scholarcat.open(tmp_path)
    assert opened.query("SELECT ?one ?other { ?one scholarcat:countedAs ?other }") == [
        {"one": paper(1), "other": paper(2)}
    ]
    assert [(row["year"], row["works"]) for row in opened.ask("output-by-year")] == [(2020, 2)]
    routes = {row["route"]: row["papers"] for row in opened.ask("open-access")}
    assert routes == {"green": 1, "unknown": 1}
    [person] = {row["agent"] for row in opened.ask("people-named", name="Okonjo")}
    works = [row["work"] for row in opened.ask("works-by-person", person=person)]
    assert sorted(works) == [paper(2), paper(3)]
    rules = {one.rule for one in catalogue.release.inferences(paper(1))}
    assert rules == {"title-and-authors"}


def test_the_versions_of_a_concept_doi_count_once_without_inference(tmp_path):
    link = {"relationType": "IsVersionOf", "relatedIdentifierType": "DOI"}
    links = [link | {"relatedIdentifier": datacite.doi(9)}]
    records = [datacite.resource(number, relatedIdentifiers=links) for number in (1, 2)]
    options = Options(identity=Identity(infer=False), jobs=1)
    with temporary_release([write_lines(tmp_path / "a.jsonl", records)], options) as (release, _):
        assert download(release, "dump.nt").count(b"countedAs") == 1


def test_the_curator_joins_and_parts_versions(tmp_path):
    text = f'[[different]]\nids = ["{doi(1)}", "{doi(2)}"]\n'
    result = corrected(tmp_path, VERSIONS, f'{text}[[versions]]\nids = ["{doi(3)}", "{doi(1)}"]')
    assert result.value(paper(1), "scholarcat:countedAs") == paper(3)
    assert not result.values(paper(2), "frbr:realizationOf")
    assert not result.values(paper(1), "prov:qualifiedInfluence")


def test_no_version_is_counted_as_one_that_is_set_aside(tmp_path):
    shapes = """[] a sh:NodeShape ; sh:targetClass fabio:JournalArticle ;
        sh:property [ sh:path dct:license ; sh:minCount 1 ] ."""
    result = converted(*VERSIONS, preprint(4, year=2019), shapes=write_shapes(tmp_path, shapes))
    assert result.listed == [paper(1), paper(4)]
    assert [result.values(one, "scholarcat:countedAs") for one in result.listed] == [[], [paper(1)]]


NAMES_WSL = re.compile(r"\b(WSL|SLF)\b|Forest, Snow|Snow and (Landscape|Avalanche)|Wald, Schnee")
AS_THE_RECORDS_SAY = """SELECT ?work ?text { ?work pro:isDocumentContextFor ?role .
    { ?role dct:description ?text } UNION {
        ?role pro:relatesToOrganization ?body . ?body foaf:name ?text .
        FILTER NOT EXISTS { ?role prov:qualifiedInfluence/prov:influencer ?body } } }"""


def test_an_institutes_works_are_found_among_those_of_its_neighbours(tmp_path):
    """The registry is cut to Switzerland, and the corpus to the records that name the country."""
    with gzip.open(shared("identity/ror.json.gz")) as dump:
        swiss = [line.rstrip(b",\n") for line in dump if b'"country_code":"CH"' in line]
    (tmp_path / "ror.json").write_bytes(b"[%s]" % b",".join(swiss))
    records = [
        json.loads(line)
        for path in sorted(shared("corpus/records").rglob("*.jsonl.gz"))
        for line in gzip.decompress(path.read_bytes()).splitlines()
        if any(word in line for word in (b"WSL", b"SLF", b"Swi")) and len(line) < 40_000
    ]
    identity = Identity(
        registry=index_registry(tmp_path / "ror.json", tmp_path),
        institution=Institution(ids=(WSL,)),
    )
    file = write_lines(tmp_path / "records.jsonl", records)
    with temporary_release([file], Options(identity=identity, jobs=1)) as (release, _):
        affiliations = list(select(release.store, AS_THE_RECORDS_SAY))
        below = "pro:isDocumentContextFor/pro:relatesToOrganization/org:subOrganizationOf*"
        found = {row[0] for row in select(release.store, f"SELECT * {{ ?work {below} <{WSL}> }}")}
        everyone = {row["work"] for row in affiliations}
    named = {row["work"] for row in affiliations if NAMES_WSL.search(row["text"].value)}
    assert len(named) > 300 and len(everyone - named) > 50
    assert found <= named and len(found) >= 0.95 * len(named)
