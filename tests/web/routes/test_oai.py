"""OAI-PMH, judged by the official schemas and followed by a real client."""

import json
import random
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

import pytest
from lxml import etree
from oaipmh_scythe import Scythe
from oaipmh_scythe.exceptions import NoRecordsMatch

from scholarcat.exports.oai import protocol
from scholarcat.ledger.schema import timestamp
from scholarcat.workspace import dating
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import roll_back
from tests.standins.records import ORCID, ROR, crossref_work, doi, openalex_work, package, uuid
from tests.web.graphs import triples_of, values
from tests.web.harvesting import OAI, checked, texts
from tests.web.servers import serving
from tests.web.test_clients import ckan_harvester
from tests.workspace.build.catalogues import Catalogue, author, day

HOSTILE = 'a < b & "c" ]]> &amp; </title'
SETTINGS = f"""
[catalog]
title = '{HOSTILE}'
contact = "library+oai@lakes.example"
base_iri = "https://lakes.example/catalogue/"
"""
ID = "oai:lakes.example:"
ODD_DOI = "10.5555/a<b>#c%d"
CC_BY = [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}]
LIST = "verb=ListRecords&metadataPrefix=oai_dc"


@pytest.fixture(scope="module")
def lakes(tmp_path_factory):
    catalogue = Catalogue(tmp_path_factory.mktemp("lakes"), SETTINGS)
    paper = crossref_work(
        1,
        author=[author("Ada", "Lund", ORCID, {"name": "Lake Institute"})],
        issued={"date-parts": [[2021, 3]]},
        license=CC_BY,
        funder=[{"name": "Sea Fund", "DOI": "10.13039/501100001659", "award": ["G-1"]}],
        reference=[{"DOI": ODD_DOI}],
    )
    catalogue.publish(paper, crossref_work(2, DOI=ODD_DOI), crossref_work(3), package(1))
    correction = f"[[set]]\nid = '{uuid(1)}'\ntitle = '{HOSTILE}'\nkeyword = '{HOSTILE}'"
    (catalogue.path / "corrections.toml").write_text(correction)
    catalogue.purge(doi(3))
    return catalogue


def ask(catalogue, query):
    pairs = parse_qsl(query, keep_blank_values=True)
    return checked(protocol.respond(catalogue.release, pairs, datetime.now(UTC)))


def get(catalogue, name, prefix):
    return ask(catalogue, f"verb=GetRecord&identifier={ID}{name}&metadataPrefix={prefix}")


def test_the_repository_describes_itself(lakes):
    identity = ask(lakes, "verb=Identify")
    assert texts(identity, "repositoryName") == [HOSTILE]
    assert texts(identity, "baseURL") == ["https://lakes.example/catalogue/oai"]
    assert texts(identity, "adminEmail") == ["library+oai@lakes.example"]
    headers = ask(lakes, "verb=ListIdentifiers&metadataPrefix=oai_dc")
    assert texts(identity, "earliestDatestamp") == [min(texts(headers, "datestamp"))]
    formats = texts(ask(lakes, "verb=ListMetadataFormats"), "metadataPrefix")
    assert formats == ["oai_dc", "oai_openaire", "oai_datacite"]


def test_each_set_has_its_works(lakes):
    members = {
        spec: len(ask(lakes, f"{LIST}&set={spec}").findall(f".//{OAI}metadata"))
        for spec in texts(ask(lakes, "verb=ListSets"), "setSpec")
    }
    assert members == {
        "open_access": 1,
        "openaire": 2,
        "openaire_data": 1,
        "type": 3,
        "type:DataFile": 1,
        "type:JournalArticle": 2,
    }


def test_a_paper_has_what_openaire_asks_for(lakes):
    record = get(lakes, f"doi/{doi(1)}", "oai_openaire").find(".//{*}resource")
    expected = {
        "identifier": [doi(1)],
        "title": ["Paper 1"],
        "date": ["2021-03"],
        "resourceType": ["journal article"],
        "rights": ["open access"],
        "creatorName": ["Lund, Ada"],
        "nameIdentifier": [f"https://orcid.org/{ORCID}"],
        "affiliation": ["Lake Institute"],
        "funderName": ["Sea Fund"],
        "awardNumber": ["G-1"],
    }
    assert {name: texts(record, name) for name in expected} == expected
    assert ODD_DOI in texts(record, "relatedIdentifier")


@pytest.mark.parametrize("prefix", protocol.FORMATS)
def test_text_stays_text_and_each_listed_record_can_be_got(lakes, prefix):
    listed = ask(lakes, f"verb=ListRecords&metadataPrefix={prefix}")
    assert HOSTILE in texts(listed, "title")
    assert HOSTILE in texts(listed, "subject")
    records = listed.findall(f".//{OAI}record")
    assert len(records) == 4
    for record in records:
        name = record.findtext(f".//{OAI}identifier").removeprefix(ID).replace("%", "%25")
        assert etree.tostring(get(lakes, name, prefix)[2][0]) == etree.tostring(record)


def test_a_purged_work_leaves_only_its_header(lakes):
    (header,) = get(lakes, f"doi/{doi(3)}", "oai_dc").find(f".//{OAI}record")
    assert header.get("status") == "deleted"


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("", "badVerb"),
        ("verb=identify", "badVerb"),
        ("verb=Identify&verb=Identify", "badVerb"),
        ("verb=Identify&%3C%00=1", "badArgument"),
        ("verb=Identify&resumptionToken=1", "badArgument"),
        ("verb=ListRecords", "badArgument"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=", "badArgument"),
        (f"{LIST}&metadataPrefix=oai_dc", "badArgument"),
        (f"{LIST}&resumptionToken=x", "badArgument"),
        (f"{LIST}&set=a+b", "badArgument"),
        (f"{LIST}&from=2024", "badArgument"),
        (f"{LIST}&from=2024-02-30", "badArgument"),
        (f"{LIST}&from=2024-02-02&until=2024-02-01", "badArgument"),
        (f"{LIST}&from=2024-02-01&until=2024-02-02T00:00:00Z", "badArgument"),
        ("verb=ListRecords&resumptionToken=%22%01%C3%A9", "badResumptionToken"),
        ("verb=ListIdentifiers&resumptionToken=lYAAAACg", "badResumptionToken"),
        ("verb=ListSets&resumptionToken=x", "badResumptionToken"),
        ("verb=ListIdentifiers&metadataPrefix=marc", "cannotDisseminateFormat"),
        (f"verb=GetRecord&identifier={ID}doi/{doi(1)}&metadataPrefix=m", "cannotDisseminateFormat"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=%22%25[%00", "idDoesNotExist"),
        (f"verb=ListMetadataFormats&identifier={ID}doi/{doi(9)}", "idDoesNotExist"),
        (f"verb=ListMetadataFormats&identifier={ID}doi/{doi(3)}", "noMetadataFormats"),
        (f"{LIST}&until=2001-01-01", "noRecordsMatch"),
        (f"{LIST}&from=2999-01-01T00:00:00Z", "noRecordsMatch"),
        (f"{LIST}&set=open", "noRecordsMatch"),
    ],
)
def test_each_fault_has_its_code(lakes, query, code):
    _, request, error = ask(lakes, query)
    assert error.get("code") == code
    assert bool(request.attrib) == (code not in ("badVerb", "badArgument"))


def test_from_and_until_include_their_day_and_second(lakes):
    stamp = get(lakes, f"doi/{doi(1)}", "oai_dc").findtext(f".//{OAI}datestamp")
    for bound in stamp, stamp[:10]:
        found = ask(lakes, f"{LIST}&from={bound}&until={bound}")
        assert f"{ID}doi/{doi(1)}" in texts(found, "identifier")


def test_a_work_that_changes_its_unit_leaves_one_set_and_enters_another(tmp_path):
    catalogue = Catalogue(tmp_path, f'[institution]\nror = "{ROR}"\nstaff = "staff.csv"')
    catalogue.add(crossref_work(1, author=[author("Ada", "Lund", ORCID)]), crossref_work(2))
    specs = []
    for unit in "Lakes", "Gewässer & Eis":
        (tmp_path / "staff.csv").write_text(f"ORCID iD,unit\n{ORCID},{unit}\n")
        catalogue.build()
        sets = {name.text: spec.text for spec, name in ask(catalogue, "verb=ListSets")[2]}
        specs.append(sets[unit])
    lists = [ask(catalogue, f"{LIST}&set={spec}") for spec in (*specs, "unit", "ours")]
    statuses = [[header.get("status") for header in one.iter(f"{OAI}header")] for one in lists]
    assert statuses == [["deleted"], [None], [None], [None]]


def test_a_catalogue_with_no_work_left_has_no_sets(tmp_path):
    catalogue = Catalogue(tmp_path)
    catalogue.publish(crossref_work(1))
    catalogue.purge(doi(1))
    assert ask(catalogue, "verb=ListSets")[2].get("code") == "noSetHierarchy"
    assert ask(catalogue, f"{LIST}&set=openaire")[2][0][0].get("status") == "deleted"
    ask(catalogue, "verb=Identify")


def test_harvesters_hear_nothing_of_what_was_only_previewed(tmp_path):
    def deleted():
        headers = ask(catalogue, "verb=ListIdentifiers&metadataPrefix=oai_dc").iter(f"{OAI}header")
        return {texts(one, "identifier")[0]: bool(one.get("status")) for one in headers}

    catalogue = Catalogue(tmp_path)
    catalogue.publish(crossref_work(1), crossref_work(2), package(1))
    catalogue.remove(doi(1))
    catalogue.configure(SETTINGS)
    catalogue.build()
    listed = {f"{ID}doi/{doi(2)}": False, f"{ID}dataset/{uuid(1)}": False}
    assert deleted() == listed
    # Once it has been public, a slip in the settings loses no deletion.
    catalogue.remove(doi(2))
    for settings in "", SETTINGS:
        catalogue.configure(settings)
        catalogue.build()
    assert deleted() == listed | {f"{ID}doi/{doi(2)}": True}


def test_a_list_misses_and_repeats_nothing_when_the_release_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "RECORDS_PER_PAGE", 2)
    catalogue = Catalogue(tmp_path)
    catalogue.publish(*map(crossref_work, range(2, 7)), openalex_work(9, doi=None))
    pages = [ask(catalogue, "verb=ListIdentifiers&metadataPrefix=oai_dc")]
    # One that was read changes and one goes. Two come under IRIs that sort before the others.
    catalogue.remove(doi(3))
    gains_a_doi = openalex_work(9, day(1), doi=doi(0))
    catalogue.publish(crossref_work(2, day(1), title=["Tides"]), crossref_work(1), gains_a_doi)
    while token := texts(pages[-1], "resumptionToken")[0]:
        pages.append(ask(catalogue, f"verb=ListIdentifiers&resumptionToken={token}"))
    read = [name[-2:] for page in pages for name in texts(page, "identifier")]
    assert read == ["w2", "w3", "w4", "w5", "w6", "W9", "w0", "w1"]
    counts = [list(page.find(".//{*}resumptionToken").attrib.values()) for page in pages]
    assert counts == [["6", "0"], ["8", "2"], ["8", "4"], ["8", "6"]]


def test_get_and_post_answer_alike(examples):
    got, posted = examples.get(f"oai?{LIST}"), examples.client.post("oai", content=LIST)
    assert got.headers["Content-Type"] == "text/xml; charset=utf-8"
    records = [etree.tostring(checked(one.content)[2]) for one in (got, posted)]
    assert records[0] == records[1]
    assert records[0].count(b"<metadata>") == 3
    assert examples.client.post("oai", content="x" * 100_000).status_code == 413


class Curator:
    """Makes seeded changes to a catalogue, each an hour after the last."""

    def __init__(self, catalogue, seed):
        self.catalogue, self.random = catalogue, random.Random(seed)
        self.papers, self.corrections = [], []
        self.now = datetime(2020, 1, 1, tzinfo=UTC)
        self.added = 0

    def take(self, step):
        self.now += timedelta(hours=1)
        step(self)
        (self.catalogue.path / "corrections.toml").write_text("\n".join(self.corrections))
        if step is not Curator.roll_back:
            self.catalogue.build()

    def add(self):
        numbers = range(self.added + 1, self.added + 4)
        self.added += 3
        self.papers += numbers
        ada = author("Ada", "Lund", ORCID)
        papers = (crossref_work(number, author=[ada], license=CC_BY) for number in numbers)
        self.catalogue.add(*papers, package(self.added))

    def _some(self):
        return doi(self.papers.pop(self.random.randrange(len(self.papers))))

    def correct(self):
        self.corrections.append(f'[[set]]\nid = "{self._some()}"\ntitle = "At {self.now:%H}"')

    def close(self):
        self.corrections.append(f'[[set]]\nid = "{self._some()}"\naccess = "restricted"')

    def rename(self):
        self.corrections.append(f'[[set]]\nid = "{ORCID}"\nname = "Ada Berg"')

    def join(self):
        self.corrections.append(f"[[same]]\nids = {json.dumps([self._some(), self._some()])}")

    def remove(self):
        self.catalogue.remove(self._some())

    def roll_back(self):
        roll_back(Workspace(self.catalogue.path), None)

    def steps(self):
        # A rollback is refused right after a withdrawal.
        runs = [[Curator.add, Curator.roll_back], [Curator.join, Curator.roll_back]]
        runs += [Curator.correct], [Curator.close], [Curator.rename], [Curator.remove]
        self.random.shuffle(runs)
        return [Curator.add, *(step for run in runs for step in run)]


def follow(client, copy, **arguments):
    """Bring a copy up to date, and give the number of records that this took."""
    try:
        records = list(client.list_records(metadata_prefix="oai_openaire", **arguments))
    except NoRecordsMatch:
        records = []
    for record in records:
        copy.pop(record.header.identifier, None)
        if not record.deleted:
            copy[record.header.identifier] = etree.tostring(record.xml)
    return len(records)


@pytest.fixture
def curator(tmp_path, monkeypatch):
    curator = Curator(Catalogue(tmp_path), seed=16)
    monkeypatch.setattr(dating, "timestamp", lambda _=None: timestamp(curator.now))
    curator.take(Curator.add)
    return curator


def test_harvesters_that_follow_the_changes_have_what_a_fresh_harvest_has(curator):
    copies = {None: {}, "open_access": {}}
    with (
        serving("-w", curator.catalogue.path, "--workers", 1) as server,
        Scythe(f"{server.url}oai") as client,
        ckan_harvester() as read,
    ):
        for spec, copy in copies.items():
            follow(client, copy, set_=spec)
        portal = described(read(feed := f"{server.url}catalog.ttl"))
        for step in curator.steps():
            since = f"{curator.now + timedelta(minutes=1):%FT%TZ}"
            curator.take(step)
            for spec, copy in copies.items():
                before, fresh = dict(copy), {}
                taken = follow(client, copy, set_=spec, from_=since)
                assert taken < follow(client, fresh, set_=spec)
                assert before != copy == fresh, step.__name__
            portal |= described(read(changes := f"{feed}?modified_since={since}"))
            for iri in values(triples_of(server.get(changes)), None, "as:object"):
                del portal[iri]
            assert portal == described(read(feed)), step.__name__
            assert len(copies[None]) == len(portal) == curator.catalogue.release.count_members()
    assert len(copies["open_access"]) < len(copies[None])
    assert "Ada Berg" in str(portal)


def described(datasets):
    return {iri: (one["title"], sorted(map(str, one["extras"]))) for iri, one in datasets.items()}
