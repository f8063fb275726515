"""The raw records behind a graph, mapped and merged again when somebody asks about them."""

import dataclasses
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace
from pyoxigraph import NamedNode, Store

from scholarcat.curation.explain.leaves import Copies, Leaf, general, leaves
from scholarcat.curation.explain.tracing import TracedRecord, trace
from scholarcat.identity.organisations import OrganisationFinder, Sightings
from scholarcat.ledger import names
from scholarcat.ledger.ledger import Key, Ledger
from scholarcat.merge.corrections.rules import CORRECTIONS, Correction
from scholarcat.merge.corrections.works import Corrector
from scholarcat.merge.records import merge_records
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Agent, Contribution, Resource, Venue
from scholarcat.pipeline.options import Options
from scholarcat.rdf.minting import absolute
from scholarcat.release.lookup import main_node, objects, subjects
from scholarcat.release.reader import Release
from scholarcat.values.cleaning import lenient
from scholarcat.values.identifiers import clean_doi, doi_iri
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import inputs_digest, release_options


class Provenance(NamedTuple):
    source: str = ""
    """Empty for a value that scholarcat supplied."""
    record: str = ""
    fields: tuple[str, ...] = ()


@dataclasses.dataclass(eq=False)
class Work:
    """A merged resource, or a record that is withheld, with all that it was made from."""

    resource: Resource
    records: list[TracedRecord]
    """The leading one first."""
    findings: list[Finding]
    """From mapping, merging and correcting."""
    corrections: list[Correction]
    """Those that name it and have had an effect."""

    @property
    def keys(self) -> list[Key]:
        return [(one.origin.source, one.origin.id) for one in self.records]

    @cached_property
    def leaves(self) -> list[Leaf]:
        return list(leaves(self.resource))

    def provenance(self, leaf: Leaf) -> Provenance:
        setting = [one for one in self.corrections if one.action == "set"]
        correction = {one.attribute: one for one in setting}.get(str(leaf.path[0]))
        original = self.original(leaf)
        # An author, publisher or venue that a correction names again stays as the record has it.
        is_kept = original and isinstance(leaf.steps[-1].owner, Agent | Contribution | Venue)
        is_kept = is_kept or (original and leaf.path[0] == "files")
        if correction and not is_kept:
            return Provenance(CORRECTIONS, correction.place, (correction.field,))
        if not original:
            return Provenance()
        record, own = original
        return Provenance(record.origin.source, record.origin.id, record.fields_of(own))

    def original(self, leaf: Leaf) -> tuple[TracedRecord, Leaf] | None:
        """The record that a value is from, and the value there."""
        if path := self._copies.original(leaf.path):
            record = self.records[int(path[0])]
            return record, record.leaves[path[1:]]
        # The merge makes the IRI of a DOI anew.
        for record in self.records:
            if record.resource.doi and leaf.value == doi_iri(record.resource.doi):
                return record, record.leaves["doi",]
        return None

    @cached_property
    def _copies(self) -> Copies:
        """Merging hands on the records' own values, so their identity tells whose each is."""
        originals = [
            ((number, *path), key)
            for number, record in enumerate(self.records)
            for path, leaf in record.leaves.items()
            for key in _keys(leaf)
        ]
        known = {key for _, key in originals}
        keys = {one.path: next(filter(known.__contains__, _keys(one)), None) for one in self.leaves}
        return Copies(keys, originals)


def _keys(leaf: Leaf) -> Iterator[Hashable]:
    yield general(leaf.path), id(leaf.value)
    if leaf.is_distinct:
        # A text may have moved, as an author's name does that becomes the printed one.
        yield id(leaf.value)


def _merge_works(records: list[TracedRecord], options: Options) -> list[Work]:
    """The works that a group of records makes."""
    findings = [one.resource.finding(remark) for one in records for remark in one.remarks]
    matched: set[Correction] = set()
    resources = [one.resource for one in records]
    public = [one for one in resources if not (one.withheld or one.orkg)]
    corrections = options.corrections
    finder = OrganisationFinder(options.identity, corrections, Sightings(), set())
    corrector = Corrector(corrections, findings, matched, finder.ror_ids)
    merged = merge_records(public, findings, corrector)
    findings = corrector.discreet(findings)
    by_origin = {record.origin: record for record in records}
    works = []
    for resource in merged + [one for one in resources if one.withheld]:
        supplements = [one for one in resources if one.orkg and one.ids[0] in resource.ids]
        origins = [origin for one in (resource, *supplements) for origin in one.origins]
        keys = {(origin.source, origin.id) for origin in origins}
        own = [one for one in findings if (one.source, one.record) in keys]
        named = corrections.concerning(resource, "set", "drop", "same")
        own += (one.unmatched() for one in named if one not in matched)
        own += () if resource.withheld else _stated_affiliations(resource, options)
        works.append(
            Work(
                replace(resource, orkg=tuple(paper for one in supplements for paper in one.orkg)),
                [by_origin[origin] for origin in origins],
                list(dict.fromkeys(own)),
                [one for one in named if one in matched],
            )
        )
    return works


def _stated_affiliations(resource: Resource, options: Options) -> Iterator[Finding]:
    """The curator's word on its printed texts, which is applied only after merging."""
    used: set[Correction] = set()
    if stated := options.corrections.of("affiliation"):
        finder = OrganisationFinder(options.identity, options.corrections, Sightings(), used)
        finder.identify(resource)
    for one in (one for one in stated if one in used):
        meant = ", ".join(one.references) or "no organisation of the registry"
        yield one.applied_to(resource, f"The text is taken to mean {meant}", one.values[0])


@contextmanager
def holdings_of(workspace: Workspace, release: Release | None) -> Iterator["Holdings"]:
    options = release_options(workspace)
    with workspace.ledger() as ledger:
        if not release:
            yield Holdings(ledger, Store(), options, is_built=False)
            return
        is_built = release.manifest.inputs == inputs_digest(ledger, options)
        options = dataclasses.replace(options, base_iri=release.manifest.base_iri)
        yield Holdings(ledger, release.store, options, is_built=is_built)


class Holdings:
    """The records of a ledger, beside the graph that was built from them."""

    def __init__(self, ledger: Ledger, store: Store, options: Options, *, is_built: bool) -> None:
        self.is_built = is_built
        self.ledger = ledger
        self.store = store
        self.options = options
        self._traced = lru_cache(256)(self._trace)
        self._works = lru_cache(16)(self._merge)
        self.iri = lru_cache(4096)(self._iri)

    def absolute(self, reference: str) -> str:
        return absolute(reference, self.options.base_iri)

    def _iri(self, reference: str) -> str:
        try:
            return main_node(self.store, NamedNode(self.absolute(reference))).value
        except ValueError:
            return reference

    def values(self, iri: str, property: str) -> list[str]:
        return objects(self.store, NamedNode(iri), property)

    def is_current(self, key: Key) -> bool:
        return self.ledger.is_current(*key)

    def _trace(self, key: Key) -> TracedRecord | None:
        is_held = self.ledger.holds(*key)
        return trace(self.ledger.read(*key), self.options.mapping) if is_held else None

    def records_of(self, node: NamedNode) -> list[Key]:
        """The records that the graph says a resource was made from."""
        entries = subjects(self.store, "foaf:primaryTopic", node)
        origins = (iri for one in entries for iri in self.values(one.value, "prov:wasDerivedFrom"))
        return [
            (source.rpartition("/")[2], id)
            for origin in origins
            for source in self.values(origin, "prov:wasAttributedTo")
            for id in self.values(origin, "dct:identifier")
        ]

    def work_of(self, key: Key) -> Work | None:
        works = self._works(self._group(key))
        return next((work for work in works if key in work.keys), None)

    def _merge(self, group: frozenset[Key]) -> list[Work]:
        records = list(filter(None, map(self._traced, sorted(group))))
        try:
            return _merge_works(records, self.options)
        except Exception:
            # The build has set these records aside, with the error as the reason.
            return []

    def _group(self, first: Key) -> frozenset[Key]:
        """The records that have a say in what becomes of one."""
        group = [first]
        followed: set[str] = set()
        for key in group:
            for reference in self._references(key) - followed:
                followed.add(reference)
                group += (one for one in self.named_by(reference) if one not in group)
        return frozenset(group)

    def _references(self, key: Key) -> set[str]:
        if not (record := self._traced(key)):
            return set()
        resource = record.resource
        own = {*resource.ids, *([doi_iri(resource.doi)] if resource.doi else [])}
        joins = self.options.corrections.naming([*own, key[1]], "same")
        targets = [target for one in joins for target in one.targets]
        return own | {name for one in targets for name in (*one.references, *one.record_ids)}

    def named_by(self, reference: str) -> Iterable[Key]:
        found = names.records_of(self.ledger, reference)
        if doi := lenient(clean_doi, reference):
            # The ledger knows a dataset's DOI only if it stands in the usual field.
            node = NamedNode(doi_iri(doi))
            for one in (node, *subjects(self.store, "dct:isPartOf", node)):
                found += filter(self.is_current, self.records_of(one))
        return dict.fromkeys(found)
