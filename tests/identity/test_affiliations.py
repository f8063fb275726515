"""The registry's index and the matcher, on an invented registry."""

import codecs
import gzip
import io
import json
import pickle
import zipfile

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.identity import registry as registry_module
from scholarcat.identity.affiliations.doubts import Doubt
from scholarcat.identity.affiliations.matcher import Match, Matcher
from scholarcat.identity.affiliations.reading import Rule
from scholarcat.identity.registry import Registry, cached_index, index_registry
from scholarcat.identity.words import spelling_key


def ror(number):
    return f"https://ror.org/0{number:08}"


def record(number, name, city, country, kind="education", status="active", funder=None, **more):
    names = [{"value": name, "types": ["ror_display", "label"], "lang": "en"}]
    names += [
        {"value": more.pop(key), "types": [key]}
        for key in ("label", "alias", "acronym")
        if key in more
    ]
    return {
        "id": ror(number),
        "names": names,
        "status": status,
        "types": [kind],
        "locations": [{"geonames_details": {"name": city, "country_code": country, "lat": 1.5}}],
        "relationships": [{"type": key, "id": ror(other)} for key, other in more.items()],
        "external_ids": [{"type": "fundref", "all": [funder]}] if funder else [],
    }


RECORDS = [
    record(1, "University of Mürren", "Mürren", "CH", funder="501"),
    record(2, "Tarn University", "Mürren", "CH", child=14),
    record(3, "Federal Institute for Moss Research", "Oberau", "CH", acronym="FMR", child=4),
    record(4, "Lichen Observatory Grauberg", "Grauberg", "CH", "facility", acronym="LOG", parent=3),
    record(5, "Fund for Marsh Restoration", "Lowick", "GB", "funder", acronym="FMR"),
    record(6, "Heron University", "Lowick", "GB"),
    record(7, "Heron University", None, "US"),
    record(8, "Institute of Physics", "Oberau", "CH", "facility"),
    record(9, "Alder Polytechnic", "Lowick", "GB", status="inactive", funder="502", successor=6),
    record(10, "University of Ochre System", "Umber", "US", alias="University of Ochre", child=11),
    record(11, "University of Ochre Sienna Falls", "Sienna", "US", parent=10),
    record(12, "Zorvex (Japan)", "Kiso", "JP", "company"),
    record(13, "Natural Energy Research Council", "Lowick", "GB", "funder", funder="503"),
    record(14, "Glacier Optics Laboratory", "Mürren", "CH", "facility", parent=2),
    record(15, "青山大学院", "Kiso", "JP"),
    record(16, "Weir University", "Weir on Sea", "GB"),
    record(17, "Southern Sluice University", "Weir", "AU", alias="Weir University"),
    record(18, "Kiso Sports Academy", "Kiso", "JP", alias="University of Rowing"),
    record(19, "University School", "Umber", "US"),
    record(20, "Quill University in Fenby", "Fenby", "US", child=21),
    record(21, "Centre for Reed Studies", "Fenby", "US", parent=20),
    record(22, "Tarn University School of Medicine", "Mürren", "CH", parent=2),
    record(23, "Marram Hospitals NHS Foundation Trust", "Lowick", "GB", "healthcare"),
    record(24, "Université de Sault", "Sault", "FR"),
    record(25, "Universidade Federal de Rio Manso", None, "BR"),
    record(26, "Office of Science", "Umber", "US", "government"),
    record(27, "University of Sedge System", "Fenby", "US", label="Université du Sedge", child=28),
    record(28, "University of Sedge", "Fenby", "US", parent=27),
    record(29, "Ossian Vale University Lowick", "Lowick", "GB", acronym="OVU"),
    record(30, "Fenby City Hospital", "Fenby", "US", "healthcare"),
    record(31, "Brindle University", "Fenby", "US"),
    record(32, "Medical College of Umbria", "Umber", "US"),
    record(33, "Anna Vossberg (Germany)", "Ost", "DE", "company"),
    record(34, "Ost Foundation", "Ost", "DE", "nonprofit"),
    record(35, "Institute of Limnology", "Ost", "DE", "facility"),
    record(36, "Border College Ost", "Ost", "DE", alias="University of Ost (Aue)"),
    record(37, "Kiso Rowing Academy", "Kiso", "JP", alias="Science University of Kiso"),
    record(38, "Sault College", "Sault", "FR"),
    record(39, "Sault College", "Lowick", "GB", funder="504"),
    record(40, "Dune Medical Center", "Umber", "US", status="withdrawn", successor=31),
    record(41, "Dune Medical Center", "Sienna", "US"),
    record(42, "Brindle University School of Medicine", "Fenby", "US", "other"),
    record(43, "Zorvex Research (Japan)", "Kiso", "JP", "company"),
    record(44, "Vetch Seed Archive", "Ost", "DE", status="withdrawn"),
    record(45, "University of Gorse at Fenby", "Fenby", "US", alias="University of Gorse"),
    record(46, "University of Gorse Medical Center", "Fenby", "US"),
    record(47, "Haze University", "Umber", "US"),
    record(48, "Haze University at Sienna", "Sienna", "US"),
    record(49, "Glacial University Ost", "Ost", "DE"),
    record(50, "Umber University", "Fenby", "US"),
    record(51, "Teal Academy of Engineering", "Ost", "DE", "government"),
    record(52, "Qin (Japan)", "Kiso", "JP", "company", label="Information Technology (Kiso) Co"),
    record(53, "Haze University Medical School", None, "US", "other", "withdrawn", successor=48),
]  # fmt: skip
DUMP = json.dumps(RECORDS).encode()
VERSION_1 = json.dumps([{"id": ror(1), "name": "University of Mürren"}]).encode()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def indexed(folder, content):
    (folder / "dump").write_bytes(content)
    return index_registry(folder / "dump", folder / "cache")


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return Registry(indexed(tmp_path_factory.mktemp("registry"), DUMP))


FORMS = {
    "marked": codecs.BOM_UTF8 + DUMP,
    "gzip": gzip.compress(DUMP),
    "zip": zipped({"v2.json": DUMP, "v2.csv": "id", "__MACOSX/._v2.json": "x"}),
    "both schemas": zipped({"v1.json": VERSION_1, "v1_schema_v2.json": DUMP}),
    "gzipped zip": gzip.compress(zipped({"v2.json": DUMP})),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_the_dump_gives_the_same_records(tmp_path, registry, form):
    other = Registry(indexed(tmp_path, FORMS[form]))
    assert [other.get(r["id"]) for r in RECORDS] == [registry.get(r["id"]) for r in RECORDS]


FAULTS = {
    "not ROR's zip file": b"id,name\n",
    "holds no records": b"[]",
    "broken or cut off": DUMP[:-200],
    "cannot be unpacked": gzip.compress(DUMP)[:-200],
    "not a zip file": zipped({"v2.json": DUMP})[:-200],
    "holds 0 JSON files": zipped({"v2.csv": "id"}),
    "version 1": VERSION_1,
    "record 1 is no ROR record": b'[{"DOI": "10.1/x"}]',
    "a record is larger": gzip.compress(b'["' + b"x" * 5_000_000),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_dump_is_refused_and_leaves_no_index(tmp_path, message):
    with pytest.raises(InputError, match=message):
        indexed(tmp_path, FAULTS[message])
    assert not list((tmp_path / "cache").iterdir())


def test_a_dump_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(registry_module, "MAX_DUMP_BYTES", len(DUMP) - 1)
    with pytest.raises(InputError, match="unpacks to more"):
        indexed(tmp_path, gzip.compress(DUMP))


def test_a_dump_is_indexed_once(tmp_path):
    index = indexed(tmp_path, DUMP)
    inode = index.stat().st_ino
    assert indexed(tmp_path, DUMP).stat().st_ino == inode
    assert Registry(indexed(tmp_path, DUMP + b"\n")).digest != Registry(index).digest
    index.write_bytes(b"damaged")
    with pytest.raises(ScholarcatError, match="Delete the file"):
        Registry(index)


def test_an_index_of_another_format_is_replaced(tmp_path, monkeypatch):
    of_a_release, dump = indexed(tmp_path, DUMP), tmp_path / "dump"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cached_index(dump)
    monkeypatch.setattr(registry_module, "INDEX_FORMAT", 0)
    assert [cached_index(dump)] == list((tmp_path / "scholarcat").iterdir())
    # A workspace drops its own only once a build has succeeded.
    assert indexed(tmp_path, DUMP) != of_a_release
    assert of_a_release.exists()


def test_the_registry_answers_for_ids_and_funders(registry):
    lab = registry.get(ror(4))
    assert (lab.name, lab.countries, lab.parents) == (
        RECORDS[3]["names"][0]["value"],
        ("CH",),
        (ror(3),),
    )
    assert registry.get(ror(99)) is None
    assert registry.family(ror(3)) == {ror(3), ror(4)}
    assert registry.of_funder("https://doi.org/10.13039/501") == ror(1)
    assert registry.of_funder("10.13039/502") == ror(6)
    assert registry.of_funder("10.13039/999") is None


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Dept. of Botany, Univ. of Muerren, Switzerland", [1]),
        ("Department of ChemistryUniversität M&#252;rren", [1]),
        ("Mürren University", [1]),
        ("Tarn University, Mürren, Switzerland", [2]),
        ("Tarn University and Lichen Observatory Grauberg", [2, 4]),
        ("University of Tarn, Mürren", [2]),
        ("Weir University, Australia", [17]),
        ("Heron University, Lowick", [6]),
        ("Heron University, Dayton, OH 45402", [7]),
        ("Alder Polytechnic, UK", [6]),
        ("University of Ochre, Sienna, USA", [11]),
        ("Institute of Physics, Oberau", [8]),
        ("FMR, Oberau, Switzerland", [3]),
        ("Federal Moss Institute FMR", [3]),
        ("Zorvex Co., Ltd., Japan", [12]),
        ("青山大学院", [15]),
        ("U. of Mürren", [1]),
        ("University of Mürren 2 , Mürren", [1]),
        ("Quill University School of Law, Fenby, USA", [20]),
        ("Heron University School of Law, Lowick", [6]),
        ("Tarn University School of Medicine, Mürren", [2]),
        ("Centre for Reed Studies, Quill University in Fenby", [20]),
        ("Centre for Reed Studies, Fenby", [21]),
        ("Marram Hospitals, Lowick, UK", [23]),
        ("Federal University of Rio Manso, Brazil", [25]),
        ("Dept. of Botany, University of Sedge", [28]),
        ("Botany Tarn University Mürren Switzerland", [2]),
        ("Tarn University, Elsewhere, Switzerland and Heron University, Dayton, OH", [2, 7]),
        ("Optics, Zorvex SE, Japan", [12]),
        ("Faculty of Law ofUniversity of Mürren", [1]),
        ("Lichen Observatory Grauberg, Switzerland CH-7260, and Heron University, USA", [4, 7]),
        ("Fenby City Krankenhaus", [30]),
        ("City Hospital, Fenby", [30]),
        ("Ossian Vale University", [29]),
        ("Brindel University, Fenby", [31]),
        ("OssianVale University Lowick, Lowick", [29]),
        ("Brindle School of Nursing, Fenby", [31]),
        ("Brindle University School of Medicine", [31]),
        ("OVU University", [29]),
        ("OVU School of Law, Lowick", [29]),
        ("Medical College of Umbria and Brindle University", [32, 31]),
        ("Surgery Dune Medical Center Umber USA", [31]),
        ("Anna Vossberg, Ost", [33]),
        ("Ost Foundation of Tarn University, Ost", [34]),
        ("Institute of Limnology and Tarn University, Ost", [35]),
        ("Sault College, France", [38]),
        ("Brindle School of Nursing, Umber", []),
        ("Brindle Junior College, Fenby", []),
        ("Torn University, Mürren", []),
        ("OVU University, Weir on Sea, UK", []),
        ("Moss Centre, OVU Campus, Lowick", []),
        ("LOG Grauberg Genome Institute", []),
        ("Anna Vossberg Hospital, Ost", []),
        ("Ost Foundation for Bird Song, Ost", []),
        ("Institute of Limnology and Fisheries, Ost", []),
        ("Universität Ost, Germany", []),
        ("Veterinary Life Science University, Kiso", []),
        ("Zorvex Research Fenby", []),
        ("Vetch Seed Archive, Ost, Germany", []),
        ("Univeristy of Mürren", [1]),
        ("Haze University Medical School, Sienna", [48]),
        ("University of Gorse College of Medicine, Fenby", []),
        ("Brindle Middle School, Fenby", []),
        ("Umber School of Law, Fenby", []),
        ("Department of OVU, Lowick", []),
        ("OVU, Hill Hospital, Lowick", []),
        ("Zinc Ltd, OVU Innovation Park, Lowick", []),
        ("12 Brindle University Road, Fenby", []),
        ("Teal Academy of Engineering Physics, Ost", []),
        ("Department of Information Technology, Kiso, Japan", []),
        ("Université de Sault 2, France", []),
        ("Free University of Mürren", []),
        ("Harriet University of Mürren, Mürren", []),
        ("Harriet Heron University, Dayton, OH", []),
        ("Alder Polytechnic Harriet Vale, Weir on Sea, UK", []),
        ("CNR-University of Mürren, Mürren", [1]),
        ("Office of Science and Technology, Umber", []),
        ("Zorvex 2020", []),
        ("Tarn University of Finance, Mürren", []),
        ("", []),
        ("University of " * 50_000, []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_matches(registry, text, numbers):
    assert Matcher(registry).match(text).ids == tuple(map(ror, numbers))


@pytest.mark.parametrize(
    ("text", "numbers", "doubt"),
    [
        ("Heron University", [6, 7], Doubt.NAMESAKES),
        ("Weir University", [17, 16], Doubt.NAMESAKES),
        ("Sault College", [38, 39], Doubt.NAMESAKES),
        ("University of Tarn", [2], Doubt.OTHER_WORDING),
        ("Glacial University", [49], Doubt.OTHER_WORDING),
        ("Brindel University, USA", [31], Doubt.OTHER_WORDING),
        ("Ossian Vale University, Weir on Sea", [29], Doubt.OTHER_WORDING),
        ("Crew of the University of Rowing", [18], Doubt.OTHER_WORDING),
        ("FMR, Bog University, Oberau", [3], Doubt.ACRONYM_ALONE),
        ("FMR", [3, 5], Doubt.NAMESAKES),
        ("LOG", [4], Doubt.ACRONYM_ALONE),
        ("Institute of Physics, Switzerland", [8], Doubt.COMMON_NAME),
        ("Lichen Observatory Grauberg, Peru", [4], Doubt.OTHER_COUNTRY),
        ("University of Ochre, USA", [10], Doubt.NO_CAMPUS),
        ("Glacier Optics Laboratory, Tarn University", [14], Doubt.UNIT),
    ],
)
def test_what_is_in_doubt_is_listed_and_not_matched(registry, text, numbers, doubt):
    matches = Matcher(registry).match(text)
    assert [(m.ror, m.doubt) for m in matches.unsure] == [(ror(n), doubt) for n in numbers]
    assert set(matches.ids).isdisjoint(map(ror, numbers))


def test_a_match_carries_its_evidence(registry):
    name = "Alder Polytechnic"
    assert Matcher(registry).match(f"{name}, Lowick, England").sure == (
        Match(ror(6), Rule.NAME, name, name, city="Lowick", country="GB", predecessor=ror(9)),
    )


def test_a_country_known_from_elsewhere_decides_between_namesakes(registry):
    assert Matcher(registry).match("Heron University", "us").ids == (ror(7),)


def test_a_funders_whole_name_may_be_of_common_words(registry):
    matcher, name = Matcher(registry), "Natural Energy Research Council"
    assert matcher.match(name).ids == ()
    assert matcher.match_funder(name).ids == (ror(13),)


def test_our_acronyms_and_spellings_hold_unless_the_text_points_elsewhere(registry):
    matcher = Matcher(registry, ours=[ror(3)], spellings={ror(3): ["Moss Lab"]})
    matcher = pickle.loads(pickle.dumps(matcher))
    assert matcher.match("FMR/LOG").ids == (ror(3), ror(4))
    assert matcher.match("Soil unit, moss laboratory").ids == (ror(3),)
    assert matcher.match("FMR, Lowick, UK").ids == (ror(5),)
    assert matcher.match("LOG, Peru").ids == ()
    assert matcher.match("Moss Lab, Lima, Peru").ids == ()
    assert matcher.match("LOG Timber Holdings").ids == ()
    newer_than_the_dump = Matcher(registry, [ror(99)], {ror(99): ["Fen Lab"]})
    assert newer_than_the_dump.match("Fen Lab, Tarn University").ids == (ror(99), ror(2))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Moss Research FMR, Switzerland", [3]),
        ("FMR, Tarn University", [3, 2]),
        ("Fund for Marsh Restoration (FMR)", [5]),
        ("Fast Metals Register (FMR), Switzerland", []),
        ("FMR Consulting AG, Mürren, Switzerland", []),
        ("FMR, Brindle University", [31]),
    ],
)
def test_a_stranger_with_our_acronym_is_not_ours(registry, text, numbers):
    assert Matcher(registry, ours=[ror(3)]).match(text).ids == tuple(map(ror, numbers))


def test_a_doubt_about_our_acronym_is_always_listed(registry):
    (match,) = Matcher(registry, ours=[ror(3)]).match("Soil Dynamics FMR, Switzerland").unsure
    assert (match.ror, match.doubt) == (ror(3), Doubt.ACRONYM_ALONE)


@pytest.mark.parametrize(
    ("between", "is_found"),
    [(", ", False), ("; ", True), (" and ", True), (", Oberau, Switzerland, ", True)],
)
def test_a_stranger_within_the_address_of_a_university_is_in_doubt(registry, between, is_found):
    text = f"Lichen Observatory Grauberg{between}Tarn University, Mürren"
    assert (ror(4) in Matcher(registry).match(text).ids) == is_found
    assert ror(4) in Matcher(registry, ours=[ror(3)]).match(text).ids


def test_the_spelling_key_joins_spellings_alone():
    assert spelling_key("Dept. of R&D, Zürich") == spelling_key("DEPARTMENT OF R AND D Zuerich")
    different = [
        "Lab 1",
        "Lab 2",
        "Lab 1 AG",
        "Lab 1 GmbH",
        "青山",
        "青川",
        "?",
        "!",
        "कमल",
        "कमाल",
    ]
    assert len(set(map(spelling_key, different))) == len(different)
