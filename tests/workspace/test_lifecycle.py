"""Random lives of a catalogue, beside a model of what it may and must publish.

Commands run as a user gives them, and a server follows the workspace throughout. A removal,
a correction or what a harvest has learnt is due at the next switch of releases, and in any export.
"""

import gc
import gzip
import json
import logging
import os
import random
import re
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import pytest

import scholarcat
from scholarcat.base.errors import ScholarcatError
from tests.standins.records import CROSSREF, crossref_work, doi, openalex_work, package, uuid
from tests.web.servers import serving
from tests.workspace.build.catalogues import author, day

pytest_plugins = ["tests.standins.fixtures"]

BASE = "https://catalogue.example/"
# A source selects the first of each kind. The others come only from files and addresses.
SELECTED_DATASETS, OTHER_DATASETS = {1, 2, 3, 4}, {5, 6}
SELECTED_PAPERS, OTHER_PAPERS = {11, 12, 13}, {14, 15}
DATASETS, PAPERS = SELECTED_DATASETS | OTHER_DATASETS, SELECTED_PAPERS | OTHER_PAPERS
# These datasets have a DOI, under which OpenAlex has them too.
TWINNED = {1, 2, 5}
# This one only carries the DOI of a paper.
CARRIER, CARRIED = 3, 11
# A paper and a dataset that nothing happens to, so that catalogue and portal are never empty.
LASTING_DATASET, LASTING_PAPER = 7, 16
LASTING = {LASTING_DATASET, LASTING_PAPER}
WORKS = DATASETS | PAPERS | LASTING
TITLES = "SELECT ?title { [] dcat:dataset/dct:title ?title }"
LISTS = ("csv", "bibtex", "ris", "csl", "atom", "embed", "json")
LIVES = int(os.environ.get("SCHOLARCAT_TEST_LIVES", 3))


def title(number):
    return f"Opus{number}x"


def surname(number):
    return f"Velten{number}x"


def numbers_in(text, word):
    return {int(number) for number in re.findall(rf"{word}(\d+)x", text, re.IGNORECASE)}


def dataset(number, day="2024-03-01", **fields):
    owner = "other-survey" if number in OTHER_DATASETS else "lake-survey"
    organisation = {"id": uuid(900 + len(owner)), "name": owner, "title": owner}
    about = {"title": title(number), "author": f"Mira {surname(number)}"}
    about |= {"notes": f"Memo{number}x", "resources": [{"id": "a", "url": address_of(number)}]}
    if number in TWINNED:
        about["doi"] = doi(number)
    if number == CARRIER:
        about["doi"] = about["defined_in"] = doi(CARRIED)
    return package(number, day, organization=organisation, **about | fields)


def twin(number):
    place = {"is_oa": True, "pdf_url": address_of(number)}
    about = {"abstract_inverted_index": {f"Memo{number}x": [0]}, "locations": [place]}
    return openalex_paper(number) | about | {"type": "dataset"}


def address_of(number):
    return f"https://files.example/File{number}x.csv"


def crossref_paper(number):
    return crossref_work(number, title=[title(number)], author=[author("Mira", surname(number))])


def openalex_paper(number):
    authorships = [{"author": {"display_name": f"Mira {surname(number)}"}}]
    return openalex_work(number, title=title(number), authorships=authorships)


def path_of(number):
    return (
        f"dataset/{uuid(number)}" if number < 10 and number not in TWINNED else f"doi/{doi(number)}"
    )


class Published(NamedTuple):
    works: frozenset
    names: frozenset
    """The works whose author is named."""
    retitled: frozenset
    described: frozenset
    offered: frozenset
    """The datasets whose file has its address."""

    def less(self, works, names, described, offered):
        gone = (), names, (), described, offered
        return Published(*(had.difference(works, one) for had, one in zip(self, gone, strict=True)))

    @classmethod
    def in_text(cls, text):
        words = "Opus", "Velten", "Revised", "Memo", "File"
        return cls(*(frozenset(numbers_in(text, word)) for word in words))


@dataclass
class Model:
    held: set = field(default_factory=set)
    twins: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    private: set = field(default_factory=set)
    """The datasets that the portal has told the catalogue it no longer shows."""
    hidden: set = field(default_factory=set)
    unnamed: set = field(default_factory=set)
    retitled: set = field(default_factory=set)
    undescribed: set = field(default_factory=set)
    restricted: set = field(default_factory=set)

    @property
    def forbidden(self):
        return self.removed | self.private | self.hidden

    def take(self, numbers):
        self.held |= set(numbers) - self.removed - self.private

    def due(self):
        works = frozenset(self.held | self.twins)
        datasets = works & (DATASETS | {LASTING_DATASET})
        return self.allowed_of(Published(works, works, works & self.retitled, datasets, datasets))

    def allowed_of(self, published):
        return published.less(self.forbidden, self.unnamed, self.undescribed, self.restricted)


class Life:
    def __init__(self, site, seed):
        self.site, self.random, self.model = site, random.Random(seed), Model()
        self.days = iter(range(1, 1000))
        self.releases = {}
        self.rolled_back = False
        self.checked = None
        self.exported = site.path.parent / "public"
        site.portal.hold(*map(dataset, DATASETS | {LASTING_DATASET}))
        site.crossref.hold(*map(crossref_paper, SELECTED_PAPERS | {LASTING_PAPER}))
        site.configure(CROSSREF, {**site.ckan, "organization": "lake-survey"}, recheck_days=0)
        settings = site.path / "scholarcat.toml"
        address = f'[catalog]\nbase_iri = "{BASE}"'
        settings.write_text(settings.read_text().replace("[catalog]", address))
        self.update()

    def pick(self, numbers):
        return self.random.choice(sorted(numbers - LASTING)) if numbers - LASTING else None

    def is_public(self, number):
        shown = self.site.portal.packages[uuid(number)]
        return not shown["private"] and shown["state"] == "active"

    def name_of(self, number):
        """As a user would call it. Only a harvest shows a dataset's new name to the catalogue."""
        if number in PAPERS or number not in self.model.held:
            return doi(number)
        known = self.site.record("ckan", uuid(number)).data["name"]
        return self.random.choice([uuid(number), known])

    def change_dataset(self, number, **fields):
        earlier = self.site.portal.packages[uuid(number)]
        kept = {key: earlier[key] for key in ("name", "private", "state")}
        self.site.portal.hold(dataset(number, day(next(self.days)), **kept | fields))

    def write_correction(self, table, **keys):
        lines = [f"[[{table}]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        with (self.site.path / "corrections.toml").open("a") as corrections:
            corrections.write("\n".join([*lines, ""]))

    @property
    def current(self):
        return (self.site.path / "current").readlink().name

    @property
    def served(self):
        return self.releases[self.current]

    def note_build(self):
        self.releases[self.current] = self.model.due()
        self.rolled_back = False

    # The steps

    def add_old_dump(self):
        numbers = self.random.sample(sorted(DATASETS), 3)
        dump = self.site.write("dump.jsonl", map(dataset, numbers))
        self.site.run("add", dump, "--portal", self.site.portal.url)
        self.model.take(numbers)
        self.model.private |= set(filterfalse(self.is_public, numbers))

    def add_twins(self):
        numbers = self.random.sample(sorted(TWINNED), 2)
        self.site.run("add", self.site.write("twins.jsonl", map(twin, numbers)))
        self.model.twins.update(numbers)

    def add_papers(self):
        numbers = self.random.sample(sorted(PAPERS), 2)
        paper = self.random.choice([crossref_paper, openalex_paper])
        self.site.run("add", self.site.write("papers.jsonl", map(paper, numbers)))
        self.model.take(numbers)

    def add_address(self):
        number = self.pick(DATASETS - self.model.removed)
        if number is None:
            return
        self.site.run("add", f"{self.site.portal.url}/dataset/{uuid(number)}", status=None)
        if self.is_public(number):
            self.model.private.discard(number)
            self.model.take([number])
        elif number in self.model.held:
            self.model.private.add(number)

    def harvest(self, command="harvest"):
        self.site.run(command)
        model, shown = self.model, set(filter(self.is_public, DATASETS))
        model.private = (model.private | model.held & DATASETS) - shown
        model.take(shown & SELECTED_DATASETS | SELECTED_PAPERS | LASTING)

    def update(self):
        before = self.current if self.rolled_back else None
        self.harvest("update")
        if self.current != before:
            self.note_build()
        assert self.served == self.model.allowed_of(self.served)

    def go_private(self):
        fields = self.random.choice([{"private": True}, {"state": "deleted"}])
        self.change_dataset(self.pick(DATASETS), **fields)

    def go_public(self):
        if number := self.pick({one for one in SELECTED_DATASETS if not self.is_public(one)}):
            self.change_dataset(number, private=False, state="active")

    def rename(self):
        self.change_dataset(self.pick(DATASETS), name=f"renamed-{next(self.days)}")

    def remove(self, *options):
        if number := self.pick(self.model.held - self.model.removed):
            self.site.run("remove", self.name_of(number), *options)
            self.model.removed.add(number)
        return number

    def purge(self):
        # Commands run in this process, where the traceback of a refusal keeps its release open.
        gc.collect()
        if number := self.remove("--purge"):
            self.note_build()
            kept = (path for path in self.site.path.rglob("*") if path.suffix != ".toml")
            assert number not in numbers_in(text_of(kept), "Opus")

    def hide(self):
        if number := self.pick(self.model.due().works):
            self.write_correction("hide", id=self.name_of(number))
            # A DOI hides every package that carries it.
            self.model.hidden |= {number, CARRIER} if number == CARRIED else {number}

    def withhold_name(self):
        """The correction names the person by the IRI that the catalogue has minted."""
        if number := self.pick(self.served.names & self.model.due().names):
            query = f'SELECT ?person {{ ?person foaf:name "Mira {surname(number)}" }}'
            (person,) = self.server.rows(query)
            self.write_correction("set", id=person["person"], name="Name withheld")
            self.model.unnamed.add(number)

    def correct(self):
        if number := self.pick(self.model.due().works):
            corrected = f"{title(number)} Revised{number}x"
            self.write_correction("set", id=self.name_of(number), title=corrected)
            self.model.retitled.add(number)

    def drop_description(self):
        if number := self.pick(self.model.due().described):
            fields = ["description", "abstract"] if number in TWINNED else "description"
            self.write_correction("drop", id=self.name_of(number), field=fields)
            self.model.undescribed.add(number)

    def restrict(self):
        if number := self.pick(self.model.due().offered):
            self.write_correction("set", id=self.name_of(number), access="restricted")
            self.model.restricted.add(number)

    def build(self):
        self.site.run("build", "--jobs", 1, *self.random.choice([[], [], ["--full"]]))
        self.note_build()

    def rollback(self):
        kept = {path.stem for path in (self.site.path / "releases").iterdir()}
        if not (others := sorted(kept & self.releases.keys() - {self.current})):
            return
        name = self.random.choice(others)
        wanted, before = self.releases[name], self.current
        allowed = self.model.allowed_of(wanted)
        if self.site.run("rollback", name, status=None).status:
            assert allowed != wanted, "a harmless rollback was refused"
            assert self.current == before
        else:
            self.releases[self.current] = allowed
            self.rolled_back = True

    def export(self):
        allowed = self.model.allowed_of(self.served)
        if self.site.run("export-site", self.exported, status=None).status:
            assert allowed != self.served, "a harmless export was refused"
        else:
            assert Published.in_text(text_of(self.exported.rglob("*"))) == allowed
            for number in allowed.works:
                assert (self.exported / path_of(number) / "index.html").exists()

    def take_list(self):
        allowed, file = self.model.allowed_of(self.served), self.exported.with_name("list.nt")
        is_refused = bool(self.site.run("list", "-o", file, status=None).status)
        assert is_refused == (allowed != self.served)
        try:
            scholarcat.open(self.site.path).export(file)
        except ScholarcatError:
            assert is_refused
        else:
            assert Published.in_text(file.read_text()) == allowed

    def check_served(self):
        server, served = self.server, self.served
        assert Published.in_text(server.get("dump.nt").text) == served
        # Pages and queries are of one release, so they are checked once after each switch.
        if self.checked == (self.current, served):
            return
        self.checked = self.current, served
        assert numbers_in(str(server.rows(TITLES)), "Opus") == served.works
        assert numbers_in(server.get("catalog.ttl").text, "Opus") == served.works
        pages = [server.get(path_of(number), "text/html") for number in WORKS]
        assert Published.in_text("".join(page.text for page in pages)) == served
        assert numbers_in(server.get("search", "text/html").text, "Opus") == served.works
        oai = partial(server.get, "oai", verb="ListRecords")
        others = [oai(metadataPrefix=f"oai_{one}") for one in ("dc", "openaire", "datacite")]
        others += (server.get("search", format=one) for one in LISTS)
        others.append(server.get("catalog.ttl", modified_since=2000))
        for answer in others:
            found = Published.in_text(answer.text)
            assert found.works == served.works, answer.url
            assert all(map(frozenset.issubset, found, served)), answer.url


def text_of(paths):
    files = [path for path in paths if path.is_file()]
    return "".join(
        (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode("latin-1")
        for path in files
    )


STEPS = [
    *[Life.add_old_dump, Life.add_papers, Life.add_address, Life.harvest, Life.update] * 3,
    *[Life.go_private, Life.rename, Life.add_twins] * 3,
    *[Life.go_public, Life.withhold_name, Life.correct, Life.hide] * 2,
    *[Life.drop_description, Life.restrict] * 2,
    *[Life.remove, Life.remove, Life.purge],
    *[Life.build, Life.rollback, Life.export] * 6,
    *[Life.take_list] * 3,
]


@pytest.mark.parametrize("seed", range(LIVES))
def test_nothing_withdrawn_is_published_and_nothing_else_is_missing(site, seed):
    life = Life(site, seed)
    with serving("--workspace", site.path, "--workers", 1) as life.server:
        for step in life.random.sample(STEPS, len(STEPS)):
            logging.getLogger(__name__).warning(step.__name__)
            step(life)
            life.check_served()
