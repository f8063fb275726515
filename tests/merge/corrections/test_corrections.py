import gzip
import re

import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.corrections import parse_corrections
from tests.merge.corrections.catalogue import build, package, paper, work
from tests.support import EXAMPLES, ROOT

pytest_plugins = ["tests.standins.fixtures"]

A = "<https://doi.org/10.5555/a>"
ORCID = "https://orcid.org/0000-0002-1825-0097"
MIRA = {"given": "Mira", "family": "Velten"}
KOFI = {"given": "Kofi", "family": "Oduya"}
AUTHORS = f"""{A} pro:isDocumentContextFor [ pro:withRole pro:author ; schema:position ?a ;
    pro:isHeldBy/foaf:name ?b ]"""


def authorship(number, name, orcid=None):
    return {
        "author": {"id": f"https://openalex.org/A{number}", "display_name": name, "orcid": orcid}
    }


@pytest.mark.parametrize("typed", ["10.5555/A", "doi:10.5555/a", "https://doi.org/10.5555/a", "W1"])
def test_a_value_is_set_under_any_spelling_of_the_id(typed):
    records = [paper("a", "Tdies"), work(1, "Tdies", doi="10.5555/a"), paper("b", "Other")]
    built = build(records, f'[[set]]\nid = "{typed}"\ntitle = "Tides"\nreason = "A typo."')
    assert built.values("[] a dcat:Dataset ; dct:title ?t") == ["Other", "Tides"]
    (finding,) = built.coded("corrected")
    assert (finding.record, finding.field, finding.value) == ("10.5555/a", "title", "Tdies")
    assert "A typo." in finding.message


@pytest.mark.parametrize(
    ("setting", "path", "expected"),
    [
        ('subtitle = "Ebb"', "fabio:hasSubtitle", "Ebb"),
        ('abstract = "Seas rise."', "dct:abstract", "Seas rise."),
        ('description = "Seas rise."', "dct:description", "Seas rise."),
        ('type = "dataset"', "dct:type/skos:prefLabel", "Dataset"),
        ("issued = 2020-03-04", "dct:issued", "2020-03-04"),
        ('Date = "4 March 2020"', "dct:issued", "2020-03-04"),
        ("modified = 2021", "dct:modified", "2021"),
        ('version = "2"', "dcat:version", "2"),
        ('language = "de"', "dct:language/skos:prefLabel", "German"),
        ('publisher = "Sea Press"', "dct:publisher/foaf:name", "Sea Press"),
        ('venue = "Tidal Letters"', "frbr:partOf/dct:title", "Tidal Letters"),
        ("volume = 4", "prism:volume", "4"),
        ('issue = "2"', "prism:issueIdentifier", "2"),
        ("first_page = 7", "prism:startingPage", "7"),
        ("last_page = 9", "prism:endingPage", "9"),
        ('license = "CC-BY-4.0"', "dct:license", "https://creativecommons.org/licenses/by/4.0/"),
        ('access = "public"', "dct:accessRights/a", "http://purl.org/dc/terms/RightsStatement"),
        ('keywords = ["ebb"]', "dcat:keyword", "ebb"),
        ('theme = "ENVI"', "dcat:theme/skos:prefLabel", "Environment"),
        ('landing_page = "https://a.example/p"', "dcat:landingPage", "https://a.example/p"),
    ],
)
def test_each_field_can_be_set(setting, path, expected):
    built = build([paper("a")], f'[[set]]\nid = "10.5555/a"\n{setting}')
    assert built.values(f"{A} {path} ?v") == [expected]


@pytest.mark.parametrize(
    ("word", "level"), [("open", "PUBLIC"), ("restricted", "RESTRICTED"), ("Closed", "NON_PUBLIC")]
)
def test_access_is_set_in_the_words_of_the_filter(word, level):
    built = build([paper("a")], f'[[set]]\nid = "10.5555/a"\naccess = "{word}"')
    (iri,) = built.values(f"{A} dct:accessRights ?v")
    assert iri.endswith(f"/{level}")


def test_a_title_rescues_a_record_that_was_set_aside():
    assert build([paper("a", "")]).published == 0
    assert build([paper("a", "")], '[[set]]\nid = "10.5555/a"\ntitle = "Tides"').published == 1


def test_authors_who_are_named_again_keep_their_identifiers():
    records = [paper("a", author=[{**MIRA, "ORCID": ORCID}, KOFI], editor=[KOFI])]
    built = build(records, '[[set]]\nid = "10.5555/a"\nauthors = ["Ida Lund", "Mira Velten"]')
    assert built.rows(AUTHORS) == [("1", "Ida Lund"), ("2", "Mira Velten")]
    assert ORCID in built.values(f"{A} dct:creator ?c")
    assert built.values(f"{A} dct:contributor/foaf:name ?n") == ["Kofi Oduya"]


def test_one_value_or_a_whole_field_is_dropped():
    record = paper("a", author=[MIRA, KOFI], volume="4", reference=[{"DOI": "10.5555/b"}])
    built = build(
        [record],
        """
        drop = [{ id = "10.5555/a", field = "author", value = "mira velten" },
                { id = "10.5555/a", field = "link", value = "10.5555/B" },
                { id = "10.5555/a", field = "volume" }]
        """,
    )
    assert built.rows(AUTHORS) == [("1", "Kofi Oduya")]
    assert built.values(f"{A} prism:volume|cito:cites ?v") == []
    assert "Velten" not in built.turtle


def test_a_correction_is_validated_like_any_other_data():
    built = build([paper("a")], '[[drop]]\nid = "10.5555/a"\nfield = "title"')
    assert (built.published, len(built.coded("no-title"))) == (0, 1)


def test_a_new_name_leaves_no_trace_of_the_old():
    records = [
        paper("a", author=[{**MIRA, "ORCID": ORCID}]),
        work(1, authorships=[authorship(1, "M. Velten", ORCID)]),
        work(2, authorships=[authorship(1, "Mira Velten")]),
    ]
    built = build(records, f'[[set]]\nid = "{ORCID}"\nname = "Mira Lund"')
    assert built.values("[] dct:creator/foaf:name ?n") == ["Mira Lund"]
    assert "Velten" not in built.turtle


def test_people_without_identifiers_are_declared_the_same():
    records = [paper("a", author=[MIRA, KOFI]), paper("b", author=[{**MIRA, "given": "M."}])]
    one, other = build(records).values('?p foaf:familyName "Velten"')
    built = build(records, f'[[same]]\nids = ["{one}", "{other}"]')
    assert built.values('?p foaf:familyName "Velten"') == [one]
    assert len(built.values(f"?w dct:creator <{one}>")) == 2
    assert built.values(f"<{one}> owl:sameAs ?alias") == [other]
    built = build(records, f'[[same]]\nids = ["{one}", "{other}", "0000-0002-1825-0097"]')
    assert built.values(f"?w dct:creator <{ORCID}>") == [A[1:-1], "https://doi.org/10.5555/b"]


def test_an_affiliation_is_declared_to_be_an_identified_organisation():
    records = [paper("a", author=[{**MIRA, "affiliation": [{"name": "Lake Institute"}]}])]
    (minted,) = build(records).values("[] pro:relatesToOrganization ?o")
    built = build(records, f'[[same]]\nids = ["{minted}", "https://ror.org/04aj4c181"]')
    assert built.rows("[] pro:relatesToOrganization ?a . ?a foaf:name ?b") == [
        ("https://ror.org/04aj4c181", "Lake Institute")
    ]


@pytest.mark.parametrize("second", ["W2", "10.5555/b"])
def test_works_are_declared_the_same_and_the_first_leads(second):
    records = [
        paper("a", "Tides"),
        paper("b", "Tides (draft)", volume="4"),
        work(2, "Tides (draft)", doi="10.5555/b"),
        work(3, "Citing", referenced_works=["https://openalex.org/W2"]),
    ]
    built = build(records, f'[[same]]\nids = ["10.5555/a", "{second}"]')
    assert built.published == 4
    assert built.values("[] a dcat:Dataset ; dct:title ?t") == ["Citing", "Tides"]
    assert built.values(f"{A} prism:volume ?v") == ["4"]
    assert built.values("[] cito:cites ?w") == [A[1:-1]]
    assert "https://doi.org/10.5555/b" in built.values(f"{A} owl:sameAs ?w")


@pytest.mark.parametrize("ids", ['["W1", "10.5555/a"]', '["10.5555/a", "W1"]'])
def test_works_that_are_the_same_keep_their_doi_whichever_leads(ids):
    built = build([paper("a"), work(1)], f"[[same]]\nids = {ids}")
    assert built.values("[] prism:doi ?doi") == ["10.5555/a"]


def test_datasets_are_declared_the_same():
    built = build([package("x"), package("y", "Rainfall")], '[[same]]\nids = ["y", "x"]')
    assert built.rows("?a a dcat:Dataset ; dct:title ?b") == [
        ("http://localhost:8000/dataset/y", "Rainfall")
    ]


@pytest.mark.parametrize("ids", ['["10.5555/a", "W1"]', '["W1", "10.5555/a"]', '["W2", "W1"]'])
def test_a_work_is_taken_off_a_wrong_doi(ids):
    records = [paper("a"), work(1, "Winds", doi="10.5555/a"), work(2, doi="10.5555/a")]
    built = build(records, f"[[different]]\nids = {ids}")
    assert built.rows("?a a dcat:Dataset ; dct:title ?b") == [
        (A[1:-1], "Tides"),
        ("https://openalex.org/W1", "Winds"),
    ]
    assert built.values(f"{A} owl:sameAs ?w") == ["https://openalex.org/W2"]


@pytest.mark.parametrize("ids", [f'["{ORCID}", "A2"]', f'["A2", "{ORCID}"]', '["A1", "A2"]'])
def test_a_profile_is_taken_off_a_wrong_orcid(ids):
    records = [
        work(1, authorships=[authorship(1, "Mira Velten", ORCID)]),
        work(2, authorships=[authorship(2, "Max Velten", ORCID)]),
    ]
    assert build(records).values("[] dct:creator ?p") == [ORCID]
    built = build(records, f"[[different]]\nids = {ids}")
    assert built.rows("[] dct:creator ?a . ?a foaf:name ?b") == [
        ("https://openalex.org/A2", "Max Velten"),
        (ORCID, "Mira Velten"),
    ]
    assert not built.coded("unmatched-correction")


def test_nothing_of_a_hidden_record_shows():
    secret = package("x", "Secret", author="Mira Velten", author_email="velten at home")
    built = build([secret, package("y")], '[[hide]]\nid = "x"')
    assert built.values("[] a dcat:Dataset ; dct:title ?t") == ["Rain"]
    assert [finding.code for finding in built.findings if finding.record == "x"] == ["hidden"]
    assert not re.search("(?i)secret|velten", built.turtle + repr(built.findings))


@pytest.mark.parametrize("contact", ["Mira@Lake.example", "Mira Velten"])
def test_a_persons_contact_details_are_hidden_everywhere(contact):
    details = {"maintainer": "Mira Velten", "maintainer_email": "mira@lake.example"}
    records = [package("x", **details), package("y", **details, author_email="desk@lake.example")]
    built = build(records, f'[[hide]]\ncontact = "{contact}"')
    assert built.values("[] vcard:hasEmail ?e") == ["mailto:desk@lake.example"]
    assert "mira@" not in repr(built.findings)


@pytest.mark.parametrize(
    "correction",
    [
        'set = [{ id = "10.5555/gone", title = "Tides" }]',
        f'set = [{{ id = "{ORCID}", name = "Mira Lund" }}]',
        'drop = [{ id = "10.5555/a", field = "keyword", value = "ebb" }]',
        'same = [{ ids = ["10.5555/gone", "10.5555/too"] }]',
        'same = [{ ids = ["10.5555/a", "no-such-package"] }]',
        'different = [{ ids = ["10.5555/a", "W9"] }]',
        'hide = [{ id = "10.5555/gone" }]',
        'hide = [{ contact = "nobody@lake.example" }]',
    ],
)
def test_a_correction_that_matches_nothing_is_reported_and_changes_nothing(correction):
    built = build([paper("a")], correction)
    (finding,) = built.coded("unmatched-correction")
    assert finding.record.endswith("]] number 1")
    assert built.turtle == build([paper("a")]).turtle


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[set]\n", "not valid TOML"),
        ("[[sett]]", "did you mean `set`"),
        ('[[set]]\nid = "x"\ntitel = "T"', "number 1, unknown key `titel`; did you mean `title`"),
        ('[[set]]\ntitle = "T"', "there must be `id`"),
        ('[[set]]\nid = "x"', "something to set"),
        ('[[set]]\nid = "x"\ntitle = " "', "is empty"),
        ('[[set]]\nid = "x"\nissued = "2019-02-30"', "not a date in the calendar"),
        ('[[set]]\nid = "x"\nissued = "03/04/2019"', "day/month or month/day"),
        ('[[set]]\nid = "x"\nvolume = [1, 2]', "needs one value"),
        ('[[set]]\nid = "x"\nversion = 1.10', "in quotes"),
        ('[[drop]]\nid = "x"\nfield = "colour"', "unknown field `colour`"),
        ('[[same]]\nids = ["x"]', "two or more"),
        ("[[hide]]", "either `id` or `contact`"),
        ("hide = [3]", "keys and values"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_corrections(text, "http://localhost:8000/")


def test_the_examples_of_the_manual_are_sound():
    manual = (ROOT / "docs/reference/corrections.md").read_text()
    examples = [one for one in re.findall(r"```toml\n(.*?)```", manual, re.S) if "[[" in one]
    actions = {one.action for one in parse_corrections("".join(examples), "urn:").listed}
    joins = {"same", "different", "versions", "affiliation"}
    assert actions == {"set", "rename", "drop", "hide", "hide-contact", *joins}


def test_corrections_outlast_a_newer_record_and_count_as_a_change(site):
    original = EXAMPLES / "openalex-work.json"
    site.run("add", original)
    site.run("build", "--jobs", 1)
    correction = '[[set]]\r\nid = "W4386430090"\r\ntitle = "Später"\r\n'
    (site.path / "corrections.toml").write_text(correction, encoding="utf-8-sig")
    assert "Not yet built" in site.run("status").out
    newer = site.path / "newer.json"
    newer.write_bytes(original.read_bytes().replace(b"2026-08-04T", b"2026-09-04T"))
    site.run("add", newer)
    site.run("build", "--jobs", 1)
    dump = turtle_of(site)
    assert 'dct:title "Später"' in dump
    assert "2026-09-04T" in dump


@pytest.mark.parametrize("value", ["10.5555/b", "W2"])
@pytest.mark.parametrize("references", [[], [{"DOI": "10.5555/b"}]])
def test_a_link_is_dropped_under_every_alias_of_its_target(value, references):
    records = [
        paper("a", reference=references),
        work(1, doi="10.5555/a", referenced_works=["W2", "W3"]),
        work(2, "Waves", doi="10.5555/b"),
    ]
    built = build(records, f'[[drop]]\nid = "10.5555/a"\nfield = "link"\nvalue = "{value}"')
    assert built.values("[] cito:cites ?w") == ["https://openalex.org/W3"]
    assert (len(built.coded("corrected")), len(built.coded("unmatched-correction"))) == (1, 0)


@pytest.mark.parametrize(
    "correction",
    [
        f'same = [{{ ids = ["10.5555/a", "{ORCID}"] }}]',
        'same = [{ ids = ["A1", "https://ror.org/04aj4c181"] }]',
        'same = [{ ids = ["A1", "A9"] }]',
        'same = [{ ids = ["10.5555/a", "10.5555/typo"] }]',
        'different = [{ ids = ["A1", "A9"] }]',
    ],
)
def test_things_of_different_kinds_and_unknown_ids_are_not_tied(correction):
    institute = {"institutions": [{"ror": "https://ror.org/04aj4c181", "display_name": "TIB"}]}
    authors = [authorship(1, "Kofi Oduya") | institute, authorship(2, "Mira Velten", ORCID)]
    records = [paper("a"), work(1, authorships=authors)]
    built = build(records, correction)
    assert len(built.coded("unmatched-correction")) == 1
    assert built.turtle == build(records).turtle


def test_each_stale_value_of_a_list_is_reported():
    record = package("x", tags=[{"name": "ebb"}])
    built = build([record], '[[drop]]\nid = "x"\nfield = "keyword"\nvalue = ["ebb", "flow"]')
    assert [one.value for one in built.coded("unmatched-correction")] == ["x, flow"]


def workspace_with(site, records, corrections):
    site.run("add", site.write("records.jsonl", records), "--portal", "https://portal.example")
    (site.path / "corrections.toml").write_text(corrections)


def published_titles(site):
    built = site.run("build", "--jobs", 1)
    return re.findall(r'a dcat:Dataset.*\n    dct:title "(.*)"', turtle_of(site)), built.err


def turtle_of(site):
    return gzip.decompress((site.path / "current/downloads/dump.ttl.gz").read_bytes()).decode()


def test_a_package_is_hidden_by_its_name_or_address_and_a_miss_is_printed(site):
    records = [package(f"id-{name}", name, name=name) for name in ("rain", "snow", "hail")]
    hidden = '[[hide]]\nid = ["snow", "https://portal.example/dataset/hail", "sleet"]'
    workspace_with(site, records, hidden)
    titles, messages = published_titles(site)
    assert titles == ["rain"]
    assert "[[hide]] number 1 (sleet): The correction matches nothing" in messages
    assert "error" not in messages.partition("Read ")[0]


@pytest.mark.parametrize(("removed", "left"), [("W1", "Tides"), ("10.5555/a", "Winds")])
def test_removing_one_of_two_different_works_spares_the_other(site, removed, left):
    records = [paper("a"), work(1, "Winds", doi="10.5555/a")]
    workspace_with(site, records, '[[different]]\nids = ["10.5555/a", "W1"]')
    assert "Withdrew 1 record." in site.run("remove", removed).err
    assert published_titles(site)[0] == [left]


def test_removing_one_of_two_works_that_are_the_same_removes_both(site):
    workspace_with(site, [paper("a"), work(1)], '[[same]]\nids = ["10.5555/a", "W1"]')
    assert "Withdrew 2 records" in site.run("remove", "10.5555/a").err


def test_a_hidden_dataset_stays_hidden_when_another_claims_its_doi():
    records = [package("x", doi="10.5555/r"), package("y", "Snow", doi="10.5555/r"), paper("a")]
    built = build(records, '[[hide]]\nid = "10.5555/r"')
    assert built.values("?w a dcat:Dataset") == [A[1:-1]]


def test_what_is_named_again_keeps_its_identifiers():
    record = paper("a", author=[{**MIRA, "ORCID": ORCID}], ISSN=["0302-9743"])
    record["container-title"] = ["Tidal Letters"]
    correction = '[[set]]\nid = "10.5555/a"\nvenue = "Tidal letters"\nauthor = "Velten, Mira"'
    assert build([record], correction).turtle == build([record]).turtle


def test_a_hidden_contact_is_neither_mapped_nor_quoted():
    records = [package("x", desk="ida@lake.example", author="ida@lake.example")]
    mapping = '[mapping.fields]\ndesk = "schema:email"'
    shown = build(records, config=mapping)
    assert "ida@" in shown.turtle
    assert "ida@" in repr(shown.findings)
    hidden = build(records, '[[hide]]\ncontact = "ida@lake.example"', mapping)
    assert "ida@" not in hidden.turtle + repr(hidden.findings)


def test_an_author_is_dropped_by_a_bare_identifier():
    record = paper("a", author=[{**MIRA, "ORCID": ORCID}, KOFI])
    correction = '[[drop]]\nid = "10.5555/a"\nfield = "author"\nvalue = "0000-0002-1825-0097"'
    assert build([record], correction).rows(AUTHORS) == [("1", "Kofi Oduya")]


def test_hiding_the_last_record_gives_an_empty_release(site):
    workspace_with(site, [paper("a")], "")
    assert published_titles(site)[0] == ["Tides"]
    (site.path / "corrections.toml").write_text('[[hide]]\nid = "10.5555/a"')
    assert published_titles(site)[0] == []
