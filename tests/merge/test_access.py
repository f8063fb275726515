"""Which works count as open."""

import json

import pytest

from tests.merge.corrections.catalogue import build, package, paper, work
from tests.support import ROOT
from tests.web.servers import serving

CC_BY = "https://creativecommons.org/licenses/by/4.0/"
CLOSED = {"doi": "10.5555/a", "open_access": {"is_oa": False, "oa_status": "closed"}}
FILE = {"id": "r1", "url": "https://files.example/rain.csv"}
LOCKED = {"id": "r2", "url": "https://files.example/wells.csv", "restricted": "registered"}


def day(*parts):
    return {"date-parts": [list(parts)]}


def licensed(version="vor", url=CC_BY, start=None, delay=None, **fields):
    licence = {"URL": url, "content-version": version, "start": start, "delay-in-days": delay}
    dates = {"issued": day(2020, 3, 1), "indexed": day(2020, 6, 1)}
    return paper("a", license=[licence], **(dates | fields))


def level(*records, **settings):
    found = build(records, **settings).values("[] a dcat:Dataset ; dct:accessRights ?a")
    return found[0].rpartition("/")[2] if found else None


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (licensed(start=day(2020, 3, 1), delay=0), "PUBLIC"),
        (licensed("unspecified", "http://creativecommons.org/licenses/by-nc-nd/3.0"), "PUBLIC"),
        (licensed("am"), None),
        (licensed("tdm"), None),
        (licensed(url="https://publisher.example/terms"), None),
        (licensed(start=day(2020, 5, 1), delay=61), "PUBLIC"),
        (licensed(start=day(2021, 3, 1), delay=365), None),
        (licensed(delay=30), "PUBLIC"),
        (licensed(delay=365), None),
        (licensed(start=day(2021, 3, 1), delay=365, indexed=None), None),
        (licensed(start=day(2020, 9, 1), delay=0, issued=day(2020, 9)), "PUBLIC"),
        (package("p", license_id="odc-odbl"), "PUBLIC"),
        (package("p", license_id="other-pd", isopen=True), "PUBLIC"),
        (package("p", license_id="other-closed", isopen=False), None),
        (package("p", resources=[FILE | {"license": CC_BY}]), "PUBLIC"),
        (package("p", license_id="cc-zero", resources=[FILE, LOCKED]), "RESTRICTED"),
        (package("p", access_rights="public", resources=[LOCKED]), "RESTRICTED"),
        (package("p", license_id="cc-zero", access_rights="embargoed"), "RESTRICTED"),
        (package("p", license_id="cc-zero", access_rights="for staff"), None),
        (work(1, primary_location={"license": "cc-by", "version": "publishedVersion"}), "PUBLIC"),
        (work(1, primary_location={"license": "cc-by", "version": "acceptedVersion"}), None),
    ],
)
def test_an_open_licence_in_force_makes_a_work_open(record, expected):
    assert level(record) == expected


def test_a_licence_outweighs_that_no_open_copy_was_found():
    built = build([licensed(), work(1, **CLOSED)])
    assert built.values("[] dct:accessRights/skos:prefLabel ?a") == ["public"]
    assert not built.values("[] dct:rights ?route")
    assert built.coded("open-by-licence")


def test_an_embargo_holds_whatever_licence_another_source_names():
    other = work(1, primary_location={"license": "cc-by"}, **CLOSED)
    assert level(licensed(start=day(2021, 3, 1), delay=365), other) == "RESTRICTED"


def test_corrections_and_the_own_mapping_count():
    def setting(line):
        return f'[[set]]\nid = "10.5555/a"\n{line}'

    assert level(licensed(delay=365), corrections=setting(f'licence = "{CC_BY}"')) == "PUBLIC"
    restricted = setting('access = "restricted"')
    assert level(licensed(), work(1, **CLOSED), corrections=restricted) == "RESTRICTED"
    assert level(licensed(), corrections=setting('licence = "https://a.example/terms"')) is None
    config = f'[mapping]\nlicences = {{ frei = "{CC_BY}" }}'
    assert level(package("p", license_id="frei"), config=config) == "PUBLIC"


def test_the_own_mapping_cannot_publish_the_address_of_a_restricted_file():
    config = '[mapping.fields]\n"resources.url" = { property = "schema:url", type = "iri" }'
    turtle = build([package("p", resources=[FILE, LOCKED])], config=config).turtle
    assert FILE["url"] in turtle
    assert LOCKED["url"] not in turtle


def test_the_question_the_facet_and_the_page_agree(tmp_path):
    ftp = {"id": "r1", "url": "ftp://files.example/rain.csv", "size": 0}
    records = [
        licensed(),
        paper("b"),
        work(1, **CLOSED),
        package("free", license_id="cc-zero", resources=[ftp]),
        package("locked", license_id="cc-zero", resources=[LOCKED]),
    ]
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    question = (ROOT / "src/scholarcat/sparql/saved/open-access.rq").read_text()
    with serving(path, "--workers", 1) as server:
        routes = server.query(question, "text/csv").text.splitlines()[1:]
        assert [row.split(",")[:2] for row in routes] == [["open", "1"], ["unknown", "1"]]
        found = server.get("/search", "text/html", access="open").text
        pages = {}
        for address in ("/doi/10.5555/a", "/doi/10.5555/b", "/dataset/free", "/dataset/locked"):
            pages[address] = server.get(address, "text/html").text
            is_open = address in ("/doi/10.5555/a", "/dataset/free")
            assert (">Open access</span>" in pages[address]) == is_open == (f'{address}"' in found)
    assert '<span class="muted">files.example</span>' in pages["/dataset/free"]
    assert "wells.csv" not in pages["/dataset/locked"]
