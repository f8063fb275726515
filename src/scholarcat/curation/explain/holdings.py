"""The raw records behind a graph, mapped and merged again when somebody asks about them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from pyoxigraph import NamedNode, Store

from scholarcat.curation.explain.provenance import Work, merge_works
from scholarcat.curation.traced_record import TracedRecord
from scholarcat.curation.work_index import WorkIndex
from scholarcat.ledger.ledger import Ledger
from scholarcat.model.resource import Record
from scholarcat.pipeline.options import Options
from scholarcat.rdf.minting import absolute
from scholarcat.release.lookup import main_node, objects, subjects
from scholarcat.sources.leads import lenient
from scholarcat.sources.mapping import Mapped, map_record
from scholarcat.sources.source import installed_sources
from scholarcat.values.identifiers import clean_doi, doi_iri

Key: TypeAlias = tuple[str, str]
"""A record's source and id."""


class Holdings:
    def __init__(self, ledger: Ledger, store: Store, options: Options) -> None:
        self.ledger = ledger
        self.store = store
        self.options = options
        self._traced = lru_cache(256)(self._trace)
        self._works = lru_cache(16)(self._merge)
        self.index = lru_cache(16)(lambda work: WorkIndex(work, self.iri))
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

    def keys(self, condition: str, *values: str, table: str = "current_records") -> list[Key]:
        query = f"SELECT source, id FROM {table} WHERE {condition} ORDER BY source, id"
        return self.ledger.connection.execute(query, values).fetchall()

    def with_id(self, id: str, table: str = "current_records") -> list[Key]:
        condition = "source = ? AND id = ?"
        return [
            k for one in installed_sources() for k in self.keys(condition, one, id, table=table)
        ]

    def is_current(self, key: Key) -> bool:
        return bool(self.keys("source = ? AND id = ?", *key))

    def map(self, record: Record) -> Mapped | None:
        try:
            mapped = map_record(record, self.options.mapping)
        except Exception:
            # The build has set such a record aside, with the error as the reason.
            return None
        return mapped if isinstance(mapped, Mapped) else None

    def _trace(self, key: Key) -> TracedRecord | None:
        if not self.keys("source = ? AND id = ?", *key, table="records"):
            return None
        record = self.ledger.read(*key)
        mapped = self.map(record)
        return TracedRecord(record, mapped, self.options.mapping) if mapped else None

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
            return merge_works(records, self.options.corrections)
        except Exception:
            # As in `map`.
            return []

    def _group(self, first: Key) -> frozenset[Key]:
        """The records that have a say in what becomes of one."""
        group = [first]
        followed: set[str] = set()
        for key in group:
            for reference in self._leads(key) - followed:
                followed.add(reference)
                group += (one for one in self.named_by(reference) if one not in group)
        return frozenset(group)

    def _leads(self, key: Key) -> set[str]:
        if not (record := self._traced(key)):
            return set()
        resource = record.resource
        leads = {*resource.ids, *([doi_iri(resource.doi)] if resource.doi else [])}
        joins = self.options.corrections.naming([*leads, key[1]], "same")
        targets = [target for one in joins for target in one.targets]
        return leads | {name for one in targets for name in (*one.references, *one.record_ids)}

    def named_by(self, reference: str) -> Iterable[Key]:
        id = re.sub(r"^(?:https://openalex\.org/|/dataset/)", "", reference)
        found = self.with_id(id)
        if doi := lenient(clean_doi, reference):
            found += self.keys("doi = ?", doi)
            # The ledger knows a package's DOI only if it stands in the usual field.
            node = NamedNode(doi_iri(doi))
            for one in (node, *subjects(self.store, "dct:isPartOf", node)):
                found += filter(self.is_current, self.records_of(one))
        return dict.fromkeys(found)
