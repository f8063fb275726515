"""A small catalogue's life, drawn at random."""

import json
import random
import re
from itertools import cycle, islice, product

from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import roll_back
from tests.identity.test_affiliations import record, ror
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
from tests.workspace.build.catalogues import BASE, author, day, downloads_of

FAMILIES = "Velten Oduya Marsh Ibarra Søgaard".split()
INSTITUTES = [None, {"name": "Lake Survey"}, {"id": [{"id": ROR, "id-type": "ROR"}]}]
INSTITUTES += [{"name": "Tarn University, Mürren"}, {"name": "Glacier Optics Laboratory, Mürren"}]
ISSNS = [["0028-0836"], ["1476-4687"], ["0028-0836", "1476-4687"], []]
TITLES = ["Tides", "Ice <i>&amp;</i> snow", 'A "long" winter', "潮汐"]
TITLES += ["Seasonal mixing of meromictic alpine lakes under thinning ice"]
NUMBERS = 24


class History:
    """Random changes to records that share people, venues and DOIs, and that cite each other."""

    def __init__(self, catalogue, seed):
        self._catalogue, self._chance = catalogue, random.Random(seed)
        self._today, self._held = 0, {}
        self._corrections = []
        self._makers = self._crossref, self._openalex, self._package
        wanted = product(self._makers, range(NUMBERS))
        self._add(*(one for one in wanted if self._chance.random() < 0.6))
        settings = f'identity.registry = "ror.json"\ninstitution.ror = "{ror(2)}"'
        (catalogue.path / "scholarcat.toml").write_text(settings)
        self.new_registry()

    def _add(self, *wanted):
        self._today += 1
        records = {(make, number): make(number) for make, number in wanted}
        self._held |= records
        self._catalogue.add(*records.values())

    def _some(self, count=NUMBERS + 6, most=3):
        return self._chance.sample(range(count), self._chance.randint(0, most))

    def _title(self):
        return self._chance.choice(TITLES)

    def _crossref(self, number):
        pick = self._chance.choice
        people = [
            author("Mira", FAMILIES[n], pick([None, ORCID]) if n == 0 else None, pick(INSTITUTES))
            for n in self._some(len(FAMILIES))
        ]
        fields = {"title": [self._title()], "author": people, "ISSN": pick(ISSNS)}
        fields |= {"container-title": [pick(["Limnology", "Limnology", "Limnol."])]}
        fields |= {"is-referenced-by-count": pick([0, 7])}
        fields |= pick([{}, {}, {"type": "posted-content", "subtype": "preprint"}])
        fields |= {"issued": {"date-parts": [[2020, 1 + number % 12]]}}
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
        self._add((self._chance.choice(self._makers), self._chance.randrange(NUMBERS + 6)))

    def edit(self):
        self._add(self._any_held())

    def merge_of_works(self):
        key = self._chance.choice([key for key in self._held if key[0] == self._openalex])
        self._today += 1
        twin = {"doi": doi(self._chance.randrange(NUMBERS)), "updated_date": day(self._today)}
        self._catalogue.add(self._held[key] | twin)

    def merge_of_authors(self):
        self._catalogue.merge_upstream(*(f"A{n}" for n in self._chance.sample(range(1, 21), 2)))

    def withdrawal(self):
        record = self._held.pop(self._any_held())
        self._catalogue.remove(record.get("DOI") or record["id"])

    def _correct(self, *tables):
        """Add one of them. An earlier one about the same work or node makes way."""
        table = self._chance.choice(tables)
        named = set(re.findall(r'"(?:10\.|http|A[0-9])[^"]*"', table))
        kept = [one for one in self._corrections if not any(id in one for id in named)]
        self._keep([*kept, table])

    def _keep(self, corrections):
        self._corrections = corrections
        (self._catalogue.path / "corrections.toml").write_text("\n".join(corrections))

    def _dois(self, count):
        held = [record["DOI"] for record in self._held.values() if "DOI" in record]
        return json.dumps(self._chance.sample(held, count))

    def correction(self):
        work, person = self._dois(1)[1:-1], f'"A{self._chance.randint(1, 20)}"'
        self._correct(
            f'[[set]]\nid = {work}\ntitle = "Mended"',
            f'[[set]]\nid = {person}\nname = "Ana Mended"',
            f'[[drop]]\nid = {work}\nfield = "issued"',
            f"[[hide]]\nid = {work}",
            f"[[hide]]\nid = {person}",
        )

    def revocation(self):
        self._keep(self._corrections[1:])

    def join(self):
        people = json.dumps([f"A{n}" for n in self._chance.sample(range(1, 21), 2)])
        self._correct(
            f"[[same]]\nids = {self._dois(2)}",
            f"[[versions]]\nids = {self._dois(2)}",
            f"[[same]]\nids = {people}",
        )

    def split(self):
        twins = [one for one in self._held.values() if "authorships" in one and one["doi"]]
        twin = self._chance.choice(twins)
        tables = [f'[[different]]\nids = ["{twin["doi"]}", "{twin["id"]}"]']
        release = self._catalogue.release
        for iri in release.resource_iris():
            for one in release.inferences(iri):
                if one.property == "pro:isHeldBy":
                    tables[1:] = [f'[[different]]\nids = ["{iri}", "{one.target}"]']
            if leader := release.views.node(iri).value("scholarcat:countedAs"):
                tables.insert(0, f'[[different]]\nids = ["{iri}", "{leader}"]')
        self._correct(*tables)

    def renamed_venue(self):
        self._today += 1
        venue = f"{BASE}venue/issn/{ISSNS[0][0]}"
        self._correct(f'[[set]]\nid = "{venue}"\nname = "Lake Gazette {self._today}"')

    def new_registry(self):
        """Each moves the laboratory, or gives the university another name."""
        self._today += 1
        parent = self._chance.choice([1, 2])
        records = [
            record(1, "University of Mürren", "Mürren", "CH"),
            record(2, f"Tarn School {self._today}", "Mürren", "CH", alias="Tarn University"),
            record(14, "Glacier Optics Laboratory", "Mürren", "CH", "facility", parent=parent),
        ]
        (self._catalogue.path / "ror.json").write_text(json.dumps(records))

    def rollback(self):
        """The next build then starts from a release that is not the current one."""
        before = downloads_of(self._catalogue.release)
        self._add((self._crossref, 1000 + self._today))
        self._catalogue.build()
        roll_back(Workspace(self._catalogue.path), None)
        assert downloads_of(self._catalogue.release) == before
        self.edit()

    def steps(self, count):
        """Every kind comes about equally often."""
        kinds = [self.addition, self.edit, self.withdrawal, self.correction, self.revocation]
        kinds += [self.merge_of_works, self.merge_of_authors, self.join, self.split]
        kinds += [self.renamed_venue, self.new_registry, self.rollback]
        return self._chance.sample(list(islice(cycle(kinds), count)), count)
