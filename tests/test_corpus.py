"""What the corpus must give, worked out from its raw records without scholarcat's readers."""

import csv
import gzip
import html
import json
import re
from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import unquote

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, parse

from scholarcat.base.files import bundled
from tests.pipeline.conversions import BASE, iri
from tests.support import shared

DOI = "https://doi.org/"
SOURCES = ("ckan", "crossref", "openalex")
CODE_LISTS = ("access-right", "data-theme", "file-type", "frequency")


class Raw(NamedTuple):
    source: str
    id: str
    doi: str | None
    has_title: bool
    is_withheld: bool


def has_words(value):
    if isinstance(value, list | dict):
        return any(map(has_words, value.values() if isinstance(value, dict) else value))
    text = re.sub(r"<[^>]*>", "", html.unescape(value or "")).strip()
    return text not in ("", "&NA;")


def raw_crossref(work):
    doi = work["DOI"].lower()
    grant_titles = [
        one["title"] for project in work.get("project", []) for one in project["project-title"]
    ]
    titles = [work.get("title"), work.get("original-title"), grant_titles]
    is_deleted = "deleted dois" in str(work.get("container-title")).lower()
    return Raw("crossref", doi, doi, has_words(titles), is_deleted)


def raw_openalex(work):
    doi = work.get("doi") and work["doi"].removeprefix(DOI).lower()
    titles = [work.get("title"), work.get("display_name")]
    key = work["id"].rpartition("/")[2]
    return Raw("openalex", key, doi, has_words(titles), "Deleted Work" in titles)


def raw_ckan(package):
    titles = [package.get("title"), package.get("title_translated")]
    is_hidden = package.get("private") or package["state"].lower() != "active"
    return Raw("ckan", package["id"], None, has_words(titles), bool(is_hidden))


@pytest.fixture(scope="module")
def records():
    readers = dict(zip(SOURCES, (raw_ckan, raw_crossref, raw_openalex), strict=True))
    folder = shared("corpus/records")
    return [
        readers[path.relative_to(folder).parts[0].partition(".")[0]](json.loads(line))
        for path in sorted(folder.rglob("*.jsonl.gz"))
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]


@pytest.fixture(scope="module")
def due(records):
    """The records that must be published: public, real, and with a title in some source."""
    real = [one for one in records if not one.is_withheld]
    titled_dois = {one.doi for one in real if one.has_title} - {None}
    return [one for one in real if one.has_title or one.doi in titled_dois]


class Output:
    def __init__(self, path):
        self._objects = defaultdict(lambda: defaultdict(list))
        self.iris, self.blank_nodes = set(), 0
        for subject, predicate, value, _ in parse(path=path):
            self._objects[predicate.value][subject.value].append(value.value)
            named = value.datatype if isinstance(value, Literal) else value
            self.blank_nodes += BlankNode in (type(subject), type(value))
            if isinstance(named, NamedNode):
                self.iris.add(named.value)
        self.predicates = set(self._objects)
        self.subjects = set(self["rdf:type"])

    def __getitem__(self, predicate):
        """The objects of a predicate, by subject."""
        return self._objects[str(iri(predicate))]

    def all(self, predicate):
        return {value for values in self[predicate].values() for value in values}


@pytest.fixture(scope="module")
def output(corpus_run):
    return Output(corpus_run.turtle)


@pytest.fixture(scope="module")
def origins(output):
    """The source and the id of each resource's records, as the graph's provenance gives them."""
    sources, ids = output["prov:wasAttributedTo"], output["dct:identifier"]
    return {
        topic: [
            (sources[one][0].rpartition("/")[2], ids[one][0])
            for one in output["prov:wasDerivedFrom"][record]
        ]
        for record, [topic] in output["foaf:primaryTopic"].items()
    }


def test_the_graph_comes_from_just_the_records_that_are_due(due, origins):
    found = Counter((source, key.lower()) for ones in origins.values() for source, key in ones)
    assert found == Counter((one.source, one.id.lower()) for one in due)


def test_the_report_accounts_for_every_record(corpus_run, records, due, origins):
    report = corpus_run.report
    assert report["read"] == len(records) == 7601
    assert (report["published"], report["set_aside"]) == (len(due), len(records) - len(due))
    assert report["resources"] == len(origins)
    errors = [one for one in report["findings"] if one["severity"] == "error"]
    assert sorted((one["source"], one["record"]) for one in errors) == sorted(
        (one.source, one.id) for one in set(records) - set(due)
    )


def test_no_record_trips_a_fault_or_a_shape(corpus_run):
    codes = {one["code"] for one in corpus_run.report["findings"]}
    assert codes.isdisjoint({"internal-error", "violation", "node-left-out"})


def test_each_doi_of_both_services_is_one_resource_with_both(origins, due):
    overlap = shared("corpus/overlap.txt").read_text().lower().split()
    by_doi = {unquote(resource).removeprefix(DOI): ones for resource, ones in origins.items()}
    untitled = set(overlap) - {one.doi for one in due}
    assert overlap
    assert len(untitled) <= 1
    for doi in set(overlap) - untitled:
        assert {source for source, _ in by_doi[doi]} == {"crossref", "openalex"}, doi


def test_no_doi_belongs_to_two_resources(output):
    dois = Counter(doi for [doi] in output["prism:doi"].values())
    assert set(dois.values()) == {1}
    assert all(unquote(resource) == DOI + doi for resource, [doi] in output["prism:doi"].items())


def test_no_two_ckan_datasets_collapse(origins, due):
    packages = Counter(sum(source == "ckan" for source, _ in ones) for ones in origins.values())
    assert set(packages) == {0, 1}
    assert packages[1] == sum(one.source == "ckan" for one in due) == 1896


def test_the_65_packages_with_one_doi_are_its_parts(output):
    wholes = Counter(
        whole
        for part, ones in output["dct:isPartOf"].items()
        for whole in ones
        if part.startswith(f"{BASE}dataset/") and whole.startswith(DOI)
    )
    assert max(wholes.values()) == 65


def test_the_catalogue_lists_all_but_the_grants(output, origins):
    grants = {one for one in origins if str(iri("frapo:Grant")) in output["rdf:type"][one]}
    assert grants
    assert sorted(output["dcat:dataset"][f"{BASE}catalog"]) == sorted(set(origins) - grants)


def test_every_term_is_defined_by_its_vocabulary(output):
    with shared("reference/ontologies/terms.tsv").open(encoding="utf-8") as file:
        terms = list(csv.DictReader(file, delimiter="\t"))
    current = {row["iri"] for row in terms if row["deprecated"] == "false"}
    # Records link to pages on w3.org and the like, so only whole namespaces count.
    namespaces = {re.sub(r"[^/#]*$", "", one) for one in current}
    individuals = {one for one in output.iris if re.sub(r"[^/#]*$", "", one) in namespaces}
    used = output.predicates | output.all("rdf:type") | (individuals - namespaces)
    assert len(used) > 100
    profile = (bundled("ontologies") / "profile.ttl").read_text("utf-8")
    own = {str(iri(name)) for name in re.findall(r"^scholarcat:\w+", profile, re.MULTILINE)}
    assert used - current - own <= {"http://purl.org/spar/datacite/isDescribedBy"}


@pytest.mark.parametrize("name", CODE_LISTS)
def test_every_eu_code_is_in_its_list(output, name):
    authority = f"http://publications.europa.eu/resource/authority/{name}/"
    listed = shared(f"reference/vocabularies/{name}.csv").read_text("utf-8")
    used = {one for one in output.iris if one.startswith(authority)}
    assert used
    assert used <= set(re.findall(rf"{authority}[\w-]+", listed))


def test_there_is_no_blank_node(output):
    assert output.blank_nodes == 0


def test_every_minted_iri_is_described_or_an_alias(output):
    minted = {one for one in output.iris if one.startswith(BASE)}
    assert minted - output.subjects - output.all("owl:sameAs") == {f"{BASE}sparql"}


def test_links_lead_to_main_iris_and_never_to_aliases(output):
    aliases = Counter(alias for ones in output["owl:sameAs"].values() for alias in ones)
    assert set(aliases.values()) == {1}
    for predicate in ("cito:cites", "dct:creator", "dct:publisher", "pro:relatesToOrganization"):
        assert output.all(predicate) & set(aliases) == set(), predicate
